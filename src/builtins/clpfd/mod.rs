//! The bridge between terms and the finite-domain solver, under `library(clpfd)`.
//!
//! A constrained variable has the number of its solver variable as its `clpfd` attribute, and the
//! solver variable has the Prolog one as its owner. Each built-in that changes the solver runs
//! inside `solve`, which propagates and then binds the owners of whatever became fixed. A binding
//! made by Prolog comes back through `attr_unify_hook/2`.
//!
//! Invariant: between built-ins the solver is at a fixpoint.

pub mod domains;
pub mod expressions;
pub mod flags;
pub mod globals;
pub mod labeling;
mod options;
mod portable;
mod reclaim;
pub mod residuals;

use std::num::NonZeroU64;

use crate::error::{Error, Result};
use crate::fd::{Fail, Int, IntSet, Progress, Solver, Var};
use crate::machine::{Machine, SolverHooks};
use crate::term::{Functor, Heap, Number, Tag, Term, atoms};

/// The solver is reclaimed when the machine looks at its limits, which its growth brings nearer.
const BYTES_PER_INFERENCE: usize = 256;

/// Why posting a constraint ended early.
enum Stop {
    Fail,
    Error(Error),
}

impl From<Fail> for Stop {
    fn from(_: Fail) -> Stop {
        Stop::Fail
    }
}

impl From<Error> for Stop {
    fn from(error: Error) -> Stop {
        Stop::Error(error)
    }
}

/// One constraint may make a great many variables. The limits are looked at after this many.
const VARIABLES_PER_PAUSE: usize = 4096;
/// The least that a constraint takes for each of its variables.
const BYTES_PER_ARGUMENT: usize = 128;

type Posted<T = ()> = std::result::Result<T, Stop>;

/// Posts constraints and propagates. Then binds the variables that are fixed, and unifies those
/// that must be equal.
#[inline]
fn solve(m: &mut Machine, post: impl FnOnce(&mut Machine) -> Posted) -> Result<bool> {
    let (known, bytes) = (m.fd.fixed().len(), m.fd.bytes());
    m.fd.collect_equalities();
    let outcome = post(m).and_then(|()| propagate(m));
    let equalities = m.fd.take_equalities();
    m.heap.meter.burn(m.fd.bytes().saturating_sub(bytes) / BYTES_PER_INFERENCE);
    match outcome {
        Ok(()) => {
            Ok(bind_fixed(m, known)? && equalities.map_or(Ok(true), |it| unify_owners(m, it))?)
        }
        Err(Stop::Fail) => failure(m),
        Err(Stop::Error(error)) => Err(error),
    }
}

#[cold]
fn unify_owners(m: &mut Machine, pairs: impl IntoIterator<Item = (Var, Var)>) -> Result<bool> {
    for (x, y) in pairs {
        let open_owner = |x| owner(&m.heap, &m.fd, x).filter(|var| var.is(Tag::Attributed));
        if let Some((x, y)) = open_owner(x).zip(open_owner(y))
            && !m.unify(x, y)?
        {
            return Ok(false);
        }
    }
    Ok(true)
}

fn failure(m: &mut Machine) -> Result<bool> {
    if m.fd.take_overflow() { Err(Error::out_of_memory()) } else { Ok(false) }
}

fn propagate(m: &mut Machine) -> Posted {
    afford(m, 0)?;
    while m.fd.propagate()? == Progress::Paused {
        pause(m)?;
    }
    Ok(())
}

/// Refuses to go on if the solver, with this much more, would exceed the memory budget.
fn afford(m: &Machine, bytes: usize) -> Result<()> {
    let fits = m.fd.bytes().saturating_add(bytes) <= m.stack_limit();
    if fits { Ok(()) } else { Err(Error::out_of_memory()) }
}

/// Lets interrupts and limits reach into a long computation.
fn pause(m: &mut Machine) -> Result<()> {
    afford(m, 0)?;
    m.poll_in_search()
}

fn unify(m: &mut Machine, a: Term, b: Term) -> Posted {
    if m.unify(a, b)? { Ok(()) } else { Err(Stop::Fail) }
}

/// Binds the owners of the variables that were fixed after the first `known`.
fn bind_fixed(m: &mut Machine, known: usize) -> Result<bool> {
    for at in known..m.fd.fixed().len() {
        let x = m.fd.fixed()[at];
        // A plain variable has had its attributes deleted, and its constraints with them.
        let Some(var) = owner(&m.heap, &m.fd, x).filter(|var| !var.is(Tag::Ref)) else { continue };
        let value = int_term(&mut m.exec.heap, &m.exec.fd.domains().low(x));
        if sole_attribute(&m.heap, var) == Some(Term::count(x.index())) {
            m.bind_quietly(var, value);
        } else if !m.unify(var, value)? {
            return Ok(false);
        }
    }
    Ok(true)
}

/// The dereferenced Prolog variable that `x` stands for. An auxiliary variable has none.
#[inline]
fn owner(heap: &Heap, solver: &Solver, x: Var) -> Option<Term> {
    crate::machine::solver_owner(solver, x).map(|owner| heap.deref(owner))
}

/// The `clpfd` attribute of a variable that has no other.
#[inline]
fn sole_attribute(heap: &Heap, var: Term) -> Option<Term> {
    let [module, value, rest] = heap.matches(heap.attributes(var)?, Functor::ATT)?;
    (module == atoms::CLPFD.into() && rest == Term::NIL).then_some(value)
}

/// Makes a dereferenced variable the owner of `x`.
fn own(m: &mut Machine, var: Term, x: Var) {
    let fully = flags::flags(m).propagates_fully;
    m.fd.propagate_fully(fully);
    m.put_attribute(var, atoms::CLPFD, Term::count(x.index()));
    m.exec.fd.set_owner(x, NonZeroU64::new(m.exec.heap.deref(var).bits()));
    m.solver_hooks =
        Some(SolverHooks { make_portable: portable::make_portable, reclaim: reclaim::reclaim });
}

/// The solver variable that an attribute names, unless that no longer belongs to `holder`.
#[inline]
fn named_by(m: &mut Machine, attribute: Term, holder: Term) -> Posted<Option<Var>> {
    let x = match attribute.as_small() {
        Some(number) => Some(Var(number as u32)),
        None => portable::revive(m, attribute)?,
    };
    Ok(x.filter(|&x| owner(&m.heap, &m.fd, x) == Some(holder)).map(|x| m.fd.resolve(x)))
}

/// The solver variable of a dereferenced term, if it is a constrained variable.
#[inline]
fn constrained(m: &mut Machine, term: Term) -> Posted<Option<Var>> {
    m.heap.attribute(term, atoms::CLPFD).map_or(Ok(None), |attribute| named_by(m, attribute, term))
}

/// The solver variable for a variable or an integer, made if need be.
#[inline]
fn variable(m: &mut Machine, term: Term) -> Posted<Var> {
    let term = m.heap.deref(term);
    m.solver();
    if !term.is_var() {
        return Ok(m.exec.fd.constant(integer(&m.exec.heap, term)?));
    }
    if let Some(x) = constrained(m, term)? {
        return Ok(x);
    }
    let x = m.fd.new_var(&IntSet::all());
    own(m, term, x);
    if x.index().is_multiple_of(VARIABLES_PER_PAUSE) && x.index() > 0 {
        m.heap.afford(size_of::<Term>())?;
        pause(m)?;
    }
    Ok(x)
}

fn variables(m: &mut Machine, terms: &[Term]) -> Posted<Vec<Var>> {
    afford(m, terms.len() * BYTES_PER_ARGUMENT)?;
    terms.iter().map(|&term| variable(m, term)).collect()
}

#[inline]
fn as_int(heap: &Heap, term: Term) -> Option<Int> {
    term.as_small().map(Int::Small).or_else(|| match heap.as_number(term)? {
        Number::Int(value) => Some(Int::Small(value)),
        Number::Big(value) => Some(value.into()),
        _ => None,
    })
}

fn integer(heap: &Heap, term: Term) -> Result<Int> {
    as_int(heap, term).ok_or_else(|| Error::expected("integer", term))
}

fn integers(heap: &Heap, list: Term) -> Result<Vec<Int>> {
    heap.elements(list)?.into_iter().map(|term| integer(heap, term)).collect()
}

/// An integer, `inf` or `sup`.
#[inline]
fn int_term(heap: &mut Heap, value: &Int) -> Term {
    match value {
        Int::Small(value) => heap.integer(*value),
        Int::Big(_) => heap.number(&Number::Big(value.to_big())),
        Int::Inf => atoms::INF.into(),
        Int::Sup => heap.atom("sup"),
    }
}

pub const TOPICS: &[&[crate::machine::Builtin]] = &[
    domains::BUILTINS,
    expressions::BUILTINS,
    globals::BUILTINS,
    labeling::BUILTINS,
    residuals::BUILTINS,
];

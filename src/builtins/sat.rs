//! The bridge between `library(sat)` and the solver: clauses as terms, and solvers as blobs.

use std::cell::{RefCell, RefMut};
use std::rc::Rc;
use std::time::Duration;

use rustc_hash::FxHashMap;

use super::Argument;
use crate::error::{Error, Result};
use crate::machine::{Machine, Text};
use crate::sat::{Cnf, Literal, MAX_VARIABLE, Solver, VARIABLE_BYTES, Verdict, dimacs};
use crate::term::{Atom, Functor, Heap, Term, atoms};

/// About what the solver needs for each literal: its cell, and its share of watches and variables.
const BYTES_PER_LITERAL: usize = 16;

/// What a solver counts for before it has clauses. BatSat reserves 4 MiB for them, which like the
/// spare room of an array is counted by half.
const EMPTY_SOLVER_BYTES: usize = 2 << 20;

/// A solver is made when it is first used.
type Slot = RefCell<Option<Box<Solver>>>;

/// A solver, and the blob through which it counts against the program's budget.
pub struct SharedSolver(Rc<Slot>, Atom);

impl Argument for SharedSolver {
    fn take(m: &Machine, term: Term) -> Result<SharedSolver> {
        let shared = |atom| Some(SharedSolver(m.heap.atoms.blob(atom)?, atom));
        term.as_atom().and_then(shared).ok_or_else(|| Error::expected("sat_solver", term))
    }
}

impl SharedSolver {
    fn get(&self) -> RefMut<'_, Solver> {
        RefMut::map(self.0.borrow_mut(), |slot| &mut **slot.get_or_insert_default())
    }

    fn weigh(&self, m: &mut Machine) {
        let bytes = self.0.borrow().as_ref().map_or(0, |it| EMPTY_SOLVER_BYTES + it.size().bytes());
        let before = m.heap.atoms.bytes();
        m.heap.atoms.set_weight(self.1, bytes);
        m.heap.meter.charge(m.heap.atoms.bytes().saturating_sub(before) / 8);
    }
}

/// A list of lists of literals. Clauses with `true` in them are dropped, and so is `false`.
impl Argument for Cnf {
    fn take(m: &Machine, clauses: Term) -> Result<Cnf> {
        let mut cnf = Cnf::default();
        let mut auxiliaries = FxHashMap::default();
        let (mut terms, mut literals) = (Vec::new(), Vec::new());
        for clause in m.heap.elements(clauses)? {
            terms.clear();
            literals.clear();
            m.heap.scan_list(clause, |term| terms.push(term)).require_nil(clause)?;
            let mut is_true = false;
            for &term in &terms {
                let (sign, inner) = strip_signs(&m.heap, term);
                match inner.as_atom() {
                    Some(atoms::TRUE) => is_true |= sign > 0,
                    Some(atoms::FALSE) => is_true |= sign < 0,
                    _ if inner.is_var() => {
                        let known = auxiliaries.entry(inner).or_insert_with(|| cnf.auxiliary());
                        literals.push(sign * known.ok_or_else(too_many_variables)?);
                    }
                    _ => literals.push(sign * numbered(&m.heap, inner)?),
                }
            }
            if !is_true {
                // Clauses may share one long list, so they can be far bigger than their term.
                m.heap.afford((cnf.size() + literals.len()) * BYTES_PER_LITERAL)?;
                cnf.add_clause(&literals);
            }
        }
        Ok(cnf)
    }
}

fn too_many_variables() -> Error {
    Error::representation("sat_variable").with_message(format!("the limit is {MAX_VARIABLE}"))
}

/// Peels off any `-`, giving 1 or -1 and the rest.
fn strip_signs(heap: &Heap, mut term: Term) -> (Literal, Term) {
    let mut sign = 1;
    // The bound ends `X = -X`.
    for _ in 0..heap.top() {
        let Some([inner]) = heap.matches(term, Functor::new(atoms::MINUS, 1)) else { break };
        (sign, term) = (-sign, inner);
    }
    (sign, term)
}

fn numbered(heap: &Heap, term: Term) -> Result<Literal> {
    match term.as_small() {
        Some(0) => Err(Error::domain("literal", term).with_message("variables count from 1")),
        Some(value) if value.abs() <= MAX_VARIABLE.into() => Ok(value as Literal),
        _ if heap.is_integer(term) => Err(too_many_variables()),
        _ => Err(Error::expected("literal", term)),
    }
}

fn numbered_list(heap: &Heap, list: Term) -> Result<Vec<Literal>> {
    let literal = |term| {
        let (sign, inner) = strip_signs(heap, term);
        Ok(sign * numbered(heap, inner)?)
    };
    heap.elements(list)?.into_iter().map(literal).collect()
}

fn literal_list(heap: &mut Heap, literals: &[Literal]) -> Result<Term> {
    heap.afford(literals.len() * 16)?;
    Ok(heap.list_onto(literals.iter().map(|&literal| Term::small(literal.into())), Term::NIL))
}

/// Solves, while looking at interrupts and at the limits of time and memory.
fn solve(m: &mut Machine, solver: &mut Solver, assumptions: &[Literal]) -> Result<bool> {
    const POLL_INTERVAL: Duration = Duration::from_millis(5);
    let mut polled = Ok(());
    let mut last_poll = m.env.host.monotonic();
    let (size, room) = (solver.size().clone(), m.program_room());
    let verdict = solver.solve(assumptions, || {
        let now = m.env.host.monotonic();
        if now >= last_poll + POLL_INTERVAL && polled.is_ok() {
            (last_poll, polled) = (now, m.poll_in_search());
        }
        if size.bytes() > room && polled.is_ok() {
            polled = Err(Error::resource("program_space"));
        }
        polled.is_err()
    });
    polled.map(|()| verdict == Verdict::Satisfiable)
}

builtins! {
    /// '$sat_new'(-Solver) is det.
    fn new_solver(m: &mut Machine, solver: Term) -> Result<bool> {
        let blob = m.heap.atoms.new_blob("sat_solver", Rc::<Slot>::default());
        m.unify(solver, Term::atom(blob))
    }

    /// '$sat_clear'(+Solver) is det.
    fn clear(m: &mut Machine, solver: SharedSolver) -> Result<bool> {
        solver.0.take();
        solver.weigh(m);
        Ok(true)
    }

    /// '$sat_add'(+Solver, +Clauses) is det.
    fn add(m: &mut Machine, solver: SharedSolver, cnf: Cnf) -> Result<bool> {
        let size = solver.get().size().bytes();
        let growth = solver.get().growth(&cnf);
        solver.weigh(m);
        m.afford_program(growth)?;
        if size + growth > m.program_room() {
            return Err(Error::resource("program_space"));
        }
        solver.get().add(&cnf);
        solver.weigh(m);
        Ok(true)
    }

    /// '$sat_highest'(+Clauses, -Variable) is det.
    fn highest(m: &mut Machine, cnf: Cnf, variable: Term) -> Result<bool> {
        m.unify(variable, Term::small(cnf.highest().into()))
    }

    /// '$sat_solve'(+Solver, +Assumptions, +Shown, -Model) is semidet.
    /// Shown is `all`, or `only(Variables)`.
    fn find_model(
        m: &mut Machine,
        shared: SharedSolver,
        assumptions: Term,
        shown: Term,
        model: Term,
    ) -> Result<bool> {
        let assumptions = numbered_list(&m.heap, assumptions)?;
        let chosen = m.heap.named(shown, "only").map(|[list]| numbered_list(&m.heap, list));
        let chosen = chosen.transpose()?;
        m.afford_program((assumptions.len() + chosen.as_ref().map_or(0, Vec::len)) * VARIABLE_BYTES)?;
        chosen.iter().flatten().for_each(|&variable| shared.get().mention(variable));
        let is_satisfiable = solve(m, &mut shared.get(), &assumptions);
        shared.weigh(m);
        if !is_satisfiable? {
            return Ok(false);
        }
        let solver = shared.get();
        let variables = chosen.unwrap_or_else(|| solver.variables());
        let values: Vec<Literal> = variables.iter().map(|v| solver.value(v.abs())).collect();
        let found = literal_list(&mut m.heap, &values)?;
        m.unify(model, found)
    }

    /// '$dimacs_clauses'(+Text, -Outcome) is det.
    /// Outcome is the clauses, or `fault(Line, Cause)`.
    fn dimacs_clauses(m: &mut Machine, text: Text, outcome: Term) -> Result<bool> {
        let found = match dimacs::read(m.text(&text)) {
            Ok(problem) => {
                let clauses = problem.cnf.clauses().map(|clause| literal_list(&mut m.heap, clause));
                let clauses = clauses.collect::<Result<Vec<Term>>>()?;
                m.heap.list(&clauses)
            }
            Err(fault) => {
                let cause = m.heap.atom(&fault.cause);
                m.heap.make("fault", &[Term::count(fault.line), cause])
            }
        };
        m.unify(outcome, found)
    }

    /// '$dimacs_text'(+Clauses, -Text) is det.
    fn dimacs_text(m: &mut Machine, cnf: Cnf, text: Term) -> Result<bool> {
        let written = m.heap.string(&dimacs::write(&cnf));
        m.unify(text, written)
    }
}

//! Taking terms apart and building them: names, arities and arguments.

use crate::builtins::{Argument, Maybe, NonNeg};
use crate::error::{Error, Result};
use crate::machine::{Control, Machine};
use crate::term::{Atom, Attributes, Functor, Heap, MAX_ARITY, Term};

/// A compound with fresh variables as arguments.
fn skeleton(heap: &mut Heap, name: Atom, arity: usize) -> Result<Term> {
    heap.reserve(arity.saturating_add(1))?;
    Ok(heap.skeleton(checked_functor(name, arity)?))
}

fn checked_functor(name: Atom, arity: usize) -> Result<Functor> {
    if arity > MAX_ARITY {
        Err(Error::representation("max_arity"))
    } else {
        Ok(Functor::new(name, arity))
    }
}

fn compound_of(heap: &mut Heap, name: Atom, args: &[Term]) -> Result<Term> {
    checked_functor(name, args.len())?;
    Ok(heap.structure(name, args))
}

/// What `functor/3` builds.
fn most_general(m: &mut Machine, name: Term, arity: Term) -> Result<Term> {
    if !name.is_atomic() {
        return Err(Error::expected("atomic", name));
    }
    match NonNeg::take(m, arity)?.get() {
        0 => Ok(name),
        arity => {
            let name = Atom::take(m, name)?;
            skeleton(&mut m.heap, name, arity)
        }
    }
}

fn name_and_arity(heap: &Heap, term: Term) -> (Term, usize) {
    heap.functor(term).map_or((term, 0), |functor| (functor.name().into(), functor.arity()))
}

/// `f()` is refused where it could not be told from `f`.
fn unambiguous_name_and_arity(heap: &Heap, term: Term) -> Result<(Term, usize)> {
    match name_and_arity(heap, term) {
        (_, 0) if term.is_compound() => Err(Error::domain("compound_non_zero_arity", term)),
        found => Ok(found),
    }
}

fn argument_list(heap: &mut Heap, term: Term) -> Result<Term> {
    let arity = heap.args(term).len();
    heap.reserve(2 * arity)?;
    Ok((0..arity).rev().fold(Term::NIL, |rest, position| heap.pair(heap.arg(term, position), rest)))
}

/// Gives the arguments of `arg/3` from the position, counted from 0, that follows its own.
fn next_argument(m: &mut Machine) -> Result<Control> {
    let [index, term, value, position, ..] = m.args;
    let position = position.small_value() as usize;
    let args = m.heap.args(term);
    let Some(&found) = args.get(position) else { return Ok(Control::Fail) };
    let next = Term::count(position + 1);
    if position + 1 < args.len() {
        m.retry(&[index, term, value, next], next_argument);
    }
    Ok((m.unify(value, found)? && m.unify(index, next)?).into())
}

builtins! {
    /// functor(?Term, ?Name, ?Arity) is semidet.
    /// Term has this name and number of arguments. If Term is unbound, it is built with fresh
    /// variables as arguments. A constant is its own name, with arity 0.
    #[treatment = Intrinsic(Functor)]
    fn functor(m: &mut Machine, term: Term, name: Term, arity: Term) -> Result<bool> {
        if term.is_var() {
            let built = match (name.as_atom(), arity.as_small()) {
                (Some(name), Some(arity @ 1..64)) => m.heap.skeleton(Functor::new(name, arity as usize)),
                _ => most_general(m, name, arity)?,
            };
            return m.unify(term, built);
        }
        let (found, count) = unambiguous_name_and_arity(&m.heap, term)?;
        Ok(m.unify(name, found)? && m.unify(arity, Term::count(count))?)
    }

    /// functor(?Term, ?Name, ?Arity, ?Type) is semidet.
    /// As functor/3, where Type is compound, atom, callable or atomic, and tells f() from f.
    fn typed_functor(
        m: &mut Machine,
        term: Term,
        name: Term,
        arity: Term,
        kind: Term,
    ) -> Result<bool> {
        let mut value = term;
        if term.is_var() {
            value = most_general(m, name, arity)?;
            match value.as_atom() {
                Some(_) if kind.is_var() => return Err(Error::instantiation()),
                Some(name) if m.heap.as_name(kind) == Some("compound") => {
                    value = m.heap.structure(name, &[])
                }
                _ => {}
            }
        }
        let found_kind = m.exec.heap.atom(match value.as_atom() {
            _ if value.is_callable() && m.exec.heap.as_name(kind) == Some("callable") => "callable",
            Some(_) => "atom",
            None if value.is_compound() => "compound",
            None => "atomic",
        });
        let (found, count) = name_and_arity(&m.heap, value);
        Ok(m.unify(term, value)?
            && m.unify(name, found)?
            && m.unify(arity, Term::count(count))?
            && m.unify(kind, found_kind)?)
    }

    /// arg(?Index, +Term, ?Value) is nondet.
    /// Value is the argument of Term at Index, counting from 1.
    #[treatment = Intrinsic(Arg)]
    fn arg(m: &mut Machine, index: Maybe<NonNeg>, term: Term, value: Term) -> Result<Control> {
        let (_, args) = m.heap.compound(term).ok_or_else(|| Error::expected("compound", term))?;
        let Some(index) = index.value else {
            m.args[3] = Term::count(0);
            return next_argument(m);
        };
        match args.get(index.get().wrapping_sub(1)) {
            Some(&found) => m.unify(value, found).map(Control::from),
            None => Ok(Control::Fail),
        }
    }

    /// =..(?Term, ?List) is semidet.
    /// List holds the name of Term and then its arguments: f(a, b) =.. [f, a, b].
    fn univ(m: &mut Machine, term: Term, list: Term) -> Result<bool> {
        if !term.is_var() {
            let (name, _) = unambiguous_name_and_arity(&m.heap, term)?;
            if !list.is_var() && list != Term::NIL && m.heap.as_pair(list).is_none() {
                return Err(Error::type_error("list", list));
            }
            let args = argument_list(&mut m.heap, term)?;
            let parts = m.heap.pair(name, args);
            return m.unify(list, parts);
        }
        let built = match m.heap.elements(list)?[..] {
            [] => return Err(Error::domain("non_empty_list", list)),
            [constant] if constant.is_atomic() => constant,
            [other] => return Err(Error::expected("atomic", other)),
            [name, ref args @ ..] => {
                let name = Atom::take(m, name)?;
                compound_of(&mut m.heap, name, args)?
            }
        };
        m.unify(term, built)
    }

    /// compound_name_arity(?Compound, ?Name, ?Arity) is semidet.
    /// As functor/3, for compound terms only, and for those without arguments too.
    fn compound_name_arity(m: &mut Machine, term: Term, name: Term, arity: Term) -> Result<bool> {
        if term.is_var() {
            let (name, arity) = (Atom::take(m, name)?, NonNeg::take(m, arity)?);
            let built = skeleton(&mut m.heap, name, arity.get())?;
            return m.unify(term, built);
        }
        let (functor, _) =
            m.heap.compound(term).ok_or_else(|| Error::type_error("compound", term))?;
        Ok(m.unify(name, functor.name().into())? && m.unify(arity, Term::count(functor.arity()))?)
    }

    /// compound_name_arguments(?Compound, ?Name, ?Arguments) is semidet.
    /// Compound has this name and this list of arguments, which may be empty.
    fn compound_name_arguments(
        m: &mut Machine,
        term: Term,
        name: Term,
        arguments: Term,
    ) -> Result<bool> {
        if term.is_var() {
            let (name, args) = (Atom::take(m, name)?, m.heap.elements(arguments)?);
            let built = compound_of(&mut m.heap, name, &args)?;
            return m.unify(term, built);
        }
        let (functor, _) =
            m.heap.compound(term).ok_or_else(|| Error::type_error("compound", term))?;
        let args = argument_list(&mut m.heap, term)?;
        Ok(m.unify(name, functor.name().into())? && m.unify(arguments, args)?)
    }

    /// '$term_size'(@Term, ?Most, -Cells) is semidet.
    /// Term takes this many cells, a shared part counting once. Fails if that is more than Most.
    fn term_size(m: &mut Machine, term: Term, most: Maybe<NonNeg>, cells: Term) -> Result<bool> {
        let size = m.heap.store(term, Attributes::Keep).cells().len() - 1;
        Ok(most.value.is_none_or(|most| size <= most.get()) && m.unify(cells, Term::count(size))?)
    }
}

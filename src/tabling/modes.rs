//! Answer subsumption, or mode-directed tabling: a table keeps one answer for each value of its other arguments.

use std::rc::Rc;

use smallvec::SmallVec;

use super::answers::Truth;
use super::wellfounded::DelayList;
use super::{Tables, check_memory};
use crate::error::{Error, Result};
use crate::machine::{Control, Machine};
use crate::term::variant::{Decoder, Encoder};
use crate::term::{Atom, Functor, Heap, Term, atoms};

/// How an argument's old and new values combine. The atoms are a pinned module and predicate name.
#[derive(Clone, Copy)]
pub enum Mode {
    First,
    Last,
    Min,
    Max,
    Sum,
    Lattice(Atom, Atom),
    Order(Atom, Atom),
}

/// For each argument, its mode unless it is one that tells answers apart.
pub type Modes = Rc<[Option<Mode>]>;

/// Reads one argument of a `table` declaration.
pub fn parse(heap: &mut Heap, module: Atom, spec: Term) -> Result<Option<Mode>> {
    let spec = heap.deref(spec);
    let mode = match heap.as_name(spec) {
        _ if spec.is_var() => return Ok(None),
        Some("index" | "+") => return Ok(None),
        Some("first" | "-") => Mode::First,
        Some("last") => Mode::Last,
        Some("min") => Mode::Min,
        Some("max") => Mode::Max,
        Some("sum") => Mode::Sum,
        _ => match (heap.named(spec, "lattice"), heap.named(spec, "po")) {
            (Some([join]), _) => predicate(heap, module, join, Mode::Lattice)?,
            (_, Some([order])) => predicate(heap, module, order, Mode::Order)?,
            _ => return Err(Error::domain("tabled_mode", spec)),
        },
    };
    Ok(Some(mode))
}

/// Takes `Name/Arity`, `Name` or a head, any of them with a module.
fn predicate(
    heap: &mut Heap,
    module: Atom,
    spec: Term,
    mode: fn(Atom, Atom) -> Mode,
) -> Result<Mode> {
    let (module, spec) = heap.strip_module(module, spec);
    let head = heap.matches(spec, Functor::SLASH).map_or(spec, |[name, _]| name);
    let name = heap.functor(head).ok_or_else(|| Error::expected("callable", head))?.name();
    Ok(mode(heap.atoms.pin(module), heap.atoms.pin(name)))
}

/// Encodes the arguments of a call that have no mode, and gives the number of their variables. The
/// encoder's variables are then the answer template: those, and after them the moded arguments.
#[inline]
pub fn encode_call(
    encoder: &mut Encoder,
    heap: &Heap,
    modes: Option<&Modes>,
    goal: Term,
) -> Result<usize> {
    encoder.clear();
    let args = heap.args(goal).iter();
    let Some(modes) = modes else {
        args.into_iter().try_for_each(|&arg| encoder.push(heap, arg))?;
        return Ok(encoder.variables.len());
    };
    let args = args.zip(modes.iter());
    for (&arg, _) in args.clone().filter(|(_, mode)| mode.is_none()) {
        encoder.push(heap, arg)?;
    }
    let key_variables = encoder.variables.len();
    encoder.variables.extend(args.filter(|(_, mode)| mode.is_some()).map(|(&arg, _)| arg));
    Ok(key_variables)
}

/// A goal and its answer template, with new variables in place of the moded arguments.
pub fn generalise(
    heap: &mut Heap,
    modes: &Modes,
    goal: Term,
    template: Term,
    key_variables: usize,
) -> (Term, Term) {
    let name = heap.functor(goal).map_or(atoms::TRUE, Functor::name);
    let mut args = SmallVec::<[Term; 8]>::from_slice(heap.args(goal));
    let mut template = SmallVec::<[Term; 8]>::from_slice(&heap.args(template)[..key_variables]);
    for (arg, _) in args.iter_mut().zip(modes.iter()).filter(|(_, mode)| mode.is_some()) {
        *arg = heap.var();
        template.push(*arg);
    }
    (heap.structure(name, &args), heap.structure(atoms::MINUS, &template))
}

/// Encodes an answer, and gives the length of its key.
fn encode(encoder: &mut Encoder, heap: &Heap, values: &[Term], moded_from: usize) -> Result<usize> {
    encoder.clear();
    values[..moded_from].iter().try_for_each(|&value| encoder.push(heap, value))?;
    let key_length = encoder.cells.len();
    values[moded_from..].iter().try_for_each(|&value| encoder.push(heap, value))?;
    Ok(key_length)
}

/// Combines a new answer with the table's answer for the same key, and then fails.
pub fn combine_answer(
    m: &mut Machine,
    target: usize,
    template: Term,
    delays: DelayList,
) -> Result<Control> {
    let (tables, heap) = (m.program.states.get::<Tables>(), &mut m.exec.heap);
    let table = &tables.stack.tables[target];
    let moded_from = table.moded_from.unwrap_or_default();
    let mut values = SmallVec::<[Term; 8]>::from_slice(heap.args(template));
    let key_length = encode(&mut tables.encoder, heap, &values, moded_from)?;
    let Some(known) = table.answers.find(&tables.encoder.cells[..key_length]) else {
        return keep(m, target, template, delays);
    };
    let modes = &tables.subgoals.predicate(table.subgoal).1.modes;
    let mut decoder = Decoder::new(known.cells);
    let old: SmallVec<[Term; 8]> = values.iter().map(|_| decoder.next(heap)).collect();
    let mut goals = Term::TRUE;
    let pairs = values.iter_mut().zip(old).skip(moded_from);
    for ((new, old), &mode) in pairs.zip(modes.iter().flat_map(|modes| modes.iter().flatten())) {
        let goal;
        (*new, goal) = combine(heap, mode, old, *new);
        if let Some(goal) = goal {
            goals = if goals == Term::TRUE {
                goal
            } else {
                heap.structure(atoms::COMMA, &[goals, goal])
            };
        }
    }
    let combined = heap.structure(atoms::MINUS, &values);
    if goals == Term::TRUE {
        return keep(m, target, combined, delays);
    }
    m.then(&[Term::count(target), combined, delays.to_term()], |m| {
        keep(m, m.args[0].small_value() as usize, m.args[1], DelayList::from_term(m.args[2]))
    });
    Ok(m.call_in(atoms::SYSTEM, goals))
}

/// The value to keep, and the goal that computes it, if one must run.
fn combine(heap: &mut Heap, mode: Mode, old: Term, new: Term) -> (Term, Option<Term>) {
    let result = heap.var();
    let call = |heap: &mut Heap, module: Atom, name, args: &[Term]| {
        let goal = heap.structure(name, args);
        heap.structure(atoms::COLON, &[module.into(), goal])
    };
    let goal = match mode {
        Mode::Min if heap.compare(new, old).is_lt() => return (new, None),
        Mode::Max if heap.compare(new, old).is_gt() => return (new, None),
        Mode::First | Mode::Min | Mode::Max => return (old, None),
        Mode::Last => return (new, None),
        Mode::Sum => {
            let sum = heap.structure(atoms::PLUS, &[old, new]);
            heap.structure(atoms::IS, &[result, sum])
        }
        Mode::Lattice(module, name) => call(heap, module, name, &[old, new, result]),
        Mode::Order(module, name) => {
            let test = call(heap, module, name, &[old, new]);
            let [stays, goes] =
                [old, new].map(|kept| heap.structure(atoms::EQUALS, &[result, kept]));
            let branch = heap.structure(atoms::ARROW, &[test, stays]);
            heap.structure(atoms::SEMICOLON, &[branch, goes])
        }
    };
    (result, Some(goal))
}

/// Makes `template` the answer for its key, unless it is that already, and fails.
fn keep(m: &mut Machine, target: usize, template: Term, delays: DelayList) -> Result<Control> {
    let Tables { stack, encoder, .. } = m.program.states.get();
    let table = &stack.tables[target];
    let moded_from = table.moded_from.unwrap_or_default();
    let key_length = encode(encoder, &m.exec.heap, m.exec.heap.args(template), moded_from)?;
    let encoded = &encoder.cells[..];
    match table
        .answers
        .find(&encoded[..key_length])
        .map(|old| (old.offset, old.truth, old.cells == encoded))
    {
        Some((offset, Truth::Undefined, true)) => stack.add_derivation(target, offset, delays),
        Some((_, _, true)) => {}
        old => stack.add_answer(target, (encoded, key_length), delays, old.map(|old| old.0)),
    }
    check_memory(m).map(|()| Control::Fail)
}

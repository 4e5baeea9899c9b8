//! Limits on the size of a subgoal, on the size of an answer and on the number of a table's answers.
//!
//! Each is a *tripwire*, set for one predicate by an option or for all by a flag. Another flag says
//! what happens when one is hit. The size of a term is the number of compounds in it.

use smallvec::SmallVec;

use super::Tables;
use crate::error::{Error, Result};
use crate::machine::{Control, Machine};
use crate::term::{Heap, Term, atoms};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wire {
    SubgoalSize,
    AnswerSize,
    AnswerCount,
}

#[derive(Clone, Copy, PartialEq, Eq, Default)]
pub(super) enum Action {
    #[default]
    Error,
    Warning,
    /// Goes on with a more general subgoal, or with a more general answer that is undefined.
    Generalise,
    /// Drops the answer.
    Fail,
}

/// The flags of the limits and of their actions, in the order of [`Wire`].
pub const FLAGS: [&str; 6] = [
    "max_table_subgoal_size",
    "max_table_subgoal_size_action",
    "max_table_answer_size",
    "max_table_answer_size_action",
    "max_answers_for_subgoal",
    "max_answers_for_subgoal_action",
];

const WIRES: [Wire; 3] = [Wire::SubgoalSize, Wire::AnswerSize, Wire::AnswerCount];

/// Each action's name, its meaning, and the wires that may have it.
const ACTIONS: [(&str, Action, &[Wire]); 6] = [
    ("error", Action::Error, &WIRES),
    ("warning", Action::Warning, &WIRES),
    ("abstract", Action::Generalise, &[Wire::SubgoalSize]),
    ("bounded_rationality", Action::Generalise, &[Wire::AnswerSize, Wire::AnswerCount]),
    ("complete_soundly", Action::Generalise, &[Wire::AnswerCount]),
    ("fail", Action::Fail, &[Wire::AnswerSize]),
];

/// What the flags say.
#[derive(Clone, Copy, Default)]
pub(super) struct Restraints {
    limits: [Option<usize>; 3],
    /// Places in `ACTIONS`.
    actions: [usize; 3],
}

impl Restraints {
    #[inline]
    pub fn limit(&self, wire: Wire) -> Option<usize> {
        self.limits[wire as usize]
    }

    pub fn action(&self, wire: Wire) -> Action {
        ACTIONS[self.actions[wire as usize]].1
    }
}

/// The value of one of [`FLAGS`]. A limit that is not set has none.
pub fn flag(m: &mut Machine, name: &str) -> Option<Term> {
    let (place, unset) = (FLAGS.iter().position(|&it| it == name)?, Restraints::default());
    let restraints = m.program.states.peek::<Tables>().map_or(&unset, |it| &it.restraints);
    match place % 2 {
        0 => restraints.limits[place / 2].map(Term::count),
        _ => Some(m.exec.heap.atom(ACTIONS[restraints.actions[place / 2]].0)),
    }
}

/// Sets the flag at this place in [`FLAGS`].
pub fn set_flag(m: &mut Machine, place: usize, value: Term) -> Result<()> {
    let (wire, name) = (place / 2, m.exec.heap.as_name(value));
    let restraints = &mut m.program.states.get::<Tables>().restraints;
    if place % 2 == 1 {
        let action =
            ACTIONS.iter().position(|it| Some(it.0) == name && it.2.contains(&WIRES[wire]));
        restraints.actions[wire] =
            action.ok_or_else(|| Error::domain("restraint_action", value))?;
    } else if name == Some("infinite") {
        restraints.limits[wire] = None;
    } else {
        value.as_small().ok_or_else(|| Error::expected("integer", value))?;
        let limit =
            value.as_count().ok_or_else(|| Error::type_error("not_less_than_zero", value))?;
        restraints.limits[wire] = Some(limit);
    }
    Ok(())
}

/// Raises the error or prints the warning for a wire that the table of `subgoal` has hit.
#[cold]
pub(super) fn report(m: &mut Machine, wire: Wire, subgoal: Term) -> Control {
    let action = ACTIONS[m.state::<Tables>().restraints.actions[wire as usize]].0;
    let parts = [m.heap.atom(FLAGS[2 * wire as usize]), m.heap.atom(action), subgoal];
    let goal = m.heap.make("$tripwire", &parts);
    m.call_in(atoms::SYSTEM, goal)
}

/// A copy of a term in which each argument keeps its first `size` compounds, from left to right,
/// and has variables for the others. None if no argument has more.
pub fn abstracted(heap: &mut Heap, term: Term, size: usize) -> Result<Option<Term>> {
    let top = heap.top();
    let root = heap.push_cell(term);
    // Each cell that holds a part of the original, and how deep that part is.
    let (mut pending, mut left, mut is_cut) = (vec![(root, 0)], 1, false);
    while let Some((place, depth)) = pending.pop() {
        heap.meter.spend(1)?;
        let Some((functor, args)) = heap.compound(heap[place]) else { continue };
        let args = SmallVec::<[Term; 8]>::from_slice(args);
        left = if depth == 1 { size } else { left };
        is_cut |= left == 0;
        heap.reserve(3 * args.len() + 1)?;
        let copy = if left == 0 { heap.var() } else { heap.structure(functor.name(), &args) };
        left = left.saturating_sub(1);
        pending.extend(heap.cells().places(copy).rev().map(|place| (place, depth + 1)));
        heap.set_cell(place, copy);
    }
    let copy = is_cut.then(|| heap[root]);
    if !is_cut {
        heap.truncate(top);
    }
    Ok(copy)
}

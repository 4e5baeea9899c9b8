//! Call subsumption: a call that has no table of its own takes its answers from the table of a more
//! general subgoal.
//!
//! Unifying that subgoal with the call instantiates the subgoal's answer template, and the call's
//! answers are those that unify with it. Indexes pair calls with answers, so that neither is
//! compared with all of the others.

use std::collections::VecDeque;
use std::rc::Rc;

use smallvec::SmallVec;

use super::answers::{AnswerIndex, Truth, answer_at};
use super::completion::{CompletionStack, Consumer};
use super::evaluate::{call_for, can_suspend, respond, resume, suspend};
use super::subgoals::{Status, SubgoalId};
use super::wellfounded::Literal;
use super::{Tables, check_memory, matching_tables, modes};
use crate::db::{PatternMap, PredId};
use crate::error::Result;
use crate::machine::{Control, Machine};
use crate::term::{Atom, AtomMarks, Heap, Term, atoms};

/// The name of an instantiated answer template, which tells it from any other request.
const INSTANTIATED: Atom = atoms::PLUS;

pub fn is_subsumed(heap: &Heap, request: Term) -> bool {
    heap.functor(request).is_some_and(|functor| functor.name() == INSTANTIATED)
}

/// Answers a goal that has no table from a more general one, or else gives it a table of its own.
/// The first `key_variables` of its answer template are not moded arguments.
pub fn call(
    m: &mut Machine,
    predicate: PredId,
    goal: Term,
    own_template: Term,
    key_variables: usize,
) -> Result<Control> {
    let variables = m.heap.args(own_template)[..key_variables].to_vec();
    let Some((id, general)) = general_subgoal(m, predicate, goal, &variables)? else {
        return call_for(m, predicate, goal, Some(own_template));
    };
    let tables = m.program.states.get::<Tables>();
    let modes = tables.subgoals.predicate(id).1.modes.as_ref();
    modes::encode_call(&mut tables.encoder, &m.exec.heap, modes, general)?;
    let template = m.exec.heap.structure(INSTANTIATED, &tables.encoder.variables);
    m.exec.unify(general, goal)?;
    tables.add_dependency(id);
    match tables.subgoals[id].status.clone() {
        Status::Complete(all) => {
            let offsets = tables.subgoals.matching_answers(&mut m.exec.heap, (id, &all), template);
            let cells = |offset| &all[offset..answer_at(&all, offset).end()];
            let answers: Rc<[Term]> = offsets.into_iter().flat_map(cells).copied().collect();
            tables.subgoals.retire(answers.clone());
            check_memory(m)?;
            respond(m, answers, template)
        }
        Status::Incomplete(table) => {
            tables.stack.depend_on(table);
            suspend(m, table, template)
        }
        Status::New => unreachable!("a new subgoal is evaluated at once"),
    }
}

/// A subgoal that `goal` is an instance of and whose table can serve it, a complete one by choice.
fn general_subgoal(
    m: &mut Machine,
    predicate: PredId,
    goal: Term,
    variables: &[Term],
) -> Result<Option<(SubgoalId, Term)>> {
    // With a constant of its own for each variable, the goal unifies only with its generalisations.
    let mut found = m.tentatively(|m| {
        for (number, &variable) in variables.iter().enumerate() {
            let constant = m.heap.structure(atoms::NIL, &[Term::count(number)]);
            m.bind(variable, constant);
        }
        matching_tables(m, predicate, goal)
    })?;
    let (can_wait, tables) = (can_suspend(m), m.state::<Tables>());
    let is_complete = |id| matches!(tables.subgoals[id].status, Status::Complete(_));
    found.retain(|&(id, _)| tables.is_up_to_date(id) && (can_wait || is_complete(id)));
    Ok(found.into_iter().min_by_key(|&(id, _)| !is_complete(id)))
}

/// The consumers of an incomplete table whose calls are more specific than its subgoal.
#[derive(Default)]
pub struct SubsumedCalls {
    consumers: Vec<Consumer>,
    consumer_bytes: usize,
    /// The positions in `consumers`, by instantiated answer template.
    by_template: PatternMap<SmallVec<[usize; 2]>>,
    /// The number of terms in a template.
    width: usize,
    answers: AnswerIndex,
    /// Each pair of a consumer and the offset of an answer that it has still to see.
    due: VecDeque<(usize, usize)>,
}

impl SubsumedCalls {
    pub fn has_work(&self, answers: &[Term]) -> bool {
        !self.due.is_empty() || self.answers.is_behind(answers)
    }

    pub fn bytes(&self) -> usize {
        let due = self.due.capacity() * size_of::<(usize, usize)>();
        self.consumer_bytes + self.by_template.bytes() + self.answers.bytes() + due
    }

    /// The indexes hold only atoms that the consumers or the table's answers hold too.
    pub fn mark_atoms(&self, marks: &mut AtomMarks) {
        self.consumers.iter().for_each(|consumer| consumer.terms.mark_atoms(marks));
    }
}

pub fn await_answers(
    stack: &mut CompletionStack,
    heap: &Heap,
    (table, template): (usize, Term),
    consumer: Consumer,
) {
    let calls = stack.tables[table].subsumed.get_or_insert_default();
    stack.table_bytes -= calls.bytes();
    let index = calls.consumers.len();
    calls.width = heap.args(template).len();
    calls.consumer_bytes += consumer.bytes();
    calls.consumers.push(consumer);
    calls.by_template.entry(heap.cells(), heap.args(template)).push(index);
    calls.due.extend(calls.answers.matching(heap, template).into_iter().map(|at| (index, at)));
    stack.table_bytes += calls.bytes();
    stack.wake_subsumed(table);
}

/// Resumes one subsumed consumer of the table `source` with one answer.
pub fn return_next_answer(m: &mut Machine, source: usize) -> Result<Control> {
    let (tables, heap) = (m.program.states.get::<Tables>(), &mut m.exec.heap);
    let stack = &mut tables.stack;
    let table = &mut stack.tables[source];
    let Some(calls) = &mut table.subsumed else { return Ok(Control::Fail) };
    stack.table_bytes -= calls.bytes();
    calls.answers.catch_up(heap, &table.answers.cells, calls.width, |heap, values, offset| {
        calls.by_template.visit_unifiable(heap.cells(), values, |consumers| {
            calls.due.extend(consumers.iter().map(|&index| (index, offset)));
            true
        });
    });
    stack.table_bytes += calls.bytes();
    let Some((index, offset)) = calls.due.pop_front() else { return Ok(Control::Fail) };
    let table = &stack.tables[source];
    let answer = answer_at(&table.answers.cells, offset);
    let consumer = table.subsumed.as_ref().map(|calls| &calls.consumers[index]);
    let Some(consumer) = consumer.filter(|it| answer.truth != Truth::False && stack.is_wanted(it))
    else {
        return Ok(Control::Fail);
    };
    let (terms, target, mut delays) =
        (heap.load(&consumer.terms), consumer.target, consumer.delays);
    if answer.truth == Truth::Undefined {
        delays = stack.delay_lists.add(delays, Literal::Positive(source, offset));
    }
    let encoded = SmallVec::<[Term; 8]>::from_slice(answer.cells);
    tables.derive_for(target);
    resume(m, terms, &encoded, target, delays)
}

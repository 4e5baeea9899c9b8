//! Runs tabled calls, as steps of the machine.
//!
//! A generator runs the subgoal's clauses under `reset/3`, in a loop driven by failure. A call of
//! an incomplete table does a `shift/1`, and the continuation is kept as a consumer. The leader of
//! a component then resumes consumers with answers until nothing new turns up. Only then are the
//! tables complete, and only then does the leader return any answer to its caller.

use std::rc::Rc;

use smallvec::SmallVec;

use super::answers::{Truth, answer_at, answers_from};
use super::completion::{Consumer, Work};
use super::restraints::{self, Action, Wire};
use super::subgoals::Status;
use super::wellfounded::{DelayList, Literal, simplify};
use super::{Tables, check_memory, incremental, modes, subsumption};
use crate::db::PredId;
use crate::error::{Error, Result};
use crate::machine::{Control, Machine};
use crate::term::variant::Decoder;
use crate::term::{Attributes, Functor, Term, atoms};

// A request says what a caller wants of a table. It is a term, as it is kept in frames. It is the
// answer template, to be bound to each answer, or one of these:
/// To go on if the table has no answer.
const NEGATION: Term = Term::small(0);
/// To go on at once, with an undefined literal in the delay list. No table is involved.
const UNDEFINED: Term = Term::small(1);
/// To go on once the subgoal has been evaluated as far as it can be for now.
pub(super) const EVALUATION: Term = Term::small(2);

/// What is shifted: a table and a request. Its name is `[]`, which programs leave alone.
const BALL: Functor = Functor::new(atoms::NIL, 2);

pub(super) fn number(term: Term) -> usize {
    term.small_value() as usize
}

/// Calls a tabled goal, which has no module prefix, or its negation.
pub fn call(m: &mut Machine, predicate: PredId, goal: Term, negated: bool) -> Result<Control> {
    call_for(m, predicate, goal, negated.then_some(NEGATION))
}

/// Deals with a call for answers that is larger than its tripwire allows; none if it is not.
#[cold]
fn call_oversized(
    m: &mut Machine,
    predicate: PredId,
    goal: Term,
    size: usize,
) -> Result<Option<Control>> {
    let Some(general) = restraints::abstracted(&mut m.heap, goal, size)? else { return Ok(None) };
    if m.state::<Tables>().restraints.action(Wire::SubgoalSize) == Action::Generalise {
        m.then(&[general, goal], |m| {
            m.exec.unify(m.exec.args[0], m.exec.args[1]).map(Control::from)
        });
        return call_for(m, predicate, general, None).map(Some);
    }
    m.then(&[Term::count(predicate.0 as usize), goal], |m| {
        let [predicate, goal, ..] = m.args;
        // Naming the request keeps the wire from being hit again.
        let template = m.exec.heap.structure(atoms::MINUS, &m.exec.heap.variables(goal));
        call_for(m, PredId(number(predicate) as u32), goal, Some(template))
    });
    let subgoal =
        m.exec.heap.structure(atoms::COLON, &[m.program.db[predicate].module.into(), goal]);
    Ok(Some(restraints::report(m, Wire::SubgoalSize, subgoal)))
}

/// Makes a request of a goal's own table. If none is given, it is for the answers, and a more
/// general table may serve it.
pub(super) fn call_for(
    m: &mut Machine,
    predicate: PredId,
    goal: Term,
    given: Option<Term>,
) -> Result<Control> {
    let mut tables = m.program.states.get::<Tables>();
    tables.take_in_changes(&mut m.program.db);
    let Some((owner, _, tabled)) = tables.subgoals.predicates.get_full(&predicate) else {
        return m.call_clauses(predicate, goal);
    };
    let (modes, options) = (tabled.modes.clone(), tabled.options);
    if let Some(size) = options.subgoal_size.or(tables.restraints.limit(Wire::SubgoalSize))
        && given.is_none()
        && modes.is_none()
    {
        if let Some(control) = call_oversized(m, predicate, goal, size)? {
            return Ok(control);
        }
        tables = m.program.states.get();
    }
    let heap = &mut m.exec.heap;
    let key_variables = modes::encode_call(&mut tables.encoder, heap, modes.as_ref(), goal)
        .inspect_err(|_| tables.refused = Some(predicate))?;
    let template = heap.structure(atoms::MINUS, &tables.encoder.variables);
    let request = given.unwrap_or(template);
    let id = match tables.subgoals.find(owner, &tables.encoder.cells) {
        Ok(id) => id,
        Err(_) if options.subsumptive && given.is_none() => {
            return subsumption::call(m, predicate, goal, template, key_variables);
        }
        Err(hash) => tables.subgoals.insert(owner, &tables.encoder.cells, hash),
    };
    if options.follows_changes() {
        if tables.is_suspect(id) {
            m.then(&[Term::count(predicate.0 as usize), goal, request], |m| {
                let [predicate, goal, request, ..] = m.args;
                call_for(m, PredId(number(predicate) as u32), goal, Some(request))
            });
            return incremental::verify(m, id);
        }
        tables.reset_if_stale(id);
        if request != EVALUATION {
            tables.add_dependency(id);
        }
    }
    match tables.subgoals[id].status.clone() {
        Status::Complete(answers) => respond(m, answers, request),
        Status::Incomplete(table) => {
            tables.stack.depend_on(table);
            suspend(m, table, request)
        }
        Status::New => {
            let position = tables.stack.tables.len();
            tables.subgoals.set_status(id, Status::Incomplete(position));
            m.exec.retry(&[Term::count(position), request], schedule);
            let choice = m.latest_choice();
            let tables = m.state::<Tables>();
            let table = tables.stack.push(id, choice);
            table.moded_from = modes.as_ref().map(|_| key_variables);
            let flagged = |wire| tables.restraints.limit(wire);
            table.answers_left =
                options.max_answers.or(flagged(Wire::AnswerCount)).unwrap_or(usize::MAX);
            table.is_count_a_tripwire = options.max_answers.is_none();
            table.answer_size = options.answer_size.or(flagged(Wire::AnswerSize));
            tables.announce_reader();
            check_memory(m)?;
            let (goal, template) = match &modes {
                Some(modes) => modes::generalise(&mut m.heap, modes, goal, template, key_variables),
                None => (goal, template),
            };
            begin_derivation(m, Derivation::new(m, position, template, DelayList::default()));
            m.call_clauses(predicate, goal)
        }
    }
}

/// One attempt to find answers for a table.
#[derive(Clone, Copy)]
pub(super) struct Derivation {
    target: usize,
    /// The answer template of `target`.
    template: Term,
    delays: DelayList,
    /// Cutting to this mark removes the attempt's alternatives.
    start: Term,
}

impl Derivation {
    #[inline]
    pub(super) fn new(m: &Machine, target: usize, template: Term, delays: DelayList) -> Derivation {
        Derivation { target, template, delays, start: m.mark() }
    }
}

/// Has each solution of what runs next be an answer of the derivation's table.
#[inline]
fn begin_derivation(m: &mut Machine, Derivation { target, template, delays, start }: Derivation) {
    let (ball, continuation) = (m.heap.skeleton(BALL), m.heap.var());
    let terms = [Term::count(target), template, delays.to_term(), start, ball, continuation];
    m.then(&terms, end_derivation);
    m.push_reset(ball, continuation);
}

#[inline]
fn continue_derivation(m: &mut Machine, continuation: Term, derivation: Derivation) -> Control {
    begin_derivation(m, derivation);
    m.call_in(atoms::SYSTEM, continuation)
}

/// A derivation has found an answer, or has shifted.
fn end_derivation(m: &mut Machine) -> Result<Control> {
    let [target, template, delays, start, ball, continuation, ..] = m.args;
    let (target, delays) = (number(target), DelayList::from_term(delays));
    if m.heap.deref(continuation) != Term::small(0) {
        return keep_consumer(
            m,
            Derivation { target, template, delays, start },
            ball,
            continuation,
        );
    }
    add_answer(m, Derivation { target, template, delays, start }, true)
}

/// Gives a table the answer that a derivation has found, and fails.
#[inline]
fn add_answer(m: &mut Machine, derivation: Derivation, checks_size: bool) -> Result<Control> {
    let Derivation { target, template, delays, start } = derivation;
    let Tables { stack, encoder, subgoals, refused, .. } = m.program.states.get();
    let table = &mut stack.tables[target];
    if table.moded_from.is_some() {
        return modes::combine_answer(m, target, template, delays);
    }
    if let Some(size) = table.answer_size.filter(|_| checks_size) {
        return add_measured_answer(m, derivation, size);
    }
    encoder.clear();
    for &value in m.exec.heap.args(template) {
        let refuse = |_: &Error| *refused = Some(subgoals.predicate(table.subgoal).0);
        encoder.push(&m.exec.heap, value).inspect_err(refuse)?;
    }
    let encoded = &encoder.cells[..];
    // Early completion: a subgoal with no variables can have no other answer.
    let is_only_answer = encoded.is_empty() && delays.is_empty();
    match table.answers.find(encoded).map(|known| (known.truth, known.offset)) {
        Some((Truth::Undefined, offset)) => stack.add_derivation(target, offset, delays),
        Some(_) => {}
        None if table.answers_left == 0 => return restrain(m, derivation),
        None => {
            table.answers_left -= 1;
            stack.add_answer(target, (encoded, encoded.len()), delays, None);
            check_memory(m)?;
        }
    }
    if is_only_answer {
        m.cut(start);
    }
    Ok(Control::Fail)
}

#[cold]
fn add_measured_answer(
    m: &mut Machine,
    mut derivation: Derivation,
    size: usize,
) -> Result<Control> {
    // As in SWI-Prolog, the outermost compound of each value is not counted.
    if let Some(general) = restraints::abstracted(&mut m.heap, derivation.template, size + 1)? {
        let Tables { stack, restraints, .. } = m.state();
        match restraints.action(Wire::AnswerSize) {
            Action::Fail => return Ok(Control::Fail),
            Action::Error | Action::Warning => {
                return Ok(report_then_add(m, Wire::AnswerSize, derivation));
            }
            Action::Generalise => {
                derivation.template = general;
                derivation.delays = stack.delay_lists.add(derivation.delays, Literal::Undefined);
            }
        }
    }
    add_answer(m, derivation, false)
}

fn report_then_add(m: &mut Machine, wire: Wire, derivation: Derivation) -> Control {
    let Derivation { target, template, delays, start } = derivation;
    m.then(&[Term::count(target), template, delays.to_term(), start], |m| {
        let [target, template, delays, start, ..] = m.args;
        let (target, delays) = (number(target), DelayList::from_term(delays));
        add_answer(m, Derivation { target, template, delays, start }, false)
    });
    let Tables { stack, subgoals, .. } = m.program.states.get();
    let id = stack.tables[target].subgoal;
    let parts =
        [m.program.db[subgoals.predicate(id).0].module.into(), subgoals.goal(&mut m.exec.heap, id)];
    let subgoal = m.heap.structure(atoms::COLON, &parts);
    restraints::report(m, wire, subgoal)
}

/// A table has more answers than it may. Unless a flag asks for an error or a warning, they are not
/// looked for, and one undefined answer that binds nothing stands for them all.
#[cold]
fn restrain(m: &mut Machine, derivation: Derivation) -> Result<Control> {
    let Derivation { target, template, start, .. } = derivation;
    let Tables { stack, restraints, .. } = m.state();
    let table = &mut stack.tables[target];
    if table.is_count_a_tripwire && restraints.action(Wire::AnswerCount) != Action::Generalise {
        table.answers_left = usize::MAX;
        return Ok(report_then_add(m, Wire::AnswerCount, derivation));
    }
    let (Tables { stack, encoder, .. }, heap) = (m.program.states.get(), &mut m.exec.heap);
    encoder.clear();
    for _ in 0..heap.args(template).len() {
        let anything = heap.var();
        encoder.push(heap, anything)?;
    }
    let encoded = &encoder.cells[..];
    let delays = stack.delay_lists.add(DelayList::default(), Literal::Undefined);
    match stack.tables[target].answers.find(encoded).map(|known| known.offset) {
        Some(offset) => stack.add_derivation(target, offset, delays),
        None => stack.add_answer(target, (encoded, encoded.len()), delays, None),
    }
    m.cut(start);
    Ok(Control::Fail)
}

/// Whether a derivation is running, with no `findall/3` inside it whose list would come too soon.
pub(super) fn can_suspend(m: &mut Machine) -> bool {
    let choice = m.state::<Tables>().stack.running_choice();
    choice.is_some_and(|choice| !m.is_collecting_since(choice))
}

/// Hands the rest of the running derivation to `keep_consumer`.
pub(super) fn suspend(m: &mut Machine, table: usize, request: Term) -> Result<Control> {
    if request == EVALUATION {
        return Ok(Control::Succeed);
    }
    let ball = m.heap.structure(BALL.name(), &[Term::count(table), request]);
    let shifted = if can_suspend(m) { m.shift(ball) } else { None };
    shifted.ok_or_else(|| {
        Error::existence("reset", "incomplete_table")
            .with_message("a tabled goal cannot collect answers that depend on the goal itself")
    })
}

fn keep_consumer(
    m: &mut Machine,
    mut derivation: Derivation,
    ball: Term,
    continuation: Term,
) -> Result<Control> {
    let (table, request) = (number(m.heap.arg(ball, 0)), m.heap.arg(ball, 1));
    let Derivation { target, template, delays, .. } = derivation;
    if request == UNDEFINED {
        derivation.delays = m.state::<Tables>().stack.delay_lists.add(delays, Literal::Undefined);
        return Ok(continue_derivation(m, continuation, derivation));
    }
    // The solver forgets its constraints on backtracking, so the copy must take them along.
    let terms = m.heap.structure(atoms::MINUS, &[continuation, request, template]);
    let terms = m.with_constraints(terms, |heap| heap.store(terms, Attributes::Keep));
    let stack = &mut m.program.states.get::<Tables>().stack;
    let consumer = Consumer { terms, target, target_serial: stack.tables[target].serial, delays };
    if request == NEGATION {
        stack.await_failure(table, consumer);
    } else if subsumption::is_subsumed(&m.exec.heap, request) {
        subsumption::await_answers(stack, &m.exec.heap, (table, request), consumer);
    } else {
        stack.await_answers(table, consumer);
    }
    check_memory(m).map(|()| Control::Fail)
}

/// The choice point of a generator: runs whenever a derivation has no alternative left.
fn schedule(m: &mut Machine) -> Result<Control> {
    let [position, request, ..] = m.args;
    let (table, tables) = (number(position), m.program.states.get::<Tables>());
    if !tables.stack.is_leader(table) {
        tables.stack.leave_generator();
        tables.announce_reader();
        return suspend(m, table, request);
    }
    let Some(work) = tables.stack.next_work() else {
        tables.take_in_changes(&mut m.program.db);
        let answers = complete(tables, table);
        return respond(m, answers, request);
    };
    m.exec.retry(&[position, request], schedule);
    match work {
        Work::Resume(source, index) => {
            let consumer = &tables.stack.tables[source].consumers[index].0;
            let terms = m.exec.heap.load(&consumer.terms);
            tables.derive_for(consumer.target);
            let loaded_at = Term::count(m.permanent_assignments);
            m.args[..4].copy_from_slice(&[
                Term::count(source),
                Term::count(index),
                terms,
                loaded_at,
            ]);
            return_next_answer(m)
        }
        Work::ResumeSubsumed(source) => subsumption::return_next_answer(m, source),
        Work::Delay(Consumer { terms, target, delays, .. }) => {
            tables.derive_for(target);
            let terms = m.heap.load(&terms);
            let derivation = Derivation::new(m, target, m.heap.arg(terms, 2), delays);
            Ok(continue_derivation(m, m.heap.arg(terms, 0), derivation))
        }
    }
}

/// Resumes a consumer with the next answer that it has not seen.
fn return_next_answer(m: &mut Machine) -> Result<Control> {
    let [source, index, mut terms, loaded_at, ..] = m.args;
    let stack = &mut m.program.states.get::<Tables>().stack;
    let table = &mut stack.tables[number(source)];
    let (consumer, seen) = &mut table.consumers[number(index)];
    let Some(answer) = answers_from(&table.answers.cells, *seen).next() else {
        *seen = table.answers.cells.len();
        return Ok(Control::Fail);
    };
    *seen = answer.end();
    // One copy of the consumer serves every answer, as backtracking restores it. An assignment that
    // backtracking does not undo may have changed it, and then it takes a new copy.
    let now = Term::count(m.exec.permanent_assignments);
    if now != loaded_at {
        terms = m.exec.heap.load(&consumer.terms);
    }
    let (target, mut delays) = (consumer.target, consumer.delays);
    if answer.truth == Truth::Undefined {
        delays = stack.delay_lists.add(delays, Literal::Positive(number(source), answer.offset));
    }
    let encoded = SmallVec::<[Term; 8]>::from_slice(answer.cells);
    m.retry(&[source, index, terms, now], return_next_answer);
    resume(m, terms, &encoded, target, delays)
}

/// Runs a consumer, whose terms are on the heap, with one answer.
#[inline]
pub(super) fn resume(
    m: &mut Machine,
    terms: Term,
    answer: &[Term],
    target: usize,
    delays: DelayList,
) -> Result<Control> {
    if !bind(m, m.heap.arg(terms, 1), answer)? {
        return Ok(Control::Fail);
    }
    let derivation = Derivation::new(m, target, m.heap.arg(terms, 2), delays);
    Ok(continue_derivation(m, m.heap.arg(terms, 0), derivation))
}

/// Completes the tables of the topmost component, and gives the answers of its leader.
fn complete(tables: &mut Tables, leader: usize) -> Rc<[Term]> {
    let Tables { stack, subgoals, changes, .. } = tables;
    if stack.tables[leader..].iter().any(|table| !table.conditional.is_empty()) {
        simplify(&mut stack.tables, leader, &stack.delay_lists);
    }
    let (mut of_leader, mut abolished, now) = (None, Vec::new(), changes.tick());
    stack.pop_tables(leader, |table| {
        let all = &table.answers.cells;
        let mut answers: Rc<[Term]> = match table.moded_from {
            Some(_) => {
                answers_from(all, 0).flat_map(|it| &all[it.offset..it.end()]).copied().collect()
            }
            None => all[..].into(),
        };
        if subgoals[table.subgoal].node.is_some() {
            answers = incremental::completed(subgoals, &table, answers, now);
        }
        of_leader.get_or_insert_with(|| answers.clone());
        subgoals.set_status(table.subgoal, Status::Complete(answers));
        abolished.extend(table.is_abolished.then_some(table.subgoal));
    });
    abolished.into_iter().for_each(|id| tables.remove(id));
    tables.announce_reader();
    of_leader.unwrap_or_default()
}

/// Serves a request from the answers of a complete table.
pub(super) fn respond(m: &mut Machine, answers: Rc<[Term]>, request: Term) -> Result<Control> {
    let first = answers_from(&answers, 0).next().map(|answer| answer.offset);
    match (request, first) {
        (EVALUATION, _) | (NEGATION, None) => Ok(Control::Succeed),
        (NEGATION, _) if answers_from(&answers, 0).all(|a| a.truth != Truth::True) => undefined(m),
        (NEGATION, _) | (_, None) => Ok(Control::Fail),
        (template, Some(offset)) => return_answer(m, &answers, offset, template, None),
    }
}

/// Returns the answer at `offset`, and leaves a choice point if more follow. `spare` is the box
/// that the last such choice point held the answers in, which saves making another.
fn return_answer(
    m: &mut Machine,
    answers: &Rc<[Term]>,
    offset: usize,
    template: Term,
    spare: Option<Box<Rc<[Term]>>>,
) -> Result<Control> {
    let answer = answer_at(answers, offset);
    if let Some(next) = answers_from(answers, answer.end()).next() {
        let state = spare.unwrap_or_else(|| Box::new(answers.clone()));
        m.retry_with(state, &[template, Term::count(next.offset)], |m| {
            let Some(state) = m.take_retry_state::<Rc<[Term]>>() else { return Ok(Control::Fail) };
            return_answer(m, &Rc::clone(&state), number(m.args[1]), m.args[0], Some(state))
        });
    }
    Ok(match bind(m, template, answer.cells)? {
        true if answer.truth == Truth::Undefined => undefined(m)?,
        bound => bound.into(),
    })
}

#[inline]
fn bind(m: &mut Machine, template: Term, answer: &[Term]) -> Result<bool> {
    let mut decoder = Decoder::new(answer);
    for position in 0..m.heap.args(template).len() {
        let value = decoder.next(&mut m.heap);
        if !m.exec.unify(m.exec.heap.args(template)[position], value)? {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Goes on, noting that what follows is neither true nor false: in the delay list of the running
/// derivation, or else where `call_delays/2` looks.
pub fn undefined(m: &mut Machine) -> Result<Control> {
    if can_suspend(m) {
        return suspend(m, 0, UNDEFINED);
    }
    let name = m.heap.atom("$undefined");
    let goal = m.heap.make("b_setval", &[name, Term::TRUE]);
    Ok(m.call_in(atoms::SYSTEM, goal))
}

/// Whether what has been proved so far, outside any table, is neither true nor false.
pub fn is_undefined(m: &Machine) -> bool {
    m.heap.atoms.find("$undefined").and_then(|name| m.global(name)) == Some(Term::TRUE)
}

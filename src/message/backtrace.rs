//! Adds to a report the user's own clauses that were running, with the goal marked in its source.
//!
//! A frame's path leads to the goal in the clause as it was compiled. Where the source has another
//! shape, as a grammar rule has, the goal is searched for by name.

use super::errors::Raised;
use super::source::{Located, place};
use super::suggest::defined_at;
use super::terms::{indicated, indicator, shown};
use super::unknown::Call;
use super::{Messages, Report, SourceText};
use crate::db::PredId;
use crate::load;
use crate::machine::{Frame, Machine};
use crate::syntax::{Clause, Span};
use crate::term::{Functor, Heap, Term, atoms};

const MAX_CALLERS: usize = 5;
/// The machine looks only so far up the stack, so a larger count may be too low.
const MANY: usize = 100;

/// The user's clauses that `ball` left, if the machine's backtrace is of that exception.
fn frames_of(m: &mut Machine, ball: Term) -> Vec<Frame> {
    let latest = m.exec.backtrace_ball.as_ref().map(|latest| m.exec.heap.load(latest));
    let is_latest = latest.is_some_and(|latest| m.heap.variant(latest, ball));
    if is_latest { m.backtrace.clone() } else { Vec::new() }
}

/// What the innermost of those clauses was calling.
pub fn failed_goal(m: &mut Machine, ball: Term) -> Option<Term> {
    frames_of(m, ball).first().and_then(|frame| goal_of(m, frame))
}

/// Where the innermost of those clauses calls a predicate.
pub fn call_of(m: &mut Machine, ball: Term, callee: Functor) -> Option<Call> {
    let clause = frames_of(m, ball).first()?.clause.clone();
    let origin = clause.origin?;
    Call::find(
        m,
        SourceText::numbered(m, origin.source)?,
        clause.module,
        origin.offset as usize,
        callee,
    )
}

/// Adds where `ball` was raised, if the machine's backtrace is of that exception.
pub fn add(m: &mut Machine, report: &mut Report, ball: Term, raised: Option<&Raised>) {
    let frames = frames_of(m, ball);
    let overflowed =
        raised.is_some_and(|it| m.heap.named::<1>(it.formal, "resource_error").is_some());
    let deepest = frames.iter().enumerate().rev().max_by_key(|(_, frame)| frame.repeats);
    let first = deepest.filter(|_| overflowed).map_or(0, |(at, _)| at);
    let callee = frames.get(first).and_then(|frame| callee(m, frame));
    let culprit = raised.and_then(|raised| indicated(&m.heap, raised.culprit?));
    let is_plain = overflowed
        || report.title.starts_with("unknown procedure")
        || raised.is_some_and(|raised| raised.is_by_loader(m));
    if let Some(culprit) = culprit.filter(|&it| Some(it) != callee && !is_plain) {
        report.notes.push(format!("raised by {}", indicator(&m.heap, culprit)));
    }
    let Some(frame) = frames.get(first) else {
        if let Some(raised) = raised {
            mark_in_query(m, report, raised);
        }
        return;
    };
    let own = m.program.db[frame.clause.predicate].functor;
    let name = indicator(&m.heap, own);
    let looping = overflowed && (frame.repeats > MANY || frames.len() > MAX_CALLERS);
    let label = match frame.repeats {
        _ if !looping => format!("called from {name}"),
        0..=MANY => format!("{name} was deep in recursion here"),
        _ => format!("{name} kept coming back to this call"),
    };
    let passes_arithmetic = mark(m, report, frame, callee, label, raised);
    let callers = &frames[first + usize::from(passes_arithmetic.is_some())..];
    let described = callers.iter().take(MAX_CALLERS).map(|frame| describe_frame(m, frame));
    report.notes.extend(described.map(|caller| format!("called from {caller}")));
    if looping {
        report.helps.push("check that the recursion has a base case, and gets nearer to it".into());
        report.helps.push(match passes_arithmetic {
            Some(true) => "an argument is not calculated: write `M is N - 1`, and pass M".into(),
            _ => format!("if it meets the same goal again, add `:- table {name}.`"),
        });
    }
}

/// With none of the user's clauses running, marks the goal in the query, if only one can be meant.
fn mark_in_query(m: &mut Machine, report: &mut Report, raised: &Raised) -> Option<()> {
    let source = SourceText::typed(m.state::<Messages>().query.as_deref()?);
    let missing = m.heap.named(raised.formal, "existence_error").map(|[_, missing]| missing);
    let wanted = missing.into_iter().chain(raised.culprit).find_map(|it| indicated(&m.heap, it))?;
    let clause = source.read(m, load::source_module(m), 0).ok()??;
    let (heap, root) = (&m.heap, Located::root(&clause)?);
    let is_wanted = |term| heap.functor(term) == Some(wanted);
    let goal = root.find(heap, is_wanted)?;
    if root.find(heap, |term| term != goal.term && is_wanted(term)).is_some() {
        return None;
    }
    let operands = operands(heap, goal);
    let unbound = clause.variables.iter().find(|var| {
        // Only at its first occurrence is a variable sure to be unbound.
        heap.as_name(raised.formal) == Some("instantiation_error")
            && heap.named::<2>(goal.term, "is").is_some()
            && operands.span().contains(&var.span.start)
    });
    match unbound {
        Some(var) => report
            .mark(&source, vec![(var.span.clone(), format!("{} has no value here", var.name))]),
        // Repeating a query of one goal would add nothing.
        None if goal.term == root.term => return None,
        None => report.mark(&source, vec![(goal.span(), String::new())]),
    }
    report.notes.pop_if(|note| note.starts_with("raised by"));
    Some(())
}

/// The part of a goal that must be bound.
fn operands<'a>(heap: &Heap, goal: Located<'a>) -> Located<'a> {
    heap.named::<2>(goal.term, "is").and_then(|_| goal.arg(heap, 1)).unwrap_or(goal)
}

/// `file:line` of the goal that a frame was running.
fn place_of_goal(m: &mut Machine, frame: &Frame) -> Option<String> {
    let (origin, callee) = (frame.clause.origin?, callee(m, frame)?);
    let source = SourceText::numbered(m, origin.source)?;
    let clause = source.read(m, frame.clause.module, origin.offset as usize).ok()??;
    let (heap, root) = (&m.heap, Located::root(&clause)?);
    let exact = written_goal(heap, root, frame, callee);
    let goal = exact.or_else(|| root.head_and_body(heap).1.call_of(heap, callee))?;
    Some(format!("{}:{}", source.path.as_ref()?, source.line_at(goal.span().start)))
}

/// The frame's goal, if the source has the shape of the compiled clause.
fn written_goal<'a>(
    heap: &Heap,
    root: Located<'a>,
    frame: &Frame,
    callee: Functor,
) -> Option<Located<'a>> {
    let goal = root.follow(heap, &frame.goal())?;
    (heap.functor(heap.strip_module(atoms::USER, goal.term).1) == Some(callee)).then_some(goal)
}

/// `name/arity at file:line`.
pub fn describe_frame(m: &mut Machine, frame: &Frame) -> String {
    let mut text = indicator(&m.heap, m.program.db[frame.clause.predicate].functor);
    if let Some(place) = place_of_goal(m, frame).or_else(|| place(m, frame.clause.origin?)) {
        text += &format!(" at {place}");
    }
    match frame.repeats {
        0 | 1 => text,
        repeats @ ..=MANY => format!("{text} ({repeats} times)"),
        _ => format!("{text} (many times)"),
    }
}

/// As `describe_frame`, for a predicate that has not chosen a clause yet.
pub fn describe_predicate(m: &Machine, id: PredId) -> String {
    let name = indicator(&m.heap, m.program.db[id].functor);
    defined_at(m, &m.program.db[id]).map_or(name.clone(), |place| format!("{name} at {place}"))
}

/// The predicate that a frame was calling.
fn callee(m: &mut Machine, frame: &Frame) -> Option<Functor> {
    goal_of(m, frame).and_then(|goal| m.heap.functor(goal))
}

/// That goal, in a new copy of the clause.
fn goal_of(m: &mut Machine, frame: &Frame) -> Option<Term> {
    let (_, body) = m.load_clause(&frame.clause);
    let path = frame.goal();
    let mut path = path.strip_prefix(&[1])?.iter();
    let goal = path.try_fold(body, |term, &position| m.heap.args(term).get(position).copied())?;
    Some(m.heap.strip_module(atoms::USER, goal).1)
}

/// Marks the frame's goal in its source, and says if an argument of it looks like `N - 1`.
fn mark(
    m: &mut Machine,
    report: &mut Report,
    frame: &Frame,
    callee: Option<Functor>,
    label: String,
    raised: Option<&Raised>,
) -> Option<bool> {
    let origin = frame.clause.origin?;
    let source = SourceText::numbered(m, origin.source)?;
    let clause = source.read(m, frame.clause.module, origin.offset as usize).ok()??;
    let (heap, root) = (&m.heap, Located::root(&clause)?);
    let (head, body) = root.head_and_body(heap);
    let exact = callee.and_then(|callee| written_goal(heap, root, frame, callee));
    let goal = exact.or_else(|| body.call_of(heap, callee?)).unwrap_or(head);
    let goal = raised.and_then(|it| refused_equation(heap, body, goal, it)).unwrap_or(goal);
    let unbound = exact.and_then(|goal| unbound_variable(m, &clause, frame, goal, raised?));
    report.mark(&source, vec![unbound.unwrap_or((goal.span(), label))]);
    let operands = |term| heap.named(term, "-").or_else(|| heap.named(term, "+"));
    let mut steps = heap.args(goal.term).iter().filter_map(|&argument| operands(argument));
    Some(steps.any(|[count, step]| count.is_var() && step.as_small().is_some()))
}

/// A constrained variable objects to its value only after the `=` that gave it, so the frame is at a
/// later goal. This finds `X + Y = Z` in the goals up to that one, when a sum has been refused.
fn refused_equation<'a>(
    heap: &Heap,
    body: Located<'a>,
    goal: Located<'a>,
    raised: &Raised,
) -> Option<Located<'a>> {
    let [expected, found] = heap.named(raised.formal, "type_error")?;
    let shape = heap.functor(found).filter(|_| found.is_compound())?;
    let builds_it = |term| {
        heap.named::<2>(term, "=")
            .is_some_and(|sides| sides.iter().any(|&side| heap.functor(side) == Some(shape)))
    };
    let is_woken = heap.as_name(expected) == Some("integer") && raised.culprit.is_none();
    let only = body.find(heap, builds_it).filter(|_| is_woken && shape != Functor::PAIR)?;
    let has_other = body.find(heap, |term| term != only.term && builds_it(term)).is_some();
    let next = body.find(heap, |term| {
        heap.matches::<2>(term, Functor::COMMA).is_some_and(|[first, _]| first == only.term)
    });
    let rest = next?.arg(heap, 1)?;
    (!has_other && rest.span().start == goal.span().start).then_some(only)
}

/// Where in the goal the variable is that lacked a value or a domain, and what to say of it.
fn unbound_variable(
    m: &Machine,
    clause: &Clause,
    frame: &Frame,
    goal: Located,
    raised: &Raised,
) -> Option<(Span, String)> {
    let heap = &m.heap;
    let name = |var: Term| clause.variables.iter().find(|it| it.term == var).map(|it| it.name);
    if let Some([position, domain]) =
        raised.detail.and_then(|it| heap.named(it, "no_finite_domain"))
    {
        let list = goal.arg(heap, heap.args(goal.term).len().checked_sub(1)?)?;
        let (position, domain) = (position.as_small()?, shown(m, domain));
        let rest = (1..position).try_fold(list, |rest, _| rest.arg(heap, 1));
        let element =
            rest.filter(|_| heap.elements(list.term).is_ok()).and_then(|it| it.arg(heap, 0));
        return Some(match element.and_then(|it| Some((it, name(it.term)?))) {
            Some((element, name)) => (element.span(), format!("{name} has the domain {domain}")),
            None => (list.span(), format!("element {position} has the domain {domain}")),
        });
    }
    if heap.as_name(raised.formal) != Some("instantiation_error") {
        return None;
    }
    let var = Located::root(clause)?.follow(heap, &frame.variable()?)?.term;
    let used = operands(heap, goal).find(heap, |term| term == var)?;
    Some((used.span(), format!("{} has no value here", name(var).unwrap_or("_"))))
}

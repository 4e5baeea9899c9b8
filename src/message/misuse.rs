//! Advice for errors whose term says what was found, but not which usual mistake leads to that.

use super::errors::Raised;
use super::suggest::{self, defined_at};
use super::terms::{indicator, plain, shown, sort_of};
use super::{Report, modes};
use crate::arith::Evaluator;
use crate::db::PredId;
use crate::machine::Machine;
use crate::tabling;
use crate::term::{Functor, Term};

/// Adds what fits. `written` is the goal that the user's clause was calling, and `culprit` the
/// predicate that the error names.
pub fn advise(
    m: &mut Machine,
    report: &mut Report,
    raised: &Raised,
    written: Option<Term>,
    culprit: Option<Functor>,
) {
    if let Some([resource]) = m.heap.named(raised.formal, "resource_error") {
        return overgrown_table(m, report, resource);
    }
    let is_attvar = |[kind, _]: [Term; 2]| m.heap.as_name(kind) == Some("free_of_attvar");
    if m.heap.named(raised.formal, "type_error").is_some_and(is_attvar) {
        return constrained_table(m, report);
    }
    let called = written.and_then(|goal| m.heap.functor(goal));
    let goal = called.or(culprit).map_or(("", 0), |goal| (m.heap.text(goal.name()), goal.arity()));
    if report.helps.is_empty() {
        let help = written
            .and_then(|goal| {
                foreign_directive(m, raised, goal)
                    .or_else(|| predicate_as_function(m, raised, goal))
            })
            .or_else(|| usual_cause(m, raised, goal))
            .or_else(|| {
                order_of_arguments(m, raised, culprit.or(called).filter(|_| called.is_some())?)
            });
        report.helps.extend(help);
    }
}

/// The format has `%d` or the like, as in C and Python.
fn foreign_directive(m: &Machine, raised: &Raised, goal: Term) -> Option<String> {
    let [problem] = m.heap.named(raised.formal, "format")?;
    let template = *m.heap.args(goal).iter().rev().nth(1)?;
    let template = m.heap.deref(template);
    let text = m.heap.as_name(template).or(m.heap.as_string(template))?;
    let pairs = [("%d", "~d"), ("%s", "~w"), ("%f", "~f"), ("{}", "~w")];
    let (theirs, ours) = pairs.iter().find(|(theirs, _)| text.contains(theirs))?;
    (plain(m, problem) == "too many arguments")
        .then(|| format!("a directive starts with `~`: write `{ours}` for `{theirs}`"))
}

/// In `N is size(list)` the argument is evaluated first, so the error names only that.
fn predicate_as_function(m: &Machine, raised: &Raised, goal: Term) -> Option<String> {
    let [expected, _] = m.heap.named(raised.formal, "type_error")?;
    let [_, expression] = m.heap.named(goal, "is")?;
    if m.heap.as_name(expected) != Some("evaluable") || !expression.is_compound() {
        return None;
    }
    let mut written = Vec::new();
    m.heap.visit_compounds(expression, |_| false, |term, _| written.extend(m.heap.functor(term)));
    written.retain(|&function| !Evaluator::is_evaluable(function));
    let own = suggest::users_predicates(m).find(|it| {
        written
            .iter()
            .any(|function| Functor::new(function.name(), function.arity() + 1) == it.functor)
    })?;
    let name = indicator(&m.heap, own.functor);
    Some(format!(
        "{name} is no function: call it in a goal of its own, with an argument for the result"
    ))
}

/// An argument of the wrong kind is often in the wrong place, so this shows what goes where.
fn order_of_arguments(m: &Machine, raised: &Raised, callee: Functor) -> Option<String> {
    let (name, kind) = (m.heap.text(callee.name()), m.heap.functor(raised.formal)?.name());
    let is_own = suggest::users_predicates(m).any(|it| it.functor == callee);
    let fits = matches!(m.heap.text(kind), "type_error" | "instantiation_error")
        && callee.arity() > 1
        && name.starts_with(char::is_lowercase)
        && name != "is"
        && !is_own;
    let usage = modes::usage(m, name, callee.arity()).filter(|_| fits)?;
    Some(format!("its arguments go in this order: `{usage}`"))
}

fn usual_cause(m: &Machine, raised: &Raised, goal: (&str, usize)) -> Option<String> {
    let heap = &m.heap;
    if let Some([problem]) = heap.named(raised.formal, "format") {
        let help = "give one value for each directive such as `~w` or `~d`, all in one list";
        return plain(m, problem).ends_with(" arguments").then(|| help.into());
    }
    let kinds = ["type_error", "domain_error", "existence_error"];
    let [expected, found] = kinds.iter().find_map(|kind| heap.named(raised.formal, kind))?;
    let is_list = heap.as_pair(found).is_some();
    let is_sum =
        ["+", "-", "*", "/", "//", "mod"].iter().any(|it| heap.named::<2>(found, it).is_some());
    let takes_variables =
        matches!(goal.0, "ins" | "label" | "labeling" | "all_different" | "all_distinct" | "sum");
    let is_word = heap.as_name(found).is_some_and(|name| name.starts_with(char::is_lowercase));
    let is_file = |name: &str| name.contains(['.', '/']);
    Some(match (heap.as_name(expected)?, goal) {
        ("integer", ("in", 2)) if is_list => {
            "`in` takes one variable: write `ins` for a list".into()
        }
        ("list", _) if heap.is_string(found) => {
            "text in double quotes is no list: string_codes/2 and string_chars/2 make one".into()
        }
        ("list", ("ins", 2)) => "`ins` takes a list: write `in` for one variable".into(),
        ("integer", _) if is_list && takes_variables => {
            "it takes a flat list: append/2 joins a list of rows into one".into()
        }
        ("integer", _) if is_sum => {
            "`=` and arguments do not calculate: give the value a name with `is`, or with `#=`"
                .into()
        }
        ("clpfd_expression", _) if is_word => variable_advice(m, found),
        ("integer", _) if is_word && takes_variables => variable_advice(m, found),
        ("stream" | "stream_or_alias", _)
            if heap.as_name(found).or(heap.as_string(found)).is_some_and(is_file) =>
        {
            "pass the stream that open/3 gives, and not the name of the file".into()
        }
        ("stream", _) if found.as_atom().is_some() && !found.is_text_atom() => {
            "it has been closed".into()
        }
        ("stream" | "stream_or_alias", ("write" | "writeln" | "writeq", 2)) => {
            "the first of two arguments is a stream; to write two terms, use format/2".into()
        }
        _ => return None,
    })
}

fn variable_advice(m: &Machine, word: Term) -> String {
    format!("if `{}` is meant as a variable, start it with a capital letter", shown(m, word))
}

/// Words a body that is no goal by the part that is none.
pub fn not_a_goal(m: &Machine, body: Term) -> Option<Report> {
    let heap = &m.heap;
    if !heap.functor(body)?.is_control() || !heap.is_acyclic(body) {
        return None;
    }
    let (mut pending, mut previous) = (vec![body], None);
    // Shared parts could make the walk endless in effect.
    for _ in 0..10_000 {
        let goal = heap.deref(pending.pop()?);
        if heap.functor(goal).is_some_and(Functor::is_control) {
            pending.extend(heap.args(goal).iter().rev());
        } else if goal.is_var() || goal.is_callable() || goal == Term::NIL {
            previous = Some(goal);
        } else {
            let (text, sort) = (shown(m, goal), sort_of(heap, goal));
            let report = Report::error(format!("expected a goal, found `{}`", shown(m, body)))
                .note(format!("`{text}` is {sort}, and stands where a goal must"));
            let follows_sum = previous.is_some_and(|it| heap.named::<2>(it, "is").is_some());
            return Some(match goal.as_small().is_some() && follows_sum {
                true => report.help("a comma ends a goal: write numbers as `2598960` or `3.5`"),
                false => report,
            });
        }
    }
    None
}

fn named_with_place(m: &Machine, id: PredId) -> String {
    let name = indicator(&m.heap, m.program.db[id].functor);
    defined_at(m, &m.program.db[id]).map_or(name.clone(), |place| format!("{name} ({place})"))
}

fn constrained_table(m: &mut Machine, report: &mut Report) {
    let Some(id) = tabling::take_refused(m) else { return };
    let name = indicator(&m.heap, m.program.db[id].functor);
    report.title = format!("the table of {name} cannot hold a constrained variable");
    report.notes.insert(0, format!("a call or an answer of {} has one", named_with_place(m, id)));
    report.helps.push(
        "label the variable first, post its constraints afterwards, or drop `:- table`".into(),
    );
}

fn overgrown_table(m: &mut Machine, report: &mut Report, resource: Term) {
    let limit = match m.heap.as_name(resource) {
        Some("stack") => m.stack_limit(),
        Some("private_table_space") => tabling::table_space(m),
        _ => return,
    };
    let Some(grown) = tabling::take_overgrown(m).filter(|it| it.bytes > limit / 16) else { return };
    let name = named_with_place(m, grown.predicate);
    let (what, help) = match grown.answers > grown.tables {
        true => (
            "kept getting new answers",
            "a table is filled before it answers, so its answers must be finite: bind or bound an argument",
        ),
        false => (
            "kept being called with new arguments",
            "check that the recursion has a base case, and that no argument grows for ever",
        ),
    };
    report.notes.insert(0, format!("the tabled predicate {name} {what}"));
    report.helps = vec![help.into()];
}

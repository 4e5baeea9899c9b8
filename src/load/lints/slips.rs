//! Slips of punctuation, and arithmetic as other languages have it.

use super::{Goal, Rule, arguments, name_of};
use crate::load::goals::Subterm;
use crate::load::library;
use crate::machine::Machine;
use crate::syntax::{Clause, Span};
use crate::term::{Functor, Heap, Term};

type Found<'s> = Option<[Subterm<'s>; 2]>;

/// The white space in front of the line that holds an offset, and whether that is all before it.
fn indentation(text: &str, at: usize) -> (&str, bool) {
    let before = text[..at].rsplit('\n').next().unwrap_or_default();
    let code = before.trim_start();
    (&before[..before.len() - code.len()], code.is_empty())
}

/// Whether a fact is laid out as the next goal of the rule before it.
pub(super) fn follows_stray_full_stop(heap: &Heap, text: &str, fact: &Clause, rule: Span) -> bool {
    if !text[..fact.span.start].ends_with([' ', '\t']) {
        return false;
    }
    let (name, arity) = name_of(heap, fact.term);
    let (Some(written), Some(gap)) = (text.get(rule.clone()), text.get(rule.end..fact.span.start))
    else {
        return false;
    };
    let mut between = gap.split('\n').skip(1).collect::<Vec<_>>();
    if between.pop().is_none()
        || between.iter().any(|line| line.trim().is_empty())
        || matches!(name, "" | ":-" | "-->" | "=>" | "?-" | ",")
        || written.starts_with(":-")
        || !(written.contains(":-") || written.contains("-->"))
    {
        return false;
    }
    let (own, starts_line) = indentation(text, fact.span.start);
    let is_known = library::exporters(name, arity).next().is_some();
    let is_aligned = own == indentation(text, rule.end).0;
    starts_line && own.len() > indentation(text, rule.start).0.len() && (is_aligned || is_known)
}

pub(super) fn unbracketed_list<'s>(m: &Machine, rule: &Rule<'s>) -> Found<'s> {
    let heap = &m.heap;
    let is_split =
        |it: &Subterm| heap.matches(it.term, Functor::BAR).is_some_and(|[_, tail]| tail.is_var());
    // As `(A|B)` or `'|'(A, B)` it may be a disjunction, as in an interpreter of grammars.
    let is_bare = |it: &Subterm| {
        it.place.is_none_or(|at| at.span() == at.enclosed() && at.name().start > at.span().start)
    };
    // So it is if the clause treats both sides alike.
    let is_choice = |position: usize, it: &Subterm| {
        let calls = recursions(heap, rule);
        arguments(heap, *it).all(|side| {
            calls.iter().any(|(at, [_, passed, _])| *at == position && passed.term == side.term)
        })
    };
    let in_head = arguments(heap, rule.head).enumerate().find(|(position, it)| {
        is_split(it)
            && !is_choice(*position, it)
            && (is_bare(it) || rule.has_case(m, *position, |case| case == Term::NIL))
    });
    let mut in_body = rule.goals.iter().flat_map(|goal| arguments(heap, goal.at));
    let found =
        in_head.map(|(_, it)| it).or_else(|| in_body.find(|it| is_split(it) && is_bare(it)))?;
    Some([found; 2])
}

/// For each recursive call and each position: that, the head's argument, the call's, and the call.
fn recursions<'s>(heap: &Heap, rule: &Rule<'s>) -> Vec<(usize, [Subterm<'s>; 3])> {
    let calls =
        rule.goals.iter().filter(|goal| heap.functor(goal.at.term) == heap.functor(rule.head.term));
    let pairs = calls.flat_map(|call| {
        let both = arguments(heap, rule.head).zip(arguments(heap, call.at));
        both.map(|(taken, passed)| [taken, passed, call.at]).enumerate()
    });
    pairs.collect()
}

pub(super) fn comma_for_bar<'s>(m: &Machine, rule: &Rule<'s>) -> Found<'s> {
    let heap = &m.heap;
    recursions(heap, rule).into_iter().find_map(|(position, [list, passed, _])| {
        let &[first, second] = &heap.elements(list.term).ok()?[..] else { return None };
        // A predicate that takes longer lists elsewhere means this one to have two elements.
        let clauses = m.program.db[rule.predicate?].clauses();
        let lists = clauses
            .iter()
            .filter(|it| it.cells().functor(it.cells().at(position)) == Some(Functor::PAIR));
        let is_tail = passed.term.is_var() && heap.deref(second) == passed.term && first != second;
        (is_tail && lists.count() == 1 && rule.has_case(m, position, |case| case == Term::NIL))
            .then_some([list, passed])
    })
}

/// The variable in `N + 1` or `N - 1`, with any integer but 0.
fn stepped(heap: &Heap, term: Term) -> Option<Term> {
    let [var, step] = heap.named(term, "+").or_else(|| heap.named(term, "-"))?;
    (var.is_var() && step.as_small()? != 0).then_some(var)
}

pub(super) fn reassignment<'s>(heap: &Heap, rule: &Rule<'s>) -> Found<'s> {
    rule.goals.iter().find_map(|goal| {
        let [var, value] =
            ["is", "#=", "="].iter().find_map(|name| heap.named(goal.at.term, name))?;
        (stepped(heap, value)? == var).then(|| [goal.at, goal.at.arg(heap, 0)])
    })
}

pub(super) fn uncalculated<'s>(m: &Machine, rule: &Rule<'s>) -> Found<'s> {
    let heap = &m.heap;
    recursions(heap, rule).into_iter().find_map(|(position, [count, passed, call])| {
        let names_it = |goal: &Subterm| {
            heap.named(goal.term, "=").is_some_and(|[name, _]: [Term; 2]| name == passed.term)
        };
        let equation = rule.goals.iter().map(|goal| goal.at).find(names_it);
        let [value, goal] = equation.map_or([passed, call], |goal| [goal.arg(heap, 1), goal]);
        let is_counted = stepped(heap, value.term)? == count.term && passed.term != count.term;
        (is_counted && rule.has_case(m, position, |case| case.as_small().is_some()))
            .then_some([value, goal])
    })
}

/// The recursive call gets an unbound variable where the clause has just compared a number.
pub(super) fn late_calculation<'s>(heap: &Heap, rule: &Rule<'s>) -> Found<'s> {
    recursions(heap, rule).into_iter().find_map(|(_, [count, passed, call])| {
        let at = rule.goals.iter().position(|goal| goal.at.term == call.term)?;
        let (before, after) = rule.goals.split_at(at);
        let calculates = |goal: &&Goal| {
            heap.named(goal.at.term, "is").is_some_and(|[result, value]: [Term; 2]| {
                result == passed.term && stepped(heap, value) == Some(count.term)
            })
        };
        let late = after.iter().find(calculates)?;
        let mut uses = before.iter().filter(|goal| heap.occurs(count.term, goal.at.term));
        let is_input = uses.next().is_some_and(|goal| {
            goal.branches.is_empty()
                && matches!(name_of(heap, goal.at.term), ("<" | ">" | "=<" | ">=" | "=\\=", 2))
        });
        let mut earlier = before.iter().map(|goal| goal.at).chain([rule.head]);
        let is_unbound =
            passed.term.is_var() && !earlier.any(|it| heap.occurs(passed.term, it.term));
        (is_input && is_unbound).then_some([late.at, passed])
    })
}

/// findall/4 exists, but its third argument is a list.
pub(super) fn unbracketed_goals<'s>(heap: &Heap, rule: &Rule<'s>) -> Found<'s> {
    rule.goals.iter().find_map(|goal| {
        let [_, _, third, _] = heap.named(goal.at.term, "findall")?;
        (third.is_compound() && heap.as_pair(third).is_none())
            .then(|| [goal.at.arg(heap, 1), goal.at.arg(heap, 2)])
    })
}

//! The machine alone: no built-in, no loader and no library.

use super::*;
use crate::db::{Clause, ClauseKind, End};
use crate::host::SandboxHost;
use crate::syntax::{self, ReadOptions};
use crate::term::{Functor, atoms};

fn read(m: &mut Machine, text: &str) -> Term {
    let options = ReadOptions { end_optional: true, ..ReadOptions::default() };
    let read = syntax::read(&mut m.exec.heap, &m.program.ops, text, 0, &options).ok().flatten();
    m.heap.deref(read.expect("the test's text is a term").term)
}

fn add(m: &mut Machine, text: &str) {
    let term = read(m, text);
    let [head, body] = m.heap.matches(term, Functor::RULE).unwrap_or([term, Term::TRUE]);
    let id = m.program.db.declare(atoms::USER, m.exec.heap.functor(head).unwrap());
    let clause = Clause::new(&mut m.heap, id, atoms::USER, (head, body), ClauseKind::Rule, None);
    m.program.db.add(clause.unwrap(), End::Last);
}

fn machine(clauses: &[&str]) -> Box<Machine> {
    let mut m = Machine::new(Box::new(SandboxHost::new()));
    clauses.iter().for_each(|clause| add(&mut m, clause));
    m
}

/// Whether the goal's answers are variants of these, in order.
fn answers_are(m: &mut Machine, goal: &str, expected: &[&str]) -> bool {
    let goal = read(m, goal);
    let (query, mut expected) = (m.open_query(atoms::USER, goal), expected.iter());
    let mut are_right = true;
    while let Outcome::Answer { .. } = m.next_answer(query) {
        let wanted = expected.next().map(|text| read(m, text));
        are_right &= wanted.is_some_and(|wanted| m.heap.variant(wanted, m.query_goal(query)));
    }
    m.close_query(query);
    are_right && expected.next().is_none()
}

const APPEND: [&str; 2] = ["app([], L, L)", "app([H|T], L, [H|R]) :- app(T, L, R)"];

#[test]
fn every_path_gives_the_answers_in_order() {
    for path in [None, Some(Path::Compiled), Some(Path::ClauseList), Some(Path::Term)] {
        let mut m =
            machine(&[APPEND[0], APPEND[1], "first(X) :- app(_, [X|_], [a, b]), !", "first(c)"]);
        m.program.switches.path = path;
        assert!(answers_are(&mut m, "app(X, Y, [a])", &["app([], [a], [a])", "app([a], [], [a])"]));
        assert!(answers_are(&mut m, "first(X)", &["first(a)"]), "{path:?}");
    }
}

#[test]
fn closing_a_query_leaves_nothing_behind() {
    let mut m = machine(&APPEND);
    let goal = read(&mut m, "app(X, Y, [a, b, c])");
    let before = (m.heap.top(), m.stack.top(), m.trail.len());
    let query = m.open_query(atoms::USER, goal);
    assert!(matches!(m.next_answer(query), Outcome::Answer { more: true }));
    m.close_query(query);
    assert_eq!((m.heap.top(), m.stack.top(), m.trail.len()), before);
    assert!(m.heap.arg(goal, 0).is_var());
}

#[test]
fn the_collector_keeps_what_choice_points_still_need() {
    let mut m = machine(&[
        APPEND[0],
        APPEND[1],
        "split(Y) :- app([f(1.5)], [g(Z)], L), app(_, Y, L), app([], a, Z)",
    ]);
    m.collect_always(true);
    assert!(answers_are(
        &mut m,
        "split(Y)",
        &["split([f(1.5), g(a)])", "split([g(a)])", "split([])"]
    ));
    assert!(m.usage().collections > 5);
}

#[test]
fn a_call_in_progress_sees_the_clauses_that_it_started_with() {
    let mut m = machine(&["p(1)", "p(2)"]);
    let goal = read(&mut m, "p(X)");
    let query = m.open_query(atoms::USER, goal);
    m.next_answer(query);
    add(&mut m, "p(3)");
    assert!(matches!(m.next_answer(query), Outcome::Answer { more: false }));
    m.close_query(query);
    assert!(answers_are(&mut m, "p(X)", &["p(1)", "p(2)", "p(3)"]));
}

#[test]
fn unification_is_undone_by_tentatively_and_obeys_the_occurs_check() {
    let mut m = machine(&[]);
    let pair = read(&mut m, "f(X, Y) - f(g(Y), X)");
    let [left, right] = [0, 1].map(|n| m.heap.arg(pair, n));
    assert!(m.would_unify(left, right) && m.heap.variables(pair).len() == 2);
    m.set_occurs_check(OccursCheck::Fail);
    assert!(!m.would_unify(left, right));
    m.set_occurs_check(OccursCheck::Error);
    assert!(m.tentatively(|m| m.unify(left, right)).is_err());
}

#[test]
fn an_unknown_procedure_is_an_exception() {
    let mut m = machine(&["p :- q"]);
    let goal = read(&mut m, "p");
    let query = m.open_query(atoms::USER, goal);
    let Outcome::Exception(ball) = m.next_answer(query) else { panic!("q/0 is not defined") };
    let (ball, wanted) = (m.heap.load(&ball), read(&mut m, "existence_error(procedure, q/0)"));
    assert!(m.heap.identical(m.heap.arg(ball, 0), wanted));
}

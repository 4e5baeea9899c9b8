//! One built-in that would run for long is ended half-way, or is not started.

use std::ops::ControlFlow::{Break, Continue};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use hornbill::{Engine, ErrorKind, Value};

use crate::allocator::{held, take_peak};
use crate::sandbox;

/// Runs `step` after `setup`, with a poll callback that objects from the start of the step.
/// Gives the most bytes that the step had allocated.
fn stop(setup: &str, step: &str) -> isize {
    let is_due = Arc::new(AtomicBool::new(false));
    let (read, set) = (is_due.clone(), is_due.clone());
    let poll = move || if read.load(Relaxed) { Break(()) } else { Continue(()) };
    let mut engine = sandbox().memory_limit(1 << 30).on_poll(poll).build().unwrap();
    engine.consult_str("arguments.pl", include_str!("arguments.pl")).unwrap();
    let (sender, before) = std::sync::mpsc::channel();
    let begin = move |_: &[Value]| {
        set.store(true, Relaxed);
        take_peak();
        sender.send(held()).unwrap();
        Ok(Some(Vec::new()))
    };
    engine.register("begin", 0, begin).unwrap();
    // Setting a limit puts the next look at the limits as far off as it can be.
    let goal = format!("{setup}, call_with_inference_limit(true, 1000000, _), begin, {step}");
    let error = engine.query(&goal).unwrap().first().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Interrupted, "{step}");
    take_peak() - before.recv().unwrap()
}

/// Each of these would run for hours.
#[test]
fn the_poll_callback_is_asked_inside_a_long_step() {
    for step in ["_ is _E", "print(_E)"] {
        stop("arguments:make(sum, 1, 60, _E)", step);
    }
    let texts = "format(atom(_A), '~*c', [2000000, 0'a]), format(atom(_B), '~*cb', [1000000, 0'a])";
    stop(texts, "sub_atom_icasechk(_A, _, _B)");
    stop(&format!("{texts}, atom_concat(*, _B, _P)"), "wildcard_match(_P, _A)");
    let copies = "numlist(1, 100000, _A), length(_L, 100000), maplist(=(_A), _L)";
    stop(&format!("{copies}, length(_M, 100000)"), "unify_with_occurs_check(_M, _L)");
    stop(&format!("{copies}, numlist(1, 100001, _B)"), "memberchk(_B, _L)");
    let twins = "numlist(1, 100000, _A), numlist(1, 100000, _B), \
                 findall(_N, (member(_M, _A), _N is _M mod 2), _Ns), \
                 maplist(arg_of(f(_A, _B)), _Ns, _L)";
    let pick = "assertz((arg_of(_F, _I, _X) :- _J is _I + 1, arg(_J, _F, _X)))";
    stop(&format!("{pick}, {twins}"), "msort(_L, _)");
}

#[test]
#[cfg(feature = "pcre")]
fn a_search_that_looks_far_ahead_at_every_step_is_stopped() {
    let setup = "format(atom(_A), '~*c', [100000, 0'a]), re_compile('(?=.*z)a', _R, [])";
    stop(setup, "re_match(_R, _A)");
}

#[test]
fn a_huge_number_is_not_worked_on_after_an_interrupt() {
    let setup = "_X is (1 << 16000000) - 1, _Y is _X >> 8000000";
    for step in ["_ is _X * _X", "_ is _X // _Y", "atom_length(_X, _)", "format('~d', [_X])"] {
        // The operands are copied, but none of the working space is taken.
        assert!(stop(setup, step) <= 7 << 20, "{step}");
    }
}

/// Each of these would run for many times the limit.
#[test]
fn an_operation_that_cannot_fit_the_time_limit_is_refused() {
    let builder = sandbox().memory_limit(1 << 30).time_limit(Duration::from_secs(20));
    let mut engine = builder.build().unwrap();
    let random = "_X is random(1 << 40000000), _Y is random(1 << 40000000)";
    for step in ["gcd(_X, _Y)", "lcm(_X, _Y)", "_X rdiv _Y", "1 rdiv _X + 1 rdiv _Y"] {
        let error = engine.query(&format!("{random}, _ is {step}")).unwrap().first().unwrap_err();
        assert_eq!(error.kind(), ErrorKind::TimeLimit, "{step}");
    }
    let easy = format!("{random}, gcd(_X, _X + 1) =:= 1, gcd(6 * _X, 35 * _X) =:= _X");
    assert!(engine.query(&easy).unwrap().first().unwrap().is_some());
}

#[test]
fn long_lists_are_made_and_sorted_in_stages() {
    let goal = "forall(member(N, [65535, 65536, 131072, 131073]), \
                       (numlist(1, N, L), length(L, N), last(L, N), \
                        length(M, N), term_variables(M, Vs), Vs == M)), \
                numlist(1, 180000, _Ns), findall(_K-_N, (member(_N, _Ns), _K is _N mod 7), _Ps), \
                keysort(_Ps, _Sorted), msort(_Ps, _Sorted), _Sorted = [0-7, 0-14|_]";
    let mut engine = Engine::new().unwrap();
    assert!(engine.query(goal).unwrap().first().unwrap().is_some());
}

#[test]
fn labeling_pauses_and_other_queries_can_post_constraints_meanwhile() {
    let program = ":- use_module(library(clpfd)).
        queens(N, Qs) :- length(Qs, N), Qs ins 1..N, safe(Qs), label(Qs).
        safe([]).
        safe([Q|Qs]) :- foldl(apart(Q), Qs, 1, _), safe(Qs).
        apart(Q, R, D, E) :- Q #\\= R, abs(Q - R) #\\= D, E is D + 1.";
    let mut engine = sandbox().build().unwrap();
    engine.consult_str("queens", program).unwrap();
    let whole = engine.query("queens(18, Qs)").unwrap().first().unwrap().unwrap();
    let (mut query, mut pauses) = (engine.query("queens(18, Qs)").unwrap(), 0);
    let sliced = loop {
        if let std::task::Poll::Ready(answer) = query.next_within(10_000) {
            break answer.unwrap().unwrap();
        }
        pauses += 1;
        let parked = query.park().unwrap();
        let other = engine.query("queens(4, [2|_]), \\+ queens(3, _), garbage_collect").unwrap();
        assert!(other.first().unwrap().is_some());
        query = engine.resume(parked).unwrap();
    };
    assert_eq!(sliced, whole);
    assert!(pauses >= 3, "{pauses}");
}

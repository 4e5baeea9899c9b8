//! Costly goals meet the limits as cheap ones do, and a query can be run in slices.
//!
//! No test reads a clock: a goal that the meter missed would run for hours, or be polled too seldom.

use std::task::Poll;
use std::time::Duration;

use hornbill::{Engine, ErrorKind};

use crate::support::holds;

const SHARED: &str = "doubled(0, 1) :- !.\ndoubled(N, E+E) :- M is N-1, doubled(M, E).";

#[test]
fn a_time_limit_ends_one_long_step_over_a_shared_term() {
    for step in ["_ is E", "E > 0", "term_to_atom(E, _)", "print(E)"] {
        let builder = Engine::builder().output(std::io::sink());
        let mut engine = builder.time_limit(Duration::from_millis(200)).build().unwrap();
        engine.consult_str("shared", SHARED).unwrap();
        let error = engine.query(&format!("doubled(60, E), {step}")).unwrap().first().unwrap_err();
        assert_eq!(error.kind(), ErrorKind::TimeLimit, "{step}");
        assert!(holds(&mut engine, "doubled(3, E), 8 is E"), "after {step}");
    }
}

#[test]
fn an_alarm_that_ends_a_long_step_can_be_caught() {
    let mut engine = Engine::new().unwrap();
    engine.consult_str("shared", SHARED).unwrap();
    let goal = "doubled(60, _E), catch(call_with_time_limit(0.01, _ is _E), Ball, true), \
                Ball == time_limit_exceeded";
    assert!(holds(&mut engine, goal));
}

#[test]
fn an_alarm_ends_a_long_step_of_an_engine_that_it_waits_for() {
    let mut engine = Engine::new().unwrap();
    engine.consult_str("shared", SHARED).unwrap();
    assert!(holds(&mut engine, "use_module(library(clpfd))"));
    for step in ["_ is _E", "(_A in 0..1000000000000, _A #> _B, _B #> _A)"] {
        let goal = format!(
            "doubled(60, _E), engine_create(x, {step}, _Inner), \
             engine_create(x, engine_next(_Inner, _), _Outer), \
             catch(call_with_time_limit(0.1, engine_next(_Outer, _)), Ball, true), \
             Ball == time_limit_exceeded"
        );
        assert!(holds(&mut engine, &goal), "{step}");
    }
}

#[test]
fn a_power_that_cannot_fit_the_time_limit_is_refused() {
    let mut engine = Engine::builder().time_limit(Duration::from_millis(500)).build().unwrap();
    for goal in ["_ is 7 ** (3 * 10**8)", "_M is 1 << 200000 + 1, _ is powm(3, _M, _M + 2)"] {
        let error = engine.query(goal).unwrap().first().unwrap_err();
        assert_eq!(error.kind(), ErrorKind::TimeLimit, "{goal}");
    }
}

#[test]
fn an_inference_limit_ends_with_its_query() {
    let mut engine = Engine::new().unwrap();
    let aborted = engine.query("call_with_inference_limit(abort, 5000, _)").unwrap().first();
    assert!(aborted.is_err() && holds(&mut engine, "forall(between(1, 20000, _), true)"));
}

#[test]
fn an_interrupt_ends_one_long_step() {
    let mut engine = Engine::new().unwrap();
    engine.consult_str("shared", SHARED).unwrap();
    let handle = engine.interrupt_handle();
    let query = engine.query("doubled(60, E), _ is E").unwrap();
    std::thread::spawn(move || {
        std::thread::sleep(Duration::from_millis(50));
        handle.interrupt();
    });
    assert_eq!(query.first().unwrap_err().kind(), ErrorKind::Interrupted);
}

/// Each answer's `X`, and how often the query paused.
fn in_slices(engine: &mut Engine, goal: &str, work: u64) -> (Vec<String>, usize) {
    let mut query = engine.query(goal).unwrap();
    let (mut answers, mut pauses) = (Vec::new(), 0);
    loop {
        match query.next_within(work) {
            Poll::Pending => pauses += 1,
            Poll::Ready(None) => return (answers, pauses),
            Poll::Ready(Some(answer)) => {
                answers.push(answer.unwrap().get::<hornbill::Value>("X").unwrap().to_string());
            }
        }
    }
}

#[test]
fn work_on_large_data_counts_although_it_is_one_inference() {
    let setup = "numlist(1, 20000, _L), _F =.. [f|_L], atomic_list_concat(_L, _A), \
                 duplicate_term(_L, _M), _G =.. [f|_L], _B is 1 << 1000000, X = 1";
    let steps = [
        "length(_L, _)",
        "msort(_L, _)",
        "_L = _M",
        "_L == _M",
        "_F = _G",
        "_F == _G",
        "memberchk(_F, [_G])",
        "ground(_F)",
        "copy_term(_L-_, _)",
        "memberchk(x, _L)",
        "atom_codes(_A, _)",
        "sub_atom(_A, _, _, _, x)",
        "_ is _B + 1",
        "format(atom(_), '~w', [_L])",
    ];
    let mut engine = Engine::new().unwrap();
    let mut pauses = |step: &str| {
        in_slices(&mut engine, &format!("{setup}, forall(between(1, 40, _), ({step} ; true))"), 200)
            .1
    };
    let idle = pauses("true").min(pauses("true"));
    for step in steps {
        assert!(pauses(step) >= idle + 10, "{step}");
    }
}

/// The loop runs long enough to become native code, where there is any.
#[test]
fn unifying_wide_terms_counts_in_hot_code() {
    let mut engine = Engine::new().unwrap();
    let program = "loop(0, _, _) :- !.\nloop(N, A, B) :- A = B, M is N - 1, loop(M, A, B).";
    engine.consult_str("program", program).unwrap();
    let goal = "numlist(1, 16000, _L), _F =.. [f|_L], _G =.. [f|_L], X = 1, \
                loop(100000, f(a), f(a)), loop(1000, _F, _G)";
    assert!(in_slices(&mut engine, goal, 10_000).1 >= 60);
}

#[test]
fn a_search_through_much_that_is_kept_counts() {
    let mut engine = Engine::new().unwrap();
    let crowd = "forall((between(1, 2000, _N), atom_concat(a, _N, _A)), \
                 (assertz(_A), assertz(_A:b), recordz(key, _N), thread_send_message(main, _N)))";
    assert!(holds(&mut engine, crowd));
    let steps = [
        "thread_peek_message(none)",
        "current_predicate(_/7)",
        "current_predicate(none, _)",
        "module_property(_, file(none))",
        "current_key(_)",
        "statistics(atoms, _)",
        "statistics(clauses, _)",
    ];
    for step in steps {
        let goal = format!("forall(between(1, 40, _), ({step} ; true)), X = 1");
        assert!(in_slices(&mut engine, &goal, 1000).1 >= 20, "{step}");
    }
}

#[test]
fn slices_give_the_answers_of_an_undivided_run() {
    let program = ":- use_module(library(clpfd)).\n:- table path/2.\n\
                   path(X, Y) :- path(X, Z), Z < 9, Y is Z + 1.\npath(X, X).";
    let goals = [
        "member(N, [3, 5]), findall(Y, (between(1, N, Y), Y > 1), X)",
        "catch((member(X, [1, 2, 3]), X > 1, throw(X)), X, true)",
        "freeze(Y, X = woken(Y)), member(Y, [a, b])",
        "abolish_all_tables, setof(Y, path(1, Y), X)",
        "X = [A, B], X ins 1..3, A #< B, label(X)",
        "with_output_to(string(X), forall(member(Y, [a, b]), write(Y)))",
    ];
    let mut engine = Engine::new().unwrap();
    engine.consult_str("program", program).unwrap();
    for goal in goals {
        let (whole, _) = in_slices(&mut engine, goal, u64::MAX);
        let (sliced, pauses) = in_slices(&mut engine, goal, 1);
        assert!(sliced == whole && pauses > 0, "{goal}: {sliced:?} after {pauses} pauses");
    }
}

#[test]
fn a_paused_query_can_be_parked_or_dropped() {
    let mut engine = Engine::new().unwrap();
    let goal = "setup_call_cleanup(true, (between(1, inf, N), N > 500), assertz(cleaned))";
    let mut query = engine.query(goal).unwrap();
    assert!(query.next_within(50).is_pending());
    drop(query);
    assert!(holds(&mut engine, "retract(cleaned)"));

    let mut query = engine.query(goal).unwrap();
    assert!(query.next_within(50).is_pending());
    let parked = query.park().unwrap();
    assert!(holds(&mut engine, "\\+ cleaned, garbage_collect"));
    let answer = engine.resume(parked).unwrap().first().unwrap().unwrap();
    assert_eq!(answer.get::<i64>("N").unwrap(), 501);
}

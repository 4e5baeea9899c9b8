//! The Rust interface, as a host uses it.

use hornbill::{BigInt, Engine, Error, ErrorKind, FromValue, Result, Value};

use crate::support::{Captured, holds};

/// The value of `X` in each answer.
fn all<T: FromValue>(engine: &mut Engine, goal: &str) -> Result<Vec<T>> {
    engine.query(goal)?.map(|answer| answer?.get("X")).collect()
}

fn error_of(engine: &mut Engine, goal: &str) -> Error {
    let error = all::<Value>(engine, goal).unwrap_err();
    assert_eq!(all::<i32>(engine, "X is 1 + 1").unwrap(), [2], "the engine stays usable");
    error
}

#[test]
fn values_make_the_round_trip() -> Result<()> {
    let mut engine = Engine::new()?;
    let big: BigInt = "-123456789012345678901234567890".parse()?;
    let awkward = Value::atom("'), halt, ('");
    let parts =
        [awkward, "é\0".into(), big.into(), i64::MIN.into(), 0.5.into(), Value::list([0; 0])];
    let value = Value::compound("f", [Value::list(parts), Value::compound("g", [0; 0])]);
    let answer = engine.query("copy_term(In, Out)")?.bind("In", value.clone())?.first()?.unwrap();
    assert_eq!(answer.get::<Value>("Out")?, value);
    assert_eq!(all::<(String, Vec<u8>)>(&mut engine, "X = a-[1]")?, [("a".into(), vec![1])]);
    assert_eq!(all::<Value>(&mut engine, "X = [a, 1r3|T]")?[0].to_string(), "[a,1r3|T]");
    assert!(all::<u8>(&mut engine, "X = 256").is_err());
    assert!(engine.query("true")?.bind("X", 1).is_err());
    Ok(())
}

#[test]
fn deep_shared_and_cyclic_answers_are_safe() -> Result<()> {
    let mut engine = Engine::new()?;
    let program = "nest(0, _, z) :- !.\n\
                   nest(N, deep, s(T)) :- !, M is N - 1, nest(M, deep, T).\n\
                   nest(N, wide, f(T, T)) :- M is N - 1, nest(M, wide, T).";
    engine.consult_str("nest", program)?;
    for goal in ["nest(100000, deep, X)", "nest(100, wide, X)"] {
        let value = all::<Value>(&mut engine, goal)?.remove(0);
        assert!(engine.query(goal)?.bind("X", value)?.first()?.is_some());
    }
    assert!(error_of(&mut engine, "X = f(X)").message().contains("cyclic"));
    Ok(())
}

#[test]
fn answers_are_lazy_and_dropping_a_query_runs_its_cleanup() -> Result<()> {
    let output = Captured::default();
    let mut engine = Engine::builder().input(&b"start(3)."[..]).output(output.clone()).build()?;
    let goal = "read(start(N)), setup_call_cleanup(true, between(N, inf, X), write(cut)), write(X)";
    let mut answers = engine.query(goal)?;
    assert_eq!(answers.nth(1).unwrap()?.get::<i32>("X")?, 4);
    assert_eq!(output.text(), "34");
    drop(answers);
    assert_eq!(output.text(), "34cut");
    Ok(())
}

#[test]
fn errors_carry_the_term_the_message_and_the_place() -> Result<()> {
    let mut engine = Engine::new()?;
    let error =
        engine.consult_str("a.pl", "one(Unused).\nbad(.\nhalf(X) :- X is 1 / 0.").unwrap_err();
    assert_eq!((error.kind(), error.position().unwrap().line), (ErrorKind::Syntax, 2));
    assert!(engine.take_warnings()[0].message().contains("Unused"));
    let error = error_of(&mut engine, "half(X)");
    assert_eq!(error.to_string(), "a.pl:3:12: division by zero");
    assert!(error.term().to_string().starts_with("error(evaluation_error(zero_divisor),"));
    assert_eq!(error_of(&mut engine, "true. halt").kind(), ErrorKind::Syntax);
    assert_eq!(error_of(&mut engine, "halt(3)").kind(), ErrorKind::Halt(3));
    Ok(())
}

#[test]
fn an_engine_moves_to_another_thread_and_is_interrupted_there() -> Result<()> {
    let mut engine = Engine::new()?;
    let (handle, (started, running)) = (engine.interrupt_handle(), std::sync::mpsc::channel());
    engine.register("started", 0, move |_| Ok(started.send(()).ok().map(|()| vec![])))?;
    let worker = std::thread::spawn(move || error_of(&mut engine, "started, repeat, fail").kind());
    running.recv().unwrap();
    handle.interrupt();
    assert_eq!(worker.join().unwrap(), ErrorKind::Interrupted);
    Ok(())
}

#[test]
fn closures_answer_throw_and_panic() -> Result<()> {
    let mut engine = Engine::new()?;
    engine.register_nondet("upto", 2, |args| {
        let last: u32 = args[0].to()?;
        Ok((1..=last).map(move |n| Ok(vec![last.into(), n.into()])))
    })?;
    engine.register("boom", 0, |_| panic!("no"))?;
    assert_eq!(all::<u32>(&mut engine, "upto(3, X)")?, [1, 2, 3]);
    assert_eq!(
        all::<String>(&mut engine, "catch(upto(a, _), error(type_error(_, X), _), true)")?,
        ["a"]
    );
    assert_eq!(all::<String>(&mut engine, "catch(boom, error(host_panic(X), _), true)")?, ["no"]);
    assert!(engine.register("write", 1, |_| Ok(None)).is_err());
    Ok(())
}

#[test]
fn big_integers_convert_by_bytes() {
    let big: BigInt = "-340282366920938463463374607431768211456".parse().unwrap();
    assert_eq!(BigInt::from_le_bytes(&big.to_le_bytes()), big);
    assert_eq!(BigInt::from_le_bytes(&[0x00, 0xFF]).to_string(), "-256");
}

#[test]
fn parked_queries_nest_and_run_their_cleanups() {
    let transcript = Captured::default();
    let mut engine = Engine::builder().output(transcript.clone()).build().unwrap();
    let [outer, middle, inner, last] = ["a", "b", "c", "d"].map(|name| {
        let query = engine.query("call_cleanup(between(1, 9, N), write(Name))").unwrap();
        let mut query = query.bind("Name", name).unwrap();
        query.next().unwrap().unwrap();
        query.park().unwrap()
    });
    engine.release(inner);
    assert_eq!(transcript.text(), "");
    assert!(holds(&mut engine, "numlist(1, 100000, _), garbage_collect"));
    assert_eq!(engine.resume(middle).unwrap().first().unwrap().unwrap().get::<u8>("N").unwrap(), 2);
    assert_eq!(transcript.text(), "dcb");
    assert!(engine.resume(last).is_err());
    assert!(Engine::new().unwrap().resume(outer).is_err());
    drop(engine);
    assert_eq!(transcript.text(), "dcba");
}

#[test]
fn engines_are_independent_and_move_between_threads() {
    let (mut one, mut other) = (Engine::new().unwrap(), Engine::new().unwrap());
    assert!(holds(&mut one, "assertz(fact), op(700, xfx, likes), nb_setval(key, 1)"));
    assert!(!holds(
        &mut other,
        "current_predicate(fact/0) ; current_op(_, _, likes) ; nb_current(key, _)"
    ));
    assert!(std::thread::spawn(move || holds(&mut one, "fact")).join().unwrap());
}

#[test]
fn a_repeated_query_follows_changes_of_operators_and_flags() -> Result<()> {
    let mut engine = Engine::new()?;
    let mut answer_after = |change: &str| {
        assert!(holds(&mut engine, change));
        all::<Value>(&mut engine, "Y = kept_atom, N is 8 - 2 - 1, X = f(Y, N, \"a\")")
            .unwrap()
            .remove(0)
    };
    assert_eq!(answer_after("true").to_string(), "f(kept_atom,5,\"a\")");
    let churn = "forall(between(1, 20000, N), atom_concat(x, N, _)), garbage_collect_atoms";
    assert_eq!(answer_after(churn).to_string(), "f(kept_atom,5,\"a\")");
    assert_eq!(answer_after("op(500, xfy, -)").to_string(), "f(kept_atom,7,\"a\")");
    assert_eq!(
        answer_after("set_prolog_flag(double_quotes, atom)").to_string(),
        "f(kept_atom,7,a)"
    );
    Ok(())
}

#[test]
fn a_variable_bound_twice_must_agree() -> Result<()> {
    let mut engine = Engine::new()?;
    for (second, answers) in [(1, 1), (2, 0)] {
        assert_eq!(engine.query("integer(X)")?.bind("X", 1)?.bind("X", second)?.count(), answers);
    }
    assert!(engine.query("Goal")?.bind("Goal", Value::atom("true"))?.first()?.is_some());
    assert!(engine.query("Goal")?.bind("Goal", Value::atom("fail"))?.first()?.is_none());
    Ok(())
}

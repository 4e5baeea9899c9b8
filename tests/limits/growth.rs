//! Whatever a program can make grow is counted, even if the program ignores the errors.

use hornbill::{Engine, ErrorKind};

use crate::allocator::{held, take_peak};
use crate::{allowance, load_arguments, memory_limit, sandbox};

/// `_List` and `_Atom` are large, and so is `_Name`, which is new each time round.
const ROUND: &str = "large(list, _List), large(atom, _Atom), between(1, 320, _N), \
                     atom_concat(_Atom, _N, _Name)";

/// Runs a goal in a new engine, and checks what that allocates.
fn run(goal: &str) -> Result<(), ErrorKind> {
    let mut engine: Engine = sandbox().build().unwrap();
    load_arguments(&mut engine);
    let fresh = held();
    take_peak();
    let outcome = engine.query(goal).unwrap().first();
    let peak = take_peak() - fresh;
    println!("{:4} MiB {goal}", peak >> 20);
    assert!(peak <= allowance(), "{goal} took {} MiB", peak >> 20);
    assert!(engine.query("X = 1").unwrap().first().unwrap().is_some(), "after {goal}");
    outcome.map(drop).map_err(|error| error.kind())
}

#[test]
fn what_is_kept_is_counted() {
    let steps = [
        "assertz(fact(_List))",
        "assertz(fact(_Name))",
        "assertz(_Name)",
        "assertz(_Name:fact)",
        "recorda(key, _List)",
        "assertz(fact(_List), _R), erase(_R), recorda(key, _R)",
        "trie_new(_T), trie_insert(_T, key, _List)",
        "flag(_Name, _, 1)",
        "flag(_N, _, 1 << 1000000)",
        "atom_concat(a, _N, _A), create_prolog_flag(_A, _List, [])",
        "op(200, xfx, _Name)",
        "atom_concat(a, _N, _A), nb_setval(_A, _List)",
        "sat_new(_S), sat_add(_S, [_List]), recorda(key, _S)",
        "sat_new(_S), sat_add(_S, [[1]]), recorda(key, _S)",
        "atom_to_memory_file(_Name, _F), recorda(key, _F)",
        "open_string(_Atom, _)",
        "open_string(a, _S), set_stream(_S, alias(_Name))",
        "open_null_stream(_S), set_stream(_S, buffer_size(1000000)), write(_S, _Atom)",
    ];
    for step in steps {
        let step =
            format!("use_module(library(sat)), {ROUND}, catch(({step}), _Error, CATCH), fail");
        let outcome = run(&step.replace("CATCH", "throw(_Error)"));
        assert_eq!(outcome, Err(ErrorKind::MemoryLimit), "{step}");
        let outcome = run(&step.replace("CATCH", "true"));
        assert!(matches!(outcome, Ok(()) | Err(ErrorKind::MemoryLimit)), "{step}");
    }
}

#[test]
fn what_threads_engines_and_loads_keep_is_counted() {
    let steps = [
        "engine_create(x, true, _E), recorda(key, _E)",
        "engine_create(x, member(_, [1, 2]), _E), engine_next(_E, _), recorda(key, _E)",
        "thread_create(thread_get_message(_), _), sleep(0)",
        "thread_send_message(main, _List)",
        "thread_create((create_prolog_flag(key, _List, []), thread_get_message(_)), _), sleep(0)",
        "atom_concat('% ', _Atom, _Text), open_string(_Text, _T), \
         load_files(_A, [stream(_T)]), close(_T)",
        // Of all that this keeps, nearly everything is compiled code.
        "length(_L, 60), maplist(=(succ(1, _)), _L), comma_list(_Body, _L), \
         assertz((_A :- _Body)), compile_predicates([_A/0]), _A",
    ];
    let round =
        "large(list, _List), large(atom, _Atom), between(1, 2000, _N), atom_concat(a, _N, _A)";
    for step in steps {
        assert_eq!(run(&format!("{round}, {step}, fail")), Err(ErrorKind::MemoryLimit), "{step}");
    }
}

#[test]
fn a_waiting_engine_gives_back_the_room_that_it_has_used() {
    let size = memory_limit() / 64;
    let step = format!("engine_create(x, (\\+ \\+ length(_, {size}), engine_yield(x)), _E)");
    let goal = format!("between(1, 60, _), {step}, engine_next(_E, _), recorda(key, _E), fail");
    assert_eq!(run(&goal), Ok(()));
}

#[test]
fn reading_keeps_to_the_limit() {
    let length = memory_limit() / 8;
    for character in ["[", "(", "{"] {
        let text = format!("format(string(_T), '~*c', [{length}, 0'{character}])");
        assert_eq!(run(&format!("{text}, term_string(_, _T)")), Err(ErrorKind::MemoryLimit));
    }
}

#[test]
#[cfg(feature = "yaml")]
fn yaml_is_counted_at_its_full_size() {
    let goal = "large(repeats, _L), yaml_write(user_output, _L)";
    assert_eq!(run(goal), Err(ErrorKind::MemoryLimit));
}

#[test]
fn what_is_dropped_is_reclaimed() {
    let steps = [
        "true",
        "assertz(fact(_List), _R), erase(_R)",
        "assertz(fact(_List)), retract(fact([_|_]))",
        "nb_setval(key, _List)",
        "create_prolog_flag(key, _List, [])",
        "_N < 16, sat_new(_S), sat_add(_S, [_List])",
        "atom_to_memory_file(_Name, _)",
    ];
    let setup = "use_module(library(sat)), forall(between(1, 1000, _I), assertz(fact(_I)))";
    for step in steps {
        assert_eq!(run(&format!("{setup}, {ROUND}, {step}, fail")), Ok(()), "{step}");
    }
}

#[test]
#[cfg(feature = "pcre")]
fn regular_expressions_are_counted() {
    let kept = "between(1, 60, _N), format(string(_P), '[a-z]{1500}~d', [_N]), \
                re_compile(_P, _R, []), recorda(key, _R), \\+ re_match(_R, abc), fail";
    assert_eq!(run(kept), Ok(()));
    assert_eq!(run("large(atom, _A), re_compile(_A, _, [])"), Err(ErrorKind::MemoryLimit));
}

#[test]
fn text_and_answers_are_counted_at_their_full_size() {
    let nested = "assertz((nest(_A) :- with_output_to(string(_), (write(_A), nest(_A)))))";
    let goals = [
        "large(repeats, Answer)",
        "large(atom, _A), functor(_T, f, 1000), _T =.. [_|_L], maplist(=(_A), _L), Answer = _T",
        "large(repeats, _L), format(atom(_), '~w', [_L])",
        "large(repeats, _L), with_output_to(string(_), maplist(write, _L))",
        "large(repeats, _L), atomic_list_concat(_L, _)",
        "large(repeats, _L), throw(_L)",
        "large(shared, _T), term_to_atom(_T, _)",
        &format!("{nested}, large(atom, _Atom), nest(_Atom)"),
    ];
    for goal in goals {
        assert_eq!(run(goal), Err(ErrorKind::MemoryLimit), "{goal}");
    }
    // An answer's shared parts stay shared.
    assert_eq!(run("large(shared, Answer)"), Ok(()));
    let half = memory_limit() / 4;
    assert_eq!(run(&format!("format(atom(Answer), '~*c', [{half}, 0'a])")), Ok(()));
}

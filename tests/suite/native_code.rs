//! Hot code is translated, unless that is turned off, and its memory is protected and given back.

use hornbill::Engine;

use crate::support::{folder_with, holds, run};

const SPIN: &str = "spin(0) :- !.\nspin(N) :- M is N - 1, spin(M).\n";

/// What a goal prints once `spin/1` is hot.
fn printed(options: &[&str], goal: &str) -> String {
    let goal = format!("spin(200000), {goal}");
    let arguments = [options, &["-q", "-g", &goal, "-t", "halt", "spin.pl"]].concat();
    let finished = run(&folder_with(&[("spin.pl", SPIN)]), &arguments, "");
    assert_eq!((finished.status, finished.err.as_str()), (0, ""));
    finished.out
}

#[test]
fn vm_list_shows_the_native_code_of_a_hot_predicate() {
    assert!(printed(&[], "vm_list(spin(1))").contains("CountDown fuel"));
    assert!(!printed(&["--no-jit"], "vm_list(spin(1))").contains("CountDown fuel"));
}

#[test]
fn hot_code_may_call_a_closure_that_runs_another_engine_and_panics() {
    let [mut outer, mut inner] = [(); 2].map(|()| Engine::new().unwrap());
    inner.consult_str("spin", SPIN).unwrap();
    let visit = move |args: &[hornbill::Value]| {
        let count: u32 = args[0].to()?;
        assert!(count > 2 || holds(&mut inner, "spin(50000)"));
        assert!(count != 1, "the last");
        Ok(Some(args.to_vec()))
    };
    outer.register("visit", 1, visit).unwrap();
    outer.consult_str("down", "down(N) :- visit(N), M is N - 1, down(M).").unwrap();
    for _ in 0..2 {
        assert!(holds(&mut outer, r#"catch(down(20000), error(host_panic("the last"), _), true)"#));
    }
}

/// The permissions and the size of each mapping that can be run and is of no file.
#[cfg(target_os = "linux")]
fn sized_mappings(options: &[&str], before: &str) -> Vec<(String, u64)> {
    let goal = format!("{before}, read_file_to_string('/proc/self/maps', Maps, []), write(Maps)");
    let maps = printed(options, &goal);
    let rows = maps.lines().map(|line| line.split_whitespace().collect::<Vec<_>>());
    let size = |range: &str| {
        let (start, end) = range.split_once('-').unwrap();
        u64::from_str_radix(end, 16).unwrap() - u64::from_str_radix(start, 16).unwrap()
    };
    let rows = rows.filter(|row| row.len() == 5 && row[1].contains('x'));
    rows.map(|row| (row[1].into(), size(row[0]))).collect()
}

#[cfg(target_os = "linux")]
fn executable_mappings(options: &[&str], before: &str) -> Vec<String> {
    sized_mappings(options, before).into_iter().map(|(permissions, _)| permissions).collect()
}

#[test]
#[cfg(target_os = "linux")]
fn native_code_is_not_writable_and_with_no_jit_there_is_none() {
    assert_eq!(executable_mappings(&[], "true"), ["r-xp"]);
    assert_eq!(executable_mappings(&["--no-jit"], "true"), [""; 0]);
}

#[test]
#[cfg(target_os = "linux")]
fn the_code_of_a_reloaded_file_is_given_back() {
    let reloading = "forall(between(1, 8, _), (consult(spin), spin(100000)))";
    assert_eq!(executable_mappings(&[], reloading), ["r-xp"]);
}

#[test]
#[cfg(target_os = "linux")]
fn the_code_of_retracted_rules_is_given_back() {
    let round =
        "assertz((r(0) :- !)), assertz((r(N) :- M is N - 1, r(M))), r(900), retractall(r(_))";
    let rounds = format!(
        "forall(between(1, 20, _), (forall(between(1, 50, _), ({round})), garbage_collect_clauses))"
    );
    let bytes: u64 = sized_mappings(&[], &rounds).iter().map(|(_, size)| size).sum();
    assert!(bytes <= 64 << 10, "{bytes}");
}

//! The flags, the exit statuses, and the commands `check`, `examples` and `test`.

use std::fs;

use crate::support::{binary, emulator, folder_with, hornbill, run};

#[test]
fn the_exit_status_tells_how_the_goals_ended() {
    let folder = folder_with(&[
        ("bad.pl", "a(.\nok.\n"),
        ("stop.pl", ":- halt(5).\n"),
        ("fixture.qa", "?- true.\ntrue.\n"),
    ]);
    for (arguments, status) in [
        (&["-g", "true", "-t", "halt"][..], 0),
        (&["-g", "fail", "-g", "halt(9)"], 1),
        (&["-g", "throw(up)"], 2),
        (&["-g", "foo("], 2),
        (&["-g", "halt(7)"], 7),
        (&["-t", "true"], 0),
        (&["-t", "fail"], 1),
        (&["-t", "throw(up)"], 2),
        (&["-g", "ok", "-t", "halt", "bad.pl"], 0),
        (&["stop.pl"], 5),
        (&["absent.pl"], 1),
        (&["--stack-limit=lots"], 2),
        (&["bad.pl", "-g", "true", "--unknown"], 2),
        (&["-f", "none", "-s", "bad.pl", "-g", "ok"], 0),
        (&["--on-error=status", "-g", "halt", "bad.pl"], 1),
        (&["--on-error=status", "-g", "halt(0)", "bad.pl"], 0),
        (&["--on-error=halt", "-g", "halt(9)", "bad.pl"], 1),
        (&["--on-warning=status", "-t", "halt", "bad.pl"], 0),
        (&["--on-error=never"], 2),
        (&["-F", "none", "--no-packs", "--no-tty", "--nosignals", "--threads=false"], 0),
        (&["-sqg", "bad.pl", "ok", "--toplevel=halt(4)"], 4),
        (&["-p", "nowhere"], 2),
        (&["help", "test"], 0),
        (&["fixture.qa"], 1),
    ] {
        assert_eq!(run(&folder, arguments, "").status, status, "{arguments:?}");
    }
}

#[test]
fn a_script_gets_its_arguments_and_its_halt_hooks() {
    let script = ":- initialization(go, main).\n:- at_halt(write(bye)).\n\
                  go :- current_prolog_flag(argv, Arguments), print(Arguments), nl.\n";
    let done = run(&folder_with(&[("s.pl", script)]), &["s.pl", "a b", "--verbose"], "");
    assert_eq!((done.status, &*done.out, &*done.err), (0, "['a b','--verbose']\nbye", ""));
}

#[test]
fn a_hook_hears_of_a_goal_that_fails_at_halt() {
    let script = "message_hook(goal_failed(Where, _:Goal), warning, _) :- print(Where-Goal).\n\
                  :- at_halt(1 > 2).\n";
    let done = run(&folder_with(&[("s.pl", script)]), &["-g", "halt", "s.pl"], "");
    assert_eq!((&*done.out, &*done.err), ("at_halt-(1>2)", ""));
}

#[test]
fn options_load_files_and_set_flags_as_those_of_swipl_do() {
    let folder = folder_with(&[
        ("tool.pl", ":- initialization(writeln(started), main).\n"),
        ("lib/part.pl", ":- writeln(part).\n"),
        ("asks.pl", ":- prolog_load_context(script, Is), write(Is).\n"),
    ]);
    let out = |arguments: &[&str]| run(&folder, arguments, "").out;
    assert_eq!(out(&["-s", "tool.pl"]), "started\n");
    assert_eq!(out(&["-l", "tool.pl", "-g", "writeln(goal)"]), "goal\n");
    assert_eq!(out(&["-s", "asks.pl", "-g", "[asks]", "-t", "halt"]), "truefalse");
    assert_eq!(out(&["-p", "own=lib", "-p", "more=own(.)", "-g", "[more(part)]"]), "part\n");
    let argv = "current_prolog_flag(argv, A), print(A)";
    assert_eq!(out(&["-l", "tool.pl", "-g", argv, "--", "--all"]), "['--all']");
    let os_argv = "current_prolog_flag(os_argv, [_, A, _|B]), print([A|B])";
    assert_eq!(out(&["-g", os_argv, "--", "x"]), "['-g',--,x]");
    let executable = out(&["-g", "current_prolog_flag(executable, E), write(E)"]);
    let expected = fs::canonicalize(binary()).unwrap();
    assert_eq!(fs::canonicalize(executable).unwrap(), expected);
}

#[test]
fn piped_queries_share_their_input_with_the_program() {
    let typed = "\u{feff}read(T).\r\nterm.\r\nread_line_to_string(user_input, S).\r\na line\r\n\
                 member(X, [1,\r\n2]). Y = last.";
    let done = run(&folder_with(&[]), &[], typed);
    assert_eq!(
        done.out.trim_start(),
        "T = term.\n\nS = \"a line\".\n\nX = 1 ;\nX = 2.\n\nY = last.\n\n"
    );
}

#[test]
fn only_the_prompt_imports_constraints_and_it_spares_the_users_names() {
    let folder = folder_with(&[("own.pl", "sum(a, b, c).\n")]);
    let done = run(&folder, &["own.pl"], "X #= 1 + 2, sum(a, b, S).");
    assert_eq!((&*done.out, &*done.err), ("X = 3,\nS = c.\n\n", ""));
    assert_eq!(run(&folder, &["-g", "_ #= 1 + 2"], "").status, 2);
}

#[test]
#[cfg(target_os = "linux")]
fn output_that_cannot_be_written_is_an_error() {
    for arguments in [&["-g", "write(a)", "-t", "halt"][..], &["--help"], &["--version"]] {
        let full = fs::File::create("/dev/full").unwrap();
        let done = hornbill(".").args(arguments).stdout(full).output().unwrap();
        assert_eq!(done.status.code(), Some(1), "{arguments:?}");
        assert!(done.stderr.starts_with(b"error: cannot write standard output: No space left"));
    }
}

#[test]
fn a_wrong_file_name_gets_the_nearest_right_one() {
    let folder = folder_with(&[("family.pl", ""), ("family.qa", ""), ("work/one.pl.txt", "")]);
    for (typed, hint) in [
        ("famly.pl", "did you mean `family.pl`?"),
        ("Family", "did you mean `family.pl`?"),
        ("work/one.pl", "did you mean `work/one.pl.txt`?"),
        ("work", "that is a folder"),
        ("clpfd", "did you mean library(clpfd)?"),
        ("other.pl", "the working directory is"),
    ] {
        // Where upper and lower case are alike, as on Windows, `Family` is no mistake.
        if folder.path().join(format!("{typed}.pl")).exists() {
            assert_eq!(run(&folder, &[typed], "").status, 0);
            continue;
        }
        let said = run(&folder, &[typed], "").err;
        assert!(said.contains(hint) && said.lines().count() == 2, "{said}");
    }
}

#[test]
fn check_reports_without_running() {
    let folder = folder_with(&[
        ("warned.pl", ":- writeln(ran).\n:- initialization(halt(3)).\ngo :- missing(X).\n"),
        ("wrong.pl", "a(.\n"),
    ]);
    let warned = run(&folder, &["check", "warned.pl"], "");
    assert_eq!((warned.status, &*warned.out), (0, ""));
    assert!(warned.err.contains("missing/1") && warned.err.ends_with("0 errors, 2 warnings\n"));
    assert_eq!(run(&folder, &["check", "warned.pl", "wrong.pl"], "").status, 1);
    assert_eq!(run(&folder, &["check", "absent.pl"], "").status, 1);
}

/// What the program asserts or tests for counts as defined.
#[test]
fn check_finds_undefined_calls_inside_other_goals() {
    let folder = folder_with(&[("calls.pl", include_str!("../fixtures/loading/files/calls.pl"))]);
    let checked = run(&folder, &["check", "calls.pl"], "");
    let warnings = checked.err.lines().filter_map(|line| line.strip_prefix("warning: "));
    let unknown = ["parnet/2", "parent/1", "absent/1", "missing/3"];
    let expected = unknown.map(|name| format!("unknown procedure {name}"));
    assert_eq!(warnings.collect::<Vec<_>>(), expected);
    assert_eq!((checked.status, &*checked.out), (0, ""));
}

#[test]
fn examples_are_written_out_and_overwrite_nothing() {
    let folder = folder_with(&[("out/sudoku1.pl", "mine.\n")]);
    assert!(run(&folder, &["examples"], "").out.contains("crypt1.pl"));
    assert!(run(&folder, &["examples", "out"], "").out.contains("kept out/sudoku1.pl"));
    assert_eq!(fs::read_to_string(folder.path().join("out/sudoku1.pl")).unwrap(), "mine.\n");
    let solved = run(&folder, &["out/crypt1.pl"], "once(puzzle1([A,M]+[P,M]=[D,A,Y])).");
    assert!(solved.out.starts_with("Solution: [2,5]+[9,5]=[1,2,0]"), "{}", solved.err);
}

#[test]
fn a_failing_fixture_shows_a_diff_and_can_be_blessed() {
    let fixture =
        "% Counts.\n?- between(1, 2, X).\nX = 3.\n\n?- between(1, inf, X).\n...\n\n?- halt(3).\n";
    let folder = folder_with(&[("a.qa", fixture)]);
    let failed = run(&folder, &["test", "."], "");
    assert_eq!(failed.status, 1);
    assert!(failed.out.contains("a.qa:2\n?- between(1, 2, X).\n- X = 3.\n+ X = 1 ;\n+ X = 2.\n"));
    assert!(failed.out.ends_with("0 passed, 3 failed\n"));
    assert_eq!(run(&folder, &["test", "--bless", "a.qa"], "").status, 0);
    let blessed = "% Counts.\n?- between(1, 2, X).\nX = 1 ;\nX = 2.\n\n\
                   ?- between(1, inf, X).\nX = 1 ;\n...\n\n?- halt(3).\nexit: 3\n";
    assert_eq!(fs::read_to_string(folder.path().join("a.qa")).unwrap(), blessed);
    assert_eq!(run(&folder, &["test", "a.qa"], "").out, "3 passed, 0 failed\n");
}

#[test]
fn blessing_an_error_is_pointed_out() {
    let done =
        run(&folder_with(&[("a.qa", "?- lenght([], _).\n")]), &["test", "--bless", "a.qa"], "");
    assert!(done.out.starts_with("note: a.qa: `lenght([], _).` now expects error: unknown"));
}

#[test]
fn a_time_out_cannot_be_caught_or_blessed() {
    let fixture = "?- catch((repeat, fail), _, true).\n";
    let folder = folder_with(&[("a.qa", fixture)]);
    let done = run(&folder, &["test", "--bless", "--timeout", "0.05", "a.qa"], "");
    assert!(done.status == 1 && done.out.contains("timed out"), "{}", done.out);
    assert_eq!(fs::read_to_string(folder.path().join("a.qa")).unwrap(), fixture);
}

#[test]
fn running_out_of_memory_is_not_called_a_time_out() {
    let fixture = "?- set_prolog_flag(program_space, 2000000), \
                   repeat, catch((between(1, inf, N), assertz(fact(N)), fail), _, fail).\n";
    let done = run(&folder_with(&[("a.qa", fixture)]), &["test", "a.qa"], "");
    assert!(done.out.contains("program_space") && !done.out.contains("timed out"), "{}", done.out);
}

#[test]
fn an_answer_that_is_too_long_to_print_is_an_error_and_the_prompt_goes_on() {
    let program = "doubled(0, a) :- !.\ndoubled(N, f(T, T)) :- M is N-1, doubled(M, T).";
    let (folder, typed) = (folder_with(&[("a.pl", program)]), "doubled(60, T).\ndoubled(1, T).\n");
    let done = run(&folder, &["-q", "--stack-limit=2m", "a.pl"], typed);
    assert!(done.err.contains("out of memory") && done.out.contains("T = f(a, a)"), "{}", done.err);
}

#[test]
#[cfg(target_os = "linux")]
fn a_time_limit_ends_a_wait_on_a_named_pipe() {
    let goal = "shell('mkfifo pipe'), shell('sleep 30 > pipe 2>&1 & echo $! > writer'), open(pipe, read, S), \
                catch(call_with_time_limit(0.05, get_char(S, _)), Ball, true), \
                shell('kill $(cat writer)'), print(Ball)";
    let done = run(&folder_with(&[]), &["-g", goal, "-t", "halt"], "");
    assert_eq!(done.out, "time_limit_exceeded");
}

#[test]
fn a_fixture_reads_beside_itself_and_writes_elsewhere() {
    let fixture = "?- consult('../p'), p(X).\nX = 1.\n\
                   ?- tell('data.txt'), write('new.'), told, see('data.txt'), read(X), seen.\nX = new.\n\
                   ?- told, writeln(still_heard).\nstill_heard\ntrue.\n";
    let folder = folder_with(&[("p.pl", "p(1).\n"), ("t/a.qa", fixture), ("t/data.txt", "old.")]);
    assert_eq!(run(&folder, &["test", "t"], "").out, "3 passed, 0 failed\n");
    assert_eq!(fs::read_to_string(folder.path().join("t/data.txt")).unwrap(), "old.");
}

#[test]
fn each_unit_test_counts() {
    let unit = |tests: &str| format!(":- begin_tests(u).\n{tests}\n:- end_tests(u).\n");
    let good = unit("test(t, forall(between(1, 3, _))) :- true.\ntest(b, blocked(why)) :- fail.");
    let bad = unit("test(a) :- fail.\ntest(b) :- true.\ntest(c) :- throw(up).");
    let unreadable = unit("test(a) :- true.\ntest(b) :- a b.");
    let folder = folder_with(&[("good.plt", &good), ("bad.plt", &bad), ("odd.plt", &unreadable)]);
    let done = run(&folder, &["test", "."], "");
    assert!(done.out.contains("FAIL ./bad.plt") && done.out.contains("FAIL ./odd.plt"));
    assert!(done.out.ends_with("1 skipped\n5 passed, 3 failed\n"), "{}", done.out);
}

#[test]
fn a_unit_test_that_stops_the_run_is_named() {
    for (body, seconds, reason) in
        [("repeat, fail", "5", "timed out"), ("halt", "60", "called halt(0)")]
    {
        let unit = format!(
            ":- begin_tests(u).\ntest(d) :- true.\ntest(e) :- {body}.\ntest(f) :- true.\n\
             :- end_tests(u).\n"
        );
        let done = run(&folder_with(&[("a.plt", &unit)]), &["test", "--timeout", seconds, "."], "");
        assert!(done.out.contains(&format!("test u:e at a.plt:3: {reason}")), "{}", done.out);
        assert!(done.out.ends_with("1 skipped\n1 passed, 1 failed\n"), "{}", done.out);
    }
}

#[test]
fn a_damaged_journal_is_named() {
    for entry in ["assert(f(2 3)).", "other(1).", "assert(3)."] {
        let folder = folder_with(&[("j.db", &format!("created(1).\n{entry}\nassert(f(4)).\n"))]);
        let goal = "use_module(library(persistency)), db_attach('j.db', [])";
        let done = run(&folder, &["-g", goal, "-t", "halt"], "");
        assert!(done.status != 0 && done.err.contains("j.db"), "{}", done.err);
    }
}

#[test]
fn a_flood_of_output_fails_a_query_but_not_a_unit_test() {
    let line = "format(atom(A), '~`xt~100000|', [])";
    let fixture =
        format!("?- {line}, repeat, catch(writeln(A), _, true), fail.\n?- true.\ntrue.\n");
    let unit = format!(
        ":- begin_tests(u).\ntest(t) :- {line}, forall(between(1, 90, _), writeln(A)).\n\
         :- end_tests(u).\n"
    );
    let folder = folder_with(&[("a.qa", &fixture), ("b.plt", &unit)]);
    let done = run(&folder, &["test", "--bless", "."], "");
    assert!(done.out.contains("wrote more than 8 MB") && done.out.len() < 2000);
    assert!(done.out.ends_with("2 passed, 1 failed\n"));
    assert_eq!(fs::read_to_string(folder.path().join("a.qa")).unwrap(), fixture);
}

/// A command line whose shell starts a program that waits.
#[cfg(any(target_os = "linux", windows))]
fn long_command() -> String {
    match cfg!(windows) {
        true => format!(r#""{}" -g "sleep(1000)" & exit"#, binary().display()).replace('\\', r"\\"),
        false => "sleep 1000; true".into(),
    }
}

/// A command that lived on would hold the output open, and so keep `run` from returning.
#[test]
#[cfg(any(target_os = "linux", windows))]
fn a_time_out_kills_the_commands_that_are_waited_for() {
    let fixture = "?- shell('WAIT').\n\
                   ?- setup_call_cleanup(open(pipe('WAIT'), read, S), read(S, _), close(S)).\n\
                   ?- open(pipe('WAIT'), read, S), get_char(S, _).\n\
                   ?- open(pipe('WAIT'), write, S), close(S).\n";
    let fixture = &fixture.replace("WAIT", &long_command());
    let done = run(&folder_with(&[("a.qa", fixture)]), &["test", "--timeout", "0.2", "a.qa"], "");
    assert_eq!(done.out.matches("timed out").count(), 4, "{}", done.out);
}

#[test]
fn a_time_limit_ends_a_wait_for_input_and_loses_none() {
    use std::io::{BufRead, BufReader, Write};
    use std::process::Stdio;
    let goal =
        "catch(call_with_time_limit(0.1, read(_)), E, writeln(E)), read(T), writeln(T), halt";
    let mut command = hornbill(".");
    command.args(["-g", goal]).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let mut input = child.stdin.take().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    input.write_all(b"half(").unwrap();
    assert_eq!(lines.next().unwrap(), "time_limit_exceeded");
    input.write_all(b"whole).\n").unwrap();
    assert_eq!(lines.next().unwrap(), "half(whole)");
    assert!(child.wait().unwrap().success());
}

#[test]
fn finding_nothing_to_test_is_a_failure() {
    let folder = folder_with(&[
        ("a.pl", "a.\n"),
        ("empty/none.txt", ""),
        ("blank.qa", "% no\n"),
        ("blank.plt", "test(outside_a_unit).\n"),
    ]);
    for path in ["empty", "absent", "a.pl", "blank.qa", "blank.plt"] {
        assert_eq!(run(&folder, &["test", path], "").status, 1, "{path}");
    }
}

#[test]
fn the_prompt_expands_queries() {
    let script = "goal_expansion(twice(X, Y), Y is 2 * X).\n\
                  expand_query(shout(Text), writeln(Text), Bindings, Bindings).\n";
    let done = run(&folder_with(&[("s.pl", script)]), &["s.pl"], "twice(4, Y).\nshout(hello).\n");
    assert!(done.out.contains("Y = 8.") && done.out.contains("hello\n"), "{}", done.out);
}

#[test]
fn a_read_gives_up_after_the_timeout_of_its_stream() {
    // The command never writes, and ends once the file `done` exists.
    let waiter = ":- repeat, sleep(0.2), exists_file(done), halt.";
    let goal = "getenv('WAITER', Command), open(pipe(Command), read, In), \
                set_stream(In, timeout(0.01)), \
                catch(get_char(In, _), error(timeout_error(Action, _), _), writeln(Action)), \
                tell(done), told, close(In), halt";
    let folder = folder_with(&[("waiter.pl", waiter)]);
    let words = emulator().into_iter().chain([binary().display().to_string()]);
    let command: String = words.map(|word| format!("\"{word}\" ")).collect();
    let done = hornbill(&folder).env("WAITER", command + "waiter.pl").args(["-g", goal]).output();
    assert_eq!(done.unwrap().stdout, b"read\n");
}

#[test]
fn coverage_is_summed_over_the_tests_and_written_for_lcov() {
    let unit = ":- [sign].\n:- begin_tests(s).\ntest(up) :- sign(1, plus), !.\n:- end_tests(s).\n";
    let folder = folder_with(&[
        ("sign.pl", "sign(N, plus) :- N > 0.\nsign(N, minus) :- N < 0.\nsign(0, none).\nidle.\n"),
        ("a.plt", unit),
        ("b.qa", "?- [sign].\ntrue.\n\n?- sign(0, S).\nS = none.\n"),
    ]);
    let finished = run(&folder, &["test", "--coverage", "."], "");
    let report = "sign.pl: 4 clauses, 3 entered, 2 exited (50%)\n  \
                  sign.pl:2: sign/2 entered once, never exited\n  \
                  sign.pl:4: idle/0 never entered\n\n3 passed, 0 failed\n";
    assert_eq!((finished.status, finished.out.as_str()), (0, report));
    let lcov = fs::read_to_string(folder.path().join("lcov.info")).unwrap();
    assert!(
        lcov.ends_with("DA:1,2\nDA:2,1\nDA:3,1\nDA:4,0\nLF:4\nLH:3\nend_of_record\n"),
        "{lcov}"
    );
    assert!(lcov.contains("BRDA:2,1,0,0\n") && lcov.matches("SF:").count() == 1, "{lcov}");
}

#[test]
fn a_goal_can_ask_for_the_names_of_its_variables() {
    let program =
        "name_of(V) :- prolog_load_context(variable_names, Ns), member(N=W, Ns), W == V, write(N).";
    let folder = folder_with(&[("names.pl", program)]);
    assert_eq!(
        run(&folder, &["names.pl", "-g", "Y = 1, name_of(Day)", "-t", "halt"], "").out,
        "Day"
    );
}

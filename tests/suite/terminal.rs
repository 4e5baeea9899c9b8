//! Drives the prompt through a pseudo-terminal, which util-linux's `script` provides.

use std::io::{Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use tempfile::TempDir;

use crate::support::{binary, emulator, folder_with};

/// Only a hung test waits this long.
const PATIENCE: Duration = Duration::from_secs(60);
/// The line editor asks for bracketed paste once it has the terminal.
const EDITOR_READY: &str = "\x1b[?2004h";

pub struct Terminal {
    child: Child,
    output: Receiver<Vec<u8>>,
    unread: String,
}

impl Terminal {
    /// Starts at the prompt in `folder`, with its `case.pl` loaded.
    pub fn start(folder: &TempDir, environment: &[(&str, &str)]) -> Terminal {
        let command = r#"stty cols 60 rows 24; exec ${EMULATOR:+"$EMULATOR"} "$HORNBILL" case.pl"#;
        let mut child = Command::new("script")
            .args(["-qefc", command, "/dev/null"])
            .current_dir(folder)
            .env("HORNBILL", binary())
            .env("EMULATOR", emulator().unwrap_or_default())
            .env("SHELL", "/bin/sh")
            .envs([("TERM", "xterm"), ("NO_COLOR", "1"), ("HORNBILL_HISTORY", "history")])
            .envs(environment.iter().copied())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let (mut screen, (sender, output)) = (child.stdout.take().unwrap(), mpsc::channel());
        std::thread::spawn(move || {
            let mut bytes = [0; 4096];
            while let Ok(count @ 1..) = screen.read(&mut bytes)
                && sender.send(bytes[..count].to_vec()).is_ok()
            {}
        });
        Terminal { child, output, unread: String::new() }
    }

    pub fn press(&mut self, keys: &str) -> &mut Terminal {
        self.child.stdin.as_mut().unwrap().write_all(keys.as_bytes()).unwrap();
        self
    }

    /// Waits for a text to appear, and gives what came before it.
    pub fn until(&mut self, text: &str) -> String {
        loop {
            if let Some(at) = self.unread.find(text) {
                return self.unread.drain(..at + text.len()).collect::<String>()[..at].to_owned();
            }
            match self.output.recv_timeout(PATIENCE) {
                Ok(bytes) => self.unread += &String::from_utf8_lossy(&bytes).replace('\r', ""),
                Err(_) => panic!("expected {text:?}, but saw {:?}", self.unread),
            }
        }
    }

    pub fn see(&mut self, text: &str) -> &mut Terminal {
        self.until(text);
        self
    }

    /// Waits for the prompt, and types there.
    pub fn enter(&mut self, keys: &str) -> &mut Terminal {
        self.see(EDITOR_READY).press(keys)
    }

    pub fn status(&mut self) -> Option<i32> {
        while self.output.recv_timeout(PATIENCE).is_ok() {}
        self.child.wait().unwrap().code()
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

pub fn with_program(program: &str) -> (Terminal, TempDir) {
    let folder = folder_with(&[("case.pl", program)]);
    (Terminal::start(&folder, &[]), folder)
}

#[test]
fn keys_ask_for_more_answers() {
    let (mut terminal, _folder) = with_program("");
    terminal.enter("between(1, 5, X).\r").see("X = 1 ").press(";").see(";\nX = 2 ");
    terminal.press(" ").see(";\nX = 3 ").press("a").see(";\nX = 4 ;\nX = 5.\n");
    terminal.enter("between(1, 5, Y).\r").see("Y = 1 ").press("x").see("stop here");
    terminal.see("Y = 1 ").press("\r").see(".\n");
    assert_eq!(terminal.enter("\x04").status(), Some(0));
}

#[test]
fn a_query_goes_on_until_its_full_stop_and_is_remembered() {
    let (mut terminal, folder) = with_program("");
    terminal.enter("X is 6 *\r").see("a full stop ends the query").press("7.\r").see("X = 42.");
    terminal.enter("oops(\x03").enter("\x04").status();
    Terminal::start(&folder, &[]).enter("\x1b[A\r").see("X = 42.");
}

#[test]
fn tab_completes_predicates_and_files() {
    let (mut terminal, folder) = with_program("grandparent(ann, cy).\n");
    std::fs::write(folder.path().join("zoology.pl"), ":- writeln(loaded_it).\n").unwrap();
    terminal.enter("grandp\t(ann, Who).\r").see("Who = cy.");
    terminal.enter("[zoo\t].\r").see("loaded_it");
}

#[test]
fn ctrl_c_says_where_a_loop_is_and_keeps_the_session() {
    let (mut terminal, _folder) = with_program("go :- writeln(started), spin.\nspin :- spin.\n");
    terminal.enter("catch(go, _, true).\r").see("started\n").press("\x03");
    terminal.see("Interrupted in spin/0 at case.pl:2").see("? ").press("c").see("continue\n");
    terminal.press("\x03").see("? ").press("a").see("Execution aborted");
    terminal.enter("X is 1 + 1.\r").see("X = 2.");
}

#[test]
fn labeling_shows_its_progress_and_can_be_interrupted() {
    let program = ":- use_module(library(clpfd)).\n\
                   pigeons :- length(Ps, 30), Ps ins 1..30, apart(Ps), label(Ps), fail.\n\
                   apart([]).\napart([P|Ps]) :- maplist(#\\=(P), Ps), apart(Ps).\n";
    let (mut terminal, _folder) = with_program(program);
    terminal.enter("pigeons.\r").see(" inferences, ").see(" search nodes").press("\x03");
    terminal.see("\x1b[K\nInterrupted in pigeons/0 at case.pl:2").see("? ").press("a");
    terminal.enter("X #= 2 * 4.\r").see("X = 8.");
}

#[test]
fn the_status_line_is_erased_before_output() {
    let (mut terminal, folder) =
        with_program("go :- repeat, exists_file(stop), !, writeln(done).\n");
    terminal.enter("go.\r").see("Ctrl-C interrupts)");
    std::fs::write(folder.path().join("stop"), "").unwrap();
    terminal.see("\x1b[Kdone\ntrue.");
}

#[test]
fn a_program_reads_the_keyboard() {
    let program = "ask(N, K) :- write('Name? '), read(N), write('Key? '), get_single_char(K).\n";
    let (mut terminal, _folder) = with_program(program);
    terminal.enter("ask(N, K).\r").see("Name? ").press("ann.\r").see("Key? ").press("y");
    terminal.see("N = ann,\nK = 121.");
    terminal.enter("ask(N, K).\r").see("Name? ").press("\x03").see("Execution aborted");
}

#[test]
fn clauses_can_be_typed_in() {
    let (mut terminal, _folder) = with_program("");
    terminal.enter("[user].\r").see("|: ").press("likes(ann, tea).\r").see("|: ").press("\x04");
    terminal.see("\ntrue.").enter("likes(ann, What).\r").see("What = tea.");
}

#[test]
fn lines_that_arrive_together_are_all_read() {
    let lines = "A = 1.\r[user].\rlikes(ann,\r  tea).\rend_of_file.\rread(B).\rterm.\r\
                 member(C, [x, y]).\rlikes(ann, D).\r";
    for pasted in [lines.to_owned(), format!("\x1b[200~{lines}\x1b[201~\r")] {
        let (mut terminal, _folder) = with_program("");
        terminal.enter(&pasted).see("A = 1.\n\n?- [user].\n|: likes(ann,\n|:   tea).\n");
        terminal.see("B = term.").see("C = x ").press(";").see("C = y.").see("D = tea.");
        terminal.enter("E = 5.\rF = ").see("E = 5.").enter("6.\r").see("\nF = 6.");
    }
}

#[test]
fn waits_for_a_key_or_a_command_can_be_cut_short() {
    let (mut terminal, _folder) = with_program("");
    terminal.enter("catch(call_with_time_limit(0.1, get_single_char(_)), E, true).\r");
    terminal.see("E = time_limit_exceeded.");
    terminal
        .enter("shell('trap \"\" INT; expr 6 \\\\* 7; sleep 1000').\r")
        .see("42\n")
        .press("\x03");
    terminal.see("(e)xit? ").press("a").see("Execution aborted");
    terminal.enter("X is 1 + 1.\r").see("X = 2.");
}

#[test]
fn make_reloads_and_undefined_calls_are_warned_of() {
    let (mut terminal, folder) = with_program("size(N) :- sise(N).\n");
    terminal.see("warning: unknown procedure sise/1");
    let file = std::fs::File::create(folder.path().join("case.pl")).unwrap();
    writeln!(&file, "size(2).").unwrap();
    file.set_modified(std::time::SystemTime::now() + Duration::from_secs(5)).unwrap();
    terminal.enter("make.\r").enter("size(N).\r").see("N = 2.");
}

#[test]
fn a_wide_table_is_aligned_and_an_enormous_answer_abbreviated() {
    let (mut terminal, _folder) =
        with_program("rows([A, B]) :- numlist(1, 9, A), numlist(5, 13, B).\n");
    terminal.enter("rows(Rows).\r").see("Rows = [[1, 2, 3, 4, 5,  6,  7,  8,  9],\n");
    terminal.see("        [5, 6, 7, 8, 9, 10, 11, 12, 13]].");
    terminal.enter("numlist(1, 9000, L).\r");
    assert!(terminal.until("w writes it whole").len() < 2000);
    terminal.press("w").see("8999, 9000].");
}

#[test]
fn colour_is_used_unless_it_is_refused() {
    let folder = folder_with(&[("case.pl", "")]);
    Terminal::start(&folder, &[]).enter("nope.\r").see("error: unknown procedure nope/0");
    let mut terminal = Terminal::start(&folder, &[("NO_COLOR", "")]);
    terminal.enter("nope(X)").see("\x1b[1;4m(\x1b[0m\x1b[36mX").press(".\r").see("error\x1b[0m");
    terminal.enter("set_prolog_flag(color_term, false).\r").see("\ntrue.");
    terminal.enter("nope(X).\r").see("error: unknown procedure nope/1");
}

const FAMILY: &str =
    "parent(ann, bob).\nparent(bob, cy).\ngrand(X, Z) :- parent(X, Y), parent(Y, Z).\n";

#[test]
fn the_tracer_creeps_skips_retries_and_aborts() {
    let (mut terminal, _folder) = with_program(FAMILY);
    terminal.enter("trace, grand(ann, cy).\r").see("Call: (1) grand(ann, cy) ? ").press("c");
    terminal.see("Call: (2) parent(ann, Y)  (case.pl:3) ? ").press(" ");
    terminal.see("Exit: (2) parent(ann, bob)  (case.pl:3) ? ").press("r");
    terminal.see("Call: (2) parent(ann, Y)").see("? ").press("a").see("Execution aborted");
    terminal.enter("trace, grand(ann, cy).\r").see("? ").press("s");
    assert!(!terminal.until("Exit: (1) grand(ann, cy) ? ").contains("parent"));
    terminal.press("n").see("true.");
}

#[test]
fn a_leap_goes_to_the_next_spy_point() {
    let (mut terminal, _folder) = with_program(FAMILY);
    terminal.enter("spy(parent).\r").see("Spy point on parent/2");
    terminal.enter("grand(bob, Who).\r").see("* Call: (2) parent(bob, Y)").see("? ").press("l");
    terminal.see("* Exit: (2) parent(bob, cy)  (case.pl:3) ? ").press("l").see("? ").press("l");
    terminal.see("* Fail: (2) parent(cy, Who)").see("? ").press("l").see("false.");
}

#[test]
fn ctrl_c_can_start_the_tracer() {
    let (mut terminal, _folder) = with_program("go :- writeln(started), spin.\nspin :- spin.\n");
    terminal.enter("go.\r").see("started\n").press("\x03").see("(e)xit? ").press("t");
    terminal.see("Call: (1) spin ? ").press("a").see("Execution aborted");
}

#[test]
fn why_explains_a_failure() {
    let (mut terminal, _folder) = with_program(FAMILY);
    terminal.enter("why grand(bob, Who).\r").see("The deepest goal that failed is parent(cy, Who)");
    terminal.see("at case.pl:3").see("with X = bob, Y = cy").see("false.");
}

#[test]
fn a_changed_file_is_announced_and_the_editor_opens_at_a_predicate() {
    let editor = "echo \"opened at $1\"; echo 'b(edited).' > \"$2\"; touch -d 2001-01-01 \"$2\"";
    let folder = folder_with(&[("case.pl", "a.\nb(old).\n"), ("editor.sh", editor)]);
    let mut terminal = Terminal::start(&folder, &[("VISUAL", "sh editor.sh")]);
    terminal.enter("shell('touch -d 2000-01-01 case.pl').\n").see("% case.pl has changed since");
    terminal.enter("edit(b).\n");
    assert!(!terminal.until("opened at +2").contains("has changed"));
    assert!(!terminal.enter("b(X).\n").until("X = edited.").contains("has changed"));
}

#[test]
fn open_domains_get_a_hint_to_label() {
    let folder = folder_with(&[("case.pl", ":- use_module(library(clpfd)).\n")]);
    let mut terminal = Terminal::start(&folder, &[]);
    terminal.enter("X in 1..3, Y #> X.\n").see("add `label([X])` to search");
    terminal.enter("length(L, 2), L ins 1..2.\n").see("add `label(L)` to search");
    terminal.enter("X #> 3.\n").see("X in 4..sup.");
    assert!(!terminal.until(EDITOR_READY).contains("label"));
}

//! The prompt: a line editor at a terminal, and plain reading from a pipe.

use anyhow::Result;
use hornbill::tooling::toplevel::{self, MessageCounts, Outcome, Paging, Session, Terminal};

use super::editor::Editor;

fn answer(session: &mut Session, query: &str, paging: Paging) -> Option<i32> {
    if let Outcome::Halted(status) = session.ask(query, paging) {
        return Some(status);
    }
    if let Outcome::Halted(status) = session.let_threads_run() {
        return Some(status);
    }
    if paging != Paging::All {
        session.announce_changed_files();
    }
    session.write_separator();
    None
}

/// Answers the queries on standard input until it ends, or until one halts with the status that is
/// returned.
pub fn from_stream(session: &mut Session, paging: Paging) -> Option<i32> {
    loop {
        let query = session.read_query((paging == Paging::ByLine).then_some("?- "))?;
        if let Some(status) = answer(session, &query, paging) {
            return Some(status);
        }
    }
}

/// Turns on the status line, and the menu of Ctrl-C unless that key is to end the process.
pub fn monitor(session: &mut Session, handles_ctrl_c: bool) -> Result<()> {
    let on_ctrl_c = session.start_monitor();
    if handles_ctrl_c {
        ctrlc::set_handler(on_ctrl_c)?;
    }
    Ok(())
}

/// As [`from_stream`], with a line editor.
pub fn at_terminal(
    session: &mut Session,
    terminal: Terminal,
    quiet: bool,
    handles_ctrl_c: bool,
) -> Result<Option<i32>> {
    monitor(session, handles_ctrl_c)?;
    let mut editor = Editor::new(terminal)?;
    session.warn_of_undefined_calls();
    if !quiet {
        let gap = if session.message_counts() == MessageCounts::default() { "" } else { "\n" };
        print_error!(
            "{gap}hornbill {}. Type `help.` for help, or Ctrl-D to leave.\n",
            env!("CARGO_PKG_VERSION")
        );
    }
    session.set_message_gap(false);
    loop {
        session.yield_terminal();
        let Some(typed) = editor.read(session)? else {
            return Ok(None);
        };
        let mut rest = typed.as_str();
        while let Some(end) = toplevel::query_end(rest) {
            if let Some(status) = answer(session, &rest[..end], Paging::Interactive) {
                return Ok(Some(status));
            }
            rest = &rest[end..];
        }
    }
}

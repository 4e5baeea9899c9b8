//! The prompt: a line editor at a terminal, and plain reading from a pipe.

use anyhow::Result;
use hornbill::tooling::toplevel::{self, MessageCounts, Outcome, Paging, Session};

use super::editor::Editor;

/// Answers queries until the input ends, or until one halts with the status that is returned.
pub fn interact(session: &mut Session, quiet: bool) -> Result<Option<i32>> {
    if session.is_on_terminal() { at_terminal(session, quiet) } else { Ok(from_pipe(session)) }
}

fn answer(session: &mut Session, query: &str, paging: Paging) -> Option<i32> {
    if let Outcome::Halted(status) = session.ask(query, paging) {
        return Some(status);
    }
    session.write_separator();
    None
}

fn from_pipe(session: &mut Session) -> Option<i32> {
    loop {
        let query = session.read_query()?;
        if let Some(status) = answer(session, &query, Paging::All) {
            return Some(status);
        }
    }
}

fn at_terminal(session: &mut Session, quiet: bool) -> Result<Option<i32>> {
    ctrlc::set_handler(session.start_monitor())?;
    let mut editor = Editor::new()?;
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

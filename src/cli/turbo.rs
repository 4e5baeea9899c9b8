//! The `Goal:` prompt of a Turbo Prolog program that has no GOAL section. A goal takes one line.

use anyhow::Result;
use hornbill::tooling::toplevel::{self, Outcome, Session, TurboProgram};
use rustyline::Config;
use rustyline::error::ReadlineError;

use super::lines::LineReader;
use super::repl;

/// Answers goals until the input ends, or until one halts with the status that is returned.
pub fn interact(
    session: &mut Session,
    program: &TurboProgram,
    handles_ctrl_c: bool,
) -> Result<Option<i32>> {
    let mut editor = None;
    if let Some(terminal) = session.terminal() {
        repl::monitor(session, handles_ctrl_c)?;
        editor = Some(LineReader::new(Config::default(), terminal)?);
    }
    while let Some(line) = next_line(session, editor.as_mut())? {
        if !toplevel::is_blank(&line)
            && let Outcome::Halted(status) = session.ask_turbo(program, &line)
        {
            return Ok(Some(status));
        }
    }
    Ok(None)
}

fn next_line(session: &mut Session, editor: Option<&mut LineReader<()>>) -> Result<Option<String>> {
    let Some(editor) = editor else { return Ok(session.read_line()) };
    session.yield_terminal();
    match editor.read("Goal: ") {
        Ok(mut line) => {
            if let Some(end) = line.find('\n') {
                editor.unread(&(line.split_off(end + 1) + "\n"));
            }
            editor.editor.add_history_entry(line.trim_end())?;
            Ok(Some(line))
        }
        Err(ReadlineError::Interrupted) => Ok(Some(String::new())),
        Err(ReadlineError::Eof) => Ok(None),
        Err(error) => Err(error.into()),
    }
}

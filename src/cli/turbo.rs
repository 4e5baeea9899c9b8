//! The `Goal:` prompt of a Turbo Prolog program that has no GOAL section. A goal takes one line.

use anyhow::Result;
use hornbill::tooling::toplevel::{self, Outcome, Session, TurboProgram};
use rustyline::error::ReadlineError;
use rustyline::{Config, DefaultEditor};

/// Answers goals until the input ends, or until one halts with the status that is returned.
pub fn interact(session: &mut Session, program: &TurboProgram) -> Result<Option<i32>> {
    let mut editor = None;
    if session.is_on_terminal() {
        ctrlc::set_handler(session.start_monitor())?;
        editor =
            Some(DefaultEditor::with_config(Config::builder().auto_add_history(true).build())?);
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

fn next_line(session: &mut Session, editor: Option<&mut DefaultEditor>) -> Result<Option<String>> {
    let Some(editor) = editor else { return Ok(session.read_line()) };
    session.yield_terminal();
    match editor.readline("Goal: ") {
        Ok(line) => Ok(Some(line)),
        Err(ReadlineError::Interrupted) => Ok(Some(String::new())),
        Err(ReadlineError::Eof) => Ok(None),
        Err(error) => Err(error.into()),
    }
}

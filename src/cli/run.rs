//! Loads the command line's files, runs its goals and then the prompt, and settles the exit status.

use std::io::{IsTerminal, stdin};
use std::ops::ControlFlow::{self, Break, Continue};
use std::path::Path;

use anyhow::{Result, bail};
use hornbill::Value;
use hornbill::tooling::toplevel::{Outcome, Paging, Session, Settings, TurboProgram};

use super::arguments::has_extension;
use super::{repl, turbo};

pub struct Options {
    pub settings: Settings,
    pub files: Vec<String>,
    /// The one of `files` that was given last with `-s` or `-l`.
    pub script: Option<String>,
    pub goals: Vec<String>,
    pub toplevel: Option<String>,
    /// Whether `initialization(Goal, main)` starts the program.
    pub runs_main: bool,
    pub quiet: bool,
    pub handles_ctrl_c: bool,
}

/// Why the process stops: `halt/1` has run already, or has yet to run with this status.
enum Stop {
    Halted(i32),
    With(i32),
}

fn continue_if_succeeded(ending: Outcome, error_status: i32) -> ControlFlow<Stop> {
    match ending {
        Outcome::Succeeded => Continue(()),
        Outcome::Failed => Break(Stop::With(1)),
        Outcome::Raised | Outcome::Aborted | Outcome::TimedOut => Break(Stop::With(error_status)),
        Outcome::Halted(status) => Break(Stop::Halted(status)),
    }
}

/// Goes on with the Turbo Prolog program among the files, if there is one.
fn load_and_run(
    session: &mut Session,
    files: &[String],
    script: Option<&String>,
    goals: &[String],
    runs_main: bool,
) -> ControlFlow<Stop, Option<TurboProgram>> {
    for file in files {
        let outcome =
            if script == Some(file) { session.consult_script(file) } else { session.consult(file) };
        continue_if_succeeded(outcome, 1)?;
    }
    let turbo = session.turbo_program();
    goals.iter().try_for_each(|goal| continue_if_succeeded(session.run(goal), 2))?;
    if runs_main {
        continue_if_succeeded(session.run_main(), 2)?;
    }
    Continue(turbo)
}

pub fn run(options: Options) -> Result<i32> {
    let Options { settings, files, script, goals, toplevel, runs_main, quiet, handles_ctrl_c } =
        options;
    if let Some(fixture) = files.iter().find(|file| has_extension(Path::new(file), &["qa"])) {
        bail!("{fixture} is a fixture, not a program: run it with `hornbill test`");
    }
    let paging =
        if settings.no_tty && stdin().is_terminal() { Paging::ByLine } else { Paging::All };
    let mut session = Session::on_console(settings)?;
    let started = load_and_run(&mut session, &files, script.as_ref(), &goals, runs_main);
    let stop = match (started, toplevel) {
        (Break(stop), _) => stop,
        (_, Some(goal)) if goal != "prolog" => {
            continue_if_succeeded(session.run(&goal), 2).break_value().unwrap_or(Stop::With(0))
        }
        (Continue(Some(program)), None) if program.has_goal() => {
            Stop::With(if session.message_counts().errors > 0 { 2 } else { 0 })
        }
        (Continue(Some(program)), None) => turbo::interact(&mut session, &program, handles_ctrl_c)?
            .map_or(Stop::With(0), Stop::Halted),
        _ => {
            let halted = match session.terminal() {
                Some(terminal) => repl::at_terminal(&mut session, terminal, quiet, handles_ctrl_c)?,
                None => repl::from_stream(&mut session, paging),
            };
            halted.map_or(Stop::With(0), Stop::Halted)
        }
    };
    finish(session, stop)
}

fn finish(mut session: Session, stop: Stop) -> Result<i32> {
    let status = match stop {
        Stop::Halted(status) => status,
        Stop::With(status) => match session.call(&Value::compound("halt", [status])) {
            Outcome::Halted(status) => status,
            _ => status,
        },
    };
    match session.finish() {
        Ok(()) => Ok(status),
        Err(error) => {
            print_error!("{error:#}");
            Ok(if status == 0 { 1 } else { status })
        }
    }
}

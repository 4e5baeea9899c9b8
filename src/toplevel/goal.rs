//! Runs a goal to its first answer, and reports the exception that ends one.

use std::time::Duration;

use super::Session;
use crate::api::goals::read_goal;
use crate::api::limits::Budget;
use crate::api::marshal::Variables;
use crate::api::{Error, Value, query};
use crate::builtins::database::listeners;
use crate::builtins::system::messages;
use crate::load::{self, Loader, TypedQuery};
use crate::machine::{self, Machine, QueryId};
use crate::message::{self, Level, Report, SourceText};
use crate::stream::Role;
use crate::syntax::SyntaxError;
use crate::term::Term;

/// How a goal ended. An exception has been reported already.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Outcome {
    Succeeded,
    Failed,
    Raised,
    Aborted,
    TimedOut,
    Halted(i32),
}

impl Session {
    /// Runs a goal once, given as text. Failure is reported too.
    pub fn run(&mut self, text: &str) -> Outcome {
        let m = &mut *self.engine.machine;
        let ending = match read_goal(m, text) {
            Ok((goal, variables)) => {
                Budget::resume(m, 0, Duration::ZERO);
                let query = open_typed(m, goal, &variables);
                let outcome = m.next_answer(query);
                close_typed(m, query);
                report_outcome(m, outcome)
            }
            Err(error) => return report_syntax_error(m, text, &error),
        };
        if ending == Outcome::Failed {
            show(m, &Report::error(format!("goal failed: {}", text.trim())));
        }
        ending
    }

    /// Runs a goal once.
    pub fn call(&mut self, goal: &Value) -> Outcome {
        let m = &mut *self.engine.machine;
        match Variables::default().build(&mut m.heap, goal) {
            Ok(goal) => run_once(m, goal),
            Err(error) => {
                let error = Error::raised(m, error);
                show(m, &Report::error(error.message()));
                Outcome::Raised
            }
        }
    }

    /// Loads a file.
    pub fn consult(&mut self, file: &str) -> Outcome {
        self.call(&Value::compound("consult", [Value::atom(file)]))
    }

    /// As [`consult`](Self::consult), while `prolog_load_context(script, true)` holds of the file.
    pub fn consult_script(&mut self, file: &str) -> Outcome {
        self.engine.machine.state::<Loader>().has_script = true;
        let outcome = self.consult(file);
        self.engine.machine.state::<Loader>().has_script = false;
        outcome
    }

    /// Loads a text as if it were the file `name`.
    pub fn consult_text(&mut self, name: &str, text: &str) -> Outcome {
        self.call(&Value::compound("$load_text", [Value::atom(name), text.into()]))
    }

    /// Runs the goal of `initialization(Goal, main)` and halts, if a file has given one.
    pub fn run_main(&mut self) -> Outcome {
        if self.engine.machine.state::<Loader>().main.is_none() {
            return Outcome::Succeeded;
        }
        self.call(&Value::atom("$run_main"))
    }

    /// Gives the program's other threads a moment, as they cannot run while the prompt waits.
    pub fn let_threads_run(&mut self) -> Outcome {
        if crate::builtins::threads::count(&self.engine.machine, "threads") == Some(1) {
            return Outcome::Succeeded;
        }
        self.call(&Value::atom("$let_threads_run"))
    }

    /// Warns of each call, in the user's files, to a predicate that is not defined.
    pub fn warn_of_undefined_calls(&mut self) -> Outcome {
        self.call(&Value::atom("$warn_undefined"))
    }
}

pub(super) fn show(m: &mut Machine, report: &Report) {
    // With `user_error` broken there is nowhere left to say so.
    let _ = message::show(m, report, Term::NIL);
}

pub(super) fn report_syntax_error(m: &mut Machine, text: &str, error: &SyntaxError) -> Outcome {
    show(m, &message::syntax_report(&SourceText::typed(text), error));
    match messages::halting_goal(m, Level::Error) {
        Some(halt) => run_once(m, halt),
        None => Outcome::Raised,
    }
}

/// Opens a query that the user typed, whose variables' names the program may ask for.
pub(super) fn open_typed(m: &mut Machine, goal: Term, variables: &Variables) -> QueryId {
    let query = query::open(m, goal, variables);
    note_typed(m, query, variables);
    query
}

pub(super) fn note_typed(m: &mut Machine, query: QueryId, variables: &Variables) {
    let typed = (query, m.running_coroutine(), variables.names.iter().cloned().collect());
    m.state::<TypedQuery>().0 = Some(typed);
}

pub(super) fn close_typed(m: &mut Machine, query: QueryId) {
    m.state::<TypedQuery>().0 = None;
    m.close_query(query);
}

/// Runs a goal to its first answer, and cuts it.
fn first_answer(m: &mut Machine, goal: Term) -> machine::Outcome {
    Budget::resume(m, 0, Duration::ZERO);
    let query = m.open_query(load::source_module(m), goal);
    let outcome = m.next_answer(query);
    m.close_query(query);
    outcome
}

pub(super) fn run_once(m: &mut Machine, goal: Term) -> Outcome {
    let outcome = first_answer(m, goal);
    report_outcome(m, outcome)
}

/// Reports what ended a query that has just been closed.
pub(super) fn report_outcome(m: &mut Machine, outcome: machine::Outcome) -> Outcome {
    let ball = match &outcome {
        machine::Outcome::Answer { .. } => return Outcome::Succeeded,
        machine::Outcome::Failure => return Outcome::Failed,
        machine::Outcome::Halt(status) => return Outcome::Halted(*status),
        machine::Outcome::Exception(ball) | machine::Outcome::Abort(ball) => m.heap.load(ball),
    };
    let is_timed_out = matches!(outcome, machine::Outcome::Abort(_))
        && m.heap.as_name(ball) == Some("time_limit_exceeded");
    let ending = if is_timed_out { Outcome::TimedOut } else { Outcome::Raised };
    if m.heap.as_name(ball) == Some("$aborted") {
        m.env.streams.set_role(Role::Output, m.env.streams.role(Role::UserOutput));
        m.env.streams.set_role(Role::Input, m.env.streams.role(Role::UserInput));
        show(m, &Report { level: Level::Information, ..Report::error("Execution aborted") });
        if listeners::has_abort_listener(m) {
            let goal = m.heap.atom("$notify_abort");
            first_answer(m, goal);
        }
        return Outcome::Aborted;
    }
    let is_error = m.heap.named::<2>(ball, "error").is_some();
    let message = if is_error { ball } else { m.heap.make("unhandled_exception", &[ball]) };
    let args = [m.heap.atom("error"), message];
    let goal = m.heap.make("print_message", &args);
    match first_answer(m, goal) {
        machine::Outcome::Halt(status) => return Outcome::Halted(status),
        machine::Outcome::Answer { .. } => {}
        _ => show(m, &Report::error("an exception was raised, and printing it failed too")),
    }
    ending
}

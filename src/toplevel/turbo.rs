//! Answers goals typed in Turbo Prolog, against the program that the command line loaded.

use std::rc::Rc;

use super::goal::{report_syntax_error, run_once};
use super::{Outcome, Session};
use crate::load::turbo::latest_program;
use crate::stream::{ReadStreams, Role};
use crate::syntax::turbo::Dialect;

pub struct TurboProgram(pub(super) Rc<Dialect>);

impl TurboProgram {
    /// Whether it has a GOAL section, which has run already.
    pub fn has_goal(&self) -> bool {
        self.0.has_goal
    }
}

impl Session {
    /// The latest Turbo Prolog program that was loaded directly, and not by another file.
    pub fn turbo_program(&self) -> Option<TurboProgram> {
        latest_program(&self.engine.machine).map(TurboProgram)
    }

    /// The next line of `user_input`, which goals read from too.
    pub fn read_line(&mut self) -> Option<String> {
        let m = &mut *self.engine.machine;
        let input = m.env.streams.role(Role::UserInput);
        m.read_line(input).ok()?
    }

    /// Runs a goal and lists its solutions.
    pub fn ask_turbo(&mut self, program: &TurboProgram, text: &str) -> Outcome {
        self.reclaim_terminal();
        self.restart_status();
        let m = &mut *self.engine.machine;
        let ending = match program.0.query(text) {
            Ok(goal) => {
                let goal = goal.build(&mut m.heap, text).term;
                run_once(m, goal)
            }
            Err(fault) => report_syntax_error(m, text, &fault.into()),
        };
        self.clear_status();
        match self.engine.machine.env.streams.flush_all() {
            Ok(()) => ending,
            Err(_) => Outcome::Halted(1),
        }
    }
}

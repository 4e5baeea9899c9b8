//! Calling a goal that is a term.

use super::Machine;
use crate::error::{Error, Part};
use crate::term::{Term, atoms};

#[derive(Default)]
pub(super) struct CallCache {}

impl Machine {
    /// The existence error for `Module:Goal`.
    pub fn unknown_procedure(&self, goal: Term) -> Error {
        let (module, goal) = self.heap.strip_module(atoms::USER, goal);
        let indicator = self.heap.functor(goal).map_or(goal.into(), Part::from);
        let indicator = if module == atoms::USER { indicator } else { indicator.in_module(module) };
        Error::existence("procedure", indicator.clone()).with_culprit(indicator)
    }
}

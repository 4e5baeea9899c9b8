//! Switches for tests, which force one way of running clauses or turn an optimisation off.
//!
//! The variable `HORNBILL_SWITCHES` lists them, with commas between. None may change an answer, so
//! the tests run the fixtures and the random programs under each.

use super::tier::Mode;
use crate::compile::Optimisations;

pub const VARIABLE: &str = "HORNBILL_SWITCHES";

/// A way of running the user's clauses.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Path {
    /// Compiled as a whole predicate from the first call, even a dynamic one, if it is not too large.
    Compiled,
    /// Picked from the clause list, and compiled alone.
    ClauseList,
    /// Picked from the clause list, and run from its term.
    Term,
    /// By the stepper, which the tracer uses, with nobody watching.
    Traced,
}

#[derive(Clone, Copy, Default, PartialEq, Debug)]
pub struct Switches {
    pub path: Option<Path>,
    pub optimisations: Optimisations,
    pub native: Mode,
    pub no_indexes: bool,
    /// Collect at every chance, to find missing roots.
    pub collect_always: bool,
}

impl Switches {
    /// Gives the word that is no switch, if there is one.
    pub fn parse(text: &str) -> Result<Switches, &str> {
        let mut switches = Switches::default();
        for word in text.split(',').map(str::trim).filter(|word| !word.is_empty()) {
            match word {
                "compiled" => switches.path = Some(Path::Compiled),
                "clause_list" => switches.path = Some(Path::ClauseList),
                "term" => switches.path = Some(Path::Term),
                "traced" => switches.path = Some(Path::Traced),
                "native" => switches.native = Mode::Eager,
                "no_native" => switches.native = Mode::Off,
                "no_hints" => switches.optimisations.hints = false,
                "no_exclusion" => switches.optimisations.exclusion = false,
                "no_copied_loops" => switches.optimisations.copied_loops = false,
                "no_compiled_goals" => switches.optimisations.compiled_goals = false,
                "no_indexes" => switches.no_indexes = true,
                "collect_always" => switches.collect_always = true,
                _ => return Err(word),
            }
        }
        Ok(switches)
    }
}

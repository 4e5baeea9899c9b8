//! The Prolog flags that steer constraints. They are ordinary flags, of which this keeps a copy
//! that is quick to read.

use crate::error::{Error, Result};
use crate::fd::Learning;
use crate::machine::{Machine, State};
use crate::term::Term;

#[derive(Clone, Copy, Default)]
pub(super) struct Flags {
    /// `clpfd_monotonic`: a variable that is not yet constrained must be written `#(Var)`.
    pub is_monotonic: bool,
    /// `clpfd_propagation` is `full`.
    pub propagates_fully: bool,
    pub learning: Learning,
}

impl State for Flags {}

#[inline]
pub(super) fn flags(m: &mut Machine) -> Flags {
    *m.state()
}

/// Hears that a flag, which may be one of these, is about to be set.
pub fn note_flag(m: &mut Machine, name: &str, value: Term) -> Result<()> {
    let mut flags = flags(m);
    match (name, m.heap.as_name(value)) {
        ("clpfd_monotonic", value) => flags.is_monotonic = value == Some("true"),
        ("clpfd_propagation", value) => flags.propagates_fully = value == Some("full"),
        ("clpfd_learning", Some("auto")) => flags.learning = Learning::WhenHard,
        ("clpfd_learning", Some("never")) => flags.learning = Learning::Never,
        ("clpfd_learning", Some("always")) => flags.learning = Learning::Always,
        ("clpfd_learning", _) => return Err(Error::domain("clpfd_learning", value)),
        _ => return Ok(()),
    }
    m.fd.propagate_fully(flags.propagates_fully);
    *m.state() = flags;
    Ok(())
}

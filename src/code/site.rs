//! What is live at a place where a clause can be suspended.
//!
//! Invariant: the word before every continuation address points at a `Site`.

use smallvec::SmallVec;

#[derive(Default, Debug)]
pub struct Site {
    /// Registers to save when a woken goal or the collector runs here.
    pub registers: SmallVec<[u16; 8]>,
    /// The frame slots that hold terms still needed. Others may hold anything.
    pub slots: SmallVec<[u16; 8]>,
    /// The number of slots in the clause's frame, if it has one here.
    pub frame: Option<u16>,
    /// The frame was pushed by a built-in, and says its own size.
    pub native: bool,
}

//! Tells native code that something which it was translated from has changed.

use std::cell::Cell;
use std::rc::Rc;

/// Its clones are all the same one.
#[derive(Clone, Default)]
pub struct Tripwire(Rc<Cell<bool>>);

impl Tripwire {
    pub fn trip(&self) {
        self.0.set(true);
    }

    #[inline(always)]
    pub fn is_tripped(&self) -> bool {
        self.0.get()
    }
}

//! A flag by which another thread, or a signal handler, asks an engine to stop.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// Clones share one flag.
#[derive(Clone, Default, Debug)]
pub struct Interrupt(Arc<AtomicBool>);

impl Interrupt {
    pub fn raise(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    #[inline]
    pub fn is_raised(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    /// Lowers the flag, and says whether it was raised.
    #[inline]
    pub fn take(&self) -> bool {
        self.is_raised() && self.0.swap(false, Ordering::Relaxed)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_raise_from_another_thread_is_taken_once() {
        let interrupt = Interrupt::default();
        let remote = interrupt.clone();
        std::thread::spawn(move || remote.raise()).join().unwrap();
        assert!(interrupt.take());
        assert!(!interrupt.take());
    }
}

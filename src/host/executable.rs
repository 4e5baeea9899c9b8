//! Memory for native code.
//!
//! Invariant: no page is ever both writable and executable.
#![allow(unsafe_code)]

#[cfg(native_tier)]
pub use mapped::ExecutableMemory;
#[cfg(not(native_tier))]
pub use missing::ExecutableMemory;

#[cfg(native_tier)]
mod mapped {
    use region::{Allocation, Protection};

    pub struct ExecutableMemory {
        pages: Allocation,
        length: usize,
    }

    impl ExecutableMemory {
        /// Takes only addresses. Pages cost memory once they hold code.
        pub fn reserve(bytes: usize) -> Option<ExecutableMemory> {
            // On Windows, pages that allow nothing are not committed, and cannot be opened later.
            let at_first = if cfg!(windows) { Protection::READ } else { Protection::NONE };
            let pages = region::alloc(bytes, at_first).ok()?;
            Some(ExecutableMemory { pages, length: 0 })
        }

        pub fn address(&self) -> u64 {
            self.pages.as_ptr::<u8>().expose_provenance() as u64
        }

        pub fn length(&self) -> usize {
            self.length
        }

        /// Puts each piece of code at its offset. False if one does not fit or the system refuses.
        /// Nothing here may be run then.
        pub fn write(&mut self, pieces: &[(usize, &[u8])]) -> bool {
            let start = pieces.iter().map(|&(at, _)| at).min().unwrap_or(0);
            let end = pieces.iter().map(|&(at, code)| at + code.len()).max().unwrap_or(0);
            if start == end || end > self.pages.len() {
                return start == end;
            }
            self.length = self.length.max(end);
            let base = self.pages.as_mut_ptr::<u8>();
            // SAFETY: the range lies in the pages, and only this thread runs code in them.
            unsafe {
                let protect = |how| region::protect(base.add(start), end - start, how).is_ok();
                protect(Protection::READ_WRITE) && {
                    for &(at, code) in pieces {
                        base.add(at).copy_from_nonoverlapping(code.as_ptr(), code.len());
                    }
                    protect(Protection::READ_EXECUTE)
                }
            }
        }
    }
}

/// A type with no values, so that the optimiser drops all that would use one.
#[cfg(not(native_tier))]
mod missing {
    pub enum ExecutableMemory {}

    impl ExecutableMemory {
        pub fn reserve(_: usize) -> Option<ExecutableMemory> {
            None
        }

        pub fn address(&self) -> u64 {
            match *self {}
        }

        pub fn length(&self) -> usize {
            match *self {}
        }

        pub fn write(&mut self, _: &[(usize, &[u8])]) -> bool {
            match *self {}
        }
    }
}

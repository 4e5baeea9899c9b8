//! Memory for native code.
//!
//! Invariant: no page is ever both writable and executable.
#![allow(unsafe_code)]

#[cfg(all(feature = "jit", target_arch = "x86_64"))]
pub use mapped::ExecutableMemory;
#[cfg(not(all(feature = "jit", target_arch = "x86_64")))]
pub use missing::ExecutableMemory;

#[cfg(all(feature = "jit", target_arch = "x86_64"))]
mod mapped {
    use region::{Allocation, Protection};

    pub struct ExecutableMemory {
        pages: Allocation,
        length: usize,
    }

    impl ExecutableMemory {
        /// Takes only addresses. Pages cost memory once they hold code.
        pub fn reserve(bytes: usize) -> Option<ExecutableMemory> {
            let pages = region::alloc(bytes, Protection::NONE).ok()?;
            Some(ExecutableMemory { pages, length: 0 })
        }

        pub fn address(&self) -> u64 {
            self.pages.as_ptr::<u8>().expose_provenance() as u64
        }

        pub fn length(&self) -> usize {
            self.length
        }

        /// False if the code does not fit or the system refuses. Nothing here may be run then.
        pub fn append(&mut self, code: &[u8]) -> bool {
            if code.len() > self.pages.len() - self.length {
                return false;
            }
            let end = self.pages.as_mut_ptr::<u8>().wrapping_add(self.length);
            self.length += code.len();
            // SAFETY: the range lies in the pages, and only this thread runs code in them.
            unsafe {
                region::protect(end, code.len(), Protection::READ_WRITE).is_ok() && {
                    end.copy_from_nonoverlapping(code.as_ptr(), code.len());
                    region::protect(end, code.len(), Protection::READ_EXECUTE).is_ok()
                }
            }
        }
    }
}

/// A type with no values, so that the optimiser drops all that would use one.
#[cfg(not(all(feature = "jit", target_arch = "x86_64")))]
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

        pub fn append(&mut self, _: &[u8]) -> bool {
            match *self {}
        }
    }
}

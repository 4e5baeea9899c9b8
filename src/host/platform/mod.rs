//! What the standard library does not offer on every platform: processor clocks, the terminal,
//! waiting for input, permissions, signals and the shell. Each module offers the same names.
//!
//! Invariant: a reader here waits for `WAIT_SLICE` at most, and then fails with `Interrupted`. No
//! input is lost by that.

#[cfg(not(any(unix, windows)))]
mod portable;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

#[cfg(not(any(unix, windows)))]
pub use portable::*;
#[cfg(unix)]
pub use unix::*;
#[cfg(windows)]
pub use windows::*;

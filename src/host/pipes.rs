//! Writing to a pipe whose reader has gone is an error, not the end of the process.
//!
//! Such a write also raises SIGPIPE, which kills a C program that has not asked otherwise. How a
//! signal is handled is the process's own business, so this thread only holds it back while it writes.

use std::fs;
use std::io::{self, Read, Seek, SeekFrom, Write};

use super::{File, platform};

/// A stream that may be a pipe.
pub struct Unsignalled<T>(pub T);

impl<T: Write> Write for Unsignalled<T> {
    /// Writes everything, since a write that is cut short can raise the signal without an error.
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        without_signal(|| self.0.write_all(bytes).and_then(|()| self.0.flush()))?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Read for Unsignalled<fs::File> {
    /// A pipe may stay silent for ever, and the engine must see its limits meanwhile.
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        platform::wait_for_input(&self.0)?;
        self.0.read(buffer)
    }
}

impl<T: Seek> Seek for Unsignalled<T> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.0.seek(to)
    }
}

impl File for Unsignalled<fs::File> {
    fn truncate(&mut self, length: u64) -> io::Result<()> {
        self.0.truncate(length)
    }
}

#[cfg(target_os = "linux")]
fn without_signal(write: impl FnOnce() -> io::Result<()>) -> io::Result<()> {
    use nix::sys::signal::{SigSet, SigmaskHow, Signal};
    use nix::sys::signalfd::{SfdFlags, SignalFd};

    let signal = SigSet::from(Signal::SIGPIPE);
    let before = signal.thread_swap_mask(SigmaskHow::SIG_BLOCK)?;
    let result = write();
    if result.as_ref().is_err_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
        SignalFd::with_flags(&signal, SfdFlags::SFD_NONBLOCK | SfdFlags::SFD_CLOEXEC)?
            .read_signal()?;
    }
    before.thread_set_mask()?;
    result
}

#[cfg(not(target_os = "linux"))]
fn without_signal(write: impl FnOnce() -> io::Result<()>) -> io::Result<()> {
    write()
}

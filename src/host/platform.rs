//! What the standard library does not offer on every platform: processor clocks, the terminal,
//! permissions and the shell.

#[cfg(not(unix))]
pub use portable::*;
#[cfg(unix)]
pub use unix::*;

#[cfg(unix)]
mod unix {
    use std::fs::OpenOptions;
    use std::io;
    use std::os::unix::fs::OpenOptionsExt;
    use std::path::Path;
    use std::time::Duration;

    use rustix::event::{PollFd, PollFlags, Timespec, poll};
    use rustix::io::{Errno, retry_on_intr};
    use rustix::termios::{self, LocalModes, OptionalActions, SpecialCodeIndex};
    use rustix::time::{ClockId, clock_gettime};

    use crate::host::{Abandoned, Access};

    pub const SHELL: [&str; 2] = ["/bin/sh", "-c"];

    pub fn thread_time() -> Option<Duration> {
        clock_gettime(ClockId::ThreadCPUTime).try_into().ok()
    }

    pub fn process_time() -> Option<Duration> {
        clock_gettime(ClockId::ProcessCPUTime).try_into().ok()
    }

    pub fn terminal_size() -> Option<(u16, u16)> {
        let size = termios::tcgetwinsize(io::stdout()).ok()?;
        Some((size.ws_row, size.ws_col))
    }

    /// Runs `read` while the terminal passes on each key at once, Ctrl-C too, without echo.
    pub fn with_raw_keys<T>(read: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
        let saved = termios::tcgetattr(io::stdin())?;
        let mut raw = saved.clone();
        raw.local_modes -= LocalModes::ICANON | LocalModes::ECHO | LocalModes::ISIG;
        raw.special_codes[SpecialCodeIndex::VMIN] = 1;
        raw.special_codes[SpecialCodeIndex::VTIME] = 0;
        termios::tcsetattr(io::stdin(), OptionalActions::Now, &raw)?;
        let result = read();
        termios::tcsetattr(io::stdin(), OptionalActions::Now, &saved)?;
        result
    }

    /// Reads from the terminal with no buffer, so that what is typed ahead stays for the next
    /// reader. While waiting, it gives up as soon as `gives_up` says so.
    pub fn read_terminal(buffer: &mut [u8], gives_up: impl Fn() -> bool) -> io::Result<usize> {
        let (input, pause) = (io::stdin(), Timespec { tv_sec: 0, tv_nsec: 50_000_000 });
        while !gives_up() {
            match poll(&mut [PollFd::new(&input, PollFlags::IN)], Some(&pause)) {
                Ok(0) | Err(Errno::INTR) => {}
                _ => return Ok(retry_on_intr(|| rustix::io::read(&input, &mut *buffer))?),
            }
        }
        Err(io::Error::other(Abandoned))
    }

    pub fn may_access(path: &Path, access: Access) -> bool {
        let wanted = match access {
            Access::Read => rustix::fs::Access::READ_OK,
            Access::Write => rustix::fs::Access::WRITE_OK,
            Access::Execute => rustix::fs::Access::EXEC_OK,
        };
        rustix::fs::access(path, wanted).is_ok()
    }

    pub fn for_owner_only(options: &mut OpenOptions) -> &mut OpenOptions {
        options.mode(0o600)
    }
}

#[cfg(not(unix))]
mod portable {
    use std::fs::OpenOptions;
    use std::io;
    use std::path::Path;
    use std::time::Duration;

    use crate::host::Access;

    pub const SHELL: [&str; 2] = ["cmd", "/C"];

    pub fn thread_time() -> Option<Duration> {
        None
    }

    pub fn process_time() -> Option<Duration> {
        None
    }

    pub fn terminal_size() -> Option<(u16, u16)> {
        None
    }

    pub fn with_raw_keys<T>(read: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
        read()
    }

    pub fn read_terminal(buffer: &mut [u8], _gives_up: impl Fn() -> bool) -> io::Result<usize> {
        io::Read::read(&mut io::stdin(), buffer)
    }

    pub fn may_access(path: &Path, access: Access) -> bool {
        path.metadata()
            .is_ok_and(|found| access != Access::Write || !found.permissions().readonly())
    }

    pub fn for_owner_only(options: &mut OpenOptions) -> &mut OpenOptions {
        options
    }
}

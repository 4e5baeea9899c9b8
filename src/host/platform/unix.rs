//! Linux, macOS and the other POSIX systems.

use std::fs::{File, OpenOptions};
use std::io::{self, BufRead, IsTerminal, Read};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{Child, Command, ExitStatus};
use std::time::Duration;

use nix::sys::termios::{self, LocalFlags, SetArg, SpecialCharacterIndices, Termios};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;
use rustix::process::{
    Pid, Signal, getpgid, kill_process, kill_process_group, setpriority_process,
};
use rustix::time::{ClockId, clock_gettime};

use crate::host::{Access, WAIT_SLICE};

pub fn shell(line: &str) -> Command {
    let mut command = Command::new("/bin/sh");
    command.args(["-c", line]);
    command
}

pub fn symlink(target: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, link)
}

pub fn change_permissions(path: &Path, cleared: u32, set: u32) -> io::Result<()> {
    let old = std::fs::metadata(path)?.permissions().mode();
    std::fs::set_permissions(path, PermissionsExt::from_mode(old & !cleared | set))
}

pub fn thread_time() -> Option<Duration> {
    clock_gettime(ClockId::ThreadCPUTime).try_into().ok()
}

pub fn process_time() -> Option<Duration> {
    clock_gettime(ClockId::ProcessCPUTime).try_into().ok()
}

pub fn input_is_terminal() -> bool {
    io::stdin().is_terminal()
}

pub fn terminal_size() -> Option<(u16, u16)> {
    let size = rustix::termios::tcgetwinsize(io::stdout()).ok()?;
    Some((size.ws_row, size.ws_col))
}

/// While this lives, the terminal passes on each key at once, Ctrl-C too, without echo.
pub struct Keys(Termios);

impl Keys {
    pub fn new() -> io::Result<Keys> {
        let saved = termios::tcgetattr(io::stdin())?;
        let mut raw = saved.clone();
        raw.local_flags -= LocalFlags::ICANON | LocalFlags::ECHO | LocalFlags::ISIG;
        raw.control_chars[SpecialCharacterIndices::VMIN as usize] = 1;
        raw.control_chars[SpecialCharacterIndices::VTIME as usize] = 0;
        termios::tcsetattr(io::stdin(), SetArg::TCSANOW, &raw)?;
        Ok(Keys(saved))
    }
}

impl Read for Keys {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        TypedLines.read(buffer)
    }
}

impl Drop for Keys {
    fn drop(&mut self) {
        // This fails only if the terminal has gone.
        let _ = termios::tcsetattr(io::stdin(), SetArg::TCSANOW, &self.0);
    }
}

/// Waits until reading will not block, or fails with `Interrupted` after `WAIT_SLICE`.
pub fn wait_for_input(source: &impl AsFd) -> io::Result<()> {
    let slice = Timespec::try_from(WAIT_SLICE).ok();
    match poll(&mut [PollFd::new(source, PollFlags::IN)], slice.as_ref()) {
        Ok(0) | Err(Errno::INTR) => Err(io::ErrorKind::Interrupted.into()),
        // Reading will report any other error.
        _ => Ok(()),
    }
}

/// The terminal, read with no buffer, so that what is typed ahead stays for the next reader.
#[derive(Default)]
pub struct TypedLines;

impl Read for TypedLines {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        wait_for_input(&io::stdin())?;
        Ok(rustix::io::read(io::stdin(), buffer)?)
    }
}

/// A pipe, read in slices of time.
pub struct Sliced(File);

impl Sliced {
    pub fn new(source: impl Into<OwnedFd>) -> Sliced {
        Sliced(source.into().into())
    }
}

impl Read for Sliced {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        wait_for_input(&self.0)?;
        self.0.read(buffer)
    }
}

#[derive(Default)]
pub struct Stdin {
    /// Rust's own buffer holds more, which the operating system does not count as waiting input.
    has_buffered: bool,
}

impl Read for Stdin {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if !self.has_buffered {
            wait_for_input(&io::stdin())?;
        }
        let mut input = io::stdin().lock();
        let mut available = input.fill_buf()?;
        let length = available.read(buffer)?;
        self.has_buffered = !available.is_empty();
        input.consume(length);
        Ok(length)
    }
}

pub fn detach(command: &mut Command) {
    command.process_group(0);
}

pub fn set_priority(child: &Child, priority: i32) -> io::Result<()> {
    Ok(setpriority_process(Some(Pid::from_child(child)), priority)?)
}

pub fn fatal_signal(status: ExitStatus) -> i32 {
    status.signal().unwrap_or_default()
}

const SIGNALS: &[(&str, Signal)] = &[
    ("hup", Signal::HUP),
    ("int", Signal::INT),
    ("quit", Signal::QUIT),
    ("ill", Signal::ILL),
    ("trap", Signal::TRAP),
    ("abrt", Signal::ABORT),
    ("bus", Signal::BUS),
    ("fpe", Signal::FPE),
    ("kill", Signal::KILL),
    ("usr1", Signal::USR1),
    ("segv", Signal::SEGV),
    ("usr2", Signal::USR2),
    ("pipe", Signal::PIPE),
    ("alrm", Signal::ALARM),
    ("term", Signal::TERM),
    ("chld", Signal::CHILD),
    ("cont", Signal::CONT),
    ("stop", Signal::STOP),
    ("tstp", Signal::TSTP),
    ("ttin", Signal::TTIN),
    ("ttou", Signal::TTOU),
    ("winch", Signal::WINCH),
];

pub fn send_signal(process: i32, name: &str, whole_group: bool) -> io::Result<()> {
    let named = SIGNALS.iter().find(|it| it.0 == name).map(|it| it.1);
    let signal = named.or_else(|| Signal::from_named_raw(name.parse().ok()?));
    let signal = signal.ok_or(io::ErrorKind::InvalidInput)?;
    let pid = Pid::from_raw(process).ok_or(io::ErrorKind::NotFound)?;
    let sent = match whole_group {
        true => getpgid(Some(pid)).and_then(|group| kill_process_group(group, signal)),
        false => kill_process(pid, signal),
    };
    sent.map_err(|it| if it == Errno::SRCH { io::ErrorKind::NotFound.into() } else { it.into() })
}

/// Kills a shell, and on Linux the commands that it is running. They get no process group of
/// their own, which would part them from the terminal and from Ctrl-C.
pub fn kill_with_descendants(shell: &mut Child) {
    let (mut pending, mut stopped) = (vec![Pid::from_child(shell)], Vec::new());
    while let Some(pid) = pending.pop() {
        // Once stopped, it can start no more, and the numbers of its children are not reused.
        if kill_process(pid, Signal::STOP).is_ok() {
            let list = format!("/proc/{0}/task/{0}/children", pid.as_raw_nonzero());
            let children = std::fs::read_to_string(list).unwrap_or_default();
            let numbers = children.split_whitespace().filter_map(|it| it.parse().ok());
            pending.extend(numbers.filter_map(Pid::from_raw));
            stopped.push(pid);
        }
    }
    for pid in stopped.into_iter().rev() {
        let _ = kill_process(pid, Signal::KILL);
    }
}

pub fn may_access(path: &Path, access: Access) -> bool {
    let wanted = match access {
        Access::Read => rustix::fs::Access::READ_OK,
        Access::Write => rustix::fs::Access::WRITE_OK,
        Access::Execute => rustix::fs::Access::EXEC_OK,
    };
    rustix::fs::access(path, wanted).is_ok()
}

pub fn set_permissions(options: &mut OpenOptions, permissions: u32) {
    options.mode(permissions);
}

pub fn open_for_times(path: &Path) -> io::Result<File> {
    File::open(path)
}

/// Takes a `fcntl` lock, the kind that SWI-Prolog takes, so that the two respect each other's.
pub fn try_lock(file: &File, is_exclusive: bool) -> io::Result<bool> {
    use rustix::fs::FlockOperation::{NonBlockingLockExclusive, NonBlockingLockShared};
    let kind = if is_exclusive { NonBlockingLockExclusive } else { NonBlockingLockShared };
    match rustix::fs::fcntl_lock(file, kind) {
        Err(Errno::AGAIN | Errno::ACCESS) => Ok(false),
        outcome => Ok(outcome.map(|()| true)?),
    }
}

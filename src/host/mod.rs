//! Everything the library needs of the operating system.
//!
//! Whatever a sandbox forbids is refused by default, so a host grants only what it implements.
//!
//! Invariant: a host changes nothing that belongs to the whole process. The working directory and
//! the environment are its own, so engines in one process stay independent.

mod executable;
mod interrupt;
mod memory;
mod names;
mod pages;
mod pipes;
mod platform;
mod process;
mod programs;
mod sandbox;
mod system;
mod terminal;
mod zones;

use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

pub use executable::ExecutableMemory;
pub use interrupt::Interrupt;
pub use memory::{Content, MemoryHost};
pub use names::{as_spelled_on_disk, home_folder, path_name, posix_wording};
pub use pages::prefer_large_pages;
pub use programs::{Child, Connection, Ending, Launch, Launched};
pub use sandbox::SandboxHost;
pub use system::SystemHost;
pub use terminal::{InputCancelled, Terminal, read_key};
pub use zones::{CYCLE_SECONDS, CYCLE_YEARS, within_calendar};

/// The longest that a host waits for input or for a command at a time, so that the engine can look at
/// interrupts and time limits in between. A read then fails with `io::ErrorKind::Interrupted`.
const WAIT_SLICE: Duration = Duration::from_millis(10);

/// Reads the processor time, where the platform keeps it.
pub type CpuClock = fn() -> Option<Duration>;

/// One of the three standard streams.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Standard {
    Input,
    Output,
    Error,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum OpenMode {
    Read,
    Write,
    Append,
    /// Writes from the start, without truncating.
    Update,
    /// Writes a file that must not exist yet, and that only its owner can read.
    CreateNew,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Access {
    Read,
    Write,
    Execute,
}

/// What a path leads to, after following links.
#[derive(Clone, Copy, Debug)]
pub struct Metadata {
    pub is_dir: bool,
    pub is_file: bool,
    pub size: u64,
    /// Seconds since 1970.
    pub modified: f64,
}

/// The local time zone at one moment.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Zone {
    pub seconds_east: i32,
    pub name: String,
    pub is_summer_time: bool,
}

impl Zone {
    pub fn utc() -> Zone {
        Zone { seconds_east: 0, name: "UTC".into(), is_summer_time: false }
    }
}

/// An open file.
pub trait File: Read + Write + Seek + Send {
    fn truncate(&mut self, length: u64) -> io::Result<()>;

    /// Takes an advisory lock without waiting. False if another process holds one that conflicts.
    fn try_lock(&mut self, _is_exclusive: bool) -> io::Result<bool> {
        refuse()
    }
}

impl File for io::Cursor<Vec<u8>> {
    fn truncate(&mut self, length: u64) -> io::Result<()> {
        self.get_mut().truncate(usize::try_from(length).unwrap_or(usize::MAX));
        Ok(())
    }
}

/// A running command. Dropping it waits for its end, or kills it if the latest wait for it ran out.
pub trait Process: Read + Write + Send {
    /// Closes the pipe to it, and waits a moment for its exit status. `None` if it is still running.
    fn wait(&mut self) -> io::Result<Option<i32>>;

    /// The program and how it ended, if it has ended badly and closing its stream should say so.
    fn failure(&mut self) -> Option<(PathBuf, Ending)> {
        None
    }
}

/// The reason given for whatever a host does not grant.
pub const SANDBOX_REFUSAL: &str = "Not allowed in a sandbox";

fn refuse<T>() -> io::Result<T> {
    Err(io::Error::new(io::ErrorKind::PermissionDenied, SANDBOX_REFUSAL))
}

/// The operating system as one engine sees it. Relative paths start at `current_directory`.
pub trait Host: Send {
    /// Time since the host was made.
    fn monotonic(&self) -> Duration;
    /// As `monotonic`, for the meter, which runs without the host at hand.
    fn clock(&self) -> Box<dyn Fn() -> Duration + Send>;
    /// Seconds since 1970.
    fn wall_time(&self) -> f64;
    /// Processor time used by the calling thread.
    fn cpu_time(&self) -> Duration;
    /// As `cpu_time`, for arithmetic, which runs without the host at hand.
    fn cpu_clock(&self) -> CpuClock {
        platform::thread_time
    }
    /// Processor time used by all threads.
    fn process_cpu_time(&self) -> Duration;
    fn sleep(&self, duration: Duration);
    /// False if its thread must not be held up, as in a browser. Its input then fails with
    /// `WouldBlock`, and a query that is run in slices ends the slice when it has to wait.
    fn may_block(&self) -> bool {
        true
    }
    /// A seed that differs from call to call and from run to run.
    fn entropy(&self) -> u64;

    fn standard_input(&self) -> Box<dyn Read + Send>;
    fn standard_output(&self) -> Box<dyn Write + Send>;
    fn standard_error(&self) -> Box<dyn Write + Send>;

    fn is_terminal(&self, _stream: Standard) -> bool {
        false
    }

    /// Rows and columns.
    fn terminal_size(&self) -> Option<(u16, u16)> {
        None
    }

    /// The keys of the terminal, each as soon as it is pressed and without echo, until this is dropped.
    fn keyboard(&self) -> io::Result<Box<dyn Read>> {
        refuse()
    }

    /// Waits for one key, however long that takes. `None` when input has ended.
    fn read_key(&self) -> io::Result<Option<char>> {
        read_key(&mut *self.keyboard()?, || true)
    }

    /// None if the variable `TZ` names no zone.
    fn zone_at(&self, _seconds_since_1970: i64) -> Option<Zone> {
        Some(Zone::utc())
    }

    /// Whether lines in text files end with CR LF, unless the program says otherwise.
    fn writes_crlf(&self) -> bool {
        false
    }

    fn may_halt(&self) -> bool {
        false
    }

    fn process_id(&self) -> u32 {
        0
    }

    fn open(&self, _path: &Path, _mode: OpenMode) -> io::Result<Box<dyn File>> {
        refuse()
    }

    /// As `open`. A file that this creates gets these POSIX permission bits, less the umask.
    fn open_with_permissions(
        &self,
        _path: &Path,
        _mode: OpenMode,
        _permissions: u32,
    ) -> io::Result<Box<dyn File>> {
        refuse()
    }

    fn metadata(&self, _path: &Path) -> io::Result<Metadata> {
        refuse()
    }

    /// Whether the path exists and permits this.
    fn may_access(&self, _path: &Path, _access: Access) -> bool {
        false
    }

    /// The absolute path with every link resolved.
    fn canonical(&self, _path: &Path) -> io::Result<PathBuf> {
        refuse()
    }

    fn read_link(&self, _path: &Path) -> io::Result<PathBuf> {
        refuse()
    }

    /// The names in a directory, sorted, without `.` and `..`.
    fn list_directory(&self, _path: &Path) -> io::Result<Vec<String>> {
        refuse()
    }

    fn remove_file(&self, _path: &Path) -> io::Result<()> {
        refuse()
    }

    fn rename(&self, _from: &Path, _to: &Path) -> io::Result<()> {
        refuse()
    }

    /// Makes `link` another name for `target`: a symbolic link, or else a hard one.
    fn link(&self, _target: &Path, _link: &Path, _is_symbolic: bool) -> io::Result<()> {
        refuse()
    }

    /// Clears some of a file's POSIX permission bits, and then sets some.
    fn change_permissions(&self, _path: &Path, _cleared: u32, _set: u32) -> io::Result<()> {
        refuse()
    }

    /// Sets those that are given of when a file was last read and last changed, in seconds since
    /// 1970. Gives both as they were.
    fn swap_file_times(&self, _path: &Path, _new: [Option<f64>; 2]) -> io::Result<[f64; 2]> {
        refuse()
    }

    fn make_directory(&self, _path: &Path) -> io::Result<()> {
        refuse()
    }

    fn remove_directory(&self, _path: &Path) -> io::Result<()> {
        refuse()
    }

    fn current_directory(&self) -> PathBuf {
        PathBuf::from("/")
    }

    fn change_directory(&mut self, _path: &Path) -> io::Result<()> {
        refuse()
    }

    /// A path for a scratch file, unused so far, that is removed when the host is dropped.
    fn temporary_path(&mut self, _stem: &str, _extension: &str) -> io::Result<PathBuf> {
        refuse()
    }

    fn env(&self, _name: &str) -> Option<String> {
        None
    }

    /// Sets or removes a variable, for this engine and the commands it runs.
    fn set_env(&mut self, _name: &str, _value: Option<&str>) -> io::Result<()> {
        refuse()
    }

    /// Starts a program, without a shell.
    fn launch(&self, _launch: &Launch) -> io::Result<Launched> {
        refuse()
    }

    /// Sends a process, or its group, a signal given as `15` or `term`. An unknown signal is
    /// `InvalidInput`, and an unknown process `NotFound`.
    fn signal(&self, _process: i32, _signal: &str, _whole_group: bool) -> io::Result<()> {
        refuse()
    }

    /// Starts a command line in the shell, perhaps with a pipe to its input or from its output.
    fn start(&self, _command: &str, _piped: Option<Standard>) -> io::Result<Box<dyn Process>> {
        refuse()
    }
}

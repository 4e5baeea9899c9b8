//! A platform of which nothing is known, such as WebAssembly.

use std::fs::{File, OpenOptions};
use std::io::{self, Read};
use std::path::Path;
use std::time::Duration;

use crate::host::Access;

pub fn shell(line: &str) -> std::process::Command {
    let mut command = std::process::Command::new("sh");
    command.args(["-c", line]);
    command
}

pub fn symlink(_target: &Path, _link: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

pub fn change_permissions(_path: &Path, _cleared: u32, _set: u32) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

pub fn thread_time() -> Option<Duration> {
    None
}

pub fn process_time() -> Option<Duration> {
    None
}

pub fn terminal_size() -> Option<(u16, u16)> {
    None
}

pub fn input_is_terminal() -> bool {
    false
}

pub use {Stdin as Keys, Stdin as TypedLines};

#[derive(Default)]
pub struct Stdin;

impl Keys {
    pub fn new() -> io::Result<Keys> {
        Err(io::ErrorKind::Unsupported.into())
    }
}

impl Read for Stdin {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        io::stdin().read(buffer)
    }
}

pub struct Sliced(Box<dyn Read + Send>);

impl Sliced {
    pub fn new(source: impl Read + Send + 'static) -> Sliced {
        Sliced(Box::new(source))
    }
}

impl Read for Sliced {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer)
    }
}

pub fn wait_for_input(_device: &File) -> io::Result<()> {
    Ok(())
}

pub fn open_for_times(path: &Path) -> io::Result<File> {
    File::open(path)
}

pub fn detach(_command: &mut std::process::Command) {}

pub fn set_priority(_child: &std::process::Child, _priority: i32) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

pub fn fatal_signal(_status: std::process::ExitStatus) -> i32 {
    0
}

pub fn send_signal(_process: i32, _name: &str, _whole_group: bool) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

pub fn kill_with_descendants(shell: &mut std::process::Child) {
    let _ = shell.kill();
}

pub fn may_access(path: &Path, access: Access) -> bool {
    path.metadata().is_ok_and(|found| access != Access::Write || !found.permissions().readonly())
}

/// There are no POSIX permissions to set.
pub fn set_permissions(_options: &mut OpenOptions, _permissions: u32) {}

pub fn try_lock(file: &File, is_exclusive: bool) -> io::Result<bool> {
    match if is_exclusive { file.try_lock() } else { file.try_lock_shared() } {
        Err(std::fs::TryLockError::WouldBlock) => Ok(false),
        outcome => Ok(outcome.map(|()| true)?),
    }
}

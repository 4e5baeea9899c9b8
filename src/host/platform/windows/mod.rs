//! Windows: clocks, files and permissions here, and the rest in the modules below.

mod console;
mod processes;
mod reading;

use std::fs::{self, File, OpenOptions, TryLockError};
use std::io;
use std::os::windows::fs::{OpenOptionsExt, symlink_dir, symlink_file};
use std::path::Path;
use std::time::Duration;

use winsafe::{FILETIME, HPROCESS, HTHREAD, co};

use crate::host::Access;

pub use console::{Keys, TypedLines, input_is_terminal, terminal_size};
pub use processes::{
    detach, fatal_signal, kill_with_descendants, send_signal, set_priority, shell,
};
pub use reading::{Sliced, Stdin, wait_for_input};

const PROGRAM_EXTENSIONS: [&str; 4] = ["exe", "com", "bat", "cmd"];
const OWNER_MAY_WRITE: u32 = 0o200;

fn time_used((_, _, in_kernel, in_program): (FILETIME, FILETIME, FILETIME, FILETIME)) -> Duration {
    Duration::from_nanos(100 * (u64::from(in_kernel) + u64::from(in_program)))
}

pub fn thread_time() -> Option<Duration> {
    HTHREAD::GetCurrentThread().GetThreadTimes().ok().map(time_used)
}

pub fn process_time() -> Option<Duration> {
    HPROCESS::GetCurrentProcess().GetProcessTimes().ok().map(time_used)
}

pub fn symlink(target: &Path, link: &Path) -> io::Result<()> {
    // A link that holds forward slashes cannot be followed.
    let target: std::path::PathBuf = target.components().collect();
    match link.with_file_name(&target).is_dir() {
        true => symlink_dir(target, link),
        false => symlink_file(target, link),
    }
}

/// Of the POSIX permissions, a file has only that of its owner to write it.
pub fn change_permissions(path: &Path, cleared: u32, set: u32) -> io::Result<()> {
    let mut permissions = fs::metadata(path)?.permissions();
    let old = if permissions.readonly() { 0 } else { OWNER_MAY_WRITE };
    permissions.set_readonly((old & !cleared | set) & OWNER_MAY_WRITE == 0);
    fs::set_permissions(path, permissions)
}

pub fn set_permissions(options: &mut OpenOptions, permissions: u32) {
    if permissions & OWNER_MAY_WRITE == 0 {
        options.attributes(co::FILE_ATTRIBUTE::READONLY.raw());
    }
}

pub fn may_access(path: &Path, access: Access) -> bool {
    let is_program = |extension: &std::ffi::OsStr| {
        PROGRAM_EXTENSIONS.iter().any(|it| extension.eq_ignore_ascii_case(it))
    };
    // On a folder, such as Documents, the read-only mark forbids nothing.
    path.metadata().is_ok_and(|found| match access {
        Access::Read => true,
        Access::Write => found.is_dir() || !found.permissions().readonly(),
        Access::Execute => found.is_dir() || path.extension().is_some_and(is_program),
    })
}

/// Opens a file or a folder, so that its times can be set.
pub fn open_for_times(path: &Path) -> io::Result<File> {
    const FILE_WRITE_ATTRIBUTES: u32 = 0x100;
    let folders_too = co::FILE_FLAG::BACKUP_SEMANTICS.raw();
    File::options().access_mode(FILE_WRITE_ATTRIBUTES).custom_flags(folders_too).open(path)
}

pub fn try_lock(file: &File, is_exclusive: bool) -> io::Result<bool> {
    match if is_exclusive { file.try_lock() } else { file.try_lock_shared() } {
        Err(TryLockError::WouldBlock) => Ok(false),
        outcome => Ok(outcome.map(|()| true)?),
    }
}

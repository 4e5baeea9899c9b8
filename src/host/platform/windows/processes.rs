//! Starting and ending other programs. Windows has no signals, so a process can only be ended.

use std::io;
use std::os::windows::process::CommandExt;
use std::process::{Child, Command, ExitStatus};

use winsafe::{HPROCESS, HPROCESSLIST, co};

/// The exit status of a process that was killed, as in SWI-Prolog.
const KILLED: u32 = 255;
/// The signals that ask a process to end, by name and by number.
const ENDING_SIGNALS: [&str; 12] =
    ["hup", "1", "int", "2", "quit", "3", "abrt", "6", "kill", "9", "term", "15"];

fn io_error(error: co::ERROR) -> io::Error {
    io::Error::from_raw_os_error(error.raw().cast_signed())
}

pub fn shell(line: &str) -> Command {
    let mut command = Command::new(std::env::var_os("ComSpec").unwrap_or("cmd.exe".into()));
    // `cmd` does not know the quoting of other programs. With `/s` it takes off the outer quotes,
    // and runs the rest as it stands. With `/d` it runs no start-up commands.
    command.raw_arg(format!("/d /s /c \"{line}\""));
    command
}

pub fn detach(command: &mut Command) {
    const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
    command.creation_flags(CREATE_NEW_PROCESS_GROUP);
}

/// Takes the class that is nearest to a POSIX nice value.
pub fn set_priority(child: &Child, priority: i32) -> io::Result<()> {
    let class = match priority {
        ..=-11 => co::PRIORITY_CLASS::HIGH,
        -10..=-1 => co::PRIORITY_CLASS::ABOVE_NORMAL,
        0 => co::PRIORITY_CLASS::NORMAL,
        1..=10 => co::PRIORITY_CLASS::BELOW_NORMAL,
        11.. => co::PRIORITY_CLASS::IDLE,
    };
    let process = HPROCESS::OpenProcess(co::PROCESS::SET_INFORMATION, false, child.id());
    process.and_then(|it| it.SetPriorityClass(class)).map_err(io_error)
}

pub fn fatal_signal(_status: ExitStatus) -> i32 {
    0
}

/// A process's descendants stand for its group.
pub fn send_signal(process: i32, name: &str, whole_group: bool) -> io::Result<()> {
    if !ENDING_SIGNALS.contains(&name) {
        return Err(io::ErrorKind::InvalidInput.into());
    }
    kill(process.cast_unsigned(), whole_group, 0).map_err(|error| match error {
        co::ERROR::INVALID_PARAMETER => io::ErrorKind::NotFound.into(),
        error => io_error(error),
    })
}

pub fn kill_with_descendants(shell: &mut Child) {
    // If this fails, nothing more can be done about it.
    let _ = kill(shell.id(), true, 0);
}

/// Leaves a process alone if it is older than `not_before`. Windows reuses numbers, so one that
/// seems to be a child may be the orphan of an earlier process with the same number.
fn kill(id: u32, with_descendants: bool, not_before: u64) -> Result<(), co::ERROR> {
    let rights =
        co::PROCESS::TERMINATE | co::PROCESS::QUERY_LIMITED_INFORMATION | co::PROCESS::SYNCHRONIZE;
    let process = HPROCESS::OpenProcess(rights, false, id)?;
    let started = u64::from(process.GetProcessTimes()?.0);
    if started < not_before {
        return Ok(());
    }
    let has_ended = || process.WaitForSingleObject(Some(0)) == Ok(co::WAIT::OBJECT_0);
    // The parent goes first, so that it starts no more.
    process.TerminateProcess(KILLED).or_else(|error| has_ended().then_some(()).ok_or(error))?;
    if with_descendants {
        let mut all = HPROCESSLIST::CreateToolhelp32Snapshot(co::TH32CS::SNAPPROCESS, None)?;
        for entry in all.iter_processes().map_while(Result::ok) {
            if entry.th32ParentProcessID == id {
                // It may have ended by now.
                let _ = kill(entry.th32ProcessID, true, started);
            }
        }
    }
    Ok(())
}

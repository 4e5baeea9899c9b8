//! A shell command that the system's host has started.

use std::io::{self, Read, Write};
use std::process::Child;
use std::time::{Duration, Instant};

use super::pipes::Unsignalled;
use super::{Process, Terminal, WAIT_SLICE, platform};

pub struct SystemProcess {
    pub(super) child: Child,
    output: Option<platform::Sliced>,
    started: Instant,
    /// The command may be using the terminal, so the status line is kept off it.
    terminal: Option<Terminal>,
    /// The latest wait for it ran out. If it is dropped now, the engine has given up on it.
    is_overdue: bool,
}

impl SystemProcess {
    pub fn new(mut child: Child, terminal: Option<Terminal>) -> SystemProcess {
        let output = child.stdout.take().map(platform::Sliced::new);
        SystemProcess { child, output, started: Instant::now(), terminal, is_overdue: false }
    }

    fn close_pipes(&mut self) {
        (self.child.stdin, self.output) = (None, None);
    }
}

impl Process for SystemProcess {
    fn wait(&mut self) -> io::Result<Option<i32>> {
        if self.is_overdue && self.output.is_some() {
            // Its reader has stopped waiting, and closing the stream must not start to wait again.
            platform::kill_with_descendants(&mut self.child);
        }
        self.close_pipes();
        self.terminal.iter().for_each(Terminal::clear_status);
        let status = self.child.try_wait()?;
        self.is_overdue = status.is_none();
        let Some(status) = status else {
            // Most commands end at once, so the first sleeps are short.
            let pause = self.started.elapsed() / 16;
            std::thread::sleep(pause.clamp(Duration::from_micros(50), WAIT_SLICE));
            return Ok(None);
        };
        status.code().map(Some).ok_or_else(|| io::Error::other(status.to_string()))
    }
}

impl Read for SystemProcess {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Some(output) = &mut self.output else { return Ok(0) };
        let read = output.read(buffer);
        self.is_overdue = read.is_err();
        read
    }
}

impl Write for SystemProcess {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.child.stdin.as_mut().map_or(Ok(0), |input| Unsignalled(input).write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Drop for SystemProcess {
    fn drop(&mut self) {
        if self.is_overdue {
            platform::kill_with_descendants(&mut self.child);
        }
        self.close_pipes();
        // Nobody is left to ask for the status.
        let _ = self.child.wait();
    }
}

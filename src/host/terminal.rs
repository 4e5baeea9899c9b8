//! The terminal that an engine shares with a line editor: the status line, which tells how a long
//! query is doing, and the text that was typed or pasted ahead.
//!
//! Invariant: the status line is drawn only on an empty line, and erased before anything else uses
//! the terminal.

use std::collections::VecDeque;
use std::fmt;
use std::io::{self, Read, Write};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::{Interrupt, platform};

/// Clones share one terminal.
#[derive(Clone, Default)]
pub struct Terminal(Arc<Shared>);

#[derive(Default)]
struct Shared {
    shows_status: AtomicBool,
    mid_line: AtomicBool,
    /// Set by any use of the terminal, so that the status line does not flicker among steady output.
    busy: AtomicBool,
    interrupt: Interrupt,
    /// What the line editor read beyond the line that it was asked for. It comes before the keyboard.
    type_ahead: Mutex<VecDeque<u8>>,
}

const ERASE_LINE: &str = "\r\x1b[K";
const CTRL_D: u8 = 4;

fn draw(bytes: impl AsRef<[u8]>) {
    // If the terminal has gone, the program's own next write will report it.
    let _ = io::stderr().write_all(bytes.as_ref());
}

impl Terminal {
    /// Draws the status line, unless the terminal is in use.
    pub fn show_status(&self, text: &str) {
        if !self.0.busy.swap(false, Relaxed) && !self.0.mid_line.load(Relaxed) {
            self.0.shows_status.store(true, Relaxed);
            draw(format!("{ERASE_LINE}{text}"));
        }
    }

    /// Erases the status line.
    pub fn clear_status(&self) {
        self.0.busy.store(true, Relaxed);
        if self.0.shows_status.swap(false, Relaxed) {
            draw(ERASE_LINE);
        }
    }

    /// The flag for Ctrl-C to raise. It also ends a wait for input.
    pub(crate) fn interrupt(&self) -> Interrupt {
        self.0.interrupt.clone()
    }

    /// Notes that someone else has left the cursor at the start of a line.
    pub fn at_line_start(&self) {
        self.0.mid_line.store(false, Relaxed);
    }

    fn type_ahead(&self) -> MutexGuard<'_, VecDeque<u8>> {
        self.0.type_ahead.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Puts text back, to be read before anything else.
    pub fn unread(&self, text: &str) {
        let mut queue = self.type_ahead();
        text.bytes().rev().for_each(|byte| queue.push_front(byte));
    }

    /// Takes what was typed ahead, up to and with the first line feed or Ctrl-D.
    pub fn take_typed_line(&self) -> Vec<u8> {
        let mut queue = self.type_ahead();
        let end = queue.iter().position(|&byte| byte == b'\n' || byte == CTRL_D);
        let length = end.map_or(queue.len(), |at| at + 1);
        queue.drain(..length).collect()
    }

    /// Drops what was typed ahead, as the terminal's driver does at Ctrl-C.
    pub fn discard_type_ahead(&self) {
        self.type_ahead().clear();
    }

    /// Reads as the terminal's driver would: at most a line, which is echoed, or nothing at Ctrl-D.
    fn read_type_ahead(&self, buffer: &mut [u8]) -> Option<usize> {
        let mut line = Some(self.take_typed_line()).filter(|line| !line.is_empty())?;
        let mut queue = self.type_ahead();
        line.drain(buffer.len().min(line.len())..).rev().for_each(|byte| queue.push_front(byte));
        line.pop_if(|byte| *byte == CTRL_D);
        buffer[..line.len()].copy_from_slice(&line);
        draw(&line);
        Some(line.len())
    }

    /// The next byte that was typed ahead, unless it starts a line of text, which is kept for whoever
    /// reads a line next: a pasted query must not be taken for the keys that ask for more answers.
    fn take_typed_key(&self) -> Option<u8> {
        let mut queue = self.type_ahead();
        let is_text = queue.iter().position(|&byte| byte == b'\n').is_some_and(|length| length > 1);
        if is_text { None } else { queue.pop_front() }
    }
}

/// Standard output or standard error. It erases the status line, if there is one, before it writes.
pub struct StandardOutput<T>(pub T, pub Option<Terminal>);

impl<T: Write> Write for StandardOutput<T> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let Some(terminal) = &self.1 else { return self.0.write(bytes) };
        terminal.clear_status();
        let written = self.0.write(bytes)?;
        if let Some(&last) = bytes[..written].last() {
            terminal.0.mid_line.store(last != b'\n', Relaxed);
        }
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// Why reading stopped: the user pressed Ctrl-C instead of typing.
#[derive(Debug)]
pub struct InputCancelled;

impl fmt::Display for InputCancelled {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("interrupted while waiting for input")
    }
}

impl std::error::Error for InputCancelled {}

pub struct StandardInput {
    terminal: Option<Terminal>,
    typed: platform::TypedLines,
    /// What is read if there is no terminal.
    plain: platform::Stdin,
}

impl StandardInput {
    pub fn new(terminal: Option<Terminal>) -> StandardInput {
        StandardInput { terminal, typed: Default::default(), plain: Default::default() }
    }
}

impl Read for StandardInput {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Some(terminal) = &self.terminal else { return self.plain.read(buffer) };
        terminal.clear_status();
        let read = terminal.read_type_ahead(buffer).map_or_else(|| self.typed.read(buffer), Ok);
        if read.is_err() && terminal.0.interrupt.take() {
            // Ctrl-C drops the line that was being typed.
            self.typed = Default::default();
            return Err(io::Error::other(InputCancelled));
        }
        let length = read?;
        if length == 0 && terminal.0.mid_line.load(Relaxed) {
            // Ctrl-D, unlike Enter, leaves the cursor after the prompt.
            draw("\n");
        }
        terminal.at_line_start();
        Ok(length)
    }
}

/// The terminal, while it passes on each key at once, Ctrl-C too, without echo.
pub struct Keyboard {
    terminal: Option<Terminal>,
    keys: platform::Keys,
}

impl Keyboard {
    pub fn new(terminal: Option<Terminal>) -> io::Result<Keyboard> {
        Ok(Keyboard { terminal, keys: platform::Keys::new()? })
    }
}

impl Read for Keyboard {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.terminal.iter().for_each(Terminal::clear_status);
        match self.terminal.as_ref().and_then(Terminal::take_typed_key) {
            Some(byte) => [byte].as_slice().read(buffer),
            None => self.keys.read(buffer),
        }
    }
}

/// Waits for one character from [`Host::keyboard`](super::Host::keyboard). `None` when input has
/// ended, or when `keep_waiting`, which is asked between the slices of the wait, says no.
pub fn read_key(
    keyboard: &mut dyn Read,
    mut keep_waiting: impl FnMut() -> bool,
) -> io::Result<Option<char>> {
    let (mut bytes, mut byte) = (Vec::new(), [0]);
    while bytes.is_empty() || str::from_utf8(&bytes).is_err_and(|it| it.error_len().is_none()) {
        match keyboard.read(&mut byte) {
            Ok(0) => break,
            Ok(_) => bytes.extend(byte),
            Err(error) if error.kind() != io::ErrorKind::Interrupted => return Err(error),
            Err(_) if keep_waiting() => {}
            Err(_) => return Ok(None),
        }
    }
    Ok(String::from_utf8_lossy(&bytes).chars().next())
}

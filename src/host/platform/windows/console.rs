//! The console, which gives events where a POSIX terminal gives bytes.
//!
//! Lines are put together here, key by key. The console could do that, but its read cannot be given
//! up at a time limit or at Ctrl-C, and would then take the line that was meant for the prompt.

use std::collections::VecDeque;
use std::io::{self, Read, Write};

use crossterm::event::{self, Event, KeyCode, KeyEventKind, KeyModifiers};
use crossterm::terminal;
use winsafe::{HSTD, co};

use crate::host::WAIT_SLICE;

const CTRL_D: char = '\x04';
const CTRL_Z: char = '\x1a';
const BACKSPACE: char = '\x08';
const ESCAPE: char = '\x1b';

/// Rust also counts the pipes of MSYS and Cygwin as terminals, but no events come from those.
pub fn input_is_terminal() -> bool {
    HSTD::GetStdHandle(co::STD_HANDLE::INPUT).is_ok_and(|mut it| it.leak().GetConsoleMode().is_ok())
}

pub fn terminal_size() -> Option<(u16, u16)> {
    terminal::size().ok().map(|(columns, rows)| (rows, columns))
}

/// The character of the next key that has one.
fn next_key() -> io::Result<char> {
    while event::poll(WAIT_SLICE)? {
        let Event::Key(key) = event::read()? else { continue };
        // AltGr counts as Ctrl and Alt together, and makes plain characters.
        let is_control = key.modifiers - KeyModifiers::SHIFT == KeyModifiers::CONTROL;
        return Ok(match key.code {
            _ if key.kind == KeyEventKind::Release => continue,
            KeyCode::Char(c) if is_control && c.is_ascii_alphabetic() => char::from(c as u8 & 0x1f),
            KeyCode::Char(c) => c,
            KeyCode::Enter => '\n',
            KeyCode::Tab => '\t',
            KeyCode::Backspace => BACKSPACE,
            KeyCode::Esc => ESCAPE,
            _ => continue,
        });
    }
    Err(io::ErrorKind::Interrupted.into())
}

/// While this lives, the console passes on each key at once, Ctrl-C too, without echo.
pub struct Keys(VecDeque<u8>);

impl Keys {
    pub fn new() -> io::Result<Keys> {
        terminal::enable_raw_mode().map(|()| Keys(VecDeque::new()))
    }
}

impl Read for Keys {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.0.is_empty() {
            self.0.extend(next_key()?.to_string().bytes());
        }
        self.0.read(buffer)
    }
}

impl Drop for Keys {
    fn drop(&mut self) {
        // This fails only if the console has gone.
        let _ = terminal::disable_raw_mode();
    }
}

/// Lines that are echoed, and can be corrected until Enter. Ctrl-D or Ctrl-Z ends the input.
#[derive(Default)]
pub struct TypedLines {
    typed: String,
    entered: VecDeque<u8>,
}

impl TypedLines {
    fn edit_line(&mut self) -> io::Result<String> {
        while !self.typed.ends_with('\n') {
            match next_key()? {
                CTRL_D | CTRL_Z => break,
                BACKSPACE if self.typed.pop().is_some() => write!(io::stderr(), "\x08 \x08")?,
                BACKSPACE | ESCAPE => {}
                key => {
                    self.typed.push(key);
                    write!(io::stderr(), "{key}")?;
                }
            }
        }
        Ok(std::mem::take(&mut self.typed))
    }
}

impl Read for TypedLines {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.entered.is_empty() {
            self.entered = self.edit_line()?.into_bytes().into();
        }
        self.entered.read(buffer)
    }
}

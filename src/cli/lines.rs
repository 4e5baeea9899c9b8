//! Reads edited lines from the terminal, without losing the text that arrives with them.
//!
//! The line editor reads in blocks, and drops what follows the Enter that ends a line. Its feature
//! `buffer-redux` would keep that for its own next line, but a program's `read/1` or `[user]` must
//! get it too. So Enter does not end the editing at once. It tells the terminal to report the end of
//! input instead of waiting, and the keys that the editor still delivers are collected as type-ahead.

use std::io::{self, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use hornbill::tooling::toplevel::Terminal;
use rustyline::error::ReadlineError;
use rustyline::history::FileHistory;
use rustyline::{
    Cmd, ConditionalEventHandler, Config, Editor, Event, EventContext, EventHandler, Helper,
    KeyCode, KeyEvent, Modifiers, Movement, RepeatCount,
};

pub struct LineReader<H: Helper> {
    pub editor: Editor<H, FileHistory>,
    pub entered: Entered,
    terminal: Terminal,
}

/// Once Enter has been pressed: the line, and what came after it. Clones share them.
#[derive(Clone, Default)]
pub struct Entered(Arc<Mutex<Option<(String, String)>>>);

impl Entered {
    fn get(&self) -> MutexGuard<'_, Option<(String, String)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Whether the editor is drawing a line for the last time.
    pub fn is_set(&self) -> bool {
        self.get().is_some()
    }
}

/// The character that the terminal sent for a key, if it is one of a text or is Ctrl-C or Ctrl-D.
fn character(key: KeyEvent) -> Option<char> {
    match key {
        KeyEvent(KeyCode::Char(c), Modifiers::NONE) => Some(c),
        KeyEvent(KeyCode::Enter, Modifiers::NONE) => Some('\n'),
        KeyEvent(KeyCode::Tab, Modifiers::NONE) => Some('\t'),
        KeyEvent(KeyCode::Backspace, Modifiers::NONE) => Some('\x08'),
        KeyEvent(KeyCode::Char('J' | 'M'), Modifiers::CTRL) => Some('\n'),
        KeyEvent(KeyCode::Char('C'), Modifiers::CTRL) => Some('\x03'),
        KeyEvent(KeyCode::Char('D'), Modifiers::CTRL) => Some('\x04'),
        _ => None,
    }
}

/// Makes reading the terminal give nothing when nothing has arrived. The editor restores the mode.
#[cfg(unix)]
fn stop_waiting_for_keys() -> io::Result<()> {
    use nix::sys::termios::{SetArg, SpecialCharacterIndices, tcgetattr, tcsetattr};
    let mut mode = tcgetattr(io::stdin())?;
    mode.control_chars[SpecialCharacterIndices::VMIN as usize] = 0;
    Ok(tcsetattr(io::stdin(), SetArg::TCSANOW, &mode)?)
}

/// Elsewhere the editor takes one key at a time, and loses none.
#[cfg(not(unix))]
fn stop_waiting_for_keys() -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

impl ConditionalEventHandler for Entered {
    fn handle(&self, event: &Event, _: RepeatCount, _: bool, at: &EventContext) -> Option<Cmd> {
        let typed = character(*event.get(0)?);
        let mut entered = self.get();
        if let Some((_, ahead)) = &mut *entered {
            match typed {
                Some('\x03') => ahead.clear(),
                Some('\x08') => _ = ahead.pop(),
                _ => ahead.extend(typed),
            }
            return Some(Cmd::Noop);
        }
        if typed != Some('\n') || stop_waiting_for_keys().is_err() {
            return None;
        }
        *entered = Some((at.line().to_owned(), String::new()));
        // Either command draws the line again, and leaves the cursor after it.
        Some(if at.pos() < at.line().len() {
            Cmd::Move(Movement::EndOfBuffer)
        } else {
            Cmd::Repaint
        })
    }
}

impl<H: Helper> LineReader<H> {
    pub fn new(config: Config, terminal: Terminal) -> rustyline::Result<LineReader<H>> {
        let (mut editor, entered) = (Editor::with_config(config)?, Entered::default());
        editor.bind_sequence(Event::Any, EventHandler::Conditional(Box::new(entered.clone())));
        Ok(LineReader { editor, entered, terminal })
    }

    /// The next line, without its end. One that was recalled or pasted whole may hold line feeds.
    pub fn read(&mut self, prompt: &str) -> rustyline::Result<String> {
        let ahead = String::from_utf8_lossy(&self.terminal.take_typed_line()).into_owned();
        if let Some(line) = ahead.strip_suffix(['\n', '\x04']) {
            writeln!(io::stdout(), "{prompt}{line}")?;
            return if ahead == "\x04" { Err(ReadlineError::Eof) } else { Ok(line.to_owned()) };
        }
        let read = self.editor.readline_with_initial(prompt, (&ahead, ""));
        let Some((line, ahead)) = self.entered.get().take() else { return read };
        self.terminal.unread(&ahead);
        Ok(line)
    }

    /// Gives back the part of what [`read`](Self::read) returned that is meant for a later reader.
    pub fn unread(&self, lines: &str) {
        self.terminal.unread(lines);
    }
}

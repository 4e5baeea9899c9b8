//! Reading and writing one character or byte at a time, and the terminal.

use super::{Input, Output, strict_text};
use crate::builtins::Argument;
use crate::error::{Error, Result};
use crate::host;
use crate::machine::Machine;
use crate::stream::{ReadStreams, Role, StreamId, reason};
use crate::term::{Number, Term, atoms};

/// A character code, or a text of one character.
#[derive(Clone, Copy)]
pub struct Character(pub char);

impl Argument for Character {
    #[inline]
    fn take(m: &Machine, term: Term) -> Result<Character> {
        let found = match term.as_small() {
            Some(code) => u32::try_from(code).ok().and_then(char::from_u32),
            None if term.is_text_atom() => m.heap.as_name(term).and_then(|name| name.parse().ok()),
            None => strict_text(m, term).ok().and_then(|text| text.parse().ok()),
        };
        found.map(Character).ok_or_else(|| Error::expected("character", term))
    }
}

/// Unifies `term` with what was read, and complains if no input at all could have matched.
fn unify_read(m: &mut Machine, term: Term, read: Term) -> Result<bool> {
    if m.unify(term, read)? {
        return Ok(true);
    }
    if term == Term::small(-1) || term == atoms::END_OF_FILE.into() {
        return Ok(false);
    }
    Character::take(m, term).map(|_| false)
}

fn unify_char(m: &mut Machine, term: Term, found: Option<char>) -> Result<bool> {
    let read = found.map_or(atoms::END_OF_FILE.into(), |character| m.heap.character(character));
    unify_read(m, term, read)
}

fn unify_code(m: &mut Machine, term: Term, found: Option<char>) -> Result<bool> {
    unify_read(m, term, found.map_or(Term::small(-1), Term::code))
}

fn unify_byte(m: &mut Machine, term: Term, found: Option<u8>) -> Result<bool> {
    if !term.is_var() && !term.as_small().is_some_and(|value| (-1..=255).contains(&value)) {
        return Err(Error::type_error("in_byte", term));
    }
    m.unify(term, Term::small(found.map_or(-1, i64::from)))
}

/// Refuses a text file in which a byte may be part of a character, and in ISO mode any text stream.
fn require_bytes(m: &Machine, id: StreamId, action: &'static str) -> Result<()> {
    let stream = m.env.streams.get(id)?;
    let is_strict = m.env.arith.flags.iso && !stream.is_binary;
    if is_strict || stream.file_name.is_some() && stream.encoding().is_unicode() {
        return Err(Error::permission(action, "text_stream", stream.term()));
    }
    Ok(())
}

/// Consumes the input before the first character that `stops`.
fn skip_until(m: &mut Machine, Input(id): Input, stops: impl Fn(char) -> bool) -> Result<()> {
    loop {
        let text = m.env.streams.text(id);
        let stop = text.find(&stops);
        m.env.streams.consume(id, stop.unwrap_or(text.len()));
        if stop.is_some() || !m.fill(id)? {
            return Ok(());
        }
        m.poll()?;
    }
}

fn read_key(m: &mut Machine) -> Result<Option<char>> {
    const CTRL_C: char = '\x03';
    const CTRL_D: char = '\x04';
    let id = m.env.streams.role(Role::UserInput);
    let has_keys = m.env.streams.get(id)?.is_terminal && m.env.host.may_block();
    if id != StreamId::STANDARD_INPUT || !has_keys {
        let line = m.read_line(id)?;
        return Ok(line.map(|line| line.trim_start().chars().next().unwrap_or('\n')));
    }
    ttyflush(m)?;
    let mut polled = Ok(());
    let key = m.env.host.keyboard().and_then(|mut keyboard| {
        host::read_key(&mut *keyboard, || {
            polled = m.poll();
            polled.is_ok()
        })
    });
    polled?;
    let key =
        key.map_err(|error| Error::formal("system_error", vec![]).with_message(reason(&error)))?;
    if key == Some(CTRL_C) {
        m.env.interrupt.raise();
        m.poll()?;
    }
    Ok(key.filter(|&key| key != CTRL_D))
}

builtins! {
    /// nl is det.
    /// As nl/1, on the current output.
    fn nl(m: &mut Machine) -> Result<bool> {
        nl_to(m, Output::current(m))
    }

    /// nl(+Stream) is det.
    /// Ends the line.
    fn nl_to(m: &mut Machine, stream: Output) -> Result<bool> {
        m.env.streams.write(stream.0, "\n").map(|()| true)
    }

    /// put_char(+Char) is det.
    /// As put_char/2, on the current output.
    fn put_char(m: &mut Machine, character: Character) -> Result<bool> {
        put_char_to(m, Output::current(m), character)
    }

    /// put_char(+Stream, +Char) is det.
    /// Writes one character.
    fn put_char_to(m: &mut Machine, stream: Output, character: Character) -> Result<bool> {
        m.env.streams.write(stream.0, character.0.encode_utf8(&mut [0; 4])).map(|()| true)
    }

    /// put_code(+Code) is det.
    /// As put_code/2, on the current output.
    fn put_code(m: &mut Machine, code: Character) -> Result<bool> {
        put_code_to(m, Output::current(m), code)
    }

    /// put_code(+Stream, +Code) is det.
    /// Writes the character with this code.
    fn put_code_to(m: &mut Machine, stream: Output, code: Character) -> Result<bool> {
        put_char_to(m, stream, code)
    }

    /// put(+Char) is det.
    /// As put/2, on the current output.
    fn put(m: &mut Machine, character: Character) -> Result<bool> {
        put_to(m, Output::current(m), character)
    }

    /// put(+Stream, +Char) is det.
    /// Writes a character, given as such or by its code.
    fn put_to(m: &mut Machine, stream: Output, character: Character) -> Result<bool> {
        put_char_to(m, stream, character)
    }

    /// put_byte(+Byte) is det.
    /// As put_byte/2, on the current output.
    fn put_byte(m: &mut Machine, byte: Term) -> Result<bool> {
        put_byte_to(m, Output::current(m), byte)
    }

    /// put_byte(+Stream, +Byte) is det.
    /// Writes a byte to a binary stream.
    fn put_byte_to(m: &mut Machine, stream: Output, byte: Term) -> Result<bool> {
        let value = byte.as_small().and_then(|value| u8::try_from(value).ok());
        let value = value.ok_or_else(|| Error::expected("byte", byte))?;
        require_bytes(m, stream.0, "output")?;
        m.env.streams.write_byte(stream.0, value).map(|()| true)
    }

    /// tab(+Count) is det.
    /// As tab/2, on the current output.
    fn tab(m: &mut Machine, count: Term) -> Result<bool> {
        tab_to(m, Output::current(m), count)
    }

    /// tab(+Stream, +Count) is det.
    /// Writes Count spaces. Count may be an expression.
    fn tab_to(m: &mut Machine, stream: Output, count: Term) -> Result<bool> {
        const SPACES: &str = "                                                                ";
        let mut left = match m.env.arith.eval(&m.exec.heap, count)? {
            Number::Int(value) => usize::try_from(value.max(0)).unwrap_or(usize::MAX),
            _ => return Err(Error::type_error("integer_expression", count)),
        };
        m.heap.afford(left)?;
        while left > 0 {
            let now = left.min(SPACES.len());
            m.env.streams.write(stream.0, &SPACES[..now])?;
            left -= now;
        }
        Ok(true)
    }

    /// flush_output is det.
    /// As flush_output/1, on the current output.
    fn flush_output(m: &mut Machine) -> Result<bool> {
        flush_output_to(m, Output::current(m))
    }

    /// flush_output(+Stream) is det.
    /// Hands what is buffered to the file or device.
    fn flush_output_to(m: &mut Machine, stream: Output) -> Result<bool> {
        m.env.streams.flush(stream.0).map(|()| true)
    }

    /// get_char(-Char) is semidet.
    /// As get_char/2, on the current input.
    fn get_char(m: &mut Machine, character: Term) -> Result<bool> {
        get_char_from(m, Input::current(m), character)
    }

    /// get_char(+Stream, -Char) is semidet.
    /// Reads a character, or end_of_file.
    fn get_char_from(m: &mut Machine, stream: Input, character: Term) -> Result<bool> {
        let found = m.read_char(stream.0)?;
        unify_char(m, character, found)
    }

    /// peek_char(-Char) is semidet.
    /// As peek_char/2, on the current input.
    fn peek_char(m: &mut Machine, character: Term) -> Result<bool> {
        peek_char_from(m, Input::current(m), character)
    }

    /// peek_char(+Stream, -Char) is semidet.
    /// Char is the next character, or end_of_file. It stays unread.
    fn peek_char_from(m: &mut Machine, stream: Input, character: Term) -> Result<bool> {
        let found = m.peek_char(stream.0)?;
        unify_char(m, character, found)
    }

    /// get_code(-Code) is semidet.
    /// As get_code/2, on the current input.
    fn get_code(m: &mut Machine, code: Term) -> Result<bool> {
        get_code_from(m, Input::current(m), code)
    }

    /// get_code(+Stream, -Code) is semidet.
    /// Reads a character's code, or -1 at the end.
    fn get_code_from(m: &mut Machine, stream: Input, code: Term) -> Result<bool> {
        let found = m.read_char(stream.0)?;
        unify_code(m, code, found)
    }

    /// peek_code(-Code) is semidet.
    /// As peek_code/2, on the current input.
    fn peek_code(m: &mut Machine, code: Term) -> Result<bool> {
        peek_code_from(m, Input::current(m), code)
    }

    /// peek_code(+Stream, -Code) is semidet.
    /// Code is the next character's code, or -1. It stays unread.
    fn peek_code_from(m: &mut Machine, stream: Input, code: Term) -> Result<bool> {
        let found = m.peek_char(stream.0)?;
        unify_code(m, code, found)
    }

    /// get0(-Code) is semidet.
    /// As get0/2, on the current input.
    fn get0(m: &mut Machine, code: Term) -> Result<bool> {
        get0_from(m, Input::current(m), code)
    }

    /// get0(+Stream, -Code) is semidet.
    /// The old name of get_code/2.
    fn get0_from(m: &mut Machine, stream: Input, code: Term) -> Result<bool> {
        get_code_from(m, stream, code)
    }

    /// get(-Code) is semidet.
    /// As get/2, on the current input.
    fn get(m: &mut Machine, code: Term) -> Result<bool> {
        get_from(m, Input::current(m), code)
    }

    /// get(+Stream, -Code) is semidet.
    /// Reads the code of the next character that is not blank, or -1 at the end.
    fn get_from(m: &mut Machine, stream: Input, code: Term) -> Result<bool> {
        skip_until(m, stream, |character| !character.is_whitespace())?;
        get_code_from(m, stream, code)
    }

    /// get_byte(-Byte) is semidet.
    /// As get_byte/2, on the current input.
    fn get_byte(m: &mut Machine, byte: Term) -> Result<bool> {
        get_byte_from(m, Input::current(m), byte)
    }

    /// get_byte(+Stream, -Byte) is semidet.
    /// Reads a byte from a binary stream, or -1 at the end.
    fn get_byte_from(m: &mut Machine, stream: Input, byte: Term) -> Result<bool> {
        require_bytes(m, stream.0, "input")?;
        let found = m.read_byte(stream.0)?;
        unify_byte(m, byte, found)
    }

    /// peek_byte(-Byte) is semidet.
    /// As peek_byte/2, on the current input.
    fn peek_byte(m: &mut Machine, byte: Term) -> Result<bool> {
        peek_byte_from(m, Input::current(m), byte)
    }

    /// peek_byte(+Stream, -Byte) is semidet.
    /// Byte is the next byte of a binary stream, or -1. It stays unread.
    fn peek_byte_from(m: &mut Machine, stream: Input, byte: Term) -> Result<bool> {
        require_bytes(m, stream.0, "input")?;
        let found = m.peek_byte(stream.0)?;
        unify_byte(m, byte, found)
    }

    /// skip(+Char) is det.
    /// As skip/2, on the current input.
    fn skip(m: &mut Machine, last: Character) -> Result<bool> {
        skip_from(m, Input::current(m), last)
    }

    /// skip(+Stream, +Char) is det.
    /// Reads up to and including the next Char, or to the end.
    fn skip_from(m: &mut Machine, stream: Input, last: Character) -> Result<bool> {
        skip_until(m, stream, |character| character == last.0)?;
        m.read_char(stream.0).map(|_| true)
    }

    /// at_end_of_stream is semidet.
    /// As at_end_of_stream/1, on the current input.
    fn at_end_of_stream(m: &mut Machine) -> Result<bool> {
        at_end_of_stream_from(m, Input::current(m))
    }

    /// at_end_of_stream(+Stream) is semidet.
    /// Nothing is left to read. It waits for input if it must.
    fn at_end_of_stream_from(m: &mut Machine, stream: Input) -> Result<bool> {
        m.at_end(stream.0)
    }

    /// get_single_char(-Code) is semidet.
    /// Waits for one key. Without a terminal, reads a line and gives its first character.
    fn get_single_char(m: &mut Machine, code: Term) -> Result<bool> {
        let key = read_key(m)?;
        unify_code(m, code, key)
    }

    /// ttyflush is det.
    /// Flushes user_output.
    fn ttyflush(m: &mut Machine) -> Result<bool> {
        m.env.streams.flush(m.env.streams.role(Role::UserOutput)).map(|()| true)
    }

    /// tty_size(-Rows, -Columns) is det.
    /// The size of the terminal. Raises a system error if output does not go to one.
    fn tty_size(m: &mut Machine, rows: Term, columns: Term) -> Result<bool> {
        let missing = || Error::formal("system_error", vec![]).with_message("Not a terminal");
        let (height, width) = m.env.host.terminal_size().ok_or_else(missing)?;
        let (height, width) = (Term::count(height.into()), Term::count(width.into()));
        Ok(m.unify(rows, height)? && m.unify(columns, width)?)
    }

    /// tty_goto(+X, +Y) is det.
    /// Moves the cursor to column X of row Y, counting from 0.
    fn tty_goto(m: &mut Machine, x: i64, y: i64) -> Result<bool> {
        m.print(&format!("\x1b[{};{}H", y.saturating_add(1), x.saturating_add(1))).map(|()| true)
    }

    /// prompt(-Old, +New) is det.
    /// Sets the text that is shown when a program reads from the terminal.
    fn prompt(m: &mut Machine, old: Term, new: Term) -> Result<bool> {
        if !m.unify_new_atom(old, &m.env.streams.prompt.clone())? {
            return Ok(false);
        }
        m.env.streams.prompt = strict_text(m, new)?;
        Ok(true)
    }

    /// prompt1(+Prompt) is det.
    /// Sets the prompt for the next line only.
    fn prompt1(m: &mut Machine, text: Term) -> Result<bool> {
        m.env.streams.first_prompt = Some(strict_text(m, text)?);
        Ok(true)
    }
}

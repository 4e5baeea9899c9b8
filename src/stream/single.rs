//! One open stream: its device, its settings and its buffers.

use std::io::{self, Read, Seek, SeekFrom, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::input::Input;
use super::{Encoding, Position};
use crate::error::{Error, Result};
use crate::host::{File, OpenMode, Process, posix_wording};
use crate::term::{Atom, Term};

const BUFFER_SIZE: usize = 32 << 10;

pub(super) enum Device {
    File(Box<dyn File>),
    Reader(Box<dyn Read + Send>),
    Writer(Box<dyn Write + Send>),
    Command(Box<dyn Process>),
    /// Output that stays in the buffer until it is taken.
    Memory,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Buffering {
    Full,
    Line,
    None,
}

/// What reading does once the end has been handed to the program.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum EofAction {
    Code,
    Error,
    Reset,
}

/// How much output a memory stream keeps.
#[derive(Clone, Copy)]
pub struct Capacity {
    pub bytes: usize,
    /// Whether writing more aborts the query. In any case the excess is dropped.
    pub aborts: bool,
}

/// What writing does with a character that the encoding lacks.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Unencodable {
    Error,
    /// Writes `\xE9\`.
    Prolog,
    /// Writes `\u00E9`.
    Unicode,
    /// Writes `&#233;`.
    Xml,
}

pub struct Stream {
    pub(super) atom: Atom,
    pub(super) serial: u64,
    pub(super) device: Device,
    /// What it counts for: the text that it reads from memory, or its buffer of output.
    pub(super) held_bytes: usize,
    pub(super) input: Input,
    pub(super) output: Vec<u8>,
    pub(super) encoding: Encoding,
    pub mode: OpenMode,
    pub position: Position,
    pub file_name: Option<String>,
    pub is_binary: bool,
    pub is_terminal: bool,
    pub has_byte_order_mark: bool,
    /// Input reads CR LF as a line feed; output writes a line feed as CR LF.
    pub uses_crlf: bool,
    pub buffering: Buffering,
    /// Full buffering holds back this many bytes of output.
    pub buffer_size: usize,
    pub eof_action: EofAction,
    pub capacity: Option<Capacity>,
    /// Output beyond the capacity has been dropped.
    pub is_truncated: bool,
    /// How long a read may wait for more input.
    pub timeout: Option<std::time::Duration>,
    pub unencodable: Unencodable,
    pub ignores_write_errors: bool,
    /// The property `close_on_abort`. As in SWI-Prolog 9, `abort/0` leaves the stream open even so.
    pub closes_on_abort: bool,
    /// The pinned blob of its locale, if it does not follow the current one.
    pub locale: Option<Atom>,
    /// The last byte of the output that has left the buffer.
    last_flushed: Option<u8>,
    /// The latest text that was written with `uses_crlf` ended in a carriage return.
    follows_cr: bool,
}

/// The system's words for an error, without its number.
pub fn reason(error: &io::Error) -> String {
    let text = posix_wording(error).map_or_else(|| error.to_string(), str::to_owned);
    text.split(" (os error").next().unwrap_or_default().to_owned()
}

/// Runs a device's code, which may be the embedding program's and must not unwind the machine.
pub(super) fn guarded<T>(operation: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
    let outcome = catch_unwind(AssertUnwindSafe(operation));
    outcome.unwrap_or_else(|_| Err(io::Error::other("The device panicked")))
}

impl Stream {
    pub(super) fn new(atom: Atom, serial: u64, device: Device, mode: OpenMode) -> Stream {
        Stream {
            atom,
            serial,
            device,
            held_bytes: 0,
            input: Input::default(),
            output: Vec::new(),
            encoding: Encoding::Utf8,
            mode,
            position: Position::START,
            file_name: None,
            is_binary: false,
            is_terminal: false,
            has_byte_order_mark: false,
            uses_crlf: false,
            buffering: Buffering::Full,
            buffer_size: BUFFER_SIZE,
            eof_action: EofAction::Code,
            capacity: None,
            is_truncated: false,
            timeout: None,
            unencodable: Unencodable::Error,
            ignores_write_errors: false,
            closes_on_abort: false,
            locale: None,
            last_flushed: None,
            follows_cr: false,
        }
    }

    pub fn term(&self) -> Term {
        self.atom.into()
    }

    pub fn is_input(&self) -> bool {
        self.mode == OpenMode::Read
    }

    pub fn can_seek(&self) -> bool {
        matches!(self.device, Device::File(_))
    }

    /// A buffer that is flushed stays allocated. One that only grows is in use as far as it is filled.
    pub(super) fn output_bytes(&self) -> usize {
        self.output.len().max(self.output.capacity().min(2 * BUFFER_SIZE))
    }

    pub fn is_past_end(&self) -> bool {
        self.input.past_end
    }

    /// The last character written. One beyond ASCII is given as some letter.
    pub fn last_written(&self) -> Option<char> {
        let byte = self.output.last().copied().or(self.last_flushed)?;
        Some(if byte.is_ascii() { byte.into() } else { 'a' })
    }

    pub fn encoding(&self) -> Encoding {
        self.encoding
    }

    /// Applies to everything not yet consumed. A memory stream holds text, and stays as it is.
    pub fn set_encoding(&mut self, encoding: Encoding) {
        if !matches!(self.device, Device::Memory) {
            self.encoding = encoding;
            self.input.forget_text();
        }
    }

    pub fn set_binary(&mut self, is_binary: bool) {
        self.is_binary = is_binary;
        self.uses_crlf &= !is_binary;
        self.set_encoding(if is_binary { Encoding::Octet } else { Encoding::Utf8 });
    }

    #[cold]
    pub(super) fn fault(&self, action: &'static str, error: &io::Error) -> Error {
        if error.get_ref().is_some_and(|cause| cause.is::<crate::host::InputCancelled>()) {
            return Error::abort("$aborted");
        }
        Error::formal("io_error", vec![action.into(), self.atom.into()]).with_message(reason(error))
    }

    pub(super) fn read_device(&mut self) -> io::Result<()> {
        match &mut self.device {
            Device::File(file) => self.input.read_from(file),
            Device::Reader(reader) => self.input.read_from(reader),
            Device::Command(process) => self.input.read_from(process),
            Device::Writer(_) | Device::Memory => self.input.read_from(&mut io::empty()),
        }
    }

    /// Skips a byte-order mark, if the input starts with one, and takes on its encoding.
    pub fn read_byte_order_mark(&mut self) -> io::Result<()> {
        if self.input.bytes().is_empty() {
            self.read_device()?;
        }
        if let Some((encoding, length)) = Encoding::of_mark(self.input.bytes()) {
            self.input.skip_bytes(length);
            self.position.bytes += length as u64;
            self.has_byte_order_mark = true;
            self.encoding = encoding;
        }
        Ok(())
    }

    pub fn write_byte_order_mark(&mut self) {
        if self.encoding.is_unicode() {
            self.encoding.encode("\u{FEFF}", &mut self.output);
            self.position.bytes += self.encoding.byte_length("\u{FEFF}") as u64;
            self.has_byte_order_mark = true;
        }
    }

    /// The text with a carriage return before each line feed that has none.
    fn with_crlf(&mut self, text: &str) -> String {
        let mut lines = String::with_capacity(text.len());
        for character in text.chars() {
            lines.extend((character == '\n' && !self.follows_cr).then_some('\r'));
            lines.push(character);
            self.follows_cr = character == '\r';
        }
        lines
    }

    #[inline]
    pub(super) fn write(&mut self, text: &str, memory_limit: usize) -> Result<()> {
        let before = self.output.len();
        let is_encoded = if self.uses_crlf {
            let text = self.with_crlf(text);
            self.encoding.encode(&text, &mut self.output)
        } else {
            self.encoding.encode(text, &mut self.output)
        };
        if !is_encoded && self.unencodable != Unencodable::Error {
            self.output.truncate(before);
            return self.write_escaped(text, memory_limit);
        }
        self.position.bytes += (self.output.len() - before) as u64;
        if !is_encoded {
            return Err(
                self.fault("write", &io::Error::other("Encoding cannot represent character"))
            );
        }
        self.position.advance(text);
        self.flush_if_due(text.as_bytes(), memory_limit)
    }

    #[cold]
    fn write_escaped(&mut self, text: &str, memory_limit: usize) -> Result<()> {
        let escape = |character: char| match (character as u32, self.unencodable) {
            _ if self.encoding.can_encode(character) => character.to_string(),
            (code, Unencodable::Xml) => format!("&#{code};"),
            (code @ ..=0xFFFF, Unencodable::Unicode) => format!("\\u{code:04X}"),
            (code, Unencodable::Unicode) => format!("\\U{code:08X}"),
            (code, _) => format!("\\x{code:X}\\"),
        };
        let escaped: String = text.chars().map(escape).collect();
        self.write(&escaped, memory_limit)
    }

    pub(super) fn write_byte(&mut self, byte: u8, memory_limit: usize) -> Result<()> {
        self.output.push(byte);
        self.count_byte(byte);
        self.flush_if_due(&[byte], memory_limit)
    }

    pub(super) fn count_byte(&mut self, byte: u8) {
        self.position.advance(char::from(byte).encode_utf8(&mut [0; 4]));
        self.position.bytes += 1;
    }

    #[inline]
    fn flush_if_due(&mut self, written: &[u8], memory_limit: usize) -> Result<()> {
        let is_due = match self.buffering {
            Buffering::Full => false,
            Buffering::Line => written.contains(&b'\n'),
            Buffering::None => true,
        };
        if !is_due && self.output.len() < self.buffer_size.min(memory_limit) {
            return Ok(());
        }
        if let Some(Capacity { bytes, aborts }) = self.capacity
            && self.output.len() > bytes
        {
            let starts_character = |&at: &usize| self.output[at] & 0xc0 != 0x80;
            self.output.truncate((0..=bytes).rfind(starts_character).unwrap_or(0));
            self.is_truncated = true;
            return if aborts { Err(Error::abort("output_limit_exceeded")) } else { Ok(()) };
        }
        if matches!(self.device, Device::Memory) && self.output.len() > memory_limit {
            // The text is dropped, or a program that ignores the error could add to it for ever.
            self.output.truncate(self.output.len().saturating_sub(written.len()));
            return Err(Error::out_of_memory());
        }
        self.flush()
    }

    /// Hands the buffer to the device. What the device refuses is dropped, and reported once.
    pub fn flush(&mut self) -> Result<()> {
        let device: &mut dyn Write = match &mut self.device {
            _ if self.output.is_empty() => return Ok(()),
            Device::File(file) => file,
            Device::Writer(writer) => writer,
            Device::Command(process) => process,
            Device::Reader(_) | Device::Memory => return Ok(()),
        };
        let result = guarded(|| device.write_all(&self.output).and_then(|()| device.flush()));
        self.last_flushed = self.output.last().copied();
        self.output.clear();
        self.output.shrink_to(2 * BUFFER_SIZE);
        match result {
            Err(error) if !self.ignores_write_errors => Err(self.fault("write", &error)),
            _ => Ok(()),
        }
    }

    /// Takes an advisory lock on the file, without waiting. False if another process holds one.
    pub fn try_lock(&mut self, is_exclusive: bool) -> Result<bool> {
        self.file()?.try_lock(is_exclusive).map_err(|error| self.fault("lock", &error))
    }

    fn file(&mut self) -> Result<&mut dyn File> {
        self.flush()?;
        match &mut self.device {
            Device::File(file) => Ok(file.as_mut()),
            _ => Err(Error::permission("reposition", "stream", self.atom)),
        }
    }

    /// Moves to a byte offset and returns it. Lines and columns keep their counts.
    pub fn seek(&mut self, to: SeekFrom) -> Result<u64> {
        let unread = self.input.bytes().len() as i64;
        let to = match to {
            SeekFrom::Current(offset) => SeekFrom::Current(offset.saturating_sub(unread)),
            _ => to,
        };
        let offset = Seek::seek(self.file()?, to).map_err(|error| {
            Error::permission("reposition", "stream", self.atom).with_message(reason(&error))
        })?;
        self.input = Input::default();
        (self.position.bytes, self.position.chars) = (offset, offset);
        Ok(offset)
    }

    /// Cuts the file off where the stream stands.
    pub fn truncate(&mut self) -> Result<()> {
        let length = self.position.bytes;
        self.file()?.truncate(length).map_err(|error| self.fault("write", &error))
    }
}

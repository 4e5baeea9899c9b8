//! The table of open streams, with their aliases and roles.
//!
//! A stream's term is a blob atom that holds its [`StreamId`], pinned while the stream is open. The
//! three standard streams share one column, as they share a screen, and standard output is flushed
//! before standard input is read or standard error is written.
//!
//! Invariant: every role names an open stream, and the standard streams are never closed.

mod encoding;
mod input;
mod pair;
mod position;
mod reading;
mod single;
#[cfg(test)]
mod tests;

use std::io::{self, Cursor, Read, SeekFrom, Write};
use std::path::Path;
use std::rc::Rc;

pub use encoding::Encoding;
pub use pair::Pair;
pub use position::{Position, column_after};
pub use reading::{Pause, ReadStreams};
use single::Device;
pub use single::{Buffering, Capacity, EofAction, Stream, Unencodable, reason};

use crate::error::{Error, Result};
use crate::host::{Host, OpenMode, Standard};
use crate::term::{Atom, AtomTable, Term};

/// Names a stream. It is safe to keep: once the stream is closed, using it is an error.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct StreamId {
    slot: usize,
    serial: u64,
}

impl StreamId {
    pub const STANDARD_INPUT: StreamId = StreamId { slot: 0, serial: 0 };
    pub const STANDARD_OUTPUT: StreamId = StreamId { slot: 1, serial: 1 };
    pub const STANDARD_ERROR: StreamId = StreamId { slot: 2, serial: 2 };

    /// The file descriptor of a standard stream.
    pub fn descriptor(self) -> Option<usize> {
        (self.slot <= 2).then_some(self.slot)
    }

    fn is_console_output(self) -> bool {
        matches!(self.slot, 1 | 2)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Role {
    UserInput,
    UserOutput,
    UserError,
    /// The current input.
    Input,
    /// The current output.
    Output,
}

impl Role {
    pub const ALIASES: [(&str, Role); 5] = [
        ("user_input", Role::UserInput),
        ("user_output", Role::UserOutput),
        ("user_error", Role::UserError),
        ("current_input", Role::Input),
        ("current_output", Role::Output),
    ];

    fn named(alias: &str) -> Option<Role> {
        Role::ALIASES.iter().find(|(name, _)| *name == alias).map(|&(_, role)| role)
    }
}

/// The stream for each [`Role`].
pub type Roles = [StreamId; 5];

const FIRST_ROLES: Roles = [
    StreamId::STANDARD_INPUT,
    StreamId::STANDARD_OUTPUT,
    StreamId::STANDARD_ERROR,
    StreamId::STANDARD_INPUT,
    StreamId::STANDARD_OUTPUT,
];

/// What a stream and its first buffers are reckoned to take.
const STREAM_BYTES: usize = 512;
const ALIAS_BYTES: usize = 64;

pub struct Streams {
    slots: Vec<Option<Box<Stream>>>,
    free_slots: Vec<usize>,
    opened: u64,
    /// Roughly the memory that the open streams take, with their text and unflushed output.
    bytes: usize,
    roles: Roles,
    aliases: Vec<(String, StreamId)>,
    /// Streams that stand in for the standard ones, and like them are only flushed by `close`.
    adopted: Vec<StreamId>,
    console_column: u64,
    /// Shown when a terminal is read at the start of a line.
    pub prompt: String,
    /// Replaces the prompt once.
    pub first_prompt: Option<String>,
    /// The flag `encoding`: that of a text file for which none is given.
    pub default_encoding: Encoding,
    /// The most bytes that the streams may hold in memory.
    memory_limit: usize,
    pub pause: Pause,
}

impl Streams {
    pub fn new(host: &dyn Host, atoms: &mut AtomTable) -> Streams {
        let mut streams = Streams {
            slots: Vec::new(),
            free_slots: Vec::new(),
            opened: 0,
            bytes: 0,
            roles: FIRST_ROLES,
            aliases: Vec::new(),
            adopted: Vec::new(),
            console_column: 0,
            prompt: "|: ".into(),
            first_prompt: None,
            default_encoding: Encoding::Utf8,
            memory_limit: 1 << 30,
            pause: Pause::Never,
        };
        let (_, input) = streams.add(atoms, Device::Reader(host.standard_input()), OpenMode::Read);
        input.is_terminal = host.is_terminal(Standard::Input);
        input.eof_action = EofAction::Reset;
        input.uses_crlf = true;
        let (_, out) = streams.add(atoms, Device::Writer(host.standard_output()), OpenMode::Append);
        out.is_terminal = host.is_terminal(Standard::Output);
        out.buffering = if out.is_terminal { Buffering::Line } else { Buffering::Full };
        let (_, err) = streams.add(atoms, Device::Writer(host.standard_error()), OpenMode::Append);
        err.is_terminal = host.is_terminal(Standard::Error);
        err.buffering = Buffering::None;
        streams
    }

    fn add(
        &mut self,
        atoms: &mut AtomTable,
        to: Device,
        mode: OpenMode,
    ) -> (StreamId, &mut Stream) {
        let slot = self.free_slots.pop().unwrap_or_else(|| {
            self.slots.push(None);
            self.slots.len() - 1
        });
        let id = StreamId { slot, serial: self.opened };
        self.opened += 1;
        self.bytes += STREAM_BYTES;
        let atom = atoms.new_blob("stream", Rc::new(id));
        (id, self.slots[slot].insert(Box::new(Stream::new(atoms.pin(atom), id.serial, to, mode))))
    }

    /// Puts `reader` behind standard input, so that no program can reach the one it replaces.
    pub fn redirect_input(&mut self, reader: Box<dyn Read + Send>) {
        if let Ok(stream) = self.get_mut(StreamId::STANDARD_INPUT) {
            (stream.device, stream.is_terminal) = (Device::Reader(reader), false);
        }
    }

    /// As [`Streams::redirect_input`], for standard output or standard error.
    pub fn redirect_output(&mut self, standard: StreamId, writer: Box<dyn Write + Send>) {
        if let Ok(stream) = self.get_mut(standard) {
            (stream.device, stream.is_terminal) = (Device::Writer(writer), false);
        }
    }

    /// An input stream over `text`.
    pub fn open_text(&mut self, atoms: &mut AtomTable, text: String) -> StreamId {
        let (length, device) = (text.len(), Cursor::new(text.into_bytes()));
        let (id, stream) = self.add(atoms, Device::File(Box::new(device)), OpenMode::Read);
        stream.held_bytes = length;
        self.bytes += length;
        id
    }

    /// An output stream whose text is fetched with [`Streams::take_memory`].
    pub fn open_memory(&mut self, atoms: &mut AtomTable) -> StreamId {
        self.add(atoms, Device::Memory, OpenMode::Write).0
    }

    /// A stream on something that behaves as a file does.
    pub fn open_device(
        &mut self,
        atoms: &mut AtomTable,
        file: Box<dyn crate::host::File>,
        mode: OpenMode,
    ) -> StreamId {
        self.add(atoms, Device::File(file), mode).0
    }

    pub fn open_reader(&mut self, atoms: &mut AtomTable, reader: Box<dyn Read + Send>) -> StreamId {
        let (id, stream) = self.add(atoms, Device::Reader(reader), OpenMode::Read);
        stream.uses_crlf = true;
        id
    }

    pub fn open_writer(
        &mut self,
        atoms: &mut AtomTable,
        writer: Box<dyn Write + Send>,
    ) -> StreamId {
        self.add(atoms, Device::Writer(writer), OpenMode::Write).0
    }

    /// A stream from the output of a command, or to its input.
    pub fn open_command(
        &mut self,
        atoms: &mut AtomTable,
        host: &dyn Host,
        command: &str,
        mode: OpenMode,
    ) -> io::Result<StreamId> {
        let is_input = mode == OpenMode::Read;
        let (piped, mode) =
            if is_input { (Standard::Output, mode) } else { (Standard::Input, OpenMode::Write) };
        Ok(self.open_process(atoms, host.start(command, Some(piped))?, mode))
    }

    pub fn open_process(
        &mut self,
        atoms: &mut AtomTable,
        process: Box<dyn crate::host::Process>,
        mode: OpenMode,
    ) -> StreamId {
        let (id, stream) = self.add(atoms, Device::Command(process), mode);
        stream.uses_crlf = mode == OpenMode::Read;
        id
    }

    /// Opens a file as UTF-8, without reading from it.
    pub fn open_file(
        &mut self,
        atoms: &mut AtomTable,
        host: &dyn Host,
        path: &str,
        mode: OpenMode,
        permissions: Option<u32>,
    ) -> io::Result<StreamId> {
        let mut file = match permissions {
            Some(permissions) => host.open_with_permissions(Path::new(path), mode, permissions)?,
            None => host.open(Path::new(path), mode)?,
        };
        // A device or a pipe has no end to seek to.
        let start = if mode == OpenMode::Append { file.seek(SeekFrom::End(0)).ok() } else { None };
        let (id, stream) = self.add(atoms, Device::File(file), mode);
        stream.position.bytes = start.unwrap_or(0);
        stream.file_name = Some(path.to_owned());
        Ok(id)
    }

    /// Flushes and closes. The stream is gone even if the flush fails. A standard stream stays.
    pub fn close(&mut self, atoms: &mut AtomTable, id: StreamId) -> Result<()> {
        let flushed = self.flush(id);
        if id.descriptor().is_none() && !self.adopted.contains(&id) {
            self.remove(atoms, id);
        }
        flushed
    }

    fn remove(&mut self, atoms: &mut AtomTable, id: StreamId) {
        let Ok(stream) = self.get(id) else { return };
        atoms.unpin(stream.atom);
        self.bytes -= STREAM_BYTES + stream.held_bytes;
        self.slots[id.slot] = None;
        self.free_slots.push(id.slot);
        self.drop_aliases(|_, named| named == id);
        self.replace_closed_roles();
    }

    fn replace_closed_roles(&mut self) {
        let fallbacks = [
            (Role::UserInput, None),
            (Role::UserOutput, None),
            (Role::UserError, None),
            (Role::Input, Some(Role::UserInput)),
            (Role::Output, Some(Role::UserOutput)),
        ];
        for (role, fallback) in fallbacks {
            if !self.is_open(self.role(role)) {
                self.set_role(
                    role,
                    fallback.map_or(FIRST_ROLES[role as usize], |it| self.role(it)),
                );
            }
        }
    }

    #[inline]
    pub fn get(&self, id: StreamId) -> Result<&Stream> {
        let stream = self.slots[id.slot].as_deref();
        stream.filter(|stream| stream.serial == id.serial).ok_or_else(closed)
    }

    #[inline]
    pub fn get_mut(&mut self, id: StreamId) -> Result<&mut Stream> {
        let stream = self.slots[id.slot].as_deref_mut();
        stream.filter(|stream| stream.serial == id.serial).ok_or_else(closed)
    }

    pub fn is_open(&self, id: StreamId) -> bool {
        self.slots[id.slot].as_ref().is_some_and(|stream| stream.serial == id.serial)
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Tells the streams how much of the memory budget is unused. They leave some of what there is
    /// for them, so that the goals that close them can still run.
    pub fn set_spare_memory(&mut self, bytes: usize) {
        self.memory_limit = (self.bytes.saturating_add(bytes) / 8 * 7).max(1 << 18);
    }

    /// Refuses if the open streams have used up their memory.
    pub fn check_room(&self) -> Result<()> {
        if self.bytes > self.memory_limit { Err(Error::out_of_memory()) } else { Ok(()) }
    }

    /// Every open stream.
    pub fn ids(&self) -> impl Iterator<Item = StreamId> + '_ {
        let slots = self.slots.iter().enumerate();
        slots.filter_map(|(slot, stream)| Some(StreamId { slot, serial: stream.as_ref()?.serial }))
    }

    /// The stream's blob, or `[]` once it is closed.
    pub fn term(&self, id: StreamId) -> Term {
        self.get(id).map_or(Term::NIL, Stream::term)
    }

    /// The open stream that a blob or an alias stands for.
    pub fn lookup(&self, atoms: &AtomTable, atom: Atom) -> Option<StreamId> {
        if !atom.is_text() {
            let single = atoms.blob::<StreamId>(atom).map(|id| *id).filter(|&id| self.is_open(id));
            return single.or_else(|| self.pair(atoms, atom)?.sides().next());
        }
        let alias = atoms.text(atom);
        let by_alias = || self.aliases.iter().find(|(name, _)| name == alias).map(|&(_, id)| id);
        Role::named(alias).map(|role| self.role(role)).or_else(by_alias)
    }

    #[inline]
    pub fn role(&self, role: Role) -> StreamId {
        self.roles[role as usize]
    }

    /// Does nothing if the stream has been closed meanwhile.
    pub fn set_role(&mut self, role: Role, id: StreamId) {
        if self.is_open(id) {
            self.roles[role as usize] = id;
        }
    }

    pub fn roles(&self) -> Roles {
        self.roles
    }

    /// Changes over to the roles of another thread.
    pub fn swap_roles(&mut self, other: &mut Roles) {
        if self.roles != *other {
            std::mem::swap(&mut self.roles, other);
            self.replace_closed_roles();
        }
    }

    /// Puts a stream in the place of a standard one, for good.
    pub fn adopt(&mut self, id: StreamId, roles: &[Role]) {
        self.adopted.push(id);
        roles.iter().for_each(|&role| self.set_role(role, id));
    }

    /// Gives `alias` to the stream, taking it from any other.
    pub fn set_alias(&mut self, alias: &str, id: StreamId) {
        if let Some(role) = Role::named(alias) {
            return self.set_role(role, id);
        }
        self.drop_aliases(|name, _| name == alias);
        self.bytes += ALIAS_BYTES + alias.len();
        self.aliases.push((alias.to_owned(), id));
    }

    fn drop_aliases(&mut self, is_dropped: impl Fn(&str, StreamId) -> bool) {
        for (name, _) in self.aliases.extract_if(.., |(name, id)| is_dropped(name, *id)) {
            self.bytes -= ALIAS_BYTES + name.len();
        }
    }

    pub fn aliases(&self, id: StreamId) -> impl Iterator<Item = &str> {
        let standard = Role::ALIASES[..3].iter().map(|&(name, role)| (name, self.role(role)));
        let given = self.aliases.iter().map(|(name, id)| (name.as_str(), *id));
        standard.chain(given).filter(move |&(_, named)| named == id).map(|(name, _)| name)
    }

    pub fn file_name(&self, id: StreamId) -> Option<&str> {
        self.get(id).ok()?.file_name.as_deref()
    }

    #[inline]
    pub fn position(&self, id: StreamId) -> Position {
        let own = self.get(id).map_or(Position::START, |stream| stream.position);
        if id.is_console_output() { Position { column: self.console_column, ..own } } else { own }
    }

    pub fn set_column(&mut self, id: StreamId, column: u64) {
        if id.is_console_output() {
            self.console_column = column;
        } else if let Ok(stream) = self.get_mut(id) {
            stream.position.column = column;
        }
    }

    #[inline]
    pub fn write(&mut self, id: StreamId, text: &str) -> Result<()> {
        self.put(id, |stream, memory_limit| stream.write(text, memory_limit))
    }

    pub fn write_byte(&mut self, id: StreamId, byte: u8) -> Result<()> {
        self.put(id, |stream, memory_limit| stream.write_byte(byte, memory_limit))
    }

    #[inline]
    fn put(
        &mut self,
        id: StreamId,
        write: impl FnOnce(&mut Stream, usize) -> Result<()>,
    ) -> Result<()> {
        let (memory_limit, column) = (self.memory_limit, self.console_column);
        if !id.is_console_output() {
            let others = self.bytes - self.get(id)?.held_bytes;
            let written = write(self.get_mut(id)?, memory_limit.saturating_sub(others));
            self.count_output(id);
            return written;
        }
        // The text goes out even if standard output is broken: it may be the report of just that.
        let ordered = match id {
            StreamId::STANDARD_ERROR => self.flush(StreamId::STANDARD_OUTPUT),
            _ => Ok(()),
        };
        let stream = self.get_mut(id)?;
        stream.position.column = column;
        let written = write(stream, memory_limit);
        self.console_column = stream.position.column;
        written.and(ordered)
    }

    #[inline]
    fn count_output(&mut self, id: StreamId) {
        if let Some(stream) = self.slots[id.slot].as_deref_mut().filter(|it| !it.is_input()) {
            let held = stream.output_bytes();
            self.bytes = self.bytes - std::mem::replace(&mut stream.held_bytes, held) + held;
        }
    }

    pub fn flush(&mut self, id: StreamId) -> Result<()> {
        self.get_mut(id)?.flush()
    }

    /// Flushes every stream, and returns the first error.
    pub fn flush_all(&mut self) -> Result<()> {
        let mut result = Ok(());
        for stream in self.slots.iter_mut().flatten() {
            result = result.and(stream.flush());
        }
        result
    }

    /// Empties a memory stream, and returns what was written to it.
    pub fn take_memory(&mut self, id: StreamId) -> String {
        let bytes = self.get_mut(id).map(|stream| std::mem::take(&mut stream.output));
        self.count_output(id);
        String::from_utf8(bytes.unwrap_or_default())
            .unwrap_or_else(|fault| encoding_rs::mem::decode_latin1(fault.as_bytes()).into_owned())
    }
}

impl Drop for Streams {
    fn drop(&mut self) {
        // Whoever wants to hear of an error has flushed already.
        let _ = self.flush_all();
    }
}

#[cold]
fn closed() -> Error {
    Error::existence("stream", "closed")
}

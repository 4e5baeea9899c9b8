//! Memory files: bytes that streams can write and then read. `library(memfile)` has the rest.
//!
//! A memory file is a blob, so the atom collector frees one that the program drops. Its stream
//! shares the bytes with it, and only one stream is open at a time.

use std::cell::Cell;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::rc::Rc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::choice;
use super::properties::encoding_named;
use crate::builtins::options::options;
use crate::builtins::{Argument, Maybe};
use crate::error::{Error, Result};
use crate::host::{File, OpenMode};
use crate::machine::{Machine, State, Text};
use crate::stream::{Encoding, StreamId};
use crate::term::{Atom, Term};

/// How many bytes all memory files hold, which counts against the memory budget.
#[derive(Default)]
struct Total {
    bytes: Arc<AtomicUsize>,
    /// The least that it has been found to be since a sweep was last asked for.
    low_mark: usize,
}

impl State for Total {
    fn bytes(&self) -> usize {
        self.bytes.load(Relaxed)
    }
}

/// Has the files that nothing refers to freed, if all have grown by a good part of the budget.
fn sweep_if_due(m: &mut Machine) {
    let (step, total) = (m.stack_limit() / 16, m.state::<Total>());
    let bytes = total.bytes();
    total.low_mark = total.low_mark.min(bytes);
    if bytes > total.low_mark + step {
        total.low_mark = bytes;
        m.request_collection();
    }
}

struct Contents {
    bytes: Mutex<Vec<u8>>,
    total: Arc<AtomicUsize>,
}

impl Contents {
    fn lock(&self) -> MutexGuard<'_, Vec<u8>> {
        self.bytes.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Every change goes through here, to keep the total right.
    fn change(&self, change: impl FnOnce(&mut Vec<u8>)) {
        let mut bytes = self.lock();
        self.total.fetch_sub(bytes.len(), Relaxed);
        change(&mut bytes);
        self.total.fetch_add(bytes.len(), Relaxed);
    }
}

impl Drop for Contents {
    fn drop(&mut self) {
        self.change(Vec::clear);
    }
}

/// What a stream on a memory file reads or writes.
struct Device {
    contents: Arc<Contents>,
    position: usize,
    inserts: bool,
    /// The most that all memory files may hold.
    limit: usize,
}

impl Read for Device {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.contents.lock().get(self.position..).unwrap_or_default().read(buffer)?;
        self.position += count;
        Ok(count)
    }
}

impl Write for Device {
    fn write(&mut self, new: &[u8]) -> io::Result<usize> {
        if self.contents.total.load(Relaxed) + new.len() > self.limit {
            return Err(io::ErrorKind::OutOfMemory.into());
        }
        let replaced = if self.inserts { 0 } else { new.len() };
        self.contents.change(|bytes| {
            let [start, end] =
                [self.position, self.position + replaced].map(|at| at.min(bytes.len()));
            bytes.splice(start..end, new.iter().copied());
        });
        self.position += new.len();
        Ok(new.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Seek for Device {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let length = self.contents.lock().len() as u64;
        let target = match to {
            SeekFrom::Start(offset) => Some(offset),
            SeekFrom::Current(offset) => (self.position as u64).checked_add_signed(offset),
            SeekFrom::End(offset) => length.checked_add_signed(offset),
        };
        let target = target.filter(|&at| at <= length).ok_or(io::ErrorKind::InvalidInput)?;
        self.position = target as usize;
        Ok(target)
    }
}

impl File for Device {
    fn truncate(&mut self, length: u64) -> io::Result<()> {
        self.contents.change(|bytes| {
            bytes.truncate(length as usize);
            bytes.shrink_to(2 * bytes.len());
        });
        Ok(())
    }
}

struct MemoryFile {
    contents: Arc<Contents>,
    encoding: Cell<Encoding>,
    /// The stream that was last opened on it, which may have been closed since.
    stream: Cell<Option<StreamId>>,
    is_read_only: Cell<bool>,
    is_freed: Cell<bool>,
    frees_on_close: Cell<bool>,
}

/// A memory file that has not been freed, and its blob.
pub struct Handle(Rc<MemoryFile>, Term);

impl Argument for Handle {
    fn take(m: &Machine, term: Term) -> Result<Handle> {
        let file = term.as_atom().and_then(|atom| m.heap.atoms.blob::<MemoryFile>(atom));
        let handle = Handle(file.ok_or_else(|| Error::expected("memory_file", term))?, term);
        if handle.0.is_freed.get() || handle.0.frees_on_close.get() && handle.stream(m).is_none() {
            return Err(Error::permission("access", "freed_memory_file", term));
        }
        Ok(handle)
    }
}

impl Handle {
    fn stream(&self, m: &Machine) -> Option<StreamId> {
        self.0.stream.get().filter(|&id| m.env.streams.is_open(id))
    }

    fn require_closed(&self, m: &Machine, action: &'static str) -> Result<()> {
        let error =
            || Error::permission(action, "memory_file", self.1).with_message("already open");
        self.stream(m).map_or(Ok(()), |_| Err(error()))
    }

    fn require_writable(&self) -> Result<()> {
        let error = || Error::permission("modify", "memory_file", self.1).with_message("read only");
        if self.0.is_read_only.get() { Err(error()) } else { Ok(()) }
    }
}

/// The mode of the stream, and whether writing inserts.
const MODES: &[(&str, (OpenMode, bool))] = &[
    ("read", (OpenMode::Read, false)),
    ("write", (OpenMode::Write, false)),
    ("append", (OpenMode::Append, false)),
    ("update", (OpenMode::Update, false)),
    ("insert", (OpenMode::Update, true)),
];

builtins! {
    /// new_memory_file(-Handle) is det.
    /// Handle is an empty file in memory, for open_memory_file/3,4.
    fn new_memory_file(m: &mut Machine, handle: Term) -> Result<bool> {
        sweep_if_due(m);
        let file = MemoryFile {
            contents: Arc::new(Contents { bytes: Mutex::default(), total: m.state::<Total>().bytes.clone() }),
            encoding: Cell::new(Encoding::Utf8),
            stream: Cell::default(),
            is_read_only: Cell::default(),
            is_freed: Cell::default(),
            frees_on_close: Cell::default(),
        };
        let blob = m.heap.atoms.new_blob("memory_file", Rc::new(file));
        m.unify(handle, blob.into())
    }

    /// free_memory_file(+Handle) is det.
    /// Closes the memory file's stream, if it has one, and discards its contents.
    fn free_memory_file(m: &mut Machine, handle: Handle) -> Result<bool> {
        if let Some(stream) = handle.stream(m) {
            m.env.streams.close(&mut m.exec.heap.atoms, stream)?;
        }
        handle.0.is_freed.set(true);
        handle.0.contents.change(|bytes| *bytes = Vec::new());
        Ok(true)
    }

    /// open_memory_file(+Handle, +Mode, -Stream, +Options) is det.
    /// Opens a memory file to read, write, append, update or insert. The options are
    /// encoding(Name), which the file keeps, and free_on_close(Bool).
    fn open_memory_file(m: &mut Machine, handle: Handle, mode: Term, stream: Term, list: Term) -> Result<bool> {
        let ((mode, inserts), file) = (choice(m, mode, "io_mode", MODES)?, &handle.0);
        handle.require_closed(m, "open")?;
        if mode != OpenMode::Read {
            handle.require_writable()?;
        }
        let mut frees_on_close = false;
        for (name, value) in options(m, list)? {
            match m.heap.text(name) {
                "encoding" => file.encoding.set(encoding_named(m, value)?),
                "free_on_close" => frees_on_close = bool::take(m, value)?,
                _ => {}
            }
        }
        m.env.streams.check_room()?;
        if mode == OpenMode::Write {
            file.contents.change(|bytes| *bytes = Vec::new());
        }
        let position = if mode == OpenMode::Append { file.contents.lock().len() } else { 0 };
        let device = Device { contents: file.contents.clone(), position, inserts, limit: m.stack_limit() };
        let id = m.env.streams.open_device(&mut m.exec.heap.atoms, Box::new(device), mode);
        m.env.streams.set_encoding(id, file.encoding.get());
        m.env.streams.get_mut(id)?.position.bytes = position as u64;
        file.stream.set(Some(id));
        file.frees_on_close.set(frees_on_close);
        m.exec.unify(stream, m.env.streams.term(id))
    }

    /// '$memory_file_text'(+Handle, ?Encoding, -String) is det.
    /// String is what the closed file holds, read in Encoding, or in its own if that is unbound.
    fn memory_file_text(m: &mut Machine, handle: Handle, encoding: Maybe<Atom>, string: Term) -> Result<bool> {
        handle.require_closed(m, "to_atom")?;
        let given = encoding.value.map(|_| encoding_named(m, encoding.term)).transpose()?;
        let text = given.unwrap_or(handle.0.encoding.get()).decode(&handle.0.contents.lock());
        m.unify_new_string(string, &text)
    }

    /// '$memory_file_set'(+Handle, +Text, +IsFinal) is det.
    /// Replaces what the closed file holds. If IsFinal, the file is read-only from then on.
    fn memory_file_set(m: &mut Machine, handle: Handle, text: Text, is_final: bool) -> Result<bool> {
        handle.require_closed(m, "modify")?;
        handle.require_writable()?;
        let mut encoded = Vec::new();
        if !handle.0.encoding.get().encode(m.text(&text), &mut encoded) {
            return Err(Error::representation("encoding"));
        }
        m.refresh_budget();
        m.heap.afford(encoded.len())?;
        handle.0.contents.change(|bytes| *bytes = encoded);
        handle.0.is_read_only.set(is_final);
        Ok(true)
    }
}

//! The atom table: interned text, and blobs, which are atoms that stand for a Rust value.
//!
//! Invariant: an atom lives while it is pinned or while the collector can see it, on the stacks or
//! in a stored term that is traced. Rust code that keeps one anywhere else must pin it.

use std::any::Any;
use std::hash::BuildHasher;
use std::rc::Rc;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;
use smol_str::SmolStr;

use super::{Term, atoms};

/// An index into the [`AtomTable`].
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, PartialOrd, Ord)]
#[repr(transparent)]
pub struct Atom(pub(super) u32);

impl Atom {
    /// Set for `[]` and blobs, so that `atom/1` needs no look-up.
    pub(super) const NOT_TEXT: u32 = 1 << 31;

    pub const fn is_text(self) -> bool {
        self.0 & Self::NOT_TEXT == 0
    }

    /// The position in the table: dense, and used again after the atom is collected.
    pub const fn slot(self) -> usize {
        (self.0 & !Self::NOT_TEXT) as usize
    }
}

struct Blob {
    kind: &'static str,
    value: Rc<dyn Any>,
    /// The memory that the value keeps alive, beyond `BLOB_BYTES`.
    weight: usize,
}

#[derive(Default)]
struct Entry {
    /// A short one lies in the entry, which saves an allocation and, at each look-up, a cache miss.
    text: SmolStr,
    blob: Option<Box<Blob>>,
    chars: usize,
    /// The first four bytes of the text, as a number in the same order.
    prefix: u32,
    used: bool,
    pinned: bool,
}

const ENTRY_BYTES: usize = size_of::<Entry>() + 24;
const BLOB_BYTES: usize = size_of::<Blob>() + 128;

impl Entry {
    fn bytes(&self) -> usize {
        let blob = self.blob.as_ref().map_or(0, |blob| BLOB_BYTES + blob.weight);
        ENTRY_BYTES + self.text.len() + blob
    }
}

pub struct AtomTable {
    entries: Vec<Entry>,
    /// Slots with their hashes, so that neither growing nor a miss has to visit the texts.
    by_text: HashTable<(u32, u32)>,
    free: Vec<u32>,
    /// One-character atoms, found without hashing; `NIL` until first use.
    ascii: [Atom; 128],
    bytes: usize,
    blobs_made: u64,
}

fn hash(text: &str) -> u32 {
    FxBuildHasher.hash_one(text.as_bytes()) as u32
}

/// The table reads both ends of a 64-bit hash.
fn widened(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl Default for AtomTable {
    fn default() -> Self {
        let mut table = AtomTable {
            entries: Vec::with_capacity(2048),
            by_text: HashTable::with_capacity(1700),
            ..AtomTable::empty()
        };
        let nil = table.add(SmolStr::new_static("[]"), None);
        table.pin(Atom(nil));
        for text in atoms::KNOWN {
            table.intern_static(text);
        }
        let dict = table.add(SmolStr::new_static("dict"), None);
        table.pin(Atom(dict));
        table
    }
}

impl AtomTable {
    pub(super) fn empty() -> AtomTable {
        let (entries, by_text, free) = Default::default();
        AtomTable { entries, by_text, free, ascii: [atoms::NIL; 128], bytes: 0, blobs_made: 0 }
    }

    /// The atom spelt `text`. It can be collected once no term holds it.
    pub fn intern(&mut self, text: &str) -> Atom {
        let hash = hash(text);
        self.find_hashed(hash, text).unwrap_or_else(|| self.insert(hash, text.into()))
    }

    /// The atom spelt `text`, pinned, and without copying the text.
    pub fn intern_static(&mut self, text: &'static str) -> Atom {
        let hash = hash(text);
        let atom = self
            .find_hashed(hash, text)
            .unwrap_or_else(|| self.insert(hash, SmolStr::new_static(text)));
        self.pin(atom)
    }

    /// The atom of one character.
    pub fn character(&mut self, character: char) -> Atom {
        match self.ascii.get(character as usize) {
            Some(&atom) if atom != atoms::NIL => return atom,
            _ => {}
        }
        let atom = self.intern(character.encode_utf8(&mut [0; 4]));
        if character.is_ascii() {
            self.ascii[character as usize] = self.pin(atom);
        }
        atom
    }

    /// The atom spelt `text`, if there is one already.
    pub fn find(&self, text: &str) -> Option<Atom> {
        self.find_hashed(hash(text), text)
    }

    fn find_hashed(&self, hash: u32, text: &str) -> Option<Atom> {
        let is_it =
            |&(slot, own): &(u32, u32)| own == hash && self.entries[slot as usize].text == text;
        self.by_text.find(widened(hash), is_it).map(|&(slot, _)| Atom(slot))
    }

    fn insert(&mut self, text_hash: u32, text: SmolStr) -> Atom {
        let slot = self.add(text, None);
        self.by_text.insert_unique(widened(text_hash), (slot, text_hash), |&(_, own)| widened(own));
        Atom(slot)
    }

    fn add(&mut self, text: SmolStr, blob: Option<Box<Blob>>) -> u32 {
        let chars = if text.is_ascii() { text.len() } else { text.chars().count() };
        let prefix = (0..4)
            .fold(0, |sum, n| sum << 8 | text.as_bytes().get(n).map_or(0, |&it| u32::from(it)));
        let entry = Entry { chars, prefix, text, blob, used: true, pinned: false };
        self.bytes += entry.bytes();
        if let Some(slot) = self.free.pop() {
            self.entries[slot as usize] = entry;
            return slot;
        }
        self.entries.push(entry);
        self.entries.len() as u32 - 1
    }

    /// A new atom that stands for `value` and is written as `<kind>(0x…)`. The number is a count,
    /// not an address, so that blobs are written and sorted alike in every run.
    pub fn new_blob(&mut self, kind: &'static str, value: Rc<dyn Any>) -> Atom {
        self.blobs_made += 1;
        let text = format!("<{kind}>({:#010x})", self.blobs_made);
        Atom(
            self.add(text.into(), Some(Box::new(Blob { kind, value, weight: 0 }))) | Atom::NOT_TEXT,
        )
    }

    /// Has a blob count for this many bytes, both against the budget and towards the next sweep.
    pub fn set_weight(&mut self, atom: Atom, bytes: usize) {
        if let Some(blob) = &mut self.entries[atom.slot()].blob {
            self.bytes = self.bytes - std::mem::replace(&mut blob.weight, bytes) + bytes;
        }
    }

    /// The value behind a blob, if it is a `T`.
    pub fn blob<T: Any>(&self, atom: Atom) -> Option<Rc<T>> {
        self.entries[atom.slot()].blob.as_ref()?.value.clone().downcast().ok()
    }

    pub fn blob_kind(&self, atom: Atom) -> Option<&'static str> {
        self.entries[atom.slot()].blob.as_ref().map(|blob| blob.kind)
    }

    /// Keeps the atom for the life of the engine.
    pub fn pin(&mut self, atom: Atom) -> Atom {
        self.entries[atom.slot()].pinned = true;
        atom
    }

    /// Lets a blob that only its maker pinned be collected again.
    pub fn unpin(&mut self, atom: Atom) {
        self.entries[atom.slot()].pinned = false;
    }

    #[inline]
    pub fn text(&self, atom: Atom) -> &str {
        &self.entries[atom.slot()].text
    }

    /// The standard order: `[]` and blobs come first.
    #[inline]
    pub fn compare(&self, left: Atom, right: Atom) -> std::cmp::Ordering {
        let [a, b] = [left, right].map(|atom| &self.entries[atom.slot()]);
        let start =
            |atom: Atom, entry: &Entry| u64::from(atom.is_text()) << 32 | u64::from(entry.prefix);
        start(left, a).cmp(&start(right, b)).then_with(|| (&a.text, left).cmp(&(&b.text, right)))
    }

    /// The length in characters. It equals the length in bytes exactly for ASCII.
    #[inline]
    pub fn char_count(&self, atom: Atom) -> usize {
        self.entries[atom.slot()].chars
    }

    /// Whether the table has such an atom.
    pub fn exists(&self, atom: Atom) -> bool {
        self.entries.get(atom.slot()).is_some_and(|entry| entry.used)
    }

    /// Every text atom.
    pub fn iter(&self) -> impl Iterator<Item = Atom> + '_ {
        self.by_text.iter().map(|&(slot, _)| Atom(slot))
    }

    /// Roughly the memory the atoms take.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn new_marks(&self) -> AtomMarks {
        AtomMarks(vec![false; self.entries.len()])
    }

    pub fn survives(&self, atom: Atom, marks: &AtomMarks) -> bool {
        marks.0[atom.slot()] || self.entries[atom.slot()].pinned
    }

    /// Frees every atom that is neither marked nor pinned.
    pub fn sweep(&mut self, marks: &AtomMarks) {
        let entries = &mut self.entries;
        self.by_text.retain(|(slot, _)| marks.0[*slot as usize] || entries[*slot as usize].pinned);
        for (slot, entry) in entries.iter_mut().enumerate() {
            if entry.used && !entry.pinned && !marks.0[slot] {
                self.bytes -= entry.bytes();
                *entry = Entry::default();
                self.free.push(slot as u32);
            }
        }
    }
}

/// The atoms found alive so far in a collection.
#[derive(Clone)]
pub struct AtomMarks(Vec<bool>);

impl AtomMarks {
    pub fn atom(&mut self, atom: Atom) {
        self.0[atom.slot()] = true;
    }

    /// Marks the atoms in a run of cells laid out as on the heap.
    pub fn cells(&mut self, cells: &[Term]) {
        let mut at = 0;
        while let Some(&cell) = cells.get(at) {
            if let Some(atom) = cell.as_atom().or(cell.as_functor_header().map(|f| f.name())) {
                self.atom(atom);
            }
            at += 1 + cell.raw_cells().unwrap_or(0);
        }
    }
}

//! Addresses of code, and the entry through which a predicate is called.

use std::cell::Cell;
use std::rc::Rc;

use super::{Address, Block, Instruction, Tripwire};

/// The address of an instruction: its handler, then its operands.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
#[repr(transparent)]
pub struct Code(pub *const u64);

impl Code {
    pub const NONE: Code = Code(std::ptr::null());

    pub fn word(self) -> u64 {
        self.0.expose_provenance() as u64
    }

    pub fn from_word(word: u64) -> Code {
        Code(std::ptr::with_exposed_provenance(word as usize))
    }
}

/// A predicate can be entered in three ways.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum EntryKind {
    /// For a caller that has resolved the name, and has given meta-arguments their module.
    Main,
    /// For a caller that knows only the name. It leads on to whatever the name means now.
    ByName,
    /// Straight to the clauses, past the tabling or the check that `Main` starts with.
    Clauses,
}

/// Where a call goes, by the tag of its first argument, so that the call is the first switch too.
/// Calls hold its address: it never moves, and lives as long as its predicate.
#[repr(C)]
pub struct Entry {
    pub by_tag: [Cell<Code>; 8],
    /// An instruction that has the predicate compiled. Its operand is this entry.
    prepare: [Cell<u64>; 2],
    pub predicate: u32,
    pub arity: u32,
    pub kind: EntryKind,
    /// Code that only passes the call on. Nothing returns into it, so it can go when it is replaced.
    trampoline: Cell<Option<Rc<Block>>>,
    watcher: Cell<Option<Tripwire>>,
    /// It has changed while it was watched, and so may well do so again.
    pub is_fickle: Cell<bool>,
}

impl Entry {
    pub fn new(predicate: u32, arity: u32, kind: EntryKind, prepare_handler: u64) -> Box<Entry> {
        let by_tag = std::array::from_fn(|_| Cell::new(Code::NONE));
        let (prepare, trampoline, watcher, is_fickle) = Default::default();
        let entry = Box::new(Entry {
            by_tag,
            prepare,
            predicate,
            arity,
            kind,
            trampoline,
            watcher,
            is_fickle,
        });
        let mut words = [prepare_handler, 0];
        Instruction::Prepare { entry: Address::of(&*entry) }.encode(&mut words);
        entry.prepare.iter().zip(words).for_each(|(place, word)| place.set(word));
        entry.reset();
        entry
    }

    pub fn set_trampoline(&self, block: Rc<Block>) {
        self.set(block.at(0));
        self.trampoline.set(Some(block));
    }

    /// Has the next call compile the predicate anew. Running calls keep the old code.
    pub fn reset(&self) {
        self.set(self.unprepared());
    }

    /// Has the wire tripped when the entry stops leading to its present code, if it has any.
    pub fn watch(&self, tripwire: &Tripwire) {
        if self.by_tag[0].get() != self.unprepared() {
            self.watcher.set(Some(tripwire.clone()));
        }
    }

    fn set(&self, code: Code) {
        if let Some(watcher) = self.watcher.take().filter(|watcher| !watcher.is_tripped()) {
            watcher.trip();
            self.is_fickle.set(true);
        }
        self.by_tag.iter().for_each(|slot| slot.set(code));
    }

    fn unprepared(&self) -> Code {
        Code(self.prepare.as_ptr().cast())
    }
}

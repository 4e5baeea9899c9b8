//! The flags that a program has set or made.
//!
//! Each thread has its own values, which start as those of the thread that made it. They are shared
//! until one of the two sets a flag.

use std::rc::Rc;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::Kind;
use crate::machine::{CoroutineId, Machine, State};
use crate::term::{Atom, AtomMarks, Stored};

#[derive(Clone)]
pub(super) struct Setting {
    pub value: Rc<Stored>,
    pub is_writable: bool,
    /// The option `type` that it was made with.
    pub kind: Option<Kind>,
}

#[derive(Clone, Default)]
struct Table {
    flags: IndexMap<Atom, Setting, FxBuildHasher>,
    value_bytes: usize,
}

impl Table {
    fn set(&mut self, name: Atom, setting: Setting) {
        self.value_bytes += setting.value.bytes();
        self.value_bytes -= self.flags.insert(name, setting).map_or(0, |old| old.value.bytes());
    }

    fn bytes(&self) -> usize {
        self.value_bytes + self.flags.capacity() * 64
    }
}

#[derive(Default)]
pub(super) struct Settings {
    running: Rc<Table>,
    parked: FxHashMap<CoroutineId, Rc<Table>>,
    /// The memory of all the tables. One that is shared counts once.
    bytes: usize,
}

/// Changes a table, and keeps count of what it takes. It is copied first if it is shared.
fn change(table: &mut Rc<Table>, total: &mut usize, action: impl FnOnce(&mut Table)) {
    release(table, total);
    action(Rc::make_mut(table));
    *total += table.bytes();
}

/// One holder of the table is about to let go of it.
fn release(table: &Rc<Table>, total: &mut usize) {
    *total -= if Rc::strong_count(table) == 1 { table.bytes() } else { 0 };
}

impl Settings {
    pub fn get(&self, name: Atom) -> Option<&Setting> {
        self.running.flags.get(&name)
    }

    pub fn names(&self) -> impl Iterator<Item = Atom> + '_ {
        self.running.flags.keys().copied()
    }

    /// A new flag appears in every thread, as one that a library makes must.
    pub fn set(&mut self, name: Atom, setting: Setting, is_new: bool) {
        let others = is_new.then(|| self.parked.values_mut()).into_iter().flatten();
        // Threads that shared a table go on sharing it.
        let mut changed = FxHashMap::<*const Table, Rc<Table>>::default();
        for table in others.chain([&mut self.running]) {
            let old = Rc::as_ptr(table);
            if let Some(new) = changed.get(&old) {
                release(table, &mut self.bytes);
                *table = new.clone();
            } else {
                change(table, &mut self.bytes, |it| it.set(name, setting.clone()));
                changed.insert(old, table.clone());
            }
        }
    }

    pub fn protect(&mut self, name: Atom) {
        change(&mut self.running, &mut self.bytes, |table| {
            table.flags.entry(name).and_modify(|it| it.is_writable = false);
        });
    }
}

impl State for Settings {
    fn program_bytes(&self) -> usize {
        self.bytes
    }

    fn mark_atoms(&self, marks: &mut AtomMarks) {
        let (all, mut seen) = (self.parked.values().chain([&self.running]), FxHashSet::default());
        for (&name, setting) in
            all.filter(|it| seen.insert(Rc::as_ptr(it))).flat_map(|it| &it.flags)
        {
            marks.atom(name);
            setting.value.mark_atoms(marks);
        }
    }

    fn switched(&mut self, from: CoroutineId, to: CoroutineId) {
        if let Some(table) = self.parked.remove(&to) {
            self.parked.insert(from, std::mem::replace(&mut self.running, table));
        }
    }

    fn coroutine_ended(&mut self, id: CoroutineId) {
        self.parked.remove(&id).inspect(|table| release(table, &mut self.bytes));
    }
}

/// Gives a new thread or engine the flags of another.
pub fn inherit(m: &mut Machine, parent: CoroutineId, child: CoroutineId) {
    let settings = m.state::<Settings>();
    let table = settings.parked.get(&parent).unwrap_or(&settings.running).clone();
    settings.parked.insert(child, table);
}

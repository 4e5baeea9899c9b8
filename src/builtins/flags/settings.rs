//! The flags that a program has set or made.
//!
//! Each thread has its own values, which start as those of the thread that made it. They are shared
//! until one of the two sets a flag.

use std::rc::Rc;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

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
        if is_new {
            self.parked.values_mut().for_each(|it| Rc::make_mut(it).set(name, setting.clone()));
        }
        Rc::make_mut(&mut self.running).set(name, setting);
    }

    pub fn protect(&mut self, name: Atom) {
        Rc::make_mut(&mut self.running).flags.entry(name).and_modify(|it| it.is_writable = false);
    }
}

impl State for Settings {
    fn program_bytes(&self) -> usize {
        self.running.bytes()
    }

    fn mark_atoms(&self, marks: &mut AtomMarks) {
        let others = self.parked.values().filter(|it| !Rc::ptr_eq(it, &self.running));
        for (&name, setting) in others.chain([&self.running]).flat_map(|it| &it.flags) {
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
        self.parked.remove(&id);
    }
}

/// Gives a new thread or engine the flags of another.
pub fn inherit(m: &mut Machine, parent: CoroutineId, child: CoroutineId) {
    let settings = m.state::<Settings>();
    let table = settings.parked.get(&parent).unwrap_or(&settings.running).clone();
    settings.parked.insert(child, table);
}

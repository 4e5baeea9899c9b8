//! What each task has for itself outside its coroutine: current streams, arithmetic flags, the files
//! that it is loading, and tables. The running task's lie where they always do, and cost nothing.

use super::scheduler::{Id, scheduler};
use crate::arith;
use crate::load;
use crate::machine::Machine;
use crate::stream::Roles;
use crate::tabling;
use crate::term::AtomMarks;

pub struct Private {
    roles: Roles,
    flags: arith::Flags,
    loading: load::Parked,
    tables: tabling::Parked,
}

impl Private {
    /// For a new task, which inherits from `parent`.
    pub fn new(m: &mut Machine, parent: Id) -> Box<Private> {
        let running = (m.env.streams.roles(), m.env.arith.flags);
        let parked = scheduler(m).task(parent).private.as_ref();
        let (roles, flags) = parked.map_or(running, |it| (it.roles, it.flags));
        let (loading, tables) = (load::Parked::new(m), Default::default());
        Box::new(Private { roles, flags, loading, tables })
    }

    /// Changes places with what the machine is using.
    pub fn swap(&mut self, m: &mut Machine) {
        m.env.streams.swap_roles(&mut self.roles);
        std::mem::swap(&mut m.env.arith.flags, &mut self.flags);
        self.loading.swap(m);
        let before = self.table_bytes();
        self.tables.swap(m);
        if self.table_bytes() != before {
            let scheduler = scheduler(m);
            scheduler.table_bytes = scheduler.table_bytes + self.table_bytes() - before;
        }
    }

    pub fn table_bytes(&self) -> usize {
        self.tables.bytes()
    }

    pub fn mark_atoms(&self, marks: &mut AtomMarks) {
        self.loading.mark_atoms(marks);
        self.tables.mark_atoms(marks);
    }
}

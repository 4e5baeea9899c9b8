//! Frees the records of names that mean nothing and that nothing mentions, such as abolished ones.
//!
//! Code, goals and clauses that can lead to a record all hold its name. So a *vacant* record does not
//! keep its name alive, and goes when that atom does. Whoever keeps a `PredId` without the name sets
//! [`Mark::Pinned`].
//!
//! Invariant: a freed record keeps its entries, and is used again only for a name of the same arity.
//! An erased clause may still give it as its predicate, and must be read with the right arity.

use super::{Database, Flags, Mark, PredId, Predicate};
use crate::code::Treatment;
use crate::term::{Atom, Functor, atoms};

/// About what a predicate takes with its name, entry and empty clause list.
const RECORD_BYTES: usize = size_of::<Predicate>() + 192;
/// Fewer new records than fill this are not worth a sweep.
const MIN_SWEPT_BYTES: usize = 4 << 20;

#[derive(Default)]
pub(super) struct Names {
    /// The freed records of each arity.
    spare: Vec<Vec<PredId>>,
    made_since_sweep: usize,
}

impl Predicate {
    /// Whether a new record of its name would be no different.
    pub(super) fn is_vacant(&self) -> bool {
        !self.is_defined()
            && Flags { single_sided: false, ..self.flags } == Flags::default()
            && (self.marks, self.import, self.treatment) == (0, None, Treatment::Ordinary)
            && self.meta.is_none()
    }
}

impl Database {
    /// The module's own record of a name, made undefined if there is none.
    pub fn declare(&mut self, module: Atom, functor: Functor) -> PredId {
        let spare = self.names.spare.get(functor.arity()).and_then(|ids| ids.last().copied());
        let fresh = spare.unwrap_or(PredId(self.predicates.len() as u32));
        let id = *self.module_mut(module).predicates.entry(functor).or_insert(fresh);
        if id != fresh {
            return id;
        }
        if spare.is_some() {
            self.names.spare[functor.arity()].pop();
            let record = self.get_mut(id);
            (record.module, record.functor) = (module, functor);
        } else {
            self.predicates.push(Predicate::new(module, functor));
        }
        self.bytes += RECORD_BYTES;
        self.names.made_since_sweep += 1;
        id
    }

    /// A sweep reads the whole database, so it must be as rare as that is large.
    pub fn wants_sweep(&self) -> bool {
        self.names.made_since_sweep * RECORD_BYTES > MIN_SWEPT_BYTES.max(self.bytes / 2)
    }

    /// Frees the vacant records whose names are dead. Call it before those atoms are freed.
    pub fn sweep_names(&mut self, is_live: impl Fn(Atom) -> bool) {
        self.names.made_since_sweep = 0;
        // Rolling back may give clauses to any record.
        if self.transactions.bytes > 0 {
            return;
        }
        let mut dead = Vec::new();
        for module in self.modules.values_mut() {
            module.predicates.retain(|functor, &mut id| {
                let stays = is_live(functor.name()) || !self.predicates[id.0 as usize].is_vacant();
                dead.extend((!stays).then_some(id));
                stays
            });
        }
        for id in dead {
            self.meaning_changed(id);
            let arity = self[id].functor.arity();
            let blank = Predicate::new(atoms::SYSTEM, Functor::new(atoms::NIL, arity));
            let old = std::mem::replace(self.get_mut(id), blank);
            self.bytes -= RECORD_BYTES + old.indexes.bytes();
            let record = self.get_mut(id);
            (record.entries, record.code_version) = (old.entries, old.code_version);
            if self.names.spare.len() <= arity {
                self.names.spare.resize(arity + 1, Vec::new());
            }
            self.names.spare[arity].push(id);
        }
    }

    /// Erases a predicate that the compiler made, and leaves its record vacant.
    pub fn release_auxiliary(&mut self, id: PredId) {
        for clause in self[id].clauses() {
            self.erase(&clause);
        }
        self.get_mut(id).marks &= !(1 << Mark::Auxiliary as u8);
    }
}

//! Adds a file's clause to its predicate. When the predicate differs from that of the clause before,
//! it warns of discontiguous clauses, and replaces what another file or an import had defined.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::procedures::{ClauseParts, definable, indicator};
use super::{Loader, Pass, SourceId};
use crate::db::{Clause, End, Origin, PredId};
use crate::error::{Part, Result};
use crate::machine::Machine;
use crate::term::{Atom, Term};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Ordinary,
    /// From `compile_aux_clauses/1`. It does not make the clauses around it discontiguous.
    Auxiliary,
}

/// Records that the file being loaded declares the predicate, if it is the first to. Clauses that are
/// asserted to it survive when that file later gives it clauses too.
pub fn note_declaration(m: &mut Machine, id: PredId) {
    let loader = m.state::<Loader>();
    if let Some(load) = loader.loads.last().filter(|load| !load.is_library) {
        loader.declared_in.entry(id).or_insert(load.file);
        m.program.db.mark(id, crate::db::Mark::Pinned);
    }
}

impl Pass<'_> {
    /// `place` is the source and line that the clause claims, if not those being read.
    pub(super) fn add_clause(
        &mut self,
        module: Atom,
        clause: Term,
        role: Role,
        place: Option<(SourceId, u32)>,
    ) -> Result<PredId> {
        let parts = ClauseParts::of(&mut self.m.heap, module, clause)?;
        let load = self.m.program.states.get::<Loader>().loads.last();
        let origin = load.map(|load| &load.cursor).map(|cursor| {
            let (source, line) = place.unwrap_or((cursor.source, cursor.line));
            // Of another file no text has been read, so there is no offset to point at.
            let offset = if source == cursor.source { cursor.span.start as u32 } else { 0 };
            Origin { source, offset, line }
        });
        let clause = match load.and_then(|load| load.current) {
            Some((module, functor, id))
                if (module, functor, role) == (parts.module, parts.functor, Role::Ordinary) =>
            {
                parts.store(&mut self.m.heap, id, origin)?
            }
            _ => {
                let id = definable(self.m, parts.module, parts.functor)?;
                let clause = parts.store(&mut self.m.heap, id, origin)?;
                self.hooks = None;
                self.enter_predicate(id, role);
                if let Some(load) = self.load().filter(|_| role == Role::Ordinary) {
                    load.current = Some((parts.module, parts.functor, id));
                }
                clause
            }
        };
        // A library must not be left half loaded.
        if clause.is_large() && !self.m.program.db.is_library(clause.module) {
            self.m.afford_program(clause.term.bytes())?;
        }
        super::space::afford(self.m, &clause)?;
        Ok(self.m.program.db.add(clause, End::Last).predicate)
    }

    /// Called when a clause for `id` follows one of another predicate.
    fn enter_predicate(&mut self, id: PredId, role: Role) {
        let warns = self.loader().style.discontiguous && role == Role::Ordinary;
        let Some(load) = self.load() else { return };
        let (file, current) = (load.file, load.current);
        let Some(&first) = load.first_clauses.get(&id) else {
            load.first_clauses.insert(id, (load.cursor.source, load.cursor.line));
            self.m.program.db.mark(id, crate::db::Mark::Pinned);
            return self.claim_predicate(id, file);
        };
        let flags = self.m.program.db[id].flags;
        if let Some((_, _, current)) = current
            && warns
            && !(flags.discontiguous || flags.multifile)
        {
            let args = [self.indicator(id), self.indicator(current), self.place(first)];
            self.report("warning", "discontiguous", &args);
        }
    }

    /// Makes the predicate the file's own, in place of an import or another file's clauses.
    fn claim_predicate(&mut self, id: PredId, file: SourceId) {
        let is_new_here = self.sources().get_mut(file).predicates.insert(id);
        if !self.m.program.db[id].is_defined() {
            return self.override_import(id);
        }
        if self.m.program.db[id].flags.multifile {
            return;
        }
        // What was asserted survives the loading of the predicate's own file.
        let is_own = !is_new_here || self.loader().declared_in.get(&id) == Some(&file);
        let clauses = self.m.program.db[id].clauses().into_iter();
        let (replaced, asserted): (Vec<_>, Vec<_>) =
            clauses.partition(|clause| !is_own || clause.origin.is_some());
        if let Some(load) = self.load().filter(|_| !is_new_here && !asserted.is_empty()) {
            load.asserted_before_reload.push((id, asserted));
        }
        let Some(first) = replaced.first() else { return };
        let place = match first.origin {
            Some(origin) => self.place((origin.source, origin.line)),
            None => self.m.heap.atom("-"),
        };
        let args = [self.m.heap.atom("static"), self.indicator(id), place];
        let origin = first.origin.map(|origin| self.sources().get(origin.source).is_library);
        if origin != Some(true) || self.m.program.db.is_library(self.m.program.db[id].module) {
            self.report("warning", "redefine_procedure", &args);
        }
        for clause in replaced {
            self.m.program.db.erase(&clause);
        }
    }

    /// Moves what was asserted before a file was loaded again behind the file's clauses, without
    /// those that the file now has too, as it does when it is a saved `listing/1`.
    pub(super) fn merge_asserted(&mut self, id: PredId, asserted: &[Rc<Clause>]) -> Result<()> {
        let (m, mut in_file) = (&mut *self.m, FxHashMap::<&[Term], usize>::default());
        let clauses = m.program.db[id].clauses();
        for clause in clauses.iter().filter(|clause| clause.origin.is_some()) {
            *in_file.entry(clause.term.cells()).or_default() += 1;
        }
        for clause in asserted.iter().filter(|clause| !clause.is_erased()) {
            if let Some(count @ 1..) = in_file.get_mut(clause.term.cells()) {
                *count -= 1;
            } else {
                let top = m.heap.top();
                let parts = m.load_clause(clause);
                let copy = Clause::new(&mut m.heap, id, clause.module, parts, clause.kind, None)?;
                m.heap.truncate(top);
                m.program.db.add(copy, End::Last);
            }
            m.program.db.erase(clause);
        }
        Ok(())
    }

    fn override_import(&mut self, id: PredId) {
        let Some(source) = self.m.program.db[id].import else { return };
        self.m.program.db.update(id, |predicate| predicate.import = None);
        if !self.loader().autoloaded.remove(&id) {
            self.report_override(self.m.program.db[id].module, source);
        }
    }

    /// Warns that a module's own definition hides the predicate it imports.
    pub(super) fn report_override(&mut self, module: Atom, hidden: PredId) {
        if !self.m.program.db.is_library(module)
            && self.loader().flags.warn_override_implicit_import
        {
            let hidden = &self.m.program.db[hidden];
            let hidden = Part::from(hidden.functor).in_module(hidden.module);
            let hidden = hidden.build(&mut self.m.heap);
            self.report("warning", "ignored_weak_import", &[module.into(), hidden]);
        }
    }

    fn indicator(&mut self, id: PredId) -> Term {
        indicator(self.m, id).build(&mut self.m.heap)
    }
}

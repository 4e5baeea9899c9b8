//! Binding and assigning cells so that backtracking can undo it.
//!
//! An entry is a variable's own cell, or two words of which the upper has a tag: a cell's old value,
//! a mark in the solver's trail, or one in the goals of `undo/1`. So the trail is read from the top down.

use super::events::FirstAttribute;
use super::{Execution, Machine};
use crate::term::{Atom, Functor, Tag, Term, atoms};

pub(super) const ASSIGNMENT: u64 = 1;
pub(super) const SOLVER: u64 = 2;
pub(super) const UNDO: u64 = 3;

impl Execution {
    /// Binds a dereferenced plain variable.
    #[inline(always)]
    pub(super) fn bind_plain(&mut self, var: Term, value: Term) {
        self.heap.set_cell(var.index(), value);
        if var.bits() < self.boundary {
            self.trail.push(var.bits());
        }
    }

    /// Binds a dereferenced variable. An attributed one has its hooks run at the next chance.
    #[inline(always)]
    pub fn bind(&mut self, var: Term, value: Term) {
        if var.is(Tag::Ref) { self.bind_plain(var, value) } else { self.bind_and_wake(var, value) }
    }

    /// Binds a dereferenced variable, and has it looked at before the next goal.
    #[inline(never)]
    pub(super) fn bind_and_wake(&mut self, var: Term, value: Term) {
        self.bind_quietly(var, value);
        self.events.woken.push(var);
        self.want_attention();
    }

    /// Binds a dereferenced attributed variable without running its hooks.
    #[inline]
    pub fn bind_quietly(&mut self, var: Term, value: Term) {
        // Always trailed: undoing it is what withdraws the wake-up.
        self.push_wide(var.bits(), (var.bits() & !7) | ASSIGNMENT);
        self.heap.set_cell(var.index(), value);
    }

    /// Overwrites a heap cell until backtracking.
    #[inline]
    pub fn assign(&mut self, index: usize, value: Term) {
        let old = self.heap.set_cell(index, value);
        if (index as u64) * 8 < self.boundary {
            self.push_wide(old.bits(), (index as u64) << 3 | ASSIGNMENT);
        }
    }

    /// Overwrites a heap cell for good. What the value points at is kept through backtracking.
    pub fn assign_for_good(&mut self, index: usize, value: Term) {
        self.heap.set_cell(index, value);
        self.permanent_assignments += 1;
        if value.is_pointer() {
            self.keep_heap();
            if index < self.collector.old {
                self.collector.remembered.insert(index);
            }
        }
    }

    /// Keeps everything now on the heap through backtracking.
    pub fn keep_heap(&mut self) {
        self.collector.old = self.collector.old.min(self.floor as usize / 8);
        self.frozen = self.heap.top() as u64 * 8;
        (self.floor, self.boundary) = (self.frozen, self.frozen);
    }

    #[inline]
    pub(super) fn push_wide(&mut self, payload: u64, top: u64) {
        self.trail.reserve(self.events.window + 2);
        self.trail.extend_from_slice(&[payload, top]);
    }

    /// Undoes the trail down to `length`.
    pub(super) fn untrail(&mut self, length: usize) {
        while self.trail.len() > length {
            let entry = self.trail.pop().unwrap_or_default();
            let index = Term::from_bits(entry).index();
            if entry & 7 == 0 {
                self.heap.set_cell(index, Term::from_bits(entry));
                continue;
            }
            let payload = self.trail.pop().unwrap_or_default();
            if entry & 7 == SOLVER {
                self.solver_entry = 0;
                self.fd.undo_to(payload as usize);
            } else if entry & 7 == UNDO {
                self.undo_to(payload as usize);
            } else {
                self.heap.set_cell(index, Term::from_bits(payload));
                self.events.woken.pop_if(|var| var.bits() == payload);
            }
        }
    }

    fn bindings_since(&self, length: usize) -> Vec<(Term, Term)> {
        let mut bound = Vec::new();
        let mut entries = self.trail[length..].iter().rev();
        while let Some(&entry) = entries.next() {
            let old =
                if entry & 7 == 0 { entry } else { entries.next().copied().unwrap_or_default() };
            if entry & 7 <= ASSIGNMENT
                && Term::from_bits(old).is_var()
                && Term::from_bits(old).index() == Term::from_bits(entry).index()
            {
                bound.push((Term::from_bits(old), self.heap[Term::from_bits(entry).index()]));
            }
        }
        bound
    }

    /// Replaces all the attributes of a dereferenced variable. `[]` makes it a plain one.
    pub fn set_attributes(&mut self, var: Term, chain: Term) {
        match (var.is(Tag::Attributed), chain == Term::NIL) {
            (true, false) => self.assign(var.index() + 1, chain),
            (true, true) => {
                let plain = self.heap.var();
                self.bind_quietly(var, plain);
            }
            (false, false) => {
                if self.events.first_attribute == FirstAttribute::NotYet {
                    self.events.first_attribute = FirstAttribute::Pending;
                    self.want_attention();
                }
                let attributed = Term::pointer(Tag::Attributed, self.heap.top());
                self.heap.raw_cells().extend_from_slice(&[attributed, chain]);
                self.bind_plain(var, attributed);
                if let Some(name) = self.events.attributed_list
                    && let Some(list) = self.global(name).filter(|it| it.is(Tag::Pair))
                {
                    let (cell, longer) = (self.global_cell(name), self.heap.pair(attributed, list));
                    self.assign(cell, longer);
                }
            }
            (false, true) => {}
        }
    }

    /// From now on, while the global variable `name` holds a list pair, each variable that gets its
    /// first attribute is put in front of that list.
    pub fn list_attributed_in(&mut self, name: Atom) {
        self.events.attributed_list = Some(self.heap.atoms.pin(name));
    }

    /// Sets one attribute of a dereferenced variable. A plain one must be dereferenced again after.
    pub fn put_attribute(&mut self, var: Term, module: Atom, value: Term) {
        let mut place = var.index() + 1;
        if var.is(Tag::Attributed) {
            while let Some([name, _, _]) = self.heap.matches(self.heap[place], Functor::ATT) {
                let link = self.heap.deref(self.heap[place]).index();
                if name == module.into() {
                    return self.assign(link + 2, value);
                }
                place = link + 3;
            }
        }
        let link = self.heap.structure(atoms::ATT, &[module.into(), value, Term::NIL]);
        if var.is(Tag::Attributed) {
            self.assign(place, link)
        } else {
            self.set_attributes(var, link)
        }
    }
}

impl Machine {
    /// Runs `attempt` and undoes its bindings; the terms it built stay.
    #[inline]
    pub fn tentatively<T>(&mut self, attempt: impl FnOnce(&mut Machine) -> T) -> T {
        let (length, boundary) = (self.trail.len(), self.boundary);
        (self.boundary, self.solver_entry) = (u64::MAX, 0);
        let result = attempt(self);
        self.untrail(length);
        self.boundary = boundary.max(self.floor);
        result
    }

    /// As `tentatively`. Also gives what was bound, latest first: each variable with its value.
    pub fn speculate<T>(
        &mut self,
        attempt: impl FnOnce(&mut Machine) -> T,
    ) -> (T, Vec<(Term, Term)>) {
        let length = self.trail.len();
        self.tentatively(|m| (attempt(m), m.bindings_since(length)))
    }
}

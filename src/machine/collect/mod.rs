//! Reclaims the heap by sliding live cells down, and with it trail entries, atoms and old code.
//!
//! Sliding keeps cells in age order, which the trail test and the standard order of variables depend
//! on. Most collections look only at what was made since the last one: bindings of older cells are
//! all trailed, so the trail says where old points to young.
//!
//! Invariant: it runs only in `handle_pending_events`, when every live term is on the stack,
//! on the trail, or in a global variable.

mod marks;
mod roots;
mod sweep;
mod trail;

use rustc_hash::FxHashSet;

use super::space::Excess;
use super::{Machine, Usage, solver};
use crate::term::Term;
use marks::{Bits, Marks};
use roots::stack_roots;

/// Cells made between two collections, at least. They should stay in the processor's cache.
const MIN_NURSERY: usize = 1 << 17;
const MAX_NURSERY: usize = 1 << 22;
const MIN_ATOM_BYTES: usize = 8 << 20;

pub(super) struct Collector {
    /// The heap top above which the next collection is due.
    pub next: usize,
    /// Cells below this, and below the machine's `floor`, have survived a collection.
    pub old: usize,
    /// Old cells that were assigned without trailing.
    pub remembered: FxHashSet<usize>,
    pub totals: Usage,
    /// The size of the program when it was last found too large.
    pub program_bytes: usize,
    pub program_excess: Excess,
    pub kept_excess: Excess,
    nursery: usize,
    /// The cells that survived the last full collection.
    live: usize,
    /// The size of the old generation at which all of it is collected.
    next_full: usize,
    next_atom_bytes: usize,
    next_erased_bytes: usize,
    /// Collect at every chance, to find missing roots.
    always: bool,
    requested: bool,
    /// The flag `gc`.
    is_on: bool,
    /// The next chance is to be taken, and for the whole heap.
    pub wants_full: bool,
}

impl Default for Collector {
    fn default() -> Collector {
        Collector {
            next: MIN_NURSERY,
            old: 0,
            remembered: FxHashSet::default(),
            totals: Usage::default(),
            program_bytes: 0,
            program_excess: Excess::default(),
            kept_excess: Excess::default(),
            nursery: MIN_NURSERY,
            live: 0,
            next_full: 4 * MIN_NURSERY,
            next_atom_bytes: MIN_ATOM_BYTES,
            next_erased_bytes: MIN_ATOM_BYTES,
            always: false,
            requested: false,
            is_on: true,
            wants_full: false,
        }
    }
}

impl Collector {
    /// Passes on what concerns the whole program, and not one heap.
    pub fn hand_over(&mut self, next: &mut Collector) {
        std::mem::swap(&mut self.program_excess, &mut next.program_excess);
        std::mem::swap(&mut self.kept_excess, &mut next.kept_excess);
        (next.totals, next.program_bytes) = (self.totals, self.program_bytes);
        (next.next_atom_bytes, next.next_erased_bytes) =
            (self.next_atom_bytes, self.next_erased_bytes);
        (next.always, next.is_on) = (self.always, self.is_on);
    }
}

impl Machine {
    /// Has everything collected before the next goal.
    pub fn request_collection(&mut self) {
        (self.collector.requested, self.collector.next) = (true, 0);
        self.want_attention();
    }

    /// Has the whole heap collected before the next goal. Atoms and code are left until they are
    /// due, as sweeping them reads the whole database.
    pub fn request_heap_collection(&mut self) {
        (self.collector.wants_full, self.collector.next) = (true, 0);
        self.want_attention();
    }

    /// Has the collector run at every safe point.
    pub fn collect_always(&mut self, always: bool) {
        self.collector.always = always;
        if always {
            self.request_collection();
        }
    }

    /// The flag `gc`. While it is off, nothing is collected.
    pub fn collects(&self) -> bool {
        self.collector.is_on
    }

    pub fn set_collecting(&mut self, is_on: bool) {
        self.collector.is_on = is_on;
    }

    pub(super) fn collect_if_due(&mut self) {
        let (top, collector) = (self.exec.heap.top(), &mut self.exec.collector);
        if !collector.is_on {
            collector.next = (top + MIN_NURSERY).min(self.exec.heap.max_cells);
            return;
        }
        let pressed = std::mem::take(&mut collector.wants_full)
            || top > self.exec.heap.max_cells - self.exec.heap.max_cells / 32;
        // When collecting at every chance, looking at everything is as rare as the heap is large.
        let period = (top as u64 / 256).next_power_of_two().max(16);
        let stressed = collector.always && collector.totals.collections.is_multiple_of(period);
        let thorough = std::mem::take(&mut collector.requested)
            || self.exec.heap.atoms.bytes() > collector.next_atom_bytes
            || self.program.db.erased_bytes() > collector.next_erased_bytes
            || self.program.code.wants_sweep()
            || self.program.db.wants_sweep()
            || stressed && collector.totals.collections.is_multiple_of(16 * period);
        if !(thorough || pressed || top > collector.next) {
            return;
        }
        let started = self.env.host.monotonic();
        collector.old = collector.old.min(self.exec.floor as usize / 8);
        let full = thorough || pressed || stressed || collector.old > collector.next_full;
        let from = if full { 0 } else { collector.old };
        let roots = self.collect(from);
        if thorough {
            self.sweep_code_and_atoms(&roots);
        }
        self.plan_next_collection(from, top);
        let totals = &mut self.exec.collector.totals;
        totals.collections += 1;
        totals.collected_bytes += (top - self.exec.heap.top()) as u64 * 8;
        totals.collection_time += self.env.host.monotonic().saturating_sub(started);
    }

    /// Collects the cells from `from` up.
    fn collect(&mut self, from: usize) -> Bits {
        let roots = stack_roots(&self.stack, self.cp);
        // Old cells that may point at young ones.
        let mut sources: Vec<usize> =
            self.collector.remembered.drain().filter(|&cell| cell < from).collect();
        self.thin_trail(from, &mut sources);
        sources.sort_unstable();
        sources.dedup();

        let mut marks = Marks::new(from, self.heap.top());
        let cells = self.exec.heap.cells().0;
        // Keep cell 0, so that the heap is never empty: see `push_bottom`.
        marks.trace(cells, Term::pointer(crate::term::Tag::Ref, 0));
        roots.ones().for_each(|word| marks.trace(cells, *self.exec.stack.root(word)));
        sources.iter().for_each(|&cell| marks.trace(cells, cells[cell]));
        trail::old_values(&self.trail).for_each(|value| marks.trace(cells, value));
        self.globals.values().for_each(|&root| marks.trace(cells, root));
        solver::strong_owners(&self.heap, &self.fd).for_each(|owner| marks.trace(cells, owner));
        // An owner that was unified with another variable lives as long as that one.
        for owner in solver::owners(&self.fd) {
            let end = self.heap.deref(owner);
            if end.is_var() && marks.is_live(end.index()) {
                marks.trace(cells, owner);
            }
        }

        let moves = marks.into_moves();
        solver::move_owners(&mut self.fd, |owner| {
            (!owner.is_pointer() || moves.is_live(owner.index())).then(|| moves.term(owner))
        });
        for word in roots.ones() {
            let root = self.stack.root(word);
            *root = moves.term(*root);
        }
        for &cell in &sources {
            self.exec.heap.set_cell(cell, moves.term(self.exec.heap[cell]));
        }
        self.globals.values_mut().for_each(|root| *root = moves.term(*root));
        self.compact_trail(&moves);
        moves.slide(self.heap.raw_cells());

        self.frozen = moves.index(self.frozen as usize / 8) as u64 * 8;
        self.collector.old = self.heap.top();
        self.floor = self.heap.top() as u64 * 8;
        (self.boundary, self.solver_entry) = (self.floor, 0);
        roots
    }

    fn plan_next_collection(&mut self, from: usize, top_before: usize) {
        self.refresh_budget();
        let (top, collector) = (self.exec.heap.top(), &mut self.exec.collector);
        if from == 0 {
            collector.live = top;
            collector.next_full = 2 * top + 2 * MIN_NURSERY;
        }
        // Where much survives, waiting longer lets more of it die.
        if (top - from) * 8 > top_before - from {
            collector.nursery = (collector.nursery * 2)
                .min(MAX_NURSERY)
                .min(MIN_NURSERY.max(collector.live).max(2 * (top - from)));
        } else if (top - from) * 64 < top_before - from {
            collector.nursery = (collector.nursery / 2).max(MIN_NURSERY);
        }
        // Every collection walks the stack and the trail, so it must be further away than they are long.
        let walked = self.exec.stack.top() + self.exec.trail.len() + self.exec.fd.vars().len();
        let distance = collector.nursery.max(walked + walked.min(MAX_NURSERY));
        collector.next =
            if collector.always { 0 } else { (top + distance).min(self.exec.heap.max_cells) };
        self.release_spare_memory();
    }

    fn release_spare_memory(&mut self) {
        let wanted = self.collector.next.max(self.collector.next_full) + (1 << 20);
        if self.heap.capacity() > 2 * wanted {
            self.heap.raw_cells().shrink_to(wanted);
            self.exec.trail.shrink_to(self.exec.trail.len() + wanted);
            self.events.window = 0;
        }
        let wanted = 2 * self.stack.top() + (1 << 20);
        if self.stack.capacity() > 2 * wanted {
            self.stack.resize(wanted);
        }
    }
}

//! The clauses, given and learnt, and their propagation by two watched literals.
//!
//! A clause is looked at only when one of its first two literals becomes false. A side's watches
//! are spread over buckets by the bound that they wait for, so that a small step reads few of them.
//! A clause of two literals lives in its watches alone.
//!
//! Invariant: a clause has at most one literal on each side, so a side tells which one it implied.

use super::literal::{Lit, Side};
use super::trail::{Event, Outcome, Reason, Trail};

const BINARY: u32 = u32::MAX;
const MAX_BUCKETS: i64 = 32;
/// Learnt clauses that tie together no more levels than this are the last to be dropped.
const TIGHT_GLUE: u32 = 3;

#[derive(Clone, Copy)]
struct Watch {
    /// The lower bound at which the watched literal is false.
    threshold: i64,
    clause: u32,
    /// Another literal of the clause. If that is true, the clause need not be read.
    blocker: Lit,
}

#[derive(Clone)]
struct Clause {
    lits: Box<[Lit]>,
    /// Where the last search for a literal to watch ended.
    cursor: u32,
    /// The number of levels that its literals were on when it was learnt.
    glue: u32,
    /// The number of the latest conflict that it took part in.
    used: u64,
}

/// Where the watches of one side are.
#[derive(Clone, Copy)]
struct Buckets {
    first: u32,
    shift: u32,
    least_threshold: i64,
}

impl Buckets {
    #[inline(always)]
    fn of(self, threshold: i64) -> usize {
        self.first as usize + ((threshold - self.least_threshold) >> self.shift) as usize
    }
}

#[derive(Clone)]
pub struct Clauses {
    clauses: Vec<Clause>,
    /// How many of them were given. The rest were learnt.
    given: usize,
    buckets: Vec<Buckets>,
    watches: Vec<Vec<Watch>>,
    bytes: usize,
}

impl Clauses {
    pub fn new(trail: &Trail) -> Clauses {
        let (mut buckets, mut count) = (Vec::new(), 0);
        for side in trail.vars().flat_map(|x| [x.side(), -x.side()]) {
            let span = (trail.high(side) - trail.low(side) - 1).max(0);
            let shift = (span / MAX_BUCKETS).checked_ilog2().map_or(0, |bits| bits + 1);
            buckets.push(Buckets { first: count, shift, least_threshold: trail.low(side) + 1 });
            count += (span >> shift) as u32 + 1;
        }
        let watches = vec![Vec::new(); count as usize];
        let bytes = size_of_val(&watches[..]) + size_of_val(&buckets[..]);
        Clauses { clauses: Vec::new(), given: 0, buckets, watches, bytes }
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    fn bytes_of(lits: &[Lit]) -> usize {
        2 * size_of::<Watch>() + size_of::<Clause>() + size_of_val(lits)
    }

    #[inline(always)]
    fn watch(&mut self, clause: u32, lit: Lit, blocker: Lit) {
        let Lit { side, value: threshold } = !lit;
        let bucket = self.buckets[side.index()].of(threshold);
        self.watches[bucket].push(Watch { threshold, clause, blocker });
    }

    /// Adds a clause of two literals or more, and gives the reason that it is for its first.
    pub fn learn(&mut self, lits: &[Lit], glue: u32, used: u64) -> Reason {
        let id = if lits.len() == 2 { BINARY } else { self.clauses.len() as u32 };
        self.watch(id, lits[0], lits[1]);
        self.watch(id, lits[1], lits[0]);
        self.bytes += Clauses::bytes_of(lits);
        if id == BINARY {
            return Reason::Implied(!lits[1]);
        }
        self.clauses.push(Clause { lits: lits.into(), cursor: 2, glue, used });
        Reason::Clause(id)
    }

    /// Adds a clause that is never dropped. These come before any that are learnt.
    pub fn give(&mut self, lits: &[Lit]) {
        self.learn(lits, 0, 0);
        self.given = self.clauses.len();
    }

    /// Appends the literals that made a clause imply its literal on `side`.
    pub fn explain(&self, id: u32, side: Side, causes: &mut Vec<Lit>) {
        let others = self.clauses[id as usize].lits.iter().filter(|lit| lit.side != side);
        causes.extend(others.map(|&lit| !lit));
    }

    pub fn note_use(&mut self, id: u32, conflict: u64) {
        self.clauses[id as usize].used = conflict;
    }

    /// Visits the clauses that watch a literal which an event has made false.
    #[inline(always)]
    pub fn propagate(&mut self, trail: &mut Trail, event: &Event) -> Outcome {
        let buckets = self.buckets[event.side.index()];
        for bucket in buckets.of(event.old + 1)..buckets.of(event.new) + 1 {
            if !self.watches[bucket].is_empty() {
                // No watch moves to this bucket meanwhile: that would be on the same side.
                let mut watches = std::mem::take(&mut self.watches[bucket]);
                let outcome = self.visit(trail, event, &mut watches);
                self.watches[bucket] = watches;
                outcome?;
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn visit(&mut self, trail: &mut Trail, event: &Event, watches: &mut Vec<Watch>) -> Outcome {
        trail.work += watches.len() as u64;
        let mut at = 0;
        while let Some(&Watch { threshold, clause: id, blocker }) = watches.get(at) {
            at += 1;
            if threshold > event.new || threshold <= event.old || trail.is_true(blocker) {
                continue;
            }
            if id == BINARY {
                trail.set(blocker, Reason::Implied(Lit { side: event.side, value: threshold }))?;
                continue;
            }
            let Clause { lits, cursor, .. } = &mut self.clauses[id as usize];
            trail.work += 4 + lits.len() as u64 / 8;
            if lits[0].side == -event.side {
                lits.swap(0, 1);
            }
            let other = lits[0];
            if trail.is_true(other) {
                watches[at - 1].blocker = other;
                continue;
            }
            let is_open = |&place: &usize| !trail.is_false(lits[place]);
            let start = *cursor as usize;
            match (start..lits.len()).find(is_open).or_else(|| (2..start).find(is_open)) {
                Some(place) => {
                    *cursor = place as u32;
                    lits.swap(1, place);
                    let watched = lits[1];
                    self.watch(id, watched, other);
                    at -= 1;
                    watches.swap_remove(at);
                }
                None => trail.set(other, Reason::Clause(id))?,
            }
        }
        Ok(())
    }

    /// Drops the less useful half of the learnt clauses. The trail must be at the root and at a
    /// fixpoint, so that no clause is a reason, and each that is not true has two open literals.
    pub fn reduce(&mut self, trail: &mut Trail) {
        let mut learnt = self.clauses.split_off(self.given);
        self.bytes -= learnt.iter().map(|clause| Clauses::bytes_of(&clause.lits)).sum::<usize>();
        for watches in &mut self.watches {
            trail.work += 1 + watches.len() as u64 / 4;
            watches.retain(|watch| watch.clause == BINARY || (watch.clause as usize) < self.given);
        }
        learnt.retain(|clause| !clause.lits.iter().any(|&lit| trail.is_true(lit)));
        learnt.sort_by_key(|clause| (clause.glue > TIGHT_GLUE, std::cmp::Reverse(clause.used)));
        learnt.truncate(learnt.len() / 2);
        for Clause { lits, glue, used, .. } in learnt {
            let open: Vec<Lit> = lits.into_iter().filter(|&lit| !trail.is_false(lit)).collect();
            self.learn(&open, glue, used);
        }
    }
}

//! Turns a conflict into a clause that keeps it from happening again.
//!
//! A conflict is a set of true literals that cannot all hold. Those of the latest level are
//! replaced by their causes, newest first, until one is left: the first unique implication point.
//! The negations then form a clause which, at an earlier level, implies that this one is false.
//!
//! An event often raises a bound further than the conflict needs. So each event is marked with the
//! bound that is needed of it, and only that much is explained.

use super::engine::Engine;
use super::literal::Lit;
use super::trail::{Conflict, Reason};

const UNNEEDED: i64 = i64::MIN;
/// How far back to look for a proof that a literal follows from the others.
const MAX_DEPTH: u32 = 12;
/// A sum of more terms than this takes too long to explain, to be part of such a proof.
const MAX_TERMS: usize = 200;

/// What is known about each event. Between two conflicts it is all blank.
#[derive(Clone, Default)]
pub struct Marks {
    needed: Vec<i64>,
    /// Whether the event follows from the needed ones, if that has been worked out.
    follows: Vec<Option<bool>>,
    examined: Vec<usize>,
    causes: Vec<Lit>,
}

pub struct Lesson {
    /// The first literal is implied at `level`, and the second is of that level.
    pub clause: Vec<Lit>,
    pub level: usize,
    /// The number of levels that the literals are on.
    pub glue: u32,
}

impl Engine {
    /// Appends literals that held before `event`, and that imply `lit` for this reason.
    pub(super) fn explain(
        &mut self,
        lit: Lit,
        reason: Reason,
        event: usize,
        causes: &mut Vec<Lit>,
    ) {
        let known = causes.len();
        match reason {
            Reason::Decision => {}
            Reason::Implied(cause) => causes.push(cause),
            Reason::Clause(id) => self.clauses.explain(id, lit.side, causes),
            Reason::Sum(id) => self.sums[id as usize].explain(lit, event, &self.trail, causes),
            Reason::Stored(from, to) => {
                causes.extend(&self.trail.stored[from as usize..to as usize])
            }
        }
        self.trail.work += 4 + 2 * (causes.len() - known) as u64;
    }

    /// The lesson of a conflict, or `None` if it rests on no decision and so there is no solution.
    pub(super) fn analyse(&mut self, Conflict { lit, reason }: Conflict) -> Option<Lesson> {
        let mut marks = std::mem::take(&mut self.marks);
        let events = self.trail.events.len();
        marks.needed.resize(events.max(marks.needed.len()), UNNEEDED);
        marks.follows.resize(marks.needed.len(), None);
        marks.causes.push(!lit);
        self.explain(lit, reason, events, &mut marks.causes);
        let latest = marks.causes.iter().filter_map(|&cause| self.trail.cause(cause)).max()?;
        let (last, earlier) = self.resolve(&mut marks, latest);
        let lesson = self.minimise(&mut marks, last, &earlier);
        earlier.into_iter().for_each(|event| marks.needed[event] = UNNEEDED);
        marks.examined.drain(..).for_each(|event| marks.follows[event] = None);
        self.marks = marks;
        Some(lesson)
    }

    /// Gives the one literal left of the level of `latest`, and the needed events of earlier
    /// levels.
    fn resolve(&mut self, marks: &mut Marks, latest: usize) -> (Lit, Vec<usize>) {
        let level = self.trail.events[latest].level;
        let (mut pending, mut earlier, mut at) = (0, Vec::new(), latest);
        loop {
            for cause in marks.causes.drain(..) {
                let Some(event) = self.trail.cause(cause) else { continue };
                if marks.needed[event] == UNNEEDED {
                    self.brancher.bump(cause);
                    self.trail.work += 4;
                    if self.trail.events[event].level == level {
                        pending += 1;
                    } else {
                        earlier.push(event);
                    }
                }
                marks.needed[event] = marks.needed[event].max(cause.value);
            }
            while marks.needed[at] == UNNEEDED {
                at -= 1;
            }
            let event = self.trail.events[at];
            let value = std::mem::replace(&mut marks.needed[at], UNNEEDED);
            let lit = Lit { side: event.side, value };
            pending -= 1;
            if pending == 0 {
                return (lit, earlier);
            }
            if let Reason::Clause(id) = event.reason {
                self.clauses.note_use(id, self.conflicts);
            }
            self.explain(lit, event.reason, at, &mut marks.causes);
        }
    }

    /// Makes the clause, without the literals that follow from the rest.
    fn minimise(&mut self, marks: &mut Marks, last: Lit, earlier: &[usize]) -> Lesson {
        let levels = earlier.iter().fold(0, |levels, &event| levels | self.level_bit(event));
        let mut kept = Vec::with_capacity(earlier.len());
        for &at in earlier {
            let event = self.trail.events[at];
            let lit = Lit { side: event.side, value: marks.needed[at] };
            if lit.side != last.side && !self.follows(marks, lit, at, levels, 0) {
                kept.push((lit, event.level));
            }
        }
        // Of two bounds on one side, the stronger says it all.
        kept.sort_unstable_by_key(|&(lit, _)| std::cmp::Reverse(lit));
        kept.dedup_by_key(|(lit, _)| lit.side);
        kept.sort_unstable_by_key(|&(lit, level)| (std::cmp::Reverse(level), lit));
        self.trail.work += 8 * kept.len() as u64;
        Lesson {
            clause: [!last].into_iter().chain(kept.iter().map(|&(lit, _)| !lit)).collect(),
            level: kept.first().map_or(0, |&(_, level)| level as usize),
            glue: 1 + kept.chunk_by(|a, b| a.1 == b.1).count() as u32,
        }
    }

    fn level_bit(&self, event: usize) -> u64 {
        1 << (self.trail.events[event].level % 64)
    }

    /// Whether `lit`, which event `at` made true, follows from needed events before it. An event of
    /// a level that is not among `levels` rests on that level's decision, and is not tried.
    fn follows(&mut self, marks: &mut Marks, lit: Lit, at: usize, levels: u64, depth: u32) -> bool {
        let reason = self.trail.events[at].reason;
        if depth > MAX_DEPTH
            || matches!(reason, Reason::Decision)
            || matches!(reason, Reason::Sum(id) if self.sums[id as usize].terms.len() > MAX_TERMS)
            || levels & self.level_bit(at) == 0
        {
            return false;
        }
        let start = marks.causes.len();
        self.explain(lit, reason, at, &mut marks.causes);
        let follows = (start..marks.causes.len()).all(|place| {
            let cause = marks.causes[place];
            let Some(event) = self.trail.cause(cause) else { return true };
            if marks.needed[event] >= cause.value {
                return true;
            }
            if marks.follows[event].is_none() {
                let whole = self.trail.events[event].lit();
                marks.follows[event] = Some(self.follows(marks, whole, event, levels, depth + 1));
                marks.examined.push(event);
            }
            marks.follows[event] == Some(true)
        });
        marks.causes.truncate(start);
        follows
    }
}

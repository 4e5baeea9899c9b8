//! The tasks that run at any moment use at most the capacity. Timetabling.
//!
//! A task surely runs from its latest start to its earliest end. Those parts add up to a profile,
//! and a task is pushed past the moments at which it would not fit. Each push is explained by one
//! moment and the tasks that cover it, which is the weakest reason there is.

use super::Propagator;
use crate::learn::literal::{Lit, Side, Var};
use crate::learn::trail::{Outcome, Trail};

/// A task that runs from `start` until `end + offset`. With a fixed duration, `end` is `start`.
#[derive(Clone, Copy)]
pub struct Span {
    pub start: Var,
    pub end: Var,
    pub offset: i64,
    /// Not negative.
    pub usage: Var,
}

impl Span {
    fn starts_by(&self, moment: i64) -> Lit {
        self.start.at_most(moment)
    }

    fn ends_after(&self, moment: i64) -> Lit {
        self.end.at_least(moment + 1 - self.offset)
    }

    fn ends(&self, trail: &Trail) -> (i64, i64) {
        let (low, high) = trail.bounds(self.end);
        (low + self.offset, high + self.offset)
    }
}

/// A stretch of time, and how much is surely used all through it.
#[derive(Clone, Copy)]
struct Block {
    from: i64,
    until: i64,
    height: i64,
}

pub struct Timetable {
    /// The greatest users come first, so that few are needed to explain an excess.
    pub tasks: Vec<Span>,
    pub capacity: i64,
}

impl Propagator for Timetable {
    fn watched(&self) -> Vec<Side> {
        let sides = |task: &Span| {
            let (start, end) = (task.start.side(), task.end.side());
            [start, -start, end, -end, task.usage.side()]
        };
        self.tasks.iter().flat_map(sides).collect()
    }

    fn propagate(&self, trail: &mut Trail) -> Outcome {
        let sure_part = |task: &Span| Block {
            from: trail.high(task.start.side()),
            until: task.ends(trail).0,
            height: trail.low(task.usage.side()),
        };
        let parts: Vec<Block> = self.tasks.iter().map(sure_part).collect();
        let profile = profile(&parts);
        trail.work += 30 + 4 * parts.len() as u64 + 10 * profile.len() as u64;
        if let Some(block) = profile.iter().find(|block| block.height > self.capacity) {
            let middle = block.from.midpoint(block.until - 1);
            return trail.fail(self.covering(&parts, middle, None, self.capacity));
        }
        let peak = profile.iter().map(|block| block.height).max().unwrap_or(0);
        for (at, task) in self.tasks.iter().enumerate() {
            if peak + trail.high(task.usage.side()) > self.capacity {
                self.fit(trail, &parts, &profile, at)?;
            }
        }
        Ok(())
    }

    fn is_costly(&self) -> bool {
        true
    }
}

fn profile(parts: &[Block]) -> Vec<Block> {
    let mut changes = Vec::with_capacity(2 * parts.len());
    for part in parts.iter().filter(|part| part.from < part.until && part.height > 0) {
        changes.extend([(part.from, part.height), (part.until, -part.height)]);
    }
    changes.sort_unstable_by_key(|&(moment, _)| moment);
    let (mut blocks, mut height) = (Vec::with_capacity(changes.len()), 0);
    for pair in changes.windows(2) {
        height += pair[0].1;
        if pair[0].0 < pair[1].0 && height > 0 {
            blocks.push(Block { from: pair[0].0, until: pair[1].0, height });
        }
    }
    blocks
}

impl Timetable {
    /// Why the tasks, but for one, use more than `room` at a moment.
    fn covering(&self, parts: &[Block], moment: i64, except: Option<usize>, room: i64) -> Vec<Lit> {
        let (mut causes, mut load) = (Vec::with_capacity(16), 0);
        for (at, (task, part)) in self.tasks.iter().zip(parts).enumerate() {
            let covers = part.from <= moment && moment < part.until && part.height > 0;
            if covers && load <= room && Some(at) != except {
                load += part.height;
                let usage = task.usage.at_least(part.height);
                causes.extend([task.starts_by(moment), task.ends_after(moment), usage]);
            }
        }
        causes
    }

    /// Narrows one task to fit the profile.
    fn fit(&self, trail: &mut Trail, parts: &[Block], profile: &[Block], at: usize) -> Outcome {
        let (task, own) = (&self.tasks[at], parts[at]);
        let (earliest, latest) = (trail.low(task.start.side()), task.ends(trail).1);
        let first = profile.partition_point(|block| block.until <= earliest);
        let reach = &profile[first..profile.partition_point(|it| it.from < latest).max(first)];
        trail.work += 4 + reach.len() as u64;
        let events = trail.events.len();
        let is_own = |block: &Block| own.from <= block.from && block.until <= own.until;
        let blocks = |block: &&Block| !is_own(block) && block.height + own.height > self.capacity;
        let crowded = |moment: i64, given: Lit| {
            let mut causes = self.covering(parts, moment, Some(at), self.capacity - own.height);
            causes.extend([given, task.usage.at_least(own.height)]);
            causes
        };
        // A short task crosses a long block in many steps. Past this many, it waits for the next
        // run.
        let mut steps = 0..64;
        for block in reach.iter().filter(blocks) {
            while trail.low(task.start.side()) < block.until
                && let moment = block.until.min(task.ends(trail).0) - 1
                && moment >= block.from.max(trail.low(task.start.side()))
                && steps.next().is_some()
            {
                trail.infer(!task.starts_by(moment), crowded(moment, task.ends_after(moment)))?;
            }
        }
        for block in reach.iter().rev().filter(blocks) {
            while let moment = block.from.max(trail.high(task.start.side()))
                && moment < block.until.min(task.ends(trail).1)
                && steps.next().is_some()
            {
                trail.infer(!task.ends_after(moment), crowded(moment, task.starts_by(moment)))?;
            }
        }
        for block in reach.iter().filter(|block| is_own(block)) {
            let most = self.capacity - block.height + own.height;
            if most < trail.high(task.usage.side()) {
                let mut causes =
                    self.covering(parts, block.from, Some(at), self.capacity - most - 1);
                causes.extend([task.starts_by(block.from), task.ends_after(block.from)]);
                trail.infer(task.usage.at_most(most), causes)?;
            }
        }
        trail.work += ((trail.events.len() - events) * parts.len() / 4) as u64;
        Ok(())
    }
}

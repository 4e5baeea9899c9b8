//! One conflict-driven search: propagate, and then decide or learn.
//!
//! It answers whether the model has a solution in which some literals, the assumptions, hold. Those
//! are its first decisions, so whatever it learns follows from the model alone and serves the next
//! question too. It stops when its budget is spent, and goes on from there if it is asked again.
//!
//! Propagation is done cheapest first: clauses, sums, the other propagators, the relaxation.

use std::collections::VecDeque;
use std::sync::Arc;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::SplitMix64;

use super::analysis::Marks;
use super::brancher::Brancher;
use super::clauses::Clauses;
use super::cycles::{self, EVENTS_PER_LOOK};
use super::literal::{Lit, Solution};
use super::model::Model;
use super::propagators::Propagator;
use super::relaxation::Relaxation;
use super::sum::Sum;
use super::trail::{Conflict, Outcome, Reason, Trail};

/// The conflicts between two restarts are this times a term of the Luby sequence.
const RESTART_UNIT: u64 = 50;
pub(super) const REDUCTION_PERIOD: u64 = 2000;
/// Each time that an optional propagator finds nothing it misses this many more runs, up to a limit.
const REST_STEP: u32 = 8;
const LONGEST_REST: u32 = 100;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer {
    Solution(Solution),
    /// There is no solution.
    Refuted,
    /// The budget is spent.
    Unknown,
}

/// What to go back to when a level is undone.
#[derive(Clone, Copy)]
struct Level {
    /// How many assumptions hold once its decision is taken; `usize::MAX` if that is not one of
    /// them.
    assumed: usize,
    sums: usize,
}

pub struct Engine {
    pub(super) trail: Trail,
    pub(super) clauses: Clauses,
    /// The model's sums, and after them those that the relaxation has derived on this branch.
    pub(super) sums: Vec<Sum>,
    pub(super) brancher: Brancher,
    pub(super) marks: Marks,
    pub(super) conflicts: u64,
    propagators: Vec<Arc<dyn Propagator>>,
    /// For each of those, how many runs it has yet to miss, and how many it was last made to.
    rests: Vec<(u32, u32)>,
    relaxation: Option<Relaxation>,
    pub(super) uses_relaxation: bool,
    /// The relaxation has had its one run at this node.
    is_relaxed: bool,
    agenda: Agenda,
    /// How many events have been propagated.
    head: usize,
    levels: Vec<Level>,
    assumptions: Vec<Lit>,
    restarts: u64,
    next_restart: u64,
    next_reduction: u64,
    is_refuted: bool,
    model_bytes: usize,
}

/// The sums and propagators that are due to run. They share one numbering, with the sums first.
struct Agenda {
    sums: usize,
    /// Who is woken when the lower bound of each side rises, and which queue they join.
    sleepers: Vec<Vec<(u32, bool)>>,
    is_queued: Vec<bool>,
    /// The cheap and the costly.
    queues: [VecDeque<u32>; 2],
}

impl Agenda {
    fn new(model: &Model, sides: usize) -> Agenda {
        let (sums, count) = (model.sums.len(), model.sums.len() + model.propagators.len());
        let mut sleepers = vec![Vec::new(); sides];
        for (id, sum) in (0..).zip(&model.sums) {
            let sides = sum.terms.iter().map(|&(_, side)| side).chain([sum.guard.side]);
            sides.for_each(|side| sleepers[side.index()].push((id, false)));
        }
        for (id, propagator) in (sums as u32..).zip(&model.propagators) {
            let sleeper = (id, propagator.is_costly());
            propagator.watched().iter().for_each(|side| sleepers[side.index()].push(sleeper));
        }
        let queues = [(0..count as u32).collect(), VecDeque::new()];
        Agenda { sums, sleepers, is_queued: vec![true; count], queues }
    }

    #[inline(always)]
    fn pop(&mut self) -> Option<usize> {
        let id = self.queues[0].pop_front().or_else(|| self.queues[1].pop_front())? as usize;
        self.is_queued[id] = false;
        Some(id)
    }
}

impl Engine {
    /// Engines with different seeds start in different places. Seed 0 takes the variables in order.
    pub fn new(model: &Arc<Model>, seed: u64) -> Engine {
        let mut trail = Trail::new(model.vars().map(|x| model.bounds(x)));
        let mut clauses = Clauses::new(&trail);
        let mut is_refuted = false;
        for clause in &model.clauses {
            match clause[..] {
                [] => is_refuted = true,
                [lit] => is_refuted |= trail.set(lit, Reason::Decision).is_err(),
                _ => clauses.give(clause),
            }
        }
        let (mut random, mut falling) = (SplitMix64::seed_from_u64(seed), 1.0);
        let noise = || {
            falling *= 1.0 - 1e-6;
            if seed == 0 { falling } else { random.random() }
        };
        Engine {
            brancher: Brancher::new(&trail, &model.preferences, noise),
            relaxation: Relaxation::new(model),
            agenda: Agenda::new(model, 2 * trail.vars().len()),
            trail,
            clauses,
            sums: model.sums.clone(),
            propagators: model.propagators.clone(),
            rests: vec![(0, 0); model.propagators.len()],
            uses_relaxation: true,
            marks: Marks::default(),
            conflicts: 0,
            is_relaxed: false,
            head: 0,
            levels: Vec::new(),
            assumptions: Vec::new(),
            restarts: 0,
            next_restart: RESTART_UNIT,
            next_reduction: REDUCTION_PERIOD,
            is_refuted,
            model_bytes: model.bytes(),
        }
    }

    /// An estimate of the memory in use.
    pub fn bytes(&self) -> usize {
        let derived: usize = self.sums[self.agenda.sums..].iter().map(Sum::bytes).sum();
        let relaxation = self.relaxation.as_ref().map_or(0, Relaxation::bytes);
        self.model_bytes + self.trail.bytes() + self.clauses.bytes() + derived + relaxation
    }

    /// Makes a literal hold from now on.
    pub fn impose(&mut self, lit: Lit) {
        if self.trail.root_low(lit.side) < lit.value {
            self.undo_to(0);
            self.is_relaxed = false;
            self.is_refuted |= self.trail.set(lit, Reason::Decision).is_err();
        }
    }

    /// Searches for about `budget` units of work.
    pub fn solve(&mut self, assumptions: &[Lit], budget: u64) -> Answer {
        self.assume(assumptions);
        let deadline = self.trail.work.saturating_add(budget);
        while !self.is_refuted {
            match self.propagate(deadline) {
                Err(conflict) => self.learn(conflict),
                Ok(false) => return Answer::Unknown,
                Ok(true) => {
                    if let Some(answer) = self.advance() {
                        return answer;
                    }
                }
            }
        }
        Answer::Refuted
    }

    /// Takes new assumptions, and keeps the levels of those that the old ones began with too.
    fn assume(&mut self, assumptions: &[Lit]) {
        if self.assumptions != assumptions {
            let shared =
                self.assumptions.iter().zip(assumptions).take_while(|(a, b)| a == b).count();
            self.undo_to(self.levels.partition_point(|level| level.assumed <= shared));
            assumptions.clone_into(&mut self.assumptions);
        }
    }

    /// At a fixpoint, takes the next step, or gives the answer if there is no step left.
    fn advance(&mut self) -> Option<Answer> {
        if self.levels.is_empty() {
            if let Some(relaxation) = &mut self.relaxation {
                relaxation.forget_history(&self.trail);
            }
            self.trail.forget_history();
            self.sums.truncate(self.agenda.sums);
            self.head = 0;
            if self.conflicts >= self.next_reduction {
                self.next_reduction =
                    self.conflicts + REDUCTION_PERIOD + 10 * self.conflicts.isqrt();
                self.clauses.reduce(&mut self.trail);
            }
        }
        if self.conflicts >= self.next_restart {
            self.restart();
            return None;
        }
        for at in self.levels.last().map_or(0, |level| level.assumed)..self.assumptions.len() {
            let lit = self.assumptions[at];
            self.trail.work += 1;
            if self.trail.is_false(lit) {
                return Some(Answer::Refuted);
            } else if !self.trail.is_true(lit) {
                self.decide(lit, at + 1);
                return None;
            }
        }
        // The relaxation waits for the last assumption, which may have needed no decision.
        if let Some(level) = self.levels.last_mut().filter(|it| it.assumed < self.assumptions.len())
        {
            level.assumed = self.assumptions.len();
            return None;
        }
        let Some(x) = self.brancher.select(&mut self.trail) else {
            return Some(Answer::Solution(self.trail.solution()));
        };
        let relaxation = self.relaxation.as_ref().filter(|_| self.uses_relaxation);
        let advice = relaxation.and_then(|it| it.advise(&self.trail, &self.brancher, x));
        self.decide(advice.unwrap_or_else(|| self.brancher.decision(&self.trail, x)), usize::MAX);
        None
    }

    pub(super) fn decide(&mut self, lit: Lit, assumed: usize) {
        self.levels.push(Level { assumed, sums: self.sums.len() });
        self.trail.decide(lit);
        self.is_relaxed = false;
    }

    fn restart(&mut self) {
        self.restarts += 1;
        self.next_restart = self.conflicts + RESTART_UNIT * luby(self.restarts);
        let assumed = self.levels.partition_point(|level| level.assumed != usize::MAX);
        self.undo_to(if self.conflicts >= self.next_reduction { 0 } else { assumed });
    }

    pub(super) fn undo_to(&mut self, level: usize) {
        let Some(&Level { sums, .. }) = self.levels.get(level) else { return };
        self.trail.undo_to(level, |trail, x| self.brancher.release(trail, x));
        self.levels.truncate(level);
        self.sums.truncate(sums);
        self.relaxation.iter_mut().for_each(Relaxation::forget);
        (self.head, self.is_relaxed) = (self.trail.events.len(), false);
        while self.agenda.pop().is_some() {}
    }

    fn learn(&mut self, conflict: Conflict) {
        self.conflicts += 1;
        let Some(lesson) = self.analyse(conflict) else {
            self.is_refuted = true;
            return;
        };
        self.brancher.end_conflict();
        self.undo_to(lesson.level);
        let reason = match lesson.clause[..] {
            [_] => Reason::Decision,
            _ => self.clauses.learn(&lesson.clause, lesson.glue, self.conflicts),
        };
        let outcome = self.trail.set(lesson.clause[0], reason);
        debug_assert!(outcome.is_ok());
    }

    /// Tells whether it reached a fixpoint before the deadline.
    pub(super) fn propagate(&mut self, deadline: u64) -> Outcome<bool> {
        while self.trail.work < deadline {
            if let Some(&event) = self.trail.events.get(self.head) {
                self.head += 1;
                if self.head.wrapping_sub(self.trail.level_start()).is_multiple_of(EVENTS_PER_LOOK)
                {
                    cycles::check(&mut self.trail, &self.sums, event.side)?;
                }
                self.clauses.propagate(&mut self.trail, &event)?;
                let Agenda { sleepers, is_queued, queues, .. } = &mut self.agenda;
                let sleepers = &sleepers[event.side.index()];
                self.trail.work += 8 + sleepers.len() as u64;
                for &(id, is_costly) in sleepers {
                    if !std::mem::replace(&mut is_queued[id as usize], true) {
                        queues[usize::from(is_costly)].push_back(id);
                    }
                }
            } else if let Some(id) = self.agenda.pop() {
                match id.checked_sub(self.agenda.sums) {
                    None => self.sums[id].propagate(id as u32, &mut self.trail)?,
                    Some(at) => self.run_propagator(at)?,
                }
            } else if let Some(relaxation) = &mut self.relaxation
                && self.uses_relaxation
                && self.levels.last().is_none_or(|level| level.assumed >= self.assumptions.len())
                && !self.is_relaxed
            {
                self.is_relaxed =
                    relaxation.propagate(&mut self.trail, &mut self.sums, deadline)?;
            } else {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn run_propagator(&mut self, at: usize) -> Outcome {
        let (propagator, (left, rest)) = (&self.propagators[at], &mut self.rests[at]);
        if *left > 0 {
            *left -= 1;
            return Ok(());
        }
        let events = self.trail.events.len();
        let outcome = propagator.propagate(&mut self.trail);
        if propagator.is_optional() {
            let is_fruitless = outcome.is_ok() && self.trail.events.len() == events;
            *rest = if is_fruitless { (*rest + REST_STEP).min(LONGEST_REST) } else { *rest / 2 };
            *left = *rest;
        }
        outcome
    }
}

/// The term at `place`, from 1, of 1, 1, 2, 1, 1, 2, 4, 1, …
fn luby(mut place: u64) -> u64 {
    while !(place + 1).is_power_of_two() {
        place -= (1 << place.ilog2()) - 1;
    }
    place.div_ceil(2)
}

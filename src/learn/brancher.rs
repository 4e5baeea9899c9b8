//! Chooses decisions: the variable that has been in the most conflicts lately, towards its target.
//!
//! The target of a variable is its value in the guiding solution if there is one, and otherwise the
//! value that it last had. An integer is split at the bound that was last in a conflict. Without
//! such a bound it goes to its cheap end, which for the start of a task is as early as it can be.

use std::sync::Arc;

use super::literal::{Lit, Solution, Var};
use super::trail::Trail;

const ABSENT: u32 = u32::MAX;
/// Each conflict counts this much less than the next.
const DECAY: f64 = 0.95;
/// The weight of an integer that truth values mostly settle, so that those are decided first.
const MINOR: f32 = 1e-9;
/// Among more values than this, one is always chosen, as ruling them out in turn takes too long.
const MANY_VALUES: usize = 32;

/// The literal that an integer has some value, and those of all its values, cheapest first.
type Choice = (Lit, Arc<[Lit]>);

/// How a model wants one of its variables to be branched on.
#[derive(Clone, Default)]
pub struct Preference {
    pub is_minor: bool,
    pub high_is_cheap: bool,
    /// The choice that it is part of, if it is a truth value.
    pub choice: Option<Choice>,
    /// The literal of it that puts the first of these starts before the second.
    pub order: Option<(Lit, Var, Var)>,
}

#[derive(Clone, Copy)]
struct Candidate {
    weight: f32,
    high_is_cheap: bool,
    target: i64,
    /// The latest conflict turned on whether the variable is at least this.
    split: i64,
    /// Its place in the heap.
    place: u32,
}

pub struct Brancher {
    candidates: Vec<Candidate>,
    preferences: Vec<Preference>,
    activities: Vec<f64>,
    /// A binary heap by activity, which holds at least the open variables.
    heap: Vec<Var>,
    increment: f64,
    /// The targets are those of a solution, and stay as they are.
    pub is_guided: bool,
    /// Of two tasks, the one that can start sooner goes first, whatever the target.
    pub is_greedy: bool,
}

impl Brancher {
    /// `noise` gives numbers from 0 to 1, which order the variables until there are conflicts.
    pub fn new(trail: &Trail, preferences: &[Preference], mut noise: impl FnMut() -> f64) -> Self {
        let candidate = |preference: &Preference| Candidate {
            weight: if preference.is_minor { MINOR } else { 1.0 },
            high_is_cheap: preference.high_is_cheap,
            target: 0,
            split: i64::MIN,
            place: ABSENT,
        };
        let candidates: Vec<Candidate> = preferences.iter().map(candidate).collect();
        let activity = |it: &Candidate| f64::from(it.weight) * (1.0 + noise()) * 1e-3;
        let activities = candidates.iter().map(activity).collect();
        let mut brancher = Brancher {
            candidates,
            preferences: preferences.to_vec(),
            activities,
            heap: Vec::new(),
            increment: 1.0,
            is_guided: false,
            is_greedy: false,
        };
        brancher.aim_at_cheap_ends(trail);
        trail.vars().for_each(|x| brancher.insert(x));
        brancher
    }

    pub fn activity(&self, x: Var) -> f64 {
        self.activities[x.index()]
    }

    pub fn aim_at(&mut self, solution: &Solution) {
        self.candidates.iter_mut().zip(&solution.0).for_each(|(it, &value)| it.target = value);
    }

    pub fn aim_at_cheap_ends(&mut self, trail: &Trail) {
        for (x, candidate) in trail.vars().zip(&mut self.candidates) {
            let (low, high) = trail.root_bounds(x);
            candidate.target = if candidate.high_is_cheap { high } else { low };
        }
    }

    /// Notes that a literal took part in the present conflict.
    pub fn bump(&mut self, lit: Lit) {
        let candidate = &mut self.candidates[lit.var().index()];
        candidate.split = if lit.side.sign() > 0 { lit.value } else { (!lit).value };
        self.activities[lit.var().index()] += self.increment * f64::from(candidate.weight);
        let place = candidate.place;
        if place != ABSENT {
            self.sift_up(place as usize, lit.var());
        }
    }

    pub fn end_conflict(&mut self) {
        self.increment /= DECAY;
        if self.increment > 1e100 {
            self.increment *= 1e-100;
            self.activities.iter_mut().for_each(|activity| *activity *= 1e-100);
        }
    }

    /// Notes that a bound of `x` is about to be taken back.
    #[inline(always)]
    pub fn release(&mut self, trail: &Trail, x: Var) {
        if !self.is_guided && trail.is_fixed(x) {
            self.candidates[x.index()].target = trail.low(x.side());
        }
        self.insert(x);
    }

    /// The most active variable that is open.
    pub fn select(&mut self, trail: &mut Trail) -> Option<Var> {
        while trail.is_fixed(*self.heap.first()?) {
            trail.work += 8;
            self.pop();
        }
        self.heap.first().copied()
    }

    /// The decision to take on an open variable.
    pub fn decision(&self, trail: &Trail, x: Var) -> Lit {
        let Preference { choice, order, .. } = &self.preferences[x.index()];
        if let Some((lit, first, second)) = order.filter(|_| self.is_greedy) {
            return lit.is(trail.bounds(first).0 <= trail.bounds(second).0);
        }
        let (lit, was_in_conflict) =
            (self.towards_target(trail, x), self.candidates[x.index()].split != i64::MIN);
        match choice {
            Some((own, values))
                if lit == !*own && (!was_in_conflict || values.len() > MANY_VALUES) =>
            {
                let mut open = values.iter().copied().filter(|&it| !trail.is_fixed(it.var()));
                let is_target = |it: &Lit| {
                    it.side.sign() * self.candidates[it.var().index()].target >= it.value
                };
                open.clone().find(is_target).or(open.next()).unwrap_or(lit)
            }
            _ => lit,
        }
    }

    fn towards_target(&self, trail: &Trail, x: Var) -> Lit {
        let Candidate { target, split, high_is_cheap, .. } = self.candidates[x.index()];
        let (low, high) = trail.bounds(x);
        let split = if low + 1 == high { high } else { split };
        if low < split && split <= high {
            x.at_least(split).is(target >= split)
        } else if high_is_cheap {
            x.at_least(high)
        } else {
            x.at_most(low)
        }
    }

    #[inline(always)]
    fn insert(&mut self, x: Var) {
        if self.candidates[x.index()].place == ABSENT {
            self.heap.push(x);
            self.sift_up(self.heap.len() - 1, x);
        }
    }

    fn put(&mut self, place: usize, x: Var) {
        self.heap[place] = x;
        self.candidates[x.index()].place = place as u32;
    }

    fn sift_up(&mut self, mut place: usize, x: Var) {
        while place > 0 && self.activity(self.heap[(place - 1) / 2]) < self.activity(x) {
            self.put(place, self.heap[(place - 1) / 2]);
            place = (place - 1) / 2;
        }
        self.put(place, x);
    }

    fn pop(&mut self) {
        let top = self.heap.swap_remove(0);
        self.candidates[top.index()].place = ABSENT;
        let Some(&x) = self.heap.first() else { return };
        let mut place = 0;
        while let Some(&left) = self.heap.get(2 * place + 1) {
            let right = self.heap.get(2 * place + 2);
            let is_right = right.is_some_and(|&right| self.activity(right) > self.activity(left));
            let child = 2 * place + 1 + usize::from(is_right);
            if self.activity(self.heap[child]) <= self.activity(x) {
                break;
            }
            self.put(place, self.heap[child]);
            place = child;
        }
        self.put(place, x);
    }
}

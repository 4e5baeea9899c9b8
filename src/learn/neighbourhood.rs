//! Large-neighbourhood search: chooses a part of the best solution to keep, so that the rest is a
//! small problem. This improves solutions of models that are far too large to prove.
//!
//! A task that is kept keeps its order with the other kept tasks and not its time, so that the
//! whole schedule can close up. The share that is freed grows while the problems are refuted
//! easily, and shrinks while they are too hard.

use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::SplitMix64;
use rustc_hash::FxHashSet;

use super::literal::{Lit, Solution, Var};
use super::model::Model;

/// Ways to choose the variables to free.
#[derive(Clone, Copy)]
enum Kind {
    Scattered,
    /// Neighbours in the list, which in most models belong to one job, person or day.
    Listed,
    /// Those with values close together: a window of time, or a few bins.
    Valued,
}

const KINDS: [Kind; 3] = [Kind::Scattered, Kind::Listed, Kind::Valued];

pub struct Neighbourhoods {
    random: SplitMix64,
    /// For each kind, the share of the variables to free.
    shares: [f64; KINDS.len()],
    latest: usize,
}

impl Neighbourhoods {
    pub fn new(seed: u64) -> Neighbourhoods {
        Neighbourhoods { random: SplitMix64::seed_from_u64(seed), shares: [0.2; _], latest: 0 }
    }

    /// Adjusts the size of neighbourhoods of the kind that was last chosen.
    pub fn resize(&mut self, was_easy: bool) {
        let share = &mut self.shares[self.latest];
        *share = (*share * if was_easy { 1.15 } else { 0.85 }).clamp(0.005, 0.9);
    }

    /// Literals that keep a part of the solution.
    pub fn choose(&mut self, model: &Model, best: &Solution) -> Vec<Lit> {
        self.latest = (self.latest + 1) % KINDS.len();
        let mut vars = model.decisions.clone();
        if !matches!(KINDS[self.latest], Kind::Listed) {
            vars.shuffle(&mut self.random);
        }
        if matches!(KINDS[self.latest], Kind::Valued) {
            vars.sort_by_key(|&x| best.value(x));
        }
        let (count, turns) = (vars.len(), self.random.random_range(0..=vars.len()));
        vars.rotate_left(turns);
        vars.truncate(count - (self.shares[self.latest] * count as f64).ceil() as usize);
        vars.retain(|&x| Some(x) != model.objective);
        let kept: FxHashSet<Var> = vars.iter().map(|&x| model.origin(x).0).collect();
        let (mut lits, mut ordered) = (Vec::new(), FxHashSet::default());
        for (guard, x, gap, y) in model.orderings().filter(|&(_, _, gap, _)| gap > 0) {
            ordered.extend([x, y]);
            if kept.contains(&x) && kept.contains(&y) && best.value(x) + gap <= best.value(y) {
                lits.push(guard.is(best.satisfies(guard)));
            }
        }
        for x in vars.into_iter().filter(|&x| !ordered.contains(&model.origin(x).0)) {
            lits.push(x.at_most(best.value(x)));
            lits.extend((!model.shares_resource(x)).then(|| x.at_least(best.value(x))));
        }
        lits
    }
}

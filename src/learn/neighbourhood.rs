//! Large-neighbourhood search: chooses a part of the best solution to keep, so that the rest is a
//! small problem. This improves solutions of models that are far too large to prove.
//!
//! A task that is kept keeps its order with the other kept tasks and not its time, so that the
//! whole schedule can close up. The share that is freed grows while the problems are refuted
//! easily, and shrinks while they are too hard. Each method gets work in proportion to the
//! improvements that it has found.

use std::collections::VecDeque;

use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::SplitMix64;
use rustc_hash::{FxHashMap, FxHashSet};

use super::engine::Answer;
use super::literal::{Lit, Solution, Var};
use super::model::Model;

/// Ways to choose the variables to free.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Scattered,
    /// Neighbours in the list, which in most models belong to one job, person or day.
    Listed,
    /// Those with values close together: a window of time, or a few bins.
    Valued,
    /// Those that hold the values which are cheapest for one another: the stops in one district.
    /// Variables whose values have no prices are all freed.
    Rivals,
}

struct Method {
    kind: Kind,
    uses_relaxation: bool,
    /// The share of the variables to free.
    share: f64,
    work: u64,
    successes: u64,
}

pub struct Neighbourhoods {
    random: SplitMix64,
    methods: Vec<Method>,
    latest: usize,
}

impl Neighbourhoods {
    pub fn new(model: &Model, seed: u64) -> Neighbourhoods {
        let rivals = (!model.priced.is_empty()).then_some(Kind::Rivals);
        let mut methods = Vec::new();
        for kind in rivals.into_iter().chain([Kind::Scattered, Kind::Listed, Kind::Valued]) {
            let method = |uses_relaxation| Method {
                kind,
                uses_relaxation,
                share: 0.2,
                work: 0,
                successes: 0,
            };
            methods.extend([false, true].map(method));
        }
        Neighbourhoods { random: SplitMix64::seed_from_u64(seed), methods, latest: 0 }
    }

    /// Hears what came of the latest neighbourhood.
    pub fn note(&mut self, answer: &Answer, conflicts: u64, work: u64) {
        let method = &mut self.methods[self.latest];
        method.work += work;
        match answer {
            Answer::Solution(_) => method.successes += 1,
            Answer::Refuted if conflicts < 10 => method.share = (method.share * 1.3).min(0.9),
            Answer::Refuted => method.share = (method.share * 1.1).min(0.9),
            Answer::Unknown => method.share = (method.share * 0.85).max(0.005),
        }
    }

    /// Literals that keep a part of the solution, and whether to use the relaxation on the rest.
    pub fn choose(&mut self, model: &Model, best: &Solution) -> (Vec<Lit>, bool) {
        let price = |&at: &usize| self.methods[at].work / (1 + self.methods[at].successes);
        self.latest = (0..self.methods.len()).min_by_key(price).unwrap_or(0);
        let Method { kind, uses_relaxation, share, .. } = self.methods[self.latest];
        let mut vars = match kind {
            Kind::Rivals => self.rivals(model, best),
            _ => self.arranged(model, best, kind),
        };
        vars.drain(..(share * vars.len() as f64).ceil() as usize);
        vars.retain(|&x| Some(x) != model.objective);
        (keep(model, best, vars), uses_relaxation)
    }

    /// The decisions, those to be freed first.
    fn arranged(&mut self, model: &Model, best: &Solution, kind: Kind) -> Vec<Var> {
        let mut vars = model.decisions.clone();
        if kind != Kind::Listed {
            vars.shuffle(&mut self.random);
        }
        if kind == Kind::Valued {
            vars.sort_by_key(|&x| best.value(x));
        }
        let turns = self.random.random_range(0..=vars.len());
        vars.rotate_left(turns);
        vars
    }

    /// The priced decisions, in a breadth-first walk from each to those that have its cheap values.
    fn rivals(&mut self, model: &Model, best: &Solution) -> Vec<Var> {
        let mut priced: Vec<&(Var, Vec<i64>)> = model.priced.iter().collect();
        priced.shuffle(&mut self.random);
        let mut holders: FxHashMap<i64, Vec<_>> = FxHashMap::default();
        priced.iter().for_each(|&it| holders.entry(best.value(it.0)).or_default().push(it));
        let (breadth, mut vars) = (self.random.random_range(2..=6), Vec::new());
        for &(first, _) in priced {
            let mut wanted = VecDeque::from([best.value(first)]);
            while let Some(value) = wanted.pop_front() {
                for (x, values) in holders.remove(&value).into_iter().flatten() {
                    vars.push(*x);
                    wanted.extend(values.iter().take(breadth));
                }
            }
        }
        vars
    }
}

/// Literals that keep what the solution says about these variables.
fn keep(model: &Model, best: &Solution, vars: Vec<Var>) -> Vec<Lit> {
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

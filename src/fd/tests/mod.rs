//! Checks the solver against brute force on small random problems.
//!
//! `definitions` says what each constraint means, in arithmetic of its own. The domains have holes
//! and negative values, come in every shape the store has, and lie near the limits of machine
//! integers; variables repeat within a constraint.

mod check;
mod definitions;
mod expressions;
mod learning;
mod models;
mod store;

use dashu_int::IBig;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::SplitMix64;

use super::store::Outcome;
use super::{
    Branching, Int, IntSet, Order, Plan, Progress, Reached, Selection, Solver, Strategy, Var,
};
pub use models::{Draw, Sample};

/// Runs a check once for each seed. `FD_TEST_SCALE` multiplies their number, for a longer hunt.
fn for_seeds(count: u64, check: impl Fn(&mut Random)) {
    let scale = std::env::var("FD_TEST_SCALE").ok().and_then(|text| text.parse().ok()).unwrap_or(1);
    (0..count * scale).for_each(|seed| check(&mut Random(SplitMix64::seed_from_u64(seed))));
}

struct Random(SplitMix64);

impl Random {
    fn between(&mut self, low: i64, high: i64) -> i64 {
        self.0.random_range(low..=high)
    }

    fn below(&mut self, count: usize) -> usize {
        self.0.random_range(0..count)
    }

    fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == 0
    }

    fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())].clone()
    }

    /// A value beside one of the limits where the solver changes method.
    fn edge(&mut self) -> Int {
        let power =
            Int::from(IBig::ONE << self.pick(&[6, 7, 12, 30, 47, 48, 59, 60, 61, 62, 63, 64, 100]));
        power * self.pick(&[-1, 1]) + self.between(-2, 2)
    }

    fn value(&mut self, wild: bool) -> Int {
        if wild && self.one_in(3) { self.edge() } else { Int::Small(self.between(-3, 5)) }
    }

    /// A domain of a few values.
    fn domain(&mut self, wild: bool) -> IntSet {
        let run = |random: &mut Random| {
            let low = random.value(wild);
            (low.clone(), low + random.between(0, 3))
        };
        (0..self.between(1, 2)).map(|_| run(self)).collect()
    }

    fn strategy(&mut self) -> Strategy {
        use Selection::*;
        let selections = [
            Leftmost,
            SmallestDomain,
            MostConstrained,
            LeastMin,
            GreatestMax,
            WeightedDegree,
            Random,
        ];
        Strategy {
            selection: self.pick(&selections),
            order: self.pick(&[Order::Up, Order::Down, Order::Random]),
            branching: self.pick(&[Branching::Step, Branching::Enumerate, Branching::Bisect]),
            seed: self.below(100) as u64,
            ..Strategy::default()
        }
    }
}

fn settle(solver: &mut Solver) -> Outcome {
    while solver.propagate()? == Progress::Paused {}
    Ok(())
}

/// Every assignment of the domains, in ascending order.
fn assignments(domains: &[IntSet]) -> Vec<Vec<Int>> {
    domains.iter().fold(vec![Vec::new()], |starts, domain| {
        let longer = |start: &Vec<Int>| -> Vec<Vec<Int>> {
            domain.values().map(|value| [&start[..], &[value]].concat()).collect()
        };
        starts.iter().flat_map(longer).collect()
    })
}

/// The solutions that a search finds, in order. The solver is left as it was.
fn solutions_in_order(solver: &mut Solver, vars: &[Var], strategy: Strategy) -> Vec<Vec<Int>> {
    solutions_by_plan(solver, vars, strategy, Plan::default())
}

fn solutions_by_plan(
    solver: &mut Solver,
    vars: &[Var],
    strategy: Strategy,
    plan: Plan,
) -> Vec<Vec<Int>> {
    let vars: Vec<Var> = vars.iter().map(|&x| solver.resolve(x)).collect();
    let mark = solver.mark();
    let search = solver.start_search(vars.clone(), strategy, plan);
    let mut found = Vec::new();
    loop {
        match solver.resume(search, None, None, usize::MAX) {
            Reached::Solution => found.push(vars.iter().map(|&x| solver.store.low(x)).collect()),
            Reached::Pause | Reached::Awaited => {}
            Reached::End => break,
            Reached::Violation => panic!("a propagator let a false constraint through"),
        }
    }
    solver.undo_to(mark);
    found
}

/// The same, sorted.
fn solutions(solver: &mut Solver, vars: &[Var], strategy: Strategy) -> Vec<Vec<Int>> {
    let mut found = solutions_in_order(solver, vars, strategy);
    found.sort();
    found
}

/// The least cost that branch and bound finds. The solver is left as it was.
fn least(solver: &mut Solver, vars: &[Var], strategy: Strategy, cost: Var) -> Option<Int> {
    let (mark, mut best) = (solver.mark(), None);
    let search =
        solver.start_search(vars.to_vec(), strategy, Plan { cost: Some(cost), ..Plan::default() });
    loop {
        match solver.resume(search, best.as_ref(), None, usize::MAX) {
            Reached::Solution => best = solver.store.value(cost),
            Reached::Pause | Reached::Awaited => {}
            Reached::End => break,
            Reached::Violation => panic!("a propagator let a false constraint through"),
        }
    }
    solver.undo_to(mark);
    best
}

//! Random constraints, alone and together, against generate-and-test.

use super::definitions::holds;
use super::{Random, assignments, for_seeds, settle, solutions};
use crate::fd::constraint::Linear;
use crate::fd::store::Outcome;
use crate::fd::{
    Connective, Constraint, Int, IntSet, Kind, Operation, Relation, Solver, Step, Var,
};

pub const OPERATIONS: [Operation; 17] = {
    use Operation::*;
    [
        Multiply, Quotient, Div, Mod, Rem, Power, Min, Max, And, Or, Xor, ShiftLeft, ShiftRight,
        Abs, Msb, Lsb, Popcount,
    ]
};

pub const CONNECTIVES: [Connective; 6] = {
    use Connective::*;
    [And, Or, Xor, Implies, ImpliedBy, Equivalent]
};

const FAMILIES: usize = 15;

/// The variables to be solved for come first, and the constants after them.
#[derive(Debug)]
struct Model {
    domains: Vec<IntSet>,
    open: usize,
    wild: bool,
    constraints: Vec<Constraint>,
}

impl Model {
    fn new(random: &mut Random, open: usize) -> Model {
        let wild = random.one_in(3);
        let domains = (0..open).map(|_| random.domain(wild)).collect();
        Model { domains, open, wild, constraints: Vec::new() }
    }

    fn constant(&mut self, value: Int) -> Var {
        self.domains.push(IntSet::single(value));
        Var(self.domains.len() as u32 - 1)
    }

    /// Mostly different variables, with some repeats and constants.
    fn arguments(&mut self, random: &mut Random, count: usize) -> Vec<Var> {
        let start = random.below(self.open);
        let argument = |at| match random.below(10) {
            0 => self.constant(random.value(self.wild)),
            1 => Var(random.below(self.open) as u32),
            _ if at >= self.open => self.constant(Int::Small(random.between(0, 3))),
            _ => Var(((start + at) % self.open) as u32),
        };
        (0..count).map(argument).collect()
    }

    fn linear(&self, random: &mut Random, terms: usize) -> Linear {
        let units = random.one_in(2);
        let coefficient =
            |_| if units { Int::Small(random.pick(&[-1, 1])) } else { random.value(self.wild) };
        Linear {
            coefficients: (0..terms).map(coefficient).collect(),
            relation: random.pick(&[Relation::Equal, Relation::Unequal, Relation::AtMost]),
            constant: random.value(self.wild),
        }
    }

    /// Makes the ends of tasks fit their starts and durations, so that some schedules exist.
    fn tasks(&mut self, random: &mut Random) -> Vec<Var> {
        let mut task = |random: &mut Random, start: Var, end: Var| {
            let duration = self.constant(Int::Small(random.between(1, 3)));
            let usage = self.constant(Int::Small(random.between(0, 2)));
            [start, duration, end, usage]
        };
        let mut vars = task(random, Var(0), Var(1)).to_vec();
        if random.one_in(2) {
            vars.extend(task(random, Var(2), Var(3)));
        } else {
            vars[random.pick(&[1, 3])] = Var(2);
        }
        let (start, duration) = (random.between(-2, 3), random.between(1, 3));
        vars.extend([start, duration, start + duration, 1].map(|v| self.constant(Int::Small(v))));
        vars
    }

    fn add(&mut self, random: &mut Random, family: usize) {
        let size = 1 + random.below(4);
        let (kind, count) = match family {
            0 => (Kind::Linear(self.linear(random, size)), size),
            1 => (Kind::Reified(self.linear(random, size)), size + 1),
            2 if size == 1 => (Kind::Member(IntSet::single(random.value(self.wild))), 2),
            2 => (Kind::Member(random.domain(self.wild).complement()), 2),
            3 => (Kind::Logic(random.pick(&CONNECTIVES)), 3),
            4 => (Kind::Apply(random.pick(&OPERATIONS)), 3),
            5 => (Kind::AllDifferent, size + 1),
            6 => (Kind::AllDistinct, size + 1),
            7 => (Kind::Circuit, size),
            8 => (Kind::Element, size + 2),
            9 => (Kind::Table((0..size * 12).map(|_| random.value(self.wild)).collect()), size),
            10 => {
                let keys: Box<[Int]> = random.domain(self.wild).values().take(3).collect();
                let count = keys.len() + size;
                (Kind::Cardinality(keys), count)
            }
            11 => (Kind::Cumulative { limit: Int::Small(random.between(1, 3)), linked: false }, 0),
            12 => (Kind::Serialized, 2 * size),
            13 => (Kind::Disjoint, 4 * size),
            _ => (Kind::Lex, 2 * size),
        };
        let mut vars = if count == 0 { self.tasks(random) } else { self.arguments(random, count) };
        let turns = if count == 0 { 0 } else { random.below(count) };
        vars.rotate_left(turns);
        if matches!(kind, Kind::Serialized | Kind::Disjoint | Kind::Lex) {
            (0..count).for_each(|at| vars.swap(at, random.below(count)));
        }
        if matches!(kind, Kind::Apply(operation) if operation.is_unary()) {
            vars[1] = vars[0];
        }
        self.constraints.push(Constraint::new(kind, &vars));
    }

    fn expected(&self) -> Vec<Vec<Int>> {
        let mut all = assignments(&self.domains);
        all.retain(|assignment| self.constraints.iter().all(|it| holds(it, assignment)));
        all
    }

    fn vars(&self) -> Vec<Var> {
        (0..self.domains.len() as u32).map(Var).collect()
    }

    /// Posts the constraints. Some variables start with wider domains, which close in on the real
    /// ones later, so that every shape of domain and every general path is met.
    fn post(&self, random: &mut Random, solver: &mut Solver) -> Outcome {
        let is_explosive = |it: &Constraint| {
            use Operation::*;
            matches!(it.kind, Kind::Apply(Power | ShiftLeft | ShiftRight))
        };
        let may_widen = !(self.wild && self.constraints.iter().any(is_explosive));
        for domain in &self.domains {
            solver.new_var(&match random.below(if may_widen { 8 } else { 1 }) {
                1 => IntSet::all(),
                2 => IntSet::range(domain.low(), Int::Sup),
                3 => IntSet::range(Int::Inf, domain.high()),
                4 => domain.map(|low, high| (low - 40, high + 90)),
                _ => domain.clone(),
            });
        }
        // A short round, as a contradiction may take very long to creep across a wide domain.
        for constraint in &self.constraints {
            solver.post(constraint.clone())?;
            solver.fuel = 200;
            solver.propagate()?;
        }
        for (x, domain) in self.vars().into_iter().zip(&self.domains) {
            solver.restrict(x, domain)?;
            solver.fuel = 200;
            solver.propagate()?;
        }
        settle(solver)
    }

    fn check(&self, random: &mut Random) {
        let mut solver = Solver::default();
        let found = match self.post(random, &mut solver) {
            Ok(()) => solutions(&mut solver, &self.vars(), random.strategy()),
            Err(_) => Vec::new(),
        };
        assert_eq!(found, self.expected(), "{self:?}");
    }
}

fn random_model(random: &mut Random) -> Model {
    let mut model = Model::new(random, 4);
    for _ in 0..random.between(1, 3) {
        let family = if random.one_in(2) { 0 } else { random.below(FAMILIES) };
        model.add(random, family);
    }
    model
}

#[test]
fn each_constraint_has_exactly_its_solutions() {
    for family in 0..FAMILIES {
        for_seeds(60, |random| {
            let mut model = Model::new(random, 4);
            model.add(random, family);
            model.check(random);
        });
    }
}

#[test]
fn each_operation_has_exactly_its_solutions() {
    for_seeds(1500, |random| {
        let mut model = Model::new(random, 3);
        model.add(random, 4);
        model.check(random);
    });
}

#[test]
fn models_have_exactly_their_solutions() {
    for_seeds(400, |random| random_model(random).check(random));
}

#[test]
fn domain_consistent_constraints_leave_only_supported_values() {
    for family in [2, 3, 6, 8, 9] {
        for_seeds(60, |random| {
            let mut model = Model::new(random, 4);
            model.add(random, family);
            let (expected, mut solver) = (model.expected(), Solver::default());
            let vars = &model.constraints[0].vars;
            if (0..vars.len()).any(|at| vars[..at].contains(&vars[at])) {
                return;
            }
            assert_eq!(model.post(random, &mut solver).is_err(), expected.is_empty(), "{model:?}");
            for x in model.vars().into_iter().filter(|_| !expected.is_empty()) {
                let supported: IntSet = expected.iter().map(|it| it[x.index()].clone()).collect();
                assert_eq!(solver.store.domain(x), supported, "{model:?}");
            }
        });
    }
}

#[test]
fn all_distinct_finds_hall_sets_in_narrow_and_wide_domains() {
    for_seeds(150, |random| {
        let (count, stride) = (random.between(4, 6), random.pick(&[1, 9, 1000]));
        let mut domain = |_| -> IntSet {
            (0..random.between(2, 4))
                .map(|_| Int::Small(stride * random.between(0, count)))
                .collect()
        };
        let domains: Vec<IntSet> = (0..count).map(&mut domain).collect();
        let mut model = Model { open: domains.len(), domains, wild: false, constraints: vec![] };
        model.constraints.push(Constraint::new(Kind::AllDistinct, &model.vars()));
        let (expected, mut solver) = (model.expected(), Solver::default());
        if model.post(random, &mut solver).is_err() {
            return assert!(expected.is_empty(), "{model:?}");
        }
        for x in model.vars() {
            let supported: IntSet = expected.iter().map(|it| it[x.index()].clone()).collect();
            assert_eq!(solver.store.domain(x), supported, "{model:?}");
        }
    });
}

#[test]
fn merging_two_variables_equates_them_until_it_is_undone() {
    for_seeds(400, |random| {
        let (model, mut solver) = (random_model(random), Solver::default());
        if model.post(random, &mut solver).is_err() {
            return;
        }
        let (all, mark) = (model.expected(), solver.mark());
        let (mut expected, mut outcome) = (all.clone(), Ok(()));
        for _ in 0..random.between(1, 2) {
            let (x, y) = (random.below(4), random.below(4));
            expected.retain(|it| it[x] == it[y]);
            outcome = outcome.and_then(|()| solver.merge(Var(x as u32), Var(y as u32)));
            outcome = outcome.and_then(|()| settle(&mut solver));
        }
        let found = outcome.map(|()| solutions(&mut solver, &model.vars(), random.strategy()));
        assert_eq!(found.unwrap_or_default(), expected, "{model:?}");
        solver.undo_to(mark);
        assert_eq!(solutions(&mut solver, &model.vars(), random.strategy()), all, "{model:?}");
    });
}

#[test]
fn compacting_keeps_the_solutions_and_the_way_back() {
    for_seeds(400, |random| {
        let (mut model, mut solver) = (random_model(random), Solver::default());
        let (early, late) = (model.constraints.len() / 2, model.constraints.clone());
        model.constraints.truncate(early);
        if model.post(random, &mut solver).is_err() {
            return;
        }
        let (before, mark) = (model.expected(), solver.mark());
        let garbage = solver.new_var(&IntSet::all());
        let twin = solver.new_var(&IntSet::all());
        let (x, y) = (random.below(4), random.below(4));
        let mut run = || {
            for mut constraint in late[early..].iter().cloned() {
                constraint.vars.iter_mut().filter(|x| x.0 == 0).for_each(|x| *x = twin);
                solver.post(constraint)?;
            }
            solver.restrict(twin, &model.domains[0])?;
            for (a, b) in [(twin, Var(0)), (Var(x as u32), Var(y as u32))] {
                settle(&mut solver)?;
                solver.merge(a, b)?;
            }
            settle(&mut solver)?;
            assert!(!solver.compact(mark, &[])?.contains_key(&garbage));
            settle(&mut solver)
        };
        let found = run().map(|()| solutions(&mut solver, &model.vars(), random.strategy()));
        model.constraints = late;
        let mut expected = model.expected();
        expected.retain(|it| it[x] == it[y]);
        assert_eq!(found.unwrap_or_default(), expected, "{model:?}");
        solver.undo_to(mark);
        assert_eq!(solutions(&mut solver, &model.vars(), random.strategy()), before, "{model:?}");
    });
}

#[test]
fn branch_and_bound_ends_at_the_optimum() {
    for_seeds(200, |random| {
        let (model, mut solver) = (random_model(random), Solver::default());
        let mut best = None;
        if model.post(random, &mut solver).is_ok() {
            let search = solver.start_search(model.vars(), random.strategy(), Some(Var(2)));
            loop {
                match solver.resume(search, best.as_ref(), None) {
                    Step::Solution => best = solver.store.value(Var(2)),
                    Step::Exhausted => break,
                    Step::Paused | Step::Awaited => {}
                }
            }
        }
        assert_eq!(best, model.expected().iter().map(|it| it[2].clone()).min(), "{model:?}");
    });
}

#[test]
fn undoing_everything_frees_everything() {
    for_seeds(100, |random| {
        let mut solver = Solver::default();
        let mark = solver.mark();
        let _ = random_model(random).post(random, &mut solver);
        solver.undo_to(mark);
        assert_eq!(solver.bytes(), 0);
    });
}

//! Random constraints, alone and together, against generate-and-test.

use super::definitions::holds;
use super::{Random, assignments, for_seeds, least, settle, solutions};
use crate::fd::constraint::Linear;
use crate::fd::propagators::distinct::{self, AllDistinct};
use crate::fd::propagators::{SAMPLES, element, table};
use crate::fd::store::Outcome;
use crate::fd::{Connective, Constraint, Int, IntSet, Kind, Operation, Relation, Solver, Var};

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

/// The variables to be solved for come first, and then constants and variables that follow from them.
#[derive(Debug)]
pub(super) struct Model {
    pub domains: Vec<IntSet>,
    pub open: usize,
    pub wild: bool,
    pub constraints: Vec<Constraint>,
    /// Variables that the constraints make the sum of two others.
    sums: Vec<[Var; 3]>,
}

impl Model {
    pub fn new(random: &mut Random, open: usize) -> Model {
        let wild = random.one_in(3);
        let domains = (0..open).map(|_| random.domain(wild)).collect();
        Model { domains, open, wild, constraints: Vec::new(), sums: Vec::new() }
    }

    pub fn add(&mut self, random: &mut Random, family: Sample) {
        let constraint = family(&mut Draw { size: 1 + random.below(4), model: self, random });
        self.constraints.push(constraint);
    }

    /// Removes the latest constraint, and all but the first `known` variables.
    pub fn take_back(&mut self, known: usize) {
        self.constraints.pop();
        self.domains.truncate(known);
        self.sums.retain(|sum| sum[0].index() < known);
    }

    /// Extends values of the first variables to all of them.
    pub fn completed(&self, mut values: Vec<Int>) -> Vec<Int> {
        for (at, domain) in self.domains.iter().enumerate().skip(self.open) {
            let parts = self.sums.iter().find(|sum| sum[0].index() == at);
            values.push(
                parts.map_or(domain.low(), |it| &values[it[1].index()] + &values[it[2].index()]),
            );
        }
        values
    }

    pub fn expected(&self) -> Vec<Vec<Int>> {
        let all = assignments(&self.domains[..self.open]).into_iter();
        let mut all: Vec<Vec<Int>> = all.map(|values| self.completed(values)).collect();
        all.retain(|assignment| self.constraints.iter().all(|it| holds(it, assignment)));
        all
    }

    pub fn vars(&self) -> Vec<Var> {
        (0..self.domains.len() as u32).map(Var).collect()
    }

    /// Posts the constraints. Some variables start with wider domains, which close in on the real
    /// ones later, so that every shape of domain and every general path is met.
    pub fn post(&self, random: &mut Random, solver: &mut Solver) -> Outcome {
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

/// Makes a random constraint of one family.
pub type Sample = fn(&mut Draw) -> Constraint;

/// Supplies the parts of a random constraint.
pub struct Draw<'a> {
    /// How large to make it, from 1 to 4.
    pub size: usize,
    model: &'a mut Model,
    random: &'a mut Random,
}

impl Draw<'_> {
    pub fn value(&mut self) -> Int {
        self.random.value(self.model.wild)
    }

    pub fn domain(&mut self) -> IntSet {
        self.random.domain(self.model.wild)
    }

    fn variable(&mut self, domain: IntSet) -> Var {
        self.model.domains.push(domain);
        Var(self.model.domains.len() as u32 - 1)
    }

    /// Mostly a constant from `low` to `high`, and otherwise any variable.
    pub fn seldom_open(&mut self, low: i64, high: i64) -> Var {
        if self.random.one_in(6) {
            return Var(self.random.below(self.model.open) as u32);
        }
        let value = self.random.between(low, high);
        self.variable(IntSet::single(Int::Small(value)))
    }

    /// A new variable, which the constraint must make the sum of these two.
    pub fn sum(&mut self, x: Var, y: Var) -> Var {
        let (a, b) = (&self.model.domains[x.index()], &self.model.domains[y.index()]);
        let sum = self.variable(a.values().flat_map(|a| b.values().map(move |b| &a + b)).collect());
        self.model.sums.push([sum, x, y]);
        sum
    }

    /// Mostly different variables, with some repeats and constants.
    pub fn arguments(&mut self, count: usize) -> Vec<Var> {
        let (open, start) = (self.model.open, self.random.below(self.model.open));
        let argument = |at| match self.random.below(10) {
            0 => {
                let value = self.value();
                self.variable(IntSet::single(value))
            }
            1 => Var(self.random.below(open) as u32),
            _ if at >= open => self.seldom_open(0, 3),
            _ => Var(((start + at) % open) as u32),
        };
        let mut vars: Vec<Var> = (0..count).map(argument).collect();
        vars.rotate_left(self.random.below(count));
        vars
    }

    /// As `arguments`, with the constants anywhere among them.
    pub fn shuffled(&mut self, count: usize) -> Vec<Var> {
        let mut vars = self.arguments(count);
        (0..count).for_each(|at| vars.swap(at, self.random.below(count)));
        vars
    }

    fn linear(&mut self) -> Linear {
        let (size, units) = (self.size, self.random.one_in(2));
        let coefficient =
            |_| if units { Int::Small(self.random.pick(&[-1, 1])) } else { self.value() };
        Linear {
            coefficients: (0..size).map(coefficient).collect(),
            relation: self.random.pick(&[Relation::Equal, Relation::Unequal, Relation::AtMost]),
            constant: self.value(),
        }
    }
}

fn linear(draw: &mut Draw) -> Constraint {
    Constraint::new(Kind::Linear(draw.linear()), &draw.arguments(draw.size))
}

fn reified(draw: &mut Draw) -> Constraint {
    Constraint::new(Kind::Reified(draw.linear()), &draw.arguments(draw.size + 1))
}

fn member(draw: &mut Draw) -> Constraint {
    let set =
        if draw.size == 1 { IntSet::single(draw.value()) } else { draw.domain().complement() };
    Constraint::new(Kind::Member(set), &draw.arguments(2))
}

fn logic(draw: &mut Draw) -> Constraint {
    Constraint::new(Kind::Logic(draw.random.pick(&CONNECTIVES)), &draw.arguments(3))
}

pub(super) fn operation(draw: &mut Draw) -> Constraint {
    let (operation, mut vars) = (draw.random.pick(&OPERATIONS), draw.arguments(3));
    if operation.is_unary() {
        vars[1] = vars[0];
    }
    Constraint::new(Kind::Apply(operation), &vars)
}

pub(super) fn families() -> Vec<Sample> {
    [&[linear, reified, member, logic, operation], SAMPLES].concat()
}

pub(super) fn random_model(random: &mut Random) -> Model {
    let mut model = Model::new(random, 4);
    for _ in 0..random.between(1, 3) {
        let family = if random.one_in(2) { linear } else { random.pick(&families()) };
        model.add(random, family);
    }
    model
}

#[test]
fn each_constraint_has_exactly_its_solutions() {
    for family in families() {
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
        model.add(random, operation);
        model.check(random);
    });
}

#[test]
fn models_have_exactly_their_solutions() {
    for_seeds(400, |random| random_model(random).check(random));
}

#[test]
fn domain_consistent_constraints_leave_only_supported_values() {
    for family in [member, logic, distinct::sample, element::sample, table::sample] {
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
        let mut model =
            Model { open: domains.len(), domains, wild: false, constraints: vec![], sums: vec![] };
        model.constraints.push(Constraint::global(AllDistinct, &model.vars()));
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
        if !model.sums.is_empty() {
            return;
        }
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
        let posted = model.post(random, &mut solver).ok();
        let best =
            posted.and_then(|()| least(&mut solver, &model.vars(), random.strategy(), Var(2)));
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

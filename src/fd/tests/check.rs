//! The check of answers, against a propagator that is wrong on purpose.

use dashu_int::IBig;

use super::definitions::holds;
use super::models::random_model;
use super::{assignments, for_seeds, settle};
use crate::fd::propagators::different::AllDifferent;
use crate::fd::propagators::{Propagator, Status};
use crate::fd::store::{ANY, Outcome, Store};
use crate::fd::{Constraint, Global, Goal, Int, IntSet, Plan, Reached, Solver, Var};

/// Lets everything through.
struct Careless;

impl Propagator for Careless {
    fn propagate(&mut self, _: &mut Store) -> Outcome<Status> {
        Ok(Status::Entailed)
    }
}

/// The variables do not have these values.
#[derive(Debug)]
struct Forbidden(Vec<IBig>);

impl Global for Forbidden {
    fn post(&self, solver: &mut Solver, constraint: Constraint) -> Outcome {
        solver.install(constraint, ANY, Careless)
    }

    fn goal(&self, vars: &[Var], _: &Store) -> Goal {
        Goal::list(vars)
    }

    fn holds(&self, values: &[IBig]) -> bool {
        values != self.0
    }
}

#[test]
fn a_search_stops_at_the_first_leaf_that_breaks_a_constraint() {
    for_seeds(100, |random| {
        let (mut solver, domain) = (Solver::default(), IntSet::range(Int::ZERO, Int::Small(2)));
        let vars = [(); 4].map(|()| solver.new_var(&domain));
        let (pair, values) =
            ([random.below(2), 2 + random.below(2)], [(); 2].map(|()| random.below(3)));
        let forbidden = Forbidden(values.map(IBig::from).to_vec());
        solver.post(Constraint::global(forbidden, &pair.map(|at| vars[at]))).unwrap();
        settle(&mut solver).unwrap();
        let search = solver.start_search(vars.to_vec(), random.strategy(), Plan::default());
        loop {
            let reached = solver.resume(search, None, None, usize::MAX);
            let is_broken =
                pair.map(|at| solver.store.low(vars[at])) == values.map(|it| Int::Small(it as i64));
            match reached {
                Reached::Pause => {}
                Reached::Solution => assert!(!is_broken),
                _ => break assert!(reached == Reached::Violation && is_broken),
            }
        }
    });
}

#[test]
fn the_check_agrees_with_the_definitions() {
    for_seeds(300, |random| {
        let model = random_model(random);
        let values = model.completed(random.pick(&assignments(&model.domains[..model.open])));
        for constraint in &model.constraints {
            let mut solver = Solver::default();
            let open = |value: &Int| solver.new_var(&IntSet::range(value.clone(), value + 1));
            let vars: Vec<Var> = values.iter().map(open).collect();
            solver.install(constraint.clone(), ANY, Careless).unwrap();
            vars.iter().zip(&values).for_each(|(&x, value)| solver.store.assign(x, value).unwrap());
            assert_eq!(
                solver.check_fixed(0),
                holds(constraint, &values),
                "{constraint:?} {values:?}"
            );
        }
    });
}

#[test]
fn disequalities_that_were_not_enforced_are_found() {
    for_seeds(200, |random| {
        let (mut solver, base) = (Solver::default(), random.value(true));
        let [x, y, z] = [(); 3].map(|()| solver.new_var(&IntSet::range(base.clone(), &base + 2)));
        solver.try_differ(x, y, 1);
        solver.post(Constraint::global(AllDifferent, &[y, z])).unwrap();
        let [a, b, c] = [x, y, z].map(|var| {
            let value = random.between(0, 2);
            solver.store.assign(var, &(&base + value)).unwrap();
            value
        });
        assert_eq!(solver.check_fixed(0), a != b + 1 && b != c);
    });
}

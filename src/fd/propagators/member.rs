//! `x in Set #<==> truth`, which covers every reified comparison with a constant.
//! Domain consistent.

use super::{Propagator, Status};
use crate::fd::store::{ANY, FIXED, LIMIT, Outcome, Store};
use crate::fd::{Constraint, Int, IntSet, Kind, Solver, Var};

pub fn post(solver: &mut Solver, x: Var, inside: IntSet, truth: Var) -> Outcome {
    solver.store.narrow(truth, 0, 1)?;
    let constraint = Constraint::new(Kind::Member(inside.clone()), &[x, truth]);
    let only = |set: &IntSet| set.value()?.small().filter(|v| (-LIMIT..=LIMIT).contains(v));
    let single = only(&inside).map(|value| (value, 1));
    let Some((value, if_equal)) = single.or_else(|| Some((only(&inside.complement())?, 0))) else {
        let outside = inside.complement();
        return solver.install(constraint, ANY, Member { x, inside, outside, truth });
    };
    let id = solver.add(constraint, Equals { x, value, truth, if_equal });
    solver.watch_value(id, x, value);
    solver.watch(id, truth, FIXED);
    Ok(())
}

/// `truth` is `if_equal` exactly when `x` is `value`.
struct Equals {
    x: Var,
    value: i64,
    truth: Var,
    if_equal: i64,
}

impl Propagator for Equals {
    fn propagate(&mut self, d: &mut Store) -> Outcome<Status> {
        let Equals { x, value, truth, if_equal } = *self;
        let (min, max) = d.bounds(truth);
        if !d.contains(x, value) {
            d.fix(truth, 1 - if_equal)?;
        } else if d.bounds(x) == (value, value) {
            d.fix(truth, if_equal)?;
        } else if min != max {
            return Ok(Status::Stable);
        } else if min == if_equal {
            d.fix(x, value)?;
        } else {
            d.remove(x, value)?;
        }
        Ok(Status::Entailed)
    }
}

struct Member {
    x: Var,
    inside: IntSet,
    outside: IntSet,
    truth: Var,
}

/// Whether `x` can take a value in the set.
fn meets(d: &Store, x: Var, set: &IntSet) -> bool {
    match set.intervals() {
        [(Int::Inf, high)] => d.low(x) <= *high,
        [(low, Int::Sup)] => d.high(x) >= *low,
        _ => !d.domain(x).intersection(set).is_empty(),
    }
}

impl Propagator for Member {
    fn propagate(&mut self, d: &mut Store) -> Outcome<Status> {
        match d.bounds(self.truth) {
            (1, _) => d.restrict(self.x, &self.inside)?,
            (_, 0) => d.restrict(self.x, &self.outside)?,
            _ if !meets(d, self.x, &self.inside) => d.fix(self.truth, 0)?,
            _ if !meets(d, self.x, &self.outside) => d.fix(self.truth, 1)?,
            _ => return Ok(Status::Stable),
        }
        Ok(Status::Entailed)
    }
}

//! Linear relations: simplifies them, and picks the propagator that suits their shape.
//!
//! The short forms that models are mostly made of have their own propagators here. The rest, and
//! the reified ones, go to `sum`.

use smallvec::SmallVec;

use super::sum::{ReifiedSum, Sum, SumRelation};
use super::{Propagator, Status, channel, different, member};
use crate::fd::constraint::Linear;
use crate::fd::store::{ANY, BOUNDS, FIXED, LIMIT, MAX, MIN, Outcome, Store, require};
use crate::fd::{Constraint, Int, IntSet, Kind, Relation, Solver, Var};

/// A coefficient and its variable.
pub type Term = (Int, Var);

/// The sum of the terms stands in `relation` to `constant`.
pub struct Form {
    pub terms: SmallVec<[Term; 4]>,
    pub relation: Relation,
    pub constant: Int,
}

/// Merges terms in the same variable, and moves those that are fixed into the result.
pub fn collect(d: &Store, terms: &mut SmallVec<[Term; 4]>) -> Int {
    let mut fixed_part = Int::ZERO;
    terms.sort_unstable_by_key(|&(_, x)| x);
    terms.dedup_by(|(a, x), (total, kept)| {
        if x == kept {
            *total = &*total + &*a;
        }
        x == kept
    });
    terms.retain(|(a, x)| match d.value(*x) {
        Some(value) => {
            fixed_part = &fixed_part + &*a * value;
            false
        }
        None => *a != 0,
    });
    fixed_part
}

impl Form {
    /// Brings the form to its lowest terms, and gives its truth if that is settled.
    pub fn simplify(&mut self, d: &Store) -> Option<bool> {
        self.constant = &self.constant - collect(d, &mut self.terms);
        if self.terms.is_empty() {
            return Some(match self.relation {
                Relation::Equal => self.constant == 0,
                Relation::Unequal => self.constant != 0,
                Relation::AtMost => self.constant >= 0,
            });
        }
        let divisor = self.terms.iter().fold(Int::ZERO, |divisor, (a, _)| divisor.gcd(a));
        if divisor != 1 {
            if self.relation != Relation::AtMost && self.constant.modulo(&divisor) != 0 {
                return Some(self.relation == Relation::Unequal);
            }
            self.constant = self.constant.div_floor(&divisor);
            self.terms.iter_mut().for_each(|(a, _)| *a = a.div_floor(&divisor));
        }
        None
    }

    pub fn negate(&mut self) {
        self.relation = match self.relation {
            Relation::Equal => Relation::Unequal,
            Relation::Unequal => Relation::Equal,
            Relation::AtMost => {
                self.terms.iter_mut().for_each(|(a, _)| *a = -&*a);
                self.constant = -&self.constant - 1;
                Relation::AtMost
            }
        };
    }

    /// For a simplified form in one variable, that variable and the values that satisfy it.
    pub fn as_membership(&self) -> Option<(Var, IntSet)> {
        let [(sign, x)] = &self.terms[..] else { return None };
        let bound = sign * &self.constant;
        let values = match self.relation {
            Relation::Equal => IntSet::single(bound),
            Relation::Unequal => IntSet::single(bound).complement(),
            Relation::AtMost if *sign > 0 => IntSet::range(Int::Inf, bound),
            Relation::AtMost => IntSet::range(bound, Int::Sup),
        };
        Some((*x, values))
    }

    /// For a form about `x - y`, those two and the constant.
    pub fn as_difference(&self) -> Option<(Var, Var, i64)> {
        let constant = self.constant.small().filter(|c| (-LIMIT..=LIMIT).contains(c))?;
        match self.terms[..] {
            [(Int::Small(1), x), (Int::Small(-1), y)]
            | [(Int::Small(-1), y), (Int::Small(1), x)] => Some((x, y, constant)),
            _ => None,
        }
    }

    /// For an equation that reads `x + y = z + gap`, those four.
    fn as_addition(&self) -> Option<Addition> {
        let gap = self.constant.small().filter(|c| (-LIMIT..=LIMIT).contains(c))?;
        let [(Int::Small(a), p), (Int::Small(b), q), (Int::Small(c), r)] = self.terms[..] else {
            return None;
        };
        let (x, y, z, sign) = match (a, b, c) {
            (1, 1, -1) | (-1, -1, 1) => (p, q, r, a),
            (1, -1, 1) | (-1, 1, -1) => (p, r, q, a),
            (-1, 1, 1) | (1, -1, -1) => (q, r, p, b),
            _ => return None,
        };
        Some(Addition { x, y, z, gap: gap * sign })
    }

    /// The description of the form, or of its reification by `truth`.
    pub fn describe(&self, truth: Option<Var>) -> Constraint {
        let linear = Linear {
            coefficients: self.terms.iter().map(|(a, _)| a.clone()).collect(),
            relation: self.relation,
            constant: self.constant.clone(),
        };
        let kind = if truth.is_some() { Kind::Reified(linear) } else { Kind::Linear(linear) };
        Constraint { kind, vars: self.terms.iter().map(|&(_, x)| x).chain(truth).collect() }
    }

    /// Whether a hole in one domain can come to say something about another.
    fn carries_holes(&self) -> bool {
        self.terms.len() == 2
            || (self.terms.len() == 3 && self.terms.iter().all(|(a, _)| a.abs() == 1))
    }
}

/// Posts a described relation, or its reification.
pub fn repost(solver: &mut Solver, sum: &Linear, vars: &[Var], truth: Option<Var>) -> Outcome {
    let terms = sum.coefficients.iter().cloned().zip(vars.iter().copied()).collect();
    let form = Form { terms, relation: sum.relation, constant: sum.constant.clone() };
    match truth {
        Some(truth) => post_reified(solver, form, truth),
        None => post(solver, form),
    }
}

pub fn post(solver: &mut Solver, mut form: Form) -> Outcome {
    match form.simplify(&solver.store) {
        Some(truth) => require(truth),
        None => post_simplified(solver, form),
    }
}

/// Posts a form that `simplify` has left unsettled.
pub fn post_simplified(solver: &mut Solver, form: Form) -> Outcome {
    if let Some((x, values)) = form.as_membership() {
        return solver.store.restrict(x, &values);
    }
    if form.relation == Relation::Equal
        && let Some(addition) = form.as_addition()
    {
        return solver.install(form.describe(None), ANY, addition);
    }
    match (form.relation, form.as_difference()) {
        (Relation::Unequal, Some((x, y, gap))) if gap.abs() <= different::MAX_OFFSET => {
            different::post_pair(solver, y, x, gap);
            Ok(())
        }
        (Relation::Equal, Some((x, y, gap))) => {
            solver.install(form.describe(None), ANY, Offset { x: y, y: x, gap })
        }
        (Relation::AtMost, Some((x, y, slack))) => {
            let id = solver.add(form.describe(None), Precedes { x, y, gap: -slack });
            solver.watch(id, x, MIN);
            solver.watch(id, y, MAX);
            Ok(())
        }
        (relation, _) => {
            let sum = Sum::new(&mut solver.store, &form);
            let id = solver.add(form.describe(None), SumRelation { sum, relation });
            for (a, x) in &form.terms {
                let events = match relation {
                    Relation::Equal if form.carries_holes() => ANY,
                    Relation::Equal => BOUNDS,
                    Relation::Unequal => FIXED,
                    Relation::AtMost if *a > 0 => MIN,
                    Relation::AtMost => MAX,
                };
                solver.watch(id, *x, events);
            }
            Ok(())
        }
    }
}

fn post_reified(solver: &mut Solver, mut form: Form, truth: Var) -> Outcome {
    solver.store.narrow(truth, 0, 1)?;
    if let Some(holds) = form.simplify(&solver.store) {
        return solver.store.fix(truth, holds.into());
    }
    if let Some(value) = solver.store.value(truth) {
        if value == 0 {
            form.negate();
        }
        return post(solver, form);
    }
    if let Some((x, values)) = form.as_membership() {
        return member::post(solver, x, values, truth);
    }
    let events = if form.relation == Relation::AtMost { BOUNDS } else { ANY };
    let sum = Sum::new(&mut solver.store, &form);
    let reified = ReifiedSum { sum, relation: form.relation, truth };
    solver.install(form.describe(Some(truth)), events, reified)
}

/// `y = x + gap`, domain consistent.
struct Offset {
    x: Var,
    y: Var,
    gap: i64,
}

impl Propagator for Offset {
    fn propagate(&mut self, d: &mut Store) -> Outcome<Status> {
        channel::shift(d, self.x, self.y, self.gap)?;
        Status::Stable.unless(d.is_fixed(self.x))
    }
}

/// `x + gap #=< y`.
struct Precedes {
    x: Var,
    y: Var,
    gap: i64,
}

impl Propagator for Precedes {
    fn propagate(&mut self, d: &mut Store) -> Outcome<Status> {
        let Precedes { x, y, gap } = *self;
        if d.is_small(x) && d.is_small(y) {
            d.narrow(y, d.bounds(x).0 + gap, i64::MAX)?;
            d.narrow(x, i64::MIN, d.bounds(y).1 - gap)?;
            return Status::Stable.unless(d.bounds(x).1 + gap <= d.bounds(y).0);
        }
        d.at_least(y, &(d.low(x) + gap))?;
        d.at_most(x, &(d.high(y) - gap))?;
        Status::Stable.unless(d.high(x) + gap <= d.low(y))
    }
}

/// `x + y = z + gap`: bounds consistent, and domain consistent once one of them is fixed.
struct Addition {
    x: Var,
    y: Var,
    z: Var,
    gap: i64,
}

impl Propagator for Addition {
    fn propagate(&mut self, d: &mut Store) -> Outcome<Status> {
        let Addition { x, y, z, gap } = *self;
        let ((x_min, x_max), (y_min, y_max)) = (d.bounds(x), d.bounds(y));
        let (z_min, z_max) = d.bounds(z);
        if x_min == x_max || y_min == y_max {
            let (value, other) = if x_min == x_max { (x_min, y) } else { (y_min, x) };
            channel::shift(d, other, z, value - gap)?;
            return Status::Stable.unless(d.is_fixed(z));
        }
        if z_min == z_max {
            channel::mirror(d, x, y, z_min + gap)?;
            return Status::Stable.unless(d.is_fixed(x));
        }
        if x_min.min(y_min).min(z_min) < -LIMIT || x_max.max(y_max).max(z_max) > LIMIT {
            return self.propagate_general(d);
        }
        d.narrow(z, x_min + y_min - gap, x_max + y_max - gap)?;
        d.narrow(x, z_min + gap - y_max, z_max + gap - y_min)?;
        d.narrow(y, z_min + gap - x_max, z_max + gap - x_min)?;
        Ok(Status::Active)
    }
}

impl Addition {
    #[cold]
    fn propagate_general(&self, d: &mut Store) -> Outcome<Status> {
        let Addition { x, y, z, gap } = *self;
        let settled = d.is_fixed(x) && d.is_fixed(y);
        d.within(z, &(d.low(x) + d.low(y) - gap), &(d.high(x) + d.high(y) - gap))?;
        d.within(x, &(d.low(z) + gap - d.high(y)), &(d.high(z) + gap - d.low(y)))?;
        d.within(y, &(d.low(z) + gap - d.high(x)), &(d.high(z) + gap - d.low(x)))?;
        Status::Active.unless(settled)
    }
}

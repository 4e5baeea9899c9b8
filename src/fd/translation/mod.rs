//! States a network of constraints to the learner.
//!
//! The learner is believed when it says that part of a search has no solution. So it must never
//! know more than labeling would find out. Labeling checks a constraint in full only once all its
//! variables are fixed, and may leave the others unchecked in a conditional answer. So a constraint
//! is passed on whole only if each of its variables is labelled, or is a function of those that
//! are. Of any other, `monotone` passes on the part that propagation alone decides. Constraints on
//! numbers too large for the learner are left out.

mod monotone;

use rustc_hash::{FxHashMap, FxHashSet};

use super::store::Store;
use super::{Connective, Constraint, Int, IntSet, Kind, Linear, Operation, Relation, Var};
use crate::learn::{self, Lit, MAX_VALUE, Model};

pub struct Translation {
    domains: Store,
    pub model: Model,
    names: FxHashMap<Var, learn::Var>,
}

impl Translation {
    pub fn new(domains: Store, room: usize) -> Translation {
        Translation { domains, model: Model::new(room), names: FxHashMap::default() }
    }

    /// The learner's variable for `x`, unless its values are too large.
    pub fn name(&mut self, x: Var) -> Option<learn::Var> {
        let (low, high) = self.domains.bounds(x);
        if low < -MAX_VALUE || high > MAX_VALUE {
            return None;
        }
        let new_var = || self.model.new_var(&intervals(self.domains.domain(x).intervals()));
        Some(*self.names.entry(x).or_insert_with(new_var))
    }

    /// States that `x` is in a set that is not empty.
    pub fn restrict(&mut self, x: Var, set: &IntSet) {
        if let Some(name) = self.name(x) {
            self.model.restrict(name, &intervals(set.intervals()));
        }
    }

    fn name_all(&mut self, vars: &[Var]) -> Option<Vec<learn::Var>> {
        vars.iter().map(|&x| self.name(x)).collect()
    }

    /// States as much of a constraint as labeling will check, if it fixes the `known` variables.
    pub fn add_checked(&mut self, constraint: &Constraint, known: &FxHashSet<Var>) -> Option<()> {
        let is_fixed: Vec<bool> = constraint.vars.iter().map(|x| known.contains(x)).collect();
        if is_fixed.contains(&false) {
            self.add_monotone(constraint, &is_fixed)
        } else {
            self.add(constraint)
        }
    }

    /// States a constraint, unless its numbers are too large.
    pub fn add(&mut self, constraint: &Constraint) -> Option<()> {
        let vars = self.name_all(&constraint.vars)?;
        let model = &mut self.model;
        match &constraint.kind {
            Kind::Linear(sum) => linear(model, sum, &vars, Lit::TRUE)?,
            Kind::Reified(sum) => linear(model, sum, &vars, vars.last()?.is_true())?,
            Kind::Member(set) => {
                model.member(vars[0], &intervals(set.intervals()), vars[1].is_true())
            }
            &Kind::Logic(connective) => {
                let clauses = clauses(connective, [0, 1, 2].map(|at| vars[at].is_true()));
                clauses.into_iter().for_each(|clause| model.clause(clause));
            }
            &Kind::Apply(operation) => apply(model, operation, [vars[0], vars[1], vars[2]]),
            Kind::Global(global) => global.teach(&vars, model),
            Kind::Tripwire(_) => {}
        }
        Some(())
    }
}

/// The constraints in the best order to state them: first those that give names to things, such as
/// `X + 3` and `X = 3`.
pub fn in_order(mut constraints: Vec<Constraint>) -> Vec<Constraint> {
    constraints.sort_by_cached_key(|constraint| match &constraint.kind {
        Kind::Linear(Linear { relation: Relation::Equal, .. }) if constraint.vars.len() <= 3 => 0,
        Kind::Member(_) => 1,
        _ => 2,
    });
    constraints
}

/// Bounds that are beyond the learner's values stay beyond them.
fn intervals(intervals: &[(Int, Int)]) -> Vec<(i64, i64)> {
    intervals.iter().map(|(low, high)| (clamped(low), clamped(high))).collect()
}

/// The value, or one on the same side of all the learner's values.
pub fn clamped(value: &Int) -> i64 {
    value.small().unwrap_or(value.signum() * i64::MAX).clamp(-2 * MAX_VALUE, 2 * MAX_VALUE)
}

/// The terms and the constant of a sum, if they are machine integers.
fn small_terms(sum: &Linear, vars: &[learn::Var]) -> Option<(Vec<(i64, learn::Var)>, i64)> {
    let terms = sum.coefficients.iter().zip(vars).map(|(a, &x)| Some((a.small()?, x)));
    terms.collect::<Option<_>>().zip(sum.constant.small())
}

fn linear(model: &mut Model, sum: &Linear, vars: &[learn::Var], truth: Lit) -> Option<()> {
    let (terms, constant) = small_terms(sum, vars)?;
    if sum.relation == Relation::AtMost {
        model.at_most_iff(truth, &terms, constant);
    } else {
        let is_equal = truth.is(sum.relation == Relation::Equal);
        model.equal(is_equal, &terms, constant);
        model.unequal(!is_equal, &terms, constant);
    }
    Some(())
}

/// A clause for each line of the truth table, without an operand where that makes no difference.
fn clauses(connective: Connective, [a, b, truth]: [Lit; 3]) -> Vec<[Lit; 3]> {
    let mut clauses = Vec::new();
    for (p, q) in [(false, false), (false, true), (true, false), (true, true)] {
        let result = connective.holds(p, q);
        clauses.push(
            match (connective.holds(p, !q) == result, connective.holds(!p, q) == result) {
                (true, true) => vec![
                    [!a.is(p), Lit::FALSE, truth.is(result)],
                    [Lit::FALSE, !b.is(q), truth.is(result)],
                ],
                (false, false) => vec![[!a.is(p), !b.is(q), truth.is(result)]],
                // The line on which either operand settles the result has the clause for this one.
                _ => Vec::new(),
            },
        );
    }
    clauses.concat()
}

fn apply(model: &mut Model, operation: Operation, [x, y, z]: [learn::Var; 3]) {
    use Operation::*;
    let is_short = model.is_short_table(x, y);
    match operation {
        Max => return model.maximum(&[x, y], z),
        Min => return model.minimum(&[x, y], z),
        Multiply => return model.product(x, y, z),
        Abs if !is_short => return model.absolute(x, z),
        Power if !is_short && model.value(y) == Some(2) => return model.product(x, x, z),
        Quotient | Div | Mod | Rem if !is_short => {
            if let Some((quotient, remainder)) =
                model.divide(x, y, matches!(operation, Quotient | Rem))
            {
                let result = if matches!(operation, Quotient | Div) { quotient } else { remainder };
                return model.equal(Lit::TRUE, &[(1, result), (-1, z)], 0);
            }
        }
        _ => {}
    }
    model.tabulate([x, y, z], |a, b| {
        // Past 64, only the parity of an exponent matters to a result that the learner can hold.
        let is_explosive = matches!(operation, Power | ShiftLeft | ShiftRight) && b.abs() > 64;
        let b = if is_explosive { b.signum() * (64 + (b & 1)) } else { b };
        operation.apply(&Int::Small(a), &Int::Small(b)).ok()?.small()
    });
}

/// The variables that propagation surely fixes once `labelled` are fixed, and those themselves.
pub fn determined(domains: &Store, constraints: &[Constraint], labelled: &[Var]) -> FxHashSet<Var> {
    let mut known: FxHashSet<Var> = labelled.iter().copied().collect();
    let mut readers: FxHashMap<Var, Vec<usize>> = FxHashMap::default();
    for (id, constraint) in constraints.iter().enumerate() {
        for &x in &constraint.vars {
            if domains.is_fixed(x) {
                known.insert(x);
            } else if !known.contains(&x) {
                readers.entry(x).or_default().push(id);
            }
        }
    }
    let mut is_due = vec![true; constraints.len()];
    let mut due: std::collections::VecDeque<usize> = (0..constraints.len()).collect();
    while let Some(id) = due.pop_front() {
        is_due[id] = false;
        let Constraint { kind, vars } = &constraints[id];
        if vars.iter().all(|x| known.contains(x)) {
            continue;
        }
        let is_fixed: Vec<bool> = vars.iter().map(|x| known.contains(x)).collect();
        for x in outputs(kind, &is_fixed).into_iter().map(|at| vars[at]) {
            known.insert(x);
            let woken = readers.remove(&x).into_iter().flatten();
            due.extend(woken.filter(|&id| !std::mem::replace(&mut is_due[id], true)));
        }
    }
    known
}

/// The places of the variables that a constraint fixes once those marked are fixed.
fn outputs(kind: &Kind, is_fixed: &[bool]) -> Vec<usize> {
    let open: Vec<usize> = (0..is_fixed.len()).filter(|&at| !is_fixed[at]).collect();
    let is_function = match kind {
        Kind::Global(global) => return global.outputs(is_fixed),
        Kind::Linear(sum) => sum.relation == Relation::Equal && open.len() == 1,
        Kind::Logic(Connective::Xor | Connective::Equivalent) => open.len() == 1,
        Kind::Reified(_) | Kind::Member(_) | Kind::Logic(_) | Kind::Apply(_) => {
            open == [is_fixed.len() - 1]
        }
        Kind::Tripwire(_) => false,
    };
    if is_function { open } else { Vec::new() }
}

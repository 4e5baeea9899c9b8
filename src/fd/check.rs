//! Checks an answer against the definitions of the constraints, before it is returned.
//!
//! Propagation has enforced them already, so this finds only faults of the solver itself: it turns
//! a wrong answer into an error. A constraint is checked when its last variable has become fixed,
//! which makes the cost that of the part of the answer that is new.

use dashu_int::IBig;

use super::propagators::different::Differ;
use super::store::Store;
use super::{Constraint, Int, Kind, Linear, Relation, Solver, Var};

/// Keeps a constraint from being checked once for each of its variables.
#[derive(Default)]
pub(super) struct Checker {
    round: u64,
    /// The latest round that met each propagator, and each group.
    propagators: Vec<u64>,
    groups: Vec<u64>,
    small: Vec<i64>,
    values: Vec<IBig>,
}

impl Solver {
    /// Whether the constraints hold that have no open variable, and one among those that were fixed
    /// after the first `known`.
    pub(super) fn check_fixed(&mut self, known: usize) -> bool {
        let (checker, d) = (&mut self.checker, &self.store);
        checker.round += 1;
        checker.propagators.resize(self.constraints.len(), 0);
        checker.groups.resize(self.groups.len(), 0);
        let round = checker.round;
        let is_new = |latest: &mut u64| std::mem::replace(latest, round) != round;
        d.fixed[known..].iter().all(|&x| {
            let links = &self.links[x.index()];
            let mut propagators = links.watches.iter().map(|watch| watch.propagator as usize);
            let mut groups = links.groups.iter().map(|&id| id as usize);
            differs_hold(d, x, &links.differs)
                && propagators.all(|id| {
                    !is_new(&mut checker.propagators[id]) || checker.holds(d, &self.constraints[id])
                })
                && groups.all(|id| {
                    !is_new(&mut checker.groups[id])
                        || self.groups[id].posted.as_ref().is_none_or(|it| checker.differ(d, it))
                })
        })
    }
}

#[inline]
fn differs_hold(d: &Store, x: Var, differs: &[Differ]) -> bool {
    let (value, max) = d.bounds(x);
    if value != max {
        let clashes = |it: &Differ| it.gaps().any(|gap| d.value(it.other) == Some(d.low(x) + gap));
        return !differs.iter().any(clashes);
    }
    !differs.iter().any(|it| {
        let (other, max) = d.bounds(it.other);
        it.forbids(other.wrapping_sub(value)) && other == max
    })
}

/// The truth of a linear relation, if its variables are fixed.
fn relation_holds(d: &Store, sum: &Linear, vars: &[Var]) -> Option<bool> {
    let terms = || sum.coefficients.iter().zip(vars);
    let small = terms().try_fold(0i64, |total, (a, &x)| {
        let (value, max) = d.bounds(x);
        total.checked_add(a.small().filter(|_| value == max)?.checked_mul(value)?)
    });
    let general = || terms().try_fold(Int::ZERO, |total, (a, &x)| Some(total + a * d.value(x)?));
    let total = small.map(Int::Small).or_else(general)?;
    Some(match sum.relation {
        Relation::Equal => total == sum.constant,
        Relation::Unequal => total != sum.constant,
        Relation::AtMost => total <= sum.constant,
    })
}

impl Checker {
    /// Whether the fixed ones among the variables all differ.
    fn differ(&mut self, d: &Store, vars: &[Var]) -> bool {
        self.small.clear();
        self.values.clear();
        // Most values are small enough to be bits of a word.
        let (mut seen, mut repeated) = (0u64, 0);
        for &x in vars {
            match d.bounds(x) {
                (value @ 0..64, max) if value == max => {
                    repeated |= seen & (1 << value);
                    seen |= 1 << value;
                }
                (value, max) if value == max => self.small.push(value),
                _ => self.values.extend(d.value(x).map(|value| value.to_big())),
            }
        }
        repeated == 0 && are_different(&mut self.small) && are_different(&mut self.values)
    }

    /// Whether a constraint holds, or has an open variable.
    fn holds(&mut self, d: &Store, constraint: &Constraint) -> bool {
        self.truth(d, constraint) != Some(false)
    }

    fn truth(&mut self, d: &Store, Constraint { kind, vars }: &Constraint) -> Option<bool> {
        let value = |at: usize| d.value(vars[at]);
        let is = |at: usize, truth: bool| Some(value(at)? == i64::from(truth));
        match kind {
            Kind::Linear(sum) => relation_holds(d, sum, vars),
            Kind::Reified(sum) => is(vars.len() - 1, relation_holds(d, sum, vars)?),
            Kind::Member(set) => is(1, set.contains(&value(0)?)),
            Kind::Logic(connective) => {
                let (a, b) = (is(0, true)?, is(1, true)?);
                Some(is(2, connective.holds(a, b))? && is(0, a)? && is(1, b)?)
            }
            Kind::Apply(operation) => {
                let result = value(2)?;
                Some(operation.apply(&value(0)?, &value(1)?).is_ok_and(|it| it == result))
            }
            Kind::Global(global) if global.is_all_different() => Some(self.differ(d, vars)),
            Kind::Global(global) => {
                self.values.clear();
                for &x in vars {
                    self.values.push(d.value(x)?.to_big());
                }
                Some(global.holds(&self.values))
            }
            Kind::Tripwire(_) => None,
        }
    }
}

/// Whether no two of the items are equal. It sorts them.
pub(super) fn are_different<T: Ord>(items: &mut [T]) -> bool {
    items.sort_unstable();
    items.windows(2).all(|pair| pair[0] != pair[1])
}

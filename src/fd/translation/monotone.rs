//! What the learner may be told about variables that labeling might leave open, such as the loads
//! along a route, or `End` in `End #>= Start + 3`.
//!
//! Some statements only ever push one open variable up as others rise, like a Horn clause. When
//! propagation is at rest, the least values of the open variables satisfy all such statements at
//! once. So every leaf of the search extends to a solution of them, and where the learner finds
//! none there is no leaf, not even a conditional answer.
//!
//! Invariant: the propagator of the whole constraint narrows bounds at least as far as the part that
//! is stated would. It runs to the end, because the learner names only finite variables.

use super::{Translation, clauses, intervals, small_terms};
use crate::fd::{Constraint, Kind, Linear, Operation, Relation};
use crate::learn::{Lit, Model, Var};

impl Translation {
    /// States the monotone part of a constraint, of whose variables labeling fixes those marked.
    pub(super) fn add_monotone(&mut self, whole: &Constraint, is_fixed: &[bool]) -> Option<()> {
        // A truth value that stays open is 0 at its least. So only what follows from a 1 is stated.
        let has_truth = is_fixed[is_fixed.len() - 1];
        match &whole.kind {
            Kind::Global(global) if global.holds_at_least_values(is_fixed) => self.add(whole)?,
            Kind::Linear(sum) => {
                let vars = self.name_all(&whole.vars)?;
                linear(&mut self.model, sum, &vars, is_fixed, Lit::TRUE, true)?;
            }
            Kind::Reified(sum) => {
                let vars = self.name_all(&whole.vars)?;
                let truth = vars.last()?.is_true();
                linear(&mut self.model, sum, &vars, is_fixed, truth, true)?;
                if has_truth {
                    linear(&mut self.model, sum, &vars, is_fixed, !truth, false)?;
                }
            }
            Kind::Member(_) if has_truth => self.add(whole)?,
            Kind::Member(set) => {
                let (vars, is_inside) = (self.name_all(&whole.vars)?, self.model.new_lit());
                self.model.member(vars[0], &intervals(set.intervals()), is_inside);
                self.model.clause([!vars[1].is_true(), is_inside]);
            }
            &Kind::Logic(connective) => {
                let vars = self.name_all(&whole.vars)?;
                let lits = [0, 1, 2].map(|at| vars[at].is_true());
                for clause in clauses(connective, lits) {
                    if (0..3).filter(|&at| !is_fixed[at] && clause[at] == lits[at]).count() <= 1 {
                        self.model.clause(clause);
                    }
                }
            }
            &Kind::Apply(operation @ (Operation::Max | Operation::Min)) => {
                let vars = self.name_all(&whole.vars)?;
                let sign = if operation == Operation::Max { 1 } else { -1 };
                for &operand in &vars[..2] {
                    self.model.at_most(Lit::TRUE, &[(sign, operand), (-sign, vars[2])], 0);
                }
            }
            Kind::Global(_) | Kind::Apply(_) | Kind::Tripwire(_) => {}
        }
        Some(())
    }
}

/// States the monotone part of: if `guard` is true, then the relation has this `truth`.
fn linear(
    model: &mut Model,
    sum: &Linear,
    vars: &[Var],
    is_fixed: &[bool],
    guard: Lit,
    truth: bool,
) -> Option<()> {
    let (terms, constant) = small_terms(sum, vars)?;
    let open = || terms.iter().zip(is_fixed).filter(|(_, is_fixed)| !**is_fixed);
    // An inequality pushes up the variables on its greater side, and there must be no choice of them.
    let is_capped = open().filter(|((a, _), _)| *a < 0).count() <= 1;
    let is_floored = open().filter(|((a, _), _)| *a > 0).count() <= 1;
    match (sum.relation, truth) {
        (Relation::AtMost, true) if is_capped => model.at_most(guard, &terms, constant),
        (Relation::AtMost, false) if is_floored => model.above(guard, &terms, constant),
        (Relation::Equal, true) | (Relation::Unequal, false) => match (is_capped, is_floored) {
            (true, true) => model.equal(guard, &terms, constant),
            (true, false) => model.at_most(guard, &terms, constant),
            (false, true) => model.above(guard, &terms, constant.checked_sub(1)?),
            (false, false) => {}
        },
        (Relation::Equal, false) | (Relation::Unequal, true) if open().count() <= 1 => {
            model.unequal(guard, &terms, constant)
        }
        _ => {}
    }
    Some(())
}

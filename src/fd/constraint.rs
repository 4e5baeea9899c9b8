//! The constraints that can be posted, as plain data.
//!
//! The solver keeps this description beside each propagator. Unifying, copying and showing
//! variables all work on descriptions, so a propagator needs to know nothing about them.

use std::sync::Arc;

use smallvec::SmallVec;

use super::propagators::{arithmetic, linear, logic, member, tripwire};
use super::store::Outcome;
use super::{Global, Int, IntSet, Solver, Var};

/// How a sum relates to a constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    Equal,
    Unequal,
    AtMost,
}

/// A function of integers. Those of one argument ignore their second.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    Multiply,
    /// Division towards zero.
    Quotient,
    /// Division rounding down.
    Div,
    Mod,
    Rem,
    Power,
    Min,
    Max,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    Abs,
    Msb,
    Lsb,
    Popcount,
}

impl Operation {
    pub fn is_unary(self) -> bool {
        matches!(self, Operation::Abs | Operation::Msb | Operation::Lsb | Operation::Popcount)
    }
}

/// A function of two truth values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Connective {
    And,
    Or,
    Xor,
    Implies,
    ImpliedBy,
    Equivalent,
}

impl Connective {
    pub fn holds(self, a: bool, b: bool) -> bool {
        match self {
            Connective::And => a && b,
            Connective::Or => a || b,
            Connective::Xor => a != b,
            Connective::Implies => !a || b,
            Connective::ImpliedBy => a || !b,
            Connective::Equivalent => a == b,
        }
    }
}

/// The sum of each coefficient times its variable stands in `relation` to `constant`.
#[derive(Clone, Debug)]
pub struct Linear {
    pub coefficients: Box<[Int]>,
    pub relation: Relation,
    pub constant: Int,
}

/// What a constraint says about its variables, and how they are laid out.
#[derive(Clone, Debug)]
pub enum Kind {
    Linear(Linear),
    /// The last variable is the truth of the relation among the others.
    Reified(Linear),
    /// `[x, truth]`: whether `x` is in the set.
    Member(IntSet),
    /// `[a, b, truth]`.
    Logic(Connective),
    /// `[x, y, result]`.
    Apply(Operation),
    Global(Arc<dyn Global>),
    /// `[x, flag]`: the flag is 1 once the domain of `x` is not this.
    Tripwire(IntSet),
}

#[derive(Clone, Debug)]
pub struct Constraint {
    pub kind: Kind,
    pub vars: SmallVec<[Var; 4]>,
}

impl Constraint {
    pub fn new(kind: Kind, vars: &[Var]) -> Constraint {
        Constraint { kind, vars: vars.into() }
    }

    /// An estimate of the memory that this and a propagator's own copy of it take.
    pub(super) fn bytes(&self) -> usize {
        size_of::<Constraint>() + self.vars.len() * 48
    }
}

impl Solver {
    /// Adds a constraint. It takes full effect at the next `propagate`.
    pub fn post(&mut self, constraint: Constraint) -> Outcome {
        let vars = &constraint.vars;
        match &constraint.kind {
            Kind::Linear(sum) => linear::repost(self, sum, vars, None),
            Kind::Reified(sum) => linear::repost(self, sum, vars, vars.last().copied()),
            Kind::Member(set) => member::post(self, vars[0], set.clone(), vars[1]),
            &Kind::Logic(connective) => logic::post(self, connective, constraint),
            &Kind::Apply(operation) => arithmetic::post(self, operation, vars[0], vars[1], vars[2]),
            Kind::Global(global) => global.clone().post(self, constraint),
            Kind::Tripwire(domain) => tripwire::post(self, domain.clone(), constraint),
        }
    }
}

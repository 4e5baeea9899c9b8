//! A clause body as a tree of goals.

use super::Procedure;
use crate::code::{Address, Relation, TypeTest};
use crate::term::{Atom, Term};

/// A goal that binds nothing. Its terms are dereferenced cells of the clause.
#[derive(Clone, Copy)]
pub enum Test {
    Type(TypeTest, Term),
    Compare(Relation, Term, Term),
    Order(Relation, Term, Term),
}

pub enum Goal {
    /// A conjunction; empty, it is `true`.
    All(Vec<Goal>),
    Fail,
    Cut,
    Either(Box<[Goal; 2]>),
    /// The condition, then the two branches.
    If(Box<[Goal; 3]>),
    SoftIf(Box<[Goal; 3]>),
    /// The goal of a `$/1`; what reports that it has left a choice point, and that it has failed;
    /// and a plain call of `$/1`.
    Checked(Box<[Goal; 4]>),
    /// The predicate that has a `$/0`; the goals after that; and a call that checks them.
    CheckedRest(Term, Box<[Goal; 2]>),
    /// A cut inside stays inside.
    Opaque(Box<Goal>),
    /// A goal whose code relies on what the numbered name means, then a plain call of that name,
    /// which takes over if the meaning changes while the clause runs.
    Assuming(u32, Box<[Goal; 2]>),
    /// A predicate, and the cell of the clause that holds it.
    Simple(Simple, u32),
}

pub enum Simple {
    Unify(Term, Term),
    Test(Test),
    Is(Term, Term),
    Builtin {
        builtin: Address,
        name: Option<u32>,
        module: Atom,
        args: Vec<Term>,
    },
    Call {
        callee: Procedure,
        name: Option<u32>,
        module: Atom,
        args: Vec<Term>,
    },
    /// A goal with a quick way for its usual case, and the goal itself for the rest.
    Shortcut(Shortcut, Box<Goal>),
}

#[derive(Clone, Copy)]
pub enum Shortcut {
    /// A constraint, which is plain arithmetic when its variables are integers. The number is that
    /// of its name, if a program could redefine it.
    Constraint(Relation, Term, Term, Option<u32>),
    Arg(Term, Term, Term),
    Functor(Term, Term, Term),
    Compare(Term, Term, Term),
}

impl Goal {
    pub const TRUE: Goal = Goal::All(Vec::new());

    pub fn negation(self) -> Goal {
        Goal::If(Box::new([self, Goal::Fail, Goal::TRUE]))
    }

    /// The goal that this one negates.
    pub fn negated(&self) -> Option<&Goal> {
        let Goal::If(parts) = self else { return None };
        matches!(&**parts, [_, Goal::Fail, Goal::All(rest)] if rest.is_empty()).then(|| &parts[0])
    }

    pub fn conjuncts(&self) -> &[Goal] {
        if let Goal::All(goals) = self { goals } else { std::slice::from_ref(self) }
    }

    /// Visits the terms of every predicate in it.
    pub fn terms(&self, visit: &mut impl FnMut(Term)) {
        let goals: &[Goal] = match self {
            Goal::All(goals) => goals,
            Goal::Fail | Goal::Cut => &[],
            Goal::Either(goals) | Goal::Assuming(_, goals) | Goal::CheckedRest(_, goals) => {
                &goals[..]
            }
            Goal::If(goals) | Goal::SoftIf(goals) => &goals[..],
            Goal::Checked(goals) => &goals[..],
            Goal::Opaque(goal) | Goal::Simple(Simple::Shortcut(_, goal), _) => {
                std::slice::from_ref(goal)
            }
            Goal::Simple(Simple::Builtin { args, .. } | Simple::Call { args, .. }, _) => {
                return args.iter().copied().for_each(visit);
            }
            Goal::Simple(Simple::Test(Test::Type(_, term)), _) => return visit(*term),
            Goal::Simple(
                Simple::Unify(left, right)
                | Simple::Is(left, right)
                | Simple::Test(Test::Compare(_, left, right) | Test::Order(_, left, right)),
                _,
            ) => return [*left, *right].into_iter().for_each(visit),
        };
        goals.iter().for_each(|goal| goal.terms(visit));
    }
}

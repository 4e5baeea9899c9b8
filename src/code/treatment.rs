//! What a predicate's declaration tells the compiler and the loader about it.
//!
//! A built-in states its treatment in `builtins!`, and a library by the directive `'$declare'/2`.
//! Nothing else knows any predicate by name, so a program's own `forall/2` is never mistaken for ours.

use super::{Relation, TypeTest};

#[derive(Clone, Copy, PartialEq, Eq, Default, Debug)]
pub enum Treatment {
    #[default]
    Ordinary,
    Intrinsic(Intrinsic),
    /// It only calls its goal arguments and looks at their variables, so they can be compiled.
    CallsGoals,
    /// It calls its one closure over and over, so a copy of it for a known closure pays.
    Loop,
    /// It changes a term in a way that backtracking does not undo.
    Mutates,
    /// A built-in that binds nothing and calls nothing, so the loader runs it between two clauses
    /// without starting the machine.
    Declaration,
    /// Any other directive that decides what a file defines, which a check of the file must run.
    Definition,
}

/// A predicate that the compiler has code of its own for.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Intrinsic {
    Fail,
    Unify,
    NotUnify,
    Type(TypeTest),
    /// By the standard order of terms.
    Order(Relation),
    /// By arithmetic value.
    Compare(Relation),
    /// A finite-domain constraint, which is `Compare` when its variables are integers.
    Constraint(Relation),
    Is,
    Arg,
    Functor,
    CompareTerms,
    Call,
    Lambda,
    Not,
    Once,
    Ignore,
    Forall,
    Findall,
    /// `$/1`.
    Checked,
    /// What follows `$/0`.
    CheckedRest,
}

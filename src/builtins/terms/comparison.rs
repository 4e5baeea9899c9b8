//! The standard order of terms, and the questions about unification that bind nothing.

use std::cmp::Ordering;
use std::ops::ControlFlow;

use crate::builtins::Maybe;
use crate::error::{Error, Result};
use crate::machine::{Control, Machine};
use crate::term::{Atom, Heap, Tag, Term, atoms};

/// What unifying would bind, latest first; none if the terms do not unify.
fn unifier(m: &mut Machine, left: Term, right: Term) -> Result<Option<Vec<(Term, Term)>>> {
    let (unified, bindings) = m.speculate(|m| m.unify(left, right));
    Ok(unified?.then_some(bindings))
}

/// `=@=`, which also compares the attributes of corresponding variables.
fn are_variants(heap: &mut Heap, left: Term, right: Term) -> bool {
    if !heap.variant(left, right) {
        return false;
    }
    let stop = |var: Term| {
        if var.is(Tag::Attributed) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    if heap.visit_vars(left, stop).is_continue() {
        return true;
    }
    let attributes = |term| -> Vec<Term> {
        heap.variables(term).into_iter().filter_map(|var| heap.attributes(var)).collect()
    };
    let (left_attributes, right_attributes) = (attributes(left), attributes(right));
    let (left, right) =
        (heap.list_onto(left_attributes, left), heap.list_onto(right_attributes, right));
    heap.variant(left, right)
}

builtins! {
    /// ==(@Left, @Right) is semidet.
    /// The terms are identical now, without binding anything.
    #[treatment = Intrinsic(Order(Relation::EQUAL))]
    fn identical(m: &mut Machine, left: Term, right: Term) -> Result<bool> {
        Ok(m.heap.identical(left, right))
    }

    /// \==(@Left, @Right) is semidet.
    /// The terms are not identical now, though they may unify.
    #[treatment = Intrinsic(Order(Relation::UNEQUAL))]
    fn not_identical(m: &mut Machine, left: Term, right: Term) -> Result<bool> {
        Ok(!m.heap.identical(left, right))
    }

    /// @<(@Left, @Right) is semidet.
    /// Left comes before Right in the standard order: see compare/3.
    #[treatment = Intrinsic(Order(Relation::LESS))]
    fn before(m: &mut Machine, left: Term, right: Term) -> Result<bool> {
        Ok(m.heap.compare(left, right).is_lt())
    }

    /// @>(@Left, @Right) is semidet.
    /// Left comes after Right in the standard order: see compare/3.
    #[treatment = Intrinsic(Order(Relation::GREATER))]
    fn after(m: &mut Machine, left: Term, right: Term) -> Result<bool> {
        Ok(m.heap.compare(left, right).is_gt())
    }

    /// @=<(@Left, @Right) is semidet.
    /// Left is identical to Right or comes before it in the standard order.
    #[treatment = Intrinsic(Order(Relation::AT_MOST))]
    fn not_after(m: &mut Machine, left: Term, right: Term) -> Result<bool> {
        Ok(m.heap.compare(left, right).is_le())
    }

    /// @>=(@Left, @Right) is semidet.
    /// Left is identical to Right or comes after it in the standard order.
    #[treatment = Intrinsic(Order(Relation::AT_LEAST))]
    fn not_before(m: &mut Machine, left: Term, right: Term) -> Result<bool> {
        Ok(m.heap.compare(left, right).is_ge())
    }

    /// compare(?Order, @Left, @Right) is semidet.
    /// Order is <, = or >. The standard order has variables first, then numbers by value, strings,
    /// atoms, and last compound terms, by arity, then name, then arguments.
    #[treatment = Intrinsic(CompareTerms)]
    fn compare(m: &mut Machine, order: Maybe<Atom>, left: Term, right: Term) -> Result<bool> {
        let found = match m.heap.compare(left, right) {
            Ordering::Less => atoms::LESS,
            Ordering::Equal => atoms::EQUALS,
            Ordering::Greater => atoms::GREATER,
        };
        match order.value {
            None | Some(atoms::LESS | atoms::EQUALS | atoms::GREATER) => {
                m.unify(order.term, found.into())
            }
            Some(other) => Err(Error::domain("order", other)),
        }
    }

    /// =@=(@Left, @Right) is semidet.
    /// The terms are the same but for a one-to-one renaming of their variables.
    fn variant(m: &mut Machine, left: Term, right: Term) -> Result<bool> {
        Ok(are_variants(&mut m.heap, left, right))
    }

    /// \=@=(@Left, @Right) is semidet.
    /// No renaming of variables turns one term into the other.
    fn not_variant(m: &mut Machine, left: Term, right: Term) -> Result<bool> {
        Ok(!are_variants(&mut m.heap, left, right))
    }

    /// same_term(@Left, @Right) is semidet.
    /// The terms are one variable, equal constants, or one compound term in memory.
    fn same_term(m: &mut Machine, left: Term, right: Term) -> Result<bool> {
        Ok(left == right || left.is_atomic() && m.heap.identical(left, right))
    }

    /// unifiable(@Left, @Right, -Unifier) is semidet.
    /// Unifier lists the Var=Value bindings that would make the terms equal. Constraints are ignored.
    fn unifiable(m: &mut Machine, left: Term, right: Term, list: Term) -> Result<bool> {
        let Some(mut bindings) = unifier(m, left, right)? else { return Ok(false) };
        if left.is_var() && right.is_var() && left != right {
            bindings = vec![(left, right)];
        }
        let equation = |(var, value)| m.heap.structure(atoms::EQUALS, &[var, value]);
        let equations: Vec<Term> = bindings.into_iter().map(equation).collect();
        let equations = m.heap.list(&equations);
        m.unify(list, equations)
    }

    /// ?=(@Left, @Right) is semidet.
    /// The terms are identical or cannot unify, so no later binding can change Left == Right.
    fn decided(m: &mut Machine, left: Term, right: Term) -> Result<bool> {
        Ok(unifier(m, left, right)?.is_none_or(|bindings| bindings.is_empty()))
    }

    /// subsumes_term(@General, @Specific) is semidet.
    /// Binding variables of General alone could make it equal to Specific. Nothing is bound.
    fn subsumes_term(m: &mut Machine, general: Term, specific: Term) -> Result<Control> {
        let fixed = m.heap.variables(specific);
        m.heap.afford(2 * size_of_val(&fixed[..]))?;
        let list = m.heap.list(&fixed);
        let (subsumes, bindings) = m.speculate(|m| -> Result<bool> {
            Ok(m.unify(general, specific)?
                && fixed.iter().all(|&var| m.heap.deref(var).is_var())
                && m.heap.variables(list).len() == fixed.len())
        });
        if !subsumes? {
            return Ok(Control::Fail);
        }
        if !bindings.iter().any(|(var, _)| var.is(Tag::Attributed)) {
            return Ok(Control::Succeed);
        }
        // The constraints have a say.
        let clash = m.heap.structure(atoms::NOT_EQUALS, &[general, specific]);
        let goal = m.heap.structure(atoms::NOT_PROVABLE, &[clash]);
        Ok(m.call(goal))
    }
}

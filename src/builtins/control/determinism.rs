//! Saying that a goal succeeds exactly once, and having that checked.

use crate::builtins::database::declarations::declare;
use crate::machine::{Control, Promise};
use crate::term::Term;

builtins! {
    /// det(+PredicateIndicators) is det.
    /// Each call of the predicates must succeed and leave no choice point, or it raises
    /// determinism_error(Name/Arity, det, How, property), where How is fail or nondet.
    #[meta = ":"]
    #[treatment = Declaration]
    fn det(m: &mut Machine, indicators: Term) -> Result<bool> {
        declare(m, indicators, |flags| flags.det = true)
    }

    /// $(:Goal) is det.
    /// Calls Goal, which must succeed and leave no choice point, or it raises
    /// determinism_error(Goal, det, How, goal).
    #[meta = "0"]
    #[treatment = Intrinsic(Checked)]
    fn checked(m: &mut Machine, goal: Term) -> Result<Control> {
        let shown = m.heap.strip_module(m.context, goal).1;
        m.expect_det(Promise::Goal(shown));
        Ok(m.call_quickly(goal))
    }

    /// '$det_failed'(+Goal) is failure.
    /// Reports that the goal of a compiled $/1 has failed.
    fn failed(m: &mut Machine, goal: Term) -> Result<Control> {
        m.then(&[], |_| Ok(Control::Fail));
        Ok(m.report_broken(Promise::Goal(goal), "fail"))
    }

    /// '$det_left_choice'(+Goal) is det.
    /// Reports that the goal of a compiled $/1 has left a choice point.
    fn left_choice(m: &mut Machine, goal: Term) -> Result<Control> {
        Ok(m.report_broken(Promise::Goal(goal), "nondet"))
    }

    /// $ is det.
    /// A cut, after which the rest of the clause must succeed and leave no choice point.
    fn guard(_m: &mut Machine) -> Result<bool> {
        // Called on its own, it has nothing to cut and nothing after it.
        Ok(true)
    }

    /// '$det_rest'(+PredicateIndicator, :Goal) is det.
    /// What follows `$` in a clause of the predicate.
    #[meta = "+ 0"]
    #[treatment = Intrinsic(CheckedRest)]
    fn rest(m: &mut Machine, owner: Term, goal: Term) -> Result<Control> {
        m.expect_det(Promise::Guard(owner));
        Ok(m.call_quickly(goal))
    }
}

//! `findall/3,4`. The compiler turns a call into a failure-driven loop over these steps.

use crate::machine::Control;
use crate::term::Term;

builtins! {
    /// '$bag_open' is det.
    fn bag_open(m: &mut Machine) -> Result<bool> {
        m.open_bag();
        Ok(true)
    }

    /// '$bag_add'(@Term) is det.
    fn bag_add(m: &mut Machine, term: Term) -> Result<bool> {
        m.add_to_bag(term)
    }

    /// '$bag_close'(?List, ?Tail) is semidet.
    fn bag_close(m: &mut Machine, list: Term, tail: Term) -> Result<bool> {
        m.close_bag(tail)?.map_or(Ok(false), |found| m.unify(list, found))
    }

    /// findall(?Template, :Goal, -List) is det.
    /// List has a copy of Template for each answer of Goal, in order.
    #[meta = "? 0 -"]
    #[treatment = Intrinsic(Findall)]
    fn findall(m: &mut Machine, template: Term, goal: Term, list: Term) -> Result<Control> {
        findall_onto(m, template, goal, list, Term::NIL)
    }

    /// findall(?Template, :Goal, -List, ?Tail) is det.
    /// As findall/3, but List ends in Tail.
    #[meta = "? 0 - ?"]
    #[treatment = Intrinsic(Findall)]
    fn findall_onto(m: &mut Machine, template: Term, goal: Term, list: Term, tail: Term) -> Result<Control> {
        bag_open(m)?;
        m.retry(&[list, tail], |m| bag_close(m, m.args[0], m.args[1]).map(Control::from));
        m.then(&[template], |m| bag_add(m, m.heap.deref(m.args[0])).map(|_| Control::Fail));
        Ok(m.call(goal))
    }
}

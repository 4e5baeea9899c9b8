//! General unification. Of two variables, the younger is bound, and a plain one before an
//! attributed one.

use super::{Execution, Machine};
use crate::code::Premise;
use crate::error::{Error, Result};
use crate::term::{Revisits, Tag, Term};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum OccursCheck {
    Off,
    Fail,
    Error,
}

impl Execution {
    /// Unifies as the `occurs_check` flag says. After a failure some bindings may remain, for
    /// backtracking or `tentatively` to undo.
    #[inline]
    pub fn unify(&mut self, left: Term, right: Term) -> Result<bool> {
        match self.occurs_check {
            OccursCheck::Off => Ok(self.unify_unchecked(left, right)),
            check => self.unify_checking(left, right, check),
        }
    }

    #[inline(always)]
    pub(super) fn unify_unchecked(&mut self, left: Term, right: Term) -> bool {
        let (left, right) = (self.heap.deref(left), self.heap.deref(right));
        if left.is(Tag::Ref) && !right.is_var() {
            self.bind_plain(left, right);
            return true;
        }
        if right.is(Tag::Ref) && !left.is_var() {
            self.bind_plain(right, left);
            return true;
        }
        left == right
            || (left.is_pointer() || right.is_pointer()) && self.unify_compounds(left, right)
    }

    /// As `unify_unchecked`, without first trying the simplest cases.
    #[inline(always)]
    pub(super) fn unify_compounds(&mut self, left: Term, right: Term) -> bool {
        self.unify_walking(left, right, |_, _, _| true)
    }

    pub fn unify_checking(&mut self, left: Term, right: Term, check: OccursCheck) -> Result<bool> {
        let (mut cycle, mut allowed) = (None, Ok(()));
        let unified = self.unify_walking(left, right, |m, var, value| {
            if value.is_compound() {
                cycle = m.heap.occurs(var, value).then_some((var, value));
                // Each binding walks its whole value, so this is more than one pass.
                allowed = m.heap.meter.spend(0);
            }
            cycle.is_none() && allowed.is_ok()
        });
        allowed?;
        match cycle {
            Some((var, value)) if check == OccursCheck::Error => {
                Err(Error::formal("occurs_check", vec![var.into(), value.into()]))
            }
            _ => Ok(unified),
        }
    }

    /// Makes the occurs check for a variable that has been bound without it. If it fails, the
    /// variable is left unbound.
    pub(super) fn check_binding(&mut self, var: Term) -> Result<bool> {
        let value = self.heap.set_cell(var.index(), var);
        if !(value.is_compound() && self.heap.occurs(var, value)) {
            self.heap.set_cell(var.index(), value);
            return Ok(true);
        }
        self.unify(var, value)
    }

    /// Whether `term` is an instance of `pattern`, whose variables are the cells from `first` up.
    /// It binds only those.
    pub(super) fn match_instance(&mut self, pattern: Term, term: Term, first: usize) -> bool {
        self.unify_walking(pattern, term, |_, var, _| var.index() >= first)
    }

    /// Whether the terms unify by binding none but these variables, which are the youngest in them.
    pub fn match_binding_only(&mut self, left: Term, right: Term, allowed: &[Term]) -> bool {
        self.unify_walking(left, right, |_, var, _| allowed.contains(&var))
    }

    #[inline(never)]
    fn unify_walking(
        &mut self,
        mut left: Term,
        mut right: Term,
        mut may_bind: impl FnMut(&Execution, Term, Term) -> bool,
    ) -> bool {
        self.unify_pending.clear();
        let mut revisits = Revisits::default();
        let (mut at_left, mut at_right, mut count) = (0, 0, 0);
        loop {
            (left, right) = (self.heap.deref(left), self.heap.deref(right));
            if left == right {
            } else if left.is_var() || right.is_var() {
                // Plain variables sort before attributed ones, and those before values.
                let rank = |term: Term| (term.bits() & 7, !term.bits());
                let (var, value) =
                    if rank(left) < rank(right) { (left, right) } else { (right, left) };
                if !may_bind(self, var, value) {
                    return false;
                }
                self.bind(var, value);
            } else if let Some((skip, arity)) = self.heap.same_functor(left, right) {
                if !revisits.again(&self.heap, left, right, arity) {
                    if count > 0 {
                        self.unify_pending.push((at_left, at_right, count));
                    }
                    (at_left, at_right, count) = (left.index() + skip, right.index() + skip, arity);
                }
            } else if !self.heap.same_box(left, right) {
                return false;
            }
            if count == 0 {
                let Some(next) = self.unify_pending.pop() else { return true };
                (at_left, at_right, count) = next;
            }
            (left, right) = (self.heap[at_left], self.heap[at_right]);
            (at_left, at_right, count) = (at_left + 1, at_right + 1, count - 1);
        }
    }

    pub fn occurs_check(&self) -> OccursCheck {
        self.occurs_check
    }
}

impl Machine {
    /// Whether the terms unify as the flag `occurs_check` says, with no error. It binds nothing.
    pub(super) fn would_unify(&mut self, left: Term, right: Term) -> bool {
        let is_checked = self.occurs_check != OccursCheck::Off;
        self.tentatively(|m| match is_checked {
            true => m.unify_walking(left, right, |m, var, value| !m.heap.occurs(var, value)),
            false => m.unify_unchecked(left, right),
        })
    }

    pub fn set_occurs_check(&mut self, check: OccursCheck) {
        self.occurs_check = check;
        match check {
            OccursCheck::Off => self.program.db.restore(Premise::NoOccursCheck),
            _ => self.program.db.refute(Premise::NoOccursCheck),
        }
    }
}

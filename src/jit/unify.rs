//! Templates that unify and compare two terms. Compounds go to the routines.

use super::facts::{Fact, IMMEDIATE, INTEGER, NONVARIABLE, PLAIN_VARIABLE, State, VARIABLE, only};
use super::ops::{Condition, Mark, Op, Reg};
use super::routines::{CLASH, MATCH};
use super::terms::constant;
use super::translate::{GoesOn, Translator, Way, likely, rare};
use crate::code::{In, Label, Out, Relation};
use crate::term::{Tag, Term, atoms};

impl Translator<'_> {
    /// Whether the terms differ if their cells do, once neither is a variable.
    fn has_immediate(&self, left: In, right: In) -> bool {
        self.fact(left).is_within(IMMEDIATE) || self.fact(right).is_within(IMMEDIATE)
    }

    /// Calls a routine with two different cells, and takes `fail` if they clash.
    fn call_with(&mut self, routine: Mark, [left, right]: [Reg; 2], fail: Way) {
        self.mov(Reg::T0, left);
        self.mov(Reg::T1, right);
        self.emit(Op::Call(routine));
        self.go_if(Condition::Equal, Reg::T0, CLASH, fail);
    }

    pub fn unify_constant(&mut self, from: In, value: Term, fail: Label) -> GoesOn {
        if self.fact(from).is_within(NONVARIABLE) {
            return self.match_constant(from, value, Way::Slow, likely(fail));
        }
        let (reg, done) = (self.target(Out(from.0), Reg::T0), self.mark());
        let bound = match self.fact(from).is_within(PLAIN_VARIABLE) {
            true => done,
            false => self.aside(|this| {
                this.branch(Condition::Equal, reg, constant(value), done);
                this.jump(likely(fail));
            }),
        };
        self.expect_variable(from, Reg::T0, Way::Local(bound))?;
        self.bind(from, reg, constant(value));
        self.place(done);
        Ok(())
    }

    pub fn unify(&mut self, left: In, right: In, fail: Label) -> GoesOn {
        let is_var = |side| self.fact(side).is_within(PLAIN_VARIABLE);
        let is_bound = |side| self.fact(side).is_within(NONVARIABLE);
        // The side that is likelier to be a variable goes first.
        let (left, right) = match is_var(right) || is_bound(left) && !is_var(left) {
            true => (right, left),
            false => (left, right),
        };
        if left.0 == right.0 {
            return Ok(());
        }
        let (before, done) = (self.facts, self.mark());
        let sides = [self.hold(left, Reg::T0), self.hold(right, Reg::T1)];
        if self.fact(left).is_within(NONVARIABLE) {
            self.unify_with_bound(left, right, sides, fail, done);
        } else {
            let bound = match self.fact(left).is_within(PLAIN_VARIABLE) {
                true => done,
                false => self.aside(|this| {
                    this.learn(left, NONVARIABLE);
                    this.unify_with_bound(left, right, sides, fail, done);
                    this.emit(Op::Jump(done));
                }),
            };
            self.expect_variable(left, Reg::T0, Way::Local(bound))?;
            self.bind_to_any(left, right, sides, done);
        }
        self.place(done);
        self.facts = before;
        match before.of(left.0).state == State::Fresh && before.of(right.0).is_within(NONVARIABLE) {
            true => self.facts.after_binding(left.0),
            false => self.facts.after_unifying(),
        }
        Ok(())
    }

    /// Unifies a plain variable with any term.
    fn bind_to_any(&mut self, var: In, other: In, [left, right]: [Reg; 2], done: Mark) {
        if !self.fact(other).is_within(NONVARIABLE) {
            let (again, bind) = (self.here(), self.mark());
            let variable = self.aside(|this| {
                let unbound = this.mark();
                this.emit(Op::Follow(right, unbound));
                this.emit(Op::Jump(again));
                // Of two plain variables, the younger is bound.
                this.place(unbound);
                this.emit(Op::BranchTags(right, only(Tag::Attributed), bind));
                this.branch(Condition::Above, left, right, bind);
                this.branch(Condition::Equal, left, right, done);
                this.write_binding(right, left);
                this.emit(Op::Jump(done));
            });
            self.emit(Op::BranchTags(right, VARIABLE, variable));
            self.place(bind);
        }
        self.bind(var, left, right);
    }

    /// Unifies a dereferenced term that is no variable with any term.
    fn unify_with_bound(&mut self, bound: In, other: In, sides: [Reg; 2], fail: Label, done: Mark) {
        let [left, right] = sides;
        if !self.fact(other).is_within(NONVARIABLE) {
            let again = self.here();
            let variable = self.aside(|this| {
                let unbound = this.mark();
                this.emit(Op::Follow(right, unbound));
                this.emit(Op::Jump(again));
                this.place(unbound);
                this.branch_on(right, only(Tag::Attributed), Way::Slow);
                this.write_binding(right, left);
                this.emit(Op::Jump(done));
            });
            self.emit(Op::BranchTags(right, VARIABLE, variable));
        }
        if self.has_immediate(bound, other) {
            return self.go_if(Condition::Unequal, left, right, likely(fail));
        }
        self.branch(Condition::Equal, left, right, done);
        self.facts.after_unifying();
        self.call_with(self.routines.unify, sides, likely(fail));
        self.go_if(Condition::Unequal, Reg::T0, MATCH, Way::Slow);
    }

    pub fn may_unify(&mut self, left: In, right: In, fail: Label) -> GoesOn {
        if self.fact(left).is_within(VARIABLE) || self.fact(right).is_within(VARIABLE) {
            return Ok(());
        }
        let (before, done) = (self.facts, self.mark());
        let first = self.expect_bound(left, Reg::T0, Way::Local(done))?;
        let second = self.expect_bound(right, Reg::T1, Way::Local(done))?;
        if self.has_immediate(left, right) {
            self.go_if(Condition::Unequal, first, second, likely(fail));
        } else {
            self.branch(Condition::Equal, first, second, done);
            self.call_with(self.routines.glance, [first, second], likely(fail));
        }
        self.place(done);
        self.facts = before;
        Ok(())
    }

    /// Dereferences both sides, and goes on if they are the same cell. For different cells it takes
    /// `on_variable` if either is one, `differ` if they plainly differ, and else the slow path.
    fn compare_cells(&mut self, left: In, right: In, on_variable: Way, differ: Way) {
        let sides = [self.dereferenced(left, Reg::T0), self.dereferenced(right, Reg::T1)];
        let is_bound = |side| self.fact(side).is_within(NONVARIABLE);
        let is_simple = on_variable == differ || is_bound(left) && is_bound(right);
        let different = match is_simple && self.has_immediate(left, right) {
            true => self.way(differ),
            false => self.aside(|this| {
                this.branch_on_variables([(left, sides[0]), (right, sides[1])], on_variable);
                if this.has_immediate(left, right) {
                    return this.jump(differ);
                }
                this.call_with(this.routines.glance, sides, differ);
                this.jump(Way::Slow);
            }),
        };
        self.branch(Condition::Unequal, sides[0], sides[1], different);
    }

    pub fn match_value(&mut self, left: In, right: In, unsure: Label, fail: Label) -> GoesOn {
        self.compare_cells(left, right, rare(unsure), likely(fail));
        Ok(())
    }

    pub fn if_identical(&mut self, left: In, right: In, wanted: bool, fail: Label) -> GoesOn {
        if wanted {
            self.compare_cells(left, right, likely(fail), likely(fail));
            return Ok(());
        }
        let sides = [self.dereferenced(left, Reg::T0), self.dereferenced(right, Reg::T1)];
        self.go_if(Condition::Equal, sides[0], sides[1], likely(fail));
        if !self.has_immediate(left, right) {
            let done = self.mark();
            let pointer = self.aside(|this| {
                this.branch_on_variables([(left, sides[0]), (right, sides[1])], Way::Local(done));
                this.call_with(this.routines.glance, sides, Way::Local(done));
                this.jump(Way::Slow);
            });
            self.emit(Op::BranchTags(sides[0], NONVARIABLE & !IMMEDIATE, pointer));
            self.place(done);
        }
        Ok(())
    }

    pub fn if_ordered(&mut self, left: In, right: In, relation: Relation, fail: Label) -> GoesOn {
        let [left, right] = self.integers(left, right, Way::Slow)?;
        self.go_if(super::arithmetic::negation(relation), left, right, likely(fail));
        Ok(())
    }

    pub fn order(&mut self, to: Out, left: In, right: In) -> GoesOn {
        let [left, right] = self.integers(left, right, Way::Slow)?;
        let [less, greater, done] = [(); 3].map(|()| self.mark());
        self.branch(Condition::Less, left, right, less);
        self.branch(Condition::Greater, left, right, greater);
        self.mov(Reg::T0, constant(atoms::EQUALS.into()));
        for (mark, order) in [(less, atoms::LESS), (greater, atoms::GREATER)] {
            self.emit(Op::Jump(done));
            self.place(mark);
            self.mov(Reg::T0, constant(order.into()));
        }
        self.place(done);
        self.set(to, Reg::T0, Fact::among(only(Tag::Atom)));
        Ok(())
    }

    /// Goes on if both hold small integers. The first is in its own register or `T0`, the second
    /// in its own or `T1`.
    pub fn integers(&mut self, left: In, right: In, other: Way) -> GoesOn<[Reg; 2]> {
        let first = self.expect(left, Reg::T0, INTEGER, other, other)?;
        Ok([first, self.expect(right, Reg::T1, INTEGER, other, other)?])
    }
}

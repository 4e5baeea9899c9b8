//! Reading, testing and writing the argument registers, and keeping the facts about them.
//!
//! A register is dereferenced in place, so that what a test finds out stays true of it.

use super::facts::{Fact, NONVARIABLE, PLAIN_VARIABLE, Since, State, Tags, VARIABLE, only};
use super::ops::{Arithmetic, Condition, Mark, Op, PINNED, Reg, Value, at, cell};
use super::translate::{GoesOn, Translator, Way};
use crate::code::{In, Out, REGISTERS};
use crate::term::Tag;

impl Translator<'_> {
    pub fn x(&self, register: u16) -> Value {
        if register < PINNED { Reg::X(register as u8).into() } else { self.home(register).into() }
    }

    pub fn fact(&self, from: In) -> Fact {
        self.facts.of(from.0)
    }

    pub fn learn(&mut self, from: In, tags: Tags) {
        self.facts.set(from.0, self.fact(from).narrowed(tags));
    }

    /// The processor's register that holds it: its own, or `spare` after a load.
    pub fn hold(&mut self, from: In, spare: Reg) -> Reg {
        let reg = self.target(Out(from.0), spare);
        self.mov(reg, self.x(from.0));
        reg
    }

    /// The processor's register in which to make its next value.
    pub fn target(&self, to: Out, spare: Reg) -> Reg {
        if let Value::Reg(reg) = self.x(to.0) { reg } else { spare }
    }

    pub fn is_needed(&self, to: Out) -> bool {
        match self.next().live.checked_shr(to.0.into()) {
            Some(live) => live & 1 == 1,
            None => usize::from(to.0) != REGISTERS - 1,
        }
    }

    pub fn set(&mut self, to: Out, value: impl Into<Value>, fact: Fact) {
        let is_needed = self.is_needed(to);
        if is_needed {
            self.mov(self.x(to.0), value);
        }
        self.facts.set(to.0, if is_needed { fact } else { Fact::NOTHING });
    }

    pub fn compute(&mut self, kind: Arithmetic, to: Reg, by: impl Into<Value>) {
        self.emit(Op::Compute(kind, to, by.into()));
    }

    pub fn branch_on(&mut self, reg: Reg, tags: Tags, way: Way) {
        let mark = self.way(way);
        self.emit(Op::BranchTags(reg, tags, mark));
    }

    /// The mark of a way that is taken if the dereferenced register has one of these tags.
    pub fn way_if(&mut self, from: In, tags: Tags, way: Way) -> Mark {
        let facts = self.facts;
        self.learn(from, tags);
        let mark = self.way(way);
        self.facts = facts;
        mark
    }

    /// Takes a way that the facts have decided on.
    pub fn take(&mut self, way: Way) -> GoesOn {
        let Way::Local(mark) = way else { return Err(Some(way)) };
        self.emit(Op::Jump(mark));
        Ok(())
    }

    /// Follows a variable one step, and goes back to `again`.
    fn follow(&mut self, from: In, reg: Reg, unbound: Mark, again: Mark) {
        self.emit(Op::Follow(reg, unbound));
        self.mov(self.x(from.0), reg);
        self.emit(Op::Jump(again));
    }

    pub fn dereferenced(&mut self, from: In, spare: Reg) -> Reg {
        let reg = self.hold(from, spare);
        if self.fact(from).state == State::Loose {
            let (again, done) = (self.here(), self.mark());
            let variable = self.aside(|this| this.follow(from, reg, done, again));
            self.emit(Op::BranchTags(reg, VARIABLE, variable));
            self.place(done);
            self.learn(from, !0);
        }
        reg
    }

    /// Goes on if the register's term has one of the `wanted` tags, which are no variables'.
    pub fn expect(
        &mut self,
        from: In,
        spare: Reg,
        wanted: Tags,
        unbound: Way,
        other: Way,
    ) -> GoesOn<Reg> {
        let fact = self.fact(from);
        if fact.is_within(VARIABLE) {
            self.take(unbound)?;
        } else if fact.is_within(NONVARIABLE & !wanted) {
            self.take(other)?;
        }
        let reg = self.hold(from, spare);
        if !fact.is_within(wanted) {
            let others = fact.tags & NONVARIABLE & !wanted;
            let other = (others != 0).then(|| self.way_if(from, others, other));
            let unbound = (fact.tags & VARIABLE != 0).then(|| self.way_if(from, VARIABLE, unbound));
            let again = self.here();
            let unwanted = match (unbound, other) {
                (None, Some(only)) => only,
                (Some(only), None) if fact.state != State::Loose => only,
                _ => self.aside(|this| {
                    this.ops.extend(other.map(|other| Op::BranchTags(reg, NONVARIABLE, other)));
                    unbound.into_iter().for_each(|unbound| this.follow(from, reg, unbound, again));
                }),
            };
            self.emit(Op::BranchTags(reg, !wanted, unwanted));
        }
        self.learn(from, wanted);
        Ok(reg)
    }

    /// Goes on if the register's term is no variable.
    pub fn expect_bound(&mut self, from: In, spare: Reg, unbound: Way) -> GoesOn<Reg> {
        self.expect(from, spare, NONVARIABLE, unbound, unbound)
    }

    /// Goes on if the register's term is a plain variable. One with attributes is a slow case.
    pub fn expect_variable(&mut self, from: In, spare: Reg, bound: Way) -> GoesOn<Reg> {
        let fact = self.fact(from);
        if fact.is_within(NONVARIABLE) {
            self.take(bound)?;
        }
        let reg = self.hold(from, spare);
        if !fact.is_within(PLAIN_VARIABLE) {
            let again = self.here();
            let other = self.aside(|this| {
                this.branch_on(reg, only(Tag::Attributed), Way::Slow);
                this.learn(from, NONVARIABLE);
                this.jump(bound);
            });
            self.emit(Op::BranchTags(reg, !PLAIN_VARIABLE, other));
            if fact.state == State::Loose {
                let onward = self.aside(|this| {
                    this.mov(reg, cell(reg, 0));
                    this.mov(this.x(from.0), reg);
                    this.emit(Op::Jump(again));
                });
                self.branch(Condition::Unequal, reg, cell(reg, 0), onward);
            }
            self.facts.set(from.0, Fact::among(PLAIN_VARIABLE));
        }
        Ok(reg)
    }

    /// Binds the plain variable in a processor's register. The facts are the caller's to change.
    pub fn write_binding(&mut self, var: Reg, value: impl Into<Value>) {
        self.mov(cell(var, 0), value);
        let done = self.mark();
        self.branch(Condition::NotBelow, var, at(Reg::Machine, self.layout.boundary), done);
        self.emit(Op::Trail(var, at(Reg::Machine, self.layout.trail)));
        self.place(done);
    }

    /// Binds the plain variable in `from`, which `var` holds.
    pub fn bind(&mut self, from: In, var: Reg, value: impl Into<Value>) {
        match self.fact(from).state {
            State::Fresh => self.mov(cell(var, 0), value),
            _ => self.write_binding(var, value),
        }
        self.facts.after_binding(from.0);
    }

    pub fn push(&mut self, value: impl Into<Value>) {
        self.mov(cell(Reg::Heap, self.pushed), value);
        self.pushed += 8;
        self.facts.since_test = self.facts.since_test.max(Since::Pushes);
    }

    /// Loads a pointer to this many bytes past the heap's top.
    pub fn point(&mut self, to: Reg, offset: i32) {
        match self.pushed + offset {
            0 => self.mov(to, Reg::Heap),
            offset => self.emit(Op::Address(to, at(Reg::Heap, offset))),
        }
    }

    /// Moves `Reg::Heap` past what has been pushed. That is put off while cells come in a row.
    pub fn show_pushes(&mut self) {
        let pushed = std::mem::take(&mut self.pushed);
        if pushed != 0 {
            self.compute(Arithmetic::Add, Reg::Heap, i64::from(pushed));
        }
    }
}

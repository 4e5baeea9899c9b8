//! Templates for choice points and cuts.

use super::facts::{Fact, Facts, Since};
use super::ops::{Arithmetic, Condition, Memory, Op, Reg, Shift, Value, at, cell};
use super::translate::{GoesOn, Translator, Way};
use crate::code::{In, Instruction as I, Label, Out};
use crate::term::Tag;

impl Translator<'_> {
    pub fn choice_field(&self, offset: i32) -> Memory {
        at(Reg::Choice, offset)
    }

    fn saved(&self, n: u16) -> Memory {
        self.choice_field(self.layout.choice.first_term - 8 * i32::from(n))
    }

    fn set_alternative(&mut self, alternative: Label) {
        let code = alternative.code();
        self.load_label(Reg::T1, code);
        self.mov(self.choice_field(self.layout.choice.alternative), Reg::T1);
        self.want_gate(code);
        let known = self.find(code).map(|_| code);
        self.facts.after_choice_point(known);
    }

    fn push_choice(&mut self, bytes: u32, count: u16, alternative: Label, continuation: Value) {
        let fields = &self.layout.choice;
        self.stack_top(bytes, true);
        self.link(fields.previous, Reg::Choice);
        self.link(fields.frame, Reg::Frame);
        self.mov(Reg::Choice, Reg::T0);
        self.mov(at(Reg::Machine, self.layout.boundary), Reg::Heap);
        self.mov(self.choice_field(fields.continuation), continuation);
        self.mov(self.choice_field(fields.heap), Reg::Heap);
        self.mov(self.choice_field(fields.trail), Reg::Trail);
        self.mov(self.choice_field(fields.count), i64::from(count));
        (0..count).for_each(|n| self.mov(self.saved(n), self.x(n)));
        self.set_alternative(alternative);
    }

    pub fn try_clause(&mut self, count: u16, alternative: Label) -> GoesOn {
        let continuation = at(Reg::Machine, self.layout.continuation);
        self.push_choice(I::choice_bytes(count), count, alternative, continuation.into());
        Ok(())
    }

    pub fn try_else(&mut self, alternative: Label) -> GoesOn {
        let (bytes, site) = (-self.layout.choice.first_term as u32 - 8, self.next().code.word());
        self.push_choice(bytes, 0, alternative, Value::Constant(site as i64));
        Ok(())
    }

    pub fn retry(&mut self, bytes: u32, alternative: Label) -> GoesOn {
        self.emit(Op::MoveIf(Condition::Below, Reg::Choice, Reg::Frame.into()));
        self.compute(Arithmetic::Add, Reg::Choice, i64::from(bytes));
        self.set_alternative(alternative);
        Ok(())
    }

    /// Undoes the plain bindings since the latest choice point. Other entries are a slow case.
    fn untrail(&mut self) {
        let (bottom, done) = (self.choice_field(self.layout.choice.trail), self.mark());
        self.branch(Condition::NotAbove, Reg::Trail, bottom, done);
        let again = self.here();
        self.emit(Op::TopOfTrail(Reg::T0, at(Reg::Machine, self.layout.trail)));
        self.branch_on(Reg::T0, !super::facts::PLAIN_VARIABLE, Way::Slow);
        self.mov(cell(Reg::T0, 0), Reg::T0);
        self.compute(Arithmetic::Subtract, Reg::Trail, 1);
        self.branch(Condition::Above, Reg::Trail, bottom, again);
        self.place(done);
    }

    pub fn restore(&mut self, count: u16) -> GoesOn {
        let (layout, fields) = (self.layout, &self.layout.choice);
        self.facts = Facts::NONE;
        self.untrail();
        self.mov(Reg::Heap, self.choice_field(fields.heap));
        let (floor, done) = (at(Reg::Machine, layout.floor), self.mark());
        let below_floor = self.aside(|this| {
            let frozen = at(Reg::Machine, layout.frozen);
            this.emit(Op::MoveIf(Condition::Below, Reg::Heap, frozen.into()));
            this.mov(floor, Reg::Heap);
            this.emit(Op::Jump(done));
        });
        self.branch(Condition::Below, Reg::Heap, floor, below_floor);
        self.place(done);
        self.mov(at(Reg::Machine, layout.boundary), Reg::Heap);
        self.mov(at(Reg::Machine, layout.continuation), self.choice_field(fields.continuation));
        self.mov(Reg::Frame, Reg::Choice);
        self.compute(Arithmetic::Subtract, Reg::Frame, self.choice_field(fields.frame));
        (0..count).for_each(|n| self.set(Out(n), self.saved(n), Fact::NOTHING));
        self.facts.since_test = Since::Anything;
        // A choice point that is put straight back need not be removed.
        if let (I::Retry { alternative, .. }, false) =
            (self.next().instruction, self.next().is_target)
        {
            self.position += 1;
            self.set_alternative(alternative);
            return Ok(());
        }
        self.compute(Arithmetic::Subtract, Reg::Choice, self.choice_field(fields.previous));
        Ok(())
    }

    /// A mark is the choice point's position in words, above five bits that hold a header's tag.
    pub fn mark_choice(&mut self, to: Out) -> GoesOn {
        let reg = self.target(to, Reg::T0);
        self.mov(reg, Reg::Choice);
        self.compute(Arithmetic::Subtract, reg, at(Reg::Machine, self.layout.stack_base));
        self.emit(Op::Shift(Shift::Left, reg, 2.into()));
        self.compute(Arithmetic::Or, reg, Tag::Header as i64);
        self.set(to, reg, Fact::NOTHING);
        Ok(())
    }

    /// Puts the marked choice point in `T0`.
    fn load_marked(&mut self, mark: In) {
        self.mov(Reg::T0, self.x(mark.0));
        self.emit(Op::Shift(Shift::Right, Reg::T0, 5.into()));
        self.emit(Op::Shift(Shift::Left, Reg::T0, 3.into()));
        self.compute(Arithmetic::Add, Reg::T0, at(Reg::Machine, self.layout.stack_base));
    }

    pub fn cut(&mut self, mark: In) -> GoesOn {
        self.load_marked(mark);
        self.go_if(Condition::Below, Reg::T0, at(Reg::Machine, self.layout.watched), Way::Slow);
        self.mov(Reg::Choice, Reg::T0);
        self.after_cut()
    }

    /// It is a slow case unless the marked choice point is the latest, and this clause's own.
    pub fn soft_cut(&mut self, mark: In) -> GoesOn {
        let fields = &self.layout.choice;
        self.load_marked(mark);
        self.go_if(Condition::Unequal, Reg::T0, Reg::Choice, Way::Slow);
        self.compute(Arithmetic::Subtract, Reg::T0, self.choice_field(fields.frame));
        self.go_if(Condition::Unequal, Reg::T0, Reg::Frame, Way::Slow);
        self.compute(Arithmetic::Subtract, Reg::Choice, self.choice_field(fields.previous));
        self.after_cut()
    }

    fn after_cut(&mut self) -> GoesOn {
        let (layout, field) = (self.layout, |offset| at(Reg::Machine, offset));
        self.mov(Reg::T0, self.choice_field(layout.choice.heap));
        self.emit(Op::MoveIf(Condition::Below, Reg::T0, field(layout.floor).into()));
        self.mov(field(layout.boundary), Reg::T0);
        self.facts.alternative = None;
        Ok(())
    }

    /// The registers hold the next integer, the last one, and the variable.
    pub fn count_up(&mut self) -> GoesOn {
        let [next, last, var] = [0, 1, 2].map(Reg::X);
        self.go_if(Condition::AtMost, Reg::Fuel, 0, Way::Slow);
        self.compute(Arithmetic::Subtract, Reg::Fuel, 1);
        let done = self.mark();
        self.branch(Condition::Equal, next, last, done);
        self.stack_top(self.layout.choice.count_up_bytes, false);
        self.mov(Reg::Choice, Reg::T0);
        self.emit(Op::Address(Reg::T0, at(next, 8)));
        self.mov(self.saved(0), Reg::T0);
        self.place(done);
        self.write_binding(var, next);
        Ok(())
    }
}

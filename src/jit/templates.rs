//! Which template translates each instruction. One that has none is run by the interpreter, called
//! from native code, so a new instruction needs nothing here.

use super::facts::Fact;
use super::ops::{Reg, at};
use super::translate::{GoesOn, Translator, Way, likely};
use crate::code::{Instruction as I, Label};
use crate::term::Term;

impl Translator<'_> {
    pub fn instruction(&mut self) -> GoesOn {
        let line = self.line();
        if let Some(operation) = super::floats::Operation::of(line.instruction)
            && operation.has_unboxed(self)
        {
            self.show_pushes();
            self.facts_ahead = self.facts;
            return self.on_floats(operation);
        }
        if !self.spares_floats(line.instruction) {
            self.box_floats(line.live);
        }
        if self.move_or_push(line.instruction) {
            return Ok(());
        }
        self.show_pushes();
        self.facts_ahead = self.facts;
        match line.instruction {
            I::Qualify { to, from, module } => self.qualify(to, from, module),
            I::BindNew { var, tag, bound } => self.bind_new(var, tag, bound),
            I::GetPair { from, head, tail, unbound, fail } => {
                self.get_pair(from, [head, tail], unbound, fail)
            }
            I::GetStruct1 { from, a, functor, unbound, fail } => {
                self.get_arguments(from, &[a], functor, unbound, fail)
            }
            I::GetStruct2 { from, a, b, functor, unbound, fail } => {
                self.get_arguments(from, &[a, b], functor, unbound, fail)
            }
            I::GetStruct3 { from, a, b, c, functor, unbound, fail } => {
                self.get_arguments(from, &[a, b, c], functor, unbound, fail)
            }
            I::GetStruct { from, to, functor, unbound, fail } => {
                self.get_structure(from, to, functor, unbound, fail)
            }
            I::MatchConst { from, value, unbound, fail } => {
                self.match_constant(from, value, super::translate::rare(unbound), likely(fail))
            }
            I::MatchValue { left, right, unsure, fail } => {
                self.match_value(left, right, unsure, fail)
            }
            I::MayUnify { left, right, fail } => self.may_unify(left, right, fail),
            I::ExpectVar { from, unsure } => self.expect_output(from, unsure),
            I::ExpectDistinct { left, right, unsure } => self.expect_distinct(left, right, unsure),
            I::UnifyConst { from, value, fail } => self.unify_constant(from, value, fail),
            I::Unify { left, right, fail } => self.unify(left, right, fail),

            I::IfType { from, pass, inspect, test, fail } => {
                self.if_type(from, pass, inspect, test, fail)
            }
            I::IfConst { from, value, fail } => {
                self.match_constant(from, value, likely(fail), likely(fail))
            }
            I::IfNotConst { from, value, fail } => self.if_not_constant(from, value, fail),
            I::IfIdentical { left, right, wanted, fail } => {
                self.if_identical(left, right, wanted != 0, fail)
            }
            I::IfOrdered { left, right, relation, fail } => {
                self.if_ordered(left, right, relation, fail)
            }
            I::Order { to, left, right } => self.order(to, left, right),
            I::FunctorOf { from, name, arity, unsure } => self.functor(from, name, arity, unsure),
            I::ArgAt { to, position, from, unsure } => self.argument_at(to, position, from, unsure),

            I::Allocate { bytes } => self.allocate(bytes),
            I::Deallocate {} => self.deallocate(),
            I::Call { entry, .. } => self.call(entry),
            I::Execute { entry } => self.execute(entry),
            I::Proceed {} => self.proceed(),
            I::Jump { to } => Err(Some(likely(to))),
            I::Reserve {} => self.reserve(),
            I::Wake { .. } => self.wake(),

            I::Try2 { count, alternative }
            | I::Try4 { count, alternative }
            | I::Try6 { count, alternative }
            | I::Try { count, alternative } => self.try_clause(count, alternative),
            I::Retry { bytes, alternative } => self.retry(bytes, alternative),
            I::TryElse { alternative, .. } => self.try_else(alternative),
            I::Fail {} => Err(Some(Way::Likely(self.program.fail()))),
            I::Mark { to } => self.mark_choice(to),
            I::Cut { mark, .. } => self.cut(mark),
            I::SoftCut { mark } | I::ExitDet { mark, .. } => self.soft_cut(mark),
            I::CountUp {} => self.count_up(),

            I::Reenter { entry, unbound } => self.reenter(entry, unbound),
            I::SwitchList { from, unbound, pair, nil, other } => {
                self.switch_list(from, [unbound, pair, nil, other])
            }
            I::Switch { from, shift, table, unbound, other } => {
                self.switch(from, shift, table, [unbound, other])
            }
            other => match super::flow::restored(other) {
                Some(count) => self.restore(count),
                None => self.arithmetic(other),
            },
        }
    }

    /// Translates an instruction that cannot branch. False if it is another.
    fn move_or_push(&mut self, instruction: I) -> bool {
        let field = |offset| at(Reg::Machine, offset);
        let layout = self.layout;
        match instruction {
            I::Move { to, from } => self.copy(to, from),
            I::Load { to, slot } => self.load(to, slot),
            I::Store { from, slot } => self.mov(self.slot(slot), self.x(from.0)),
            I::PutConst { to, value } => {
                self.set(to, value.bits() as i64, Fact::among(super::facts::only(value.tag())));
            }
            I::PutVar { to } | I::PushVar { to } => self.new_variable(to),
            I::PutPointer { to, offset } => self.put_pointer(to, offset),
            I::PushValue { from } => self.push(self.x(from.0)),
            I::PushSlot { slot } => self.push(self.slot(slot)),
            I::PushConst { value } => self.push(value.bits() as i64),
            I::PushPointer { offset } => {
                self.point(Reg::T0, offset);
                self.push(Reg::T0);
            }
            I::Arg { from, to, offset } => self.arguments(from, &[to], offset),
            I::Args { from, a, b, offset } => self.arguments(from, &[a, b], offset),
            I::SetArgument { from, position } => {
                self.mov(field(layout.arguments + 8 * i32::from(position)), self.x(from.0));
            }
            I::MarkOfCall { to } => self.set(to, field(layout.cut_barrier), Fact::NOTHING),
            I::NoteCall {} => {
                self.mov(field(layout.last_call[0]), self.line().code.word() as i64);
                self.mov(field(layout.last_call[1]), field(layout.continuation));
            }
            I::SetContext { module } => {
                self.emit(super::ops::Op::StoreHalf(
                    field(layout.context),
                    (Term::atom(module).bits() >> 32) as u32,
                ));
            }
            I::Assume { otherwise: Label(_) } => {}
            _ => return false,
        }
        true
    }
}

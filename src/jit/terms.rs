//! Templates that move, build, take apart and test terms.

use super::facts::{
    Fact, IMMEDIATE, INTEGER, NONVARIABLE, PLAIN_VARIABLE, State, Tags, VARIABLE, only,
};
use super::ops::{Arithmetic, Condition, Memory, Op, Reg, Shift, at, cell};
use super::translate::{GoesOn, Translator, Way, likely, rare};
use crate::code::{In, Label, Out, TypeTest};
use crate::term::{Atom, Functor, Tag, Term, atoms};

pub const STRUCTURE: Tags = only(Tag::Struct);
pub const PAIR: Tags = only(Tag::Pair);
pub const BOX: Tags = only(Tag::Boxed);
/// From a structure's pointer to its header.
pub const HEADER: i32 = -(Tag::Struct as i32);

pub fn constant(term: Term) -> i64 {
    term.bits() as i64
}

impl Translator<'_> {
    pub fn slot(&self, slot: u16) -> Memory {
        at(Reg::Frame, self.layout.frame.first_slot - 8 * i32::from(slot))
    }

    pub fn copy(&mut self, to: Out, from: In) {
        let fact = self.fact(from);
        if fact.state == State::Fresh {
            // Only one register may count as fresh. The copy is the one that is passed on.
            self.facts.set(from.0, Fact::among(PLAIN_VARIABLE));
        }
        self.set(to, self.x(from.0), fact);
    }

    pub fn load(&mut self, to: Out, slot: u16) {
        if self.flow.outputs.checked_shr(slot.into()).is_none_or(|bits| bits & 1 == 0) {
            return self.set(to, self.slot(slot), Fact::NOTHING);
        }
        // Taking the first step in line saves two jumps when the result is used.
        let (reg, done) = (self.target(to, Reg::T0), self.mark());
        self.mov(reg, self.slot(slot));
        self.emit(Op::BranchTags(reg, !PLAIN_VARIABLE, done));
        self.mov(reg, cell(reg, 0));
        self.place(done);
        self.set(to, reg, Fact::NOTHING);
    }

    pub fn new_variable(&mut self, to: Out) {
        let reg = self.target(to, Reg::T0);
        self.point(reg, 0);
        self.push(reg);
        self.set(to, reg, Fact::FRESH);
    }

    pub fn put_pointer(&mut self, to: Out, offset: i32) {
        let reg = self.target(to, Reg::T0);
        self.point(reg, offset);
        self.set(to, reg, Fact::among(1 << (offset & 7)));
    }

    pub fn qualify(&mut self, to: Out, from: In, module: Atom) -> GoesOn {
        let (term, plain, done) = (self.dereferenced(from, Reg::T1), self.mark(), self.mark());
        let colon = constant(Functor::COLON.header());
        let slow = self.slow();
        self.mov(Reg::T0, term);
        self.emit(Op::BranchTags(term, !STRUCTURE, plain));
        self.branch(Condition::Unequal, cell(term, HEADER), colon, plain);
        // The interpreter takes the outer modules off `a:b:c`.
        self.mov(Reg::T1, cell(Reg::T0, HEADER + 16));
        self.emit(Op::BranchTags(Reg::T1, VARIABLE, slow));
        self.emit(Op::BranchTags(Reg::T1, !STRUCTURE, done));
        self.branch(Condition::Equal, cell(Reg::T1, HEADER), colon, slow);
        self.emit(Op::Jump(done));
        self.place(plain);
        self.point(Reg::T0, Tag::Struct as i32);
        self.push(colon);
        self.push(constant(module.into()));
        self.push(term);
        self.show_pushes();
        self.place(done);
        self.set(to, Reg::T0, Fact::among(STRUCTURE));
        Ok(())
    }

    pub fn bind_new(&mut self, var: In, tag: u8, bound: Label) -> GoesOn {
        let reg = self.expect_variable(var, Reg::T0, rare(bound))?;
        self.point(Reg::T1, tag.into());
        self.bind(var, reg, Reg::T1);
        Ok(())
    }

    /// Loads consecutive cells, from `offset` bytes past where `whole` points.
    fn load_parts(&mut self, whole: Reg, parts: &[Out], offset: i32) {
        let load = |this: &mut Self, is_last: bool| {
            for (&part, offset) in parts.iter().zip((offset..).step_by(8)) {
                if (this.x(part.0) == whole.into()) == is_last {
                    this.set(part, cell(whole, offset), Fact::NOTHING);
                }
            }
        };
        load(self, false);
        load(self, true);
    }

    pub fn arguments(&mut self, from: In, parts: &[Out], offset: i32) {
        let whole = self.hold(from, Reg::T0);
        self.load_parts(whole, parts, offset);
    }

    pub fn get_pair(&mut self, from: In, parts: [Out; 2], unbound: Label, fail: Label) -> GoesOn {
        let pair = self.expect(from, Reg::T0, PAIR, rare(unbound), likely(fail))?;
        self.load_parts(pair, &parts, -(Tag::Pair as i32));
        Ok(())
    }

    fn structure(&mut self, from: In, functor: Term, unbound: Label, fail: Label) -> GoesOn<Reg> {
        let whole = self.expect(from, Reg::T0, STRUCTURE, rare(unbound), likely(fail))?;
        self.go_if(Condition::Unequal, cell(whole, HEADER), constant(functor), likely(fail));
        Ok(whole)
    }

    pub fn get_arguments(
        &mut self,
        from: In,
        parts: &[Out],
        functor: Term,
        unbound: Label,
        fail: Label,
    ) -> GoesOn {
        let whole = self.structure(from, functor, unbound, fail)?;
        self.load_parts(whole, parts, HEADER + 8);
        Ok(())
    }

    pub fn get_structure(
        &mut self,
        from: In,
        to: Out,
        functor: Term,
        unbound: Label,
        fail: Label,
    ) -> GoesOn {
        let whole = self.structure(from, functor, unbound, fail)?;
        self.set(to, whole, Fact::among(STRUCTURE));
        Ok(())
    }

    pub fn match_constant(&mut self, from: In, value: Term, unbound: Way, fail: Way) -> GoesOn {
        let reg = self.expect_bound(from, Reg::T0, unbound)?;
        if self.fact(from).tags & only(value.tag()) == 0 {
            return self.take(fail);
        }
        self.go_if(Condition::Unequal, reg, constant(value), fail);
        self.learn(from, only(value.tag()));
        Ok(())
    }

    pub fn if_not_constant(&mut self, from: In, value: Term, fail: Label) -> GoesOn {
        let reg = self.dereferenced(from, Reg::T0);
        if self.fact(from).tags & only(value.tag()) != 0 {
            let equal = self.way_if(from, only(value.tag()), likely(fail));
            self.branch(Condition::Equal, reg, constant(value), equal);
        }
        Ok(())
    }

    pub fn expect_output(&mut self, from: In, unsure: Label) -> GoesOn {
        self.expect_variable(from, Reg::T0, rare(unsure)).map(drop)
    }

    pub fn expect_distinct(&mut self, left: In, right: In, unsure: Label) -> GoesOn {
        if [left, right].iter().any(|&side| self.fact(side).state != State::Fresh)
            || left.0 == right.0
        {
            let reg = self.hold(left, Reg::T0);
            self.go_if(Condition::Equal, reg, self.x(right.0), rare(unsure));
        }
        Ok(())
    }

    /// `pass` and `inspect` are as `TypeTest::masks` gives them.
    pub fn if_type(
        &mut self,
        from: In,
        pass: Tags,
        inspect: Tags,
        test: TypeTest,
        fail: Label,
    ) -> GoesOn {
        let (reg, possible) = (self.dereferenced(from, Reg::T0), pass | inspect);
        let tags = self.fact(from).tags;
        if tags & possible == 0 {
            return self.take(likely(fail));
        }
        if tags & !pass == 0 {
            return Ok(());
        }
        let mut passed = pass;
        if tags & inspect == 0 || inspect == only(Tag::Atom) {
            let other = self.way_if(from, !possible, likely(fail));
            self.emit(Op::BranchTags(reg, !possible, other));
            self.learn(from, possible);
            passed = possible;
            if inspect == only(Tag::Atom) {
                // Only an atom that is no text, such as `[]`, has its highest bit set.
                self.go_if(Condition::Less, reg, 0, likely(fail));
            }
        } else {
            let next = self.next().code;
            let other = self.aside(|this| {
                let other = this.way_if(from, !possible, likely(fail));
                this.emit(Op::BranchTags(reg, !BOX, other));
                let (header, float) = (cell(reg, -(Tag::Boxed as i32)), Term::FLOAT_HEADER);
                this.go_if(Condition::Unequal, header, constant(float), Way::Slow);
                let admits_float = matches!(test, TypeTest::Float | TypeTest::Number);
                this.jump(if admits_float { Way::Rare(next) } else { likely(fail) });
            });
            if pass == 0 {
                self.emit(Op::Jump(other));
                return Err(None);
            }
            self.emit(Op::BranchTags(reg, !pass, other));
        }
        self.learn(from, passed);
        Ok(())
    }

    pub fn functor(&mut self, from: In, name: Out, arity: Out, unsure: Label) -> GoesOn {
        let term = self.expect_bound(from, Reg::T0, rare(unsure))?;
        let (done, zero) = (self.mark(), constant(Term::small(0)));
        let other = self.aside(|this| {
            this.mov(Reg::T0, term);
            this.mov(Reg::T1, zero);
            this.emit(Op::BranchTags(Reg::T0, !PAIR, done));
            this.mov(Reg::T0, constant(atoms::PAIR.into()));
            this.mov(Reg::T1, constant(Term::small(2)));
            this.emit(Op::Jump(done));
        });
        self.emit(Op::BranchTags(term, !STRUCTURE, other));
        self.mov(Reg::T0, cell(term, HEADER));
        self.mov(Reg::T1, Reg::T0);
        self.arity_in_bytes(Reg::T1);
        self.go_if(Condition::Equal, Reg::T1, 0, rare(unsure));
        self.compute(Arithmetic::Add, Reg::T1, zero);
        self.compute(Arithmetic::And, Reg::T0, -1_i64 << 32);
        self.compute(Arithmetic::Add, Reg::T0, Tag::Atom as i64);
        self.place(done);
        self.set(name, Reg::T0, Fact::among(IMMEDIATE | BOX));
        self.set(arity, Reg::T1, Fact::among(INTEGER));
        Ok(())
    }

    /// Turns a structure's header into eight times its arity.
    pub fn arity_in_bytes(&mut self, header: Reg) {
        self.emit(Op::Shift(Shift::Right, header, 2.into()));
        self.compute(Arithmetic::And, header, crate::term::MAX_ARITY as i64 * 8);
    }

    pub fn argument_at(&mut self, to: Out, position: In, from: In, unsure: Label) -> GoesOn {
        let unsure = rare(unsure);
        self.expect(position, Reg::T1, INTEGER, unsure, unsure)?;
        let whole = self.expect(from, Reg::T0, STRUCTURE, unsure, unsure)?;
        self.mov(Reg::T1, cell(whole, HEADER));
        self.arity_in_bytes(Reg::T1);
        self.mov(Reg::T0, self.x(position.0));
        self.compute(Arithmetic::Subtract, Reg::T0, constant(Term::small(1)));
        self.go_if(Condition::NotBelow, Reg::T0, Reg::T1, unsure);
        self.compute(Arithmetic::Add, Reg::T0, self.x(from.0));
        self.set(to, cell(Reg::T0, HEADER + 8), Fact::NOTHING);
        Ok(())
    }

    /// Jumps if either dereferenced register holds a variable.
    pub fn branch_on_variables(&mut self, sides: [(In, Reg); 2], way: Way) {
        for (side, reg) in sides {
            if !self.fact(side).is_within(NONVARIABLE) {
                self.branch_on(reg, VARIABLE, way);
            }
        }
    }
}

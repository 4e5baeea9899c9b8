//! The code that all of an image shares: the ways in and out, and unifying compounds.

use super::facts::{IMMEDIATE, VARIABLE, only};
use super::ops::{Arithmetic, Condition, Mark, Op, Reg, Value, at, cell};
use super::terms::{BOX, HEADER, PAIR};
use super::translate::Translator;
use crate::term::Tag;

// What `unify` and `glance` leave in `T0`.
pub const MATCH: i64 = 0;
pub const CLASH: i64 = 1;
const UNDECIDED: i64 = 2;

/// How many compounds `unify` enters before it gives up. That bounds the stack, and ends on cycles.
const BUDGET: i64 = 400;
/// It also gives up at a compound with more arguments, as only the general walker is metered.
const WIDEST: i64 = 32;
/// How many arguments `glance` compares.
const GLANCED: i64 = 8;

// The registers of a walk over two runs of arguments.
const LEFT: Reg = Reg::X(0);
const RIGHT: Reg = Reg::X(1);
const LAST: Reg = Reg::X(2);
const REMAINING: Reg = Reg::X(3);

#[derive(Clone, Copy)]
pub struct Routines {
    /// The function that Rust calls, with the machine and a native address.
    pub enter: Mark,
    /// Returns to Rust, which goes on with the code in `T0`.
    pub leave: Mark,
    pub for_interpreter: Mark,
    pub spill_and_dispatch: Mark,
    /// Called with an instruction in `T0` and its step function in `T1`. Gives the next in `T0`.
    pub step: Mark,
    /// Jumped to with an instruction in `T0` and its opcode in `T1`.
    pub rare_step: Mark,
    /// Called with two different dereferenced cells that are no variables.
    pub unify: Mark,
    /// The same, but binds nothing, and looks only at the arguments' outermost symbols.
    pub glance: Mark,
}

impl Routines {
    pub const MARKS: u32 = 8;

    pub fn new() -> Routines {
        let [enter, leave, for_interpreter, spill_and_dispatch, step, rare_step, unify, glance] =
            std::array::from_fn::<_, { Self::MARKS as usize }, _>(|n| Mark(n as u32));
        Routines {
            enter,
            leave,
            for_interpreter,
            spill_and_dispatch,
            step,
            rare_step,
            unify,
            glance,
        }
    }
}

impl Translator<'_> {
    pub fn emit_routines(&mut self) {
        self.transitions();
        self.unify_routine();
        self.glance_routine();
    }

    /// The registers that Rust code reads or changes, with their places in the `Machine`.
    fn shared_registers(&self) -> [(Reg, Value); 5] {
        let layout = self.layout;
        [
            (Reg::Heap, layout.heap_top),
            (Reg::Frame, layout.current_frame),
            (Reg::Choice, layout.latest_choice),
            (Reg::Fuel, layout.fuel),
            (Reg::Trail, layout.trail_length),
        ]
        .map(|(reg, offset)| (reg, at(Reg::Machine, offset).into()))
    }

    fn save_state(&mut self) {
        self.shared_registers().into_iter().for_each(|(reg, home)| self.mov(home, reg));
    }

    fn load_state(&mut self) {
        self.shared_registers().into_iter().for_each(|(reg, home)| self.mov(reg, home));
        self.mov(Reg::Base, at(Reg::Machine, self.layout.heap_base));
    }

    fn transitions(&mut self) {
        let (routines, layout) = (self.routines, self.layout);
        self.place(routines.enter);
        self.emit(Op::Prologue);
        self.load_state();
        self.emit(Op::JumpTo(Reg::T0));

        self.place(routines.for_interpreter);
        self.emit(Op::JumpToRust(layout.gate_handler));

        self.place(routines.spill_and_dispatch);
        self.spill(!0);
        self.dispatch();

        self.place(routines.rare_step);
        self.spill(!0);
        self.mov(at(Reg::Machine, layout.opcode), Reg::T1);
        self.mov(Reg::T1, layout.rare_step as i64);
        self.emit(Op::Call(routines.step));
        self.dispatch();

        self.place(routines.leave);
        self.mov(at(Reg::Machine, layout.next), Reg::T0);
        self.save_state();
        self.emit(Op::Epilogue);

        // A step gives no code if native code must not go on. The machine is then complete.
        let stopped = self.mark();
        self.place(routines.step);
        self.save_state();
        self.emit(Op::CallRust);
        self.branch(Condition::Equal, Reg::T0, 0, stopped);
        self.load_state();
        self.emit(Op::Return);
        self.place(stopped);
        self.emit(Op::Pop(Reg::T0));
        self.emit(Op::Epilogue);
    }

    fn answer(&mut self, mark: Mark, outcome: i64, saved: &[Reg]) {
        self.place(mark);
        self.mov(Reg::T0, outcome);
        saved.iter().rev().for_each(|&reg| self.emit(Op::Pop(reg)));
        self.emit(Op::Return);
    }

    /// For `T0` and `T1`, which differ and are no variables: goes on if they are alike compounds.
    fn compare_outermost(&mut self, clash: Mark, undecided: Mark) {
        let alike = self.mark();
        self.emit(Op::BranchTagsDiffer(Reg::T0, Reg::T1, clash));
        self.emit(Op::BranchTags(Reg::T0, IMMEDIATE, clash));
        self.emit(Op::BranchTags(Reg::T0, PAIR, alike));
        self.emit(Op::BranchTags(Reg::T0, BOX, undecided));
        self.branch(Condition::Unequal, cell(Reg::T0, HEADER), cell(Reg::T1, HEADER), clash);
        self.place(alike);
    }

    /// Points `LEFT` and `RIGHT` just ahead of the arguments of two alike compounds, and `LAST` at
    /// the last on the left. With over `most` arguments it jumps to `wide`, or else takes that many.
    fn open_compounds(&mut self, most: i64, wide: Option<Mark>) {
        let (pair, done) = (self.mark(), self.mark());
        self.emit(Op::BranchTags(Reg::T0, PAIR, pair));
        self.emit(Op::Address(LEFT, at(Reg::T0, HEADER)));
        self.emit(Op::Address(RIGHT, at(Reg::T1, HEADER)));
        self.mov(LAST, cell(LEFT, 0));
        self.arity_in_bytes(LAST);
        match wide {
            Some(wide) => self.branch(Condition::Above, LAST, 8 * most, wide),
            None => self.emit(Op::MoveIf(Condition::Above, LAST, Value::Constant(8 * most))),
        }
        self.compute(Arithmetic::Add, LAST, LEFT);
        self.emit(Op::Jump(done));
        self.place(pair);
        let head = -(Tag::Pair as i32);
        self.emit(Op::Address(LEFT, at(Reg::T0, head - 8)));
        self.emit(Op::Address(RIGHT, at(Reg::T1, head - 8)));
        self.emit(Op::Address(LAST, at(Reg::T0, head + 8)));
        self.place(done);
    }

    /// Loads the next two arguments, or jumps to `end`. Gives its own start.
    fn next_arguments(&mut self, end: Mark) -> Mark {
        let next = self.here();
        self.branch(Condition::Equal, LEFT, LAST, end);
        for (place, reg) in [(LEFT, Reg::T0), (RIGHT, Reg::T1)] {
            self.compute(Arithmetic::Add, place, 8);
            self.mov(reg, cell(place, 0));
        }
        next
    }

    fn dereference(&mut self, reg: Reg, unbound: Mark) {
        let again = self.here();
        let variable = self.aside(|this| {
            this.emit(Op::Follow(reg, unbound));
            this.emit(Op::Jump(again));
        });
        self.emit(Op::BranchTags(reg, VARIABLE, variable));
    }

    /// Where it gives up, the general walker starts over. That is sound because the bindings made
    /// so far are ones that the walker would make too.
    fn unify_routine(&mut self) {
        let [compounds, matched, clash, undecided, left_var, right_var, both_var, bind_left] =
            [(); 8].map(|()| self.mark());
        self.place(self.routines.unify);
        self.compare_outermost(clash, undecided);
        let saved = [LEFT, RIGHT, LAST, REMAINING];
        saved.iter().for_each(|&reg| self.emit(Op::Push(reg)));
        self.mov(REMAINING, BUDGET);
        self.emit(Op::Call(compounds));
        saved.iter().rev().for_each(|&reg| self.emit(Op::Pop(reg)));
        self.emit(Op::Return);

        self.place(compounds);
        self.emit(Op::CountDown(REMAINING, undecided));
        self.open_compounds(WIDEST, Some(undecided));
        let next = self.next_arguments(matched);
        self.dereference(Reg::T0, left_var);
        self.dereference(Reg::T1, right_var);
        self.branch(Condition::Equal, Reg::T0, Reg::T1, next);
        self.compare_outermost(clash, undecided);
        self.branch(Condition::Equal, LEFT, LAST, compounds);
        saved[..3].iter().for_each(|&reg| self.emit(Op::Push(reg)));
        self.emit(Op::Call(compounds));
        saved[..3].iter().rev().for_each(|&reg| self.emit(Op::Pop(reg)));
        self.branch(Condition::Equal, Reg::T0, MATCH, next);
        self.emit(Op::Return);

        self.place(left_var);
        self.emit(Op::BranchTags(Reg::T0, only(Tag::Attributed), undecided));
        self.dereference(Reg::T1, both_var);
        self.place(bind_left);
        self.write_binding(Reg::T0, Reg::T1);
        self.emit(Op::Jump(next));
        self.place(both_var);
        self.emit(Op::BranchTags(Reg::T1, only(Tag::Attributed), bind_left));
        self.branch(Condition::Above, Reg::T0, Reg::T1, bind_left);
        self.branch(Condition::Equal, Reg::T0, Reg::T1, next);
        self.place(right_var);
        self.emit(Op::BranchTags(Reg::T1, only(Tag::Attributed), undecided));
        self.write_binding(Reg::T1, Reg::T0);
        self.emit(Op::Jump(next));

        self.answer(matched, MATCH, &[]);
        self.answer(clash, CLASH, &[]);
        self.answer(undecided, UNDECIDED, &[]);
    }

    fn glance_routine(&mut self) {
        let [outer_clash, outer_undecided, clash, undecided] = [(); 4].map(|()| self.mark());
        self.place(self.routines.glance);
        self.compare_outermost(outer_clash, outer_undecided);
        let saved = [LEFT, RIGHT, LAST];
        saved.iter().for_each(|&reg| self.emit(Op::Push(reg)));
        self.open_compounds(GLANCED, None);
        let next = self.next_arguments(undecided);
        // Variables are not followed: most that are bound lie in the argument's own cell.
        // Making the sides equal saves two branches that are hard to predict.
        self.emit(Op::ReplaceVariable(Reg::T0, Reg::T1));
        self.emit(Op::ReplaceVariable(Reg::T1, Reg::T0));
        self.branch(Condition::Equal, Reg::T0, Reg::T1, next);
        self.emit(Op::BranchTagsDiffer(Reg::T0, Reg::T1, clash));
        self.emit(Op::BranchTags(Reg::T0, !IMMEDIATE, next));
        self.answer(clash, CLASH, &saved);
        self.answer(undecided, UNDECIDED, &saved);
        self.answer(outer_clash, CLASH, &[]);
        self.answer(outer_undecided, UNDECIDED, &[]);
    }
}

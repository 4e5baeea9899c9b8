//! The instruction table. It gives each instruction's layout, encoding, operands and effects; the
//! machine gives each a handler.
//!
//! A row is `Name { operands } [Effect, cells]`, where `cells` is the most heap cells that the
//! instruction pushes without first making room, in the interpreter or in native code.
//!
//! In memory an instruction is its handler's address and then its operands. Three labels recur:
//! - `fail` is where to go when a test fails: the next clause, the next branch, or a `Fail`.
//! - `unbound` is where to go when the register holds an unbound variable.
//! - `unsure` is where to go when the instruction cannot decide without binding something.

use super::operand::Field;
use super::{Address, In, Label, Operand, Out, Relation, SiteRef, TypeTest};
use crate::term::{Atom, Term};

/// Gives the table to a macro.
macro_rules! with_instructions {
    ($user:ident) => { $user! {
        // Moves
        Move { to: Out, from: In } [Pure, 0]
        Load { to: Out, slot: u16 } [Acts, 0]
        Store { from: In, slot: u16 } [Acts, 0]
        PutConst { to: Out, value: Term } [Pure, 0]
        PutVar { to: Out } [Pure, 1]
        /// A pointer to cells just pushed: the heap top plus `offset`, which includes the tag.
        PutPointer { to: Out, offset: i32 } [Pure, 0]
        /// A copy of a ground term of `length` cells.
        PutLiteral { to: Out, length: u32, cells: Address } [Pure, 0]
        /// `module:from`, unless `from` names a module.
        Qualify { to: Out, from: In, module: Atom } [Acts, 3]

        // Building terms, a cell at a time
        PushValue { from: In } [Acts, 1]
        PushSlot { slot: u16 } [Acts, 1]
        PushConst { value: Term } [Acts, 1]
        PushVar { to: Out } [Acts, 1]
        PushPointer { offset: i32 } [Acts, 1]
        /// Binds a variable to the compound pushed next.
        BindNew { var: In, tag: u8, bound: Label } [Acts, 0]

        // Taking terms apart. None of these binds.
        GetPair { from: In, head: Out, tail: Out, unbound: Label, fail: Label } [Acts, 0]
        GetStruct1 { from: In, a: Out, functor: Term, unbound: Label, fail: Label } [Acts, 0]
        GetStruct2 { from: In, a: Out, b: Out, functor: Term, unbound: Label, fail: Label } [Acts, 0]
        GetStruct3 { from: In, a: Out, b: Out, c: Out, functor: Term, unbound: Label, fail: Label } [Acts, 0]
        GetStruct { from: In, to: Out, functor: Term, unbound: Label, fail: Label } [Acts, 0]
        /// The cell at `offset` bytes from a dereferenced compound's tagged pointer.
        Arg { from: In, to: Out, offset: i32 } [Pure, 0]
        Args { from: In, a: Out, b: Out, offset: i32 } [Pure, 0]
        MatchConst { from: In, value: Term, unbound: Label, fail: Label } [Acts, 0]
        /// Goes on if the terms are identical; `unsure` if only unifying them can tell.
        MatchValue { left: In, right: In, unsure: Label, fail: Label } [Acts, 0]
        /// Goes on unless the terms clash in their outermost symbols, or in those of their arguments.
        MayUnify { left: In, right: In, fail: Label } [Acts, 0]
        /// Dereferences the register in place, and goes on if it is a plain variable.
        ExpectVar { from: In, unsure: Label } [Acts, 0]
        ExpectDistinct { left: In, right: In, unsure: Label } [Acts, 0]

        // Unification
        UnifyConst { from: In, value: Term, fail: Label } [Acts, 0]
        Unify { left: In, right: In, fail: Label } [Acts, 0]
        /// Unifies as the `occurs_check` flag says.
        UnifyChecked { left: In, right: In, fail: Label } [Raises, 0]
        /// Goes to `unsure`. It replaces `ExpectVar` once binding a variable can fail.
        ExpectNothing { from: In, unsure: Label } [Acts, 0]
        /// `BindNew`, with the occurs check left for the next `Wake`, call or exit.
        BindNewChecked { var: In, tag: u8, bound: Label } [Acts, 0]

        // Tests
        IfType { from: In, pass: u8, inspect: u8, test: TypeTest, fail: Label } [Acts, 0]
        IfConst { from: In, value: Term, fail: Label } [Acts, 0]
        IfNotConst { from: In, value: Term, fail: Label } [Acts, 0]
        IfIdentical { left: In, right: In, wanted: u8, fail: Label } [Acts, 0]
        IfOrdered { left: In, right: In, relation: Relation, fail: Label } [Acts, 0]
        /// Compares arithmetically; see `Relation::range`. Operands that are not numbers lead to
        /// `unsure`, if there is one.
        IfCompare { left: In, right: In, relation: Relation, low: u64, span: u64, unsure: Label, fail: Label } [Raises, 0]
        IfCompareConst { from: In, relation: Relation, value: i32, low: u64, span: u64, unsure: Label, fail: Label } [Raises, 0]
        /// `<`, `=` or `>` by the standard order.
        Order { to: Out, left: In, right: In } [Acts, 0]
        /// `functor/3` of a term that is no variable.
        FunctorOf { from: In, name: Out, arity: Out, unsure: Label } [Acts, 0]
        /// `arg/3` when the position is an integer within the compound's arity.
        ArgAt { to: Out, position: In, from: In, unsure: Label } [Acts, 0]

        // Arithmetic. An operand is any term, and the result a number.
        Evaluate { to: Out, from: In } [Raises, 0]
        Add { to: Out, left: In, right: In } [Raises, 2]
        Subtract { to: Out, left: In, right: In } [Raises, 2]
        Multiply { to: Out, left: In, right: In } [Raises, 2]
        Divide { to: Out, left: In, right: In } [Raises, 2]
        Quotient { to: Out, left: In, right: In } [Raises, 0]
        Modulo { to: Out, left: In, right: In } [Raises, 0]
        BitAnd { to: Out, left: In, right: In } [Raises, 0]
        BitOr { to: Out, left: In, right: In } [Raises, 0]
        BitXor { to: Out, left: In, right: In } [Raises, 0]
        ShiftLeft { to: Out, left: In, right: In } [Raises, 0]
        ShiftRight { to: Out, left: In, right: In } [Raises, 0]
        Minimum { to: Out, left: In, right: In } [Raises, 0]
        Maximum { to: Out, left: In, right: In } [Raises, 0]
        Absolute { to: Out, from: In } [Raises, 0]
        AddConst { to: Out, from: In, value: i32 } [Raises, 2]
        MultiplyConst { to: Out, from: In, value: i32 } [Raises, 2]
        /// `value` is positive.
        QuotientConst { to: Out, from: In, value: i32 } [Raises, 0]
        /// `value` is positive.
        ModuloConst { to: Out, from: In, value: i32 } [Raises, 0]
        Unary { to: Out, from: In, name: Atom } [Raises, 2]
        Binary { to: Out, left: In, right: In, name: Atom } [Raises, 0]

        // Calls
        Allocate { bytes: u32 } [Acts, 0]
        Deallocate {} [Acts, 0]
        Call { entry: Address, site: SiteRef } [Acts, 0]
        Execute { entry: Address } [Leaves, 0]
        Proceed {} [Leaves, 0]
        Jump { to: Label } [Leaves, 0]
        SetArgument { from: In, position: u16 } [Acts, 0]
        /// Runs a built-in that needs no frame.
        RunBuiltin { module: Atom, builtin: Address, fail: Label, site: SiteRef } [Raises, 0]
        /// Replaces `RunBuiltin` when the name has come to mean another predicate.
        CallInstead { module: Atom, entry: Address, fail: Label, site: SiteRef } [Raises, 0]
        /// Does nothing. It becomes a `Jump` when the name of the next goal gets another meaning.
        Assume { otherwise: Label } [Acts, 0]
        SetContext { module: Atom } [Acts, 0]
        /// Remembers this place as the user's latest call into a library.
        NoteCall {} [Acts, 0]
        /// Makes room on the heap where nothing else may run.
        Reserve {} [Acts, 0]
        /// Handles pending events, such as woken goals.
        Wake { site: SiteRef } [Raises, 0]

        // Choice points. `TryN` and `RestoreN` move N registers, of which `count` matter.
        Try2 { count: u16, alternative: Label } [Acts, 0]
        Try4 { count: u16, alternative: Label } [Acts, 0]
        Try6 { count: u16, alternative: Label } [Acts, 0]
        Try { count: u16, alternative: Label } [Acts, 0]
        /// Puts back the choice point of `bytes` that the last `Restore` removed.
        Retry { bytes: u32, alternative: Label } [Acts, 0]
        /// A choice point within a clause. What the alternative needs is in the frame.
        TryElse { alternative: Label, site: SiteRef } [Acts, 0]
        /// Every alternative starts with one: undoes to the choice point, and removes it.
        Restore0 {} [Acts, 0]
        Restore2 {} [Acts, 0]
        Restore4 {} [Acts, 0]
        Restore6 {} [Acts, 0]
        Restore { count: u16 } [Acts, 0]
        Fail {} [Leaves, 0]
        /// The latest choice point, for a cut.
        Mark { to: Out } [Pure, 0]
        /// The choice point before the call of a clause that was picked from a clause list.
        MarkOfCall { to: Out } [Pure, 0]
        Cut { mark: In, site: SiteRef } [Acts, 0]
        /// Disables the marked choice point alone.
        SoftCut { mark: In } [Acts, 0]
        /// The same, at the exit of `$/1`. The first time, a later choice point leads to `unsure`.
        ExitDet { mark: In, unsure: Label } [Acts, 0]

        // Selecting clauses. The register is dereferenced in place.
        /// Enters a predicate again by its dereferenced first argument.
        Reenter { entry: Address, unbound: Label } [Leaves, 0]
        SwitchList { from: In, unbound: Label, pair: Label, nil: Label, other: Label } [Leaves, 0]
        /// The table is open-addressed pairs of key and label, in which key 0 is a gap.
        Switch { from: In, shift: u8, table: Label, unbound: Label, other: Label } [Leaves, 0]
        /// Compiles what this exit of the block leads to, and goes there.
        Expand { exit: u32 } [Leaves, 0]
        NoMatchingRule { predicate: u32 } [Leaves, 0]

        // The machine's own
        Prepare { entry: Address } [Leaves, 0]
        RunClauseList { predicate: u32 } [Leaves, 0]
        RetryClauseList {} [Leaves, 0]
        /// Has it checked that the predicate about to be called succeeds exactly once.
        ExpectDet { predicate: u32 } [Acts, 0]
        /// Takes over, for a `$/0`, the check that the clause is about to return to, if there is one.
        RenewDet { owner: In, unsure: Label, site: SiteRef } [Acts, 0]
        RunNative { builtin: Address } [Leaves, 0]
        /// `call/N` with `extra` arguments.
        Apply { extra: u16 } [Leaves, 0]
        /// Calls the machine's `callee`.
        Enter {} [Leaves, 0]
        RunStep {} [Leaves, 0]
        RetryStep {} [Leaves, 0]
        /// The next answer of `Machine::count_up`, after a `Restore4`.
        CountUp {} [Acts, 0]
        Resume {} [Leaves, 0]
        ResumeCall {} [Leaves, 0]
        Stop {} [Leaves, 0]
    } };
}
pub(crate) use with_instructions;

/// What the compiler must know of an instruction beyond its operands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    /// It only computes its results, so it can be left out if nothing reads them.
    Pure,
    /// It tests or changes something, and may go on to the next instruction.
    Acts,
    /// As `Acts`, and it may raise an error, which needs to know the goal that it came from.
    Raises,
    /// Control never reaches the instruction after it.
    Leaves,
}

/// How far an operand of `size` bytes, `offset` bytes into an instruction, is shifted in its word.
fn shift(offset: usize, size: usize) -> usize {
    8 * if cfg!(target_endian = "little") { offset % 8 } else { 8 - size - offset % 8 }
}

fn put<F: Field>(words: &mut [u64], offset: usize, field: F) {
    words[offset / 8] |= field.bits() << shift(offset, size_of::<F>());
}

fn take<F: Field>(words: &[u64], offset: usize) -> F {
    let mask = u64::MAX >> (64 - 8 * size_of::<F>());
    F::from_bits(words[offset / 8] >> shift(offset, size_of::<F>()) & mask)
}

macro_rules! declare {
    ($($(#[$doc:meta])* $name:ident { $($field:ident: $kind:ty),* } [$effect:ident, $cells:literal])*) => {
        $(
            $(#[$doc])*
            #[repr(C)]
            pub struct $name { handler: u64, $(pub $field: $kind),* }
        )*

        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, PartialOrd, Ord)]
        #[repr(u8)]
        pub enum Opcode { $($name),* }

        /// An instruction as the compiler handles it.
        #[derive(Clone, Copy, Debug)]
        pub enum Instruction { $($name { $($field: $kind),* }),* }

        impl Opcode {
            pub const ALL: &[Opcode] = &[$(Opcode::$name),*];

            pub const fn words(self) -> usize {
                const WORDS: &[usize] = &[$(size_of::<$name>() / 8),*];
                WORDS[self as usize]
            }

            pub const fn effect(self) -> Effect {
                const EFFECTS: &[Effect] = &[$(Effect::$effect),*];
                EFFECTS[self as usize]
            }

            pub const fn cells_pushed(self) -> usize {
                [$($cells as u8),*][self as usize] as usize
            }

            pub fn operand_names(self) -> &'static [&'static str] {
                match self { $(Opcode::$name => &[$(stringify!($field)),*]),* }
            }
        }

        impl Instruction {
            pub fn opcode(&self) -> Opcode {
                match self { $(Instruction::$name { .. } => Opcode::$name),* }
            }

            /// Visits each operand, with the word of the instruction that it lies in.
            pub fn operands(&mut self, visit: &mut dyn FnMut(Operand<'_>, usize)) {
                match self {
                    $(Instruction::$name { $($field),* } => {
                        $(visit($field.operand(), std::mem::offset_of!($name, $field) / 8);)*
                    })*
                }
            }

            /// Writes the operands into `words`, which are zero and start at the handler's place.
            pub fn encode(&self, words: &mut [u64]) {
                match *self {
                    $(Instruction::$name { $($field),* } => {
                        $(put(words, std::mem::offset_of!($name, $field), $field);)*
                    })*
                }
            }

            /// The inverse of `encode`.
            pub fn decode(opcode: Opcode, words: &[u64]) -> Instruction {
                match opcode {
                    $(Opcode::$name => Instruction::$name {
                        $($field: take(words, std::mem::offset_of!($name, $field))),*
                    }),*
                }
            }
        }
    };
}

with_instructions!(declare);

/// The most words that an instruction takes.
pub const MAX_WORDS: usize = 8;

impl Instruction {
    /// What must replace it once the flag `occurs_check` is set, if anything.
    pub fn with_occurs_check(self) -> Option<Instruction> {
        use Instruction::*;
        match self {
            Unify { left, right, fail } => Some(UnifyChecked { left, right, fail }),
            BindNew { var, tag, bound } => Some(BindNewChecked { var, tag, bound }),
            ExpectVar { from, unsure } => Some(ExpectNothing { from, unsure }),
            _ => None,
        }
    }

    /// What must replace it once the name of its goal has another meaning. `entry` finds that.
    pub fn calling_by_name(self, entry: Address) -> Option<Instruction> {
        use Instruction::*;
        match self {
            Call { site, .. } => Some(Call { entry, site }),
            Execute { .. } => Some(Execute { entry }),
            RunBuiltin { module, fail, site, .. } => {
                Some(CallInstead { module, entry, fail, site })
            }
            Assume { otherwise } => Some(Jump { to: otherwise }),
            _ => None,
        }
    }

    /// The instruction that saves `count` argument registers in a choice point.
    pub fn try_saving(count: u16, alternative: Label) -> Instruction {
        match Self::saved_registers(count) {
            2 => Instruction::Try2 { count, alternative },
            4 => Instruction::Try4 { count, alternative },
            6 => Instruction::Try6 { count, alternative },
            _ => Instruction::Try { count, alternative },
        }
    }

    pub fn restoring(count: u16) -> Instruction {
        match Self::saved_registers(count) {
            2 => Instruction::Restore2 {},
            4 => Instruction::Restore4 {},
            6 => Instruction::Restore6 {},
            _ => Instruction::Restore { count },
        }
    }

    /// The size in bytes of the choice point that `try_saving` pushes: seven fields and the registers.
    pub fn choice_bytes(count: u16) -> u32 {
        (7 + u32::from(Self::saved_registers(count))) * 8
    }

    fn saved_registers(count: u16) -> u16 {
        if count <= 6 { count.max(1).next_multiple_of(2) } else { count }
    }
}

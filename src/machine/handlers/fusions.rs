//! The handlers: one for each instruction, and one for each frequent run of them.
//!
//! A fused handler only replaces the first instruction's, so a jump into the middle of a run works.

use super::{Flow, Handler, Registers, Run, USES_SWITCH, handler};
use crate::code::Opcode;
use crate::code::instructions::{self as op, with_instructions};

macro_rules! nest {
    () => { () };
    ($first:ident $($rest:ident)*) => { (op::$first, nest!($($rest)*)) };
}

macro_rules! single_handlers {
    ($($(#[$doc:meta])* $name:ident { $($field:ident: $kind:ty),* } $columns:tt)*) => {
        static SINGLE: [Handler; Opcode::ALL.len()] = [$(handler::<nest!($name)>),*];

        #[inline(always)]
        fn single_case(number: u32, r: &mut Registers) -> Option<Flow> {
            $(if number == Opcode::$name as u32 {
                return Some(<nest!($name)>::run_in_place(r));
            })*
            None
        }
    };
}

with_instructions!(single_handlers);

macro_rules! fused_handlers {
    ($($($name:ident)+,)*) => {
        static FUSED: &[Handler] = &[$(handler::<nest!($($name)+)>),*];

        /// A place in `FUSED`. The first pattern that fits wins, so a run comes before those that
        /// it starts with.
        #[inline]
        fn fused(run: &[Opcode]) -> Option<usize> {
            let mut places = 0..;
            $(if let (place, [$(Opcode::$name,)+ ..]) = (places.next(), run) {
                return place;
            })*
            None
        }

        #[inline(always)]
        fn fused_case(number: u32, r: &mut Registers) -> Option<Flow> {
            let mut case = Opcode::ALL.len() as u32 - 1;
            $(case += 1;
            if number == case {
                return Some(<nest!($($name)+)>::run_in_place(r));
            })*
            None
        }
    };
}

// The runs that the compiler emits for any program.
fused_handlers! {
    // Building a list pair or a structure.
    BindNew PushValue PushVar Execute,
    BindNew PushValue PushVar,
    BindNew PushConst,
    PushConst PushValue PushValue,
    PushConst PushValue,
    PushConst PushConst,
    PushConst PushPointer,
    PushPointer PushConst,
    PushValue PushValue,
    PushValue PushVar,
    PushValue PutPointer,
    PushVar PushVar,
    // Taking terms apart.
    Args Arg,
    Args Args,
    Args BindNew PushValue PushVar Execute,
    GetPair GetPair,
    GetPair BindNew PushValue PushVar,
    MayUnify MayUnify,
    // Frames, and passing arguments.
    Allocate Store Store,
    Allocate Store,
    Store Store Store,
    Store Store,
    Store Call,
    PutVar Store Call,
    PutVar Store,
    Move Move,
    Move Call,
    Move Execute,
    Load Load Deallocate Execute,
    Load Deallocate Execute,
    Load Load Call,
    Load Call,
    Load Load,
    Deallocate Execute,
    Deallocate Proceed,
    AddConst Execute,
    // The ends of clauses, and choice points.
    Unify Unify Proceed,
    Unify Proceed,
    UnifyConst Proceed,
    UnifyConst UnifyConst,
    Mark Try2,
    Mark Try4,
    Wake Cut,
    Restore2 Retry,
    Restore4 Retry,
    Restore4 GetPair,
    Restore4 CountUp Proceed,
}

/// The handler for the first instruction of a run, which may run some of the others too.
pub fn handler_for(run: &[Opcode]) -> u64 {
    match fused(run) {
        Some(place) if USES_SWITCH => (Opcode::ALL.len() + place) as u64,
        None if USES_SWITCH => run[0] as u64,
        Some(place) => FUSED[place] as usize as u64,
        None => SINGLE[run[0] as usize] as usize as u64,
    }
}

/// Runs the instructions of the handler with this number. The optimiser makes one jump table of
/// the tests.
#[inline(always)]
pub(super) fn run_case(number: u32, r: &mut Registers) -> Flow {
    if let Some(flow) = single_case(number, r) {
        return flow;
    }
    fused_case(number, r).unwrap_or(Flow::Stop)
}

/// Whether the address of some handler passes the test.
pub fn is_any_handler(test: impl Fn(u64) -> bool) -> bool {
    if USES_SWITCH {
        return (0..Opcode::ALL.len() + FUSED.len()).any(|number| test(number as u64));
    }
    SINGLE.iter().chain(FUSED).any(|&handler| test(handler as usize as u64))
}

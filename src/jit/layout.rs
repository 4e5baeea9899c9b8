//! What native code must know of the machine, which lies in a higher layer.

use std::rc::Rc;

use crate::code::{Address, Block, Code, Entry, Opcode};

/// The machine's code, as the translator sees it.
pub trait Program {
    /// The block that an address lies in, and how many registers its exits need.
    fn block_at(&self, code: Code) -> Option<(Rc<Block>, usize)>;
    /// The entry that an instruction of such a block names.
    fn entry(&self, address: Address) -> Option<&Entry>;
    /// Whether the entry is unlikely to change, so that calls may jump straight to its code.
    fn is_settled(&self, entry: &Entry) -> bool;
    /// The instruction that a label leads to in order to backtrack.
    fn fail(&self) -> Code;
}

/// Offsets in bytes from a frame's top.
pub struct FrameLayout {
    pub parent: i32,
    pub continuation: i32,
    pub first_slot: i32,
}

/// Offsets in bytes from a choice point's top.
pub struct ChoiceLayout {
    pub alternative: i32,
    pub previous: i32,
    pub frame: i32,
    pub continuation: i32,
    pub heap: i32,
    pub trail: i32,
    pub count: i32,
    pub first_term: i32,
    /// The size of the choice point of `CountUp`.
    pub count_up_bytes: u32,
}

/// The offsets of the machine's fields, and the addresses of its functions.
pub struct Layout {
    pub registers: i32,
    pub arguments: i32,
    pub continuation: i32,
    pub context: i32,
    pub cut_barrier: i32,
    pub last_call: [i32; 2],
    pub next: i32,
    pub opcode: i32,
    pub heap_base: i32,
    pub heap_top: i32,
    pub limit: i32,
    pub fuel: i32,
    pub boundary: i32,
    pub floor: i32,
    pub frozen: i32,
    pub trail: i32,
    pub trail_length: i32,
    pub current_frame: i32,
    pub latest_choice: i32,
    pub stack_base: i32,
    pub stack_end: i32,
    pub watched: i32,
    /// A byte that is zero while floats are rounded to the nearest.
    pub rounding: i32,
    pub frame: FrameLayout,
    pub choice: ChoiceLayout,
    /// For an opcode, the function that runs one such instruction and gives the next.
    pub step: fn(Opcode) -> u64,
    /// As those, for the opcode in the field `opcode`. It also counts for the profile.
    pub rare_step: u64,
    /// The handler that the interpreter gets to through a gate.
    pub gate_handler: u64,
}

//! Compiled code: the instruction table, and what the machine knows about places in code.

mod block;
mod entry;
pub mod instructions;
mod operand;
mod premise;
mod site;
mod treatment;
mod tripwire;
mod verify;

pub use block::{Block, ChooseHandler, Location, Note};
pub use entry::{Code, Entry, EntryKind};
pub use instructions::{Effect, Instruction, MAX_WORDS, Opcode};
pub use operand::{
    Address, In, Label, Operand, Out, Relation, SiteRef, TABLE_MULTIPLIER, TypeTest, table_slot,
};
pub use premise::Premise;
pub use site::Site;
pub use treatment::{Intrinsic, Treatment};
pub use tripwire::Tripwire;
pub use verify::verify;

/// The registers that compiled code may use; the last takes results that nothing reads.
pub const REGISTERS: usize = 4096;
/// The most cells that code pushes between two tests of the heap's limit: what two of the largest
/// clauses push, and two cells for each clause that was tried and failed between them.
pub const MAX_PUSHED: usize = 10_240;

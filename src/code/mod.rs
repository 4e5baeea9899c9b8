//! Compiled code: the instruction table, and what the machine knows about places in code.

mod block;
mod entry;
pub mod instructions;
mod operand;
mod site;

pub use block::{Block, Note};
pub use entry::{Code, Entry};
pub use instructions::{Instruction, Opcode};
pub use operand::{Address, In, Label, Operand, Out, Relation, SiteRef, TypeTest, table_slot};
pub use site::Site;

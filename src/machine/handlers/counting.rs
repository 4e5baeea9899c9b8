//! Counts which runs of instructions are executed, for `tools/choose_fusions.py`. Only in builds
//! that dispatch by a loop.

use rustc_hash::FxHashMap;

use super::fusions::single_handler;
use crate::code::{Code, Opcode};

#[derive(Default)]
pub struct RunCounts {
    opcodes: FxHashMap<u64, Opcode>,
    /// The instructions since the last jump, and where the next would lie.
    run: Vec<Opcode>,
    following: u64,
    counts: FxHashMap<Vec<Opcode>, u64>,
}

impl RunCounts {
    pub fn new() -> RunCounts {
        let opcodes =
            Opcode::ALL.iter().map(|&opcode| (single_handler(&[opcode]), opcode)).collect();
        RunCounts { opcodes, ..RunCounts::default() }
    }

    /// The instruction at `p` is about to run, with this handler.
    pub(super) fn count(&mut self, p: Code, handler: u64) {
        if p.word() != self.following {
            *self.counts.entry(std::mem::take(&mut self.run)).or_default() += 1;
        }
        if let Some(&opcode) = self.opcodes.get(&handler) {
            self.run.push(opcode);
            self.following = p.word() + 8 * opcode.words() as u64;
        }
    }

    /// A line for each run: its count, then its instructions.
    pub fn report(&self) -> String {
        let names =
            |run: &[Opcode]| run.iter().map(|opcode| format!(" {opcode:?}")).collect::<String>();
        self.counts.iter().map(|(run, count)| format!("{count}{}\n", names(run))).collect()
    }
}

//! The code that belongs to no clause.

use super::exec::handler_for;
use crate::code::{Address, Block, Code, Instruction as I, Site, SiteRef};
use crate::compile::{Assembler, assemble_fixed};

#[derive(Clone, Copy)]
pub(super) struct FixedCode {
    pub fail: Code,
    pub proceed: Code,
    pub enter: Code,
    /// Leaves the machine.
    pub stop: Code,
    /// The continuation of a frame that will never go on, and so keeps nothing alive.
    pub abandoned: Code,
    /// Continuations of frames that the machine pushes: a built-in's step, registers saved in the
    /// middle of a clause, and the arguments of a call.
    pub then: Code,
    pub resume: Code,
    pub resume_call: Code,
    /// As `then`, for the frames that delimit a continuation and a query.
    pub reset: Code,
    pub answer: Code,
    /// Alternatives that all run a built-in's step. Their addresses tell the kinds apart.
    pub retry: Code,
    pub barrier: Code,
    pub catch: Code,
    pub cleanup: Code,
    pub retry_table: Code,
    pub count_up: Code,
    /// The alternative of a choice point that a soft cut has disabled.
    pub discard: Code,
    /// Picks the handlers of all other code.
    pub handler: fn(&[crate::code::Opcode]) -> u64,
}

impl FixedCode {
    /// Also gives the block that the addresses lie in.
    pub fn new() -> (FixedCode, Block) {
        // A continuation is preceded by an instruction that is never run, and ends in its site.
        let site = I::Call { entry: Address(0), site: SiteRef(0) };
        #[rustfmt::skip]
        let code = [
            I::Proceed {}, I::Enter {},
            I::Call { entry: Address(0), site: SiteRef(1) }, I::Stop {},
            site, I::RunStep {}, site, I::Resume {}, site, I::ResumeCall {},
            I::RetryStep {}, I::RetryStep {}, I::RetryStep {}, I::RetryStep {}, I::RetryTable {},
            I::Restore0 {}, I::Fail {},
            site, I::RunStep {}, site, I::RunStep {},
            I::Restore4 {}, I::CountUp {}, I::Proceed {},
        ];
        let assembler = Assembler { handler: handler_for, fail: Code::NONE };
        let (block, at) = assemble_fixed(
            &assembler,
            &code,
            vec![Site { native: true, ..Site::default() }, Site::default()],
        );
        let fixed = FixedCode {
            proceed: at[0],
            enter: at[1],
            stop: at[3],
            abandoned: at[3],
            then: at[5],
            resume: at[7],
            resume_call: at[9],
            retry: at[10],
            barrier: at[11],
            catch: at[12],
            cleanup: at[13],
            retry_table: at[14],
            discard: at[15],
            fail: at[16],
            reset: at[18],
            answer: at[20],
            count_up: at[21],
            handler: handler_for,
        };
        (fixed, block)
    }

    pub fn assembler(&self) -> Assembler {
        Assembler { handler: self.handler, fail: self.fail }
    }
}

//! The code that belongs to no clause.

use super::handlers::handler_for;
use super::stack::Continuation;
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
    pub abandoned: Continuation,
    /// Continuations of frames that the machine pushes: a built-in's step, registers saved in the
    /// middle of a clause, and the arguments of a call.
    pub then: Continuation,
    pub resume: Continuation,
    pub resume_call: Continuation,
    /// As `then`, for the frames that delimit a continuation and a query, and for the one that
    /// checks that a goal has left no choice point.
    pub reset: Continuation,
    pub answer: Continuation,
    pub det_check: Continuation,
    /// As `then`, for a frame that counts an exit for a profile or for coverage.
    pub counted: Continuation,
    /// Alternatives that all run a built-in's step. Their addresses tell the kinds apart.
    pub retry: Code,
    pub barrier: Code,
    pub catch: Code,
    pub cleanup: Code,
    pub det_failure: Code,
    pub counted_failure: Code,
    pub retry_clause_list: Code,
    pub count_up: Code,
    /// The alternative of a choice point that a soft cut has disabled.
    pub discard: Code,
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
            I::RetryStep {}, I::RetryStep {}, I::RetryStep {}, I::RetryStep {}, I::RetryClauseList {},
            I::Restore0 {}, I::Fail {},
            site, I::RunStep {}, site, I::RunStep {},
            I::Restore4 {}, I::CountUp {}, I::Proceed {},
            site, I::RunStep {}, I::RetryStep {},
            site, I::RunStep {}, I::RetryStep {},
        ];
        let assembler = Assembler { handler: handler_for, fail: Code::NONE };
        let (block, at) = assemble_fixed(
            &assembler,
            &code,
            vec![Site { native: true, ..Site::default() }, Site::default()],
        );
        let continuation =
            |n: usize| Continuation::in_block(&block, at[n]).expect("it follows a site");
        let fixed = FixedCode {
            proceed: at[0],
            enter: at[1],
            stop: at[3],
            abandoned: continuation(3),
            then: continuation(5),
            resume: continuation(7),
            resume_call: continuation(9),
            retry: at[10],
            barrier: at[11],
            catch: at[12],
            cleanup: at[13],
            retry_clause_list: at[14],
            discard: at[15],
            fail: at[16],
            reset: continuation(18),
            answer: continuation(20),
            count_up: at[21],
            det_check: continuation(25),
            det_failure: at[26],
            counted: continuation(28),
            counted_failure: at[29],
        };
        (fixed, block)
    }
}

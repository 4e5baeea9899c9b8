//! Handlers call one another, so one whose call is not a jump would overflow the native stack.

use hornbill::Engine;

use crate::support::holds;

const ROUNDS: usize = if cfg!(debug_assertions) { 5_000 } else { 2_000_000 };

#[test]
fn long_runs_of_every_kind_of_instruction_need_no_native_stack() {
    let run = || {
        let mut engine = Engine::new().unwrap();
        let program = include_str!("../fixtures/engine/instructions.pl");
        engine.consult_str("instructions.pl", program).unwrap();
        assert!(holds(&mut engine, &format!("rounds({ROUNDS})")));
    };
    std::thread::Builder::new().stack_size(512 << 10).spawn(run).unwrap().join().unwrap();
}

//! Any bytes are read as a formula or refused.
#![no_main]

use hornbill::tooling::sat::{Formula, default_tuning};

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    // A variable with a long number is legal, but the solver then spends its time on memory.
    let is_small = file.split(|byte| !byte.is_ascii_digit()).all(|digits| digits.len() < 4);
    if let Ok((formula, _)) = Formula::read(file)
        && is_small
    {
        formula.solve(default_tuning(), |_| false, &mut std::io::sink()).expect("a sink is open");
    }
});

//! Any Turbo Prolog text is translated and loaded, or refused with a message.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    drop(hornbill_fuzz::contained_engine().consult_str("fuzz.pro", text));
});

//! Any text is parsed as a `.qa` fixture and as a page, compared and blessed, or refused.
#![no_main]

// This belongs to the binary, which a crate cannot depend on.
#[path = "../../src/cli/testing/diff.rs"]
pub mod diff;

use hornbill::tooling::toplevel::compare::Lines;
use hornbill::tooling::toplevel::qa::{self, Exchange};

libfuzzer_sys::fuzz_target!(|text: &str| {
    for steps in [qa::parse_transcript(text), qa::parse_page(text)].into_iter().flatten() {
        let mut changes = Vec::new();
        for step in steps {
            if let Exchange::Ask { query, expected: place, .. } = step {
                let (expected, actual) = (Lines::new(&text[place.clone()]), Lines::new(&query));
                expected.answers_wanted();
                if !expected.allow(&actual) {
                    diff::diff(&expected, &actual);
                    changes.push((place, actual.0));
                }
            }
        }
        qa::rewritten(text, &changes);
    }
});

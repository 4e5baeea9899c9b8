//! Any text is parsed as a `.qa` fixture and as a page, compared and blessed, or refused.
#![no_main]

// These belong to the binary, which a crate cannot depend on.
#[path = "../../src/cli/testing/compare.rs"]
pub mod compare;
#[path = "../../src/cli/testing/fixture.rs"]
pub mod fixture;

use compare::Lines;
use fixture::Exchange;

libfuzzer_sys::fuzz_target!(|text: &str| {
    for steps in [fixture::parse_transcript(text), fixture::parse_page(text)].into_iter().flatten()
    {
        let mut changes = Vec::new();
        for step in steps {
            if let Exchange::Ask { query, expected: place, .. } = step {
                let (expected, actual) = (Lines::new(&text[place.clone()]), Lines::new(&query));
                expected.answers_wanted();
                if !expected.allow(&actual) {
                    expected.diff(&actual);
                    changes.push((place, actual.0));
                }
            }
        }
        fixture::rewritten(text, &changes);
    }
});

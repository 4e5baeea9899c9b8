//! Any text is read or refused with a message, and a term that is written reads back the same.
#![no_main]

use std::cell::RefCell;

use hornbill::Engine;
use hornbill_fuzz::{contained_engine, fails_on};

const ROUND_TRIP: &str = "term_string(Term, Text), \
    with_output_to(string(Written), write_term(Term, [quoted(true)])), \
    catch(term_string(Again, Written), error(syntax_error(_), _), fail), Again =@= Term";

thread_local!(static ENGINE: RefCell<Engine> = RefCell::new(contained_engine()));

libfuzzer_sys::fuzz_target!(|text: &str| {
    ENGINE.with_borrow_mut(|engine| {
        // The query is not run: this is for the wording of its syntax error.
        drop(engine.query(text));
        assert!(!fails_on(engine, ROUND_TRIP, text), "it does not read back");
    });
});

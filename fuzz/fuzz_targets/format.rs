//! Any template is followed or refused, by `format/2` with each kind of argument and by
//! `format_time/3`.
#![no_main]

use std::cell::RefCell;

use hornbill::Engine;
use hornbill_fuzz::{contained_engine, fails_on};

const FORMAT: &str = r#"forall(
    ( member(A, [7, -12345678901234567890123, 2.5e10, 1r3, é, "text", [], f(_)]),
      member(Arguments, [[A], [3, A, A]])
    ),
    catch(ignore(format(atom(_), Text, Arguments)), error(_, _), true)),
    format_time(atom(_), Text, 1.0e9)"#;

thread_local!(static ENGINE: RefCell<Engine> = RefCell::new(contained_engine()));

libfuzzer_sys::fuzz_target!(|text: &str| {
    assert!(!ENGINE.with_borrow_mut(|engine| fails_on(engine, FORMAT, text)));
});

//! Predicates that are written in JavaScript. `../lib/predicates.ts` runs them.

use std::task::Poll;

use hornbill::tooling::sliced::{self, Solutions};
use hornbill::{Engine, Error, Result, Value};
use serde_json::{Value as Json, json};

use crate::{imports, terms};

/// One call, of which JavaScript keeps the state.
struct Call {
    number: Json,
    is_exhausted: bool,
}

pub fn register(engine: &mut Engine, name: &str, arity: usize, predicate: usize) -> Result<()> {
    let start = move |args: &[Value]| {
        let args = terms::to_json(&Value::list(args.iter().cloned()));
        let number = imports::ask(&json!({ "call": predicate, "args": args }));
        Ok(Box::new(Call { number, is_exhausted: false }) as _)
    };
    sliced::register(engine, name, arity, Box::new(start))
}

impl Solutions for Call {
    fn poll_next(&mut self) -> Poll<Result<Option<Vec<Value>>>> {
        let reply = imports::ask(&json!({ "next": self.number }));
        self.is_exhausted = reply["isLast"] == true;
        let term = || terms::from_json(&reply["term"]);
        Poll::Ready(match reply["kind"].as_str() {
            Some("pending") => return Poll::Pending,
            Some("failure") => Ok(None),
            Some("answer") => term().and_then(|values| values.to()).map(Some),
            _ => term().and_then(|ball| Err(Error::throw(ball))),
        })
    }

    fn is_exhausted(&self) -> bool {
        self.is_exhausted
    }
}

impl Drop for Call {
    fn drop(&mut self) {
        if !self.is_exhausted {
            imports::ask(&json!({ "cut": self.number }));
        }
    }
}

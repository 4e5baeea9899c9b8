//! Queries. Between calls a query is parked in its engine, so that others can run inside it.

use std::ffi::c_char;

use prolog::{Answer, Parked};

use crate::engine::{Engine, Shared};
use crate::value::Value;
use crate::{free, give, guard, required, text, Outcome, Status};

/// A goal and its answers.
pub struct Query {
    engine: Shared,
    progress: Progress,
    answer: Option<Answer>,
}

enum Progress {
    Waiting { goal: String, bindings: Vec<(String, prolog::Value)> },
    Running(Parked),
    Finished,
}

impl Query {
    fn advance(&mut self) -> Outcome {
        self.answer = None;
        let progress = &mut self.progress;
        self.answer = self.engine.run(|engine| {
            let mut query = match std::mem::replace(progress, Progress::Finished) {
                Progress::Waiting { goal, bindings } => {
                    let mut bindings = bindings.into_iter();
                    bindings
                        .try_fold(engine.query(&goal)?, |it, (name, value)| it.bind(&name, value))?
                }
                Progress::Running(parked) => engine.resume(parked)?,
                Progress::Finished => return Ok(None),
            };
            let answer = query.next().transpose()?;
            *progress = query.park().map_or(Progress::Finished, Progress::Running);
            Ok(answer)
        })?;
        self.answer.as_ref().map(drop).ok_or(Status::HbDone)
    }

    fn answer(&self) -> Outcome<&Answer> {
        self.answer.as_ref().ok_or(Status::HbWrongState)
    }
}

impl Drop for Query {
    fn drop(&mut self) {
        if let Progress::Running(parked) = std::mem::replace(&mut self.progress, Progress::Finished)
        {
            // If the engine is busy, it cuts the query when it is next used.
            let _ = self.engine.run(|engine| {
                engine.release(parked);
                Ok(())
            });
        }
    }
}

/// Makes a query from the text of a goal. It is read and run by `hb_query_next`.
#[no_mangle]
pub unsafe extern "C" fn hb_query_new(
    engine: Option<&Engine>,
    goal: *const c_char,
    query: Option<&mut *mut Query>,
) -> Status {
    give(query, || {
        let progress = Progress::Waiting { goal: text(goal)?.to_owned(), bindings: Vec::new() };
        Ok(Query { engine: required(engine)?.shared.clone(), progress, answer: None })
    })
}

/// Cuts the query, runs its cleanups, and frees it.
#[no_mangle]
pub extern "C" fn hb_query_free(query: Option<Box<Query>>) {
    free(query);
}

/// Gives a variable of the goal a value, before the first answer.
#[no_mangle]
pub unsafe extern "C" fn hb_query_bind(
    query: Option<&mut Query>,
    variable: *const c_char,
    value: Option<&Value>,
) -> Status {
    guard(|| {
        let binding = (text(variable)?.to_owned(), required(value)?.inner.clone());
        match &mut required(query)?.progress {
            Progress::Waiting { bindings, .. } => bindings.push(binding),
            _ => return Err(Status::HbWrongState),
        }
        Ok(())
    })
}

/// Finds the next answer: `HB_OK`, `HB_DONE` or an error. Other queries may run between two
/// answers; those still open when this one goes on are cut, and give an error from then on.
#[no_mangle]
pub extern "C" fn hb_query_next(query: Option<&mut Query>) -> Status {
    guard(|| required(query)?.advance())
}

/// The value of a variable in the latest answer.
#[no_mangle]
pub unsafe extern "C" fn hb_query_get(
    query: Option<&Query>,
    variable: *const c_char,
    value: Option<&mut *mut Value>,
) -> Status {
    give(value, || {
        let (query, variable) = (required(query)?, text(variable)?);
        let found = query.answer()?.get::<prolog::Value>(variable);
        found.or_else(|error| query.engine.run(|_| Err(error))).map(Value::from)
    })
}

/// The list of goals that still constrain the latest answer's variables.
#[no_mangle]
pub extern "C" fn hb_query_constraints(
    query: Option<&Query>,
    list: Option<&mut *mut Value>,
) -> Status {
    give(list, || Ok(prolog::Value::from(required(query)?.answer()?.constraints().to_vec()).into()))
}

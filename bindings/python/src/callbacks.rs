//! Python code that runs inside a query: predicates, output, and signal handlers.

use std::io::{self, Write};
use std::ops::ControlFlow;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use hornbill::Value;
use pyo3::exceptions::{PyException, PyTypeError};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyIterator, PyTuple};

use crate::convert::{class, exception, from_python, tuple_of};
use crate::held::{Held, Holdings};

/// Looking for Ctrl-C takes the GIL, so it is done no more often than this.
const SIGNAL_INTERVAL: Duration = Duration::from_millis(100);

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[derive(Default)]
pub struct Pending {
    /// The latest exception of a predicate, with the term that was thrown for it.
    thrown: Option<(Value, PyErr)>,
    /// An exception such as KeyboardInterrupt, which Prolog must not swallow.
    fatal: Option<PyErr>,
}

impl Pending {
    /// What Python should see of a call's outcome.
    pub fn settle<T>(self, py: Python<'_>, outcome: hornbill::Result<T>) -> PyResult<T> {
        self.fatal.map_or(Ok(()), Err)?;
        outcome.map_err(|error| match self.thrown {
            Some((ball, original)) if ball == *error.term() => original,
            _ => exception(py, &error).map_or_else(|failure| failure, PyErr::from_value),
        })
    }
}

/// Python exceptions on their way through Prolog, to be raised again as they were.
#[derive(Clone, Default)]
pub struct Raised(Arc<Mutex<Pending>>);

impl Raised {
    fn throw(&self, py: Python<'_>, error: PyErr) -> hornbill::Error {
        let object = error.value(py);
        let given = class(py, "PrologError").and_then(|it| object.is_instance(&it));
        let term = given.unwrap_or(false).then(|| from_python(&object.getattr("term")?));
        let ball = term.and_then(Result::ok).unwrap_or_else(|| {
            let kind = object.get_type().name().map(|name| name.to_string()).unwrap_or_default();
            let formal =
                Value::compound("python_error", [Value::atom(kind), object.to_string().into()]);
            Value::compound("error", [formal, Value::atom("python")])
        });
        // Dropping an exception can run Python code, so the old one goes after the lock.
        let _old = match error.is_instance_of::<PyException>(py) {
            true => lock(&self.0).thrown.replace((ball.clone(), error)).map(|(_, old)| old),
            false => lock(&self.0).fatal.replace(error),
        };
        hornbill::Error::throw(ball)
    }

    pub fn take(&self) -> Pending {
        std::mem::take(&mut *lock(&self.0))
    }

    /// The engine's poll callback, which runs Python's signal handlers.
    pub fn signal_watch(&self) -> impl FnMut() -> ControlFlow<()> + Send + use<> {
        let (raised, mut last_look) = (self.clone(), Instant::now());
        move || {
            if last_look.elapsed() >= SIGNAL_INTERVAL {
                if let Some(Err(error)) = Python::try_attach(|py| py.check_signals()) {
                    lock(&raised.0).fatal = Some(error);
                }
                last_look = Instant::now();
            }
            match lock(&raised.0).fatal {
                Some(_) => ControlFlow::Break(()),
                None => ControlFlow::Continue(()),
            }
        }
    }
}

/// The values that a predicate's result asks its arguments to have, or `None` for failure.
fn values_for(result: &Bound<'_, PyAny>, args: &[Value]) -> PyResult<Option<Vec<Value>>> {
    if result.is_none() || result.is_instance_of::<PyBool>() {
        return Ok(result.is_truthy()?.then(|| vec![Value::var("_"); args.len()]));
    }
    match result.cast::<PyTuple>() {
        Ok(tuple) if tuple.len() == args.len() => {
            tuple.iter().map(|item| from_python(&item)).collect::<PyResult<_>>().map(Some)
        }
        _ => Err(PyTypeError::new_err(format!(
            "a predicate must give True, False, None or a tuple of {} values, not {result:?}",
            args.len()
        ))),
    }
}

fn next_values(py: Python<'_>, iterator: &Held, args: &[Value]) -> PyResult<Option<Vec<Value>>> {
    let mut results = iterator.get(py)?.cast_into::<PyIterator>()?;
    results.find_map(|it| it.and_then(|it| values_for(&it, args)).transpose()).transpose()
}

type Answers = Box<dyn Iterator<Item = hornbill::Result<Vec<Value>>> + Send>;

/// Calls a Python function as a predicate.
pub fn call(
    function: &Held,
    args: &[Value],
    raised: &Raised,
    holdings: &Holdings,
) -> hornbill::Result<Answers> {
    Python::attach(|py| {
        let start = || -> PyResult<Answers> {
            let result = function.get(py)?.call1(tuple_of(py, args)?)?;
            let Ok(iterator) = result.cast::<PyIterator>() else {
                return Ok(Box::new(values_for(&result, args)?.map(Ok).into_iter()));
            };
            let (iterator, args, raised) =
                (holdings.hold(iterator.clone().into_any()), args.to_vec(), raised.clone());
            Ok(Box::new(std::iter::from_fn(move || {
                Python::attach(|py| {
                    let found = next_values(py, &iterator, &args).transpose();
                    found.map(|values| values.map_err(|error| raised.throw(py, error)))
                })
            })))
        };
        start().map_err(|error| raised.throw(py, error))
    })
}

/// A text file of Python's.
pub struct TextFile {
    pub given: Option<Held>,
    /// Without a given file, whatever `sys` has under this name at the time, as `print` would use.
    pub name: &'static str,
    pub raised: Raised,
}

impl TextFile {
    fn send(&self, py: Python<'_>, bytes: &[u8]) -> PyResult<()> {
        let file = match &self.given {
            Some(file) => file.get(py)?,
            None => py.import("sys")?.getattr(self.name)?,
        };
        if !file.is_none() {
            file.call_method1("write", (String::from_utf8_lossy(bytes),))?;
            file.call_method0("flush")?;
        }
        Ok(())
    }
}

impl Write for TextFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = Python::try_attach(|py| {
            // Python runs its signal handlers inside `write`, so Ctrl-C can arrive here.
            self.send(py, bytes).inspect_err(|error| {
                if !error.is_instance_of::<PyException>(py) {
                    self.raised.throw(py, error.clone_ref(py));
                }
            })
        });
        written.unwrap_or(Ok(())).map(|()| bytes.len()).map_err(io::Error::other)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

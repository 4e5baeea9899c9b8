//! The class `Engine`.

use std::io::Cursor;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::path::PathBuf;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};
use std::thread::{self, ThreadId};
use std::time::Duration;

use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use pyo3::{PyTraverseError, PyVisit};

use crate::callbacks::{self, Raised, TextFile, lock};
use crate::convert;
use crate::held::Holdings;
use crate::query::{Goal, Query};

/// A Prolog system of its own. Threads that share one take turns; those with one each run at once.
///
/// The limits, in bytes, inferences and seconds, hold for each query. A sandboxed engine has no
/// files, shell, environment or `halt`. Output goes to `sys.stdout` and `sys.stderr` by default.
#[pyclass(frozen, module = "hornbill")]
pub struct Engine {
    engine: Mutex<hornbill::Engine>,
    /// The thread that holds the engine, which would wait for itself if a predicate came back in.
    holder: Mutex<Option<ThreadId>>,
    interrupt: hornbill::InterruptHandle,
    raised: Raised,
    holdings: Holdings,
    unnamed_texts: AtomicU64,
}

impl Engine {
    /// Does `work` without the GIL.
    pub fn run<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&mut hornbill::Engine) -> hornbill::Result<T> + Send,
    ) -> PyResult<T> {
        let me = Some(thread::current().id());
        if *lock(&self.holder) == me {
            return Err(PyRuntimeError::new_err("a predicate cannot use the engine that calls it"));
        }
        let (outcome, raised) = py.detach(|| {
            let mut engine = lock(&self.engine);
            *lock(&self.holder) = me;
            // After a panic too, the engine must be handed back.
            let outcome = catch_unwind(AssertUnwindSafe(|| work(&mut engine)));
            *lock(&self.holder) = None;
            (outcome, self.raised.take())
        });
        raised.settle(py, outcome.unwrap_or_else(|panic| resume_unwind(panic)))
    }

    /// Cuts a query now if the engine is free; otherwise the engine does when it is next used.
    pub fn release(&self, py: Python<'_>, parked: hornbill::Parked) {
        if lock(&self.holder).is_none() {
            let _ = self.run(py, |engine| {
                engine.release(parked);
                Ok(())
            });
        }
    }
}

#[pymethods]
impl Engine {
    #[new]
    #[pyo3(signature = (
        *, memory_limit=None, inference_limit=None, time_limit=None, sandboxed=false,
        input=None, output=None, error_output=None
    ))]
    #[allow(clippy::too_many_arguments)]
    fn new(
        py: Python<'_>,
        memory_limit: Option<usize>,
        inference_limit: Option<u64>,
        time_limit: Option<f64>,
        sandboxed: bool,
        input: Option<String>,
        output: Option<Bound<'_, PyAny>>,
        error_output: Option<Bound<'_, PyAny>>,
    ) -> PyResult<Engine> {
        let (raised, holdings) = (Raised::default(), Holdings::default());
        let file = |given: Option<_>, name| TextFile {
            given: given.map(|it| holdings.hold(it)),
            name,
            raised: raised.clone(),
        };
        let mut builder = hornbill::Engine::builder()
            .sandboxed(sandboxed)
            .on_poll(raised.signal_watch())
            .output(file(output, "stdout"))
            .error_output(file(error_output, "stderr"));
        if let Some(bytes) = memory_limit {
            builder = builder.memory_limit(bytes);
        }
        if let Some(inferences) = inference_limit {
            builder = builder.inference_limit(inferences);
        }
        if let Some(seconds) = time_limit {
            let limit = Duration::try_from_secs_f64(seconds);
            builder =
                builder.time_limit(limit.map_err(|it| PyValueError::new_err(it.to_string()))?);
        }
        if let Some(text) = input {
            builder = builder.input(Cursor::new(text));
        }
        let engine = raised.take().settle(py, py.detach(|| builder.build()))?;
        Ok(Engine {
            interrupt: engine.interrupt_handle(),
            engine: Mutex::new(engine),
            holder: Mutex::new(None),
            raised,
            holdings,
            unnamed_texts: AtomicU64::new(0),
        })
    }

    /// Loads a file. Loading goes on after an error, and the first is raised at the end.
    fn consult(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        self.run(py, |engine| engine.consult(path))
    }

    /// Loads a program from text. A later text of the same name replaces it.
    #[pyo3(signature = (text, name=None))]
    fn consult_text(&self, py: Python<'_>, text: &str, name: Option<String>) -> PyResult<()> {
        let number = || self.unnamed_texts.fetch_add(1, Ordering::Relaxed) + 1;
        let name = name.unwrap_or_else(|| format!("text{}", number()));
        self.run(py, |engine| engine.consult_str(&name, text))
    }

    /// The warnings of the latest consult, and any errors after the one that it raised.
    fn take_warnings<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyAny>>> {
        let warnings = self.run(py, |engine| Ok(engine.take_warnings()))?;
        warnings.iter().map(|warning| convert::exception(py, warning)).collect()
    }

    /// A lazy iterator over the goal's answers. The keywords give its variables values.
    #[pyo3(signature = (goal, /, **bindings))]
    fn query(
        this: Bound<'_, Self>,
        goal: String,
        bindings: Option<Bound<'_, PyDict>>,
    ) -> PyResult<Query> {
        let goal = Goal::new(goal, bindings)?;
        // Read once now, so that a mistake is raised where it was made.
        this.get().run(this.py(), |engine| goal.open(engine).map(drop))?;
        Ok(Query::new(this.unbind(), goal))
    }

    /// The goal's first answer, or `None`. Test it with `is None`: an answer can be an empty dict.
    #[pyo3(signature = (goal, /, **bindings))]
    fn once<'py>(
        &self,
        py: Python<'py>,
        goal: String,
        bindings: Option<Bound<'py, PyDict>>,
    ) -> PyResult<Option<Bound<'py, PyAny>>> {
        let goal = Goal::new(goal, bindings)?;
        let found = self.run(py, |engine| goal.open(engine)?.first())?;
        found.map(|answer| convert::answer(py, &answer)).transpose()
    }

    /// Defines `name/arity` by a function that gets the arguments. It returns True, False or None,
    /// or a tuple of values to unify the arguments with; a generator yields one for each answer.
    fn register(
        &self,
        py: Python<'_>,
        name: &str,
        arity: usize,
        function: Bound<'_, PyAny>,
    ) -> PyResult<()> {
        let (raised, holdings) = (self.raised.clone(), self.holdings.clone());
        let function = holdings.hold(function);
        self.run(py, |engine| {
            engine.register_nondet(name, arity, move |args| {
                callbacks::call(&function, args, &raised, &holdings)
            })
        })
    }

    /// Ends the running query with `Interrupted`. Any thread may call it.
    fn interrupt(&self) {
        self.interrupt.interrupt();
    }

    fn __traverse__(&self, visit: PyVisit<'_>) -> Result<(), PyTraverseError> {
        self.holdings.traverse(&visit)
    }

    fn __clear__(&self) {
        self.holdings.clear();
    }
}

//! The class `Query`. Between answers it is parked in its engine, so that loops can nest.

use hornbill::{Parked, Value};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use pyo3::{PyTraverseError, PyVisit};

use crate::convert;
use crate::engine::Engine;

pub struct Goal {
    text: String,
    bindings: Vec<(String, Value)>,
}

impl Goal {
    pub fn new(text: String, keywords: Option<Bound<'_, PyDict>>) -> PyResult<Goal> {
        let pairs = keywords.iter().flat_map(|keywords| keywords.iter());
        let bindings = pairs.map(|(name, it)| Ok((name.extract()?, convert::from_python(&it)?)));
        Ok(Goal { text, bindings: bindings.collect::<PyResult<_>>()? })
    }

    pub fn open<'e>(
        &self,
        engine: &'e mut hornbill::Engine,
    ) -> hornbill::Result<hornbill::Query<'e>> {
        let mut bindings = self.bindings.iter();
        bindings
            .try_fold(engine.query(&self.text)?, |it, (name, value)| it.bind(name, value.clone()))
    }
}

enum Progress {
    Waiting(Goal),
    Running(Parked),
}

/// An iterator over a goal's answers. Other queries may run between two answers; those still open
/// when this one goes on are cut, and raise an error from then on.
#[pyclass(module = "hornbill")]
pub struct Query {
    engine: Py<Engine>,
    progress: Option<Progress>,
}

impl Query {
    pub fn new(engine: Py<Engine>, goal: Goal) -> Query {
        Query { engine, progress: Some(Progress::Waiting(goal)) }
    }
}

#[pymethods]
impl Query {
    fn __iter__(this: PyRef<'_, Self>) -> PyRef<'_, Self> {
        this
    }

    fn __next__<'py>(&mut self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyAny>>> {
        let progress = &mut self.progress;
        let found = self.engine.get().run(py, |engine| {
            let mut query = match progress.take() {
                Some(Progress::Waiting(goal)) => goal.open(engine)?,
                Some(Progress::Running(parked)) => engine.resume(parked)?,
                None => return Ok(None),
            };
            let answer = query.next().transpose()?;
            *progress = query.park().map(Progress::Running);
            Ok(answer)
        })?;
        found.map(|answer| convert::answer(py, &answer)).transpose()
    }

    fn __enter__(this: PyRef<'_, Self>) -> PyRef<'_, Self> {
        this
    }

    #[pyo3(signature = (*_exception))]
    fn __exit__(&mut self, py: Python<'_>, _exception: Bound<'_, PyAny>) {
        self.close(py);
    }

    fn __traverse__(&self, visit: PyVisit<'_>) -> Result<(), PyTraverseError> {
        visit.call(&self.engine)
    }

    /// Cuts the goal, and runs its cleanups.
    fn close(&mut self, py: Python<'_>) {
        if let Some(Progress::Running(parked)) = self.progress.take() {
            self.engine.get().release(py, parked);
        }
    }
}

impl Drop for Query {
    fn drop(&mut self) {
        Python::try_attach(|py| self.close(py));
    }
}

//! The Python objects that an engine holds, kept where Python's cycle collector can see them.
//!
//! An object that owns an engine and registers its own method is part of a cycle. The collector
//! cannot look into the engine's closures, so these hold only a key to a table that it can.
//!
//! Invariant: the table changes only under the GIL, and no Python code runs while it is locked.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use pyo3::exceptions::PyReferenceError;
use pyo3::prelude::*;
use pyo3::{PyTraverseError, PyVisit};

use crate::callbacks::lock;

#[derive(Default)]
struct Table {
    objects: HashMap<u64, Py<PyAny>>,
    last_key: u64,
}

#[derive(Clone, Default)]
pub struct Holdings(Arc<Mutex<Table>>);

/// One object, held until this is dropped.
pub struct Held(Holdings, u64);

impl Holdings {
    pub fn hold(&self, object: Bound<'_, PyAny>) -> Held {
        let table = &mut *lock(&self.0);
        table.last_key += 1;
        table.objects.insert(table.last_key, object.unbind());
        Held(self.clone(), table.last_key)
    }

    pub fn traverse(&self, visit: &PyVisit<'_>) -> Result<(), PyTraverseError> {
        lock(&self.0).objects.values().try_for_each(|object| visit.call(object))
    }

    pub fn clear(&self) {
        let _dropped_after_the_lock = std::mem::take(&mut lock(&self.0).objects);
    }
}

impl Held {
    pub fn get<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let object = lock(&self.0.0).objects.get(&self.1).map(|object| object.bind(py).clone());
        object.ok_or_else(|| PyReferenceError::new_err("the engine is being collected"))
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        Python::try_attach(|_| {
            let _dropped_after_the_lock = lock(&self.0.0).objects.remove(&self.1);
        });
    }
}

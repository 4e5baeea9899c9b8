//! The native half of the Python package; the plain classes are in `hornbill/_types.py`.
//!
//! Invariant: Prolog runs, and an engine's lock is waited for, only while the GIL is released.

mod callbacks;
mod convert;
mod engine;
mod held;
mod query;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::engine::Engine;
    #[pymodule_export]
    use crate::query::Query;
}

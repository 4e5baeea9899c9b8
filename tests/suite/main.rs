//! The integration tests, as one binary so that they are linked once.

mod fixtures;
mod sat;
mod support;
mod turbo;

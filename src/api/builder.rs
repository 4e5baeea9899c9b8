//! Sets up an engine: its host, its limits and its standard streams.

use std::io::{Read, Write};
use std::time::Duration;

use super::engine::Limits;
use super::{Engine, Result};
use crate::host::{Host, SandboxHost, SystemHost};
use crate::stream::Role;

/// The settings of a new [`Engine`].
///
/// ```
/// use hornbill::{Engine, ErrorKind};
///
/// let mut engine = Engine::builder().sandboxed(true).inference_limit(100_000).build()?;
/// let error = engine.query("catch((repeat, fail), _, true)")?.first().unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::InferenceLimit);
/// # Ok::<(), hornbill::Error>(())
/// ```
#[derive(Default)]
#[must_use]
pub struct EngineBuilder {
    limits: Limits,
    sandboxed: bool,
    input: Option<Box<dyn Read + Send>>,
    output: Option<Box<dyn Write + Send>>,
    error_output: Option<Box<dyn Write + Send>>,
}

impl EngineBuilder {
    /// The most bytes that terms, stacks and clauses may take; the default is 1 GiB.
    pub fn memory_limit(mut self, bytes: usize) -> Self {
        self.limits.memory = Some(bytes);
        self
    }

    /// The most inferences that one query may make, over all its answers. It is checked every few
    /// milliseconds, and Prolog code cannot catch it.
    pub fn inference_limit(mut self, inferences: u64) -> Self {
        self.limits.inferences = Some(inferences);
        self
    }

    /// The longest that one query may run, over all its answers and not counting the time between
    /// them. Prolog code cannot catch it.
    pub fn time_limit(mut self, time: Duration) -> Self {
        self.limits.time = Some(time);
        self
    }

    /// Whether to deny the program files, the shell, the environment and `halt/1`.
    pub fn sandboxed(mut self, sandboxed: bool) -> Self {
        self.sandboxed = sandboxed;
        self
    }

    /// Where `user_input` reads from, in place of standard input.
    pub fn input(mut self, reader: impl Read + Send + 'static) -> Self {
        self.input = Some(Box::new(reader));
        self
    }

    /// Where `user_output` goes, in place of standard output. It is flushed after each answer.
    pub fn output(mut self, writer: impl Write + Send + 'static) -> Self {
        self.output = Some(Box::new(writer));
        self
    }

    /// Where `user_error` goes, in place of standard error.
    pub fn error_output(mut self, writer: impl Write + Send + 'static) -> Self {
        self.error_output = Some(Box::new(writer));
        self
    }

    /// Makes the engine.
    pub fn build(self) -> Result<Engine> {
        let host: Box<dyn Host> =
            if self.sandboxed { Box::new(SandboxHost::new()) } else { Box::new(SystemHost::new()) };
        let mut engine = Engine::boot(host);
        engine.set_limits(self.limits);
        let m = &mut *engine.machine;
        if let Some(reader) = self.input {
            let stream = m.streams.open_reader(&mut m.heap.atoms, reader);
            m.streams.adopt(stream, &[Role::UserInput, Role::Input]);
        }
        if let Some(writer) = self.output {
            let stream = m.streams.open_writer(&mut m.heap.atoms, writer);
            m.streams.adopt(stream, &[Role::UserOutput, Role::Output]);
        }
        if let Some(writer) = self.error_output {
            let stream = m.streams.open_writer(&mut m.heap.atoms, writer);
            m.streams.adopt(stream, &[Role::UserError]);
        }
        Ok(engine)
    }
}

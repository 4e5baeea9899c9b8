//! Sets up an engine: its host, its limits and its standard streams.

use std::io::{Read, Write};
use std::ops::ControlFlow;
use std::time::Duration;

use super::limits::{Limits, PollCallback};
use super::{Engine, Result};
use crate::host::{Host, SandboxHost, SystemHost};
use crate::stream::StreamId;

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
    on_poll: Option<PollCallback>,
    sandboxed: bool,
    interprets_only: bool,
    input: Option<Box<dyn Read + Send>>,
    output: Option<Box<dyn Write + Send>>,
    error_output: Option<Box<dyn Write + Send>>,
}

impl EngineBuilder {
    /// The most bytes that terms and stacks may take; the default is 1 GiB. Clauses, atoms and
    /// other definitions may take as much again, and so may one answer.
    /// A program can lower the limit, by the flag `stack_limit`, but not raise it.
    pub fn memory_limit(mut self, bytes: usize) -> Self {
        self.limits.memory = Some(bytes);
        self
    }

    /// The most inferences that one query may make, over all its answers. Prolog code cannot catch it.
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

    /// Has `callback` called every few milliseconds while a query runs, on the query's thread.
    /// `Break` ends the query as an [`InterruptHandle`](super::InterruptHandle) does.
    pub fn on_poll(mut self, callback: impl FnMut() -> ControlFlow<()> + Send + 'static) -> Self {
        self.on_poll = Some(Box::new(callback));
        self
    }

    /// Whether to deny the program files, the shell, the environment and `halt/1`. Its input is
    /// then empty, unless [`input`](Self::input) is set.
    pub fn sandboxed(mut self, sandboxed: bool) -> Self {
        self.sandboxed = sandboxed;
        self
    }

    /// Whether hot code is translated to the processor's own, as it is by default where that is
    /// possible. The answers are the same.
    pub fn jit(mut self, is_on: bool) -> Self {
        self.interprets_only = !is_on;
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
        engine.machine.set_native(!self.interprets_only);
        engine.set_limits(self.limits, self.on_poll);
        let streams = &mut engine.machine.env.streams;
        if let Some(reader) = self.input {
            streams.redirect_input(reader);
        }
        if let Some(writer) = self.output {
            streams.redirect_output(StreamId::STANDARD_OUTPUT, writer);
        }
        if let Some(writer) = self.error_output {
            streams.redirect_output(StreamId::STANDARD_ERROR, writer);
        }
        Ok(engine)
    }
}

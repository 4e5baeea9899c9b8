//! Programs that are started with a list of arguments, and no shell in between.

use std::io::{self, PipeWriter, Read, Write};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex, PoisonError};

use super::pipes::Unsignalled;
use super::process::SystemProcess;
use super::{Process, Terminal, platform};

/// Where a program's standard stream leads.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Connection {
    Shared,
    Null,
    Pipe,
    /// For errors: the same pipe as the output.
    WithOutput,
}

pub struct Launch {
    pub program: PathBuf,
    pub arguments: Vec<String>,
    pub directory: Option<PathBuf>,
    pub inherits_environment: bool,
    pub environment: Vec<(String, String)>,
    /// Input, output and errors.
    pub connections: [Connection; 3],
    /// It leads a process group of its own.
    pub is_detached: bool,
    pub priority: Option<i32>,
    /// Nobody will ask how it ended, so closing the last pipe waits for it.
    pub ends_with_pipes: bool,
}

#[derive(Clone, Copy)]
pub enum Ending {
    Exit(i32),
    Killed(i32),
}

impl Ending {
    /// The name and argument of the status, as Prolog shows it.
    pub fn parts(self) -> (&'static str, i64) {
        match self {
            Ending::Exit(code) => ("exit", code.into()),
            Ending::Killed(signal) => ("killed", signal.into()),
        }
    }
}

/// A running program. Dropping it leaves it running.
pub trait Child: Send {
    fn id(&self) -> u32;
    /// `None` while it runs.
    fn ending(&mut self) -> io::Result<Option<Ending>>;
}

pub struct Launched {
    /// `None` if it ends with its pipes.
    pub child: Option<Box<dyn Child>>,
    /// For input, output and errors.
    pub pipes: [Option<Box<dyn Process>>; 3],
}

impl Child for std::process::Child {
    fn id(&self) -> u32 {
        self.id()
    }

    fn ending(&mut self) -> io::Result<Option<Ending>> {
        Ok(self.try_wait()?.map(|status| {
            status
                .code()
                .map_or_else(|| Ending::Killed(platform::fatal_signal(status)), Ending::Exit)
        }))
    }
}

/// Our end of a pipe. The fields are dropped in this order, so that the program sees the pipe close
/// before it is waited for.
#[derive(Default)]
struct Pipe {
    program: PathBuf,
    reader: Option<platform::Sliced>,
    writer: Option<PipeWriter>,
    /// The latest read ran out of time, so closing must not start to wait again.
    is_overdue: bool,
    owner: Option<Arc<Mutex<SystemProcess>>>,
}

impl Read for Pipe {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Some(reader) = &mut self.reader else { return Ok(0) };
        let read = reader.read(buffer);
        self.is_overdue = read.is_err();
        read
    }
}

impl Write for Pipe {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer.as_mut().map_or(Ok(0), |writer| Unsignalled(writer).write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Process for Pipe {
    fn wait(&mut self) -> io::Result<Option<i32>> {
        (self.reader, self.writer) = (None, None);
        self.owner.take_if(|owner| Arc::strong_count(owner) > 1);
        let Some(owner) = &self.owner else { return Ok(Some(0)) };
        let status = owner.lock().unwrap_or_else(PoisonError::into_inner).wait();
        // Dropping an owner whose wait has run out kills the program.
        if self.is_overdue { Ok(Some(0)) } else { status }
    }

    fn failure(&mut self) -> Option<(PathBuf, Ending)> {
        match self.owner.as_ref()?.lock().ok()?.child.ending().ok()?? {
            Ending::Exit(0) => None,
            ending => Some((self.program.clone(), ending)),
        }
    }
}

impl Drop for Pipe {
    fn drop(&mut self) {
        if self.is_overdue {
            // The status is of no use to anyone now.
            let _ = self.wait();
        }
    }
}

/// `command` has the host's directory and environment, and gets the rest here.
pub fn launch(
    mut command: Command,
    launch: &Launch,
    terminal: Option<Terminal>,
) -> io::Result<Launched> {
    command.args(&launch.arguments);
    if !launch.inherits_environment {
        command.env_clear();
    }
    command.envs(launch.environment.iter().cloned());
    let (mut pipes, mut output) = ([None, None, None], None::<PipeWriter>);
    for (number, connection) in launch.connections.into_iter().enumerate() {
        let theirs: Stdio = match connection {
            Connection::Shared => Stdio::inherit(),
            Connection::Null => Stdio::null(),
            Connection::WithOutput => output.take().map_or(Stdio::inherit(), Stdio::from),
            Connection::Pipe => {
                let (reader, writer) = io::pipe()?;
                let ours = pipes[number].insert(Pipe::default());
                ours.program.clone_from(&launch.program);
                if number == 0 {
                    ours.writer = Some(writer);
                    reader.into()
                } else {
                    ours.reader = Some(platform::Sliced::new(reader));
                    output = Some(writer.try_clone()?);
                    writer.into()
                }
            }
        };
        match number {
            0 => command.stdin(theirs),
            1 => command.stdout(theirs),
            _ => command.stderr(theirs),
        };
    }
    if launch.is_detached {
        platform::detach(&mut command);
    }
    let mut started = command.spawn()?;
    if let Some(Err(error)) = launch.priority.map(|it| platform::set_priority(&started, it)) {
        platform::kill_with_descendants(&mut started);
        return started.wait().and(Err(error));
    }
    let mut child: Option<Box<dyn Child>> = None;
    if launch.ends_with_pipes && pipes.iter().any(Option::is_some) {
        let owner = Arc::new(Mutex::new(SystemProcess::new(started, terminal)));
        pipes.iter_mut().flatten().for_each(|pipe| pipe.owner = Some(owner.clone()));
    } else {
        child = Some(Box::new(started));
    }
    Ok(Launched { child, pipes: pipes.map(|pipe| pipe.map(|it| Box::new(it) as Box<dyn Process>)) })
}

//! Starting programs, waiting for them and signalling them. `library(process)` has the options.

use rustc_hash::FxHashMap;

use crate::builtins::io::{strict_text, system_error};
use crate::builtins::options::choice;
use crate::builtins::{Argument, Maybe};
use crate::error::{Error, Result};
use crate::host::{Child, Connection, Ending, Launch, OpenMode};
use crate::machine::{Machine, State, Text};
use crate::term::Term;

/// The programs that have not been waited for, by process number.
#[derive(Default)]
struct Children(FxHashMap<i64, Box<dyn Child>>);

impl State for Children {}

const CONNECTIONS: &[(&str, Connection)] = &[
    ("std", Connection::Shared),
    ("null", Connection::Null),
    ("pipe", Connection::Pipe),
    ("stdout", Connection::WithOutput),
];

fn texts(m: &Machine, list: Term) -> Result<Vec<String>> {
    m.heap.elements(list)?.into_iter().map(|item| strict_text(m, item)).collect()
}

fn launch_of(m: &Machine, term: Term) -> Result<Launch> {
    let parts = m.heap.named(term, "launch").ok_or_else(|| Error::expected("launch", term))?;
    let [program, arguments, directory, inherits, names, values, streams, detached, priority, ends] =
        parts.map(|part| m.heap.deref(part));
    let mut connections = [Connection::Shared; 3];
    for (connection, name) in connections.iter_mut().zip(m.heap.elements(streams)?) {
        *connection = choice(m, name, "process_stream", CONNECTIONS)?;
    }
    Ok(Launch {
        program: strict_text(m, program)?.into(),
        arguments: texts(m, arguments)?,
        directory: Maybe::<Text>::take(m, directory)?.value.map(|it| m.text(&it).into()),
        inherits_environment: bool::take(m, inherits)?,
        environment: texts(m, names)?.into_iter().zip(texts(m, values)?).collect(),
        connections,
        is_detached: bool::take(m, detached)?,
        priority: Maybe::<i64>::take(m, priority)?.value.map(|it| it.clamp(-20, 19) as i32),
        ends_with_pipes: bool::take(m, ends)?,
    })
}

builtins! {
    /// '$process_start'(+Launch, -PID, -Pipes) is det.
    /// Pipes has a stream or a variable for input, output and errors. PID stays unbound if the
    /// program ends with its pipes.
    fn process_start(m: &mut Machine, launch: Term, pid: Term, pipes: Term) -> Result<bool> {
        let plan = launch_of(m, launch)?;
        m.env.streams.flush_all()?;
        let program = m.heap.atom(&plan.program.to_string_lossy());
        let launched = m.env.host.launch(&plan).map_err(|error| system_error("run", "command", program, &error))?;
        let mut streams = Vec::new();
        for (pipe, mode) in launched.pipes.into_iter().zip([OpenMode::Write, OpenMode::Read, OpenMode::Read]) {
            let id = pipe.map(|pipe| m.env.streams.open_process(&mut m.exec.heap.atoms, pipe, mode));
            streams.push(id.map_or_else(|| m.exec.heap.var(), |id| m.env.streams.term(id)));
        }
        let number = launched.child.map_or(pid, |child| {
            let number = i64::from(child.id());
            m.state::<Children>().0.insert(number, child);
            Term::small(number)
        });
        let streams = m.heap.list(&streams);
        Ok(m.unify(pid, number)? && m.unify(pipes, streams)?)
    }

    /// '$process_ending'(+PID, -Status) is semidet.
    /// Fails while the program runs. Once it has given a status, PID is forgotten.
    fn process_ending(m: &mut Machine, pid: i64, status: Term) -> Result<bool> {
        let children = &mut m.state::<Children>().0;
        let child = children.get_mut(&pid).ok_or_else(|| Error::existence("process", pid))?;
        let ending = child.ending().map_err(|error| system_error("wait", "process", Term::small(pid), &error))?;
        let Some((name, code)) = ending.map(Ending::parts) else { return Ok(false) };
        children.remove(&pid);
        let found = m.heap.make(name, &[Term::small(code)]);
        m.unify(status, found)
    }

    /// '$process_signal'(+PID, +Signal, +WholeGroup) is det.
    /// Signal is a number, or a name such as `term`.
    fn process_signal(m: &mut Machine, pid: i64, signal: Term, whole_group: bool) -> Result<bool> {
        let name = m.heap.as_i64(signal).map_or_else(|| strict_text(m, signal), |it| Ok(it.to_string()))?;
        let number = i32::try_from(pid).ok().filter(|&it| it > 0).ok_or_else(|| Error::domain("process_id", pid))?;
        m.env.host.signal(number, &name, whole_group).map(|()| true).map_err(|error| match error.kind() {
            std::io::ErrorKind::InvalidInput => Error::domain("signal", signal),
            std::io::ErrorKind::NotFound => Error::existence("process", pid),
            _ => system_error("kill", "process", Term::small(pid), &error),
        })
    }
}

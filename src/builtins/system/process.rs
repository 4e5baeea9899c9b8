//! The shell, the environment, and waiting.

use rustc_hash::FxHashMap;

use super::dates::Seconds;
use crate::builtins::io::{strict_text, system_error};
use crate::builtins::threads;
use crate::error::Result;
use crate::host::Process;
use crate::machine::{Control, Machine, State};
use crate::syntax::format_number;
use crate::term::Term;

/// Roughly what a variable takes beside its texts.
const VARIABLE_BYTES: usize = 160;

/// The memory of the environment variables that the program has set or removed.
#[derive(Default)]
struct Variables {
    sizes: FxHashMap<String, usize>,
    total: usize,
}

impl State for Variables {
    fn program_bytes(&self) -> usize {
        self.total
    }
}

fn text_or_number(m: &Machine, term: Term) -> Result<String> {
    let Some(number) = m.heap.as_number(term) else { return strict_text(m, term) };
    let mut text = String::new();
    format_number(&number, &mut text);
    Ok(text)
}

fn set_variable(m: &mut Machine, name: Term, value: Option<&str>) -> Result<bool> {
    let key = text_or_number(m, name)?;
    let bytes = VARIABLE_BYTES + 2 * key.len() + value.map_or(0, str::len);
    m.afford_program(bytes)?;
    let set = m.env.host.set_env(&key, value);
    set.map_err(|error| system_error("modify", "environment", name, &error))?;
    let Variables { sizes, total } = m.state();
    *total = *total + bytes - sizes.insert(key, bytes).unwrap_or(0);
    Ok(true)
}

fn await_command(
    m: &mut Machine,
    mut process: Box<dyn Process>,
    command: Term,
    status: Term,
) -> Result<Control> {
    let ended = process.wait();
    // Ctrl-C reaches the command too. It counts as an interrupt, and not as the command's fault.
    m.poll()?;
    if let Some(code) = ended.map_err(|error| system_error("run", "command", command, &error))? {
        return m.unify(status, Term::small(code.into())).map(Control::from);
    }
    // A choice point holds the process meanwhile, so an exception drops it, which kills it.
    m.retry_with(Box::new(process), &[command, status], |m| {
        let Some(process) = m.take_retry_state() else { return Ok(Control::Fail) };
        await_command(m, *process, m.args[0], m.args[1])
    });
    threads::pause(m, &[], |_| Ok(Control::Fail))
}

builtins! {
    /// shell(+Command) is semidet.
    /// Runs Command, and succeeds if its exit status is 0.
    fn shell(m: &mut Machine, command: Term) -> Result<Control> {
        shell_with_status(m, command, Term::small(0))
    }

    /// shell(+Command, -Status) is det.
    /// Runs Command in the system's shell, and waits for its exit status. An interrupt or a time
    /// limit kills it.
    fn shell_with_status(m: &mut Machine, command: Term, status: Term) -> Result<Control> {
        let line = strict_text(m, command)?;
        m.env.streams.flush_all()?;
        let fault = |error| system_error("run", "command", command, &error);
        let process = m.env.host.start(&line, None).map_err(fault)?;
        await_command(m, process, command, status)
    }

    /// getenv(+Name, -Value) is semidet.
    /// The environment variable Name is set to Value.
    fn getenv(m: &mut Machine, name: Term, value: Term) -> Result<bool> {
        let found = m.env.host.env(&text_or_number(m, name)?);
        found.map_or(Ok(false), |text| m.unify_new_atom(value, &text))
    }

    /// setenv(+Name, +Value) is det.
    /// Sets an environment variable, for getenv/2 and for the commands that Prolog runs.
    fn setenv(m: &mut Machine, name: Term, value: Term) -> Result<bool> {
        set_variable(m, name, Some(&text_or_number(m, value)?))
    }

    /// unsetenv(+Name) is det.
    /// Removes an environment variable.
    fn unsetenv(m: &mut Machine, name: Term) -> Result<bool> {
        set_variable(m, name, None)
    }

    /// sleep(+Seconds) is det.
    /// Waits. Interrupts and time limits end the wait.
    fn sleep(m: &mut Machine, seconds: Seconds) -> Result<Control> {
        threads::sleep(m, seconds.0)
    }
}

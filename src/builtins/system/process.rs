//! The shell, the environment, and waiting.

use std::time::Duration;

use super::dates::Seconds;
use crate::builtins::io::{strict_text, system_error};
use crate::error::Result;
use crate::machine::Machine;
use crate::syntax::format_number;
use crate::term::Term;

/// How long a sleep goes without looking at interrupts and time limits.
const NAP: Duration = Duration::from_millis(5);

fn text_or_number(m: &Machine, term: Term) -> Result<String> {
    let Some(number) = m.heap.as_number(term) else { return strict_text(m, term) };
    let mut text = String::new();
    format_number(&number, &mut text);
    Ok(text)
}

fn set_variable(m: &mut Machine, name: Term, value: Option<&str>) -> Result<bool> {
    let set = m.env.host.set_env(&text_or_number(m, name)?, value);
    set.map(|()| true).map_err(|error| system_error("modify", "environment", name, &error))
}

builtins! {
    /// shell(+Command) is semidet.
    /// Runs Command, and succeeds if its exit status is 0.
    fn shell(m: &mut Machine, command: Term) -> Result<bool> {
        shell_with_status(m, command, Term::small(0))
    }

    /// shell(+Command, -Status) is det.
    /// Runs Command in the system's shell, and waits for its exit status. An interrupt or a time
    /// limit kills it.
    fn shell_with_status(m: &mut Machine, command: Term, status: Term) -> Result<bool> {
        let line = strict_text(m, command)?;
        m.env.streams.flush_all()?;
        let fault = |error| system_error("run", "command", command, &error);
        let mut process = m.env.host.start(&line, None).map_err(fault)?;
        loop {
            let ended = process.wait();
            // Ctrl-C reaches the command too. It counts as an interrupt, and not as the command's fault.
            m.poll()?;
            if let Some(code) = ended.map_err(fault)? {
                return m.unify(status, Term::small(code.into()));
            }
        }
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
    fn sleep(m: &mut Machine, seconds: Seconds) -> Result<bool> {
        let length = Duration::try_from_secs_f64(seconds.0.max(0.0)).unwrap_or(Duration::MAX);
        let end = m.env.host.monotonic().saturating_add(length);
        m.env.streams.flush(m.env.streams.role(crate::stream::Role::UserOutput))?;
        while let Some(left) = end.checked_sub(m.env.host.monotonic()) {
            m.env.host.sleep(left.min(NAP));
            m.poll()?;
        }
        Ok(true)
    }
}

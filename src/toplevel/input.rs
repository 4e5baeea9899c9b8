//! Reads the queries that the user types or pipes in, with what only the prompt accepts: `why Goal`,
//! a pasted `?-`, and the operators of `library(clpfd)` before it is imported.

use super::goal::{run_once, show};
use super::{Outcome, Session};
use crate::api::goals::read_goal;
use crate::api::marshal::Variables;
use crate::load::library;
use crate::machine::Machine;
use crate::message::{Level, Report};
use crate::stream::{ReadStreams, Role, StreamId};
use crate::syntax::{self, ClauseScanner, SyntaxError};
use crate::term::{Functor, Term, atoms};

/// The offset after the full stop of the first query in a text, if it is complete.
pub fn query_end(text: &str) -> Option<usize> {
    ClauseScanner::default().scan(text)
}

/// Whether a text holds only layout and comments.
pub fn is_blank(text: &str) -> bool {
    syntax::skip_layout(text, 0) == text.len()
}

impl Session {
    /// The next query on `user_input`, which the program's own reading shares. The prompt is shown
    /// only at a terminal.
    pub fn read_query(&mut self, prompt: Option<&str>) -> Option<String> {
        self.engine.machine.env.streams.first_prompt = prompt.map(str::to_owned);
        let query = self.take_query();
        // Standard input and output share one column, as on a terminal that echoes. A pipe does not
        // echo, so the answer starts at the left.
        self.engine.machine.env.streams.set_column(StreamId::STANDARD_OUTPUT, 0);
        query
    }

    fn take_query(&mut self) -> Option<String> {
        let m = &mut *self.engine.machine;
        let input = m.env.streams.role(Role::UserInput);
        let (mut scanner, mut scanned) = (ClauseScanner::default(), 0);
        loop {
            let text = m.env.streams.text(input);
            // The scanner takes whole lines: a `.` at the end of a block may not end the query.
            scanned = text[scanned..].rfind('\n').map_or(scanned, |at| scanned + at + 1);
            if let Some(end) = scanner.scan(&text[..scanned]) {
                let line_end = text[end..].find('\n').map_or(end, |at| end + at + 1);
                let end = if is_blank(&text[end..line_end]) { line_end } else { end };
                return Some(m.env.streams.take(input, end));
            }
            if !m.fill(input).unwrap_or(false) {
                let text = m.env.streams.text(input);
                let end = query_end(text).unwrap_or(text.len());
                return Some(m.env.streams.take(input, end)).filter(|rest| !is_blank(rest));
            }
        }
    }

    pub(super) fn parse_query(
        &mut self,
        text: &str,
    ) -> Result<(Term, Variables), Box<SyntaxError>> {
        let m = &mut *self.engine.machine;
        let error = match read_goal(m, text) {
            Ok((goal, variables)) if goal == Term::atom(atoms::END_OF_FILE) => {
                return Ok((m.heap.atom("halt"), variables));
            }
            Ok((goal, variables)) => return Ok((without_prompt(m, goal), variables)),
            Err(error) => error,
        };
        if let Some(rest) =
            text.strip_prefix("why").filter(|rest| rest.starts_with(syntax::is_layout))
        {
            // Blanks in place of the word keep the offsets of a syntax error.
            let (goal, variables) = self.parse_query(&format!("   {rest}"))?;
            return Ok((self.engine.machine.heap.make("why", &[goal]), variables));
        }
        if error.library != Some("clpfd")
            || import_except_own_names(m, "clpfd") != Outcome::Succeeded
        {
            return Err(error);
        }
        if self.terminal.is_some() {
            let notice = Report::error("library(clpfd) is now imported");
            show(&mut self.engine.machine, &Report { level: Level::Information, ..notice });
        }
        let m = &mut *self.engine.machine;
        read_goal(m, text).map(|(goal, variables)| (without_prompt(m, goal), variables))
    }
}

/// A query that is pasted from a book starts with `?-`.
fn without_prompt(m: &Machine, query: Term) -> Term {
    m.heap.named(query, "?-").map_or(query, |[goal]| goal)
}

/// Imports a library into `user`, but for the predicates that `user` defines itself.
fn import_except_own_names(m: &mut Machine, name: &str) -> Outcome {
    let mut own = Vec::new();
    for export in library::EXPORTS.iter().filter(|export| export.library().name == name) {
        let functor = Functor::new(m.heap.atoms.intern(export.name()), usize::from(export.arity));
        if m.program.db.local(atoms::USER, functor).is_some_and(|id| m.program.db[id].is_defined())
        {
            own.push(m.heap.indicator(functor));
        }
    }
    let (name, own) = (m.heap.atom(name), m.heap.list(&own));
    let args = [m.heap.make("library", &[name]), m.heap.make("except", &[own])];
    let goal = m.heap.make("use_module", &args);
    run_once(m, goal)
}

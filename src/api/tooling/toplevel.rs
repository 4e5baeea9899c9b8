//! Answers a query as the prompt does: bindings, `;` between answers, and a full stop at the end.

use std::time::Duration;

use super::answer::{self, Layout};
use super::session::{conclude, report_syntax_error, run_once, show};
use super::{Ending, Session};
use crate::api::engine::Budget;
use crate::api::goals::read_goal;
use crate::api::marshal::Variables;
use crate::api::{Error, Value, query};
use crate::error::Result;
use crate::load::library;
use crate::machine::{Machine, Outcome, QueryId};
use crate::message::{Level, Messages, Report};
use crate::stream::{Role, StreamId};
use crate::syntax::{self, ClauseScanner, SyntaxError};
use crate::term::{Functor, Term, atoms};

/// How many of a query's answers to show.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pace {
    All,
    /// This many, and then `...` if more may follow.
    AtMost(usize),
    /// As many as the user asks for, key by key.
    Keys,
}

const KEYS: &str = "\n  ; or space  next answer     a  all the rest\
                    \n  . or Enter  stop here       w  write it whole\n";

enum Key {
    Next,
    All,
    Whole,
    Stop,
    Unknown,
}

fn write(m: &mut Machine, text: &str) -> Result<()> {
    m.streams.write(m.streams.role(Role::UserOutput), text)
}

fn start_line(m: &mut Machine) -> Result<()> {
    let column = m.streams.position(m.streams.role(Role::UserOutput)).column;
    if column > 0 { write(m, "\n") } else { Ok(()) }
}

fn read_key(m: &mut Machine, has_listed_keys: bool) -> Result<Key> {
    loop {
        m.streams.flush_all()?;
        return Ok(match m.host.read_key().ok().flatten() {
            Some(';' | ' ' | '\t' | 'n' | 'r') => Key::Next,
            Some('a') => Key::All,
            Some('w') => Key::Whole,
            Some('.' | '\r' | '\n' | 'c' | 'q' | '\x03' | '\x04') | None => Key::Stop,
            Some(_) if !has_listed_keys => Key::Unknown,
            Some(_) => continue,
        });
    }
}

/// Gives `why/1` the query's variable names, and has the tracer show the query's own goals.
fn for_debugger(m: &mut Machine, goal: Term, variables: &Variables) -> Term {
    let own_why = m.heap.functor(goal).and_then(|functor| m.db.local(atoms::USER, functor));
    if let Some([inner]) =
        m.heap.named(goal, "why").filter(|_| !own_why.is_some_and(|id| m.db[id].is_defined()))
    {
        let binding = |(name, &var): (&String, &Term)| {
            let name = m.heap.atom(name);
            m.heap.structure(atoms::EQUALS, &[name, var])
        };
        let names: Vec<Term> = variables.names.iter().zip(&variables.terms).map(binding).collect();
        let names = m.heap.list(&names);
        return m.heap.make("$why", &[inner, names]);
    }
    let starts_tracing = m
        .heap
        .matches(goal, Functor::COMMA)
        .is_some_and(|[first, _]| m.heap.as_name(first) == Some("trace"));
    if starts_tracing || m.is_stepping() { m.heap.make("$step_query", &[goal]) } else { goal }
}

impl Session {
    /// The next query on `user_input`, which the program's own reading shares.
    pub fn read_query(&mut self) -> Option<String> {
        let query = self.take_query();
        // Piped input moves the console's column as if it were echoed, which it is not.
        self.engine.machine.streams.set_column(StreamId::STANDARD_OUTPUT, 0);
        query
    }

    fn take_query(&mut self) -> Option<String> {
        let streams = &mut self.engine.machine.streams;
        let input = streams.role(Role::UserInput);
        let (mut scanner, mut scanned) = (ClauseScanner::default(), 0);
        loop {
            let text = streams.text(input);
            // The scanner takes whole lines: a `.` at the end of a block may not end the query.
            scanned = text[scanned..].rfind('\n').map_or(scanned, |at| scanned + at + 1);
            if let Some(end) = scanner.scan(&text[..scanned]) {
                let line_end = text[end..].find('\n').map_or(end, |at| end + at + 1);
                let end = if super::is_blank(&text[end..line_end]) { line_end } else { end };
                return Some(streams.take(input, end));
            }
            if !streams.fill(input).unwrap_or(false) {
                let text = streams.text(input);
                let end = super::query_end(text).unwrap_or(text.len());
                return Some(streams.take(input, end)).filter(|rest| !super::is_blank(rest));
            }
        }
    }

    /// Runs a query and writes its answers.
    pub fn ask(&mut self, text: &str, pace: Pace) -> Ending {
        let text = text.trim_start_matches('\u{feff}').trim();
        let (goal, variables) = match self.read_typed(text) {
            Ok(read) => read,
            Err(error) => return report_syntax_error(&mut self.engine.machine, text, &error),
        };
        self.forget_terminal_state();
        let m = &mut *self.engine.machine;
        let loads = m.heap.as_pair(goal).is_some() || m.heap.named::<1>(goal, "consult").is_some();
        let checks = loads && self.status.is_some();
        Budget::resume(m, 0, Duration::ZERO);
        let goal = for_debugger(m, goal, &variables);
        let query = query::open(m, goal, &variables);
        let written = self.write_answers(query, &variables, pace);
        let m = &mut *self.engine.machine;
        m.close_query(query);
        self.clear_status();
        let m = &mut *self.engine.machine;
        m.state::<Messages>().query = Some(text.to_owned());
        let ending = written.map(|outcome| conclude(m, outcome));
        m.state::<Messages>().query = None;
        match ending.and_then(|ending| m.streams.flush_all().map(|()| ending)) {
            Ok(Ending::Succeeded) if checks => self.warn_of_undefined_calls(),
            Ok(ending) => ending,
            Err(error) => {
                let error = Error::raised(m, error);
                show(m, &Report::error(error.message()));
                let output = m.streams.role(Role::UserOutput);
                if output.descriptor().is_some() { Ending::Halted(1) } else { Ending::Raised }
            }
        }
    }

    /// Warns of each call, in the user's files, to a predicate that is not defined.
    pub fn warn_of_undefined_calls(&mut self) -> Ending {
        self.call(&Value::atom("$warn_undefined"))
    }

    /// Writes an empty line on `user_output`, as the prompt does between queries.
    pub fn separate(&mut self) {
        let m = &mut *self.engine.machine;
        m.state::<Messages>().needs_gap = false;
        // A broken output ends the session at the next answer.
        let _ = start_line(m).and_then(|()| write(m, "\n")).and_then(|()| m.streams.flush_all());
    }

    /// Reads a query, allowing for what only the prompt accepts.
    fn read_typed(&mut self, text: &str) -> Result<(Term, Variables), Box<SyntaxError>> {
        let m = &mut *self.engine.machine;
        let error = match read_goal(m, text) {
            Ok((goal, variables)) if goal == Term::atom(atoms::END_OF_FILE) => {
                return Ok((m.heap.atom("halt"), variables));
            }
            Ok((goal, variables)) => {
                let pasted = m.heap.named(goal, "?-").map(|[goal]| goal);
                return Ok((pasted.unwrap_or(goal), variables));
            }
            Err(error) => error,
        };
        if let Some(rest) =
            text.strip_prefix("why").filter(|rest| rest.starts_with(syntax::is_layout))
        {
            // Blanks in place of the word keep the offsets of a syntax error.
            let (goal, variables) = self.read_typed(&format!("   {rest}"))?;
            return Ok((self.engine.machine.heap.make("why", &[goal]), variables));
        }
        if error.library != Some("clpfd")
            || import_sparing_own_names(m, "clpfd") != Ending::Succeeded
        {
            return Err(error);
        }
        if self.is_on_terminal() {
            let notice = Report::error("library(clpfd) is now imported");
            show(&mut self.engine.machine, &Report { level: Level::Information, ..notice });
        }
        read_goal(&mut self.engine.machine, text)
    }

    fn write_answers(
        &mut self,
        query: QueryId,
        variables: &Variables,
        mut pace: Pace,
    ) -> Result<Outcome> {
        let names: Vec<&str> = variables.names.iter().map(String::as_str).collect();
        let on_terminal = self.is_on_terminal();
        let columns =
            self.engine.machine.host.terminal_size().map(|(_, columns)| usize::from(columns));
        let width = on_terminal.then(|| columns.filter(|&columns| columns > 0).unwrap_or(80));
        for count in 1.. {
            self.restart_status();
            let outcome = self.engine.machine.next_answer(query);
            let [yes, no] = self.verdicts();
            let m = &mut *self.engine.machine;
            let Outcome::Answer { more } = outcome else {
                if matches!(outcome, Outcome::Failure) {
                    start_line(m)?;
                    write(m, &format!("{no}.\n"))?;
                }
                return Ok(outcome);
            };
            let mut layout = Layout { width, abbreviate: pace == Pace::Keys };
            let mut has_listed_keys = false;
            let key = loop {
                let lay_out = |m: &mut Machine, values: Vec<Term>, goals: Vec<Term>| {
                    answer::lay_out(m, &names, &values, &goals, layout)
                };
                let answer = match query::solution(m, query, lay_out) {
                    Ok(answer) => answer?,
                    Err(outcome) => return Ok(outcome),
                };
                start_line(m)?;
                write(m, if answer.text.is_empty() { yes } else { &answer.text })?;
                if answer.abbreviated {
                    write(m, "\n% abbreviated: w writes it whole")?;
                } else if !more {
                    write(
                        m,
                        if answer.text.ends_with(syntax::is_symbol_char) { " .\n" } else { ".\n" },
                    )?;
                    return Ok(outcome);
                }
                write(m, " ")?;
                match if pace == Pace::Keys { read_key(m, has_listed_keys)? } else { Key::Next } {
                    Key::Whole => layout.abbreviate = false,
                    Key::Unknown => {
                        has_listed_keys = true;
                        write(m, KEYS)?;
                    }
                    key => break key,
                }
            };
            if !more || matches!(key, Key::Stop) {
                return write(m, ".\n").map(|()| outcome);
            }
            write(m, ";\n")?;
            if pace == Pace::AtMost(count) {
                return write(m, "...\n").map(|()| outcome);
            }
            if matches!(key, Key::All) {
                pace = Pace::All;
            }
        }
        Ok(Outcome::Failure)
    }

    fn verdicts(&self) -> [&'static str; 2] {
        if self.coloured {
            ["\x1b[1mtrue\x1b[0m", "\x1b[1;31mfalse\x1b[0m"]
        } else {
            ["true", "false"]
        }
    }
}

/// Imports a library into `user`, but for the predicates that `user` defines itself.
fn import_sparing_own_names(m: &mut Machine, name: &str) -> Ending {
    let mut spared = Vec::new();
    for export in library::EXPORTS.iter().filter(|export| export.library().name == name) {
        let functor = Functor::new(m.heap.atoms.intern(export.name), usize::from(export.arity));
        if m.db.local(atoms::USER, functor).is_some_and(|id| m.db[id].is_defined()) {
            spared.push(m.heap.indicator(functor));
        }
    }
    let (name, spared) = (m.heap.atom(name), m.heap.list(&spared));
    let args = [m.heap.make("library", &[name]), m.heap.make("except", &[spared])];
    let goal = m.heap.make("use_module", &args);
    run_once(m, goal)
}

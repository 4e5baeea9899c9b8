//! Answers a query as the prompt does: bindings, `;` between answers, and a full stop at the end.

use std::time::Duration;

use super::answer::{self, Extent, Layout};
use super::goal::{close_typed, open_typed, report_outcome, report_syntax_error, show};
use super::{Outcome, Session, notices};
use crate::api::limits::Budget;
use crate::api::marshal::Variables;
use crate::api::{Error, query};
use crate::error::Result;
use crate::load;
use crate::machine::{self, Machine, QueryId};
use crate::message::{Messages, Report};
use crate::stream::{ReadStreams, Role};
use crate::syntax;
use crate::term::{Functor, Term, atoms};

/// How many of a query's answers to show.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Paging {
    All,
    /// This many, and then `...` if more may follow.
    AtMost(usize),
    /// As many as the user asks for, key by key.
    Interactive,
    /// The same, but each key is the start of a line that the user enters.
    ByLine,
}

const KEY_HELP: &str = "\n  ; or space  next answer     a  all the rest\
                    \n  . or Enter  stop here       w  write it whole\n";

enum Key {
    Next,
    All,
    Whole,
    Stop,
    Unknown,
}

pub(super) fn trimmed(text: &str) -> &str {
    text.trim_start_matches('\u{feff}').trim()
}

fn write(m: &mut Machine, text: &str) -> Result<()> {
    m.env.streams.write(m.env.streams.role(Role::UserOutput), text)
}

fn start_line(m: &mut Machine) -> Result<()> {
    let column = m.env.streams.position(m.env.streams.role(Role::UserOutput)).column;
    if column > 0 { write(m, "\n") } else { Ok(()) }
}

fn read_key(m: &mut Machine, paging: Paging, has_listed_keys: bool) -> Result<Key> {
    if matches!(paging, Paging::All | Paging::AtMost(_)) {
        return Ok(Key::Next);
    }
    loop {
        m.env.streams.flush_all()?;
        let key = match paging {
            Paging::ByLine => {
                let input = m.env.streams.role(Role::UserInput);
                m.env.streams.first_prompt = Some(String::new());
                m.read_line(input)?.and_then(|line| line.chars().next())
            }
            _ => m.env.host.read_key().ok().flatten(),
        };
        return Ok(match key {
            Some(';' | ' ' | '\t' | 'n' | 'r') => Key::Next,
            Some('a') => Key::All,
            Some('w') => Key::Whole,
            Some('.' | '\r' | '\n' | 'c' | 'q' | '\x03' | '\x04') | None => Key::Stop,
            Some(_) if !has_listed_keys => Key::Unknown,
            Some(_) => continue,
        });
    }
}

/// The goal to run for a query. `why/1` gets the query's variable names, the tracer shows the
/// query's own goals, and otherwise the program's expansion hooks see it first.
pub(super) fn prepare(m: &mut Machine, goal: Term, variables: &Variables) -> Term {
    let own_why = m.heap.functor(goal).and_then(|functor| m.program.db.local(atoms::USER, functor));
    if let Some([inner]) = m
        .heap
        .named(goal, "why")
        .filter(|_| !own_why.is_some_and(|id| m.program.db[id].is_defined()))
    {
        let names = bindings(m, variables);
        return m.heap.make("$why", &[inner, names]);
    }
    let starts_tracing = m
        .heap
        .matches(goal, Functor::COMMA)
        .is_some_and(|[first, _]| m.heap.as_name(first) == Some("trace"));
    if starts_tracing || m.is_observed() {
        return m.heap.make("$step_query", &[goal]);
    }
    let hooks = load::expansion_hooks(m, load::source_module(m), "goal_expansion");
    if hooks.is_empty() && !load::has_clauses(m, "expand_query", 4, 0) {
        return goal;
    }
    let names = bindings(m, variables);
    m.heap.make("$expanded_query", &[goal, names])
}

/// The list of `Name = Variable`.
fn bindings(m: &mut Machine, variables: &Variables) -> Term {
    let binding = |(name, &var): (&String, &Term)| {
        let name = m.heap.atom(name);
        m.heap.structure(atoms::EQUALS, &[name, var])
    };
    let names: Vec<Term> = variables.names.iter().zip(&variables.terms).map(binding).collect();
    m.heap.list(&names)
}

impl Session {
    /// Runs a query and writes its answers.
    pub fn ask(&mut self, text: &str, paging: Paging) -> Outcome {
        let text = trimmed(text);
        let (goal, variables) = match self.parse_query(text) {
            Ok(read) => read,
            Err(error) => return report_syntax_error(&mut self.engine.machine, text, &error),
        };
        self.reclaim_terminal();
        let m = &mut *self.engine.machine;
        let loads = m.heap.as_pair(goal).is_some() || m.heap.named::<1>(goal, "consult").is_some();
        let warns_afterwards = loads && self.terminal.is_some();
        Budget::resume(m, 0, Duration::ZERO);
        let goal = prepare(m, goal, &variables);
        let (query, mut hint) = (open_typed(m, goal, &variables), None);
        let written = self.write_answers(query, &variables, paging, &mut hint);
        close_typed(&mut self.engine.machine, query);
        self.clear_status();
        let m = &mut *self.engine.machine;
        if let Some(hint) = hint.filter(|_| m.env.streams.flush_all().is_ok()) {
            notices::remark(m, hint);
        }
        self.report_ending(text, written, warns_afterwards)
    }

    /// Reports what ended a typed query that has just been closed.
    pub(super) fn report_ending(
        &mut self,
        text: &str,
        written: Result<machine::Outcome>,
        warns_afterwards: bool,
    ) -> Outcome {
        let m = &mut *self.engine.machine;
        m.state::<Messages>().query = Some(text.to_owned());
        let ending = written.map(|outcome| report_outcome(m, outcome));
        m.state::<Messages>().query = None;
        match ending.and_then(|ending| m.env.streams.flush_all().map(|()| ending)) {
            Ok(Outcome::Succeeded) if warns_afterwards => {
                self.set_message_gap(true);
                self.warn_of_undefined_calls()
            }
            Ok(ending) => ending,
            Err(error) => {
                let error = m.reason_for_stop(error);
                if matches!(error.kind(), crate::error::ErrorKind::Abort(_)) {
                    // An answer took so long to lay out that it was interrupted, or met a time limit.
                    let reason = m.error_term(error);
                    let reason = m.heap.store(reason, crate::term::Attributes::Drop);
                    return report_outcome(m, machine::Outcome::Abort(reason));
                }
                let error = Error::raised(m, error);
                show(m, &Report::error(error.message()));
                // Without standard output, no later query could be answered either.
                let output = m.env.streams.role(Role::UserOutput);
                let is_broken = error.kind() != crate::api::ErrorKind::MemoryLimit;
                if is_broken && output.descriptor().is_some() {
                    Outcome::Halted(1)
                } else {
                    Outcome::Raised
                }
            }
        }
    }

    /// Writes an empty line on `user_output`, as the prompt does between queries.
    pub fn write_separator(&mut self) {
        let m = &mut *self.engine.machine;
        m.state::<Messages>().needs_gap = false;
        // If the output is broken, writing the next answer will report it.
        let _ =
            start_line(m).and_then(|()| write(m, "\n")).and_then(|()| m.env.streams.flush_all());
    }

    /// On a terminal, `hint` is set if an answer has variables to label.
    fn write_answers(
        &mut self,
        query: QueryId,
        variables: &Variables,
        mut paging: Paging,
        hint: &mut Option<String>,
    ) -> Result<machine::Outcome> {
        let names: Vec<&str> = variables.names.iter().map(String::as_str).collect();
        let on_terminal = self.terminal.is_some();
        let columns =
            self.engine.machine.env.host.terminal_size().map(|(_, columns)| usize::from(columns));
        let width = on_terminal.then(|| columns.filter(|&columns| columns > 0).unwrap_or(80));
        for count in 1.. {
            self.restart_status();
            let outcome = self.engine.machine.next_answer(query);
            let [yes, no] = self.true_and_false();
            let m = &mut *self.engine.machine;
            let machine::Outcome::Answer { more } = outcome else {
                if matches!(outcome, machine::Outcome::Failure) {
                    start_line(m)?;
                    write(m, &format!("{no}.\n"))?;
                }
                return Ok(outcome);
            };
            let extent = if paging == Paging::Interactive {
                Extent::Abbreviated
            } else {
                Extent::AsFlagSays
            };
            let mut layout = Layout { width, extent };
            let mut has_listed_keys = false;
            let key = loop {
                let lay_out = |m: &mut Machine, values: Vec<Term>, mut goals: Vec<Term>| {
                    if on_terminal && hint.is_none() && !goals.is_empty() {
                        *hint = notices::labeling_hint(&m.heap, &names, &values, &goals);
                    }
                    goals.extend(crate::tabling::is_undefined(m).then(|| m.heap.atom("undefined")));
                    answer::lay_out(m, &names, &values, &goals, layout)
                };
                let answer = match query::solution(m, query, lay_out).flatten() {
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
                match read_key(m, paging, has_listed_keys)? {
                    Key::Whole => layout.extent = Extent::Whole,
                    Key::Unknown => {
                        has_listed_keys = true;
                        write(m, KEY_HELP)?;
                    }
                    key => break key,
                }
            };
            if !more || matches!(key, Key::Stop) {
                return write(m, ".\n").map(|()| outcome);
            }
            // With a line, the terminal has echoed the key.
            write(m, if paging == Paging::ByLine { "" } else { ";\n" })?;
            if paging == Paging::AtMost(count) {
                return write(m, "...\n").map(|()| outcome);
            }
            if matches!(key, Key::All) {
                paging = Paging::All;
            }
        }
        Ok(machine::Outcome::Failure)
    }

    /// The words for success and for failure.
    fn true_and_false(&mut self) -> [&'static str; 2] {
        if self.is_coloured() {
            ["\x1b[1mtrue\x1b[0m", "\x1b[1;31mfalse\x1b[0m"]
        } else {
            ["true", "false"]
        }
    }
}

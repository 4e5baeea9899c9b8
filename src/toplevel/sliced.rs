//! A prompt that is run a slice at a time, for a page that must stay free to do other things.
//!
//! It reads queries, lays out answers and words errors as the terminal's prompt does. But answers
//! are handed to the client, which decides when it wants the next.

use std::time::Duration;

use super::answer::{self, Extent, Layout};
use super::goal::{close_typed, note_typed, report_syntax_error, show};
use super::query::{prepare, trimmed};
use super::{Outcome, Session};
use crate::api::limits::Budget;
use crate::api::marshal::Variables;
use crate::api::{Answer, Engine, Error, Parked, query};
use crate::builtins::Improvements;
use crate::load::TypedQuery;
use crate::machine::{self, Machine, QueryId, State};
use crate::message::{Messages, Report, Style};
use crate::stream::StreamId;
use crate::term::{Term, atoms};

/// The width in which answers are laid out.
const COLUMNS: usize = 72;
/// The most bytes of an answer that is also given as data.
const DATA_BYTES: usize = 4 << 20;

/// A query that has been read, and has not ended.
pub struct Asked {
    pub parked: Parked,
    text: String,
    /// False for a goal that says itself what came of it, such as a load.
    shows_answers: bool,
}

/// What a slice has come to.
pub enum Step {
    Paused(Asked),
    Answer {
        /// Without the `.` or `;` that ends it.
        text: String,
        /// Unless it is cyclic or very large.
        values: Option<Answer>,
        /// The query, if more answers may follow.
        rest: Option<Asked>,
    },
    Ended(Outcome),
}

/// The engine's counters, and how its optimisations stand.
pub struct Progress {
    pub inferences: u64,
    pub nodes: u64,
    pub bytes: usize,
    /// The best values found since the last look.
    pub improvements: Vec<i64>,
    /// The best value and a bound on it, if they have been worked out since the last look.
    pub standing: Option<[i64; 2]>,
}

#[derive(Default)]
struct LatestStanding(Option<[i64; 2]>);

impl State for LatestStanding {}

impl Session {
    /// A session on the engine's own streams, which pass for a terminal's.
    pub fn sliced(mut engine: Engine) -> Session {
        let m = &mut *engine.machine;
        m.state::<Messages>().style = Style::Coloured;
        m.state::<Messages>().colour = true;
        // So `ansi_format/3` colours, and the tracer asks. The client shows when input is awaited.
        for id in [StreamId::STANDARD_INPUT, StreamId::STANDARD_OUTPUT, StreamId::STANDARD_ERROR] {
            m.env.streams.get_mut(id).into_iter().for_each(|stream| stream.is_terminal = true);
        }
        m.env.streams.prompt.clear();
        m.state::<Improvements>().0 = Some(Vec::new());
        let mut check = m.env.poll_hook.take().unwrap_or_else(|| Box::new(Budget::check));
        m.env.poll_hook = Some(Box::new(move |m| {
            if let Some(standing) = m.fd.statistics.standing {
                m.state::<LatestStanding>().0 = Some(standing);
            }
            check(m)
        }));
        Session { engine, terminal: None, transcript: None }
    }

    pub fn engine(&mut self) -> &mut Engine {
        &mut self.engine
    }

    /// Reads a query, or reports why it cannot. After a Turbo Prolog program it is in that dialect.
    pub fn open(&mut self, text: &str) -> Result<Asked, Outcome> {
        let text = trimmed(text);
        self.start_afresh();
        let read = match self.turbo_program() {
            Some(program) => program
                .0
                .query(text)
                .map_err(|fault| Box::new(fault.into()))
                .map(|goal| (goal.build(&mut self.engine.machine.heap, text).term, None)),
            None => self.parse_query(text).map(|(goal, variables)| {
                (prepare(&mut self.engine.machine, goal, &variables), Some(variables))
            }),
        };
        match read {
            Ok((goal, variables)) => Ok(self.open_goal(text, goal, variables)),
            Err(error) => Err(report_syntax_error(&mut self.engine.machine, text, &error)),
        }
    }

    /// The query that loads a file, and then warns of calls to what is not defined.
    pub fn open_load(&mut self, file: &str) -> Asked {
        self.start_afresh();
        let heap = &mut self.engine.machine.heap;
        let file = heap.atom(file);
        let goals = [heap.make("consult", &[file]), heap.atom("$warn_undefined")];
        let goal = heap.structure(atoms::COMMA, &goals);
        self.open_goal("", goal, None)
    }

    fn start_afresh(&mut self) {
        self.engine.cut_abandoned();
        self.set_message_gap(false);
        let m = &mut *self.engine.machine;
        m.env.interrupt.take();
        m.env.streams.set_column(StreamId::STANDARD_OUTPUT, 0);
        Budget::resume(m, 0, Duration::ZERO);
    }

    fn open_goal(&mut self, text: &str, goal: Term, variables: Option<Variables>) -> Asked {
        let (shows_answers, variables) = (variables.is_some(), variables.unwrap_or_default());
        let query = query::open(&mut self.engine.machine, goal, &variables);
        let ticket = self.engine.parked.add(query);
        let parked = Parked { ticket, variables, inferences: 0, time: Duration::ZERO };
        Asked { parked, text: text.to_owned(), shows_answers }
    }

    /// Works towards the next answer, for about this many inferences.
    pub fn advance(&mut self, mut asked: Asked, work: u64) -> Step {
        let query = match self.engine.unpark(&asked.parked) {
            Ok(query) => query,
            Err(error) => return self.refuse(&error),
        };
        let (m, parked) = (&mut *self.engine.machine, &mut asked.parked);
        note_typed(m, query, &parked.variables);
        Budget::resume(m, parked.inferences, parked.time);
        let (inferences, time) = (m.inferences(), Budget::clock(m));
        let outcome = m.next_answer_within(query, work);
        parked.inferences += m.inferences() - inferences;
        parked.time += Budget::clock(m) - time;
        // If the output is broken, the query's ending will report it.
        let _ = m.env.streams.flush_all();
        let ending = match outcome {
            None => return Step::Paused(self.keep(asked, query)),
            Some(machine::Outcome::Answer { more }) if asked.shows_answers => {
                match read_answer(m, query, &parked.variables) {
                    Ok(Ok((text, values))) if more => {
                        return Step::Answer { text, values, rest: Some(self.keep(asked, query)) };
                    }
                    Ok(Ok((text, values))) => {
                        close_typed(m, query);
                        return Step::Answer { text, values, rest: None };
                    }
                    Ok(Err(error)) => Err(error),
                    Err(ending) => Ok(ending),
                }
            }
            Some(ending) => Ok(ending),
        };
        close_typed(m, query);
        // A query that has met a limit must not leave it in the way of its own message.
        Budget::resume(m, 0, Duration::ZERO);
        Step::Ended(self.report_ending(&asked.text, ending, false))
    }

    fn keep(&mut self, mut asked: Asked, query: QueryId) -> Asked {
        self.engine.machine.state::<TypedQuery>().0 = None;
        asked.parked.ticket = self.engine.parked.add(query);
        asked
    }

    fn refuse(&mut self, error: &Error) -> Step {
        show(&mut self.engine.machine, &Report::error(error.message()));
        Step::Ended(Outcome::Raised)
    }

    pub fn take_progress(&mut self) -> Progress {
        let m = &mut *self.engine.machine;
        let usage = m.usage();
        Progress {
            inferences: m.inferences(),
            nodes: m.fd.statistics.nodes,
            bytes: usage.heap_bytes + usage.stack_bytes + usage.trail_bytes + m.fd.bytes(),
            improvements: m
                .state::<Improvements>()
                .0
                .as_mut()
                .map(std::mem::take)
                .unwrap_or_default(),
            standing: m.state::<LatestStanding>().0.take(),
        }
    }
}

type Shown = (String, Option<Answer>);

/// The latest answer as text and as data, unless working that out ends the query.
fn read_answer(
    m: &mut Machine,
    query: QueryId,
    variables: &Variables,
) -> Result<crate::error::Result<Shown>, machine::Outcome> {
    let names: Vec<&str> = variables.names.iter().map(String::as_str).collect();
    let layout = Layout { width: Some(COLUMNS), extent: Extent::Abbreviated };
    let read = |m: &mut Machine, values: Vec<Term>, mut goals: Vec<Term>| {
        // The client walks the data as trees, which sharing can make far larger than their memory.
        let fits = values.iter().all(|&value| m.heap.tree_size(value, DATA_BYTES / 8).is_some());
        let data = || Answer::read(m, &variables.names, (values.clone(), Vec::new()), DATA_BYTES);
        let data = fits.then(data).and_then(Result::ok);
        goals.extend(crate::tabling::is_undefined(m).then(|| m.heap.atom("undefined")));
        let laid_out = answer::lay_out(m, &names, &values, &goals, layout)?;
        Ok(laid_out.map(|it| (if it.text.is_empty() { "true".into() } else { it.text }, data)))
    };
    let shown = query::solution(m, query, read).flatten();
    // The client starts a line for the answer, and another after it.
    m.env.streams.set_column(StreamId::STANDARD_OUTPUT, 0);
    shown
}

//! The wording of errors and warnings: what is wrong, where, and what to try.
//!
//! A message is a Prolog term until it is shown. Only then is it worded, as a [`Report`], and only
//! then are the user's clauses read again to find lines and names, so a correct program pays nothing.

mod backtrace;
mod errors;
mod foreign;
mod lints;
mod loading;
mod misuse;
mod modes;
mod report;
mod source;
mod suggest;
mod terms;
mod unknown;

pub use backtrace::{describe_frame, describe_predicate};
pub use loading::syntax_report;
pub use modes::signature;
pub use report::{Level, Report};
pub use source::{Located, SourceText, short_path};
pub use suggest::{defined_at, slip_distance};
pub use terms::{indicator, name_variables};
pub use unknown::lost_clause_place;

use crate::error::{Error, Result};
use crate::machine::{Machine, State};
use crate::stream::Role;
use crate::term::{AtomMarks, Attributes, Stored, Term};

/// How an engine shows its messages, and how many it has shown.
#[derive(Default)]
pub struct Messages {
    pub style: Style,
    /// The flag `color_term`. Without it, the coloured style is plain.
    pub colour: bool,
    pub errors: usize,
    pub warnings: usize,
    pub on_error: Policy,
    pub on_warning: Policy,
    /// Whether an empty line must part the next error or warning from the previous one.
    pub needs_gap: bool,
    /// The query that was typed, while its error is being shown.
    pub query: Option<String>,
    /// While this is set, errors and warnings are kept here and not shown.
    pub held: Option<Vec<(Report, Stored)>>,
    /// If set, how many more bytes may be held. A message that does not fit ends the query.
    pub room: Option<usize>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Style {
    #[default]
    Plain,
    Coloured,
    /// The first line only, which names no file and so is the same everywhere.
    Title,
}

/// What follows an error or a warning: the values of the flags `on_error` and `on_warning`.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Policy {
    /// Nothing.
    #[default]
    Print,
    /// The process halts with status 1.
    Halt,
    /// A later `halt/0` exits with status 1.
    Status,
}

impl State for Messages {
    fn mark_atoms(&self, marks: &mut AtomMarks) {
        self.held.iter().flatten().for_each(|(_, term)| term.mark_atoms(marks));
    }
}

/// Words any message term, with the place it came from.
pub fn word(m: &mut Machine, level: Level, message: Term) -> Report {
    let message = m.heap.deref(message);
    let worded = loading::word(m, message).or_else(|| lints::word(m, message));
    let mut report = worded.unwrap_or_else(|| errors::word(m, message, "unknown message"));
    report.level = level;
    if matches!(level, Level::Error | Level::Warning) {
        loading::add_position(m, &mut report);
        unknown::note_loss(m, message);
    }
    report
}

/// Writes a report on `user_error`, starting on a fresh line.
pub fn show(m: &mut Machine, report: &Report, message: Term) -> Result<()> {
    let messages = m.program.states.get::<Messages>();
    messages.errors += usize::from(report.level == Level::Error);
    messages.warnings += usize::from(report.level == Level::Warning);
    if let (Some(held), Level::Error | Level::Warning) = (&mut messages.held, report.level) {
        let message = m.exec.heap.store(message, Attributes::Drop);
        if let Some(room) = &mut messages.room {
            let bytes = size_of::<Report>() + report.render(Style::Plain).len() + message.bytes();
            *room = room.checked_sub(bytes).ok_or_else(|| Error::abort("output_limit_exceeded"))?;
        }
        held.push((report.clone(), message));
        return Ok(());
    }
    let is_plain = messages.style == Style::Coloured && !messages.colour;
    let mut text = report.render(if is_plain { Style::Plain } else { messages.style });
    let is_spaced =
        matches!(report.level, Level::Error | Level::Warning) && messages.style != Style::Title;
    if std::mem::replace(&mut messages.needs_gap, is_spaced) && is_spaced {
        text.insert(0, '\n');
    }
    let stream = m.env.streams.role(Role::UserError);
    if m.env.streams.position(stream).column > 0 {
        text.insert(0, '\n');
    }
    m.env.streams.write(stream, &text)?;
    m.env.streams.flush(stream)
}

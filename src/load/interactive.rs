//! `[user]`: a program that is read from the keyboard, each clause only when the one before it is in.

use std::rc::Rc;

use super::{Load, Loader, Pass, Sources, read_options, source_module};
use crate::error::Result;
use crate::machine::Machine;
use crate::stream::{ReadStreams, Role, StreamId};
use crate::syntax::{ClauseScanner, ReadOptions, skip_layout};
use crate::term::Term;

/// Waits for a whole clause on a stream, or for its end. Gives the length of that text.
pub fn next_clause_length(
    m: &mut Machine,
    stream: StreamId,
    options: &ReadOptions,
) -> Result<usize> {
    let mut scanner = ClauseScanner::starting_at(0, options);
    loop {
        if let Some(end) = scanner.scan_prefix(m.env.streams.text(stream)) {
            return Ok(end);
        }
        if !m.fill(stream)? {
            return Ok(m.env.streams.text(stream).len());
        }
    }
}

/// Waits until `user_input` holds a whole clause, or has ended.
pub fn await_clause(m: &mut Machine) -> Result<()> {
    let options = read_options(m, source_module(m));
    next_clause_length(m, m.env.streams.role(Role::UserInput), &options).map(drop)
}

impl Pass<'_> {
    /// The goal that waits for the next clause to be typed, if the loader itself must not.
    pub(super) fn goal_that_waits(&mut self) -> Option<Term> {
        let Load { cursor, ended: false, .. } = self.load()? else { return None };
        let is_due =
            cursor.is_interactive && skip_layout(&cursor.text, cursor.next) == cursor.text.len();
        let m = &mut *self.m;
        if !is_due || !m.can_rest() {
            return None;
        }
        let (stream, options) =
            (m.env.streams.role(Role::UserInput), read_options(m, source_module(m)));
        let end = ClauseScanner::starting_at(0, &options).scan_prefix(m.env.streams.text(stream));
        (end.is_none() && !m.env.streams.is_exhausted(stream)).then(|| m.heap.atom("$await_clause"))
    }

    /// Adds the next clause to a text that is being typed, if all of it has been read.
    pub(super) fn read_interactive_clause(&mut self) -> Result<()> {
        let Some(Load { cursor, ended: false, .. }) = self.load() else { return Ok(()) };
        if !cursor.is_interactive || skip_layout(&cursor.text, cursor.next) < cursor.text.len() {
            return Ok(());
        }
        // An error on the stream ends the text.
        cursor.is_interactive = false;
        let source = cursor.source;
        let m = &mut *self.m;
        let stream = m.env.streams.role(Role::UserInput);
        let options = read_options(m, source_module(m));
        let length = next_clause_length(m, stream, &options)?;
        let clause = m.env.streams.take(stream, length);
        if skip_layout(&clause, 0) == length {
            return m.env.streams.pass_end(stream);
        }
        // Dropping the source's reference lets `make_mut` append without copying the whole text.
        m.state::<Sources>().set_text(source, Rc::default());
        let Some(Load { cursor, .. }) = m.state::<Loader>().loads.last_mut() else { return Ok(()) };
        Rc::make_mut(&mut cursor.text).append(&clause);
        cursor.is_interactive = true;
        let text = cursor.text.clone();
        m.state::<Sources>().set_text(source, text);
        Ok(())
    }
}

//! `[user]`: a program that is read from the keyboard, each clause only when the one before it is in.

use std::rc::Rc;

use super::{Load, Loader, Pass, Sources, read_options, source_module};
use crate::error::Result;
use crate::machine::Machine;
use crate::stream::{ReadStreams, Role, StreamId};
use crate::syntax::{ClauseScanner, ReadOptions, skip_layout};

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

impl Pass<'_> {
    /// Adds the next clause to a text that is being typed, if all of it has been read.
    pub(super) fn take_typed_clause(&mut self) -> Result<()> {
        let Some(Load { reader, ended: false, .. }) = self.load() else { return Ok(()) };
        if !reader.is_typed || skip_layout(&reader.text, reader.next) < reader.text.len() {
            return Ok(());
        }
        // An error on the stream ends the text.
        reader.is_typed = false;
        let source = reader.source;
        let m = &mut *self.m;
        let stream = m.env.streams.role(Role::UserInput);
        let options = read_options(m, source_module(m));
        let length = next_clause_length(m, stream, &options)?;
        let clause = m.env.streams.take(stream, length);
        if skip_layout(&clause, 0) == length {
            return m.env.streams.pass_end(stream);
        }
        // With no other holder, the text grows in place.
        m.state::<Sources>().get_mut(source).text = Rc::default();
        let Some(Load { reader, .. }) = m.state::<Loader>().loads.last_mut() else { return Ok(()) };
        Rc::make_mut(&mut reader.text).append(&clause);
        reader.is_typed = true;
        let text = reader.text.clone();
        m.state::<Sources>().get_mut(source).text = text;
        Ok(())
    }
}

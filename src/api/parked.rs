//! Queries that are set aside while others run.
//!
//! Invariant: open queries nest like a stack, so going on with one first cuts all that are newer.

use std::fmt;
use std::sync::{Arc, Weak};
use std::time::Duration;

use super::limits::Budget;
use super::marshal::Variables;
use super::{Engine, Error, Query, Result, Value};
use crate::machine::QueryId;

/// A query that [`Query::park`] has set aside. It does not borrow its engine.
///
/// If it is dropped, the engine cuts the query when it next starts one.
#[must_use = "a parked query that is dropped is cut"]
pub struct Parked {
    pub(crate) ticket: Arc<()>,
    pub(crate) variables: Variables,
    pub(crate) inferences: u64,
    pub(crate) time: Duration,
}

impl fmt::Debug for Parked {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Parked").finish_non_exhaustive()
    }
}

/// An engine's parked queries, oldest first.
#[derive(Default)]
pub(crate) struct ParkedQueries(Vec<(QueryId, Weak<()>)>);

impl ParkedQueries {
    pub fn add(&mut self, query: QueryId) -> Arc<()> {
        let ticket = Arc::new(());
        self.0.push((query, Arc::downgrade(&ticket)));
        ticket
    }
}

impl Engine {
    /// Goes on with a parked query. Any that were parked after it are cut, and resuming one of
    /// those, or one of another engine, is an error.
    pub fn resume(&mut self, parked: Parked) -> Result<Query<'_>> {
        let query = self.unpark(&parked)?;
        Ok(Query::resumed(self, query, parked))
    }

    pub(crate) fn unpark(&mut self, parked: &Parked) -> Result<QueryId> {
        let is_it = |(_, ticket): &(_, Weak<()>)| ticket.as_ptr() == Arc::as_ptr(&parked.ticket);
        let Some(depth) = self.parked.0.iter().rposition(is_it) else {
            let formal = Value::compound("existence_error", ["query", "parked"].map(Value::atom));
            let title = "the query was cut when an older one went on: queries must nest";
            return Err(Error::iso(formal, title.into()));
        };
        self.cut_parked_from(depth + 1);
        Ok(self.parked.0.remove(depth).0)
    }

    /// Cuts a parked query and runs its cleanups: at once, or when those parked after it are gone.
    pub fn release(&mut self, parked: Parked) {
        drop(parked);
        self.cut_abandoned();
    }

    pub(crate) fn cut_abandoned(&mut self) {
        let newest_held = self.parked.0.iter().rposition(|(_, ticket)| ticket.strong_count() > 0);
        self.cut_parked_from(newest_held.map_or(0, |depth| depth + 1));
    }

    fn cut_parked_from(&mut self, depth: usize) {
        for (query, _) in self.parked.0.drain(depth..).rev() {
            Budget::resume(&mut self.machine, 0, Duration::ZERO);
            self.machine.close_query(query);
            // Only a cleanup can have written, and nobody is left to tell.
            let _ = self.machine.env.streams.flush_all();
        }
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        self.cut_parked_from(0);
    }
}

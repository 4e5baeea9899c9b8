//! Running a goal for the host, one answer at a time. Queries nest like a stack.
//!
//! A query is a choice point, its barrier, that holds the goal and that neither failure nor an
//! exception gets past.

use std::time::Duration;

use super::stack::{ChoiceRef, Field, choice};
use super::{Control, Execution, Machine};
use crate::error::Result;
use crate::term::{Atom, Stored, Term};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct QueryId(ChoiceRef);

#[derive(Debug)]
pub enum Outcome {
    Answer {
        more: bool,
    },
    Failure,
    /// An exception that nothing caught. Load it before the machine runs again.
    Exception(Stored),
    /// An `Error::abort`, with its reason.
    Abort(Stored),
    Halt(i32),
}

const GOAL: Field<ChoiceRef, Term> = choice::term(0);
/// Whether the next answer is found by backtracking, and not by going on.
const STARTED: Field<ChoiceRef, Term> = choice::term(1);
/// The inference limit that held before the query, or `[]`.
const OUTER_LIMIT: Field<ChoiceRef, Term> = choice::term(2);

impl Execution {
    /// Makes a frame and a choice point, so that there always is one of each. It also makes cell 0,
    /// so that the heap is never empty: setting `limit` to 0 must make the next `top > limit` true.
    pub(super) fn push_bottom(&mut self) {
        self.heap.raw_cells().push(Term::NIL);
        self.keep_heap();
        self.then(&[], |_| Ok(Control::Fail));
        self.push_barrier(Term::TRUE, true, Term::NIL);
    }

    fn push_barrier(&mut self, goal: Term, started: bool, outer_limit: Term) {
        self.push_choice(
            self.fixed.barrier,
            &[goal, Term::boolean(started), outer_limit],
            Machine::fail_query,
        );
    }

    fn then_answer(&mut self) {
        let answer: super::Native = |m| {
            let more = m.stack.get(m.stack.choice(), choice::ALTERNATIVE) != m.fixed.barrier;
            m.stop(Outcome::Answer { more })
        };
        self.push_frame(answer, &[], self.fixed.answer);
    }

    pub(super) fn start_goal(&mut self, module: Atom, goal: Term, outer_limit: Term) -> QueryId {
        self.context = module;
        self.push_barrier(goal, false, outer_limit);
        let query = QueryId(self.stack.choice());
        self.then_answer();
        self.then_call(goal);
        query
    }
}

impl Machine {
    fn fail_query(&mut self) -> Result<Control> {
        self.exec.push_barrier(self.exec.args[0], true, self.exec.args[2]);
        self.stop(Outcome::Failure)
    }

    /// Prepares to run `goal`. Whatever is built on the heap from here on goes when it is closed.
    pub fn open_query(&mut self, module: Atom, goal: Term) -> QueryId {
        self.forget_last_call();
        self.program.db.check_goal_for_mutators(&self.exec.heap, goal);
        let limit = i64::try_from(self.inference_limit()).ok().and_then(Term::try_small);
        self.start_goal(module, goal, limit.unwrap_or(Term::NIL))
    }

    /// The goal, with the bindings of the latest answer.
    pub fn query_goal(&self, query: QueryId) -> Term {
        self.heap.deref(self.stack.get(query.0, GOAL))
    }

    /// Later queries must have been closed.
    pub fn next_answer(&mut self, query: QueryId) -> Outcome {
        let started = self.stack.get(query.0, STARTED) == Term::TRUE;
        self.stack.set(query.0, STARTED, Term::TRUE);
        self.run_for_host(if started { self.fixed.fail } else { self.fixed.proceed })
    }

    /// As `next_answer`, but gives `None` at the first safe point after this much work. Either
    /// function then goes on from there.
    pub fn next_answer_within(&mut self, query: QueryId, work: u64) -> Option<Outcome> {
        self.env.limits.pause_at = self.work().saturating_add(work.max(1));
        self.refuel();
        let outcome = self.next_answer(query);
        self.env.limits.pause_at = u64::MAX;
        if !std::mem::take(&mut self.env.limits.has_paused) {
            return Some(outcome);
        }
        self.stack.set(query.0, STARTED, Term::boolean(false));
        None
    }

    /// Has the machine stop before the next goal. All that is live is on the stack by now.
    pub(super) fn pause(&mut self) {
        self.env.limits.pause_at = u64::MAX;
        self.refuel();
        self.then(&[], |m| {
            m.env.limits.has_paused = true;
            m.stop_for_a_while()
        });
    }

    /// Whether waiting is to be done by [`rest`](Self::rest), and not by holding up the thread.
    pub fn can_rest(&self) -> bool {
        self.env.limits.pause_at != u64::MAX && !self.env.host.may_block()
    }

    /// Ends the slice before the next goal, as there is nothing to do for about this long. The host
    /// may go on sooner, so the next step must look again at what it waits for.
    pub fn rest(&mut self, time: Duration) {
        self.env.limits.rest = time;
        self.pause();
        // An exception may yet discard that step, and the slice must end all the same.
        self.env.limits.pause_at = self.work().saturating_add(super::limits::FUEL);
    }

    /// How long the query that has just paused has asked to rest.
    pub fn take_rest(&mut self) -> Duration {
        std::mem::take(&mut self.env.limits.rest)
    }

    /// Cuts the query, runs its cleanups and undoes its bindings.
    pub fn close_query(&mut self, query: QueryId) {
        // A query that was aborted or dropped inside a limited goal has not put the limit back.
        let limit = self.stack.get(query.0, OUTER_LIMIT).as_small();
        self.set_inference_limit(limit.map_or(u64::MAX, |count| count as u64));
        self.cut_to(query.0);
        if !self.events.due.is_empty() {
            self.then_answer();
            self.run_for_host(self.fixed.proceed);
            self.cut_to(query.0);
            self.events.due.clear();
        }
        self.unwind_choice();
    }
}

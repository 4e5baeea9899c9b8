//! Sees each call of the user's predicates start, exit, be redone and fail, for a profile.
//!
//! A call gets a choice point, which sees it fail, and a frame, which sees it exit. If it exits
//! with no choice point of its own left, ours is removed too. Otherwise another is pushed, which
//! sees the redo. So a goal is deterministic exactly when it is without a profile.
//!
//! A last call takes over its caller's frame. The frame then stands for a *chain* of calls that will
//! all exit together, and keeps only how many there are of each predicate. So a loop runs in
//! constant space, and its exits and redos are still counted exactly.

use smallvec::SmallVec;

use super::profile::{PredicateCounts, Profile, Row, row_of};
use crate::code::EntryKind;
use crate::db::PredId;
use crate::error::Result;
use crate::machine::stack::{ChoiceRef, Continuation, FrameRef, Record, choice, frame};
use crate::machine::{Control, Machine, Native, Promise};
use crate::term::{Heap, Term};

/// How far up the stack to look for the running predicate. An exception stays cheap that way.
const MAX_SEARCHED: usize = 200;
/// How many terms a frame has if it is for a predicate that calls itself, and otherwise.
const SHORT: usize = 3;
const LONG: usize = 7;

fn number(term: Term) -> usize {
    term.small_value() as usize
}

/// Calls that exit together.
#[derive(Clone, Copy)]
struct Chain {
    /// The predicate that was called last, and how many of the calls are its own.
    latest: Row,
    count: usize,
    /// A list of `[Row|Count]` for the other predicates, the later called first.
    others: Term,
}

impl Chain {
    fn from_terms(terms: &[Term]) -> Chain {
        Chain { latest: number(terms[0]), count: number(terms[1]), others: terms[2] }
    }

    fn terms(self) -> [Term; 3] {
        [Term::count(self.latest), Term::count(self.count), self.others]
    }

    /// The inverse of `to_list`.
    fn from_list(heap: &Heap, list: Term) -> Option<Chain> {
        let (first, others) = heap.as_pair(list)?;
        let (row, count) = heap.as_pair(first)?;
        Some(Chain::from_terms(&[row, count, others]))
    }

    fn to_list(self, heap: &mut Heap) -> Term {
        let first = heap.pair(Term::count(self.latest), Term::count(self.count));
        heap.pair(first, self.others)
    }

    /// Itself, then itself without its latest predicate, and so on.
    fn tails(self, heap: &Heap) -> impl Iterator<Item = Chain> {
        std::iter::successors(Some(self), |chain| Chain::from_list(heap, chain.others))
    }

    fn with_call_of(self, heap: &mut Heap, row: Row) -> Chain {
        let Some(known) = self.tails(heap).find(|it| it.latest == row) else {
            return Chain { latest: row, count: 1, others: self.to_list(heap) };
        };
        let later: SmallVec<[Chain; 8]> =
            self.tails(heap).take_while(|it| it.latest != row).collect();
        let relink = |others, link: &Chain| Chain { others, ..*link }.to_list(heap);
        let others = later.iter().rev().fold(known.others, relink);
        Chain { latest: row, count: known.count + 1, others }
    }
}

/// What a frame holds.
struct Activation {
    /// The latest choice point when the latest call started.
    mark: Term,
    chain: Chain,
    /// As a list, the earlier calls of the chain that have left choice points under the mark.
    undecided: Term,
    /// The predicate that goes on after the exit.
    caller: Row,
    /// The number in its choice point. It has none if failing would leave the same predicate running.
    serial: Option<Term>,
}

impl Activation {
    fn from_terms(terms: &[Term]) -> Activation {
        let (mark, latest, count) = (terms[0], number(terms[1]), number(terms[2]));
        let (others, undecided, caller, serial) = match terms[SHORT..] {
            [others, undecided, caller, serial] => {
                (others, undecided, number(caller), Some(serial))
            }
            _ => (Term::NIL, Term::NIL, latest, None),
        };
        Activation { mark, chain: Chain { latest, count, others }, undecided, caller, serial }
    }
}

impl Machine {
    /// Counts a call, and goes on with it. The arguments are in registers.
    pub(in crate::machine) fn call_profiled(&mut self, id: PredId) -> Result<Control> {
        let (row, flags) = (row_of(id), self.program.db[id].flags);
        let profile = self.state::<Profile>();
        profile.count_call(row);
        let (running, serial) = (profile.running, Term::count(profile.serial));
        // The call's own inference has been made already, and belongs to the callee.
        self.set_running(row, self.inferences().saturating_sub(1));

        let mut chain = Chain { latest: row, count: 1, others: Term::NIL };
        let (mut undecided, mut caller, mut on_failure) = (Term::NIL, running, running);
        // The check for `det/1` must not see the choice point that undecided calls get at the exit.
        let may_join =
            |it: &Activation| !flags.det || it.mark == self.mark() && it.undecided == Term::NIL;
        if let Some(last) = self.activation_at(self.stack.frame(), self.cp).filter(may_join) {
            self.pop_frame();
            if last.mark != self.mark() {
                undecided = last.chain.to_list(&mut self.exec.heap);
            } else if let Some(resumed) = self.remove_own_choice(&last) {
                (undecided, on_failure) = (last.undecided, resumed);
            }
            (chain, caller) = (last.chain.with_call_of(&mut self.exec.heap, row), last.caller);
        }
        if flags.det && !(flags.tabled || flags.wrapped) {
            self.expect_det(Promise::Property(id));
        }
        let [latest, count, others] = chain.terms();
        if [caller, on_failure] == [row; 2] && [others, undecided] == [Term::NIL; 2] {
            let exit: Native = |m| m.exit_port(SHORT);
            self.exec.push_frame(exit, &[self.exec.mark(), latest, count], self.exec.fixed.counted);
        } else {
            let terms = [serial, Term::count(on_failure)];
            self.exec.push_choice(self.exec.fixed.counted_failure, &terms, Machine::fail_port);
            let exit: Native = |m| m.exit_port(LONG);
            let terms =
                [self.mark(), latest, count, others, undecided, Term::count(caller), serial];
            self.exec.push_frame(exit, &terms, self.exec.fixed.counted);
        }

        if flags.wrapped || flags.tabled {
            let goal = self.goal_in_registers(id);
            let run = if flags.wrapped { self.program.on_wrapped } else { self.program.on_tabled };
            return run(self, id, goal);
        }
        self.refund_inference();
        let entry = std::ptr::from_ref(self.program.db.entry(id, EntryKind::Clauses));
        Ok(self.enter(entry))
    }

    /// What the frame holds, if it is one of ours.
    fn activation_at(&self, at: FrameRef, cp: Continuation) -> Option<Activation> {
        let count = (cp == self.fixed.counted).then(|| self.stack.get(at, frame::COUNT))?;
        let terms: SmallVec<[Term; LONG]> =
            (0..count).map(|n| self.stack.get(at, frame::term(n))).collect();
        matches!(count, SHORT | LONG).then(|| Activation::from_terms(&terms))
    }

    fn is_fail_port(&self, at: ChoiceRef) -> bool {
        self.stack.get(at, choice::ALTERNATIVE) == self.fixed.counted_failure
    }

    /// Removes the latest choice point if it is the activation's, which it is not in a continuation
    /// that `shift/1` has captured. Gives the predicate that would have run after a failure.
    fn remove_own_choice(&mut self, activation: &Activation) -> Option<Row> {
        let at = self.stack.choice();
        if !self.is_fail_port(at) || activation.serial? != self.stack.get(at, choice::term(0)) {
            return None;
        }
        let resumed = number(self.stack.get(at, choice::term(1)));
        self.exec.cut_to(self.exec.stack.get(at, choice::PREVIOUS));
        Some(resumed)
    }

    fn exit_port(&mut self, terms: usize) -> Result<Control> {
        let done = Activation::from_terms(&self.args[..terms]);
        self.count_chain(done.chain, |counts| &mut counts.exits);
        let undecided = if done.mark == self.mark() {
            self.remove_own_choice(&done).and_then(|_| Chain::from_list(&self.heap, done.undecided))
        } else {
            Some(done.chain)
        };
        if let Some(chain) = undecided {
            self.retry(&chain.terms(), Machine::redo_port);
        }
        self.set_running(done.caller, self.inferences());
        Ok(Control::Succeed)
    }

    fn redo_port(&mut self) -> Result<Control> {
        let chain = Chain::from_terms(&self.args);
        self.refund_inference();
        self.count_chain(chain, |counts| &mut counts.redos);
        self.set_running(chain.latest, self.inferences());
        Ok(Control::Fail)
    }

    fn fail_port(&mut self) -> Result<Control> {
        self.refund_inference();
        self.set_running(number(self.args[1]), self.inferences());
        Ok(Control::Fail)
    }

    fn count_chain(&mut self, chain: Chain, port: fn(&mut PredicateCounts) -> &mut u64) {
        if self.program.counting.calls {
            let profile = self.program.states.get::<Profile>();
            for link in chain.tails(&self.exec.heap) {
                *port(profile.counts(link.latest)) += link.count as u64;
            }
        }
    }

    /// Finds out which predicate runs, after an exception or a continuation has gone past ports.
    #[inline]
    pub(in crate::machine) fn note_jump(&mut self) {
        if self.program.counting.calls {
            let frames = self.stack.frames(self.stack.frame(), self.cp).take(MAX_SEARCHED);
            let innermost = frames.filter_map(|(at, cp)| self.activation_at(at, cp)).next();
            self.set_running(innermost.map_or(0, |it| it.chain.latest), self.inferences());
        }
    }

    /// `shift/1` has left the calls above this frame. Those with no alternative cannot fail any more.
    #[inline]
    pub(in crate::machine) fn note_shift(&mut self, reset: FrameRef) {
        while self.program.counting.calls
            && self.stack.choice().position() > reset.position()
            && self.is_fail_port(self.stack.choice())
        {
            self.exec.cut_to(self.exec.stack.get(self.exec.stack.choice(), choice::PREVIOUS));
        }
        self.note_jump();
    }
}

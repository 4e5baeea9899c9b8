//! Delimited continuations: the frames up to a `reset/3`, copied into a term and pushed again later.
//!
//! A frame becomes `'$frame'(Kind, Module, Terms…)`. `Kind` indexes a table of the places that
//! frames were captured at, so a forged term cannot name an address, and the code there is kept.
//! A cut in a resumed frame goes back no further than the call that resumed it.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::stack::{frame, site_before};
use super::{Control, Machine};
use crate::code::Code;
use crate::error::{Error, Result};
use crate::term::{Tag, Term};

/// Each frame's continuation, what it runs if the machine pushed it, and where its terms are marks.
#[derive(Default)]
pub(super) struct Resumables(IndexSet<Resumable, FxBuildHasher>);

#[derive(PartialEq, Eq, Hash, Clone)]
struct Resumable {
    cp: u64,
    run: u64,
    is_mark: SmallVec<[bool; 16]>,
}

impl Machine {
    /// Has what this built-in goes on with run as the goal of `reset/3`.
    pub fn push_reset(&mut self, ball: Term, continuation: Term) {
        self.exec.push_frame(
            Machine::exit_reset as super::Native as usize as u64,
            &[ball, continuation],
            self.exec.fixed.reset,
        );
    }

    fn exit_reset(&mut self) -> Result<Control> {
        self.exec.unify(self.exec.args[1], Term::small(0)).map(Control::from)
    }

    /// Returns from the nearest `reset/3` whose ball unifies. None if there is no such one.
    pub fn shift(&mut self, ball: Term) -> Option<Control> {
        let (mut at, mut cp) = (self.stack.frame(), self.cp);
        let mut frames = Vec::new();
        loop {
            if cp == self.fixed.reset {
                let wanted = self.stack.term(at, frame::TERMS);
                if self.tentatively(|m| m.unify_unchecked(wanted, ball)) {
                    break;
                }
            }
            if at == 0 || cp == self.fixed.answer || cp == self.fixed.abandoned {
                return None;
            }
            frames.push(self.capture(at, cp));
            (at, cp) = (self.stack.follow(at, frame::LINK), self.stack.code(at, frame::CP));
        }
        let [wanted, continuation] = [0, 1].map(|n| self.stack.term(at, frame::TERMS + n));
        self.stack.e = self.stack.pointer(at);
        self.pop_frame();
        let list = self.heap.list(&frames);
        let goal = self.heap.make("call_continuation", &[list]);
        Some(
            (self.unify_unchecked(wanted, ball) && self.unify_unchecked(continuation, goal)).into(),
        )
    }

    fn capture(&mut self, at: usize, cp: Code) -> Term {
        let native = site_before(cp).native;
        let run = if native { self.stack.get(at, frame::RUN) } else { 0 };
        let mut terms = SmallVec::<[Term; 16]>::from_slice(&[Term::NIL; 2]);
        terms.extend(self.stack.live_fields(at, cp).map(|field| self.stack.term(at, field)));
        let is_mark = terms[2..].iter().map(|term| term.is(Tag::Header)).collect();
        terms.iter_mut().filter(|term| term.is(Tag::Header)).for_each(|mark| *mark = Term::NIL);
        let (kind, is_new) =
            self.program.resumables.0.insert_full(Resumable { cp: cp.word(), run, is_mark });
        let code = if cp == self.fixed.resume { Code::from_word(run) } else { cp };
        if is_new && let Some((id, _)) = self.program.programs.locate(code) {
            self.program.programs.get(id).captured = true;
        }
        terms[0] = Term::count(kind);
        if native {
            terms[1] = self.stack.term(at, frame::MODULE);
        }
        self.heap.make("$frame", &terms)
    }

    /// Has the captured frames, innermost first, run when this built-in succeeds.
    pub fn push_continuation(&mut self, frames: &[Term]) -> Result<()> {
        let mut inner: Option<Resumable> = None;
        let mut checked = SmallVec::<[Resumable; 4]>::new();
        for &captured in frames {
            let kind =
                self.heap.args(captured).first().and_then(|&kind| self.heap.deref(kind).as_small());
            let known = kind.and_then(|kind| self.program.resumables.0.get_index(kind as usize));
            // Registers saved in the middle of a clause go only with that clause's frame.
            let own_frame =
                inner.take().filter(|inner| self.needs_frame(inner)).map(|inner| inner.run);
            let fits = |known: &&Resumable| {
                known.is_mark.len() + 2 == self.heap.args(captured).len()
                    && own_frame.is_none_or(|cp| cp == known.cp)
            };
            inner = Some(
                known
                    .filter(fits)
                    .ok_or_else(|| Error::expected("continuation", captured))?
                    .clone(),
            );
            checked.extend(inner.clone());
        }
        if let Some(&last) =
            frames.last().filter(|_| inner.is_some_and(|inner| self.needs_frame(&inner)))
        {
            return Err(Error::type_error("continuation", last));
        }
        frames
            .iter()
            .zip(checked)
            .rev()
            .for_each(|(&captured, kind)| self.push_captured(captured, &kind));
        Ok(())
    }

    fn needs_frame(&self, kind: &Resumable) -> bool {
        kind.cp == self.fixed.resume.word()
            && site_before(Code::from_word(kind.run)).frame.is_some()
    }

    fn push_captured(&mut self, captured: Term, kind: &Resumable) {
        let (cp, mark) = (Code::from_word(kind.cp), self.mark());
        let saved = self.heap.args(captured)[2..].iter().zip(&kind.is_mark);
        let terms: SmallVec<[Term; 16]> =
            saved.map(|(&term, &is_mark)| if is_mark { mark } else { term }).collect();
        let site = site_before(cp);
        let Some(slots) = site.frame else {
            self.context = self.heap.arg(captured, 1).as_atom().unwrap_or(self.context);
            return self.push_frame(kind.run, &terms, cp);
        };
        let at = self.stack.make_room(frame::SLOTS - 1 + slots as usize);
        self.exec.stack.set(at, frame::LINK, (at - self.exec.stack.frame()) as u64 * 8);
        self.exec.stack.set(at, frame::CP, self.exec.cp.word());
        site.slots.iter().zip(terms).for_each(|(&slot, term)| {
            self.stack.set(at, frame::SLOTS + slot as usize, term.bits())
        });
        (self.stack.e, self.cp) = (self.stack.pointer(at), cp);
    }
}

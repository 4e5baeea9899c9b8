//! Delimited continuations: the frames up to a `reset/3`, copied into a term and pushed again later.
//!
//! A frame becomes `'$frame'(Kind, Module, Terms…)`. `Kind` is a blob that stands for the place
//! where the frame was captured, so a forged term cannot name an address. The code there is kept
//! while the blob lives.
//! A cut in a resumed frame goes back no further than the call that resumed it.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::stack::{Continuation, FrameRef, frame};
use super::{Control, Execution, Machine};
use crate::code::Code;
use crate::error::{Error, Result};
use crate::term::{Atom, Tag, Term};

/// Each frame's continuation, what it runs if the machine pushed it, and where its terms are marks.
#[derive(Default)]
pub(super) struct Resumables(FxHashMap<Resumable, Atom>);

impl Resumables {
    /// What the captured frames with this continuation run.
    pub fn actions(&self, cp: Continuation) -> impl Iterator<Item = u64> {
        self.0.keys().filter(move |place| place.cp == cp).map(|place| place.action)
    }

    /// Forgets the places whose blobs are dead, and gives the blob and the code of each other one.
    pub fn sweep(&mut self, is_live: impl Fn(Atom) -> bool) -> impl Iterator<Item = (Atom, Code)> {
        self.0.retain(|_, blob| is_live(*blob));
        self.0.iter().map(|(place, &blob)| (blob, place.resumes.unwrap_or(place.cp).code()))
    }
}

#[derive(PartialEq, Eq, Hash, Clone)]
struct Resumable {
    cp: Continuation,
    action: u64,
    /// For registers saved in the middle of a clause, where that clause goes on.
    resumes: Option<Continuation>,
    is_mark: SmallVec<[bool; 16]>,
}

impl Resumable {
    /// For registers saved in the middle of a clause that has a frame: that frame's continuation.
    fn own_frame(&self) -> Option<Continuation> {
        self.resumes.filter(|resume| resume.site().frame.is_some())
    }
}

/// Stands as the module of a frame that `shift/1` cannot pass. No program can name it.
const SEALED: Atom = crate::term::atoms::DICT;

impl Machine {
    /// As `then`, for a step that must run just once, such as one that unlocks a mutex. No
    /// continuation can take it in.
    pub fn then_sealed(&mut self, terms: &[Term], step: super::Native) {
        let context = std::mem::replace(&mut self.context, SEALED);
        self.then(terms, step);
        self.context = context;
    }

    /// Has what this built-in goes on with run as the goal of `reset/3`.
    pub fn push_reset(&mut self, ball: Term, continuation: Term) {
        self.exec.push_frame(
            Machine::exit_reset as super::Native,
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
                let wanted = self.stack.get(at, frame::term(0));
                if self.would_unify(wanted, ball) {
                    break;
                }
            }
            if at == FrameRef::default() || cp == self.fixed.answer || cp == self.fixed.abandoned {
                return None;
            }
            if cp == self.fixed.then && self.stack.get(at, frame::MODULE) == SEALED {
                return None;
            }
            frames.push(self.capture(at, cp));
            (at, cp) = (self.stack.get(at, frame::PARENT), self.stack.get(at, frame::CP));
        }
        let [wanted, continuation] = [0, 1].map(|n| self.stack.get(at, frame::term(n)));
        self.stack.set_frame(at);
        self.pop_frame();
        self.note_shift(at);
        let list = self.heap.list(&frames);
        let goal = self.heap.make("call_continuation", &[list]);
        Some(
            (self.unify_unchecked(wanted, ball) && self.unify_unchecked(continuation, goal)).into(),
        )
    }

    fn capture(&mut self, at: FrameRef, cp: Continuation) -> Term {
        let native = cp.site().native;
        let action = if native { self.stack.get(at, frame::ACTION) } else { 0 };
        let resumes = (cp == self.fixed.resume).then(|| self.stack.get(at, frame::RESUME));
        let mut terms = SmallVec::<[Term; 16]>::from_slice(&[Term::NIL; 2]);
        terms.extend(self.stack.live_fields(at, cp).map(|field| self.stack.get(at, field)));
        let is_mark = terms[2..].iter().map(|term| term.is(Tag::Header)).collect();
        terms.iter_mut().filter(|term| term.is(Tag::Header)).for_each(|mark| *mark = Term::NIL);
        let resumable = Resumable { cp, action, resumes, is_mark };
        let kind = self.program.resumables.0.entry(resumable).or_insert_with_key(|place| {
            self.exec.heap.atoms.new_blob("code", Rc::new(place.clone()))
        });
        terms[0] = (*kind).into();
        if native {
            terms[1] = self.stack.get(at, frame::MODULE).into();
        }
        self.heap.make("$frame", &terms)
    }

    /// Has the captured frames, innermost first, run when this built-in succeeds.
    pub fn push_continuation(&mut self, frames: &[Term]) -> Result<()> {
        let mut inner: Option<Rc<Resumable>> = None;
        let mut checked = SmallVec::<[Rc<Resumable>; 4]>::new();
        for &captured in frames {
            let kind =
                self.heap.args(captured).first().and_then(|&kind| self.heap.deref(kind).as_atom());
            let known = kind.and_then(|kind| self.heap.atoms.blob::<Resumable>(kind));
            // Registers saved in the middle of a clause go only with that clause's frame.
            let own_frame = inner.take().and_then(|inner| inner.own_frame());
            let fits = |known: &Rc<Resumable>| {
                known.is_mark.len() + 2 == self.heap.args(captured).len()
                    && own_frame.is_none_or(|cp| cp == known.cp)
            };
            inner =
                Some(known.filter(fits).ok_or_else(|| Error::expected("continuation", captured))?);
            checked.extend(inner.clone());
        }
        if let Some(&last) =
            frames.last().filter(|_| inner.is_some_and(|inner| inner.own_frame().is_some()))
        {
            return Err(Error::type_error("continuation", last));
        }
        frames
            .iter()
            .zip(checked)
            .rev()
            .for_each(|(&captured, kind)| self.push_captured(captured, &kind));
        self.note_jump();
        Ok(())
    }

    fn push_captured(&mut self, captured: Term, kind: &Resumable) {
        let (cp, mark) = (kind.cp, self.mark());
        let saved = self.heap.args(captured)[2..].iter().zip(&kind.is_mark);
        let terms: SmallVec<[Term; 16]> =
            saved.map(|(&term, &is_mark)| if is_mark { mark } else { term }).collect();
        let site = cp.site();
        let Some(slots) = site.frame else {
            self.context = self.heap.arg(captured, 1).as_atom().unwrap_or(self.context);
            return self.push_frame(kind.action, &terms, cp);
        };
        let Execution { stack, cp: current, .. } = &mut self.exec;
        let at = stack.push_frame(frame::FIXED_WORDS + usize::from(slots));
        stack.set(at, frame::CP, std::mem::replace(current, cp));
        site.slots
            .iter()
            .zip(terms)
            .for_each(|(&slot, term)| stack.set(at, frame::slot(slot.into()), term));
    }
}

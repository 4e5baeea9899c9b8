//! When native code is made, made anew and dropped.
//!
//! It is looked after at polls, and by the work done, not by the clock, so a run repeats. The
//! figures here keep translating to a small share of that work.

use std::rc::Rc;

use super::handlers::{entry_at, is_any_handler, layout};
use super::stack::frame;
use super::{Machine, Program};
use crate::code::{Address, Block, Code, Entry, Instruction, Operand, REGISTERS, Tripwire};
use crate::db::PredId;
use crate::jit::{self, Image, Profile, behind_gate};

/// A shorter run is over before native code would have paid for itself.
const WARM_UP: u64 = 20_000;
const SAMPLE_PERIOD: u64 = 4096;
/// How often native code must leave for a place, or take a slow path, before that is translated.
const THRESHOLD: u8 = 60;
/// The work that must pass, for each instruction of an image, before it is made anew.
const RENEWAL: u64 = 4000;
/// The same, before translating starts again after an image had to be dropped. A few changes are
/// usual, as libraries are autoloaded, so it doubles each time, up to the most.
const FIRST_RECOVERY: u64 = 4;
const MOST_RECOVERY: u64 = 256;
/// For this much work, one instruction may be translated on a guess, until the image has the most.
const GUESSING: u64 = 300;
const MOST_GUESSED: u64 = 4000;
/// An image may take this part of the program's budget.
const BUDGET_SHARE: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub enum Mode {
    Off,
    #[default]
    Hot,
    /// For tests: everything is translated when it is first reached.
    Eager,
}

pub(super) struct Tier {
    mode: Mode,
    image: Option<Image>,
    /// Dropped images that may yet be returned to.
    retired: Vec<Image>,
    /// How many runs of native code are under way. Their code must not be freed.
    depth: usize,
    pub profile: Profile,
    /// The amounts of work at which the next sample is due, and at which the image was started.
    next_sample: u64,
    started_at: u64,
    /// The size of the last image that was dropped, until that has been paid for.
    debt: u64,
    recovery: u64,
}

impl Tier {
    pub fn new(mode: Mode) -> Tier {
        let profile = Profile::new(if mode == Mode::Eager { 1 } else { THRESHOLD });
        let (image, retired, depth, started_at, debt) = Default::default();
        let (next_sample, recovery) = (WARM_UP, FIRST_RECOVERY);
        Tier { mode, image, retired, depth, profile, next_sample, started_at, debt, recovery }
    }

    #[inline(always)]
    pub fn has_gates(&self) -> bool {
        self.image.is_some()
    }

    pub fn bytes(&self) -> usize {
        self.image.iter().chain(&self.retired).map(Image::bytes).sum()
    }

    pub fn note_expanded(&mut self, stub: Code, code: Code) {
        self.image.iter_mut().for_each(|image| image.note_expanded(stub, code));
    }

    /// The image's entrance and tripwire, unless it is out of date. Then it is dropped.
    #[inline]
    pub fn enter(&mut self) -> Option<(u64, Tripwire)> {
        self.drop_if_tripped();
        let image = self.image.as_ref()?;
        self.depth += 1;
        Some((image.entrance(), image.tripwire().clone()))
    }

    #[inline]
    pub fn leave(&mut self) {
        self.depth -= 1;
        if self.depth == 0 && !self.retired.is_empty() {
            self.retired.clear();
        }
    }

    #[inline]
    fn drop_if_tripped(&mut self) {
        if self.image.as_ref().is_some_and(|image| image.tripwire().is_tripped()) {
            self.debt = self.drop_image() as u64;
            if self.mode == Mode::Eager {
                self.profile = Profile::new(1);
            }
        }
    }

    /// Gives its size.
    #[cold]
    fn drop_image(&mut self) -> usize {
        let Some(mut image) = self.image.take() else { return 0 };
        image.close_gates();
        let size = image.size();
        self.retired.extend((self.depth > 0).then_some(image));
        size
    }
}

/// The program, with the address that `jit::Program` needs beside it.
struct Source<'a>(&'a Program, Code);

impl jit::Program for Source<'_> {
    fn block_at(&self, code: Code) -> Option<(Rc<Block>, usize)> {
        let program = self.0;
        if program.fixed_block.contains(code) {
            return Some((program.fixed_block.clone(), REGISTERS));
        }
        let compiled = program.code.block_at(code);
        let compiled = compiled.map(|(block, id)| (block, program.db[id].functor.arity()));
        compiled.or_else(|| Some((program.code.trampoline_at(code)?, REGISTERS)))
    }

    fn entry(&self, address: Address) -> Option<&Entry> {
        entry_at(address)
    }

    fn is_settled(&self, entry: &Entry) -> bool {
        !(entry.is_fickle.get() || self.0.db[PredId(entry.predicate)].flags.dynamic)
    }

    fn fail(&self) -> Code {
        self.1
    }
}

impl Machine {
    /// Whether hot code is translated, where that is possible.
    pub fn set_native(&mut self, is_on: bool) {
        self.tier.drop_image();
        self.tier.mode = if is_on { self.program.switches.native } else { Mode::Off };
    }

    /// Called at each poll, when all that is live is on the stack.
    pub(super) fn tend_native_code(&mut self) {
        let work = self.work();
        if !cfg!(native_tier) || self.tier.mode != Mode::Hot || work < self.tier.next_sample {
            return;
        }
        self.tier.drop_if_tripped();
        self.tier.next_sample = work + SAMPLE_PERIOD + self.tier.recovery * self.tier.debt;
        if std::mem::take(&mut self.tier.debt) > 0 {
            self.tier.recovery = (2 * self.tier.recovery).min(MOST_RECOVERY);
            return;
        }
        self.sample();
        let size = self.tier.image.as_ref().map_or(0, Image::size) as u64;
        let is_due = self.tier.profile.news > 0 && work - self.tier.started_at > RENEWAL * size;
        let source = Source(&self.program, self.exec.fixed.fail);
        let is_stale = self.tier.image.as_mut().is_some_and(|image| image.is_mostly_dead(&source));
        self.translate(is_due || is_stale);
    }

    /// Takes where the machine is about to go, and where that returns to, for hot.
    fn sample(&mut self) {
        let is_calling = self.cp == self.fixed.resume_call;
        let callee = is_calling.then(|| self.stack.get(self.stack.frame(), frame::CALLEE));
        let callee = callee.and_then(|entry| entry_at(Address::of(entry)));
        let start = callee.map(|entry| entry.by_tag[self.x[0].tag() as usize].get());
        let mut returns = self.stack.frames(self.stack.frame(), self.cp).take(2).map(|(_, cp)| cp);
        let after = returns.find(|cp| !cp.site().native).map(|cp| cp.code());
        drop(returns);
        for code in start.into_iter().chain(after) {
            if !self.tier.image.as_ref().is_some_and(|image| image.has_gate(code)) {
                self.note_hot(code);
            }
        }
    }

    fn note_hot(&mut self, code: Code) {
        if jit::Program::block_at(&Source(&self.program, self.fixed.fail), code).is_some() {
            self.tier.profile.note_hot(code);
        }
    }

    /// Native code has left for the interpreter.
    #[inline]
    pub(super) fn note_exit(&mut self, code: Code) {
        if self.tier.profile.count(code.word()) {
            self.note_hot(code);
            self.translate_if_eager();
        }
    }

    /// The code has just been compiled, and is about to run.
    pub(super) fn note_new_code(&mut self, code: Code) {
        if self.tier.mode == Mode::Eager {
            self.tier.drop_if_tripped();
            self.note_hot(code);
            self.translate_if_eager();
        }
    }

    /// Native code has often had the interpreter run this instruction, which it is about to again.
    pub(super) fn note_often_slow(&mut self, code: Code, mut instruction: Instruction) {
        let mut has_floats = false;
        instruction.operands(&mut |operand, _| {
            if let Operand::In(register) = operand
                && let Some(term) = Some(self.x[usize::from(*register)])
                && !term.is(crate::term::Tag::Header)
            {
                has_floats |= self.heap.as_float(self.heap.deref(term)).is_some();
            }
        });
        self.tier.profile.note_slow(code, has_floats);
    }

    fn translate_if_eager(&mut self) {
        if cfg!(native_tier) && self.tier.mode == Mode::Eager {
            self.translate(self.tier.profile.news > 2 + self.tier.profile.places().count() / 2);
        }
    }

    /// Translates the hot code that is waiting, or all of it anew.
    fn translate(&mut self, anew: bool) {
        let (work, budget) = (self.work(), self.program_limit() / BUDGET_SHARE);
        let (tier, source) = (&mut self.tier, Source(&self.program, self.exec.fixed.fail));
        let mut seeds = std::mem::take(&mut tier.profile.waiting);
        if anew {
            tier.drop_image();
            tier.profile.retain(|code| jit::Program::block_at(&source, code).is_some());
            seeds = tier.profile.places().collect();
        }
        if seeds.is_empty() {
            return;
        }
        if tier.image.is_none() {
            (tier.started_at, tier.profile.news) = (work, 0);
            // A gate is told from a handler by its address.
            tier.image = Image::new().filter(|_| !is_any_handler(|it| behind_gate(it).is_some()));
        }
        let Some(image) = &mut tier.image else { return tier.mode = Mode::Off };
        let (is_first, size) = (image.size() == 0, image.size() as u64);
        tier.profile.allowance = (work / GUESSING).min(MOST_GUESSED).saturating_sub(size) as usize;
        let is_usable = image.extend(seeds.into_iter(), &source, &layout(), &tier.profile);
        if !is_usable || image.bytes() > budget {
            tier.debt = 10 * tier.drop_image() as u64;
            tier.profile = Tier::new(tier.mode).profile;
            if is_first && !is_usable {
                tier.mode = Mode::Off;
            }
        }
    }

    /// The native code that starts at those of these instructions that are hot, as text.
    pub(super) fn native_listing(&self, blocks: &[Rc<Block>]) -> String {
        if !cfg!(native_tier) {
            return String::new();
        }
        let is_own = |code: &Code| blocks.iter().any(|block| block.contains(*code));
        let seeds: Vec<Code> = self.tier.profile.places().filter(is_own).collect();
        jit::listing(&seeds, &Source(&self.program, self.fixed.fail), &layout(), &self.tier.profile)
    }
}

//! Ends a walk over cyclic or heavily shared terms, at almost no cost to other walks.
//!
//! A walker asks before entering each compound. After a long stretch, one compound in every
//! `STRIDE` is remembered, so the walk is at most that many times longer than the term is large.

use rustc_hash::FxHashSet;

use super::Term;

const FREE_STEPS: usize = 1 << 14;
const STRIDE: usize = 61;

#[derive(Default)]
pub struct Revisits {
    steps: usize,
    seen: Option<FxHashSet<(Term, Term)>>,
}

impl Revisits {
    /// True only if this pair was entered before, so that the walker may skip it.
    #[inline(always)]
    pub fn again(&mut self, left: Term, right: Term) -> bool {
        if self.steps < FREE_STEPS {
            self.steps += 1;
            return false;
        }
        self.look_up(left, right)
    }

    #[inline(never)]
    fn look_up(&mut self, left: Term, right: Term) -> bool {
        let seen = self.seen.get_or_insert_default();
        if seen.contains(&(left, right)) {
            return true;
        }
        self.steps += 1;
        if self.steps.is_multiple_of(STRIDE) {
            seen.insert((left, right));
        }
        false
    }
}

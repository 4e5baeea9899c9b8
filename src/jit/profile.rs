//! Which code is hot. Nothing is counted while the interpreter runs: the machine samples where it is
//! now and then, and native code counts each place at which it has to leave or to ask for help.

use rustc_hash::FxHashSet;

use crate::code::Code;

const COUNTERS: usize = 1 << 12;

pub struct Profile {
    /// How often something must happen to count as usual.
    threshold: u8,
    /// Places share counters, which can only make one seem hot too early.
    counters: Vec<u8>,
    /// The hot places, in the order in which they were found.
    places: indexmap::IndexSet<Code, rustc_hash::FxBuildHasher>,
    /// The hot places that have no gate yet.
    pub waiting: Vec<Code>,
    often_slow: FxHashSet<Code>,
    with_floats: FxHashSet<Code>,
    /// How much has been learnt since all was last translated.
    pub news: usize,
    /// Until a batch has this many instructions, it also takes code that may not be hot.
    pub allowance: usize,
}

impl Profile {
    pub fn new(threshold: u8) -> Profile {
        let (counters, places, waiting, often_slow, with_floats, news) = Default::default();
        Profile {
            threshold,
            counters,
            places,
            waiting,
            often_slow,
            with_floats,
            news,
            allowance: 0,
        }
    }

    /// Counts an event. Whether it has now happened often.
    #[inline]
    pub fn count(&mut self, event: u64) -> bool {
        self.counters.resize(COUNTERS, 0);
        let counter = &mut self.counters[crate::code::table_slot(event, 52)];
        *counter = if *counter + 1 < self.threshold { *counter + 1 } else { 0 };
        *counter == 0
    }

    pub fn note_hot(&mut self, code: Code) {
        self.news += usize::from(self.places.insert(code));
        if !self.waiting.contains(&code) {
            self.waiting.push(code);
        }
    }

    pub fn note_slow(&mut self, code: Code, has_floats: bool) {
        self.news += usize::from(self.often_slow.insert(code));
        self.news += usize::from(has_floats && self.with_floats.insert(code));
    }

    pub fn places(&self) -> impl Iterator<Item = Code> {
        self.places.iter().copied()
    }

    /// Forgets the places in code that has been freed.
    pub fn retain(&mut self, exists: impl Fn(Code) -> bool) {
        self.places.retain(|&code| exists(code));
        self.often_slow.retain(|&code| exists(code));
        self.with_floats.retain(|&code| exists(code));
    }

    pub(super) fn is_hot(&self, code: Code) -> bool {
        self.places.contains(&code)
    }

    pub(super) fn is_often_slow(&self, code: Code) -> bool {
        self.often_slow.contains(&code)
    }

    pub(super) fn has_floats(&self, code: Code) -> bool {
        self.with_floats.contains(&code)
    }
}

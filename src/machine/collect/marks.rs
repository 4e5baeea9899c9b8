//! Marking live cells in a bitmap, which then also says where each one moves.

use crate::term::{Functor, Tag, Term};

pub struct Bits(Vec<u64>);

impl Bits {
    pub fn new(count: usize) -> Bits {
        Bits(vec![0; count / 64 + 1])
    }

    #[inline(always)]
    pub fn has(&self, at: usize) -> bool {
        self.0[at / 64] >> (at % 64) & 1 != 0
    }

    /// True if it was not set before.
    #[inline(always)]
    pub fn set(&mut self, at: usize) -> bool {
        let (word, bit) = (&mut self.0[at / 64], 1 << (at % 64));
        std::mem::replace(word, *word | bit) & bit == 0
    }

    #[inline]
    pub fn ones(&self) -> impl Iterator<Item = usize> + '_ {
        self.0.iter().enumerate().flat_map(|(n, &word)| {
            let mut rest = word;
            std::iter::from_fn(move || {
                let bit = (rest != 0).then(|| rest.trailing_zeros() as usize)?;
                rest &= rest - 1;
                Some(n * 64 + bit)
            })
        })
    }
}

/// The live cells from `from` up.
pub struct Marks {
    from: usize,
    live: Bits,
    pending: Vec<Term>,
}

impl Marks {
    pub fn new(from: usize, top: usize) -> Marks {
        Marks { from, live: Bits::new(top - from), pending: Vec::new() }
    }

    #[inline(always)]
    fn is_young(&self, term: Term) -> bool {
        term.is_pointer() && term.index() >= self.from
    }

    pub fn is_live(&self, index: usize) -> bool {
        index < self.from || self.live.has(index - self.from)
    }

    /// Marks all that the term leads to.
    #[inline(always)]
    pub fn trace(&mut self, cells: &[Term], term: Term) {
        if self.is_young(term) {
            self.trace_young(cells, term);
        }
    }

    fn trace_young(&mut self, cells: &[Term], root: Term) {
        let mut next = Some(root);
        while let Some(term) = next.take().or_else(|| self.pending.pop()) {
            let at = term.index();
            let places = match term.tag() {
                Tag::Ref => at..at + 1,
                Tag::Attributed | Tag::Pair => at..at + 2,
                _ if !self.live.set(at - self.from) => continue,
                Tag::Struct => at + 1..at + 1 + Functor::from_header(cells[at]).arity(),
                _ => {
                    let raw = cells[at].raw_cells().unwrap_or(0);
                    (at + 1..=at + raw).for_each(|cell| _ = self.live.set(cell - self.from));
                    continue;
                }
            };
            // The first argument is followed first, so a list's spine does not pile up.
            for place in places.rev() {
                let cell = cells[place];
                if self.live.set(place - self.from)
                    && self.is_young(cell)
                    && cell.bits() != (place as u64) << 3
                {
                    self.pending.extend(next.replace(cell));
                }
            }
        }
    }

    pub fn into_moves(self) -> Moves {
        let mut total = self.from;
        let before = self.live.0.iter().map(|word| {
            total += word.count_ones() as usize;
            total - word.count_ones() as usize
        });
        let before = before.collect();
        let full = self.live.0.iter().take_while(|&&word| word == u64::MAX).count();
        let unmoved = self.from + 64 * full + self.live.0[full].trailing_ones() as usize;
        Moves { from: self.from, live: self.live, before, unmoved }
    }
}

pub struct Moves {
    from: usize,
    live: Bits,
    /// For each word of the bitmap, where its first live cell goes.
    before: Vec<usize>,
    /// Cells below this stay where they are.
    unmoved: usize,
}

impl Moves {
    pub fn is_live(&self, index: usize) -> bool {
        index < self.from || self.live.has(index - self.from)
    }

    /// Where a live cell goes, or else the next live one.
    #[inline(always)]
    pub fn index(&self, index: usize) -> usize {
        if index <= self.unmoved {
            return index;
        }
        let at = index - self.from;
        self.before[at / 64] + (self.live.0[at / 64] & ((1 << (at % 64)) - 1)).count_ones() as usize
    }

    #[inline(always)]
    pub fn term(&self, term: Term) -> Term {
        if term.is_pointer() {
            Term::from_bits((self.index(term.index()) as u64) << 3 | term.bits() & 7)
        } else {
            term
        }
    }

    pub fn slide(&self, cells: &mut Vec<Term>) {
        if self.unmoved == cells.len() {
            return;
        }
        let (mut to, mut raw) = (self.from, 0);
        for (n, &word) in self.live.0.iter().enumerate() {
            let (first, mut rest) = (self.from + 64 * n, word);
            while rest != 0 {
                let mut cell = cells[first + rest.trailing_zeros() as usize];
                rest &= rest - 1;
                if raw > 0 {
                    raw -= 1;
                } else if cell.is_pointer() {
                    cell = self.term(cell);
                } else if let Some(count) = cell.raw_cells() {
                    raw = count;
                }
                cells[to] = cell;
                to += 1;
            }
        }
        cells.truncate(to);
    }
}

//! A block: the code for one switch or one clause, with everything that the code points at.

use std::cell::Cell;

use smallvec::SmallVec;

use super::{Code, Instruction, MAX_WORDS, Opcode, Site, Tripwire};
use crate::term::Term;

/// Gives the handler for the first of a run of instructions. It may run more of them too.
pub type ChooseHandler = fn(&[Opcode]) -> u64;

/// Where a running clause has a value.
#[derive(Clone, Copy)]
pub enum Location {
    Register(u16),
    Slot(u16),
}

/// What an instruction was compiled from, as indexes of cells in the stored clause.
#[derive(Clone)]
pub struct Note {
    pub word: u32,
    /// The cell that holds the goal.
    pub goal: u32,
    /// The variables that its first two `In` operands hold, if they are variables.
    pub operands: [Option<u32>; 2],
    /// The clause has a frame here.
    pub framed: bool,
    /// Operands of the goal's arithmetic that `is/2` would have evaluated before this instruction's.
    /// An error in one of them is the one to raise.
    pub earlier: SmallVec<[Location; 2]>,
}

#[derive(Default)]
pub struct Block {
    /// Cells, because jumps are redirected and instructions replaced while the code runs.
    pub words: Vec<Cell<u64>>,
    /// Which instructions the words hold: a fused handler does not tell.
    pub opcodes: Vec<Cell<Opcode>>,
    pub sites: Vec<Site>,
    pub literals: Vec<Vec<Term>>,
    /// Each word that holds a label leading out of the block, with the number of the exit.
    pub exit_labels: Vec<(u32, u32)>,
    /// Each instruction that relies on what a name means: its word, and the name's number.
    pub names: Vec<(u32, u32)>,
    /// In order of position.
    pub notes: Vec<Note>,
    pub watcher: Cell<Option<Tripwire>>,
}

impl Block {
    pub fn at(&self, word: usize) -> Code {
        Code(self.words.as_ptr().wrapping_add(word).cast())
    }

    pub fn bytes(&self) -> usize {
        fn room<T>(items: &Vec<T>) -> usize {
            items.capacity() * size_of::<T>()
        }
        let Block { words, opcodes, sites, literals, exit_labels, names, notes, .. } = self;
        let code = room(words) + room(opcodes) + literals.iter().map(room).sum::<usize>();
        size_of::<Block>() + code + room(sites) + room(exit_labels) + room(names) + room(notes)
    }

    /// Has the wire tripped when an instruction is replaced.
    pub fn watch(&self, tripwire: &Tripwire) {
        self.watcher.set(Some(tripwire.clone()));
    }

    /// Whether an address is in the block or, as a continuation can be, at its end.
    pub fn contains(&self, code: Code) -> bool {
        (self.at(0)..=self.at(self.words.len())).contains(&code)
    }

    /// The inverse of `at`.
    pub fn word_of(&self, code: Code) -> Option<usize> {
        self.contains(code).then(|| (code.word() - self.at(0).word()) as usize / 8)
    }

    /// The note on the last noted instruction that starts at or before `code`.
    pub fn note_at(&self, code: Code) -> Option<&Note> {
        self.notes.iter().rfind(|note| self.at(note.word as usize) <= code)
    }

    /// Sends every jump through one exit straight to `target`.
    pub fn redirect(&self, exit: u32, target: Code) {
        for &(word, _) in self.exit_labels.iter().filter(|(_, through)| *through == exit) {
            self.words[word as usize].set(target.word());
        }
    }

    /// Each instruction, with the word that it starts at.
    pub fn instructions(&self) -> impl Iterator<Item = (usize, Instruction)> + '_ {
        self.opcodes.iter().map(Cell::get).scan(0, |next, opcode| {
            let (start, mut words) = (*next, [0; MAX_WORDS]);
            (0..opcode.words()).for_each(|n| words[n] = self.words[start + n].get());
            let instruction = Instruction::decode(opcode, &words);
            *next += opcode.words();
            if let Instruction::Switch { shift, .. } = instruction {
                *next += 2 << (64 - shift);
            }
            Some((start, instruction))
        })
    }

    /// The keys and targets in the table of the `Switch` whose operands these are.
    pub fn cases(&self, table: Code, shift: u8) -> impl Iterator<Item = (Term, Code)> + '_ {
        let words = &self.words[self.word_of(table).unwrap_or_default()..][..2 << (64 - shift)];
        let filled = words.chunks(2).filter(|case| case[0].get() != 0);
        filled.map(|case| (Term::from_bits(case[0].get()), Code::from_word(case[1].get())))
    }

    /// Replaces each instruction for which `replacement` gives another, which must be as long.
    /// Clauses that are running the block see the change when they next get there.
    pub fn rewrite(
        &self,
        handler: ChooseHandler,
        replacement: impl Fn(usize, Instruction) -> Option<Instruction>,
    ) {
        let mut has_new_opcode = false;
        for (opcode, (start, old)) in self.opcodes.iter().zip(self.instructions()) {
            let Some(new) = replacement(start, old) else { continue };
            self.watcher.take().inspect(|watcher| watcher.trip());
            assert_eq!(new.opcode().words(), old.opcode().words());
            let mut words = [0; MAX_WORDS];
            new.encode(&mut words);
            (1..new.opcode().words()).for_each(|n| self.words[start + n].set(words[n]));
            has_new_opcode |= opcode.replace(new.opcode()) != new.opcode();
        }
        if has_new_opcode {
            // A fused handler further up would still run the old instruction.
            for (start, instruction) in self.instructions() {
                self.words[start].set(handler(&[instruction.opcode()]));
            }
        }
    }
}

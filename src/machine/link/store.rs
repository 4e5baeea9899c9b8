//! Who owns compiled code, and when it can go.
//!
//! A compilation is the code for one version of a predicate, or for one clause of a clause list. It
//! is freed when it is out of date and no frame or choice point leads into it.

use std::collections::BTreeMap;
use std::rc::{Rc, Weak};

use rustc_hash::FxHashMap;

use crate::code::{Block, Code, EntryKind, Note};
use crate::compile::Node;
use crate::db::{Clause, Database, PredId};
use crate::term::AtomMarks;

pub(super) type CompilationId = u64;

pub(super) struct LinkedBlock {
    pub block: Rc<Block>,
    /// What each of its exits leads to.
    pub exits: Vec<Node>,
    /// The clause that it runs, unless it is a switch.
    pub clause: Option<u16>,
}

impl LinkedBlock {
    /// With its share of the tables that lead to it.
    fn bytes(&self) -> usize {
        const TABLE_BYTES: usize = 512;
        TABLE_BYTES + self.block.bytes() + self.exits.capacity() * size_of::<Node>()
    }
}

pub(super) struct Compilation {
    pub predicate: PredId,
    pub clauses: Vec<Rc<Clause>>,
    /// The entry that leads into it. None for one clause of a clause list.
    pub entry: Option<EntryKind>,
    pub nodes: FxHashMap<Node, Code>,
    pub blocks: Vec<LinkedBlock>,
    in_use: bool,
}

impl Compilation {
    /// Whether it is the code that its one clause is run with.
    fn is_attached(&self) -> bool {
        let is_own = |(code, _)| self.blocks[0].block.contains(code);
        self.entry.is_none() && self.clauses[0].code.get().is_some_and(is_own)
    }
}

#[derive(Default)]
pub struct CodeStore {
    all: FxHashMap<CompilationId, Compilation>,
    last: CompilationId,
    /// Each block by its start: its compilation, and its position there.
    blocks: BTreeMap<Code, (CompilationId, usize)>,
    /// The compilation that each predicate's entry leads into.
    pub(super) current: FxHashMap<PredId, CompilationId>,
    /// By their starts. Their entries own them.
    trampolines: FxHashMap<Code, Weak<Block>>,
    /// How many compilations there were after the last sweep.
    swept: usize,
    bytes: usize,
}

impl CodeStore {
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub(super) fn add(
        &mut self,
        predicate: PredId,
        clauses: Vec<Rc<Clause>>,
        entry: Option<EntryKind>,
    ) -> CompilationId {
        let (nodes, blocks) = Default::default();
        self.last += 1;
        let new = Compilation { predicate, clauses, entry, nodes, blocks, in_use: false };
        self.all.insert(self.last, new);
        self.last
    }

    pub(super) fn get(&mut self, id: CompilationId) -> &mut Compilation {
        self.all.get_mut(&id).expect("a compilation lives while its code can run")
    }

    /// Gives the block's start.
    pub(super) fn add_block(&mut self, id: CompilationId, linked: LinkedBlock) -> Code {
        self.bytes += linked.bytes();
        let (start, blocks) = (linked.block.at(0), &mut self.get(id).blocks);
        blocks.push(linked);
        let position = blocks.len() - 1;
        self.blocks.insert(start, (id, position));
        start
    }

    /// The compilation and block that an address lies in.
    pub(super) fn locate(&self, code: Code) -> Option<(CompilationId, usize)> {
        let (_, &(id, position)) = self.blocks.range(..=code).next_back()?;
        self.all[&id].blocks[position].block.contains(code).then_some((id, position))
    }

    /// The block that an address lies in, and its predicate.
    pub fn block_at(&self, code: Code) -> Option<(Rc<Block>, PredId)> {
        let (id, position) = self.locate(code)?;
        Some((self.all[&id].blocks[position].block.clone(), self.all[&id].predicate))
    }

    /// The blocks that calls of a predicate go to now.
    pub fn blocks_of(&self, predicate: PredId) -> Vec<Rc<Block>> {
        let current = self.current.get(&predicate).and_then(|id| self.all.get(id));
        current.iter().flat_map(|it| &it.blocks).map(|it| it.block.clone()).collect()
    }

    pub(super) fn add_trampoline(&mut self, block: &Rc<Block>) {
        if self.trampolines.len() == self.trampolines.capacity() {
            self.trampolines.retain(|_, block| block.strong_count() > 0);
            self.trampolines.reserve(self.trampolines.len());
        }
        self.trampolines.insert(block.at(0), Rc::downgrade(block));
    }

    pub fn trampoline_at(&self, start: Code) -> Option<Rc<Block>> {
        self.trampolines.get(&start)?.upgrade()
    }

    /// The clause and goal that an instruction was compiled from.
    pub fn explain(&self, code: Code) -> Option<(&Rc<Clause>, &Note)> {
        let (id, position) = self.locate(code)?;
        let (compilation, linked) = (&self.all[&id], &self.all[&id].blocks[position]);
        Some((&compilation.clauses[linked.clause? as usize], linked.block.note_at(code)?))
    }

    pub fn wants_sweep(&self) -> bool {
        self.all.len() > 2 * self.swept + 4096
    }

    /// Has the code at this address outlast the next sweep.
    pub fn keep(&mut self, code: Code) {
        if let Some((id, _)) = self.locate(code) {
            self.get(id).in_use = true;
        }
    }

    /// Frees what is out of date and was not kept.
    pub fn sweep(&mut self, db: &Database) {
        self.all.retain(|id, compilation| {
            let (first, is_attached) = (&compilation.clauses[0], compilation.is_attached());
            let is_current = match first.code.get() {
                Some((_, version)) if is_attached => {
                    !first.is_erased() && version == db[compilation.predicate].code_version
                }
                _ => self.current.get(&compilation.predicate) == Some(id),
            };
            let stays = std::mem::take(&mut compilation.in_use) || is_current;
            if !stays {
                if is_attached {
                    first.code.set(None);
                }
                for linked in &compilation.blocks {
                    self.blocks.remove(&linked.block.at(0));
                    self.bytes -= linked.bytes();
                }
            }
            stays
        });
        self.swept = self.all.len();
    }

    /// The atoms in code are those of its clauses.
    pub fn mark_atoms(&self, marks: &mut AtomMarks) {
        self.all.values().flat_map(|it| &it.clauses).for_each(|clause| clause.mark_atoms(marks));
    }
}

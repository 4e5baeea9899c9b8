//! Who owns compiled code, and when it can go.
//!
//! A program is the code for one version of a predicate, or for one clause of a table. It is freed
//! when it is out of date and no frame or choice point leads into it.

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::code::{Block, Code, Note};
use crate::compile::{Compiled, Node};
use crate::db::{Clause, Database, PredId};
use crate::term::AtomMarks;

pub(super) struct Program {
    pub predicate: PredId,
    pub clauses: Vec<Rc<Clause>>,
    pub from_table: bool,
    pub nodes: FxHashMap<Node, Code>,
    pub blocks: Vec<Compiled>,
    /// A continuation held in a term leads into it.
    pub captured: bool,
    in_use: bool,
}

impl Program {
    pub fn new(predicate: PredId, clauses: Vec<Rc<Clause>>, from_table: bool) -> Program {
        let (nodes, blocks) = Default::default();
        Program { predicate, clauses, from_table, nodes, blocks, captured: false, in_use: false }
    }

    /// Whether it is the code that its clause is run with.
    fn is_attached(&self) -> bool {
        self.from_table
            && self.clauses[0]
                .code
                .get()
                .is_some_and(|(code, _)| self.blocks[0].block.contains(code))
    }
}

#[derive(Default)]
pub(super) struct Programs {
    all: FxHashMap<u64, Program>,
    next: u64,
    /// Each block by its start: its program, and its position there.
    blocks: BTreeMap<Code, (u64, usize)>,
    pub current: FxHashMap<PredId, u64>,
    /// Entry code that only passes the call on, and that nothing returns into.
    pub relays: FxHashMap<PredId, Block>,
    /// How many programs there were after the last sweep.
    swept: usize,
}

impl Programs {
    pub fn add(&mut self, program: Program) -> u64 {
        self.next += 1;
        self.all.insert(self.next, program);
        self.next
    }

    pub fn get(&mut self, id: u64) -> &mut Program {
        self.all.get_mut(&id).expect("a program lives while its code can run")
    }

    /// Gives the block's start.
    pub fn add_block(&mut self, id: u64, compiled: Compiled) -> Code {
        let (start, blocks) = (compiled.block.at(0), &mut self.get(id).blocks);
        blocks.push(compiled);
        let position = blocks.len() - 1;
        self.blocks.insert(start, (id, position));
        start
    }

    /// The program and block that an address lies in.
    pub fn locate(&self, code: Code) -> Option<(u64, usize)> {
        let (_, &(id, position)) = self.blocks.range(..=code).next_back()?;
        self.all[&id].blocks[position].block.contains(code).then_some((id, position))
    }

    /// The clause and goal that an instruction was compiled from.
    pub fn explain(&self, code: Code) -> Option<(&Rc<Clause>, &Note)> {
        let (id, position) = self.locate(code)?;
        let (program, compiled) = (&self.all[&id], &self.all[&id].blocks[position]);
        Some((&program.clauses[compiled.clause? as usize], compiled.block.note_at(code)?))
    }

    pub fn wants_sweep(&self) -> bool {
        self.all.len() > 2 * self.swept + 4096
    }

    pub fn keep(&mut self, code: Code) {
        if let Some((id, _)) = self.locate(code) {
            self.get(id).in_use = true;
        }
    }

    /// Frees what is out of date and was not kept.
    pub fn sweep(&mut self, db: &Database) {
        self.all.retain(|id, program| {
            let is_current = match program.clauses[0].code.get() {
                Some((_, version)) if program.is_attached() => {
                    !program.clauses[0].is_erased() && version == db[program.predicate].code_version
                }
                _ => self.current.get(&program.predicate) == Some(id),
            };
            let kept = std::mem::take(&mut program.in_use) || is_current || program.captured;
            if !kept {
                if program.is_attached() {
                    program.clauses[0].code.set(None);
                }
                program
                    .blocks
                    .iter()
                    .for_each(|compiled| _ = self.blocks.remove(&compiled.block.at(0)));
            }
            kept
        });
        self.swept = self.all.len();
    }

    /// The atoms in code are those of its clauses.
    pub fn mark_atoms(&self, marks: &mut AtomMarks) {
        self.all
            .values()
            .flat_map(|program| &program.clauses)
            .for_each(|clause| clause.mark_atoms(marks));
    }
}

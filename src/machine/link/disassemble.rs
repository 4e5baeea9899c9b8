//! The code for a predicate as text, for `vm_list/1`.
//!
//! It compiles the predicate anew, so the listing does not depend on which calls have been made.

use std::fmt::Write;

use indexmap::IndexSet;

use super::store::CompilationId;
use super::{Linker, fits};
use crate::code::{Address, Code, EntryKind, Instruction, Label, Opcode, Operand, REGISTERS};
use crate::compile::Node;
use crate::db::{ClauseKind, PredId};
use crate::machine::Machine;
use crate::syntax::quote_atom;
use crate::term::{Atom, Functor, Tag, Term};

const MAX_BLOCKS: usize = 500;
const TAGS: [(Tag, &str); 6] = [
    (Tag::Ref, "variable"),
    (Tag::Pair, "list"),
    (Tag::Struct, "compound"),
    (Tag::Atom, "atom"),
    (Tag::Int, "integer"),
    (Tag::Boxed, "other"),
];

impl Machine {
    /// The listing of a predicate that has clauses. `hints` are the arguments of a call, or none.
    /// If the predicate is hot, its native code follows.
    pub fn disassemble(&mut self, id: PredId, hints: &[Term]) -> String {
        let native = self.native_listing(&self.program.code.blocks_of(id));
        let linker = Linker { hints, ..self.linker() };
        let text = Listing { linker, text: String::new(), nodes: IndexSet::new() }.predicate(id);
        if native.is_empty() { text } else { format!("{text}native code:\n{native}") }
    }
}

struct Listing<'m> {
    linker: Linker<'m>,
    text: String,
    /// The nodes that labels have led to. A node's position is the number of its block.
    nodes: IndexSet<Node>,
}

impl Listing<'_> {
    fn predicate(mut self, id: PredId) -> String {
        let predicate = &self.linker.program.db[id];
        let (clauses, functor) = (predicate.clauses(), predicate.functor);
        let is_transparent = predicate.is_transparent();
        self.text = self.functor(functor);
        if let Some(clauses) = self.linker.program.compilable_clauses(id) {
            let (compilation, targets) = self.linker.compile_root(id, clauses, EntryKind::Main);
            self.root(compilation, targets);
            self.blocks(compilation, 0);
            return self.text;
        }
        self.text += " runs from its clause list\n";
        for (number, clause) in clauses.iter().enumerate().take(MAX_BLOCKS) {
            if clause.kind == ClauseKind::Fact || is_transparent || !fits(clause, functor.arity()) {
                _ = writeln!(self.text, "clause {} runs from its term", number + 1);
            } else {
                let compilation = self.linker.program.code.add(id, vec![clause.clone()], None);
                self.nodes = IndexSet::from([Node::all(1)]);
                self.blocks(compilation, number);
            }
        }
        if clauses.len() > MAX_BLOCKS {
            _ = writeln!(self.text, "and {} more clauses", clauses.len() - MAX_BLOCKS);
        }
        self.text
    }

    fn root(&mut self, id: CompilationId, targets: [Code; 8]) {
        let mut places = Vec::new();
        for (tag, name) in TAGS {
            // A variable is dereferenced first, and goes on as its value would.
            let target =
                match self.linker.program.code.get(id).blocks[0].block.instructions().next() {
                    Some((_, Instruction::Reenter { unbound, .. })) if tag == Tag::Ref => {
                        unbound.code()
                    }
                    _ => targets[tag as usize],
                };
            places.push((name, self.place(id, 0, target)));
        }
        if places.iter().all(|(_, place)| *place == places[0].1) {
            _ = writeln!(self.text, " starts at {}", places[0].1);
            return;
        }
        self.text += " starts, by its first argument, at\n";
        places.iter().for_each(|(name, place)| _ = writeln!(self.text, "    {name}: {place}"));
    }

    /// Lists each node that has been led to. Clause 0 of the compilation is clause `first`.
    fn blocks(&mut self, id: CompilationId, first: usize) {
        for number in 0.. {
            let Some(node) = self.nodes.get_index(number).cloned() else { return };
            if number == MAX_BLOCKS {
                return self.text += "and more blocks\n";
            }
            let clauses = node.clauses().iter().map(|&n| (first + usize::from(n) + 1).to_string());
            _ = match clauses.collect::<Vec<_>>() {
                all if all.is_empty() => writeln!(self.text, "b{}: no clause is left", number + 1),
                all => writeln!(self.text, "b{}: clause {}", number + 1, all.join(", then ")),
            };
            self.linker.compile_node(id, &node);
            let position = self.linker.program.code.get(id).blocks.len() - 1;
            self.block(id, position);
        }
    }

    fn block(&mut self, id: CompilationId, position: usize) {
        let block = self.linker.program.code.get(id).blocks[position].block.clone();
        let first_stub =
            block.exit_labels.iter().map(|&(word, _)| block.words[word as usize].get()).min();
        let is_own = |word: usize| first_stub.is_none_or(|stub| block.at(word).word() < stub);
        for (word, mut instruction) in block.instructions().take_while(|(word, _)| is_own(*word)) {
            let opcode = instruction.opcode();
            let (mut line, mut names) =
                (format!("{word:5}  {opcode:?}"), opcode.operand_names().iter());
            instruction.operands(&mut |operand, _| {
                let name = names.next().copied().unwrap_or_default();
                if let Some(value) = self.operand(id, position, name, operand) {
                    _ = write!(line, " {name}={value}");
                }
            });
            _ = writeln!(self.text, "{line}");
            if let Instruction::Switch { table, shift, .. } = instruction {
                let mut cases: Vec<_> = block.cases(table.code(), shift).collect();
                cases.sort_by_key(|&(_, target)| target);
                for (key, target) in cases {
                    let (key, place) = (self.constant(key), self.place(id, position, target));
                    _ = writeln!(self.text, "           {key}: {place}");
                }
            }
        }
    }

    /// None for an operand that only repeats another in a form that is quicker to test.
    fn operand(
        &mut self,
        id: CompilationId,
        position: usize,
        name: &str,
        operand: Operand,
    ) -> Option<String> {
        Some(match operand {
            _ if matches!(
                name,
                "low" | "span" | "pass" | "inspect" | "shift" | "table" | "cells"
            ) =>
            {
                return None;
            }
            Operand::In(register) | Operand::Out(register)
                if usize::from(*register) == REGISTERS - 1 =>
            {
                "_".into()
            }
            Operand::In(register) | Operand::Out(register) => format!("x{register}"),
            Operand::Label(&mut Label::NONE) | Operand::Site(_) => return None,
            Operand::Label(label) => self.place(id, position, label.code()),
            Operand::Address(address) => self.callee(address)?,
            Operand::Constant(term) => self.constant(term),
            Operand::Relation(relation) => format!("({})", relation.symbol()),
            Operand::Type(test) => format!("{test:?}"),
            Operand::Number(number) => number.to_string(),
        })
    }

    /// A word of the same block, another block, or backtracking.
    fn place(&mut self, id: CompilationId, position: usize, target: Code) -> String {
        let linked = &self.linker.program.code.get(id).blocks[position];
        let Some(word) = linked.block.word_of(target) else { return "backtrack".into() };
        // A stub is `Expand`, perhaps after a `Restore`.
        let onwards: Vec<_> =
            linked.block.instructions().skip_while(|it| it.0 < word).take(2).collect();
        let is_restore =
            |it: Instruction| (Opcode::Restore0..=Opcode::Restore).contains(&it.opcode());
        let exit = match onwards[..] {
            [(_, Instruction::Expand { exit }), ..] => exit,
            [(_, first), (_, Instruction::Expand { exit })] if is_restore(first) => exit,
            _ => return word.to_string(),
        };
        match &linked.exits[exit as usize] {
            node if node.is_second_guess() => "recompile".into(),
            node => format!("b{}", self.nodes.insert_full(node.clone()).0 + 1),
        }
    }

    fn callee(&self, address: Address) -> Option<String> {
        let program = &self.linker.program;
        if let Some(builtin) = program.builtins.iter().find(|&&it| Address::of(it) == address) {
            return Some(format!("{}/{}", builtin.name, builtin.arity));
        }
        program.db.entered_at(address).map(|id| self.functor(program.db[id].functor))
    }

    fn constant(&self, cell: Term) -> String {
        let heap = &self.linker.heap;
        // The raw bytes of a float or a string can look like any cell.
        let is_known = |name: Atom| heap.atoms.exists(name);
        match (cell.as_small(), cell.as_atom(), cell.as_functor_header()) {
            (Some(value), ..) => value.to_string(),
            _ if cell == Term::NIL => "[]".into(),
            (_, Some(atom), _) if is_known(atom) => self.name(atom),
            (.., Some(functor)) if is_known(functor.name()) => self.functor(functor),
            _ => format!("{:#x}", cell.bits()),
        }
    }

    fn name(&self, atom: Atom) -> String {
        let mut text = String::new();
        quote_atom(self.linker.heap.text(atom), &mut text);
        text
    }

    fn functor(&self, functor: Functor) -> String {
        format!("{}/{}", self.name(functor.name()), functor.arity())
    }
}

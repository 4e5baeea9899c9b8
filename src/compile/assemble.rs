//! Lays instructions out in a block, and gives them addresses and handlers.

use std::cell::Cell;

use super::allocate::Allocated;
use super::ir::{Destination, Line, destination};
use crate::code::{
    Address, Block, ChooseHandler, Code, Instruction, Label, MAX_WORDS, Note, Operand, table_slot,
};

/// What the assembler needs of the machine.
#[derive(Clone, Copy)]
pub struct Assembler {
    pub handler: ChooseHandler,
    /// A `Fail` instruction.
    pub fail: Code,
}

/// Code without labels. Also gives where each instruction starts.
pub fn assemble_fixed(
    assembler: &Assembler,
    instructions: &[Instruction],
    sites: Vec<crate::code::Site>,
) -> (Block, Vec<Code>) {
    let lines = instructions.iter().map(|&instruction| Line::Do(instruction)).collect();
    let (block, _) = assembler.assemble(Allocated { lines, sites, labels: 0 }, &[]);
    let starts = instructions.iter().scan(0, |word, instruction| {
        let start = block.at(*word);
        *word += instruction.opcode().words();
        Some(start)
    });
    let starts = starts.collect();
    (block, starts)
}

/// Leaves out each jump to the very next instruction.
fn straighten(lines: &mut Vec<Line>) {
    let is_needless = |at: usize| {
        let Line::Do(Instruction::Jump { to }) = lines[at] else { return false };
        let mut labels = lines[at + 1..].iter().take_while(|line| matches!(line, Line::Label(_)));
        labels.any(|line| matches!(line, Line::Label(label) if *label == to))
    };
    let mut needless = (0..lines.len()).map(is_needless).collect::<Vec<_>>().into_iter();
    lines.retain(|_| needless.next() == Some(false));
}

impl Assembler {
    /// Each exit gets a stub that has it compiled, after the given instruction if it is an
    /// alternative. Also gives the address of each exit's stub.
    pub(super) fn assemble(
        &self,
        code: Allocated,
        exits: &[Option<Instruction>],
    ) -> (Block, Vec<Code>) {
        let Allocated { mut lines, sites, labels } = code;
        straighten(&mut lines);
        let first_stub = labels;
        for (exit, restore) in exits.iter().enumerate() {
            lines.push(Line::Label(super::ir::local_label(first_stub + exit)));
            lines.extend(restore.map(Line::Do));
            lines.push(Line::Do(Instruction::Expand { exit: exit as u32 }));
        }

        let mut positions = vec![0; labels + exits.len()];
        let (mut opcodes, mut length) = (Vec::with_capacity(lines.len()), 0);
        for line in &lines {
            match line {
                Line::Do(instruction) => {
                    opcodes.push(instruction.opcode());
                    length += instruction.opcode().words();
                }
                Line::Table { shift, .. } => length += 2 << (64 - shift),
                Line::Label(label) => {
                    if let Destination::Local(number) = destination(*label) {
                        positions[number] = length;
                    }
                }
                Line::Note(_) | Line::Name(_) => {}
            }
        }

        let mut block = Block { words: vec![Cell::new(0); length], sites, ..Block::default() };
        let (start, sites) = (block.at(0), block.sites.as_ptr());
        let address = |label: usize| Code(start.0.wrapping_add(positions[label]));
        let mut link = |label: Label, word: usize| match destination(label) {
            Destination::None => 0,
            Destination::Fail => self.fail.word(),
            Destination::Local(number) => address(number).word(),
            Destination::Exit(exit) => {
                block.exit_labels.push((word as u32, exit as u32));
                address(first_stub + exit).word()
            }
        };
        let (mut at, mut remaining) = (0, &opcodes[..]);
        for line in lines {
            match line {
                Line::Do(mut instruction) => {
                    instruction.operands(&mut |operand, word| match operand {
                        Operand::Label(label) => label.0 = link(*label, at + word),
                        Operand::Site(site) => {
                            site.0 = Address::of(sites.wrapping_add(site.0 as usize)).0
                        }
                        _ => {}
                    });
                    let mut words = [0; MAX_WORDS];
                    words[0] = (self.handler)(remaining);
                    instruction.encode(&mut words);
                    for &word in &words[..remaining[0].words()] {
                        block.words[at].set(word);
                        at += 1;
                    }
                    remaining = &remaining[1..];
                }
                Line::Table { shift, cases } => {
                    let size = 1 << (64 - shift);
                    for (key, label) in cases {
                        let probes =
                            (table_slot(key.0.bits(), shift)..).map(|slot| at + 2 * (slot % size));
                        let gap = probes
                            .take(size)
                            .find(|&word| block.words[word].get() == 0)
                            .unwrap_or(at);
                        block.words[gap].set(key.0.bits());
                        block.words[gap + 1].set(link(label, gap + 1));
                    }
                    at += 2 * size;
                }
                Line::Note(note) => block.notes.push(Note { word: at as u32, ..note }),
                Line::Name(name) => block.names.push((at as u32, name)),
                Line::Label(_) => {}
            }
        }
        block.opcodes = opcodes.into_iter().map(Cell::new).collect();
        (block, (first_stub..first_stub + exits.len()).map(address).collect())
    }
}

//! A block as the translator reads it: decoded, with the registers that are live at each
//! instruction. The operands' types in the instruction table say what is read and written.

use std::rc::Rc;

use smallvec::SmallVec;

use super::Program;
use crate::code::{Block, Code, Effect, Instruction as I, Label, Location, Operand, Site};

/// A set of the first 32 registers. All others count as live.
pub type Live = u32;

pub fn first(count: usize) -> Live {
    if count < 32 { (1 << count) - 1 } else { !0 }
}

fn bit(register: u16) -> Live {
    1_u32.checked_shl(register.into()).unwrap_or(0)
}

#[derive(Clone, Copy)]
pub struct Line {
    pub code: Code,
    pub instruction: I,
    /// Ahead of the instruction.
    pub live: Live,
    /// A label of this block leads here.
    pub is_target: bool,
}

pub struct Flow {
    pub block: Rc<Block>,
    pub lines: Vec<Line>,
    /// A bit for each slot that is given a new variable, which a call is likely to bind.
    pub outputs: u64,
}

/// What an instruction does with registers, and where it can go.
#[derive(Default)]
struct Uses {
    reads: Live,
    writes: Live,
    targets: SmallVec<[usize; 4]>,
}

/// How many registers an alternative reloads, if this instruction starts one.
pub fn restored(instruction: I) -> Option<u16> {
    match instruction {
        I::Restore0 {} => Some(0),
        I::Restore2 {} => Some(2),
        I::Restore4 {} => Some(4),
        I::Restore6 {} => Some(6),
        I::Restore { count } => Some(count),
        _ => None,
    }
}

impl Flow {
    /// `arity` is how many registers the block's exits need.
    pub fn new(block: Rc<Block>, arity: usize, program: &dyn Program) -> Flow {
        let line = |(word, instruction)| Line {
            code: block.at(word),
            instruction,
            live: 0,
            is_target: false,
        };
        let lines = block.instructions().map(line).collect();
        let mut flow = Flow { block, lines, outputs: 0 };
        let uses: Vec<Uses> = flow.lines.iter().map(|it| flow.uses(it, arity, program)).collect();
        uses.iter().flat_map(|it| &it.targets).for_each(|&n| flow.lines[n].is_target = true);
        // Code that is out of line jumps back, so one pass may not be enough.
        while flow.propagate(&uses) {}
        flow.find_outputs();
        flow
    }

    pub fn position(&self, code: Code) -> Option<usize> {
        self.lines.binary_search_by_key(&code, |line| line.code).ok()
    }

    /// If the line is a stub, the word that will lead past it once it has been compiled.
    pub fn stub(&self, position: usize) -> Option<Option<usize>> {
        let skip = usize::from(restored(self.lines[position].instruction).is_some());
        let I::Expand { exit } = self.lines.get(position + skip)?.instruction else { return None };
        let label = self.block.exit_labels.iter().find(|(_, through)| *through == exit);
        Some(label.map(|&(word, _)| word as usize))
    }

    /// Where an instruction's labels lead.
    pub fn labels(&self, mut instruction: I) -> SmallVec<[Code; 4]> {
        let mut labels = SmallVec::new();
        instruction.operands(&mut |operand, _| match operand {
            Operand::Label(label) if *label != Label::NONE => labels.push(label.code()),
            _ => {}
        });
        if let I::Switch { table, shift, .. } = instruction {
            labels.retain(|label| *label != table.code());
            labels.extend(self.block.cases(table.code(), shift).map(|(_, target)| target));
        }
        labels
    }

    fn uses(&self, line: &Line, arity: usize, program: &dyn Program) -> Uses {
        let (mut uses, mut instruction) = (Uses::default(), line.instruction);
        instruction.operands(&mut |operand, _| match operand {
            Operand::In(register) => uses.reads |= bit(*register),
            Operand::Out(register) => uses.writes |= bit(*register),
            // The collector reads what a site lists, even if the clause never does.
            Operand::Site(site) => {
                let offset = site.0 as usize - self.block.sites.as_ptr().addr();
                let site = &self.block.sites[offset / size_of::<Site>()];
                site.registers.iter().for_each(|&register| uses.reads |= bit(register));
            }
            _ => {}
        });
        if instruction.opcode().effect() == Effect::Raises {
            for location in self.block.note_at(line.code).iter().flat_map(|note| &note.earlier) {
                if let Location::Register(register) = *location {
                    uses.reads |= bit(register);
                }
            }
        }
        match instruction {
            I::Call { entry, .. } | I::Execute { entry } => {
                uses.reads = program.entry(entry).map_or(0, |it| first(it.arity as usize));
                uses.writes = !0;
            }
            I::Try2 { count, .. } | I::Try4 { count, .. } => uses.reads = first(count.into()),
            I::Try6 { count, .. } | I::Try { count, .. } => uses.reads = first(count.into()),
            I::Retry { .. } => {}
            I::CountUp {} => uses.reads = first(3),
            I::Proceed {} | I::Fail {} | I::Jump { .. } | I::Stop {} => {}
            I::RunStep {} | I::RetryStep {} | I::RetryClauseList {} => {}
            I::Resume {} | I::ResumeCall {} => {}
            _ if restored(instruction).is_some() => uses.writes = !0,
            _ if instruction.opcode().effect() == Effect::Leaves => uses.reads |= first(arity),
            _ => {}
        }
        for label in self.labels(instruction) {
            match self.position(label) {
                Some(position) => uses.targets.push(position),
                None if label == program.fail() || matches!(instruction, I::Retry { .. }) => {}
                None => uses.reads |= first(arity),
            }
        }
        uses
    }

    /// One backward pass. Whether anything changed.
    fn propagate(&mut self, uses: &[Uses]) -> bool {
        let (mut has_changed, mut after) = (false, 0);
        for (n, uses) in uses.iter().enumerate().rev() {
            if self.lines[n].instruction.opcode().effect() == Effect::Leaves {
                after = 0;
            }
            let elsewhere = uses.targets.iter().fold(0, |live, &at| live | self.lines[at].live);
            after = after & !uses.writes | uses.reads | elsewhere;
            has_changed |= std::mem::replace(&mut self.lines[n].live, after) != after;
        }
        has_changed
    }

    fn find_outputs(&mut self) {
        let mut new = 0;
        for line in &self.lines {
            match line.instruction {
                I::PutVar { to } => new |= bit(to.0),
                I::Store { from, slot: slot @ ..64 } if new & bit(from.0) != 0 => {
                    self.outputs |= 1 << slot;
                }
                I::Store { .. } | I::Allocate { .. } => {}
                _ => new = 0,
            }
        }
    }
}

//! Checks that a block keeps the rules that the handlers rely on without testing them.
//!
//! Debug builds verify every block that the compiler makes. The verifier follows each path through
//! the decoded words, and tracks which registers and slots hold terms. At a site it forgets all
//! that the site does not list, because the collector may have moved what those pointed at.

use std::collections::{BTreeMap, BTreeSet};

use super::{Block, Code, Effect, Instruction as I, Label, MAX_PUSHED, Operand, REGISTERS, Site};

/// What holds on every path to an instruction.
#[derive(Clone, PartialEq, Default)]
struct Known {
    registers: BTreeSet<u16>,
    slots: BTreeSet<u16>,
    /// The number of slots in the clause's frame, if it has one.
    frame: Option<u16>,
    /// The most cells that a path has pushed since the heap's limit was tested.
    pushed: usize,
}

type Checked<T = ()> = Result<T, &'static str>;

fn require(holds: bool, rule: &'static str) -> Checked {
    if holds { Ok(()) } else { Err(rule) }
}

impl Known {
    fn merged(&self, other: &Known) -> Checked<Known> {
        require(self.frame == other.frame, "paths that meet must agree on the frame")?;
        Ok(Known {
            registers: &self.registers & &other.registers,
            slots: &self.slots & &other.slots,
            frame: self.frame,
            pushed: self.pushed.max(other.pushed),
        })
    }

    /// What is left when the clause goes on from a site.
    fn after(&self, site: &Site) -> Checked<Known> {
        let [registers, slots] =
            [&site.registers, &site.slots].map(|it| it.iter().copied().collect());
        require(self.registers.is_superset(&registers), "a site lists a register with no value")?;
        require(self.slots.is_superset(&slots), "a site lists a slot with no value")?;
        require(site.frame == self.frame, "a site must know the frame")?;
        Ok(Known { registers, slots, frame: self.frame, pushed: 0 })
    }
}

/// Says which rule the block breaks, and where. It is entered with `arity` arguments in registers,
/// and `fail` is the one place outside it that a label may lead to.
pub fn verify(block: &Block, arity: u16, fail: Code) -> Result<(), String> {
    let instructions: BTreeMap<usize, I> = block.instructions().collect();
    let mut reached = BTreeMap::<usize, Known>::new();
    let mut pending = vec![(0, Known { registers: (0..arity).collect(), ..Known::default() })];
    while let Some((word, mut known)) = pending.pop() {
        let Some(&instruction) = instructions.get(&word) else {
            return Err(format!("control reaches word {word}, where no instruction starts"));
        };
        let broken = |rule| format!("{rule}: {instruction:?} at word {word}");
        if let Some(before) = reached.get(&word) {
            known = before.merged(&known).map_err(broken)?;
            if known == *before {
                continue;
            }
        }
        reached.insert(word, known.clone());
        for (target, known) in successors(block, arity, word, instruction, known).map_err(broken)? {
            match block.word_of(target) {
                _ if target == fail || target == Code::NONE => {}
                Some(word) => pending.push((word, known)),
                None => return Err(broken("a label leads out of the block")),
            }
        }
    }
    Ok(())
}

/// Checks one instruction, and gives each place that it can lead to with what holds there.
fn successors(
    block: &Block,
    arity: u16,
    word: usize,
    mut instruction: I,
    mut known: Known,
) -> Checked<Vec<(Code, Known)>> {
    let (mut read, mut written, mut labels, mut site) = (vec![], vec![], Vec::<Label>::new(), None);
    instruction.operands(&mut |operand, _| match operand {
        Operand::In(register) => read.push(*register),
        Operand::Out(register) => written.push(*register),
        Operand::Label(label) => labels.push(*label),
        Operand::Site(address) => site = Some(address.0),
        _ => {}
    });
    require(read.iter().all(|it| known.registers.contains(it)), "a register has no value")?;
    require(written.iter().all(|&it| usize::from(it) < REGISTERS), "there is no such register")?;
    known.pushed += instruction.opcode().cells_pushed();
    require(known.pushed <= MAX_PUSHED / 2, "too many cells are pushed without a test")?;
    check_frame(instruction, arity, &mut known)?;

    let mut targets: Vec<Code> = labels.into_iter().map(Label::code).collect();
    if let I::Switch { table, shift, .. } = instruction {
        targets.retain(|&target| target != table.code());
        targets.extend(block.cases(table.code(), shift).map(|(_, target)| target));
    }
    let mut jumping = known.clone();
    known.registers.extend(written);
    if let Some(address) = site {
        let site = block.sites.iter().find(|&site| super::Address::of(site).0 == address);
        let resumed = known.after(site.ok_or("a site belongs to another block")?)?;
        match instruction {
            I::TryElse { .. } => jumping = Known { registers: BTreeSet::new(), ..resumed },
            _ => known = resumed,
        }
    }
    let mut next: Vec<_> = targets.into_iter().map(|target| (target, jumping.clone())).collect();
    if instruction.opcode().effect() != Effect::Leaves {
        next.push((block.at(word + instruction.opcode().words()), known));
    }
    Ok(next)
}

fn check_frame(instruction: I, arity: u16, known: &mut Known) -> Checked {
    match instruction {
        I::Allocate { bytes } => {
            let old = known.frame.replace((bytes / 8 - 2) as u16);
            require(old.is_none(), "the clause has a frame already")
        }
        I::Deallocate {} => {
            known.slots.clear();
            require(known.frame.take().is_some(), "there is no frame")
        }
        I::Store { slot, .. } => {
            known.slots.insert(slot);
            require(known.frame.is_some_and(|slots| slot < slots), "there is no such slot")
        }
        I::Load { slot, .. } | I::PushSlot { slot } => {
            require(known.slots.contains(&slot), "a slot has no value")
        }
        I::Call { .. } | I::TryElse { .. } => require(known.frame.is_some(), "there is no frame"),
        I::Execute { .. } | I::Proceed {} => {
            require(known.frame.is_none(), "the frame is left behind")
        }
        I::Expand { .. } => {
            require(known.frame.is_none(), "the frame is left behind")?;
            require((0..arity).all(|it| known.registers.contains(&it)), "an argument is lost")
        }
        _ => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;
    use crate::code::{In, MAX_WORDS, Out};

    fn verdict(arity: u16, code: &[I]) -> Result<(), String> {
        let mut block = Block::default();
        for instruction in code {
            let mut words = [0; MAX_WORDS];
            instruction.encode(&mut words);
            block
                .words
                .extend(words[..instruction.opcode().words()].iter().copied().map(Cell::new));
            block.opcodes.push(Cell::new(instruction.opcode()));
        }
        verify(&block, arity, Code::NONE)
    }

    #[test]
    fn each_broken_rule_is_named() {
        let (copy, exit) = (I::Move { to: Out(1), from: In(0) }, I::Proceed {});
        let (frame, store) = (I::Allocate { bytes: 24 }, |slot| I::Store { from: In(0), slot });
        assert_eq!(verdict(1, &[copy, frame, store(0), I::Deallocate {}, exit]), Ok(()));
        let pushes = vec![I::PushValue { from: In(0) }; MAX_PUSHED];
        for (arity, code, rule) in [
            (0, &[copy, exit][..], "a register has no value"),
            (1, &[copy], "no instruction starts"),
            (1, &[frame, store(1)], "no such slot"),
            (1, &[frame, I::Load { to: Out(0), slot: 0 }], "a slot has no value"),
            (1, &[frame, exit], "the frame is left behind"),
            (1, &[I::Jump { to: Label(8) }], "out of the block"),
            (1, &pushes, "too many cells"),
        ] {
            assert!(verdict(arity, code).is_err_and(|said| said.contains(rule)), "{rule}");
        }
    }
}

//! Which virtual registers are still needed at each point, in one backward pass.

use smallvec::SmallVec;

use super::ir::{Destination, Ir, Op, Reg, Value, destination};
use crate::code::{Effect, Instruction, Label, Opcode, Operand};

#[derive(Clone, Default)]
pub struct RegSet(SmallVec<[u64; 2]>);

impl RegSet {
    pub fn has(&self, reg: Reg) -> bool {
        self.0.get(reg as usize / 64).is_some_and(|word| word >> (reg % 64) & 1 != 0)
    }

    pub fn add(&mut self, reg: Reg) {
        if self.0.len() <= reg as usize / 64 {
            self.0.resize(reg as usize / 64 + 1, 0);
        }
        self.0[reg as usize / 64] |= 1 << (reg % 64);
    }

    pub fn remove(&mut self, reg: Reg) {
        if let Some(word) = self.0.get_mut(reg as usize / 64) {
            *word &= !(1 << (reg % 64));
        }
    }

    fn add_all(&mut self, other: &RegSet) {
        if self.0.len() < other.0.len() {
            self.0.resize(other.0.len(), 0);
        }
        self.0.iter_mut().zip(&other.0).for_each(|(word, more)| *word |= more);
    }

    pub fn iter(&self) -> impl Iterator<Item = Reg> + '_ {
        self.0.iter().enumerate().flat_map(|(n, &word)| {
            let rests = std::iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)));
            rests
                .take_while(|&rest| rest != 0)
                .map(move |rest| n as Reg * 64 + rest.trailing_zeros() as Reg)
        })
    }
}

#[derive(Clone, Default)]
pub struct Needs {
    /// Read later.
    pub live: RegSet,
    /// Read before the next call, and so worth a register.
    pub soon: RegSet,
}

impl Needs {
    fn read(&mut self, reg: Reg) {
        self.live.add(reg);
        self.soon.add(reg);
    }
}

pub struct Liveness {
    /// After each op, on the path that goes on to the next. None if the op is not needed.
    pub after: Vec<Option<Needs>>,
    pub at_label: Vec<Needs>,
    /// The argument register that each virtual register is next passed in.
    pub preferred: Vec<Option<u16>>,
}

/// An instruction's registers and labels.
#[derive(Default)]
pub struct Operands {
    pub ins: SmallVec<[Reg; 4]>,
    pub outs: SmallVec<[Reg; 4]>,
    pub labels: SmallVec<[Label; 4]>,
}

impl Operands {
    pub fn of(mut instruction: Instruction) -> Operands {
        let mut found = Operands::default();
        instruction.operands(&mut |operand, _| match operand {
            Operand::In(reg) => found.ins.push(*reg),
            Operand::Out(reg) => found.outs.push(*reg),
            Operand::Label(label) => found.labels.push(*label),
            _ => {}
        });
        found
    }
}

pub fn analyse(ir: &Ir) -> Liveness {
    let mut after = vec![None; ir.ops.len()];
    let mut at_label = vec![Needs::default(); ir.labels];
    let mut preferred = vec![None; ir.variables.len()];
    let mut needs = Needs::default();
    for (op, after) in ir.ops.iter().zip(&mut after).rev() {
        let ends_flow = match op {
            Op::Do(instruction) => instruction.opcode().effect() == Effect::Leaves,
            _ => matches!(op, Op::Proceed | Op::Call { last: true, .. }),
        };
        if ends_flow {
            needs = Needs::default();
        }
        *after = Some(needs.clone());
        match op {
            Op::Label(label) => {
                if let Destination::Local(number) = destination(*label) {
                    at_label[number] = needs.clone();
                }
            }
            Op::Call { args, .. } => {
                needs.soon = RegSet::default();
                for (position, arg) in args.iter().enumerate().rev() {
                    if let Value::Reg(reg) = *arg {
                        needs.read(reg);
                        preferred[reg as usize] = Some(position as u16);
                    }
                }
            }
            Op::Do(instruction) => {
                let Operands { ins, outs, labels } = Operands::of(*instruction);
                if instruction.opcode().effect() == Effect::Pure
                    && !outs.iter().any(|&reg| needs.live.has(reg))
                {
                    *after = None;
                    continue;
                }
                if let Instruction::Move { to, from } = instruction {
                    preferred[from.0 as usize] =
                        preferred[to.0 as usize].or(preferred[from.0 as usize]);
                }
                for reg in outs {
                    needs.live.remove(reg);
                    needs.soon.remove(reg);
                }
                ins.into_iter().for_each(|reg| needs.read(reg));
                for label in labels {
                    match destination(label) {
                        Destination::Exit(_) => {
                            (0..ir.arity as Reg).for_each(|reg| needs.read(reg))
                        }
                        Destination::Local(number) => {
                            needs.live.add_all(&at_label[number].live);
                            if instruction.opcode() != Opcode::TryElse {
                                needs.soon.add_all(&at_label[number].soon);
                            }
                        }
                        _ => {}
                    }
                }
            }
            _ => {}
        }
    }
    Liveness { after, at_label, preferred }
}

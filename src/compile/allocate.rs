//! Register allocation, in one forward pass that tracks where each value is.
//!
//! A value stays in its register until a call needs it elsewhere. The frame is pushed, and a value
//! stored in it, only when a call or a choice point requires. The first jump to a label fixes where
//! things are there; later ones move things to match.
//!
//! Invariant: a slot belongs to one virtual register, so backtracking never finds it overwritten.

use smallvec::SmallVec;

use super::ir::{Destination, Ir, Line, Op, Reg, Value, destination, local_label};
use super::liveness::{Liveness, Needs, Operands, RegSet, analyse};
use crate::code::REGISTERS;
use crate::code::{
    Effect, In, Instruction as I, Label, Location, Note, Operand, Out, Site, SiteRef,
};
use crate::term::Term;

const SINK: u16 = REGISTERS as u16 - 1;
const SWAP: u16 = SINK - 1;

#[derive(Clone, Default)]
struct Places {
    /// Pairs of a register and the virtual register it holds.
    held: SmallVec<[(u16, Reg); 16]>,
    stored: RegSet,
    framed: bool,
}

impl Places {
    fn register(&self, reg: Reg) -> Option<u16> {
        self.held.iter().find(|(_, holds)| *holds == reg).map(|(register, _)| *register)
    }

    fn is_free(&self, register: u16) -> bool {
        self.held.iter().all(|(taken, _)| *taken != register)
    }

    /// Frees the registers that are not worth keeping.
    fn release(&mut self, needs: &Needs) {
        let stored = &self.stored;
        self.held
            .retain(|(_, reg)| needs.soon.has(*reg) || needs.live.has(*reg) && !stored.has(*reg));
    }
}

pub struct Allocated {
    pub lines: Vec<Line>,
    pub sites: Vec<Site>,
    pub labels: usize,
}

struct Allocator<'a> {
    ir: &'a Ir,
    liveness: &'a Liveness,
    preferred: Vec<Option<u16>>,
    /// Temporaries start here, clear of all arguments.
    first_temporary: u16,
    places: Places,
    at_label: Vec<Option<Places>>,
    slots: Vec<Reg>,
    sections: Vec<Vec<Line>>,
    section: usize,
    /// For conditional jumps, the moves that must be made on the way. They are laid out last.
    edges: Vec<Line>,
    sites: Vec<Site>,
    labels: usize,
    goal: Option<u32>,
    /// From the latest `Op::Name`, until its instruction is emitted.
    name: Option<u32>,
    /// The operands that `Op::Hold` has named, outermost first.
    held_operands: Vec<Reg>,
}

pub fn allocate(ir: &Ir) -> Allocated {
    let liveness = analyse(ir);
    let widths =
        ir.ops.iter().map(|op| if let Op::Call { args, .. } = op { args.len() } else { 0 });
    let held = (0..ir.arity as u16).map(|n| (n, n)).collect();
    let mut allocator = Allocator {
        ir,
        liveness: &liveness,
        preferred: liveness.preferred.clone(),
        first_temporary: widths.fold(ir.arity, usize::max) as u16,
        places: Places { held, ..Places::default() },
        at_label: vec![None; ir.labels],
        slots: Vec::new(),
        sections: vec![Vec::with_capacity(2 * ir.ops.len())],
        section: 0,
        edges: Vec::new(),
        sites: Vec::new(),
        labels: ir.labels,
        goal: None,
        name: None,
        held_operands: Vec::new(),
    };
    allocator.run();
    allocator.finish()
}

impl Allocator<'_> {
    fn run(&mut self) {
        let (ir, liveness) = (self.ir, self.liveness);
        let mut reachable = true;
        for (at, (op, after)) in ir.ops.iter().zip(&liveness.after).enumerate() {
            let Some(after) = after else { continue };
            match op {
                Op::Section(section) => {
                    self.section = *section;
                    self.sections.resize_with(self.sections.len().max(section + 1), Vec::new);
                }
                Op::Goal(goal) => self.goal = Some(*goal),
                Op::Label(label) => {
                    let Destination::Local(number) = destination(*label) else { continue };
                    if reachable {
                        self.arrive(number);
                    }
                    reachable = self.at_label[number].is_some();
                    self.places = self.at_label[number].take().unwrap_or_default();
                    self.sections[self.section].push(Line::Label(*label));
                }
                Op::Hold(reg) => self.held_operands.push(*reg),
                Op::Release => _ = self.held_operands.pop(),
                _ if !reachable => {}
                Op::Name(name) => self.name = Some(*name),
                Op::Spill => {
                    let call = (at..ir.ops.len()).find(|&n| matches!(ir.ops[n], Op::Call { .. }));
                    if let Some(Some(beyond)) = call.map(|call| &liveness.after[call]) {
                        self.save(&beyond.live);
                        self.places.release(after);
                    }
                }
                Op::Call { entry, args, before, last } => {
                    self.pass(args, (!last).then_some(after));
                    if *last {
                        self.unframe();
                    }
                    self.note([None, None]);
                    before.iter().flatten().for_each(|&instruction| self.emit(instruction));
                    self.note_name();
                    if *last {
                        self.emit(I::Execute { entry: *entry });
                    } else {
                        let site = self.site(after);
                        self.emit(I::Call { entry: *entry, site });
                    }
                    reachable = !last;
                }
                Op::Proceed => {
                    self.unframe();
                    self.emit(I::Proceed {});
                    reachable = false;
                }
                Op::Do(instruction) => {
                    self.instruction(*instruction, after);
                    reachable = instruction.opcode().effect() != Effect::Leaves;
                }
            }
        }
    }

    fn finish(mut self) -> Allocated {
        let slots = self.slots.len() as u16;
        self.sites.iter_mut().for_each(|site| site.frame = site.frame.map(|_| slots));
        let mut lines: Vec<Line> = self.sections.into_iter().flatten().chain(self.edges).collect();
        for line in &mut lines {
            if let Line::Do(I::Allocate { bytes }) = line {
                *bytes = (2 + u32::from(slots)) * 8;
            }
        }
        Allocated { lines, sites: self.sites, labels: self.labels }
    }

    fn emit(&mut self, instruction: I) {
        self.sections[self.section].push(Line::Do(instruction));
    }

    fn note(&mut self, operands: [Option<u32>; 2]) {
        if let Some(goal) = self.goal {
            let location = |&reg: &Reg| {
                let slot = || self.slots.iter().position(|&owner| owner == reg);
                let in_register = self.places.register(reg).map(Location::Register);
                in_register.or_else(|| Some(Location::Slot(slot()? as u16)))
            };
            let earlier = self.held_operands.iter().filter_map(location).collect();
            let note = Note { word: 0, goal, operands, framed: self.places.framed, earlier };
            self.sections[self.section].push(Line::Note(note));
        }
    }

    fn note_name(&mut self) {
        self.sections[self.section].extend(self.name.take().map(Line::Name));
    }

    fn slot(&mut self, reg: Reg) -> u16 {
        self.slots.iter().position(|&owner| owner == reg).unwrap_or_else(|| {
            self.slots.push(reg);
            self.slots.len() - 1
        }) as u16
    }

    fn site(&mut self, needs: &Needs) -> SiteRef {
        let places = &self.places;
        let held = places.held.iter().filter(|(_, reg)| needs.live.has(*reg));
        let slots = self.slots.iter().enumerate();
        let slots = slots.filter(|(_, reg)| needs.live.has(**reg) && places.stored.has(**reg));
        self.sites.push(Site {
            registers: held.map(|(register, _)| *register).collect(),
            slots: slots.map(|(slot, _)| slot as u16).collect(),
            frame: places.framed.then_some(0),
            native: false,
        });
        SiteRef(self.sites.len() as u64 - 1)
    }

    /// Makes sure of a frame that holds those of `wanted` that have a value yet.
    fn save(&mut self, wanted: &RegSet) {
        if !std::mem::replace(&mut self.places.framed, true) {
            self.emit(I::Allocate { bytes: 0 });
        }
        for reg in wanted.iter() {
            if let Some(register) =
                self.places.register(reg).filter(|_| !self.places.stored.has(reg))
            {
                let slot = self.slot(reg);
                self.emit(I::Store { from: In(register), slot });
                self.places.stored.add(reg);
            }
        }
    }

    fn unframe(&mut self) {
        if std::mem::take(&mut self.places.framed) {
            self.emit(I::Deallocate {});
            self.places.stored = RegSet::default();
        }
    }

    fn choose(&mut self, reg: Reg) -> u16 {
        let preferred = self.preferred[reg as usize].into_iter();
        let mut candidates = preferred.chain(self.first_temporary..SWAP);
        let register = candidates.find(|&register| self.places.is_free(register)).unwrap_or(SWAP);
        self.preferred[reg as usize].get_or_insert(register);
        self.places.held.push((register, reg));
        register
    }

    fn fetch(&mut self, reg: Reg) -> u16 {
        self.places.register(reg).unwrap_or_else(|| {
            debug_assert!(self.places.stored.has(reg), "register {reg} has no value");
            let (register, slot) = (self.choose(reg), self.slot(reg));
            self.emit(I::Load { to: Out(register), slot });
            register
        })
    }

    /// Puts each value in its register, as if all at once.
    fn shuffle(&mut self, wanted: impl Iterator<Item = (u16, Value)>) {
        let mut moves = SmallVec::<[(u16, u16); 8]>::new();
        let mut loads = SmallVec::<[(u16, Reg); 8]>::new();
        let mut constants = SmallVec::<[(u16, Term); 8]>::new();
        for (to, value) in wanted {
            match value {
                Value::Const(value) => constants.push((to, value)),
                Value::Reg(reg) => match self.places.register(reg) {
                    Some(from) if from == to => {}
                    Some(from) if !self.places.stored.has(reg) => moves.push((to, from)),
                    _ => loads.push((to, reg)),
                },
            }
        }
        while let Some(&(_, first_source)) = moves.first() {
            match moves.iter().position(|(to, _)| moves.iter().all(|(_, from)| from != to)) {
                Some(ready) => {
                    let (to, from) = moves.remove(ready);
                    self.emit(I::Move { to: Out(to), from: In(from) });
                }
                None => {
                    self.emit(I::Move { to: Out(SWAP), from: In(first_source) });
                    moves[0].1 = SWAP;
                }
            }
        }
        for (to, value) in constants {
            self.emit(I::PutConst { to: Out(to), value });
        }
        for (to, reg) in loads {
            debug_assert!(self.places.stored.has(reg), "register {reg} has no value");
            let slot = self.slot(reg);
            self.emit(I::Load { to: Out(to), slot });
        }
    }

    fn pass(&mut self, args: &[Value], beyond: Option<&Needs>) {
        if let Some(beyond) = beyond {
            self.save(&beyond.live);
        }
        self.shuffle(args.iter().enumerate().map(|(position, &arg)| (position as u16, arg)));
        self.places.held.clear();
    }

    /// Control goes to a label: fixes where things are there, or moves them to match.
    fn arrive(&mut self, label: usize) {
        let needs = &self.liveness.at_label[label];
        let Some(target) = self.at_label[label].clone() else {
            let mut places = self.places.clone();
            places.release(needs);
            self.at_label[label] = Some(places);
            return;
        };
        if target.framed {
            let mut wanted = RegSet::default();
            needs.live.iter().filter(|&reg| target.stored.has(reg)).for_each(|reg| wanted.add(reg));
            self.save(&wanted);
        }
        self.shuffle(target.held.iter().map(|&(register, reg)| (register, Value::Reg(reg))));
        if !target.framed {
            self.unframe();
        }
    }

    /// The label for a conditional jump, which leads by way of `edges` if values must move.
    fn branch(&mut self, label: Label) -> Label {
        let Destination::Local(number) = destination(label) else { return label };
        let (places, length) = (self.places.clone(), self.sections[self.section].len());
        self.arrive(number);
        self.places = places;
        if self.sections[self.section].len() == length {
            return label;
        }
        let edge = local_label(self.labels);
        self.labels += 1;
        self.edges.push(Line::Label(edge));
        self.edges.extend(self.sections[self.section].drain(length..));
        self.edges.push(Line::Do(I::Jump { to: label }));
        edge
    }

    fn instruction(&mut self, mut instruction: I, after: &Needs) {
        match instruction {
            I::Jump { to } => {
                if let Destination::Local(number) = destination(to) {
                    self.arrive(number);
                }
                return self.emit(instruction);
            }
            I::TryElse { alternative, .. } => return self.try_else(alternative),
            I::PushValue { from } if self.places.register(from.0).is_none() => {
                let slot = self.slot(from.0);
                return self.emit(I::PushSlot { slot });
            }
            I::Move { to, from } if !after.live.has(from.0) => {
                let register = self.fetch(from.0);
                self.places.release(after);
                self.places.stored.remove(to.0);
                return self.places.held.push((register, to.0));
            }
            _ => {}
        }
        let Operands { ins, outs, labels } = Operands::of(instruction);
        let mut read =
            ins.iter().map(|&reg| self.fetch(reg)).collect::<SmallVec<[u16; 4]>>().into_iter();
        let mut jumps = labels
            .iter()
            .map(|&label| self.branch(label))
            .collect::<SmallVec<[_; 4]>>()
            .into_iter();
        self.places.release(after);
        let written = outs.iter().map(|&reg| {
            self.places.stored.remove(reg);
            if after.live.has(reg) { self.choose(reg) } else { SINK }
        });
        let mut written = written.collect::<SmallVec<[u16; 4]>>().into_iter();
        instruction.operands(&mut |operand, _| match operand {
            Operand::In(reg) => *reg = read.next().unwrap_or(SINK),
            Operand::Out(reg) => *reg = written.next().unwrap_or(SINK),
            Operand::Label(label) => *label = jumps.next().unwrap_or(*label),
            Operand::Site(site) => *site = self.site(after),
            _ => {}
        });
        if instruction.opcode().effect() == Effect::Raises {
            let variable = |n: usize| ins.get(n).and_then(|&reg| self.ir.variables[reg as usize]);
            self.note([variable(0), variable(1)]);
        }
        self.note_name();
        self.emit(instruction);
    }

    fn try_else(&mut self, alternative: Label) {
        let Destination::Local(number) = destination(alternative) else { return };
        let needs = &self.liveness.at_label[number];
        self.save(&needs.live);
        self.at_label[number] = Some(Places { held: SmallVec::new(), ..self.places.clone() });
        let site = self.site(needs);
        self.emit(I::TryElse { alternative, site });
    }
}

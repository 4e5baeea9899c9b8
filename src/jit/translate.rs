//! Turns instructions into operations, one *trace* at a time.
//!
//! A trace starts at a version of an instruction, and follows the expected path, across jumps and
//! calls, until it meets a version that exists. Its other branches become further traces if they are
//! known to be taken, and otherwise leave for the interpreter. Rare cases are laid out *aside*.
//!
//! Invariant: wherever native code leaves, the machine is as the interpreter would have it there,
//! but for registers that are dead or have been dereferenced.

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::exits::{Exit, Exits};
use super::facts::Facts;
use super::flow::{Flow, Line, Live};
use super::ops::{Condition, Mark, Memory, Op, PINNED, Reg, Value, at};
use super::routines::Routines;
use super::{Layout, Profile, Program};
use crate::code::{Address, Code, Instruction as I, Label, Operand};

/// Past this many versions of one instruction, a trace makes do with fewer facts.
const MAX_VERSIONS: usize = 4;

pub struct Version {
    facts: Facts,
    mark: Mark,
    is_emitted: bool,
}

/// What an image remembers of its translations, so that later ones can jump into them.
#[derive(Default)]
pub struct Translated {
    pub versions: FxHashMap<Code, SmallVec<[Version; 1]>>,
    /// The instructions that have a gate.
    pub gated: FxHashSet<Code>,
    pub exits: Exits,
    pub marks: u32,
}

/// Where a branch of an instruction goes.
#[derive(Clone, Copy, PartialEq)]
pub enum Way {
    /// To code that is translated along with this.
    Likely(Code),
    /// To code that is translated only if the profile has it.
    Rare(Code),
    /// The interpreter runs the instruction instead.
    Slow,
    /// Within the instruction's own operations.
    Local(Mark),
}

pub fn likely(label: Label) -> Way {
    Way::Likely(label.code())
}

pub fn rare(label: Label) -> Way {
    Way::Rare(label.code())
}

/// `Err` if control does not reach what follows. It may say where it goes instead.
pub type GoesOn<T = ()> = Result<T, Option<Way>>;

pub struct Translator<'a> {
    pub program: &'a dyn Program,
    pub layout: &'a Layout,
    pub profile: &'a Profile,
    pub routines: Routines,
    translated: &'a mut Translated,

    pub ops: Vec<Op>,
    pub asides: Vec<Op>,
    /// The new gates, each with its instruction.
    pub gates: Vec<(Code, Mark)>,
    /// The exits of earlier batches that are to become jumps, each with its target.
    pub patches: Vec<(Mark, Mark)>,
    /// The blocks that were read, by their starts.
    pub flows: BTreeMap<Code, Rc<Flow>>,
    /// The entries that are jumped through directly.
    pub linked: FxHashSet<Address>,
    /// How many instructions have been translated.
    pub size: usize,
    pub inlined: FxHashMap<Address, bool>,
    wanted_gates: Vec<Code>,
    wanted_versions: Vec<(Code, Mark)>,

    /// The instruction that is being translated.
    pub flow: Rc<Flow>,
    pub position: usize,
    pub facts: Facts,
    /// Bytes that have been pushed on the heap, and that `Reg::Heap` does not show yet.
    pub pushed: i32,
    /// The facts ahead of the instruction, which hold on each of its ways to its slow path.
    pub facts_ahead: Facts,
    slow: Option<Mark>,
    backtrack: Option<Mark>,
}

impl<'a> Translator<'a> {
    pub fn new(
        program: &'a dyn Program,
        layout: &'a Layout,
        profile: &'a Profile,
        translated: &'a mut Translated,
    ) -> Translator<'a> {
        let is_first = translated.marks == 0;
        translated.marks = translated.marks.max(Routines::MARKS);
        let mut translator = Translator {
            program,
            layout,
            profile,
            routines: Routines::new(),
            translated,
            ops: Vec::new(),
            asides: Vec::new(),
            gates: Vec::new(),
            patches: Vec::new(),
            flows: BTreeMap::new(),
            linked: FxHashSet::default(),
            size: 0,
            inlined: FxHashMap::default(),
            wanted_gates: Vec::new(),
            wanted_versions: Vec::new(),
            flow: Rc::new(Flow::new(Rc::default(), 0, program)),
            position: 0,
            facts: Facts::NONE,
            pushed: 0,
            facts_ahead: Facts::NONE,
            slow: None,
            backtrack: None,
        };
        if is_first {
            translator.emit_routines();
        }
        translator
    }

    /// Translates what is reached from an instruction, and gives that a gate.
    pub fn translate_from(&mut self, seed: Code) {
        self.want_gate(seed);
        if let Some((flow, position)) = self.find(seed) {
            for Exit { mark, facts } in self.translated.exits.take(seed) {
                self.facts = facts;
                let version = self.version(seed, flow.lines[position].live);
                self.patches.push((mark, version));
            }
        }
        loop {
            if let Some((code, mark)) = self.wanted_versions.pop() {
                self.trace(code, mark);
            } else if let Some(code) = self.wanted_gates.pop() {
                self.gate(code);
            } else {
                return;
            }
        }
    }

    /// Has an instruction translated that control will reach by its address.
    pub fn want_gate(&mut self, code: Code) {
        if self.find(code).is_some() && self.translated.gated.insert(code) {
            self.wanted_gates.push(code);
        }
    }

    fn locate(&mut self, code: Code) -> Option<(Rc<Flow>, usize)> {
        let known = match self.flow.block.contains(code) {
            true => Some(&self.flow),
            false => self.flows.range(..=code).next_back().map(|(_, flow)| flow),
        };
        if let Some(found) = known.and_then(|flow| Some((flow.clone(), flow.position(code)?))) {
            return Some(found);
        }
        let (block, arity) = self.program.block_at(code)?;
        let flow = self.flows.entry(block.at(0));
        let flow = flow.or_insert_with(|| Rc::new(Flow::new(block, arity, self.program)));
        Some((flow.clone(), flow.position(code)?))
    }

    /// The instruction at an address, unless it is a stub or lies in no block.
    pub fn find(&mut self, code: Code) -> Option<(Rc<Flow>, usize)> {
        self.locate(code).filter(|(flow, position)| flow.stub(*position).is_none())
    }

    fn gate(&mut self, code: Code) {
        let Some((flow, position)) = self.find(code) else { return };
        let (line, gate) = (flow.lines[position], self.mark());
        self.gates.push((code, gate));
        self.emit(Op::Gate(gate, self.routines.for_interpreter));
        self.reload(line.live);
        let follows_call = !line.is_target
            && position > 0
            && matches!(flow.lines[position - 1].instruction, I::Call { .. });
        self.facts = if follows_call { Facts::RETURNED } else { Facts::NONE };
        self.flow = flow;
        let mark = self.version(code, line.live);
        if !self.trace(code, mark) {
            self.emit(Op::Jump(mark));
        }
    }

    /// Starts emitting a version here. False if it has been emitted before.
    fn start(&mut self, code: Code, mark: Mark) -> bool {
        let versions = self.translated.versions.get_mut(&code).into_iter().flatten();
        let mut waiting = versions.filter(|it| it.mark == mark && !it.is_emitted);
        let Some(version) = waiting.next() else { return false };
        (version.is_emitted, self.facts) = (true, version.facts);
        (self.flow, self.position) = self.find(code).expect("a version is of an instruction");
        self.place(mark);
        true
    }

    fn trace(&mut self, code: Code, mark: Mark) -> bool {
        self.backtrack = None;
        if !self.start(code, mark) {
            return false;
        }
        loop {
            self.size += 1;
            self.slow = None;
            let way = match self.instruction() {
                Err(Some(Way::Slow)) => self.step(),
                other => other,
            };
            let way = match way {
                Ok(()) if !self.next().is_target => {
                    self.position += 1;
                    continue;
                }
                Ok(()) => Way::Likely(self.next().code),
                Err(Some(way)) => way,
                Err(None) => return true,
            };
            self.show_pushes();
            match self.resolve(way) {
                Ok((code, mark)) if self.start(code, mark) => {}
                Ok((_, mark)) => break self.emit(Op::Jump(mark)),
                Err(code) => break self.leave_for(code),
            }
        }
        true
    }

    pub fn line(&self) -> Line {
        self.flow.lines[self.position]
    }

    pub fn next(&self) -> Line {
        self.flow.lines[self.position + 1]
    }

    /// The version for the present facts. It may have to box floats first.
    fn version(&mut self, code: Code, live: Live) -> Mark {
        let mut facts = self.facts.for_version(live);
        if !self.flow.block.contains(code) {
            facts.alternative = None;
        }
        let versions = self.translated.versions.entry(code).or_default();
        if let Some(exact) = versions.iter().find(|it| it.facts == facts) {
            return exact.mark;
        }
        let alike = versions.iter().filter(|it| it.facts.continuation == facts.continuation);
        if alike.count() >= MAX_VERSIONS {
            let fitting = versions.iter().filter(|it| facts.implies(&it.facts));
            if let Some(best) = fitting.max_by_key(|it| it.facts.weight()) {
                return best.mark;
            } else if facts.has_unboxed() {
                self.box_floats(live);
                return self.version(code, live);
            }
            facts = Facts::NONE;
        }
        let mark = Mark(self.translated.marks);
        self.translated.marks += 1;
        versions.push(Version { facts, mark, is_emitted: false });
        self.wanted_versions.push((code, mark));
        mark
    }

    /// The version that a way leads to, or else the code that native code has to leave for.
    fn resolve(&mut self, way: Way) -> Result<(Code, Mark), Code> {
        let (Way::Likely(mut code) | Way::Rare(mut code)) = way else {
            unreachable!("only ways out of an instruction are resolved")
        };
        let mut is_wanted = matches!(way, Way::Likely(_)) || self.profile.is_hot(code);
        // A block exists only if it has been run, so its start is a good guess.
        is_wanted |= self.size < self.profile.allowance && matches!(self.find(code), Some((_, 0)));
        if code == self.program.fail() {
            code = self.facts.alternative.ok_or(code)?;
            (self.facts, is_wanted) = (Facts::NONE, true);
        }
        let (flow, position) = is_wanted.then(|| self.find(code)).flatten().ok_or(code)?;
        Ok((code, self.version(code, flow.lines[position].live)))
    }

    /// The mark for a conditional jump.
    pub fn way(&mut self, way: Way) -> Mark {
        let is_backtrack = self.facts.alternative.is_none()
            && matches!(way, Way::Likely(code) | Way::Rare(code) if code == self.program.fail());
        match (way, self.backtrack) {
            (Way::Local(mark), _) => return mark,
            (Way::Slow, _) => return self.slow(),
            (_, Some(mark)) if is_backtrack => return mark,
            _ => {}
        }
        let (facts, length) = (self.facts, self.ops.len());
        let resolved = self.resolve(way);
        let boxing = self.ops.split_off(length);
        let mark = match resolved {
            Ok((_, mark)) if boxing.is_empty() => mark,
            _ => self.aside(|this| {
                this.ops = boxing;
                match resolved {
                    Ok((_, mark)) => this.emit(Op::Jump(mark)),
                    Err(code) => this.leave_for(code),
                }
            }),
        };
        self.facts = facts;
        if is_backtrack {
            self.backtrack = Some(mark);
        }
        mark
    }

    /// Goes on with code that has no version here: through its gate, or in the interpreter.
    fn leave_for(&mut self, code: Code) {
        if code == self.program.fail() {
            self.mov(Reg::T0, self.choice_field(self.layout.choice.alternative));
            return self.dispatch();
        }
        self.box_floats(!0);
        let facts = self.facts.for_elsewhere();
        let exit = Exit { mark: self.here(), facts };
        // Locating it keeps its block alive, so that no other code gets the address.
        if self.locate(code).is_some() {
            self.translated.exits.add(code, exit);
        }
        self.load_label(Reg::T0, code);
        self.emit(Op::Jump(self.routines.spill_and_dispatch));
    }

    /// Loads the address of some code. For a stub, that is read when it is needed, as it changes.
    pub fn load_label(&mut self, to: Reg, code: Code) {
        let stub = self.locate(code).and_then(|(flow, at)| Some(flow.block.at(flow.stub(at)??)));
        self.mov(to, stub.unwrap_or(code).word() as i64);
        if stub.is_some() {
            self.mov(to, at(to, 0));
        }
    }

    /// Goes on with the code in `T0`. The argument registers are in memory.
    pub fn dispatch(&mut self) {
        self.emit(Op::Dispatch(self.routines.leave));
    }

    /// Where to jump to have the interpreter run this instruction.
    pub fn slow(&mut self) -> Mark {
        if let Some(mark) = self.slow {
            return mark;
        }
        let line = self.line();
        let mark = self.aside(|this| {
            this.facts = this.facts_ahead;
            if !this.profile.is_often_slow(line.code) {
                this.box_floats(line.live);
                this.mov(Reg::T0, line.code.word() as i64);
                this.mov(Reg::T1, line.instruction.opcode() as i64);
                this.emit(Op::Jump(this.routines.rare_step));
            } else if this.step().is_ok() {
                this.jump(Way::Likely(this.next().code));
            }
        });
        *self.slow.insert(mark)
    }

    /// Has the interpreter run this instruction, and goes on natively if it does.
    pub fn step(&mut self) -> GoesOn {
        let Line { code, mut instruction, live, .. } = self.line();
        self.show_pushes();
        self.box_floats(live);
        self.spill(live);
        self.mov(Reg::T0, code.word() as i64);
        self.mov(Reg::T1, (self.layout.step)(instruction.opcode()) as i64);
        self.emit(Op::Call(self.routines.step));
        if instruction.opcode().effect() == crate::code::Effect::Leaves {
            self.dispatch();
            return Err(None);
        }
        let elsewhere = self.aside(Self::dispatch);
        self.branch(Condition::Unequal, Reg::T0, self.next().code.word() as i64, elsewhere);
        self.facts.after_step();
        instruction.operands(&mut |operand, _| {
            if let Operand::Out(register) = operand {
                self.facts.set(*register, super::facts::Fact::NOTHING);
            }
        });
        // A call or an alternative comes to its next instruction with other registers.
        if super::flow::restored(instruction).is_some() || matches!(instruction, I::Call { .. }) {
            self.facts = Facts::NONE;
        }
        self.reload(self.next().live);
        Ok(())
    }

    pub fn spill(&mut self, live: Live) {
        for n in (0..PINNED).filter(|n| live >> n & 1 == 1) {
            self.mov(self.home(n), Reg::X(n as u8));
        }
    }

    fn reload(&mut self, live: Live) {
        for n in (0..PINNED).filter(|n| live >> n & 1 == 1) {
            self.mov(Reg::X(n as u8), self.home(n));
        }
    }

    /// Where the `Machine` has an argument register.
    pub fn home(&self, register: u16) -> Memory {
        at(Reg::Machine, self.layout.registers + 8 * i32::from(register))
    }

    pub fn mark(&mut self) -> Mark {
        self.translated.marks += 1;
        Mark(self.translated.marks - 1)
    }

    pub fn place(&mut self, mark: Mark) {
        self.emit(Op::Mark(mark));
    }

    pub fn here(&mut self) -> Mark {
        let mark = self.mark();
        self.place(mark);
        mark
    }

    /// Emits operations out of the expected path. They must end in a jump.
    pub fn aside(&mut self, emit: impl FnOnce(&mut Self)) -> Mark {
        let (mark, facts, outer) = (self.mark(), self.facts, std::mem::take(&mut self.ops));
        emit(self);
        self.asides.push(Op::Mark(mark));
        self.asides.append(&mut self.ops);
        (self.facts, self.ops) = (facts, outer);
        mark
    }

    pub fn emit(&mut self, op: Op) {
        self.ops.push(op);
    }

    pub fn mov(&mut self, to: impl Into<Value>, from: impl Into<Value>) {
        let (to, from) = (to.into(), from.into());
        if to != from {
            self.emit(Op::Move(to, from));
        }
    }

    pub fn jump(&mut self, way: Way) {
        let mark = self.way(way);
        self.emit(Op::Jump(mark));
    }

    pub fn branch(
        &mut self,
        when: Condition,
        left: impl Into<Value>,
        right: impl Into<Value>,
        to: Mark,
    ) {
        self.emit(Op::Branch(when, left.into(), right.into(), to));
    }

    pub fn go_if(
        &mut self,
        when: Condition,
        left: impl Into<Value>,
        right: impl Into<Value>,
        way: Way,
    ) {
        let mark = self.way(way);
        self.branch(when, left, right, mark);
    }
}

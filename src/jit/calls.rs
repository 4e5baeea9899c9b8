//! Templates for frames, calls and returns.

use super::facts::{Facts, Since};
use super::flow::first;
use super::ops::{Arithmetic, Condition, Mark, Op, Reg, Shift, at};
use super::translate::{GoesOn, Translator, Way};
use crate::code::{Address, Code, Entry, Instruction as I, Opcode};

/// A predicate with at most this many instructions is inlined, if it calls nothing and has no
/// choice point.
const MAX_INLINED: usize = 40;

impl Translator<'_> {
    /// Puts in `T0` the top of a new record of this size.
    pub fn stack_top(&mut self, bytes: u32, may_grow: bool) {
        self.mov(Reg::T0, Reg::Frame);
        self.emit(Op::MoveIf(Condition::Below, Reg::T0, Reg::Choice.into()));
        if may_grow {
            let end = at(Reg::Machine, self.layout.stack_end);
            self.go_if(Condition::Above, Reg::T0, end, Way::Slow);
        }
        self.compute(Arithmetic::Add, Reg::T0, i64::from(bytes));
    }

    /// Stores in the record at `T0` its distance from an older one.
    pub fn link(&mut self, field: i32, older: Reg) {
        self.mov(Reg::T1, Reg::T0);
        self.compute(Arithmetic::Subtract, Reg::T1, older);
        self.mov(at(Reg::T0, field), Reg::T1);
    }

    pub fn allocate(&mut self, bytes: u32) -> GoesOn {
        self.stack_top(bytes, true);
        self.link(self.layout.frame.parent, Reg::Frame);
        self.mov(Reg::Frame, Reg::T0);
        let layout = self.layout;
        self.mov(at(Reg::Frame, layout.frame.continuation), at(Reg::Machine, layout.continuation));
        Ok(())
    }

    pub fn deallocate(&mut self) -> GoesOn {
        let layout = self.layout;
        self.mov(at(Reg::Machine, layout.continuation), at(Reg::Frame, layout.frame.continuation));
        self.compute(Arithmetic::Subtract, Reg::Frame, at(Reg::Frame, layout.frame.parent));
        self.facts.continuation = None;
        Ok(())
    }

    /// Tests the heap's limit, unless no more than `harmless` has happened since the last test.
    fn test_limit(&mut self, harmless: Since, passed: impl FnOnce(&mut Self) -> Mark) {
        if self.facts.since_test > harmless {
            let passed = passed(self);
            self.branch(Condition::Above, Reg::Heap, at(Reg::Machine, self.layout.limit), passed);
            self.facts.since_test = Since::Nothing;
        }
    }

    pub fn reserve(&mut self) -> GoesOn {
        self.test_limit(Since::Nothing, Self::slow);
        Ok(())
    }

    pub fn wake(&mut self) -> GoesOn {
        self.test_limit(Since::Pushes, Self::slow);
        Ok(())
    }

    pub fn proceed(&mut self) -> GoesOn {
        self.test_limit(Since::Nothing, Self::slow);
        if let Some(continuation) = self.facts.continuation {
            self.facts = Facts::RETURNED;
            return Err(Some(Way::Likely(continuation)));
        }
        self.mov(Reg::T0, at(Reg::Machine, self.layout.continuation));
        self.dispatch();
        Err(None)
    }

    pub fn call(&mut self, entry: Address) -> GoesOn {
        let continuation = self.next().code;
        self.want_gate(continuation);
        self.count_inference();
        self.mov(at(Reg::Machine, self.layout.continuation), continuation.word() as i64);
        self.facts.continuation = self.is_inlined(entry).then_some(continuation);
        self.enter(entry)
    }

    pub fn execute(&mut self, entry: Address) -> GoesOn {
        self.count_inference();
        self.facts.continuation = None;
        self.enter(entry)
    }

    fn count_inference(&mut self) {
        self.test_limit(Since::Nothing, Self::slow);
        let empty = self.aside(|this| {
            this.compute(Arithmetic::Add, Reg::Fuel, 1);
            this.jump(Way::Slow);
        });
        self.emit(Op::CountDown(Reg::Fuel, empty));
    }

    /// The entry, if it can be relied on to go on leading where it does now.
    pub fn settled(&mut self, address: Address) -> Option<[Code; 8]> {
        let entry = self.program.entry(address).filter(|entry| self.program.is_settled(entry))?;
        self.linked.insert(address);
        Some(entry.by_tag.each_ref().map(std::cell::Cell::get))
    }

    fn enter(&mut self, address: Address) -> GoesOn {
        self.facts.alternative = None;
        // For a variable, an entry leads to code that is right for every tag.
        let start = self.settled(address).map(|targets| targets[0]);
        let Some((flow, position)) = start.and_then(|start| self.find(start)) else {
            return self.enter_by_table(address);
        };
        let line = flow.lines[position];
        let is_switch = line.instruction.opcode() == Opcode::Reenter;
        Err(Some(match is_switch || self.facts.continuation.is_some() {
            true => Way::Likely(line.code),
            false => Way::Rare(line.code),
        }))
    }

    /// Goes where the entry says at the time.
    pub fn enter_by_table(&mut self, address: Address) -> GoesOn {
        self.spill(self.program.entry(address).map_or(!0, |entry| first(entry.arity as usize)));
        self.mov(Reg::T0, self.x(0));
        self.compute(Arithmetic::And, Reg::T0, 7);
        self.emit(Op::Shift(Shift::Left, Reg::T0, 3.into()));
        let table = address.0 as usize + std::mem::offset_of!(Entry, by_tag);
        self.compute(Arithmetic::Add, Reg::T0, table as i64);
        self.mov(Reg::T0, at(Reg::T0, 0));
        self.dispatch();
        Err(None)
    }

    fn is_inlined(&mut self, entry: Address) -> bool {
        if let Some(&known) = self.inlined.get(&entry) {
            return known;
        }
        let mut pending: Vec<Code> = self.settled(entry).into_iter().flatten().collect();
        let (mut seen, mut size) = (vec![self.program.fail()], 0);
        while let Some(code) = pending.pop().filter(|_| size <= MAX_INLINED) {
            let Some((flow, 0)) = (!seen.contains(&code)).then(|| self.find(code)).flatten() else {
                continue;
            };
            seen.push(code);
            for line in &flow.lines {
                size += match line.instruction {
                    I::Expand { .. } => 0,
                    I::Call { .. } | I::Execute { .. } | I::RunClauseList { .. } => MAX_INLINED + 1,
                    I::RunNative { .. } | I::Apply { .. } => MAX_INLINED + 1,
                    I::Try2 { .. } | I::Try4 { .. } | I::Try6 { .. } => MAX_INLINED + 1,
                    _ => 1,
                };
                pending.extend(flow.labels(line.instruction));
            }
        }
        *self.inlined.entry(entry).or_insert((1..=MAX_INLINED).contains(&size))
    }
}

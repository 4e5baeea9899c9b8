//! Templates that select clauses.

use super::facts::{NONVARIABLE, Tags, VARIABLE, only};
use super::ops::{Arithmetic, Condition, Mark, Op, Reg, Shift, at, cell};
use super::terms::{BOX, HEADER, PAIR, STRUCTURE, constant};
use super::translate::{GoesOn, Translator, Way, likely, rare};
use crate::code::{Address, Code, In, Label, TABLE_MULTIPLIER};
use crate::term::{Key, Tag, Term};

/// A switch with more cases than this looks its key up in the interpreter's table.
const MAX_COMPARED: usize = 32;
/// Up to this many keys are compared in turn, and more by halving.
const MAX_IN_TURN: usize = 4;

impl Translator<'_> {
    /// The way to a clause. One that is inlined, or that only backtracks, needs no profile.
    fn to_clause(&self, code: Code) -> Way {
        if self.facts.continuation.is_some() { Way::Likely(code) } else { Way::Rare(code) }
    }

    pub fn reenter(&mut self, entry: Address, unbound: Label) -> GoesOn {
        let (first, own) = (In(0), self.line().code);
        let unbound = self.to_clause(unbound.code());
        let Some(targets) = self.settled(entry).filter(|targets| targets[0] == own) else {
            self.expect_bound(first, Reg::T0, unbound)?;
            return self.enter_by_table(entry);
        };
        // Tags that lead to the same code are tested together, and those in the profile first.
        let mut cases: Vec<(Tags, Code)> = Vec::new();
        for tag in [Tag::Pair, Tag::Struct, Tag::Int, Tag::Atom, Tag::Boxed] {
            let target = targets[tag as usize];
            match cases.iter_mut().find(|(_, known)| *known == target) {
                _ if self.fact(first).tags & only(tag) == 0 => {}
                Some((tags, _)) => *tags |= only(tag),
                None => cases.push((only(tag), target)),
            }
        }
        let fail = self.program.fail();
        cases.sort_by_key(|&(_, target)| (target == fail, !self.profile.is_hot(target)));
        let Some((&(tags, target), rest)) = cases.split_first() else { return Err(Some(unbound)) };
        let reg = self.target(crate::code::Out(0), Reg::T0);
        let other = self.aside(|this| {
            for (n, &(tags, target)) in rest.iter().enumerate() {
                let mark = match this.find(target).is_some() || target == fail {
                    true => this.way_if(first, tags, this.to_clause(target)),
                    false => this.aside(|this| _ = this.enter_by_table(entry)),
                };
                let is_last = n + 1 == rest.len();
                this.emit(if is_last { Op::Jump(mark) } else { Op::BranchTags(reg, tags, mark) });
            }
        });
        self.expect(first, Reg::T0, tags, unbound, Way::Local(other))?;
        if self.find(target).is_none() && target != fail {
            return self.enter_by_table(entry);
        }
        Err(Some(self.to_clause(target)))
    }

    pub fn switch_list(&mut self, from: In, [unbound, pair, nil, other]: [Label; 4]) -> GoesOn {
        let reg = self.target(crate::code::Out(from.0), Reg::T0);
        let no_pair = self.aside(|this| {
            this.hold(from, Reg::T0);
            this.facts.set(from.0, super::facts::Fact::among(NONVARIABLE));
            let nil = this.way_if(from, only(Tag::Atom), likely(nil));
            this.branch(Condition::Equal, reg, constant(Term::NIL), nil);
            this.jump(likely(other));
        });
        self.expect(from, Reg::T0, PAIR, rare(unbound), Way::Local(no_pair))?;
        Err(Some(likely(pair)))
    }

    pub fn switch(&mut self, from: In, shift: u8, table: Label, ways: [Label; 2]) -> GoesOn {
        let [unbound, other] = ways;
        let reg = self.expect_bound(from, Reg::T0, rare(unbound))?;
        let tags = self.fact(from).tags & !VARIABLE;
        self.load_key(reg, tags);
        let mut cases: Vec<(Term, Code)> = self.flow.block.cases(table.code(), shift).collect();
        if cases.len() > MAX_COMPARED {
            return self.look_up(table, shift, other);
        }
        cases.retain(|(key, _)| tags & only(Key(*key).tag()) != 0);
        cases.sort_by_key(|&(key, _)| key.bits());
        let is_small = cases.len() <= MAX_IN_TURN;
        let mut marks = Vec::new();
        for (key, target) in cases {
            let way = if is_small { Way::Likely(target) } else { self.to_clause(target) };
            marks.push((constant(key), self.way_if(from, only(Key(key).tag()), way)));
        }
        let other = self.way(likely(other));
        self.search(&marks, other);
        Err(None)
    }

    /// Puts a term's key in `T1`. That of a box is a slow case.
    fn load_key(&mut self, term: Reg, tags: Tags) {
        if tags == STRUCTURE {
            return self.mov(Reg::T1, cell(term, HEADER));
        }
        self.mov(Reg::T1, term);
        if tags & (STRUCTURE | PAIR | BOX) != 0 {
            let done = self.mark();
            let no_structure = self.aside(|this| {
                this.branch_on(term, BOX, Way::Slow);
                this.mov(Reg::T1, constant(Key::PAIR.0));
                this.emit(Op::Jump(done));
            });
            self.emit(Op::BranchTags(term, super::facts::IMMEDIATE, done));
            self.emit(Op::BranchTags(term, !STRUCTURE, no_structure));
            self.mov(Reg::T1, cell(term, HEADER));
            self.place(done);
        }
    }

    fn search(&mut self, cases: &[(i64, Mark)], other: Mark) {
        if cases.len() <= MAX_IN_TURN {
            cases.iter().for_each(|&(key, mark)| self.branch(Condition::Equal, Reg::T1, key, mark));
            return self.emit(Op::Jump(other));
        }
        let ((lower, upper), in_upper) = (cases.split_at(cases.len() / 2), self.mark());
        self.branch(Condition::NotBelow, Reg::T1, upper[0].0, in_upper);
        self.search(lower, other);
        self.place(in_upper);
        self.search(upper, other);
    }

    /// Only the first place that a key can have is tried here.
    fn look_up(&mut self, table: Label, shift: u8, other: Label) -> GoesOn {
        self.mov(Reg::T0, TABLE_MULTIPLIER as i64);
        self.compute(Arithmetic::Multiply, Reg::T0, Reg::T1);
        self.emit(Op::Shift(Shift::Right, Reg::T0, i64::from(shift).into()));
        self.emit(Op::Shift(Shift::Left, Reg::T0, 4.into()));
        self.compute(Arithmetic::Add, Reg::T0, table.0 as i64);
        let missed = self.aside(|this| {
            this.go_if(Condition::Equal, at(Reg::T0, 0), 0, likely(other));
            this.jump(Way::Slow);
        });
        self.branch(Condition::Unequal, Reg::T1, at(Reg::T0, 0), missed);
        self.spill(self.line().live);
        self.mov(Reg::T0, at(Reg::T0, 8));
        self.dispatch();
        Err(None)
    }
}

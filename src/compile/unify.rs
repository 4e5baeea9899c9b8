//! Code that unifies a register with a term of the clause.
//!
//! There are two forms. `unify` is complete: a compound gets code that reads it and code that
//! builds it, like the WAM's read and write modes, with the likelier one in line. `test_match`
//! never binds, so failing needs nothing undone. Where it would have to bind, it jumps to `unsure`
//! or leaves that unification for later.

use smallvec::SmallVec;

use super::emit::Emitter;
use super::ir::{FAIL, Reg};
use crate::code::{In, Instruction as I, Label, Out};
use crate::term::{Functor, Key, Tag, Term};

/// Deeper parts of a pattern are built and unified whole.
const MAX_DEPTH: usize = 12;
/// A larger pattern is built once, not again for each of its parts.
const MAX_REBUILT: usize = 48;

/// The distance in bytes from a compound's tagged pointer to an argument.
pub fn argument_offset(tag: Tag, position: usize) -> i32 {
    8 * (position as i32 + i32::from(tag == Tag::Struct)) - tag as i32
}

/// How `test_match` is to go about it, and what it has found.
pub struct Matching {
    pub fail: Label,
    /// None to test only what is known to be bound.
    pub unsure: Option<Label>,
    /// Unifications put off, as hints say they would bind. None if nothing may be put off.
    pub deferred: Option<Vec<(Reg, Term)>>,
    /// `=>`: the term must be an instance of the pattern.
    pub one_way: bool,
    /// For each register taken out of another: that one, and the position in it.
    pub parts: Vec<(Reg, Reg, usize)>,
    /// Registers found identical to a constant or to a variable of the clause.
    pub matched: Vec<(Reg, Term)>,
}

impl Matching {
    pub fn new(fail: Label, unsure: Option<Label>) -> Matching {
        Matching {
            fail,
            unsure,
            deferred: None,
            one_way: false,
            parts: Vec::new(),
            matched: Vec::new(),
        }
    }
}

impl Emitter<'_> {
    pub fn unify_terms(&mut self, left: Term, right: Term) {
        let (left, right) = self.oriented(left, right);
        if self.is_fresh(left) && !self.contains(right, left) {
            let reg = self.register(right);
            return self.name(left, reg);
        }
        let reg = self.register(left);
        self.unify(reg, right, 0);
    }

    /// Puts a fresh variable first, or else any variable.
    pub fn oriented(&self, left: Term, right: Term) -> (Term, Term) {
        if self.is_fresh(right) || !left.is_var() { (right, left) } else { (left, right) }
    }

    pub fn contains(&self, term: Term, var: Term) -> bool {
        let mut variables = Vec::new();
        self.collect_variables(term, &mut variables);
        variables.contains(&var)
    }

    pub fn unify(&mut self, reg: Reg, pattern: Term, depth: usize) {
        if self.is_fresh(pattern) {
            return self.name(pattern, reg);
        }
        if !pattern.is_pointer() {
            self.emit(I::UnifyConst { from: In(reg), value: pattern, fail: FAIL });
        } else if pattern.is_compound()
            && !self.occurs_check
            && depth < MAX_DEPTH
            && self.size(pattern) <= MAX_REBUILT
        {
            self.unify_compound(reg, pattern, depth);
        } else {
            let (left, right) = (In(reg), In(self.register(pattern)));
            self.emit(match self.occurs_check {
                true => I::UnifyChecked { left, right, fail: FAIL },
                false => I::Unify { left, right, fail: FAIL },
            });
        }
        self.path.may_wake = true;
    }

    fn unify_compound(&mut self, reg: Reg, pattern: Term, depth: usize) {
        let read = |this: &mut Self, unbound: Label| {
            let parts = this.take_apart(reg, pattern, unbound, FAIL);
            for (part, arg) in parts.into_iter().zip(this.cells.args(pattern)) {
                this.unify(part, arg, depth + 1);
            }
        };
        let write = |this: &mut Self, bound: Label| {
            this.emit(I::BindNew { var: In(reg), tag: pattern.tag() as u8, bound });
            this.push_term(pattern);
        };
        let mut variables = Vec::new();
        self.collect_variables(pattern, &mut variables);
        let (mut join, other) = (self.open_join(variables), self.label());
        // The second form is reached only when its own test is sure to pass.
        let writing = self.hint(reg).is_some_and(Term::is_var);
        if writing {
            write(self, other)
        } else {
            read(self, other)
        }
        self.reach(&mut join);
        self.out_of_line(other, |this| {
            if writing {
                read(this, FAIL)
            } else {
                write(this, FAIL)
            }
            this.reach(&mut join);
        });
        self.close_join(join);
    }

    /// Tests the functor, and gives a register for each argument.
    fn take_apart(
        &mut self,
        reg: Reg,
        pattern: Term,
        unbound: Label,
        fail: Label,
    ) -> SmallVec<[Reg; 4]> {
        let (from, functor) = (In(reg), self.cells.0[pattern.index()]);
        let parts = self.part_registers(reg, pattern);
        let instruction = match *parts.iter().map(|&part| Out(part)).collect::<SmallVec<[Out; 4]>>()
        {
            [head, tail] if pattern.is(Tag::Pair) => I::GetPair { from, head, tail, unbound, fail },
            [a] => I::GetStruct1 { from, a, functor, unbound, fail },
            [a, b] => I::GetStruct2 { from, a, b, functor, unbound, fail },
            [a, b, c] => I::GetStruct3 { from, a, b, c, functor, unbound, fail },
            _ => {
                let whole = self.produce(|to| I::GetStruct { from, to, functor, unbound, fail });
                self.load_parts(whole, Tag::Struct, &parts);
                return parts;
            }
        };
        self.emit(instruction);
        parts
    }

    fn part_registers(&mut self, reg: Reg, pattern: Term) -> SmallVec<[Reg; 4]> {
        let (cells, functor): (_, Option<Functor>) = (self.hint_cells, self.cells.functor(pattern));
        let hint =
            self.hint(reg).filter(|&hint| hint.is_compound() && cells.functor(hint) == functor);
        let mut hints = hint.into_iter().flat_map(|hint| cells.args(hint));
        let parts = self.cells.places(pattern).map(|_| {
            let part = self.temporary();
            self.set_hint(part, hints.next());
            part
        });
        parts.collect()
    }

    fn load_parts(&mut self, whole: Reg, tag: Tag, parts: &[Reg]) {
        for (n, chunk) in parts.chunks(2).enumerate() {
            let (from, offset) = (In(whole), argument_offset(tag, 2 * n));
            self.emit(match *chunk {
                [a, b] => I::Args { from, a: Out(a), b: Out(b), offset },
                _ => I::Arg { from, to: Out(chunk[0]), offset },
            });
        }
    }

    /// `known` is the key that the dereferenced register is known to have.
    pub fn test_match(
        &mut self,
        reg: Reg,
        pattern: Term,
        known: Option<Key>,
        matching: &mut Matching,
    ) {
        // A list's tail is taken in a loop, as it can be long.
        let mut next = Some((reg, pattern, known));
        while let Some((reg, pattern, known)) = next.take() {
            let parts = self.test_outermost(reg, pattern, known, matching);
            for (position, (&part, arg)) in parts.iter().zip(self.cells.args(pattern)).enumerate() {
                matching.parts.push((part, reg, position));
                if let Some((earlier, pattern, _)) = next.replace((part, arg, None)) {
                    self.test_match(earlier, pattern, None, matching);
                }
            }
        }
    }

    /// Looks at the outermost symbol, and gives the registers of the arguments under it.
    fn test_outermost(
        &mut self,
        reg: Reg,
        pattern: Term,
        known: Option<Key>,
        matching: &mut Matching,
    ) -> SmallVec<[Reg; 4]> {
        let (from, fail) = (In(reg), matching.fail);
        if self.is_fresh(pattern) {
            self.name(pattern, reg);
        } else if known.is_some() && known == self.cells.key(pattern) {
            let parts = self.part_registers(reg, pattern);
            self.load_parts(reg, pattern.tag(), &parts);
            matching.matched.extend(parts.is_empty().then_some((reg, pattern)));
            return parts;
        } else if let Some(deferred) = &mut matching.deferred
            && (matching.unsure.is_none() || self.would_bind(reg, pattern))
        {
            deferred.push((reg, pattern));
        } else {
            let unsure = if matching.one_way { fail } else { matching.unsure.unwrap_or(fail) };
            if pattern.is_compound() {
                return self.take_apart(reg, pattern, unsure, fail);
            }
            if pattern.is_pointer() {
                let right = In(self.register(pattern));
                self.emit(I::MatchValue { left: from, right, unsure, fail });
            } else {
                self.emit(I::MatchConst { from, value: pattern, unbound: unsure, fail });
            }
            matching.matched.push((reg, pattern));
        }
        SmallVec::new()
    }

    fn would_bind(&self, reg: Reg, pattern: Term) -> bool {
        let Some(other) = self.register_of(pattern) else {
            return self.hint(reg).is_some_and(Term::is_var);
        };
        let is_open = |hint: Term| hint.is_var() || self.hint_cells.deep_key(hint).is_none();
        [reg, other].into_iter().filter_map(|reg| self.hint(reg)).any(is_open)
    }
}

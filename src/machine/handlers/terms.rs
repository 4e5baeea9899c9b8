//! Instructions that move, build, take apart and unify terms.

use super::{Registers, fallback};
use crate::code::{Code, Label, Out};
use crate::machine::Machine;
use crate::machine::events::SLACK;
use crate::term::{Functor, Heap, Tag, Term, atoms};

/// The dereferenced compound in a register, or leaves the instruction. The common case is tested first.
macro_rules! compound {
    ($r:ident, $op:ident, $tag:expr) => {{
        let mut term = $r.get($op.from);
        while !term.is($tag) {
            if !term.is_var() {
                goto!($op.fail);
            }
            let next = $r.cell(Term::from_bits(term.bits() & !7), 0);
            if next.bits() == term.bits() {
                goto!($op.unbound);
            }
            term = next;
        }
        term
    }};
}

macro_rules! structure {
    ($r:ident, $op:ident) => {{
        let term = compound!($r, $op, Tag::Struct);
        if $r.cell(term, -(Tag::Struct as i32)).bits() != $op.functor.bits() {
            goto!($op.fail);
        }
        term
    }};
}

impl Registers<'_> {
    #[inline(always)]
    fn take_arguments<const N: usize>(&mut self, structure: Term, registers: [Out; N]) {
        let mut n = 0;
        while n < N {
            self.set(registers[n], self.cell(structure, 8 * (n as i32 + 1) - Tag::Struct as i32));
            n += 1;
        }
    }

    #[inline(always)]
    fn new_var(&mut self) -> Term {
        let var = Term::from_bits(self.h);
        self.push(var);
        var
    }

    #[inline(always)]
    fn relative(&self, offset: i32) -> Term {
        Term::from_bits(self.h.wrapping_add(offset as u64))
    }
}

/// Whether two different dereferenced cells, neither a variable, could still be equal terms.
#[inline(always)]
pub fn may_be_equal(left: Term, right: Term) -> bool {
    (left.bits() ^ right.bits()) & 7 == 0 && left.is_pointer()
}

#[inline(always)]
pub fn either(holds: bool, next: Code, fail: Label) -> Code {
    if holds { next } else { fail.code() }
}

impl Machine {
    /// After a slow path that made terms, the rest of the clause still needs its room.
    #[inline]
    pub(in crate::machine) fn restore_slack(&mut self) {
        self.heap.raw_cells().reserve(SLACK);
    }
}

semantics! {
    Move(op, r) {
        let value = r.get(op.from);
        r.set(op.to, value);
    }
    Load(op, r) {
        let value = Term::from_bits(*r.slot(op.slot));
        r.set(op.to, value);
    }
    Store(op, r) {
        *r.slot(op.slot) = r.get(op.from).bits();
    }
    PutConst(op, r) {
        r.set(op.to, op.value);
    }
    PutVar(op, r) {
        let var = r.new_var();
        r.set(op.to, var);
    }
    PutPointer(op, r) {
        r.set(op.to, r.relative(op.offset));
    }
    PutLiteral(_, _r) {
        slow!(|m, op, next| {
            // SAFETY: the block owns the literal.
            m.heap.copy_in(unsafe { std::slice::from_raw_parts(op.cells.pointer(), op.length as usize) });
            m.x[op.to.0 as usize] = m.heap.raw_cells().pop().unwrap_or(Term::NIL);
            m.restore_slack();
            next
        });
    }
    Qualify(op, r) {
        let mut term = r.value(op.from);
        if !term.is(Tag::Struct) || r.cell(term, -(Tag::Struct as i32)).bits() != Functor::COLON.header().bits() {
            let goal = std::mem::replace(&mut term, r.relative(Tag::Struct as i32));
            r.push(Functor::new(atoms::COLON, 2).header());
            r.push(Term::atom(op.module));
            r.push(goal);
        } else {
            // As `Heap::innermost_qualified`.
            for _ in 0..Heap::MAX_OUTER_MODULES {
                let name = r.cell(term, 8 - Tag::Struct as i32);
                let inner = r.cell(term, 16 - Tag::Struct as i32);
                let (name, inner) = (r.deref(name), r.deref(inner));
                if !name.as_atom().is_some_and(|name| name.is_text())
                    || !inner.is(Tag::Struct)
                    || r.cell(inner, -(Tag::Struct as i32)).bits() != Functor::COLON.header().bits()
                {
                    break;
                }
                term = inner;
            }
        }
        r.set(op.to, term);
    }

    PushValue(op, r) {
        let value = r.get(op.from);
        r.push(value);
    }
    PushSlot(op, r) {
        let value = Term::from_bits(*r.slot(op.slot));
        r.push(value);
    }
    PushConst(op, r) {
        r.push(op.value);
    }
    PushVar(op, r) {
        let var = r.new_var();
        r.set(op.to, var);
    }
    PushPointer(op, r) {
        r.push(r.relative(op.offset));
    }
    BindNew(op, r) {
        let mut var = r.get(op.var);
        loop {
            if !var.is(Tag::Ref) {
                if !var.is(Tag::Attributed) {
                    goto!(op.bound);
                }
                slow!(|m, op, next| {
                    let var = m.heap.deref(m.x[op.var.0 as usize]);
                    if var.is_var() {
                        m.exec.bind(var, Term::from_bits(m.exec.heap.top() as u64 * 8 + u64::from(op.tag)));
                    }
                    either(var.is_var(), next, op.bound)
                });
            }
            let next = r.cell(var, 0);
            if next.bits() == var.bits() {
                break;
            }
            var = next;
        }
        r.bind(var, Term::from_bits(r.h + u64::from(op.tag)));
    }
    BindNewChecked(_, _r) {
        slow!(|m, op, next| {
            let var = m.heap.deref(m.x[op.var.0 as usize]);
            if var.is_var() {
                let compound = Term::from_bits(m.heap.top() as u64 * 8 + u64::from(op.tag));
                m.bind_and_wake(var, compound);
            }
            either(var.is_var(), next, op.bound)
        });
    }

    GetPair(op, r) {
        let pair = compound!(r, op, Tag::Pair);
        let (head, tail) = (r.cell(pair, -(Tag::Pair as i32)), r.cell(pair, 8 - Tag::Pair as i32));
        r.set(op.head, head);
        r.set(op.tail, tail);
    }
    GetStruct1(op, r) {
        let structure = structure!(r, op);
        r.take_arguments(structure, [op.a]);
    }
    GetStruct2(op, r) {
        let structure = structure!(r, op);
        r.take_arguments(structure, [op.a, op.b]);
    }
    GetStruct3(op, r) {
        let structure = structure!(r, op);
        r.take_arguments(structure, [op.a, op.b, op.c]);
    }
    GetStruct(op, r) {
        let structure = structure!(r, op);
        r.set(op.to, structure);
    }
    Arg(op, r) {
        let whole = r.get(op.from);
        r.set(op.to, r.cell(whole, op.offset));
    }
    Args(op, r) {
        let first = Term::from_bits(r.get(op.from).bits().wrapping_add(op.offset as u64));
        let (a, b) = (r.cell(first, 0), r.cell(first, 8));
        r.set(op.a, a);
        r.set(op.b, b);
    }
    MatchConst(op, r) {
        let term = r.value(op.from);
        if term.bits() != op.value.bits() {
            goto!(if term.is_var() { op.unbound } else { op.fail });
        }
    }
    MatchValue(op, r) {
        let (left, right) = (r.value(op.left), r.value(op.right));
        if left.bits() != right.bits() {
            if left.is_var() || right.is_var() {
                goto!(op.unsure);
            }
            if !may_be_equal(left, right) {
                goto!(op.fail);
            }
            return fallback::<Self>();
        }
    }
    MayUnify(op, r) {
        let (left, right) = (r.value(op.left), r.value(op.right));
        if left.bits() != right.bits() && !left.is_var() && !right.is_var() {
            if !may_be_equal(left, right) {
                goto!(op.fail);
            }
            return fallback::<Self>();
        }
    }
    ExpectVar(op, r) {
        let term = r.value(op.from);
        r.set(Out(op.from.0), term);
        if !term.is(Tag::Ref) {
            goto!(op.unsure);
        }
    }
    ExpectNothing(op, _r) {
        goto!(op.unsure);
    }
    ExpectDistinct(op, r) {
        if r.get(op.left).bits() == r.get(op.right).bits() {
            goto!(op.unsure);
        }
    }

    UnifyConst(op, r) {
        let term = r.value(op.from);
        if term.is(Tag::Ref) {
            r.bind(term, op.value);
        } else if term.bits() != op.value.bits() {
            if !term.is(Tag::Attributed) {
                goto!(op.fail);
            }
            slow!(|m, op, next| either(m.exec.unify_unchecked(m.x[op.from.0 as usize], op.value), next, op.fail));
        }
    }
    Unify(op, r) {
        let (left, right) = (r.value(op.left), r.value(op.right));
        if left.is(Tag::Ref) && !(right.is(Tag::Ref) && right.bits() >= left.bits()) {
            r.bind(left, right);
        } else if left.bits() == right.bits() {
        } else if right.is(Tag::Ref) {
            r.bind(right, left);
        } else if left.is_var() || right.is_var() || may_be_equal(left, right) {
            return fallback::<Self>();
        } else {
            goto!(op.fail);
        }
    }
    UnifyChecked(_, _r) {
        return slow_path!(|m, op, here| {
            match m.exec.unify(m.x[op.left.0 as usize], m.x[op.right.0 as usize]) {
                Ok(unified) => either(unified, super::after::<Self>(here), op.fail),
                Err(error) => m.raise(here, error),
            }
        });
    }
}

fallbacks! {
    MatchValue(op, r) {
        if r.clash_shallowly(op.left, op.right) {
            goto!(op.fail);
        }
        slow!(|m, Self(op), next| match m.heap.unifies_as_is(m.x[op.left.0 as usize], m.x[op.right.0 as usize]) {
            Some(unifies) => either(unifies, next, op.fail),
            None => op.unsure.code(),
        });
    }
    MayUnify(op, r) {
        if r.clash_shallowly(op.left, op.right) {
            goto!(op.fail);
        }
    }
    Unify(op, r) {
        let (left, right) = (r.value(op.left), r.value(op.right));
        match if left.is_var() || right.is_var() { None } else { r.unify_small(left, right) } {
            Some(true) => {}
            Some(false) => goto!(op.fail),
            None => slow!(|m, Self(op), next| {
                either(m.exec.unify_compounds(m.x[op.left.0 as usize], m.x[op.right.0 as usize]), next, op.fail)
            }),
        }
    }
}

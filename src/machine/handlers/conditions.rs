//! Instructions that test types and compare terms.

use super::fallback;
use super::terms::{either, may_be_equal};
use crate::code::TypeTest;
use crate::term::{Functor, Tag, Term, atoms};

#[inline(always)]
fn order_atom(order: std::cmp::Ordering) -> Term {
    Term::atom(if order.is_lt() {
        atoms::LESS
    } else if order.is_eq() {
        atoms::EQUALS
    } else {
        atoms::GREATER
    })
}

semantics! {
    IfType(op, r) {
        let term = r.value(op.from);
        if op.pass >> (term.bits() & 7) & 1 == 0 {
            if op.inspect >> (term.bits() & 7) & 1 == 0 {
                goto!(op.fail);
            }
            if term.is(Tag::Boxed) {
                slow!(|m, op, next| {
                    let term = m.x[op.from.0 as usize];
                    let passes = match op.test {
                        TypeTest::Integer => m.heap.is_integer(term),
                        TypeTest::Float => m.heap.as_float(term).is_some(),
                        TypeTest::String => m.heap.is_string(term),
                        _ => m.heap.is_number(term),
                    };
                    either(passes, next, op.fail)
                });
            }
            if !term.is_text_atom() {
                goto!(op.fail);
            }
        }
    }
    IfConst(op, r) {
        if r.value(op.from).bits() != op.value.bits() {
            goto!(op.fail);
        }
    }
    IfNotConst(op, r) {
        if r.value(op.from).bits() == op.value.bits() {
            goto!(op.fail);
        }
    }
    IfIdentical(op, r) {
        let (left, right) = (r.value(op.left), r.value(op.right));
        if left.bits() != right.bits() && !left.is_var() && may_be_equal(left, right) {
            return fallback::<Self>();
        }
        if u8::from(left.bits() == right.bits()) != op.wanted {
            goto!(op.fail);
        }
    }
    IfOrdered(op, r) {
        let (left, right) = (r.value(op.left), r.value(op.right));
        if !(left.is(Tag::Int) && right.is(Tag::Int)) {
            slow!(|m, op, next| {
                let order = m.heap.compare(m.x[op.left.0 as usize], m.x[op.right.0 as usize]);
                either(op.relation.holds(Some(order)), next, op.fail)
            });
        }
        if !op.relation.holds(Some((left.bits() as i64).cmp(&(right.bits() as i64)))) {
            goto!(op.fail);
        }
    }
    Order(op, r) {
        let (left, right) = (r.value(op.left), r.value(op.right));
        if !(left.is(Tag::Int) && right.is(Tag::Int)) {
            slow!(|m, op, next| {
                m.x[op.to.0 as usize] = order_atom(m.heap.compare(m.x[op.left.0 as usize], m.x[op.right.0 as usize]));
                next
            });
        }
        r.set(op.to, order_atom((left.bits() as i64).cmp(&(right.bits() as i64))));
    }
    FunctorOf(op, r) {
        let term = r.value(op.from);
        let (name, arity) = if term.is(Tag::Struct) {
            let functor = Functor::from_header(r.cell(term, -(Tag::Struct as i32)));
            if functor.arity() == 0 {
                goto!(op.unsure);
            }
            (Term::atom(functor.name()), functor.arity())
        } else if term.is(Tag::Pair) {
            (Term::atom(atoms::PAIR), 2)
        } else if term.is_atomic() {
            (term, 0)
        } else {
            goto!(op.unsure);
        };
        r.set(op.name, name);
        r.set(op.arity, Term::count(arity));
    }
    ArgAt(op, r) {
        let (position, whole) = (r.value(op.position), r.value(op.from));
        if !(position.is(Tag::Int) && whole.is(Tag::Struct)) {
            goto!(op.unsure);
        }
        let arity = Functor::from_header(r.cell(whole, -(Tag::Struct as i32))).arity();
        if (position.small_value() - 1) as u64 >= arity as u64 {
            goto!(op.unsure);
        }
        r.set(op.to, r.cell(Term::from_bits(whole.bits() + position.bits()), -(Tag::Struct as i32) - Tag::Int as i32));
    }
}

fallbacks! {
    IfIdentical(op, r) {
        if !r.clash_shallowly(op.left, op.right) {
            slow!(|m, Self(op), next| {
                let identical = m.heap.identical(m.x[op.left.0 as usize], m.x[op.right.0 as usize]);
                either(u8::from(identical) == op.wanted, next, op.fail)
            });
        }
        if op.wanted != 0 {
            goto!(op.fail);
        }
    }
}

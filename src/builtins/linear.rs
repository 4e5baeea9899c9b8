//! The inner loops of `library(clpq)`, on the sparse linear forms that `clpq/rows.pl` describes.
//!
//! A form is a chain `t(Coefficient, Node, Rest)` that ends in `[]`. A node is a compound whose first
//! argument is its number. The numbers fall along a chain, which also rules out a cyclic one.

use smallvec::SmallVec;

use crate::error::{Error, Result};
use crate::machine::Machine;
use crate::term::{Atom, Heap, Number, Term, atoms};

/// What is left of a float below this share of its size, after an addition, is rounding error.
const NOISE: f64 = 1.0e-10;

#[derive(Clone, Copy)]
struct Link {
    /// The name of the compound, from which the links of a result take theirs.
    name: Atom,
    coefficient: Term,
    node: Term,
    number: i64,
    rest: Term,
}

/// The first link of a chain, whose node must be numbered below `above`.
#[inline]
fn first_link(heap: &Heap, chain: Term, above: i64) -> Result<Option<Link>> {
    let chain = heap.deref(chain);
    if chain == Term::NIL {
        return Ok(None);
    }
    heap.meter.spend(1)?;
    if let Some((functor, &[coefficient, node, rest])) = heap.compound(chain)
        && let Some((_, &[number, ..])) = heap.compound(heap.deref(node))
        && let Some(number) = heap.deref(number).as_small().filter(|&number| number < above)
    {
        let (coefficient, node) = (heap.deref(coefficient), heap.deref(node));
        return Ok(Some(Link { name: functor.name(), coefficient, node, number, rest }));
    }
    Err(Error::expected("linear_form", chain))
}

fn next_link(heap: &Heap, link: Link) -> Result<Option<Link>> {
    first_link(heap, link.rest, link.number)
}

fn number(heap: &Heap, term: Term) -> Result<Number> {
    heap.as_number(term).ok_or_else(|| Error::expected("number", term))
}

#[inline]
fn product(m: &mut Machine, coefficient: Term, factor: &Number) -> Result<Number> {
    match (number(&m.heap, coefficient)?, factor) {
        (Number::Int(x), &Number::Int(y)) if let Some(z) = x.checked_mul(y) => Ok(Number::Int(z)),
        (Number::Float(x), &Number::Float(y)) if m.env.arith.flags.accepts(x * y) => {
            Ok(Number::Float(x * y))
        }
        (x, Number::Int(1)) => Ok(x),
        (x, y) => m.env.arith.binary(&m.exec.heap, atoms::STAR, x, y.clone()),
    }
}

/// The sum, in which floats that cancel leave zero.
#[inline]
fn sum(m: &mut Machine, x: Number, y: Number) -> Result<Number> {
    let size = if let Number::Float(x) = x { x.abs() } else { 0.0 };
    let total = match (x, y) {
        (Number::Int(x), Number::Int(y)) if let Some(z) = x.checked_add(y) => Number::Int(z),
        (Number::Float(x), Number::Float(y)) if m.env.arith.flags.accepts(x + y) => {
            Number::Float(x + y)
        }
        (x, y) => m.env.arith.binary(&m.exec.heap, atoms::PLUS, x, y)?,
    };
    Ok(match total {
        Number::Float(total) if total.abs() <= NOISE * size => Number::Float(0.0),
        total => total,
    })
}

/// The coefficient as a term, unless it is zero.
#[inline]
fn nonzero(heap: &mut Heap, value: &Number) -> Result<Option<Term>> {
    match value {
        Number::Int(0) | Number::Float(0.0) => return Ok(None),
        Number::Int(_) | Number::Float(_) => {}
        Number::Big(_) | Number::Rational(_) => heap.afford(size_of::<Term>())?,
    }
    Ok(Some(heap.number(value)))
}

builtins! {
    /// '$add_forms'(+As, +M, +Bs, +N, -Sum, -Added) is det.
    /// Sum is the form As*M + Bs*N. Added lists the nodes that it has from Bs alone.
    fn add_forms(m: &mut Machine, left: Term, left_factor: Term, right: Term, right_factor: Term, result: Term, nodes: Term) -> Result<bool> {
        let (left_factor, right_factor) = (number(&m.heap, left_factor)?, number(&m.heap, right_factor)?);
        let is_unscaled = matches!(left_factor, Number::Int(1));
        let mut unread = left;
        let mut left = first_link(&m.heap, left, i64::MAX)?;
        let mut right = first_link(&m.heap, right, i64::MAX)?;
        let mut made = SmallVec::<[(Atom, Term, Term); 32]>::new();
        let mut added = SmallVec::<[Term; 16]>::new();
        loop {
            let a = left.filter(|a| right.is_none_or(|b| a.number >= b.number));
            let b = right.filter(|b| left.is_none_or(|a| b.number >= a.number));
            let (link, coefficient) = match (a, b) {
                (None, None) => break,
                // The rest of As is shared with Sum.
                (Some(_), None) if is_unscaled && right.is_none() => break,
                (Some(a), None) if is_unscaled => (a, Some(a.coefficient)),
                (Some(a), None) => {
                    let value = product(m, a.coefficient, &left_factor)?;
                    (a, nonzero(&mut m.heap, &value)?)
                }
                (None, Some(b)) => {
                    let value = product(m, b.coefficient, &right_factor)?;
                    let coefficient = nonzero(&mut m.heap, &value)?;
                    added.extend(coefficient.map(|_| b.node));
                    (b, coefficient)
                }
                (Some(a), Some(b)) => {
                    let x = product(m, a.coefficient, &left_factor)?;
                    let y = product(m, b.coefficient, &right_factor)?;
                    let value = sum(m, x, y)?;
                    (a, nonzero(&mut m.heap, &value)?)
                }
            };
            made.extend(coefficient.map(|coefficient| (link.name, coefficient, link.node)));
            if let Some(a) = a {
                (unread, left) = (a.rest, next_link(&m.heap, a)?);
            }
            if let Some(b) = b {
                right = next_link(&m.heap, b)?;
            }
        }
        let link = |rest, &(name, coefficient, node): &_| m.heap.structure(name, &[coefficient, node, rest]);
        let chain = made.iter().rev().fold(unread, link);
        let added = m.heap.list(&added);
        Ok(m.unify(result, chain)? && m.unify(nodes, added)?)
    }

    /// '$form_coefficient'(+Form, +Number, -Coefficient) is det.
    /// Coefficient is that of the node with this Number, or 0.
    fn form_coefficient(m: &mut Machine, form: Term, number: i64, coefficient: Term) -> Result<bool> {
        let mut link = first_link(&m.heap, form, i64::MAX)?;
        while let Some(passed) = link.filter(|link| link.number > number) {
            link = next_link(&m.heap, passed)?;
        }
        let found = link.filter(|link| link.number == number);
        m.unify(coefficient, found.map_or(Term::small(0), |link| link.coefficient))
    }
}

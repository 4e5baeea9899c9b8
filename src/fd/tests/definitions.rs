//! What each operation and constraint means, written without the solver's own arithmetic.

use dashu_base::{Abs, BitTest, UnsignedAbs};
use dashu_int::IBig;

use crate::fd::constraint::Linear;
use crate::fd::{Constraint, Int, IntSet, Kind, Operation, Relation};

/// The result, or `None` if it is undefined or has thousands of bits.
pub fn evaluate(operation: Operation, x: &IBig, y: &IBig) -> Option<IBig> {
    use Operation::*;
    let (zero, one) = (&IBig::ZERO, &IBig::ONE);
    let modulo = || (x % y + y) % y;
    let shift = |places: IBig| match usize::try_from((&places).abs()).ok().filter(|&n| n < 1000) {
        Some(count) if places >= *zero => Some(x << count),
        None if places >= *zero => (x == zero).then_some(IBig::ZERO),
        count => Some(x >> count.unwrap_or(1000)),
    };
    Some(match operation {
        Multiply => x * y,
        Quotient | Div | Mod | Rem if y == zero => return None,
        Quotient => x / y,
        Div => (x - modulo()) / y,
        Mod => modulo(),
        Rem => x % y,
        Power if x.abs() == *one => x.pow(usize::from(y.bit(0))),
        Power if x == zero && y > zero => IBig::ZERO,
        Power => x.pow(usize::try_from(y).ok().filter(|&n| n < 1000)?),
        Min => x.min(y).clone(),
        Max => x.max(y).clone(),
        And => x & y,
        Or => x | y,
        Xor => x ^ y,
        ShiftLeft => shift(y.clone())?,
        ShiftRight => shift(-y)?,
        Abs => x.abs(),
        Msb if x > zero => (x.bit_len() - 1).into(),
        Lsb if x > zero => (0..).find(|&bit| x.bit(bit))?.into(),
        Popcount if x >= zero => x.unsigned_abs().count_ones().into(),
        Msb | Lsb | Popcount => return None,
    })
}

fn sum_holds(sum: &Linear, values: &[IBig]) -> bool {
    let total: IBig = sum.coefficients.iter().zip(values).map(|(a, x)| a.to_big() * x).sum();
    match sum.relation {
        Relation::Equal => total == sum.constant.to_big(),
        Relation::Unequal => total != sum.constant.to_big(),
        Relation::AtMost => total <= sum.constant.to_big(),
    }
}

/// Whether a constraint holds when variable `i` has value `assignment[i]`.
pub fn holds(constraint: &Constraint, assignment: &[Int]) -> bool {
    let v: Vec<IBig> = constraint.vars.iter().map(|x| assignment[x.index()].to_big()).collect();
    let is = |place: usize, truth: bool| v[place] == IBig::from(truth);
    match &constraint.kind {
        Kind::Linear(sum) => sum_holds(sum, &v),
        Kind::Reified(sum) => is(v.len() - 1, sum_holds(sum, &v)),
        Kind::Member(set) => is(1, set.contains(&v[0].clone().into())),
        Kind::Logic(connective) => [(false, false), (false, true), (true, false), (true, true)]
            .iter()
            .any(|&(a, b)| is(0, a) && is(1, b) && is(2, connective.holds(a, b))),
        Kind::Apply(operation) => evaluate(*operation, &v[0], &v[1]).as_ref() == Some(&v[2]),
        Kind::Global(global) => global.holds(&v),
        Kind::Tripwire(domain) => is(1, true) || *domain == IntSet::single(v[0].clone().into()),
    }
}

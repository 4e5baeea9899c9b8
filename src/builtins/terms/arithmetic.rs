//! Arithmetic as predicates. The compiler inlines `is/2` and the comparisons; these serve `call/N`.

use std::cmp::Ordering;
use std::num::FpCategory;

use dashu_base::BitTest;
use dashu_int::IBig;

use crate::arith::{self, nearest_float};
use crate::builtins::{Argument, Maybe};
use crate::error::{Error, Result};
use crate::machine::{Control, Machine};
use crate::term::{Functor, Number, Term};

/// An integer of any size.
impl Argument for IBig {
    #[inline]
    fn take(m: &Machine, term: Term) -> Result<IBig> {
        match m.heap.as_number(term) {
            Some(Number::Int(value)) => Ok(value.into()),
            Some(Number::Big(value)) => Ok(value),
            _ => Err(Error::expected("integer", term)),
        }
    }
}

pub fn unify_number(m: &mut Machine, term: Term, number: impl Into<Number>) -> Result<bool> {
    let value = m.heap.number(&number.into());
    m.unify(term, value)
}

fn order(m: &mut Machine, left: Term, right: Term) -> Result<Option<Ordering>> {
    if let Some(order) = m.heap.compare_integers(left, right) {
        return Ok(Some(order));
    }
    let left = m.env.arith.eval(&m.exec.heap, left)?;
    Ok(arith::compare(&left, &m.env.arith.eval(&m.exec.heap, right)?))
}

fn natural(m: &Machine, term: Term) -> Result<Option<IBig>> {
    match Maybe::<IBig>::take(m, term)?.value {
        Some(value) if value < IBig::ZERO => Err(Error::domain("not_less_than_zero", term)),
        value => Ok(value),
    }
}

/// Checks a bound that is given, or makes it the closest one on that side of `number`.
fn bound(m: &mut Machine, bound: Term, side: Ordering, number: &Number) -> Result<bool> {
    if !m.heap.deref(bound).is_var() {
        let given = m.heap.as_number(bound);
        return Ok(given.is_some_and(|given| arith::compare(&given, number) == Some(side)));
    }
    let closest: Number = match arith::to_integer(number.clone()) {
        Ok(integer) => (integer + side as i8).into(),
        Err(_) if side.is_lt() => nearest_float(number).next_down().into(),
        Err(_) => nearest_float(number).next_up().into(),
    };
    unify_number(m, bound, closest)
}

builtins! {
    /// is(-Value, +Expression) is semidet.
    /// Evaluates Expression and unifies the number with Value. Every variable in it must be bound;
    /// for arithmetic that runs in every direction, see #=/2.
    #[treatment = Intrinsic(Is)]
    fn is(m: &mut Machine, value: Term, expression: Term) -> Result<bool> {
        let number = m.env.arith.eval(&m.exec.heap, expression)?;
        unify_number(m, value, number)
    }

    /// =:=(+Left, +Right) is semidet.
    /// The two expressions have the same value.
    #[treatment = Intrinsic(Compare(Relation::EQUAL))]
    fn equal(m: &mut Machine, left: Term, right: Term) -> Result<bool> {
        Ok(order(m, left, right)?.is_some_and(Ordering::is_eq))
    }

    /// =\=(+Left, +Right) is semidet.
    /// The two expressions have different values.
    #[treatment = Intrinsic(Compare(Relation::UNEQUAL))]
    fn unequal(m: &mut Machine, left: Term, right: Term) -> Result<bool> {
        Ok(order(m, left, right)?.is_none_or(Ordering::is_ne))
    }

    /// <(+Left, +Right) is semidet.
    /// The value of Left is less than that of Right.
    #[treatment = Intrinsic(Compare(Relation::LESS))]
    fn less(m: &mut Machine, left: Term, right: Term) -> Result<bool> {
        Ok(order(m, left, right)?.is_some_and(Ordering::is_lt))
    }

    /// >(+Left, +Right) is semidet.
    /// The value of Left is greater than that of Right.
    #[treatment = Intrinsic(Compare(Relation::GREATER))]
    fn greater(m: &mut Machine, left: Term, right: Term) -> Result<bool> {
        Ok(order(m, left, right)?.is_some_and(Ordering::is_gt))
    }

    /// =<(+Left, +Right) is semidet.
    /// The value of Left is at most that of Right.
    #[treatment = Intrinsic(Compare(Relation::AT_MOST))]
    fn at_most(m: &mut Machine, left: Term, right: Term) -> Result<bool> {
        Ok(order(m, left, right)?.is_some_and(Ordering::is_le))
    }

    /// >=(+Left, +Right) is semidet.
    /// The value of Left is at least that of Right.
    #[treatment = Intrinsic(Compare(Relation::AT_LEAST))]
    fn at_least(m: &mut Machine, left: Term, right: Term) -> Result<bool> {
        Ok(order(m, left, right)?.is_some_and(Ordering::is_ge))
    }

    /// succ(?Smaller, ?Larger) is semidet.
    /// Larger is Smaller + 1, and neither is negative. One of them must be bound.
    fn succ(m: &mut Machine, smaller: Term, larger: Term) -> Result<bool> {
        match (smaller.as_small(), larger.as_small()) {
            (Some(value @ 0..), _) if larger.is_var() => return unify_number(m, larger, value + 1),
            (_, Some(value @ 1..)) if smaller.is_var() => {
                return unify_number(m, smaller, value - 1);
            }
            _ => {}
        }
        match (natural(m, smaller)?, natural(m, larger)?) {
            (Some(value), _) => unify_number(m, larger, value + 1_u8),
            (_, Some(value)) => Ok(!value.is_zero() && unify_number(m, smaller, value - 1_u8)?),
            _ => Err(Error::instantiation()),
        }
    }

    /// plus(?Left, ?Right, ?Sum) is semidet.
    /// Left + Right is Sum. At least two of the three integers must be bound.
    fn plus(m: &mut Machine, left: Term, right: Term, sum: Term) -> Result<bool> {
        if let (Some(x), Some(y), true) = (left.as_small(), right.as_small(), sum.is_var()) {
            return unify_number(m, sum, x + y);
        }
        let known = |term| Maybe::<IBig>::take(m, term).map(|integer| integer.value);
        match (known(left)?, known(right)?, known(sum)?) {
            (Some(x), Some(y), _) => unify_number(m, sum, x + y),
            (Some(x), _, Some(total)) => unify_number(m, right, total - x),
            (_, Some(y), Some(total)) => unify_number(m, left, total - y),
            _ => Err(Error::instantiation()),
        }
    }

    /// divmod(+Dividend, +Divisor, -Quotient, -Remainder) is det.
    /// Quotient is Dividend div Divisor, and Remainder is Dividend mod Divisor.
    fn divmod(
        m: &mut Machine,
        dividend: IBig,
        divisor: IBig,
        quotient: Term,
        remainder: Term,
    ) -> Result<bool> {
        m.heap.meter.afford_division(dividend.bit_len(), divisor.bit_len())?;
        let (whole, rest) = arith::floored_division(dividend, &divisor)?;
        Ok(unify_number(m, quotient, whole)? && unify_number(m, remainder, rest)?)
    }

    /// nth_integer_root_and_remainder(+N, +Integer, -Root, -Remainder) is det.
    /// Root is the Nth root of Integer, rounded towards zero, and Root^N + Remainder is Integer.
    fn nth_root(
        m: &mut Machine,
        degree: IBig,
        integer: IBig,
        root: Term,
        remainder: Term,
    ) -> Result<bool> {
        let (whole, rest) = arith::root_and_remainder(&m.heap, degree.into(), integer.into())?;
        Ok(unify_number(m, root, whole)? && unify_number(m, remainder, rest)?)
    }

    /// float_class(+Float, -Class) is det.
    /// Class is nan, infinite, zero, subnormal or normal.
    fn float_class(m: &mut Machine, float: Term, class: Term) -> Result<bool> {
        let value = m.heap.as_float(float).ok_or_else(|| Error::expected("float", float))?;
        let name = m.heap.atom(match value.classify() {
            FpCategory::Nan => "nan",
            FpCategory::Infinite => "infinite",
            FpCategory::Zero => "zero",
            FpCategory::Subnormal => "subnormal",
            FpCategory::Normal => "normal",
        });
        m.unify(class, name)
    }

    /// float_parts(+Float, -Mantissa, -Base, -Exponent) is det.
    /// Float is Mantissa * Base^Exponent, where Base is 2 and Mantissa's size is from 0.5 up to 1.
    fn float_parts(
        m: &mut Machine,
        float: Number,
        mantissa: Term,
        base: Term,
        exponent: Term,
    ) -> Result<bool> {
        let (fraction, power) = libm::frexp(nearest_float(&float));
        Ok(unify_number(m, mantissa, fraction)?
            && m.unify(base, Term::small(2))?
            && m.unify(exponent, Term::small(power.into()))?)
    }

    /// bounded_number(?Low, ?High, +Number) is semidet.
    /// Low < Number < High. A bound that is not given becomes the closest integer or float.
    fn bounded_number(m: &mut Machine, low: Term, high: Term, number: Number) -> Result<bool> {
        Ok(!matches!(number, Number::Float(value) if !value.is_finite())
            && bound(m, low, Ordering::Less, &number)?
            && bound(m, high, Ordering::Greater, &number)?)
    }

    /// current_arithmetic_function(?Head) is nondet.
    /// Head, such as sin(_), is a function that is/2 can evaluate.
    fn current_arithmetic_function(m: &mut Machine, head: Term) -> Result<Control> {
        let (_, head) = m.heap.strip_module(m.context, head);
        if !head.is_var() {
            let functor =
                m.heap.functor(head).ok_or_else(|| Error::type_error("callable", head))?;
            return Ok(crate::arith::Evaluator::is_evaluable(functor).into());
        }
        let names = m.heap.atoms.iter().inspect(|_| m.heap.meter.burn(1));
        let functors = names.flat_map(|name| (0..=3).map(move |n| Functor::new(name, n)));
        let mut functors: Vec<Functor> =
            functors.filter(|&f| crate::arith::Evaluator::is_evaluable(f)).collect();
        functors.sort_by_key(|f| (m.heap.text(f.name()), f.arity()));
        let pattern =
            |f: Functor| if f.arity() == 0 { f.name().into() } else { m.heap.skeleton(f) };
        let heads: Vec<Term> = functors.into_iter().map(pattern).collect();
        m.answers(head, &heads)
    }
}

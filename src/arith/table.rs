//! The evaluable functions by name. The names are known atoms, so each `match` is a jump table.

use std::f64::consts;

use dashu_ratio::Relaxed;

use super::basic::{self, is_negative};
use super::float::{self, nearest_float};
use super::integer::{self, operation};
use super::{Evaluator, elementary, power};
use crate::error::{Error, Result};
use crate::term::{Atom, Heap, Number, Term, atoms};

type Constant = fn(&mut Evaluator) -> Result<Number>;
type Unary = fn(&mut Evaluator, &Heap, Number) -> Result<Number>;
type Binary = fn(&mut Evaluator, &Heap, Number, Number) -> Result<Number>;

pub(super) fn constant(name: Atom) -> Option<Constant> {
    Some(match name {
        atoms::PI => |e| e.flags.approximate(consts::PI),
        atoms::E => |e| e.flags.approximate(consts::E),
        atoms::INF | atoms::INFINITE => |_| Ok(f64::INFINITY.into()),
        atoms::NAN => |_| Ok(f64::NAN.into()),
        atoms::EPSILON => |_| Ok(f64::EPSILON.into()),
        atoms::MAX_INTEGER => |_| Ok(i64::MAX.into()),
        atoms::MIN_INTEGER => |_| Ok(i64::MIN.into()),
        atoms::MAX_TAGGED_INTEGER => |_| Ok(Term::MAX_SMALL.into()),
        atoms::MIN_TAGGED_INTEGER => |_| Ok(Term::MIN_SMALL.into()),
        atoms::RANDOM_FLOAT => |e| Ok(e.random.float().into()),
        atoms::CPUTIME => |e| {
            let time = e.cpu_clock.and_then(|clock| clock());
            Ok(time.ok_or_else(|| Error::evaluation("undefined"))?.as_secs_f64().into())
        },
        _ => return None,
    })
}

#[inline]
pub(super) fn unary(name: Atom) -> Option<Unary> {
    Some(match name {
        atoms::PLUS | atoms::EVAL => |_, _, x| Ok(x),
        atoms::MINUS => |_, _, x| Ok(basic::negate(x)),
        atoms::ABS => |_, _, x| Ok(if is_negative(&x) { basic::negate(x) } else { x }),
        atoms::SIGN => |_, _, x| Ok(basic::sign(&x)),
        atoms::SUCC => |_, _, x| Ok((integer::to_integer(x)? + 1_u8).into()),
        atoms::BACKSLASH => |_, _, x| Ok((!integer::to_integer(x)?).into()),
        atoms::MSB => |_, _, x| integer::highest_bit(x),
        atoms::LSB => |_, _, x| integer::lowest_bit(x),
        atoms::POPCOUNT => |_, _, x| integer::count_bits(x),
        atoms::RANDOM => |e, _, x| match x {
            Number::Int(bound @ 1..) => Ok(Number::Int(e.random.below(bound as u64) as i64)),
            Number::Float(bound) if bound.fract() == 0.0 => {
                Ok(e.random.below_big(&integer::positive(float::exact(&x)?)?))
            }
            _ => Ok(e.random.below_big(&integer::positive(x)?)),
        },

        atoms::FLOAT => |e, _, x| e.flags.check(e.flags.to_float(&x)?),
        atoms::INTEGER | atoms::ROUND => |_, _, x| Ok(float::whole(x, libm::round, Relaxed::round)),
        atoms::TRUNCATE | atoms::TRUNC => |_, _, x| Ok(float::whole(x, f64::trunc, Relaxed::trunc)),
        atoms::CEILING | atoms::CEIL => |_, _, x| Ok(float::whole(x, f64::ceil, Relaxed::ceil)),
        atoms::FLOOR => |_, _, x| Ok(float::whole(x, f64::floor, Relaxed::floor)),
        atoms::FLOAT_INTEGER_PART => |e, _, x| match x {
            Number::Float(x) => e.flags.check(x.trunc()),
            exact => Ok(basic::to_ratio(exact)?.trunc().into()),
        },
        atoms::FLOAT_FRACTIONAL_PART => |e, _, x| match x {
            Number::Float(x) => e.flags.check(libm::modf(x).0),
            exact => Ok(basic::to_ratio(exact)?.fractional_part().into()),
        },
        atoms::RATIONAL => |_, _, x| float::exact(&x),
        atoms::RATIONALIZE => |_, _, x| float::simplest(&x),
        atoms::NUMERATOR => |_, _, x| Ok(basic::to_ratio(x)?.into_parts().0.into()),
        atoms::DENOMINATOR => |_, _, x| Ok(integer::unsigned(basic::to_ratio(x)?.into_parts().1)),

        atoms::SQRT => |e, _, x| e.flags.square_root(&x),
        atoms::EXP => |e, _, x| e.flags.function(&x, elementary::exp),
        atoms::LOG => |e, _, x| e.flags.function(&x, elementary::ln),
        atoms::LOG2 => |e, _, x| e.flags.function(&x, elementary::log2),
        atoms::LOG10 => |e, _, x| e.flags.function(&x, elementary::log10),
        atoms::SIN => |e, _, x| e.flags.function(&x, elementary::sin),
        atoms::COS => |e, _, x| e.flags.function(&x, elementary::cos),
        atoms::TAN => |e, _, x| e.flags.function(&x, elementary::tan),
        atoms::COT => |e, _, x| e.flags.function(&x, |x| elementary::tan(x).recip()),
        atoms::ASIN => |e, _, x| e.flags.function(&x, elementary::asin),
        atoms::ACOS => |e, _, x| e.flags.function(&x, elementary::acos),
        atoms::ATAN => |e, _, x| e.flags.function(&x, elementary::atan),
        atoms::ACOT => |e, _, x| e.flags.function(&x, |x| elementary::atan(x.recip())),
        atoms::SINH => |e, _, x| e.flags.function(&x, elementary::sinh),
        atoms::COSH => |e, _, x| e.flags.function(&x, elementary::cosh),
        atoms::TANH => |e, _, x| e.flags.function(&x, elementary::tanh),
        atoms::ASINH => |e, _, x| e.flags.function(&x, libm::asinh),
        atoms::ACOSH => |e, _, x| e.flags.function(&x, libm::acosh),
        atoms::ATANH => |e, _, x| e.flags.function(&x, libm::atanh),
        atoms::ACOTH => |e, _, x| e.flags.function(&x, |x| libm::atanh(x.recip())),
        atoms::LGAMMA => |e, _, x| e.flags.function(&x, libm::lgamma),
        atoms::ERF => |e, _, x| e.flags.function(&x, libm::erf),
        atoms::ERFC => |e, _, x| e.flags.function(&x, libm::erfc),
        _ => return None,
    })
}

#[inline]
pub(super) fn binary(name: Atom) -> Option<Binary> {
    Some(match name {
        atoms::PLUS | atoms::PLUS_NAME => |e, heap, x, y| e.flags.add(heap, x, y),
        atoms::MINUS => |e, heap, x, y| e.flags.subtract(heap, x, y),
        atoms::STAR => |e, heap, x, y| e.flags.multiply(heap, x, y),
        atoms::SLASH => |e, heap, x, y| e.flags.divide(heap, x, y),
        atoms::RDIV => |_, heap, x, y| basic::divide_exactly(heap, x, y),
        atoms::POWER | atoms::CARET => |e, heap, x, y| power::raise(&e.flags, heap, x, y),
        atoms::MAX => |_, _, x, y| Ok(basic::extreme(x, y, true)),
        atoms::MIN => |_, _, x, y| Ok(basic::extreme(x, y, false)),
        atoms::MAXR => |_, _, x, y| Ok(basic::exact_extreme(x, y, true)),
        atoms::MINR => |_, _, x, y| Ok(basic::exact_extreme(x, y, false)),
        atoms::CMPR => |e, _, x, y| match basic::compare_exactly(&x, &y) {
            Some(order) => Ok(Number::Int(order as i64)),
            None => e.flags.check(f64::NAN),
        },
        atoms::COPYSIGN => {
            |_, _, x, y| Ok(if is_negative(&x) == is_negative(&y) { x } else { basic::negate(x) })
        }

        atoms::DOUBLE_SLASH => |_, heap, x, y| integer::division(heap, atoms::DOUBLE_SLASH, x, y),
        atoms::REM => |_, heap, x, y| integer::division(heap, atoms::REM, x, y),
        atoms::DIV => |_, heap, x, y| integer::division(heap, atoms::DIV, x, y),
        atoms::MOD => |_, heap, x, y| integer::division(heap, atoms::MOD, x, y),
        atoms::BIT_AND => |_, _, x, y| operation(atoms::BIT_AND, x, y, |x, y| x & y),
        atoms::BIT_OR => |_, _, x, y| operation(atoms::BIT_OR, x, y, |x, y| x | y),
        atoms::XOR => |_, _, x, y| operation(atoms::XOR, x, y, |x, y| x ^ y),
        atoms::GCD => |_, heap, x, y| integer::gcd(heap, x, y),
        atoms::LCM => |_, heap, x, y| integer::lcm(heap, x, y),
        atoms::SHIFT_LEFT => |_, heap, x, y| integer::shift(heap, atoms::SHIFT_LEFT, x, y),
        atoms::SHIFT_RIGHT => |_, heap, x, y| integer::shift(heap, atoms::SHIFT_RIGHT, x, y),
        atoms::GETBIT => |_, _, x, y| integer::bit(x, y),

        atoms::ATAN2 | atoms::ATAN => |e, _, y, x| {
            let x = e.flags.to_float(&x)?;
            e.flags.function(&y, |y| elementary::atan2(y, x))
        },
        atoms::LOG => |e, _, base, x| {
            let base = e.flags.to_float(&base)?;
            e.flags.function(&x, |x| elementary::ln(x) / elementary::ln(base))
        },
        atoms::NEXTTOWARD => {
            |e, _, x, y| e.flags.check(libm::nextafter(nearest_float(&x), nearest_float(&y)))
        }
        _ => return None,
    })
}

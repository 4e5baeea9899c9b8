//! Arithmetic: what `is/2` and the comparisons compute.
//!
//! `eval` walks an expression, `table` names the functions, and the other files compute them.
//! Only `plain`, `wide` and `ratio` write to the heap; elsewhere it is passed for its terms and for
//! the memory budget.

mod basic;
mod elementary;
mod eval;
mod float;
mod integer;
mod linear;
mod plain;
mod power;
mod random;
mod ratio;
mod root;
mod schoolbook;
mod table;
mod wide;
mod word;

pub use basic::compare;
pub use float::{Rounding, nearest_float};
pub use integer::{floored_division, small, to_integer};
pub use power::root_and_remainder;
pub use random::Random;
pub use ratio::ratio_operation;
pub use wide::wide_operation;

use crate::error::{Error, Part, Result};
use crate::host::{CpuClock, Host};
use crate::term::{Atom, Functor, Heap, Number, atoms};

/// The Prolog flags that change results. All are off by default.
#[derive(Clone, Copy, Default, Debug)]
pub struct Flags {
    /// `iso`: `/` always gives a float.
    pub iso: bool,
    /// `prefer_rationals`: `/` and negative powers of integers give rationals.
    pub prefer_rationals: bool,
    /// `float_overflow` is `infinity`, not `error`.
    pub overflow_is_infinity: bool,
    /// `float_zero_div` is `infinity`, not `error`.
    pub zero_div_is_infinity: bool,
    /// `float_undefined` is `nan`, not `error`.
    pub undefined_is_nan: bool,
    /// `float_underflow` is `error`, not `ignore`.
    pub underflow_is_error: bool,
    /// `float_rounding`.
    pub rounding: Rounding,
}

#[derive(Default)]
pub struct Evaluator {
    pub flags: Flags,
    pub random: Random,
    cpu_clock: Option<CpuClock>,
    stacks: eval::Stacks,
    modulus: schoolbook::Modulus,
}

impl Evaluator {
    /// An evaluator with the host's clock and a random seed. The default one has neither.
    pub fn new(host: &dyn Host) -> Evaluator {
        let random = Random::seeded(host.entropy());
        Evaluator { random, cpu_clock: Some(host.cpu_clock()), ..Evaluator::default() }
    }

    /// The value of `name(x)`.
    #[inline]
    pub fn unary(&mut self, heap: &Heap, name: Atom, x: Number) -> Result<Number> {
        let functor = Functor::new(name, 1);
        let function = table::unary(name).ok_or_else(|| not_evaluable(functor))?;
        function(self, heap, x).map_err(|error| blame(error, functor))
    }

    /// The value of `name(x, y)`.
    #[inline]
    pub fn binary(&mut self, heap: &Heap, name: Atom, x: Number, y: Number) -> Result<Number> {
        let functor = Functor::new(name, 2);
        let function = table::binary(name).ok_or_else(|| not_evaluable(functor))?;
        function(self, heap, x, y).map_err(|error| blame(error, functor))
    }

    /// Whether `eval` knows the functor.
    pub fn is_evaluable(functor: Functor) -> bool {
        matches!((functor.name(), functor.arity()), (atoms::POWM, 3) | (atoms::ROUNDTOWARD, 2))
            || functor.arity() == 0 && table::constant(functor.name()).is_some()
            || Self::is_operation(functor)
    }

    /// Whether the function can give another value each time that it is evaluated.
    pub fn varies(functor: Functor) -> bool {
        matches!(functor.name(), atoms::RANDOM | atoms::RANDOM_FLOAT | atoms::CPUTIME)
    }

    /// Whether `unary` or `binary` computes the functor from the values of its arguments.
    pub fn is_operation(functor: Functor) -> bool {
        match functor.arity() {
            1 => table::unary(functor.name()).is_some(),
            2 => table::binary(functor.name()).is_some(),
            _ => false,
        }
    }
}

#[cold]
fn not_evaluable(functor: Functor) -> Error {
    Error::type_error("evaluable", functor)
}

#[cold]
fn blame(error: Error, function: Functor) -> Error {
    error.with_culprit(Part::from(function).in_module(atoms::SYSTEM))
}

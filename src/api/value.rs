//! Prolog terms as owned Rust values.
//!
//! Invariant: nothing done to a value recurses natively, however deep it is. Cloning shares.

use std::fmt;
use std::ops::Deref;
use std::str::FromStr;
use std::sync::Arc;

use dashu_int::IBig;
use dashu_ratio::RBig;

use super::marshal::Variables;
use super::{Dict, Error, FromValue, Result};
use crate::syntax::{self, Operators, WriteOptions};
use crate::term::Heap;

/// A Prolog term that belongs to no engine. It displays as `writeq/1` writes it.
///
/// ```
/// use hornbill::Value;
///
/// let point = Value::compound("point", [Value::from(1), Value::atom("North")]);
/// assert_eq!(point.to_string(), "point(1,'North')");
/// ```
#[derive(Clone, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// An unbound variable. Within one query, variables of the same name are the same variable.
    Var(String),
    /// An atom. A handle, such as a stream, comes out as the atom that it is written as.
    Atom(String),
    /// A string.
    String(String),
    /// An integer that fits 64 bits.
    Int(i64),
    /// An integer that does not.
    BigInt(BigInt),
    /// A fraction that is not whole.
    Rational(Rational),
    /// A float.
    Float(f64),
    /// A proper list, empty or not. Any other list is a chain of compounds named `[|]`.
    List(Values),
    /// A compound's name and arguments.
    Compound(String, Values),
    /// A dict.
    Dict(Dict),
}

impl Value {
    /// An atom. A `&str` or `String` converts to a Prolog string instead.
    pub fn atom(name: impl Into<String>) -> Value {
        Value::Atom(name.into())
    }

    /// An unbound variable.
    pub fn var(name: impl Into<String>) -> Value {
        Value::Var(name.into())
    }

    /// A list.
    pub fn list(items: impl IntoIterator<Item = impl Into<Value>>) -> Value {
        Value::List(items.into_iter().map(Into::into).collect())
    }

    /// A compound.
    pub fn compound(
        name: impl Into<String>,
        args: impl IntoIterator<Item = impl Into<Value>>,
    ) -> Value {
        Value::Compound(name.into(), args.into_iter().map(Into::into).collect())
    }

    /// Converts to a Rust type, or gives a type error.
    ///
    /// ```
    /// let numbers = hornbill::Value::list([1, 2]);
    /// assert_eq!(numbers.to::<Vec<u8>>().unwrap(), [1, 2]);
    /// assert!(numbers.to::<String>().is_err());
    /// ```
    pub fn to<T: FromValue>(&self) -> Result<T> {
        T::from_value(self)
    }

    pub(super) fn parts(&self) -> Option<&Values> {
        match self {
            Value::List(parts) | Value::Compound(_, parts) | Value::Dict(Dict(parts)) => {
                Some(parts)
            }
            _ => None,
        }
    }

    /// As `writeq/1` writes it with the standard operators, to a depth if that is not 0.
    pub(super) fn written(&self, max_depth: usize) -> String {
        let mut heap = Heap::default();
        let ops = Operators::new(&mut heap.atoms);
        let (mut variables, mut text) = (Variables::default(), String::new());
        let written = variables.build(&mut heap, self).and_then(|term| {
            let names = variables.names(&heap);
            let options = WriteOptions { names, max_depth, ..WriteOptions::writeq() };
            syntax::write(&heap, &ops, term, &options, &mut text)
        });
        if written.is_err() {
            text.push_str("...");
        }
        text
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&self.written(0))
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// The elements of a list or the arguments of a compound: a shared slice of values.
#[derive(Clone, Default, Debug)]
pub struct Values(Arc<[Value]>);

impl Values {
    /// The address, if another value shares the slice.
    pub(super) fn shared_at(&self) -> Option<usize> {
        (Arc::strong_count(&self.0) > 1).then(|| self.0.as_ptr().addr())
    }

    /// Moves out the nested slices, unless another value still needs them.
    fn detach_nested(&mut self, nested: &mut Vec<Values>) {
        for value in Arc::get_mut(&mut self.0).into_iter().flatten() {
            if value.parts().is_some()
                && let Value::List(parts) | Value::Compound(_, parts) | Value::Dict(Dict(parts)) =
                    std::mem::replace(value, Value::Int(0))
            {
                nested.push(parts);
            }
        }
    }
}

impl Drop for Values {
    fn drop(&mut self) {
        let mut nested = Vec::new();
        self.detach_nested(&mut nested);
        while let Some(mut next) = nested.pop() {
            next.detach_nested(&mut nested);
        }
    }
}

impl PartialEq for Values {
    fn eq(&self, other: &Values) -> bool {
        let mut pending = vec![(self, other)];
        let mut compared = rustc_hash::FxHashSet::default();
        while let Some((left, right)) = pending.pop() {
            if left.shared_at().zip(right.shared_at()).is_some_and(|both| !compared.insert(both)) {
                continue;
            }
            if left.len() != right.len() {
                return false;
            }
            for pair in left.iter().zip(right) {
                match pair {
                    (Value::List(a), Value::List(b)) => pending.push((a, b)),
                    (Value::Dict(a), Value::Dict(b)) => pending.push((&a.0, &b.0)),
                    (Value::Compound(f, a), Value::Compound(g, b)) if f == g => {
                        pending.push((a, b))
                    }
                    (a, b) if a.parts().is_none() && a == b => {}
                    _ => return false,
                }
            }
        }
        true
    }
}

impl Deref for Values {
    type Target = [Value];

    fn deref(&self) -> &[Value] {
        &self.0
    }
}

impl FromIterator<Value> for Values {
    fn from_iter<I: IntoIterator<Item = Value>>(items: I) -> Values {
        Values(items.into_iter().collect())
    }
}

impl<'a> IntoIterator for &'a Values {
    type Item = &'a Value;
    type IntoIter = std::slice::Iter<'a, Value>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

/// An integer of any size. It parses from and displays as decimal digits.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct BigInt(pub(super) IBig);

impl BigInt {
    /// The integer with this two's complement, least significant byte first.
    pub fn from_le_bytes(bytes: &[u8]) -> BigInt {
        BigInt(IBig::from_le_bytes(bytes))
    }

    /// The two's complement, least significant byte first.
    pub fn to_le_bytes(&self) -> Vec<u8> {
        self.0.to_le_bytes().into()
    }
}

impl FromStr for BigInt {
    type Err = Error;

    fn from_str(digits: &str) -> Result<BigInt> {
        digits.parse().map(BigInt).map_err(|_| Error::type_error("integer", digits.into()))
    }
}

impl fmt::Display for BigInt {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// An exact fraction in lowest terms.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct Rational(pub(super) Box<crate::term::Ratio>);

impl Rational {
    /// The fraction, unless the denominator is zero.
    pub fn new(numerator: BigInt, denominator: BigInt) -> Option<Rational> {
        let fraction = || RBig::from_parts_signed(numerator.0, denominator.0.clone());
        (!denominator.0.is_zero()).then(|| Rational(Box::new(fraction().into())))
    }

    /// The numerator, which carries the sign.
    pub fn numerator(&self) -> BigInt {
        BigInt(self.0.numerator().clone())
    }

    /// The denominator, which is positive.
    pub fn denominator(&self) -> BigInt {
        BigInt(self.0.denominator().clone().into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_deep_value_is_compared_written_and_dropped_without_recursion() {
        let deep =
            |leaf: i64| (0..200_000).fold(Value::Int(leaf), |v, _| Value::compound("s", [v]));
        assert!(deep(0) == deep(0));
        assert!(deep(0) != deep(1));
        assert_eq!(deep(0).to_string().len(), 600_001);
    }

    #[test]
    fn sharing_keeps_comparison_quick() {
        let wide = || (0..200).fold(Value::Int(0), |v, _| Value::list([v.clone(), v]));
        assert!(wide() == wide());
    }
}

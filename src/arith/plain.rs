//! The common functions of one integer or float, straight from term to term.
//!
//! Whatever is unusual is left to `Evaluator::unary`.

use dashu_base::Sign;

use super::{Flags, elementary};
use crate::term::{Atom, Heap, Term, atoms};

impl Flags {
    /// `name(term)` for a dereferenced term; none if the general way is needed.
    #[inline]
    pub fn plain_unary(&self, heap: &mut Heap, name: Atom, term: Term) -> Option<Term> {
        let x = match (term.as_small(), name) {
            (Some(x), atoms::MINUS) => return Term::try_small(-x),
            (Some(x), atoms::SIGN) => return Some(Term::small(x.signum())),
            (Some(x), _) => (x.unsigned_abs() < 1 << 53).then_some(x as f64)?,
            (None, _) => match heap.as_float(term) {
                Some(x) => x,
                None => return of_long_integer(heap, name, term),
            },
        };
        let whole = |value: f64| (value.abs() < 1e18).then(|| Term::small(value as i64));
        let value = match name {
            atoms::TRUNCATE => return whole(x),
            atoms::FLOOR => return whole(x.floor()),
            atoms::CEILING => return whole(x.ceil()),
            atoms::INTEGER | atoms::ROUND => return whole(libm::round(x)),
            atoms::FLOAT => x,
            atoms::MINUS => -x,
            atoms::SQRT => x.sqrt(),
            atoms::SIN => elementary::sin(x),
            atoms::COS => elementary::cos(x),
            _ => return None,
        };
        self.accepts(value).then(|| heap.float(value))
    }
}

/// The functions that need not copy an integer that is not small, as they look only at one end.
fn of_long_integer(heap: &Heap, name: Atom, term: Term) -> Option<Term> {
    let (sign, words) = heap.as_sign_words(term)?;
    match (name, sign) {
        (atoms::SIGN, _) => Some(Term::small(sign * 1_i64)),
        (atoms::ABS, Sign::Positive) => Some(term),
        (atoms::MSB, Sign::Positive) => {
            Some(Term::count(64 * (words.len() - 1) + words.last()?.ilog2() as usize))
        }
        (atoms::LSB, Sign::Positive) => {
            let place = words.iter().position(|&word| word != 0)?;
            Some(Term::count(64 * place + words[place].trailing_zeros() as usize))
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use crate::arith::Evaluator;
    use crate::term::{Heap, Number, Term};

    #[test]
    fn the_short_cut_agrees_with_the_general_way() {
        let integers = [0, 1, 7, (1 << 53) - 1, (1 << 53) + 1, Term::MAX_SMALL + 1];
        let floats = [0.0, 0.5, 2.5, 9.9e17, 1.2e18, 1e300, f64::INFINITY, f64::NAN];
        let numbers = integers.iter().flat_map(|&x| [x, -x].map(Number::Int));
        let numbers = numbers.chain(floats.iter().flat_map(|&x| [x, -x].map(Number::Float)));
        let long = [64, 70, 200].map(|bits| dashu_int::IBig::from(5) << bits);
        let numbers = numbers.chain(long.into_iter().flat_map(|x| [(-&x).into(), x.into()]));
        let names = "- sign abs msb lsb truncate floor ceiling integer round float sqrt sin cos";
        let (mut heap, mut evaluator, mut taken) = (Heap::default(), Evaluator::default(), 0);
        for number in numbers {
            for name in names.split(' ') {
                let (atom, term) = (heap.atoms.intern(name), heap.number(&number));
                let Some(quick) = evaluator.flags.plain_unary(&mut heap, atom, term) else {
                    continue;
                };
                let general = evaluator.unary(&heap, atom, number.clone()).unwrap();
                let general = heap.number(&general);
                assert!(heap.identical(quick, general), "{name}({number:?})");
                taken += 1;
            }
        }
        assert!(taken > 150);
    }
}

//! The random generator's state, and the predicates of library(random) that programs call most.

use dashu_base::UnsignedAbs;
use dashu_int::{IBig, UBig};

use super::arithmetic::unify_number;
use crate::arith::{self, Random};
use crate::builtins::Argument;
use crate::error::{Error, Result};
use crate::machine::Machine;
use crate::term::{ListEnd, Term};

fn position_below(m: &mut Machine, count: usize) -> usize {
    m.env.arith.random.below(count as u64) as usize
}

fn seeded(m: &Machine, seed: Term) -> Result<Random> {
    if m.heap.as_name(seed) == Some("random") {
        return Ok(Random::seeded(m.env.host.entropy()));
    }
    let seed = IBig::take(m, seed).map_err(|_| Error::expected("seed", seed))?;
    let (sign, words) = seed.as_sign_words();
    let mix = |seed: u64, word: &u64| seed.wrapping_mul(1_000_003) ^ word;
    Ok(Random::seeded(crate::term::words::joined(words).iter().fold(bool::from(sign).into(), mix)))
}

/// A state is the generator's bytes, read as one integer.
fn resumed(m: &Machine, state: Term) -> Option<Random> {
    let bytes = UBig::try_from(IBig::take(m, state).ok()?).ok()?.to_le_bytes();
    let mut padded = [0; 32];
    padded.get_mut(..bytes.len())?.copy_from_slice(&bytes);
    Some(Random::resumed(padded))
}

/// The elements of whichever list is proper, and whether that is the first.
fn either_list(m: &Machine, first: Term, second: Term) -> Result<(Vec<Term>, bool)> {
    let mut elements = Vec::with_capacity(64);
    match m.heap.scan_list(first, |element| elements.push(element)) {
        ListEnd::Partial(_) => Ok((m.heap.elements(second)?, false)),
        end => end.require_nil(first).map(|()| (elements, true)),
    }
}

builtins! {
    /// set_random(+Option) is det.
    /// seed(Integer) makes the random numbers that follow repeatable, and seed(random) undoes that.
    /// state(State) goes back to a state from random_property/1.
    fn set_random(m: &mut Machine, option: Term) -> Result<bool> {
        m.env.arith.random = if let Some([seed]) = m.heap.named(option, "seed") {
            seeded(m, seed)?
        } else if let Some([state]) = m.heap.named(option, "state") {
            resumed(m, state).ok_or_else(|| Error::expected("state", state))?
        } else if m.heap.args(option).len() == 1 {
            return Err(Error::domain("random_option", option));
        } else {
            return Err(Error::expected("random_option", option));
        };
        Ok(true)
    }

    /// random_property(?Property) is semidet.
    /// Property is state(State), which set_random/1 accepts.
    fn random_property(m: &mut Machine, property: Term) -> Result<bool> {
        let state = IBig::from(UBig::from_le_bytes(&m.env.arith.random.state()));
        let state = m.heap.number(&state.into());
        let found = m.heap.make("state", &[state]);
        m.unify(property, found)
    }

    /// random(-Float) is det.
    /// Float is drawn evenly from the numbers strictly between 0.0 and 1.0.
    fn random(m: &mut Machine, float: Term) -> Result<bool> {
        let drawn = m.env.arith.random.float();
        unify_number(m, float, drawn)
    }

    /// random_between(+Low, +High, -Integer) is semidet.
    /// Integer is drawn evenly from Low to High, both included. Fails if High is below Low.
    fn random_between(m: &mut Machine, low: Term, high: Term, integer: Term) -> Result<bool> {
        if let (Some(low), Some(high)) = (low.as_small(), high.as_small())
            && low <= high
        {
            let offset = m.env.arith.random.below(high.abs_diff(low) + 1);
            return m.unify(integer, Term::small(low + offset as i64));
        }
        let (low, high) = (IBig::take(m, low)?, IBig::take(m, high)?);
        if high < low {
            return Ok(false);
        }
        let offset = m.env.arith.random.below_big(&(high - &low + 1_u8).unsigned_abs());
        unify_number(m, integer, low + arith::to_integer(offset)?)
    }

    /// random_member(-Element, +List) is semidet.
    /// Element is drawn evenly from List. Fails if List is empty.
    fn random_member(m: &mut Machine, element: Term, list: Vec<Term>) -> Result<bool> {
        if list.is_empty() {
            return Ok(false);
        }
        let position = position_below(m, list.len());
        m.unify(element, list[position])
    }

    /// random_select(?Element, ?List, ?Rest) is semidet.
    /// Takes a random Element out of List, leaving Rest; or, given Rest, inserts it at a random place.
    fn random_select(m: &mut Machine, element: Term, list: Term, rest: Term) -> Result<bool> {
        let (mut elements, taking) = either_list(m, list, rest)?;
        if !taking {
            elements.insert(position_below(m, elements.len() + 1), element);
            let longer = m.heap.list(&elements);
            return m.unify(list, longer);
        }
        if elements.is_empty() {
            return Ok(false);
        }
        let position = position_below(m, elements.len());
        let after = (0..=position).fold(list, |pair, _| m.heap.arg(pair, 1));
        let shorter = m.heap.list_onto(elements[..position].iter().copied(), after);
        Ok(m.unify(element, elements[position])? && m.unify(rest, shorter)?)
    }

    /// random_permutation(?List, ?Shuffled) is semidet.
    /// Shuffled holds the elements of List, and every order is as likely. Either may be given.
    fn random_permutation(m: &mut Machine, list: Term, shuffled: Term) -> Result<bool> {
        let (mut elements, forwards) = either_list(m, list, shuffled)?;
        for last in (1..elements.len()).rev() {
            elements.swap(last, position_below(m, last + 1));
        }
        let result = m.heap.list(&elements);
        m.unify(if forwards { shuffled } else { list }, result)
    }
}

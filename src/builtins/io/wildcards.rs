//! Wildcard patterns as SWI-Prolog writes them: `*`, `?`, `[a-z]`, `{a,b}`, and `\` before a
//! character that stands for itself. Unlike in a shell, a set cannot be negated.

use std::ops::RangeInclusive;
use std::rc::Rc;
use std::str::Chars;

use crate::error::{Error, Result};
use crate::term::Meter;

/// The most patterns that the braces of one may stand for.
const MAX_ALTERNATIVES: usize = 10_000;
/// The most parts that braces may add to those patterns.
const MAX_PARTS: usize = 1 << 20;

#[derive(Clone, PartialEq)]
pub enum Part {
    Literal(char),
    Set(Rc<[RangeInclusive<char>]>),
    AnyOne,
    AnyRun,
}

/// The patterns without braces that a pattern stands for.
type Alternatives = Vec<Vec<Part>>;

pub fn parse(pattern: &str) -> Result<Alternatives> {
    // For each open brace: the patterns before it, and its alternatives up to the last comma.
    let mut open: Vec<(Alternatives, Alternatives)> = Vec::new();
    let (mut current, mut rest, mut made) = (vec![Vec::new()], pattern.chars(), 0_usize);
    while let Some(character) = rest.next() {
        let part = match (character, open.last_mut()) {
            ('{', _) => {
                open.push((std::mem::replace(&mut current, vec![Vec::new()]), Vec::new()));
                continue;
            }
            (',', Some((_, earlier))) => {
                earlier.append(&mut std::mem::replace(&mut current, vec![Vec::new()]));
                continue;
            }
            ('}', Some(_)) => {
                let (before, mut inside) = open.pop().unwrap_or_default();
                inside.append(&mut current);
                for (start, end) in
                    before.iter().flat_map(|it| inside.iter().map(move |end| (it, end)))
                {
                    made += start.len() + end.len();
                    current.push([&start[..], end].concat());
                    check_size(current.len(), made)?;
                }
                continue;
            }
            ('*', _) => Part::AnyRun,
            ('?', _) => Part::AnyOne,
            ('[', _) => set(&mut rest)?,
            ('\\', _) => Part::Literal(rest.next().unwrap_or('\\')),
            _ => Part::Literal(character),
        };
        made += current.len() - 1;
        check_size(current.len(), made)?;
        current.iter_mut().for_each(|pattern| pattern.push(part.clone()));
    }
    if open.is_empty() { Ok(current) } else { Err(unmatched('{')) }
}

fn check_size(alternatives: usize, parts: usize) -> Result<()> {
    let fits = alternatives <= MAX_ALTERNATIVES && parts <= MAX_PARTS;
    if fits { Ok(()) } else { Err(Error::representation("pattern_alternatives")) }
}

fn unmatched(bracket: char) -> Error {
    Error::formal("syntax_error", vec![format!("Unmatched '{bracket}'").into()])
}

/// Reads what follows a `[`.
fn set(rest: &mut Chars) -> Result<Part> {
    let mut ranges = Vec::new();
    loop {
        let (first, mut ahead) = (rest.next().ok_or_else(|| unmatched('['))?, rest.clone());
        ranges.push(match (first, ahead.next(), ahead.next()) {
            (']', ..) => return Ok(Part::Set(ranges.into())),
            ('\\', Some(escaped), _) => {
                rest.next();
                escaped..=escaped
            }
            (_, Some('-'), Some(last)) if last != ']' => {
                *rest = ahead;
                first..=last
            }
            _ => first..=first,
        });
    }
}

/// The only text that a pattern matches, if it has no wildcards.
pub fn literal(pattern: &[Part]) -> Option<String> {
    pattern.iter().map(|part| if let Part::Literal(it) = part { Some(it) } else { None }).collect()
}

pub fn matches(
    meter: &Meter,
    mut pattern: &[Part],
    text: &str,
    ignores_case: bool,
) -> Result<bool> {
    let takes = |part: &Part, character: char| match part {
        Part::Literal(wanted) => *wanted == character,
        Part::Set(ranges) => ranges.iter().any(|range| range.contains(&character)),
        Part::AnyOne | Part::AnyRun => true,
    };
    let fits = |part: &Part, character: char| {
        let mut cases = character.to_lowercase().chain(character.to_uppercase());
        takes(part, character) || ignores_case && cases.any(|other| takes(part, other))
    };
    // Only the latest `*` is ever made to take more: whatever an earlier one could take, it can.
    let (mut rest, mut after_star) = (text.chars(), None);
    loop {
        meter.spend(if let [Part::Set(ranges), ..] = pattern {
            1 + ranges.len() / 16
        } else {
            1
        })?;
        if let [Part::AnyRun, following @ ..] = pattern {
            (pattern, after_star) = (following, Some((following, rest.clone())));
            continue;
        }
        match (pattern, rest.next()) {
            ([], None) => return Ok(true),
            ([part, following @ ..], Some(next)) if fits(part, next) => pattern = following,
            _ => {
                let Some((following, from)) = &mut after_star else { return Ok(false) };
                if from.next().is_none() {
                    return Ok(false);
                }
                (pattern, rest) = (following, from.clone());
            }
        }
    }
}

//! Compiles regular expressions, and keeps the latest within a share of the program's budget.
//!
//! The crate does not say how large a compiled expression is, but refuses to pass a given size. So
//! ever larger sizes are tried, and the one that fits is counted. Nothing else holds what is compiled:
//! a pattern that has been dropped from here is compiled again.

use std::rc::Rc;

use fancy_regex::{CompileError, Regex, RegexBuilder};
use rustc_hash::FxHashMap;

use super::dialect::Subject;
use super::pattern::{Pattern, syntax_error};
use super::settings::Syntax;
use crate::error::{Error, Result};
use crate::machine::{Machine, State};

/// The sizes that are tried for one automaton.
const SIZES: [usize; 4] = [32 << 10, 256 << 10, 2 << 20, 10 << 20];
/// The most that an automaton may keep of the states that its searches have met.
const MAX_STATE_BYTES: usize = 2 << 20;
/// The memory and the time that compiling takes for each byte of a pattern.
const BYTES_PER_BYTE: usize = 256;
const NANOSECONDS_PER_BYTE: f64 = 500.0;
const MAX_CACHED: usize = 512;

/// One way to compile a pattern.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Variant {
    pub subject: Subject,
    /// An empty match is ruled out.
    pub not_empty: bool,
    pub backtrack_limit: usize,
}

/// `None` can match nothing.
type Compiled = Option<Rc<Regex>>;

#[derive(Default)]
pub struct Cache {
    patterns: FxHashMap<(String, Syntax), Rc<Pattern>>,
    /// By the address of the pattern, which is held so that the address stays its own.
    compiled: FxHashMap<(*const Pattern, Variant), (Rc<Pattern>, Compiled)>,
    bytes: usize,
}

impl State for Cache {
    fn program_bytes(&self) -> usize {
        self.bytes
    }
}

/// The pattern that this text spells.
pub fn pattern(m: &mut Machine, key: (String, Syntax)) -> Result<Rc<Pattern>> {
    if let Some(pattern) = m.state::<Cache>().patterns.get(&key) {
        return Ok(pattern.clone());
    }
    make_room(m, key.0.len().saturating_mul(BYTES_PER_BYTE))?;
    let pattern = Rc::new(Pattern::new(&key.0, key.1)?);
    // This finds the faults that only the compiler sees.
    regex(m, &pattern, Variant::plain())?;
    m.state::<Cache>().patterns.insert(key, pattern.clone());
    Ok(pattern)
}

pub fn regex(m: &mut Machine, pattern: &Rc<Pattern>, variant: Variant) -> Result<Compiled> {
    let key = (Rc::as_ptr(pattern), variant);
    if let Some((_, compiled)) = m.state::<Cache>().compiled.get(&key) {
        return Ok(compiled.clone());
    }
    let (compiled, bytes) = compile(m, &pattern.rewritten(variant.subject)?, variant)?;
    let cache = m.state::<Cache>();
    cache.compiled.insert(key, (pattern.clone(), compiled.clone()));
    cache.bytes += bytes + 2 * pattern.bytes();
    Ok(compiled)
}

/// Empties the cache if this much more would take it past its share, and refuses if that is not enough.
fn make_room(m: &mut Machine, bytes: usize) -> Result<()> {
    let (share, room) = (m.program_limit() / 4, m.program_room());
    let cache = m.state::<Cache>();
    if cache.compiled.len() >= MAX_CACHED || cache.bytes + bytes > share || bytes > room {
        *cache = Cache::default();
    }
    if bytes > m.program_room() { Err(Error::resource("program_space")) } else { Ok(()) }
}

/// Also gives about the most memory that the result will take.
fn compile(m: &mut Machine, text: &str, variant: Variant) -> Result<(Compiled, usize)> {
    // Each look-around or atomic group can have an automaton of its own, and so can what follows it.
    let groups: usize =
        ["(?=", "(?!", "(?<=", "(?<!", "(?>"].map(|it| text.matches(it).count()).iter().sum();
    let mut builder = RegexBuilder::new(text);
    builder.backtrack_limit(variant.backtrack_limit).find_not_empty(variant.not_empty);
    for size in SIZES {
        // An automaton is made for each direction.
        let states = (4 * size).min(MAX_STATE_BYTES);
        let bytes = 2 * (size + states) + groups * size + text.len() * BYTES_PER_BYTE;
        make_room(m, bytes)?;
        m.heap.meter.afford_step(text.len() as f64 * NANOSECONDS_PER_BYTE + size as f64)?;
        let error = match builder.delegate_size_limit(size).delegate_dfa_size_limit(states).build()
        {
            Ok(regex) => return Ok((Some(Rc::new(regex)), bytes)),
            Err(fancy_regex::Error::CompileError(error)) => *error,
            // The position would be one in the rewritten pattern.
            Err(fancy_regex::Error::ParseError(_, error)) => return Err(syntax_error(error)),
            Err(error) => return Err(syntax_error(error)),
        };
        match error {
            CompileError::PatternCanNeverMatch => return Ok((None, 0)),
            CompileError::InnerError(error) if error.size_limit().is_some() => {}
            error => return Err(syntax_error(fancy_regex::Error::from(error))),
        }
    }
    Err(syntax_error("regular expression is too large"))
}

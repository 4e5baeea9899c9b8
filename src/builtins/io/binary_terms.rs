//! Terms as bytes, with their sharing, cycles and attributes: `fast_write/2` and its kin.
//!
//! A term is a mark, its length, and then its parts from left to right. Each part is a [`Kind`] and
//! a number, in LEB128. Variables, atoms and compounds are numbered as they first appear, and are
//! given by that number after. The format is hornbill's own, and reading it trusts nothing.

use rustc_hash::FxHashMap;

use super::strict_text;
use crate::error::{Error, Result};
use crate::machine::Machine;
use crate::stream::{Encoding, ReadStreams, StreamId};
use crate::syntax::{format_number, parse_number};
use crate::term::{Atom, Functor, Heap, MAX_ARITY, Term, View, atoms};

/// Starts a term in this version of the format.
const MARK: u8 = 0xB1;
const RESERVED: [Atom; 2] = [atoms::NIL, atoms::DICT];

/// What a part is, and what its number means.
#[derive(Clone, Copy)]
enum Kind {
    /// Which earlier part it is.
    Again,
    /// 1 if its attributes follow.
    Variable,
    /// The length of the text that follows.
    Atom,
    /// The place in `RESERVED`.
    Reserved,
    /// The value, of a small integer that is not negative.
    Natural,
    /// The length of the text that follows.
    Number,
    /// The length of the text that follows.
    String,
    /// The arity. The name and the arguments follow.
    Compound,
}

const KINDS: [Kind; 8] = {
    use Kind::*;
    [Again, Variable, Atom, Reserved, Natural, Number, String, Compound]
};

fn put_count(mut count: u64, out: &mut Vec<u8>) {
    while count >= 0x80 {
        out.push(count as u8 | 0x80);
        count >>= 7;
    }
    out.push(count as u8);
}

fn take_count(mut next: impl FnMut() -> Result<Option<u8>>) -> Result<u64> {
    let mut count = 0;
    for shift in (0..64).step_by(7) {
        let byte = next()?.ok_or_else(damaged)?;
        count |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Ok(count);
        }
    }
    Err(damaged())
}

fn damaged() -> Error {
    Error::formal("syntax_error", vec!["illegal_serialized_term".into()])
}

fn encode(heap: &Heap, term: Term) -> Result<Vec<u8>> {
    let (mut numbers, mut pending) = (FxHashMap::<Term, usize>::default(), vec![term]);
    let (mut parts, mut digits) = (Vec::new(), String::new());
    while let Some(term) = pending.pop().map(|term| heap.deref(term)) {
        let earlier = numbers.get(&term).copied();
        let (kind, number, text) = match (earlier, heap.view(term), term.as_small()) {
            (Some(number), ..) => (Kind::Again, number, ""),
            (_, _, Some(0..)) => (Kind::Natural, 0, ""),
            (_, View::Var(var), _) => {
                pending.extend(heap.attributes(var));
                (Kind::Variable, usize::from(heap.attributes(var).is_some()), "")
            }
            (_, View::Atom(atom), _) => match RESERVED.iter().position(|&it| it == atom) {
                Some(place) => (Kind::Reserved, place, ""),
                None if atom.is_text() => (Kind::Atom, heap.text(atom).len(), heap.text(atom)),
                None => return Err(Error::permission("fast_serialize", "blob", atom)),
            },
            (_, View::Number(number), _) => {
                digits.clear();
                format_number(&number, &mut digits);
                (Kind::Number, digits.len(), &*digits)
            }
            (_, View::String(text), _) => (Kind::String, text.len(), text),
            (_, View::Compound(functor, args), _) => {
                pending.extend(args.iter().rev().copied().chain([functor.name().into()]));
                (Kind::Compound, args.len(), "")
            }
        };
        if matches!(kind, Kind::Variable | Kind::Atom | Kind::Compound) {
            numbers.insert(term, numbers.len());
        }
        // An integer may have more bits than a length.
        let number =
            if let Kind::Natural = kind { term.small_value() as u64 } else { number as u64 };
        put_count(number << 3 | kind as u64, &mut parts);
        parts.extend_from_slice(text.as_bytes());
        heap.meter.spend(1 + text.len() / 8)?;
        heap.afford(4 * parts.len() + 48 * numbers.len() + 16 * pending.len())?;
    }
    let mut whole = vec![MARK];
    put_count(parts.len() as u64, &mut whole);
    whole.append(&mut parts);
    Ok(whole)
}

struct Decoder<'a> {
    rest: &'a [u8],
    /// The parts that have a number.
    known: Vec<Term>,
    /// The cells that wait for a part, the next one last.
    holes: Vec<usize>,
    /// Each variable that has attributes, and the cell that gets them.
    attributed: Vec<(Term, usize)>,
}

impl<'a> Decoder<'a> {
    fn text(&mut self, length: usize) -> Result<&'a str> {
        str::from_utf8(self.rest.split_off(..length).ok_or_else(damaged)?).map_err(|_| damaged())
    }

    /// The next part. The arguments of a compound are left as holes.
    fn part(&mut self, heap: &mut Heap, is_name: bool) -> Result<Term> {
        let head = take_count(|| Ok(self.rest.split_off_first().copied()))?;
        let number = usize::try_from(head >> 3).unwrap_or(usize::MAX);
        let term = match KINDS[head as usize % KINDS.len()] {
            Kind::Again => return self.known.get(number).copied().ok_or_else(damaged),
            Kind::Reserved => return RESERVED.get(number).map(|&it| it.into()).ok_or_else(damaged),
            Kind::Natural => return Term::try_small((head >> 3) as i64).ok_or_else(damaged),
            Kind::String => return Ok(heap.string(self.text(number)?)),
            Kind::Number => {
                return Ok(heap.number(&parse_number(self.text(number)?).ok_or_else(damaged)?));
            }
            Kind::Atom => heap.atom(self.text(number)?),
            Kind::Variable => {
                let var = heap.var();
                if number > 0 {
                    let cell = heap.push_cell(Term::NIL);
                    self.holes.push(cell);
                    self.attributed.push((var, cell));
                }
                var
            }
            // Each hole takes a byte at least, so a few bytes cannot ask for much memory.
            Kind::Compound
                if is_name || number > MAX_ARITY || number + self.holes.len() > self.rest.len() =>
            {
                return Err(damaged());
            }
            Kind::Compound => {
                let place = self.known.len();
                self.known.push(Term::small(0));
                let name = self.part(heap, true)?.as_atom().ok_or_else(damaged)?;
                heap.reserve(number + 1)?;
                self.known[place] = heap.skeleton(Functor::new(name, number));
                self.holes.extend(heap.cells().places(self.known[place]).rev());
                return Ok(self.known[place]);
            }
        };
        self.known.push(term);
        Ok(term)
    }
}

/// The term of the bytes that follow the mark and the length.
fn decode(m: &mut Machine, rest: &[u8]) -> Result<Term> {
    let root = m.heap.push_cell(Term::NIL);
    let mut decoder =
        Decoder { rest, known: Vec::new(), holes: vec![root], attributed: Vec::new() };
    while let Some(hole) = decoder.holes.pop() {
        m.heap.meter.spend(1)?;
        m.heap.afford(16 * decoder.known.len())?;
        let part = decoder.part(&mut m.heap, false)?;
        m.heap.set_cell(hole, part);
    }
    for (var, cell) in decoder.attributed {
        let mut chain = m.heap[cell];
        for _ in 0..rest.len() {
            let Some([module, value, next]) = m.heap.matches(chain, Functor::ATT) else { break };
            m.heap.meter.spend(1)?;
            m.has_hooks = true;
            let (var, module) = (m.heap.deref(var), module.as_atom().ok_or_else(damaged)?);
            m.put_attribute(var, module, value);
            chain = next;
        }
    }
    if decoder.rest.is_empty() { Ok(m.heap[root]) } else { Err(damaged()) }
}

fn binary(m: &Machine, id: StreamId, action: &'static str, stream: Term) -> Result<StreamId> {
    let is_binary = m.env.streams.get(id)?.encoding() == Encoding::Octet;
    if is_binary { Ok(id) } else { Err(Error::permission(action, "stream", stream)) }
}

builtins! {
    /// fast_term_serialized(?Term, ?String) is det.
    /// The codes of String are the bytes that fast_write/2 writes for Term.
    fn fast_term_serialized(m: &mut Machine, term: Term, string: Term) -> Result<bool> {
        if string.is_var() {
            let bytes = m.with_constraints(term, |heap| encode(heap, term))?;
            return m.unify_new_string(string, &Encoding::Octet.decode(&bytes));
        }
        let mut bytes = Vec::new();
        let fits = Encoding::Octet.encode(&strict_text(m, string)?, &mut bytes);
        let mut rest = bytes.strip_prefix(&[MARK]).filter(|_| fits).ok_or_else(damaged)?;
        if take_count(|| Ok(rest.split_off_first().copied()))? != rest.len() as u64 {
            return Err(damaged());
        }
        let read = decode(m, rest)?;
        m.unify(term, read)
    }

    /// fast_write(+Stream, @Term) is det.
    /// Writes Term to a binary stream for fast_read/2, with its attributes. It may be cyclic, but may
    /// hold no handle such as a stream.
    fn fast_write(m: &mut Machine, stream: Term, term: Term) -> Result<bool> {
        let id = binary(m, m.text_output(stream)?, "fast_write", stream)?;
        for byte in m.with_constraints(term, |heap| encode(heap, term))? {
            m.heap.meter.spend(1)?;
            m.env.streams.write_byte(id, byte)?;
        }
        Ok(true)
    }

    /// fast_read(+Stream, -Term) is det.
    /// Reads what fast_write/2 has written; end_of_file at the end. Other bytes are a syntax error.
    fn fast_read(m: &mut Machine, stream: Term, term: Term) -> Result<bool> {
        let id = binary(m, m.text_input(stream)?, "fast_read", stream)?;
        match m.read_byte(id)? {
            None => return m.unify(term, atoms::END_OF_FILE.into()),
            Some(MARK) => {}
            Some(_) => return Err(damaged()),
        }
        let mut bytes = Vec::new();
        for _ in 0..take_count(|| m.read_byte(id))? {
            m.heap.meter.spend(1)?;
            m.heap.afford(2 * bytes.len())?;
            bytes.push(m.read_byte(id)?.ok_or_else(damaged)?);
        }
        let read = decode(m, &bytes)?;
        m.unify(term, read)
    }
}

//! Copies values onto a heap, and terms off it.
//!
//! Both directions use an explicit stack, and copy a shared part once.

use std::sync::Arc;

use dashu_base::BitTest;
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::{Dict, Value, Values};
use crate::dict;
use crate::error::{self, Error};
use crate::term::{Functor, Heap, ListEnd, MAX_ARITY, Term, View, atoms};

/// Shared by a goal that is kept, its queries and their answers.
pub type Names = Arc<IndexSet<String, FxBuildHasher>>;

/// The named variables of one query or call.
#[derive(Default)]
pub struct Variables {
    pub names: Names,
    pub terms: SmallVec<[Term; 8]>,
}

/// The names must differ.
impl FromIterator<(String, Term)> for Variables {
    fn from_iter<I: IntoIterator<Item = (String, Term)>>(named: I) -> Variables {
        let (names, terms) = named.into_iter().unzip();
        Variables { names: Arc::new(names), terms }
    }
}

enum Building<'a> {
    Visit(&'a Value),
    Close(&'a Value, &'a Values),
}

impl Variables {
    pub fn get(&self, name: &str) -> Option<Term> {
        self.names.get_index_of(name).map(|at| self.terms[at])
    }

    /// The name of each that is still unbound. Of two that are the same, the first counts.
    pub fn names(&self, heap: &Heap) -> FxHashMap<Term, String> {
        let named =
            self.names.iter().zip(&self.terms).rev().map(|(name, &term)| (heap.deref(term), name));
        named.filter(|(term, _)| term.is_var()).map(|(var, name)| (var, name.clone())).collect()
    }

    pub fn build(&mut self, heap: &mut Heap, value: &Value) -> error::Result<Term> {
        if value.parts().is_none() {
            return self.leaf(heap, value);
        }
        let (mut pending, mut built) = (vec![Building::Visit(value)], Vec::new());
        let mut shared = FxHashMap::default();
        while let Some(step) = pending.pop() {
            let (Building::Visit(value) | Building::Close(value, _)) = step;
            let name = if let Value::Compound(name, _) = value { Some(name) } else { None };
            let key = value.parts().and_then(Values::shared_at).map(|address| (address, name));
            match (step, value.parts()) {
                (Building::Close(_, parts), _) => {
                    let term = close(heap, value, &built[built.len() - parts.len()..])?;
                    built.truncate(built.len() - parts.len());
                    built.push(term);
                    shared.extend(key.map(|key| (key, term)));
                }
                (_, None) => built.push(self.leaf(heap, value)?),
                (_, Some(parts)) => match key.and_then(|key| shared.get(&key)) {
                    Some(&term) => built.push(term),
                    None => {
                        pending.push(Building::Close(value, parts));
                        pending.extend(parts.iter().rev().map(Building::Visit));
                    }
                },
            }
        }
        Ok(built[0])
    }

    fn leaf(&mut self, heap: &mut Heap, value: &Value) -> error::Result<Term> {
        Ok(match value {
            Value::Var(name) if name == "_" => heap.var(),
            Value::Var(name) => self.get(name).unwrap_or_else(|| {
                let var = heap.var();
                Arc::make_mut(&mut self.names).insert(name.clone());
                self.terms.push(var);
                var
            }),
            Value::Atom(text) => heap.afford(text.len()).map(|()| heap.atom(text))?,
            Value::String(text) => heap.afford(text.len()).map(|()| heap.string(text))?,
            Value::Int(int) => heap.integer(*int),
            Value::BigInt(big) => heap.number(&big.0.clone().into()),
            Value::Rational(fraction) => heap.number(&(*fraction.0).clone().into()),
            Value::Float(float) => heap.float(*float),
            Value::List(_) | Value::Compound(..) | Value::Dict(_) => Term::NIL,
        })
    }
}

fn close(heap: &mut Heap, whole: &Value, parts: &[Term]) -> error::Result<Term> {
    heap.reserve(parts.len() * 2 + 1)?;
    match whole {
        Value::List(_) => Ok(heap.list(parts)),
        _ if parts.len() > MAX_ARITY => Err(Error::representation("max_arity")),
        Value::Compound(name, _) => {
            let name = heap.atoms.intern(name);
            Ok(heap.structure(name, parts))
        }
        _ => {
            let entries = parts[1..].as_chunks().0.iter().map(|&[value, key]| (key, value));
            Ok(dict::Dict::new(heap, parts[0], entries.collect())?.term)
        }
    }
}

enum Reading {
    Visit(Term),
    /// The term, and how many values were read for it.
    List(Term, usize),
    /// As `List`, and the last value is the tail.
    OpenList(Term, usize),
    Compound(Term, Functor),
}

/// Why a term has no value.
#[derive(Clone, Copy)]
pub enum Unfit {
    Cyclic,
    TooLarge,
}

impl Unfit {
    pub fn error(self) -> Error {
        match self {
            Unfit::Cyclic => Error::representation("acyclic_term"),
            Unfit::TooLarge => Error::out_of_memory(),
        }
    }
}

/// The bytes that values may still take. Each use of an atom or a string has its own copy of the
/// text, so a value can be far larger than its term.
pub struct Room(pub usize);

impl Room {
    fn take(&mut self, bytes: usize) -> Result<(), Unfit> {
        self.0 = self.0.checked_sub(bytes).ok_or(Unfit::TooLarge)?;
        Ok(())
    }

    /// Counts what a value owns and does not share with its copies.
    fn admit(&mut self, value: Value) -> Result<Value, Unfit> {
        /// What the allocator adds to a small block.
        const BLOCK: usize = 16;
        self.take(match &value {
            Value::Var(text) | Value::Atom(text) | Value::String(text) => BLOCK + text.len(),
            Value::Compound(name, _) => 3 * BLOCK + name.len(),
            Value::BigInt(big) => BLOCK + big.0.bit_len() / 8,
            Value::Rational(it) => {
                (it.0.numerator().bit_len() + it.0.denominator().bit_len()) / 8 + 4 * BLOCK
            }
            Value::List(_) | Value::Dict(_) => 2 * BLOCK,
            Value::Int(_) | Value::Float(_) => 0,
        })?;
        Ok(value)
    }
}

/// The value of a term. Variables not in `names` are numbered.
pub fn value_of(
    heap: &Heap,
    term: Term,
    names: &FxHashMap<Term, String>,
    room: &mut Room,
) -> Result<Value, Unfit> {
    if !heap.deref(term).is_compound() {
        return room.admit(open(heap, term, names, &mut Vec::new()).expect("a leaf has a value"));
    }
    let may_share = heap.tree_size(term, heap.top() + 1).is_none();
    if may_share && !heap.is_acyclic(term) {
        return Err(Unfit::Cyclic);
    }
    let (mut pending, mut read) = (vec![Reading::Visit(term)], Vec::new());
    let mut known = FxHashMap::<Term, Value>::default();
    while let Some(step) = pending.pop() {
        let mut last = |count: usize| read.drain(read.len() - count..).collect::<Values>();
        let (term, value) = match step {
            Reading::Visit(term) => {
                let (term, waiting) = (heap.deref(term), pending.len());
                match known.get(&term).cloned().or_else(|| open(heap, term, names, &mut pending)) {
                    Some(value) => read.push(room.admit(value)?),
                    None => room.take((pending.len() - waiting - 1) * size_of::<Value>())?,
                }
                continue;
            }
            Reading::List(term, length) => (term, Value::List(last(length))),
            Reading::OpenList(term, length) => {
                let link = |tail, head| Value::compound(heap.text(atoms::PAIR), [head, tail]);
                room.take(length * 2 * size_of::<Value>())?;
                (term, last(length).iter().rev().cloned().reduce(link).expect("it has a tail"))
            }
            Reading::Compound(term, f) if dict::is_dict_functor(f) => {
                (term, Value::Dict(Dict(last(f.arity()))))
            }
            Reading::Compound(term, f) => {
                (term, Value::Compound(heap.text(f.name()).to_owned(), last(f.arity())))
            }
        };
        if may_share {
            room.take(2 * size_of::<Value>())?;
            known.insert(term, room.admit(value.clone())?);
        }
        read.push(room.admit(value)?);
    }
    Ok(read.pop().expect("the last step makes the whole value"))
}

/// The value of a leaf. For a compound, adds the steps that will make its value.
fn open(
    heap: &Heap,
    term: Term,
    names: &FxHashMap<Term, String>,
    pending: &mut Vec<Reading>,
) -> Option<Value> {
    let mut parts = Vec::new();
    match heap.view(term) {
        View::Var(var) => {
            let name = names.get(&var).cloned();
            return Some(Value::Var(name.unwrap_or_else(|| format!("_{}", var.index()))));
        }
        View::Atom(atoms::NIL) => return Some(Value::List(Values::default())),
        View::Atom(atom) => return Some(Value::atom(heap.text(atom))),
        View::Number(number) => return Some(Value::from_number(number)),
        View::String(text) => return Some(text.into()),
        View::Compound(Functor::PAIR, _) => match heap.scan_list(term, |item| parts.push(item)) {
            ListEnd::Partial(tail) | ListEnd::Other(tail) => {
                parts.push(tail);
                pending.push(Reading::OpenList(term, parts.len()));
            }
            _ => pending.push(Reading::List(term, parts.len())),
        },
        View::Compound(functor, args) => {
            parts.extend_from_slice(args);
            pending.push(Reading::Compound(term, functor));
        }
    }
    pending.extend(parts.into_iter().rev().map(Reading::Visit));
    None
}

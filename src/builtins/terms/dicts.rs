//! Making dicts, looking into them and changing them.
//!
//! Functional notation is compiled into calls of `./3` by `library/system/dict_notation.pl`.

use super::globals;
use crate::builtins::Argument;
use crate::dict::{Dict, Entry, checked_key, missing_key};
use crate::error::{Error, Result};
use crate::machine::{Control, Machine};
use crate::term::{Functor, Heap, Revisits, Term, atoms};

impl Argument for Dict {
    fn take(m: &Machine, term: Term) -> Result<Dict> {
        Dict::of(&m.heap, term).ok_or_else(|| Error::expected("dict", term))
    }
}

struct Key(Term);

impl Argument for Key {
    fn take(_: &Machine, term: Term) -> Result<Key> {
        checked_key(term).map(Key)
    }
}

/// The entry that `Key-Value`, `Key=Value`, `Key:Value` or `Key(Value)` stands for.
fn entry_of(heap: &Heap, item: Term) -> Result<Entry> {
    match heap.compound(item) {
        Some((Functor::MINUS | Functor::EQUALS | Functor::COLON, &[key, value])) => {
            Ok((checked_key(heap.deref(key))?, value))
        }
        Some((functor, &[value])) => Ok((functor.name().into(), value)),
        _ => Err(Error::expected("key-value", item)),
    }
}

fn pair_of(heap: &Heap, item: Term) -> Result<Entry> {
    let [key, value] =
        heap.matches(item, Functor::MINUS).ok_or_else(|| Error::expected("pair", item))?;
    Ok((checked_key(key)?, value))
}

/// `data` if it is a dict, or else a new one made of the items of that list.
fn converted(
    heap: &mut Heap,
    tag: Option<Term>,
    data: Term,
    entry: fn(&Heap, Term) -> Result<Entry>,
) -> Result<Dict> {
    if let Some(dict) = Dict::of(heap, data) {
        return Ok(dict);
    }
    if data != Term::NIL && heap.as_pair(data).is_none() {
        return Err(Error::expected("dict-data", data));
    }
    let items = heap.elements(data)?.into_iter();
    let entries = items.map(|item| entry(heap, item)).collect::<Result<_>>()?;
    let tag = tag.unwrap_or_else(|| heap.var());
    Dict::new(heap, tag, entries)
}

fn dict_from(m: &mut Machine, data: Term) -> Result<Dict> {
    converted(&mut m.heap, None, data, entry_of)
}

/// Gives the entries of a dict, from the position that is its fourth argument.
fn next_entry(m: &mut Machine) -> Result<Control> {
    let [key, dict, value, position, ..] = m.args;
    let (dict, position) = (Dict::take(m, dict)?, position.small_value() as usize);
    if position >= dict.size {
        return Ok(Control::Fail);
    }
    if position + 1 < dict.size {
        m.retry(&[key, dict.term, value, Term::count(position + 1)], next_entry);
    }
    let found = dict.entry(&m.heap, position);
    Ok((m.unify(value, found.1)? && m.unify(key, found.0)?).into())
}

/// Unifies the tags, and the values of common keys. `may_lack` lets `from` lack keys of `select`.
fn unify_common(m: &mut Machine, select: Dict, from: Dict, may_lack: bool) -> Result<bool> {
    for position in 0..select.size {
        let (key, value) = select.entry(&m.heap, position);
        if !from.get(&m.heap, key).map_or(Ok(may_lack), |found| m.unify(value, found))? {
            return Ok(false);
        }
    }
    let tags = [select, from].map(|dict| dict.tag(&m.heap));
    m.unify(tags[0], tags[1])
}

/// The heap cell that holds the value of a key.
fn value_cell(m: &Machine, Key(key): Key, dict: Dict) -> Result<usize> {
    let position = dict.position(&m.heap, key).ok_or_else(|| missing_key(key, dict.term))?;
    Ok(m.heap.cells().places(dict.term).start + Dict::value_argument(position))
}

builtins! {
    /// is_dict(@Term) is semidet.
    /// Term is a dict.
    fn is_dict(m: &mut Machine, term: Term) -> Result<bool> {
        Ok(Dict::of(&m.heap, term).is_some())
    }

    /// is_dict(@Term, ?Tag) is semidet.
    /// Term is a dict with this tag.
    fn is_tagged_dict(m: &mut Machine, term: Term, tag: Term) -> Result<bool> {
        let found = Dict::of(&m.heap, term).map(|dict| dict.tag(&m.heap));
        found.map_or(Ok(false), |found| m.unify(tag, found))
    }

    /// get_dict(?Key, +Dict, ?Value) is nondet.
    /// Dict has Value under Key. Unlike Dict.Key, it fails if the key is missing.
    fn get_dict(m: &mut Machine, key: Term, dict: Dict, value: Term) -> Result<Control> {
        if key.is_var() {
            m.args[..4].copy_from_slice(&[key, dict.term, value, Term::count(0)]);
            return next_entry(m);
        }
        let found = dict.get(&m.heap, checked_key(key)?);
        found.map_or(Ok(false), |found| m.unify(value, found)).map(Control::from)
    }

    /// get_dict(+Key, +Dict, ?Value, -NewDict, +NewValue) is semidet.
    /// Dict has Value under Key, and NewDict is Dict with NewValue in its place.
    fn exchange(
        m: &mut Machine,
        key: Key,
        dict: Term,
        value: Term,
        new_dict: Term,
        new_value: Term,
    ) -> Result<bool> {
        let dict = dict_from(m, dict)?;
        let Some(found) = dict.get(&m.heap, key.0) else { return Ok(false) };
        Ok(m.unify(value, found)? && put_key(m, key, dict.term, new_value, new_dict)?)
    }

    /// '.'(+Dict, +Function, -Value) is nondet.
    /// Value is what Dict.Function stands for: the value of a key, which must be there, or the
    /// result of get/1, get/2, put/1, put/2 or a function of the module that the tag names.
    fn evaluate(m: &mut Machine, dict: Term, function: Term, value: Term) -> Result<Control> {
        let is_list = dict == Term::NIL || m.heap.as_pair(dict).is_some();
        let dict = if is_list { dict_from(m, dict)? } else { Dict::take(m, dict)? };
        if function.is_var() {
            return get_dict(m, function, dict, value);
        }
        if function.is_compound() {
            let goal = m.heap.make("$dict_function", &[function, dict.term, value]);
            return Ok(m.call_in(atoms::SYSTEM, goal));
        }
        let found = dict.get(&m.heap, checked_key(function)?);
        m.unify(value, found.ok_or_else(|| missing_key(function, dict.term))?).map(Control::from)
    }

    /// put_dict(+New, +Dict, -NewDict) is det.
    /// NewDict is Dict with the entries of New, a dict or a list as for dict_create/3.
    fn put_dict(m: &mut Machine, new: Term, dict: Term, new_dict: Term) -> Result<bool> {
        let (dict, new) = (dict_from(m, dict)?, dict_from(m, new)?);
        let changes: Vec<Entry> = new.entries(&m.heap).collect();
        let changed = dict.with(&mut m.heap, &changes)?;
        m.unify(new_dict, changed.term)
    }

    /// put_dict(+Key, +Dict, +Value, -NewDict) is det.
    /// NewDict is Dict with Value under Key.
    fn put_key(m: &mut Machine, key: Key, dict: Term, value: Term, new_dict: Term) -> Result<bool> {
        let changed = dict_from(m, dict)?.with(&mut m.heap, &[(key.0, value)])?;
        m.unify(new_dict, changed.term)
    }

    /// del_dict(+Key, +Dict, ?Value, -NewDict) is semidet.
    /// Dict has Value under Key, and NewDict is Dict without that key.
    fn del_dict(m: &mut Machine, key: Key, dict: Term, value: Term, new_dict: Term) -> Result<bool> {
        let dict = dict_from(m, dict)?;
        let Some(position) = dict.position(&m.heap, key.0) else { return Ok(false) };
        let (tag, mut entries) = (dict.tag(&m.heap), dict.entries(&m.heap).collect::<Vec<_>>());
        let (_, found) = entries.remove(position);
        let rest = Dict::from_sorted(&mut m.heap, tag, &entries)?;
        Ok(m.unify(value, found)? && m.unify(new_dict, rest.term)?)
    }

    /// dict_create(-Dict, +Tag, +Items) is det.
    /// Dict has this tag and these items, each Key-Value, Key=Value, Key:Value or Key(Value).
    fn dict_create(m: &mut Machine, dict: Term, tag: Term, items: Term) -> Result<bool> {
        let made = converted(&mut m.heap, Some(tag), items, entry_of)?;
        m.unify(dict, made.term)
    }

    /// dict_pairs(?Dict, ?Tag, ?Pairs) is semidet.
    /// Dict has this tag and these Key-Value pairs, which come out ordered by key.
    fn dict_pairs(m: &mut Machine, dict: Term, tag: Term, pairs: Term) -> Result<bool> {
        if dict.is_var() {
            let made = converted(&mut m.heap, Some(tag), pairs, pair_of)?;
            return m.unify(dict, made.term);
        }
        let dict = dict_from(m, dict)?;
        m.heap.reserve(5 * dict.size)?;
        let list = (0..dict.size).rev().fold(Term::NIL, |rest, position| {
            let (key, value) = dict.entry(&m.heap, position);
            let pair = m.heap.structure(atoms::MINUS, &[key, value]);
            m.heap.pair(pair, rest)
        });
        Ok(is_tagged_dict(m, dict.term, tag)? && m.unify(pairs, list)?)
    }

    /// :<(+Select, +From) is semidet.
    /// From has every key of Select. Their values unify, and so do the tags.
    fn is_part(m: &mut Machine, select: Term, from: Term) -> Result<bool> {
        let (select, from) = (dict_from(m, select)?, dict_from(m, from)?);
        unify_common(m, select, from, false)
    }

    /// >:<(+Dict1, +Dict2) is semidet.
    /// The tags unify, and so do the values of the keys that both have.
    fn agree(m: &mut Machine, left: Term, right: Term) -> Result<bool> {
        let (left, right) = (dict_from(m, left)?, dict_from(m, right)?);
        unify_common(m, left, right, true)
    }

    /// select_dict(+Select, +From, -Rest) is semidet.
    /// As Select :< From. Rest has the other entries of From, and no tag.
    fn select_dict(m: &mut Machine, select: Term, from: Term, rest: Term) -> Result<bool> {
        let (select, from) = (dict_from(m, select)?, dict_from(m, from)?);
        if !unify_common(m, select, from, false)? {
            return Ok(false);
        }
        let is_left = |entry: &Entry| select.position(&m.heap, entry.0).is_none();
        let others: Vec<Entry> = from.entries(&m.heap).filter(is_left).collect();
        let tag = m.heap.var();
        let others = Dict::from_sorted(&mut m.heap, tag, &others)?;
        m.unify(rest, others.term)
    }

    /// b_set_dict(+Key, +Dict, +Value) is det.
    /// Replaces the value of a key, which must be there, until backtracking.
    fn b_set_dict(m: &mut Machine, key: Key, dict: Dict, value: Term) -> Result<bool> {
        let cell = value_cell(m, key, dict)?;
        globals::set_argument(m, cell, value)
    }

    /// nb_set_dict(+Key, +Dict, +Value) is det.
    /// Replaces the value of a key by a copy of Value, which outlasts backtracking.
    #[treatment = Mutates]
    fn nb_set_dict(m: &mut Machine, key: Key, dict: Dict, value: Term) -> Result<bool> {
        let copy = globals::copy_for_good(m, value)?;
        nb_link_dict(m, key, dict, copy)
    }

    /// nb_link_dict(+Key, +Dict, +Value) is det.
    /// As nb_set_dict/3, without copying.
    #[treatment = Mutates]
    fn nb_link_dict(m: &mut Machine, key: Key, dict: Dict, value: Term) -> Result<bool> {
        let cell = value_cell(m, key, dict)?;
        m.assign_for_good(cell, value);
        Ok(true)
    }

    /// '$has_dots'(@Term) is semidet.
    /// Term is finite, and holds a compound './2'.
    fn has_dots(m: &mut Machine, term: Term) -> Result<bool> {
        let (mut pending, mut revisits) = (vec![term], Revisits::default());
        while let Some(next) = pending.pop().map(|next| m.heap.deref(next)) {
            let Some((functor, args)) = m.heap.compound(next) else { continue };
            if functor == Functor::new(atoms::DOT, 2) {
                return Ok(m.heap.is_acyclic(term));
            }
            if !revisits.again(&m.heap, next, next, args.len()) {
                pending.extend(args.iter().filter(|&&arg| !arg.is_atomic()));
            }
        }
        Ok(false)
    }
}

//! Locales: the decimal point and the grouping of digits that `format/2` uses for `~:d` and `~:f`.
//!
//! Those of the operating system are not read, so a program makes its own from the plain one, "C".

use std::rc::Rc;

use super::strict_text;
use crate::builtins::options::{options, unknown_option};
use crate::builtins::{Answers, Argument, NonNeg};
use crate::error::{Error, Result};
use crate::machine::{Machine, State};
use crate::stream::StreamId;
use crate::term::{Atom, AtomMarks, Term};

const CATEGORIES: [&str; 7] =
    ["all", "collate", "ctype", "messages", "monetary", "numeric", "time"];

#[derive(Clone)]
pub struct Locale {
    alias: Option<Atom>,
    decimal_point: String,
    thousands_sep: Option<String>,
    /// The sizes of the groups, from the decimal point leftwards.
    grouping: Vec<usize>,
    /// The size of all further groups.
    repeated: Option<usize>,
}

impl Locale {
    fn plain() -> Locale {
        let (decimal_point, grouping) = (".".into(), Vec::new());
        Locale { alias: None, decimal_point, thousands_sep: None, grouping, repeated: None }
    }

    /// Appends a number that has been written with a full stop and without groups.
    pub fn write(&self, m: &Machine, plain: &str, out: &mut String) -> Result<()> {
        let unsigned = plain.trim_start_matches('-');
        let rest = unsigned.trim_start_matches(|c: char| c.is_ascii_digit());
        let (mut whole, mut groups) = (&unsigned[..unsigned.len() - rest.len()], Vec::new());
        let separator = self.thousands_sep.as_deref().unwrap_or_default();
        m.heap.afford(whole.len().saturating_mul(separator.len() + size_of::<&str>()))?;
        let mut sizes = self.grouping.iter().chain(self.repeated.iter().cycle());
        while let Some(size) = sizes.next().filter(|&&size| 0 < size && size < whole.len()) {
            let (left, group) = whole.split_at(whole.len() - size);
            groups.push(group);
            whole = left;
        }
        out.extend([&plain[..plain.len() - unsigned.len()], whole]);
        out.extend(groups.into_iter().rev().flat_map(|group| [separator, group]));
        out.push_str(&rest.replacen('.', &self.decimal_point, 1));
        Ok(())
    }

    fn set_grouping(&mut self, m: &Machine, list: Term) -> Result<()> {
        (self.grouping, self.repeated) = (Vec::new(), None);
        for size in m.heap.elements(list)? {
            match m.heap.named(size, "repeat") {
                Some([size]) => self.repeated = Some(NonNeg::take(m, size)?.get()),
                None => self.grouping.push(NonNeg::take(m, size)?.get()),
            }
        }
        Ok(())
    }

    fn properties(&self, m: &mut Machine) -> Vec<Term> {
        let heap = &mut m.heap;
        let count = |&size: &usize| Term::count(size.min(Term::MAX_SMALL as usize));
        let mut sizes: Vec<Term> = self.grouping.iter().map(count).collect();
        sizes.extend(self.repeated.iter().map(|size| heap.make("repeat", &[count(size)])));
        let all = [
            ("alias", self.alias.map(Term::from)),
            ("decimal_point", Some(heap.atom(&self.decimal_point))),
            ("thousands_sep", self.thousands_sep.as_ref().map(|text| heap.atom(text))),
            ("grouping", (!sizes.is_empty()).then(|| heap.list(&sizes))),
        ];
        all.into_iter().filter_map(|(name, value)| Some(heap.make(name, &[value?]))).collect()
    }

    fn bytes(&self) -> usize {
        let separator = self.thousands_sep.as_ref().map_or(0, String::len);
        size_of::<Locale>() + self.decimal_point.len() + separator + size_of_val(&self.grouping[..])
    }
}

#[derive(Default)]
struct Locales {
    /// The blob and the alias of each locale that has one. The first is `default`.
    named: Vec<(Atom, Atom)>,
    current: Option<Atom>,
}

impl State for Locales {
    fn mark_atoms(&self, marks: &mut AtomMarks) {
        let named = self.named.iter().flat_map(|&(blob, alias)| [blob, alias]);
        named.chain(self.current).for_each(|atom| marks.atom(atom));
    }
}

fn add(m: &mut Machine, locale: Locale) -> Result<Atom> {
    m.afford_program(locale.bytes())?;
    let (alias, bytes) = (locale.alias, locale.bytes());
    let blob = m.heap.atoms.new_blob("locale", Rc::new(locale));
    m.heap.atoms.set_weight(blob, bytes);
    m.state::<Locales>().named.extend(alias.map(|alias| (blob, alias)));
    Ok(blob)
}

/// The blob of the current locale. The default one is made when it is first needed.
fn current(m: &mut Machine) -> Result<Atom> {
    if let Some(blob) = m.state::<Locales>().current {
        return Ok(blob);
    }
    let alias = Some(m.heap.atoms.intern_static("default"));
    let blob = add(m, Locale { alias, ..Locale::plain() })?;
    Ok(*m.state::<Locales>().current.insert(blob))
}

/// The blob and the value of the locale that a blob or an alias stands for.
fn find(m: &mut Machine, term: Term) -> Result<(Atom, Rc<Locale>)> {
    let atom = term.as_atom().ok_or_else(|| Error::expected("locale", term))?;
    let current = current(m)?;
    let named = m.state::<Locales>().named.iter().find(|it| it.1 == atom).map(|it| it.0);
    let is_current = matches!(m.heap.as_name(term), Some("current" | "current_locale"));
    let blob = if is_current { current } else { named.unwrap_or(atom) };
    Ok((blob, m.heap.atoms.blob(blob).ok_or_else(|| Error::existence("locale", term))?))
}

/// The blob of a locale, pinned so that a stream can hold it.
pub(super) fn keep(m: &mut Machine, term: Term) -> Result<Atom> {
    find(m, term).map(|(blob, _)| m.heap.atoms.pin(blob))
}

fn blob_for(m: &Machine, stream: Option<StreamId>) -> Option<Atom> {
    let own = stream.and_then(|id| m.env.streams.get(id).ok()?.locale);
    own.or_else(|| m.program.states.peek::<Locales>()?.current)
}

/// The locale of a stream, or else the current one. None stands for the plain one.
pub(super) fn locale_for(m: &Machine, stream: Option<StreamId>) -> Option<Rc<Locale>> {
    m.heap.atoms.blob(blob_for(m, stream)?)
}

/// The alias or else the blob of that locale.
pub(super) fn name_for(m: &mut Machine, stream: Option<StreamId>) -> Term {
    let Some(blob) = blob_for(m, stream) else { return m.heap.atom("default") };
    m.state::<Locales>().named.iter().find(|it| it.0 == blob).map_or(blob, |it| it.1).into()
}

/// Whether the term names the operating system's plain locale, or leaves the choice to it.
fn is_plain_name(m: &Machine, name: Term) -> bool {
    strict_text(m, name)
        .is_ok_and(|name| matches!(&*name, "" | "C" | "POSIX" | "C.UTF-8" | "C.utf8"))
}

builtins! {
    /// locale_create(-Locale, +Model, +Options) is det.
    /// Locale is like Model, a locale or "C", but for the options alias(Name), decimal_point(Atom),
    /// thousands_sep(Atom) and grouping(Sizes). The last of Sizes may be repeat(Size).
    fn locale_create(m: &mut Machine, made: Term, model: Term, list: Term) -> Result<bool> {
        let mut locale = match find(m, model) {
            Ok((_, model)) => Locale { alias: None, ..(*model).clone() },
            Err(_) if is_plain_name(m, model) => Locale::plain(),
            Err(_) if m.heap.is_string(model) => return Err(Error::existence("locale", model)),
            Err(error) => return Err(error),
        };
        for (name, value) in options(m, list)? {
            let text = || Atom::take(m, value).map(|atom| m.heap.text(atom).to_owned());
            match m.heap.text(name) {
                "alias" => locale.alias = Some(Atom::take(m, value)?),
                "decimal_point" => locale.decimal_point = text()?,
                "thousands_sep" => locale.thousands_sep = Some(text()?),
                "grouping" => locale.set_grouping(m, value)?,
                _ => unknown_option(m, "locale_option", list, name)?,
            }
        }
        let alias = locale.alias;
        if let Some(alias) = alias {
            if find(m, alias.into()).is_ok() {
                return Err(Error::permission("create", "locale", alias));
            }
            m.heap.atoms.pin(alias);
        }
        let blob = add(m, locale)?;
        m.unify(made, alias.unwrap_or(blob).into())
    }

    /// locale_destroy(+Locale) is det.
    /// Takes its alias from Locale, which goes away when nothing uses it. `default` stays.
    fn locale_destroy(m: &mut Machine, locale: Term) -> Result<bool> {
        let (blob, _) = find(m, locale)?;
        let named = &mut m.state::<Locales>().named;
        let default = named[0].0;
        named.retain(|it| it.0 != blob || blob == default);
        Ok(true)
    }

    /// locale_property(?Locale, ?Property) is nondet.
    /// Property is alias(Name), decimal_point(Atom), thousands_sep(Atom) or grouping(Sizes). An
    /// unbound Locale goes through those that have an alias.
    fn locale_property(m: &mut Machine, locale: Term, wanted: Term) -> Result<Answers<(Term, Term)>> {
        current(m)?;
        let aliases = m.state::<Locales>().named.iter().map(|it| it.1.into());
        let names: Vec<Term> = if locale.is_var() { aliases.collect() } else { vec![locale] };
        let mut found = Vec::new();
        for name in names {
            m.heap.meter.spend(64)?;
            found.extend(find(m, name)?.1.properties(m).into_iter().map(|property| (name, property)));
        }
        found.retain(|&(_, it)| wanted.is_var() || m.heap.functor(wanted) == m.heap.functor(it));
        Ok(found.into_iter().collect())
    }

    /// current_locale(-Locale) is det.
    /// Locale is that of the streams that have none of their own.
    fn current_locale(m: &mut Machine, locale: Term) -> Result<bool> {
        let name = name_for(m, None);
        m.unify(locale, name)
    }

    /// set_locale(+Locale) is det.
    /// Makes Locale the current one.
    fn set_locale(m: &mut Machine, locale: Term) -> Result<bool> {
        m.state::<Locales>().current = Some(find(m, locale)?.0);
        Ok(true)
    }

    /// setlocale(+Category, -Old, ?New) is det.
    /// Old is 'C', the only locale of the operating system that is used. Any other New does not exist.
    fn setlocale(m: &mut Machine, category: Atom, old: Term, new: Term) -> Result<bool> {
        if !CATEGORIES.contains(&m.heap.text(category)) {
            return Err(Error::domain("category", category));
        }
        if !new.is_var() && !is_plain_name(m, new) {
            return Err(Error::existence("locale", new));
        }
        m.unify_new_atom(old, "C")
    }
}

//! "Did you mean": what the user may have wanted in place of a predicate, file or library that does
//! not exist.

use std::path::Path;

use super::source::place;
use super::terms::{indicator, joined, spelled_indicator};
use crate::db::Predicate;
use crate::load::library;
use crate::machine::Machine;
use crate::term::{Atom, Functor};

const MAX_SUGGESTIONS: usize = 3;

/// How far apart two names are, if one could be a slip for the other.
pub fn slip_distance(typed: &str, known: &str) -> Option<usize> {
    slip_distance_from(typed)(known)
}

/// The same, for comparing one name with many.
fn slip_distance_from(typed: &str) -> impl Fn(&str) -> Option<usize> {
    let allowed = match typed.chars().take(81).count() {
        0..=2 => Some(0),
        3..=6 => Some(1),
        7..=80 => Some(2),
        _ => None,
    };
    let bare = |name: &str| name.to_lowercase().replace('_', "");
    // Each edit brings in at most one letter and drops at most one, which rules out most names.
    let letters = |name: &str| {
        let letters = name.bytes().filter(u8::is_ascii_alphanumeric);
        letters.fold(0_u64, |set, letter| set | 1 << (letter.to_ascii_lowercase() % 64))
    };
    let typed_letters = allowed.map_or(0, |_| letters(typed));
    move |known| {
        let allowed = allowed.filter(|_| typed.len().abs_diff(known.len()) <= 4)?;
        if (typed_letters ^ letters(known)).count_ones() as usize > 2 * allowed {
            return None;
        }
        let distance = strsim::osa_distance(&bare(typed), &bare(known));
        (distance <= allowed).then_some(distance + usize::from(typed != known))
    }
}

pub fn defined_at(m: &Machine, predicate: &Predicate) -> Option<String> {
    place(m, predicate.clauses().first()?.origin?)
}

pub fn users_predicates(m: &Machine) -> impl Iterator<Item = &Predicate> {
    let modules = m.program.db.modules().filter(|(_, module)| !module.library);
    modules
        .flat_map(|(_, module)| module.predicates())
        .map(|id| &m.program.db[id])
        .filter(|p| p.is_defined())
}

/// Advice on a file or library that does not exist.
pub struct Guess {
    pub help: String,
    /// The name to write instead, if that is all it takes.
    pub meant: Option<String>,
}

/// The library whose name is nearest.
pub fn for_library(typed: &str) -> Option<Guess> {
    let libraries = library::LIBRARIES.iter().filter(|it| !it.is_system() && !it.is_part());
    let near = libraries.filter_map(|it| Some((slip_distance(typed, it.name)?, it.name)));
    let (_, name) = near.min()?;
    Some(Guess { help: format!("did you mean library({name})?"), meant: Some(name.to_owned()) })
}

/// A file of nearly that name in the same folder, or else the library of that very name.
pub fn for_missing_file(m: &Machine, typed: &str) -> Option<Guess> {
    fn stem(name: &str) -> &str {
        name.split_once('.').map_or(name, |(stem, _)| stem)
    }
    let (folder, name) =
        typed.split_at(typed.rfind(std::path::is_separator).map_or(0, |at| at + 1));
    let here = m.env.host.current_directory().join(folder);
    let is_folder = |path: &Path| m.env.host.metadata(path).is_ok_and(|found| found.is_dir);
    if !typed.is_empty() && is_folder(&here.join(name)) {
        return Some(Guess { help: "that is a folder: name a file in it".into(), meant: None });
    }
    let known = m.env.host.list_directory(&here).unwrap_or_default();
    let near = known.iter().filter(|it| *it != name && !stem(it).is_empty()).filter_map(|it| {
        let distance = slip_distance(stem(name), stem(it))?;
        Some((distance, !it.ends_with(".pl"), it)).filter(|_| !is_folder(&here.join(it)))
    });
    match near.min() {
        Some((.., found)) => {
            let meant = format!("{folder}{found}");
            Some(Guess { help: format!("did you mean `{meant}`?"), meant: Some(meant) })
        }
        None => {
            Some(Guess { meant: None, ..library::find(typed).and_then(|_| for_library(typed))? })
        }
    }
}

/// The predicates that are nearest to one that does not exist.
pub struct Similar {
    pub question: String,
    /// They are the program's own.
    pub is_own: bool,
    /// The names of those that take as many arguments, as they are written.
    pub names: Vec<String>,
}

/// Each is named as `module` would call it.
pub fn similar(m: &Machine, module: Atom, missing: Functor) -> Option<Similar> {
    let typed = m.heap.text(missing.name());
    let distance_to = slip_distance_from(typed);
    // Lower is likelier: a slip in the name alone, or in the arity alone, and the user's own first.
    let rank = |name: &str, arity: usize, is_own: bool| {
        let distance = distance_to(name).filter(|_| !name.starts_with('$'))?;
        let other_arity = arity != missing.arity();
        if distance == 0 && !other_arity {
            return None;
        }
        // Among so many built-ins, some name is near any short one.
        (is_own || distance == 0 || !other_arity && typed.len() > 3).then_some((
            distance > 0 && other_arity,
            !is_own,
            distance,
        ))
    };
    let mut found = Vec::new();
    for own in users_predicates(m) {
        if let Some(rank) = rank(m.heap.text(own.functor.name()), own.functor.arity(), true) {
            let mut name = indicator(&m.heap, own.functor);
            let seen = m.program.db.resolve(module, own.functor);
            if seen.is_none_or(|id| m.program.db[id].module != own.module) {
                name = format!("{}:{name}", m.heap.text(own.module));
            }
            found.push((rank, name, defined_at(m, own)));
        }
    }
    let built_in = m.builtins().iter().map(|builtin| (builtin.name, builtin.arity));
    // The name rules out most of them, and costs less to test than the library.
    let exported = (library::EXPORTS.iter())
        .filter(|export| distance_to(export.name()).is_some() && !export.library().is_part());
    let exported = exported.map(|export| (export.name(), usize::from(export.arity)));
    for (name, arity) in built_in.chain(exported) {
        let named = |rank| (rank, spelled_indicator(name, arity), None);
        found.extend(rank(name, arity, false).map(named));
    }
    found.sort();
    found.dedup();
    let best = found.first()?.0;
    found.retain(|(rank, ..)| *rank == best);
    found.truncate(MAX_SUGGESTIONS);
    let indicators: Vec<String> = found.iter().map(|it| it.1.clone()).collect();
    let question = match &found[..] {
        [(_, name, Some(place))] => format!("did you mean {name}, defined at {place}?"),
        _ => format!("did you mean {}?", joined(&indicators, "or")),
    };
    let ending = format!("/{}", missing.arity());
    let names = indicators.iter().filter_map(|it| it.strip_suffix(&ending)).map(str::to_owned);
    Some(Similar { question, is_own: !best.1, names: names.collect() })
}

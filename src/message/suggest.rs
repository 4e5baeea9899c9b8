//! "Did you mean": what the user may have wanted in place of a predicate, file or library that does
//! not exist.

use std::path::Path;

use super::source::{SourceText, place};
use super::terms::{indicator, joined, shown};
use crate::db::Predicate;
use crate::load::library;
use crate::machine::Machine;
use crate::term::{Atom, Functor, atoms};

const MAX_SUGGESTIONS: usize = 3;

/// How far apart two names are, if one could be a slip for the other.
pub fn slip_distance(typed: &str, known: &str) -> Option<usize> {
    let allowed = match typed.chars().take(81).count() {
        0..=2 => 0,
        3..=6 => 1,
        7..=80 => 2,
        _ => return None,
    };
    if typed.len().abs_diff(known.len()) > 4 {
        return None;
    }
    let bare = |name: &str| name.to_lowercase().replace('_', "");
    let distance = strsim::osa_distance(&bare(typed), &bare(known));
    (distance <= allowed).then_some(distance + usize::from(typed != known))
}

pub fn defined_at(m: &Machine, predicate: &Predicate) -> Option<String> {
    place(m, predicate.clauses().first()?.origin?)
}

fn users_predicates(m: &Machine) -> impl Iterator<Item = &Predicate> {
    let modules = m.program.db.modules().filter(|(_, module)| !module.library);
    modules
        .flat_map(|(_, module)| module.predicates())
        .map(|id| &m.program.db[id])
        .filter(|p| p.is_defined())
}

/// What to try when `module` has no definition of `missing`.
pub fn for_unknown_procedure(m: &mut Machine, module: Atom, missing: Functor) -> String {
    if is_nonterminal(m, module, missing) == Some(true) {
        let name = shown(m, missing.name().into());
        let arguments = ["_"].repeat(missing.arity() - 1).join(", ");
        let rule = if arguments.is_empty() { name } else { format!("{name}({arguments})") };
        return format!("it is a grammar rule: call it as `phrase({rule}, List)`");
    }
    let (name, wanted) = (m.heap.text(missing.name()), indicator(&m.heap, missing));
    if let Some(library) = library::exporters(name, missing.arity()).find(|it| !it.is_part()) {
        let library = library.name;
        return format!("{wanted} is in a library: add `:- use_module(library({library})).`");
    }
    if let Some(found) = users_predicates(m).find(|p| p.functor == missing && p.module != module) {
        let home = m.heap.text(found.module);
        return format!("module {home} defines {wanted}: export it, or call it as {home}:{name}");
    }
    match (name, missing.arity()) {
        (":-", 1) => "type the goal without the `:-` in front".into(),
        (":-" | "-->", 2) => {
            "clauses belong in a file; to type them here, enter `[user].` first".into()
        }
        ("?-", 1) => "type the query without the `?-` in front".into(),
        // Without a main/0 of its own, a program gets that of library(main), which calls main/1.
        ("main", 1) if !users_predicates(m).any(|own| own.functor.name() == missing.name()) => {
            "no file that is loaded defines main/0 or main/1".into()
        }
        ("why", 0) => "give it the query to explain, as in `why parent(ann, bob).`".into(),
        ("exit" | "quit", 0) => "`halt.` leaves Prolog".into(),
        ("+" | "-" | "*" | "/" | "**" | "^", 2) => {
            "arithmetic is evaluated by is/2, as in `X is 1 + 2`".into()
        }
        _ => similar(m, missing).unwrap_or_else(|| {
            format!("load the file that defines it, or add `:- dynamic {wanted}.`")
        }),
    }
}

/// Whether the call is of a grammar rule, with one list where the rule takes two.
fn is_nonterminal(m: &mut Machine, module: Atom, called: Functor) -> Option<bool> {
    let whole = Functor::new(called.name(), called.arity().checked_sub(1)? + 2);
    let origin = m.program.db[m.program.db.resolve(module, whole)?].clauses().first()?.origin?;
    let source = SourceText::numbered(m, origin.source)?;
    let clause = source.read(m, module, origin.offset as usize).ok()??;
    Some(m.heap.named::<2>(clause.term, "-->").is_some())
}

/// The library whose name is nearest.
pub fn for_library(typed: &str) -> Option<String> {
    let libraries = library::LIBRARIES.iter().filter(|it| !it.is_system() && !it.is_part());
    let near = libraries.filter_map(|it| Some((slip_distance(typed, it.name)?, it.name)));
    Some(format!("did you mean library({})?", near.min()?.1))
}

/// A file of nearly that name in the same folder, or else the library of that very name.
pub fn for_missing_file(m: &Machine, typed: &str) -> Option<String> {
    fn stem(name: &str) -> &str {
        name.split_once('.').map_or(name, |(stem, _)| stem)
    }
    let (folder, name) = typed.split_at(typed.rfind('/').map_or(0, |at| at + 1));
    let here = m.env.host.current_directory().join(folder);
    let is_folder = |path: &Path| m.env.host.metadata(path).is_ok_and(|found| found.is_dir);
    if !typed.is_empty() && is_folder(&here.join(name)) {
        return Some("that is a folder: name a file in it".into());
    }
    let known = m.env.host.list_directory(&here).unwrap_or_default();
    let near = known.iter().filter(|it| *it != name && !stem(it).is_empty()).filter_map(|it| {
        let distance = slip_distance(stem(name), stem(it))?;
        Some((distance, !it.ends_with(".pl"), it)).filter(|_| !is_folder(&here.join(it)))
    });
    match near.min() {
        Some((.., found)) => Some(format!("did you mean `{folder}{found}`?")),
        None => library::find(typed).and_then(|_| for_library(typed)),
    }
}

pub fn similar(m: &Machine, missing: Functor) -> Option<String> {
    let typed = m.heap.text(missing.name());
    // Lower is likelier: a slip in the name alone, or in the arity alone, and the user's own first.
    let rank = |name: &str, arity: usize, is_own: bool| {
        let distance = slip_distance(typed, name).filter(|_| !name.starts_with('$'))?;
        let other_arity = arity != missing.arity();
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
            if own.module != atoms::USER {
                name = format!("{}:{name}", m.heap.text(own.module));
            }
            found.push((rank, name, defined_at(m, own)));
        }
    }
    let built_in = m.builtins().iter().map(|builtin| (builtin.name, builtin.arity));
    let exported = library::EXPORTS.iter().filter(|export| !export.library().is_part());
    let exported = exported.map(|export| (export.name, usize::from(export.arity)));
    for (name, arity) in built_in.chain(exported) {
        found.extend(rank(name, arity, false).map(|rank| (rank, format!("{name}/{arity}"), None)));
    }
    found.sort();
    found.dedup();
    let best = found.first()?.0;
    found.retain(|(rank, ..)| *rank == best);
    Some(match &found[..] {
        [(_, name, Some(place))] => format!("did you mean {name}, defined at {place}?"),
        _ => {
            let names: Vec<_> = found.into_iter().take(MAX_SUGGESTIONS).map(|it| it.1).collect();
            format!("did you mean {}?", joined(&names, "or"))
        }
    })
}

//! Declarations about predicates: `dynamic`, `discontiguous`, `multifile` and `meta_predicate`.

use crate::db::Flags;
use crate::error::{Error, Result};
use crate::load::note_declaration;
use crate::load::procedures::{
    declared_items, definable, head_functor, own_or_imported, parse_indicator,
};
use crate::machine::Machine;
use crate::tabling;
use crate::term::{Functor, Term, atoms};

const SPECIFIERS: &[&str] = &["?", "+", "-", "*", "++", "--", "@", "!", ":", "^", "//"];

fn declare(m: &mut Machine, indicators: Term, set: fn(&mut Flags)) -> Result<bool> {
    for (module, item) in declared_items(&m.heap, m.context, indicators)? {
        let (module, functor) = parse_indicator(&m.heap, module, item)?;
        // A dynamic predicate that is imported stays the one that both modules share.
        let id = match own_or_imported(m, module, functor) {
            Some(id) if m.program.db[id].flags.dynamic => id,
            _ => definable(m, module, functor)?,
        };
        m.program.db.update(id, |predicate| set(&mut predicate.flags));
        note_declaration(m, id);
    }
    Ok(true)
}

/// Has incremental tables follow these dynamic predicates.
fn declare_incremental(m: &mut Machine, indicators: Term) -> Result<bool> {
    for (module, item) in declared_items(&m.heap, m.context, indicators)? {
        let (module, functor) = parse_indicator(&m.heap, module, item)?;
        own_or_imported(m, module, functor).inspect(|&id| tabling::declare_incremental(m, id));
    }
    Ok(true)
}

/// Acts on each `Indicators as incremental` or `as monotonic` in a declaration.
fn declare_table_properties(m: &mut Machine, declaration: Term) -> Result<bool> {
    let mut pending = vec![(m.context, declaration)];
    while let Some((module, item)) = pending.pop() {
        let (module, item) = m.heap.strip_module(module, item);
        if let Some((Functor::COMMA | Functor::PAIR, &[first, rest])) = m.heap.compound(item) {
            pending.extend([(module, rest), (module, first)]);
        } else if let Some([indicators, properties]) = m.heap.named(item, "as") {
            let indicators = m.heap.structure(atoms::COLON, &[module.into(), indicators]);
            for (_, property) in declared_items(&m.heap, module, properties)? {
                if matches!(m.heap.as_name(property), Some("incremental" | "monotonic")) {
                    declare_incremental(m, indicators)?;
                }
            }
        }
    }
    Ok(true)
}

fn specifier(m: &mut Machine, term: Term) -> Result<Term> {
    match (term.as_small(), term.as_atom()) {
        (Some(0..=9), _) => Ok(term),
        (_, Some(name)) if SPECIFIERS.contains(&m.heap.text(name)) => {
            Ok(m.heap.atoms.pin(name).into())
        }
        _ if term.is_var() => Err(Error::instantiation()),
        _ => Err(Error::domain("meta_argument_specifier", term)),
    }
}

builtins! {
    /// dynamic(+PredicateIndicators) is det.
    /// The predicates may be changed by assert and retract, and fail while they have no clauses.
    fn dynamic(m: &mut Machine, indicators: Term) -> Result<bool> {
        declare(m, indicators, |flags| flags.dynamic = true)?;
        declare_table_properties(m, indicators)
    }

    /// dynamic(+PredicateIndicators, +Options) is det.
    /// As dynamic/1. With the option incremental(true), incremental tables follow the predicates.
    fn dynamic_with_options(m: &mut Machine, indicators: Term, options: Vec<Term>) -> Result<bool> {
        dynamic(m, indicators)?;
        let is_incremental = |&option: &Term| m.heap.named(option, "incremental") == Some([Term::TRUE]);
        if options.iter().any(is_incremental) { declare_incremental(m, indicators) } else { Ok(true) }
    }

    /// thread_local(+PredicateIndicators) is det.
    /// The same as dynamic/1, as an engine has one thread.
    fn thread_local(m: &mut Machine, indicators: Term) -> Result<bool> {
        dynamic(m, indicators)
    }

    /// discontiguous(+PredicateIndicators) is det.
    /// The clauses of the predicates may lie apart in the file without a warning.
    fn discontiguous(m: &mut Machine, indicators: Term) -> Result<bool> {
        declare(m, indicators, |flags| flags.discontiguous = true)
    }

    /// multifile(+PredicateIndicators) is det.
    /// Several files may give clauses for the predicates.
    fn multifile(m: &mut Machine, indicators: Term) -> Result<bool> {
        declare(m, indicators, |flags| flags.multifile = true)
    }

    /// module_transparent(+PredicateIndicators) is det.
    /// Recorded for predicate_property/2 only. Use meta_predicate/1 to get the caller's module.
    fn module_transparent(m: &mut Machine, indicators: Term) -> Result<bool> {
        declare(m, indicators, |flags| flags.transparent = true)
    }

    /// public(+PredicateIndicators) is det.
    /// Notes, for readers, that the predicates are called from outside their module.
    fn public(m: &mut Machine, indicators: Term) -> Result<bool> {
        declare(m, indicators, |_| {})
    }

    /// meta_predicate(+Heads) is det.
    /// Says which arguments get the caller's module: 0..9 for a goal that lacks so many arguments,
    /// ^ for a goal of bagof/3, // for a grammar body, and : for any other term.
    fn meta_predicate(m: &mut Machine, heads: Term) -> Result<bool> {
        for (module, head) in declared_items(&m.heap, m.context, heads)? {
            let functor = head_functor(&m.heap, head)?;
            let modes = (0..functor.arity()).map(|n| specifier(m, m.heap.arg(head, n)));
            let modes = modes.collect::<Result<_>>()?;
            let id = definable(m, module, functor)?;
            m.program.db.update(id, |predicate| predicate.meta = Some(modes));
        }
        Ok(true)
    }
}

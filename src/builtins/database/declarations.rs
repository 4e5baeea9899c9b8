//! Declarations about predicates: `dynamic`, `multifile`, `meta_predicate` and their kin.

use crate::builtins::options::options;
use crate::builtins::{Argument, Callable};
use crate::db::Flags;
use crate::db::Mark;
use crate::error::{Error, Part, Result};
use crate::load::note_declaration;
use crate::load::procedures::{
    declared_items, definable, head_functor, own_or_imported, parse_indicator,
};
use crate::machine::Machine;
use crate::tabling;
use crate::term::{Atom, Functor, Term, atoms};

const SPECIFIERS: &[&str] = &["?", "+", "-", "*", "++", "--", "@", "!", ":", "^", "//"];

/// The module and functor of an item. One that is declared for any module, as `_:Name/Arity`,
/// goes to `user`, which they all inherit from.
fn declared_name(m: &mut Machine, module: Atom, item: Term) -> Result<(Atom, Functor)> {
    if let Some([any, indicator]) = m.heap.matches(item, Functor::COLON)
        && any.is_var()
    {
        return parse_indicator(&m.heap, atoms::USER, indicator);
    }
    if let Some((slash, &[name, arity])) = m.heap.compound(item)
        && let Some([any, name]) = m.heap.matches(name, Functor::COLON)
        && any.is_var()
    {
        let item = m.heap.structure(slash.name(), &[name, arity]);
        return parse_indicator(&m.heap, atoms::USER, item);
    }
    parse_indicator(&m.heap, module, item)
}

pub fn declare(m: &mut Machine, indicators: Term, set: fn(&mut Flags)) -> Result<bool> {
    for (module, item) in declared_items(&m.heap, m.context, indicators)? {
        let (module, functor) = declared_name(m, module, item)?;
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

/// Says whether incremental tables follow these dynamic predicates.
fn declare_incremental(m: &mut Machine, indicators: Term, is_followed: bool) -> Result<bool> {
    for (module, item) in declared_items(&m.heap, m.context, indicators)? {
        let (module, functor) = parse_indicator(&m.heap, module, item)?;
        own_or_imported(m, module, functor)
            .inspect(|&id| tabling::declare_incremental(m, id, is_followed));
    }
    Ok(true)
}

/// Marks predicates, without making them defined.
fn mark_all(m: &mut Machine, indicators: Term, with: Mark) -> Result<bool> {
    for (module, item) in declared_items(&m.heap, m.context, indicators)? {
        let (module, functor) = declared_name(m, module, item)?;
        let id = own_or_imported(m, module, functor);
        let id = id.unwrap_or_else(|| m.program.db.declare(module, functor));
        m.program.db.mark(id, with);
    }
    Ok(true)
}

/// Gives predicates a property that is named after `as`, or in an option of `dynamic/2`.
fn give_property(m: &mut Machine, indicators: Term, property: Term) -> Result<bool> {
    let Some(functor) = m.heap.functor(property) else {
        return Err(Error::expected("predicate_option", property));
    };
    match (m.heap.text(functor.name()), functor.arity()) {
        ("dynamic", 0) => declare(m, indicators, |flags| flags.dynamic = true),
        ("discontiguous", 0) => declare(m, indicators, |flags| flags.discontiguous = true),
        ("multifile", 0) => declare(m, indicators, |flags| flags.multifile = true),
        ("volatile", 0) => mark_all(m, indicators, Mark::Volatile),
        ("local" | "private", 0) => mark_all(m, indicators, Mark::ThreadLocal),
        ("incremental" | "monotonic", 0) => declare_incremental(m, indicators, true),
        ("opaque", 0) => declare_incremental(m, indicators, false),
        // These say what holds of a dynamic predicate anyway, or how finely tables should follow it.
        ("shared", 0) | ("abstract", 1) => Ok(true),
        _ => Err(Error::domain("predicate_option", property)),
    }
}

/// Acts on each `Indicators as Properties` in a declaration.
fn give_properties(m: &mut Machine, declaration: Term) -> Result<bool> {
    let mut pending = vec![(m.context, declaration)];
    while let Some((module, item)) = pending.pop() {
        let (module, item) = m.heap.strip_module(module, item);
        if let Some((Functor::COMMA | Functor::PAIR, &[first, rest])) = m.heap.compound(item) {
            pending.extend([(module, rest), (module, first)]);
        } else if let Some([indicators, properties]) = m.heap.named(item, "as") {
            let indicators = m.heap.structure(atoms::COLON, &[module.into(), indicators]);
            for (_, property) in declared_items(&m.heap, module, properties)? {
                give_property(m, indicators, property)?;
            }
        }
    }
    Ok(true)
}

pub fn specifier(m: &mut Machine, term: Term) -> Result<Term> {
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
    #[meta = ":"]
    #[treatment = Declaration]
    fn dynamic(m: &mut Machine, indicators: Term) -> Result<bool> {
        Ok(declare(m, indicators, |flags| flags.dynamic = true)? && give_properties(m, indicators)?)
    }

    /// dynamic(+PredicateIndicators, +Options) is det.
    /// As dynamic/1, with the options multifile(Bool), discontiguous(Bool), volatile(Bool),
    /// incremental(Bool) and thread(local or shared).
    #[meta = ": +"]
    #[treatment = Declaration]
    fn dynamic_with_options(m: &mut Machine, indicators: Term, list: Term) -> Result<bool> {
        dynamic(m, indicators)?;
        for (name, value) in options(m, list)? {
            match m.heap.text(name) {
                "thread" => _ = give_property(m, indicators, value)?,
                "multifile" | "discontiguous" | "volatile" | "incremental" if bool::take(m, value)? => {
                    give_property(m, indicators, name.into())?;
                }
                _ => {}
            }
        }
        Ok(true)
    }

    /// thread_local(+PredicateIndicators) is det.
    /// As dynamic/1, but each thread and engine has its own clauses, and starts with none.
    #[meta = ":"]
    #[treatment = Declaration]
    fn thread_local(m: &mut Machine, indicators: Term) -> Result<bool> {
        Ok(dynamic(m, indicators)? && volatile(m, indicators)? && mark_all(m, indicators, Mark::ThreadLocal)?)
    }

    /// discontiguous(+PredicateIndicators) is det.
    /// The clauses of the predicates may lie apart in the file without a warning.
    #[meta = ":"]
    #[treatment = Declaration]
    fn discontiguous(m: &mut Machine, indicators: Term) -> Result<bool> {
        declare(m, indicators, |flags| flags.discontiguous = true)
    }

    /// multifile(+PredicateIndicators) is det.
    /// Several files may give clauses for the predicates.
    #[meta = ":"]
    #[treatment = Declaration]
    fn multifile(m: &mut Machine, indicators: Term) -> Result<bool> {
        declare(m, indicators, |flags| flags.multifile = true)
    }

    /// module_transparent(+PredicateIndicators) is det.
    /// The goals in the predicates' clauses are called as if by the module that calls the predicate.
    /// meta_predicate/1 is the clearer and faster way to get at the caller's module.
    #[meta = ":"]
    #[treatment = Declaration]
    fn module_transparent(m: &mut Machine, indicators: Term) -> Result<bool> {
        declare(m, indicators, |flags| flags.transparent = true)
    }

    /// public(+PredicateIndicators) is det.
    /// Notes, for readers, that the predicates are called from outside their module.
    #[meta = ":"]
    fn public(m: &mut Machine, indicators: Term) -> Result<bool> {
        mark_all(m, indicators, Mark::Public)
    }

    /// non_terminal(+PredicateIndicators) is det.
    /// Gives the predicates the property non_terminal, which those of grammar rules have anyway.
    #[meta = ":"]
    fn non_terminal(m: &mut Machine, indicators: Term) -> Result<bool> {
        mark_all(m, indicators, Mark::NonTerminal)
    }

    /// volatile(+PredicateIndicators) is det.
    /// Gives the predicates the property volatile: their clauses are not worth saving.
    #[meta = ":"]
    fn volatile(m: &mut Machine, indicators: Term) -> Result<bool> {
        mark_all(m, indicators, Mark::Volatile)
    }

    /// redefine_system_predicate(:Head) is det.
    /// Lets the calling module define Head's predicate although an ISO built-in has its name, and
    /// removes any definition that the module had.
    #[meta = ":"]
    fn redefine_system_predicate(m: &mut Machine, head: Callable) -> Result<bool> {
        let functor = head_functor(&m.heap, head.term)?;
        if !functor.is_control() {
            let id = m.program.db.declare(head.module, functor);
            m.program.db.mark(id, Mark::Redefined);
        }
        super::clauses::abolish_predicate(m, head.module, functor)
    }

    /// compile_predicates(+PredicateIndicators) is det.
    /// Makes a list of dynamic predicates static, with the clauses that they have now.
    #[meta = ":"]
    fn compile_predicates(m: &mut Machine, indicators: Term) -> Result<bool> {
        let (module, list) = m.heap.strip_module(m.context, indicators);
        for item in m.heap.elements(list)? {
            let (module, functor) = parse_indicator(&m.heap, module, item)?;
            let missing = || Error::existence("procedure", Part::from(functor).in_module(module));
            let id = own_or_imported(m, module, functor).ok_or_else(missing)?;
            m.program.db.update(id, |predicate| predicate.flags.dynamic = false);
        }
        Ok(true)
    }

    /// meta_predicate(+Heads) is det.
    /// Says which arguments get the caller's module: 0..9 for a goal that lacks so many arguments,
    /// ^ for a goal of bagof/3, // for a grammar body, and : for any other term.
    #[treatment = Declaration]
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

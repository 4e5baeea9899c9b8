//! Asking which predicates exist, and what they are like.

use crate::builtins::Maybe;
use crate::db::Mark;
use crate::db::{Basis, ClauseKind, PredId};
use crate::error::{Error, Result};
use crate::load::modules::ancestors;
use crate::load::procedures::{is_built_in, is_core, own_or_imported};
use crate::load::{Sources, autoload, library, meta_modes};
use crate::machine::{Control, MAX_PREDICATE_ARITY, Machine};
use crate::term::{Atom, Functor, Term, atoms};

const MARKS: [(&str, Mark); 4] = [
    ("non_terminal", Mark::NonTerminal),
    ("public", Mark::Public),
    ("thread_local", Mark::ThreadLocal),
    ("volatile", Mark::Volatile),
];

/// The most general goal for a predicate.
pub(super) fn general_head(m: &mut Machine, functor: Functor) -> Term {
    if functor.arity() == 0 { functor.name().into() } else { m.heap.skeleton(functor) }
}

/// The module of `Module:Term`, an atom or a variable, and the term.
fn split_module(m: &Machine, module: Term, term: Term) -> (Term, Term) {
    let (known, term) = m.heap.strip_module(atoms::NIL, term);
    match m.heap.matches(term, Functor::COLON) {
        Some([unbound, inner]) if unbound.is_var() => (unbound, inner),
        _ => (if known == atoms::NIL { module } else { known.into() }, term),
    }
}

/// The names defined in or imported into a module, or into any if it is unbound.
fn names(m: &Machine, module: Term, wanted: impl Fn(Functor) -> bool) -> Vec<(Atom, Functor)> {
    let modules = m.program.db.modules().inspect(|_| m.heap.meter.burn(1));
    let modules = modules.filter(|&(name, _)| module.is_var() || module == name.into());
    let ids = modules.flat_map(|(_, module)| module.predicates());
    let predicates = ids.inspect(|_| m.heap.meter.burn(1)).map(|id| &m.program.db[id]);
    let names = predicates.map(|predicate| (predicate.module, predicate.functor));
    names.filter(|&(module, f)| wanted(f) && own_or_imported(m, module, f).is_some()).collect()
}

/// The built-ins that a module's clauses have called, which SWI-Prolog lists among its predicates.
fn built_ins_called(m: &Machine, module: Atom, wanted: impl Fn(Functor) -> bool) -> Vec<Functor> {
    let db = &m.program.db;
    let mentioned = db.module(module).into_iter().flat_map(|module| module.predicates());
    let undefined = mentioned.filter(|&id| !db[id].is_defined() && db[id].import.is_none());
    let is_system =
        move |&functor: &Functor| db.resolve(module, functor).is_some_and(|id| is_built_in(m, id));
    undefined.map(|id| db[id].functor).filter(|&it| wanted(it)).filter(is_system).collect()
}

/// The predicates of a name that a module sees, those that it inherits and the built-ins included.
fn visible_with_name(m: &Machine, module: Atom, name: Atom) -> Vec<Functor> {
    // Some built-ins are in no module's table until they are loaded, so each arity is asked for.
    const MAX_BUILT_IN_ARITY: usize = 10;
    let db = &m.program.db;
    let inherited =
        ancestors(m, module).into_iter().filter(|&it| it != module && it != atoms::SYSTEM);
    let longer = inherited
        .filter_map(|it| db.module(it))
        .flat_map(|module| module.predicates().map(|id| db[id].functor))
        .filter(|it| it.name() == name && it.arity() > MAX_BUILT_IN_ARITY);
    let short = (0..=MAX_BUILT_IN_ARITY).map(|arity| Functor::new(name, arity));
    let mut found: Vec<_> = short.chain(longer).filter(|&it| is_visible(m, module, it)).collect();
    found.sort_by_key(|it| it.arity());
    found.dedup();
    found
}

/// The module that gave an imported predicate the name that it has here, if it has been renamed.
fn renamed_in(m: &Machine, module: Atom, functor: Functor) -> Option<Atom> {
    const MAX_IMPORT_LINKS: usize = 16;
    let db = &m.program.db;
    let import = |id: PredId| db[id].import.filter(|_| !db[id].is_defined());
    let mut chain =
        std::iter::successors(db.local(module, functor), |&id| import(id)).take(MAX_IMPORT_LINKS);
    chain
        .find(|&id| import(id).is_some_and(|source| db[source].functor != functor))
        .map(|id| db[id].module)
}

/// Whether a name is defined as seen from a module, without loading a library for it.
fn is_visible(m: &Machine, module: Atom, functor: Functor) -> bool {
    let library = || library::autoloader(m.heap.text(functor.name()), functor.arity());
    autoload::is_visible(m, module, functor)
        || is_core(&m.heap, functor)
        || library().is_some_and(|library| library.is_system())
}

fn rows(m: &mut Machine, template: [Term; 3], found: Vec<[Term; 3]>) -> Result<Control> {
    let found: Vec<Term> = found.iter().map(|row| m.heap.structure(atoms::MINUS, row)).collect();
    let template = m.heap.structure(atoms::MINUS, &template);
    m.answers(template, &found)
}

/// The properties, of those called `wanted` if that is given, of a name as seen from a module.
fn properties(m: &mut Machine, module: Atom, functor: Functor, wanted: Option<&str>) -> Vec<Term> {
    let mut found: Vec<(&str, Option<Term>)> = Vec::new();
    let asks = |names: &[&str]| wanted.is_none_or(|wanted| names.contains(&wanted));
    let mut flag = |name, holds: bool| found.extend(holds.then_some((name, None)));
    let id = autoload::definition(m, module, functor);
    if id.is_none() && !is_core(&m.heap, functor) {
        flag("undefined", wanted == Some("undefined"));
        // A definition that is yet to come will be the module's own.
        if wanted == Some("implementation_module") {
            found.push(("implementation_module", Some(module.into())));
        }
    } else {
        let flags = id.map(|id| m.program.db[id].flags).unwrap_or_default();
        let is_native = id.is_none_or(|id| m.program.db[id].builtin.is_some());
        let home = id.map_or(atoms::SYSTEM, |id| m.program.db[id].module);
        let is_system = id.is_none_or(|id| is_built_in(m, id));
        let modes =
            asks(&["meta_predicate", "transparent"]).then(|| meta_modes(m, module, functor));
        let modes = modes.flatten();
        flag("interpreted", !is_native);
        flag("visible", true);
        flag("built_in", is_system);
        flag("system", is_system);
        flag("foreign", is_native);
        flag("static", !flags.dynamic);
        flag("dynamic", flags.dynamic);
        flag("discontiguous", flags.discontiguous);
        flag("multifile", flags.multifile);
        flag("det", flags.det);
        flag("tabled", flags.tabled);
        let table = id.and_then(|id| crate::tabling::options(m, id));
        flag(
            "incremental",
            table.map_or(flags.declared_incremental, |options| options.incremental),
        );
        flag("monotonic", table.is_some_and(|options| options.monotonic));
        for (name, mark) in MARKS.into_iter().filter(|(name, _)| asks(&[name])) {
            flag(name, id.is_some_and(|id| m.program.db[id].has_mark(mark)));
        }
        flag("transparent", flags.transparent || modes.is_some());
        flag(
            "exported",
            m.program.db.module(home).is_some_and(|home| home.exports.contains(&functor)),
        );
        flag("iso", asks(&["iso"]) && is_system && is_core(&m.heap, functor));
        flag("defined", true);
        let exporter = renamed_in(m, module, functor).unwrap_or(home);
        found.extend((exporter != module).then_some(("imported_from", Some(exporter.into()))));
        if wanted == Some("implementation_module") {
            found.push(("implementation_module", Some(home.into())));
        }
        for option in table.map_or_else(Vec::new, |options| options.terms(&mut m.heap)) {
            found.push(("tabled", Some(option)));
        }
        if let Some(id) = id.filter(|_| flags.wrapped && !is_native && asks(&["wrapped"])) {
            found.push(("wrapped", Some(super::wrappers::names(m, id))));
        }
        if let Some(modes) = modes {
            found.push(("meta_predicate", Some(m.heap.structure(functor.name(), &modes))));
        }
        if let Some(id) = id.filter(|_| !is_native) {
            found.push(("number_of_clauses", Some(Term::count(m.program.db[id].clause_count()))));
            found.extend(
                asks(&["indexed"])
                    .then(|| indexes(m, id))
                    .flatten()
                    .map(|it| ("indexed", Some(it))),
            );
            if asks(&["size", "number_of_rules", "file", "line_count", "ssu"]) {
                clause_properties(m, id, &mut found);
            }
        }
    }
    found.retain(|&(name, _)| asks(&[name]));
    found.into_iter().map(|(name, value)| m.heap.make(name, value.as_slice())).collect()
}

/// The list of `Where-hash(Keys, Speedup, Bytes, false)` for a predicate's indexes, if it has any.
fn indexes(m: &mut Machine, id: PredId) -> Option<Term> {
    let (all, heap) = (m.program.db[id].indexes(), &mut m.exec.heap);
    let bytes = Term::count(all.bytes().checked_div(all.keys().count())?);
    let number = |position: &usize| Term::count(position + 1);
    let describe = |(basis, keys): (&Basis, usize)| {
        let (kind, mut positions): (_, Vec<Term>) = match basis {
            Basis::Argument(position) => ("single", vec![number(position)]),
            Basis::Inside(first, path) => {
                ("deep", [first].into_iter().chain(path).map(number).collect())
            }
            Basis::Whole(bits) => {
                let positions = (0..16).filter(|n| bits >> n & 1 == 1).map(|n| number(&n));
                (if bits.is_power_of_two() { "single" } else { "multi" }, positions.collect())
            }
        };
        if let ("deep", Some(last)) = (kind, positions.last_mut()) {
            *last = heap.make("single", &[*last]);
        }
        let place = if kind == "single" { positions[0] } else { heap.list(&positions) };
        let figures = [Term::count(keys), heap.float(keys as f64), bytes, Term::boolean(false)];
        let parts = [heap.make(kind, &[place]), heap.make("hash", &figures)];
        heap.structure(atoms::MINUS, &parts)
    };
    let described: Vec<Term> = all.keys().map(describe).collect();
    Some(heap.list(&described))
}

/// The properties that take a look at every clause.
fn clause_properties(m: &mut Machine, id: PredId, found: &mut Vec<(&str, Option<Term>)>) {
    let clauses = m.program.db[id].clauses();
    let rules = clauses.iter().filter(|clause| clause.kind != ClauseKind::Fact).count();
    found.push(("number_of_rules", Some(Term::count(rules))));
    found.push(("size", Some(Term::count(clauses.iter().map(|clause| clause.bytes()).sum()))));
    let Some(first) = clauses.first() else { return };
    if matches!(first.kind, ClauseKind::Match | ClauseKind::GuardedMatch) {
        found.push(("ssu", None));
    }
    if let Some(origin) = first.origin {
        found.push(("file", Some(m.state::<Sources>().get(origin.source).name.into())));
        found.push(("line_count", Some(Term::count(origin.line as usize))));
    }
}

builtins! {
    /// current_predicate(?PredicateIndicator) is nondet.
    /// Name/Arity, perhaps with a module, is a predicate that is defined. Loads no library. Given
    /// a Name and no module, it also finds what is inherited or built in.
    fn current_predicate(m: &mut Machine, indicator: Term) -> Result<Control> {
        let (module, plain) = split_module(m, m.context.into(), indicator);
        let plain = if plain.is_var() {
            let general = m.heap.skeleton(Functor::SLASH);
            if !m.unify(plain, general)? {
                return Ok(Control::Fail);
            }
            general
        } else {
            plain
        };
        let malformed = || Error::type_error("predicate_indicator", indicator);
        let extra = match m.heap.functor(plain) {
            Some(Functor::SLASH) => 0,
            Some(functor) if functor == Functor::new(atoms::DOUBLE_SLASH, 2) => 2,
            _ => return Err(malformed()),
        };
        let (module, name) = split_module(m, module, m.heap.arg(plain, 0));
        let arity = m.heap.arg(plain, 1);
        let count = arity.as_count().map(|count| count.min(MAX_PREDICATE_ARITY + 1));
        if !(name.is_var() || name.as_atom().is_some()) || !(arity.is_var() || count.is_some()) {
            return Err(malformed());
        }
        if let (Some(module), Some(name), Some(count)) = (module.as_atom(), name.as_atom(), count) {
            let fits = count + extra <= MAX_PREDICATE_ARITY;
            return Ok((fits && is_visible(m, module, Functor::new(name, count + extra))).into());
        }
        let wanted = |functor: Functor| {
            (name.is_var() || name == functor.name().into())
                && functor.arity() >= extra
                && count.is_none_or(|count| count + extra == functor.arity())
        };
        let row = |(module, functor): (Atom, Functor)| {
            [module.into(), functor.name().into(), Term::count(functor.arity() - extra)]
        };
        let mut found = names(m, module, wanted);
        if let (Some(module), Some(name)) = (module.as_atom(), name.as_atom()) {
            let names_module = |term| m.heap.matches::<2>(term, Functor::COLON).is_some();
            let others = if names_module(indicator) || names_module(m.heap.arg(plain, 0)) {
                built_ins_called(m, module, wanted)
            } else {
                visible_with_name(m, module, name)
            };
            let others = others.into_iter().filter(|&it| wanted(it)).map(|it| (module, it));
            let others: Vec<_> = others.filter(|it| !found.contains(it)).collect();
            found.extend(others);
        }
        let found = found.into_iter().map(row).collect();
        rows(m, [module, name, arity], found)
    }

    /// current_predicate(?Name, ?Head) is nondet.
    /// Head, perhaps with a module, is a goal for a predicate called Name that is defined.
    #[meta = "? :"]
    fn current_predicate_head(m: &mut Machine, name: Maybe<Atom>, head: Term) -> Result<Control> {
        let (module, head) = split_module(m, m.context.into(), head);
        let given = m.heap.functor(head);
        if given.is_none() && !head.is_var() {
            return Err(Error::type_error("callable", head));
        }
        if let (Some(module), Some(functor)) = (module.as_atom(), given) {
            return Ok((is_visible(m, module, functor) && m.unify(name.term, functor.name().into())?)
                .into());
        }
        let wanted = |f: Functor| name.allows(f.name()) && given.is_none_or(|given| given == f);
        let found = names(m, module, wanted).into_iter();
        let found = found.map(|(module, f)| [module.into(), f.name().into(), general_head(m, f)]);
        let found = found.collect();
        rows(m, [module, name.term, head], found)
    }

    /// predicate_property(?Head, ?Property) is nondet.
    /// Head's predicate has Property: defined, dynamic, static, built_in, multifile, discontiguous,
    /// tabled, exported, imported_from(M), number_of_clauses(N), meta_predicate(Spec), file(F),
    /// line_count(N), and others. A library is loaded if need be.
    #[meta = ": ?"]
    fn predicate_property(m: &mut Machine, head: Term, property: Term) -> Result<Control> {
        let (module, plain) = split_module(m, m.context.into(), head);
        let wanted = m.heap.functor(property).map(|f| m.heap.text(f.name()).to_owned());
        let given = m.heap.functor(plain);
        let candidates = match (module.as_atom(), given) {
            (Some(module), Some(functor)) => {
                let again = |m: &mut Machine| predicate_property(m, m.args[0], m.args[1]);
                if let Some(control) = autoload::prepare(m, (module, functor), 2, again)? {
                    return Ok(control);
                }
                vec![(module, functor)]
            }
            (_, None) if !plain.is_var() => Vec::new(),
            _ => names(m, module, |functor| given.is_none_or(|given| given == functor)),
        };
        let mut found = Vec::new();
        for (module, functor) in candidates {
            m.heap.meter.spend(if wanted.is_some() { 8 } else { 64 })?;
            let head = if given.is_some() { plain } else { general_head(m, functor) };
            let held = properties(m, module, functor, wanted.as_deref());
            found.extend(held.into_iter().map(|property| [module.into(), head, property]));
        }
        rows(m, [module, plain, property], found)
    }

    /// '$meta_modes'(:Goal, -Modes) is semidet.
    /// Modes lists the meta_predicate specifiers of Goal's predicate.
    fn meta_modes_of(m: &mut Machine, goal: Term, modes: Term) -> Result<Control> {
        let (module, goal) = m.heap.strip_module(m.context, goal);
        let Some(functor) = m.heap.functor(goal) else { return Ok(Control::Fail) };
        let again = |m: &mut Machine| meta_modes_of(m, m.args[0], m.args[1]);
        if let Some(control) = autoload::prepare(m, (module, functor), 2, again)? {
            return Ok(control);
        }
        let Some(found) = meta_modes(m, module, functor) else { return Ok(Control::Fail) };
        let found = m.heap.list(&found);
        m.unify(modes, found).map(Control::from)
    }

    /// '$library_export'(?Name, ?Arity, ?Library) is nondet.
    /// The bundled library(Library) exports Name/Arity.
    fn library_export(m: &mut Machine, name: Maybe<Atom>, arity: Maybe<i64>, library: Term)
        -> Result<Control>
    {
        let text = name.value.map(|name| m.heap.text(name).to_owned());
        let exports = library::EXPORTS.iter().filter(|export| {
            text.as_ref().is_none_or(|text| text == export.name()) && arity.allows(export.arity.into())
        });
        let found = exports.map(|export| {
            let [name, library] = [export.name(), export.library().name].map(|text| m.heap.atom(text));
            [name, Term::small(export.arity.into()), library]
        });
        let found = found.collect();
        rows(m, [name.term, arity.term, library], found)
    }
}

//! Stops a program that calls a predicate which an exercise forbids.
//!
//! Once the program is loaded, each of its modules imports a *trap* under every forbidden name that
//! it does not define itself. Compiled goals, `call/N` and closures all look names up in the
//! caller's module, so all meet the trap. The libraries look them up in their own, and go on working.

use rustc_hash::{FxHashMap, FxHashSet};

use super::qualified;
use crate::db::{Clause, ClauseKind, End, PredId};
use crate::error::{Error, Result};
use crate::load::goals::{CalledAs, Subterm, each_goal};
use crate::load::{Loader, autoload, library};
use crate::machine::{Builtin, Control, Machine, State};
use crate::term::{Atom, Functor, Heap, Term, atoms};

/// A predicate that a program must not call.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Forbidden {
    name: String,
    arity: usize,
    /// The library that it is forbidden as a part of.
    library: Option<&'static str>,
}

/// A result, or what is wrong with the request, in words.
type Checked<T> = std::result::Result<T, String>;

/// The first forbidden call that was made, in words.
#[derive(Default)]
pub(super) struct Offence(pub Option<String>);

impl State for Offence {}

static TRAP: Builtin = Builtin {
    name: "$forbidden",
    arity: 1,
    doc: "'$forbidden'(+Description) is erroneous.",
    meta: "",
    treatment: crate::code::Treatment::Ordinary,
    inline: false,
    run: spring,
};

fn spring(m: &mut Machine) -> Result<Control> {
    let description = m.heap.as_name(m.heap.deref(m.args[0])).unwrap_or_default().to_owned();
    Err(offend(m, description))
}

/// Notes a forbidden call, and gives the error that ends the query.
pub(super) fn offend(m: &mut Machine, description: String) -> Error {
    m.state::<Offence>().0.get_or_insert(description);
    Error::abort("$aborted")
}

impl Forbidden {
    /// The built-in or library predicate `name/arity`, or why that cannot be forbidden.
    pub(super) fn predicate(m: &mut Machine, name: &str, arity: usize) -> Checked<Forbidden> {
        let functor = Functor::new(m.heap.atoms.intern(name), arity);
        if functor.is_control() || matches!((name, arity), ("!" | "true", 0) | (":", 2)) {
            return Err(format!("{name}/{arity} is a control construct, and cannot be forbidden"));
        }
        let is_built_in = m.program.db.resolve(atoms::SYSTEM, functor).is_some();
        if !is_built_in && library::exporters(name, arity).next().is_none() {
            return Err(format!("{name}/{arity} is neither built in nor in a library"));
        }
        Ok(Forbidden { name: name.to_owned(), arity, library: None })
    }

    /// All that a library exports.
    pub(super) fn library(name: &str) -> Checked<Vec<Forbidden>> {
        let found = library::find(name).ok_or_else(|| format!("there is no library({name})"))?;
        let exports = library::EXPORTS.iter().filter(|export| export.library().name == found.name);
        let forbidden = |export: &library::Export| Forbidden {
            name: export.name().to_owned(),
            arity: export.arity.into(),
            library: Some(found.name),
        };
        Ok(exports.map(forbidden).collect())
    }

    fn functor(&self, m: &mut Machine) -> Functor {
        Functor::new(m.heap.atoms.intern(&self.name), self.arity)
    }

    pub(super) fn description(&self) -> String {
        let library = self.library.map(|name| format!(" of library({name})")).unwrap_or_default();
        format!("{}/{}{library}", self.name, self.arity)
    }

    /// Whether `module` is where it is defined.
    fn lives_in(&self, module: &str) -> bool {
        module == "system"
            || library::exporters(&self.name, self.arity).any(|it| it.module == module)
    }
}

/// Sets the traps, and gives the goal to run for `query`.
pub(super) fn enforce(m: &mut Machine, forbidden: &[Forbidden], query: Term) -> Result<Term> {
    let functors: Vec<Functor> = forbidden.iter().map(|it| it.functor(m)).collect();
    let query = with_true_meta_calls(m, &functors, query);
    if forbidden.is_empty() {
        return Ok(query);
    }
    let query = exempt(m, &functors, query);
    m.define(atoms::SYSTEM, &TRAP);
    qualified::watch(m, &functors, forbidden);
    let home = m.heap.atoms.intern_static(TRAP.name);
    let record = m.program.db.module_mut(home);
    (record.parent, record.library) = (Some(atoms::SYSTEM), true);
    let mut traps = FxHashMap::default();
    for (&functor, forbidden) in functors.iter().zip(forbidden) {
        let head = m.heap.skeleton(functor);
        let description = m.heap.atom(&forbidden.description());
        let parts = (head, m.heap.make(TRAP.name, &[description]));
        let id = m.program.db.declare(home, functor);
        let clause = Clause::new(&mut m.heap, id, atoms::SYSTEM, parts, ClauseKind::Rule, None)?;
        m.program.db.add(clause, End::Last);
        traps.insert(functor, id);
    }
    let own = |m: &Machine| -> Vec<Atom> {
        m.program.db.modules().filter(|(_, it)| !it.library).map(|(name, _)| name).collect()
    };
    for module in own(m) {
        for id in predicates(m, module) {
            redirect_qualified_goals(m, id, forbidden)?;
        }
    }
    for module in own(m) {
        set_traps(m, module, &traps);
    }
    // Code takes the names of the ISO core for granted.
    m.program.db.reset_all_code();
    Ok(query)
}

fn predicates(m: &Machine, module: Atom) -> Vec<PredId> {
    m.program.db.module(module).into_iter().flat_map(|it| it.predicates()).collect()
}

pub(super) fn is_bundled(m: &Machine, id: PredId) -> bool {
    m.program.db.is_library(m.program.db[id].module)
}

fn set_traps(m: &mut Machine, module: Atom, traps: &FxHashMap<Functor, PredId>) {
    // The module's own names come in as one may be an import under another name.
    let names = predicates(m, module).into_iter().map(|id| m.program.db[id].functor);
    for name in names.chain(traps.keys().copied()).collect::<Vec<_>>() {
        let meaning = match m.program.db.resolve(module, name) {
            _ if m.heap.text(name.name()).starts_with(EXEMPT) => continue,
            Some(id) if !is_bundled(m, id) => continue,
            Some(id) => m.program.db[id].functor,
            None => name,
        };
        if let Some(&trap) = traps.get(&meaning) {
            m.program.db.import(module, name, trap);
            // An import that autoloading made would give way to a later `use_module/1`.
            let id = m.program.db.declare(module, name);
            m.state::<Loader>().autoloaded.remove(&id);
        }
    }
}

/// What a name is prefixed with where the query is to reach the bundled predicate.
const EXEMPT: &str = "$exempt ";

/// Lets a query use forbidden predicates to test the program, by giving them other names there. A
/// query that calls nothing of the program's is not exempt: there a library would do the exercise.
fn exempt(m: &mut Machine, forbidden: &[Functor], query: Term) -> Term {
    let (mut calls_program, mut calls) = (false, Vec::new());
    let body = Subterm { module: atoms::USER, term: query, place: None };
    each_goal(m, body, CalledAs::Closure(0), |m, functor, goal| {
        calls.push((goal.module, functor, goal.term));
        calls_program |= !functor.is_control()
            && match m.program.db.resolve(goal.module, functor) {
                Some(id) => !is_bundled(m, id),
                None => !autoload::is_known(m, goal.module, functor),
            };
    });
    let mut exempted = Vec::new();
    for (module, functor, goal) in calls {
        let definition = autoload::definition(m, module, functor).filter(|&id| is_bundled(m, id));
        let definition = definition.filter(|_| calls_program && forbidden.contains(&functor));
        exempted.extend(definition.map(|id| (module, goal, id)));
    }
    with_aliases(m, query, &exempted)
}

/// Has a query call the built-in where the program hides one that takes goals, or a clause such as
/// `forall(_, _)` would pass every test. If that built-in is forbidden, writing it is the exercise.
fn with_true_meta_calls(m: &mut Machine, forbidden: &[Functor], mut query: Term) -> Term {
    // Each round brings the goals inside those that it has mended into view.
    loop {
        let mut hidden = Vec::new();
        let body = Subterm { module: atoms::USER, term: query, place: None };
        each_goal(m, body, CalledAs::Closure(0), |m, functor, goal| {
            if let Some(built_in) = m.program.db.resolve(atoms::SYSTEM, functor)
                && m.program.db.resolve(goal.module, functor).is_some_and(|id| !is_bundled(m, id))
                && !m.program.goal_arguments(built_in).is_empty()
                && is_bundled(m, built_in)
                && !m.heap.text(functor.name()).starts_with(EXEMPT)
                && !forbidden.contains(&functor)
            {
                hidden.push((goal.module, goal.term, built_in));
            }
        });
        if hidden.is_empty() {
            return query;
        }
        query = with_aliases(m, query, &hidden);
    }
}

/// The query, with each of these goals renamed so that in its module it calls the given predicate.
fn with_aliases(m: &mut Machine, query: Term, goals: &[(Atom, Term, PredId)]) -> Term {
    let mut aliases = FxHashMap::default();
    for &(module, goal, id) in goals {
        let functor = m.program.db[id].functor;
        let alias = format!("{EXEMPT}{}", m.heap.text(functor.name()));
        let alias = m.heap.atoms.intern(&alias);
        m.program.db.import(module, Functor::new(alias, functor.arity()), id);
        aliases.insert(goal, alias);
    }
    let holder = m.heap.list(&[query]);
    rewrite(&mut m.heap, holder, |heap, goal| {
        let (alias, args) = (*aliases.get(&goal)?, heap.args(goal).to_vec());
        Some(if goal.is_compound() { heap.structure(alias, &args) } else { alias.into() })
    });
    m.heap.arg(holder, 0)
}

/// A goal such as `lists:append(…)` would pass the traps by. It is sent to a module of the program's
/// that inherits from the library, and that gets traps as the others do.
fn redirect_qualified_goals(m: &mut Machine, id: PredId, forbidden: &[Forbidden]) -> Result<()> {
    let clauses = m.program.db[id].clauses();
    let is_qualified = |clause: &Clause| clause.term.may_have_name(atoms::COLON);
    if clauses.iter().all(|clause| clause.kind == ClauseKind::Fact && !is_qualified(clause)) {
        return Ok(());
    }
    let (mut holders, mut is_changed) = (Vec::new(), false);
    for clause in &clauses {
        let (head, body) = m.load_clause(clause);
        let holder = m.heap.make("-", &[head, body]);
        let body = m.heap.cells().places(holder).start + 1;
        is_changed |= qualified::add_checks(m, clause.module, body) || is_qualified(clause);
        holders.push(holder);
    }
    for (clause, holder) in clauses.into_iter().zip(holders).filter(|_| is_changed) {
        let db = &mut m.program.db;
        rewrite(&mut m.exec.heap, holder, |heap, term| {
            let [module, goal] = heap.matches(term, Functor::COLON)?;
            let module = heap.deref(module).as_atom()?;
            let text = heap.text(module);
            let is_suspect = |it: &Forbidden| match heap.functor(heap.deref(goal)) {
                Some(functor) => heap.text(functor.name()) == it.name,
                None => heap.deref(goal).is_var() && it.lives_in(text),
            };
            let is_library = db.is_library(module) || library::find(text).is_some();
            let heir =
                (is_library && forbidden.iter().any(is_suspect)).then(|| format!("${text}$"))?;
            let heir = heap.atoms.intern(&heir);
            db.module_mut(heir).parent = Some(module);
            Some(heap.structure(atoms::COLON, &[heir.into(), goal]))
        });
        let [head, body] = [0, 1].map(|position| m.heap.deref(m.heap.arg(holder, position)));
        let (parts, origin) = ((head, body), clause.origin);
        let copy = Clause::new(&mut m.heap, id, clause.module, parts, clause.kind, origin)?;
        m.program.db.add(copy, End::Last);
        m.program.db.erase(&clause);
    }
    Ok(())
}

/// Replaces, in place, each term inside `root` for which `replacement` gives another.
fn rewrite(
    heap: &mut Heap,
    root: Term,
    mut replacement: impl FnMut(&mut Heap, Term) -> Option<Term>,
) {
    let (mut pending, mut seen) = (vec![root], FxHashSet::default());
    while let Some(parent) = pending.pop() {
        for place in heap.cells().places(parent) {
            let mut term = heap.deref(heap[place]);
            if let Some(new) = replacement(heap, term) {
                heap.set_cell(place, new);
                term = new;
            }
            if term.is_compound() && seen.insert(term) {
                pending.push(term);
            }
        }
    }
}

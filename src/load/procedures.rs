//! Which predicate a clause or a declaration belongs to, and whether a program may change it.
//!
//! A program's own definition hides a library's or a built-in of the same name, in its module only.
//! The exceptions are the control constructs and the built-ins of the ISO core.

use crate::db::Mark;
pub use crate::db::is_core;

use super::{Loader, Sources};
use crate::db::{Clause, ClauseKind, Origin, PredId};
use crate::error::{Error, Part, Result};
use crate::machine::{MAX_PREDICATE_ARITY, Machine};
use crate::term::{Atom, Functor, Heap, Term, atoms};

/// Whether the predicate is part of the system, as opposed to a library or a program.
pub fn is_built_in(m: &Machine, id: PredId) -> bool {
    let module = m.program.db[id].module;
    let file = || m.program.states.peek::<Loader>()?.modules.get(&module)?.file;
    let is_system =
        |file| m.program.states.peek::<Sources>().is_some_and(|all| all.get(file).is_system);
    module == atoms::SYSTEM || file().is_some_and(is_system)
}

/// `Name/Arity`, with the module unless that is `user` or part of the system.
pub fn indicator(m: &Machine, id: PredId) -> Part {
    let plain = Part::from(m.program.db[id].functor);
    let module = m.program.db[id].module;
    if module == atoms::USER || is_built_in(m, id) { plain } else { plain.in_module(module) }
}

pub fn static_procedure(m: &Machine, id: PredId) -> Error {
    Error::permission("modify", "static_procedure", indicator(m, id))
}

/// The module's own record of a name that it is about to define or declare.
pub fn definable(m: &mut Machine, module: Atom, functor: Functor) -> Result<PredId> {
    if functor.arity() > MAX_PREDICATE_ARITY {
        return Err(Error::representation("max_procedure_arity"));
    }
    let id = m.program.db.declare(module, functor);
    let predicate = &m.program.db[id];
    let is_open = predicate.flags.dynamic || predicate.flags.multifile;
    let by_library = || {
        let load = m.program.states.peek::<Loader>().and_then(|loader| loader.loads.last());
        load.is_some_and(|load| load.is_library)
    };
    let refused = if predicate.is_defined() {
        predicate.builtin.is_some() || !is_open && is_built_in(m, id) && !by_library()
    } else {
        let is_allowed = || {
            m.program.db[id].has_mark(Mark::Redefined)
                || super::flags(m).has_system_access && !functor.is_control()
        };
        !by_library() && is_core(&m.heap, functor) && !is_allowed()
    };
    let is_new = !predicate.is_defined();
    if is_new && !refused && !by_library() && is_core(&m.heap, functor) {
        // The compiler takes these names to mean the built-ins, and records no assumption.
        m.program.db.reset_all_code();
    }
    if is_new && module == atoms::USER {
        super::autoload::reserve_in_libraries(m, functor);
    }
    if refused { Err(Error::permission("modify", "static_procedure", functor)) } else { Ok(id) }
}

/// The module's own definition of a name, or the one it imports.
#[inline]
pub fn own_or_imported(m: &Machine, module: Atom, functor: Functor) -> Option<PredId> {
    let id = m.program.db.local(module, functor)?;
    if m.program.db[id].is_defined() {
        return Some(id);
    }
    m.program.db[id].import.and_then(|_| m.program.db.resolve(module, functor))
}

/// The predicate that `assert/1` adds to: a dynamic one, or one that is not defined yet.
#[inline]
pub fn assertable(m: &mut Machine, module: Atom, functor: Functor) -> Result<PredId> {
    match own_or_imported(m, module, functor) {
        Some(id) if m.program.db[id].flags.dynamic => Ok(id),
        Some(id)
            if m.program.db[id].module == module
                || !m.program.db.is_library(m.program.db[id].module) =>
        {
            Err(static_procedure(m, id))
        }
        _ => definable(m, module, functor),
    }
}

/// A clause, taken apart.
#[derive(Clone, Copy)]
pub struct ClauseParts {
    /// The module of the predicate.
    pub module: Atom,
    pub functor: Functor,
    pub head: Term,
    pub body: Term,
    /// The module that the body runs in.
    pub body_module: Atom,
    pub kind: ClauseKind,
}

impl ClauseParts {
    #[inline]
    pub fn of(heap: &mut Heap, module: Atom, clause: Term) -> Result<ClauseParts> {
        let (body_module, clause) = heap.strip_module(module, clause);
        let (head, body, kind) = if let Some([head, body]) = heap.matches(clause, Functor::RULE) {
            (head, body, ClauseKind::Rule)
        } else if let Some([left, body]) = heap.matches(clause, Functor::MATCH_RULE) {
            match heap.matches(left, Functor::COMMA) {
                Some([head, guard]) => {
                    (head, heap.structure(atoms::COMMA, &[guard, body]), ClauseKind::GuardedMatch)
                }
                None => (left, body, ClauseKind::Match),
            }
        } else {
            (clause, Term::TRUE, ClauseKind::Fact)
        };
        let (module, head) = heap.strip_module(body_module, head);
        let functor = head_functor(heap, head)?;
        Ok(ClauseParts { module, functor, head, body, body_module, kind })
    }

    #[inline]
    pub fn store(self, heap: &mut Heap, id: PredId, origin: Option<Origin>) -> Result<Clause> {
        let body = heap.deref(self.body);
        if body.is_var() && !heap.variables(self.head).contains(&body) {
            return Err(Error::instantiation());
        }
        Clause::new(heap, id, self.body_module, (self.head, self.body), self.kind, origin)
    }
}

/// The functor of a dereferenced head whose module has been taken off.
#[inline]
pub fn head_functor(heap: &Heap, head: Term) -> Result<Functor> {
    match heap.functor(head) {
        Some(Functor::COLON) => Err(Error::expected("module", heap.arg(head, 0))),
        Some(functor) if head.is_callable() && !crate::dict::is_dict_functor(functor) => {
            Ok(functor)
        }
        _ => Err(Error::expected("callable", head)),
    }
}

/// The module and functor of `Name/Arity` or `Name//Arity`, with or without modules.
pub fn parse_indicator(heap: &Heap, module: Atom, term: Term) -> Result<(Atom, Functor)> {
    const NONTERMINAL: Functor = Functor::new(atoms::DOUBLE_SLASH, 2);
    let (module, term) = heap.strip_module(module, term);
    let extra = match heap.functor(term) {
        Some(Functor::SLASH) => 0,
        Some(NONTERMINAL) => 2,
        _ => return Err(Error::expected("predicate_indicator", term)),
    };
    let ((module, name), arity) = (heap.strip_module(module, heap.arg(term, 0)), heap.arg(term, 1));
    if arity.is_var() {
        return Err(Error::instantiation());
    }
    let name = name.as_atom().ok_or_else(|| Error::expected("atom", name))?;
    match arity.as_small() {
        Some(..0) => Err(Error::domain("not_less_than_zero", arity)),
        Some(count) if count + extra as i64 <= MAX_PREDICATE_ARITY as i64 => {
            Ok((module, Functor::new(name, count as usize + extra)))
        }
        _ if heap.is_integer(arity) => Err(Error::representation("max_procedure_arity")),
        _ => Err(Error::type_error("integer", arity)),
    }
}

/// The items of a declaration such as `a/1, m:(b/2, c/3)` or `[a/1]`, each with its module.
pub fn declared_items(heap: &Heap, module: Atom, items: Term) -> Result<Vec<(Atom, Term)>> {
    if !heap.is_acyclic(items) {
        return Err(Error::type_error("predicate_indicator", items));
    }
    let (mut found, mut pending) = (Vec::new(), vec![(module, items)]);
    while let Some((module, item)) = pending.pop() {
        let (module, item) = heap.strip_module(module, item);
        if let Some((Functor::COMMA | Functor::PAIR, &[first, rest])) = heap.compound(item) {
            pending.extend([(module, rest), (module, first)]);
        } else if let Some([inner, _options]) = heap.named(item, "as") {
            pending.push((module, inner));
        } else if item != Term::NIL {
            found.push((module, item));
            heap.afford(size_of_val(&found[..]))?;
        }
    }
    Ok(found)
}

//! Adding, reading and removing clauses, and the references that name them.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::listeners::{is_watched, notify, notify_of_clause};
use crate::builtins::{Answers, Callable};
use crate::db::{Clause, ClauseKind, End, Flags, LARGE_CLAUSE_BYTES, PredId};
use crate::error::{Error, Result};
use crate::load::procedures::{self, ClauseParts, head_functor, static_procedure};
use crate::load::{Sources, autoload};
use crate::machine::{Control, Machine, Native, State};
use crate::term::{Atom, Functor, Term, atoms};

/// The blob that stands for each clause, so that two references to one clause are identical. An
/// entry counts only while its atom is still that blob: the collector does not see this table.
#[derive(Default)]
struct References {
    blobs: FxHashMap<*const Clause, Atom>,
    size_after_pruning: usize,
}

impl State for References {}

/// The blob of this `kind` that stands for the clause.
pub fn reference(m: &mut Machine, kind: &'static str, clause: &Rc<Clause>) -> Term {
    let (references, table) = (m.program.states.get::<References>(), &mut m.exec.heap.atoms);
    let is_current = |address: *const Clause, atom: Atom| {
        table.blob::<Clause>(atom).is_some_and(|held| Rc::as_ptr(&held) == address)
    };
    let address = Rc::as_ptr(clause);
    if let Some(&atom) = references.blobs.get(&address).filter(|&&atom| is_current(address, atom)) {
        return atom.into();
    }
    if references.blobs.len() > 2 * references.size_after_pruning + 64 {
        references.blobs.retain(|&address, &mut atom| is_current(address, atom));
        references.size_after_pruning = references.blobs.len();
    }
    let atom = table.new_blob(kind, clause.clone());
    // The blob may outlive the clause's erasure. The database goes on counting only a large one.
    table.set_weight(atom, clause.term.bytes().min(LARGE_CLAUSE_BYTES));
    references.blobs.insert(address, atom);
    atom.into()
}

/// The clause or record that a reference stands for, unless it has been erased.
pub fn referenced(m: &Machine, reference: Term) -> Result<Option<Rc<Clause>>> {
    let clause = reference.as_atom().and_then(|atom| m.heap.atoms.blob::<Clause>(atom));
    let clause = clause.ok_or_else(|| Error::expected("db_reference", reference))?;
    Ok((!clause.is_erased()).then_some(clause))
}

/// Adds a clause, and makes its predicate dynamic.
#[inline]
pub(super) fn add_dynamic(m: &mut Machine, clause: Clause, end: End) -> Result<Rc<Clause>> {
    crate::load::space::afford(m, &clause)?;
    if clause.is_large() {
        m.afford_program(clause.term.bytes())?;
    }
    if !m.program.db[clause.predicate].flags.dynamic {
        m.program.db.update(clause.predicate, |predicate| predicate.flags.dynamic = true);
    }
    Ok(m.program.db.add(clause, end))
}

#[inline]
fn add(m: &mut Machine, clause: Term, end: End) -> Result<Rc<Clause>> {
    let parts = ClauseParts::of(&mut m.exec.heap, m.exec.context, clause)?;
    let id = procedures::assertable(m, parts.module, parts.functor)?;
    let clause = parts.store(&mut m.heap, id, None)?;
    let clause = add_dynamic(m, clause, end)?;
    if is_watched(m, id) {
        notify_of_clause(m, if matches!(end, End::First) { "asserta" } else { "assertz" }, &clause);
    }
    Ok(clause)
}

fn add_with_reference(m: &mut Machine, clause: Term, end: End, unbound: Term) -> Result<bool> {
    if !unbound.is_var() {
        return Err(Error::uninstantiation(unbound));
    }
    let clause = add(m, clause, end)?;
    let reference = reference(m, "clause", &clause);
    m.unify(unbound, reference)
}

/// The dynamic predicate that clauses are to be removed from; none if the name is not defined.
#[inline]
fn retractable(m: &Machine, module: Atom, functor: Functor) -> Result<Option<PredId>> {
    match procedures::own_or_imported(m, module, functor) {
        Some(id) if m.program.db[id].flags.dynamic => Ok(Some(id)),
        Some(id)
            if m.program.db[id].module == module
                || !m.program.db.is_library(m.program.db[id].module) =>
        {
            Err(static_procedure(m, id))
        }
        _ if procedures::is_core(&m.heap, functor) => {
            Err(Error::permission("modify", "static_procedure", functor))
        }
        _ => Ok(None),
    }
}

/// The body as `clause/2` gives it: with its module if that is not the predicate's, and with a cut
/// for the commitment of a guard.
fn shown_body(m: &mut Machine, clause: &Clause, mut body: Term) -> Term {
    if clause.kind == ClauseKind::GuardedMatch
        && let Some([guard, rest]) = m.heap.matches(body, Functor::COMMA)
    {
        let guard = crate::db::written_guard(&mut m.heap, guard);
        let rest = m.heap.structure(atoms::COMMA, &[atoms::CUT.into(), rest]);
        body = m.heap.structure(atoms::COMMA, &[guard, rest]);
    }
    if clause.kind != ClauseKind::Fact && clause.module != m.program.db[clause.predicate].module {
        body = m.heap.structure(atoms::COLON, &[clause.module.into(), body]);
    }
    body
}

/// Unifies the clause with the head and the body in `m.args`.
#[inline]
fn unify_clause(m: &mut Machine, clause: &Clause) -> Result<bool> {
    let Some(body) = m.unify_head(clause, m.args[0])? else { return Ok(false) };
    let body = shown_body(m, clause, body);
    m.exec.unify(m.exec.args[1], body)
}

/// The clause as it was written: a fact, `Head :- Body` or `Head => Body`.
pub fn rule_term(m: &mut Machine, clause: &Clause) -> Term {
    let (head, body) = m.load_clause(clause);
    written_rule(m, clause, head, body)
}

/// As `rule_term`, from a copy of the clause's head and body.
pub fn written_rule(m: &mut Machine, clause: &Clause, head: Term, body: Term) -> Term {
    match (clause.kind, m.heap.matches(body, Functor::COMMA)) {
        (ClauseKind::Fact, _) => head,
        (ClauseKind::GuardedMatch, Some([guard, body])) => {
            let guard = crate::db::written_guard(&mut m.heap, guard);
            let left = m.heap.structure(atoms::COMMA, &[head, guard]);
            m.heap.structure(atoms::MATCH_NECK, &[left, body])
        }
        (kind, _) => {
            let neck = if kind == ClauseKind::Rule { atoms::NECK } else { atoms::MATCH_NECK };
            let body = shown_body(m, clause, body);
            m.heap.structure(neck, &[head, body])
        }
    }
}

/// Whether `clause/2` refuses a static predicate.
fn is_protected(m: &Machine, id: PredId) -> bool {
    let is_private = m.env.arith.flags.iso
        && !m.program.db[id].has_mark(crate::db::Mark::Public)
        && !m.program.db.is_library(m.context);
    is_private || procedures::is_built_in(m, id) || crate::load::flags(m).protect_static_code
}

/// Has `visit` see the clauses for `m.args[0]`, a head that may name a module, with the two
/// arguments after it. `again` is the caller, which starts afresh if a library must load first.
#[inline]
fn read_clauses(
    m: &mut Machine,
    again: Native,
    visit: fn(&mut Machine, &Rc<Clause>) -> Result<Control>,
) -> Result<Control> {
    let (module, head) = m.heap.strip_module(m.context, m.args[0]);
    let functor = head_functor(&m.heap, head)?;
    let mut found = m.program.db.resolve(module, functor);
    if found.is_none() {
        if let Some(control) = autoload::prepare(m, (module, functor), 3, again)? {
            return Ok(control);
        }
        found = autoload::definition(m, module, functor);
    }
    match found {
        Some(id) if m.program.db[id].flags.dynamic || !is_protected(m, id) => {
            m.each_clause(id, &[head, m.args[1], m.args[2]], visit)
        }
        None if !procedures::is_core(&m.heap, functor) => Ok(Control::Fail),
        _ => Err(Error::permission("access", "private_procedure", functor)),
    }
}

fn each_body(m: &mut Machine) -> Result<Control> {
    read_clauses(m, each_body, |m, clause| unify_clause(m, clause).map(Control::from))
}

fn each_body_and_reference(m: &mut Machine) -> Result<Control> {
    read_clauses(m, each_body_and_reference, |m, clause| {
        Ok((unify_clause(m, clause)? && unify_reference(m, clause)?).into())
    })
}

fn each_rule(m: &mut Machine) -> Result<Control> {
    read_clauses(m, each_rule, |m, clause| {
        let rule = rule_term(m, clause);
        let matches = m.tentatively(|m| m.unify_head(clause, m.args[0]));
        Ok((matches?.is_some()
            && m.exec.unify(m.exec.args[1], rule)?
            && unify_reference(m, clause)?)
        .into())
    })
}

fn unify_reference(m: &mut Machine, clause: &Rc<Clause>) -> Result<bool> {
    let reference = reference(m, "clause", clause);
    m.exec.unify(m.exec.args[2], reference)
}

/// Unifies `pattern` with the clause's head, which names its module if the pattern does or if the
/// caller's is another. Gives the clause's body.
fn unify_qualified_head(m: &mut Machine, clause: &Clause, pattern: Term) -> Result<Option<Term>> {
    let (mut head, body) = m.load_clause(clause);
    let module = m.program.db[clause.predicate].module;
    if m.heap.functor(pattern) == Some(Functor::COLON) || pattern.is_var() && module != m.context {
        head = m.heap.structure(atoms::COLON, &[module.into(), head]);
    }
    Ok(m.unify(pattern, head)?.then_some(body))
}

pub(super) fn abolish_predicate(m: &mut Machine, module: Atom, functor: Functor) -> Result<bool> {
    let id = procedures::definable(m, module, functor)?;
    if m.env.arith.flags.iso && m.program.db[id].is_defined() && !m.program.db[id].flags.dynamic {
        return Err(static_procedure(m, id));
    }
    for clause in m.program.db[id].clauses() {
        m.program.db.erase(&clause);
    }
    m.program
        .db
        .update(id, |predicate| (predicate.flags, predicate.import) = (Flags::default(), None));
    Ok(true)
}

builtins! {
    /// assertz(+Clause) is det.
    /// Adds Clause after the others of its predicate, which must be dynamic or not yet defined.
    #[meta = ":"]
    fn assertz(m: &mut Machine, clause: Term) -> Result<bool> {
        add(m, clause, End::Last).map(|_| true)
    }

    /// asserta(+Clause) is det.
    /// Adds Clause before the others of its predicate, which must be dynamic or not yet defined.
    #[meta = ":"]
    fn asserta(m: &mut Machine, clause: Term) -> Result<bool> {
        add(m, clause, End::First).map(|_| true)
    }

    /// assert(+Clause) is det.
    /// The same as assertz/1.
    #[meta = ":"]
    fn assert(m: &mut Machine, clause: Term) -> Result<bool> {
        assertz(m, clause)
    }

    /// assertz(+Clause, -Reference) is det.
    /// As assertz/1, giving a reference for erase/1 and clause/3.
    #[meta = ": -"]
    fn assertz_referenced(m: &mut Machine, clause: Term, reference: Term) -> Result<bool> {
        add_with_reference(m, clause, End::Last, reference)
    }

    /// asserta(+Clause, -Reference) is det.
    /// As asserta/1, giving a reference for erase/1 and clause/3.
    #[meta = ": -"]
    fn asserta_referenced(m: &mut Machine, clause: Term, reference: Term) -> Result<bool> {
        add_with_reference(m, clause, End::First, reference)
    }

    /// assert(+Clause, -Reference) is det.
    /// The same as assertz/2.
    #[meta = ": -"]
    fn assert_referenced(m: &mut Machine, clause: Term, reference: Term) -> Result<bool> {
        add_with_reference(m, clause, End::Last, reference)
    }

    /// retract(+Clause) is nondet.
    /// Removes the first clause that unifies with Clause, and on backtracking the next.
    #[meta = ":"]
    fn retract(m: &mut Machine, clause: Term) -> Result<Control> {
        let parts = ClauseParts::of(&mut m.exec.heap, m.exec.context, clause)?;
        let Some(id) = retractable(m, parts.module, parts.functor)? else {
            return Ok(Control::Fail);
        };
        let is_match = matches!(parts.kind, ClauseKind::Match | ClauseKind::GuardedMatch);
        m.each_clause(id, &[parts.head, parts.body, Term::boolean(is_match)], |m, clause| {
            let found = if m.args[2] == Term::TRUE {
                let mut body = m.unify_head(clause, m.args[0])?;
                if let Some([guard, rest]) = body.and_then(|it| m.heap.matches(it, Functor::COMMA)) {
                    let guard = crate::db::written_guard(&mut m.heap, guard);
                    body = Some(m.heap.structure(atoms::COMMA, &[guard, rest]));
                }
                clause.kind != ClauseKind::Rule && body.map_or(Ok(false), |b| m.exec.unify(m.exec.args[1], b))?
            } else {
                unify_clause(m, clause)?
            };
            if found && is_watched(m, clause.predicate) {
                notify_of_clause(m, "retract", clause);
            } else if found {
                m.program.db.erase(clause);
            }
            Ok(found.into())
        })
    }

    /// retractall(+Head) is det.
    /// Removes every clause whose head unifies with Head. An unknown predicate becomes dynamic.
    #[meta = ":"]
    fn retractall(m: &mut Machine, head: Callable) -> Result<bool> {
        let functor = head_functor(&m.heap, head.term)?;
        let id = procedures::assertable(m, head.module, functor)?;
        if !m.program.db[id].flags.dynamic {
            m.program.db.update(id, |predicate| predicate.flags.dynamic = true);
        }
        if is_watched(m, id) {
            let pattern = m.heap.structure(atoms::COLON, &[head.module.into(), head.term]);
            notify(m, id, "retractall", pattern);
            return Ok(true);
        }
        let top = m.heap.top();
        let mut cursor = m.program.db.select(id, m.exec.heap.cells(), m.exec.heap.args(head.term));
        while let Some(clause) = cursor.next(m.heap.cells(), m.heap.args(head.term)) {
            if m.tentatively(|m| m.unify_head(&clause, head.term))?.is_some() {
                m.program.db.erase(&clause);
            }
            m.heap.truncate(top);
        }
        Ok(true)
    }

    /// abolish(+PredicateIndicator) is det.
    /// Removes a predicate altogether: its clauses and its declarations.
    fn abolish(m: &mut Machine, indicator: Term) -> Result<bool> {
        let (module, functor) = procedures::parse_indicator(&m.heap, m.context, indicator)?;
        abolish_predicate(m, module, functor)
    }

    /// abolish(+Name, +Arity) is det.
    /// The same as abolish(Name/Arity).
    fn abolish_named(m: &mut Machine, name: Term, arity: Term) -> Result<bool> {
        let indicator = m.heap.structure(atoms::SLASH, &[name, arity]);
        abolish(m, indicator)
    }

    /// clause(+Head, ?Body) is nondet.
    /// Head :- Body is a clause of the program. The body of a fact is true.
    #[meta = ": ?"]
    fn clause(m: &mut Machine, _head: Term, _body: Term) -> Result<Control> {
        m.args[2] = Term::NIL;
        each_body(m)
    }

    /// clause(?Head, ?Body, ?Reference) is nondet.
    /// As clause/2, with the clause's reference. Either Head or Reference must be given.
    fn clause_referenced(m: &mut Machine, head: Term, body: Term, reference: Term)
        -> Result<Control>
    {
        if reference.is_var() {
            return each_body_and_reference(m);
        }
        let Some(clause) = referenced(m, reference)? else { return Ok(Control::Fail) };
        let Some(own) = unify_qualified_head(m, &clause, head)? else { return Ok(Control::Fail) };
        let own = shown_body(m, &clause, own);
        m.unify(body, own).map(Control::from)
    }

    /// rule(+Head, -Rule) is nondet.
    /// Rule is a clause for Head as it was written: a fact, Head :- Body or Head => Body.
    #[meta = ": -"]
    fn rule(m: &mut Machine, _head: Term, _rule: Term) -> Result<Control> {
        m.args[2] = m.heap.var();
        each_rule(m)
    }

    /// rule(?Head, -Rule, ?Reference) is nondet.
    /// As rule/2, with the clause's reference.
    #[meta = ": - ?"]
    fn rule_referenced(m: &mut Machine, head: Term, rule: Term, reference: Term)
        -> Result<Control>
    {
        if reference.is_var() {
            return each_rule(m);
        }
        let Some(clause) = referenced(m, reference)? else { return Ok(Control::Fail) };
        let own = rule_term(m, &clause);
        Ok((unify_qualified_head(m, &clause, head)?.is_some() && m.unify(rule, own)?).into())
    }

    /// nth_clause(?Head, ?Number, ?Reference) is nondet.
    /// Reference is the clause at position Number, from 1, of Head's predicate.
    fn nth_clause(m: &mut Machine, head: Term, number: Term, wanted: Term) -> Result<Control> {
        let (module, plain) = m.heap.strip_module(m.context, head);
        let (id, only) = if wanted.is_var() {
            (m.program.db.resolve(module, head_functor(&m.heap, plain)?), None)
        } else {
            let clause = referenced(m, wanted)?;
            (clause.as_ref().map(|clause| clause.predicate), clause)
        };
        let Some(id) = id else { return Ok(Control::Fail) };
        let general = super::properties::general_head(m, m.program.db[id].functor);
        let mut rows = Vec::new();
        for (position, clause) in (1..).zip(m.program.db[id].clauses()) {
            if number.as_small().is_none_or(|number| number == position)
                && only.as_ref().is_none_or(|only| Rc::ptr_eq(only, &clause))
            {
                let row = [general, Term::small(position), reference(m, "clause", &clause)];
                rows.push(m.heap.structure(atoms::MINUS, &row));
            }
        }
        let template = m.heap.structure(atoms::MINUS, &[plain, number, wanted]);
        m.answers(template, &rows)
    }

    /// clause_property(+Reference, ?Property) is nondet.
    /// The clause has Property: file(F), source(F), line_count(N), fact, erased, predicate(PI),
    /// module(M) or size(Bytes).
    fn clause_property(m: &mut Machine, reference: Term, _property: Term)
        -> Result<Answers<(Term,)>>
    {
        let Some(clause) = referenced(m, reference)? else {
            return Ok([(m.heap.atom("erased"),)].into_iter().collect());
        };
        let (heap, predicate) = (&mut m.exec.heap, &m.program.db[clause.predicate]);
        let mut found = Vec::new();
        if let Some(origin) = clause.origin {
            let file = m.program.states.get::<Sources>().get(origin.source).name.into();
            found.extend(["file", "source"].map(|name| heap.make(name, &[file])));
            found.push(heap.make("line_count", &[Term::count(origin.line as usize)]));
        }
        found.extend((clause.kind == ClauseKind::Fact).then(|| heap.atom("fact")));
        let indicator = [predicate.module.into(), heap.indicator(predicate.functor)];
        let indicator = heap.structure(atoms::COLON, &indicator);
        found.push(heap.make("predicate", &[indicator]));
        found.push(heap.make("module", &[clause.module.into()]));
        found.push(heap.make("size", &[Term::count(clause.bytes())]));
        Ok(found.into_iter().map(|property| (property,)).collect())
    }

    /// erase(+Reference) is semidet.
    /// Removes the clause or record that Reference stands for. Fails if it is gone already.
    fn erase(m: &mut Machine, reference: Term) -> Result<bool> {
        match referenced(m, reference)? {
            Some(clause) if m.program.db[clause.predicate].flags.dynamic && is_watched(m, clause.predicate) => {
                let is_record = clause.predicate == super::records::records(m);
                notify(m, clause.predicate, if is_record { "erase" } else { "retract" }, reference);
                Ok(true)
            }
            Some(clause) if m.program.db[clause.predicate].flags.dynamic => Ok(m.program.db.erase(&clause)),
            Some(clause) => Err(static_procedure(m, clause.predicate)),
            None => Ok(false),
        }
    }

    /// instance(+Reference, -Term) is semidet.
    /// Term is the clause or the recorded term that Reference stands for.
    fn instance(m: &mut Machine, reference: Term, term: Term) -> Result<bool> {
        let Some(clause) = referenced(m, reference)? else { return Ok(false) };
        let mut found = rule_term(m, &clause);
        if reference.as_atom().and_then(|atom| m.heap.atoms.blob_kind(atom)) == Some("record") {
            found = m.heap.arg(found, 1);
        } else if clause.kind == ClauseKind::Fact {
            found = m.heap.structure(atoms::NECK, &[found, Term::TRUE]);
        }
        m.unify(term, found)
    }
}

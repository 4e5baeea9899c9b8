//! What the tracer and `why/1` need from the engine. `library/system/stepping.pl` has the rest.

use std::rc::Rc;

use crate::builtins::database::clauses::{reference, referenced};
use crate::builtins::database::listing::source_names;
use crate::builtins::{Callable, NonNeg};
use crate::db::{Clause, PredId};
use crate::machine::Machine;
use crate::message::{Located, SourceText};
use crate::term::{Term, atoms};

fn steppable(m: &Machine, goal: Callable) -> Option<PredId> {
    m.program.db.resolve(goal.module, m.heap.functor(goal.term)?).filter(|&id| m.is_steppable(id))
}

fn references(m: &mut Machine, clauses: &[Rc<Clause>]) -> Term {
    let references: Vec<Term> =
        clauses.iter().map(|clause| reference(m, "clause", clause)).collect();
    m.heap.list(&references)
}

/// `file:line`, and that line.
fn goal_source(
    m: &mut Machine,
    clause: &Clause,
    path: &[usize],
    goal: Term,
) -> Option<[String; 2]> {
    let origin = clause.origin?;
    let source = SourceText::numbered(m, origin.source)?;
    let read = source.read(m, clause.module, origin.offset as usize).ok()??;
    let (heap, root) = (&m.heap, Located::root(&read)?);
    let ((head, body), functor) = (root.head_and_body(heap), heap.functor(goal));
    // In a grammar rule the path leads elsewhere, and the goal is found by its name.
    let exact = root.follow(heap, path).filter(|found| heap.functor(found.term) == functor);
    let span = if path == [0] {
        head
    } else {
        exact.or_else(|| body.call_of(heap, functor?)).unwrap_or(head)
    }
    .span();
    let line = source.line_at(span.start);
    Some([format!("{}:{line}", source.path.as_ref()?), source.text[source.line(line)].into()])
}

builtins! {
    /// '$set_stepping'(+Bool) is det.
    fn set_stepping(m: &mut Machine, stepping: bool) -> Result<bool> {
        m.set_stepping(stepping);
        Ok(true)
    }

    /// '$steppable_clauses'(:Goal, -Clauses) is semidet.
    /// Goal calls a predicate that is stepped through, and Clauses are those that may match.
    fn steppable_clauses(m: &mut Machine, goal: Callable, clauses: Term) -> Result<bool> {
        let Some(id) = steppable(m, goal) else { return Ok(false) };
        let (cells, args) = (m.exec.heap.cells(), m.exec.heap.args(goal.term));
        let mut cursor = m.program.db.select(id, cells, args);
        let found: Vec<_> = std::iter::from_fn(|| cursor.next(cells, args)).collect();
        let list = references(m, &found);
        m.unify(clauses, list)
    }

    /// '$defining_clauses'(:Goal, +Most, -Clauses) is semidet.
    /// As '$steppable_clauses'/2, but all of them, if there are at most Most.
    fn defining_clauses(m: &mut Machine, goal: Callable, most: NonNeg, clauses: Term) -> Result<bool> {
        let Some(id) = steppable(m, goal).filter(|&id| m.program.db[id].clause_count() <= most.get()) else {
            return Ok(false);
        };
        let list = references(m, &m.program.db[id].clauses());
        m.unify(clauses, list)
    }

    /// '$named_clause'(+Clause, -Head, -Body, -Names) is semidet.
    /// A copy of a clause. Body has its module, and Names are Name=Variable as in the source.
    fn named_clause(m: &mut Machine, clause: Term, head: Term, body: Term, names: Term) -> Result<bool> {
        let Some(clause) = referenced(m, clause)? else { return Ok(false) };
        let (own_head, own_body) = m.load_clause(&clause);
        let rule = if own_body == Term::TRUE { own_head } else { m.heap.structure(atoms::NECK, &[own_head, own_body]) };
        let found = source_names(m, &clause, rule);
        let (found, own_body) = (m.heap.list(&found), m.heap.structure(atoms::COLON, &[clause.module.into(), own_body]));
        Ok(m.unify(head, own_head)? && m.unify(body, own_body)? && m.unify(names, found)?)
    }

    /// '$goal_source'(+Clause, +Path, @Goal, -Place, -Line) is semidet.
    /// Where a goal of a clause stands in its source. Path is argument positions from 0.
    fn goal_in_source(m: &mut Machine, clause: Term, path: Vec<Term>, goal: Term, place: Term, line: Term) -> Result<bool> {
        let path: Vec<usize> = path.iter().filter_map(|step| step.as_small()?.try_into().ok()).collect();
        let Some(texts) = referenced(m, clause)?.and_then(|clause| goal_source(m, &clause, &path, goal)) else {
            return Ok(false);
        };
        let found = texts.map(|text| m.heap.string(&text));
        Ok(m.unify(place, found[0])? && m.unify(line, found[1])?)
    }
}

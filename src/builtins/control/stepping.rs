//! What the tracer, `why/1` and depth limits need from the engine. `library/system/stepping.pl` has the rest.

use std::rc::Rc;

use crate::builtins::database::clauses::{reference, referenced, written_rule};
use crate::builtins::database::listing::source_names;
use crate::builtins::{Callable, NonNeg};
use crate::code::{Intrinsic, Treatment};
use crate::db::{Clause, PredId, checked_body};
use crate::error::Error;
use crate::machine::{Control, Machine, Promise};
use crate::message::{Located, SourceText};
use crate::term::{Functor, Term, atoms};

fn steppable(m: &Machine, goal: Callable) -> Option<PredId> {
    m.program
        .db
        .resolve(goal.module, m.heap.functor(goal.term)?)
        .filter(|&id| m.program.is_steppable(&m.heap, id))
}

fn references(m: &mut Machine, clauses: &[Rc<Clause>]) -> Term {
    let references: Vec<Term> =
        clauses.iter().map(|clause| reference(m, "clause", clause)).collect();
    m.heap.list(&references)
}

/// `Name=Variable` for the variables of a copy of a clause, as its source names them.
fn names_in(m: &mut Machine, clause: &Clause, head: Term, body: Term) -> Term {
    let rule = written_rule(m, clause, head, body);
    let names = source_names(m, clause, rule);
    m.heap.list(&names)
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
    /// '$set_observed'(+Bool) is det.
    fn set_observed(m: &mut Machine, is_observed: bool) -> Result<bool> {
        m.set_observed(is_observed);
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

    /// '$qualified_goal'(:Goal, -Qualified) is semidet.
    /// Goal calls a predicate that is stepped through. Qualified is the goal that its clauses see,
    /// in which each meta-argument has its module.
    fn qualified_goal(m: &mut Machine, goal: Callable, qualified: Term) -> Result<bool> {
        let Some(id) = steppable(m, goal) else { return Ok(false) };
        let (functor, mut args) = (m.program.db[id].functor, m.heap.args(goal.term).to_vec());
        m.context = goal.module;
        for position in m.program.db[id].module_arguments() {
            args[position] = m.exec.qualified(args[position]);
        }
        let own = if args.is_empty() { functor.name().into() } else { m.heap.structure(functor.name(), &args) };
        let own = m.exec.heap.structure(atoms::COLON, &[m.program.db[id].module.into(), own]);
        m.unify(qualified, own)
    }

    /// '$no_clause_left'(:Goal) is erroneous.
    /// Raises the error for a goal that no => rule matches.
    fn no_clause_left(m: &mut Machine, goal: Callable) -> Result<bool> {
        steppable(m, goal).map_or(Ok(false), |id| Err(m.no_matching_rule(id, goal.term)))
    }

    /// '$stepped_predicate'(:Goal, -SingleSided, -Det) is semidet.
    fn stepped_predicate(m: &mut Machine, goal: Callable, single_sided: Term, det: Term) -> Result<bool> {
        let Some(flags) = steppable(m, goal).map(|id| m.program.db[id].flags) else { return Ok(false) };
        Ok(m.unify(single_sided, Term::boolean(flags.single_sided))? && m.unify(det, Term::boolean(flags.det))?)
    }

    /// '$call_det'(:Head, :Goal) is det.
    /// Calls Goal under the check that det/1 has asked for on Head's predicate.
    fn call_det(m: &mut Machine, head: Callable, goal: Term) -> Result<Control> {
        let id = steppable(m, head).ok_or_else(|| Error::existence("procedure", head.term))?;
        m.expect_det(Promise::Property(id));
        Ok(m.call(goal))
    }

    /// '$runnable_clause'(+Clause, +Named, -Head, -Body, -SingleSided, -Names) is semidet.
    /// As '$named_clause'/4, with the Body that the machine would run. Names is [] unless Named.
    fn runnable_clause(
        m: &mut Machine, clause: Term, is_named: bool, head: Term, body: Term, single_sided: Term, names: Term
    ) -> Result<bool> {
        let Some(clause) = referenced(m, clause)? else { return Ok(false) };
        let (own_head, own_body) = m.load_clause(&clause);
        let found = if is_named { names_in(m, &clause, own_head, own_body) } else { Term::NIL };
        let own_body = m.runnable_body(&clause, own_body);
        let own_body = m.heap.structure(atoms::COLON, &[clause.module.into(), own_body]);
        let is_single_sided = Term::boolean(clause.kind.is_single_sided());
        Ok(m.unify(head, own_head)? && m.unify(body, own_body)? && m.unify(single_sided, is_single_sided)? && m.unify(names, found)?)
    }

    /// '$checked_goal'(+Goal, -Checked) is semidet.
    /// Checked is Goal as call/1 would run it. Fails if call/1 would refuse it.
    fn checked_goal(m: &mut Machine, goal: Term, checked: Term) -> Result<bool> {
        let Ok(body) = checked_body(&mut m.heap, goal, Functor::CALL) else { return Ok(false) };
        m.unify(checked, body)
    }

    /// '$goal_arguments'(:Goal, -Positions) is semidet.
    /// Goal calls a built-in that does nothing with the arguments at these Positions but call them.
    fn goal_arguments(m: &mut Machine, goal: Callable, positions: Term) -> Result<bool> {
        let found = m.heap.functor(goal.term).and_then(|functor| m.program.db.resolve(goal.module, functor));
        // An observer's own choice points would break the promise of `$/1`.
        let only_calls = |it| {
            matches!(it, Treatment::CallsGoals | Treatment::Intrinsic(_)) && it != Treatment::Intrinsic(Intrinsic::Checked)
        };
        let Some(id) = found.filter(|&id| m.program.builtin(id).is_some_and(|it| only_calls(it.treatment))) else { return Ok(false) };
        let goals = m.program.goal_arguments(id).into_iter().filter(|&(_, added)| added == 0);
        let goals: Vec<Term> = goals.map(|(position, _)| Term::count(position)).collect();
        let list = m.heap.list(&goals);
        Ok(!goals.is_empty() && m.unify(positions, list)?)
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
        let found = names_in(m, &clause, own_head, own_body);
        let own_body = m.heap.structure(atoms::COLON, &[clause.module.into(), own_body]);
        Ok(m.unify(head, own_head)? && m.unify(body, own_body)? && m.unify(names, found)?)
    }

    /// '$lost_clause'(+Goal, -Place) is semidet.
    /// An error kept the clause at Place, of Goal's predicate, from being loaded.
    fn lost_clause(m: &mut Machine, goal: Term, place: Term) -> Result<bool> {
        let Some((found, _)) = m.heap.functor(goal).and_then(|it| crate::message::lost_clause_place(m, it)) else {
            return Ok(false);
        };
        let found = m.heap.string(&found);
        m.unify(place, found)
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

//! The built-ins of tabling. `library/system/tabling.pl` reads the declarations.

use crate::builtins::{Callable, NonNeg};
use crate::db::PredId;
use crate::error::{Error, Part};
use crate::machine::{Control, Machine};
use crate::tabling;
use crate::term::{Term, atoms};

fn tabled_predicate(m: &Machine, goal: Callable) -> Option<PredId> {
    m.program
        .db
        .resolve(goal.module, m.heap.functor(goal.term)?)
        .filter(|&id| m.program.db[id].flags.tabled)
}

fn pair(m: &mut Machine, (number, subgoal): (u32, Term)) -> Term {
    m.heap.structure(atoms::MINUS, &[Term::count(number as usize), subgoal])
}

builtins! {
    /// '$table'(:Head, +Options) is det.
    /// Tables Head's predicate. Head's arguments are answer modes, or unbound.
    fn table(m: &mut Machine, head: Callable, options: Vec<Term>) -> Result<bool> {
        tabling::declare(m, head.module, head.term, &options).map(|()| true)
    }

    /// '$untable'(:Head) is det.
    /// Head's predicate is no longer tabled.
    fn untable(m: &mut Machine, head: Callable) -> Result<bool> {
        if let Some(predicate) = tabled_predicate(m, head) {
            tabling::undeclare(m, predicate);
        }
        Ok(true)
    }

    /// tnot(:Goal) is semidet.
    /// The tabled Goal has no answer. Unlike \+, it may be part of a loop; an answer that depends
    /// on its own negation is then undefined, as call_delays/2 tells.
    #[meta = "0"]
    fn tnot(m: &mut Machine, goal: Callable) -> Result<Control> {
        let Some(predicate) = tabled_predicate(m, goal) else {
            let indicator = m.heap.functor(goal.term).map_or(goal.term.into(), Part::from);
            return Err(Error::permission("tnot", "non_tabled_procedure", indicator));
        };
        tabling::call(m, predicate, goal.term, true)
    }

    /// undefined is det.
    /// Succeeds, but makes the answer neither true nor false.
    fn undefined(m: &mut Machine) -> Result<Control> {
        tabling::undefined(m)
    }

    /// size_abstract_term(+Size, @Term, -Abstract) is det.
    /// Abstract is Term with variables in place of all but the first Size compounds of each argument.
    fn size_abstract_term(m: &mut Machine, size: NonNeg, term: Term, general: Term) -> Result<bool> {
        let found = tabling::restraints::abstracted(&mut m.heap, term, size.get())?;
        m.unify(general, found.unwrap_or(term))
    }

    /// abolish_all_tables is det.
    /// Forgets all tables, so that tabled goals are computed again.
    fn abolish_all_tables(m: &mut Machine) -> Result<bool> {
        tabling::abolish_all(m);
        Ok(true)
    }

    /// abolish_private_tables is det.
    /// Forgets all tables but those of predicates that are tabled as shared.
    fn abolish_private_tables(m: &mut Machine) -> Result<bool> {
        tabling::abolish_where(m, |options| !options.shared);
        Ok(true)
    }

    /// abolish_shared_tables is det.
    /// Forgets the tables of predicates that are tabled as shared.
    fn abolish_shared_tables(m: &mut Machine) -> Result<bool> {
        tabling::abolish_where(m, |options| options.shared);
        Ok(true)
    }

    /// abolish_nonincremental_tables is det.
    /// Forgets all tables but the incremental ones, which are kept up to date anyway.
    fn abolish_nonincremental_tables(m: &mut Machine) -> Result<bool> {
        tabling::abolish_where(m, |options| !options.incremental);
        Ok(true)
    }

    /// abolish_monotonic_tables is det.
    /// Forgets the tables of predicates that are tabled as monotonic.
    fn abolish_monotonic_tables(m: &mut Machine) -> Result<bool> {
        tabling::abolish_where(m, |options| options.monotonic);
        Ok(true)
    }

    /// abolish_table_subgoals(:Goal) is det.
    /// Forgets the tables of the calls that unify with Goal.
    #[meta = ":"]
    fn abolish_table_subgoals(m: &mut Machine, goal: Callable) -> Result<bool> {
        if let Some(predicate) = tabled_predicate(m, goal) {
            tabling::abolish_matching(m, predicate, goal.term)?;
        }
        Ok(true)
    }

    /// '$tabled_goals'(:Head, -Tables) is det.
    /// Tables holds Number-Subgoal for each table whose subgoal unifies with Head.
    fn tabled_goals(m: &mut Machine, head: Callable, tables: Term) -> Result<bool> {
        let Some(predicate) = tabled_predicate(m, head) else { return m.unify(tables, Term::NIL) };
        let found = tabling::matching_tables(m, predicate, head.term)?;
        let pairs: Vec<Term> = found.into_iter().map(|table| pair(m, table)).collect();
        let list = m.heap.list(&pairs);
        m.unify(tables, list)
    }

    /// '$variant_table'(:Goal, -Table) is semidet.
    /// Table is Number-Subgoal for the table that a call of Goal would find.
    fn variant_table(m: &mut Machine, goal: Callable, table: Term) -> Result<bool> {
        let found = tabled_predicate(m, goal).and_then(|id| tabling::variant_table(m, id, goal.term));
        let Some(found) = found else { return Ok(false) };
        let found = pair(m, found);
        m.unify(table, found)
    }
}

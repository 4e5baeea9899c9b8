//! The built-ins of tabling. `library/system/tabling.pl` reads the declarations.

use crate::builtins::Callable;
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

builtins! {
    /// '$table'(:Head, +Incremental) is det.
    /// Tables Head's predicate. Head's arguments are answer modes, or unbound.
    fn table(m: &mut Machine, head: Callable, is_incremental: bool) -> Result<bool> {
        tabling::declare(m, head.module, head.term, is_incremental).map(|()| true)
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
        tabling::doubt(m)
    }

    /// abolish_all_tables is det.
    /// Forgets all tables, so that tabled goals are computed again.
    fn abolish_all_tables(m: &mut Machine) -> Result<bool> {
        tabling::abolish_all(m);
        Ok(true)
    }

    /// abolish_table_subgoals(:Goal) is det.
    /// Forgets the tables of the calls that unify with Goal.
    fn abolish_table_subgoals(m: &mut Machine, goal: Callable) -> Result<bool> {
        if let Some(predicate) = tabled_predicate(m, goal) {
            tabling::abolish_matching(m, predicate, goal.term)?;
        }
        Ok(true)
    }

    /// '$tabled_goals'(:Head, -Tables) is det.
    /// Tables holds Number-Goal for each table of Head's predicate.
    fn tabled_goals(m: &mut Machine, head: Callable, tables: Term) -> Result<bool> {
        let goals = tabled_predicate(m, head).map_or_else(Vec::new, |id| tabling::tabled_goals(m, id));
        let pair = |(number, goal)| m.heap.structure(atoms::MINUS, &[Term::count(number), goal]);
        let pairs: Vec<Term> = goals.into_iter().map(pair).collect();
        let list = m.heap.list(&pairs);
        m.unify(tables, list)
    }
}

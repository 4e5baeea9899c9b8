//! Taking changes back: `undo/1`, and what `library/system/transactions.pl` needs of the database.

use super::clauses::reference;
use super::listeners::channel;
use crate::builtins::Callable;
use crate::db::{Change, Mark};
use crate::error::Error;
use crate::machine::{Control, Machine};
use crate::term::{Attributes, Term};

/// A list of `change(Channel, Action, Clause)`. Channel is `none` if nobody listens.
fn change_list(m: &mut Machine, changes: &[Change]) -> Term {
    let term = |change: &Change| {
        let id = change.clause.predicate;
        let is_watched = m.program.db[id].has_mark(Mark::Watched);
        let channel = if is_watched { channel(id) } else { m.heap.atom("none") };
        let args = [channel, m.heap.atom(change.action()), reference(m, "clause", &change.clause)];
        m.heap.make("change", &args)
    };
    let terms: Vec<Term> = changes.iter().map(term).collect();
    m.heap.list(&terms)
}

builtins! {
    /// '$transaction'(:Goal, +Commits, +DefersEvents) is semidet.
    /// Calls Goal once in a transaction, which is rolled back unless Goal succeeds and Commits.
    fn transaction(m: &mut Machine, goal: Term, commits: bool, defers_events: bool) -> Result<Control> {
        if !m.program.db.is_in_transaction() {
            m.program.db.take_rolled_back();
        }
        let outside = m.mark();
        m.retry(&[], |m| {
            m.program.db.roll_back();
            Ok(Control::Fail)
        });
        m.program.db.begin_transaction(m.exec.latest_choice(), defers_events);
        m.then_sealed(&[outside, Term::boolean(commits)], |m| {
            m.exec.cut(m.exec.args[0]);
            if m.args[1] == Term::TRUE { m.program.db.commit() } else { m.program.db.roll_back() }
            Ok(Control::Succeed)
        });
        Ok(m.call(goal))
    }

    /// '$transaction_catch_up' is det.
    /// From now on the transaction sees what other threads have committed so far.
    fn catch_up(m: &mut Machine) -> Result<bool> {
        m.program.db.catch_up();
        Ok(true)
    }

    /// '$transaction_changes'(-Changes) is semidet.
    fn changes(m: &mut Machine, list: Term) -> Result<bool> {
        let Some(changes) = m.program.db.uncommitted() else { return Ok(false) };
        let changes = change_list(m, &changes);
        m.unify(list, changes)
    }

    /// '$rolled_back'(-Changes) is det.
    /// The changes to watched predicates that have been rolled back since this was last called.
    fn rolled_back(m: &mut Machine, list: Term) -> Result<bool> {
        let changes = m.program.db.take_rolled_back();
        let changes = change_list(m, &changes);
        m.unify(list, changes)
    }

    /// undo(:Goal) is det.
    /// Has a copy of Goal called once, as soon as backtracking or an exception has come back past
    /// this call. A cut does not prevent that. Goal must not call undo/1.
    #[meta = "0"]
    fn undo(m: &mut Machine, goal: Callable) -> Result<Control> {
        let goal = m.heap.structure(crate::term::atoms::COLON, &[goal.module.into(), goal.term]);
        if m.heap.atoms.find("$undoing").and_then(|name| m.global(name)) == Some(Term::TRUE) {
            return Err(Error::permission("undo", "goal", goal));
        }
        let goal = m.with_constraints(goal, |heap| heap.store(goal, Attributes::Keep));
        m.undo(goal);
        Ok(Control::Succeed)
    }
}

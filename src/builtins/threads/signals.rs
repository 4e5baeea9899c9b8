//! Goals that are sent to a task, at once or by an alarm. `library/system/signals.pl` runs them.

use super::pausing::{after, pause_reads};
use super::scheduler::{Kept, Scheduler, Timer, scheduler};
use super::switching::{take_signals, time_turn};
use super::tasks::living;
use crate::builtins::Callable;
use crate::error::Result;
use crate::machine::{Control, Machine};
use crate::term::{Term, atoms};

fn keep(m: &mut Machine, goal: Callable) -> Result<Kept> {
    let goal = m.heap.structure(atoms::COLON, &[goal.module.into(), goal.term]);
    Kept::new(m, goal)
}

builtins! {
    /// thread_signal(+Thread, :Goal) is det.
    /// Has Thread call a copy of Goal as soon as it can, whatever it is doing. What Goal throws is
    /// thrown there.
    #[meta = "+ 0"]
    fn thread_signal(m: &mut Machine, name: Term, goal: Callable) -> Result<Control> {
        let (id, goal) = (living(m, name)?, keep(m, goal)?);
        scheduler(m).signal(id, goal);
        time_turn(m);
        take_signals(m)
    }

    /// sig_atomic(:Goal) is semidet.
    /// Calls Goal once. Signals and alarms wait until it has ended.
    #[meta = "0"]
    fn sig_atomic(m: &mut Machine, goal: Term) -> Result<Control> {
        let outside = m.mark();
        m.retry(&[], |m| {
            m.then(&[], |_| Ok(Control::Fail));
            take_signals(m)
        });
        m.then_shielded(&[outside], |m| {
            m.exec.cut(m.exec.args[0]);
            take_signals(m)
        });
        Ok(m.call(goal))
    }

    /// '$next_signal'(+After, -Number, -Goal) is semidet.
    /// The running task's oldest signal with a number above After.
    fn next_signal(m: &mut Machine, tried: i64, number: Term, goal: Term) -> Result<bool> {
        scheduler(m);
        let signals = &m.program.states.get::<Scheduler>().current().signals;
        let next = signals.get(signals.partition_point(|signal| signal.0 as i64 <= tried));
        let Some(&(own, ref kept)) = next else { return Ok(false) };
        let found = m.exec.heap.load(&kept.term);
        Ok(m.unify(number, Term::small(own as i64))? && m.unify(goal, found)?)
    }

    /// '$drop_signal'(+Number) is det.
    fn drop_signal(m: &mut Machine, number: i64) -> Result<bool> {
        let task = scheduler(m).current();
        let at = task.signals.binary_search_by_key(&number, |signal| signal.0 as i64);
        at.into_iter().for_each(|at| _ = task.signals.remove(at));
        task.has_new_signals = !task.signals.is_empty();
        time_turn(m);
        Ok(true)
    }

    /// '$review_signals'(+AreNew) is det.
    /// Says whether the running task's signals need looking at, and has that done if so.
    fn review(m: &mut Machine, are_new: bool) -> Result<Control> {
        let task = scheduler(m).current();
        task.has_new_signals = are_new && !task.signals.is_empty();
        time_turn(m);
        take_signals(m)
    }

    /// '$signal_after'(+Seconds, :Goal, +Key) is det.
    /// Has the running task sent Goal after that time, in place of any earlier alarm with this Key.
    fn signal_after(m: &mut Machine, seconds: Term, goal: Callable, key: i64) -> Result<bool> {
        let (time, goal) = (after(m, seconds)?, keep(m, goal)?);
        cancel(m, key)?;
        let scheduler = scheduler(m);
        scheduler.alarms.insert(key as u64, (time, scheduler.running, goal));
        scheduler.timers.insert((time, Timer::Alarm(key as u64)));
        pause_reads(m);
        time_turn(m);
        Ok(true)
    }

    /// '$cancel_signal'(+Key) is det.
    fn cancel(m: &mut Machine, key: i64) -> Result<bool> {
        let scheduler = scheduler(m);
        if let Some((time, ..)) = scheduler.alarms.remove(&(key as u64)) {
            scheduler.timers.remove(&(time, Timer::Alarm(key as u64)));
        }
        Ok(true)
    }
}

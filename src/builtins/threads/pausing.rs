//! Waiting for time, for input, for a process or for the database, while the other tasks go on.
//!
//! The built-ins that read run in the middle of a clause, where no switch is possible. So once there
//! is a thread or an alarm, or if the host cannot block, they are wrapped: one that finds no input
//! gives up, having consumed nothing, and is called again later.

use std::time::Duration;

use super::scheduler::{Event, Scheduler, Status, scheduler};
use super::switching::{NAP, give_way, wait};
use crate::db::PredId;
use crate::error::{Error, Result};
use crate::machine::{Control, Machine, Native};
use crate::stream::{Pause, Role};
use crate::term::{Functor, Term, atoms};

/// How often a task looks outside while others are busy. Each look stops them all for a moment.
const LOOK_PERIOD: Duration = Duration::from_millis(50);

const READERS: &[&str] = &[
    "$await_clause",
    "at_end_of_stream",
    "copy_stream_data",
    "fill_buffer",
    "get",
    "get0",
    "get_byte",
    "get_char",
    "get_code",
    "get_single_char",
    "peek_byte",
    "peek_char",
    "peek_code",
    "peek_string",
    "read",
    "read_clause",
    "read_line_to_codes",
    "read_line_to_string",
    "read_pending_chars",
    "read_pending_codes",
    "read_string",
    "read_term",
    "skip",
];

/// A time on the host's monotonic clock, as it is kept in a frame. `[]` stands for never.
pub fn time_term(time: Duration) -> Term {
    Term::small(time.as_nanos().min(Term::MAX_SMALL as u128) as i64)
}

pub fn time_of(term: Term) -> Option<Duration> {
    term.as_small().map(|nanoseconds| Duration::from_nanos(nanoseconds as u64))
}

pub fn has_passed(m: &Machine, time: Term) -> bool {
    time_of(time).is_some_and(|time| m.env.host.monotonic() >= time)
}

fn from_now(m: &Machine, seconds: f64) -> Duration {
    let length = Duration::try_from_secs_f64(seconds.max(0.0)).unwrap_or(Duration::MAX);
    m.env.host.monotonic().saturating_add(length)
}

pub fn seconds_of(m: &Machine, number: Term) -> Result<f64> {
    let exact = || Some(m.heap.as_number(number)?.to_rational()?.to_f64().value());
    m.heap.as_float(number).or_else(exact).ok_or_else(|| Error::expected("float", number))
}

/// The time after a number of seconds.
pub fn after(m: &Machine, seconds: Term) -> Result<Duration> {
    Ok(from_now(m, seconds_of(m, seconds)?))
}

fn is_alone(m: &Machine) -> bool {
    !m.program.states.peek::<Scheduler>().is_some_and(Scheduler::is_busy)
}

pub fn sleep(m: &mut Machine, seconds: f64) -> Result<Control> {
    fn until(m: &mut Machine, end: Term) -> Result<Control> {
        wait(m, (Event::Time, time_of(end)), &[end], |m| {
            if has_passed(m, m.args[0]) { Ok(Control::Succeed) } else { until(m, m.args[0]) }
        })
    }
    let end = from_now(m, seconds);
    m.env.streams.flush(m.env.streams.role(Role::UserOutput))?;
    if !is_alone(m) {
        return until(m, time_term(end));
    }
    sleep_alone(m, end)
}

fn sleep_alone(m: &mut Machine, end: Duration) -> Result<Control> {
    while let Some(left) = end.checked_sub(m.env.host.monotonic()).filter(|it| !it.is_zero()) {
        if m.can_rest() {
            m.then(&[time_term(end)], |m| {
                let end = time_of(m.args[0]).unwrap_or_default();
                m.poll().and_then(|()| sleep_alone(m, end))
            });
            m.rest(left);
            break;
        }
        m.env.host.sleep(left.min(NAP));
        m.poll()?;
    }
    Ok(Control::Succeed)
}

/// Lets the others run, and then goes on with `again`, which looks outside once more.
pub fn pause(m: &mut Machine, terms: &[Term], again: Native) -> Result<Control> {
    if is_alone(m) {
        m.then(terms, again);
        if m.can_rest() {
            m.rest(Duration::MAX);
        }
        return Ok(Control::Succeed);
    }
    wait(m, (Event::Outside, Some(m.env.host.monotonic() + LOOK_PERIOD)), terms, again)
}

pub fn pause_reads(m: &mut Machine) {
    if std::mem::replace(&mut scheduler(m).pauses_reads, true) {
        return;
    }
    m.program.on_wrapped_builtin = |m, id, goal| read(m, id, goal, None);
    // A copy of a given length could not be started again, as it has moved some text already.
    let readers = m.builtins().iter().filter(|it| READERS.contains(&it.name));
    let readers: Vec<_> =
        readers.filter(|it| (it.name, it.arity) != ("copy_stream_data", 3)).copied().collect();
    for reader in readers {
        let functor = Functor::new(m.heap.atoms.intern_static(reader.name), reader.arity);
        let id = m.program.db.declare(atoms::SYSTEM, functor);
        m.program.db.update(id, |predicate| predicate.flags.wrapped = true);
    }
}

fn read(m: &mut Machine, id: PredId, goal: Term, since: Option<Duration>) -> Result<Control> {
    let Some(builtin) = m.program.builtin(id) else { return Ok(Control::Fail) };
    m.exec.args.iter_mut().zip(m.exec.heap.args(goal)).for_each(|(place, &arg)| *place = arg);
    m.env.streams.pause =
        if is_alone(m) && !m.can_rest() { Pause::Never } else { Pause::Allowed(since) };
    let result = m.run_builtin(builtin);
    let Pause::Taken(since) = std::mem::take(&mut m.env.streams.pause) else { return result };
    pause(m, &[Term::count(id.0 as usize), goal, time_term(since)], |m| {
        read(m, PredId(m.args[0].small_value() as u32), m.args[1], time_of(m.args[2]))
    })
}

/// Gives way until no other task is ready, or until the time in `m.args`.
fn stand_back(m: &mut Machine) -> Result<Control> {
    let (end, now) = (m.args[0], m.env.host.monotonic());
    scheduler(m).ring_timers(now);
    if has_passed(m, end) || !scheduler(m).tasks.values().any(|it| it.status == Status::Ready) {
        return Ok(Control::Succeed);
    }
    m.then(&[end], stand_back);
    give_way(m)
}

builtins! {
    /// '$let_threads_run' is det.
    /// Lets the other threads run until they all wait, but for no more than a moment.
    fn let_threads_run(m: &mut Machine) -> Result<Control> {
        m.args[0] = time_term(m.env.host.monotonic() + LOOK_PERIOD);
        stand_back(m)
    }

    /// '$switches'(-Count) is det.
    /// How often the core has gone from one task to another.
    fn switches(m: &mut Machine, count: Term) -> Result<bool> {
        let own = scheduler(m).switches;
        m.unify(count, Term::small(own as i64))
    }

    /// '$await_change'(+Switches, +Seconds) is det.
    /// Waits for a change to the database, or for that long, unless another task has run since
    /// '$switches'/1 gave Switches. It may return sooner.
    fn await_change(m: &mut Machine, switches: i64, seconds: Term) -> Result<Control> {
        let end = Some(after(m, seconds)?).filter(|&end| end != Duration::MAX);
        if scheduler(m).switches != switches as u64 {
            return Ok(Control::Succeed);
        }
        wait(m, (Event::Change, end), &[], |_| Ok(Control::Succeed))
    }

    /// '$announce_change'(+ToAll) is det.
    fn announce_change(m: &mut Machine, to_all: bool) -> Result<bool> {
        let generation = m.program.db.generation();
        let scheduler = scheduler(m);
        if to_all { scheduler.wake_all(Event::Change) } else { scheduler.wake_one(Event::Change) };
        scheduler.note_generation(generation);
        Ok(true)
    }

    /// '$clause_counts'(:Head, +Since, -Now, -Older, -Newer) is det.
    /// Head's predicate has Older clauses from up to generation Since, and Newer ones from after.
    fn clause_counts(m: &mut Machine, head: crate::builtins::Callable, since: i64, now: Term, older: Term, newer: Term)
        -> Result<bool>
    {
        let id = m.heap.functor(head.term).and_then(|it| m.program.db.resolve(head.module, it));
        let counts = id.map_or((0, 0), |id| m.program.db.count_around(id, since as u64));
        m.heap.meter.charge(counts.0 + counts.1);
        let generation = Term::small(m.program.db.generation() as i64);
        Ok(m.unify(now, generation)? && m.unify(older, Term::count(counts.0))? && m.unify(newer, Term::count(counts.1))?)
    }
}

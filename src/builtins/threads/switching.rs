//! Passing the core from one task to another: when one waits, ends, or has had its turn.

use std::time::Duration;

use super::names::Object;
use super::scheduler::{Event, Id, MAIN, Order, Scheduler, Status, scheduler};
use crate::error::{Error, ErrorKind, Part, Result};
use crate::machine::{Control, Machine, Native};
use crate::stream::Role;
use crate::term::{Attributes, Term, atoms};

/// The length of a turn, in inferences or as much other work.
const TURN: u64 = 30_000;
/// A task in a transaction keeps the core for this many more turns, as a switch costs as much as its
/// changes did. One that is loading a library keeps it for longer.
const TRANSACTION_TURNS: u32 = 10;
const LIBRARY_TURNS: u32 = 1000;
/// How long the scheduler sleeps without looking at interrupts.
pub const NAP: Duration = Duration::from_millis(5);

/// Makes sure that the running task's turn will end, if anything else may need the core.
pub fn time_turn(m: &mut Machine) {
    if m.is_turn_timed() {
        return;
    }
    let scheduler = scheduler(m);
    if scheduler.is_busy() || scheduler.current().has_new_signals {
        m.end_turn_after(Some(TURN), end_turn);
    }
}

fn end_turn(m: &mut Machine) -> Result<Control> {
    time_turn(m);
    let (now, is_loading) = (m.env.host.monotonic(), crate::load::is_loading_library(m));
    let in_transaction = u32::from(m.program.db.is_in_transaction());
    let allowed = if is_loading { LIBRARY_TURNS } else { in_transaction * TRANSACTION_TURNS };
    let scheduler = scheduler(m);
    scheduler.close_turn();
    scheduler.ring_timers(now);
    if scheduler.extra_turns < allowed {
        scheduler.extra_turns += 1;
        return if is_loading { Ok(Control::Succeed) } else { take_signals(m) };
    }
    let control = give_way(m);
    self::scheduler(m).close_turn();
    control
}

/// Lets the tasks that are ready run first.
pub fn give_way(m: &mut Machine) -> Result<Control> {
    m.then(&[], resume);
    match leaving(m).next_ready() {
        Some(next) => m.switch_to(next),
        None => Ok(Control::Succeed),
    }
}

/// Wakes those whom the work of the running task concerns.
fn leaving(m: &mut Machine) -> &mut Scheduler {
    let generation = m.program.db.generation();
    let scheduler = scheduler(m);
    scheduler.note_generation(generation);
    scheduler.pass_on(scheduler.running);
    scheduler
}

/// What a task does first when it gets the core back.
pub fn resume(m: &mut Machine) -> Result<Control> {
    match scheduler(m).current().order.take() {
        Some(Order::Abort(reason)) => return Err(Error::abort(m.heap.load(&reason))),
        Some(Order::Quit) => return Err(super::quit(m)),
        Some(Order::Deadlock(waits)) => {
            return Err(Error::formal("deadlock", vec![m.heap.load(&waits).into()]));
        }
        None => {}
    }
    if m.next_alarm().is_some() {
        m.poll()?;
    }
    take_signals(m)
}

fn has_signals(m: &mut Machine) -> bool {
    let task = scheduler(m).current();
    task.has_new_signals && task.has_begun && !m.is_shielded()
}

/// Runs the goals that the task has been sent, unless it must not be disturbed just now.
pub fn take_signals(m: &mut Machine) -> Result<Control> {
    if !has_signals(m) {
        return Ok(Control::Succeed);
    }
    m.program.on_recovery = Some(recover);
    m.shield();
    let goal = m.heap.atom("$run_signals");
    Ok(m.call_in(atoms::SYSTEM, goal))
}

/// A signal may have thrown. Those behind it come before the recovery goal, unless that is atomic.
fn recover(m: &mut Machine) -> Result<Control> {
    let recovery = m.args[0];
    let (_, plain) = m.heap.strip_module(m.context, recovery);
    if m.heap.named::<1>(plain, "sig_atomic").is_some() {
        return Ok(m.call(recovery));
    }
    m.then_call(recovery);
    take_signals(m)
}

/// Has the running task wait, and then go on with `again`, which must not rely on the event.
pub fn wait(
    m: &mut Machine,
    (event, deadline): (Event, Option<Duration>),
    terms: &[Term],
    again: Native,
) -> Result<Control> {
    m.then(terms, again);
    if has_signals(m) {
        return take_signals(m);
    }
    block(m, event, deadline);
    run_next(m)
}

pub fn block(m: &mut Machine, event: Event, deadline: Option<Duration>) {
    m.then(&[], resume);
    let until = deadline.into_iter().chain(m.next_alarm()).min();
    leaving(m).block(event, until);
    time_turn(m);
}

/// Gives the core to a task that is ready, and sleeps until there is one.
fn run_next(m: &mut Machine) -> Result<Control> {
    loop {
        let scheduler = scheduler(m);
        if let Some(next) = scheduler.next_ready() {
            if next == scheduler.running {
                scheduler.set_status(next, Status::Running);
            }
            return m.switch_to(next);
        }
        if let Err(error) = idle(m) {
            // Ctrl-C and the host's limits concern the query, and should leave other threads alone.
            let ErrorKind::Abort(reason) = error.kind() else {
                let scheduler = self::scheduler(m);
                scheduler.set_status(scheduler.running, Status::Running);
                return Err(error);
            };
            let reason = reason.build(&mut m.heap);
            let reason = m.heap.store(reason, Attributes::Drop);
            order_main(m, Order::Abort(reason));
        }
    }
}

fn order_main(m: &mut Machine, order: Order) {
    scheduler(m).task(MAIN).order = Some(order);
    scheduler(m).wake(MAIN);
}

/// Passes a little time while no task is ready.
fn idle(m: &mut Machine) -> Result<()> {
    let now = m.env.host.monotonic();
    let Some(&(first, _)) = scheduler(m).timers.first() else {
        let waits = waits(m);
        let waits = m.heap.store(waits, Attributes::Drop);
        order_main(m, Order::Deadlock(waits));
        return Ok(());
    };
    scheduler(m).ring_timers(now);
    if first > now && m.can_rest() {
        m.poll()?;
        // A slice ends in the main thread, which will find that it must wait again.
        if scheduler(m).running == MAIN {
            m.rest(first - now);
        }
        scheduler(m).wake(MAIN);
        return Ok(());
    }
    // One that looks outside waits there for a moment, which serves as the sleep.
    if first <= now || scheduler(m).wake_all(Event::Outside) {
        return Ok(());
    }
    m.env.streams.flush(m.env.streams.role(Role::UserOutput))?;
    m.env.host.sleep((first - now).min(NAP));
    let slept = m.env.host.monotonic().saturating_sub(now);
    scheduler(m).turn_began.0 += slept;
    m.poll()
}

/// A list of `Task-What` for the tasks that wait.
fn waits(m: &mut Machine) -> Term {
    let scheduler = scheduler(m);
    let mut tasks: Vec<_> = scheduler.tasks.iter().map(|(&id, task)| (id, task.status)).collect();
    tasks.sort_unstable_by_key(|&(id, _)| id);
    let wait = |(id, status)| {
        let (kind, object) = match status {
            Status::Waiting(Event::AnyMessage(it) | Event::Message(it)) => {
                ("message", Object::Queue(it))
            }
            Status::Waiting(Event::Room(it)) => ("room", Object::Queue(it)),
            Status::Waiting(Event::Unlock(it)) => ("mutex", Object::Mutex(it)),
            Status::Waiting(Event::End(it)) => ("end", Object::Task(it)),
            Status::Waiting(Event::Answer(it)) => ("answer", Object::Task(it)),
            Status::Waiting(Event::Change) => ("change", Object::Task(id)),
            _ => return None,
        };
        let what = Part::Compound(kind, vec![scheduler.name_of(object)?.into()]);
        Some(Part::Compound("-", vec![scheduler.name_of(Object::Task(id))?.into(), what]))
    };
    let waits: Vec<Part> = tasks.into_iter().filter_map(wait).collect();
    let waits: Vec<Term> = waits.iter().map(|part| part.build(&mut m.heap)).collect();
    m.heap.list(&waits)
}

/// Ends the running task, which is not the main thread. `next` runs instead, if it is given.
pub fn finish(m: &mut Machine, next: Option<Id>) -> Result<Control> {
    let scheduler = leaving(m);
    let ended = scheduler.running;
    scheduler.wake_all(Event::End(ended));
    scheduler.set_status(ended, Status::Ended);
    // If no task is ready, the main thread finds that out again, and does the sleeping.
    let next = next.or_else(|| scheduler.next_ready()).unwrap_or(MAIN);
    m.switch_to(next)?;
    m.destroy_coroutine(ended);
    Ok(Control::Succeed)
}

/// Adds the time and the inferences since the last call to those of the running thread.
pub fn settle_usage(m: &mut Machine) {
    let now = (m.env.host.monotonic(), m.inferences());
    let scheduler = scheduler(m);
    let (began, thread) = (std::mem::replace(&mut scheduler.turn_began, now), scheduler.thread());
    if let Some(task) = scheduler.tasks.get_mut(&thread) {
        task.used.0 += now.0.saturating_sub(began.0);
        task.used.1 += now.1 - began.1;
    }
}

/// The machine's hook for a switch. The machine also switches by itself, to reach the host.
pub fn switched(m: &mut Machine, from: Id, to: Id) {
    let scheduler = scheduler(m);
    let thread = scheduler.task(to).engine.as_ref().map_or(to, |engine| engine.thread);
    if thread != scheduler.thread() {
        settle_usage(m);
    }
    let scheduler = self::scheduler(m);
    if scheduler.task(from).status == Status::Running {
        scheduler.make_ready(from);
    }
    scheduler.set_status(to, Status::Running);
    (scheduler.running, scheduler.extra_turns) = (to, 0);
    scheduler.switches += 1;
    let mut private = scheduler.task(to).private.take();
    m.program.db.switch_thread(from, to);
    private.iter_mut().for_each(|private| private.swap(m));
    self::scheduler(m).task(from).private = private;
    time_turn(m);
}

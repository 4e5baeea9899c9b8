//! Making, joining and ending tasks. `library/system/threads.pl` has the options and the exit hooks.

use super::engines::Engine;
use super::names::{self, Object, property};
use super::private::Private;
use super::scheduler::{Event, Id, Kept, MAIN, Scheduler, Status, Task, Timer, scheduler};
use super::switching::{finish, settle_usage, switched, time_turn, wait};
use crate::builtins::Maybe;
use crate::error::{Error, Part, Result};
use crate::machine::{Control, Machine};
use crate::term::{Atom, Term};

/// The thread or engine of this name. A thread that has ended counts until it is joined.
pub fn named(m: &mut Machine, name: Term) -> Result<Id> {
    let exists = |task: &Task| task.engine.is_none() || task.status != Status::Ended;
    match names::find(m, name, "thread")? {
        Some(Object::Task(id)) if scheduler(m).tasks.get(&id).is_some_and(exists) => Ok(id),
        _ => Err(Error::existence("thread", name)),
    }
}

/// As `named`, for one that has not ended.
pub fn living(m: &mut Machine, name: Term) -> Result<Id> {
    let id = named(m, name)?;
    let has_ended = scheduler(m).task(id).status == Status::Ended;
    if has_ended { Err(Error::existence("thread", name)) } else { Ok(id) }
}

/// The error that aborts the running task. If that is not the main thread, the query goes on.
pub fn quit(m: &mut Machine) -> Error {
    if m.running_coroutine() != MAIN {
        scheduler(m).current().is_quitting = true;
    }
    Error::abort("$aborted")
}

/// Whether the running task is being unwound by an abort that must go on to the host.
pub fn is_aborted_by_host(m: &mut Machine) -> bool {
    m.is_aborting() && !scheduler(m).current().is_quitting
}

/// The value for a key of `statistics/2` that counts threads or engines.
pub fn count(m: &Machine, key: &str) -> Option<i64> {
    let scheduler = m.program.states.peek::<Scheduler>();
    let (created, ended) = scheduler.map_or(([1, 0], [0, 0]), |it| (it.created, it.ended));
    Some(match key {
        "threads" => created[0] - ended[0],
        "threads_created" => created[0],
        "engines" => created[1] - ended[1],
        "engines_created" => created[1],
        "engines_finished" => ended[1],
        _ => return None,
    } as i64)
}

/// The machine's hook for a coroutine that is gone, whether it ran to its end or not.
fn ended(m: &mut Machine, id: Id) {
    m.program.db.end_thread(id);
    let aborted = Part::Compound("exception", vec!["$aborted".into()]);
    if scheduler(m).task(id).outcome.is_none() && scheduler(m).task(id).engine.is_none() {
        let aborted = aborted.build(&mut m.heap);
        scheduler(m).task(id).outcome = Kept::new(m, aborted).ok();
    }
    let scheduler = scheduler(m);
    scheduler.set_status(id, Status::Ended);
    scheduler.pass_on(id);
    scheduler.release_mutexes(id);
    scheduler.remove_queue(id);
    scheduler.wake_all(Event::End(id));
    for (key, (time, ..)) in scheduler.alarms.extract_if(|_, alarm| alarm.1 == id) {
        scheduler.timers.remove(&(time, Timer::Alarm(key)));
    }
    let task = scheduler.task(id);
    task.signals.clear();
    let (client, is_engine) =
        (task.engine.as_ref().and_then(|it| it.client), task.engine.is_some());
    let (is_detached, private) = (task.is_detached, task.private.take());
    scheduler.table_bytes -= private.map_or(0, |private| private.table_bytes());
    scheduler.ended[usize::from(is_engine)] += 1;
    client.inspect(|&client| scheduler.wake(client));
    if is_detached {
        remove(scheduler, id);
    }
}

fn remove(scheduler: &mut Scheduler, id: Id) {
    scheduler.tasks.remove(&id).inspect(|task| scheduler.names.release(task.name, false));
}

/// Frees a task that is not running, without running its cleanups.
pub fn forget(m: &mut Machine, id: Id) {
    m.destroy_coroutine(id);
    remove(scheduler(m), id);
}

pub fn properties(m: &mut Machine, name: Term) -> Result<Vec<Option<Part>>> {
    let id = named(m, name)?;
    let bytes = m.coroutine_bytes(id);
    let scheduler = m.program.states.get::<Scheduler>();
    let task = &scheduler.tasks[&id];
    let status: Part = match &task.outcome {
        Some(outcome) => m.exec.heap.load(&outcome.term).into(),
        None if task.status == Status::Suspended => "suspended".into(),
        None => "running".into(),
    };
    let attached = task.engine.as_ref().filter(|engine| engine.client.is_some());
    let thread = attached.and_then(|engine| scheduler.name_of(Object::Task(engine.thread)));
    let flag = |name, value| Some(property(name, Term::boolean(value)));
    Ok(vec![
        Some(property("id", id as i64 + 1)),
        task.name.property(),
        Some(property("status", status)),
        flag("detached", task.is_detached || task.engine.is_some()),
        flag("debug", task.is_debugged),
        flag("engine", task.engine.is_some()),
        thread.map(|thread| property("thread", thread)),
        bytes.map(|bytes| property("size", Term::count(bytes))),
    ])
}

builtins! {
    /// '$spawn'(:Goal, +IsEngine, ?Alias, ?Parent, +Detached, +Debug, -Task) is det.
    /// Goal must call '$begin_task'/0 once it is ready for exceptions, and must end the task.
    fn spawn(
        m: &mut Machine, goal: Term, is_engine: bool, alias: Maybe<Atom>, parent: Term,
        is_detached: bool, is_debugged: bool, name: Term,
    ) -> Result<bool> {
        let kind = if is_engine { "engine" } else { "thread" };
        names::drop_orphans(m);
        names::sweep_if_due(m);
        scheduler(m).names.check_free(alias.value, kind)?;
        let parent = if parent.is_var() { m.running_coroutine() } else { living(m, parent)? };
        let goal = Kept::new(m, goal)?;
        let id = m.create_coroutine(m.context, &goal.term)?;
        (m.program.on_switch, m.program.on_coroutine_end) = (switched, ended);
        crate::builtins::flags::inherit(m, parent, id);
        let task = Task {
            name: names::give(m, Object::Task(id), kind, alias.value),
            engine: is_engine.then(Engine::default),
            private: Some(Private::new(m, parent)),
            is_detached: is_detached && !is_engine,
            is_debugged,
            ..Task::default()
        };
        let (given, scheduler) = (task.name.atom(), scheduler(m));
        scheduler.tasks.insert(id, task);
        scheduler.created[usize::from(is_engine)] += 1;
        scheduler.make_ready(id);
        if !is_engine {
            super::pausing::pause_reads(m);
            time_turn(m);
        }
        m.unify(name, given.into())
    }

    /// '$begin_task' is det.
    fn begin(m: &mut Machine) -> Result<bool> {
        scheduler(m).current().has_begun = true;
        Ok(true)
    }

    /// '$thread_outcome'(+Status, -Final) is semidet.
    /// Sets the running thread's status, unless it has one. Fails if the host is aborting its query.
    fn outcome(m: &mut Machine, status: Term, last: Term) -> Result<bool> {
        if m.running_coroutine() == MAIN || is_aborted_by_host(m) {
            return Ok(false);
        }
        let earlier = scheduler(m).current().outcome.take();
        let outcome = earlier.map_or_else(|| Kept::new(m, status), Ok)?;
        let found = m.heap.load(&outcome.term);
        scheduler(m).current().outcome = Some(outcome);
        m.unify(last, found)
    }

    /// '$end_thread' is erroneous.
    fn end_thread(m: &mut Machine) -> Result<Control> {
        if m.running_coroutine() == MAIN { Ok(Control::Fail) } else { finish(m, None) }
    }

    /// '$thread_usage'(+Thread, -Seconds, -Inferences) is det.
    fn usage(m: &mut Machine, name: Term, seconds: Term, inferences: Term) -> Result<bool> {
        let id = named(m, name)?;
        settle_usage(m);
        let task = scheduler(m).task(id);
        if task.status == Status::Ended {
            return Err(Error::permission("statistics", "thread", name));
        }
        let (time, count) = task.used;
        let (time, count) = (m.heap.float(time.as_secs_f64()), m.heap.integer(count as i64));
        Ok(m.unify(seconds, time)? && m.unify(inferences, count)?)
    }

    /// thread_self(-Thread) is det.
    /// Thread is the alias or the handle of the running thread or engine. The first is `main`.
    fn thread_self(m: &mut Machine, thread: Term) -> Result<bool> {
        let own = scheduler(m).current().name.atom();
        if thread.is_var() {
            return m.unify(thread, own.into());
        }
        Ok(named(m, thread).is_ok_and(|id| id == m.running_coroutine()))
    }

    /// is_thread(@Term) is semidet.
    /// Term names an engine, or a thread that has not been joined.
    fn is_thread(m: &mut Machine, term: Term) -> Result<bool> {
        Ok(named(m, term).is_ok())
    }

    /// thread_alias(+Alias) is det.
    /// Gives the running thread an alias, if it has none.
    fn thread_alias(m: &mut Machine, alias: Atom) -> Result<bool> {
        let scheduler = scheduler(m);
        if let Some(old) = scheduler.current().name.alias {
            return Err(Error::permission("re-alias", "thread", old));
        }
        scheduler.names.check_free(Some(alias), "thread")?;
        scheduler.names.add(alias, Object::Task(scheduler.running));
        scheduler.current().name.alias = Some(alias);
        Ok(true)
    }

    /// thread_join(+Thread, -Status) is det.
    /// Waits for Thread to end, and frees it. Status is true, false, exception(Ball) or exited(Term).
    fn thread_join(m: &mut Machine, name: Term, status: Term) -> Result<Control> {
        let id = named(m, name)?;
        let refusal = |reason| Err(Error::permission("join", "thread", name).with_message(reason));
        let is_self = id == m.running_coroutine();
        let task = scheduler(m).task(id);
        if is_self {
            return refusal("a thread cannot wait for its own end");
        } else if task.is_detached || task.engine.is_some() {
            return refusal("it is detached");
        } else if task.status != Status::Ended {
            return wait(m, (Event::End(id), None), &[name, status], |m| thread_join(m, m.args[0], m.args[1]));
        }
        let outcome = task.outcome.take();
        forget(m, id);
        let found = outcome.map_or(Term::boolean(false), |outcome| m.heap.load(&outcome.term));
        m.unify(status, found).map(Control::from)
    }

    /// thread_detach(+Thread) is det.
    /// Has Thread freed as soon as it ends. It can no longer be joined.
    fn thread_detach(m: &mut Machine, name: Term) -> Result<bool> {
        let id = named(m, name)?;
        let task = scheduler(m).task(id);
        task.is_detached = task.engine.is_none();
        if task.status == Status::Ended {
            forget(m, id);
        }
        Ok(true)
    }

    /// thread_exit(+Term) is erroneous.
    /// Ends the running thread with the status exited(Term). Its cleanups run.
    fn thread_exit(m: &mut Machine, term: Term) -> Result<bool> {
        let task = scheduler(m).current();
        let (name, is_engine) = (task.name.atom(), task.engine.is_some());
        if is_engine || m.running_coroutine() == MAIN {
            return Err(Error::permission("exit", "thread", name));
        }
        let status = m.heap.make("exited", &[term]);
        scheduler(m).current().outcome = Some(Kept::new(m, status)?);
        Err(quit(m))
    }
}

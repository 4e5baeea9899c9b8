//! The records of all tasks: which may run, and what the others wait for.

use std::cell::Cell;
use std::collections::{BTreeSet, VecDeque};
use std::rc::Rc;
use std::time::Duration;

use rustc_hash::FxHashMap;

use super::engines::Engine;
use super::messages::Queue;
use super::mutexes::Mutex;
use super::names::{Name, Names};
use super::private::Private;
use crate::error::Result;
use crate::machine::{Machine, State};
use crate::term::{AtomMarks, Attributes, Stored, Term};

/// The number of a task, which is that of its coroutine, or of a queue or a mutex.
pub type Id = u64;
pub const MAIN: Id = 0;

/// Roughly what the record of a queue, a mutex or a kept term takes.
const RECORD_BYTES: usize = 96;

/// A stored term that counts against the memory budget until it is dropped.
pub struct Kept {
    pub term: Stored,
    total: Rc<Cell<usize>>,
}

impl Kept {
    pub fn new(m: &mut Machine, term: Term) -> Result<Kept> {
        let term = m.with_constraints(term, |heap| heap.store(term, Attributes::Keep));
        m.heap.afford(term.bytes())?;
        let total = scheduler(m).kept_bytes.clone();
        total.update(|bytes| bytes + term.bytes() + RECORD_BYTES);
        Ok(Kept { term, total })
    }
}

impl Drop for Kept {
    fn drop(&mut self) {
        self.total.update(|bytes| bytes - self.term.bytes() - RECORD_BYTES);
    }
}

/// What a task can wait for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Event {
    /// A message in this queue. As any will do, each message wakes only one such task.
    AnyMessage(Id),
    /// One that unifies with a pattern.
    Message(Id),
    Room(Id),
    Unlock(Id),
    /// A thread has ended, or an engine has lost its client.
    End(Id),
    /// The engine, of which the task is the client, has something to say.
    Answer(Id),
    /// A change to the database.
    Change,
    /// Input or a process. Only the task itself can tell, so it is run now and then to look.
    Outside,
    Time,
}

#[derive(Clone, Copy, PartialEq, Eq, Default)]
pub enum Status {
    #[default]
    Running,
    Ready,
    Waiting(Event),
    /// An engine with no client.
    Suspended,
    Ended,
}

/// What a task must do as soon as it runs again.
pub enum Order {
    /// End the host's query, for this reason.
    Abort(Stored),
    /// End itself, and only itself.
    Quit,
    /// Report a deadlock, with a list of who waits for what.
    Deadlock(Stored),
}

#[derive(Default)]
pub struct Task {
    pub name: Name,
    pub status: Status,
    pub wake_at: Option<Duration>,
    /// It alone was woken for this, so it must pass that on if it makes no use of it.
    pub woken_for: Option<Event>,
    pub order: Option<Order>,
    pub engine: Option<Engine>,
    /// Its goal has started, so whatever it throws ends only the task.
    pub has_begun: bool,
    /// It is being aborted by its own wish, and not by the host.
    pub is_quitting: bool,
    pub is_detached: bool,
    pub is_debugged: bool,
    /// The status for `thread_join/2`.
    pub outcome: Option<Kept>,
    /// The goals that it has been sent, with rising numbers.
    pub signals: VecDeque<(u64, Kept)>,
    pub has_new_signals: bool,
    /// The mutexes that `with_mutex/2` holds, each with the choice point of that call.
    pub held: Vec<(usize, Id)>,
    /// None while it runs.
    pub private: Option<Box<Private>>,
    /// How long it had the core, and its inferences, before its present turn.
    pub used: (Duration, u64),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Timer {
    Wake(Id),
    Alarm(u64),
}

#[derive(Default)]
pub struct Scheduler {
    pub tasks: FxHashMap<Id, Task>,
    pub queues: FxHashMap<Id, Queue>,
    pub mutexes: FxHashMap<Id, Mutex>,
    pub names: Names,
    pub running: Id,
    /// The tasks that wait for a turn, in order. It may hold some that are no longer ready.
    ready: VecDeque<Id>,
    /// Those that have become ready in this turn. They share what is left of it, ahead of the others,
    /// so a busy thread does not hold up each step of a conversation.
    woken: VecDeque<Id>,
    waiters: FxHashMap<Event, VecDeque<Id>>,
    pub timers: BTreeSet<(Duration, Timer)>,
    /// For each alarm: when it rings, in which task, and its goal.
    pub alarms: FxHashMap<u64, (Duration, Id, Kept)>,
    serial: u64,
    /// The generation of the database that those who wait for a change know of.
    generation: u64,
    pub switches: u64,
    /// The clock and the inferences when the running thread got the core.
    pub turn_began: (Duration, u64),
    /// How many turns in a row the running task has been given, to finish what it is doing.
    pub extra_turns: u32,
    /// How many threads, and how many engines, have been made, and how many of them have ended.
    pub created: [u64; 2],
    pub ended: [u64; 2],
    pub pauses_reads: bool,
    pub table_bytes: usize,
    kept_bytes: Rc<Cell<usize>>,
}

impl State for Scheduler {
    fn bytes(&self) -> usize {
        let records = (self.queues.len() + self.mutexes.len()) * 2 * RECORD_BYTES;
        self.kept_bytes.get() + self.table_bytes + records + self.tasks.len() * size_of::<Task>()
    }

    fn mark_atoms(&self, marks: &mut AtomMarks) {
        self.names.mark_atoms(marks);
        for task in self.tasks.values() {
            // The handle of any other may be collected, and then the task goes too.
            if !matches!(task.status, Status::Suspended | Status::Ended) {
                marks.atom(task.name.atom());
            }
            let signals = task.signals.iter().map(|(_, goal)| goal);
            signals.chain(&task.outcome).for_each(|kept| kept.term.mark_atoms(marks));
            task.engine.iter().for_each(|engine| engine.mark_atoms(marks));
            task.private.iter().for_each(|private| private.mark_atoms(marks));
            if let Some(Order::Abort(term) | Order::Deadlock(term)) = &task.order {
                term.mark_atoms(marks);
            }
        }
        let messages = self.queues.values().flat_map(|queue| &queue.messages).map(|(_, it)| it);
        let alarms = self.alarms.values().map(|(.., goal)| goal);
        messages.chain(alarms).for_each(|kept| kept.term.mark_atoms(marks));
    }

    fn unwound_to(&mut self, choice: usize) {
        while let Some((_, mutex)) = self.current().held.pop_if(|(at, _)| *at >= choice) {
            self.unlock(mutex);
        }
    }
}

/// The scheduler, which is made on first use.
#[inline]
pub fn scheduler(m: &mut Machine) -> &mut Scheduler {
    let scheduler = m.program.states.get::<Scheduler>();
    if scheduler.tasks.is_empty() {
        let main = m.exec.heap.atoms.intern_static("main");
        let name = scheduler.names.of_main(main);
        let task = Task { name, has_begun: true, is_debugged: true, ..Task::default() };
        scheduler.tasks.insert(MAIN, task);
        scheduler.created[0] = 1;
    }
    scheduler
}

impl Scheduler {
    /// A task that is known to have a record.
    #[inline]
    pub fn task(&mut self, id: Id) -> &mut Task {
        self.tasks.get_mut(&id).expect("a task is forgotten only after it has ended")
    }

    #[inline]
    pub fn current(&mut self) -> &mut Task {
        self.task(self.running)
    }

    /// The running thread, or the one for which the running engine works.
    pub fn thread(&mut self) -> Id {
        let running = self.running;
        self.current().engine.as_ref().map_or(running, |engine| engine.thread)
    }

    /// A number that is higher than all earlier ones, and than that of any task.
    pub fn fresh(&mut self) -> u64 {
        self.serial += 1;
        self.serial + (1 << 48)
    }

    /// Whether anything can happen beside the running task.
    pub fn is_busy(&self) -> bool {
        self.created[0] - self.ended[0] > 1 || !self.timers.is_empty()
    }

    pub fn waiting_for(&self, event: Event) -> usize {
        self.waiters.get(&event).map_or(0, VecDeque::len)
    }

    /// Has the running task wait.
    pub fn block(&mut self, event: Event, until: Option<Duration>) {
        let id = self.running;
        let task = self.current();
        (task.status, task.wake_at) = (Status::Waiting(event), until);
        self.timers.extend(until.map(|time| (time, Timer::Wake(id))));
        if !matches!(event, Event::Answer(_) | Event::Time) {
            self.waiters.entry(event).or_default().push_back(id);
        }
    }

    /// Ends a task's wait, if any, and gives it this status. An engine that it was waiting for is
    /// suspended where it is, and so is any that this one was waiting for.
    pub fn set_status(&mut self, mut id: Id, mut status: Status) {
        loop {
            let task = self.task(id);
            let Status::Waiting(event) = std::mem::replace(&mut task.status, status) else {
                return;
            };
            if let Some(time) = task.wake_at.take() {
                self.timers.remove(&(time, Timer::Wake(id)));
            }
            let Event::Answer(engine) = event else { return self.leave(event, id) };
            let Some(task) = self.tasks.get_mut(&engine) else { return };
            task.engine.iter_mut().for_each(|engine| engine.client = None);
            let goes_on = matches!(task.status, Status::Running | Status::Ended);
            self.wake_all(Event::End(engine));
            if goes_on {
                return;
            }
            (id, status) = (engine, Status::Suspended);
        }
    }

    fn leave(&mut self, event: Event, id: Id) {
        if let Some(waiters) = self.waiters.get_mut(&event) {
            waiters.iter().position(|&it| it == id).inspect(|&at| _ = waiters.remove(at));
            if waiters.is_empty() {
                self.waiters.remove(&event);
            }
        }
    }

    pub fn make_ready(&mut self, id: Id) {
        if self.task(id).engine.as_ref().is_some_and(|engine| engine.client.is_none()) {
            return self.set_status(id, Status::Suspended);
        }
        self.set_status(id, Status::Ready);
        self.woken.push_back(id);
    }

    pub fn wake(&mut self, id: Id) {
        if self.tasks.get(&id).is_some_and(|task| matches!(task.status, Status::Waiting(_))) {
            self.make_ready(id);
        }
    }

    /// False if nobody was waiting.
    pub fn wake_all(&mut self, event: Event) -> bool {
        if self.waiters.is_empty() {
            return false;
        }
        let Some(waiters) = self.waiters.remove(&event) else { return false };
        waiters.into_iter().for_each(|id| self.wake(id));
        true
    }

    pub fn wake_one(&mut self, event: Event) -> bool {
        while let Some(&id) = self.waiters.get(&event).and_then(VecDeque::front) {
            self.make_ready(id);
            if self.task(id).status == Status::Ready {
                self.task(id).woken_for = Some(event);
                return true;
            }
        }
        false
    }

    /// If the task was woken for a message or a mutex that is still there, wakes the next.
    pub fn pass_on(&mut self, id: Id) {
        let Some(event) = self.task(id).woken_for.take() else { return };
        let is_there = match event {
            Event::AnyMessage(id) => self.queues.get(&id).is_some_and(|it| !it.messages.is_empty()),
            Event::Unlock(id) => self.mutexes.get(&id).is_some_and(|it| it.count == 0),
            _ => false,
        };
        if is_there {
            self.wake_one(event);
        }
    }

    pub fn note_generation(&mut self, generation: u64) {
        if std::mem::replace(&mut self.generation, generation) != generation {
            self.wake_all(Event::Change);
        }
    }

    pub fn next_ready(&mut self) -> Option<Id> {
        let is_ready = |id: &Id| self.tasks.get(id).is_some_and(|it| it.status == Status::Ready);
        std::iter::from_fn(|| self.woken.pop_front().or_else(|| self.ready.pop_front()))
            .find(is_ready)
    }

    /// A turn has ended, so those that were woken in it go to the back.
    pub fn close_turn(&mut self) {
        self.ready.append(&mut self.woken);
    }

    pub fn ring_timers(&mut self, now: Duration) {
        while let Some(&(_, timer)) = self.timers.first().filter(|(time, _)| *time <= now) {
            self.timers.pop_first();
            match timer {
                Timer::Wake(id) => self.wake(id),
                Timer::Alarm(key) => {
                    self.alarms.remove(&key).into_iter().for_each(|it| self.signal(it.1, it.2));
                }
            }
        }
    }

    pub fn signal(&mut self, id: Id, goal: Kept) {
        let number = self.fresh();
        let task = self.task(id);
        task.signals.push_back((number, goal));
        task.has_new_signals = true;
        self.wake(id);
    }
}

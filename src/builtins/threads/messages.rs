//! Message queues.
//!
//! Messages have rising numbers. A receiver remembers the last that it has tried, so it tries each
//! only once, however long it waits and whatever others take meanwhile.

use std::collections::VecDeque;
use std::time::Duration;

use super::names::{self, Name, Object, property};
use super::pausing::{has_passed, seconds_of, time_of, time_term};
use super::scheduler::{Event, Id, Kept, Scheduler, Status, scheduler};
use super::switching::wait;
use crate::builtins::options::options;
use crate::builtins::{Maybe, NonNeg};
use crate::error::{Error, Part, Result};
use crate::machine::{Control, Machine};
use crate::term::{Atom, Cells, Tag, Term};

#[derive(Default)]
pub struct Queue {
    pub name: Name,
    pub messages: VecDeque<(u64, Kept)>,
    /// 0 stands for no limit.
    max_size: usize,
}

impl Queue {
    /// Where the messages with a higher number start. That is nearly always the front.
    fn position_after(&self, number: u64) -> usize {
        if self.messages.front().is_none_or(|first| first.0 > number) {
            return 0;
        }
        self.messages.partition_point(|message| message.0 <= number)
    }
}

impl Scheduler {
    /// A task's own queue is made on first use.
    fn queue(&mut self, id: Id) -> &mut Queue {
        self.queues.entry(id).or_default()
    }

    /// Those who wait at the queue will find that it is gone.
    pub fn remove_queue(&mut self, id: Id) {
        self.queues.remove(&id).inspect(|queue| self.names.release(queue.name, false));
        for event in [Event::AnyMessage(id), Event::Message(id), Event::Room(id)] {
            self.wake_all(event);
        }
    }

    fn take_message(&mut self, id: Id, number: u64) -> Option<Kept> {
        let queue = self.queues.get_mut(&id)?;
        let at = queue.position_after(number - 1);
        queue.messages.get(at).filter(|message| message.0 == number)?;
        let (_, message) = queue.messages.remove(at)?;
        if queue.max_size > 0 {
            self.wake_all(Event::Room(id));
        }
        Some(message)
    }
}

fn named(m: &mut Machine, name: Term) -> Result<Id> {
    let (found, scheduler) = (names::find(m, name, "message_queue")?, scheduler(m));
    let is_living = |id| scheduler.tasks.get(&id).is_some_and(|task| task.status != Status::Ended);
    match found {
        Some(Object::Task(id)) if is_living(id) => Ok(id),
        Some(Object::Queue(id)) if scheduler.queues.contains_key(&id) => Ok(id),
        _ => Err(Error::existence("message_queue", name)),
    }
}

fn own_queue(m: &mut Machine) -> Term {
    scheduler(m).current().name.atom().into()
}

/// The time at which the options say to give up, as `time_term` has it. None if that is past.
fn deadline(m: &mut Machine, list: Term) -> Result<Option<Term>> {
    let mut longest = f64::INFINITY;
    for (name, value) in options(m, list)? {
        let start = match m.heap.text(name) {
            "timeout" => 0.0,
            "deadline" => m.env.host.wall_time(),
            _ => continue,
        };
        longest = longest.min(seconds_of(m, value)? - start);
    }
    let end = Duration::try_from_secs_f64(longest)
        .ok()
        .and_then(|it| it.checked_add(m.env.host.monotonic()));
    Ok((longest >= 0.0).then(|| end.map_or(Term::NIL, time_term)))
}

fn send(m: &mut Machine, name: Term, term: Term, deadline: Term) -> Result<Control> {
    let id = named(m, name)?;
    let queue = scheduler(m).queue(id);
    if queue.max_size > 0 && queue.messages.len() >= queue.max_size {
        if has_passed(m, deadline) {
            return Ok(Control::Fail);
        }
        let again = |m: &mut Machine| send(m, m.args[0], m.args[1], m.args[2]);
        return wait(m, (Event::Room(id), time_of(deadline)), &[name, term, deadline], again);
    }
    let (message, scheduler) = (Kept::new(m, term)?, scheduler(m));
    let number = scheduler.fresh();
    scheduler.queue(id).messages.push_back((number, message));
    scheduler.wake_one(Event::AnyMessage(id));
    scheduler.wake_all(Event::Message(id));
    Ok(Control::Succeed)
}

/// Stands in the place of the deadline for one who only peeks.
const PEEK: Term = Term::TRUE;

/// Takes the first message that unifies with the pattern, of those with a number above `tried`.
fn receive(
    m: &mut Machine,
    name: Term,
    pattern: Term,
    deadline: Term,
    tried: u64,
) -> Result<Control> {
    let again = |m: &mut Machine| {
        receive(m, m.args[0], m.args[1], m.args[2], m.args[3].small_value() as u64)
    };
    let (id, pattern) = (named(m, name)?, m.heap.deref(pattern));
    let takes_any = pattern.is(Tag::Ref);
    let (queue, heap) = (&*m.program.states.get::<Scheduler>().queue(id), &mut m.exec.heap);
    let messages = &queue.messages;
    let mut looked_at = 0;
    let found = messages.range(queue.position_after(tried)..).find(|(_, message)| {
        let cells = Cells(message.term.cells());
        looked_at += 1;
        takes_any || heap.cells().may_unify(pattern, cells, cells.at(0))
    });
    heap.meter.charge_scan(looked_at);
    let Some(&(number, ref message)) = found else {
        let tried = Term::small(messages.back().map_or(tried, |message| message.0) as i64);
        if deadline == PEEK || has_passed(m, deadline) {
            return Ok(Control::Fail);
        }
        let event = if takes_any { Event::AnyMessage(id) } else { Event::Message(id) };
        return wait(m, (event, time_of(deadline)), &[name, pattern, deadline, tried], again);
    };
    heap.afford(message.term.bytes())?;
    let message = heap.load(&message.term);
    if takes_any && deadline != PEEK {
        scheduler(m).take_message(id, number);
        return m.unify(pattern, message).map(Control::from);
    }
    // The unification may wake goals. The message is taken once they have agreed, if it is still there.
    let (outside, number) = (m.mark(), Term::small(number as i64));
    m.retry(&[name, pattern, deadline, number], again);
    m.then(&[outside, Term::small(id as i64), number, deadline], |m| {
        let [id, number] = [1, 2].map(|n| m.args[n].small_value() as u64);
        if m.args[3] != PEEK && scheduler(m).take_message(id, number).is_none() {
            return Ok(Control::Fail);
        }
        m.exec.cut(m.exec.args[0]);
        Ok(Control::Succeed)
    });
    m.unify(pattern, message).map(Control::from)
}

pub fn properties(m: &mut Machine, name: Term) -> Result<Vec<Option<Part>>> {
    let (id, scheduler) = (named(m, name)?, scheduler(m));
    let waiting =
        scheduler.waiting_for(Event::AnyMessage(id)) + scheduler.waiting_for(Event::Message(id));
    let owner = scheduler.tasks.get(&id).map(|task| task.name);
    let queue = scheduler.queue(id);
    Ok(vec![
        owner.unwrap_or(queue.name).property(),
        Some(property("size", Term::count(queue.messages.len()))),
        (queue.max_size > 0).then(|| property("max_size", queue.max_size as i64)),
        (waiting > 0).then(|| property("waiting", Term::count(waiting))),
    ])
}

builtins! {
    /// '$queue_create'(?Alias, -Queue) is det.
    fn create(m: &mut Machine, alias: Maybe<Atom>, queue: Term) -> Result<bool> {
        names::drop_orphans(m);
        scheduler(m).names.check_free(alias.value, "message_queue")?;
        let id = scheduler(m).fresh();
        let name = names::give(m, Object::Queue(id), "message_queue", alias.value);
        scheduler(m).queue(id).name = name;
        m.unify(queue, name.atom().into())
    }

    /// '$queue_limit'(+Queue, +MaxSize) is det.
    fn limit(m: &mut Machine, name: Term, size: NonNeg) -> Result<bool> {
        let (id, scheduler) = (named(m, name)?, scheduler(m));
        scheduler.queue(id).max_size = size.get().min(isize::MAX as usize);
        scheduler.wake_all(Event::Room(id));
        Ok(true)
    }

    /// message_queue_destroy(+Queue) is det.
    /// Frees a queue that message_queue_create/1,2 has made. Those who wait at it get an existence error.
    fn destroy(m: &mut Machine, name: Term) -> Result<bool> {
        let (id, scheduler) = (named(m, name)?, scheduler(m));
        if scheduler.tasks.contains_key(&id) {
            return Err(Error::permission("destroy", "message_queue", name));
        }
        scheduler.remove_queue(id);
        Ok(true)
    }

    /// thread_send_message(+Queue, +Term) is det.
    /// Adds a copy of Term to Queue, which may be a thread. Waits while Queue is full.
    fn send_message(m: &mut Machine, queue: Term, term: Term) -> Result<Control> {
        send(m, queue, term, Term::NIL)
    }

    /// thread_send_message(+Queue, +Term, +Options) is semidet.
    /// As thread_send_message/2, but fails after timeout(Seconds) or at deadline(Stamp).
    fn send_in_time(m: &mut Machine, queue: Term, term: Term, options: Term) -> Result<Control> {
        deadline(m, options)?.map_or(Ok(Control::Fail), |deadline| send(m, queue, term, deadline))
    }

    /// thread_get_message(?Term) is det.
    /// As thread_get_message/2, from the running thread's own queue.
    fn get_own(m: &mut Machine, term: Term) -> Result<Control> {
        let queue = own_queue(m);
        get_message(m, queue, term)
    }

    /// thread_get_message(+Queue, ?Term) is det.
    /// Takes the first message that unifies with Term out of Queue. Waits until there is one.
    fn get_message(m: &mut Machine, queue: Term, term: Term) -> Result<Control> {
        receive(m, queue, term, Term::NIL, 0)
    }

    /// thread_get_message(+Queue, ?Term, +Options) is semidet.
    /// As thread_get_message/2, but fails after timeout(Seconds) or at deadline(Stamp).
    fn get_in_time(m: &mut Machine, queue: Term, term: Term, options: Term) -> Result<Control> {
        deadline(m, options)?.map_or(Ok(Control::Fail), |deadline| receive(m, queue, term, deadline, 0))
    }

    /// thread_peek_message(?Term) is semidet.
    /// As thread_peek_message/2, in the running thread's own queue.
    fn peek_own(m: &mut Machine, term: Term) -> Result<Control> {
        let queue = own_queue(m);
        peek_message(m, queue, term)
    }

    /// thread_peek_message(+Queue, ?Term) is semidet.
    /// Unifies Term with the first message in Queue that allows it. The message stays there.
    fn peek_message(m: &mut Machine, queue: Term, term: Term) -> Result<Control> {
        receive(m, queue, term, PEEK, 0)
    }
}

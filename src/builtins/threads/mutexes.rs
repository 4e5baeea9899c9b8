//! Mutexes. A thread may lock one that it holds already, and so may the engines that work for it.

use super::names::{self, Name, Object, property};
use super::scheduler::{Event, Id, Scheduler, scheduler};
use super::switching::{give_way, wait};
use crate::builtins::Maybe;
use crate::error::{Error, Part, Result};
use crate::machine::{Control, Machine};
use crate::term::{Atom, Term};

#[derive(Default)]
pub struct Mutex {
    pub name: Name,
    owner: Id,
    pub count: usize,
    /// It was destroyed while locked, and goes when it is unlocked.
    is_doomed: bool,
    /// How often it has been locked, and how often a thread has found it held.
    tally: [u64; 2],
}

impl Scheduler {
    fn try_lock(&mut self, id: Id) -> bool {
        let thread = self.thread();
        let Some(mutex) = self.mutexes.get_mut(&id) else { return false };
        let is_free = mutex.count == 0 || mutex.owner == thread;
        mutex.tally[usize::from(!is_free)] += 1;
        if is_free {
            (mutex.owner, mutex.count) = (thread, mutex.count + 1);
        }
        is_free
    }

    /// Unlocks once. True if that has woken another task.
    pub fn unlock(&mut self, id: Id) -> bool {
        let Some(mutex) = self.mutexes.get_mut(&id).filter(|it| it.count > 0) else { return false };
        mutex.count -= 1;
        if mutex.count == 0 && mutex.is_doomed {
            self.mutexes.remove(&id).inspect(|mutex| self.names.release(mutex.name, true));
            return self.wake_all(Event::Unlock(id));
        }
        mutex.count == 0 && self.wake_one(Event::Unlock(id))
    }

    pub fn release_mutexes(&mut self, task: Id) {
        while let Some((_, id)) = self.task(task).held.pop() {
            self.unlock(id);
        }
        if self.task(task).engine.is_some() {
            return;
        }
        let owned = self.mutexes.iter_mut().filter(|(_, it)| it.count > 0 && it.owner == task);
        let last_lock = |(&id, mutex): (&Id, &mut Mutex)| {
            mutex.count = 1;
            id
        };
        owned.map(last_lock).collect::<Vec<Id>>().into_iter().for_each(|id| _ = self.unlock(id));
    }
}

fn add(m: &mut Machine, alias: Option<Atom>) -> (Id, Name) {
    names::drop_orphans(m);
    let id = scheduler(m).fresh();
    let name = names::give(m, Object::Mutex(id), "mutex", alias);
    scheduler(m).mutexes.insert(id, Mutex { name, ..Mutex::default() });
    (id, name)
}

/// With `creates`, an atom that names no mutex gets one.
fn named(m: &mut Machine, name: Term, creates: bool) -> Result<Id> {
    match names::find(m, name, "mutex")? {
        Some(Object::Mutex(id)) if scheduler(m).mutexes.contains_key(&id) => Ok(id),
        None if creates => Ok(add(m, m.heap.deref(name).as_atom()).0),
        Some(Object::Task(_) | Object::Queue(_)) => Err(Error::type_error("mutex", name)),
        _ => Err(Error::existence("mutex", name)),
    }
}

/// Gives way to a task that was waiting, which a loop that locks again at once would else starve.
fn unlock(m: &mut Machine, id: Id) -> Result<Control> {
    if scheduler(m).unlock(id) { give_way(m) } else { Ok(Control::Succeed) }
}

fn leave_innermost(m: &mut Machine) -> Result<Control> {
    scheduler(m).current().held.pop().map_or(Ok(Control::Succeed), |(_, id)| unlock(m, id))
}

pub fn properties(m: &mut Machine, name: Term) -> Result<Vec<Option<Part>>> {
    let (id, scheduler) = (named(m, name, false)?, scheduler(m));
    let mutex = &scheduler.mutexes[&id];
    let status = match scheduler.name_of(Object::Task(mutex.owner)).filter(|_| mutex.count > 0) {
        Some(owner) => {
            Part::Compound("locked", vec![owner.into(), Term::count(mutex.count).into()])
        }
        None => "unlocked".into(),
    };
    Ok(vec![mutex.name.property(), Some(property("status", status))])
}

builtins! {
    /// '$mutex_create'(?Alias, -Mutex) is det.
    fn create(m: &mut Machine, alias: Maybe<Atom>, mutex: Term) -> Result<bool> {
        scheduler(m).names.check_free(alias.value, "mutex")?;
        let (_, name) = add(m, alias.value);
        m.unify(mutex, name.atom().into())
    }

    /// '$mutex_tally'(+Mutex, -Locks, -Collisions) is det.
    fn tally(m: &mut Machine, name: Term, locks: Term, collisions: Term) -> Result<bool> {
        let id = named(m, name, false)?;
        let [own_locks, own_collisions] = scheduler(m).mutexes[&id].tally.map(|it| Term::small(it as i64));
        Ok(m.unify(locks, own_locks)? && m.unify(collisions, own_collisions)?)
    }

    /// mutex_destroy(+Mutex) is det.
    /// Frees Mutex, as soon as it is not locked.
    fn destroy(m: &mut Machine, name: Term) -> Result<bool> {
        let (id, scheduler) = (named(m, name, false)?, scheduler(m));
        // Locking and unlocking once more frees it, unless it is held.
        scheduler.mutexes.entry(id).and_modify(|it| (it.is_doomed, it.count) = (true, it.count + 1));
        scheduler.unlock(id);
        Ok(true)
    }

    /// with_mutex(+Mutex, :Goal) is semidet.
    /// Calls Goal once, while holding Mutex. An atom names a mutex that is made on first use.
    #[meta = "+ 0"]
    #[treatment = CallsGoals]
    fn with_mutex(m: &mut Machine, name: Term, goal: Term) -> Result<Control> {
        let id = named(m, name, true)?;
        if !scheduler(m).try_lock(id) {
            return wait(m, (Event::Unlock(id), None), &[name, goal], |m| with_mutex(m, m.args[0], m.args[1]));
        }
        let outside = m.mark();
        m.retry(&[], |m| {
            m.then(&[], |_| Ok(Control::Fail));
            leave_innermost(m)
        });
        let choice = m.latest_choice();
        scheduler(m).current().held.push((choice, id));
        m.then_sealed(&[outside], |m| {
            m.exec.cut(m.exec.args[0]);
            leave_innermost(m)
        });
        Ok(m.call(goal))
    }

    /// mutex_lock(+Mutex) is det.
    /// Waits until no other thread holds Mutex, and locks it once more.
    fn lock(m: &mut Machine, name: Term) -> Result<Control> {
        let id = named(m, name, true)?;
        if scheduler(m).try_lock(id) {
            return Ok(Control::Succeed);
        }
        wait(m, (Event::Unlock(id), None), &[name], |m| lock(m, m.args[0]))
    }

    /// mutex_trylock(+Mutex) is semidet.
    /// As mutex_lock/1, but fails if another thread holds Mutex.
    fn try_lock(m: &mut Machine, name: Term) -> Result<bool> {
        let id = named(m, name, true)?;
        Ok(scheduler(m).try_lock(id))
    }

    /// mutex_unlock(+Mutex) is det.
    /// Takes back one mutex_lock/1 of the running thread.
    fn unlock_once(m: &mut Machine, name: Term) -> Result<Control> {
        let (id, scheduler) = (named(m, name, false)?, scheduler(m));
        let thread = scheduler.thread();
        if scheduler.mutexes.get(&id).is_some_and(|it| it.count > 0 && it.owner == thread) {
            return unlock(m, id);
        }
        Err(Error::permission("unlock", "mutex", name).with_message("this thread has not locked it"))
    }
}

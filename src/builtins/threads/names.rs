//! How a program names a task, a queue or a mutex: by an alias, or by a blob, its *handle*.
//!
//! When the collector frees a handle, nothing can reach its object any more, and that goes too.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::scheduler::{Id, MAIN, Scheduler, Status, scheduler};
use crate::builtins::options::choice;
use crate::error::{Error, Part, Result};
use crate::machine::Machine;
use crate::term::{Atom, AtomMarks, Term, atoms};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Object {
    Task(Id),
    /// A task's own queue has the number and the name of the task.
    Queue(Id),
    Mutex(Id),
}

struct Handle {
    object: Object,
    orphans: Rc<RefCell<Vec<Object>>>,
}

impl Drop for Handle {
    fn drop(&mut self) {
        self.orphans.borrow_mut().push(self.object);
    }
}

#[derive(Clone, Copy, Default)]
pub struct Name {
    pub alias: Option<Atom>,
    handle: Option<Atom>,
}

impl Name {
    pub fn atom(self) -> Atom {
        self.alias.or(self.handle).unwrap_or(atoms::NIL)
    }

    pub fn property(self) -> Option<Part> {
        self.alias.map(|alias| property("alias", alias))
    }
}

pub fn property(name: &'static str, value: impl Into<Part>) -> Part {
    Part::Compound(name, vec![value.into()])
}

#[derive(Default)]
pub struct Names {
    /// With whether it is the alias of a mutex. Tasks and queues share theirs.
    aliases: FxHashMap<(Atom, bool), Object>,
    /// The objects whose handles have been freed.
    orphans: Rc<RefCell<Vec<Object>>>,
    /// The least memory that parked tasks have taken since `sweep_if_due` last asked for a sweep.
    least_parked: usize,
}

impl Names {
    pub fn of_main(&mut self, alias: Atom) -> Name {
        self.aliases.insert((alias, false), Object::Task(MAIN));
        Name { alias: Some(alias), handle: None }
    }

    pub fn check_free(&self, alias: Option<Atom>, kind: &'static str) -> Result<()> {
        let taken = alias.filter(|&alias| self.aliases.contains_key(&(alias, kind == "mutex")));
        taken.map_or(Ok(()), |alias| Err(Error::permission("create", kind, alias)))
    }

    pub fn add(&mut self, alias: Atom, object: Object) {
        self.aliases.insert((alias, matches!(object, Object::Mutex(_))), object);
    }

    pub fn release(&mut self, name: Name, is_mutex: bool) {
        name.alias.inspect(|&alias| _ = self.aliases.remove(&(alias, is_mutex)));
    }

    pub fn mark_atoms(&self, marks: &mut AtomMarks) {
        self.aliases.keys().for_each(|&(alias, _)| marks.atom(alias));
    }
}

/// Names a new object. Its alias, if it has one, must be free.
pub fn give(m: &mut Machine, object: Object, kind: &'static str, alias: Option<Atom>) -> Name {
    let names = &mut scheduler(m).names;
    if let Some(alias) = alias {
        names.add(alias, object);
        return Name { alias: Some(alias), handle: None };
    }
    let handle = Rc::new(Handle { object, orphans: names.orphans.clone() });
    let handle = m.heap.atoms.new_blob(kind, handle);
    Name { alias: None, handle: Some(handle) }
}

/// The object that a term stands for or has stood for, if it is a name of the right sort for `kind`.
pub fn find(m: &mut Machine, term: Term, kind: &'static str) -> Result<Option<Object>> {
    let term = m.heap.deref(term);
    if let Some(number) =
        term.as_small().filter(|&it| it > 0 && matches!(kind, "thread" | "message_queue"))
    {
        drop_orphans(m);
        return Ok(Some(Object::Task(number as Id - 1)));
    }
    let atom = term.as_atom().ok_or_else(|| Error::expected(kind, term))?;
    if atom.is_text() {
        return Ok(scheduler(m).names.aliases.get(&(atom, kind == "mutex")).copied());
    }
    let handle = m.heap.atoms.blob::<Handle>(atom).ok_or_else(|| Error::expected(kind, term))?;
    Ok(Some(handle.object))
}

/// Frees the objects that nothing can name any more.
pub fn drop_orphans(m: &mut Machine) {
    for object in scheduler(m).names.orphans.take() {
        let scheduler = scheduler(m);
        match object {
            Object::Queue(id) => _ = scheduler.queues.remove(&id),
            Object::Mutex(id) => _ = scheduler.mutexes.remove(&id),
            Object::Task(id) => {
                if scheduler.tasks.get(&id).is_some_and(|task| task.name.alias.is_none()) {
                    super::tasks::forget(m, id);
                }
            }
        }
    }
}

/// Has the handles swept if the parked tasks have grown a lot, as many may be abandoned engines.
pub fn sweep_if_due(m: &mut Machine) {
    const LEAST_STEP: usize = 4 << 20;
    let (bytes, limit, program) = (m.parked_bytes(), m.stack_limit(), m.program.db.bytes());
    let names = &mut scheduler(m).names;
    names.least_parked = names.least_parked.min(bytes);
    // A sweep reads all of these, so it must be as rare as they are large, while there is room.
    let step = (names.least_parked + program).max(LEAST_STEP);
    let room = limit.saturating_sub(names.least_parked);
    if bytes - names.least_parked > step.min((room / 4).max(limit / 64)) {
        names.least_parked = bytes;
        m.request_collection();
    }
}

impl Scheduler {
    pub fn name_of(&self, object: Object) -> Option<Atom> {
        let name = match object {
            Object::Task(id) => self.tasks.get(&id)?.name,
            Object::Queue(id) => {
                self.tasks.get(&id).map_or(self.queues.get(&id)?.name, |it| it.name)
            }
            Object::Mutex(id) => self.mutexes.get(&id)?.name,
        };
        Some(name.atom())
    }
}

#[derive(Clone, Copy)]
enum Kind {
    Thread,
    Queue,
    Mutex,
}

fn kind_of(m: &Machine, term: Term) -> Result<Kind> {
    let kinds = [("thread", Kind::Thread), ("message_queue", Kind::Queue), ("mutex", Kind::Mutex)];
    choice(m, term, "object_kind", &kinds)
}

builtins! {
    /// '$objects'(+Kind, -Names) is det.
    /// Kind is thread (which takes in engines), message_queue or mutex. The oldest comes first.
    fn objects(m: &mut Machine, kind: Term, names: Term) -> Result<bool> {
        let kind = kind_of(m, kind)?;
        drop_orphans(m);
        let Scheduler { tasks, queues, mutexes, .. } = scheduler(m);
        let mut found: Vec<(&Id, Name)> = match kind {
            Kind::Thread => {
                let listed = tasks.iter().filter(|(_, it)| it.engine.is_none() || it.status != Status::Ended);
                listed.map(|(id, it)| (id, it.name)).collect()
            }
            Kind::Queue => queues.iter().filter(|(id, _)| !tasks.contains_key(id)).map(|(id, it)| (id, it.name)).collect(),
            Kind::Mutex => mutexes.iter().map(|(id, it)| (id, it.name)).collect(),
        };
        found.sort_unstable_by_key(|&(id, _)| id);
        let found: Vec<Term> = found.into_iter().map(|(_, name)| name.atom().into()).collect();
        let found = m.heap.list(&found);
        m.unify(names, found)
    }

    /// '$object_properties'(+Kind, +Name, -Properties) is det.
    fn properties(m: &mut Machine, kind: Term, name: Term, list: Term) -> Result<bool> {
        let found = match kind_of(m, kind)? {
            Kind::Thread => super::tasks::properties(m, name)?,
            Kind::Queue => super::messages::properties(m, name)?,
            Kind::Mutex => super::mutexes::properties(m, name)?,
        };
        let found: Vec<Term> = found.iter().flatten().map(|part| part.build(&mut m.heap)).collect();
        let found = m.heap.list(&found);
        m.unify(list, found)
    }
}

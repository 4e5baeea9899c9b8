//! Engines: goals whose answers are asked for one at a time.
//!
//! The core goes straight from the client to the engine and back, without waiting for a turn. If a
//! signal or a time limit wakes the client first, the engine stays where it is until it is asked again.

use super::names::{self, Object};
use super::scheduler::{Event, Id, Kept, Order, Status, scheduler};
use super::switching::{block, finish, give_way, resume, wait};
use super::tasks::{forget, is_aborted_by_host, quit};
use crate::error::{Error, Result};
use crate::machine::{Control, Machine, Native};
use crate::term::{AtomMarks, Term};

enum Reply {
    Answer(Kept),
    NoMore,
    Ball(Kept),
    Aborted,
}

#[derive(Default)]
pub struct Engine {
    pub client: Option<Id>,
    /// The thread for which it works, or last did, perhaps through other engines.
    pub thread: Id,
    /// Each with the client that it is for. One with none is for whoever asks next.
    replies: Vec<(Option<Id>, Reply)>,
    posted: Option<Kept>,
}

impl Engine {
    pub fn mark_atoms(&self, marks: &mut AtomMarks) {
        for (_, reply) in &self.replies {
            if let Reply::Answer(kept) | Reply::Ball(kept) = reply {
                kept.term.mark_atoms(marks);
            }
        }
        self.posted.iter().for_each(|kept| kept.term.mark_atoms(marks));
    }
}

/// The engine of this name. One that has ended counts until it is destroyed.
fn named(m: &mut Machine, name: Term) -> Result<(Id, &mut Engine)> {
    let id = match names::find(m, name, "engine")? {
        Some(Object::Task(id)) => id,
        Some(_) => return Err(Error::type_error("engine", name)),
        None => return Err(Error::existence("engine", name)),
    };
    let task = scheduler(m).tasks.get_mut(&id).ok_or_else(|| Error::existence("engine", name))?;
    Ok((id, task.engine.as_mut().ok_or_else(|| Error::type_error("engine", name))?))
}

/// Lets an engine that has not ended run, and then goes on with `again`. The first term is its name.
fn run(m: &mut Machine, id: Id, terms: &[Term], again: Native) -> Result<Control> {
    let scheduler = scheduler(m);
    let (client, thread) = (scheduler.running, scheduler.thread());
    let Some(engine) = &mut scheduler.task(id).engine else { return Ok(Control::Fail) };
    if id == client || engine.client.is_some() && engine.thread == thread {
        return Err(Error::permission("resume", "engine", terms[0]).with_message("it is running"));
    } else if engine.client.is_some() {
        return wait(m, (Event::End(id), None), terms, again);
    }
    (engine.client, engine.thread) = (Some(client), thread);
    m.then(terms, again);
    block(m, Event::Answer(id), None);
    m.switch_to_helper(id)
}

/// Leaves a reply in the running engine. Gives the client, who is to run next.
fn reply(m: &mut Machine, reply: Reply) -> Result<Option<Id>> {
    let task = scheduler(m).current();
    let name = task.name.atom();
    let refusal = || Error::permission("yield", "thread", name).with_message("it is not an engine");
    let engine = task.engine.as_mut().ok_or_else(refusal)?;
    engine.replies.push((engine.client, reply));
    let client = engine.client;
    client.inspect(|&client| scheduler(m).set_status(client, Status::Ready));
    Ok(client)
}

builtins! {
    /// engine_next(+Engine, -Answer) is semidet.
    /// Answer is a copy of Engine's next answer, or of what it yields. Fails if there are no more.
    /// What Engine throws is thrown here.
    fn engine_next(m: &mut Machine, name: Term, answer: Term) -> Result<Control> {
        let asker = m.running_coroutine();
        let (id, engine) = named(m, name)?;
        let own = engine.replies.iter().position(|(client, _)| client.is_none_or(|it| it == asker));
        match own.map(|at| engine.replies.remove(at).1) {
            Some(Reply::Answer(kept)) => {
                let found = m.heap.load(&kept.term);
                m.unify(answer, found).map(Control::from)
            }
            Some(Reply::NoMore) => Ok(Control::Fail),
            Some(Reply::Ball(kept)) => Err(Error::ball(m.heap.load(&kept.term))),
            Some(Reply::Aborted) => Err(quit(m)),
            None if scheduler(m).task(id).status == Status::Ended => Err(Error::existence("engine", name)),
            None => run(m, id, &[name, answer], |m| engine_next(m, m.args[0], m.args[1])),
        }
    }

    /// engine_yield(+Term) is det.
    /// Has the engine_next/2 that is running this engine give Term. The next one goes on from here.
    fn engine_yield(m: &mut Machine, term: Term) -> Result<Control> {
        let answer = Reply::Answer(Kept::new(m, term)?);
        let Some(client) = reply(m, answer)? else { return give_way(m) };
        m.then(&[], resume);
        m.switch_to(client)
    }

    /// '$end_engine'(+Reason) is det.
    /// Reason is as a cleanup gets it. It returns only if the host is aborting its query.
    fn end_engine(m: &mut Machine, reason: Term) -> Result<Control> {
        let last = match m.heap.named(reason, "exception") {
            _ if is_aborted_by_host(m) => return Ok(Control::Succeed),
            _ if m.is_aborting() => Reply::Aborted,
            Some([ball]) => Reply::Ball(Kept::new(m, ball)?),
            None => Reply::NoMore,
        };
        let client = reply(m, last)?;
        finish(m, client)
    }

    /// engine_destroy(+Engine) is det.
    /// Runs the cleanups that Engine has pending, and frees it.
    fn engine_destroy(m: &mut Machine, name: Term) -> Result<Control> {
        let (id, engine) = named(m, name)?;
        let is_free = engine.client.is_none() && id != m.running_coroutine();
        let task = scheduler(m).task(id);
        let is_over = task.is_quitting && task.engine.as_ref().is_some_and(|it| !it.replies.is_empty());
        if is_free && (is_over || !task.has_begun || task.status == Status::Ended) {
            forget(m, id);
            return Ok(Control::Succeed);
        }
        if is_free && !task.is_quitting {
            task.order = Some(Order::Quit);
            task.engine.iter_mut().for_each(|engine| engine.replies.clear());
        }
        run(m, id, &[name], |m| engine_destroy(m, m.args[0]))
    }

    /// engine_post(+Engine, +Term) is det.
    /// Leaves a copy of Term for Engine to fetch. It must have fetched the one before.
    fn engine_post(m: &mut Machine, name: Term, term: Term) -> Result<bool> {
        let (id, engine) = named(m, name)?;
        if engine.posted.is_some() {
            return Err(Error::permission("post_to", "engine", name));
        } else if scheduler(m).task(id).status == Status::Ended {
            return Err(Error::existence("engine", name));
        }
        let posted = Kept::new(m, term)?;
        named(m, name)?.1.posted = Some(posted);
        Ok(true)
    }

    /// engine_post(+Engine, +Term, -Answer) is semidet.
    /// engine_post/2, and then engine_next/2, with no other thread's call between them.
    fn post_and_next(m: &mut Machine, name: Term, term: Term, answer: Term) -> Result<Control> {
        let thread = scheduler(m).thread();
        let (id, engine) = named(m, name)?;
        if engine.client.is_some() && engine.thread != thread {
            let again = |m: &mut Machine| post_and_next(m, m.args[0], m.args[1], m.args[2]);
            return wait(m, (Event::End(id), None), &[name, term, answer], again);
        }
        engine_post(m, name, term)?;
        engine_next(m, name, answer)
    }

    /// engine_fetch(-Term) is det.
    /// Takes the Term that has been posted to the running engine.
    fn engine_fetch(m: &mut Machine, term: Term) -> Result<bool> {
        let task = scheduler(m).current();
        let Some(posted) = task.engine.as_mut().and_then(|engine| engine.posted.take()) else {
            let missing = vec!["term".into(), "delivery".into(), task.name.atom().into()];
            return Err(Error::formal("existence_error", missing).with_message("engine_post/2 has left none"));
        };
        let found = m.heap.load(&posted.term);
        m.unify(term, found)
    }

    /// is_engine(@Term) is semidet.
    /// Term names an engine that has not been destroyed.
    fn is_engine(m: &mut Machine, term: Term) -> Result<bool> {
        Ok(named(m, term).is_ok())
    }
}

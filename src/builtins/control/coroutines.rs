//! Coroutines, which engines and threads are made of. See `machine/coroutines.rs`.

use crate::machine::{Control, CoroutineId, State};
use crate::term::{AtomMarks, Attributes, Stored, Term, atoms};

/// The term on its way from one coroutine's heap to another's.
#[derive(Default)]
struct Message(Option<Stored>);

impl State for Message {
    fn mark_atoms(&self, marks: &mut AtomMarks) {
        self.0.iter().for_each(|term| term.mark_atoms(marks));
    }
}

builtins! {
    /// '$coroutine_create'(:Goal, -Id) is det.
    /// A copy of Goal starts when Id is first switched to. It must end by switching away.
    #[meta = "0 -"]
    fn coroutine_create(m: &mut Machine, goal: Term, id: Term) -> Result<bool> {
        let goal = m.with_constraints(goal, |heap| heap.store(goal, Attributes::Keep));
        let created = m.create_coroutine(m.context, &goal)?;
        m.unify(id, Term::small(created as i64))
    }

    /// '$coroutine_switch'(+Id, @Message, -Reply) is semidet.
    /// Runs Id, whose own switch gets a copy of Message. Reply comes from whoever switches back.
    fn coroutine_switch(m: &mut Machine, id: i64, message: Term, reply: Term) -> Result<Control> {
        let message = m.with_constraints(message, |heap| heap.store(message, Attributes::Keep));
        m.state::<Message>().0 = Some(message);
        m.then(&[reply], |m| {
            let Some(message) = m.state::<Message>().0.take() else { return Ok(Control::Fail) };
            let message = m.heap.load(&message);
            m.exec.unify(m.exec.args[0], message).map(Control::from)
        });
        m.switch_to(id as CoroutineId)
    }

    /// '$coroutine_self'(-Id) is det.
    fn coroutine_self(m: &mut Machine, id: Term) -> Result<bool> {
        let running = Term::small(m.running_coroutine() as i64);
        m.unify(id, running)
    }

    /// '$coroutine_destroy'(+Id) is semidet.
    fn coroutine_destroy(m: &mut Machine, id: i64) -> Result<bool> {
        Ok(m.destroy_coroutine(id as CoroutineId))
    }

    /// '$coroutine_alarm'(+Id, -Seconds) is semidet.
    /// The first time limit of the parked coroutine Id ends in Seconds.
    fn coroutine_alarm(m: &mut Machine, id: i64, seconds: Term) -> Result<bool> {
        let Some(deadline) = m.next_alarm_of(id as CoroutineId) else { return Ok(false) };
        let left = deadline.saturating_sub(m.env.host.monotonic()).as_secs_f64();
        let left = m.heap.float(left);
        m.unify(seconds, left)
    }

    /// '$coroutine_slice'(+Work) is det.
    /// Has '$coroutine_turn_ended'/0 called once, after about Work inferences. 0 takes that back.
    fn coroutine_slice(m: &mut Machine, work: i64) -> Result<bool> {
        m.end_turn_after((work > 0).then_some(work as u64), |m| {
            let goal = m.heap.atom("$coroutine_turn_ended");
            Ok(m.call_in(atoms::SYSTEM, goal))
        });
        Ok(true)
    }
}

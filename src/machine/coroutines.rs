//! Several executions of one program, which take turns. Engines and threads are made of them.
//!
//! The running one is `Machine::exec`, and the others are *parked*. A built-in switches by parking
//! the one and fetching the other, and then succeeds: that goes on wherever the other had stopped.
//!
//! Invariant: the machine returns to its host only in the coroutine that the host started it in.

use rustc_hash::FxHashMap;

use super::limits::OwnLimits;
use super::stack::frame;
use super::{Control, Execution, Machine, Native, Outcome};
use crate::error::{Error, Result};
use crate::term::{Atom, Heap, Stored, Term, atoms};

/// The first coroutine is 0. No number is used twice.
pub type CoroutineId = u64;

/// What an execution takes before it has done anything.
const EMPTY_BYTES: usize = 16 << 10;

struct Parked {
    exec: Execution,
    limits: OwnLimits,
    bytes: usize,
    spare_bytes: usize,
}

#[derive(Default)]
pub(super) struct Coroutines {
    parked: FxHashMap<CoroutineId, Box<Parked>>,
    running: CoroutineId,
    /// The one in which the host's query runs.
    home: CoroutineId,
    last: CoroutineId,
    /// The memory of all that are parked.
    pub bytes: usize,
    /// The room that their arrays keep from earlier work. The budget does not count it, so it is
    /// kept within a share of that.
    spare_bytes: usize,
}

impl Coroutines {
    pub fn executions(&mut self) -> impl Iterator<Item = &mut Execution> {
        self.parked.values_mut().map(|parked| &mut parked.exec)
    }
}

impl Execution {
    /// The most words that the heap, the stack and the trail need for what they hold now.
    fn needed_room(&self) -> [usize; 3] {
        [self.heap.top() + self.heap.top() / 4, 2 * self.stack.top(), 2 * self.trail.len()]
    }

    fn spare_bytes(&self) -> usize {
        let room = [self.heap.capacity(), self.stack.capacity(), self.trail.capacity()];
        room.iter().zip(self.needed_room()).map(|(room, need)| room.saturating_sub(need) * 8).sum()
    }

    /// Only for a parked execution: it makes room again before its next goal.
    fn release_spare_room(&mut self) {
        let [heap, stack, trail] = self.needed_room();
        self.heap.raw_cells().shrink_to(heap);
        self.stack.resize(stack.min(self.stack.capacity()));
        self.trail.shrink_to(trail);
        self.events.window = 0;
    }

    /// Gives the next execution what only lies in the running one for the sake of speed.
    fn hand_over(&mut self, next: &mut Execution) {
        std::mem::swap(&mut self.heap.atoms, &mut next.heap.atoms);
        std::mem::swap(&mut self.heap.meter, &mut next.heap.meter);
        self.collector.hand_over(&mut next.collector);
        next.heap.max_cells = self.heap.max_cells;
        next.occurs_check = self.occurs_check;
        // Terms with attributes may be copied from one to the other.
        next.has_hooks |= self.has_hooks;
        next.solver_hooks = next.solver_hooks.or(self.solver_hooks);
        next.events.first_attribute = self.events.first_attribute;
    }
}

/// Marking the goals that the scheduler must not interrupt with others, such as cleanups. The mark is
/// a frame whose module is `[]`, so it needs no undoing after failure or an exception.
impl Execution {
    /// As `then`. Until the step runs, the execution is shielded.
    #[inline]
    pub fn then_shielded(&mut self, terms: &[Term], step: Native) {
        let context = std::mem::replace(&mut self.context, atoms::NIL);
        self.then(terms, step);
        self.context = context;
    }

    /// Shields what the running built-in goes on with.
    #[inline]
    pub fn shield(&mut self) {
        self.then_shielded(&[], |_| Ok(Control::Succeed));
    }

    /// It looks at every frame, so ask only when there is a goal to interrupt with.
    pub fn is_shielded(&self) -> bool {
        const CELLS_PER_FRAME: usize = 4;
        let (mut frames, mut looked_at) = (self.stack.frames(self.stack.frame(), self.cp), 0);
        let is_shielded = frames.any(|(at, cp)| {
            looked_at += 1;
            cp == self.fixed.then && self.stack.get(at, frame::MODULE) == atoms::NIL
        });
        self.heap.meter.charge(looked_at * CELLS_PER_FRAME);
        is_shielded
    }

    /// Whether an abort is running cleanups.
    pub fn is_aborting(&self) -> bool {
        self.aborting
    }
}

impl Machine {
    pub fn running_coroutine(&self) -> CoroutineId {
        self.coroutines.running
    }

    /// A parked coroutine that will call the goal. The goal must end by switching away for good.
    pub fn create_coroutine(&mut self, module: Atom, goal: &Stored) -> Result<CoroutineId> {
        let bytes = EMPTY_BYTES + goal.cells().len() * 8;
        self.heap.afford(bytes)?;
        let mut exec = Execution::new(Heap::without_atoms(), self.fixed);
        exec.push_bottom();
        let goal = exec.heap.load(goal);
        exec.start_goal(module, goal, Term::NIL);
        let all = &mut self.coroutines;
        all.last += 1;
        all.bytes += bytes;
        let parked = Parked { exec, limits: OwnLimits::default(), bytes, spare_bytes: 0 };
        all.parked.insert(all.last, Box::new(parked));
        Ok(all.last)
    }

    /// Goes on with another coroutine. This one succeeds when it is switched back to, so push any
    /// step for that moment first. No term of this heap may be used after the call.
    pub fn switch_to(&mut self, id: CoroutineId) -> Result<Control> {
        if id == self.coroutines.running {
            return Ok(Control::Succeed);
        }
        let Some(mut other) = self.coroutines.parked.remove(&id) else {
            return Err(Error::existence("coroutine", id as i64));
        };
        let bytes = EMPTY_BYTES + self.own_bytes();
        self.coroutines.bytes += bytes;
        self.coroutines.bytes -= std::mem::replace(&mut other.bytes, bytes);
        self.exec.hand_over(&mut other.exec);
        std::mem::swap(&mut self.exec, &mut other.exec);
        self.swap_own_limits(&mut other.limits);
        self.coroutines.spare_bytes -= other.spare_bytes;
        other.spare_bytes = if self.coroutines.running == 0 { 0 } else { other.exec.spare_bytes() };
        if self.coroutines.spare_bytes + other.spare_bytes > self.stack_limit() / 2 {
            other.exec.release_spare_room();
            other.spare_bytes = 0;
        }
        self.coroutines.spare_bytes += other.spare_bytes;
        let from = std::mem::replace(&mut self.coroutines.running, id);
        self.coroutines.parked.insert(from, other);
        self.program.states.iter_mut().for_each(|state| state.switched(from, id));
        (self.program.on_switch)(self, from, id);
        self.note_jump();
        self.refresh_budget();
        self.want_attention();
        Ok(Control::Succeed)
    }

    /// As `switch_to`, for a coroutine that the running one is going to wait for. So its long steps
    /// are ended at the time limits of this one too.
    pub fn switch_to_helper(&mut self, id: CoroutineId) -> Result<Control> {
        let deadline = self.next_alarm().into_iter().chain(self.lent_deadline()).min();
        self.coroutines.parked.entry(id).and_modify(|it| it.limits.lent_deadline = deadline);
        self.switch_to(id)
    }

    /// Frees a parked coroutine, without running its cleanups. False if it cannot go.
    pub fn destroy_coroutine(&mut self, id: CoroutineId) -> bool {
        let all = &mut self.coroutines;
        let may_go = id != 0 && id != all.home;
        let Some(parked) = may_go.then(|| all.parked.remove(&id)).flatten() else { return false };
        all.bytes -= parked.bytes;
        all.spare_bytes -= parked.spare_bytes;
        self.program.states.iter_mut().for_each(|state| state.coroutine_ended(id));
        (self.program.on_coroutine_end)(self, id);
        true
    }

    /// The memory that all the parked coroutines take.
    pub fn parked_bytes(&self) -> usize {
        self.coroutines.bytes
    }

    /// The memory that a coroutine takes.
    pub fn coroutine_bytes(&self, id: CoroutineId) -> Option<usize> {
        let own = (id == self.coroutines.running).then(|| EMPTY_BYTES + self.own_bytes());
        own.or_else(|| Some(self.coroutines.parked.get(&id)?.bytes))
    }

    /// Runs code for the host, in the coroutine that is running.
    pub(super) fn run_for_host(&mut self, start: crate::code::Code) -> Outcome {
        let outer = std::mem::replace(&mut self.coroutines.home, self.coroutines.running);
        let outcome = self.run(start);
        self.coroutines.home = outer;
        outcome
    }

    /// Leaves the machine. In a coroutine other than the host's, this is a halt, an abort, or the
    /// end of its goal; all concern the host's query, and are taken there.
    pub(super) fn stop(&mut self, outcome: Outcome) -> Result<Control> {
        let (ended, home) = (self.coroutines.running, self.coroutines.home);
        if ended == home {
            (self.outcome, self.next) = (Some(outcome), self.fixed.stop);
            return Ok(Control::Jump);
        }
        self.switch_to(home)?;
        self.destroy_coroutine(ended);
        match outcome {
            Outcome::Halt(_) => self.stop(outcome),
            Outcome::Abort(ball) => Err(Error::abort(self.heap.load(&ball))),
            Outcome::Exception(ball) => Err(Error::ball(self.heap.load(&ball))),
            Outcome::Answer { .. } | Outcome::Failure => {
                Err(Error::existence("coroutine", ended as i64))
            }
        }
    }

    /// As `stop`, for a query that is to go on from here, in the coroutine that is running now.
    pub(super) fn stop_for_a_while(&mut self) -> Result<Control> {
        let (running, home) = (self.coroutines.running, self.coroutines.home);
        if running != home {
            self.switch_to(home)?;
            self.then(&[Term::small(running as i64)], |m| {
                m.switch_to(m.args[0].small_value() as CoroutineId)
            });
        }
        self.stop(Outcome::Failure)
    }
}

//! The abstract machine: registers, stacks, unification, calls, exceptions and the collector.
//!
//! It knows no particular built-in. A built-in sees the public fields, and the methods of `native`
//! (how to go on), `unify`, `trail`, `clauses` and `text`.
//!
//! Invariant: collection happens only between built-ins. One may keep a `Term` in a local while it
//! runs; whatever outlives the call must be in a frame, a choice point or a global variable.

mod backtrace;
mod bags;
mod builtin;
mod clauses;
mod collect;
mod continuations;
mod coroutines;
mod counting;
mod cut;
mod determinism;
mod dispatch;
mod events;
mod exceptions;
mod execution;
mod fixed;
mod globals;
mod handlers;
mod limits;
mod link;
mod meta;
mod native;
mod query;
mod solver;
mod space;
mod stack;
mod state;
mod switches;
#[cfg(test)]
mod tests;
mod text;
mod tier;
mod trail;
mod undo;
mod unify;

pub use backtrace::Frame;
pub use builtin::{Builtin, MAX_BUILTIN_ARITY};
pub use coroutines::CoroutineId;
pub use counting::{ClauseCounts, Clock, PredicateCounts, Profile};
pub use determinism::Promise;
pub use execution::Execution;
pub use limits::{MemoryCeiling, PollHook, Usage};
pub use native::{Control, Native};
pub use query::{Outcome, QueryId};
pub use solver::{SolverHooks, owner as solver_owner};
pub use state::{State, States};
pub use text::Text;
pub use unify::OccursCheck;

use std::ops::{Deref, DerefMut};

use crate::arith::Evaluator;
use crate::code::Block;
use crate::code::REGISTERS;
use crate::db::{Database, PredId};
use crate::error::Result;
use crate::host::{Host, Interrupt};
use crate::stream::{StreamId, Streams};
use crate::syntax::Operators;
use crate::term::{Heap, Term};
use execution::ChoiceState;
use switches::{Path, Switches};

/// The most arguments a predicate can have.
pub const MAX_PREDICATE_ARITY: usize = 1024;

/// One execution of a program, in an environment.
// The execution comes first, so that handlers reach its registers with short offsets.
#[repr(C)]
pub struct Machine {
    pub exec: Execution,
    crossing: handlers::Crossing,
    /// The argument and temporary registers. None is live while a built-in that returns `Control`
    /// runs, so all executions can share them.
    x: [Term; REGISTERS],
    pub program: Program,
    pub env: Environment,
    coroutines: coroutines::Coroutines,
    tier: tier::Tier,
}

/// What all executions share: the clauses, the code made from them, and the operators.
///
/// The atoms are shared too, but their table lies in the running execution's heap, because reading
/// almost any term needs both.
pub struct Program {
    pub db: Database,
    pub ops: Operators,
    /// What the layers above the machine keep, such as the loader's list of files.
    pub states: States,
    /// Called with `Module:Goal` when a goal has no definition. It loads a library and calls the
    /// goal again, fails, or returns `m.unknown_procedure(..)`.
    pub on_unknown: Native,
    /// Takes over each call of a predicate that is flagged as tabled. It is given the goal.
    pub on_tabled: fn(&mut Machine, PredId, Term) -> Result<Control>,
    /// The same for one that is flagged as wrapped.
    pub on_wrapped: fn(&mut Machine, PredId, Term) -> Result<Control>,
    /// And for a built-in that is.
    pub on_wrapped_builtin: fn(&mut Machine, PredId, Term) -> Result<Control>,
    /// Called with the coroutine that ran before, and the one that runs now.
    pub on_switch: fn(&mut Machine, CoroutineId, CoroutineId),
    pub on_coroutine_end: fn(&mut Machine, CoroutineId),
    /// Calls the recovery goal of the next `catch/3` that catches, which it finds in `m.args`.
    pub on_recovery: Option<Native>,
    /// `undo/1` has been called. Its goals run at the next call, so from now on the built-ins in the
    /// user's clauses are called like any predicate.
    has_undo: bool,
    builtins: Vec<&'static Builtin>,
    call_cache: dispatch::CallCache,
    code: link::CodeStore,
    auxiliaries: link::Auxiliaries,
    switches: Switches,
    resumables: continuations::Resumables,
    /// The tracer or `why/1` is on.
    is_observed: bool,
    counting: counting::Counting,
    /// Owns the code that each execution's `fixed` points into.
    fixed_block: std::rc::Rc<Block>,
}

/// What a program runs in: the operating system, the streams, the flags and the limits.
pub struct Environment {
    pub host: Box<dyn Host>,
    pub streams: Streams,
    pub arith: Evaluator,
    pub interrupt: Interrupt,
    pub poll_hook: Option<PollHook>,
    limits: limits::Limits,
}

/// Built-ins work on the running execution nearly all the time, so `m.heap` and `m.unify(..)` stand
/// for `m.exec.heap` and `m.exec.unify(..)`. The long form is needed to borrow two parts at once.
impl Deref for Machine {
    type Target = Execution;

    #[inline(always)]
    fn deref(&self) -> &Execution {
        &self.exec
    }
}

impl DerefMut for Machine {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Execution {
        &mut self.exec
    }
}

impl Machine {
    /// A machine with no predicates.
    pub fn new(host: Box<dyn Host>) -> Box<Machine> {
        let (fixed, fixed_block) = fixed::FixedCode::new();
        let mut heap = Heap::default();
        let env = Environment {
            streams: Streams::new(&*host, &mut heap.atoms),
            arith: Evaluator::new(&*host),
            host,
            interrupt: Interrupt::default(),
            poll_hook: None,
            limits: limits::Limits::default(),
        };
        let program = Program {
            db: Database::new(handlers::handler_for),
            ops: Operators::new(&mut heap.atoms),
            states: States::default(),
            on_unknown: |m| Err(m.unknown_procedure(m.args[0])),
            on_tabled: Machine::call_clauses,
            on_wrapped: Machine::call_clauses,
            on_wrapped_builtin: Machine::call_clauses,
            on_switch: |_, _, _| {},
            on_coroutine_end: |_, _| {},
            on_recovery: None,
            has_undo: false,
            builtins: Vec::new(),
            call_cache: dispatch::CallCache::default(),
            code: link::CodeStore::default(),
            auxiliaries: link::Auxiliaries::default(),
            switches: Switches::default(),
            resumables: continuations::Resumables::default(),
            is_observed: false,
            counting: counting::Counting::default(),
            fixed_block: fixed_block.into(),
        };
        let exec = Execution::new(heap, fixed);
        // With the place made first, the registers are filled in there and not copied.
        let place = Box::new_uninit();
        let (crossing, coroutines) = Default::default();
        let tier = tier::Tier::new(tier::Mode::default());
        let mut machine = Box::write(
            place,
            Machine { exec, crossing, x: [Term::NIL; REGISTERS], program, env, coroutines, tier },
        );
        machine.push_bottom();
        machine.connect_meter();
        machine.read_switches();
        machine
    }

    fn read_switches(&mut self) {
        match self.env.host.env(switches::VARIABLE).as_deref().map(Switches::parse) {
            None => {}
            Some(Ok(switches)) => {
                self.program.switches = switches;
                self.program.db.indexing = !switches.no_indexes;
                self.tier = tier::Tier::new(switches.native);
                self.collect_always(switches.collect_always);
            }
            Some(Err(word)) => {
                let warning = format!("warning: {} has no switch {word}\n", switches::VARIABLE);
                // There is nobody else to tell if that fails.
                let _ = self.env.streams.write(StreamId::STANDARD_ERROR, &warning);
            }
        }
    }

    /// Has the user's predicates run by the stepper, from their next call on, or no longer.
    pub fn set_observed(&mut self, is_observed: bool) {
        if std::mem::replace(&mut self.program.is_observed, is_observed) != is_observed {
            self.program.db.recompile_all();
        }
    }

    pub fn is_observed(&self) -> bool {
        self.program.is_observed
    }

    /// The flag `last_call_optimisation`.
    pub fn optimises_last_calls(&self) -> bool {
        self.program.switches.optimisations.last_calls
    }

    pub fn set_last_call_optimisation(&mut self, is_on: bool) {
        self.program.switches.optimisations.last_calls = is_on;
        self.program.db.recompile_all();
    }

    /// The program's state of type `T`, made on first use.
    pub fn state<T: State + Default>(&mut self) -> &mut T {
        self.program.states.get()
    }
}

//! The abstract machine: registers, stacks, unification, calls, exceptions and the collector.
//!
//! It knows no particular built-in. A built-in sees the methods of `native` (how to go on),
//! `unify`, `trail`, `clauses` and `text`, and the public fields.
//!
//! Invariant: collection happens only between built-ins. One may keep a `Term` in a local while it
//! runs; whatever outlives it must be in a frame, a choice point or a `State`.

mod backtrace;
mod bags;
mod clauses;
mod collect;
mod continuations;
mod cut;
mod direct_loops;
mod events;
mod exceptions;
mod exec;
mod execution;
mod fixed;
mod globals;
mod lambdas;
mod limits;
mod meta;
mod names;
mod native;
mod prepare;
mod programs;
mod query;
mod solver;
mod stack;
mod state;
mod text;
mod trail;
mod unify;

pub use backtrace::Frame;
pub use execution::Execution;
pub use limits::{PollHook, Usage};
pub use native::{Builtin, Control, MAX_BUILTIN_ARITY, Native};
pub use query::{Outcome, QueryId};
pub use solver::{SolverHooks, owner as solver_owner};
pub use state::{State, States};
pub use text::Text;
pub use unify::OccursCheck;

use std::ops::{Deref, DerefMut};

use crate::arith::Evaluator;
use crate::code::Block;
use crate::compile::REGISTERS;
use crate::db::{Database, PredId};
use crate::error::Result;
use crate::host::{Host, Interrupt};
use crate::stream::Streams;
use crate::syntax::Operators;
use crate::term::{Heap, Term};
use execution::Owned;

/// The most arguments a predicate can have.
pub const MAX_PREDICATE_ARITY: usize = 1024;

/// One execution of a program, in an environment.
// The execution comes first, so that handlers reach its registers with short offsets.
#[repr(C)]
pub struct Machine {
    pub exec: Execution,
    /// The argument and temporary registers. None is live while a built-in that returns `Control`
    /// runs, so all executions can share them.
    x: [Term; REGISTERS],
    pub program: Program,
    pub env: Environment,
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
    builtins: Vec<&'static Builtin>,
    call_cache: meta::CallCache,
    programs: programs::Programs,
    lambdas: lambdas::Lambdas,
    direct_loops: direct_loops::DirectLoops,
    resumables: continuations::Resumables,
    /// Calls of the user's predicates go to `'$step_call'/1`.
    stepping: bool,
    /// Owns the code that each execution's `fixed` points into.
    _fixed_block: Block,
}

/// What a program runs in: the operating system, the streams, the flags and the limits.
pub struct Environment {
    pub host: Box<dyn Host>,
    pub streams: Streams,
    pub arith: Evaluator,
    pub interrupt: Interrupt,
    pub poll_hook: Option<PollHook>,
    limits: limits::Limits,
    run_counts: Option<exec::RunCounts>,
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
            run_counts: None,
        };
        let program = Program {
            db: Database::new(exec::handler_for(&[crate::code::Opcode::Prepare])),
            ops: Operators::new(&mut heap.atoms),
            states: States::default(),
            on_unknown: |m| Err(m.unknown_procedure(m.args[0])),
            on_tabled: Machine::call_clauses,
            builtins: Vec::new(),
            call_cache: meta::CallCache::default(),
            programs: programs::Programs::default(),
            lambdas: lambdas::Lambdas::default(),
            direct_loops: direct_loops::DirectLoops::default(),
            resumables: continuations::Resumables::default(),
            stepping: false,
            _fixed_block: fixed_block,
        };
        let exec = Execution::new(heap, fixed);
        let mut machine = Box::new(Machine { exec, x: [Term::NIL; REGISTERS], program, env });
        machine.push_bottom();
        if cfg!(debug_assertions)
            && machine.env.host.env("HORNBILL_COLLECT").as_deref() == Some("always")
        {
            machine.collect_always(true);
        }
        machine
    }

    /// The program's state of type `T`, made on first use.
    pub fn state<T: State + Default>(&mut self) -> &mut T {
        self.program.states.get()
    }
}

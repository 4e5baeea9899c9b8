//! One thread of control: its registers, its stack, its trail and its heap.

use std::any::Any;

use super::collect::Collector;
use super::events::Events;
use super::fixed::FixedCode;
use super::stack::{ChoiceRef, Continuation, FrameRef, Stack};
use super::{Frame, MAX_BUILTIN_ARITY, OccursCheck, Outcome, SolverHooks, bags, clauses};
use crate::code::{Code, Entry};
use crate::db::Cursor;
use crate::term::{Atom, Heap, Stored, Term, atoms};

// The hot fields come first, so that handlers reach them with short offsets.
#[repr(C)]
pub struct Execution {
    /// Where to go when the current goal succeeds.
    pub(super) cp: Continuation,
    /// In bytes. Cells below it are older than the latest choice point, so binding them is trailed.
    pub(super) boundary: u64,
    /// In bytes: the higher of `frozen` and the end of the collector's old generation. Backtracking
    /// to a heap top below it takes a slow path, so one comparison guards both.
    pub(super) floor: u64,
    /// In bytes. Cells below it outlast backtracking, because `nb_setval/2` or a relative has
    /// stored a pointer to them.
    pub(super) frozen: u64,
    pub(super) stack: Stack,
    pub(super) trail: Vec<u64>,
    pub heap: Heap,
    /// The running built-in's arguments.
    pub args: [Term; MAX_BUILTIN_ARITY],
    /// The module the running built-in was called from.
    pub context: Atom,

    pub fd: crate::fd::Solver,
    /// Set once a variable has been constrained.
    pub solver_hooks: Option<SolverHooks>,
    /// Prolog code has set an attribute, so binding a constrained variable may wake a goal.
    pub has_hooks: bool,
    /// The user's clauses that were running when the latest error was raised, innermost first.
    pub backtrace: Vec<Frame>,
    /// The error that `backtrace` belongs to.
    pub backtrace_ball: Option<Stored>,

    /// The goal that `Control::Call` calls.
    pub(super) goal: Term,
    /// Where `Control::Jump` goes.
    pub(super) next: Code,
    /// The predicate that the `Enter` instruction calls.
    pub(super) callee: *const Entry,
    /// What a cut removes in a clause that was picked from a clause list.
    pub(super) cut_barrier: Term,
    /// The latest last call from a user's clause into a library: its place and continuation. Such a
    /// call leaves no frame, so a backtrace could not name the clause otherwise.
    pub(super) last_user_call: (Code, Code),
    /// The instruction that is raising an error.
    pub(super) raised_at: Code,
    /// The frame that the running step was pushed as.
    pub(super) step_frame: FrameRef,
    /// The choice points that have cleanups, oldest first.
    pub(super) cleanups: Vec<ChoiceRef>,
    pub(super) occurs_check: OccursCheck,
    /// Runs of argument cells that `unify` has still to match.
    pub(super) unify_pending: Vec<(usize, usize, usize)>,
    /// The state of each choice point that has one, oldest first. An entry whose choice
    /// point was cut is dropped when a later one needs its place.
    pub(super) choice_states: Vec<(ChoiceRef, ChoiceState)>,
    /// The state handed to the retry that is running.
    pub(super) retry_state: Option<ChoiceState>,
    /// The trail's length after its latest mark of the solver.
    pub(super) solver_entry: usize,
    /// The least size of the solver since it was last looked at for garbage.
    pub(super) solver_bytes: usize,
    /// The choice point that a reclamation of the solver waits to be the latest, and for how long.
    pub(super) solver_wait: Option<(super::stack::ChoiceRef, u32)>,
    pub(super) events: Events,
    pub(super) collector: Collector,
    pub(super) bags: bags::Bags,
    pub(super) undo: super::undo::Undo,
    pub(super) globals: super::globals::Globals,
    /// An abort is running cleanups.
    pub(super) aborting: bool,
    pub(super) outcome: Option<Outcome>,
    pub(super) fixed: FixedCode,
    /// Counts the assignments that backtracking does not undo, such as those of `nb_setarg/3`.
    pub permanent_assignments: usize,
}

/// What a choice point holds that does not fit on the stack.
pub(super) enum ChoiceState {
    Clauses(Cursor, clauses::Visit),
    Call(Cursor, clauses::ListCall),
    Other(Box<dyn Any>),
}

impl Execution {
    pub(super) fn new(heap: Heap, fixed: FixedCode) -> Execution {
        Execution {
            cp: fixed.abandoned,
            boundary: 0,
            floor: 0,
            frozen: 0,
            stack: Stack::new(),
            trail: Vec::new(),
            heap,
            args: [Term::NIL; MAX_BUILTIN_ARITY],
            context: atoms::USER,
            fd: crate::fd::Solver::default(),
            solver_hooks: None,
            has_hooks: false,
            backtrace: Vec::new(),
            backtrace_ball: None,
            goal: Term::NIL,
            next: Code::NONE,
            callee: std::ptr::null(),
            cut_barrier: Term::NIL,
            last_user_call: (Code::NONE, Code::NONE),
            raised_at: Code::NONE,
            step_frame: FrameRef::default(),
            cleanups: Vec::new(),
            occurs_check: OccursCheck::Off,
            unify_pending: Vec::new(),
            choice_states: Vec::new(),
            retry_state: None,
            solver_entry: 0,
            solver_bytes: 0,
            solver_wait: None,
            events: Events::default(),
            collector: Collector::default(),
            bags: bags::Bags::default(),
            undo: Default::default(),
            globals: Default::default(),
            aborting: false,
            outcome: None,
            fixed,
            permanent_assignments: 0,
        }
    }
}

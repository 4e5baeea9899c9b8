//! Calling a predicate from outside compiled code: by a name that is known only at run time, or
//! through an entry that has no code yet.

use super::link::Route;
use super::{Builtin, Control, MAX_PREDICATE_ARITY, Machine, Program};
use crate::code::{Entry, EntryKind};
use crate::db::PredId;
use crate::error::{Error, Part, Result};
use crate::term::{Atom, Functor, Term, atoms};

const CACHED_CALLS: usize = 256;

/// What calling a name in a module comes to.
#[derive(Clone, Copy)]
struct CachedCall {
    module: Atom,
    functor: Functor,
    epoch: u64,
    entry: *const Entry,
    builtin: Option<&'static Builtin>,
    /// A bit for each argument that gets the caller's module.
    qualified: u64,
}

pub(super) struct CallCache(Box<[CachedCall; CACHED_CALLS]>);

impl Default for CallCache {
    fn default() -> CallCache {
        let (module, functor, entry) = (atoms::NIL, Functor::PAIR, std::ptr::null());
        let none =
            CachedCall { module, functor, epoch: u64::MAX, entry, builtin: None, qualified: 0 };
        CallCache(Box::write(Box::new_uninit(), [none; CACHED_CALLS]))
    }
}

#[inline(always)]
fn cache_slot(module: Atom, functor: Functor) -> usize {
    (functor.name().slot() * 5 + functor.arity() + module.slot() * 17) % CACHED_CALLS
}

impl Machine {
    /// The existence error for `Module:Goal`.
    pub fn unknown_procedure(&self, goal: Term) -> Error {
        let (module, goal) = self.heap.strip_module(atoms::USER, goal);
        if crate::dict::Dict::of(&self.heap, goal).is_some() {
            return Error::type_error("callable", goal);
        }
        let indicator = self.heap.functor(goal).map_or(goal.into(), Part::from);
        let indicator = if module == atoms::USER { indicator } else { indicator.in_module(module) };
        Error::existence("procedure", indicator.clone()).with_culprit(indicator)
    }

    /// The goal whose arguments are in the registers.
    pub(super) fn goal_in_registers(&mut self, predicate: PredId) -> Term {
        match self.program.db[predicate].functor {
            functor if functor.arity() == 0 => functor.name().into(),
            functor => self.exec.heap.structure(functor.name(), &self.x[..functor.arity()]),
        }
    }

    /// Has the linker give an entry its code, and goes where it says.
    pub(super) fn enter_unprepared(&mut self, id: PredId, kind: EntryKind) -> Result<Control> {
        let route = self.linker().prepare(id, kind);
        if let Route::Code = route {
            self.next = self.program.db.entry(id, kind).by_tag[self.x[0].tag() as usize].get();
            self.note_new_code(self.next);
            return Ok(Control::Jump);
        }
        match route {
            Route::Profiled => return self.call_profiled(id),
            Route::Covered => return self.call_covered(id),
            _ => {}
        }
        let (module, goal) = (self.program.db[id].module, self.goal_in_registers(id));
        if let Route::Tabled = route {
            return (self.program.on_tabled)(self, id, goal);
        }
        if let Route::Wrapped = route {
            let Program { on_wrapped, on_wrapped_builtin, .. } = self.program;
            let is_builtin = self.program.db[id].builtin.is_some();
            return (if is_builtin { on_wrapped_builtin } else { on_wrapped })(self, id, goal);
        }
        if let Route::Stepped = route {
            let goal = self.heap.structure(atoms::COLON, &[module.into(), goal]);
            let step = self.heap.make("$step_call", &[goal]);
            return Ok(self.call_in(atoms::SYSTEM, step));
        }
        self.call_unknown(module, goal)
    }

    #[cold]
    fn call_unknown(&mut self, module: Atom, goal: Term) -> Result<Control> {
        let goal = self.heap.structure(atoms::COLON, &[module.into(), goal]);
        (self.args[0], self.context) = (goal, module);
        (self.program.on_unknown)(self)
    }

    /// Goes on with the clauses of `goal`'s predicate, even if it is tabled.
    pub fn call_clauses(&mut self, predicate: PredId, goal: Term) -> Result<Control> {
        self.x
            .iter_mut()
            .zip(self.exec.heap.args(goal))
            .for_each(|(register, &arg)| *register = arg);
        let entry = std::ptr::from_ref(self.program.db.entry(predicate, EntryKind::Clauses));
        Ok(self.enter(entry))
    }

    /// Goes on with a goal that is no control construct. Its name is looked up in `module`, and it
    /// is told that the caller is `context`.
    pub fn call_for(&mut self, module: Atom, goal: Term, context: Atom) -> Result<Control> {
        let functor = self.heap.functor(goal).ok_or_else(|| Error::expected("callable", goal))?;
        self.context = module;
        let Some(call) = self.look_up(functor)? else { return self.call_unknown(module, goal) };
        self.context = context;
        self.start(call, goal)
    }

    #[inline]
    pub(super) fn call_predicate(&mut self, functor: Functor, goal: Term) -> Result<Control> {
        match self.look_up(functor)? {
            Some(call) => self.start(call, goal),
            None => self.call_unknown(self.context, goal),
        }
    }

    #[inline(always)]
    fn start(&mut self, call: CachedCall, goal: Term) -> Result<Control> {
        let args = &self.exec.heap.cells().0[self.exec.heap.cells().places(goal)];
        let Some(builtin) = call.builtin else {
            self.x.iter_mut().zip(args).for_each(|(register, &arg)| *register = arg);
            return Ok(self.qualify_and_enter(call));
        };
        self.exec.args.iter_mut().zip(args).for_each(|(place, &arg)| *place = arg);
        self.run_builtin(builtin)
    }

    #[inline(always)]
    fn qualify_and_enter(&mut self, call: CachedCall) -> Control {
        let mut qualified = call.qualified;
        while qualified != 0 {
            let position = qualified.trailing_zeros() as usize;
            self.x[position] = self.exec.qualified(self.x[position]);
            qualified &= qualified - 1;
        }
        self.enter(call.entry)
    }

    /// Calls an entry. The arguments are in registers.
    #[inline(always)]
    pub(super) fn enter(&mut self, entry: *const Entry) -> Control {
        self.callee = entry;
        self.next = if self.heap.meter.fuel.get() > 0 && !self.has_pending_events() {
            *self.heap.meter.fuel.get_mut() -= 1;
            self.callee_code()
        } else {
            self.fixed.enter
        };
        Control::Jump
    }

    #[inline(always)]
    fn cached(&self, module: Atom, functor: Functor) -> Option<&CachedCall> {
        let call = &self.program.call_cache.0[cache_slot(module, functor)];
        (call.functor == functor && call.module == module && call.epoch == self.program.db.epoch())
            .then_some(call)
    }

    /// The entry for a name, if it is at hand and takes its arguments as they are.
    #[inline(always)]
    pub(super) fn plain_entry(&self, module: Atom, functor: Functor) -> Option<*const Entry> {
        self.cached(module, functor).filter(|call| call.qualified == 0).map(|call| call.entry)
    }

    /// As `call`, but quicker for a goal whose predicate was called lately.
    #[inline(always)]
    pub fn call_quickly(&mut self, goal: Term) -> Control {
        let (module, plain) = self.heap.strip_module(self.context, goal);
        let functor = self.heap.functor(plain).filter(|it| !it.is_control());
        let known = functor.and_then(|functor| self.cached(module, functor));
        let Some(&call) = known.filter(|call| call.builtin.is_none()) else {
            return self.call(goal);
        };
        self.context = module;
        let args = self.exec.heap.args(plain);
        self.x.iter_mut().zip(args).for_each(|(register, &arg)| *register = arg);
        self.qualify_and_enter(call)
    }

    /// None for a name that the module has no record of. Making one would keep the name for good.
    #[inline(always)]
    fn look_up(&mut self, functor: Functor) -> Result<Option<CachedCall>> {
        match self.cached(self.context, functor) {
            Some(&call) => Ok(Some(call)),
            None => self.cache_call(functor),
        }
    }

    #[cold]
    fn cache_call(&mut self, functor: Functor) -> Result<Option<CachedCall>> {
        if functor.arity() > MAX_PREDICATE_ARITY {
            return Err(Error::representation("max_procedure_arity"));
        }
        let module = self.context;
        let db = &self.program.db;
        let Some(id) = db.resolve(module, functor).or_else(|| db.local(module, functor)) else {
            return Ok(None);
        };
        let predicate = &self.program.db[id];
        let builtin = self.program.builtin(id).filter(|_| !predicate.flags.wrapped);
        let qualified = predicate.module_arguments().filter(|&n| n < 64).map(|n| 1 << n).sum();
        let call = CachedCall {
            module,
            functor,
            epoch: self.program.db.epoch(),
            entry: self.program.db.entry(id, EntryKind::Main),
            builtin,
            qualified,
        };
        self.program.call_cache.0[cache_slot(module, functor)] = call;
        Ok(Some(call))
    }

    /// `call/N`: the closure is in the first register, and `extra` arguments follow it.
    #[inline]
    pub(super) fn apply(&mut self, extra: usize) -> Result<Control> {
        let (module, closure) = self.heap.strip_module(self.context, self.x[0]);
        self.context = module;
        if extra == 0 {
            return self.call_now(closure);
        }
        let Some(own) = self.heap.functor(closure).filter(|_| closure.is_callable()) else {
            return Err(Error::expected("callable", closure));
        };
        let given = own.arity();
        if own == Functor::COLON {
            return Err(Error::expected("module", self.heap.arg(closure, 0)));
        }
        let call =
            self.look_up(Functor::new(own.name(), (given + extra).min(MAX_PREDICATE_ARITY + 1)))?;
        let Some(call) = call else {
            self.heap.meter.charge(given);
            let args = [self.heap.args(closure), &self.x[1..=extra]].concat();
            let goal = self.heap.structure(own.name(), &args);
            return self.call_unknown(module, goal);
        };
        if given == 0 {
            (0..extra).for_each(|n| self.x[n] = self.x[n + 1]);
        } else {
            (0..extra).rev().for_each(|n| self.x[given + n] = self.x[n + 1]);
            self.x
                .iter_mut()
                .zip(self.exec.heap.args(closure))
                .for_each(|(register, &arg)| *register = arg);
        }
        Ok(self.qualify_and_enter(call))
    }

    /// Goes on by calling `closure` with more arguments.
    pub fn call_with(&mut self, closure: Term, extra: &[Term]) -> Result<Control> {
        if extra.len() > MAX_PREDICATE_ARITY {
            return Err(Error::representation("max_procedure_arity"));
        }
        if extra.is_empty() {
            return Ok(self.call(closure));
        }
        self.x[0] = closure;
        self.x[1..=extra.len()].copy_from_slice(extra);
        self.apply(extra.len())
    }
}

//! Calling a goal that is a term. Control constructs are followed with frames and choice points of
//! the kind built-ins push, so nothing is compiled.

use super::cut::marked_bytes;
use super::stack::choice;
use super::{Builtin, Control, MAX_PREDICATE_ARITY, Machine};
use crate::code::{Code, Entry};
use crate::db::checked_body;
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
        CallCache(Box::new([none; CACHED_CALLS]))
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
        let indicator = self.heap.functor(goal).map_or(goal.into(), Part::from);
        let indicator = if module == atoms::USER { indicator } else { indicator.in_module(module) };
        Error::existence("procedure", indicator.clone()).with_culprit(indicator)
    }

    /// Follows a built-in's result to the code that runs next.
    #[inline(always)]
    pub(super) fn settle(&mut self, step: Result<Control>) -> Code {
        match step {
            Ok(Control::Fail) => self.fixed.fail,
            Ok(Control::Succeed) if !self.is_attention_due() => self.cp,
            Ok(Control::Jump) => self.next,
            step => self.settle_slowly(step),
        }
    }

    #[inline(never)]
    fn settle_slowly(&mut self, mut step: Result<Control>) -> Code {
        loop {
            step = match step {
                Ok(Control::Fail) => return self.fixed.fail,
                Ok(Control::Jump) => return self.next,
                Ok(Control::Succeed) if !self.is_attention_due() => return self.cp,
                Ok(Control::Succeed) => match self.handle_pending_events() {
                    Ok(()) => return self.cp,
                    Err(error) => Err(error),
                },
                Ok(Control::Call) => {
                    self.burn_fuel();
                    if self.is_attention_due() {
                        self.exec.then(&[self.exec.goal], |m| m.call_now(m.exec.args[0]));
                        Ok(Control::Succeed)
                    } else {
                        self.call_now(self.goal)
                    }
                }
                Err(error) => self.throw(error),
            };
        }
    }

    #[inline]
    fn call_now(&mut self, goal: Term) -> Result<Control> {
        let (module, mut goal) = self.heap.strip_module(self.context, goal);
        self.context = module;
        if self.heap.functor(goal).is_some_and(Functor::is_control) {
            goal = checked_body(&mut self.heap, goal)?;
        }
        self.solve(goal, self.mark())
    }

    /// A step whose terms are a checked goal and the mark for its cuts.
    pub(super) fn solve_step(&mut self) -> Result<Control> {
        self.solve(self.args[0], self.args[1])
    }

    fn solve(&mut self, mut goal: Term, mut barrier: Term) -> Result<Control> {
        loop {
            goal = self.heap.deref(goal);
            let Some(functor) = self.heap.functor(goal).filter(|_| goal != Term::NIL) else {
                return Err(Error::expected("callable", goal));
            };
            let part = |m: &Machine, n: usize| m.heap[goal.index() + 1 + n];
            goal = match functor {
                Functor::COMMA => {
                    self.exec.then(&[part(self, 1), barrier], Machine::solve_step);
                    part(self, 0)
                }
                Functor::OR | Functor::BAR => {
                    let (before, left) = (self.mark(), self.heap.deref(part(self, 0)));
                    self.exec.retry(&[part(self, 1), barrier], Machine::solve_step);
                    self.enter_condition(left, before, &mut barrier, true).unwrap_or(left)
                }
                Functor::IF | Functor::SOFT_IF => {
                    self.enter_condition(goal, self.mark(), &mut barrier, false).unwrap_or(goal)
                }
                Functor::NOT => {
                    let before = self.mark();
                    self.retry(&[], |_| Ok(Control::Succeed));
                    self.then(&[atoms::FAIL.into(), before, before], Machine::commit_step);
                    barrier = self.mark();
                    part(self, 0)
                }
                Functor::COLON => {
                    let (module, inner) = self.heap.strip_module(self.context, goal);
                    if self.heap.functor(inner) == Some(Functor::COLON) {
                        return Err(Error::expected("module", self.heap.arg(inner, 0)));
                    }
                    self.context = module;
                    checked_body(&mut self.heap, inner)?
                }
                _ if goal == Term::TRUE => return Ok(Control::Succeed),
                _ if goal == atoms::CUT.into() => {
                    self.cut(barrier);
                    return Ok(Control::Succeed);
                }
                _ => return self.call_predicate(functor, goal),
            };
        }
    }

    /// For `If -> Then` or `If *-> Then`, arranges for `Then` and gives `If`.
    fn enter_condition(
        &mut self,
        goal: Term,
        before: Term,
        barrier: &mut Term,
        has_else: bool,
    ) -> Option<Term> {
        let (functor, &[condition, then]) = self.heap.compound(goal)? else { return None };
        match functor {
            Functor::IF => self.then(&[then, *barrier, before], Machine::commit_step),
            Functor::SOFT_IF if has_else => {
                self.exec.then(&[then, *barrier, self.exec.mark()], |m| {
                    let at = marked_bytes(m.args[2]) / 8;
                    // In a resumed continuation the mark is not this construct's own.
                    if [m.fixed.retry, m.fixed.discard]
                        .contains(&m.stack.code(at, choice::ALTERNATIVE))
                        && m.stack.follow(at, choice::FRAME) == m.stack.frame()
                    {
                        m.soft_cut(at);
                    }
                    m.solve_step()
                })
            }
            Functor::SOFT_IF => self.then(&[then, *barrier], Machine::solve_step),
            _ => return None,
        }
        *barrier = self.mark();
        Some(condition)
    }

    fn commit_step(&mut self) -> Result<Control> {
        self.exec.cut(self.exec.args[2]);
        if self.events.due.is_empty() {
            return self.solve_step();
        }
        self.exec.then(&[self.exec.args[0], self.exec.args[1]], Machine::solve_step);
        Ok(Control::Succeed)
    }

    #[inline]
    fn call_predicate(&mut self, functor: Functor, goal: Term) -> Result<Control> {
        let call = self.look_up(functor)?;
        let args = &self.exec.heap.cells().0[self.exec.heap.cells().places(goal)];
        let Some(builtin) = call.builtin else {
            self.x.iter_mut().zip(args).for_each(|(register, &arg)| *register = arg);
            return Ok(self.enter(call));
        };
        self.exec.args.iter_mut().zip(args).for_each(|(place, &arg)| *place = arg);
        self.run_builtin(builtin)
    }

    #[inline]
    pub(super) fn run_builtin(&mut self, builtin: &Builtin) -> Result<Control> {
        (builtin.run)(self).map_err(|error| builtin.blame(error))
    }

    #[inline(always)]
    fn enter(&mut self, call: CachedCall) -> Control {
        let mut qualified = call.qualified;
        while qualified != 0 {
            let position = qualified.trailing_zeros() as usize;
            self.x[position] = self.exec.qualified(self.x[position]);
            qualified &= qualified - 1;
        }
        self.callee = call.entry;
        self.next = if self.fuel > 0 && !self.is_attention_due() {
            self.fuel -= 1;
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

    #[inline(always)]
    fn look_up(&mut self, functor: Functor) -> Result<CachedCall> {
        self.cached(self.context, functor).copied().map_or_else(|| self.cache_call(functor), Ok)
    }

    #[cold]
    fn cache_call(&mut self, functor: Functor) -> Result<CachedCall> {
        if functor.arity() > MAX_PREDICATE_ARITY {
            return Err(Error::representation("max_procedure_arity"));
        }
        let module = self.context;
        let id = self
            .program
            .db
            .resolve(module, functor)
            .unwrap_or_else(|| self.program.db.declare(module, functor));
        let predicate = &self.program.db[id];
        let builtin = predicate.builtin.map(|position| self.program.builtins[position as usize]);
        let qualified = predicate.module_arguments().filter(|&n| n < 64).map(|n| 1 << n).sum();
        let call = CachedCall {
            module,
            functor,
            epoch: self.program.db.epoch(),
            entry: self.program.db.entry(id),
            builtin,
            qualified,
        };
        self.program.call_cache.0[cache_slot(module, functor)] = call;
        Ok(call)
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
        if given == 0 {
            (0..extra).for_each(|n| self.x[n] = self.x[n + 1]);
        } else {
            (0..extra).rev().for_each(|n| self.x[given + n] = self.x[n + 1]);
            self.x
                .iter_mut()
                .zip(self.exec.heap.args(closure))
                .for_each(|(register, &arg)| *register = arg);
        }
        Ok(self.enter(call))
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

//! Instructions that call and return.

use super::{Flow, Registers, after};
use crate::code::{Address, Code, Entry, In};
use crate::db::PredId;
use crate::error::Error;
use crate::machine::stack::{Continuation, frame};
use crate::machine::{Builtin, Control, MAX_PREDICATE_ARITY, Machine, Promise};
use crate::term::{Functor, Tag};

#[inline(always)]
fn entry<'a>(entry: *const Entry) -> &'a Entry {
    // SAFETY: entries live as long as the machine.
    unsafe { &*entry }
}

#[inline(always)]
fn builtin(address: Address) -> &'static Builtin {
    // SAFETY: built-ins are static.
    unsafe { &*address.pointer() }
}

#[inline(always)]
pub(super) fn distance(high: *mut u64, low: *mut u64) -> u64 {
    (high.addr() - low.addr()) as u64
}

/// Runs the instruction again on a larger stack.
pub(super) const GROW: Flow = Flow::SlowPath(|m, here| {
    m.exec.stack.resize(2 * m.exec.stack.top());
    here
});

impl Machine {
    /// Where a call of `callee` goes with the present first argument.
    #[inline(always)]
    pub(in crate::machine) fn callee_code(&self) -> Code {
        entry(self.callee).by_tag[self.x[0].tag() as usize].get()
    }

    #[cold]
    pub(super) fn raise(&mut self, here: Code, error: Error) -> Code {
        self.raised_at = here;
        self.follow(Err(error))
    }
}

impl Registers<'_> {
    #[inline(always)]
    pub(super) fn first_clause(&mut self, callee: *const Entry) -> Flow {
        Flow::Goto(entry(callee).by_tag[(self.register(0).bits() & 7) as usize].get())
    }

    #[inline(always)]
    fn call(&mut self, callee: *const Entry) -> Flow {
        *self.m.heap.meter.fuel.get_mut() -= 1;
        if self.m.heap.meter.fuel.get() < 0 || self.h > self.m.heap.meter.limit.get() {
            self.m.callee = callee;
            return Flow::SlowPath(|m, _| m.suspend_call(entry(m.callee).arity as usize));
        }
        self.first_clause(callee)
    }

    /// The usual `call/N`: arranges the arguments for a closure of a predicate that was called
    /// lately, and gives its entry. Otherwise it changes nothing.
    #[inline(always)]
    fn spread_closure(&mut self, extra: usize) -> Option<*const Entry> {
        const HEADER: i32 = -(Tag::Struct as i32);
        let (mut closure, mut module) = (self.value(In(0)), self.m.context);
        if closure.is(Tag::Struct) && self.cell(closure, HEADER) == Functor::COLON.header() {
            module = self.cell(closure, HEADER + 8).as_atom()?;
            closure = self.deref(self.cell(closure, HEADER + 16));
        }
        let own = match closure.is(Tag::Struct) {
            true => Functor::from_header(self.cell(closure, HEADER)),
            false => Functor::new(closure.as_atom()?, 0),
        };
        let given = own.arity();
        if extra == 0 || given > MAX_PREDICATE_ARITY || own == Functor::COLON {
            return None;
        }
        let callee = self.m.plain_entry(module, Functor::new(own.name(), given + extra))?;
        self.m.context = module;
        if given == 0 {
            (0..extra).for_each(|n| *self.register(n) = self.register_alone(n + 1));
        } else {
            (0..extra).rev().for_each(|n| *self.register(given + n) = self.register_alone(n + 1));
            for n in 0..given {
                let arg = self.cell(closure, HEADER + 8 * (n as i32 + 1));
                // SAFETY: the pointer comes from a reference. Volatile keeps the short loop a loop.
                unsafe { std::ptr::write_volatile(self.register(n), arg) };
            }
        }
        Some(callee)
    }
}

semantics! {
    Allocate(op, r) {
        let top = r.e.max(r.stack().b);
        if top > r.stack().end {
            return GROW;
        }
        let at = top.wrapping_byte_add(op.bytes as usize);
        *r.field(at, frame::PARENT) = distance(at, r.e);
        *r.field(at, frame::CP) = r.m.cp.code().word();
        r.e = at;
    }
    Deallocate(_, r) {
        r.m.cp = r.continuation(r.e, frame::CP);
        r.e = r.e.wrapping_byte_sub(*r.field(r.e, frame::PARENT) as usize);
    }
    Call(op, r) {
        r.m.cp = Continuation::after(&op.site);
        return r.call(op.entry.pointer());
    }
    Execute(op, r) {
        return r.call(op.entry.pointer());
    }
    Proceed(_, r) {
        if r.h > r.m.heap.meter.limit.get() {
            slow!(|m, _, _| m.follow(Ok(Control::Succeed)));
        }
        return Flow::Goto(r.m.cp.code());
    }
    Jump(op, _r) {
        goto!(op.to);
    }
    SetArgument(op, r) {
        r.m.args[op.position as usize % crate::machine::MAX_BUILTIN_ARITY] = r.get(op.from);
    }
    RunBuiltin(op, r) {
        r.m.context = op.module;
        return slow_path!(|m, op, here| {
            match m.run_builtin(builtin(op.builtin)) {
                Ok(Control::Fail) => op.fail.code(),
                Ok(_) if m.has_pending_events() => m.suspend(Continuation::after(&op.site)),
                Ok(_) => after::<Self>(here),
                Err(error) => m.raise(here, error),
            }
        });
    }
    CallInstead(_, _r) {
        slow!(|m, op, _| {
            let callee = entry(op.entry.pointer());
            m.save_registers(Continuation::after(&op.site));
            (0..callee.arity as usize).for_each(|n| m.x[n] = m.args[n]);
            let step = m.enter(callee);
            m.follow(Ok(step))
        });
    }
    Assume(_, _r) {}
    ExpectDet(_, _r) {
        slow!(|m, op, next| {
            m.expect_det(Promise::Property(PredId(op.predicate)));
            next
        });
    }
    RenewDet(_, _r) {
        slow!(|m, op, next| {
            let (mut at, mut cp) = (m.stack.frame(), m.cp);
            if Continuation::after(&op.site).site().frame.is_some() {
                (at, cp) = (m.stack.get(at, frame::PARENT), m.stack.get(at, frame::CP));
            }
            let promise = Promise::Guard(m.x[op.owner.0 as usize]);
            if m.renew_det(promise, at, cp) { next } else { op.unsure.code() }
        });
    }
    SetContext(op, r) {
        r.m.context = op.module;
    }
    NoteCall(_, r) {
        r.m.last_user_call = (r.p, r.m.cp.code());
    }
    Reserve(_, r) {
        if r.h > r.m.heap.meter.limit.get() {
            slow!(|m, _, next| {
                m.restore_slack();
                next
            });
        }
    }
    Wake(_, r) {
        if r.h > r.m.heap.meter.limit.get() {
            slow!(|m, op, _| m.suspend(Continuation::after(&op.site)));
        }
    }

    Prepare(_, _r) {
        slow!(|m, op, _| {
            let entry = entry(op.entry.pointer());
            let step = m.enter_unprepared(PredId(entry.predicate), entry.kind);
            m.restore_slack();
            m.follow(step)
        });
    }
    RunNative(_, _r) {
        slow!(|m, op, _| {
            let builtin = builtin(op.builtin);
            (0..builtin.arity).for_each(|n| m.args[n] = m.x[n]);
            let step = m.run_builtin(builtin);
            m.follow(step)
        });
    }
    Apply(op, r) {
        if let Some(callee) = r.spread_closure(op.extra.into()) {
            return r.call(callee);
        }
        slow!(|m, op, _| {
            let step = m.apply(op.extra.into());
            m.follow(step)
        });
    }
    Enter(_, r) {
        return r.call(r.m.callee);
    }
    RunStep(_, _r) {
        slow!(|m, _, _| {
            let step = m.run_step();
            m.follow(step)
        });
    }
    RetryStep(_, _r) {
        slow!(|m, _, _| {
            let step = m.retry_step();
            m.follow(step)
        });
    }
    Resume(_, _r) {
        slow!(|m, _, _| m.resume());
    }
    ResumeCall(_, _r) {
        slow!(|m, _, _| {
            m.resume_call();
            m.callee_code()
        });
    }
    Stop(_, _r) {
        return Flow::Stop;
    }
}

impl Machine {
    /// In a poll, the predicate whose call was suspended for it.
    pub fn entering(&self) -> Option<PredId> {
        let callee = || entry(self.stack.get(self.stack.frame(), frame::CALLEE));
        (self.cp == self.fixed.resume_call).then(|| PredId(callee().predicate))
    }
}

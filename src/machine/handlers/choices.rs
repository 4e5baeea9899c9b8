//! Instructions that push choice points, backtrack and cut.

use super::calls::{GROW, distance};
use super::{Flow, Registers};
use crate::code::{Code, Label};
use crate::machine::stack::{ChoiceRef, Continuation, Record, choice};
use crate::term::{Tag, Term};

impl Registers<'_> {
    /// Pushes a choice point that holds `saved` registers, of which `count` matter.
    #[inline(always)]
    fn push_choice(
        &mut self,
        saved: usize,
        count: u16,
        alternative: Label,
        cp: Continuation,
    ) -> Flow {
        let (b, e) = (self.stack().b, self.e);
        if b.max(e) > self.stack().end {
            return GROW;
        }
        let at = b.max(e).wrapping_add(choice::FIXED_WORDS + saved);
        self.stack().b = at;
        self.m.boundary = self.h;
        *self.field(at, choice::PREVIOUS) = distance(at, b);
        *self.field(at, choice::FRAME) = distance(at, e);
        *self.field(at, choice::ALTERNATIVE) = alternative.0;
        *self.field(at, choice::CP) = cp.code().word();
        *self.field(at, choice::HEAP) = self.h;
        *self.field(at, choice::TRAIL) = self.m.trail.len() as u64;
        *self.field(at, choice::COUNT) = count.into();
        let mut n = 0;
        while n < saved {
            let value = self.register_alone(n);
            *self.field(at, choice::term(n)) = value.bits();
            n += 1;
        }
        Flow::Next
    }

    #[inline(always)]
    fn restore(&mut self, saved: usize) -> Flow {
        let at = self.stack().b;
        let (bottom, mut length) = (*self.field(at, choice::TRAIL) as usize, self.m.trail.len());
        while length > bottom {
            // SAFETY: below the trail's length.
            let var = unsafe { *self.m.trail.as_ptr().add(length - 1) };
            if var & 7 != 0 {
                // SAFETY: shortens the trail.
                unsafe { self.m.trail.set_len(length) };
                return Flow::SlowPath(|m, here| {
                    m.exec.untrail(m.exec.stack.get(m.exec.stack.choice(), choice::TRAIL));
                    here
                });
            }
            self.write(var, Term::from_bits(var));
            length -= 1;
        }
        // SAFETY: shortens the trail.
        unsafe { self.m.trail.set_len(length) };
        self.h = *self.field(at, choice::HEAP);
        if self.h < self.m.floor {
            self.h = self.h.max(self.m.frozen);
            self.m.floor = self.h;
        }
        // Higher than need be once the choice point is gone, which only trails more.
        self.m.boundary = self.h;
        self.m.cp = self.continuation(at, choice::CP);
        self.e = at.wrapping_byte_sub(*self.field(at, choice::FRAME) as usize);
        self.stack().b = at.wrapping_byte_sub(*self.field(at, choice::PREVIOUS) as usize);
        let mut n = 0;
        while n < saved {
            // SAFETY: the pointer comes from a reference. Volatile as in `register_alone`.
            *self.register(n) = Term::from_bits(unsafe {
                std::ptr::read_volatile(self.field(at, choice::term(n)))
            });
            n += 1;
        }
        Flow::Next
    }
}

semantics! {
    Try2(op, r) {
        return r.push_choice(2, op.count, op.alternative, r.m.cp);
    }
    Try4(op, r) {
        return r.push_choice(4, op.count, op.alternative, r.m.cp);
    }
    Try6(op, r) {
        return r.push_choice(6, op.count, op.alternative, r.m.cp);
    }
    Try(op, r) {
        return r.push_choice(op.count.into(), op.count, op.alternative, r.m.cp);
    }
    Retry(op, r) {
        let at = r.e.max(r.stack().b).wrapping_byte_add(op.bytes as usize);
        *r.field(at, choice::ALTERNATIVE) = op.alternative.0;
        r.stack().b = at;
    }
    TryElse(op, r) {
        return r.push_choice(0, 0, op.alternative, Continuation::after(&op.site));
    }
    Restore0(_, r) {
        return r.restore(0);
    }
    Restore2(_, r) {
        return r.restore(2);
    }
    Restore4(_, r) {
        return r.restore(4);
    }
    Restore6(_, r) {
        return r.restore(6);
    }
    Restore(op, r) {
        return r.restore(op.count.into());
    }
    Fail(_, r) {
        let at = r.stack().b;
        return Flow::Goto(Code::from_word(*r.field(at, choice::ALTERNATIVE)));
    }
    Mark(op, r) {
        // `ChoiceRef::mark`, from a distance in bytes.
        let bytes = distance(r.stack().b, r.stack().base);
        r.set(op.to, Term::from_bits(bytes << 2 | Tag::Header as u64));
    }
    MarkOfCall(op, r) {
        r.set(op.to, r.m.cut_barrier);
    }
    Cut(op, r) {
        let at = r.stack().base.wrapping_add(ChoiceRef::marked(r.get(op.mark)).position());
        if at < r.stack().watched {
            slow!(|m, op, _| {
                m.exec.cut(m.x[op.mark.0 as usize]);
                m.suspend(Continuation::after(&op.site))
            });
        }
        r.stack().b = at;
        r.m.boundary = (*r.field(at, choice::HEAP)).max(r.m.floor);
    }
    SoftCut(_, _r) {
        slow!(|m, op, next| {
            let at = ChoiceRef::marked(m.x[op.mark.0 as usize]);
            // In a resumed continuation the mark is not this clause's own.
            if m.stack.get(at, choice::FRAME) == m.stack.frame() {
                m.soft_cut(at);
            }
            next
        });
    }
    ExitDet(_, _r) {
        slow!(|m, op, next| {
            let at = ChoiceRef::marked(m.x[op.mark.0 as usize]);
            if m.stack.get(at, choice::FRAME) != m.stack.frame() {
                return next;
            }
            let is_broken =
                at != m.stack.choice() && m.stack.get(at, choice::ALTERNATIVE) != m.fixed.discard;
            m.soft_cut(at);
            if is_broken { op.unsure.code() } else { next }
        });
    }
    CountUp(_, r) {
        let [next, last, var] = [*r.register(0), *r.register(1), *r.register(2)];
        if next.bits() != last.bits() {
            let at = r.e.max(r.stack().b).wrapping_add(choice::words(3));
            *r.field(at, choice::term(0)) = next.bits().wrapping_add(8);
            r.stack().b = at;
        }
        r.bind(var, next);
        r.m.burn_fuel();
    }
}

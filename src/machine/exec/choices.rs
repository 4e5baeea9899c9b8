//! Steps that push choice points, backtrack and cut.

use super::calls::{GROW, distance};
use super::{Flow, Registers, after};
use crate::code::{Code, Label};
use crate::machine::cut::{mark_of, marked_bytes};
use crate::machine::stack::choice;
use crate::term::Term;

impl Registers<'_> {
    /// Pushes a choice point that holds `saved` registers, of which `count` matter.
    #[inline(always)]
    fn push_choice(&mut self, saved: usize, count: u16, alternative: Label, cp: Code) -> Flow {
        let (b, e) = (self.m.stack.b, self.e);
        if b.max(e) > self.m.stack.end {
            return GROW;
        }
        let at = b.max(e).wrapping_add(choice::TERMS - 1 + saved);
        self.m.stack.b = at;
        self.m.boundary = self.h;
        *self.field(at, choice::LINK) = distance(at, b);
        *self.field(at, choice::FRAME) = distance(at, e);
        *self.field(at, choice::ALTERNATIVE) = alternative.0;
        *self.field(at, choice::CP) = cp.word();
        *self.field(at, choice::HEAP) = self.h;
        *self.field(at, choice::TRAIL) = self.m.trail.len() as u64;
        *self.field(at, choice::COUNT) = count.into();
        let mut n = 0;
        while n < saved {
            let value = self.register_alone(n);
            *self.field(at, choice::TERMS + n) = value.bits();
            n += 1;
        }
        Flow::Next
    }

    #[inline(always)]
    fn restore(&mut self, saved: usize) -> Flow {
        let at = self.m.stack.b;
        let (bottom, mut length) = (*self.field(at, choice::TRAIL) as usize, self.m.trail.len());
        while length > bottom {
            // SAFETY: below the trail's length.
            let var = unsafe { *self.m.trail.as_ptr().add(length - 1) };
            if var & 7 != 0 {
                // SAFETY: shortens the trail.
                unsafe { self.m.trail.set_len(length) };
                return Flow::Detour(|m, here| {
                    m.exec.untrail(m.exec.stack.get(m.exec.stack.choice(), choice::TRAIL) as usize);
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
        self.m.cp = Code::from_word(*self.field(at, choice::CP));
        self.e = at.wrapping_byte_sub(*self.field(at, choice::FRAME) as usize);
        self.m.stack.b = at.wrapping_byte_sub(*self.field(at, choice::LINK) as usize);
        let mut n = 0;
        while n < saved {
            // SAFETY: the pointer comes from a reference. Volatile as in `register_alone`.
            *self.register(n) = Term::from_bits(unsafe {
                std::ptr::read_volatile(self.field(at, choice::TERMS + n))
            });
            n += 1;
        }
        Flow::Next
    }
}

steps! {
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
        let at = r.e.max(r.m.stack.b).wrapping_byte_add(op.bytes as usize);
        *r.field(at, choice::ALTERNATIVE) = op.alternative.0;
        r.m.stack.b = at;
    }
    TryElse(op, r) {
        return r.push_choice(0, 0, op.alternative, after::<Self>(r.p));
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
        return Flow::Goto(Code::from_word(*r.field(r.m.stack.b, choice::ALTERNATIVE)));
    }
    Mark(op, r) {
        r.set(op.to, mark_of(distance(r.m.stack.b, r.m.stack.base) as usize));
    }
    MarkOfCall(op, r) {
        r.set(op.to, r.m.cut_barrier);
    }
    Cut(op, r) {
        let at = r.m.stack.base.wrapping_byte_add(marked_bytes(r.get(op.mark)));
        if at < r.m.stack.watched {
            detour!(|m, op, next| {
                m.exec.cut(m.x[op.mark.0 as usize]);
                m.suspend(next)
            });
        }
        r.m.stack.b = at;
        r.m.boundary = (*r.field(at, choice::HEAP)).max(r.m.floor);
    }
    SoftCut(_, _r) {
        detour!(|m, op, next| {
            let at = marked_bytes(m.x[op.mark.0 as usize]) / 8;
            // In a resumed continuation the mark is not this clause's own.
            if m.stack.follow(at, choice::FRAME) == m.stack.frame() {
                m.soft_cut(at);
            }
            next
        });
    }
    CountUp(_, r) {
        let [next, last, var] = [*r.register(0), *r.register(1), *r.register(2)];
        if next.bits() != last.bits() {
            let at = r.e.max(r.m.stack.b).wrapping_add(choice::words(3));
            *r.field(at, choice::TERMS) = next.bits().wrapping_add(8);
            r.m.stack.b = at;
        }
        r.bind(var, next);
        r.m.burn_fuel();
    }
}

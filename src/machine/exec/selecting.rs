//! Steps that find the clauses for a call: by switches, or in a predicate's table.

use super::{Flow, Registers, operands};
use crate::code::{Code, Label, Out, table_slot};
use crate::db::PredId;
use crate::error::{Error, Part};
use crate::term::{Tag, Term, atoms};

impl Registers<'_> {
    /// Where a switch table sends a key.
    #[inline(always)]
    fn look_up(table: Label, shift: u8, key: u64, other: Label) -> Code {
        let mut slot = table_slot(key, shift);
        loop {
            // SAFETY: the slot is within the table, which has gaps.
            let [found, target] = unsafe { *table.code().0.cast::<[u64; 2]>().add(slot) };
            if found == key {
                return Code::from_word(target);
            }
            if found == 0 {
                return other.code();
            }
            slot = (slot + 1) & (u64::MAX >> shift) as usize;
        }
    }
}

steps! {
    Reenter(op, r) {
        let first = *r.register(0);
        let first = r.deref(first);
        *r.register(0) = first;
        if first.is_var() {
            goto!(op.unbound);
        }
        return r.first_clause(op.entry.pointer());
    }
    SwitchList(op, r) {
        let term = r.value(op.from);
        r.set(Out(op.from.0), term);
        if term.is(Tag::Pair) {
            goto!(op.pair);
        }
        goto!(if term.bits() == Term::NIL.bits() { op.nil } else if term.is_var() { op.unbound } else { op.other });
    }
    Switch(op, r) {
        let term = r.value(op.from);
        r.set(Out(op.from.0), term);
        let key = if term.is(Tag::Struct) {
            r.cell(term, -(Tag::Struct as i32))
        } else if !term.is_pointer() {
            term
        } else if term.is(Tag::Pair) {
            crate::term::Key::PAIR.0
        } else if term.is_var() {
            goto!(op.unbound);
        } else {
            detour!(|m, op, _| {
                let key = m.heap.cells().key(m.x[op.from.0 as usize]).map_or(0, |key| key.0.bits());
                Registers::look_up(op.table, op.shift, key, op.other)
            });
        };
        return Flow::Goto(Registers::look_up(op.table, op.shift, key.bits(), op.other));
    }
    Expand(_, _r) {
        return Flow::Detour(|m, here| m.expand(here, operands::<Self>(here).exit));
    }
    NoMatchingRule(_, _r) {
        detour!(|m, op, _| {
            let id = PredId(op.predicate);
            let (mut goal, module) = (Part::from(m.goal_in_registers(id)), m.program.db[id].module);
            let mut culprit = Part::from(m.program.db[id].functor);
            if module != atoms::USER {
                (goal, culprit) = (goal.in_module(module), culprit.in_module(module));
            }
            m.settle(Err(Error::existence("matching_rule", goal).with_culprit(culprit)))
        });
    }
    RunTable(_, _r) {
        detour!(|m, op, _| {
            m.program.db.count_call(PredId(op.predicate));
            let step = m.run_table(PredId(op.predicate));
            m.settle(step)
        });
    }
    RetryTable(_, _r) {
        detour!(|m, _, _| {
            let step = m.retry_table();
            m.settle(step)
        });
    }
}

//! Instructions that find the clauses for a call: by switches, or in a predicate's clause list.

use super::{Flow, Registers};
use crate::code::{Code, Label, Out, table_slot};
use crate::db::PredId;
use crate::term::{Tag, Term};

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

semantics! {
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
            slow!(|m, op, _| {
                let key = m.heap.cells().key(m.x[op.from.0 as usize]).map_or(0, |key| key.0.bits());
                Registers::look_up(op.table, op.shift, key, op.other)
            });
        };
        return Flow::Goto(Registers::look_up(op.table, op.shift, key.bits(), op.other));
    }
    Expand(_, _r) {
        return slow_path!(|m, op, here| {
            let code = m.linker().expand(here, op.exit);
            m.restore_slack();
            m.tier.note_expanded(here, code);
            m.note_new_code(code);
            code
        });
    }
    NoMatchingRule(_, _r) {
        slow!(|m, op, _| {
            let goal = m.goal_in_registers(PredId(op.predicate));
            let error = m.no_matching_rule(PredId(op.predicate), goal);
            m.follow(Err(error))
        });
    }
    RunClauseList(_, _r) {
        slow!(|m, op, _| {
            m.program.db.count_call(PredId(op.predicate));
            let step = m.run_clause_list(PredId(op.predicate));
            m.follow(step)
        });
    }
    RetryClauseList(_, _r) {
        slow!(|m, _, _| {
            let step = m.retry_clause_list();
            m.follow(step)
        });
    }
}

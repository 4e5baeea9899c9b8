//! Frees the atoms and the out-of-date code that no execution and no definition leads to.

use std::collections::BTreeSet;

use super::marks::Bits;
use super::roots::{each_continuation, stack_roots};
use super::{MIN_ATOM_BYTES, trail};
use crate::code::{Address, Code};
use crate::machine::stack::{choice, frame};
use crate::machine::{ChoiceState, Execution, Machine};
use crate::term::{AtomMarks, Term};

/// The places that executions can yet go to.
#[derive(Default)]
struct Running {
    code: BTreeSet<Code>,
    /// The entries of the calls that are suspended, which have nothing else to stand for their names.
    callees: BTreeSet<u64>,
}

impl Execution {
    fn keep_code_and_atoms(&mut self, roots: &Bits, running: &mut Running, marks: &mut AtomMarks) {
        let mut last = Code::NONE;
        let mut keep = |code| {
            if std::mem::replace(&mut last, code) != code {
                running.code.insert(code);
            }
        };
        let (stack, fixed) = (&self.stack, &self.fixed);
        each_continuation(stack, self.cp, |at, cp| {
            keep(if cp == fixed.resume { stack.get(at, frame::RESUME) } else { cp }.code());
            if cp.site().native {
                marks.atom(stack.get(at, frame::MODULE));
            }
            if cp == fixed.resume_call {
                running.callees.insert(Address::of(stack.get(at, frame::CALLEE)).0);
            }
        });
        stack.choices().for_each(|at| keep(stack.get(at, choice::ALTERNATIVE)));

        let on_stack = roots.ones().map(|word| *self.stack.root(word));
        let elsewhere = trail::old_values(&self.trail);
        on_stack.chain(elsewhere).filter_map(Term::as_atom).for_each(|atom| marks.atom(atom));
        marks.cells(self.heap.cells().0);
        self.globals.keys().for_each(|&name| marks.atom(name));
        self.bags.mark_atoms(marks);
        self.undo.mark_atoms(marks);
        self.backtrace.iter().for_each(|frame| frame.clause.mark_atoms(marks));
        self.backtrace_ball.iter().for_each(|ball| ball.mark_atoms(marks));
        let latest = self.stack.choice();
        self.choice_states.retain(|(owner, _)| *owner <= latest);
        for (_, state) in &self.choice_states {
            if let ChoiceState::Clauses(cursor, _) | ChoiceState::Call(cursor, _) = state {
                cursor.mark_atoms(marks);
            }
        }
    }
}

impl Machine {
    pub(super) fn sweep_code_and_atoms(&mut self, roots: &Bits) {
        let (mut marks, mut running) = (self.heap.atoms.new_marks(), Running::default());
        self.exec.keep_code_and_atoms(roots, &mut running, &mut marks);
        for parked in self.coroutines.executions() {
            let roots = stack_roots(&parked.stack, parked.cp);
            parked.keep_code_and_atoms(&roots, &mut running, &mut marks);
        }
        self.program.db.mark_atoms(&mut marks);
        for state in self.program.states.iter_mut() {
            state.mark_atoms(&mut marks);
        }
        // A continuation keeps code alive, and the clause of some code may hold a continuation.
        let mut with_code = marks.clone();
        self.program.code.mark_atoms(&mut with_code);
        let is_live = |blob| self.exec.heap.atoms.survives(blob, &with_code);
        for (blob, code) in self.program.resumables.sweep(is_live) {
            marks.atom(blob);
            running.code.insert(code);
        }
        running.callees.extend(self.program.resumables.actions(self.exec.fixed.resume_call));
        for id in running.callees.iter().filter_map(|&it| self.program.db.entered_at(Address(it))) {
            marks.atom(self.program.db[id].functor.name());
        }
        self.program.sweep_code(&running.code, &self.exec.heap.atoms, &mut marks);
        self.program.db.sweep_names(|name| self.exec.heap.atoms.survives(name, &marks));
        self.heap.atoms.sweep(&marks);
        self.program.db.release_erased();
        // A sweep reads the whole heap and database, so it must be as rare as they are large.
        let read = self.heap.top() * 8 + self.coroutines.bytes + self.program.db.bytes();
        self.collector.next_atom_bytes = 2 * self.heap.atoms.bytes() + MIN_ATOM_BYTES.max(read / 2);
        self.collector.next_erased_bytes =
            2 * self.program.db.erased_bytes() + MIN_ATOM_BYTES.max(read);
    }
}

//! Goals that run after backtracking, for `undo/1`.
//!
//! The trail has an entry for each. Undoing the entry makes the goal due, and it runs at the next call.

use super::trail::UNDO;
use super::{Execution, Machine};
use crate::term::{AtomMarks, Stored, Term, atoms};

#[derive(Default)]
pub(super) struct Undo {
    /// Oldest first. A trail entry holds a position in this.
    waiting: Vec<Stored>,
    /// In the order in which they are to run.
    due: Vec<Stored>,
    pub bytes: usize,
}

fn bytes(goal: &Stored) -> usize {
    goal.bytes() + 2 * size_of::<Stored>()
}

impl Undo {
    #[inline]
    pub fn is_due(&self) -> bool {
        !self.due.is_empty()
    }

    pub fn mark_atoms(&self, marks: &mut AtomMarks) {
        self.waiting.iter().chain(&self.due).for_each(|goal| goal.mark_atoms(marks));
    }
}

impl Execution {
    #[cold]
    pub(super) fn undo_to(&mut self, position: usize) {
        self.undo.due.extend(self.undo.waiting.drain(position..).rev());
        self.want_attention();
    }

    /// Has the goals that are due run before the next one.
    #[inline]
    pub(super) fn push_undo_goals(&mut self) {
        if !self.undo.is_due() {
            return;
        }
        let due = std::mem::take(&mut self.undo.due);
        self.undo.bytes -= due.iter().map(bytes).sum::<usize>();
        let goals: Vec<Term> = due.iter().map(|goal| self.heap.load(goal)).collect();
        let goals = self.heap.list(&goals);
        let goal = self.heap.make("$run_undo_goals", &[goals]);
        let goal = self.qualified_in(atoms::SYSTEM, goal);
        self.events.due.push(goal);
    }
}

impl Machine {
    /// Has a goal, which names its module, run when backtracking comes back past this point.
    pub fn undo(&mut self, goal: Stored) {
        if !std::mem::replace(&mut self.program.has_undo, true) {
            self.program.db.reset_all_code();
        }
        self.exec.push_wide(self.exec.undo.waiting.len() as u64, UNDO);
        self.undo.bytes += bytes(&goal);
        self.undo.waiting.push(goal);
    }
}

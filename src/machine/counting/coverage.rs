//! Records which of the user's clauses are entered, and which exit.
//!
//! A clause is *entered* when its head has matched. To see that, the predicate runs from its clause
//! list and each rule from its term. A frame sees the exit. It is pushed only until the clause has
//! exited once, and not by a loop that has one waiting already, so a loop runs in constant space.

use std::rc::Rc;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::db::{Clause, ClauseKind, PredId};
use crate::error::Result;
use crate::machine::stack::frame;
use crate::machine::{Control, Machine, Native, State};
use crate::term::Term;

/// How many frames are searched for one that waits for the same clause.
const MAX_WAITING: usize = 256;

#[derive(Clone, Copy, Default)]
pub struct ClauseCounts {
    pub entries: u64,
    pub has_exited: bool,
}

/// A clause's predicate, source, offset and line. These stay the same if its file is loaded again.
type Key = (PredId, [u32; 3]);

fn key_of(clause: &Clause) -> Option<Key> {
    clause.origin.map(|origin| (clause.predicate, [origin.source, origin.offset, origin.line]))
}

/// One recording.
#[derive(Default)]
pub struct Coverage(IndexMap<Key, ClauseCounts, FxBuildHasher>);

impl Coverage {
    pub fn of(&self, clause: &Clause) -> ClauseCounts {
        key_of(clause).and_then(|key| self.0.get(&key).copied()).unwrap_or_default()
    }
}

/// The recordings that are under way. Only the last is written to, and it is added to the one
/// before when it ends.
#[derive(Default)]
struct Recordings {
    open: Vec<Coverage>,
    /// Gives each clause the number that its frames hold.
    numbers: indexmap::IndexSet<Key, FxBuildHasher>,
}

impl State for Recordings {}

impl Machine {
    /// Starts a recording. They may nest.
    pub fn start_coverage(&mut self) {
        self.state::<Recordings>().open.push(Coverage::default());
        self.program.counting.clauses = true;
        self.program.db.recompile_all();
    }

    /// Ends the latest recording.
    pub fn stop_coverage(&mut self) -> Coverage {
        let open = &mut self.state::<Recordings>().open;
        let ended = open.pop().unwrap_or_default();
        if let Some(outer) = open.last_mut() {
            for (&key, counts) in &ended.0 {
                let sum = outer.0.entry(key).or_default();
                sum.entries += counts.entries;
                sum.has_exited |= counts.has_exited;
            }
        } else {
            self.program.counting.clauses = false;
            self.program.db.recompile_all();
        }
        ended
    }

    /// Runs a predicate's clauses one by one. The arguments are in registers.
    pub(in crate::machine) fn call_covered(&mut self, id: PredId) -> Result<Control> {
        let (goal, barrier) = (self.goal_in_registers(id), self.mark());
        if self.program.db[id].flags.single_sided {
            self.retry(&[Term::count(id.0 as usize), goal], |m| {
                Err(m.no_matching_rule(PredId(m.args[0].small_value() as u32), m.args[1]))
            });
        }
        self.each_clause(id, &[goal, barrier, Term::NIL], Machine::run_covered)
    }

    fn run_covered(&mut self, clause: &Rc<Clause>) -> Result<Control> {
        let [goal, barrier, ..] = self.args;
        let predicate = &self.program.db[clause.predicate];
        let caller = predicate.is_transparent().then_some(self.context);
        let start = self.heap.top();
        let (head, mut body) = self.load_clause(clause);
        // Before the head is matched, so that the caller's terms are not taken for the clause's own.
        if clause.kind != ClauseKind::Fact {
            body = self.runnable_body(clause, body);
            body = caller.map_or(body, |caller| self.in_context(body, caller));
        }
        let is_match = match clause.kind.is_single_sided() {
            true => self.match_instance(head, goal, start),
            false => self.unify(goal, head)?,
        };
        if !is_match {
            return Ok(Control::Fail);
        }
        self.count_entry(clause);
        if clause.kind != ClauseKind::Fact {
            self.context = clause.module;
            self.then(&[body, barrier], Machine::solve_step);
        }
        Ok(Control::Succeed)
    }

    fn count_entry(&mut self, clause: &Clause) {
        let Recordings { open, numbers } = self.state();
        let Some((key, recording)) = key_of(clause).zip(open.last_mut()) else { return };
        let counts = recording.0.entry(key).or_default();
        counts.entries += 1;
        if counts.has_exited {
            return;
        }
        let number = Term::count(numbers.insert_full(key).0);
        // These frames only look on, so whatever exits into one exits from the next too.
        let looks_on = |&(_, cp): &_| cp == self.fixed.counted || cp == self.fixed.det_check;
        let mut waiting =
            self.stack.frames(self.stack.frame(), self.cp).take_while(looks_on).take(MAX_WAITING);
        let is_awaited = waiting.any(|(at, _)| {
            self.stack.get(at, frame::COUNT) == 1 && self.stack.get(at, frame::term(0)) == number
        });
        drop(waiting);
        if !is_awaited {
            self.exec.push_frame(Machine::count_exit as Native, &[number], self.exec.fixed.counted);
        }
    }

    fn count_exit(&mut self) -> Result<Control> {
        let number = self.args[0].small_value() as usize;
        let Recordings { open, numbers } = self.state();
        if let Some((&key, recording)) = numbers.get_index(number).zip(open.last_mut()) {
            recording.0.entry(key).or_default().has_exited = true;
        }
        Ok(Control::Succeed)
    }
}

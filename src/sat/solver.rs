//! An incremental, interruptible SAT solver: BatSat, a MiniSat in Rust.
//!
//! The user's variable numbers are mapped to dense ones, so a gap in them costs nothing.
//!
//! BatSat stops when a flag that it owns is set. To let a borrowed closure decide, a theory that
//! knows nothing is attached: it is consulted before each decision, and sets the flag.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use batsat::callbacks::{AsyncInterrupt, AsyncInterruptHandle, Callbacks};
use batsat::{ClauseKind, Lit, SolverInterface, SolverOpts, Theory, TheoryArg, Var, lbool};
use rustc_hash::FxHashMap;

use super::{Cnf, Literal, MAX_VARIABLE};

/// What a search has found out.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Verdict {
    /// There is a model.
    Satisfiable,
    /// There is none.
    Unsatisfiable,
    /// The search was stopped before it knew.
    Stopped,
}

/// About what the search needs for a literal of a clause, counting its share of the watches.
const LITERAL_BYTES: usize = 16;
/// The same for a variable: its value, reason, activity and two lists of watches.
pub const VARIABLE_BYTES: usize = 192;

/// Roughly the memory that a solver takes. It can be read while the solver searches.
#[derive(Clone, Default)]
pub struct Size(Arc<AtomicUsize>);

impl Size {
    pub fn bytes(&self) -> usize {
        self.0.load(Relaxed)
    }

    fn add(&self, bytes: usize) {
        self.0.fetch_add(bytes, Relaxed);
    }
}

/// Hears of the clauses that the search learns and forgets, and tells it when to stop.
struct Observer {
    interrupt: AsyncInterrupt,
    size: Size,
}

fn learnt_bytes(clause: &[Lit]) -> usize {
    // Half of the space for clauses may be waiting to be compacted.
    2 * size_of_val(clause) + 32
}

impl Callbacks for Observer {
    fn on_start(&mut self) {
        self.interrupt.on_start();
    }

    fn on_new_clause(&mut self, clause: &[Lit], kind: ClauseKind) {
        if matches!(kind, ClauseKind::Learnt) {
            self.size.add(learnt_bytes(clause));
        }
    }

    fn on_delete_clause(&mut self, clause: &[Lit]) {
        self.size.0.store(self.size.bytes().saturating_sub(learnt_bytes(clause)), Relaxed);
    }

    fn stop(&self) -> bool {
        self.interrupt.stop()
    }
}

pub struct Solver {
    search: batsat::Solver<Observer>,
    stop: AsyncInterruptHandle,
    numbered: FxHashMap<Literal, Var>,
}

/// MiniSat's parameters of the search, but with random initial activities: taking variables in the
/// order of a regular encoding packs the first choices into a corner. The seed is fixed, so runs repeat.
pub fn default_tuning() -> SolverOpts {
    SolverOpts { rnd_init_act: true, ..SolverOpts::default() }
}

impl Default for Solver {
    fn default() -> Solver {
        Solver::new(default_tuning())
    }
}

impl Solver {
    pub fn new(tuning: SolverOpts) -> Solver {
        let interrupt = AsyncInterrupt::default();
        let stop = interrupt.get_handle();
        let search = batsat::Solver::new(tuning, Observer { interrupt, size: Size::default() });
        Solver { search, stop, numbered: FxHashMap::default() }
    }

    pub fn size(&self) -> &Size {
        &self.search.cb().size
    }

    /// About the most by which adding these clauses makes the solver grow.
    pub fn growth(&self, cnf: &Cnf) -> usize {
        let numbered = (cnf.highest() as usize).saturating_sub(self.numbered.len()).min(cnf.size());
        cnf.size() * LITERAL_BYTES + (numbered + cnf.auxiliaries() as usize) * VARIABLE_BYTES
    }

    pub fn add(&mut self, cnf: &Cnf) {
        self.size().add(cnf.size() * LITERAL_BYTES + cnf.auxiliaries() as usize * VARIABLE_BYTES);
        let auxiliaries: Vec<Var> =
            (0..cnf.auxiliaries()).map(|_| self.search.new_var_default()).collect();
        let mut mapped = Vec::new();
        for clause in cnf.clauses() {
            mapped.clear();
            mapped.extend(clause.iter().map(|&literal| match literal.abs() - MAX_VARIABLE {
                place @ 1.. => Lit::new(auxiliaries[place as usize - 1], literal > 0),
                _ => self.map(literal),
            }));
            self.search.add_clause_reuse(&mut mapped);
        }
    }

    /// Makes a numbered variable known, so that models give it a value.
    pub fn mention(&mut self, variable: Literal) {
        self.map(variable);
    }

    fn map(&mut self, literal: Literal) -> Lit {
        let var = self.numbered.entry(literal.abs());
        let new = || {
            self.search.cb().size.add(VARIABLE_BYTES);
            self.search.new_var_default()
        };
        Lit::new(*var.or_insert_with(new), literal > 0)
    }

    /// Looks for a model in which the assumptions hold, asking `should_stop` every so often.
    /// After any verdict, the solver can be added to and asked again.
    pub fn solve(&mut self, assumptions: &[Literal], should_stop: impl FnMut() -> bool) -> Verdict {
        let assumptions: Vec<Lit> = assumptions.iter().map(|&literal| self.map(literal)).collect();
        let mut poller = Poller { should_stop, stop: &self.stop, decisions: 0, levels: 0 };
        let outcome = self.search.solve_limited_th(&mut poller, &assumptions);
        if outcome == lbool::TRUE {
            Verdict::Satisfiable
        } else if outcome == lbool::FALSE {
            Verdict::Unsatisfiable
        } else {
            Verdict::Stopped
        }
    }

    /// The numbered variables seen so far, ascending.
    pub fn variables(&self) -> Vec<Literal> {
        let mut variables: Vec<Literal> = self.numbered.keys().copied().collect();
        variables.sort_unstable();
        variables
    }

    /// The variable if it is true in the model just found, else its negative.
    pub fn value(&self, variable: Literal) -> Literal {
        let is_true = |&var| self.search.value_var(var) == lbool::TRUE;
        if self.numbered.get(&variable).is_some_and(is_true) { variable } else { -variable }
    }
}

struct Poller<'a, F> {
    should_stop: F,
    stop: &'a AsyncInterruptHandle,
    decisions: u64,
    levels: usize,
}

impl<F: FnMut() -> bool> Theory for Poller<'_, F> {
    fn partial_check(&mut self, _: &mut TheoryArg) {
        const DECISIONS_BETWEEN_POLLS: u64 = 64;
        self.decisions += 1;
        if self.decisions.is_multiple_of(DECISIONS_BETWEEN_POLLS) && (self.should_stop)() {
            self.stop.interrupt_async();
        }
    }

    fn final_check(&mut self, _: &mut TheoryArg) {}

    fn create_level(&mut self) {
        self.levels += 1;
    }

    fn pop_levels(&mut self, count: usize) {
        self.levels -= count;
    }

    fn n_levels(&self) -> usize {
        self.levels
    }

    fn explain_propagation(&mut self, _: Lit) -> &[Lit] {
        &[]
    }
}

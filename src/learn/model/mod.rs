//! A problem in the engine's own forms: clauses, sums, propagators, and rows for the relaxation.
//!
//! Each method states a constraint by adding some of those, and often new variables. One that would
//! be too large to state is weakened or left out. That is safe, because the engine is trusted only
//! when it finds no solution: a solution that it does find is checked by its caller.
//!
//! Invariant: whatever satisfies the stated constraints extends to a solution of the model.

mod arithmetic;
mod globals;
mod linear;
mod preferences;
mod scheduling;
mod structure;
mod values;

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::brancher::Preference;
use super::literal::{Lit, MAX_VALUE, Var};
use super::propagators::{Arcs, AtMostOne, Propagator};
use super::sum::Sum;
pub use linear::Term;
pub use scheduling::Task;
use values::Domain;

/// Up to this many literals, at most one is stated by a clause for each pair.
const MAX_PAIRWISE: usize = 6;

/// The least and the greatest of a run of values.
type Interval = (i64, i64);

/// The terms add up to between `low` and `high`. Other constraints enforce that: a row only tells
/// the relaxation.
#[derive(Clone)]
pub(super) struct Row {
    pub terms: Vec<Term>,
    pub low: i64,
    pub high: i64,
}

#[derive(Default)]
pub struct Model {
    domains: Vec<Domain>,
    pub(super) preferences: Vec<Preference>,
    pub(super) clauses: Vec<SmallVec<[Lit; 3]>>,
    pub(super) sums: Vec<Sum>,
    pub(super) propagators: Vec<Arc<dyn Propagator>>,
    pub(super) rows: Vec<Row>,
    pub(super) circuits: Vec<Arcs>,
    pub(super) objective: Option<Var>,
    /// The variables whose values make up an answer.
    pub(super) decisions: Vec<Var>,
    /// The decisions whose values have prices, each with its values from the cheapest.
    pub(super) priced: Vec<(Var, Vec<i64>)>,
    /// The literal for `x = value`.
    equalities: FxHashMap<(Var, i64), Lit>,
    /// Pairs that must differ. They are stated last, when the cliques among them are known.
    differences: Vec<(Var, Var)>,
    /// Those cliques, last first, until they are stated.
    cliques: Vec<Vec<Var>>,
    /// The pairs of starts that are known to be on one machine.
    ordered: FxHashSet<(Var, Var)>,
    /// A variable, some intervals, and whether it is in them: to restate if it comes to be encoded.
    memberships: Vec<(Var, Vec<Interval>, Lit)>,
    /// A variable, and literals that select its value: a row, if the relaxation comes to know it.
    selections: Vec<(Var, Vec<(i64, Lit)>)>,
    /// A literal, and others of which it is the sum: a row, if the relaxation comes to know it.
    unions: Vec<(Lit, Vec<Lit>)>,
    bytes: usize,
    room: usize,
}

impl Model {
    /// A model that stops growing soon after it takes `room` bytes.
    pub fn new(room: usize) -> Model {
        let mut model = Model { room, ..Model::default() };
        model.new_var(&[(0, 0)]);
        model
    }

    /// An estimate of the memory that an engine needs for it.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Whether it has run out of room, so that constraints may be missing.
    pub fn is_full(&self) -> bool {
        self.bytes > self.room
    }

    /// Makes a variable over these intervals, which ascend, and lie within `MAX_VALUE`.
    pub fn new_var(&mut self, intervals: &[(i64, i64)]) -> Var {
        assert!(intervals[0].0 >= -MAX_VALUE && intervals[intervals.len() - 1].1 <= MAX_VALUE);
        let x = Var(self.domains.len() as u32);
        self.domains.push(Domain::new(intervals));
        self.preferences.push(Preference::default());
        self.bytes += 300;
        if intervals.len() > 1 {
            self.restrict(x, intervals);
        }
        x
    }

    /// `x` is in one of these intervals, which ascend.
    pub fn restrict(&mut self, x: Var, intervals: &[(i64, i64)]) {
        self.clause([x.at_least(intervals[0].0)]);
        self.clause([x.at_most(intervals[intervals.len() - 1].1)]);
        for pair in intervals.windows(2) {
            self.clause([x.at_most(pair[0].1), x.at_least(pair[1].0)]);
        }
    }

    pub fn constant(&mut self, value: i64) -> Var {
        self.new_var(&[(value, value)])
    }

    /// Makes a truth value.
    pub fn new_lit(&mut self) -> Lit {
        self.new_var(&[(0, 1)]).is_true()
    }

    pub(super) fn vars(&self) -> impl Iterator<Item = Var> + use<> {
        (0..self.domains.len() as u32).map(Var)
    }

    pub fn bounds(&self, x: Var) -> (i64, i64) {
        self.domains[x.index()].bounds()
    }

    /// The value of a variable that has only one.
    pub fn value(&self, x: Var) -> Option<i64> {
        let (low, high) = self.bounds(x);
        (low == high).then_some(low)
    }

    /// Whether the bounds alone make a literal true.
    fn is_given(&self, lit: Lit) -> bool {
        let (low, high) = self.bounds(lit.var());
        (if lit.side.sign() > 0 { low } else { -high }) >= lit.value
    }

    /// At least one of the literals is true.
    pub fn clause(&mut self, lits: impl IntoIterator<Item = Lit>) {
        let mut lits: SmallVec<[Lit; 3]> = lits.into_iter().collect();
        lits.retain(|lit| !self.is_given(!*lit));
        // Of two bounds on one side, the weaker says it all.
        lits.sort_unstable();
        lits.dedup_by_key(|lit| lit.side);
        let covers =
            |pair: &[Lit]| pair[0].side == -pair[1].side && (!pair[0]).value >= pair[1].value;
        if lits.iter().any(|&lit| self.is_given(lit)) || lits.windows(2).any(covers) {
            return;
        }
        self.row_of_lits(&lits, 1, lits.len() as i64);
        self.bytes += 64 + 16 * lits.len();
        self.clauses.push(lits);
    }

    pub fn equivalent(&mut self, a: Lit, b: Lit) {
        self.clause([!a, b]);
        self.clause([a, !b]);
    }

    pub fn at_most_one(&mut self, lits: &[Lit]) {
        let lits: Vec<Lit> = lits.iter().copied().filter(|&lit| !self.is_given(!lit)).collect();
        if lits.len() > 2 {
            self.row_of_lits(&lits, 0, 1);
        }
        if lits.len() > MAX_PAIRWISE {
            return self.add_propagator(AtMostOne(lits));
        }
        let rows = self.rows.len();
        for (at, &a) in lits.iter().enumerate() {
            lits[..at].iter().for_each(|&b| self.clause([!a, !b]));
        }
        // The one row says more than those of the pairs.
        if lits.len() > 2 {
            self.rows.truncate(rows);
        }
    }

    fn add_propagator(&mut self, propagator: impl Propagator + 'static) {
        self.bytes += 64 + 32 * propagator.watched().len();
        self.propagators.push(Arc::new(propagator));
    }

    /// Ends the stating of constraints. A search will want the values of `decisions`, and will
    /// minimise the objective if there is one.
    pub fn finish(&mut self, decisions: &[Var], objective: Option<Var>) {
        (self.decisions, self.objective) = (decisions.to_vec(), objective);
        while self.state_next_clique() {}
        self.find_machines();
        self.complete_encodings();
        self.add_threshold_rows();
        let wanted_low = self.wanted_low();
        self.add_clique_rows(&wanted_low);
        self.choose_preferences(&wanted_low);
    }
}

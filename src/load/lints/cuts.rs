//! Predicates that are not steadfast: given its result, such a one skips a clause and its cut, and
//! the last clause then accepts a wrong result.
//!
//! Correct programs are full of these, and call them only with the result unbound. So one is
//! reported only if it is a maximum or the like, if the program gives it a result, or if the program
//! shows no way of calling it at all.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Rule, arguments, name_of};
use crate::db::{Clause, ClauseKind, Origin, PredId};
use crate::load::goals::{CalledAs, Subterm, each_goal};
use crate::machine::Machine;
use crate::term::{Atom, Functor, Heap, Term, atoms};

const MAX_CLAUSES: usize = 50;

/// The last argument of the head, if it is a constant or repeats another, and the cut after a test.
pub(super) fn output_before_cut<'s>(heap: &Heap, rule: &Rule<'s>) -> Option<[Subterm<'s>; 2]> {
    let arguments: Vec<Subterm> = arguments(heap, rule.head).collect();
    let (output, inputs) = arguments.split_last().filter(|(_, inputs)| !inputs.is_empty())?;
    let tests = rule.goals.iter().position(|goal| goal.at.term == atoms::CUT.into())?;
    let is_decided = output.term.is_atomic() || inputs.iter().any(|it| it.term == output.term);
    let is_straight = rule.goals[..=tests].iter().all(|goal| goal.branches.is_empty());
    (tests > 0 && is_decided && is_straight).then(|| [*output, rule.goals[tests].at])
}

/// Whether a clause takes any inputs, tests nothing, and gives a result that is not `output`.
fn is_catch_all(m: &mut Machine, clause: &Clause, rule: &Rule, output: Term) -> bool {
    let (head, body) = m.load_clause(clause);
    let heap = &m.heap;
    let parts = |head| heap.args(head).iter().map(|&it| heap.deref(it)).collect::<Vec<_>>();
    let (own, other) = (parts(head), parts(rule.head.term));
    let Some((&result, inputs)) = own.split_last() else { return false };
    let is_general = |(n, input): (usize, &Term)| input.is_var() && !inputs[..n].contains(input);
    let is_same = result == output || inputs.iter().zip(other).any(|it| it == (&result, output));
    let gives_result = match name_of(heap, body) {
        ("true" | "!", 0) => !result.is_var() || inputs.contains(&result),
        ("is" | "=", 2) => heap.deref(heap.arg(body, 0)) == result,
        _ => false,
    };
    inputs.iter().enumerate().all(is_general) && gives_result && !is_same
}

fn is_comparison(heap: &Heap, goal: Term) -> bool {
    matches!(name_of(heap, goal), ("<" | ">" | "=<" | ">=" | "@<" | "@>" | "@=<" | "@>=", 2))
}

/// What a clause does before its cut.
#[derive(Clone, Copy)]
enum Guard {
    /// It compares, and its result is one of its inputs.
    Selects,
    /// It compares, and its result is a constant.
    Classifies,
    Other,
}

/// Collects the candidates, and how the program calls its predicates.
#[derive(Default)]
pub(super) struct Survey {
    /// The first such clause of each predicate, with its module.
    candidates: FxHashMap<PredId, (Origin, Atom, Guard)>,
    called: FxHashSet<PredId>,
    given_a_result: FxHashSet<PredId>,
}

impl Survey {
    pub fn add(&mut self, m: &mut Machine, clause: &Clause, rule: &Rule) {
        for goal in &rule.goals {
            each_goal(m, goal.at, CalledAs::Closure(0), |m, functor, call| {
                self.note_call(m, clause.predicate, functor, call);
            });
        }
        let predicate = &m.program.db[clause.predicate];
        if clause.kind == ClauseKind::Rule
            && predicate.clause_count() <= MAX_CLAUSES
            && let Some(origin) = clause.origin
            && let Some([output, cut]) = output_before_cut(&m.heap, rule)
            && let Some(last) =
                predicate.clauses().pop().filter(|last| last.origin != clause.origin)
            && is_catch_all(m, &last, rule, output.term)
        {
            let mut tests = rule.goals.iter().take_while(|goal| goal.at.term != cut.term);
            let compares = tests.all(|goal| is_comparison(&m.heap, goal.at.term));
            let guard = match (compares, output.term.is_var()) {
                (true, true) => Guard::Selects,
                (true, false) => Guard::Classifies,
                (false, _) => Guard::Other,
            };
            self.candidates.entry(clause.predicate).or_insert((origin, clause.module, guard));
        }
    }

    fn note_call(&mut self, m: &Machine, caller: PredId, functor: Functor, call: Subterm) {
        let Some(id) = m.program.db.resolve(call.module, functor).filter(|&id| id != caller) else {
            return;
        };
        self.called.insert(id);
        let written = m.heap.args(call.term);
        if written.len() == functor.arity()
            && written.last().is_some_and(|&it| m.heap.deref(it).is_atomic())
        {
            self.given_a_result.insert(id);
        }
    }

    /// The clauses to warn of, with their modules.
    pub fn suspects(&self) -> impl Iterator<Item = (Origin, Atom)> {
        let suspects = self.candidates.iter().filter(|&(id, &(.., guard))| match guard {
            Guard::Selects => true,
            Guard::Classifies if !self.called.contains(id) => true,
            _ => self.given_a_result.contains(id),
        });
        suspects.map(|(_, &(origin, module, _))| (origin, module))
    }
}

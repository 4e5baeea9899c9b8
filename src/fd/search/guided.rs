//! The moves of a search other than plain branching and backtracking: leaving a subtree, starting
//! again, and going straight to values that are likely to be a solution.

use super::advisor::Advice;
use super::{Alternative, Awaited, Choice, Search};
use crate::fd::store::Outcome;
use crate::fd::{Fail, Int, Solver, Var};

impl Search {
    /// Whether the caller does not care in what order the leaves come.
    pub(super) fn is_unordered(&self) -> bool {
        self.strategy.is_free || self.objective.is_some()
    }

    /// Fails if the search must now backtrack.
    pub(super) fn follow(&mut self, solver: &mut Solver, advice: Advice) -> Outcome {
        match advice {
            Advice::GoOn => Ok(()),
            Advice::Leave(depth) => {
                self.choices.truncate(depth);
                Err(Fail)
            }
            Advice::Visit(depth) => {
                let Choice { mark, first_open, .. } = self.choices[depth];
                self.choices.truncate(depth);
                solver.undo_to(mark);
                self.first_open = first_open;
                self.enter_node(solver);
                Ok(())
            }
            Advice::Try => self.try_guide(solver),
            Advice::Finish => {
                self.choices.clear();
                self.objective.iter_mut().for_each(|objective| objective.floor = Int::Sup);
                Err(Fail)
            }
        }
    }

    /// Takes an optimisation back to its root.
    fn return_to_root(&mut self, solver: &mut Solver) {
        if let Some(objective) = &mut self.objective {
            objective.start_again();
            solver.undo_to(objective.root);
            solver.mark();
        }
        self.choices.clear();
        (self.first_open, self.effort.started) = (0, solver.statistics.nodes);
        self.enter_node(solver);
    }

    /// Searches the costs that were skipped.
    #[cold]
    pub(super) fn start_again(&mut self, solver: &mut Solver) -> Outcome {
        self.return_to_root(solver);
        self.objective.iter().try_for_each(|it| solver.store.at_least(it.cost, &it.floor))?;
        self.bound(&mut solver.store)
    }

    /// Gives all the variables their values in the guide at once. Whatever comes of that, the whole
    /// optimisation is still to be done afterwards.
    fn try_guide(&mut self, solver: &mut Solver) -> Outcome {
        self.return_to_root(solver);
        self.objective.iter_mut().for_each(|objective| objective.has_tried = true);
        let (mark, alternative, node) =
            (solver.mark(), Alternative::Anything, solver.statistics.nodes);
        self.choices.push(Choice {
            mark,
            first_open: 0,
            x: Var(0),
            value: Int::ZERO,
            alternative,
            node,
        });
        self.guide.drain(..).try_for_each(|(x, value)| solver.store.assign(x, &value))?;
        self.bound(&mut solver.store)
    }

    /// Branches towards the next value of the guide, unless none is left. The branches are bounds,
    /// which the learner can be told of.
    #[cold]
    pub(super) fn follow_guide(
        &mut self,
        solver: &mut Solver,
        awaited: Option<Awaited>,
    ) -> Option<Outcome> {
        let d = &solver.store;
        while self.guide.pop_if(|(x, value)| d.value(*x).as_ref() == Some(value)).is_some() {}
        let (x, value) = self.guide.last()?.clone();
        if !d.has(x, &value) || self.has_fixed_awaited(solver, awaited) {
            self.guide.clear();
            return None;
        }
        Some(match value < d.high(x) {
            true => self.choose(solver, x, value, Alternative::Above),
            false => self.choose(solver, x, value - 1, Alternative::AtMost),
        })
    }
}

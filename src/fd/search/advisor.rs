//! Brings the learner into a search that is taking long, without changing the order of its
//! solutions.
//!
//! The two take turns. The search goes on at the bottom of its tree, as its options say. The
//! learner works from the top: it takes the highest node on the search's path that it does not know
//! to hold a solution, and either finds one there, a *witness*, or proves that there is none. Then
//! the search leaves that node at once. It skips only what holds no solution, so its answers stay
//! the same.
//!
//! Where order does not matter, the search also goes straight to each witness. That is so under the
//! option `free`, and while the least cost is being looked for. The learner's model may lack some
//! constraints, so a witness counts as a solution only once the search has reached it.

use rustc_hash::FxHashMap;

use super::draft::{Draft, Names};
use super::{Alternative, Search, Selection};
use crate::fd::translation::clamped;
use crate::fd::{Int, Order, Solver, Var};
use crate::learn::{self, Answer, Lit, Portfolio, Solution};

/// When a search consults the learner.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Learning {
    Never,
    /// Once it has gone on for a while.
    #[default]
    WhenHard,
    /// At every step, from the first. This is slow, and is meant for tests.
    Always,
}

/// What a search should do next.
pub(super) enum Advice {
    GoOn,
    /// The node before this choice holds no solution.
    Leave(usize),
    /// The node before this choice may hold the solution that is now the search's guide.
    Visit(usize),
    /// The guide may be a better solution, anywhere in the tree.
    Try,
    /// No solution is better than the best so far.
    Finish,
}

pub struct Learner {
    /// The number of the search that it serves.
    pub search: usize,
    stage: Stage,
}

enum Stage {
    Building(Box<Draft>),
    Ready(Box<Advisor>),
}

struct Advisor {
    portfolio: Portfolio,
    names: Names,
    witness: Option<Solution>,
}

impl Search {
    /// Called when the search pauses. The learner may take `room` bytes.
    #[cold]
    pub(super) fn consult(&mut self, solver: &mut Solver, id: usize, room: usize) -> Advice {
        let is_forced = solver.learning == Learning::Always;
        if is_forced {
            self.effort.force_turn();
        } else if solver.learning == Learning::Never || !self.earn(solver) {
            return Advice::GoOn;
        }
        let mut advice = Advice::GoOn;
        if let Some(mut stage) = self.find_learner(solver, id, room) {
            // A forced learner is ready for the first step, unless its model is large.
            while let Stage::Building(draft) = stage {
                stage = self.build(draft);
                if !is_forced || stage.bytes().is_none_or(|bytes| bytes > 1 << 20) {
                    break;
                }
            }
            if let Stage::Ready(advisor) = &mut stage {
                let conflicts = advisor.portfolio.conflicts();
                advice = advisor.take_turn(self, solver);
                solver.statistics.conflicts += advisor.portfolio.conflicts() - conflicts;
            }
            // A search that fits the memory without the learner must not fail because of it.
            (solver.advisor, solver.advisor_bytes) = match stage.bytes() {
                Some(bytes) if bytes <= room => {
                    (Some(Box::new(Learner { search: id, stage })), bytes)
                }
                _ => (None, 0),
            };
        }
        let is_moved = !matches!(advice, Advice::GoOn);
        solver.statistics.shortcuts += u64::from(is_moved);
        solver.fuel = if is_forced { 2 } else { self.effort.next_turn(is_moved) };
        advice
    }

    /// Takes the search's learner out of the solver, or starts one if that is worth the time by now.
    fn find_learner(&mut self, solver: &mut Solver, id: usize, room: usize) -> Option<Stage> {
        if let Some(learner) = solver.advisor.take_if(|learner| learner.search == id) {
            return Some(learner.stage);
        }
        let root =
            self.objective.as_ref().map(|it| it.root).or(self.choices.first().map(|it| it.mark))?;
        let is_due = self.effort.claim_model(|| Draft::estimate(&self.vars, solver, root));
        // Half of the room is left for what will be learnt.
        let room = room / 2 / self.strategy.threads.max(1);
        is_due.then(|| Stage::Building(Box::new(Draft::new(self, solver, root, room))))
    }

    fn build(&self, mut draft: Box<Draft>) -> Stage {
        if !draft.advance(self.effort.model_allowance(draft.model().bytes())) {
            return Stage::Building(draft);
        }
        let (model, names) = draft.into_parts();
        let portfolio = Portfolio::new(model, self.strategy.threads);
        Stage::Ready(Box::new(Advisor { portfolio, names, witness: None }))
    }

    /// Whether skipping a failing part of the tree leaves the order of the rest as it is. Random
    /// choices and weights depend on every node that was visited.
    fn may_skip(&self) -> bool {
        let is_random =
            self.strategy.selection == Selection::Random || self.strategy.order == Order::Random;
        let is_weighted =
            self.strategy.selection == Selection::WeightedDegree && !self.is_known_hard;
        self.is_unordered() || !(is_random || is_weighted)
    }
}

impl Stage {
    /// The memory that it takes, unless it has run out of room.
    fn bytes(&self) -> Option<usize> {
        match self {
            Stage::Building(draft) => (!draft.model().is_full()).then(|| draft.bytes()),
            Stage::Ready(advisor) => Some(advisor.portfolio.bytes()),
        }
    }
}

impl Advisor {
    fn take_turn(&mut self, search: &mut Search, solver: &Solver) -> Advice {
        let mut work = self.portfolio.work();
        self.catch_up(search);
        let mut advice = None;
        loop {
            search.effort.spend(self.portfolio.work() - work);
            work = self.portfolio.work();
            if advice.is_some() || search.effort.credit <= 0 {
                return advice.unwrap_or(Advice::GoOn);
            }
            advice = self.ask(search, solver);
        }
    }

    /// Tells the learner of the solutions that the search has found.
    fn catch_up(&mut self, search: &mut Search) {
        if let Some(values) = search.incumbent.take() {
            let mut hint = Vec::new();
            for (x, value) in search.vars.iter().zip(&values) {
                let value = clamped(value);
                hint.extend(
                    self.names
                        .by_var
                        .get(x)
                        .into_iter()
                        .flat_map(|x| [x.at_least(value), x.at_most(value)]),
                );
            }
            if !self.witness.as_ref().is_some_and(|it| hint.iter().all(|&lit| it.satisfies(lit)))
                && let Answer::Solution(solution) = self.portfolio.follow(&hint)
            {
                self.witness = Some(solution);
            }
        }
        if let Some((cost, objective)) = self.names.cost.zip(search.objective.as_mut()) {
            let cheaper =
                objective.best.as_ref().map_or(Lit::TRUE, |best| cost.at_most(clamped(best) - 1));
            self.portfolio.impose(cheaper);
            self.witness.take_if(|witness| !witness.satisfies(cheaper));
            objective.floor =
                objective.floor.clone().max(self.portfolio.floor().map_or(Int::Inf, Int::Small));
        }
    }

    /// Puts one question to the learner. Gives `None` if it is ready for another.
    fn ask(&mut self, search: &mut Search, solver: &Solver) -> Option<Advice> {
        let budget = search.effort.credit as u64;
        if self.names.cost.is_some() && search.objective.as_ref().is_some_and(|it| !it.has_tried) {
            let answer = self.portfolio.improve(budget);
            return Some(match self.hear(search, answer) {
                Some(true) => self.lead(search, Advice::Try),
                Some(false) => Advice::Finish,
                None => Advice::GoOn,
            });
        }
        let depth = self.first_doubt(search, solver);
        if depth == search.choices.len() || (depth > 0 && !search.may_skip()) {
            return Some(Advice::GoOn);
        }
        let assumptions = self.describe(search, solver, depth);
        search.effort.spend(assumptions.len() as u64);
        let answer = self.portfolio.solve(&assumptions, budget);
        match self.hear(search, answer) {
            Some(true)
                if search.is_unordered() && search.choices[depth].node > search.latest_leaf =>
            {
                Some(self.lead(search, Advice::Visit(depth)))
            }
            Some(true) => None,
            Some(false) => Some(Advice::Leave(depth)),
            None => Some(Advice::GoOn),
        }
    }

    /// Whether an answer says that there is a solution, if it says either.
    fn hear(&mut self, search: &mut Search, answer: Answer) -> Option<bool> {
        let has_solution = match answer {
            Answer::Unknown => return None,
            Answer::Refuted => false,
            Answer::Solution(solution) => {
                self.witness = Some(solution);
                true
            }
        };
        search.effort.note_answer();
        Some(has_solution)
    }

    /// Makes the witness the search's guide.
    fn lead(&self, search: &mut Search, advice: Advice) -> Advice {
        let values = self.witness.iter().flat_map(|witness| {
            self.names.labelled.iter().map(|&(x, name, _)| (x, Int::Small(witness.value(name))))
        });
        search.guide = values.rev().collect();
        advice
    }

    /// The first choice whose node does not hold the witness, or else the number of choices.
    fn first_doubt(&self, search: &Search, solver: &Solver) -> usize {
        let (Some(witness), Some(first)) = (&self.witness, search.choices.first()) else {
            return 0;
        };
        let d = &solver.store;
        let admits = |name, (low, high): (i64, i64)| (low..=high).contains(&witness.value(name));
        let excluding =
            self.names.labelled.iter().filter(|&&(x, name, _)| !admits(name, d.bounds(x)));
        let mut lost: FxHashMap<Var, learn::Var> =
            excluding.map(|&(x, name, _)| (x, name)).collect();
        // Going back in time, the last variable to regain its value was the first to lose it.
        let mut earliest = usize::MAX;
        for (change, x, bounds) in d.history(&solver.levels[first.mark].store).rev() {
            if lost.get(&x).is_some_and(|&name| admits(name, bounds)) {
                lost.remove(&x);
                earliest = change;
            }
        }
        let holds = |mark: usize| lost.is_empty() && !solver.levels[mark].store.follows(earliest);
        search.choices.partition_point(|choice| holds(choice.mark))
    }

    /// Literals that hold at the node before a choice: the branches that lead there, which seldom
    /// change from one question to the next, and then the bounds of the labelled variables.
    fn describe(&self, search: &Search, solver: &Solver, depth: usize) -> Vec<Lit> {
        let mut lits = Vec::new();
        for choice in &search.choices[..depth] {
            let (Some(x), value) = (self.names.by_var.get(&choice.x), clamped(&choice.value))
            else {
                continue;
            };
            match choice.alternative {
                Alternative::Above => lits.push(x.at_most(value)),
                Alternative::AtMost => lits.push(x.at_least(value + 1)),
                Alternative::Exclude | Alternative::NextAbove | Alternative::NextBelow => {
                    lits.extend([x.at_most(value), x.at_least(value)]);
                }
                Alternative::Anything => {}
            }
        }
        let changes = solver.store.history(&solver.levels[search.choices[depth].mark].store);
        let earlier: FxHashMap<Var, (i64, i64)> =
            changes.rev().map(|(_, x, bounds)| (x, bounds)).collect();
        for &(x, name, (root_low, root_high)) in &self.names.labelled {
            let (low, high) = earlier.get(&x).copied().unwrap_or(solver.store.bounds(x));
            lits.extend((low > root_low).then(|| name.at_least(low)));
            lits.extend((high < root_high).then(|| name.at_most(high)));
        }
        lits
    }
}

//! Labeling: depth-first search that can stop at a leaf and be resumed.
//!
//! A search lives in the solver until the level it was started in is undone. Its choices are marks
//! of the solver, so whatever happens after a leaf must be undone before it is resumed. With an
//! objective it is branch and bound: each resumption may bring a value that later leaves must beat.
//! A search that takes long is helped by the learner: see `advisor`.

mod advisor;
mod draft;
mod effort;
mod guided;
mod objective;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::SplitMix64;

use super::solver::Built;
use super::store::{Outcome, Store};
use super::{Int, Progress, Solver, Var};
pub use advisor::{Learner, Learning};
use effort::Effort;
use objective::Objective;

/// Which variable to branch on. Ties go to the leftmost.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Selection {
    #[default]
    Leftmost,
    SmallestDomain,
    /// The smallest domain, and among those the most constraints.
    MostConstrained,
    LeastMin,
    GreatestMax,
    /// The smallest domain for its constraints, weighted by how often they have failed.
    WeightedDegree,
    Random,
}

/// Which values come first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Order {
    #[default]
    Up,
    Down,
    Random,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Branching {
    /// A value, or else not that value.
    #[default]
    Step,
    /// Each value in turn.
    Enumerate,
    /// One half of the range, or else the other.
    Bisect,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Strategy {
    pub selection: Selection,
    pub order: Order,
    pub branching: Branching,
    pub seed: u64,
    /// The solutions may come in any order.
    pub is_free: bool,
    /// How many threads the learner may use, if more than one.
    pub threads: usize,
}

/// What a search is for, and what is known beforehand.
#[derive(Default)]
pub struct Plan {
    /// The variable to minimise.
    pub cost: Option<Var>,
    /// A cost that has just been fixed at its least value.
    pub settled: Option<Var>,
    /// A value for each variable that is likely to make a solution.
    pub incumbent: Option<Vec<Int>>,
    /// A search of the same variables has just needed the learner.
    pub is_hard: bool,
}

/// Where a search has stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reached {
    /// All the variables are fixed.
    Solution,
    /// A variable that the caller waits for is fixed. The rest of this branch is the caller's.
    Awaited,
    /// A leaf breaks a constraint, which is a fault of the solver.
    Violation,
    /// Time to look for interrupts.
    Pause,
    /// No leaf is left, or a number was too large: see `take_overflow`.
    End,
}

/// Tells whether the caller waits for a variable to be fixed.
pub type Awaited<'a> = &'a dyn Fn(&Solver, Var) -> bool;

#[derive(Clone, Copy)]
enum Alternative {
    Exclude,
    NextAbove,
    NextBelow,
    Above,
    AtMost,
    /// The whole search, after a try at a witness.
    Anything,
}

struct Choice {
    mark: usize,
    /// The variables before this place were fixed.
    first_open: usize,
    x: Var,
    value: Int,
    alternative: Alternative,
    /// The solver's count of nodes when it was made.
    node: u64,
}

#[derive(Default)]
pub(super) struct Search {
    vars: Vec<Var>,
    strategy: Strategy,
    random: Option<SplitMix64>,
    objective: Option<Box<Objective>>,
    choices: Vec<Choice>,
    first_open: usize,
    /// Where the solver's list of fixed variables stood at the start, and at the present node.
    fixed_at_start: usize,
    fixed_at_node: usize,
    /// The present node is done with, so the search goes on by backtracking.
    is_spent: bool,
    /// The solver's count of nodes at the latest leaf.
    latest_leaf: u64,
    /// Values to try before any others, last first.
    guide: Vec<(Var, Int)>,
    /// The values of a solution that the learner has yet to hear of.
    incumbent: Option<Vec<Int>>,
    settled: Option<Var>,
    effort: Effort,
    is_known_hard: bool,
}

impl Solver {
    /// Prepares to label variables with finite domains, and returns the search's number.
    pub fn start_search(&mut self, vars: Vec<Var>, mut strategy: Strategy, plan: Plan) -> usize {
        // The node of an enumerating choice still holds the values that are done with, so a search
        // that went back to it would give their solutions again.
        if strategy.is_free && strategy.branching == Branching::Enumerate {
            strategy.branching = Branching::Step;
        }
        self.hold(size_of::<Search>() + size_of_val(&vars[..]));
        self.built.push(Built::Search);
        let values = plan.incumbent.iter().flatten().filter(|_| strategy.is_free).cloned();
        let fixed = self.store.fixed.len();
        let mut search = Search {
            guide: vars.iter().copied().zip(values).collect(),
            vars,
            strategy,
            objective: plan
                .cost
                .map(|cost| Box::new(Objective::new(cost, self.store.low(cost), self.mark()))),
            fixed_at_start: fixed,
            fixed_at_node: fixed,
            incumbent: plan.incumbent,
            settled: plan.settled,
            is_known_hard: plan.is_hard,
            ..Search::default()
        };
        search.effort.started = self.statistics.nodes;
        if plan.is_hard {
            search.effort.expect_hardness();
        }
        self.searches.push(search);
        if self.learning == Learning::Always {
            self.fuel = 0;
        }
        self.searches.len() - 1
    }

    /// How many variables had been fixed when a search started, and whether it may have leaves
    /// left.
    pub fn search_state(&self, id: usize) -> (usize, bool) {
        let search = &self.searches[id];
        (search.fixed_at_start, !search.choices.is_empty() || search.objective.is_some())
    }

    /// The least cost that a search has found, and a bound on what it may yet find.
    pub fn standing(&self, id: usize) -> Option<[Int; 2]> {
        let Objective { best, floor, .. } = &**self.searches[id].objective.as_ref()?;
        best.as_ref().map(|best| [best.clone(), floor.min(best).clone()])
    }

    /// Goes on propagating in a search that has paused. True if nothing is left to do, so that the
    /// solver can be put to other uses before the search is resumed.
    pub fn settle(&mut self, id: usize) -> bool {
        const FUEL_UNTIL_NEXT_TRY: i64 = 64;
        if !self.searches[id].is_spent {
            match self.propagate() {
                Ok(Progress::Fixpoint) => return true,
                Ok(Progress::Paused) => {}
                Err(_) => {
                    self.statistics.failures += 1;
                    self.searches[id].is_spent = true;
                }
            }
        }
        self.fuel = self.fuel.min(FUEL_UNTIL_NEXT_TRY);
        false
    }

    /// Runs a search to its next leaf at which the objective is below `best`. The solver may grow
    /// to `room` bytes.
    pub fn resume(
        &mut self,
        id: usize,
        best: Option<&Int>,
        awaited: Option<Awaited>,
        room: usize,
    ) -> Reached {
        let Some(mut search) = self.searches.get_mut(id).map(std::mem::take) else {
            return Reached::End;
        };
        if let Some((objective, best)) = search.objective.as_mut().zip(best) {
            objective.update(best, self.statistics.failures);
        }
        let mut reached = search.run(self, awaited);
        let is_leaf = matches!(reached, Reached::Solution | Reached::Awaited);
        if is_leaf && !self.check_fixed(search.checked(self)) {
            reached = Reached::Violation;
        }
        search.is_spent = reached != Reached::Pause;
        match reached {
            Reached::Pause => {
                // The learner takes at most half of what is free.
                let room = room.saturating_sub(self.bytes() - self.advisor_bytes) / 2;
                let advice = search.consult(self, id, room);
                search.is_spent = search.follow(self, advice).is_err();
            }
            Reached::Solution if search.objective.is_some() => {
                search.incumbent = Some(search.vars.iter().map(|&x| self.store.low(x)).collect());
            }
            Reached::Solution => {
                search.effort.note_solution();
                // The search may now be cut, which would leave its learner taking up memory.
                if self.advisor_bytes > room / 16 {
                    (self.advisor, self.advisor_bytes) = (None, 0);
                }
            }
            Reached::Awaited | Reached::Violation | Reached::End => {}
        }
        if reached != Reached::Pause {
            search.latest_leaf = self.statistics.nodes;
        }
        self.searches[id] = search;
        reached
    }
}

impl Search {
    fn run(&mut self, solver: &mut Solver, awaited: Option<Awaited>) -> Reached {
        let mut alive = !self.is_spent && self.bound(&mut solver.store).is_ok();
        loop {
            while !alive {
                if solver.store.overflowed {
                    return Reached::End;
                }
                alive = match self.choices.pop() {
                    Some(choice) => self.take_alternative(solver, choice).is_ok(),
                    None if self.objective.as_mut().is_some_and(|it| it.has_skipped()) => {
                        self.start_again(solver).is_ok()
                    }
                    None => return Reached::End,
                };
            }
            match solver.propagate() {
                Ok(Progress::Fixpoint) => {}
                Ok(Progress::Paused) => return Reached::Pause,
                Err(_) => {
                    solver.statistics.failures += 1;
                    alive = false;
                    continue;
                }
            }
            if !self.guide.is_empty()
                && let Some(outcome) = self.follow_guide(solver, awaited)
            {
                alive = outcome.is_ok();
                continue;
            }
            if self.has_fixed_awaited(solver, awaited) {
                return Reached::Awaited;
            }
            let Some(x) = self.select(solver) else { return Reached::Solution };
            if self.strategy.selection != Selection::Leftmost {
                solver.fuel -= (self.vars.len() - self.first_open) as i64 / 8;
            }
            alive = self.branch(solver, x).is_ok();
        }
    }

    /// How many variables have stayed fixed since the latest leaf was checked, or since the start.
    fn checked(&self, solver: &Solver) -> usize {
        let standing = self.choices.iter().rfind(|choice| choice.node <= self.latest_leaf);
        standing.map_or(self.fixed_at_start, |choice| solver.counts_at(choice.mark).1)
    }

    #[inline]
    fn has_fixed_awaited(&self, solver: &Solver, awaited: Option<Awaited>) -> bool {
        let fixed = || solver.store.fixed[self.fixed_at_node..].iter();
        awaited.is_some_and(|awaited| fixed().any(|&x| awaited(solver, x)))
    }

    #[inline]
    fn bound(&self, d: &mut Store) -> Outcome {
        self.objective.as_ref().map_or(Ok(()), |objective| objective.cap(d))
    }

    fn random_below(&mut self, count: u64) -> u64 {
        let seed = self.strategy.seed;
        self.random.get_or_insert_with(|| SplitMix64::seed_from_u64(seed)).random_range(0..count)
    }

    #[inline]
    fn select(&mut self, solver: &Solver) -> Option<Var> {
        let d = &solver.store;
        self.first_open += self.vars[self.first_open..].iter().position(|&x| !d.is_fixed(x))?;
        let rest = &self.vars[self.first_open..];
        let open = || rest.iter().copied().filter(|&x| !d.is_fixed(x));
        match self.strategy.selection {
            Selection::Leftmost => rest.first().copied(),
            Selection::SmallestDomain => smallest_domain(d, rest),
            Selection::MostConstrained => {
                let least = d.size(smallest_domain(d, rest)?);
                let tied = open().filter(|&x| d.size(x) == least);
                tied.min_by_key(|&x| std::cmp::Reverse(solver.degree(x, |_| 1)))
            }
            Selection::LeastMin => open().min_by_key(|&x| d.low(x)),
            Selection::GreatestMax => open().min_by_key(|&x| -d.high(x)),
            Selection::WeightedDegree => {
                let weight = |x| solver.degree(x, |failures| u64::from(failures) + 1) as f64;
                let scored = open().map(|x| (d.count(x) as f64 / weight(x), x));
                scored.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, x)| x)
            }
            Selection::Random => {
                let open: Vec<Var> = open().collect();
                Some(open[self.random_below(open.len() as u64) as usize])
            }
        }
    }

    fn random_value(&mut self, d: &Store, x: Var) -> Int {
        let mut skipped = Int::Small(self.random_below(d.count(x).min(1 << 62)) as i64);
        for (low, high) in d.domain(x).intervals() {
            if low + &skipped <= *high {
                return low + skipped;
            }
            skipped = skipped - (high - low) - 1;
        }
        d.low(x)
    }

    #[inline]
    fn branch(&mut self, solver: &mut Solver, x: Var) -> Outcome {
        let d = &solver.store;
        let (value, alternative) = match (self.strategy.branching, self.strategy.order) {
            (Branching::Step, Order::Up) => (d.low(x), Alternative::Exclude),
            (Branching::Step, Order::Down) => (d.high(x), Alternative::Exclude),
            (Branching::Enumerate, Order::Up) => (d.low(x), Alternative::NextAbove),
            (Branching::Enumerate, Order::Down) => (d.high(x), Alternative::NextBelow),
            (Branching::Bisect, order) => {
                let middle = (d.low(x) + d.high(x)).div_trunc(&Int::Small(2)).min(d.high(x) - 1);
                let up =
                    order == Order::Up || (order == Order::Random && self.random_below(2) == 0);
                (middle, if up { Alternative::Above } else { Alternative::AtMost })
            }
            (_, Order::Random) => (self.random_value(d, x), Alternative::Exclude),
        };
        self.choose(solver, x, value, alternative)
    }

    /// Takes the branch that is the opposite of `alternative`.
    #[inline(always)]
    fn choose(&mut self, solver: &mut Solver, x: Var, value: Int, other: Alternative) -> Outcome {
        let mark = solver.mark();
        self.enter_node(solver);
        let outcome = match other {
            Alternative::Above => solver.store.at_most(x, &value),
            Alternative::AtMost => solver.store.at_least(x, &(&value + 1)),
            _ => solver.store.assign(x, &value),
        };
        let first_open = self.first_open;
        let node = solver.statistics.nodes;
        self.choices.push(Choice { mark, first_open, x, value, alternative: other, node });
        outcome
    }

    #[inline(always)]
    fn enter_node(&mut self, solver: &mut Solver) {
        solver.statistics.nodes += 1;
        solver.fuel -= 1;
        self.fixed_at_node = solver.store.fixed.len();
    }

    #[inline]
    fn take_alternative(&mut self, solver: &mut Solver, choice: Choice) -> Outcome {
        let Choice { mark, first_open, x, value, alternative, .. } = choice;
        solver.undo_to(mark);
        self.first_open = first_open;
        let d = &solver.store;
        let next = match alternative {
            Alternative::NextAbove => d.next_above(x, &value).filter(|next| *next != d.high(x)),
            Alternative::NextBelow => d.next_below(x, &value).filter(|next| *next != d.low(x)),
            _ => None,
        };
        if let Some(next) = next {
            self.choose(solver, x, next, alternative)?;
            return self.bound(&mut solver.store);
        }
        self.enter_node(solver);
        let d = &mut solver.store;
        match alternative {
            Alternative::Exclude => d.exclude(x, &value)?,
            Alternative::NextAbove => d.assign(x, &d.high(x))?,
            Alternative::NextBelow => d.assign(x, &d.low(x))?,
            Alternative::Above => d.at_least(x, &(value + 1))?,
            Alternative::AtMost => d.at_most(x, &value)?,
            Alternative::Anything => {}
        }
        self.bound(d)
    }
}

/// The leftmost open variable with the fewest values.
#[inline]
fn smallest_domain(d: &Store, vars: &[Var]) -> Option<Var> {
    let (mut best, mut fewest) = (None, u64::MAX);
    for &x in vars {
        let (min, max) = d.bounds(x);
        if min == max {
            continue;
        }
        let count = d.count(x);
        if count < fewest && count > 1 {
            (best, fewest) = (Some(x), count);
            if count == 2 {
                break;
            }
        }
    }
    best.or_else(|| vars.iter().copied().filter(|&x| !d.is_fixed(x)).min_by_key(|&x| d.size(x)))
}

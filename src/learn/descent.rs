//! Sets one engine to find a solution that is cheaper than the best so far.
//!
//! It makes a series of short attempts, each under some assumptions, and the engine keeps what it
//! learns in all of them. Only the attempt with no assumptions can prove that there is none.

use super::engine::{Answer, Engine};
use super::literal::{Lit, Solution, Var};
use super::model::Model;
use super::neighbourhood::Neighbourhoods;

/// How much work is done between two looks at whether an attempt has had its conflicts.
const STEP: u64 = 20_000;
/// The conflicts allowed to the plain attempt, and to any other.
const PLAIN_CONFLICTS: u64 = 1000;
const BRIEF_CONFLICTS: u64 = 100;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Aim {
    /// A greedy solution, which owes nothing to the one that the caller began with.
    Fresh,
    /// Any improvement.
    Plain,
    /// An improvement of at least `stride`, so that a long descent takes few steps.
    Leap,
    /// The lower bound, which is often the optimum. Failing raises it.
    Floor,
    /// An improvement that keeps much of the best solution.
    Nearby,
}

struct Attempt {
    aim: Aim,
    assumptions: Vec<Lit>,
    /// The engine's count of conflicts when it began.
    begun: u64,
}

pub struct Descent {
    cost: Var,
    attempt: Option<Attempt>,
    /// The cost of a solution that the caller has yet to check. Until then, beating it is only
    /// assumed.
    unchecked: Option<i64>,
    stride: i64,
    /// The attempts that are planned, last first.
    plan: Vec<Aim>,
    /// How many neighbourhoods to try for each plain attempt: more while they pay.
    nearby: usize,
    least_nearby: usize,
    neighbourhoods: Neighbourhoods,
}

impl Descent {
    /// Those with odd seeds spend most of their time near the best solution.
    pub fn new(cost: Var, seed: u64) -> Descent {
        let least_nearby = if seed % 2 == 1 { 64 } else { 2 };
        let (plan, neighbourhoods) = (vec![Aim::Fresh], Neighbourhoods::new(seed));
        let nearby = least_nearby;
        Descent {
            cost,
            attempt: None,
            unchecked: None,
            stride: 1,
            plan,
            nearby,
            least_nearby,
            neighbourhoods,
        }
    }

    /// Looks for a solution that is cheaper than `best`, which the engine must already require. If
    /// it `goes_on`, it spends the rest of its budget on improving the one that it finds.
    pub fn run(
        &mut self,
        engine: &mut Engine,
        model: &Model,
        best: Option<&Solution>,
        budget: u64,
        goes_on: bool,
    ) -> Answer {
        let (deadline, mut found) = (engine.trail.work.saturating_add(budget), None::<Solution>);
        while engine.trail.work < deadline {
            let attempt = self
                .attempt
                .take()
                .unwrap_or_else(|| self.next_attempt(engine, model, found.as_ref().or(best)));
            let answer = engine.solve(&attempt.assumptions, STEP);
            let conflicts = engine.conflicts - attempt.begun;
            let allowed = if attempt.aim == Aim::Plain { PLAIN_CONFLICTS } else { BRIEF_CONFLICTS };
            match answer {
                Answer::Unknown if conflicts < allowed => self.attempt = Some(attempt),
                Answer::Refuted if attempt.assumptions.is_empty() => return answer,
                Answer::Refuted if attempt.aim == Aim::Plain => break,
                _ => self.adapt(attempt.aim, &answer, conflicts),
            }
            if let Answer::Solution(solution) = answer {
                self.unchecked = Some(solution.value(self.cost));
                found = Some(solution);
                if !goes_on {
                    break;
                }
            }
        }
        if self.unchecked.take().is_some() {
            self.attempt = None;
        }
        found.map_or(Answer::Unknown, Answer::Solution)
    }

    fn adapt(&mut self, aim: Aim, answer: &Answer, conflicts: u64) {
        match (aim, answer) {
            (Aim::Plain | Aim::Leap, Answer::Solution(_)) if conflicts < BRIEF_CONFLICTS => {
                self.stride = self.stride.saturating_mul(2);
            }
            (Aim::Leap, _) => self.stride = (self.stride / 4).max(1),
            (Aim::Nearby, Answer::Solution(_)) => {
                self.nearby = (2 * self.nearby).min(64);
                self.plan.push(Aim::Nearby);
            }
            (Aim::Nearby, _) => self.neighbourhoods.resize(*answer == Answer::Refuted),
            (Aim::Plain, Answer::Unknown) => {
                self.plan = [vec![Aim::Nearby; self.nearby], vec![Aim::Floor]].concat();
                self.nearby = (self.nearby - self.nearby / 4).max(self.least_nearby);
            }
            _ => {}
        }
    }

    fn next_attempt(
        &mut self,
        engine: &mut Engine,
        model: &Model,
        best: Option<&Solution>,
    ) -> Attempt {
        let (floor, ceiling) = engine.trail.root_bounds(self.cost);
        let ceiling = self.unchecked.map_or(ceiling, |cost| cost - 1);
        self.stride = self.stride.min((ceiling - floor) / 2).max(1);
        let aim = if self.stride > 1 { Aim::Leap } else { self.plan.pop().unwrap_or(Aim::Plain) };
        match best {
            _ if aim == Aim::Fresh => engine.brancher.aim_at_cheap_ends(&engine.trail),
            Some(best) => engine.brancher.aim_at(best),
            None => {}
        }
        let (aim, mut assumptions) = match (aim, best) {
            (Aim::Fresh, _) => (aim, Vec::new()),
            (Aim::Leap, _) => (aim, vec![self.cost.at_most(ceiling + 1 - self.stride)]),
            (Aim::Floor, _) if floor < ceiling => (aim, vec![self.cost.at_most(floor)]),
            (Aim::Nearby, Some(best)) => {
                engine.trail.work += (model.sums.len() + 10 * model.decisions.len()) as u64;
                (aim, self.neighbourhoods.choose(model, best))
            }
            _ => (Aim::Plain, Vec::new()),
        };
        assumptions.splice(..0, self.unchecked.map(|_| self.cost.at_most(ceiling)));
        Attempt { aim, assumptions, begun: engine.conflicts }
    }
}

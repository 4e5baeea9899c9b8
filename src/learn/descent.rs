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
/// Where each conflict takes more work than this, and a little for each variable, an attempt is
/// allowed fewer, down to a tenth.
const WORK_PER_CONFLICT: u64 = 20_000;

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
    uses_relaxation: bool,
    conflicts: u64,
    work: u64,
}

impl Attempt {
    fn is_spent(&self, model: &Model) -> bool {
        let usual = WORK_PER_CONFLICT + 10 * model.preferences.len() as u64;
        let allowed = if self.aim == Aim::Plain { PLAIN_CONFLICTS } else { BRIEF_CONFLICTS };
        self.conflicts >= allowed
            || (self.conflicts >= allowed / 10 && self.work >= allowed * usual)
    }
}

pub struct Descent {
    cost: Var,
    attempt: Option<Attempt>,
    /// The cost of a solution that the caller has yet to check. Until then, beating it is only
    /// assumed.
    unchecked: Option<i64>,
    stride: i64,
    /// A leap has failed.
    has_overreached: bool,
    planned: Option<Aim>,
    /// The work that neighbourhoods earn, in sixteenths of that of plain attempts.
    nearby_share: i64,
    /// The work that they have done, and that is owed to them.
    nearby_work: i64,
    nearby_credit: i64,
    neighbourhoods: Neighbourhoods,
}

impl Descent {
    /// Those with odd seeds spend most of their time near the best solution.
    pub fn new(model: &Model, cost: Var, seed: u64) -> Descent {
        Descent {
            cost,
            attempt: None,
            unchecked: None,
            stride: 1,
            has_overreached: false,
            planned: Some(Aim::Fresh),
            nearby_share: if seed % 2 == 1 { 256 } else { 3 },
            nearby_work: 0,
            nearby_credit: 0,
            neighbourhoods: Neighbourhoods::new(model, seed),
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
            let mut attempt = self
                .attempt
                .take()
                .unwrap_or_else(|| self.next_attempt(engine, model, found.as_ref().or(best)));
            let (conflicts, work) = (engine.conflicts, engine.trail.work);
            engine.uses_relaxation = attempt.uses_relaxation;
            engine.brancher.is_greedy = attempt.aim == Aim::Fresh;
            let answer = engine.solve(&attempt.assumptions, STEP);
            (engine.uses_relaxation, engine.brancher.is_greedy) = (true, false);
            attempt.conflicts += engine.conflicts - conflicts;
            attempt.work += engine.trail.work - work;
            match answer {
                Answer::Unknown if !attempt.is_spent(model) => self.attempt = Some(attempt),
                Answer::Refuted if attempt.assumptions.is_empty() => return answer,
                Answer::Refuted if attempt.aim == Aim::Plain => break,
                _ => self.adapt(&attempt, &answer),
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

    fn adapt(&mut self, attempt: &Attempt, answer: &Answer) {
        match (attempt.aim, answer) {
            (Aim::Plain | Aim::Leap, Answer::Solution(_))
                if attempt.conflicts < BRIEF_CONFLICTS =>
            {
                self.stride = self.stride.saturating_mul(2);
            }
            (Aim::Leap, _) => {
                (self.stride, self.has_overreached) = ((self.stride / 4).max(1), true)
            }
            (Aim::Nearby, _) => {
                self.neighbourhoods.note(answer, attempt.conflicts, attempt.work);
                self.nearby_work += attempt.work as i64;
                self.nearby_credit -= attempt.work as i64;
                // While they pay, they may go on for as long again as they have so far.
                if matches!(answer, Answer::Solution(_)) {
                    let earned = self.nearby_work + 8 * attempt.work as i64;
                    self.nearby_credit = self.nearby_credit.max(earned);
                }
            }
            (Aim::Plain, Answer::Unknown) => self.planned = Some(Aim::Floor),
            _ => {}
        }
        if attempt.aim == Aim::Plain {
            self.nearby_credit += attempt.work as i64 * self.nearby_share / 16;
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
        // The first solution may be so poor that doubling from 1 would take many descents.
        if self.stride > 1 && !self.has_overreached {
            self.stride = self.stride.max((ceiling - floor) / 16);
        }
        self.stride = self.stride.min((ceiling - floor) / 2).max(1);
        if best.is_none() {
            self.nearby_credit = 0;
        }
        let usual = if self.nearby_credit > 0 { Aim::Nearby } else { Aim::Plain };
        let aim = if self.stride > 1 { Aim::Leap } else { self.planned.take().unwrap_or(usual) };
        let (mut uses_relaxation, mut work) = (aim != Aim::Fresh, 0);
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
                let kept;
                (kept, uses_relaxation) = self.neighbourhoods.choose(model, best);
                work = (100 + model.sums.len() + 30 * model.decisions.len()) as u64;
                (aim, kept)
            }
            _ => (Aim::Plain, Vec::new()),
        };
        assumptions.splice(..0, self.unchecked.map(|_| self.cost.at_most(ceiling)));
        engine.trail.work += work;
        Attempt { aim, assumptions, uses_relaxation, conflicts: 0, work }
    }
}

//! One engine for each thread, all on the same question.
//!
//! They take turns of equal work. Between turns they share the best solution and the bounds that
//! each has proved. Nothing passes between them during a turn, and the first in the list with an
//! answer wins, so the result does not depend on how the threads are scheduled.

use std::sync::Arc;

use super::descent::Descent;
use super::engine::{Answer, Engine};
use super::literal::{Lit, Solution};
use super::model::Model;

/// The most work that is spent on completing a hint.
const HINT_BUDGET: u64 = 5_000_000;

struct Worker {
    engine: Engine,
    descent: Option<Descent>,
}

pub struct Portfolio {
    model: Arc<Model>,
    workers: Vec<Worker>,
    /// The latest solution.
    best: Option<Solution>,
}

impl Portfolio {
    /// Takes a finished model.
    pub fn new(model: Model, threads: usize) -> Portfolio {
        let model = Arc::new(model);
        let worker = |seed| Worker {
            engine: Engine::new(&model, seed),
            descent: model.objective.map(|cost| Descent::new(&model, cost, seed)),
        };
        Portfolio { workers: (0..threads.max(1) as u64).map(worker).collect(), model, best: None }
    }

    /// An estimate of the memory in use.
    pub fn bytes(&self) -> usize {
        self.workers.iter().map(|worker| worker.engine.bytes()).sum()
    }

    /// The work that one thread has done.
    pub fn work(&self) -> u64 {
        self.workers[0].engine.trail.work
    }

    pub fn conflicts(&self) -> u64 {
        self.workers.iter().map(|worker| worker.engine.conflicts).sum()
    }

    /// No solution that satisfies what was imposed costs less than this.
    pub fn floor(&self) -> Option<i64> {
        Some(self.workers[0].engine.trail.root_low(self.model.objective?.side()))
    }

    /// Makes a literal hold from now on.
    pub fn impose(&mut self, lit: Lit) {
        self.workers.iter_mut().for_each(|worker| worker.engine.impose(lit));
    }

    /// Completes a solution that was found elsewhere, and searches near it from now on.
    pub fn follow(&mut self, hint: &[Lit]) -> Answer {
        let answer = self.workers[0].engine.solve(hint, HINT_BUDGET);
        self.adopt(answer)
    }

    /// Looks for a solution in which the assumptions hold.
    pub fn solve(&mut self, assumptions: &[Lit], budget: u64) -> Answer {
        let answers =
            take_turn(&mut self.workers, |worker| worker.engine.solve(assumptions, budget));
        self.conclude(answers)
    }

    /// Looks for a solution, and a cheap one. `Refuted` means that there is none at all.
    pub fn improve(&mut self, budget: u64) -> Answer {
        let (model, best) = (&self.model, self.best.as_ref());
        // A thread that stopped at its first solution would only wait for the others.
        let goes_on = self.workers.len() > 1;
        let answers = take_turn(&mut self.workers, |Worker { engine, descent }| match descent {
            Some(descent) => descent.run(engine, model, best, budget, goes_on),
            None => engine.solve(&[], budget),
        });
        self.conclude(answers)
    }

    fn conclude(&mut self, answers: Vec<Answer>) -> Answer {
        self.share_bounds();
        let rank = |answer: &Answer| match answer {
            Answer::Refuted => i64::MIN,
            Answer::Solution(solution) => self.model.objective.map_or(0, |x| solution.value(x)),
            Answer::Unknown => i64::MAX,
        };
        let answer = answers.into_iter().min_by_key(rank);
        self.adopt(answer.unwrap_or(Answer::Unknown))
    }

    fn adopt(&mut self, answer: Answer) -> Answer {
        if let Answer::Solution(solution) = &answer {
            for Worker { engine, .. } in &mut self.workers {
                engine.brancher.aim_at(solution);
                engine.brancher.is_guided = self.model.objective.is_some();
            }
            self.best = Some(solution.clone());
        }
        answer
    }

    fn share_bounds(&mut self) {
        if self.workers.len() > 1 {
            for side in self.model.vars().flat_map(|x| [x.side(), -x.side()]) {
                let lows = self.workers.iter().map(|worker| worker.engine.trail.root_low(side));
                self.impose(side.at_least(lows.max().unwrap_or(i64::MIN)));
            }
        }
    }
}

/// Runs `task` for each worker: the first on this thread, and each other on a thread of its own.
/// One that the system has no thread for misses the turn.
fn take_turn(workers: &mut [Worker], task: impl Fn(&mut Worker) -> Answer + Sync) -> Vec<Answer> {
    let (first, others) = match workers {
        [] => return Vec::new(),
        [only] => return vec![task(only)],
        [first, others @ ..] => (first, others),
    };
    std::thread::scope(|scope| {
        let spawn = |worker| std::thread::Builder::new().spawn_scoped(scope, || task(worker)).ok();
        let threads: Vec<_> = others.iter_mut().filter_map(spawn).collect();
        let mut answers = vec![task(first)];
        for thread in threads {
            answers.push(thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        answers
    })
}

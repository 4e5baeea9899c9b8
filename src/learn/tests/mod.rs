//! Checks what the engine infers and learns against brute force on small random problems.
//!
//! An explanation is right if every solution that satisfies its causes satisfies its conclusion. So
//! each problem comes with a definition, and all its solutions are listed beforehand. How the
//! constraints of `fd` are stated in a model is checked there.

mod problems;

use std::sync::Arc;

use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::SplitMix64;

use super::engine::Engine;
use super::trail::{Conflict, Reason};
use super::{Answer, Lit, Portfolio, Solution, Var};
use problems::{FAMILIES, Problem};

/// Runs a check once for each seed. `FD_TEST_SCALE` multiplies their number, for a longer hunt.
fn for_seeds(count: u64, mut check: impl FnMut(&mut SplitMix64)) {
    let scale = std::env::var("FD_TEST_SCALE").ok().and_then(|text| text.parse().ok()).unwrap_or(1);
    (0..count * scale).for_each(|seed| check(&mut SplitMix64::seed_from_u64(seed)));
}

fn assert_implied(solutions: &[Solution], causes: &[Lit], lit: Lit) {
    let breaks =
        |it: &&Solution| causes.iter().all(|&cause| it.satisfies(cause)) && !it.satisfies(lit);
    assert_eq!(solutions.iter().find(breaks), None, "{causes:?} do not imply {lit:?}");
}

/// Checks the explanation of each event from `first` on, at every strength it may be asked for.
fn check_events(engine: &mut Engine, first: usize, solutions: &[Solution]) {
    for at in first..engine.trail.events.len() {
        let event = engine.trail.events[at];
        for value in
            (event.old + 1..=event.new).filter(|_| !matches!(event.reason, Reason::Decision))
        {
            let (lit, mut causes) = (Lit { side: event.side, value }, Vec::new());
            engine.explain(lit, event.reason, at, &mut causes);
            let is_earlier =
                |&cause: &Lit| engine.trail.cause(cause).is_none_or(|event| event < at);
            assert!(causes.iter().all(|cause| engine.trail.is_true(*cause) && is_earlier(cause)));
            assert_implied(solutions, &causes, lit);
        }
    }
}

/// Takes random decisions until there is a conflict or a solution. Tells whether it learnt a
/// clause.
fn check_descent(engine: &mut Engine, solutions: &[Solution], random: &mut SplitMix64) -> bool {
    loop {
        let first = engine.trail.events.len();
        let outcome = engine.propagate(u64::MAX);
        if engine.trail.level() > 0 {
            check_events(engine, first, solutions);
        } else {
            let events = &engine.trail.events;
            events.iter().for_each(|event| assert_implied(solutions, &[], event.lit()));
        }
        if let Err(conflict @ Conflict { lit, reason }) = outcome {
            let mut causes = Vec::new();
            engine.explain(lit, reason, engine.trail.events.len(), &mut causes);
            assert_implied(solutions, &causes, lit);
            let lesson = engine.analyse(conflict);
            let negated: Vec<Lit> =
                lesson.iter().flat_map(|it| &it.clause).map(|&lit| !lit).collect();
            assert!(negated.iter().all(|&lit| engine.trail.is_true(lit)));
            assert_implied(solutions, &negated, Lit::FALSE);
            return lesson.is_some();
        }
        let mut open: Vec<Var> =
            engine.trail.vars().filter(|&x| !engine.trail.is_fixed(x)).collect();
        if open.is_empty() {
            assert!(solutions.contains(&engine.trail.solution()));
            return false;
        }
        // Two decisions at once run into conflicts that strong propagation would otherwise avoid.
        open.shuffle(random);
        for x in open.into_iter().take(random.random_range(1..=2)) {
            let (low, high) = engine.trail.bounds(x);
            engine
                .decide(x.at_most(random.random_range(low..high)).is(random.random()), usize::MAX);
        }
    }
}

#[test]
fn every_explanation_and_learnt_clause_follows_from_the_definitions() {
    for family in FAMILIES {
        let mut lessons = 0;
        for_seeds(40, |random| {
            let (model, solutions) = Problem::new(random, family).solve();
            let model = Arc::new(model);
            for _ in 0..6 {
                let mut engine = Engine::new(&model, 0);
                if engine.solve(&[], 0) != Answer::Refuted {
                    lessons += usize::from(check_descent(&mut engine, &solutions, random));
                }
            }
        });
        assert!(lessons > 0, "the problems are too easy to test conflicts");
    }
}

#[test]
fn optimising_in_short_turns_ends_at_the_least_cost() {
    for family in FAMILIES {
        for_seeds(20, |random| {
            let (model, solutions) = Problem::new(random, family).solve();
            let cost = model.objective.unwrap();
            let (mut portfolio, mut best) =
                (Portfolio::new(model, random.random_range(1..=2)), None);
            loop {
                match portfolio.improve(500) {
                    Answer::Solution(solution) => {
                        assert!(solutions.contains(&solution));
                        best = Some(solution.value(cost));
                        portfolio.impose(cost.at_most(solution.value(cost) - 1));
                    }
                    Answer::Unknown => {}
                    Answer::Refuted => break,
                }
            }
            assert_eq!(best, solutions.iter().map(|it| it.value(cost)).min());
        });
    }
}

#[test]
fn clauses_are_dropped_without_losing_a_solution() {
    // Pigeons in holes, with the clauses alone. It takes thousands of conflicts to see that there
    // is no room for the last pigeon, and without that one there is.
    let mut model = super::Model::new(usize::MAX);
    let present = model.new_lit();
    let holes: Vec<Vec<Lit>> = (0..7).map(|_| (0..8).map(|_| model.new_lit()).collect()).collect();
    for pigeon in 0..8 {
        model
            .clause(holes.iter().map(|hole| hole[pigeon]).chain((pigeon == 0).then_some(!present)));
    }
    holes.iter().for_each(|hole| model.at_most_one(hole));
    model.rows.clear();
    let mut engine = Engine::new(&Arc::new(model), 0);
    assert_eq!(engine.solve(&[present], u64::MAX), Answer::Refuted);
    assert!(engine.conflicts > super::engine::REDUCTION_PERIOD);
    assert!(matches!(engine.solve(&[], u64::MAX), Answer::Solution(_)));
}

#[test]
fn a_cycle_over_wide_domains_fails_in_few_steps() {
    for_seeds(60, |random| {
        let mut model = super::Model::new(usize::MAX);
        let size = random.random_range(2..6);
        let starts: Vec<Var> = (0..size).map(|_| model.new_var(&[(0, 1 << 40)])).collect();
        let (mut guards, mut least, mut most) = (Vec::new(), 0, 0);
        for at in 0..size {
            let shortest = random.random_range(-3..=3);
            let (guard, length) = (model.new_lit(), model.new_var(&[(shortest - 1, shortest + 1)]));
            model.at_most(guard, &[(1, starts[at]), (1, length), (-1, starts[(at + 1) % size])], 0);
            guards.extend([guard, length.at_least(shortest)]);
            (least, most) = (least + shortest - 1, most + shortest);
        }
        let mut engine = Engine::new(&Arc::new(model), 0);
        // What is learnt from the cycle must hold only while all its guards and lengths do.
        let links: Vec<Lit> = guards.iter().copied().step_by(2).collect();
        for (assumptions, length) in [(&guards[..], most), (&links, least), (&guards[1..], 0)] {
            let answer = engine.solve(assumptions, 1_000_000);
            assert!(answer != Answer::Unknown && (answer == Answer::Refuted) == (length > 0));
        }
    });
}

//! The learner, as the solver uses it, against generate-and-test and against the solver alone.

use dashu_int::IBig;

use super::definitions::{evaluate, holds};
use super::models::{Model, families, operation, random_model};
use super::{Random, for_seeds, least, settle, solutions, solutions_by_plan, solutions_in_order};
use crate::fd::translation::{Translation, determined, in_order};
use crate::fd::{Constraint, Int, IntSet, Kind, Learning, Operation, Plan, Solver, Strategy, Var};
use crate::learn::{Answer, Lit, Portfolio};

/// Asks one engine about every assignment of the labelled variables, so that a wrong lesson from
/// any question would show in a later one. Where numbers are large it may accept too much.
fn check_translation(model: &Model, random: &mut Random) {
    let mut solver = Solver::default();
    if model.post(random, &mut solver).is_err() {
        return;
    }
    let (vars, expected) = (model.vars(), model.expected());
    let mut translation = Translation::new(solver.store.clone(), usize::MAX);
    let names: Vec<_> = vars[..model.open].iter().map(|&x| translation.name(x)).collect();
    in_order(solver.network(&vars).constraints).iter().for_each(|it| _ = translation.add(it));
    translation.model.finish(&[], names[0]);
    let mut portfolio = Portfolio::new(translation.model, 1);
    let domains: Vec<IntSet> = vars[..model.open].iter().map(|&x| solver.store.domain(x)).collect();
    for values in super::assignments(&domains) {
        let known = names.iter().zip(&values).filter_map(|(name, value)| name.zip(value.small()));
        let lits: Vec<Lit> =
            known.flat_map(|(x, value)| [x.at_least(value), x.at_most(value)]).collect();
        let is_accepted = portfolio.solve(&lits, u64::MAX) != Answer::Refuted;
        let is_solution = expected.iter().any(|it| it.starts_with(&values));
        assert!(
            is_accepted == is_solution || (is_accepted && model.wild),
            "{values:?} in {model:?}"
        );
    }
}

#[test]
fn each_constraint_means_the_same_to_the_learner() {
    for family in families().into_iter().chain([operation as _; 4]) {
        for_seeds(60, |random| {
            let mut model = Model::new(random, 4);
            model.add(random, family);
            check_translation(&model, random);
        });
    }
}

#[test]
fn models_mean_the_same_to_the_learner() {
    for_seeds(300, |random| check_translation(&random_model(random), random));
}

#[test]
fn operations_on_wide_domains_mean_the_same_to_the_learner() {
    use Operation::*;
    for_seeds(100, |random| {
        let operation = random.pick(&[Multiply, Quotient, Div, Mod, Rem, Abs, Power, Min, Max]);
        let (low, high) = match operation {
            Power => (2, 2),
            _ => random.pick(&[(1, 40), (-40, -1), (7, 7), (-7, -7)]),
        };
        let mut solver = Solver::default();
        let range = |(low, high)| IntSet::range(Int::Small(low), Int::Small(high));
        let mut vars =
            [(-300, 300), (low, high), (-90_000, 90_000)].map(|it| solver.new_var(&range(it)));
        vars[1] = vars[usize::from(!operation.is_unary())];
        let mut translation = Translation::new(solver.store.clone(), usize::MAX);
        let names = vars.map(|x| translation.name(x).unwrap());
        translation.add(&Constraint::new(Kind::Apply(operation), &vars));
        let mut portfolio = Portfolio::new(translation.model, 1);
        for _ in 0..20 {
            let x = random.between(-300, 300);
            let y = if operation.is_unary() { x } else { random.between(low, high) };
            let z = i64::try_from(evaluate(operation, &IBig::from(x), &IBig::from(y)).unwrap())
                .unwrap();
            let given = [(names[0], x), (names[1], y)].map(|(x, v)| [x.at_least(v), x.at_most(v)]);
            let mut ask = |lit| portfolio.solve(&[given.as_flattened(), &[lit]].concat(), u64::MAX);
            assert_ne!(ask(Lit::TRUE), Answer::Refuted, "{operation:?} {x} {y}");
            assert_eq!(ask(names[2].at_most(z - 1)), Answer::Refuted, "{operation:?} {x} {y}");
            assert_eq!(ask(names[2].at_least(z + 1)), Answer::Refuted, "{operation:?} {x} {y}");
        }
    });
}

/// A solver with a model that is too large to enumerate, and that has failures to learn from. It is
/// built around one assignment, which most of its constraints accept.
fn searching_problem(random: &mut Random) -> Option<(Model, Solver)> {
    let mut model = Model::new(random, 7);
    let value =
        |domain: &IntSet, random: &mut Random| random.pick(&domain.values().collect::<Vec<_>>());
    let planted: Vec<Int> = model.domains.iter().map(|domain| value(domain, random)).collect();
    for _ in 0..60 {
        let (family, known) = (random.pick(&families()), model.domains.len());
        model.add(random, family);
        let values = model.completed(planted.clone());
        if !holds(model.constraints.last()?, &values) && !random.one_in(100)
            || model.constraints.len() > 6
        {
            model.take_back(known);
        }
    }
    let mut solver = Solver::default();
    model.post(random, &mut solver).and_then(|()| settle(&mut solver)).ok()?;
    Some((model, solver))
}

#[test]
fn the_learner_changes_neither_the_answers_nor_their_order() {
    for_seeds(120, |random| {
        let Some((model, mut solver)) = searching_problem(random) else { return };
        // Labeling only some of the variables gives conditional answers, which must stay too.
        let vars: Vec<Var> = model.vars()[..model.open - random.pick(&[0, 0, 2])].to_vec();
        let mut strategy = random.strategy();
        if strategy.selection == crate::fd::Selection::WeightedDegree {
            strategy.selection = Default::default();
        }
        solver.learning = Learning::Never;
        let mut alone = solutions_in_order(&mut solver, &vars, strategy);
        solver.learning = Learning::Always;
        assert_eq!(solutions_in_order(&mut solver, &vars, strategy), alone, "{model:?}");
        if vars.len() == model.open {
            alone.sort();
            assert_eq!(
                solutions(&mut solver, &vars, Strategy { is_free: true, ..strategy }),
                alone,
                "{model:?}"
            );
        }
    });
}

/// Whatever the learner is told about unlabelled variables, it must accept each conditional answer.
#[test]
fn the_learner_knows_no_more_than_propagation_finds_out() {
    let leaves = std::cell::Cell::new(0);
    for_seeds(1500, |random| {
        let (mut model, mut solver) = (Model::new(random, 4), Solver::default());
        for _ in 0..3 {
            let family = random.pick(&families());
            model.add(random, family);
        }
        if model.post(random, &mut solver).is_err() {
            return;
        }
        let labelled = &model.vars()[..random.below(3)];
        let constraints = in_order(solver.network(&model.vars()).constraints);
        let known = determined(&solver.store, &constraints, labelled);
        let mut translation = Translation::new(solver.store.clone(), usize::MAX);
        constraints.iter().for_each(|it| _ = translation.add_checked(it, &known));
        let names: Vec<_> = model.vars().into_iter().map(|x| translation.name(x)).collect();
        translation.model.finish(&[], None);
        let mut portfolio = Portfolio::new(translation.model, 1);
        let domains: Vec<IntSet> = labelled.iter().map(|&x| solver.store.domain(x)).collect();
        for values in super::assignments(&domains) {
            let mark = solver.mark();
            let assigned =
                labelled.iter().zip(&values).try_for_each(|(&x, it)| solver.store.assign(x, it));
            if assigned.and_then(|()| settle(&mut solver)).is_ok() {
                let lows = model.vars().into_iter().map(|x| solver.store.low(x).small());
                let pairs = names.iter().zip(lows).filter_map(|(name, low)| name.zip(low));
                let lits: Vec<Lit> =
                    pairs.flat_map(|(x, low)| [x.at_least(low), x.at_most(low)]).collect();
                assert_ne!(portfolio.solve(&lits, u64::MAX), Answer::Refuted, "{model:?}");
                leaves.set(leaves.get() + 1);
            }
            solver.undo_to(mark);
        }
    });
    assert!(leaves.get() > 0);
}

#[test]
fn the_learner_finds_the_same_optimum() {
    for_seeds(200, |random| {
        let Some((model, mut solver)) = searching_problem(random) else { return };
        let (vars, cost) = (&model.vars()[..model.open], Var(random.below(model.open) as u32));
        let strategy = Strategy { threads: random.pick(&[1, 1, 1, 2]), ..random.strategy() };
        solver.learning = Learning::Never;
        let alone = least(&mut solver, vars, strategy, cost);
        solver.learning = Learning::Always;
        assert_eq!(least(&mut solver, vars, strategy, cost), alone, "{model:?}");
    });
}

#[test]
fn the_solutions_of_a_settled_cost_come_in_the_same_order() {
    for_seeds(100, |random| {
        let Some((model, mut solver)) = searching_problem(random) else { return };
        let (vars, cost) = (&model.vars()[..model.open], Var(random.below(model.open) as u32));
        let value = random.pick(&solver.store.domain(cost).values().collect::<Vec<_>>());
        solver.mark();
        if solver.store.assign(cost, &value).and_then(|()| settle(&mut solver)).is_err() {
            return;
        }
        let open: Vec<Var> = vars.iter().copied().filter(|&x| !solver.store.is_fixed(x)).collect();
        let [alone, helped] = [Learning::Never, Learning::Always].map(|learning| {
            solver.learning = learning;
            let plan = Plan { settled: Some(cost), ..Plan::default() };
            solutions_by_plan(&mut solver, &open, Strategy::default(), plan)
        });
        assert_eq!(helped, alone, "{model:?}");
    });
}

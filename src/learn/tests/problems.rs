//! Random problems that need no variables but their own, each with a definition of its solutions.

use std::sync::Arc;

use rand::RngExt;
use rand_xoshiro::SplitMix64;

use crate::learn::propagators::{AtMostOne, Load, Overload, Propagator, Span, Timetable};
use crate::learn::propagators::{AtMostSome, Circuit};
use crate::learn::{Lit, Model, Solution, Var};

type Definition = Box<dyn Fn(&Solution) -> bool>;

pub struct Problem<'a> {
    random: &'a mut SplitMix64,
    model: Model,
    definitions: Vec<Definition>,
}

pub const FAMILIES: [fn(&mut Problem); 7] =
    [sums, knapsacks, clauses, maxima, products, resources, tours];

impl Problem<'_> {
    pub fn new(random: &mut SplitMix64, family: fn(&mut Problem)) -> Problem<'_> {
        let mut problem =
            Problem { random, model: Model::new(usize::MAX), definitions: Vec::new() };
        family(&mut problem);
        problem
    }

    /// The model, with its first variable to be minimised, and all its solutions.
    pub fn solve(mut self) -> (Model, Vec<Solution>) {
        self.model.objective = Some(Var(1));
        self.model.decisions = self.model.vars().collect();
        let mut all = vec![Vec::new()];
        for x in self.model.vars() {
            let longer = |start: &Vec<i32>| -> Vec<Vec<i32>> {
                self.model.values(x).map(|value| [start, &[value as i32][..]].concat()).collect()
            };
            all = all.iter().flat_map(longer).collect();
        }
        let holds = |it: &Solution| self.definitions.iter().all(|definition| definition(it));
        (self.model, all.into_iter().map(Solution).filter(holds).collect())
    }

    fn between(&mut self, low: i64, high: i64) -> i64 {
        self.random.random_range(low..=high)
    }

    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.random.random_range(0..items.len())]
    }

    /// Variables of `size` values each, which start anywhere from `low` to `high`.
    fn vars(&mut self, count: usize, size: i64, (low, high): (i64, i64)) -> Vec<Var> {
        let var = |_| {
            let start = self.between(low, high);
            self.model.new_var(&[(start, start + size - 1)])
        };
        (0..count).map(var).collect()
    }

    fn lit(&mut self, vars: &[Var]) -> Lit {
        let x = self.pick(vars);
        let (low, high) = self.model.bounds(x);
        x.at_most(self.between(low, high - 1)).is(self.random.random())
    }

    fn define(&mut self, definition: impl Fn(&Solution) -> bool + 'static) {
        self.definitions.push(Box::new(definition));
    }

    fn install(&mut self, propagator: impl Propagator + 'static) {
        self.model.propagators.push(Arc::new(propagator));
    }

    /// A random inequality that is near the middle of its range.
    fn sum(&mut self, guard: Lit, vars: &[Var], (low, high): (i64, i64)) {
        let terms: Vec<(i64, Var)> = vars.iter().map(|&x| (self.between(low, high), x)).collect();
        let middle = |&(a, x): &(i64, Var)| a * (self.model.bounds(x).0 + self.model.bounds(x).1);
        let limit = terms.iter().map(middle).sum::<i64>() / 2 + self.between(-1, 2);
        self.model.at_most(guard, &terms, limit);
        let total = move |it: &Solution| terms.iter().map(|&(a, x)| a * it.value(x)).sum::<i64>();
        self.define(move |it| !it.satisfies(guard) || total(it) <= limit);
    }
}

fn sums(problem: &mut Problem) {
    let (vars, flags) = (problem.vars(4, 4, (-3, 3)), problem.vars(2, 2, (0, 0)));
    for _ in 0..4 {
        let (flag, scale) = (problem.lit(&flags), problem.pick(&[1, 5, 1 << 40]));
        let guard = problem.pick(&[flag, Lit::TRUE]);
        problem.sum(guard, &vars, (-scale, scale));
    }
}

fn knapsacks(problem: &mut Problem) {
    let vars = [problem.vars(1, 8, (0, 0)), problem.vars(7, 2, (0, 0))].concat();
    for weights in [(1, 20), (-20, -1), (-9, 9), (-9, 9)] {
        problem.sum(Lit::TRUE, &vars, weights);
    }
}

fn clauses(problem: &mut Problem) {
    let vars = problem.vars(5, 4, (-3, 3));
    for _ in 0..16 {
        let lits = [(); 3].map(|()| problem.lit(&vars));
        problem.model.clause(lits);
        problem.define(move |it| lits.iter().any(|&lit| it.satisfies(lit)));
    }
    let lits = [(); 3].map(|()| problem.lit(&vars));
    problem.install(AtMostOne(lits.to_vec()));
    problem.define(move |it| lits.iter().filter(|&&lit| it.satisfies(lit)).count() <= 1);
}

fn maxima(problem: &mut Problem) {
    let vars = problem.vars(5, 4, (-2, 0));
    for _ in 0..4 {
        let [result, a, b] = [(); 3].map(|()| problem.lit(&vars).side);
        let items = [(problem.lit(&vars), a), (Lit::TRUE, b)];
        problem.install(AtMostSome { result, items: items.to_vec() });
        problem.define(move |it| {
            let reached = result.sign() * it.value(result.var());
            items
                .iter()
                .any(|&(guard, item)| it.satisfies(guard) && it.satisfies(item.at_least(reached)))
        });
    }
}

fn products(problem: &mut Problem) {
    let (factors, z) = (problem.vars(2, 7, (-7, 1)), problem.vars(1, 25, (-20, 0))[0]);
    let (x, y) = (factors[0], problem.pick(&factors));
    problem.model.product(x, y, z);
    problem.define(move |it| it.value(x) * it.value(y) == it.value(z));
    problem.sum(Lit::TRUE, &[factors[0], factors[1], z], (-3, 3));
}

fn resources(problem: &mut Problem) {
    let (starts, capacity) = (problem.vars(4, 4, (-1, 1)), problem.between(2, 4));
    let mut tasks = Vec::new();
    for (at, &start) in starts.iter().enumerate() {
        let usage = problem.vars(1, if at == 0 { 2 } else { 1 }, (1, 2))[0];
        tasks.push(Span { start, end: start, offset: problem.between(1, 3), usage });
    }
    let load = |it: &Span| Load {
        start: it.start,
        length: it.offset,
        energy: it.offset * problem.model.bounds(it.usage).0,
    };
    let loads = tasks.iter().map(load).collect();
    problem.install(Overload { tasks: loads, capacity });
    // One task may also last longer.
    let (start, end, length) = (starts[1], problem.vars(1, 4, (2, 3))[0], tasks[1].offset);
    (tasks[1].end, tasks[1].offset) = (end, 0);
    problem.model.precedes(Lit::TRUE, start, length, end);
    problem.install(Timetable { tasks: tasks.clone(), capacity });
    problem.define(move |it| {
        let used = |moment: i64| -> i64 {
            let runs = |task: &&Span| {
                (it.value(task.start)..it.value(task.end) + task.offset).contains(&moment)
            };
            tasks.iter().filter(runs).map(|task| it.value(task.usage)).sum()
        };
        it.value(start) + length <= it.value(end) && (-1..8).all(|moment| used(moment) <= capacity)
    });
}

fn tours(problem: &mut Problem) {
    const NODES: usize = 6;
    let mut arcs = Vec::new();
    for from in 0..NODES {
        let skip = problem.pick(&[2, 3, 5, 5]);
        arcs.push([1, skip].map(|step| ((from + step) % NODES, problem.model.new_lit())).to_vec());
    }
    for node in 0..NODES {
        let entering = arcs.iter().flatten().filter(|arc| arc.0 == node);
        for lits in [
            entering.map(|arc| arc.1).collect::<Vec<_>>(),
            arcs[node].iter().map(|arc| arc.1).collect(),
        ] {
            problem.model.at_most_one(&lits);
            problem.model.clause(lits.clone());
            problem.define(move |it| lits.iter().filter(|&&lit| it.satisfies(lit)).count() == 1);
        }
    }
    problem.model.circuits.push(arcs.clone());
    problem.install(Circuit { arcs: arcs.clone(), is_visited: vec![Lit::TRUE; NODES] });
    problem.define(move |it| {
        let next =
            |&node: &usize| arcs[node].iter().find(|arc| it.satisfies(arc.1)).map(|arc| arc.0);
        std::iter::successors(Some(0), next).skip(1).take(NODES).position(|node| node == 0)
            == Some(NODES - 1)
    });
}

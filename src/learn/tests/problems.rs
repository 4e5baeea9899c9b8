//! Random problems, each with a definition of its solutions.

use std::sync::Arc;

use rand::RngExt;
use rand_xoshiro::SplitMix64;

use crate::learn::propagators::{AtMostOne, Load, Overload, Propagator, Span, Timetable};
use crate::learn::propagators::{AtMostSome, Circuit, NoOverlap};
use crate::learn::{Lit, Model, Solution, Var};

type Definition = Box<dyn Fn(&Solution) -> bool>;

pub struct Problem<'a> {
    random: &'a mut SplitMix64,
    model: Model,
    definitions: Vec<Definition>,
    /// Truth values that are functions of the variables before them.
    flags: Vec<(Var, Definition)>,
}

pub const FAMILIES: [fn(&mut Problem); 15] = [
    sums,
    knapsacks,
    clauses,
    maxima,
    products,
    resources,
    tours,
    part_tours,
    matchings,
    tables,
    elements,
    machines,
    rectangles,
    large_values,
    fixed_charges,
];

impl Problem<'_> {
    pub fn new(random: &mut SplitMix64, family: fn(&mut Problem)) -> Problem<'_> {
        let mut problem = Problem {
            random,
            model: Model::new(usize::MAX),
            definitions: Vec::new(),
            flags: Vec::new(),
        };
        family(&mut problem);
        problem
    }

    /// The model, with its first variable to be minimised, and all its solutions.
    pub fn solve(mut self) -> (Model, Vec<Solution>) {
        self.model.objective = Some(Var(1));
        self.model.decisions = self.model.vars().collect();
        let mut all = vec![Solution(Vec::new())];
        for x in self.model.vars() {
            let flag = self.flags.iter().find(|flag| flag.0 == x);
            let longer = |start: &Solution| -> Vec<Solution> {
                let fits = |&value: &i64| flag.is_none_or(|flag| value == i64::from(flag.1(start)));
                let values = self.model.values(x).filter(fits);
                values.map(|value| Solution([&start.0[..], &[value]].concat())).collect()
            };
            all = all.iter().flat_map(longer).collect();
        }
        all.retain(|it| self.definitions.iter().all(|definition| definition(it)));
        (self.model, all)
    }

    /// Makes the literals for the values of these variables, which must have more than two.
    fn name_values(&mut self, vars: &[Var]) {
        for &x in vars {
            for value in self.model.values(x) {
                let flag = self.model.equals(x, value).var();
                self.flags.push((flag, Box::new(move |it| it.value(x) == value)));
            }
        }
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

fn part_tours(problem: &mut Problem) {
    let successors = problem.vars(5, 3, (1, 3));
    problem.name_values(&successors);
    problem.model.circuit(&successors, false);
    problem.define(move |it| {
        let next = |&node: &usize| Some(it.value(successors[node]) as usize - 1);
        let visited: Vec<usize> = (0..5).filter(|node| next(node) != Some(*node)).collect();
        visited.first().is_none_or(|&first| {
            let mut tour = std::iter::successors(Some(first), next).skip(1).take(visited.len());
            tour.position(|node| node == first) == Some(visited.len() - 1)
        })
    });
}

fn matchings(problem: &mut Problem) {
    let vars = problem.vars(6, 3, (-2, 2));
    problem.name_values(&vars);
    for members in [vars[..5].to_vec(), vars[2..].to_vec()] {
        problem.model.all_different(&members);
        problem.define(move |it| {
            let differs =
                |at: usize| members[..at].iter().all(|&x| it.value(x) != it.value(members[at]));
            (0..members.len()).all(differs)
        });
    }
    problem.sum(Lit::TRUE, &vars, (-3, 3));
}

fn tables(problem: &mut Problem) {
    let vars = problem.vars(5, 3, (-1, -1));
    problem.name_values(&vars);
    for _ in 0..4 {
        let tuple = [(); 3].map(|()| problem.pick(&vars));
        let rows: Vec<[i64; 3]> =
            (0..16).map(|_| [(); 3].map(|()| problem.between(-1, 1))).collect();
        assert!(
            problem.model.long_table(&tuple, &rows.iter().map(|it| &it[..]).collect::<Vec<_>>())
        );
        problem.define(move |it| rows.contains(&tuple.map(|x| it.value(x))));
    }
}

fn elements(problem: &mut Problem) {
    let (indices, vars) = (problem.vars(2, 3, (1, 1)), problem.vars(4, 3, (-1, 1)));
    problem.name_values(&[&indices[..], &vars].concat());
    for index in [indices[0], indices[1], indices[0]] {
        let [value, items @ ..] = [(); 4].map(|()| problem.pick(&vars));
        problem.model.element(index, &items, value);
        problem.define(move |it| it.value(items[it.value(index) as usize - 1]) == it.value(value));
    }
    problem.sum(Lit::TRUE, &vars, (-3, 3));
}

fn machines(problem: &mut Problem) {
    let starts = problem.vars(4, 5, (-1, 1));
    let tasks: Vec<(Var, i64)> = starts.iter().map(|&x| (x, problem.between(1, 2))).collect();
    problem.model.serialized(&tasks);
    // Each pair, in this order, has been given a truth value.
    let pairs = (0..tasks.len()).flat_map(|at| (0..at).map(move |earlier| (at, earlier)));
    for (flag, (at, earlier)) in (starts.len() as u32 + 1..).map(Var).zip(pairs) {
        let ((x, x_length), (y, y_length)) = (tasks[at], tasks[earlier]);
        problem.flags.push((flag, Box::new(move |it| it.value(x) + x_length <= it.value(y))));
        problem.define(move |it| {
            it.value(x) + x_length <= it.value(y) || it.value(y) + y_length <= it.value(x)
        });
    }
}

fn rectangles(problem: &mut Problem) {
    let mut boxes = Vec::new();
    for at in 0..3 {
        let starts = problem.vars(2, 3, (-1, 0));
        let width = problem.vars(1, if at == 0 { 3 } else { 1 }, (at.min(1), 2))[0];
        boxes.push(vec![[starts[0], width], [starts[1], problem.vars(1, 1, (1, 3))[0]]]);
    }
    problem.install(NoOverlap { boxes: boxes.clone() });
    problem.define(move |it| {
        let precedes =
            |p: &[Var; 2], q: &[Var; 2]| it.value(p[0]) + it.value(p[1]) <= it.value(q[0]);
        let are_apart = |(i, j): (usize, usize)| {
            boxes[i].iter().zip(&boxes[j]).any(|(p, q)| precedes(p, q) || precedes(q, p))
        };
        [(0, 1), (0, 2), (1, 2)].into_iter().all(are_apart)
    });
}

/// A cost beyond 32 bits that an equation defines, and choices that exclude one another.
fn large_values(problem: &mut Problem) {
    const BASE: i64 = 1 << 40;
    let (cost, flags) = (problem.vars(1, 20, (BASE, BASE))[0], problem.vars(7, 2, (0, 0)));
    let mut terms: Vec<(i64, Var)> = flags.iter().map(|&x| (problem.between(1, 5), x)).collect();
    terms.push((1, cost));
    problem.model.equal(Lit::TRUE, &terms, BASE + 22);
    problem.define(move |it| terms.iter().map(|&(a, x)| a * it.value(x)).sum::<i64>() == BASE + 22);
    for _ in 0..10 {
        let lits = [(); 2].map(|()| !problem.pick(&flags).is_true());
        if lits[0] != lits[1] {
            problem.model.clause(lits);
            problem.define(move |it| lits.iter().any(|&lit| it.satisfies(lit)));
        }
    }
    problem.model.finish(&flags, Some(cost));
}

/// Truth values and capped amounts that stand for the same integers, for the relaxation to tie together.
fn fixed_charges(problem: &mut Problem) {
    let amounts = problem.vars(2, 6, (-2, 0));
    let mut all = amounts.clone();
    for x in amounts {
        let ([flag, cap], threshold) =
            ([2, 1].map(|n| problem.vars(1, n, (0, 0))[0]), problem.lit(&[x]));
        let (capped, is_least) = (problem.vars(1, 6, (-2, 0))[0], problem.pick(&[true, false]));
        problem.model.equivalent(flag.is_true(), threshold);
        let state = if is_least { Model::minimum } else { Model::maximum };
        state(&mut problem.model, &[x, cap], capped);
        problem.define(move |it| {
            it.satisfies(flag.is_true()) == it.satisfies(threshold)
                && it.value(capped)
                    == if is_least { it.value(x).min(0) } else { it.value(x).max(0) }
        });
        all.extend([flag, capped]);
    }
    (0..2).for_each(|_| problem.sum(Lit::TRUE, &all, (-4, 4)));
    problem.model.finish(&[], Some(Var(1)));
}

//! Shows live constraints as goals that would post them again.

use rustc_hash::{FxHashMap, FxHashSet};

use super::domains::domain_term;
use super::expressions::{CONNECTIVES, OPERATIONS};
use super::{constrained, int_term, owner, solve, unify};
use crate::fd::{Constraint, Int, IntSet, Kind, Linear, Network, Relation, Solver, Var};
use crate::term::{Heap, Tag, Term, atoms};

struct Shower<'a> {
    heap: &'a mut Heap,
    solver: &'a Solver,
    /// Fresh variables for the solver's auxiliary ones.
    auxiliaries: FxHashMap<Var, Term>,
}

impl Shower<'_> {
    fn int(&mut self, value: &Int) -> Term {
        int_term(self.heap, value)
    }

    fn var(&mut self, x: Var) -> Term {
        match (self.solver.domains().value(x), owner(self.heap, self.solver, x)) {
            (Some(value), _) => self.int(&value),
            (None, Some(var)) => var,
            (None, None) => *self.auxiliaries.entry(x).or_insert_with(|| self.heap.var()),
        }
    }

    fn membership(&mut self, x: Term, set: &IntSet) -> Term {
        let domain = domain_term(self.heap, set);
        self.heap.make("in", &[x, domain])
    }

    /// As `membership`, but as a comparison where one will do.
    fn condition(&mut self, x: Term, set: &IntSet) -> Term {
        let (name, value) = match (set.intervals(), set.complement().value()) {
            ([(low, high)], _) if low == high => ("#=", low.clone()),
            (_, Some(missing)) => ("#\\=", missing.clone()),
            ([(low, Int::Sup)], _) if low.is_finite() => ("#>=", low.clone()),
            ([(Int::Inf, high)], _) if high.is_finite() => ("#=<", high.clone()),
            _ => return self.membership(x, set),
        };
        let value = self.int(&value);
        self.heap.make(name, &[x, value])
    }

    /// The sum of the terms and of the constant, unless that is zero.
    fn sum(&mut self, terms: &[Term], constant: &Int) -> Term {
        let constant = (*constant != 0 || terms.is_empty()).then(|| self.int(constant));
        let parts = terms.iter().copied().chain(constant);
        parts
            .reduce(|sum, part| self.heap.structure(atoms::PLUS, &[sum, part]))
            .unwrap_or(Term::NIL)
    }

    /// Puts each term on the side where its coefficient is positive.
    fn linear(&mut self, linear: &Linear, vars: &[Var]) -> Term {
        let (mut left, mut right, mut constant) = (Vec::new(), Vec::new(), linear.constant.clone());
        for (coefficient, &x) in linear.coefficients.iter().zip(vars) {
            if let Some(value) = self.solver.domains().value(x) {
                constant = constant - coefficient * value;
                continue;
            }
            let mut term = self.var(x);
            if coefficient.abs() != 1 {
                let factor = self.int(&coefficient.abs());
                term = self.heap.structure(atoms::STAR, &[factor, term]);
            }
            if *coefficient > 0 { left.push(term) } else { right.push(term) }
        }
        // The sides are now `left` and `right + constant`.
        let (name, swapped) = match linear.relation {
            Relation::AtMost if left.is_empty() || constant == 0 => ("#>=", true),
            Relation::AtMost => ("#=<", false),
            Relation::Unequal => ("#\\=", left.is_empty() || (constant < 0 && !right.is_empty())),
            Relation::Equal if left.len() == right.len() => ("#=", constant > 0),
            Relation::Equal => ("#=", left.len() < right.len()),
        };
        if swapped {
            (left, right, constant) = (right, left, -constant);
        }
        let on_left = linear.relation == Relation::Equal && constant < 0 && !right.is_empty();
        let (added, constant) =
            if on_left { (-constant, Int::ZERO) } else { (Int::ZERO, constant) };
        let sides = [self.sum(&left, &added), self.sum(&right, &constant)];
        self.heap.make(name, &sides)
    }

    fn reified(&mut self, formula: Term, truth: Term) -> Term {
        match truth.as_small() {
            Some(1) => formula,
            Some(_) => self.heap.make("#\\", &[formula]),
            None => self.heap.make("#<==>", &[formula, truth]),
        }
    }

    /// The list of what `item` makes of each chunk of terms.
    fn chunks(
        &mut self,
        terms: &[Term],
        size: usize,
        item: fn(&mut Heap, &[Term]) -> Term,
    ) -> Term {
        let items: Vec<Term> = terms.chunks(size).map(|chunk| item(self.heap, chunk)).collect();
        self.heap.list(&items)
    }

    fn goal(&mut self, Constraint { kind, vars }: &Constraint) -> Term {
        let terms: Vec<Term> = vars.iter().map(|&x| self.var(x)).collect();
        let (name, args) = match kind {
            Kind::Linear(linear) => return self.linear(linear, vars),
            Kind::Reified(linear) => {
                let relation = self.linear(linear, vars);
                return self.reified(relation, terms[terms.len() - 1]);
            }
            Kind::Member(set) => {
                let condition = self.condition(terms[0], set);
                return self.reified(condition, terms[1]);
            }
            Kind::Logic(connective) => {
                let name = CONNECTIVES.iter().find(|it| it.1 == *connective).map_or("", |it| it.0);
                let formula = self.heap.make(name, &terms[..2]);
                return self.reified(formula, terms[2]);
            }
            Kind::Apply(operation) => {
                let name = OPERATIONS.iter().find(|it| it.1 == *operation).map(|it| it.0);
                let operands = &terms[..if operation.is_unary() { 1 } else { 2 }];
                ("#=", vec![self.heap.structure(name.unwrap_or(atoms::NIL), operands), terms[2]])
            }
            Kind::AllDifferent => ("all_different", vec![self.heap.list(&terms)]),
            Kind::AllDistinct => ("all_distinct", vec![self.heap.list(&terms)]),
            Kind::Circuit => ("circuit", vec![self.heap.list(&terms)]),
            Kind::Element => ("element", vec![terms[0], self.heap.list(&terms[2..]), terms[1]]),
            Kind::Table(cells) => {
                let domains = self.solver.domains();
                let fits = |row: &&[Int]| row.iter().zip(vars).all(|(v, &x)| domains.has(x, v));
                let rows = cells.chunks(vars.len()).filter(fits);
                let cells: Vec<Term> = rows.flatten().map(|value| self.int(value)).collect();
                let lists = [&terms, &cells].map(|it| self.chunks(it, vars.len(), Heap::list));
                ("tuples_in", lists.into())
            }
            Kind::Cardinality(keys) => {
                let pair = |(key, &count)| [self.int(key), count];
                let pairs: Vec<Term> = keys.iter().zip(&terms).flat_map(pair).collect();
                let pairs = self.chunks(&pairs, 2, |heap, pair| heap.structure(atoms::MINUS, pair));
                ("global_cardinality", vec![self.heap.list(&terms[keys.len()..]), pairs])
            }
            Kind::Cumulative { limit, .. } => {
                let tasks = self.chunks(&terms, 4, |heap, task| {
                    let name = heap.var();
                    heap.make("task", &[task, &[name]].concat())
                });
                let limit = self.int(limit);
                let option = self.heap.make("limit", &[limit]);
                ("cumulative", vec![tasks, self.heap.list(&[option])])
            }
            Kind::Serialized => {
                let starts = self.chunks(&terms, 2, |_, task| task[0]);
                ("serialized", vec![starts, self.chunks(&terms, 2, |_, task| task[1])])
            }
            Kind::Disjoint => {
                ("disjoint2", vec![self.chunks(&terms, 4, |heap, sides| heap.make("r", sides))])
            }
            Kind::Tripwire(_) => ("$fd_tripwire", terms),
            Kind::Lex => ("lex_chain", vec![self.chunks(&terms, terms.len() / 2, Heap::list)]),
        };
        self.heap.make(name, &args)
    }

    /// Each variable's domain, followed by the constraints that no earlier variable has.
    fn goals(&mut self, mut network: Network) -> Vec<Term> {
        // A custom propagator shows itself, and not what wakes it.
        let tripwires =
            network.constraints.extract_if(.., |it| matches!(it.kind, Kind::Tripwire(_)));
        let flags: FxHashSet<Var> = tripwires.map(|it| it.vars[1]).collect();
        network.vars.retain(|x| !flags.contains(x));
        let mut constraints = network.constraints.iter().peekable();
        let mut goals = Vec::new();
        for &x in &network.vars {
            let domain = self.solver.domains().domain(x);
            if domain != IntSet::all() || network.constraints.is_empty() {
                let var = self.var(x);
                goals.push(self.membership(var, &domain));
            }
            while let Some(constraint) = constraints.next_if(|it| it.vars.contains(&x)) {
                goals.push(self.goal(constraint));
            }
        }
        let qualified = |goal| self.heap.structure(atoms::COLON, &[atoms::CLPFD.into(), goal]);
        goals.into_iter().map(qualified).collect()
    }
}

builtins! {
    /// '$fd_residuals'(+Var, -Goals, ?Tail, -Shown) is det.
    /// Goals, ending in Tail, describe Var and the variables connected to it, which Shown lists.
    fn residuals(m: &mut Machine, var: Term, goals: Term, tail: Term, shown: Term) -> Result<bool> {
        solve(m, |m| {
            let root = constrained(m, var)?;
            super::propagate(m)?;
            let network = m.fd.network(root.as_slice());
            m.heap.reserve(network.constraints.iter().map(|it| 16 + 8 * it.vars.len()).sum())?;
            let owners = network.vars.iter().filter_map(|&x| owner(&m.heap, &m.fd, x));
            let owners: Vec<Term> = owners.filter(|var| var.is(Tag::Attributed)).collect();
            let mut shower =
                Shower { heap: &mut m.exec.heap, solver: &m.exec.fd, auxiliaries: FxHashMap::default() };
            let found = shower.goals(network);
            let (found, owners) = (m.heap.list_onto(found, tail), m.heap.list(&owners));
            unify(m, goals, found)?;
            unify(m, shown, owners)
        })
    }
}

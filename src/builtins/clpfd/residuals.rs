//! Shows live constraints as goals that would post them again.

use rustc_hash::{FxHashMap, FxHashSet};

use super::domains::domain_term;
use super::expressions::{CONNECTIVES, OPERATIONS};
use super::flags::flags;
use super::{constrained, int_term, owner, solve, unify};
use crate::error::Result;
use crate::fd::{Constraint, Goal, Int, IntSet, Kind, Linear, Network, Relation, Solver, Var};
use crate::machine::Machine;
use crate::term::{Heap, Tag, Term, atoms};

struct Shower<'a> {
    heap: &'a mut Heap,
    solver: &'a Solver,
    /// Fresh variables for the solver's auxiliary ones.
    auxiliaries: FxHashMap<Var, Term>,
    /// Whether a variable in an expression is written `#(Var)`.
    is_monotonic: bool,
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

    /// A variable as part of an expression or a formula.
    fn operand(&mut self, x: Var) -> Term {
        let term = self.var(x);
        if self.is_monotonic && term.is_var() { self.heap.make("#", &[term]) } else { term }
    }

    fn membership(&mut self, x: Var, set: &IntSet) -> Term {
        let (x, domain) = (self.var(x), domain_term(self.heap, set));
        self.heap.make("in", &[x, domain])
    }

    /// As `membership`, but as a comparison where one will do.
    fn condition(&mut self, x: Var, set: &IntSet) -> Term {
        let (name, value) = match (set.intervals(), set.complement().value()) {
            ([(low, high)], _) if low == high => ("#=", low.clone()),
            (_, Some(missing)) => ("#\\=", missing.clone()),
            ([(low, Int::Sup)], _) if low.is_finite() => ("#>=", low.clone()),
            ([(Int::Inf, high)], _) if high.is_finite() => ("#=<", high.clone()),
            _ => return self.membership(x, set),
        };
        let (x, value) = (self.operand(x), self.int(&value));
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
            let mut term = self.operand(x);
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

    fn global(&mut self, goal: &Goal) -> Term {
        let mut all = |parts: &[Goal]| parts.iter().map(|it| self.global(it)).collect::<Vec<_>>();
        match goal {
            Goal::Var(x) => self.var(*x),
            Goal::Int(value) => self.int(value),
            Goal::Anything => self.heap.var(),
            Goal::List(items) => {
                let items = all(items);
                self.heap.list(&items)
            }
            Goal::InModule(module, goal) => {
                let parts = [self.heap.atom(module), self.global(goal)];
                self.heap.structure(atoms::COLON, &parts)
            }
            Goal::Compound(name, args) => {
                let args = all(args);
                self.heap.make(name, &args)
            }
        }
    }

    fn goal(&mut self, Constraint { kind, vars }: &Constraint) -> Term {
        let operands = |this: &mut Self| vars.iter().map(|&x| this.operand(x)).collect::<Vec<_>>();
        match kind {
            Kind::Linear(linear) => self.linear(linear, vars),
            Kind::Reified(linear) => {
                let (terms, relation) = (operands(self), self.linear(linear, vars));
                self.reified(relation, terms[terms.len() - 1])
            }
            Kind::Member(set) => {
                let (terms, condition) = (operands(self), self.condition(vars[0], set));
                self.reified(condition, terms[1])
            }
            Kind::Logic(connective) => {
                let name = CONNECTIVES.iter().find(|it| it.1 == *connective).map_or("", |it| it.0);
                let terms = operands(self);
                let formula = self.heap.make(name, &terms[..2]);
                self.reified(formula, terms[2])
            }
            Kind::Apply(operation) => {
                let name = OPERATIONS.iter().find(|it| it.1 == *operation).map(|it| it.0);
                let (terms, arity) = (operands(self), if operation.is_unary() { 1 } else { 2 });
                let applied = self.heap.structure(name.unwrap_or(atoms::NIL), &terms[..arity]);
                self.heap.make("#=", &[applied, terms[2]])
            }
            Kind::Global(global) => self.global(&global.goal(vars, self.solver.domains())),
            Kind::Tripwire(_) => self.global(&Goal::Compound("$fd_tripwire", Goal::vars(vars))),
        }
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
                goals.push(self.membership(x, &domain));
            }
            while let Some(constraint) = constraints.next_if(|it| it.vars.contains(&x)) {
                goals.push(self.goal(constraint));
            }
        }
        let qualified = |goal| match self.heap.named::<2>(goal, ":") {
            Some(_) => goal,
            None => self.heap.structure(atoms::COLON, &[atoms::CLPFD.into(), goal]),
        };
        goals.into_iter().map(qualified).collect()
    }
}

/// The goals that would post a network again.
fn show(m: &mut Machine, network: Network) -> Result<Vec<Term>> {
    m.heap.reserve(network.constraints.iter().map(|it| 16 + 8 * it.vars.len()).sum())?;
    let (is_monotonic, auxiliaries) = (flags(m).is_monotonic, FxHashMap::default());
    Ok(Shower { heap: &mut m.exec.heap, solver: &m.exec.fd, auxiliaries, is_monotonic }
        .goals(network))
}

builtins! {
    /// '$fd_residuals'(+Var, -Goals, ?Tail, -Shown) is det.
    /// Goals, ending in Tail, describe Var and the variables connected to it, which Shown lists.
    fn residuals(m: &mut Machine, var: Term, goals: Term, tail: Term, shown: Term) -> Result<bool> {
        solve(m, |m| {
            let root = constrained(m, var)?;
            super::propagate(m)?;
            let network = m.fd.network(root.as_slice());
            let owners = network.vars.iter().filter_map(|&x| owner(&m.heap, &m.fd, x));
            let owners: Vec<Term> = owners.filter(|var| var.is(Tag::Attributed)).collect();
            let found = show(m, network)?;
            let (found, owners) = (m.heap.list_onto(found, tail), m.heap.list(&owners));
            unify(m, goals, found)?;
            unify(m, shown, owners)
        })
    }
}

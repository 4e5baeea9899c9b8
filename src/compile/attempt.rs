//! Code that tries one clause, with others left to try after it.
//!
//! The WAM pushes a choice point and then unifies the head. This code first does all that binds
//! nothing: it tests the arguments that hints say are bound, and runs the guards. Failing there is
//! a plain jump to the next clause. A choice point is pushed only after that, and not at all if a
//! cut follows or the other clauses are ruled out.
//!
//! If an argument turns out not to be as the hints said, the code jumps to another version of
//! itself, compiled with the new arguments as hints. The last version trusts no hint.

use super::body::Scope;
use super::condition::{Decidable, decidable};
use super::emit::Emitter;
use super::exclusion::Facts;
use super::goal::{Goal, Simple, Test};
use super::ir::{FAIL, Ir, Op, Reg};
use super::parse::Parser;
use super::select::{Arrival, Exits, Node};
use super::unify::Matching;
use super::{Hints, Resolver, Shape, Source, Unit};
use crate::code::{In, Instruction as I, Label, Relation, TypeTest};
use crate::term::Term;

/// How many versions of an attempt follow hints.
const GUESSES: u8 = 2;
/// The most outputs that are checked to be distinct variables.
const MAX_OUTPUTS: usize = 4;

fn parse(source: Source, unit: &Unit, resolver: &mut dyn Resolver) -> Goal {
    let (arity, compiles_goals) = (unit.arity, unit.optimisations.compiled_goals);
    let mut parser = Parser { cells: source.cells, resolver, compiles_goals };
    let mut flat = |place| match parser.goal(source.module, place) {
        Goal::All(goals) => goals,
        goal => vec![goal],
    };
    let (guard, body) = match source.shape {
        Shape::Fact => return Goal::TRUE,
        Shape::Rule => return Goal::All(flat(arity)),
        Shape::Match => (Vec::new(), flat(arity)),
        Shape::GuardedMatch => {
            let both = source.cells.at(arity).index();
            (flat(both + 1), flat(both + 2))
        }
    };
    Goal::All(guard.into_iter().chain([Goal::Cut]).chain(body).collect())
}

pub fn attempt(
    unit: &Unit,
    resolver: &mut dyn Resolver,
    node: &Node,
    hints: Hints,
    exits: &mut Exits,
) -> Ir {
    let source = (unit.clauses)(node.clauses[0]);
    let body = parse(source, unit, resolver);
    let mut goals = body.conjuncts();
    let mut code = Emitter::new(unit, source, resolver, hints);
    node.restore(unit.arity).into_iter().for_each(|restore| code.emit(restore));

    let arrival = if node.arrival == Arrival::Direct { Arrival::Direct } else { Arrival::Restored };
    let later = |clauses: &[u16], arrival| Node {
        clauses: clauses.into(),
        examined: !0,
        arrival,
        misses: 0,
        ..node.clone()
    };
    let fail = exits.to(later(&node.clauses[1..], arrival));
    let guessing =
        fail != FAIL && node.misses < GUESSES && unit.optimisations.hints && !code.occurs_check;
    let unsure = guessing
        .then(|| exits.to(Node { misses: node.misses + 1, ..later(&node.clauses, arrival) }));

    let one_way = matches!(source.shape, Shape::Match | Shape::GuardedMatch);
    let mut matching =
        Matching { deferred: (!one_way).then(Vec::new), one_way, ..Matching::new(fail, unsure) };
    for position in 0..unit.arity {
        let known = node.known.get(position).copied().flatten();
        code.test_match(position as Reg, source.cells.at(position), known, &mut matching);
    }
    let (mut deferred, mut facts) =
        (matching.deferred.take().unwrap_or_default(), Facts::default());
    let (mut sure, mut are_outputs) = (false, false);
    if fail != FAIL {
        // Unifications that open the body belong to the head.
        matching = Matching { deferred: Some(deferred), one_way: false, ..matching };
        while let [Goal::Simple(Simple::Unify(left, right), _), rest @ ..] = goals
            && let (left, right) = if left.is_var() { (*left, *right) } else { (*right, *left) }
            && let Some(reg) = code.register_of(left)
            && matching.deferred.as_ref().is_some_and(Vec::is_empty)
        {
            code.test_match(reg, right, None, &mut matching);
            goals = rest;
        }
        deferred = matching.deferred.take().unwrap_or_default();
        facts.learn_matches(&code, &matching);
        let mut outputs = Outputs { deferred: &deferred, unsure, checked: deferred.is_empty() };
        while let [guard, rest @ ..] = goals
            && code.hoist(guard, &mut outputs, fail)
        {
            facts.learn_guard(&code, &matching, guard);
            goals = rest;
        }
        sure = matches!(goals, [Goal::Cut, ..]) && outputs.check(&mut code);
        are_outputs = outputs.checked;
    }
    let rest = if sure { &[] } else { facts.not_ruled_out(unit, node, &mut code, unsure) };
    let alternative =
        if sure || fail == FAIL { FAIL } else { exits.to(later(rest, Arrival::Backtrack)) };
    if alternative != FAIL && !are_outputs && !code.occurs_check {
        // Before pushing a choice point, compare the outer functors of terms that must unify. In a
        // search most differ, and the clause is skipped at no cost.
        for &(reg, pattern) in &deferred {
            if let Some(other) = code.register_of(pattern) {
                code.emit(I::MayUnify { left: In(reg), right: In(other), fail });
            }
        }
    }

    // Failing so far is a jump, which does not free the cells that the guards have pushed. Many
    // such clauses in a row could overrun the heap, so one that pushes much makes room first.
    let pushed = |op: &Op| if let Op::Do(done) = op { done.opcode().cells_pushed() } else { 0 };
    if code.ir.ops.iter().map(pushed).sum::<usize>() > 2 {
        code.ir.ops.insert(usize::from(node.arrival == Arrival::Backtrack), Op::Do(I::Reserve {}));
    }

    let cut =
        code.produce(|to| if unit.in_clause_list { I::MarkOfCall { to } } else { I::Mark { to } });
    if alternative != FAIL {
        let count = unit.arity as u16;
        code.emit(match arrival {
            Arrival::Restored => I::Retry { bytes: I::choice_bytes(count), alternative },
            _ => I::try_saving(count, alternative),
        });
    }
    deferred.iter().for_each(|&(reg, pattern)| code.unify(reg, pattern, 0));
    code.path.may_wake &= !sure;
    // With no choice point and no woken goal, there is nothing for a cut to remove yet.
    if alternative == FAIL
        && !unit.in_clause_list
        && !code.path.may_wake
        && let [Goal::Cut, rest @ ..] = goals
    {
        goals = rest;
    }
    code.sequence(goals, Scope { cut, last: unit.optimisations.last_calls });
    if !unit.optimisations.last_calls {
        code.ir.ops.push(Op::Proceed);
    }
    code.ir
}

/// The unifications that were put off. If each has a plain variable of its own on one side, none can
/// fail or wake a goal, so guards can run before them and a cut needs no choice point.
struct Outputs<'a> {
    deferred: &'a [(Reg, Term)],
    unsure: Option<Label>,
    checked: bool,
}

impl Outputs<'_> {
    /// Emits the checks, once. False if hints do not expect them to pass.
    fn check(&mut self, code: &mut Emitter) -> bool {
        let (Some(unsure), false) = (self.unsure, self.checked) else { return self.checked };
        let mut vars: Vec<Reg> = Vec::new();
        for &(reg, pattern) in self.deferred {
            let sides = [Some(reg), code.register_of(pattern)].into_iter().flatten();
            let is_new = |hint: Term| {
                hint.is(crate::term::Tag::Ref)
                    && vars.iter().all(|&var| code.hint(var) != Some(hint))
            };
            match sides.into_iter().find(|&side| code.hint(side).is_some_and(is_new)) {
                Some(var) if vars.len() < MAX_OUTPUTS => vars.push(var),
                _ => return false,
            }
        }
        code.expect_distinct_variables(&vars, unsure);
        self.checked = true;
        true
    }
}

impl Emitter<'_> {
    /// Goes on if the registers hold plain variables, each a different one.
    pub fn expect_distinct_variables(&mut self, vars: &[Reg], unsure: Label) {
        for (n, &var) in vars.iter().enumerate() {
            self.emit(I::ExpectVar { from: In(var), unsure });
            vars[..n].iter().for_each(|&other| {
                self.emit(I::ExpectDistinct { left: In(var), right: In(other), unsure })
            });
        }
    }

    /// Runs a goal ahead of the choice point and the outputs, if that cannot change its outcome.
    fn hoist(&mut self, guard: &Goal, outputs: &mut Outputs, fail: Label) -> bool {
        let unsure = outputs.unsure.unwrap_or(Label::NONE);
        let variables = match decidable(guard) {
            Decidable::Never => return false,
            // As a goal, a disjunction can succeed twice.
            _ if matches!(guard, Goal::Either(_) | Goal::All(_)) => return false,
            Decidable::Usually if outputs.unsure.is_none() => return false,
            Decidable::Usually if !self.expects_to_decide(guard) => return false,
            _ => self.variables_of(guard),
        };
        if outputs.deferred.is_empty() {
            self.decide(guard, unsure, fail);
            return true;
        }
        // The outputs cannot affect a guard whose variables are bound as far as it looks.
        let shallow = matches!(guard, Goal::Simple(Simple::Test(Test::Type(..)), _));
        let needed = if shallow { TypeTest::Nonvar } else { TypeTest::Atomic };
        let fits = |hint: Term| if shallow { !hint.is_var() } else { hint.is_atomic() };
        let is_output =
            |var| outputs.deferred.iter().any(|&(_, pattern)| self.contains(pattern, var));
        let (fresh, given): (Vec<Term>, Vec<Term>) =
            variables.iter().partition(|&&var| self.is_fresh(var));
        let expected = given
            .iter()
            .all(|&var| self.register_of(var).and_then(|reg| self.hint(reg)).is_none_or(fits));
        if !expected || fresh.into_iter().any(is_output) || !outputs.check(self) {
            return false;
        }
        match *guard {
            Goal::Simple(Simple::Test(test @ Test::Compare(_, left, right)), place)
                if !left.is_compound() && !right.is_compound() =>
            {
                self.ir.ops.push(Op::Goal(place));
                self.test(test, unsure, fail);
            }
            _ => {
                self.expect_types(needed, &given, unsure);
                self.decide(guard, unsure, fail);
            }
        }
        true
    }

    /// Whether hints expect a goal that may bind to find its variables bound.
    fn expects_to_decide(&self, guard: &Goal) -> bool {
        let unbound =
            |var| self.register_of(var).and_then(|reg| self.hint(reg)).is_some_and(Term::is_var);
        let defines = match *guard {
            Goal::Simple(
                Simple::Shortcut(super::goal::Shortcut::Constraint(relation, left, right, _), _),
                _,
            ) => {
                let (var, _) = self.oriented(left, right);
                relation == Relation::EQUAL && self.is_fresh(var)
            }
            _ => true,
        };
        let variables = self.variables_of(guard);
        let fresh = variables.iter().filter(|&&var| self.is_fresh(var)).count();
        !variables.into_iter().any(unbound) && (fresh == 0 || defines)
    }
}

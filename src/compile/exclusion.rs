//! Ruling out later clauses by what a clause's head and guards have found, so that
//! `p(X) :- X > 0, …` and `p(X) :- X =< 0, …` need no choice point.
//!
//! A clause is skipped only if trying it could have no effect. So its head must not be able to wake
//! a goal before its guard fails, and `nb_setarg/3` must not be able to change what was found.

use smallvec::{SmallVec, smallvec};

use super::emit::Emitter;
use super::goal::{Goal, Shortcut, Simple, Test};
use super::ir::Reg;
use super::select::Node;
use super::unify::Matching;
use super::{Premise, Shape, Source, Unit};
use crate::code::{In, Instruction as I, Intrinsic, Label, Relation, Treatment, TypeTest};
use crate::term::{Functor, Tag, Term};

/// How many of the following clauses are looked at.
const LOOKAHEAD: usize = 4;

#[derive(Clone, PartialEq)]
enum Subject {
    /// Argument positions from the head down.
    At(SmallVec<[usize; 4]>),
    Constant(Term),
}

#[derive(Clone, Copy, PartialEq)]
enum Claim {
    Compares(Relation),
    Unifies,
    Clashes,
}

type Fact = (Subject, Claim, Subject);

#[derive(Default)]
pub struct Facts(Vec<Fact>);

fn position_of(matching: &Matching, arity: usize, mut reg: Reg) -> Option<Subject> {
    let mut path = SmallVec::new();
    while reg as usize >= arity {
        let &(_, whole, position) = matching.parts.iter().find(|(part, ..)| *part == reg)?;
        path.insert(0, position);
        reg = whole;
    }
    path.insert(0, reg as usize);
    Some(Subject::At(path))
}

fn subject(code: &Emitter, matching: &Matching, term: Term) -> Option<Subject> {
    if !term.is_pointer() {
        return Some(Subject::Constant(term));
    }
    position_of(matching, code.ir.arity, code.register_of(term)?)
}

impl Facts {
    pub fn learn_matches(&mut self, code: &Emitter, matching: &Matching) {
        for &(reg, pattern) in &matching.matched {
            let sides =
                position_of(matching, code.ir.arity, reg).zip(subject(code, matching, pattern));
            self.0.extend(sides.map(|(left, right)| (left, Claim::Unifies, right)));
        }
    }

    pub fn learn_guard(&mut self, code: &Emitter, matching: &Matching, guard: &Goal) {
        let (claim, left, right) = match (guard, guard.negated()) {
            (Goal::Simple(Simple::Test(Test::Compare(relation, left, right)), _), _)
            | (
                Goal::Simple(
                    Simple::Shortcut(Shortcut::Constraint(relation, left, right, _), _),
                    _,
                ),
                _,
            ) => (Claim::Compares(*relation), left, right),
            (Goal::Simple(Simple::Test(Test::Order(Relation::EQUAL, left, right)), _), _) => {
                (Claim::Unifies, left, right)
            }
            (_, Some(Goal::Simple(Simple::Unify(left, right), _))) => (Claim::Clashes, left, right),
            _ => return,
        };
        let sides = subject(code, matching, *left).zip(subject(code, matching, *right));
        self.0.extend(sides.map(|(left, right)| (left, claim, right)));
    }

    /// The node's clauses after its first, from the earliest that could still succeed.
    pub fn not_ruled_out<'a>(
        mut self,
        unit: &Unit,
        node: &'a Node,
        code: &mut Emitter,
        unsure: Option<Label>,
    ) -> &'a [u16] {
        let later = &node.clauses[1..];
        if !unit.optimisations.exclusion || code.occurs_check || later.is_empty() {
            return later;
        }
        if !self.0.iter().all(survives_mutation) && !code.resolver.assume(Premise::NoMutation) {
            self.0.retain(survives_mutation);
        }
        let ruled_out = |&&clause: &&u16| {
            let source = (unit.clauses)(clause);
            let contradicted = |need: &Fact| self.0.iter().any(|fact| contradicts(fact, need));
            let (of_head, of_guard) = needs(source, unit.arity, code);
            of_head.iter().any(contradicted)
                || of_guard.iter().any(contradicted)
                    && (code.resolver.assume(Premise::NoAttributes)
                        || expect_no_wake_up(source, node, code, unsure))
        };
        let considered = if self.0.is_empty() { 0 } else { LOOKAHEAD };
        &later[later.iter().take(considered).take_while(ruled_out).count()..]
    }
}

/// Whether a fact is about whole arguments that are numbers or constants, which nothing can change.
fn survives_mutation((left, claim, right): &Fact) -> bool {
    let is_whole = |side: &Subject| !matches!(side, Subject::At(path) if path.len() > 1);
    let is_constant = |side: &Subject| matches!(side, Subject::Constant(_));
    let is_atomic = matches!(claim, Claim::Compares(_)) || is_constant(left) || is_constant(right);
    is_whole(left) && is_whole(right) && is_atomic
}

/// Emits tests which ensure that unifying a later clause's head would bind only plain variables.
/// False if hints do not expect them to pass, or if no few tests can tell.
fn expect_no_wake_up(
    source: Source,
    node: &Node,
    code: &mut Emitter,
    unsure: Option<Label>,
) -> bool {
    let (cells, arity) = (source.cells, code.ir.arity);
    let (mut seen, mut outputs, mut inputs) = (Vec::new(), Vec::new(), Vec::new());
    let is_output = |position: usize| code.hint(position as Reg).is_some_and(|it| it.is(Tag::Ref));
    for position in 0..arity {
        let pattern = cells.at(position);
        let is_known = node.known.get(position).is_some_and(Option::is_some) && !pattern.is_var();
        let parts: Vec<Term> = if is_known { cells.args(pattern).collect() } else { vec![pattern] };
        let is_new = |(n, part): (usize, &Term)| {
            part.is_var() && !seen.contains(part) && !parts[..n].contains(part)
        };
        if parts.iter().enumerate().all(is_new) {
            // It only names parts of the argument.
        } else if is_output(position) && !is_known {
            outputs.push(position as Reg);
        } else if !pattern.is_pointer() {
            inputs.push(position as Reg);
        } else {
            // A variable's second occurrence binds the argument that has its first.
            let first = (0..position).find(|&first| cells.at(first) == pattern && is_output(first));
            match first.filter(|&first| !outputs.contains(&(first as Reg))) {
                Some(first) => outputs.push(first as Reg),
                None => return false,
            }
        }
        code.collect_variables(pattern, &mut seen);
    }
    let is_expected = inputs.iter().all(|&input| !code.hint(input).is_some_and(Term::is_var));
    let Some(unsure) = unsure.filter(|_| is_expected) else {
        return outputs.is_empty() && inputs.is_empty();
    };
    code.expect_distinct_variables(&outputs, unsure);
    let (test, (pass, inspect)) = (TypeTest::Nonvar, TypeTest::Nonvar.masks());
    inputs.into_iter().for_each(|from| {
        code.emit(I::IfType { from: In(from), pass, inspect, test, fail: unsure })
    });
    true
}

/// What a clause's head requires, and what its first goal does.
fn needs(source: Source, arity: usize, code: &mut Emitter) -> (Vec<Fact>, Option<Fact>) {
    let cells = source.cells;
    let (mut needs, mut variables) = (Vec::new(), Vec::<(Term, Subject)>::new());
    let mut pending: Vec<(Term, SmallVec<[usize; 4]>)> =
        (0..arity).rev().map(|n| (cells.at(n), smallvec![n])).collect();
    while let Some((term, path)) = pending.pop() {
        if !term.is_pointer() {
            needs.push((Subject::At(path), Claim::Unifies, Subject::Constant(term)));
        } else if let Some((_, first)) = variables.iter().find(|(var, _)| *var == term) {
            needs.push((Subject::At(path), Claim::Unifies, first.clone()));
        } else if term.is_var() {
            variables.push((term, Subject::At(path)));
        } else if path.len() < 4 {
            let inner = |(n, arg)| (arg, path.iter().copied().chain([n]).collect());
            pending.extend(cells.args(term).enumerate().rev().map(inner));
        }
    }
    if source.shape != Shape::Rule {
        return (needs, None);
    }
    let mut goal = cells.at(arity);
    while cells.functor(goal) == Some(Functor::COMMA) {
        goal = cells.at(goal.index() + 1);
    }
    let subject = |n: usize| match cells.at(goal.index() + n) {
        term if term.is_pointer() => {
            variables.iter().find(|(var, _)| *var == term).map(|(_, at)| at.clone())
        }
        constant => Some(Subject::Constant(constant)),
    };
    let binary = cells.functor(goal).filter(|it| it.arity() == 2 && goal.is(Tag::Struct));
    let guard = binary.and_then(|functor| {
        let (left, right) = (subject(1)?, subject(2)?);
        let Treatment::Intrinsic(test) = code.resolver.target(source.module, functor).treatment
        else {
            return None;
        };
        let claim = match test {
            Intrinsic::NotUnify | Intrinsic::Order(Relation::UNEQUAL) => Claim::Clashes,
            Intrinsic::Unify | Intrinsic::Order(Relation::EQUAL) => Claim::Unifies,
            Intrinsic::Compare(relation) => Claim::Compares(relation),
            _ => return None,
        };
        Some((left, claim, right))
    });
    (needs, guard)
}

/// A fact that `Unifies` found its sides identical.
fn contradicts(fact: &Fact, need: &Fact) -> bool {
    let turned = |(left, claim, right): &Fact| {
        let claim = if let Claim::Compares(relation) = claim {
            Claim::Compares(relation.mirrored())
        } else {
            *claim
        };
        (right.clone(), claim, left.clone())
    };
    let (facts, needs) = ([fact.clone(), turned(fact)], [need.clone(), turned(need)]);
    facts.iter().any(|fact| needs.iter().any(|need| fact.0 == need.0 && excludes(fact, need)))
}

/// Both are about the same left side.
fn excludes((left, found, one): &Fact, (_, needed, other): &Fact) -> bool {
    let integer =
        |side: &Subject| if let Subject::Constant(term) = side { term.as_small() } else { None };
    if matches!(left, Subject::Constant(_)) {
        return false;
    }
    match (*found, *needed, integer(one).zip(integer(other))) {
        (Claim::Unifies, Claim::Clashes, _) | (Claim::Clashes, Claim::Unifies, _) => one == other,
        (Claim::Unifies, Claim::Unifies, _) => {
            matches!((one, other), (Subject::Constant(a), Subject::Constant(b)) if a != b)
        }
        (Claim::Unifies, Claim::Compares(relation), Some((value, bound))) => {
            !relation.holds(Some(value.cmp(&bound)))
        }
        (Claim::Compares(relation), Claim::Unifies, Some((bound, value))) => {
            !relation.holds(Some(value.cmp(&bound)))
        }
        (Claim::Compares(found), Claim::Compares(needed), _) if one == other => {
            found.0 & needed.0 == 0
        }
        (Claim::Compares(found), Claim::Compares(needed), Some((a, b))) => {
            // Try a value at, between and beyond the bounds, in halves.
            let probes = [2 * a - 1, 2 * a, 2 * a + 1, 2 * b - 1, 2 * b, 2 * b + 1];
            !probes
                .iter()
                .any(|x| found.holds(Some(x.cmp(&(2 * a)))) && needed.holds(Some(x.cmp(&(2 * b)))))
        }
        _ => false,
    }
}

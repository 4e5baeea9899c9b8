//! Conditions that can be decided without a choice point, as plain branches.

use smallvec::{SmallVec, smallvec};

use super::emit::Emitter;
use super::goal::{Goal, Shortcut, Simple, Test};
use super::ir::{Op, Reg};
use super::unify::Matching;
use crate::code::{In, Instruction as I, Label, Relation, TypeTest};
use crate::term::Term;

/// How far a condition can be decided without binding anything.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Decidable {
    Always,
    /// When its terms are bound far enough.
    Usually,
    Never,
}

const MAX_COPIES: usize = 6;

/// In how many ways a condition can succeed.
fn ways(goal: &Goal) -> usize {
    match goal {
        Goal::All(goals) => goals.iter().map(ways).fold(1, usize::saturating_mul),
        Goal::Either(goals) => ways(&goals[0]).saturating_add(ways(&goals[1])),
        Goal::Assuming(_, goals) => ways(&goals[0]),
        _ => 1,
    }
}

pub fn decidable(goal: &Goal) -> Decidable {
    let worst = |goals: &[Goal]| goals.iter().map(decidable).max().unwrap_or(Decidable::Always);
    match goal {
        Goal::Fail | Goal::Simple(Simple::Test(_), _) => Decidable::Always,
        Goal::Simple(Simple::Unify(..) | Simple::Is(..), _) => Decidable::Usually,
        Goal::Simple(Simple::Shortcut(Shortcut::Constraint(..) | Shortcut::Arg(..), _), _) => {
            Decidable::Usually
        }
        // The goals after a disjunction are compiled once for each of its branches.
        Goal::All(goals)
            if goals.iter().rev().skip(1).map(ways).fold(1, usize::saturating_mul) > MAX_COPIES =>
        {
            Decidable::Never
        }
        Goal::All(goals) => worst(goals),
        Goal::Either(goals) => worst(&goals[..]),
        Goal::Assuming(_, goals) => decidable(&goals[0]).max(Decidable::Usually),
        _ => goal.negated().map_or(Decidable::Never, decidable),
    }
}

impl Emitter<'_> {
    pub fn variables_of(&self, goal: &Goal) -> Vec<Term> {
        let mut found = Vec::new();
        goal.terms(&mut |term| self.collect_variables(term, &mut found));
        found
    }

    /// Goes on if the decidable goal holds. Nothing is bound on the way to either label.
    pub fn decide(&mut self, goal: &Goal, unsure: Label, fail: Label) {
        self.decide_all(smallvec![goal], unsure, fail);
    }

    /// `pending` is a conjunction, with its first goal last.
    fn decide_all(&mut self, mut pending: SmallVec<[&Goal; 8]>, unsure: Label, fail: Label) {
        while let Some(goal) = pending.pop() {
            match goal {
                Goal::All(goals) => pending.extend(goals.iter().rev()),
                Goal::Assuming(name, goals) => {
                    self.assume(*name, unsure);
                    pending.push(&goals[0]);
                }
                // If the later goals fail after the first branch, the second must still be tried,
                // as it may bind something or raise an error.
                Goal::Either(branches) => {
                    let mut variables = self.variables_of(goal);
                    for later in &pending {
                        later.terms(&mut |term| self.collect_variables(term, &mut variables));
                    }
                    let (mut join, second) = (self.open_join(variables), self.label());
                    let with_later = |branch| pending.iter().copied().chain([branch]).collect();
                    self.decide_all(with_later(&branches[0]), unsure, second);
                    self.reach(&mut join);
                    self.place(second);
                    self.decide_all(with_later(&branches[1]), unsure, fail);
                    self.reach(&mut join);
                    return self.close_join(join);
                }
                Goal::Simple(simple, place) => {
                    self.ir.ops.push(Op::Goal(*place));
                    self.decide_simple(simple, unsure, fail);
                }
                _ => {
                    let (holds, path) = (self.label(), self.path.clone());
                    if let Some(inner) = goal.negated() {
                        self.decide(inner, unsure, holds);
                    }
                    self.jump(fail);
                    self.place(holds);
                    self.path = path;
                }
            }
        }
    }

    fn decide_simple(&mut self, simple: &Simple, unsure: Label, fail: Label) {
        let mut matching = Matching::new(fail, Some(unsure));
        match *simple {
            Simple::Test(test) => self.test(test, Label::NONE, fail),
            Simple::Unify(left, right) => match self.oriented(left, right) {
                (var, term) if self.is_fresh(var) && !self.contains(term, var) => {
                    self.unify_terms(var, term)
                }
                (left, right) => {
                    let reg = self.register(left);
                    self.test_match(reg, right, None, &mut matching);
                }
            },
            Simple::Is(result, expression) => {
                let reg = self.evaluate(expression);
                self.test_match(reg, result, None, &mut matching);
            }
            Simple::Shortcut(Shortcut::Arg(position, term, arg), _) => {
                let reg = self.argument_at(position, term, unsure);
                self.test_match(reg, arg, None, &mut matching);
            }
            Simple::Shortcut(Shortcut::Constraint(relation, left, right, name), _) => {
                name.into_iter().for_each(|name| self.assume(name, unsure));
                match self.oriented(left, right) {
                    (var, expression) if relation == Relation::EQUAL && self.is_fresh(var) => {
                        let reg = self.integer_value(expression, unsure);
                        self.test_match(reg, var, None, &mut matching);
                    }
                    _ => {
                        self.expect_types(TypeTest::SmallInteger, &[left, right], unsure);
                        self.compare(relation, left, right, Label::NONE, fail);
                    }
                }
            }
            _ => self.jump(unsure),
        }
    }

    pub fn argument_at(&mut self, position: Term, term: Term, unsure: Label) -> Reg {
        let (position, from) = (In(self.register(position)), In(self.register(term)));
        self.produce(|to| I::ArgAt { to, position, from, unsure })
    }

    /// The value of an expression whose variables are all small integers.
    pub fn integer_value(&mut self, expression: Term, unsure: Label) -> Reg {
        self.expect_types(TypeTest::SmallInteger, &[expression], unsure);
        self.evaluate(expression)
    }

    /// Tests every variable in the terms.
    pub fn expect_types(&mut self, test: TypeTest, terms: &[Term], otherwise: Label) {
        let mut variables = Vec::new();
        terms.iter().for_each(|&term| self.collect_variables(term, &mut variables));
        if variables.iter().any(|&var| self.is_fresh(var)) && test != TypeTest::VarOrSmallInteger {
            return self.jump(otherwise);
        }
        variables
            .into_iter()
            .for_each(|var| self.test(Test::Type(test, var), Label::NONE, otherwise));
    }

    /// `unsure` is for a comparison whose operands are not numbers.
    pub fn test(&mut self, test: Test, unsure: Label, fail: Label) {
        let instruction = match test {
            Test::Compare(relation, left, right) => {
                return self.compare(relation, left, right, unsure, fail);
            }
            Test::Type(test, term) => {
                let (pass, inspect) = test.masks();
                I::IfType { from: In(self.register(term)), pass, inspect, test, fail }
            }
            Test::Order(relation @ (Relation::EQUAL | Relation::UNEQUAL), left, right) => {
                let (left, value) = if left.is_pointer() { (left, right) } else { (right, left) };
                let (from, wanted) = (In(self.register(left)), relation == Relation::EQUAL);
                match (value.is_pointer(), wanted) {
                    (false, true) => I::IfConst { from, value, fail },
                    (false, false) => I::IfNotConst { from, value, fail },
                    _ => I::IfIdentical {
                        left: from,
                        right: In(self.register(value)),
                        wanted: wanted.into(),
                        fail,
                    },
                }
            }
            Test::Order(relation, left, right) => I::IfOrdered {
                left: In(self.register(left)),
                right: In(self.register(right)),
                relation,
                fail,
            },
        };
        self.emit(instruction);
    }
}

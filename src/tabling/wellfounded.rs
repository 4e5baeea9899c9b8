//! Decides the answers that were found by assuming negations, under the well-founded semantics.
//!
//! Such an answer is recorded with the condition of each derivation. When its component is complete,
//! these form a propositional program, whose well-founded model is found by alternating between
//! what is surely true and what is possibly true until neither changes.

use rustc_hash::FxHashMap;

use super::answers::{Truth, answer_at, answers_from};
use super::schedule::OpenTable;
use crate::term::Term;

#[derive(Clone, Copy)]
pub enum Literal {
    /// An undefined answer of a complete table.
    Undefined,
    /// This open table has no answer.
    Empty(usize),
    /// The answer at this offset of this open table holds.
    Holds(usize, usize),
}

/// A conjunction of literals, kept in [`Conditions`].
#[derive(Clone, Copy, Default)]
pub struct Condition(usize);

impl Condition {
    #[inline]
    pub fn is_none(self) -> bool {
        self.0 == 0
    }

    #[inline]
    pub fn to_term(self) -> Term {
        Term::count(self.0)
    }

    #[inline]
    pub fn from_term(term: Term) -> Condition {
        Condition(term.small_value() as usize)
    }
}

/// Linked lists of literals that share their tails.
#[derive(Default)]
pub struct Conditions(Vec<(Literal, Condition)>);

impl Conditions {
    pub fn and(&mut self, rest: Condition, literal: Literal) -> Condition {
        self.0.push((literal, rest));
        Condition(self.0.len())
    }

    fn literals(&self, mut condition: Condition) -> impl Iterator<Item = Literal> {
        std::iter::from_fn(move || {
            let literal;
            (literal, condition) = self.0[condition.0.checked_sub(1)?];
            Some(literal)
        })
    }

    #[inline]
    pub fn bytes(&self) -> usize {
        size_of_val(&*self.0)
    }
}

/// One derivation of a proposition, which is an undefined answer.
#[derive(Default)]
struct Rule {
    head: usize,
    /// How many propositions it needs.
    needs: usize,
    /// Propositions that must be false.
    denies: Vec<usize>,
    is_doubtful: bool,
}

struct Program {
    rules: Vec<Rule>,
    /// For each proposition, the rules that need it.
    users: Vec<Vec<usize>>,
}

impl Program {
    /// What follows when negations are judged by `assumed`, with or without the doubtful rules.
    fn consequences(&self, assumed: &[bool], with_doubtful: bool) -> Vec<bool> {
        let usable = |rule: &Rule| {
            (with_doubtful || !rule.is_doubtful)
                && !rule.denies.iter().any(|&denied| assumed[denied])
        };
        let mut missing: Vec<usize> =
            self.rules.iter().map(|rule| rule.needs + usize::from(!usable(rule))).collect();
        let mut ready: Vec<usize> = (0..missing.len()).filter(|&rule| missing[rule] == 0).collect();
        let mut holds = vec![false; self.users.len()];
        while let Some(rule) = ready.pop() {
            let head = self.rules[rule].head;
            if std::mem::replace(&mut holds[head], true) {
                continue;
            }
            for &user in &self.users[head] {
                missing[user] -= 1;
                if missing[user] == 0 {
                    ready.push(user);
                }
            }
        }
        holds
    }
}

/// Gives their final truth to the undefined answers of the component `tables[first..]`.
pub fn settle(tables: &mut [OpenTable], first: usize, conditions: &Conditions) {
    let mut propositions = FxHashMap::default();
    for (position, table) in tables.iter().enumerate().skip(first) {
        for &(offset, _) in &table.supports {
            if answer_at(&table.answers.cells, offset).truth == Truth::Undefined {
                let fresh = propositions.len();
                propositions.entry((position, offset)).or_insert(fresh);
            }
        }
    }
    let program = program(tables, first, conditions, &propositions);
    let mut sure = vec![false; propositions.len()];
    let possible = loop {
        let possible = program.consequences(&sure, true);
        let surer = program.consequences(&possible, false);
        if surer == std::mem::replace(&mut sure, surer.clone()) {
            break possible;
        }
    };
    for ((position, offset), proposition) in propositions {
        match (sure[proposition], possible[proposition]) {
            (true, _) => tables[position].answers.set_truth(offset, Truth::True),
            (_, false) => tables[position].answers.set_truth(offset, Truth::False),
            _ => {}
        }
    }
}

fn program(
    tables: &[OpenTable],
    first: usize,
    conditions: &Conditions,
    propositions: &FxHashMap<(usize, usize), usize>,
) -> Program {
    let mut program = Program { rules: Vec::new(), users: vec![Vec::new(); propositions.len()] };
    for (position, table) in tables.iter().enumerate().skip(first) {
        for &(offset, condition) in &table.supports {
            let Some(&head) = propositions.get(&(position, offset)) else { continue };
            let mut rule = Rule { head, ..Rule::default() };
            for literal in conditions.literals(condition) {
                match literal {
                    Literal::Undefined => rule.is_doubtful = true,
                    Literal::Holds(table, offset) => {
                        if let Some(&needed) = propositions.get(&(table, offset)) {
                            program.users[needed].push(program.rules.len());
                            rule.needs += 1;
                        }
                    }
                    Literal::Empty(table) => {
                        for answer in answers_from(&tables[table].answers.cells, 0) {
                            match propositions.get(&(table, answer.offset)) {
                                Some(&denied) => rule.denies.push(denied),
                                // A true answer: the rule needs something that never comes.
                                None => rule.needs += 1,
                            }
                        }
                    }
                }
            }
            program.rules.push(rule);
        }
    }
    program
}

//! Delay lists, and the truth of the answers that have them, under the well-founded semantics.
//!
//! A negation that cannot be decided yet is delayed, and an answer derived past it is conditional.
//! When a component is complete, the derivations of its conditional answers form a propositional
//! program, the residual program. Its well-founded model comes from two steps, taken in turn:
//! simplification spreads what is known through the rules, and answer completion refutes the answers
//! that only support each other. What is left is undefined.

use rustc_hash::{FxHashMap, FxHashSet};

use super::answers::{Truth, answer_at, answers_from};
use super::completion::IncompleteTable;
use crate::term::Term;

#[derive(Clone, Copy)]
pub enum Literal {
    /// One that stays undefined, such as an undefined answer of a complete table.
    Undefined,
    /// This incomplete table has no answer.
    Negative(usize),
    /// This incomplete table's conditional answer at this offset holds.
    Positive(usize, usize),
}

/// A conjunction of literals, kept in [`DelayLists`]. The default is the empty one.
#[derive(Clone, Copy, Default)]
pub struct DelayList(usize);

impl DelayList {
    #[inline]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    #[inline]
    pub fn to_term(self) -> Term {
        Term::count(self.0)
    }

    #[inline]
    pub fn from_term(term: Term) -> DelayList {
        DelayList(term.small_value() as usize)
    }
}

/// Linked lists of literals that share their tails.
#[derive(Default)]
pub struct DelayLists(Vec<(Literal, DelayList)>);

impl DelayLists {
    pub fn add(&mut self, rest: DelayList, literal: Literal) -> DelayList {
        self.0.push((literal, rest));
        DelayList(self.0.len())
    }

    fn literals(&self, mut list: DelayList) -> impl Iterator<Item = Literal> {
        std::iter::from_fn(move || {
            let literal;
            (literal, list) = self.0[list.0.checked_sub(1)?];
            Some(literal)
        })
    }

    #[inline]
    pub fn bytes(&self) -> usize {
        size_of_val(&*self.0)
    }
}

/// One derivation of a conditional answer.
struct Rule {
    head: usize,
    /// How many of its literals are not known to be true.
    unproved: usize,
    /// How many of those are positive.
    unproved_positive: usize,
    /// One of its literals is false.
    is_refuted: bool,
}

/// A conditional answer. It counts as undefined until it is found true or false.
struct Proposition {
    truth: Truth,
    /// The rules that have it as their head, and how many of them are not refuted.
    rules: Vec<usize>,
    rules_left: usize,
    /// The rules that have it in their body, each with whether the literal is positive.
    occurrences: Vec<(usize, bool)>,
}

#[derive(Default)]
struct ResidualProgram {
    rules: Vec<Rule>,
    propositions: Vec<Proposition>,
    /// Propositions that have been decided, but not yet simplified out of the rules.
    decided: Vec<usize>,
}

impl ResidualProgram {
    fn decide(&mut self, proposition: usize, truth: Truth) {
        if self.propositions[proposition].truth == Truth::Undefined {
            self.propositions[proposition].truth = truth;
            self.decided.push(proposition);
        }
    }

    fn refute(&mut self, rule: usize) {
        let head = self.rules[rule].head;
        if !std::mem::replace(&mut self.rules[rule].is_refuted, true) {
            self.propositions[head].rules_left -= 1;
            if self.propositions[head].rules_left == 0 {
                self.decide(head, Truth::False);
            }
        }
    }

    fn simplify(&mut self) {
        while let Some(decided) = self.decided.pop() {
            let Proposition { truth, occurrences, .. } = &mut self.propositions[decided];
            let is_true = *truth == Truth::True;
            for (position, is_positive) in std::mem::take(occurrences) {
                if is_positive != is_true {
                    self.refute(position);
                    continue;
                }
                let rule = &mut self.rules[position];
                rule.unproved -= 1;
                rule.unproved_positive -= usize::from(is_positive);
                if let Rule { head, unproved: 0, .. } = *rule {
                    self.decide(head, Truth::True);
                }
            }
        }
    }

    /// Refutes those of the undecided propositions that have no derivation even if every undecided
    /// negation holds. They are the greatest unfounded set.
    fn refute_unfounded(&mut self, undecided: &[usize]) {
        let rules = undecided.iter().flat_map(|&head| &self.propositions[head].rules);
        let mut missing: FxHashMap<usize, usize> = rules
            .filter(|&&rule| !self.rules[rule].is_refuted)
            .map(|&rule| (rule, self.rules[rule].unproved_positive))
            .collect();
        let mut ready: Vec<usize> =
            missing.iter().filter(|&(_, &count)| count == 0).map(|(&rule, _)| rule).collect();
        let mut unfounded: FxHashSet<usize> = undecided.iter().copied().collect();
        while let Some(rule) = ready.pop() {
            let head = self.rules[rule].head;
            if !unfounded.remove(&head) {
                continue;
            }
            for &(user, is_positive) in &self.propositions[head].occurrences {
                if let Some(count) = missing.get_mut(&user).filter(|_| is_positive) {
                    *count -= 1;
                    ready.extend((*count == 0).then_some(user));
                }
            }
        }
        unfounded.into_iter().for_each(|proposition| self.decide(proposition, Truth::False));
    }

    fn solve(&mut self) {
        let mut undecided: Vec<usize> = (0..self.propositions.len()).collect();
        loop {
            self.simplify();
            undecided.retain(|&it| self.propositions[it].truth == Truth::Undefined);
            self.refute_unfounded(&undecided);
            if self.decided.is_empty() {
                return;
            }
        }
    }
}

/// The number of each conditional answer, by its table and its offset.
type Numbers = FxHashMap<(usize, usize), usize>;

/// Gives their final truth to the conditional answers of the component `tables[leader..]`.
pub fn simplify(tables: &mut [IncompleteTable], leader: usize, delay_lists: &DelayLists) {
    let (mut program, mut numbers) = (ResidualProgram::default(), Numbers::default());
    let mut derivations = Vec::new();
    for (position, table) in tables.iter().enumerate().skip(leader) {
        for &(offset, delays) in &table.conditional {
            if answer_at(&table.answers.cells, offset).truth != Truth::Undefined {
                continue;
            }
            let head = *numbers.entry((position, offset)).or_insert(program.propositions.len());
            if head == program.propositions.len() {
                let (truth, rules, occurrences) = (Truth::Undefined, Vec::new(), Vec::new());
                program.propositions.push(Proposition { truth, rules, rules_left: 0, occurrences });
            }
            program.propositions[head].rules.push(derivations.len());
            program.propositions[head].rules_left += 1;
            derivations.push((head, delays));
        }
    }
    for (head, delays) in derivations {
        add_rule(&mut program, head, delay_lists.literals(delays), (tables, &numbers));
    }
    program.solve();
    for ((position, offset), number) in numbers {
        tables[position].answers.set_truth(offset, program.propositions[number].truth);
    }
}

fn add_rule(
    program: &mut ResidualProgram,
    head: usize,
    body: impl Iterator<Item = Literal>,
    (tables, numbers): (&[IncompleteTable], &Numbers),
) {
    let (position, mut has_false_literal) = (program.rules.len(), false);
    let mut rule = Rule { head, unproved: 0, unproved_positive: 0, is_refuted: false };
    for literal in body {
        match literal {
            Literal::Undefined => rule.unproved += 1,
            // An answer with no number has since been derived with no delay.
            Literal::Positive(table, offset) => {
                if let Some(&number) = numbers.get(&(table, offset)) {
                    program.propositions[number].occurrences.push((position, true));
                    rule.unproved += 1;
                    rule.unproved_positive += 1;
                }
            }
            Literal::Negative(table) => {
                for answer in answers_from(&tables[table].answers.cells, 0) {
                    rule.unproved += 1;
                    match numbers.get(&(table, answer.offset)) {
                        Some(&it) => program.propositions[it].occurrences.push((position, false)),
                        None => has_false_literal = true,
                    }
                }
            }
        }
    }
    let is_proved = rule.unproved == 0;
    program.rules.push(rule);
    if has_false_literal {
        program.refute(position);
    } else if is_proved {
        program.decide(head, Truth::True);
    }
}

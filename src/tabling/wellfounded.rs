//! Delay lists, and the truth of the answers that have them, under the well-founded semantics.
//!
//! A negation that cannot be decided yet is delayed, and an answer derived past it is conditional.
//! When a component is complete, the derivations of its conditional answers form a propositional
//! program, the residual program. Its well-founded model comes from two steps, taken in turn:
//! simplification spreads what is known through the rules, and answer completion refutes the answers
//! that only support each other. What is left is undefined.

use rustc_hash::FxHashMap;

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
    /// One of its literals is false.
    is_refuted: bool,
}

/// A conditional answer. It counts as undefined until it is found true or false.
struct Proposition {
    truth: Truth,
    /// The rules that have it as their head, and how many of them are not refuted.
    rules: Vec<usize>,
    rules_left: usize,
    /// One of those left whose positive literals have sources that do not lead
    /// back here. While it stands, the proposition need not be looked at for being unfounded.
    source: Option<usize>,
    /// The rules that have it in their body, each with whether the literal is positive.
    occurrences: Vec<(usize, bool)>,
}

impl Proposition {
    fn positive_occurrences(&self) -> impl Iterator<Item = usize> {
        self.occurrences.iter().filter(|(_, is_positive)| *is_positive).map(|&(rule, _)| rule)
    }
}

#[derive(Default)]
struct ResidualProgram {
    rules: Vec<Rule>,
    propositions: Vec<Proposition>,
    /// Propositions that have been decided, but not yet simplified out of the rules.
    decided: Vec<usize>,
    /// Propositions that have lost their source.
    sourceless: Vec<usize>,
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
            self.withdraw_source(rule);
            self.propositions[head].rules_left -= 1;
            if self.propositions[head].rules_left == 0 {
                self.decide(head, Truth::False);
            }
        }
    }

    fn withdraw_source(&mut self, rule: usize) {
        let head = self.rules[rule].head;
        if self.propositions[head].source.take_if(|source| *source == rule).is_some() {
            self.sourceless.push(head);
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
                if let Rule { head, unproved: 0, .. } = *rule {
                    self.decide(head, Truth::True);
                }
            }
        }
    }

    /// Takes away the source of each proposition that rests on one that has lost its own. Gives all
    /// the undecided ones that now have none.
    fn spread_loss_of_sources(&mut self) -> Vec<usize> {
        let mut sourceless = Vec::new();
        while let Some(lost) = self.sourceless.pop() {
            if self.propositions[lost].truth != Truth::Undefined {
                continue;
            }
            sourceless.push(lost);
            for at in 0..self.propositions[lost].occurrences.len() {
                if let (rule, true) = self.propositions[lost].occurrences[at] {
                    self.withdraw_source(rule);
                }
            }
        }
        sourceless
    }

    /// Finds new sources where it can, and refutes the propositions that are left without one.
    /// They are an unfounded set: they have no derivation even if every undecided negation holds.
    fn refute_unfounded(&mut self) {
        let sourceless = self.spread_loss_of_sources();
        let ResidualProgram { rules, propositions, .. } = self;
        let candidates = sourceless.iter().flat_map(|&head| &propositions[head].rules);
        // For each rule that could be a source, how many of its positive literals have none.
        let mut missing: FxHashMap<usize, usize> =
            candidates.filter(|&&rule| !rules[rule].is_refuted).map(|&rule| (rule, 0)).collect();
        for user in sourceless.iter().flat_map(|&it| propositions[it].positive_occurrences()) {
            missing.entry(user).and_modify(|count| *count += 1);
        }
        let mut ready: Vec<usize> =
            missing.iter().filter(|&(_, &count)| count == 0).map(|(&rule, _)| rule).collect();
        while let Some(rule) = ready.pop() {
            let head = &mut propositions[rules[rule].head];
            if head.source.is_some() {
                continue;
            }
            head.source = Some(rule);
            for user in head.positive_occurrences() {
                if let Some(count) = missing.get_mut(&user) {
                    *count -= 1;
                    ready.extend((*count == 0).then_some(user));
                }
            }
        }
        for proposition in sourceless {
            if self.propositions[proposition].source.is_none() {
                self.decide(proposition, Truth::False);
            }
        }
    }

    fn solve(&mut self) {
        self.sourceless = (0..self.propositions.len()).collect();
        self.simplify();
        while !self.sourceless.is_empty() {
            self.refute_unfounded();
            self.simplify();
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
                program.propositions.push(Proposition {
                    truth: Truth::Undefined,
                    rules: Vec::new(),
                    rules_left: 0,
                    source: None,
                    occurrences: Vec::new(),
                });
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
    let mut rule = Rule { head, unproved: 0, is_refuted: false };
    for literal in body {
        match literal {
            Literal::Undefined => rule.unproved += 1,
            // An answer with no number has since been derived with no delay.
            Literal::Positive(table, offset) => {
                if let Some(&number) = numbers.get(&(table, offset)) {
                    program.propositions[number].occurrences.push((position, true));
                    rule.unproved += 1;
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

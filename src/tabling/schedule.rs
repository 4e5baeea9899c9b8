//! The tables that are being evaluated, and the work that is left for them.
//!
//! Open tables form a stack, and are known by their position in it. The stack is cut into
//! components of tables that depend on each other: calling an open table merges all components from
//! its own up. The oldest table of a component leads it. When the leader finds no work left, the
//! whole component is complete.
//!
//! Invariant: running code always adds answers to a table of the topmost component.

use std::collections::VecDeque;

use super::answers::{AnswerSet, Truth, answers_from};
use super::wellfounded::{Condition, Conditions, Literal};
use crate::term::{AtomMarks, Stored, Term};

/// A computation that waits for a table.
pub struct Consumer {
    /// Its continuation, the variables it waits to have bound, and those of its own table.
    pub terms: Stored,
    /// The table that it finds answers for.
    pub target: usize,
    pub condition: Condition,
}

#[derive(Default)]
pub struct OpenTable {
    /// Its number in the store.
    pub call: usize,
    pub answers: AnswerSet,
    /// Each with the offset of the first answer it has not seen.
    pub consumers: Vec<(Consumer, usize)>,
    /// The conditions under which undefined answers were found.
    pub supports: Vec<(usize, Condition)>,
    /// Abolished while open: its answers serve the present evaluation only.
    pub is_abolished: bool,
    /// Where the answer modes' arguments start in an answer, if it has any.
    pub moded_from: Option<usize>,
    is_queued: bool,
}

impl OpenTable {
    fn bytes(&self) -> usize {
        let consumers: usize = self.consumers.iter().map(|(consumer, _)| consumer.bytes()).sum();
        size_of::<OpenTable>() + self.answers.bytes() + consumers
    }
}

impl Consumer {
    fn bytes(&self) -> usize {
        2 * size_of::<Consumer>() + self.terms.bytes()
    }
}

enum Queued {
    Table(usize),
    Consumer(usize, usize),
}

pub enum Work {
    /// A table, and its consumer that has answers to see.
    Feed(usize, usize),
    /// Go on past a negation that cannot be decided yet; the consumer's condition says so.
    Assume(Consumer),
}

#[derive(Default)]
struct Component {
    leader: usize,
    queue: VecDeque<Queued>,
    /// Consumers that wait for a table to have no answer.
    negations: Vec<(usize, Consumer)>,
}

#[derive(Default)]
pub struct Schedule {
    pub tables: Vec<OpenTable>,
    pub conditions: Conditions,
    components: Vec<Component>,
    /// The tables whose first call has not returned, each with its choice point.
    running: Vec<(usize, usize)>,
    bytes: usize,
}

impl Schedule {
    /// Opens a table whose evaluation ends at the choice point `choice`.
    pub fn open(&mut self, call: usize, moded_from: Option<usize>, choice: usize) {
        let leader = self.tables.len();
        self.tables.push(OpenTable { call, moded_from, ..OpenTable::default() });
        self.components.push(Component { leader, ..Component::default() });
        self.running.push((leader, choice));
        self.bytes += size_of::<OpenTable>();
    }

    /// The first call of the newest running table returns.
    pub fn leave(&mut self) {
        self.running.pop();
    }

    /// The choice point below the derivation that is running, if one is.
    pub fn running_choice(&self) -> Option<usize> {
        self.running.last().map(|&(_, choice)| choice)
    }

    pub fn leads(&self, table: usize) -> bool {
        self.components.last().is_some_and(|component| component.leader == table)
    }

    /// Running code has called an open table.
    pub fn depend_on(&mut self, table: usize) {
        while let Some(mut newer) = self.components.pop_if(|component| component.leader > table)
            && let Some(older) = self.components.last_mut()
        {
            // Moving the shorter side keeps a long chain of merges linear.
            if newer.queue.len() > older.queue.len() {
                std::mem::swap(&mut newer.queue, &mut older.queue);
            }
            older.queue.append(&mut newer.queue);
            if newer.negations.len() > older.negations.len() {
                std::mem::swap(&mut newer.negations, &mut older.negations);
            }
            older.negations.append(&mut newer.negations);
        }
    }

    fn enqueue(&mut self, item: Queued) {
        if let Some(component) = self.components.last_mut() {
            component.queue.push_back(item);
        }
    }

    pub fn await_answers(&mut self, table: usize, consumer: Consumer) {
        self.bytes += consumer.bytes();
        let consumers = &mut self.tables[table].consumers;
        let item = Queued::Consumer(table, consumers.len());
        consumers.push((consumer, 0));
        self.enqueue(item);
    }

    pub fn await_failure(&mut self, table: usize, consumer: Consumer) {
        if let Some(component) = self.components.last_mut() {
            component.negations.push((table, consumer));
        }
    }

    /// Adds an answer that is new, or that replaces the one at `replaced`.
    #[inline]
    pub fn add_answer(
        &mut self,
        position: usize,
        (run, key_length): (&[Term], usize),
        condition: Condition,
        replaced: Option<usize>,
    ) {
        let table = &mut self.tables[position];
        let truth = if condition.is_none() { Truth::True } else { Truth::Undefined };
        self.bytes -= table.answers.bytes();
        let offset = table.answers.add(run, key_length, truth, replaced);
        self.bytes += table.answers.bytes();
        if truth == Truth::Undefined {
            table.supports.push((offset, condition));
        }
        if !table.is_queued && !table.consumers.is_empty() {
            table.is_queued = true;
            self.enqueue(Queued::Table(position));
        }
    }

    /// An undefined answer has been found again.
    pub fn support(&mut self, position: usize, offset: usize, condition: Condition) {
        let table = &mut self.tables[position];
        if condition.is_none() {
            table.answers.set_truth(offset, Truth::True);
        } else {
            table.supports.push((offset, condition));
        }
    }

    pub fn has_true_answer(&self, table: usize) -> bool {
        answers_from(&self.tables[table].answers.cells, 0).any(|answer| answer.truth == Truth::True)
    }

    /// The next thing to do for the topmost component. Negations wait until all else is done.
    pub fn next_work(&mut self) -> Option<Work> {
        let component = self.components.last_mut()?;
        while let Some(item) = component.queue.pop_front() {
            match item {
                Queued::Table(position) => {
                    let table = &mut self.tables[position];
                    table.is_queued = false;
                    for index in (0..table.consumers.len()).rev() {
                        component.queue.push_front(Queued::Consumer(position, index));
                    }
                }
                Queued::Consumer(position, index) => {
                    let table = &self.tables[position];
                    if table.consumers[index].1 < table.answers.cells.len() {
                        return Some(Work::Feed(position, index));
                    }
                }
            }
        }
        while let Some((table, mut consumer)) = self.components.last_mut()?.negations.pop() {
            if !self.has_true_answer(table) {
                consumer.condition = self.conditions.and(consumer.condition, Literal::Empty(table));
                return Some(Work::Assume(consumer));
            }
        }
        None
    }

    /// Removes the tables from `first` up, handing each to `removed`.
    pub fn close(&mut self, first: usize, mut removed: impl FnMut(OpenTable)) {
        while self.components.pop_if(|component| component.leader >= first).is_some() {}
        while self.running.pop_if(|(table, _)| *table >= first).is_some() {}
        for table in self.tables.drain(first..) {
            self.bytes -= table.bytes();
            removed(table);
        }
        if first == 0 {
            self.conditions = Conditions::default();
            self.tables.shrink_to(64);
            self.components.shrink_to(64);
        }
    }

    /// The oldest table whose evaluation ended with the choice points above `choice`.
    pub fn first_cut_off(&self, choice: usize) -> Option<usize> {
        self.running.iter().rev().take_while(|running| running.1 > choice).last().map(|r| r.0)
    }

    /// Drops the work that concerns tables that were closed before they were complete.
    pub fn forget_closed(&mut self) {
        let count = self.tables.len();
        let Some(component) = self.components.last_mut() else { return };
        component
            .queue
            .retain(|(Queued::Table(table) | Queued::Consumer(table, _))| *table < count);
        component.negations.retain(|(table, consumer)| *table < count && consumer.target < count);
        for (consumer, seen) in self.tables.iter_mut().flat_map(|table| &mut table.consumers) {
            if consumer.target >= count {
                *seen = usize::MAX;
            }
        }
    }

    #[inline]
    pub fn bytes(&self) -> usize {
        self.bytes + self.conditions.bytes()
    }

    pub fn mark_atoms(&self, marks: &mut AtomMarks) {
        for table in &self.tables {
            marks.cells(&table.answers.cells);
            table.consumers.iter().for_each(|(consumer, _)| consumer.terms.mark_atoms(marks));
        }
        for (_, consumer) in self.components.iter().flat_map(|component| &component.negations) {
            consumer.terms.mark_atoms(marks);
        }
    }
}

//! The completion stack: the tables that are being evaluated, and the work that is left for them.
//!
//! An incomplete table is known by its position in the stack. The stack is cut into components,
//! which approximate the strongly connected components of the call graph: calling an incomplete
//! table merges all components from its own up. When the leader of the topmost component finds no
//! work left, all its tables are complete.
//!
//! Invariant: running code always adds answers to a table of the topmost component.

use std::collections::VecDeque;

use super::answers::{AnswerSet, Truth, answers_from};
use super::subgoals::SubgoalId;
use super::subsumption::SubsumedCalls;
use super::wellfounded::{DelayList, DelayLists, Literal};
use crate::term::{AtomMarks, Stored, Term};

/// The rest of a derivation, which waits for an incomplete table.
pub struct Consumer {
    /// Its continuation, what it asks of that table, and the answer template of `target`.
    pub terms: Stored,
    /// The table that it derives answers for.
    pub target: usize,
    /// The `serial` of that table. An exception may abandon it, and another take its position.
    pub target_serial: u64,
    pub delays: DelayList,
}

impl Consumer {
    pub fn bytes(&self) -> usize {
        2 * size_of::<Consumer>() + self.terms.bytes()
    }
}

#[derive(Default)]
pub struct IncompleteTable {
    pub subgoal: SubgoalId,
    pub serial: u64,
    pub answers: AnswerSet,
    /// Each with the offset of the first answer it has not seen.
    pub consumers: Vec<(Consumer, usize)>,
    /// The consumers whose calls are more specific than the subgoal.
    pub subsumed: Option<Box<SubsumedCalls>>,
    /// Each derivation of a conditional answer: the answer's offset, and what it rests on.
    pub conditional: Vec<(usize, DelayList)>,
    /// Where the moded arguments start in the answer template, if there are any.
    pub moded_from: Option<usize>,
    /// How many more answers the option `max_answers` lets in.
    pub answers_left: usize,
    /// That limit is the flag's, and not the option's.
    pub is_count_a_tripwire: bool,
    /// The size above which an answer hits a tripwire.
    pub answer_size: Option<usize>,
    /// Abolished while incomplete: its answers serve the present evaluation only.
    pub is_abolished: bool,
    is_queued: bool,
}

impl IncompleteTable {
    #[inline]
    pub fn bytes(&self) -> usize {
        let consumers: usize = self.consumers.iter().map(|(consumer, _)| consumer.bytes()).sum();
        let subsumed = self.subsumed.as_ref().map_or(0, |calls| calls.bytes());
        size_of::<IncompleteTable>() + self.answers.bytes() + consumers + subsumed
    }
}

/// A hint that there may be work. It is checked when it is taken, as it may outlive its table.
enum Queued {
    /// A table has new answers.
    Table(usize),
    Consumer(usize, usize),
    Subsumed(usize),
}

pub enum Work {
    /// Resume this consumer of this table with the answers that it has not seen.
    Resume(usize, usize),
    /// Return an answer of this table to one of the calls that it subsumes.
    ResumeSubsumed(usize),
    /// Go on past a negation that cannot be decided yet, which is now in the delay list.
    Delay(Consumer),
}

#[derive(Default)]
struct Component {
    leader: usize,
    queue: VecDeque<Queued>,
    /// The consumers that wait for a table to have no answer, each with that table.
    negations: Vec<(usize, Consumer)>,
}

/// A generator that has not returned to its caller.
struct Generator {
    table: usize,
    /// The choice point that runs when a derivation has no alternative left.
    choice: usize,
    /// The table that the running derivation is for. A leader runs those of its whole component.
    target: usize,
}

#[derive(Default)]
pub struct CompletionStack {
    pub tables: Vec<IncompleteTable>,
    pub delay_lists: DelayLists,
    components: Vec<Component>,
    generators: Vec<Generator>,
    tables_made: u64,
    /// The memory of the tables and the consumers.
    pub table_bytes: usize,
}

impl CompletionStack {
    /// Adds a table, in a component of its own, whose generator has this choice point.
    #[inline]
    pub fn push(&mut self, subgoal: SubgoalId, choice: usize) -> &mut IncompleteTable {
        let table = self.tables.len();
        self.tables_made += 1;
        self.tables.push(IncompleteTable {
            subgoal,
            serial: self.tables_made,
            ..Default::default()
        });
        self.components.push(Component { leader: table, ..Component::default() });
        self.generators.push(Generator { table, choice, target: table });
        self.table_bytes += size_of::<IncompleteTable>();
        &mut self.tables[table]
    }

    /// The newest generator returns to its caller with its table still incomplete.
    pub fn leave_generator(&mut self) {
        self.generators.pop();
    }

    /// The choice point below the derivation that is running, if one is.
    pub fn running_choice(&self) -> Option<usize> {
        self.generators.last().map(|generator| generator.choice)
    }

    /// The subgoal that the running derivation is for.
    pub fn running_subgoal(&self) -> Option<SubgoalId> {
        self.generators.last().map(|generator| self.tables[generator.target].subgoal)
    }

    pub fn set_running_target(&mut self, target: usize) {
        self.generators.last_mut().into_iter().for_each(|generator| generator.target = target);
    }

    pub fn is_leader(&self, table: usize) -> bool {
        self.components.last().is_some_and(|component| component.leader == table)
    }

    /// Whether the table that a consumer derives answers for is still there.
    #[inline]
    pub fn is_wanted(&self, consumer: &Consumer) -> bool {
        self.tables.get(consumer.target).is_some_and(|table| table.serial == consumer.target_serial)
    }

    /// Running code has called this incomplete table.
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
        self.table_bytes += consumer.bytes();
        let consumers = &mut self.tables[table].consumers;
        let item = Queued::Consumer(table, consumers.len());
        consumers.push((consumer, 0));
        self.enqueue(item);
    }

    /// The calls that this table subsumes may have answers to see.
    pub fn wake_subsumed(&mut self, table: usize) {
        self.enqueue(Queued::Subsumed(table));
    }

    pub fn await_failure(&mut self, table: usize, consumer: Consumer) {
        if let Some(component) = self.components.last_mut() {
            self.table_bytes += consumer.bytes();
            component.negations.push((table, consumer));
        }
    }

    /// Adds an answer that is new, or that replaces the one at the offset `replaced`.
    #[inline]
    pub fn add_answer(
        &mut self,
        position: usize,
        (encoded, key_length): (&[Term], usize),
        delays: DelayList,
        replaced: Option<usize>,
    ) {
        let table = &mut self.tables[position];
        let truth = if delays.is_empty() { Truth::True } else { Truth::Undefined };
        self.table_bytes -= table.answers.bytes();
        let offset = table.answers.add(encoded, key_length, truth, replaced);
        self.table_bytes += table.answers.bytes();
        if truth == Truth::Undefined {
            table.conditional.push((offset, delays));
        }
        if !table.is_queued && (!table.consumers.is_empty() || table.subsumed.is_some()) {
            table.is_queued = true;
            self.enqueue(Queued::Table(position));
        }
    }

    /// A conditional answer has been derived again.
    pub fn add_derivation(&mut self, position: usize, offset: usize, delays: DelayList) {
        let table = &mut self.tables[position];
        if delays.is_empty() {
            table.answers.set_truth(offset, Truth::True);
        } else {
            table.conditional.push((offset, delays));
        }
    }

    fn has_true_answer(&self, table: usize) -> bool {
        answers_from(&self.tables[table].answers.cells, 0).any(|answer| answer.truth == Truth::True)
    }

    /// The next thing to do for the topmost component. Negations wait until all else is done.
    #[inline]
    pub fn next_work(&mut self) -> Option<Work> {
        while let Some(item) = self.components.last_mut()?.queue.pop_front() {
            if let Some(work) = self.work_for(item) {
                return Some(work);
            }
        }
        while let Some((table, mut consumer)) = self.components.last_mut()?.negations.pop() {
            self.table_bytes -= consumer.bytes();
            if self.is_wanted(&consumer) && !self.has_true_answer(table) {
                consumer.delays = self.delay_lists.add(consumer.delays, Literal::Negative(table));
                return Some(Work::Delay(consumer));
            }
        }
        None
    }

    fn work_for(&mut self, item: Queued) -> Option<Work> {
        let queue = &mut self.components.last_mut()?.queue;
        match item {
            Queued::Table(position) => {
                let table = self.tables.get_mut(position)?;
                table.is_queued = false;
                for index in (0..table.consumers.len()).rev() {
                    queue.push_front(Queued::Consumer(position, index));
                }
                table.subsumed.iter().for_each(|_| queue.push_front(Queued::Subsumed(position)));
                None
            }
            Queued::Consumer(position, index) => {
                let table = self.tables.get(position)?;
                let (consumer, seen) = table.consumers.get(index)?;
                (*seen < table.answers.cells.len() && self.is_wanted(consumer))
                    .then_some(Work::Resume(position, index))
            }
            Queued::Subsumed(position) => {
                let table = self.tables.get(position)?;
                table.subsumed.as_ref().filter(|calls| calls.has_work(&table.answers.cells))?;
                queue.push_front(item);
                Some(Work::ResumeSubsumed(position))
            }
        }
    }

    /// Removes the tables from `first` up, handing each to `removed`.
    #[inline]
    pub fn pop_tables(&mut self, first: usize, mut removed: impl FnMut(IncompleteTable)) {
        while let Some(component) = self.components.pop_if(|component| component.leader >= first) {
            component.negations.iter().for_each(|(_, it)| self.table_bytes -= it.bytes());
        }
        while self.generators.pop_if(|generator| generator.table >= first).is_some() {}
        for table in self.tables.drain(first..) {
            self.table_bytes -= table.bytes();
            removed(table);
        }
        if first == 0 {
            self.delay_lists = DelayLists::default();
            self.tables.shrink_to(64);
            self.components.shrink_to(64);
            self.generators.shrink_to(64);
        }
    }

    /// The oldest table whose generator has a choice point above `choice`.
    pub fn oldest_generator_above(&self, choice: usize) -> Option<usize> {
        let above = self.generators.iter().rev().take_while(|generator| generator.choice > choice);
        above.last().map(|generator| generator.table)
    }

    #[inline]
    pub fn bytes(&self) -> usize {
        self.table_bytes + self.delay_lists.bytes()
    }

    pub fn mark_atoms(&self, marks: &mut AtomMarks) {
        for table in &self.tables {
            marks.cells(&table.answers.cells);
            table.consumers.iter().for_each(|(consumer, _)| consumer.terms.mark_atoms(marks));
            table.subsumed.iter().for_each(|calls| calls.mark_atoms(marks));
        }
        for (_, consumer) in self.components.iter().flat_map(|component| &component.negations) {
            consumer.terms.mark_atoms(marks);
        }
    }
}

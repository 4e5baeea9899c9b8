//! Gives each variable one of its values so that every value is used within its capacity, and
//! finds the choices that no such assignment makes (Régin's algorithm).
//!
//! Variables and values are numbered from zero. A choice is possible exactly when it is in the
//! assignment found, or on a cycle of the residual graph.

use super::graph::Graph;
use crate::fd::store::{Fail, Outcome};

const NONE: usize = usize::MAX;

#[derive(Default)]
pub struct Flow {
    /// For each variable, its values.
    pub choices: Graph,
    /// For each value, the least and the most times it may be used.
    pub capacities: Vec<(usize, usize)>,
    /// For each variable, its value. Kept between runs, as a first guess.
    chosen: Vec<usize>,
    users: Vec<Vec<usize>>,
    /// For each value reached by a search, the variable that would move to it.
    reached_by: Vec<Option<usize>>,
    frontier: Vec<usize>,
    residual: Graph,
}

impl Flow {
    /// Finds an assignment and the components of its residual graph.
    pub fn solve(&mut self) -> Outcome {
        let (variables, values) = (self.choices.len(), self.capacities.len());
        self.users.iter_mut().for_each(Vec::clear);
        self.users.resize(values, Vec::new());
        self.chosen.resize(variables, NONE);
        for x in 0..variables {
            let guess = std::mem::replace(&mut self.chosen[x], NONE);
            let free = |&value: &usize| self.users[value].len() < self.capacities[value].1;
            let kept = self.choices.edges(x).find(|&value| value == guess).filter(free);
            if let Some(value) = kept.or_else(|| self.choices.edges(x).find(free)) {
                self.chosen[x] = value;
                self.users[value].push(x);
            }
        }
        for x in 0..variables {
            if self.chosen[x] == NONE {
                self.augment(Some(x), |(_, most)| most)?;
            }
        }
        for value in 0..values {
            while self.users[value].len() < self.capacities[value].0 {
                self.augment(None, |(least, _)| least)?;
            }
        }
        self.build_residual();
        Ok(())
    }

    /// Shifts variables along a path that ends at a value used less than `wanted`. The path starts
    /// at a new variable, or else at any value that can spare a use.
    fn augment(&mut self, new: Option<usize>, wanted: fn((usize, usize)) -> usize) -> Outcome {
        self.reached_by.clear();
        self.reached_by.resize(self.capacities.len(), None);
        self.frontier.clear();
        self.frontier.extend(new);
        for (value, users) in self.users.iter().enumerate() {
            if new.is_none() && users.len() > self.capacities[value].0 {
                self.reached_by[value] = Some(NONE);
                self.frontier.extend(users);
            }
        }
        let mut next = 0;
        let end = 'search: loop {
            let x = *self.frontier.get(next).ok_or(Fail)?;
            next += 1;
            for value in self.choices.edges(x) {
                if self.reached_by[value].is_none() {
                    self.reached_by[value] = Some(x);
                    if self.users[value].len() < wanted(self.capacities[value]) {
                        break 'search value;
                    }
                    self.frontier.extend(&self.users[value]);
                }
            }
        };
        let mut value = end;
        while let Some(&Some(x)) = self.reached_by.get(value).filter(|&&by| by != Some(NONE)) {
            self.users[value].push(x);
            value = std::mem::replace(&mut self.chosen[x], value);
            if let Some(users) = self.users.get_mut(value) {
                users.retain(|&user| user != x);
            }
        }
        Ok(())
    }

    /// The nodes are the values, then one that stands for spare capacity.
    fn build_residual(&mut self) {
        let spare = self.capacities.len();
        self.residual.clear();
        for (users, (_, most)) in self.users.iter().zip(&self.capacities) {
            let moves = users.iter().flat_map(|&x| self.choices.edges(x));
            self.residual.add_node(moves.chain((users.len() < *most).then_some(spare)));
        }
        let can_give = |&value: &usize| self.users[value].len() > self.capacities[value].0;
        self.residual.add_node((0..spare).filter(can_give));
        self.residual.find_components();
    }

    /// The values that variable `x` takes in no assignment.
    pub fn impossible(&self, x: usize) -> impl Iterator<Item = usize> + '_ {
        let component = &self.residual.component;
        self.choices.edges(x).filter(move |&value| component[value] != component[self.chosen[x]])
    }

    /// The values that every assignment uses, when each may be used at most once.
    pub fn saturated(&self) -> impl Iterator<Item = usize> + '_ {
        let (component, spare) = (&self.residual.component, self.capacities.len());
        (0..spare).filter(move |&v| !self.users[v].is_empty() && component[v] != component[spare])
    }
}

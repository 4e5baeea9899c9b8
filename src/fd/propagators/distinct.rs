//! `all_distinct`, domain consistent: a value stays only if some matching of variables to values
//! uses it.
//!
//! When all the open domains lie within 64 values, sets of values are words, and both the matching
//! and its components come from bit operations. Otherwise `flow` does the work.
//!
//! Invariant: an `all_different` on the same variables has already removed the values of the
//! fixed ones, so only the open ones matter here.

use super::flow::Flow;
use super::{Cost, Propagator, Status, different};
use crate::fd::store::{ANY, Cell, Outcome, Store, ones, require};
use crate::fd::{Constraint, Global, Goal, Int, IntSet, Solver, Var};
use crate::learn;

#[derive(Debug)]
pub struct AllDistinct;

impl Global for AllDistinct {
    fn post(&self, solver: &mut Solver, constraint: Constraint) -> Outcome {
        let matching = Matching::new(solver, &constraint.vars)?;
        solver.install(constraint, ANY, matching)
    }

    fn goal(&self, vars: &[Var], _: &Store) -> Goal {
        Goal::Compound("all_distinct", vec![Goal::list(vars)])
    }

    fn teach(&self, vars: &[learn::Var], model: &mut learn::Model) {
        model.all_different(vars);
    }

    fn is_all_different(&self) -> bool {
        true
    }

    fn holds(&self, values: &[dashu_int::IBig]) -> bool {
        different::AllDifferent.holds(values)
    }
}

#[cfg(test)]
pub fn sample(draw: &mut crate::fd::tests::Draw) -> Constraint {
    Constraint::global(AllDistinct, &draw.arguments(draw.size + 1))
}

pub struct Matching {
    /// Each variable with its value in the last matching; the open ones come first.
    members: Box<[(Var, i64)]>,
    open: Cell,
    flow: Option<Box<Flow>>,
}

impl Matching {
    pub fn new(solver: &mut Solver, vars: &[Var]) -> Outcome<Matching> {
        different::post(solver, vars, false)?;
        let members = vars.iter().map(|&x| (x, 0)).collect();
        Ok(Matching { members, open: solver.store.new_cell(vars.len() as u64), flow: None })
    }
}

impl Propagator for Matching {
    fn propagate(&mut self, d: &mut Store) -> Outcome<Status> {
        let was_open = d.get(self.open) as usize;
        let (mut open, mut at) = (was_open, 0);
        let (mut least, mut most) = (i64::MAX, i64::MIN);
        while at < open {
            let x = self.members[at].0;
            if d.is_fixed(x) {
                open -= 1;
                self.members.swap(at, open);
            } else {
                let (min, max) = d.bounds(x);
                (least, most) = (least.min(min), most.max(max));
                at += 1;
            }
        }
        if open != was_open {
            d.put(self.open, open as u64);
        }
        let members = &mut self.members[..open];
        if open <= 2 {
            // Two variables with two values each can always avoid one another.
        } else if most.saturating_sub(least) < 64 {
            match_words(d, members, least)?;
        } else {
            match_general(d, members, self.flow.get_or_insert_default())?;
        }
        Status::Stable.unless(open <= 1)
    }

    fn steps(&self, size: usize) -> usize {
        if self.flow.is_some() { size * size } else { 6 * size }
    }

    fn cost(&self) -> Cost {
        Cost::Costly
    }
}

/// A matching over 64 values.
struct Words {
    /// For each matched value, the domain of its variable.
    domain_at: [u64; 64],
    /// For each matched value, its variable.
    owner: [u8; 64],
    matched: u64,
}

impl Words {
    /// Matches a variable, moving others aside if need be. It recurses once per value at most.
    fn place(&mut self, member: u8, domain: u64, tried: &mut u64) -> bool {
        let mut value = (domain & !self.matched).trailing_zeros() as usize;
        if value == 64 {
            let untried = domain & !*tried;
            *tried |= domain;
            let freed =
                ones(untried).find(|&v| self.place(self.owner[v], self.domain_at[v], tried));
            let Some(freed) = freed else { return false };
            value = freed;
        }
        self.take(value, member, domain);
        true
    }

    #[inline(always)]
    fn take(&mut self, value: usize, member: u8, domain: u64) {
        self.matched |= 1 << value;
        (self.owner[value % 64], self.domain_at[value % 64]) = (member, domain);
    }

    /// The `targets`, and the values `among` whose variables can move towards them.
    #[inline(always)]
    fn reaching(&self, mut targets: u64, among: u64) -> u64 {
        loop {
            let before = targets;
            for value in ones(among & !targets) {
                targets |= u64::from(self.domain_at[value % 64] & targets != 0) << value;
            }
            if targets == before {
                return targets;
            }
        }
    }

    /// The values `among` that chains of moves from `start` arrive at.
    #[inline(always)]
    fn reachable(&self, start: u64, among: u64) -> u64 {
        let (mut reached, mut done) = (start, 0);
        while reached != done && reached != among {
            let fresh = reached & !done;
            done = reached;
            reached = ones(fresh).fold(reached, |all, v| all | self.domain_at[v % 64]) & among;
        }
        reached
    }
}

fn match_words(d: &mut Store, members: &mut [(Var, i64)], base: i64) -> Outcome {
    require(members.len() <= 64)?;
    let mut words = Words { domain_at: [0; 64], owner: [0; 64], matched: 0 };
    let (mut all, mut unmatched) = (0, 0u64);
    for (at, &(x, last)) in members.iter().enumerate() {
        let (domain, value) = (d.window(x, base), last.wrapping_sub(base) as usize % 64);
        all |= domain;
        if ((domain & !words.matched) >> value) & 1 != 0 {
            words.take(value, at as u8, domain);
        } else {
            unmatched |= 1 << at;
        }
    }
    if unmatched != 0 {
        for at in ones(unmatched) {
            require(words.place(at as u8, d.window(members[at].0, base), &mut 0))?;
        }
        for value in ones(words.matched) {
            members[words.owner[value] as usize].1 = base + value as i64;
        }
    }
    // Each variable keeps the values of its own part: first those that lead to an unused value,
    // then each strongly connected component.
    let mut rest = all;
    let mut part = if all == words.matched { 0 } else { words.reaching(all & !words.matched, all) };
    while part != all {
        for value in ones(part & words.matched) {
            if words.domain_at[value] & !part != 0 {
                d.keep_window(members[words.owner[value] as usize].0, base, part)?;
            }
        }
        rest &= !part;
        if rest == 0 {
            break;
        }
        let start = rest & rest.wrapping_neg();
        part = words.reaching(start, words.reachable(start, rest));
    }
    Ok(())
}

fn match_general(d: &mut Store, members: &[(Var, i64)], flow: &mut Flow) -> Outcome {
    // Only k variables with at most k values each can use values up, so wider ones stay out.
    let mut counts: Vec<u64> = members.iter().map(|&(x, _)| d.count(x)).collect();
    counts.sort_unstable();
    let Some(widest) = (1..members.len()).rev().find(|&k| counts[k - 1] <= k as u64) else {
        return Ok(());
    };
    let (narrow, wide): (Vec<Var>, Vec<Var>) =
        members.iter().map(|&(x, _)| x).partition(|&x| d.count(x) <= widest as u64);
    let domains: Vec<IntSet> = narrow.iter().map(|&x| d.domain(x)).collect();
    let union: IntSet = domains.iter().flat_map(|set| set.intervals().iter().cloned()).collect();
    let values: Vec<Int> = union.values().collect();
    let position = |value: &Int| values.partition_point(|other| other < value);
    flow.choices.clear();
    for domain in &domains {
        let intervals = domain.intervals().iter();
        flow.choices.add_node(intervals.flat_map(|(low, high)| position(low)..=position(high)));
    }
    flow.capacities.clear();
    flow.capacities.resize(values.len(), (0, 1));
    flow.solve()?;
    for (at, &x) in narrow.iter().enumerate() {
        flow.impossible(at).try_for_each(|value| d.exclude(x, &values[value]))?;
    }
    flow.saturated().try_for_each(|v| wide.iter().try_for_each(|&x| d.exclude(x, &values[v])))
}

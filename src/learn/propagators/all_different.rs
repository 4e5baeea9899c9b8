//! No two variables have the same value. Domain consistent, by matching.
//!
//! When some variables have only as many values between them as there are of them, they are a Hall
//! set, and no other variable can have one of those values. The reason is that they have lost all
//! their others. This only strengthens the clauses that let one variable take each value.

use super::Propagator;
use crate::learn::literal::{Lit, Side, Var};
use crate::learn::trail::{Outcome, Trail};

/// A set of the open variables.
type Set = u128;

/// A variable, with the place of each of its values and the literal that it is taken.
type Member = (Var, Vec<(usize, Lit)>);

const FREE: usize = usize::MAX;

pub struct AllDifferent {
    /// All the values, ascending.
    pub values: Vec<i64>,
    pub members: Vec<Member>,
}

/// The open variables, each matched to a value of its own.
struct Matching<'a> {
    members: Vec<&'a Member>,
    /// The values that each may still take.
    choices: Vec<Vec<(usize, Lit)>>,
    /// For each value, the member that has it.
    owners: Vec<usize>,
}

impl Matching<'_> {
    /// Gives a value to a member, moving others aside if need be. It recurses once for each member
    /// at most. If it fails, those it has `tried` have too few values between them.
    fn place(&mut self, member: usize, tried: &mut Set, work: &mut u64) -> bool {
        *tried |= 1 << member;
        *work += self.choices[member].len() as u64 / 2;
        let mut found =
            self.choices[member].iter().map(|it| it.0).find(|&v| self.owners[v] == FREE);
        for at in 0..self.choices[member].len() {
            if found.is_some() {
                break;
            }
            let value = self.choices[member][at].0;
            let owner = self.owners[value];
            found = ((*tried >> owner) & 1 == 0 && self.place(owner, tried, work)).then_some(value);
        }
        found.inspect(|&value| self.owners[value] = member).is_some()
    }

    /// Why the members of a set have none but the values that are matched to them.
    fn confinement(&self, set: Set, values: &[i64], trail: &Trail) -> Vec<Lit> {
        let is_inside =
            |value: &usize| self.owners[*value] != FREE && (set >> self.owners[*value]) & 1 == 1;
        let mut inside = (0..values.len()).filter(is_inside).map(|at| values[at]);
        let least = inside.next().unwrap_or(i64::MAX);
        let most = inside.next_back().unwrap_or(least);
        let mut causes = Vec::new();
        for (_, (x, all)) in self.members.iter().enumerate().filter(|(at, _)| (set >> at) & 1 == 1)
        {
            // One bound stands for all the values beyond it.
            let (low, high) = trail.bounds(*x);
            let (low, high) = (low.min(least), high.max(most));
            causes.extend([x.at_least(low), x.at_most(high)]);
            let lost =
                all.iter().filter(|(at, _)| (low..=high).contains(&values[*at]) && !is_inside(at));
            causes.extend(lost.map(|&(_, lit)| !lit));
        }
        causes
    }

    /// For each member, those that might have to move if it did. It is everyone, if one of those
    /// can move to a free value.
    fn displaced(&self) -> Vec<Set> {
        let bit = |&(value, _): &(usize, Lit)| match self.owners[value] {
            FREE => Set::MAX,
            owner => 1 << owner,
        };
        let mut sets: Vec<Set> = self
            .choices
            .iter()
            .map(|it| it.iter().map(bit).fold(0, |set, bit| set | bit))
            .collect();
        for via in 0..sets.len() {
            let onward = sets[via];
            sets.iter_mut().filter(|set| (**set >> via) & 1 == 1).for_each(|set| *set |= onward);
        }
        sets
    }
}

impl Propagator for AllDifferent {
    fn watched(&self) -> Vec<Side> {
        self.members.iter().flat_map(|(_, all)| all).map(|(_, lit)| -lit.side).collect()
    }

    fn propagate(&self, trail: &mut Trail) -> Outcome {
        // Leaving variables out is only weaker.
        let open = self.members.iter().filter(|(x, _)| !trail.is_fixed(*x));
        let members: Vec<_> = open.take(Set::BITS as usize).collect();
        let possible = |all: &[(usize, Lit)]| -> Vec<(usize, Lit)> {
            all.iter().copied().filter(|&(_, lit)| !trail.is_false(lit)).collect()
        };
        let choices = members.iter().map(|(_, all)| possible(all)).collect();
        let steps = members.iter().map(|(_, all)| 20 + all.len() + members.len() / 2);
        trail.work += (self.members.len() + steps.sum::<usize>()) as u64;
        let mut matching = Matching { members, choices, owners: vec![FREE; self.values.len()] };
        for member in 0..matching.members.len() {
            let mut tried = 0;
            if !matching.place(member, &mut tried, &mut trail.work) {
                return trail.fail(matching.confinement(tried, &self.values, trail));
            }
        }
        let (sets, mut reasons) = (matching.displaced(), Vec::new());
        for (member, choices) in matching.choices.iter().enumerate() {
            for &(value, lit) in choices {
                let set = sets.get(matching.owners[value]).copied().unwrap_or(Set::MAX);
                if (set >> member) & 1 == 1 {
                    continue;
                }
                let known = reasons.iter().find(|&&(it, _)| it == set).map(|&(_, reason)| reason);
                let reason = known.unwrap_or_else(|| {
                    let reason = trail.store(matching.confinement(set, &self.values, trail));
                    reasons.push((set, reason));
                    reason
                });
                trail.set(!lit, reason)?;
            }
        }
        Ok(())
    }

    fn is_costly(&self) -> bool {
        true
    }

    fn is_optional(&self) -> bool {
        true
    }
}

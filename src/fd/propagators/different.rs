//! `x #\= y + c` and `all_different`: when a variable is fixed, its value leaves the others.
//!
//! These are the commonest constraints and act on nothing but fixed variables, so they hang
//! directly on the variable and bypass the queue. Consecutive disequalities between one pair
//! share an entry, and are enforced by one mask.

use std::hint::select_unpredictable;

use crate::fd::check::are_different;
use crate::fd::solver::{Built, Link};
use crate::fd::store::{Cell, Outcome, Store, ones, require};
use crate::fd::{Constraint, Global, Goal, Int, Solver, Var};
use crate::learn;

#[derive(Debug)]
pub struct AllDifferent;

impl Global for AllDifferent {
    fn post(&self, solver: &mut Solver, constraint: Constraint) -> Outcome {
        post(solver, &constraint.vars, true)
    }

    fn goal(&self, vars: &[Var], _: &Store) -> Goal {
        Goal::Compound("all_different", vec![Goal::list(vars)])
    }

    fn teach(&self, vars: &[learn::Var], model: &mut learn::Model) {
        model.all_different(vars);
    }

    fn holds(&self, values: &[dashu_int::IBig]) -> bool {
        are_different(&mut values.iter().collect::<Vec<_>>())
    }
}

#[cfg(test)]
pub fn sample(draw: &mut crate::fd::tests::Draw) -> Constraint {
    Constraint::global(AllDifferent, &draw.arguments(draw.size + 1))
}

/// The greatest offset in a `Differ`.
pub const MAX_OFFSET: i64 = 1 << 30;

/// `other` differs from this variable plus `offset + i`, for each bit `i` of the mask.
#[derive(Clone, Copy)]
pub struct Differ {
    pub other: Var,
    offset: i32,
    mask: u64,
}

impl Differ {
    /// The forbidden values of `other` minus this variable.
    pub fn gaps(self) -> impl Iterator<Item = i64> {
        ones(self.mask).map(move |bit| i64::from(self.offset) + bit as i64)
    }

    /// Whether `other` minus this variable may not be `gap`.
    #[inline(always)]
    pub fn forbids(self, gap: i64) -> bool {
        let bit = gap.wrapping_sub(self.offset.into()) as u64;
        bit < 64 && (self.mask >> bit) & 1 == 1
    }

    /// The same with one more gap, if the mask can hold it.
    fn with(self, gap: i64) -> Option<Differ> {
        let offset = gap.min(self.offset.into());
        let moved = i64::from(self.offset) - offset;
        (moved <= self.mask.leading_zeros().into() && gap - offset < 64).then(|| Differ {
            other: self.other,
            offset: offset as i32,
            mask: (self.mask << moved) | (1 << (gap - offset)),
        })
    }
}

/// Variables that all differ.
pub struct Group {
    /// The first `open` have not yet had their values removed from the rest.
    members: Box<[Var]>,
    pub open: Cell,
    /// The variables as posted, unless the group only helps a stronger propagator.
    pub posted: Option<Box<[Var]>>,
}

/// Posts `y - x #\= gap` for two different variables that are not fixed.
pub fn post_pair(solver: &mut Solver, x: Var, y: Var, gap: i64) {
    let pair = Some((x.min(y), x.max(y)));
    if solver.last_differ == pair
        && let Ok([from_x, from_y]) = solver.links.get_disjoint_mut([x.index(), y.index()])
        && let (Some(forth), Some(back)) = (from_x.differs.last_mut(), from_y.differs.last_mut())
        && let Some(wider) = forth.with(gap).zip(back.with(-gap))
    {
        (*forth, *back) = wider;
        return;
    }
    solver.last_differ = pair;
    for (from, other, gap) in [(x, y, gap), (y, x, -gap)] {
        solver.links[from.index()].differs.push(Differ { other, offset: gap as i32, mask: 1 });
        solver.built.push(Built::Link(from, Link::Differ));
    }
}

/// Posts `all_different`. It is left out of residual goals unless `shown`.
pub fn post(solver: &mut Solver, vars: &[Var], shown: bool) -> Outcome {
    let mut taken: Vec<Int> = vars.iter().filter_map(|&x| solver.store.value(x)).collect();
    require(are_different(&mut taken))?;
    let members: Box<[Var]> = vars.iter().copied().filter(|&x| !solver.store.is_fixed(x)).collect();
    let id = solver.groups.len() as u32;
    for &x in &members {
        let groups = &mut solver.links[x.index()].groups;
        require(groups.last() != Some(&id))?;
        groups.push(id);
        solver.built.push(Built::Link(x, Link::Group));
    }
    for &x in &members {
        taken.iter().try_for_each(|value| solver.store.exclude(x, value))?;
    }
    let open = solver.store.new_cell(members.len() as u64);
    solver.groups.push(Group { members, open, posted: shown.then(|| vars.into()) });
    solver.built.push(Built::Group);
    solver.hold(size_of::<Group>() + 2 * size_of_val(vars));
    Ok(())
}

impl Solver {
    /// Posts `x #\= y + gap` without the builder, if it needs no simplifying.
    #[inline]
    pub fn try_differ(&mut self, x: Var, y: Var, gap: i64) -> bool {
        let is_plain = x != y
            && (-MAX_OFFSET..=MAX_OFFSET).contains(&gap)
            && !(self.store.is_fixed(x) || self.store.is_fixed(y));
        if is_plain {
            post_pair(self, y, x, gap);
        }
        is_plain
    }

    /// Removes the value of `x`, just fixed, from the variables that must differ from it.
    #[inline(always)]
    pub(in crate::fd) fn enforce_differences(&mut self, x: Var) -> Outcome {
        let (store, links) = (&mut self.store, &self.links[x.index()]);
        let (value, max) = store.bounds(x);
        if value != max {
            return self.enforce_big_differences(x);
        }
        self.statistics.propagations += (links.differs.len() + links.groups.len()) as u64;
        self.fuel -= links.differs.len() as i64 / 8;
        for differ in &links.differs {
            store.remove_window(differ.other, value + i64::from(differ.offset), differ.mask)?;
        }
        for &id in &links.groups {
            let group = &mut self.groups[id as usize];
            let open = &mut group.members[..store.get(group.open) as usize];
            // Moving `x` to the end takes it out of the group until backtracking.
            let Some((last, others)) = open.split_last_mut() else { continue };
            let moved = std::mem::replace(last, x);
            for member in others.iter_mut() {
                *member = select_unpredictable(*member == x, moved, *member);
            }
            store.put(group.open, others.len() as u64);
            self.fuel -= others.len() as i64 / 8;
            // Which domains hold the value is unpredictable, so a pass without branches finds them.
            for members in others.chunks(64) {
                let found = members.iter().rev().map(|&y| store.may_contain(y, value));
                let hits = found.fold(0, |hits, hit| 2 * hits + u64::from(hit));
                ones(hits).try_for_each(|at| store.remove(members[at], value))?;
            }
        }
        Ok(())
    }

    #[cold]
    fn enforce_big_differences(&mut self, x: Var) -> Outcome {
        let (store, links) = (&mut self.store, &self.links[x.index()]);
        let value = store.low(x);
        for differ in &links.differs {
            differ.gaps().try_for_each(|gap| store.exclude(differ.other, &(&value + gap)))?;
        }
        for &id in &links.groups {
            let group = &self.groups[id as usize];
            let open = &group.members[..store.get(group.open) as usize];
            open.iter().filter(|&&y| y != x).try_for_each(|&y| store.exclude(y, &value))?;
        }
        Ok(())
    }
}

//! Cuts short the propagation around a cycle, such as `x + 1 <= y` and `y + 1 <= x`.
//!
//! Sums in a cycle raise one another's bounds by a little each time round, so they take as many
//! steps to fail as the domains have values. When propagation goes on for long, the reasons of the
//! latest event are followed back. If they come round to a side again, those sums are added up.
//! The sides on the cycle cancel, and what is left may be false at once.

use super::literal::{Lit, Side};
use super::sum::Sum;
use super::trail::{Outcome, Reason, Trail};

/// Cycles are looked for once in this many events of one level.
pub const EVENTS_PER_LOOK: usize = 256;
const LONGEST_PATH: usize = 64;
const MAX_TERMS: usize = 4;

/// A sum that has raised `side`, most lately because `source` rose.
struct Step<'a> {
    sum: &'a Sum,
    side: Side,
    source: Side,
}

fn step<'a>(trail: &Trail, sums: &'a [Sum], side: Side) -> Option<Step<'a>> {
    let Reason::Sum(id) = trail.events[trail.latest_event(side)?].reason else { return None };
    let sum = sums.get(id as usize).filter(|sum| sum.terms.len() <= MAX_TERMS)?;
    let units = sum.terms.iter().filter(|&&(a, it)| a == 1 && it != -side).map(|&(_, it)| it);
    let source = units.max_by_key(|&it| trail.latest_event(it))?;
    (sum.terms.contains(&(1, -side)) && trail.is_true(sum.guard)).then_some(Step {
        sum,
        side,
        source,
    })
}

/// Fails if the rise of `side` comes from a cycle that cannot hold.
pub fn check(trail: &mut Trail, sums: &[Sum], mut side: Side) -> Outcome {
    let mut path: Vec<Step> = Vec::new();
    while let Some(next) = step(trail, sums, side).filter(|_| path.len() < LONGEST_PATH) {
        trail.work += 8;
        side = next.source;
        path.push(next);
        if let Some(start) = path.iter().position(|step| step.side == side) {
            return refute(trail, &path[start..]);
        }
    }
    Ok(())
}

fn refute(trail: &mut Trail, cycle: &[Step]) -> Outcome {
    let (mut causes, mut excess): (Vec<Lit>, i128) = (Vec::new(), 0);
    for &Step { sum, side, source } in cycle {
        causes.push(sum.guard);
        excess -= i128::from(sum.limit);
        for &(a, other) in sum.terms.iter().filter(|it| it.1 != -side && it.1 != source) {
            causes.push(trail.low_lit(other));
            excess += i128::from(a * trail.low(other));
        }
    }
    if excess > 0 { trail.fail(causes) } else { Ok(()) }
}

//! Boxes do not overlap: of every two, one ends before the other starts along some axis.
//!
//! When the bounds leave a pair only one such way, it is enforced, and the reason is whatever ruled
//! out the others. This is for so many boxes that a truth value for each way would not fit.

use super::Propagator;
use crate::learn::literal::{Lit, Side, Var};
use crate::learn::trail::{Outcome, Trail};

/// A start, and a length that is not negative.
type Extent = [Var; 2];

pub struct NoOverlap {
    /// The extent of each box along each axis.
    pub boxes: Vec<Vec<Extent>>,
}

/// That an extent ends by the start of another.
#[derive(Clone, Copy)]
struct Way {
    start: Side,
    length: Side,
    next: Side,
}

impl Way {
    fn is_possible(self, trail: &Trail) -> bool {
        trail.low(self.start) + trail.low(self.length) <= trail.high(self.next)
    }

    fn obstacle(self, trail: &Trail) -> [Lit; 3] {
        let too_late = self.start.at_least(trail.high(self.next) - trail.low(self.length) + 1);
        [too_late, trail.low_lit(self.length), trail.low_lit(-self.next)]
    }
}

fn part(trail: &mut Trail, a: &[Extent], b: &[Extent]) -> Outcome {
    let way = |(p, q): (&Extent, &Extent)| Way {
        start: p[0].side(),
        length: p[1].side(),
        next: q[0].side(),
    };
    let ways = || a.iter().zip(b).flat_map(|(p, q)| [(p, q), (q, p)]).map(way);
    let mut possible = ways().filter(|way| way.is_possible(trail));
    let (only, None) = (possible.next(), possible.next()) else { return Ok(()) };
    let obstacles = |trail: &Trail| -> Vec<Lit> {
        ways().filter(|way| !way.is_possible(trail)).flat_map(|way| way.obstacle(trail)).collect()
    };
    let Some(Way { start, length, next }) = only else { return trail.fail(obstacles(trail)) };
    // The three add up to at most 0, so each is bounded by the other two.
    let sides = [start, length, -next];
    let slack = -sides.iter().map(|&side| trail.low(side)).sum::<i64>();
    if sides.iter().all(|&side| trail.high(side) - trail.low(side) <= slack) {
        return Ok(());
    }
    let (causes, lows) = (obstacles(trail), sides.map(|side| trail.low_lit(side)));
    for at in 0..3 {
        let others = [lows[(at + 1) % 3], lows[(at + 2) % 3]];
        trail.infer(
            sides[at].at_most(lows[at].value + slack),
            causes.iter().copied().chain(others),
        )?;
    }
    Ok(())
}

impl Propagator for NoOverlap {
    fn watched(&self) -> Vec<Side> {
        let sides = |&[start, length]: &Extent| [start.side(), -start.side(), length.side()];
        self.boxes.iter().flatten().flat_map(sides).collect()
    }

    fn propagate(&self, trail: &mut Trail) -> Outcome {
        // Both ways along an axis are ruled out only if one of the two surely covers some of it.
        let is_pinned = |&[start, length]: &Extent| {
            trail.high(start.side()) < trail.low(start.side()) + trail.low(length.side())
        };
        let (pinned, loose): (Vec<_>, Vec<_>) =
            self.boxes.iter().partition(|extents| extents.iter().any(is_pinned));
        trail.work += (self.boxes.len() * (4 + 2 * pinned.len())) as u64;
        for (at, a) in pinned.iter().enumerate() {
            pinned[..at].iter().chain(&loose).try_for_each(|b| part(trail, a, b))?;
        }
        Ok(())
    }

    fn is_costly(&self) -> bool {
        true
    }
}

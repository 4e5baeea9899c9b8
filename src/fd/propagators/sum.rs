//! Linear relations of any length, plain and reified. Bounds consistent.
//!
//! As soon as the domains are small enough that no partial sum can overflow, a sum switches to
//! machine integers for the rest of that branch. There it moves fixed terms to the end of its
//! array and into the constant, so that deep in a search it looks only at what is still open.
//!
//! Invariant: no variable occurs in two terms.

use super::linear::{Form, Term};
use super::{Propagator, Status, channel};
use crate::fd::store::{Cell, LIMIT, Outcome, Store, require};
use crate::fd::{Int, Relation, Var};

/// In `Sum::open`: machine integers are not yet known to be enough.
const GENERAL: u64 = u64::MAX;
/// An equation yields to other propagators after this many passes.
const MAX_PASSES: usize = 16;

pub struct Sum {
    terms: Box<[Term]>,
    constant: Int,
    /// The terms in machine integers, the open ones first.
    machine: Box<[(i64, Var)]>,
    /// How many terms are open.
    open: Cell,
    /// The constant less the fixed terms.
    target: Cell,
}

/// The state of a sum in machine integers.
#[derive(Clone, Copy)]
struct Scan {
    open: usize,
    target: i64,
    /// The target less the least sum.
    room_above: i64,
    /// The greatest sum less the target.
    room_below: i64,
    /// The greatest range of one term.
    widest: i64,
}

/// The state of a sum in general.
struct Survey {
    open: Vec<Term>,
    target: Int,
    low: Int,
    high: Int,
}

impl Sum {
    pub fn new(d: &mut Store, form: &Form) -> Sum {
        let machine = form.terms.iter().map(|(a, x)| (a.small().unwrap_or(0), *x)).collect();
        Sum {
            terms: form.terms.iter().cloned().collect(),
            constant: form.constant.clone(),
            machine,
            open: d.new_cell(GENERAL),
            target: d.new_cell(form.constant.small().unwrap_or(0) as u64),
        }
    }

    #[inline(always)]
    fn fits(&self, d: &mut Store) -> bool {
        d.get(self.open) != GENERAL || self.starts_to_fit(d)
    }

    #[inline(never)]
    fn starts_to_fit(&self, d: &mut Store) -> bool {
        let mut reach = self.constant.abs();
        for (a, x) in &self.terms {
            reach = reach + a.abs() * d.low(*x).abs().max(d.high(*x).abs()).max(Int::ONE);
            if reach > LIMIT {
                return false;
            }
        }
        d.put(self.open, self.terms.len() as u64);
        true
    }

    #[inline(always)]
    fn scan(&mut self, d: &mut Store) -> Scan {
        let was_open = d.get(self.open) as usize;
        let terms = &mut self.machine[..was_open];
        let mut target = d.get(self.target) as i64;
        let (mut open, mut at) = (was_open, 0);
        let (mut low, mut high, mut widest) = (0, 0, 0);
        while at < open {
            let (a, x) = terms[at];
            let (min, max) = d.bounds(x);
            if min == max {
                target -= a * min;
                open -= 1;
                terms.swap(at, open);
            } else {
                let (least, most) = ((a * min).min(a * max), (a * min).max(a * max));
                (low, high, widest) = (low + least, high + most, widest.max(most - least));
                at += 1;
            }
        }
        if open != was_open {
            d.put(self.open, open as u64);
            d.put(self.target, target as u64);
        }
        Scan { open, target, room_above: target - low, room_below: high - target, widest }
    }

    /// Lets no term rise more than `above` over its least, nor fall more than `below` under its
    /// greatest. What one term gives up is taken from the room of the next.
    #[inline(always)]
    fn tighten(&self, d: &mut Store, open: usize, mut above: i64, mut below: i64) -> Outcome {
        for &(a, x) in &self.machine[..open] {
            let (min, max) = d.bounds(x);
            let step = a.abs();
            if step * (max - min) <= above.min(below) {
                continue;
            }
            let (up, down) = if a > 0 { (above, below) } else { (below, above) };
            let (up, down) = if step == 1 { (up, down) } else { (up / step, down / step) };
            d.narrow(x, max - down, min + up)?;
            let (new_min, new_max) = d.bounds(x);
            let (risen, fallen) = (step * (new_min - min), step * (max - new_max));
            above -= if a > 0 { risen } else { fallen };
            below -= if a > 0 { fallen } else { risen };
            require((above | below) >= 0)?;
        }
        Ok(())
    }

    #[inline(always)]
    fn equal(&mut self, d: &mut Store) -> Outcome<Status> {
        if !self.fits(d) {
            return self.survey(d).equal(d);
        }
        for _ in 0..MAX_PASSES {
            let Scan { open, target, room_above, room_below, widest } = self.scan(d);
            require((room_above | room_below) >= 0)?;
            match self.machine[..open] {
                [] => return Ok(Status::Entailed),
                [first @ (1 | -1, x), second @ (1 | -1, _)] => {
                    channel::units(d, first, second, target)?;
                    return Status::Stable.unless(d.is_fixed(x));
                }
                _ if widest > room_above.min(room_below) => {
                    self.tighten(d, open, room_above, room_below)?;
                }
                [(a, x), (b, y)] if self.terms.len() == 2 => {
                    if !(d.is_interval(x) && d.is_interval(y)) {
                        let (a, b) = (Int::Small(a), Int::Small(b));
                        channel::scaled(d, (&a, x), (&b, y), &Int::Small(target))?;
                        return Ok(Status::Active);
                    }
                    return Ok(Status::Stable);
                }
                _ => return Ok(Status::Stable),
            }
        }
        Ok(Status::Active)
    }

    fn unequal(&mut self, d: &mut Store) -> Outcome<Status> {
        if !self.fits(d) {
            return self.survey(d).unequal(d);
        }
        let Scan { open, target, room_above, room_below, .. } = self.scan(d);
        match self.machine[..open] {
            [] => require(target != 0)?,
            [(a, x)] if target % a == 0 => d.remove(x, target / a)?,
            [_] => {}
            _ => return Status::Stable.unless((room_above | room_below) < 0),
        }
        Ok(Status::Entailed)
    }

    fn at_most(&mut self, d: &mut Store) -> Outcome<Status> {
        if !self.fits(d) {
            return self.survey(d).at_most(d);
        }
        let scan = self.scan(d);
        require(scan.room_above >= 0)?;
        if scan.widest > scan.room_above {
            self.tighten(d, scan.open, scan.room_above, 4 * LIMIT)?;
        }
        Status::Stable.unless(scan.room_below <= 0 || scan.open == 1)
    }

    fn above(&mut self, d: &mut Store) -> Outcome<Status> {
        if !self.fits(d) {
            return self.survey(d).opposite(-1).at_most(d);
        }
        let scan = self.scan(d);
        require(scan.room_below > 0)?;
        if scan.widest >= scan.room_below {
            self.tighten(d, scan.open, 4 * LIMIT, scan.room_below - 1)?;
        }
        Status::Stable.unless(scan.room_above < 0 || scan.open == 1)
    }

    /// Whether the sum is at most the constant, if that is settled.
    fn is_at_most(&mut self, d: &mut Store) -> Option<bool> {
        let (always, never) = if self.fits(d) {
            let scan = self.scan(d);
            (scan.room_below <= 0, scan.room_above < 0)
        } else {
            let survey = self.survey(d);
            (survey.high <= survey.target, survey.low > survey.target)
        };
        (always || never).then_some(always)
    }

    /// Whether the sum equals the constant, if that is settled.
    fn is_equal(&mut self, d: &mut Store) -> Option<bool> {
        let (open, possible) = if self.fits(d) {
            let Scan { open, target, room_above, room_below, .. } = self.scan(d);
            let possible = match self.machine[..open] {
                [(a, x)] => target % a == 0 && d.contains(x, target / a),
                _ => (room_above | room_below) >= 0,
            };
            (open, possible)
        } else {
            let Survey { open, target, low, high } = self.survey(d);
            let possible = match &open[..] {
                [(a, x)] => target.modulo(a) == 0 && d.has(*x, &target.div_floor(a)),
                _ => low <= target && target <= high,
            };
            (open.len(), possible)
        };
        (!possible || open == 0).then_some(possible)
    }

    #[inline(never)]
    fn survey(&self, d: &Store) -> Survey {
        let (open, target) = (Vec::new(), self.constant.clone());
        let mut survey = Survey { open, target, low: Int::ZERO, high: Int::ZERO };
        for (a, x) in &self.terms {
            if let Some(value) = d.value(*x) {
                survey.target = survey.target - a * value;
            } else {
                survey.low = survey.low + least(d, a, *x);
                survey.high = survey.high - least(d, &-a, *x);
                survey.open.push((a.clone(), *x));
            }
        }
        survey
    }
}

/// The least value of a term.
fn least(d: &Store, a: &Int, x: Var) -> Int {
    a * if *a > 0 { d.low(x) } else { d.high(x) }
}

impl Survey {
    /// Both sides negated, with `extra` added to the target.
    fn opposite(&self, extra: i64) -> Survey {
        Survey {
            open: self.open.iter().map(|(a, x)| (-a, *x)).collect(),
            target: -&self.target + extra,
            low: -&self.high,
            high: -&self.low,
        }
    }

    fn at_most(&self, d: &mut Store) -> Outcome<Status> {
        require(self.low <= self.target)?;
        let lows: Vec<Int> = self.open.iter().map(|(a, x)| least(d, a, *x)).collect();
        let unbounded = lows.iter().filter(|low| !low.is_finite()).count();
        let room =
            lows.iter().filter(|low| low.is_finite()).fold(self.target.clone(), |r, l| r - l);
        for ((a, x), low) in self.open.iter().zip(&lows) {
            // A term is bounded only if all the others have a least value.
            let most = match (unbounded, low.is_finite()) {
                (0, _) => &room + low,
                (1, false) => room.clone(),
                _ => continue,
            };
            if *a > 0 {
                d.at_most(*x, &most.div_floor(a))?;
            } else {
                d.at_least(*x, &most.div_ceil(a))?;
            }
        }
        Status::Active.unless(self.high <= self.target || self.open.len() == 1)
    }

    fn equal(&self, d: &mut Store) -> Outcome<Status> {
        if let [(a, x), (b, y)] = &self.open[..] {
            channel::scaled(d, (a, *x), (b, *y), &self.target)?;
            return Ok(Status::Active);
        }
        let divisor = self.open.iter().fold(Int::ZERO, |divisor, (a, _)| divisor.gcd(a));
        require(divisor == 0 || self.target.modulo(&divisor) == 0)?;
        self.at_most(d)?;
        self.opposite(0).at_most(d)?;
        Status::Active.unless(self.open.len() <= 1)
    }

    fn unequal(&self, d: &mut Store) -> Outcome<Status> {
        match &self.open[..] {
            [] => require(self.target != 0)?,
            [(a, x)] if self.target.modulo(a) == 0 => d.exclude(*x, &self.target.div_floor(a))?,
            _ => {}
        }
        Status::Stable.unless(self.open.len() <= 1)
    }
}

pub struct SumRelation {
    pub sum: Sum,
    pub relation: Relation,
}

impl Propagator for SumRelation {
    fn propagate(&mut self, d: &mut Store) -> Outcome<Status> {
        match self.relation {
            Relation::Equal => self.sum.equal(d),
            Relation::Unequal => self.sum.unequal(d),
            Relation::AtMost => self.sum.at_most(d),
        }
    }
}

pub struct ReifiedSum {
    pub sum: Sum,
    pub relation: Relation,
    pub truth: Var,
}

impl Propagator for ReifiedSum {
    fn propagate(&mut self, d: &mut Store) -> Outcome<Status> {
        let (min, max) = d.bounds(self.truth);
        if min == max {
            return match (self.relation, min == 1) {
                (Relation::Equal, true) | (Relation::Unequal, false) => self.sum.equal(d),
                (Relation::Equal, false) | (Relation::Unequal, true) => self.sum.unequal(d),
                (Relation::AtMost, true) => self.sum.at_most(d),
                (Relation::AtMost, false) => self.sum.above(d),
            };
        }
        let settled = match self.relation {
            Relation::Equal => self.sum.is_equal(d),
            Relation::Unequal => self.sum.is_equal(d).map(|equal| !equal),
            Relation::AtMost => self.sum.is_at_most(d),
        };
        let Some(holds) = settled else { return Ok(Status::Stable) };
        d.fix(self.truth, holds.into())?;
        Ok(Status::Entailed)
    }
}

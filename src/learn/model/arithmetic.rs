//! Functions of integers that are not linear.

use super::{Model, Row};
use crate::learn::literal::{Lit, MAX_VALUE, Side, Var};
use crate::learn::propagators::{AtMostSome, Product};

/// The most pairs of operands for which a function is written out as a table.
const MAX_TABULATED: i64 = 4096;

impl Model {
    /// `result` is the greatest of the items.
    pub fn maximum(&mut self, items: &[Var], result: Var) {
        items.iter().for_each(|&item| self.precedes(Lit::TRUE, item, 0, result));
        self.at_most_some(result.side(), items.iter().map(|item| (Lit::TRUE, item.side())));
        self.add_chord(items, result, 1);
    }

    /// `result` is the least of the items.
    pub fn minimum(&mut self, items: &[Var], result: Var) {
        items.iter().for_each(|&item| self.precedes(Lit::TRUE, result, 0, item));
        self.at_most_some(-result.side(), items.iter().map(|item| (Lit::TRUE, -item.side())));
        self.add_chord(items, result, -1);
    }

    /// Tells the relaxation that the greater of a variable and a constant is at most the straight
    /// line between its two ends. With a `sign` of -1, the lesser is at least that line. So
    /// `min(1, Amount)` is tied to the amount as a truth value would be.
    fn add_chord(&mut self, items: &[Var], result: Var, sign: i64) -> Option<()> {
        let &[x, y] = items else { return None };
        let (c, x) = self.value(x).map(|c| (c, y)).or(self.value(y).map(|c| (c, x)))?;
        let (low, high) = self.bounds(x);
        let [first, last] = [low, high].map(|end| sign * (sign * end).max(sign * c));
        let (run, rise) = (sign * (high - low), sign * (last - first));
        let high = run.checked_mul(first)?.checked_sub(rise.checked_mul(low)?)?;
        self.add_row(Row { terms: vec![(run, result), (-rise, x)], low: i64::MIN, high });
        Some(())
    }

    pub(super) fn at_most_some(&mut self, result: Side, items: impl Iterator<Item = (Lit, Side)>) {
        self.add_propagator(AtMostSome { result, items: items.collect() });
    }

    /// `result = abs(x)`.
    pub fn absolute(&mut self, x: Var, result: Var) {
        self.clause([result.at_least(0)]);
        self.at_most(Lit::TRUE, &[(1, x), (-1, result)], 0);
        self.at_most(Lit::TRUE, &[(-1, x), (-1, result)], 0);
        self.at_most_some(
            result.side(),
            [(Lit::TRUE, x.side()), (Lit::TRUE, -x.side())].into_iter(),
        );
    }

    /// `x * y = z`.
    pub fn product(&mut self, x: Var, y: Var, z: Var) {
        if let Some((a, other)) = self.value(x).map(|a| (a, y)).or(self.value(y).map(|a| (a, x))) {
            return self.equal(Lit::TRUE, &[(a, other), (-1, z)], 0);
        }
        self.add_propagator(Product { x, y, z });
        // McCormick's envelope: `(x - a) * (y - b)` has a known sign at each corner of the bounds.
        let ((x_low, x_high), (y_low, y_high)) = (self.bounds(x), self.bounds(y));
        for (a, b, sign) in
            [(x_low, y_low, 1), (x_high, y_high, 1), (x_low, y_high, -1), (x_high, y_low, -1)]
        {
            let terms = vec![(sign * b, x), (sign * a, y), (-sign, z)];
            self.add_row(Row { terms, low: i64::MIN, high: b.saturating_mul(sign * a) });
        }
    }

    /// Makes the quotient and the remainder of `x` by `y`, if the sign of `y` is known. The
    /// quotient is rounded towards zero if `truncates` is set, and otherwise down.
    pub fn divide(&mut self, x: Var, y: Var, truncates: bool) -> Option<(Var, Var)> {
        let ((x_low, x_high), (y_low, y_high)) = (self.bounds(x), self.bounds(y));
        let (sign, divisor) = if y_low > 0 { (1, y_high) } else { (-1, -y_low) };
        let dividend = x_high.max(-x_low);
        if (y_low <= 0 && y_high >= 0) || dividend + divisor > MAX_VALUE {
            return None;
        }
        let quotient = self.new_var(&[(-dividend, dividend)]);
        let multiple = self.new_var(&[(-dividend - divisor, dividend + divisor)]);
        let remainder = self.new_var(&[(-divisor, divisor)]);
        self.product(quotient, y, multiple);
        self.equal(Lit::TRUE, &[(1, multiple), (1, remainder), (-1, x)], 0);
        self.at_most(Lit::TRUE, &[(1, remainder), (-sign, y)], -1);
        self.at_most(Lit::TRUE, &[(-1, remainder), (-sign, y)], -1);
        let leader = if truncates { x } else { y };
        self.clause([leader.at_most(-1), remainder.at_least(0)]);
        self.clause([leader.at_least(1), remainder.at_most(0)]);
        Some((quotient, remainder))
    }

    /// Whether a function of these operands is best stated by `tabulate`, whatever it is.
    pub fn is_short_table(&self, x: Var, y: Var) -> bool {
        (x == y || self.size(y) == 1) && self.is_enumerable(x)
    }

    /// `z = function(x, y)`, where that is defined. It is left out if there are many operands.
    pub fn tabulate(&mut self, [x, y, z]: [Var; 3], function: impl Fn(i64, i64) -> Option<i64>) {
        let (mut cells, is_unary) = (Vec::new(), x == y);
        if self.size(x).saturating_mul(if is_unary { 1 } else { self.size(y) }) > MAX_TABULATED {
            return;
        }
        for a in self.values(x) {
            for b in if is_unary { vec![a] } else { self.values(y).collect() } {
                cells.extend(function(a, b).into_iter().flat_map(|result| [a, b, result]));
            }
        }
        self.table(&[x, y, z], cells.chunks(3));
    }
}

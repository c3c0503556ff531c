//! The ranges of an instruction's result, given those of its operands. All arithmetic wraps.

use itertools::iproduct;

use super::{Ranges, overlap};
use crate::integer::{Int, IntType, Interval, bit_width};
use crate::ir::{BinaryOp, Cast, Predicate};

impl Ranges {
    /// A division by zero has no result. An over-wide shift may have that of any amount, or
    /// shift every bit out: processors differ.
    pub(crate) fn binary(self, op: BinaryOp, other: Self) -> Self {
        use BinaryOp::*;
        let width = self.width();
        let signed = matches!(op, SDiv | SRem | AShr);
        let each = |other: Self, result: fn(Interval, Interval) -> Interval| {
            self.pairwise(other, signed, |left, right| Some(result(left, right)))
        };
        let divisors = || other.halves(signed).into_iter().filter_map(without_zero);
        let divide = |result: fn(Interval, Interval) -> Interval| {
            let pairs = iproduct!(self.halves(signed), divisors());
            Self::covering(width, pairs.map(|(left, right)| result(left, right)))
        };
        match op {
            Add => each(other, |a, b| Interval::new(a.min + b.min, a.max + b.max)),
            Sub => each(other, |a, b| Interval::new(a.min - b.max, a.max - b.min)),
            Mul => self.product(other),
            UDiv | SDiv => divide(|a, b| corners(a, b, |a, b| a / b)),
            URem | SRem => divide(remainder),
            Shl => other.shift_amounts().fold(Self::empty(width), |shifted, amount| {
                shifted.union(self.product(Self::between(
                    width,
                    Int::ONE << amount,
                    Int::ONE << amount,
                )))
            }),
            LShr | AShr => {
                let pairs = iproduct!(self.halves(signed), other.shift_amounts());
                Self::covering(width, pairs.map(|(a, by)| Interval::new(a.min >> by, a.max >> by)))
            }
            And => each(other, |a, b| bitwise(a, b, |a, b| a & b)),
            Or => each(other, |a, b| bitwise(a, b, |a, b| a | b)),
            Xor => each(other, |a, b| bitwise(a, b, |a, b| a ^ b)),
        }
    }

    pub(crate) fn cast(self, cast: Cast, width: u32) -> Self {
        Self::covering(width, self.intervals(cast == Cast::SignExtend))
    }

    /// The one-bit results of `self predicate other`.
    pub(crate) fn compare(self, predicate: Predicate, other: Self) -> Self {
        let possible = |predicate| !self.intersect(Self::satisfying(predicate, other)).is_empty();
        Self::between(1, !possible(predicate.inverse()), possible(predicate))
    }

    /// Zero has as many as the width.
    pub(crate) fn leading_zeros(self) -> Self {
        let zeros = |value| self.width() - bit_width(value);
        let pieces = self.intervals(false).into_iter();
        Self::covering(
            self.width(),
            pieces.map(|one| Interval::new(zeros(one.max), zeros(one.min))),
        )
    }

    /// The intervals, split so that the sign bit is the same throughout each.
    fn halves(self, signed: bool) -> Vec<Interval> {
        let all = IntType { width: self.width(), signed }.values();
        let middle = (all.min + all.max) >> 1u32;
        let halves = [Interval::new(all.min, middle), Interval::new(middle + 1, all.max)];
        overlap(&self.intervals(signed), &halves)
    }

    /// Where `result` gives `None`, any value may result.
    fn pairwise(
        self,
        other: Self,
        signed: bool,
        result: impl Fn(Interval, Interval) -> Option<Interval>,
    ) -> Self {
        let pairs = iproduct!(self.halves(signed), other.halves(signed));
        let results: Option<Vec<_>> = pairs.map(|(left, right)| result(left, right)).collect();
        results.map_or(Self::full(self.width()), |results| Self::covering(self.width(), results))
    }

    fn product(self, other: Self) -> Self {
        let width = self.width();
        let read_as = |signed| {
            self.pairwise(other, signed, |a, b| {
                // Only two unsigned 128-bit factors can exceed `Int`.
                a.max.checked_mul(b.max).map(|_| corners(a, b, |a, b| a * b))
            })
        };
        // A constant factor's low zero bits survive any wrapping.
        let low_zeros = |factor: Self| factor.single().map_or(0, u128::trailing_zeros);
        let mask = Int::MINUS_ONE << width.min(low_zeros(self) + low_zeros(other));
        let multiples = Self::full(width).binary(BinaryOp::And, Self::between(width, mask, mask));
        read_as(false).intersect(read_as(true)).intersect(multiples)
    }

    fn shift_amounts(self) -> impl Iterator<Item = u32> + Clone {
        let width = self.width();
        let over_wide = self.hull(false).is_some_and(|amounts| amounts.max >= Int::from(width));
        (0..=width)
            .filter(move |&amount| over_wide || amount < width && self.contains(amount.into()))
    }
}

/// `piece` is all negative or not negative at all.
fn without_zero(piece: Interval) -> Option<Interval> {
    if piece.min < 0 { Some(piece) } else { piece.intersect(Interval::new(1, Int::MAX)) }
}

/// The bounds of an `op` that is monotonic in each operand.
fn corners(left: Interval, right: Interval, op: impl Fn(Int, Int) -> Int) -> Interval {
    let corners = iproduct!([left.min, left.max], [right.min, right.max]);
    let results = corners.map(|(left, right)| Interval::point(op(left, right)));
    results.reduce(Interval::hull).expect("there are four corners")
}

/// Neither operand changes sign.
fn remainder(dividend: Interval, divisor: Interval) -> Interval {
    if let Some(quotient) = corners(dividend, divisor, |a, b| a / b).single() {
        return corners(dividend, divisor, |a, b| a - quotient * b);
    }
    let largest = divisor.min.abs().max(divisor.max.abs()) - 1;
    Interval::new(
        dividend.min.max(-largest).min(Int::ZERO),
        dividend.max.min(largest).max(Int::ZERO),
    )
}

/// The exact bounds of `&`, `|` or `^` on unsigned intervals.
fn bitwise(left: Interval, right: Interval, op: fn(u128, u128) -> u128) -> Interval {
    let bounds = iproduct!(aligned_blocks(left), aligned_blocks(right)).map(|(left, right)| {
        // The bits of a block vary independently, so each result bit takes its extremes when
        // the free bits of each operand are all clear or all set.
        let results =
            [op(left.0, right.0), op(left.0, right.1), op(left.1, right.0), op(left.1, right.1)];
        results.iter().fold((u128::MAX, 0), |(min, max), result| (min & result, max | result))
    });
    let (min, max) = bounds.fold((u128::MAX, 0), |all, one| (all.0.min(one.0), all.1.max(one.1)));
    Interval::new(min, max)
}

/// Splits an unsigned interval into runs with fixed high bits and free low bits: first and last.
fn aligned_blocks(interval: Interval) -> Vec<(u128, u128)> {
    let (mut blocks, mut first) = (Vec::new(), interval.min);
    while first <= interval.max {
        let free_bits = first.trailing_zeros().min(bit_width(interval.max - first + 1) - 1);
        let next = first + (Int::ONE << free_bits);
        blocks.push((first.as_u128(), (next - 1).as_u128()));
        first = next;
    }
    blocks
}

//! Sets of machine integers as ranges that may wrap around.
//!
//! Every operation works out exact intervals and then covers them again, so that the choice of
//! what to forget is made in one place, `WrappedRange::covering`.

mod arithmetic;
#[cfg(test)]
pub(crate) mod tests;

use itertools::{Itertools, iproduct};
use serde::{Deserialize, Serialize};

use crate::integer::{Int, IntType, Interval};
use crate::ir::Predicate;

/// The values from `first` up to `last`, counted modulo `2^width`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
struct WrappedRange {
    width: u32,
    /// The bits of `first` and `last`; `None` if there is no value. The full range starts at zero.
    bounds: Option<(u128, u128)>,
}

/// Two ranges that both hold a value: the tightest as unsigned and the tightest as signed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Ranges {
    unsigned: WrappedRange,
    signed: WrappedRange,
}

impl WrappedRange {
    fn full(width: u32) -> Self {
        Self::new(width, Interval::new(0, Int::ONE << width))
    }

    fn empty(width: u32) -> Self {
        Self { width, bounds: None }
    }

    /// The low `width` bits of the integers in `interval`.
    fn new(width: u32, interval: Interval) -> Self {
        let mask = (Int::ONE << width) - 1;
        let Interval { min, max } =
            if interval.max - interval.min >= mask { Interval::new(0, mask) } else { interval };
        Self { width, bounds: Some(((min & mask).as_u128(), (max & mask).as_u128())) }
    }

    /// A range that holds the low `width` bits of all the `intervals`: if possible one that does not
    /// wrap when it is read as `signed` says, and else the smallest.
    fn covering(width: u32, intervals: &[Interval], signed: bool) -> Self {
        let modulus = Int::ONE << width;
        let pieces =
            merge(intervals.iter().flat_map(|&one| Self::new(width, one).intervals(false)));
        let Some(lowest) = pieces.first() else { return Self::empty(width) };
        // A range is the circle of all values less one gap. Each gap is given by its neighbours.
        let next_starts = pieces[1..].iter().map(|piece| piece.min).chain([lowest.min + modulus]);
        let gaps = pieces.iter().map(|piece| piece.max).zip(next_starts);
        let seams = if signed { [modulus / 2, modulus / 2 * 3] } else { [modulus; 2] };
        let spans_seam = |before, after| seams.iter().any(|&seam| before < seam && seam <= after);
        gaps.filter(|&(before, after)| after - before > 1)
            .max_by_key(|&(before, after)| (spans_seam(before, after), after - before))
            .map_or(Self::full(width), |(before, after)| {
                Self::new(width, Interval::new(after, before + modulus))
            })
    }

    /// The values read as signed or unsigned: disjoint and ascending.
    fn intervals(self, signed: bool) -> Vec<Interval> {
        let Some((first, last)) = self.bounds else { return Vec::new() };
        let reading = IntType { width: self.width, signed };
        let (all, first, last) =
            (reading.values(), reading.wrap(first.into()), reading.wrap(last.into()));
        if first <= last {
            return vec![Interval::new(first, last)];
        }
        merge([Interval::new(all.min, last), Interval::new(first, all.max)])
    }
}

impl From<WrappedRange> for Ranges {
    fn from(range: WrappedRange) -> Self {
        Self { unsigned: range, signed: range }
    }
}

impl Ranges {
    pub(crate) fn full(width: u32) -> Self {
        WrappedRange::full(width).into()
    }

    pub(crate) fn empty(width: u32) -> Self {
        WrappedRange::empty(width).into()
    }

    pub(crate) fn constant(width: u32, bits: u128) -> Self {
        Self::between(width, bits, bits)
    }

    /// The low `width` bits of the integers from `min` to `max`; empty if `max` is the smaller.
    pub(crate) fn between(width: u32, min: impl Into<Int>, max: impl Into<Int>) -> Self {
        let interval = Interval::new(min, max);
        if interval.min > interval.max {
            return Self::empty(width);
        }
        WrappedRange::new(width, interval).into()
    }

    /// Ranges that hold the low `width` bits of all the `intervals`.
    pub(crate) fn covering(width: u32, intervals: impl IntoIterator<Item = Interval>) -> Self {
        let intervals = intervals.into_iter().collect_vec();
        let cover = |signed| WrappedRange::covering(width, &intervals, signed);
        Self { unsigned: cover(false), signed: cover(true) }
    }

    /// Ranges that hold all but the `excluded` values.
    pub(crate) fn excluding(width: u32, excluded: impl IntoIterator<Item = u128>) -> Self {
        let excluded = excluded.into_iter().sorted().map(Int::from);
        let fences = [Int::MINUS_ONE].into_iter().chain(excluded).chain([Int::ONE << width]);
        let gaps = fences.tuple_windows().map(|(below, above)| Interval::new(below + 1, above - 1));
        Self::covering(width, gaps.filter(|gap| gap.min <= gap.max))
    }

    /// The values `x` for which `x predicate y` holds with some `y` in `other`.
    pub(crate) fn satisfying(predicate: Predicate, other: Self) -> Self {
        use Predicate::*;
        let (width, signed) = (other.width(), matches!(predicate, Slt | Sle | Sgt | Sge));
        let Some(bounds) = other.hull(signed) else { return other };
        let all = IntType { width, signed }.values();
        match predicate {
            Eq => other,
            Ne => Self::excluding(width, other.single()),
            Ult | Slt => Self::between(width, all.min, bounds.max - 1),
            Ule | Sle => Self::between(width, all.min, bounds.max),
            Ugt | Sgt => Self::between(width, bounds.min + 1, all.max),
            Uge | Sge => Self::between(width, bounds.min, all.max),
        }
    }

    pub(crate) fn width(&self) -> u32 {
        self.unsigned.width
    }

    /// The values in both ranges, read as signed or unsigned: disjoint and ascending.
    pub fn intervals(&self, signed: bool) -> Vec<Interval> {
        overlap(&self.unsigned.intervals(signed), &self.signed.intervals(signed))
    }

    /// The least and the greatest value, if there is any.
    pub fn hull(&self, signed: bool) -> Option<Interval> {
        self.intervals(signed).into_iter().reduce(Interval::hull)
    }

    /// The bits of the only value.
    pub fn single(&self) -> Option<u128> {
        self.hull(false)?.single().map(Int::as_u128)
    }

    pub fn is_empty(&self) -> bool {
        self.hull(false).is_none()
    }

    pub fn contains(&self, bits: u128) -> bool {
        self.includes(Self::constant(self.width(), bits))
    }

    pub(crate) fn includes(&self, other: Self) -> bool {
        let own = self.intervals(false);
        other.intervals(false).iter().all(|&piece| own.iter().any(|own| own.contains(piece)))
    }

    pub(crate) fn intersect(self, other: Self) -> Self {
        if self == other || other == Self::full(self.width()) {
            return self;
        }
        Self::covering(self.width(), overlap(&self.intervals(false), &other.intervals(false)))
    }

    pub(crate) fn union(self, other: Self) -> Self {
        if self == other {
            return self;
        }
        Self::covering(self.width(), [self.intervals(false), other.intervals(false)].concat())
    }
}

/// The same integers as ascending intervals that do not touch.
fn merge(intervals: impl IntoIterator<Item = Interval>) -> Vec<Interval> {
    let mut merged: Vec<Interval> = Vec::new();
    for interval in intervals.into_iter().sorted_by_key(|interval| interval.min) {
        match merged.last_mut() {
            Some(last) if interval.min <= last.max + 1 => *last = last.hull(interval),
            _ => merged.push(interval),
        }
    }
    merged
}

/// Ascending if both lists are.
fn overlap(left: &[Interval], right: &[Interval]) -> Vec<Interval> {
    iproduct!(left, right).filter_map(|(left, &right)| left.intersect(right)).collect()
}

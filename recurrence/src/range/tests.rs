//! Every range of four bits, against plain evaluation. A set of values is a bit mask.

use std::fmt;

use BinaryOp::*;
use Predicate::*;

use super::*;
use crate::ir::{BinaryOp, Cast};

pub(crate) const PREDICATES: [Predicate; 10] = [Eq, Ne, Ult, Ule, Ugt, Uge, Slt, Sle, Sgt, Sge];
pub(crate) const OPS: [BinaryOp; 13] =
    [Add, Sub, Mul, UDiv, SDiv, URem, SRem, Shl, LShr, AShr, And, Or, Xor];

/// As LLVM prints it: half-open, with signed bounds.
impl fmt::Display for WrappedRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let signed = |bits: Int| IntType { width: self.width, signed: true }.wrap(bits);
        match self.bounds {
            None => f.write_str("empty-set"),
            Some(_) if *self == Self::full(self.width) => f.write_str("full-set"),
            Some((first, last)) => {
                write!(f, "[{},{})", signed(first.into()), signed(Int::from(last) + 1))
            }
        }
    }
}

pub(crate) fn signed(bits: u128) -> i8 {
    (bits as i8) << 4 >> 4
}

/// `None` for a division by zero or an over-wide shift.
pub(crate) fn evaluate(op: BinaryOp, left: u128, right: u128) -> Option<u128> {
    let (a, b, signed_a, signed_b) = (left as i8, right as i8, signed(left), signed(right));
    let result = match op {
        Shl | LShr | AShr if b >= 4 => return None,
        Add => a + b,
        Sub => a - b,
        Mul => a.wrapping_mul(b),
        UDiv => a.checked_div(b)?,
        SDiv => signed_a.checked_div(signed_b)?,
        URem => a.checked_rem(b)?,
        SRem => signed_a.checked_rem(signed_b)?,
        Shl => a << b,
        LShr => a >> b,
        AShr => signed_a >> b,
        And => a & b,
        Or => a | b,
        Xor => a ^ b,
    };
    Some(result as u128 & 15)
}

pub(crate) fn holds(predicate: Predicate, left: u128, right: u128) -> bool {
    match predicate {
        Eq => left == right,
        Ne => left != right,
        Ult => left < right,
        Ule => left <= right,
        Ugt => left > right,
        Uge => left >= right,
        Slt => signed(left) < signed(right),
        Sle => signed(left) <= signed(right),
        Sgt => signed(left) > signed(right),
        Sge => signed(left) >= signed(right),
    }
}

type Set = u64;

fn set_of(values: impl IntoIterator<Item = u128>) -> Set {
    values.into_iter().fold(0, |set, value| set | 1 << value)
}

fn members(set: Set) -> impl Iterator<Item = u128> + Clone {
    (0..u128::from(Set::BITS - set.leading_zeros())).filter(move |value| set >> value & 1 == 1)
}

fn range_set(range: WrappedRange) -> Set {
    let Some((first, last)) = range.bounds else { return 0 };
    let inside = |x| if first <= last { first <= x && x <= last } else { x <= last || first <= x };
    set_of((0..1 << range.width).filter(|&x| inside(x)))
}

fn ranges_set(ranges: Ranges) -> Set {
    range_set(ranges.unsigned) & range_set(ranges.signed)
}

fn all_ranges() -> Vec<(WrappedRange, Set)> {
    let proper = iproduct!(0..16, 0..15).map(|(first, more)| Interval::new(first, first + more));
    let proper = proper.map(|interval| WrappedRange::new(4, interval));
    let all = proper.chain([WrappedRange::empty(4), WrappedRange::full(4)]);
    all.map(|range| (range, range_set(range))).collect()
}

/// The least and greatest member, as unsigned and as signed.
fn extremes(set: Set) -> impl PartialEq + fmt::Debug {
    (members(set).minmax(), members(set).map(signed).minmax())
}

/// Calls `check` with the computed and the true results of `op` on every pair of ranges.
fn each_result(op: BinaryOp, check: impl Fn(Set, Set, [WrappedRange; 2])) {
    let ranges = all_ranges();
    for (&(left, left_set), &(right, right_set)) in iproduct!(&ranges, &ranges) {
        let pairs = iproduct!(members(left_set), members(right_set));
        let exact = set_of(pairs.filter_map(|(a, b)| evaluate(op, a, b)));
        check(ranges_set(Ranges::from(left).binary(op, right.into())), exact, [left, right]);
    }
}

#[test]
fn covering_is_sound_and_takes_the_preferred_range() {
    let ranges = all_ranges();
    for (set, as_signed) in iproduct!(0..1 << 16, [false, true]) {
        let points = members(set).map(|value| Interval::new(value, value)).collect_vec();
        let cover = range_set(WrappedRange::covering(4, &points, as_signed));
        assert_eq!(cover & set, set);

        let seam = if as_signed { 0x0180 } else { 0x8001 };
        let wraps = |cover: Set| cover & seam == seam;
        let rank = |cover: Set| (wraps(cover), cover.count_ones());
        let covers = ranges.iter().map(|range| range.1).filter(|cover| cover & set == set);
        assert_eq!(Some(rank(cover)), covers.map(rank).min(), "{set:#b} {as_signed}");
    }
}

#[test]
fn two_ranges_hold_any_intersection_or_union_as_tightly_as_they_can() {
    let ranges = all_ranges();
    for (&(left, left_set), &(right, right_set)) in iproduct!(&ranges, &ranges) {
        for (direct, exact) in [
            (Ranges::from(left).intersect(right.into()), left_set & right_set),
            (Ranges::from(left).union(right.into()), left_set | right_set),
        ] {
            assert_eq!(ranges_set(direct) & exact, exact, "{left} {right}");
            assert_eq!(extremes(ranges_set(direct)), extremes(exact), "{left} {right}");
        }
    }
}

#[test]
fn intervals_list_the_members_in_order() {
    let ranges = all_ranges();
    for (left, right, as_signed) in iproduct!(&ranges, &ranges, [false, true]) {
        let intervals = Ranges { unsigned: left.0, signed: right.0 }.intervals(as_signed);
        let listed = intervals.iter().flat_map(|one| one.min.as_i8()..=one.max.as_i8());
        let read = |bits| if as_signed { signed(bits) } else { bits as i8 };
        itertools::assert_equal(listed, members(left.1 & right.1).map(read).sorted());
    }
}

#[test]
fn arithmetic_is_sound() {
    for op in OPS {
        each_result(op, |computed, exact, [left, right]| {
            assert_eq!(computed & exact, exact, "{left} {op:?} {right}");
        });
    }
}

#[test]
fn sums_masks_and_unsigned_quotients_have_exact_bounds() {
    for op in [Add, Sub, And, Or, Xor, UDiv] {
        each_result(op, |computed, exact, [left, right]| {
            let bounds = |set| members(set).minmax();
            assert_eq!(bounds(computed), bounds(exact), "{left} {op:?} {right}");
        });
    }
}

#[test]
fn constants_give_constants() {
    for (op, left, right) in iproduct!(OPS, 0..16, 0..16) {
        let Some(result) = evaluate(op, left, right) else { continue };
        let computed = Ranges::constant(4, left).binary(op, Ranges::constant(4, right));
        assert_eq!(computed.single(), Some(result), "{left} {op:?} {right}");
    }
}

#[test]
fn comparison_regions_casts_and_leading_zeros_are_exact() {
    for (range, set) in all_ranges() {
        let ranges = Ranges::from(range);
        for predicate in PREDICATES {
            let exact = set_of((0..16).filter(|&x| members(set).any(|y| holds(predicate, x, y))));
            assert_eq!(ranges_set(Ranges::satisfying(predicate, ranges)), exact);
            let answers = set_of(members(set).map(|x| holds(predicate, x, 9).into()));
            assert_eq!(ranges_set(ranges.compare(predicate, Ranges::constant(4, 9))), answers);
        }
        let mapped = |map: fn(u128) -> u128| set_of(members(set).map(map));
        assert_eq!(ranges_set(ranges.cast(Cast::Truncate, 3)), mapped(|x| x & 7));
        for (computed, exact) in [
            (ranges.cast(Cast::ZeroExtend, 6), mapped(|x| x)),
            (ranges.cast(Cast::SignExtend, 6), mapped(|x| signed(x) as u128 & 63)),
            (ranges.leading_zeros(), mapped(|x| (x.leading_zeros() - 124).into())),
        ] {
            assert_eq!(ranges_set(computed) & exact, exact, "{range}");
            assert_eq!(members(ranges_set(computed)).minmax(), members(exact).minmax(), "{range}");
        }
    }
}

#[test]
fn the_narrowest_and_widest_types_do_not_overflow() {
    for width in [1, 128] {
        let ones = Ranges::between(width, -1, -1);
        let operands = [Ranges::full(width), ones, Ranges::excluding(width, [0])];
        for (op, left, right) in iproduct!(OPS, operands, operands) {
            assert!(left.binary(op, right).includes(ones.binary(op, ones)), "{width} {op:?}");
        }
    }
}

/// The expected text is what LLVM's scalar evolution prints for the same code.
#[test]
fn ranges_match_llvms_figures() {
    let shown = |ranges: Ranges| format!("U: {} S: {}", ranges.unsigned, ranges.signed);
    let (x, constant) = (Ranges::full(32), |value: i32| Ranges::between(32, value, value));

    let (divided, shifted) = (x.binary(UDiv, constant(16)), x.binary(LShr, constant(4)));
    assert_eq!(shown(divided), "U: [0,268435456) S: [0,268435456)");
    assert_eq!(shifted, divided);
    for masked in [
        constant(16).binary(Mul, divided),
        x.binary(And, constant(-16)),
        shifted.binary(Shl, constant(4)),
    ] {
        assert_eq!(shown(masked), "U: [0,-15) S: [-2147483648,2147483633)");
    }

    let times_four = x.binary(Shl, constant(2));
    assert_eq!(shown(times_four), "U: [0,-3) S: [-2147483648,2147483645)");
    let masked = times_four.binary(And, constant(-64));
    assert_eq!(shown(masked), "U: [0,-63) S: [-2147483648,2147483585)");

    let counter_less = |amount| Ranges::between(32, 0, 120).binary(Sub, constant(amount));
    assert_eq!(shown(counter_less(1)), "U: [-1,120) S: [-1,120)");
    assert_eq!(
        shown(counter_less(2).intersect(x.binary(Mul, constant(2)))),
        "U: [0,-1) S: [-2,119)"
    );
    assert_eq!(shown(counter_less(4).intersect(times_four)), "U: [0,-3) S: [-4,117)");
}

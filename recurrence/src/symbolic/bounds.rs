//! Interval arithmetic on terms and atoms.

use super::term::{Atom, Term};
use crate::integer::{Int, Interval, bit_width};
use crate::ir::BinaryOp;

/// Stands for "anything". It is wider than every machine type, so nothing is concluded from it.
pub(super) const UNBOUNDED: Interval =
    Interval { min: Int::from_words(-1 << 120, 0), max: Int::from_words(1 << 120, 0) };

pub(super) fn floor_div(value: Int, divisor: Int) -> Int {
    if divisor.count_ones() == 1 {
        value >> divisor.trailing_zeros()
    } else {
        value.div_euclid(divisor)
    }
}

pub(super) fn magnitude_bits(range: Interval) -> u32 {
    bit_width(range.min.abs().max(range.max.abs()))
}

/// The multiple of `window`'s size that moves all of `range` into it, if one does.
pub(super) fn offset_into(range: Interval, window: Interval) -> Option<Int> {
    if window.contains(range) {
        return Some(Int::ZERO);
    }
    let size = window.max - window.min + 1;
    let offset = -floor_div(range.min - window.min, size) * size;
    (range.max + offset <= window.max).then_some(offset)
}

/// `known` has the bounds of each atom.
pub(super) fn of_term(term: &Term, known: &[Interval]) -> Interval {
    let mut sum = Interval::point(term.constant);
    for &(atom, coefficient) in &term.parts {
        let Interval { min, max } = known[atom];
        if known[atom] == UNBOUNDED {
            return UNBOUNDED;
        }
        let (low, high) = if coefficient == 1 {
            (min, max)
        } else if magnitude_bits(known[atom]) + bit_width(coefficient.abs()) > 240 {
            return UNBOUNDED;
        } else if coefficient > 0 {
            (min * coefficient, max * coefficient)
        } else {
            (max * coefficient, min * coefficient)
        };
        sum = Interval { min: sum.min + low, max: sum.max + high };
    }
    sum
}

pub(super) fn of_atom(atom: &Atom, known: &[Interval]) -> Interval {
    let of = |term| of_term(term, known);
    let truth = |always: bool, never: bool| Interval::new(always, !never);
    match atom {
        Atom::Input(slot) => known[*slot],
        Atom::Quotient(term, divisor) => {
            let range = of(term);
            Interval::new(floor_div(range.min, *divisor), floor_div(range.max, *divisor))
        }
        Atom::Wrapped(term, window) => {
            let range = of(term);
            let moved = |offset: Int| Interval::new(range.min + offset, range.max + offset);
            offset_into(range, *window).map_or(*window, moved)
        }
        Atom::IsNegative(term) => {
            let range = of(term);
            truth(range.max < 0, range.min >= 0)
        }
        Atom::IsZero(term) => {
            let range = of(term);
            truth(range.single() == Some(Int::ZERO), range.min > 0 || range.max < 0)
        }
        Atom::BitWidth(term) => {
            let range = not_negative(of(term));
            Interval::new(bit_width(range.min), bit_width(range.max))
        }
        Atom::Select(condition, then, otherwise) => match of(condition).single() {
            Some(Int::ZERO) => of(otherwise),
            Some(_) => of(then),
            None => of(then).hull(of(otherwise)),
        },
        Atom::Bitwise(op, left, right) => {
            bitwise(*op, not_negative(of(left)), not_negative(of(right)))
        }
        Atom::Curve(term, curve) => {
            let range = of(term);
            Interval::new(curve.height(range.min), curve.height(range.max))
        }
        Atom::Unknown(..) => UNBOUNDED,
    }
}

fn not_negative(range: Interval) -> Interval {
    Interval::new(range.min.max(Int::ZERO), range.max.max(Int::ZERO))
}

fn bitwise(op: BinaryOp, left: Interval, right: Interval) -> Interval {
    // A range fixes the bits above the highest one in which its ends differ.
    let free_bits = |range: Interval| (Int::ONE << bit_width(range.min ^ range.max)) - 1;
    let (left_free, right_free) = (free_bits(left), free_bits(right));
    let (left_set, right_set) = (left.min & !left_free, right.min & !right_free);
    let (left_may, right_may) = (left_set | left_free, right_set | right_free);
    match op {
        BinaryOp::And => {
            Interval::new(left_set & right_set, (left_may & right_may).min(left.max).min(right.max))
        }
        // Setting the low bits keeps the order.
        BinaryOp::Or if right.single().is_some_and(|mask| mask & (mask + 1) == 0) => {
            Interval::new(left.min | right.min, left.max | right.min)
        }
        BinaryOp::Or => {
            Interval::new((left_set | right_set).max(left.min).max(right.min), left_may | right_may)
        }
        _ => {
            let free = left_free | right_free;
            Interval::new((left_set ^ right_set) & !free, (left_set ^ right_set) | free)
        }
    }
}

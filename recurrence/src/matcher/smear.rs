//! Matches `v |= v >> 1; v |= v >> 2; ...`, whose stairs are the bit widths.

use itertools::Itertools;

use super::staircase::{Seen, Staircase};
use crate::count::{Levels, Radix, Sign};
use crate::integer::{Int, Interval, bit_width};
use crate::ir::Function;
use crate::recurrence::{Convention, Effect, Outcome, Recurrence, Rejection, Shape, Stair};
use crate::symbolic::Region;

/// A smear has one variable.
pub(super) const INPUT: usize = 0;

/// It takes no branch, so its domain is cut at the powers of two beforehand. Each piece must then
/// give one value: all bits up to its highest.
pub(super) fn regular(function: &Function) -> Result<Recurrence, Rejection> {
    let region = Region::new(function)?;
    let input = &region.inputs[INPUT];
    let (ty, start) = (input.ty, input.ranges.ok_or(Rejection::NoStaircase)?);
    let widths = (0..ty.width).map(|bit| Interval::new(Int::ONE << bit, (Int::new(2) << bit) - 1));
    let cuts = [Interval::new(Int::MIN, -1), Interval::point(Int::ZERO)].into_iter().chain(widths);
    let pieces = cuts.cartesian_product(region.domain(INPUT)).filter_map(|it| it.0.intersect(it.1));
    let staircase = Staircase::measure(&region, INPUT, pieces.collect())?;
    let sign = if input.bounds.min < 0 { Sign::Reinterpreted } else { Sign::NeverNegative };
    let (mut stairs, mut sizes) = (Vec::new(), Vec::new());
    for step in &staircase.steps {
        let size = sign.size(step.inputs.min, ty.width);
        let mask = Interval::point(ty.wrap((Int::ONE << bit_width(size)) - 1));
        match step.results[..] {
            [(INPUT, _, Seen::Leftover(result))] if result == mask => {}
            [] => return Err(Rejection::NoCounter),
            _ => return Err(Rejection::NoStaircase),
        }
        stairs.push(Stair { inputs: step.inputs, level: bit_width(size | 1) - 1, trips: 0 });
        sizes.push(Interval::new(size, sign.size(step.inputs.max, ty.width)));
    }
    let sizes = sizes.into_iter().reduce(Interval::hull).filter(|_| stairs.len() > 3);
    let sizes = sizes.ok_or(Rejection::TooFewRungs)?;
    let top = bit_width(sizes.max) - 1;
    Ok(Recurrence {
        shape: Shape::Smear,
        input: INPUT,
        input_type: ty,
        start,
        convention: Convention::Prechecked,
        threshold: None,
        levels: Levels {
            radix: Radix::Two,
            step: 1,
            sign,
            factor: 1,
            exponent: 1,
            strict: false,
            top,
            sizes,
        },
        stairs,
        excluded: staircase.excluded,
        results: vec![Effect { slot: INPUT, ty, start: None, outcome: Outcome::Smeared }],
        counts_sign: false,
        low_bits: None,
        flaw: None,
    })
}

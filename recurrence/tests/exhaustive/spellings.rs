//! Every spelling of a count gives the level that it was made from.

use itertools::{Itertools, iproduct};
use shiftlint_recurrence::{Int, IntType, Interval, Levels, Radix, Sign};

use crate::each;

const SIGNS: [Sign; 5] =
    [Sign::NeverNegative, Sign::Lowest, Sign::Magnitude, Sign::Complement, Sign::Reinterpreted];

/// Regular staircases over `width` bits: whole, capped, and with zero ruled out.
fn staircases(width: u32) -> impl Iterator<Item = (Levels, IntType)> {
    let shapes = iproduct!([Radix::Two, Radix::Ten], 1..=8, [1, 3], 0..=8, [false, true]);
    iproduct!(shapes, SIGNS, [0, 1], [0, 1]).filter_map(move |(shape, sign, smallest, cut_off)| {
        let (radix, step, factor, exponent, strict) = shape;
        let ty = IntType { width, signed: sign != Sign::NeverNegative };
        let largest = sign.size(ty.values().min, width).max(sign.size(-Int::ONE, width));
        let largest = if ty.signed { largest.max(ty.values().max) } else { ty.values().max };
        let sizes = Interval::new(smallest, largest);
        let endless = Levels { radix, step, sign, factor, exponent, strict, top: 200, sizes };
        let top = endless.level_of(largest).checked_sub(cut_off).filter(|&top| top >= 2)?;
        (endless.start_of(1) > smallest).then_some((Levels { top, ..endless }, ty))
    })
}

fn check(levels: Levels, ty: IntType, inputs: impl Iterator<Item = Int>) {
    let spellings = (0..3).flat_map(|lowest| levels.spellings(lowest)).collect_vec();
    for input in inputs.filter(|&input| ty.values().contains(Interval::point(input))) {
        let size = levels.sign.size(input, ty.width);
        let level = levels.level_of(size);
        for count in spellings.iter().filter(|_| size >= levels.sizes.min) {
            let actual = count.evaluate(input, ty.width);
            assert_eq!(actual, count.lowest + level, "{input} in {count:?} of {levels:?}");
        }
    }
}

#[test]
fn on_every_input_of_ten_bits() {
    for (levels, ty) in staircases(10) {
        check(levels, ty, each(ty.values()));
    }
}

#[test]
fn around_every_threshold_of_wide_types() {
    for (levels, ty) in [32, 128].into_iter().flat_map(|width| staircases(width).step_by(7)) {
        let thresholds = (1..=levels.top + 1).map(|level| levels.start_of(level));
        let edges = thresholds
            .chain([Int::ZERO, ty.values().max])
            .filter(|edge| *edge <= Int::from(u128::MAX));
        check(levels, ty, edges.flat_map(|edge| [edge - 1, edge, -edge, -edge - 1]));
    }
}

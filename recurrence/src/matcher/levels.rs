//! Finds the progression that a staircase's thresholds follow.

use itertools::Itertools;

use super::staircase::{Seen, Staircase};
use crate::count::{Levels, Radix, Sign};
use crate::integer::{Int, Interval};
use crate::recurrence::Rejection;

/// The progression, and the level of each step.
pub(super) fn fit(staircase: &Staircase, width: u32) -> Result<(Levels, Vec<u32>), Rejection> {
    let signs: &[Sign] = if staircase.steps[0].inputs.min < 0 {
        &[Sign::Lowest, Sign::Magnitude, Sign::Complement, Sign::Reinterpreted]
    } else {
        &[Sign::NeverNegative]
    };
    let counters = staircase.steps.iter().map(|step| step.counters()).collect_vec();
    let fit_with = |&sign: &Sign| {
        let size = |input| Interval::point(sign.size(input, width));
        let sizes =
            staircase.steps.iter().map(|step| size(step.inputs.min).hull(size(step.inputs.max)));
        fit_sizes(&sizes.collect_vec(), &counters, sign)
    };
    signs.iter().find_map(fit_with).ok_or(Rejection::IrregularSteps)
}

fn fit_sizes(sizes: &[Interval], counters: &[Vec<Seen>], sign: Sign) -> Option<(Levels, Vec<u32>)> {
    let ascending = (0..sizes.len()).sorted_by_key(|&step| sizes[step].min);
    let firsts =
        ascending.dedup_by(|&left, &right| counters[left] == counters[right]).collect_vec();
    let thresholds = firsts[1..].iter().map(|&step| sizes[step].min).collect_vec();
    let all_sizes = sizes.iter().copied().reduce(Interval::hull)?;
    let levels = [false, true]
        .into_iter()
        .find_map(|strict| progression(&thresholds, strict, sign, all_sizes))?;
    let level_of = |size: Int| thresholds.partition_point(|&threshold| threshold <= size);
    let level_of_step = sizes.iter().zip(counters).map(|(size, own)| {
        let level = level_of(size.min);
        (level == level_of(size.max) && *own == counters[firsts[level]]).then_some(level as u32)
    });
    Some((levels, level_of_step.collect::<Option<_>>()?))
}

fn progression(thresholds: &[Int], strict: bool, sign: Sign, sizes: Interval) -> Option<Levels> {
    let [first, second] = thresholds.first_chunk()?.map(|threshold| threshold - Int::from(strict));
    let ratio = second.checked_div(first).filter(|ratio| *ratio > 1)?;
    let radix = if ratio.count_ones() == 1 { Radix::Two } else { Radix::Ten };
    let (mut factor, mut exponent) = (first, 0);
    while factor % radix.base() == 0 {
        factor /= radix.base();
        exponent += 1;
    }
    let (step, top) = (radix.digits(ratio) - 1, thresholds.len() as u32);
    let levels =
        Levels { radix, step, sign, factor: factor.as_u128(), exponent, strict, top, sizes };
    (1..).zip(thresholds).all(|(level, start)| levels.start_of(level) == *start).then_some(levels)
}

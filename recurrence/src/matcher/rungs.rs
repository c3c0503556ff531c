//! Finds the one rung by which a ladder leaves its progression.

use itertools::Itertools;

use super::staircase::{Seen, Staircase};
use crate::count::Radix;
use crate::integer::{Int, Interval};
use crate::mend::Mend;

/// With fewer thresholds, the others are too few to show what was meant.
const MIN_THRESHOLDS: usize = 4;

/// Matches
///
/// ```text
/// found   0x80   0x4000   0x20000    0x10000000
/// meant   0x80   0x4000   0x200000   0x10000000
/// ```
///
/// A threshold that falls to the one before it leaves no trace but a count that is skipped. That is
/// a slip only if the source, with its `tests`, has a rung for that count.
pub(super) fn mend(staircase: &Staircase, tests: usize) -> Option<Mend> {
    let (slot, stride, found) = thresholds(staircase)?;
    let (radix, strict, meant) = progression(&found)?;
    let wrong = (0..found.len()).filter(|&it| found[it] != meant[it]).collect_vec();
    let first = *wrong.first()?;
    let is_one_slip = wrong.iter().map(|&it| found[it]).all_equal()
        && (found.iter().all_unique() || tests == found.len())
        && (found[first] == found[first - 1]
            || is_typo(
                found[first] - strict,
                meant[first] - strict,
                radix,
                (meant[1] - strict) / (meant[0] - strict),
            ));
    let correction = |&index: &usize| match found[index] < meant[index] {
        true => (Interval::new(found[index], meant[index] - 1), -stride),
        false => (Interval::new(meant[index], found[index] - 1), stride),
    };
    let corrections = wrong.iter().map(correction).collect();
    is_one_slip.then_some(Mend::Rung {
        found: found[first],
        meant: meant[first],
        slot,
        corrections,
    })
}

/// The count's slot, its stride, and the first input that reaches or passes each of its values.
fn thresholds(staircase: &Staircase) -> Option<(usize, Int, Vec<Int>)> {
    let steps = staircase.steps.iter().filter(|step| step.inputs.min >= 0).collect_vec();
    let counts_in = |index: usize| {
        let count = |step: &&super::staircase::Step| match step.results[index].2 {
            Seen::Linear(count, _) => Some((step.inputs.min, count)),
            _ => None,
        };
        let counts: Vec<(Int, Int)> = steps.iter().map(count).collect::<Option<_>>()?;
        (!counts.iter().map(|it| it.1).all_equal()).then_some((steps[0].results[index].0, counts))
    };
    let (slot, counts) = (0..steps.first()?.results.len()).find_map(counts_in)?;
    let rises = counts.iter().tuple_windows().map(|(below, above)| (above.0, above.1 - below.1));
    let rises = rises.filter(|rise| rise.1 != 0).collect_vec();
    let stride = rises.iter().map(|rise| rise.1).min_by_key(|rise| rise.abs())?;
    let mut thresholds = Vec::new();
    for (input, rise) in rises {
        let levels = (1..=2).find(|&levels| stride * Int::from(levels as u8) == rise)?;
        thresholds.extend(std::iter::repeat_n(input, levels));
    }
    (thresholds.len() >= MIN_THRESHOLDS).then_some((slot, stride, thresholds))
}

/// The thresholds that lead evenly from the first to the last, and by how much they pass a power.
fn progression(found: &[Int]) -> Option<(Radix, Int, Vec<Int>)> {
    let choices = itertools::iproduct!([Radix::Two, Radix::Ten], [Int::ZERO, Int::ONE], 1..=32);
    let mut progressions = choices.map(|(radix, strict, step): (Radix, Int, u32)| {
        let power = |level: u32| radix.base().saturating_pow(step * level);
        let start = |level| (found[0] - strict).saturating_mul(power(level)).saturating_add(strict);
        (radix, strict, (0..found.len() as u32).map(start).collect_vec())
    });
    progressions.find(|(.., meant)| meant.last() == found.last())
}

/// Whether a slip of the hand turns `meant` into `found`. A size class that is uneven on purpose is
/// a round number of its own, such as 96 or 5000.
fn is_typo(found: Int, meant: Int, radix: Radix, ratio: Int) -> bool {
    // `<` for `<=`, or the reverse.
    if (found - meant).abs() == 1 {
        return true;
    }
    let (small, large) = (found.min(meant), found.max(meant));
    let lacks_zeros = |base: Int| (1..=8).any(|zeros| small * base.pow(zeros) == large);
    match radix {
        Radix::Ten => lacks_zeros(Int::new(10)),
        // Sizes that double or quadruple are classes, among which any other power may stand.
        Radix::Two if ratio <= 4 => false,
        Radix::Two => lacks_zeros(Int::new(2)) || differ_in_a_digit(found, meant),
    }
}

/// One decimal digit is changed, lost or doubled, or two neighbours are exchanged.
fn differ_in_a_digit(found: Int, meant: Int) -> bool {
    // A ladder of `<=` spells each number less one.
    [Int::ZERO, Int::ONE].into_iter().any(|less| {
        let [found, meant] = [found, meant].map(|it| (it - less).to_string());
        meant.len() >= 4 && strsim::osa_distance(&found, &meant) == 1
    })
}

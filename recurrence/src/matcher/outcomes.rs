//! Writes each result as a function of the level. These are guesses that the prover checks.

use itertools::Itertools;

use super::staircase::{Seen, Staircase};
use crate::count::{Levels, Radix, Sign};
use crate::integer::{Int, IntType, Interval};
use crate::recurrence::{Affine, Effect, Outcome, Rejection};
use crate::symbolic::Region;

/// A result on one step.
struct Sample {
    level: u32,
    inputs: Interval,
    seen: Seen,
}

pub(super) fn classify(
    region: &Region,
    staircase: &Staircase,
    levels: &Levels,
    level_of_step: &[u32],
) -> Result<Vec<Effect>, Rejection> {
    let mut results = Vec::new();
    for (index, &(slot, ty, _)) in staircase.steps[0].results.iter().enumerate() {
        let samples = (staircase.steps.iter().zip(level_of_step))
            .map(|(step, &level)| Sample {
                level,
                inputs: step.inputs,
                seen: step.results[index].2,
            })
            .sorted_by_key(|sample| sample.level)
            .collect_vec();
        let start = region.inputs.get(slot).and_then(|input| input.bounds.single());
        let outcome = if slot == staircase.input {
            leftover(&samples, levels)
        } else {
            counter(&samples, slot, ty, start).or_else(|| power(&samples, slot, ty, start, levels))
        };
        results.push(Effect { slot, ty, start, outcome: outcome.unwrap_or(Outcome::Stepwise) });
    }
    let counts = |Effect { slot, outcome, .. }: &Effect| {
        *slot != staircase.input
            && matches!(
                outcome,
                Outcome::Counter { .. } | Outcome::Multiplied(_) | Outcome::Divided(_)
            )
    };
    if results.iter().any(counts) { Ok(results) } else { Err(Rejection::NoCounter) }
}

fn counter(samples: &[Sample], slot: usize, ty: IntType, start: Option<Int>) -> Option<Outcome> {
    let second = samples.iter().find(|sample| sample.level == 1)?;
    let (Seen::Linear(base, source), Seen::Linear(next, _)) = (samples[0].seen, second.seen) else {
        return None;
    };
    let signed = IntType { signed: true, ..ty };
    let stride = signed.wrap(next - base);
    let follows = |sample: &Sample| {
        matches!(sample.seen, Seen::Linear(value, own)
            if own == source && signed.wrap(base + stride * Int::from(sample.level) - value) == 0)
    };
    if !samples.iter().all(follows) || source.is_some_and(|(_, coefficient)| coefficient != 1) {
        return None;
    }
    let of = source.map(|source| source.0);
    Some(match of {
        None if stride == 0 && start == Some(base) => Outcome::Unchanged,
        None if stride == 0 => Outcome::Constant(base),
        Some(source) if source == slot && stride == 0 && base == 0 => Outcome::Unchanged,
        _ => {
            // A counter that starts at the top of an unsigned type has started below zero.
            let wraps = !ty.values().contains(Interval::point(base + stride));
            let base = if wraps { signed.wrap(base) } else { base };
            Outcome::Counter {
                of,
                start,
                amount: Affine { base: base.try_into().ok()?, stride: stride.as_i128() },
            }
        }
    })
}

/// The exponents that move by one step a level, in either direction, and are never negative.
fn exponents(levels: &Levels) -> impl Iterator<Item = Affine> {
    let (step, top) = (i128::from(levels.step), i128::from(levels.top));
    let whole_steps_first = (0..=128).sorted_by_key(move |least| least % step != 0);
    whole_steps_first.flat_map(move |least| {
        [Affine { base: least, stride: step }, Affine { base: least + step * top, stride: -step }]
    })
}

fn scale(radix: Radix, exponent: Affine, level: u32) -> Int {
    radix.base().saturating_pow(exponent.at(level) as u32)
}

/// A threshold or mask that grows or shrinks with the level.
fn power(
    samples: &[Sample],
    slot: usize,
    ty: IntType,
    start: Option<Int>,
    levels: &Levels,
) -> Option<Outcome> {
    let signed = IntType { signed: true, ..ty };
    let holds = |exponent: Affine, grows: bool| {
        samples.iter().all(|sample| {
            let factor = scale(levels.radix, exponent, sample.level);
            match (start, sample.seen) {
                (Some(start), Seen::Linear(value, None)) if grows => {
                    ty.wrap(start.wrapping_mul(factor)) == value
                }
                (Some(start), Seen::Linear(value, None)) => start / factor == value,
                (None, Seen::Linear(Int::ZERO, Some(multiple))) => {
                    grows && multiple == (slot, signed.wrap(factor))
                }
                _ => false,
            }
        })
    };
    let multiplied =
        exponents(levels).find(|&exponent| holds(exponent, true)).map(Outcome::Multiplied);
    multiplied.or_else(|| {
        exponents(levels).find(|&exponent| holds(exponent, false)).map(Outcome::Divided)
    })
}

fn leftover(samples: &[Sample], levels: &Levels) -> Option<Outcome> {
    let always = |result: &dyn Fn(Int, u32) -> Int| {
        samples.iter().all(|Sample { level, inputs, seen }| {
            *seen
                == Seen::Leftover(Interval::new(
                    result(inputs.min, *level),
                    result(inputs.max, *level),
                ))
        })
    };
    let Seen::Leftover(Interval { min: first, .. }) = samples[0].seen else { return None };
    if always(&|input, _| input) {
        return Some(Outcome::Unchanged);
    }
    if always(&|_, _| first) {
        return Some(Outcome::Constant(first));
    }
    let truncates = levels.radix == Radix::Ten || levels.sign == Sign::Magnitude;
    exponents(levels).find_map(|exponent| {
        let factor = |level| scale(levels.radix, exponent, level);
        let divide = |input: Int, level| {
            if truncates { input / factor(level) } else { input.div_euclid(factor(level)) }
        };
        if always(&divide) {
            Some(Outcome::Divided(exponent))
        } else {
            always(&|input, level| input.saturating_mul(factor(level)))
                .then_some(Outcome::Multiplied(exponent))
        }
    })
}

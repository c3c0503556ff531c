//! The forms that come down to a regular staircase, once they are mended or seen in part.

use serde::{Deserialize, Serialize};

use super::staircase::{Seen, Staircase};
use super::{View, driving_input, match_recurrence, match_view, rungs, smear};
use crate::count::Sign;
use crate::curve::Arithmetic;
use crate::integer::{Int, Interval};
use crate::ir::{BinaryOp, Function, Op};
use crate::mend::Mend;
use crate::recurrence::{Fault, Flaw, Recurrence, Rejection, Shape, Slip};
use crate::symbolic::Region;

/// What the source of a probe looks like.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Written {
    Loop,
    /// With the number of its tests, some of which the IR may have lost.
    Ladder {
        tests: usize,
    },
    Logarithm,
    /// A loop stands for the library's call.
    Formatting {
        has_sign: bool,
    },
    Smear,
}

pub fn match_written(function: &Function, written: Written) -> Result<Recurrence, Rejection> {
    match written {
        Written::Loop => match_recurrence(function).or_else(|why| low_bits(function).ok_or(why)),
        Written::Ladder { tests } => {
            match_recurrence(function).or_else(|why| uneven_ladder(function, tests).ok_or(why))
        }
        Written::Logarithm => logarithm(function),
        Written::Formatting { has_sign } => {
            let view = View { counts_sign: has_sign, ..View::default() };
            Ok(Recurrence { shape: Shape::Formatting, ..match_view(function, view)? })
        }
        Written::Smear => smear::regular(function).or_else(|why| uneven_smear(function).ok_or(why)),
    }
}

/// Matches `while (!(m & 0x400)) m <<= 1` and `while (!(m & bit)) bit >>= 1`, in which no higher
/// bit of `m` ever reaches the test.
fn low_bits(function: &Function) -> Option<Recurrence> {
    use BinaryOp::*;
    let region = Region::new(function).ok()?;
    let op = |id: usize| &function.values[id].op;
    let uses_only = |id: usize, allowed: &[BinaryOp]| {
        region.values_behind(vec![id]).into_iter().all(|it| match op(it) {
            Op::Binary(used, ..) => allowed.contains(used),
            other => !matches!(other, Op::Opaque { .. }),
        })
    };
    let largest_mask = |tested: usize| {
        let Op::Binary(And, _, left, right) = *op(tested) else { return None };
        let is_mask = |&(_, mask): &(usize, usize)| region.slots_behind(vec![mask]).is_empty();
        let (value, mask) = [(left, right), (right, left)].into_iter().find(is_mask)?;
        let start = |id: usize| match *op(id) {
            Op::Input { slot, .. } => region.inputs[slot].bounds.single().map(Int::as_u128),
            _ => function.constant(id),
        };
        let is_low = uses_only(value, &[Shl, Mul, Add]) && uses_only(mask, &[LShr, AShr]);
        region.values_behind(vec![mask]).into_iter().filter_map(start).max().filter(|_| is_low)
    };
    let tests = region.values_behind(region.branch_conditions()).into_iter();
    let masks = tests.filter_map(|id| match *op(id) {
        Op::Compare(_, tested, _) => Some(largest_mask(tested)),
        _ => None,
    });
    let largest = masks.collect::<Option<Vec<_>>>()?.into_iter().max()?;
    let low_bits = Some(largest.checked_ilog2()? + 1);
    match_view(function, View { low_bits, ..View::default() }).ok()
}

fn uneven_ladder(function: &Function, tests: usize) -> Option<Recurrence> {
    let region = Region::new(function).ok()?;
    let input = driving_input(&region, Shape::Ladder).ok()?;
    let mend = rungs::mend(&Staircase::measure(&region, input, region.domain(input)).ok()?, tests)?;
    let meant = match_recurrence(&mend.apply(function, input)).ok()?;
    Some(with_flaw(function, meant, mend).ok()?).filter(|it| it.slip().is_some())
}

fn uneven_smear(function: &Function) -> Option<Recurrence> {
    let meant = smear::regular(&Mend::Smear.apply(function, smear::INPUT)).ok()?;
    let region = Region::new(function).ok()?;
    let is_step = |&id: &usize| {
        matches!(function.values[id].op, Op::Binary(BinaryOp::LShr | BinaryOp::AShr, ..))
    };
    // With more than one step missing, it is meant for a narrower value.
    let needed = (meant.levels.top + 1).next_power_of_two().ilog2() as usize;
    let lacks_one = region.instructions().filter(is_step).count() + 1 >= needed;
    // Without the step by one, it rounds up to 2^n or 3 * 2^n, and is meant to.
    Some(with_flaw(function, meant, Mend::Smear).ok()?)
        .filter(|it| lacks_one && it.slip().is_some_and(|slip| slip.input != 2))
}

fn logarithm(function: &Function) -> Result<Recurrence, Rejection> {
    let is_logarithm = |op: &Op| matches!(op, Op::Curve { curve, .. } if curve.steps.iter().any(|it| it.0.is_logarithm()));
    if !function.values.iter().any(|value| is_logarithm(&value.op)) {
        return Err(Rejection::NoIntegerLogarithm);
    }
    let input = driving_input(&Region::new(function)?, Shape::Ladder)?;
    let match_in = |arithmetic| {
        let mend = Mend::Logarithm(arithmetic);
        with_flaw(function, match_recurrence(&mend.apply(function, input))?, mend)
    };
    let mut found = match_in(Arithmetic::ExactOrZero).or_else(|_| match_in(Arithmetic::Exact))?;
    // What has no logarithm joins the lowest stair, so that the exact count has a result for it.
    for inputs in found.excluded.iter().map(|it| it.inputs).filter(|it| it.min <= 0) {
        if inputs.max >= 0 || found.levels.sign == Sign::NeverNegative {
            found.levels.sizes.min = Int::ZERO;
        }
        if inputs.min < 0 && found.levels.sign == Sign::NeverNegative {
            found.levels.sign = Sign::Lowest;
        }
    }
    Ok(Recurrence { shape: Shape::Logarithm, ..found })
}

/// Holds the code as it is against the staircase that it was `meant` to be. Both only rise, so a
/// stair is right if its two ends are.
fn with_flaw(function: &Function, meant: Recurrence, mend: Mend) -> Result<Recurrence, Rejection> {
    let mended = mend.apply(function, meant.input);
    let (actual, mended) = (Region::new(function)?, Region::new(&mended)?);
    let run = |region, input| results_at(region, meant.input, input);
    let slip_at = |input: Int| {
        let results = run(&actual, input)?.ok()?.into_iter().zip(run(&mended, input)?.ok()?);
        let (gives, meant) = results.into_iter().find(|(gives, meant)| gives.1 != meant.1)?;
        Some(Slip { input, gives: gives.1, meant: meant.1 })
    };
    let mut ends: Vec<Int> =
        meant.stairs.iter().flat_map(|it| [it.inputs.min, it.inputs.max]).collect();
    ends.sort_by_key(|end| (*end < 0, end.abs()));
    let slip = ends.into_iter().find_map(slip_at);
    let count = |results: Vec<(usize, Int)>| results.into_iter().find(|it| it.0 != meant.input);
    let has_zero = actual.domain(meant.input).iter().any(|it| it.min == 0);
    let at_zero =
        has_zero.then(|| run(&actual, Int::ZERO)?.map(|it| Some(count(it)?.1)).transpose());
    Ok(Recurrence { flaw: Some(Flaw { mend, slip, at_zero: at_zero.flatten() }), ..meant })
}

/// The slot and the number of each result for one input.
fn results_at(
    region: &Region,
    slot: usize,
    input: Int,
) -> Option<Result<Vec<(usize, Int)>, Fault>> {
    let staircase = Staircase::measure(region, slot, vec![Interval::point(input)]).ok()?;
    let Some(step) = staircase.steps.first() else {
        return Some(Err(staircase.excluded.first()?.fault));
    };
    let number = |&(slot, _, seen): &(usize, _, Seen)| match seen {
        Seen::Linear(number, _) | Seen::Leftover(Interval { min: number, .. }) => {
            Some((slot, number))
        }
        Seen::Stepwise => None,
    };
    Some(Ok(step.results.iter().filter_map(number).collect()))
}

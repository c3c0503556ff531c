//! The one matcher, for every language and for optimised IR.

mod folds;
mod forms;
mod levels;
mod outcomes;
mod rungs;
mod smear;
mod staircase;

use crate::integer::{Int, Interval};
use crate::ir::{Function, Op, Predicate};
use crate::recurrence::{Convention, Recurrence, Rejection, Shape, Stair};
use crate::symbolic::Region;
pub use forms::{Written, match_written};
use staircase::Staircase;

/// What to leave out of a staircase before it is fitted.
#[derive(Clone, Copy, Default)]
struct View {
    /// The character that a minus sign takes, if the input can be negative.
    counts_sign: bool,
    /// All inputs that have more bits than this.
    low_bits: Option<u32>,
}

/// Matches code whose results are a staircase in one input:
///
/// ```text
/// value = phi [start, value >> shift]       count │      ┌────────
/// count = phi [base, count + stride]              │  ┌───┘
/// exit when value < threshold                     │──┘
///                                                 └──┴───┴──────── start
/// ```
///
/// The stairs are measured by running the IR on ranges, so the spelling does not matter: a growing
/// threshold, an unrolled body and a ladder of tests draw the same picture.
pub fn match_recurrence(function: &Function) -> Result<Recurrence, Rejection> {
    match_view(function, View::default())
}

fn match_view(function: &Function, view: View) -> Result<Recurrence, Rejection> {
    let region = Region::new(function)?;
    require_no_side_effects(&region)?;
    let shape = if region.back_edges.is_empty() { Shape::Ladder } else { Shape::Loop };
    let input = driving_input(&region, shape)?;
    let input_type = region.inputs[input].ty;
    let start = region.inputs[input].ranges.ok_or(Rejection::NoStaircase)?;
    let mut domain = region.domain(input);
    if let Some(bits) = view.low_bits {
        let low = Interval::new(0, (Int::ONE << bits) - 1);
        domain = domain.into_iter().filter_map(|it| it.intersect(low)).collect();
    }
    let mut staircase = Staircase::measure(&region, input, domain)?;
    let counts_sign = view.counts_sign && staircase.discount_sign();
    staircase.require_enough_stairs(shape)?;
    let (levels, level_of_step) = levels::fit(&staircase, input_type.width)?;
    if shape == Shape::Ladder && levels.factor != 1 {
        return Err(Rejection::IrregularSteps);
    }
    let results = outcomes::classify(&region, &staircase, &levels, &level_of_step)?;
    let stairs = stairs(&staircase, &level_of_step);
    Ok(Recurrence {
        shape,
        input,
        input_type,
        start,
        convention: convention(&stairs),
        threshold: exit_threshold(&region, input).filter(|_| shape == Shape::Loop),
        levels,
        stairs,
        excluded: staircase.excluded,
        results,
        counts_sign,
        low_bits: view.low_bits,
        flaw: None,
    })
}

fn require_no_side_effects(region: &Region) -> Result<(), Rejection> {
    let has_effect = |id: usize| region.function.values[id].op.has_effect();
    if region.instructions().any(has_effect) { Err(Rejection::SideEffect) } else { Ok(()) }
}

/// The one input that the branches depend on, directly or through a value derived from it.
fn driving_input(region: &Region, shape: Shape) -> Result<usize, Rejection> {
    let mut conditions = region.branch_conditions();
    if shape == Shape::Ladder {
        // Rungs become selects.
        let is_test = |&id: &usize| {
            matches!(region.function.values[id].op, Op::Compare(..) | Op::Curve { .. })
        };
        conditions.extend(region.instructions().filter(is_test));
    }
    let slots = region.slots_behind(conditions);
    if slots.is_empty() {
        return Err(Rejection::ConstantTripCount);
    }
    let drives = |&source: &usize| slots.iter().all(|&slot| region.derives_from(slot, source));
    slots.iter().copied().find(drives).ok_or(Rejection::SeveralInputs)
}

fn stairs(staircase: &Staircase, level_of_step: &[u32]) -> Vec<Stair> {
    let mut stairs: Vec<Stair> = Vec::new();
    for (step, &level) in staircase.steps.iter().zip(level_of_step) {
        match stairs.last_mut() {
            Some(last) if last.level == level && last.inputs.max + 1 == step.inputs.min => {
                last.inputs.max = step.inputs.max;
                last.trips = last.trips.max(step.trips);
            }
            _ => stairs.push(Stair { inputs: step.inputs, level, trips: step.trips }),
        }
    }
    stairs
}

fn convention(stairs: &[Stair]) -> Convention {
    let zero = Interval::point(Int::ZERO);
    let runs_for_zero = stairs.iter().any(|stair| stair.inputs.contains(zero) && stair.trips > 0);
    if runs_for_zero { Convention::DoWhile } else { Convention::Prechecked }
}

/// The smallest value that goes on, if the only test compares the value with a constant.
fn exit_threshold(region: &Region, input: usize) -> Option<Int> {
    use Predicate::*;
    let function = region.function;
    let [condition] = region.branch_conditions()[..] else { return None };
    let (mut value, predicate, bound) = folds::folded_test(function, condition)?;
    while let Op::Cast(_, operand) = function.values[value].op {
        value = operand;
    }
    let is_carried = matches!(function.values[value].op, Op::Phi(_));
    let bound = Int::from(bound);
    let threshold = match predicate {
        Ult | Uge | Slt | Sge => bound,
        Eq | Ne if bound != 0 => return None,
        _ => bound + 1,
    };
    (is_carried && region.slots_behind(vec![value]) == [input]).then_some(threshold)
}

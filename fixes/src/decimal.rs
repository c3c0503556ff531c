//! Decimal digits without a loop: the bits give the count to within one, and a table settles it.

use shiftlint_recurrence::Outcome;

use crate::expression::Expression;
use crate::plan::Plan;
use crate::spelling::{Digits, Out, bind};
use crate::statement::Statement;

/// The shortest fraction just under log10(2) that is close enough for the plan's widest value.
fn log10_of_two(plan: &Plan) -> (u32, u32) {
    if plan.value.most_bits > 64 { (1233, 4096) } else { (77, 256) }
}

/// From one up to the greatest that the count or an update looks up, or that 128 bits hold.
pub(crate) fn powers_of_ten(plan: &Plan) -> Vec<u128> {
    let (numerator, denominator) = log10_of_two(plan);
    let exponents = plan.updates.iter().filter_map(|update| match update.outcome {
        Outcome::Divided(it) | Outcome::Multiplied(it) => it.at(plan.levels.top).try_into().ok(),
        _ => None,
    });
    let greatest = exponents.fold(plan.value.most_bits * numerator / denominator, u32::max);
    (0..=greatest).map_while(|exponent| 10u128.checked_pow(exponent)).collect()
}

/// Declares the estimate for a value of `bits` bits, which is its digit count or one less.
pub(crate) fn estimate(plan: &Plan, bits: &Digits, out: &mut Out) -> Expression {
    let (numerator, denominator) = log10_of_two(plan);
    out.push(Statement::Comment(format!("{numerator} / {denominator} is just under log10(2).")));
    let estimate = bits.plus(0).scaled("*", numerator.into()).scaled("/", denominator.into());
    bind(&plan.names.estimate, estimate, out)
}

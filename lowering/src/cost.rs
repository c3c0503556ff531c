//! Whether a closed form pays, by LLVM's own back end for the target.

mod back_end;
mod query;
mod samples;
#[cfg(test)]
mod tests;

use std::fmt;

use serde::{Deserialize, Serialize};
use shiftlint_recurrence::{Count, Shape};

use crate::{Error, Target};
use back_end::BackEnd;
pub use query::CostQuery;

/// A count instruction comes with a few others, such as `xor` after `bsr`. Counting in software
/// takes well over a dozen.
const LONGEST_NATIVE_COUNT: u32 = 6;
/// Added for a multiplication, which takes about three cycles where most instructions take one,
/// and for the branch that ends a round, which depends on the data.
const SLOW_INSTRUCTION_EXTRA: u32 = 2;

/// From best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Favourable,
    Mixed,
    Unfavourable,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cost {
    pub target: Target,
    pub verdict: Verdict,
    /// Why, as a clause: "the count is a library call".
    pub reason: String,
    /// Instructions in the closed form.
    pub closed_form: u32,
    /// Orders equal spellings: the lower, the faster.
    pub weight: u32,
    /// Instructions in one round of the loop, or in one rung of a ladder.
    pub per_round: u32,
    /// The trip count from which the closed form weighs no more than the loop.
    pub break_even: u32,
    /// What was asked, so that it can be asked of other targets.
    pub query: CostQuery,
}

/// Fails on an unknown triple, CPU or feature. Runs in the worker.
pub(crate) fn validate(target: &Target) -> Result<(), Error> {
    // Some CPUs and features are refused only once there is code to compile.
    BackEnd::new(target)?.compile([samples::NOTHING]).map(drop)
}

/// Runs in the worker.
pub(crate) fn measure(target: &Target, query: &CostQuery) -> Result<Cost, Error> {
    let back_end = BackEnd::new(target)?;
    let register = back_end.register_width();
    let Count { from, cap, operand, .. } = query.count;
    let largest_constant =
        from.max(cap.map(|cap| cap.0)).unwrap_or(0) | operand.mask | operand.divisor;
    let narrows = query.is_pointer_sized && largest_constant.ilog2() < register;
    let width = if narrows { query.width.min(register) } else { query.width };
    let [nothing, constant, count, form, round] = back_end.compile([
        samples::NOTHING,
        samples::CONSTANT,
        &samples::bare_count(width.next_power_of_two().max(32).min(register)),
        &samples::closed_form(query, width),
        &samples::one_step(query, width),
    ])?;
    let count_length = count.instructions.saturating_sub(nothing.instructions);
    let closed_form = form.instructions.saturating_sub(nothing.instructions);
    let per_round = round.instructions.saturating_sub(constant.instructions).max(1);
    let weight = closed_form + SLOW_INSTRUCTION_EXTRA * form.multiplies;
    let break_even = weight.div_ceil(per_round + SLOW_INSTRUCTION_EXTRA * (round.multiplies + 1));

    let (verdict, reason) = if let Some(helper) = count.helper {
        (Verdict::Unfavourable, format!("the count is a library call ({helper})"))
    } else if count_length > LONGEST_NATIVE_COUNT {
        (
            Verdict::Unfavourable,
            format!("the count is done in software, in {count_length} instructions"),
        )
    } else if let Some(helper) = form.helper {
        (Verdict::Unfavourable, format!("the closed form needs a library call ({helper})"))
    } else if query.shape == Shape::Loop && query.max_trips < break_even {
        let trips = query.max_trips;
        let reason = format!(
            "the loop runs at most {trips} rounds and the closed form pays from {break_even}"
        );
        (Verdict::Unfavourable, reason)
    } else if width > register && register < 64 {
        (Verdict::Mixed, format!("the {width}-bit value is split over {register}-bit registers"))
    } else {
        (Verdict::Favourable, "the count is a native instruction".to_owned())
    };
    let (target, query) = (target.clone(), query.clone());
    Ok(Cost { target, verdict, reason, closed_form, weight, per_round, break_even, query })
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Favourable => "favourable",
            Self::Mixed => "mixed",
            Self::Unfavourable => "unfavourable",
        })
    }
}

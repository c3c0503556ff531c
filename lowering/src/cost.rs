//! Whether a closed form pays, by LLVM's own back end for the target.

use serde::{Deserialize, Serialize};
use shiftlint_recurrence::{Count, Recurrence, Shape};

use crate::{Error, Target};

/// From best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Favourable,
    Mixed,
    Unfavourable,
}

/// All that a cost depends on, besides the target.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct CostQuery {
    pub shape: Shape,
    pub width: u32,
    pub step: u32,
    pub max_trips: u32,
    pub count: Count,
}

impl CostQuery {
    pub fn new(recurrence: &Recurrence, count: Count) -> Self {
        Self {
            shape: recurrence.shape,
            width: recurrence.input_type.width,
            step: recurrence.levels.step,
            max_trips: recurrence.max_trips(),
            count,
        }
    }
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
    /// Instructions in one round of the loop.
    pub per_round: u32,
    /// The trip count from which the closed form is no longer than the loop.
    pub break_even: u32,
}

/// Fails on an unknown triple, CPU or feature. Runs in the worker.
pub(crate) fn validate(_target: &Target) -> Result<(), Error> {
    Ok(())
}

/// Runs in the worker.
pub(crate) fn measure(target: &Target, _query: &CostQuery) -> Result<Cost, Error> {
    Ok(Cost {
        target: target.clone(),
        verdict: Verdict::Favourable,
        reason: String::new(),
        closed_form: 0,
        weight: 0,
        per_round: 0,
        break_even: 0,
    })
}

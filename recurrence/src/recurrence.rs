//! What the matcher learns about a loop or a ladder, or why it is none of ours.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::count::{Count, Levels};
use crate::integer::{Int, IntType, Interval};
use crate::mend::Mend;
use crate::range::Ranges;

/// The slot of a result that leaves by `return`.
pub const RETURNED: usize = usize::MAX;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Recurrence {
    pub shape: Shape,
    /// The slot of the one input that decides the count.
    pub input: usize,
    pub input_type: IntType,
    /// What the code that dominates the loop says of that input.
    pub start: Ranges,
    pub convention: Convention,
    /// The bound of the exit test, where it folds to one comparison with a constant.
    pub threshold: Option<Int>,
    pub levels: Levels,
    /// In the order of their inputs.
    pub stairs: Vec<Stair>,
    /// Inputs that reach the loop and get no result.
    pub excluded: Vec<Excluded>,
    /// The variables that are read afterwards, by slot, or the value that is returned.
    pub results: Vec<Effect>,
    /// A negative input counts one more than the stairs say, for its minus sign.
    pub counts_sign: bool,
    /// The stairs repeat in the input's higher bits, and are given for these low ones only.
    pub low_bits: Option<u32>,
    /// Present if all else describes the count that was meant, and not the code as it is.
    pub flaw: Option<Flaw>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Flaw {
    pub mend: Mend,
    /// A logarithm has none if it is right for every input.
    pub slip: Option<Slip>,
    /// The count that the code gives for zero, if zero reaches it.
    pub at_zero: Option<Result<Int, Fault>>,
}

/// An input on which the code leaves its staircase.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Slip {
    pub input: Int,
    pub gives: Int,
    pub meant: Int,
}

/// What becomes of one result.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Effect {
    pub slot: usize,
    pub ty: IntType,
    /// Its start value, if that is a constant.
    pub start: Option<Int>,
    pub outcome: Outcome,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Shape {
    Loop,
    Ladder,
    /// It goes through floating point.
    Logarithm,
    /// It is the length of the input's text.
    Formatting,
    Smear,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Convention {
    /// The body runs once even for zero.
    DoWhile,
    /// Zero runs no round, or never gets here.
    Prechecked,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stair {
    pub inputs: Interval,
    pub level: u32,
    /// How often the body runs; 0 in a ladder.
    pub trips: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Excluded {
    pub inputs: Interval,
    pub fault: Fault,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
pub enum Fault {
    #[error("never ends")]
    NeverEnds,
    #[error("runs for hundreds of rounds, or for ever")]
    RunsLong,
    #[error("has undefined behaviour")]
    Undefined,
    #[error("panics")]
    Panics,
}

/// `base + stride * level`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Affine {
    pub base: i128,
    pub stride: i128,
}

/// A result as a function of the level.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Outcome {
    Unchanged,
    Constant(Int),
    /// The start value of the slot `of`, or else zero, plus an amount. `start` is the result's own
    /// start value, if that is a constant.
    Counter {
        of: Option<usize>,
        start: Option<Int>,
        amount: Affine,
    },
    /// Its own start value divided by the radix to this power: the leftover.
    Divided(Affine),
    /// Its own start value times the radix to this power.
    Multiplied(Affine),
    /// Its own start value, with every bit below the highest set.
    Smeared,
    /// State that ignores the digits but has no closed form, such as a floating-point sum.
    Stepwise,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
pub enum Rejection {
    #[error("it has a side effect, such as a store or a call")]
    SideEffect,
    #[error("no input reaches it")]
    Unreachable,
    #[error("its trip count is a constant")]
    ConstantTripCount,
    #[error("its trip count depends on more than one value")]
    SeveralInputs,
    #[error("its trip count is no staircase in the start value")]
    NoStaircase,
    #[error("its thresholds do not grow by a power of two or ten")]
    IrregularSteps,
    #[error("its body runs at most twice")]
    TooFewRounds,
    #[error("it has fewer than four rungs")]
    TooFewRungs,
    #[error("no count of it is used afterwards")]
    NoCounter,
    #[error("it uses the digits and not only their number")]
    UsesDigits,
    #[error("it is no whole number from the logarithm of an integer, in `float` or `double`")]
    NoIntegerLogarithm,
    #[error("it can end in more than one way")]
    SeveralExits,
}

impl Excluded {
    /// Appends to an ascending list, joining neighbours.
    pub(crate) fn add_to(self, list: &mut Vec<Self>) {
        match list.last_mut() {
            Some(last) if last.fault == self.fault && last.inputs.max + 1 == self.inputs.min => {
                last.inputs.max = self.inputs.max;
            }
            _ => list.push(self),
        }
    }
}

impl Affine {
    pub fn at(self, level: u32) -> i128 {
        self.base + self.stride * i128::from(level)
    }
}

impl Recurrence {
    pub fn slip(&self) -> Option<Slip> {
        self.flaw.as_ref()?.slip
    }

    pub fn max_trips(&self) -> u32 {
        self.stairs.iter().map(|stair| stair.trips).max().unwrap_or(0)
    }

    /// The trip count on level 0, if the trip count rises with the level.
    pub fn fewest_trips(&self) -> Option<u32> {
        self.stairs.iter().map(|stair| stair.trips.checked_sub(stair.level)).min().flatten()
    }

    /// What it computes: its counter, if that counts by ones from a constant, or else its trips.
    pub fn count(&self) -> Count {
        let first_value = self.results.iter().find_map(|effect| match effect.outcome {
            Outcome::Counter { of: None, amount: Affine { base, stride: 1 }, .. } => {
                u32::try_from(base).ok().filter(|base| *base < 256)
            }
            _ => None,
        });
        self.levels.spellings(first_value.or(self.fewest_trips()).unwrap_or(0))[0]
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Loop => "loop",
            Self::Ladder => "ladder",
            Self::Logarithm => "logarithm",
            Self::Formatting => "formatting",
            Self::Smear => "smear",
        })
    }
}

impl fmt::Display for Convention {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::DoWhile => "do-while",
            Self::Prechecked => "prechecked",
        })
    }
}

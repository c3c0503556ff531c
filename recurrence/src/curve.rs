//! An integer's way through floating point and back, such as `(int)floor(log10((double)v))`.
//!
//! No step ever falls, so the values at the ends of a range bound all that lie between.

use serde::{Deserialize, Serialize};

use crate::integer::{Int, IntType};

/// Stand-ins below every integer, in the order of the operands that give them.
const NOT_A_NUMBER: Int = Int::from_words(-4, 0);
const MINUS_INFINITY: Int = Int::from_words(-2, 0);
/// How near an operand must be to a power, in proportion, to be told from it by integers.
const NEAR_POWER: f64 = 1e-4;
/// The error that a constant of single precision, such as `logf(2)`, leaves in a count.
const NEAR_WHOLE: f64 = 1e-5;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Curve {
    pub is_operand_signed: bool,
    /// The first is the operand's conversion.
    pub steps: Vec<(Operation, Precision)>,
    pub result: IntType,
    /// As in Rust. In C, a result that does not fit is poison.
    pub saturates: bool,
    pub arithmetic: Arithmetic,
}

/// A constant is the bits of an `f64`. A factor or a divisor is positive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Operation {
    Convert,
    Add(u64),
    Multiply(u64),
    Divide(u64),
    Ln,
    Log2,
    Log10,
    Floor,
    Ceil,
    Truncate,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Precision {
    Single,
    Double,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Arithmetic {
    /// The machine's, with this machine's maths library.
    Rounded,
    /// That of real numbers, in which zero has no logarithm.
    Exact,
    /// The same, but zero gives what the machine gives, where that is zero.
    ExactOrZero,
}

impl Operation {
    pub fn is_logarithm(self) -> bool {
        matches!(self, Self::Ln | Self::Log2 | Self::Log10)
    }

    pub fn apply(self, precision: Precision, value: f64) -> f64 {
        let (single, is_single) = (value as f32, precision == Precision::Single);
        let result = match self {
            Self::Convert => value,
            Self::Add(bits) => value + f64::from_bits(bits),
            Self::Multiply(bits) => value * f64::from_bits(bits),
            Self::Divide(bits) => value / f64::from_bits(bits),
            Self::Ln if is_single => single.ln().into(),
            Self::Log2 if is_single => single.log2().into(),
            Self::Log10 if is_single => single.log10().into(),
            Self::Ln => value.ln(),
            Self::Log2 => value.log2(),
            Self::Log10 => value.log10(),
            Self::Floor => value.floor(),
            Self::Ceil => value.ceil(),
            Self::Truncate => value.trunc(),
        };
        // An `f64` has over twice the digits of an `f32`, so rounding twice is rounding once.
        if is_single { (result as f32).into() } else { result }
    }
}

impl Curve {
    /// The whole part of the value, before it is fitted to the result's type.
    pub(crate) fn height(&self, operand: Int) -> Int {
        let value = match self.arithmetic {
            Arithmetic::Rounded => self.rounded(operand),
            Arithmetic::Exact | Arithmetic::ExactOrZero => self.exact(operand),
        };
        match value {
            f64::NEG_INFINITY => MINUS_INFINITY,
            _ if value.is_nan() => NOT_A_NUMBER,
            _ => Int::from(value as i128),
        }
    }

    /// `None` is poison.
    pub(crate) fn result_of(&self, height: Int) -> Option<Int> {
        let values = self.result.values();
        let fitted = if height == NOT_A_NUMBER { Int::ZERO } else { height };
        let fitted = fitted.clamp(values.min, values.max);
        let may_saturate = match self.arithmetic {
            Arithmetic::Rounded => true,
            Arithmetic::Exact => height > MINUS_INFINITY,
            Arithmetic::ExactOrZero => !self.result.signed,
        };
        (fitted == height || (self.saturates && may_saturate)).then_some(fitted)
    }

    fn rounded(&self, operand: Int) -> f64 {
        let size = operand.abs().as_u128();
        let size = match self.steps[0].1 {
            Precision::Single => f64::from(size as f32),
            Precision::Double => size as f64,
        };
        let start = if operand < 0 { -size } else { size };
        self.steps.iter().fold(start, |value, &(step, precision)| step.apply(precision, value))
    }

    /// Rounding matters only beside a power of two or ten. There the curve is taken at the power
    /// itself, and integers say on which side of it the operand lies.
    fn exact(&self, operand: Int) -> f64 {
        let (mut value, mut added, mut side) = (operand.as_f64(), 0.0, 0.0);
        for step in self.steps.iter().map(|step| step.0).chain([Operation::Truncate]) {
            match step {
                Operation::Add(bits) => added += f64::from_bits(bits),
                _ if step.is_logarithm()
                    && let Some(power) = power_near(value) =>
                {
                    let gap = (operand - power).as_f64() + added;
                    (value, side) = (power.as_f64(), gap.clamp(-NEAR_WHOLE, NEAR_WHOLE));
                }
                Operation::Floor | Operation::Ceil | Operation::Truncate => {
                    if (value - value.round()).abs() < NEAR_WHOLE {
                        value = value.round() + side;
                    }
                    side = 0.0;
                }
                _ => {}
            }
            value = step.apply(Precision::Double, value);
        }
        value
    }
}

fn power_near(value: f64) -> Option<Int> {
    let powers = [(2, value.log2()), (10, value.log10())];
    let mut powers =
        powers.into_iter().map(|(base, log)| Int::new(base).saturating_pow(log.round() as u32));
    powers.find(|power| (value / power.as_f64() - 1.0).abs() < NEAR_POWER)
}

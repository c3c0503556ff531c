//! What a recurrence is counted under.

use serde::Serialize;
use shiftlint_recurrence::{Radix, Recurrence, Shape};

#[derive(Clone, Debug, Serialize)]
pub struct Form {
    /// 0 if the value is divided by a power of ten.
    pub shift: u32,
    /// By how much the value shrinks from one count to the next.
    pub base: u64,
    pub width: u32,
    pub signed: bool,
    /// `do-while` or `prechecked` for a loop, and else its shape.
    pub convention: String,
    pub count: String,
    pub max_trips: u32,
}

impl Form {
    pub fn of(recurrence: &Recurrence) -> Self {
        let (radix, step) = (recurrence.levels.radix, recurrence.levels.step);
        Self {
            shift: if radix == Radix::Two { step } else { 0 },
            base: radix.base().as_u64().saturating_pow(step),
            width: recurrence.input_type.width,
            signed: recurrence.input_type.signed,
            convention: match recurrence.shape {
                Shape::Loop => recurrence.convention.to_string(),
                shape => shape.to_string(),
            },
            count: recurrence.count().to_string(),
            max_trips: recurrence.max_trips(),
        }
    }

    /// The shift, or `÷10`.
    pub fn step(&self) -> String {
        if self.shift > 0 { self.shift.to_string() } else { format!("÷{}", self.base) }
    }

    /// The step, after its place in the order: shifts come before divisions.
    pub fn by_step(&self) -> ((bool, u64), String) {
        ((self.shift == 0, self.base), self.step())
    }
}

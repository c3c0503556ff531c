//! The question that the cost model is asked.

use serde::{Deserialize, Serialize};
use shiftlint_recurrence::{Count, Levels, Recurrence, Shape};

/// All that a cost depends on, besides the target.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct CostQuery {
    pub shape: Shape,
    pub width: u32,
    /// The type, such as `size_t`, is narrower on a target with narrower registers.
    pub is_pointer_sized: bool,
    pub levels: Levels,
    pub max_trips: u32,
    pub count: Count,
}

impl CostQuery {
    pub fn new(recurrence: &Recurrence, count: Count) -> Self {
        Self {
            shape: recurrence.shape,
            width: recurrence.input_type.width,
            is_pointer_sized: false,
            levels: recurrence.levels,
            max_trips: recurrence.max_trips(),
            count,
        }
    }
}

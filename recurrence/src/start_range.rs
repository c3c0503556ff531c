//! What the code that dominates a block says of a value.

use crate::ir::{BlockId, Function, ValueId};
use crate::range::Ranges;

/// Ranges that hold the integer `value` whenever `block` runs.
pub fn start_range(function: &Function, value: ValueId, _block: BlockId) -> Ranges {
    Ranges::full(function.values[value].width)
}

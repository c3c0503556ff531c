//! Tells the value that a loop shrinks or grows from those that it merely carries.

use shiftlint_recurrence::ir::{BinaryOp, Function, Op, ValueId};

/// How many instructions may stand between a phi and its step, as in `trunc(zext(x) >> 4)`.
const DISTANCE: u32 = 4;

/// Whether the next value of `phi` is itself, shifted, divided or multiplied.
pub(super) fn is_stepped(function: &Function, phi: ValueId) -> bool {
    use BinaryOp::*;
    let is_step = |id: ValueId| {
        matches!(function.values[id].op, Op::Binary(LShr | AShr | Shl | UDiv | SDiv | Mul, _, operand, _)
            if comes_from(function, operand, phi))
    };
    let next = function.values[phi].op.operands();
    next.into_iter().any(|id| has_source(function, id, DISTANCE - 1, &is_step))
}

pub(super) fn comes_from(function: &Function, value: ValueId, source: ValueId) -> bool {
    has_source(function, value, DISTANCE, &|id| id == source)
}

/// Whether `value`, or one that it is computed from with no phi between, passes the test.
fn has_source(
    function: &Function,
    value: ValueId,
    distance: u32,
    test: &dyn Fn(ValueId) -> bool,
) -> bool {
    let op = &function.values[value].op;
    test(value)
        || (distance > 0
            && !matches!(op, Op::Phi(_))
            && op.operands().into_iter().any(|id| has_source(function, id, distance - 1, test)))
}

//! Finds recurrences in functions that have no markers, such as an optimiser's output.

mod cut;
mod graph;

use shiftlint_recurrence::ir::{BinaryOp, Function, Op, Position, ValueId};
use shiftlint_recurrence::{Recurrence, match_recurrence};

use graph::{Graph, Loop};

/// How many instructions may stand between a phi and its step, as in `trunc(zext(x) >> 4)`.
const STEP_DISTANCE: u32 = 4;

pub struct Found {
    pub recurrence: Recurrence,
    pub position: Option<Position>,
}

/// Gives each innermost loop markers, and keeps those that the matcher accepts.
pub fn recurrences(function: &Function) -> Vec<Found> {
    let graph = Graph::new(function);
    let examine = |found: Loop| {
        let recurrence = match_recurrence(&cut::with_markers(&graph, &found)?).ok()?;
        let mut blocks = found.latches.iter().chain(&found.blocks);
        let position = blocks.find_map(|&block| function.blocks[block].position.clone());
        Some(Found { recurrence, position })
    };
    let loops = graph.innermost_loops().into_iter();
    loops.filter(|found| may_count(&graph, found)).filter_map(examine).collect()
}

/// The cheap test: no side effect, and a carried value that is stepped or is a shift amount.
fn may_count(graph: &Graph, found: &Loop) -> bool {
    let function = graph.function;
    let carried: Vec<ValueId> = graph.phis(found.header).map(|phi| phi.0).collect();
    let shifts_by_carried = |id: ValueId| match function.values[id].op {
        Op::Binary(BinaryOp::LShr | BinaryOp::AShr | BinaryOp::Shl, _, _, amount) => {
            carried.iter().any(|&phi| comes_from(function, amount, phi, STEP_DISTANCE))
        }
        _ => false,
    };
    found.blocks.iter().all(|&block| graph.is_pure(block))
        && (carried.iter().any(|&phi| is_stepped(function, phi))
            || graph.instructions(&found.blocks).any(shifts_by_carried))
}

/// Whether the next value of `phi` is itself, shifted, divided or multiplied.
fn is_stepped(function: &Function, phi: ValueId) -> bool {
    let is_step = |id: ValueId| {
        step_operand(function, id)
            .is_some_and(|operand| comes_from(function, operand, phi, STEP_DISTANCE))
    };
    reaches(function, phi, STEP_DISTANCE, &is_step)
}

fn step_operand(function: &Function, id: ValueId) -> Option<ValueId> {
    use BinaryOp::*;
    match function.values[id].op {
        Op::Binary(LShr | AShr | Shl | UDiv | SDiv | Mul, _, operand, _) => Some(operand),
        _ => None,
    }
}

fn comes_from(function: &Function, value: ValueId, source: ValueId, distance: u32) -> bool {
    let op = &function.values[value].op;
    value == source
        || (distance > 0
            && !matches!(op, Op::Phi(_))
            && op.operands().into_iter().any(|id| comes_from(function, id, source, distance - 1)))
}

/// Whether an operand of `value`, or one of theirs, passes the test.
fn reaches(
    function: &Function,
    value: ValueId,
    distance: u32,
    test: &dyn Fn(ValueId) -> bool,
) -> bool {
    let goes_on = |id: ValueId| {
        !matches!(function.values[id].op, Op::Phi(_)) && reaches(function, id, distance - 1, test)
    };
    distance > 0
        && function.values[value].op.operands().into_iter().any(|id| test(id) || goes_on(id))
}

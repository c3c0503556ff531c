//! Finds recurrences in functions that have no markers, such as an optimiser's output.

mod cut;
mod graph;
mod steps;

use shiftlint_recurrence::ir::{BinaryOp, Function, Op, Position, ValueId};
use shiftlint_recurrence::{Recurrence, match_recurrence};

use graph::{Graph, Loop};
use steps::{comes_from, is_stepped};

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
            carried.iter().any(|&phi| comes_from(function, amount, phi))
        }
        _ => false,
    };
    found.blocks.iter().all(|&block| graph.is_pure(block))
        && (carried.iter().any(|&phi| is_stepped(function, phi))
            || graph.instructions(&found.blocks).any(shifts_by_carried))
}

//! Turns one loop of a function into what the matcher reads from a probe.
//!
//! ```text
//! guards ─→ fork ─→ loop ─→ the rest of the function
//!            └────→ input markers ─→ copy of the loop ─→ output markers, return
//! ```
//!
//! The loop itself stays, because an outer loop's next turn may bear on the start value.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;
use shiftlint_recurrence::ir::{
    BinaryOp, Block, BlockId, Flags, Function, Op, Terminator, ValueId,
};

use super::graph::{Graph, Loop};
use super::steps::{comes_from, is_stepped};

/// A pointer that is only advanced is a counter of this width.
const POINTER_WIDTH: u32 = 64;

/// `None` if the loop's exits do not come together again.
pub(super) fn with_markers(graph: &Graph, found: &Loop) -> Option<Function> {
    let (blocks, join) = up_to_join(graph, found)?;
    let mut cut = Cut {
        graph,
        found,
        function: graph.function.clone(),
        copies: HashMap::new(),
        inputs: Vec::new(),
        blocks,
    };
    let [fork, entry, exit] = std::array::from_fn(|index| cut.function.blocks.len() + index);
    let renamed: HashMap<BlockId, BlockId> = cut.blocks.iter().copied().zip(exit + 1..).collect();
    let (merges, starts) = cut.fork(fork);
    let copied = cut.copy_blocks(&renamed, &starts, entry, (join, exit));
    let outputs = cut.outputs(&renamed, join);
    let added = [
        (merges, Terminator::Other(vec![found.header, entry])),
        (cut.inputs, Terminator::Jump(renamed[&found.header])),
        (outputs, Terminator::Return(None)),
    ];
    let block = |(instructions, terminator)| Block { instructions, terminator, position: None };
    cut.function.blocks.extend(added.into_iter().chain(copied).map(block));
    Some(cut.function)
}

/// The loop with the blocks in which its exits finish their counts, and the block where they meet.
fn up_to_join(graph: &Graph, found: &Loop) -> Option<(Vec<BlockId>, BlockId)> {
    let terminator = |block: BlockId| &graph.function.blocks[block].terminator;
    let mut blocks = found.blocks.clone();
    loop {
        let targets = blocks.iter().flat_map(|&block| graph.function.successors(block));
        let mut exits = targets.filter(|target| !blocks.contains(target)).unique().collect_vec();
        if exits.len() > 1 {
            // These are failed overflow checks, which the matcher knows.
            exits.retain(|&exit| *terminator(exit) != Terminator::Trap);
        }
        if let [join] = exits[..] {
            return Some((blocks, join));
        }
        let is_tail = |&exit: &BlockId| {
            matches!(terminator(exit), Terminator::Jump(_))
                && graph.is_pure(exit)
                && graph.predecessors[exit].iter().all(|block| blocks.contains(block))
        };
        blocks.push(exits.into_iter().find(is_tail)?);
    }
}

struct Cut<'a> {
    graph: &'a Graph<'a>,
    found: &'a Loop,
    blocks: Vec<BlockId>,
    function: Function,
    /// What stands for a value in the copy.
    copies: HashMap<ValueId, ValueId>,
    /// The markers, by slot.
    inputs: Vec<ValueId>,
}

impl Cut<'_> {
    /// Leads the edges into the loop through `fork`. Gives its phis, and each carried value's start.
    fn fork(&mut self, fork: BlockId) -> (Vec<ValueId>, HashMap<ValueId, ValueId>) {
        let Loop { header, latches, .. } = self.found;
        for &block in self.graph.predecessors[*header].iter().filter(|it| !latches.contains(it)) {
            let target = |target| if target == *header { fork } else { target };
            self.function.blocks[block].terminator.rename(|id| id, target);
        }
        let (mut merges, mut starts) = (Vec::new(), HashMap::new());
        for (phi, incoming) in self.graph.phis(*header) {
            let (mut back, outside): (Vec<_>, Vec<(BlockId, ValueId)>) =
                incoming.iter().partition(|edge| latches.contains(&edge.0));
            let start = outside.iter().map(|edge| edge.1).all_equal_value().unwrap_or_else(|_| {
                let merge = self.function.push(self.function.values[phi].width, Op::Phi(outside));
                merges.push(merge);
                merge
            });
            back.push((fork, start));
            self.function.values[phi].op = Op::Phi(back);
            starts.insert(phi, start);
        }
        (merges, starts)
    }

    fn copy_blocks(
        &mut self,
        renamed: &HashMap<BlockId, BlockId>,
        starts: &HashMap<ValueId, ValueId>,
        entry: BlockId,
        (join, exit): (BlockId, BlockId),
    ) -> Vec<(Vec<ValueId>, Terminator)> {
        let (original, blocks) = (self.graph.function, self.blocks.clone());
        let advances = self.pointer_advances();
        for id in self.graph.instructions(&blocks) {
            let is_pointer = advances.iter().any(|&(phi, next, _)| id == phi || id == next);
            let width = if is_pointer { POINTER_WIDTH } else { original.values[id].width };
            self.copies.insert(id, self.function.push(width, Op::Undefined));
        }
        for id in self.graph.instructions(&blocks) {
            let mut op = original.values[id].op.clone();
            if let Some(&(phi, _, bytes)) = advances.iter().find(|advance| advance.1 == id) {
                op = Op::Binary(BinaryOp::Add, Flags::default(), phi, bytes);
            }
            if let Op::Phi(incoming) = &op {
                let mut edges = self.copy_edges(incoming, renamed);
                edges.extend(starts.get(&id).map(|&start| (entry, self.enter(id, start))));
                op = Op::Phi(edges);
            } else {
                op.rename_operands(|operand| self.copy_of(operand));
            }
            self.function.values[self.copies[&id]].op = op;
        }
        let target = |to| renamed.get(&to).copied().unwrap_or(if to == join { exit } else { to });
        let copy = |block: BlockId| {
            let mut terminator = original.blocks[block].terminator.clone();
            terminator.rename(|condition| self.copy_of(condition), target);
            (self.graph.instructions(&[block]).map(|id| self.copies[&id]).collect(), terminator)
        };
        blocks.into_iter().map(copy).collect()
    }

    fn copy_edges(
        &mut self,
        incoming: &[(BlockId, ValueId)],
        renamed: &HashMap<BlockId, BlockId>,
    ) -> Vec<(BlockId, ValueId)> {
        let copy = |&(block, id): &(_, _)| Some((*renamed.get(&block)?, self.copy_of(id)));
        incoming.iter().filter_map(copy).collect()
    }

    /// Each carried pointer whose next value is a constant offset away: it, that value, the offset.
    fn pointer_advances(&self) -> Vec<(ValueId, ValueId, ValueId)> {
        let values = &self.graph.function.values;
        let advance = |phi: ValueId, next: ValueId| {
            let Op::Opaque { operands, .. } = &values[next].op else { return None };
            let &[base, offset] = &operands[..] else { return None };
            let is_offset = self.function.constant(offset).is_some();
            (base == phi && is_offset && values[phi].width == 0).then_some((phi, next, offset))
        };
        let edges = self.graph.phis(self.found.header).filter_map(|(phi, incoming)| {
            let back = incoming.iter().filter(|edge| self.found.latches.contains(&edge.0));
            advance(phi, back.map(|edge| edge.1).all_equal_value().ok()?)
        });
        edges.collect()
    }

    /// An invariant gets its marker when it is first asked for.
    fn copy_of(&mut self, id: ValueId) -> ValueId {
        if let Some(&copy) = self.copies.get(&id) {
            return copy;
        }
        let marked = self.mark(id, self.is_signed(id));
        self.copies.insert(id, marked);
        marked
    }

    fn enter(&mut self, phi: ValueId, mut start: ValueId) -> ValueId {
        let width = self.function.values[self.copies[&phi]].width;
        if width != self.function.values[start].width {
            start = self.function.push(width, Op::UNKNOWN);
        }
        self.mark(start, self.is_signed(phi))
    }

    fn mark(&mut self, start: ValueId, signed: bool) -> ValueId {
        let value = &self.function.values[start];
        if value.width == 0 || matches!(value.op, Op::Constant(_) | Op::Undefined) {
            return start;
        }
        let marker = Op::Input { slot: self.inputs.len(), signed, start };
        let marker = self.function.push(value.width, marker);
        self.inputs.push(marker);
        marker
    }

    fn is_signed(&self, value: ValueId) -> bool {
        let function = self.graph.function;
        let mut instructions = self.graph.instructions(&self.found.blocks);
        instructions.any(|id| function.values[id].op.reads_as_signed(value))
    }

    /// Marks what later code reads, but for what is left of the stepped value.
    fn outputs(&mut self, renamed: &HashMap<BlockId, BlockId>, join: BlockId) -> Vec<ValueId> {
        let graph = self.graph;
        let (mut instructions, mut results) = (Vec::new(), Vec::new());
        for (_, incoming) in graph.phis(join) {
            let leaving = incoming.iter().filter(|edge| renamed.contains_key(&edge.0));
            if !leaving.clone().any(|edge| self.is_leftover(edge.1)) {
                let edges = self.copy_edges(incoming, renamed);
                let width = self.function.values[edges[0].1].width;
                instructions.push(self.function.push(width, Op::Phi(edges)));
            }
        }
        results.extend(&instructions);
        let read = self.read_later(join);
        let live = graph.instructions(&self.blocks).filter(|id| read.contains(id));
        results.extend(live.filter(|&id| !self.is_leftover(id)).map(|id| self.copies[&id]));
        for (slot, value) in (self.inputs.len()..).zip(results) {
            instructions.push(self.function.push(0, Op::Output { slot, signed: false, value }));
        }
        instructions
    }

    /// What the other blocks read, the phis of `join` and failed checks aside.
    fn read_later(&self, join: BlockId) -> HashSet<ValueId> {
        let function = self.graph.function;
        let mut read = HashSet::new();
        for (id, block) in function.blocks.iter().enumerate() {
            if self.blocks.contains(&id) || (block.terminator == Terminator::Trap && id != join) {
                continue;
            }
            for &instruction in &block.instructions {
                match &function.values[instruction].op {
                    Op::Phi(incoming) => {
                        let others = incoming.iter().filter(|edge| !self.blocks.contains(&edge.0));
                        read.extend(others.map(|edge| edge.1));
                    }
                    op => read.extend(op.operands()),
                }
            }
            read.extend(block.terminator.operand());
        }
        read
    }

    /// Whether `value` is computed from a stepped value and from nothing else that is carried.
    fn is_leftover(&self, value: ValueId) -> bool {
        let function = self.graph.function;
        let carried = self.graph.phis(self.found.header).map(|phi| phi.0);
        let sources = carried.filter(|&phi| comes_from(function, value, phi));
        sources.exactly_one().is_ok_and(|phi| is_stepped(function, phi))
    }
}

//! The control flow of a function, and its innermost natural loops.

use std::collections::BTreeMap;

use shiftlint_recurrence::ir::{BlockId, Function, Op, Terminator, ValueId};

/// A decimal count that is unrolled four times has about six.
const MAX_BLOCKS: usize = 32;

pub(super) struct Graph<'a> {
    pub function: &'a Function,
    pub predecessors: Vec<Vec<BlockId>>,
}

pub(super) struct Loop {
    pub header: BlockId,
    pub latches: Vec<BlockId>,
    /// The header first.
    pub blocks: Vec<BlockId>,
}

impl<'a> Graph<'a> {
    pub fn new(function: &'a Function) -> Self {
        Self { function, predecessors: function.predecessors() }
    }

    pub fn instructions(&self, blocks: &[BlockId]) -> impl Iterator<Item = ValueId> {
        blocks.iter().flat_map(|&block| &self.function.blocks[block].instructions).copied()
    }

    pub fn phis(
        &self,
        block: BlockId,
    ) -> impl Iterator<Item = (ValueId, &'a [(BlockId, ValueId)])> {
        let function = self.function;
        function.blocks[block].instructions.iter().map_while(|&id| match &function.values[id].op {
            Op::Phi(incoming) => Some((id, &incoming[..])),
            _ => None,
        })
    }

    pub fn is_pure(&self, block: BlockId) -> bool {
        let has_effect = |id: ValueId| self.function.values[id].op.has_effect();
        !matches!(self.function.blocks[block].terminator, Terminator::Other(_))
            && !self.instructions(&[block]).any(has_effect)
    }

    pub fn innermost_loops(&self) -> Vec<Loop> {
        let mut latches: BTreeMap<BlockId, Vec<BlockId>> = BTreeMap::new();
        for (latch, header) in self.function.depth_first(0).1 {
            latches.entry(header).or_default().push(latch);
        }
        let body = |(&header, own): (&BlockId, &Vec<BlockId>)| {
            let (mut blocks, mut pending) = (vec![header], own.clone());
            while let Some(block) = pending.pop() {
                if blocks.contains(&block) {
                    continue;
                }
                // The entry is met if the cycle has a second way in.
                if block == 0 || latches.contains_key(&block) || blocks.len() == MAX_BLOCKS {
                    return None;
                }
                blocks.push(block);
                pending.extend(&self.predecessors[block]);
            }
            Some(Loop { header, latches: own.clone(), blocks })
        };
        latches.iter().filter_map(body).collect()
    }
}

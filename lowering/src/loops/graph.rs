//! The control flow of a function, and its innermost natural loops.

use std::collections::BTreeMap;

use itertools::Itertools;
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
        let mut predecessors = vec![Vec::new(); function.blocks.len()];
        for (id, block) in function.blocks.iter().enumerate() {
            for next in block.terminator.successors().into_iter().sorted().dedup() {
                predecessors[next].push(id);
            }
        }
        Self { function, predecessors }
    }

    pub fn successors(&self, block: BlockId) -> Vec<BlockId> {
        self.function.blocks[block].terminator.successors()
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
        let has_effect = |id: ValueId| {
            matches!(self.function.values[id].op, Op::Opaque { has_effect: true, .. })
        };
        !matches!(self.function.blocks[block].terminator, Terminator::Other(_))
            && !self.instructions(&[block]).any(has_effect)
    }

    pub fn innermost_loops(&self) -> Vec<Loop> {
        let latches = self.latches_by_header();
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

    /// The edges that lead back to a block on the path of a depth-first search.
    fn latches_by_header(&self) -> BTreeMap<BlockId, Vec<BlockId>> {
        let mut latches: BTreeMap<BlockId, Vec<BlockId>> = BTreeMap::new();
        let mut is_on_path = vec![None; self.function.blocks.len()];
        is_on_path[0] = Some(true);
        let mut path = vec![(0, self.successors(0))];
        while let Some((block, pending)) = path.last_mut() {
            let Some(next) = pending.pop() else {
                is_on_path[*block] = Some(false);
                path.pop();
                continue;
            };
            match is_on_path[next] {
                Some(true) => latches.entry(next).or_default().push(*block),
                Some(false) => {}
                None => {
                    is_on_path[next] = Some(true);
                    path.push((next, self.successors(next)));
                }
            }
        }
        latches
    }
}

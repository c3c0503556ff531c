//! The code after a probe's input markers, and what is known of those inputs.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::bounds::UNBOUNDED;
use crate::integer::{Int, IntType, Interval};
use crate::ir::{BlockId, Function, Op, Terminator, ValueId};
use crate::range::Ranges;
use crate::recurrence::Rejection;
use crate::start_range::start_range;

/// Slots are bits of a word.
const MAX_SLOTS: usize = 32;

pub(crate) struct Input {
    pub ty: IntType,
    /// The value before the marker.
    pub start: ValueId,
    /// `None` if it is no integer.
    pub ranges: Option<Ranges>,
    pub bounds: Interval,
}

pub(crate) struct Region<'a> {
    pub function: &'a Function,
    pub entry: BlockId,
    /// The index in `entry` of the first marker.
    pub first: usize,
    /// By slot.
    pub inputs: Vec<Input>,
    /// Those that can run from `entry`, but for panics.
    pub blocks: Vec<BlockId>,
    /// From the end of a round to the loop's header.
    pub back_edges: Vec<(BlockId, BlockId)>,
}

impl<'a> Region<'a> {
    /// The markers stand in one block, in the order of their slots.
    pub fn new(function: &'a Function) -> Result<Self, Rejection> {
        let is_marker = |&id: &ValueId| matches!(function.values[id].op, Op::Input { .. });
        let (entry, first) = (function.blocks.iter().enumerate())
            .find_map(|(id, block)| Some((id, block.instructions.iter().position(is_marker)?)))
            .ok_or(Rejection::Unreachable)?;
        let mut inputs = Vec::new();
        for &id in &function.blocks[entry].instructions {
            if let Op::Input { signed, start, slot } = function.values[id].op {
                if slot != inputs.len() || slot >= MAX_SLOTS {
                    return Err(Rejection::SeveralInputs);
                }
                let ty = IntType { width: function.values[id].width, signed };
                let ranges = (ty.width > 0).then(|| start_range(function, start, entry));
                let bounds = ranges.map_or(Some(UNBOUNDED), |ranges| ranges.hull(signed));
                let bounds = bounds.ok_or(Rejection::Unreachable)?;
                inputs.push(Input { ty, start, ranges, bounds });
            }
        }
        let (mut blocks, back_edges) = function.depth_first(entry);
        blocks.retain(|&it| it == entry || function.blocks[it].terminator != Terminator::Trap);
        Ok(Self { function, entry, first, inputs, blocks, back_edges })
    }

    pub fn is_trap(&self, block: BlockId) -> bool {
        self.function.blocks[block].terminator == Terminator::Trap
    }

    pub fn instructions(&self) -> impl Iterator<Item = ValueId> {
        self.blocks.iter().flat_map(|&block| {
            let skipped = if block == self.entry { self.first } else { 0 };
            self.function.blocks[block].instructions[skipped..].iter().copied()
        })
    }

    /// The given values, and those after the markers that they are computed from.
    pub fn values_behind(&self, mut pending: Vec<ValueId>) -> FxHashSet<ValueId> {
        let mut seen = FxHashSet::default();
        while let Some(id) = pending.pop() {
            let op = &self.function.values[id].op;
            if seen.insert(id) && !matches!(op, Op::Input { .. }) {
                pending.extend(op.operands());
            }
        }
        seen
    }

    /// The slots, constants aside, that the given values are computed from.
    pub fn slots_behind(&self, values: Vec<ValueId>) -> Vec<usize> {
        let slot_of = |id: ValueId| match self.function.values[id].op {
            Op::Input { slot, .. } if self.inputs[slot].bounds.single().is_none() => Some(slot),
            _ => None,
        };
        self.values_behind(values).into_iter().filter_map(slot_of).sorted().collect()
    }

    /// The conditions of the branches, overflow checks aside.
    pub fn branch_conditions(&self) -> Vec<ValueId> {
        let condition = |&block: &BlockId| match &self.function.blocks[block].terminator {
            Terminator::Branch(_, then, otherwise)
                if self.is_trap(*then) || self.is_trap(*otherwise) =>
            {
                None
            }
            Terminator::Branch(value, ..) | Terminator::Switch { value, .. } => Some(*value),
            _ => None,
        };
        self.blocks.iter().filter_map(condition).collect()
    }

    /// Whether `slot` starts as a plain function of `source`'s start, like a saved sign.
    pub fn derives_from(&self, slot: usize, source: usize) -> bool {
        let mut pending = vec![self.inputs[slot].start];
        for _ in 0..32 {
            let Some(id) = pending.pop() else { return true };
            match &self.function.values[id].op {
                _ if id == self.inputs[source].start => {}
                op @ (Op::Constant(_)
                | Op::Binary(..)
                | Op::Cast(..)
                | Op::Compare(..)
                | Op::Select(..)) => {
                    pending.extend(op.operands());
                }
                _ => return false,
            }
        }
        false
    }

    /// The values of `primary` that get here. No piece holds both signs.
    pub fn domain(&self, primary: usize) -> Vec<Interval> {
        let input = &self.inputs[primary];
        let halves = [Interval::new(UNBOUNDED.min, -1), Interval::new(Int::ZERO, UNBOUNDED.max)];
        let intervals = input.ranges.iter().flat_map(|ranges| ranges.intervals(input.ty.signed));
        intervals
            .flat_map(|whole| halves.iter().filter_map(move |half| half.intersect(whole)))
            .collect()
    }

    /// The slots that steer a branch and follow from `primary`.
    pub fn derived_slots(&self, primary: usize) -> Vec<usize> {
        let mut slots = self.slots_behind(self.branch_conditions());
        slots.retain(|&slot| slot != primary && self.derives_from(slot, primary));
        slots
    }
}

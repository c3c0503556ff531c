//! Splits a function's blocks until each is one step, a part of a site, or mere computation.

use std::collections::{BTreeMap, HashSet};

use itertools::Itertools;

use super::types::{Annotated, Mismatch, Note, SiteId};
use crate::ir::{BinaryOp, BlockId, Function, Op, Terminator, ValueId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// It computes without effects, and jumps on.
    Pure,
    /// The function's start, one effect, or one terminator that is no jump.
    Step,
    Site(SiteId),
}

pub(super) struct Skeleton<'a> {
    pub function: Function,
    pub notes: &'a [Note],
    /// By block.
    pub kinds: Vec<Kind>,
    /// By block, those that can run just before it.
    pub predecessors: Vec<Vec<BlockId>>,
    /// By value. Constants, arguments and addresses have none.
    pub homes: Vec<Option<BlockId>>,
    /// The blocks of each site that can run, its entry first.
    pub sites: BTreeMap<SiteId, Vec<BlockId>>,
}

/// The blocks from a step or a site to the next, that one left out.
#[derive(Clone, Debug)]
pub(super) struct Path {
    pub blocks: Vec<BlockId>,
    pub target: BlockId,
}

/// Whether it matters that the instruction runs, even if nothing uses its value.
fn is_step(function: &Function, id: ValueId) -> bool {
    use BinaryOp::*;
    let all_ones = || u128::MAX >> (128 - function.values[id].width);
    match function.values[id].op {
        Op::Opaque { has_effect, .. } => has_effect,
        Op::Binary(UDiv | SDiv | URem | SRem, _, _, divisor) => {
            function.constant(divisor).is_none_or(|bits| bits == 0 || bits == all_ones())
        }
        Op::Lookup { .. } | Op::Input { .. } | Op::Output { .. } => true,
        _ => false,
    }
}

/// A block's instructions in runs of one kind. The last run has the terminator.
fn runs(annotated: &Annotated, block: BlockId) -> Vec<(Kind, Vec<ValueId>)> {
    let (function, own) = (&annotated.function, &annotated.function.blocks[block]);
    let kind_of = |id: ValueId| match (&function.values[id].op, annotated.notes[id].site) {
        (Op::Phi(_), _) => Kind::Pure,
        (_, Some(site)) => Kind::Site(site),
        _ if is_step(function, id) => Kind::Step,
        _ => Kind::Pure,
    };
    let last = match (&own.terminator, annotated.terminator_sites[block]) {
        (Terminator::Jump(_), _) => Kind::Pure,
        (Terminator::Return(_), _) | (_, None) => Kind::Step,
        (_, Some(site)) => Kind::Site(site),
    };
    let mut runs = match own.terminator {
        _ if block == 0 => vec![(Kind::Step, Vec::new())],
        // The prover knows a panic by the block that a branch leads to.
        Terminator::Trap => Vec::new(),
        // Edges meet here, so that a site that starts the block has one way in.
        _ => vec![(Kind::Pure, Vec::new())],
    };
    let parts = own.instructions.iter().map(|&id| (kind_of(id), Some(id)));
    for (kind, instruction) in parts.chain([(last, None)]) {
        match runs.last_mut() {
            Some((same, run)) if *same == kind && kind != Kind::Step => run.extend(instruction),
            _ => runs.push((kind, Vec::from_iter(instruction))),
        }
    }
    runs
}

impl<'a> Skeleton<'a> {
    pub fn new(annotated: &'a Annotated) -> Result<Self, Mismatch> {
        let whole = &annotated.function;
        let runs = (0..whole.blocks.len()).map(|block| runs(annotated, block)).collect_vec();
        let mut firsts = vec![0];
        runs.iter().for_each(|own| firsts.push(firsts[firsts.len() - 1] + own.len()));
        let mut function = Function { values: whole.values.clone(), ..Function::default() };
        let mut kinds = Vec::new();
        for (block, own) in runs.into_iter().enumerate() {
            for (kind, instructions) in own {
                let id = function.blocks.len();
                let mut terminator = Terminator::Jump(id + 1);
                if id + 1 == firsts[block + 1] {
                    terminator = whole.blocks[block].terminator.clone();
                    terminator.rename(|value| value, |target| firsts[target]);
                }
                function.push_block(instructions, terminator);
                kinds.push(kind);
            }
        }
        for value in &mut function.values {
            if let Op::Phi(incoming) = &mut value.op {
                incoming.iter_mut().for_each(|edge| edge.0 = firsts[edge.0 + 1] - 1);
            }
        }
        let (predecessors, homes) = (function.predecessors(), function.homes());
        let (notes, sites) = (&annotated.notes[..], BTreeMap::new());
        let mut skeleton = Self { function, notes, kinds, predecessors, homes, sites };
        skeleton.gather_sites()?;
        Ok(skeleton)
    }

    pub fn op(&self, value: ValueId) -> &Op {
        &self.function.values[value].op
    }

    pub fn kind_of(&self, value: ValueId) -> Option<Kind> {
        self.homes[value].map(|home| self.kinds[home])
    }

    pub fn site_instructions(&self, site: SiteId) -> impl Iterator<Item = ValueId> {
        self.sites[&site].iter().flat_map(|&it| &self.function.blocks[it].instructions).copied()
    }

    /// The prover takes a block that ends in a trap for a panic, whatever it calls.
    pub fn running_instructions(&self, site: SiteId) -> impl Iterator<Item = ValueId> {
        let blocks = self.sites[&site].iter().map(|&block| &self.function.blocks[block]);
        blocks
            .filter(|it| it.terminator != Terminator::Trap)
            .flat_map(|it| &it.instructions)
            .copied()
    }

    /// A site also takes the pure blocks between its own, such as the phis of a loop's header.
    fn gather_sites(&mut self) -> Result<(), Mismatch> {
        let marked = self.kinds.iter().enumerate().filter_map(|(block, kind)| match kind {
            Kind::Site(site) if !self.predecessors[block].is_empty() => Some((*site, block)),
            _ => None,
        });
        let marked: BTreeMap<_, _> = marked.into_group_map().into_iter().collect();
        for (site, mut blocks) in marked {
            let later = self.pure_blocks_from(&blocks, |block| self.function.successors(block));
            let earlier = self.pure_blocks_from(&blocks, |block| self.predecessors[block].clone());
            blocks.extend(later.intersection(&earlier).sorted());
            blocks.iter().for_each(|&block| self.kinds[block] = Kind::Site(site));
            let ways_in = blocks.iter().enumerate().flat_map(|(index, &block)| {
                let outside = self.predecessors[block].iter();
                outside.filter(|&&from| self.kinds[from] != Kind::Site(site)).map(move |_| index)
            });
            let entry = ways_in.exactly_one().map_err(|_| Mismatch::SeveralEntries)?;
            blocks.swap(0, entry);
            self.sites.insert(site, blocks);
        }
        Ok(())
    }

    fn pure_blocks_from(
        &self,
        start: &[BlockId],
        neighbours: impl Fn(BlockId) -> Vec<BlockId>,
    ) -> HashSet<BlockId> {
        let (mut found, mut pending) = (HashSet::new(), start.to_vec());
        while let Some(block) = pending.pop() {
            let pure = neighbours(block).into_iter().filter(|&next| self.kinds[next] == Kind::Pure);
            pending.extend(pure.filter(|&next| found.insert(next)));
        }
        found
    }

    /// Follows the edge from `from` to `next` through pure blocks.
    pub fn path(&self, from: BlockId, mut next: BlockId) -> Result<Path, Mismatch> {
        let mut blocks = vec![from];
        while self.kinds[next] == Kind::Pure {
            if blocks.len() > self.kinds.len() {
                return Err(Mismatch::Steps);
            }
            blocks.push(next);
            next = self.function.successors(next)[0];
        }
        Ok(Path { blocks, target: next })
    }

    /// Every way out of a site.
    pub fn exits(&self, site: SiteId) -> Result<Vec<Path>, Mismatch> {
        let edges = self.sites[&site].iter().flat_map(|&block| {
            self.function.successors(block).into_iter().unique().map(move |next| (block, next))
        });
        let leaving = edges.filter(|&(_, next)| self.kinds[next] != Kind::Site(site));
        leaving.map(|(block, next)| self.path(block, next)).collect()
    }
}

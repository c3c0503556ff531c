//! Walks two skeletons in lockstep, and pairs their steps one to one.

use std::collections::HashMap;

use itertools::Itertools;

use super::skeleton::{Kind, Path, Skeleton};
use super::types::{AFTER, BEFORE, Both, Mismatch, SiteId};
use crate::ir::{BlockId, Op, Terminator, ValueId};

/// An index into [`Pairing::ways`].
pub(super) type WayId = usize;

/// How both functions get from one pair of steps to the next. Out of a site, each may have several
/// paths.
pub(super) struct Way {
    /// A step, or the entry of a site.
    pub from: Both<BlockId>,
    pub paths: Both<Vec<Path>>,
}

pub(super) struct SitePair {
    pub site: SiteId,
    pub entry: BlockId,
    pub ways_out: Vec<WayId>,
    /// Exits that only the loop has. The proof must show that it never takes them.
    pub dropped_exits: Vec<Path>,
}

/// A pair of steps goes by its block in the function before the fixes.
#[derive(Default)]
pub(super) struct Pairing {
    /// For each side, the partner of each block.
    pub partners: Both<HashMap<BlockId, BlockId>>,
    pub ways: Vec<Way>,
    pub ways_in: HashMap<BlockId, Vec<WayId>>,
    /// The values that must be equal whenever a step is reached.
    pub operands: Vec<(BlockId, Both<ValueId>)>,
    pub sites: Vec<SitePair>,
}

/// Whether two values apply the same operation, to whatever operands.
pub(super) fn is_same_operation(skeletons: &Both<Skeleton>, values: Both<ValueId>) -> bool {
    let [before, after] = [BEFORE, AFTER].map(|side| {
        let mut value = skeletons[side].function.values[values[side]].clone();
        value.op.rename_operands(|_| 0);
        (value, &skeletons[side].notes[values[side]])
    });
    before.0 == after.0
        && match before.0.op {
            Op::Opaque { .. } => {
                !before.1.identity.is_empty() && before.1.identity == after.1.identity
            }
            Op::Phi(_) => false,
            _ => true,
        }
}

fn is_same_step(skeletons: &Both<Skeleton>, blocks: Both<BlockId>) -> bool {
    let [before, after] = [BEFORE, AFTER].map(|side| {
        let block = &skeletons[side].function.blocks[blocks[side]];
        let mut terminator: Terminator = block.terminator.clone();
        terminator.rename(|_| 0, |_| 0);
        (skeletons[side].kinds[blocks[side]], terminator, block.instructions.first())
    });
    match (before, after) {
        ((Kind::Site(site), ..), (other, ..)) => other == Kind::Site(site),
        ((kind, terminator, Some(&first)), (other, ending, Some(&second))) => {
            (kind, terminator) == (other, ending) && is_same_operation(skeletons, [first, second])
        }
        (before, after) => before == after,
    }
}

impl Pairing {
    pub fn new(skeletons: &Both<Skeleton>) -> Result<Self, Mismatch> {
        let mut pairing = Self::default();
        let mut pending = Vec::new();
        pairing.pair(skeletons, [0, 0], &mut pending)?;
        while let Some(blocks) = pending.pop() {
            match skeletons[BEFORE].kinds[blocks[BEFORE]] {
                Kind::Site(site) => pairing.leave_site(skeletons, site, blocks, &mut pending)?,
                _ => pairing.leave_step(skeletons, blocks, &mut pending)?,
            }
        }
        Ok(pairing)
    }

    fn pair(
        &mut self,
        skeletons: &Both<Skeleton>,
        blocks: Both<BlockId>,
        pending: &mut Vec<Both<BlockId>>,
    ) -> Result<(), Mismatch> {
        if !self.may_pair(skeletons, blocks) {
            return Err(Mismatch::Steps);
        }
        self.partners[AFTER].insert(blocks[AFTER], blocks[BEFORE]);
        if self.partners[BEFORE].insert(blocks[BEFORE], blocks[AFTER]).is_none() {
            pending.push(blocks);
        }
        Ok(())
    }

    fn may_pair(&self, skeletons: &Both<Skeleton>, blocks: Both<BlockId>) -> bool {
        match [BEFORE, AFTER].map(|side| self.partners[side].get(&blocks[side])) {
            [None, None] => is_same_step(skeletons, blocks),
            [partner, _] => partner == Some(&blocks[AFTER]),
        }
    }

    fn add_way(
        &mut self,
        skeletons: &Both<Skeleton>,
        way: Way,
        pending: &mut Vec<Both<BlockId>>,
    ) -> Result<WayId, Mismatch> {
        let targets = way.paths.each_ref().map(|paths| paths[0].target);
        self.pair(skeletons, targets, pending)?;
        self.ways_in.entry(targets[BEFORE]).or_default().push(self.ways.len());
        self.ways.push(way);
        Ok(self.ways.len() - 1)
    }

    fn leave_step(
        &mut self,
        skeletons: &Both<Skeleton>,
        from: Both<BlockId>,
        pending: &mut Vec<Both<BlockId>>,
    ) -> Result<(), Mismatch> {
        let [before, after] = [BEFORE, AFTER].map(|side| {
            let block = &skeletons[side].function.blocks[from[side]];
            let own =
                block.instructions.iter().flat_map(move |&id| skeletons[side].op(id).operands());
            own.chain(block.terminator.operand())
        });
        self.operands.extend(before.zip_eq(after).map(|pair| (from[BEFORE], pair.into())));
        let [before, after] =
            [BEFORE, AFTER].map(|side| skeletons[side].function.successors(from[side]));
        for (first, second) in before.into_iter().zip_eq(after).unique() {
            let paths = [
                vec![skeletons[BEFORE].path(from[BEFORE], first)?],
                vec![skeletons[AFTER].path(from[AFTER], second)?],
            ];
            self.add_way(skeletons, Way { from, paths }, pending)?;
        }
        Ok(())
    }

    /// Which exit goes with which is a guess. The site's proof compares the exits that are taken.
    fn leave_site(
        &mut self,
        skeletons: &Both<Skeleton>,
        site: SiteId,
        from: Both<BlockId>,
        pending: &mut Vec<Both<BlockId>>,
    ) -> Result<(), Mismatch> {
        let by_target = |side: usize| {
            let groups = skeletons[side].exits(site)?.into_iter().into_group_map_by(|it| it.target);
            Ok(groups.into_values().sorted_by_key(|paths| paths[0].target).collect_vec())
        };
        let (mut unpaired, mut ways_out) = (by_target(BEFORE)?, Vec::new());
        for paths in by_target(AFTER)? {
            let fits = |own: &Vec<Path>| self.may_pair(skeletons, [own[0].target, paths[0].target]);
            let own = unpaired.remove(unpaired.iter().position(fits).ok_or(Mismatch::Steps)?);
            ways_out.push(self.add_way(skeletons, Way { from, paths: [own, paths] }, pending)?);
        }
        let (entry, dropped_exits) = (from[BEFORE], unpaired.concat());
        self.sites.push(SitePair { site, entry, ways_out, dropped_exits });
        Ok(())
    }
}

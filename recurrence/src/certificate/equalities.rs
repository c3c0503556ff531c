//! Shows that two values are equal whenever a pair of steps is reached.
//!
//! Values that apply the same operation are equal if their operands are. A phi is followed back
//! along each way into the step. A goal that comes up again is taken as shown, which is induction
//! on the number of steps run: that is how the phis of an outer loop are matched.

use std::collections::HashMap;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::pairing::{Pairing, WayId, is_same_operation};
use super::skeleton::{Kind, Path, Skeleton};
use super::types::{AFTER, BEFORE, Both, Role};
use crate::ir::{BlockId, Op, ValueId};

/// A value, as it is after the block with this index in a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Reading {
    pub value: ValueId,
    pub after: usize,
}

impl Reading {
    /// Looks through the path's phis. `after` is then 0, or the block of the path that computes it.
    pub fn resolve(mut self, skeleton: &Skeleton, path: &Path) -> Self {
        loop {
            let is_home = |&index: &usize| skeleton.homes[self.value] == Some(path.blocks[index]);
            self.after = (1..=self.after).find(is_home).unwrap_or(0);
            let (Op::Phi(incoming), 1..) = (skeleton.op(self.value), self.after) else {
                return self;
            };
            self.after -= 1;
            let edge = incoming.iter().find(|edge| edge.0 == path.blocks[self.after]);
            self.value = edge.expect("a phi has a value for each edge").1;
        }
    }
}

/// For each side, one reading for each path of a way.
pub(super) type Readings = Both<Vec<Reading>>;

#[derive(Clone, PartialEq, Eq, Hash)]
enum Goal {
    AtStep(BlockId, Both<ValueId>),
    OnWay(WayId, Readings),
}

pub(super) struct Equalities<'a> {
    pub skeletons: &'a Both<Skeleton<'a>>,
    pub pairing: &'a Pairing,
    /// What has been left to the proofs of the sites, by the way that leaves each.
    pub outputs: Vec<(WayId, Readings)>,
    shown: FxHashSet<Goal>,
    /// For each side, the partner of each local in memory.
    locals: Both<HashMap<ValueId, ValueId>>,
}

impl<'a> Equalities<'a> {
    pub fn new(skeletons: &'a Both<Skeleton<'a>>, pairing: &'a Pairing) -> Self {
        let (outputs, shown, locals) = Default::default();
        Self { skeletons, pairing, outputs, shown, locals }
    }

    /// Whether the values are equal at `step`, given the outputs. A failure leaves no trace.
    pub fn try_to_show(&mut self, step: BlockId, values: Both<ValueId>) -> bool {
        let known_outputs = self.outputs.len();
        let (mut pending, mut taken) = (vec![Goal::AtStep(step, values)], Vec::new());
        let mut new_locals = Vec::new();
        while let Some(goal) = pending.pop() {
            if !self.shown.insert(goal.clone()) {
                continue;
            }
            let holds = match &goal {
                &Goal::AtStep(step, values) => {
                    self.at_step(step, values, &mut pending, &mut new_locals)
                }
                Goal::OnWay(way, readings) => self.on_way(*way, readings, &mut pending),
            };
            taken.push(goal);
            if !holds {
                taken.iter().for_each(|goal| _ = self.shown.remove(goal));
                for [before, after] in new_locals {
                    self.locals[BEFORE].remove(&before);
                    self.locals[AFTER].remove(&after);
                }
                self.outputs.truncate(known_outputs);
                return false;
            }
        }
        true
    }

    fn at_step(
        &mut self,
        step: BlockId,
        values: Both<ValueId>,
        pending: &mut Vec<Goal>,
        new_locals: &mut Vec<Both<ValueId>>,
    ) -> bool {
        let skeletons = self.skeletons;
        let [width, other] =
            [BEFORE, AFTER].map(|it| skeletons[it].function.values[values[it]].width);
        match [BEFORE, AFTER].map(|side| skeletons[side].kind_of(values[side])) {
            _ if width != other => false,
            [None, None] => {
                is_same_operation(skeletons, values) && self.pair_if_local(values, new_locals)
            }
            [Some(Kind::Step), Some(Kind::Step)] => self.are_paired_results(values),
            [Some(Kind::Pure), Some(Kind::Pure)] if is_same_operation(skeletons, values) => {
                pending.extend(self.operands(values).map(|pair| Goal::AtStep(step, pair)));
                true
            }
            _ => {
                let Some(ways) = self.pairing.ways_in.get(&step) else { return false };
                pending.extend(ways.iter().map(|&way| {
                    let at_end = |side: usize| {
                        let paths = self.pairing.ways[way].paths[side].iter();
                        let value = values[side];
                        paths.map(|path| Reading { value, after: path.blocks.len() - 1 }).collect()
                    };
                    Goal::OnWay(way, [BEFORE, AFTER].map(at_end))
                }));
                true
            }
        }
    }

    fn on_way(&mut self, id: WayId, readings: &Readings, pending: &mut Vec<Goal>) -> bool {
        let (skeletons, way) = (self.skeletons, &self.pairing.ways[id]);
        let resolved: Readings = [BEFORE, AFTER].map(|side| {
            let pairs = readings[side].iter().zip(&way.paths[side]);
            pairs.map(|(reading, path)| reading.resolve(&skeletons[side], path)).collect()
        });
        let source = skeletons[BEFORE].kinds[way.from[BEFORE]];
        let on_all_paths =
            resolved.each_ref().map(|own| own.iter().map(|it| it.value).all_equal_value());
        if let [Ok(before), Ok(after)] = on_all_paths {
            let values = [before, after];
            let kinds = [BEFORE, AFTER].map(|side| skeletons[side].kind_of(values[side]));
            let is_older = [BEFORE, AFTER].into_iter().all(|side| {
                let is_from_source = match source {
                    Kind::Site(_) => kinds[side] == Some(source),
                    _ => skeletons[side].homes[values[side]] == Some(way.from[side]),
                };
                !is_from_source && resolved[side].iter().all(|reading| reading.after == 0)
            });
            if is_older {
                pending.push(Goal::AtStep(way.from[BEFORE], values));
                return true;
            }
            if kinds == [Some(Kind::Step); 2] {
                return self.are_paired_results(values);
            }
            if kinds == [Some(Kind::Pure); 2] && is_same_operation(skeletons, values) {
                pending.extend(self.operands(values).map(|operands| {
                    let read = |side: usize| {
                        let value = operands[side];
                        resolved[side].iter().map(|user| Reading { value, ..*user }).collect()
                    };
                    Goal::OnWay(id, [BEFORE, AFTER].map(read))
                }));
                return true;
            }
        }
        let leaves_site = matches!(source, Kind::Site(_));
        if leaves_site {
            self.outputs.push((id, resolved));
        }
        leaves_site
    }

    fn operands(&self, values: Both<ValueId>) -> impl Iterator<Item = Both<ValueId>> + use<> {
        let [before, after] =
            [BEFORE, AFTER].map(|it| self.skeletons[it].op(values[it]).operands());
        before.into_iter().zip_eq(after).map(Into::into)
    }

    /// Paired steps run on equal operands and equal memory, so they give equal results.
    fn are_paired_results(&self, values: Both<ValueId>) -> bool {
        let [before, after] = [BEFORE, AFTER].map(|side| self.skeletons[side].homes[values[side]]);
        before.and_then(|home| self.pairing.partners[BEFORE].get(&home).copied()) == after
    }

    /// Locals have no names, so any pairing will do that is one to one.
    fn pair_if_local(&mut self, values: Both<ValueId>, new: &mut Vec<Both<ValueId>>) -> bool {
        if self.skeletons[BEFORE].notes[values[BEFORE]].role != Role::Local {
            return true;
        }
        match [BEFORE, AFTER].map(|side| self.locals[side].get(&values[side])) {
            [None, None] => {
                self.locals[BEFORE].insert(values[BEFORE], values[AFTER]);
                self.locals[AFTER].insert(values[AFTER], values[BEFORE]);
                new.push(values);
                true
            }
            [partner, _] => partner == Some(&values[AFTER]),
        }
    }
}

//! Finds what a loop and its fix take in and give out, and has the two proved equal on that.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;

use super::equalities::{Equalities, Reading, Readings};
use super::memory::Memory;
use super::pairing::SitePair;
use super::site_probe::{Compared, Exit, SiteProbe, Slot};
use super::skeleton::{Kind, Path, Skeleton};
use super::types::{AFTER, BEFORE, Both, Mismatch, SiteId, SiteProof};
use crate::ir::{BinaryOp, Flags, Function, Op, ValueId};
use crate::symbolic::Region;
use crate::{Proof, Refutation, prove};

pub(super) struct Interface<'a> {
    pair: &'a SitePair,
    /// For each side, the values from before the site that it uses.
    inputs: Both<Vec<ValueId>>,
    /// For each input of the fix that the loop has too, the loop's.
    shared: HashMap<ValueId, ValueId>,
}

impl<'a> Interface<'a> {
    pub fn new(pair: &'a SitePair) -> Self {
        Self { pair, inputs: Default::default(), shared: HashMap::new() }
    }

    fn exits<'e>(&'e self, equalities: &'e Equalities, side: usize) -> Vec<Exit<'e>> {
        let mut exits = Vec::new();
        for (number, &way) in self.pair.ways_out.iter().enumerate() {
            let outputs = equalities.outputs.iter().filter(|output| output.0 == way);
            let outputs: Vec<&Readings> = outputs.map(|output| &output.1).collect();
            let has_unset = |readings: &Readings, side: usize| {
                readings[side]
                    .iter()
                    .any(|it| *equalities.skeletons[side].op(it.value) == Op::Undefined)
            };
            let may_be_unset = outputs
                .iter()
                .map(|it| has_unset(it, BEFORE) && has_unset(it, AFTER))
                .collect_vec();
            for (index, path) in equalities.pairing.ways[way].paths[side].iter().enumerate() {
                let outputs = outputs.iter().map(|readings| readings[side][index]).collect();
                exits.push(Exit { path, number, outputs, may_be_unset: may_be_unset.clone() });
            }
        }
        let dropped = self.pair.dropped_exits.iter().filter(|_| side == BEFORE);
        let number = self.pair.ways_out.len();
        exits.extend(dropped.map(|path| Exit {
            path,
            number,
            outputs: Vec::new(),
            may_be_unset: Vec::new(),
        }));
        exits
    }

    /// Finds for each input of the fix an equal one of the loop.
    pub fn match_inputs(&mut self, equalities: &mut Equalities) {
        let found = [BEFORE, AFTER].map(|side| {
            inputs(&equalities.skeletons[side], self.pair.site, &self.exits(equalities, side))
        });
        if found == self.inputs {
            return;
        }
        self.inputs = found;
        for &own in &self.inputs[AFTER] {
            if self.shared.contains_key(&own) {
                continue;
            }
            // Two outputs of an earlier site look alike, so each prefers a partner that is still free.
            let is_taken = |other: &&ValueId| self.shared.values().contains(other);
            let mut others = self.inputs[BEFORE].iter().sorted_by_key(is_taken);
            let partner =
                others.find(|&&other| equalities.try_to_show(self.pair.entry, [other, own]));
            self.shared.extend(partner.map(|&other| (own, other)));
        }
    }

    pub fn prove(&self, equalities: &Equalities) -> Result<SiteProof, Mismatch> {
        let (skeletons, site) = (equalities.skeletons, self.pair.site);
        let mut own = self.inputs[AFTER].iter().filter(|id| !self.shared.contains_key(id));
        if !own.all(|&id| is_plain_constant(&skeletons[AFTER], id)) {
            return Err(Mismatch::Operand);
        }
        let memory = Memory::new(skeletons, site, &self.shared)?;
        let slot_of = |side: usize, id: ValueId| match self.shared.get(&id) {
            Some(&own) if side == AFTER => Slot::Value(BEFORE, own),
            _ => Slot::Value(side, id),
        };
        let values = [BEFORE, AFTER].map(|it| self.inputs[it].iter().map(move |&id| (it, id)));
        let values = values.into_iter().flatten().map(|(side, id)| slot_of(side, id)).unique();
        let places = (0..memory.places.len()).map(Slot::Place);
        let slots = [Slot::Spare].into_iter().chain(values).chain(places).collect_vec();
        let proved = |compared: Compared| {
            let probes = [BEFORE, AFTER].map(|side| {
                let probe = SiteProbe { skeletons, side, site, memory: &memory, slots: &slots };
                probe.build(&|id| slot_of(side, id), &self.exits(equalities, side), compared)
            });
            prove_on_some_slot(probes, slots.len())
        };
        let proof = proved(Compared::Results).map_err(Mismatch::Result)?;
        let adds_access = memory.places.iter().any(|place| !place.is_local())
            && proved(Compared::Accesses).is_err();
        Ok(SiteProof { site, proof, adds_access })
    }
}

/// Any other value that only the fix reads might be poison.
fn is_plain_constant(skeleton: &Skeleton, id: ValueId) -> bool {
    match *skeleton.op(id) {
        Op::Constant(_) => true,
        // An argument, or the address of a table.
        Op::Opaque { .. } => skeleton.homes[id].is_none(),
        Op::Cast(_, operand) => is_plain_constant(skeleton, operand),
        Op::Binary(BinaryOp::Add, flags, left, right) if flags == Flags::default() => {
            is_plain_constant(skeleton, left) && is_plain_constant(skeleton, right)
        }
        _ => false,
    }
}

/// In the order of their definitions.
fn inputs(skeleton: &Skeleton, site: SiteId, exits: &[Exit]) -> Vec<ValueId> {
    let blocks = &skeleton.sites[&site];
    let tested = blocks.iter().filter_map(|&id| skeleton.function.blocks[id].terminator.operand());
    let operands = skeleton.running_instructions(site).flat_map(|id| skeleton.op(id).operands());
    let mut used = tested.chain(operands).collect_vec();
    for exit in exits {
        used.extend(read_on_path(skeleton, exit.path, &exit.outputs));
    }
    used.retain(|&id| {
        skeleton.kind_of(id) != Some(Kind::Site(site))
            && !matches!(skeleton.op(id), Op::Constant(_) | Op::Undefined)
    });
    used.into_iter().sorted().dedup().collect()
}

/// The values from before a path that these readings are computed from.
fn read_on_path(skeleton: &Skeleton, path: &Path, readings: &[Reading]) -> Vec<ValueId> {
    let (mut pending, mut seen, mut found) = (readings.to_vec(), HashSet::new(), Vec::new());
    while let Some(reading) = pending.pop() {
        let reading = reading.resolve(skeleton, path);
        if reading.after == 0 {
            found.push(reading.value);
        } else if seen.insert(reading) {
            let operands = skeleton.op(reading.value).operands().into_iter();
            pending.extend(operands.map(|value| Reading { value, ..reading }));
        }
    }
    found
}

/// The prover splits the range of one input. Any choice is sound, and the counted value succeeds.
fn prove_on_some_slot([original, fix]: Both<Function>, count: usize) -> Result<Proof, Refutation> {
    let steering = Region::new(&original).map(|it| it.slots_behind(it.branch_conditions()));
    let mut slots = steering.unwrap_or_default();
    if slots.is_empty() {
        slots.extend(0..count);
    }
    let mut refutation = Refutation::Undecided;
    for slot in slots {
        match prove(&original, &fix, slot, &[]) {
            Ok(proof) => return Ok(proof),
            Err(cause) if refutation == Refutation::Undecided => refutation = cause,
            Err(_) => {}
        }
    }
    Err(refutation)
}

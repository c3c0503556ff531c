//! Writes one side of a site as what the prover reads.
//!
//! ```text
//! the real function ─→ fork ─→ the site ─→ the rest of the real function
//!                       └────→ input markers ─→ copy of the site ─→ output markers, return
//! ```
//!
//! The real function stays, because the start ranges come from it. In the copy, each place in
//! memory is a variable with a phi in every block.

use std::collections::HashMap;

use itertools::Itertools;

use super::equalities::Reading;
use super::memory::Memory;
use super::skeleton::{Kind, Path, Skeleton};
use super::types::{BEFORE, Both, Role, SiteId};
use crate::ir::{BlockId, Function, Op, Terminator, ValueId};
use crate::start_range::start_range;

/// What an input marker stands for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Slot {
    /// A value of this side.
    Value(usize, ValueId),
    /// The content of a place.
    Place(usize),
    /// A bit that nothing reads. Without a marker, the prover would take the site for unreachable.
    Spare,
}

pub(super) struct Exit<'a> {
    pub path: &'a Path,
    /// The same on both sides for exits that lead to paired steps.
    pub number: usize,
    pub outputs: Vec<Reading>,
    /// For each output, whether both sides leave it without a value on some path, as `None` does
    /// with its payload. They must then do so for the same inputs.
    pub may_be_unset: Vec<bool>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Compared {
    /// The exit, its outputs and the contents of the places.
    Results,
    /// Also which places outside the function were touched, and which were written.
    Accesses,
}

pub(super) struct SiteProbe<'a> {
    pub skeletons: &'a Both<Skeleton<'a>>,
    pub side: usize,
    pub site: SiteId,
    pub memory: &'a Memory,
    pub slots: &'a [Slot],
}

/// For each place: its content, whether it was touched, and whether it was written.
type State = Vec<[ValueId; 3]>;

struct Writer<'a> {
    probe: &'a SiteProbe<'a>,
    skeleton: &'a Skeleton<'a>,
    function: Function,
    /// What stands for a value in the copy.
    copies: HashMap<ValueId, ValueId>,
    /// The same for a block, where the one way into the site stands for the markers' block.
    blocks: HashMap<BlockId, BlockId>,
    /// By block of the real function, at its end.
    states: HashMap<BlockId, State>,
}

impl SiteProbe<'_> {
    pub fn build(
        &self,
        slot_of: &dyn Fn(ValueId) -> Slot,
        exits: &[Exit],
        compared: Compared,
    ) -> Function {
        let skeleton = &self.skeletons[self.side];
        let (copies, blocks, states) = Default::default();
        let function = skeleton.function.clone();
        let mut writer = Writer { probe: self, skeleton, function, copies, blocks, states };
        let markers = writer.mark_inputs();
        let slot_index = |id| self.slots.iter().position(|slot| *slot == slot_of(id));
        let outer = (0..skeleton.homes.len())
            .filter(|&id| skeleton.kind_of(id) != Some(Kind::Site(self.site)));
        writer.copies.extend(outer.filter_map(|id| Some((id, markers[slot_index(id)?]))));
        writer.fork(&markers);
        writer.copy_site();
        exits.iter().for_each(|exit| writer.add_exit(exit, compared));
        writer.function
    }

    /// Whether the loop takes the input for signed, itself or through a phi.
    fn is_signed(&self, slot: Slot) -> bool {
        let skeleton = &self.skeletons[BEFORE];
        let holds_it = |&id: &ValueId| match (slot, skeleton.op(id)) {
            (Slot::Value(BEFORE, value), Op::Phi(edges)) => edges.iter().any(|it| it.1 == value),
            (Slot::Place(place), _) => self.memory.accesses[BEFORE].get(&id) == Some(&place),
            _ => false,
        };
        let mut holders = skeleton.site_instructions(self.site).filter(holds_it).collect_vec();
        if let Slot::Value(BEFORE, value) = slot {
            holders.push(value);
        }
        skeleton.site_instructions(self.site).cartesian_product(holders).any(|(user, value)| {
            match *skeleton.op(user) {
                Op::Binary(_, flags, left, _) if flags.no_signed_wrap => left == value,
                ref op => op.reads_as_signed(value),
            }
        })
    }
}

impl Writer<'_> {
    fn constant(&mut self, width: u32, bits: u128) -> ValueId {
        self.function.push(width, Op::Constant(bits))
    }

    fn copy_of(&self, id: ValueId) -> ValueId {
        self.copies.get(&id).copied().unwrap_or(id)
    }

    /// The prover takes the start ranges from the loop's side, so a constant of the fix goes there.
    fn mark_inputs(&mut self) -> Vec<ValueId> {
        let probe = self.probe;
        let mark = |(slot, &input): (usize, &Slot)| {
            let (width, known) = match input {
                Slot::Spare => (1, None),
                Slot::Place(place) => (probe.memory.places[place].width, None),
                Slot::Value(side, id) => {
                    let owner = &probe.skeletons[side];
                    let (width, entry) =
                        (owner.function.values[id].width, owner.sites[&probe.site][0]);
                    let known = match (probe.side, side) {
                        (BEFORE, BEFORE) => Some(id),
                        (BEFORE, _) if width > 0 => (start_range(&owner.function, id, entry)
                            .single())
                        .map(|bits| self.constant(width, bits)),
                        _ => None,
                    };
                    (width, known)
                }
            };
            let start = known.unwrap_or_else(|| self.function.push(width, Op::UNKNOWN));
            self.function.push(width, Op::Input { slot, signed: probe.is_signed(input), start })
        };
        probe.slots.iter().enumerate().map(mark).collect()
    }

    fn fork(&mut self, markers: &[ValueId]) {
        let (skeleton, site) = (self.skeleton, self.probe.site);
        for &block in &skeleton.sites[&site] {
            self.blocks.insert(block, self.function.push_block(Vec::new(), Terminator::Trap));
        }
        let entry = skeleton.sites[&site][0];
        let is_outside = |&&block: &&BlockId| skeleton.kinds[block] != Kind::Site(site);
        let outside =
            *skeleton.predecessors[entry].iter().find(is_outside).expect("it has a way in");
        let marked =
            self.function.push_block(markers.to_vec(), Terminator::Jump(self.blocks[&entry]));
        let fork = self.function.push_block(Vec::new(), Terminator::Other(vec![entry, marked]));
        let target = |to| if to == entry { fork } else { to };
        self.function.blocks[outside].terminator.rename(|id| id, target);
        for &id in &skeleton.function.blocks[entry].instructions {
            if let Op::Phi(edges) = &mut self.function.values[id].op {
                edges.iter_mut().filter(|edge| edge.0 == outside).for_each(|edge| edge.0 = fork);
            }
        }
        let no = self.constant(1, 0);
        let contents = &markers[markers.len() - self.probe.memory.places.len()..];
        self.states.insert(outside, contents.iter().map(|&content| [content, no, no]).collect());
        self.blocks.insert(outside, marked);
    }

    fn copy_site(&mut self) {
        let (skeleton, site) = (self.skeleton, self.probe.site);
        for id in skeleton.site_instructions(site) {
            let width = skeleton.function.values[id].width;
            self.copies.insert(id, self.function.push(width, Op::Undefined));
        }
        let own = &skeleton.sites[&site];
        let phis = own.iter().map(|&block| self.copy_block(block)).collect_vec();
        for (&block, phis) in own.iter().zip(phis) {
            for (index, &phi) in phis.as_flattened().iter().enumerate() {
                let edge = |from| (self.blocks[from], self.states[from].as_flattened()[index]);
                let edges = skeleton.predecessors[block].iter().map(edge).collect();
                self.function.values[phi].op = Op::Phi(edges);
            }
        }
    }

    /// Gives the phis of the places, which are still to be filled in.
    fn copy_block(&mut self, block: BlockId) -> State {
        let (skeleton, memory) = (self.skeleton, self.probe.memory);
        let widths = memory.places.iter().map(|place| [place.width, 1, 1]);
        let phis: State =
            widths.map(|all| all.map(|width| self.function.push(width, Op::Undefined))).collect();
        let (mut state, mut instructions) = (phis.clone(), phis.concat());
        let own = &skeleton.function.blocks[block];
        let yes = self.constant(1, 1);
        for &id in &own.instructions {
            let mut op = skeleton.op(id).clone();
            op.rename_operands(|operand| self.copy_of(operand));
            if let Op::Phi(edges) = &mut op {
                edges.retain(|edge| skeleton.predecessors[block].contains(&edge.0));
                edges.iter_mut().for_each(|it| *it = (self.blocks[&it.0], self.copy_of(it.1)));
            }
            if let Some(&place) = memory.accesses[self.probe.side].get(&id) {
                let [content, _, written] = state[place];
                if matches!(skeleton.notes[id].role, Role::Store { .. }) {
                    state[place] = [op.operands()[0], yes, yes];
                    continue;
                }
                state[place] = [content, yes, written];
                op = self.function.copy(content);
            }
            self.function.values[self.copies[&id]].op = op;
            instructions.push(self.copies[&id]);
        }
        let mut terminator = own.terminator.clone();
        let is_inner = |to: BlockId| skeleton.kinds[to] == skeleton.kinds[block];
        terminator
            .rename(|id| self.copy_of(id), |to| if is_inner(to) { self.blocks[&to] } else { to });
        let copy = &mut self.function.blocks[self.blocks[&block]];
        (copy.instructions, copy.terminator) = (instructions, terminator);
        self.states.insert(block, state);
        phis
    }

    fn add_exit(&mut self, exit: &Exit, compared: Compared) {
        let (from, places) = (exit.path.blocks[0], &self.probe.memory.places);
        let state = places.iter().zip(self.states[&from].clone());
        let (mut instructions, mut computed) = (Vec::new(), HashMap::new());
        let mut results = vec![self.constant(32, exit.number as u128)];
        for (place, [content, touched, written]) in state {
            results.extend(place.is_written.then_some(content));
            if compared == Compared::Accesses && !place.is_local() {
                results.extend([touched, written]);
            }
        }
        for (&output, &may_be_unset) in exit.outputs.iter().zip(&exit.may_be_unset) {
            let value = self.read(exit.path, output, &mut computed, &mut instructions);
            let width = self.function.values[value].width;
            let is_unset =
                may_be_unset && width > 0 && *self.skeleton.op(output.value) == Op::Undefined;
            results.extend(may_be_unset.then(|| self.constant(1, is_unset.into())));
            results.push(if is_unset { self.constant(width, 0) } else { value });
        }
        for (slot, value) in (self.probe.slots.len()..).zip(results) {
            instructions.push(self.function.push(0, Op::Output { slot, signed: false, value }));
        }
        let block = self.function.push_block(instructions, Terminator::Return(None));
        let next = exit.path.blocks.get(1).copied().unwrap_or(exit.path.target);
        let copy = &mut self.function.blocks[self.blocks[&from]];
        copy.terminator.rename(|id| id, |to| if to == next { block } else { to });
    }

    /// Copies as much of a path as the reading needs.
    fn read(
        &mut self,
        path: &Path,
        reading: Reading,
        computed: &mut HashMap<Reading, ValueId>,
        instructions: &mut Vec<ValueId>,
    ) -> ValueId {
        let reading = reading.resolve(self.skeleton, path);
        if reading.after == 0 {
            return self.copy_of(reading.value);
        }
        if let Some(&known) = computed.get(&reading) {
            return known;
        }
        let mut copy = self.skeleton.function.values[reading.value].clone();
        copy.op.rename_operands(|value| {
            self.read(path, Reading { value, ..reading }, computed, instructions)
        });
        let id = self.function.push(copy.width, copy.op);
        instructions.push(id);
        computed.insert(reading, id);
        id
    }
}

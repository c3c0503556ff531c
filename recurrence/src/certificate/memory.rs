//! The places in memory that a pair of sites reads and writes, each shown to be a variable of its own.

use std::collections::HashMap;

use itertools::Itertools;

use super::skeleton::{Kind, Skeleton};
use super::types::{AFTER, BEFORE, Both, Mismatch, Role, SiteId};
use crate::ir::{Op, ValueId};

/// How many instructions may compute an address.
const MAX_DEPTH: u32 = 16;

/// A value that stays the same while a site runs, in terms that both sides share.
#[derive(Clone, Debug, PartialEq)]
enum Invariant {
    /// From before the site: its side, or that of the loop if both have it.
    Outer(usize, ValueId),
    /// The content of a place that is never written.
    Content(usize),
    Computed {
        op: Op,
        width: u32,
        identity: String,
        operands: Vec<Invariant>,
    },
}

#[derive(Debug)]
pub(super) struct Place {
    base: Invariant,
    offset: i64,
    bytes: u32,
    pub width: u32,
    role: Role,
    pub is_written: bool,
    is_in_address: bool,
}

impl Place {
    /// No other thread can see it, and it can always be written.
    pub fn is_local(&self) -> bool {
        self.role == Role::Local
    }

    fn is_apart_from(&self, other: &Self) -> bool {
        if self.base == other.base {
            let end = |place: &Self| i128::from(place.offset) + i128::from(place.bytes);
            return end(self) <= i128::from(other.offset) || end(other) <= i128::from(self.offset);
        }
        // A value that one side alone has may stand for any object of the other.
        let is_shared = |place: &Self| matches!(place.base, Invariant::Outer(BEFORE, _));
        is_shared(self)
            && is_shared(other)
            && matches!(
                (self.role, other.role),
                (Role::Local | Role::Global, Role::Local | Role::Global)
                    | (Role::Local, Role::Argument)
                    | (Role::Argument, Role::Local)
            )
    }
}

#[derive(Default)]
pub(super) struct Memory {
    pub places: Vec<Place>,
    /// For each side, the place of each load and store.
    pub accesses: Both<HashMap<ValueId, usize>>,
}

struct Survey<'a> {
    skeletons: &'a Both<Skeleton<'a>>,
    skeleton: &'a Skeleton<'a>,
    side: usize,
    site: SiteId,
    /// For each input of the fix that the loop has too, the loop's.
    shared: &'a HashMap<ValueId, ValueId>,
    memory: &'a mut Memory,
}

impl Memory {
    /// Fails unless the sites' only effects are plain loads and stores of distinct places.
    pub fn new(
        skeletons: &Both<Skeleton>,
        site: SiteId,
        shared: &HashMap<ValueId, ValueId>,
    ) -> Result<Self, Mismatch> {
        let mut memory = Self::default();
        for (side, skeleton) in skeletons.iter().enumerate() {
            let mut survey =
                Survey { skeletons, skeleton, side, site, shared, memory: &mut memory };
            for id in skeleton.running_instructions(site) {
                if skeleton.op(id).has_effect() {
                    survey.access(id, 0)?;
                }
            }
        }
        let conflicts = |(one, other): (&Place, &Place)| {
            (one.is_written || other.is_written) && !one.is_apart_from(other)
        };
        if memory.places.iter().any(|place| place.is_written && place.is_in_address)
            || memory.places.iter().tuple_combinations().any(conflicts)
        {
            return Err(Mismatch::Aliasing);
        }
        Ok(memory)
    }
}

impl Survey<'_> {
    fn access(&mut self, id: ValueId, depth: u32) -> Result<usize, Mismatch> {
        let skeleton = self.skeleton;
        let operands = skeleton.op(id).operands();
        let (bytes, content, mut address) = match (skeleton.notes[id].role, &operands[..]) {
            (Role::Load { bytes }, &[address]) => (bytes, id, address),
            (Role::Store { bytes }, &[value, address]) => (bytes, value, address),
            _ => return Err(Mismatch::SideEffect),
        };
        let mut offset = 0i64;
        while let (Role::Offset(more), true) =
            (skeleton.notes[address].role, self.is_inner(address))
        {
            offset = offset.checked_add(more).ok_or(Mismatch::Aliasing)?;
            address = skeleton.op(address).operands()[0];
        }
        let (base, width) =
            (self.invariant(address, depth)?, skeleton.function.values[content].width);
        let role = match base {
            Invariant::Outer(side, id) => self.skeletons[side].notes[id].role,
            _ => Role::Other,
        };
        let places = &mut self.memory.places;
        let is_same = |place: &Place| {
            (&place.base, place.offset, place.bytes, place.width) == (&base, offset, bytes, width)
        };
        let index = places.iter().position(is_same).unwrap_or_else(|| {
            let (is_written, is_in_address) = (false, false);
            places.push(Place { base, offset, bytes, width, role, is_written, is_in_address });
            places.len() - 1
        });
        places[index].is_written |= content != id;
        self.memory.accesses[self.side].insert(id, index);
        Ok(index)
    }

    fn is_inner(&self, id: ValueId) -> bool {
        self.skeleton.kind_of(id) == Some(Kind::Site(self.site))
    }

    fn invariant(&mut self, id: ValueId, depth: u32) -> Result<Invariant, Mismatch> {
        let (value, note) = (&self.skeleton.function.values[id], &self.skeleton.notes[id]);
        let is_constant = matches!(value.op, Op::Constant(_));
        if !is_constant && !self.is_inner(id) {
            return Ok(match self.shared.get(&id).filter(|_| self.side == AFTER) {
                Some(&own) => Invariant::Outer(BEFORE, own),
                None => Invariant::Outer(self.side, id),
            });
        }
        match value.op {
            _ if depth > MAX_DEPTH => Err(Mismatch::Aliasing),
            Op::Phi(_) => Err(Mismatch::Aliasing),
            Op::Opaque { has_effect: true, .. } => {
                let place = self.access(id, depth + 1)?;
                self.memory.places[place].is_in_address = true;
                Ok(Invariant::Content(place))
            }
            Op::Opaque { .. } if note.identity.is_empty() => Err(Mismatch::Aliasing),
            _ => {
                let operands = value.op.operands().into_iter();
                let operands = operands.map(|id| self.invariant(id, depth + 1)).try_collect()?;
                let mut op = value.op.clone();
                op.rename_operands(|_| 0);
                let (width, identity) = (value.width, note.identity.clone());
                Ok(Invariant::Computed { op, width, identity, operands })
            }
        }
    }
}

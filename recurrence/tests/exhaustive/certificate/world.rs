//! The memory and the callees around a function, and what they see of a run.

use std::hash::{BuildHasher, Hash};

use itertools::iproduct;
use rustc_hash::FxBuildHasher;
use shiftlint_recurrence::Fault;
use shiftlint_recurrence::certificate::{Annotated, Role};
use shiftlint_recurrence::ir::ValueId;

use super::lowering::NARROW;
use crate::interpreter::{Results, run_with};

const GLOBALS: [u128; 2] = [16, 24];
const LOCALS: [u128; 2] = [32, 40];
/// The bytes below the locals, which others can see.
const SHARED: usize = 32;
/// The two pointer arguments and the loaded pointer: apart, the same, overlapping, and at globals.
const LAYOUTS: [[u128; 3]; 4] = [[0, 8, 4], [0, 0, 0], [1, 0, 16], [16, 26, 24]];

#[derive(Clone, Copy, Debug, Hash)]
pub struct Input {
    integers: [u128; 2],
    pointers: [u128; 3],
}

/// Memory starts as a function of the input.
pub fn inputs(width: u32) -> impl Iterator<Item = Input> {
    iproduct!(0..1 << NARROW, LAYOUTS, 0..1 << width)
        .map(|(y, pointers, x)| Input { integers: [x, y], pointers })
}

#[derive(Debug, PartialEq)]
pub struct Behaviour {
    /// For each call, a digest of the callee, its arguments and the memory that it can reach.
    calls: Vec<u64>,
    memory: Vec<u8>,
    results: Results,
}

/// From one call to the next, the shared bytes that were touched and those that were written.
pub struct Accesses(Vec<[u64; 2]>);

impl Accesses {
    pub fn are_among(&self, others: &Self) -> bool {
        let mut masks = self.0.as_flattened().iter().zip(others.0.as_flattened());
        masks.all(|(own, other)| own & !other == 0)
    }
}

pub fn observe(
    annotated: &Annotated,
    input: Input,
    blocks: u32,
) -> Result<(Behaviour, Accesses), Fault> {
    // Locals start alike, as they have no names.
    let memory = std::array::from_fn(|at| if at < SHARED { digest((input, at)) as u8 } else { 5 });
    let (calls, escaped, accesses) = (Vec::new(), Vec::new(), vec![[0; 2]]);
    let mut world = World { annotated, input, memory, calls, escaped, accesses };
    let arguments = [&input.integers, &input.pointers[..2], &GLOBALS, &LOCALS, &[0]].concat();
    let mut outside = |id, operands: &[Option<u128>]| world.evaluate(id, operands);
    let results = run_with(&annotated.function, &arguments, blocks, &mut outside)?;
    let memory = world.memory[..SHARED].to_vec();
    Ok((Behaviour { calls: world.calls, memory, results }, Accesses(world.accesses)))
}

fn digest(value: impl Hash) -> u64 {
    FxBuildHasher.hash_one(value)
}

struct World<'a> {
    annotated: &'a Annotated,
    input: Input,
    memory: [u8; 48],
    calls: Vec<u64>,
    /// The addresses that callees were given, and may have kept.
    escaped: Vec<usize>,
    accesses: Vec<[u64; 2]>,
}

impl World<'_> {
    /// An integer keeps its lowest bit in one byte and the rest in the next.
    fn evaluate(&mut self, id: ValueId, operands: &[Option<u128>]) -> Result<Option<u128>, Fault> {
        let operands: Option<Vec<usize>> =
            operands.iter().map(|it| Some((*it)? as usize)).collect();
        let operands = operands.ok_or(Fault::Undefined)?;
        let (note, width) = (&self.annotated.notes[id], self.annotated.function.values[id].width);
        let bits = match (note.role, &operands[..]) {
            (Role::Offset(bytes), &[base]) => return Ok(Some(base as u128 + bytes as u128)),
            (Role::Load { .. }, _) if width == 0 => return Ok(Some(self.input.pointers[2])),
            (Role::Load { .. }, &[at]) => {
                self.touch(at, false);
                u64::from(self.memory[at] & 1 | self.memory[at + 1] << 1)
            }
            (Role::Store { .. }, &[value, at]) => {
                self.touch(at, true);
                // The spare bits stay, so that to store what was loaded changes nothing.
                let stored = self.annotated.function.values[0].width;
                self.memory[at] = self.memory[at] & !1 | value as u8 & 1;
                self.memory[at + 1] &= u8::MAX << (stored - 1);
                self.memory[at + 1] |= value as u8 >> 1;
                return Ok(None);
            }
            _ => self.call(&note.identity, &operands),
        };
        Ok(Some(u128::from(bits) % (1 << width)))
    }

    fn touch(&mut self, at: usize, is_write: bool) {
        let bytes = if at < SHARED { 0b11 << at } else { 0 };
        let [touched, written] = self.accesses.last_mut().unwrap();
        *touched |= bytes;
        *written |= if is_write { bytes } else { 0 };
    }

    /// A callee reads all that it can reach, and changes some of it.
    fn call(&mut self, callee: &str, operands: &[usize]) -> u64 {
        let (integers, pointer) = operands.split_at(2);
        self.escaped.extend(pointer);
        let address = pointer.first().filter(|&&at| at < SHARED);
        let reached: Vec<&[u8]> = self.escaped.iter().map(|&at| &self.memory[at..at + 4]).collect();
        let seen = digest((callee, integers, address, reached, &self.memory[..SHARED]));
        self.calls.push(seen);
        self.accesses.push([0; 2]);
        for at in self.escaped.iter().chain(&[GLOBALS[0] as usize]) {
            self.memory[at + 1] ^= seen as u8;
        }
        digest(&self.calls)
    }
}

//! Random probes, and small changes to them.

use fastrand::Rng;
use shiftlint_recurrence::ir::{
    BinaryOp, Cast, Flags, Function, Op, Predicate, Terminator, ValueId,
};
use shiftlint_recurrence::{Int, IntType};

use crate::builder::Builder;
use crate::interpreter::cut;

use BinaryOp::*;
const OPERATIONS: [BinaryOp; 13] =
    [Add, Sub, Mul, UDiv, SDiv, URem, SRem, Shl, LShr, AShr, And, Or, Xor];
use Predicate::*;
pub const PREDICATES: [Predicate; 10] = [Eq, Ne, Ult, Ule, Ugt, Uge, Slt, Sle, Sgt, Sge];

pub fn pick<T: Copy>(rng: &mut Rng, items: &[T]) -> T {
    items[rng.usize(..items.len())]
}

/// The primary input's type, and perhaps another's.
pub fn types(rng: &mut Rng) -> Vec<IntType> {
    let mut types = vec![IntType { width: rng.u32(3..=6), signed: rng.bool() }];
    if rng.bool() {
        types.push(IntType { width: rng.u32(2..=4), signed: rng.bool() });
    }
    types
}

/// A probe with one output, in the slot and of the type of its last input.
pub fn program(rng: &mut Rng, types: &[IntType]) -> Function {
    let (builder, pool) = Builder::probe(types);
    let mut writer = Writer { builder, pool, rng };
    for _ in 0..writer.rng.usize(1..=6) {
        let value = if writer.rng.u8(..8) == 0 { writer.repeat() } else { writer.instruction() };
        writer.pool.push(value);
    }
    let slot = types.len() - 1;
    let result = writer.builder.resize(writer.pool[writer.pool.len() - 1], types[slot]);
    writer.builder.finish(&[(slot, result)])
}

struct Writer<'a> {
    builder: Builder,
    /// The values that dominate the current block.
    pool: Vec<ValueId>,
    rng: &'a mut Rng,
}

impl Writer<'_> {
    /// More often the latest, so that little is dead.
    fn value(&mut self) -> ValueId {
        if self.rng.bool() { self.pool[self.pool.len() - 1] } else { pick(self.rng, &self.pool) }
    }

    fn number(&mut self, width: u32) -> i128 {
        let power: i128 = 1 << self.rng.u32(..width);
        let (small, any) = (self.rng.i128(-1..=4), self.rng.i128(..));
        pick(self.rng, &[small, small, power, power.wrapping_sub(1), power.wrapping_neg(), any])
    }

    fn value_of(&mut self, width: u32) -> ValueId {
        let (value, signed) = (self.value(), self.rng.bool());
        self.builder.resize(value, IntType { width, signed })
    }

    fn operand(&mut self, width: u32) -> ValueId {
        if self.rng.u8(..3) == 0 {
            return self.value_of(width);
        }
        let number = self.number(width);
        self.builder.constant(width, number)
    }

    fn condition(&mut self) -> ValueId {
        let left = self.value();
        let right = self.operand(self.builder.width(left));
        self.builder.add(1, Op::Compare(pick(self.rng, &PREDICATES), left, right))
    }

    fn instruction(&mut self) -> ValueId {
        let left = self.value();
        let width = self.builder.width(left);
        let op = match self.rng.u8(..20) {
            0 => return self.condition(),
            1 | 2 => {
                let width = self.rng.u32(1..=9);
                return self.value_of(width);
            }
            3 => {
                let (op, right) = (pick(self.rng, &[Add, Add, Sub, Mul]), self.operand(width));
                return self.builder.checked(op, self.rng.bool(), left, right);
            }
            4 => self.fork(left),
            5 | 6 => Op::Select(self.condition(), left, self.operand(width)),
            7 | 8 => Op::LeadingZeros { operand: left, zero_is_poison: self.rng.bool() },
            9 => {
                let entries = 0..self.rng.usize(1..=8);
                let table = entries.map(|_| cut(self.number(width).into(), width)).collect();
                Op::Lookup { table, index: left }
            }
            _ => {
                let (op, right) = (pick(self.rng, &OPERATIONS), self.operand(width));
                let (left, right) =
                    if self.rng.u8(..6) == 0 { (right, left) } else { (left, right) };
                Op::Binary(op, flags(self.rng, op), left, right)
            }
        };
        self.builder.add(width, op)
    }

    /// A branch or a switch around an instruction. Gives the phi that joins the two ways.
    fn fork(&mut self, bypass: ValueId) -> Op {
        let (arm, join) = (self.builder.new_block(), self.builder.new_block());
        let terminator = if self.rng.bool() {
            Terminator::Branch(self.condition(), arm, join)
        } else {
            let value = self.value();
            let case = cut(self.rng.i8(-2..4).into(), self.builder.width(value));
            Terminator::Switch { value, cases: vec![(case, join)], default: arm }
        };
        let fork = self.builder.block;
        self.builder.leave(terminator, arm);
        let taken = self.instruction_of(self.builder.width(bypass));
        let edges = vec![(fork, bypass), (self.builder.block, taken)];
        self.builder.leave(Terminator::Jump(join), join);
        Op::Phi(edges)
    }

    fn instruction_of(&mut self, width: u32) -> ValueId {
        let value = self.instruction();
        self.builder.resize(value, IntType { width, signed: self.rng.bool() })
    }

    /// A loop that shrinks one value and counts in another.
    fn repeat(&mut self) -> ValueId {
        let starts = [pick(self.rng, &self.pool[..1]), self.value()];
        let rng = &mut *self.rng;
        let (test, bound) = (pick(rng, &[Ne, Ugt, Uge, Sgt, Sge]), rng.i8(0..4));
        let (shrink, amount) =
            pick(rng, &[(LShr, 1), (LShr, 2), (AShr, 1), (UDiv, 3), (SDiv, 2), (Shl, 1), (Sub, 1)]);
        let (count, stride) = (pick(rng, &[Add, Add, Add, Sub, Mul]), rng.i8(-1..3));
        let (promises, check) = (flags(rng, count), (rng.u8(..4) == 0).then(|| rng.bool()));
        let ends = self.builder.repeat(
            &starts,
            rng.bool(),
            |builder, carried| builder.test(test, carried[0], bound),
            |builder, carried| {
                let width = builder.width(carried[1]);
                let stride = builder.constant(width, stride);
                let counted = match check {
                    Some(signed) => builder.checked(count, signed, carried[1], stride),
                    None => builder.add(width, Op::Binary(count, promises, carried[1], stride)),
                };
                vec![builder.by(shrink, carried[0], amount), counted]
            },
        );
        self.pool.push(ends[0]);
        ends[1]
    }
}

fn flags(rng: &mut Rng, op: BinaryOp) -> Flags {
    let mut maybe = |applies: bool| applies && rng.u8(..5) == 0;
    let wraps = matches!(op, Add | Sub | Mul | Shl);
    Flags {
        no_signed_wrap: maybe(wraps),
        no_unsigned_wrap: maybe(wraps),
        exact: maybe(matches!(op, UDiv | SDiv | LShr | AShr)),
    }
}

/// `function` with one value changed a little.
pub fn mutant(rng: &mut Rng, function: &Function) -> Function {
    let mut mutant = function.clone();
    for _ in 0..20 {
        let value = &mut mutant.values[rng.usize(..function.values.len())];
        match &mut value.op {
            Op::Constant(bits) => {
                *bits = cut(Int::from(*bits) + pick(rng, &[-1, 1]), value.width);
            }
            Op::Binary(op, promises, left, right) => {
                match rng.u8(..3) {
                    0 => *op = pick(rng, &OPERATIONS),
                    1 => std::mem::swap(left, right),
                    _ => {}
                }
                *promises = flags(rng, *op);
            }
            Op::Compare(predicate, ..) => *predicate = pick(rng, &PREDICATES),
            Op::Cast(cast @ (Cast::ZeroExtend | Cast::SignExtend), _) => {
                *cast = pick(rng, &[Cast::ZeroExtend, Cast::SignExtend]);
            }
            Op::Select(_, then, otherwise) => std::mem::swap(then, otherwise),
            Op::LeadingZeros { zero_is_poison: flag, .. } | Op::Overflows { signed: flag, .. } => {
                *flag = !*flag;
            }
            Op::Lookup { table, .. } => table[0] ^= 1,
            _ => {}
        }
        if mutant != *function {
            break;
        }
    }
    mutant
}

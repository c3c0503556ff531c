//! Runs IR on one input, by LLVM's rules. It shares no arithmetic with the code under test.

use shiftlint_recurrence::ir::{
    BinaryOp, Cast, Flags, Function, Op, Predicate, Terminator, ValueId,
};
use shiftlint_recurrence::{Fault, Int, RETURNED};

/// For each bit of the first argument: more than any loop here runs, if it ends.
const BLOCKS_PER_BIT: u32 = 64;

/// The bits of each output, by slot.
pub type Results = Vec<(usize, u128)>;

/// Gives the result of an opaque instruction from its operands.
pub type Outside<'a> = dyn FnMut(ValueId, &[Option<u128>]) -> Result<Option<u128>, Fault> + 'a;

/// The first values of `function` are its arguments. Code that is not reached has no outputs.
pub fn run(function: &Function, arguments: &[Int]) -> Result<Results, Fault> {
    let arguments = arguments.iter().zip(&function.values);
    let arguments: Vec<u128> = arguments.map(|(&number, value)| cut(number, value.width)).collect();
    let blocks = BLOCKS_PER_BIT * function.values[0].width;
    run_with(function, &arguments, blocks, &mut |_, _| Ok(None))
}

/// The same on bits, for at most so many `blocks`, and with a meaning for what is opaque.
pub fn run_with(
    function: &Function,
    arguments: &[u128],
    blocks: u32,
    outside: &mut Outside,
) -> Result<Results, Fault> {
    let constants = (0..function.values.len()).map(|id| function.constant(id));
    let mut machine = Machine { function, values: constants.collect(), results: Vec::new() };
    for (id, &argument) in arguments.iter().enumerate() {
        machine.values[id] = Some(argument);
    }
    let (mut from, mut block) = (0, 0);
    for _ in 0..blocks {
        let before = machine.values.clone();
        let current = &function.blocks[block];
        for &id in &current.instructions {
            machine.values[id] = match &function.values[id].op {
                Op::Phi(edges) => before[edges.iter().find(|edge| edge.0 == from).unwrap().1],
                Op::Opaque { operands, .. } => {
                    outside(id, &operands.iter().map(|&it| machine.values[it]).collect::<Vec<_>>())?
                }
                _ => machine.evaluate(id)?,
            };
        }
        from = block;
        block =
            match &current.terminator {
                Terminator::Jump(next) => *next,
                &Terminator::Branch(condition, then, otherwise) => {
                    if machine.defined(condition)? == 1 { then } else { otherwise }
                }
                Terminator::Switch { value, cases, default } => {
                    let value = machine.defined(*value)?;
                    cases.iter().find(|case| case.0 == value).map_or(*default, |case| case.1)
                }
                Terminator::Return(value) => {
                    if let Some(value) = *value {
                        machine.results.push((RETURNED, machine.defined(value)?));
                    }
                    return Ok(machine.results);
                }
                Terminator::Trap if current.instructions.is_empty() => {
                    return Err(Fault::Undefined);
                }
                Terminator::Trap | Terminator::Other(_) => return Err(Fault::Panics),
            };
    }
    Err(Fault::NeverEnds)
}

pub fn cut(value: Int, width: u32) -> u128 {
    value.as_u128() & (u128::MAX >> (128 - width))
}

fn extend(bits: u128, width: u32, signed: bool) -> Int {
    let spare = 128 - width;
    if signed { Int::from((bits << spare).cast_signed() >> spare) } else { Int::from(bits) }
}

struct Machine<'a> {
    function: &'a Function,
    /// `None` is poison.
    values: Vec<Option<u128>>,
    results: Results,
}

impl Machine<'_> {
    fn width(&self, id: ValueId) -> u32 {
        self.function.values[id].width
    }

    fn defined(&self, id: ValueId) -> Result<u128, Fault> {
        self.values[id].ok_or(Fault::Undefined)
    }

    fn read(&self, id: ValueId, signed: bool) -> Option<Int> {
        Some(extend(self.values[id]?, self.width(id), signed))
    }

    fn evaluate(&mut self, id: ValueId) -> Result<Option<u128>, Fault> {
        let width = self.width(id);
        Ok(match self.function.values[id].op {
            Op::Input { start, .. } => self.values[start],
            Op::Output { slot, value, .. } => {
                self.results.push((slot, self.defined(value)?));
                None
            }
            Op::Binary(op, flags, left, right) => {
                self.require_divisible(op, left, right)?;
                self.binary(op, flags, left, right).map(|exact| cut(exact, width))
            }
            Op::Compare(predicate, left, right) => {
                self.compare(predicate, left, right).map(u128::from)
            }
            Op::Cast(cast, operand) => {
                self.read(operand, cast == Cast::SignExtend).map(|value| cut(value, width))
            }
            Op::Select(condition, then, otherwise) => self.values[condition]
                .and_then(|condition| self.values[if condition == 1 { then } else { otherwise }]),
            Op::LeadingZeros { operand, zero_is_poison } => self.values[operand]
                .filter(|&bits| bits != 0 || !zero_is_poison)
                .map(|bits| u128::from(bits.leading_zeros() - (128 - width))),
            Op::Overflows { op, signed, left, right } => {
                self.overflows(op, signed, left, right).map(u128::from)
            }
            Op::Lookup { ref table, index } => {
                let index = self.read(index, true).and_then(|index| usize::try_from(index).ok());
                Some(*index.and_then(|index| table.get(index)).ok_or(Fault::Undefined)?)
            }
            Op::Constant(_) | Op::Undefined | Op::Phi(_) | Op::Opaque { .. } => self.values[id],
            Op::Curve { .. } => unreachable!("no generated program has floating point"),
        })
    }

    fn require_divisible(&self, op: BinaryOp, left: ValueId, right: ValueId) -> Result<(), Fault> {
        use BinaryOp::*;
        let smallest = 1 << (self.width(left) - 1);
        let overflows = self.read(right, true) == Some(Int::MINUS_ONE)
            && self.values[left].is_none_or(|bits| bits == smallest);
        match op {
            UDiv | URem | SDiv | SRem if self.defined(right)? == 0 => Err(Fault::Undefined),
            SDiv | SRem if overflows => Err(Fault::Undefined),
            _ => Ok(()),
        }
    }

    fn exact(&self, op: BinaryOp, signed: bool, left: ValueId, right: ValueId) -> Option<Int> {
        use BinaryOp::*;
        let amount = self.values[right].filter(|&amount| amount < u128::from(self.width(left)));
        let (left, right) = (self.read(left, signed)?, self.read(right, signed)?);
        Some(match op {
            Add => left + right,
            Sub => left - right,
            Mul => left.wrapping_mul(right),
            UDiv | SDiv => left / right,
            URem | SRem => left % right,
            Shl => left << amount? as u32,
            LShr | AShr => left >> amount? as u32,
            And => left & right,
            Or => left | right,
            Xor => left ^ right,
        })
    }

    fn overflows(&self, op: BinaryOp, signed: bool, left: ValueId, right: ValueId) -> Option<bool> {
        let (exact, width) = (self.exact(op, signed, left, right)?, self.width(left));
        Some(extend(cut(exact, width), width, signed) != exact)
    }

    fn binary(&self, op: BinaryOp, flags: Flags, left: ValueId, right: ValueId) -> Option<Int> {
        use BinaryOp::*;
        let signed = matches!(op, SDiv | SRem | AShr);
        let result = self.exact(op, signed, left, right)?;
        let undone = match op {
            LShr | AShr => result << self.values[right]? as u32,
            _ => result.wrapping_mul(self.read(right, signed)?),
        };
        let breaks_promise = (flags.no_signed_wrap && self.overflows(op, true, left, right)?)
            || (flags.no_unsigned_wrap && self.overflows(op, false, left, right)?)
            || (flags.exact && undone != self.read(left, signed)?);
        (!breaks_promise).then_some(result)
    }

    fn compare(&self, predicate: Predicate, left: ValueId, right: ValueId) -> Option<bool> {
        use Predicate::*;
        let signed = matches!(predicate, Slt | Sle | Sgt | Sge);
        let (left, right) = (self.read(left, signed)?, self.read(right, signed)?);
        Some(match predicate {
            Eq => left == right,
            Ne => left != right,
            Ult | Slt => left < right,
            Ule | Sle => left <= right,
            Ugt | Sgt => left > right,
            Uge | Sge => left >= right,
        })
    }
}

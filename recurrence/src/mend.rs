//! Turns the IR of a wrong count into that of the count that was meant. The matcher and the
//! prover then treat that as they treat any other.

use serde::{Deserialize, Serialize};

use crate::curve::Arithmetic;
use crate::integer::{Int, IntType, Interval};
use crate::ir::{BinaryOp, Flags, Function, Op, Predicate, ValueId};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Mend {
    /// Logarithms are taken in this arithmetic.
    Logarithm(Arithmetic),
    /// A ladder steps at `found` and not at `meant`.
    Rung {
        found: Int,
        meant: Int,
        /// The slot of the count, and what is added to it for these inputs.
        slot: usize,
        corrections: Vec<(Interval, Int)>,
    },
    /// The input's own slot is smeared through its whole width.
    Smear,
}

/// Appends instructions to a list that is yet to be put in a block.
struct Writer<'f> {
    function: &'f mut Function,
    instructions: Vec<ValueId>,
}

impl Mend {
    pub fn apply(&self, function: &Function, input: usize) -> Function {
        let mut mended = function.clone();
        match self {
            Self::Logarithm(arithmetic) => {
                for value in &mut mended.values {
                    if let Op::Curve { curve, .. } = &mut value.op {
                        curve.arithmetic = *arithmetic;
                    }
                }
            }
            Self::Rung { slot, corrections, .. } => {
                let is_input = |id: &usize| matches!(function.values[*id].op, Op::Input { slot, .. } if slot == input);
                let Some(marker) = (0..function.values.len()).find(is_input) else { return mended };
                change_outputs(&mut mended, *slot, |writer, count| {
                    corrections.iter().fold(count, |count, it| writer.correct(count, marker, *it))
                });
            }
            Self::Smear => change_outputs(&mut mended, input, |writer, value| writer.smear(value)),
        }
        mended
    }
}

fn change_outputs(
    function: &mut Function,
    changed: usize,
    change: impl Fn(&mut Writer, ValueId) -> ValueId,
) {
    for block in 0..function.blocks.len() {
        let old = std::mem::take(&mut function.blocks[block].instructions);
        let mut writer = Writer { function, instructions: Vec::new() };
        for id in old {
            if let Op::Output { slot, signed, value } = writer.function.values[id].op
                && slot == changed
            {
                let value = change(&mut writer, value);
                writer.function.values[id].op = Op::Output { slot, signed, value };
            }
            writer.instructions.push(id);
        }
        function.blocks[block].instructions = writer.instructions;
    }
}

impl Writer<'_> {
    fn emit(&mut self, width: u32, op: Op) -> ValueId {
        *self.instructions.push_mut(self.function.push(width, op))
    }

    fn type_of(&self, id: ValueId) -> IntType {
        IntType { width: self.function.values[id].width, signed: false }
    }

    /// It has the type of `like`.
    fn constant(&mut self, like: ValueId, value: Int) -> ValueId {
        let ty = self.type_of(like);
        self.function.push(ty.width, Op::Constant(ty.wrap(value).as_u128()))
    }

    fn binary(&mut self, op: BinaryOp, left: ValueId, right: ValueId) -> ValueId {
        self.emit(self.type_of(left).width, Op::Binary(op, Flags::default(), left, right))
    }

    /// `count`, plus `amount` if `input` is among `inputs`.
    fn correct(
        &mut self,
        count: ValueId,
        input: ValueId,
        (inputs, amount): (Interval, Int),
    ) -> ValueId {
        let Some(inputs) = inputs.intersect(self.type_of(input).values()) else { return count };
        let [first, length] =
            [inputs.min, inputs.max - inputs.min].map(|it| self.constant(input, it));
        let offset = self.binary(BinaryOp::Sub, input, first);
        let is_among = self.emit(1, Op::Compare(Predicate::Ule, offset, length));
        let amount = self.constant(count, amount);
        let corrected = self.binary(BinaryOp::Add, count, amount);
        self.emit(self.type_of(count).width, Op::Select(is_among, corrected, count))
    }

    fn smear(&mut self, value: ValueId) -> ValueId {
        (0..self.type_of(value).width.max(1).ilog2()).fold(value, |value, step| {
            let amount = self.constant(value, Int::ONE << step);
            let shifted = self.binary(BinaryOp::LShr, value, amount);
            self.binary(BinaryOp::Or, value, shifted)
        })
    }
}

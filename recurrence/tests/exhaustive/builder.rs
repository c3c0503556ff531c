//! Writes probes in IR.

use shiftlint_recurrence::ir::{
    BinaryOp, Block, BlockId, Cast, Flags, Function, Op, Predicate, Terminator, ValueId,
};
use shiftlint_recurrence::{Int, IntType};

use crate::interpreter::cut;

pub struct Builder {
    pub function: Function,
    pub block: BlockId,
    types: Vec<IntType>,
}

impl Builder {
    /// A function whose first values come from outside it, and have these widths.
    pub fn new(widths: impl IntoIterator<Item = u32>) -> Self {
        let mut builder = Self { function: Function::default(), block: 0, types: Vec::new() };
        builder.new_block();
        for width in widths {
            builder.function.push(width, Op::Opaque { operands: Vec::new(), has_effect: false });
        }
        builder
    }

    /// A probe with an argument for each slot. Also gives the marked inputs.
    pub fn probe(types: &[IntType]) -> (Self, Vec<ValueId>) {
        let mut builder =
            Self { types: types.to_vec(), ..Self::new(types.iter().map(|ty| ty.width)) };
        let mark = |(slot, ty): (usize, &IntType)| {
            builder.add(ty.width, Op::Input { slot, signed: ty.signed, start: slot })
        };
        let inputs = types.iter().enumerate().map(mark).collect();
        (builder, inputs)
    }

    pub fn finish(mut self, outputs: &[(usize, ValueId)]) -> Function {
        for &(slot, value) in outputs {
            let signed = self.types.get(slot).is_some_and(|ty| ty.signed);
            self.add(0, Op::Output { slot, signed, value });
        }
        self.function
    }

    pub fn width(&self, id: ValueId) -> u32 {
        self.function.values[id].width
    }

    pub fn new_block(&mut self) -> BlockId {
        let terminator = Terminator::Return(None);
        self.function.blocks.push(Block { instructions: Vec::new(), terminator, position: None });
        self.function.blocks.len() - 1
    }

    /// Ends the current block and goes on in `next`.
    pub fn leave(&mut self, terminator: Terminator, next: BlockId) {
        self.function.blocks[self.block].terminator = terminator;
        self.block = next;
    }

    pub fn add(&mut self, width: u32, op: Op) -> ValueId {
        let id = self.function.push(width, op);
        self.function.blocks[self.block].instructions.push(id);
        id
    }

    pub fn constant(&mut self, width: u32, value: impl Into<Int>) -> ValueId {
        self.function.push(width, Op::Constant(cut(value.into(), width)))
    }

    pub fn binary(&mut self, op: BinaryOp, left: ValueId, right: ValueId) -> ValueId {
        self.add(self.width(left), Op::Binary(op, Flags::default(), left, right))
    }

    pub fn by(&mut self, op: BinaryOp, left: ValueId, constant: impl Into<Int>) -> ValueId {
        let right = self.constant(self.width(left), constant);
        self.binary(op, left, right)
    }

    pub fn test(&mut self, predicate: Predicate, left: ValueId, bound: impl Into<Int>) -> ValueId {
        let right = self.constant(self.width(left), bound);
        self.add(1, Op::Compare(predicate, left, right))
    }

    pub fn resize(&mut self, value: ValueId, to: IntType) -> ValueId {
        let cast = match self.width(value) {
            from if from == to.width => return value,
            from if from > to.width => Cast::Truncate,
            _ if to.signed => Cast::SignExtend,
            _ => Cast::ZeroExtend,
        };
        self.add(to.width, Op::Cast(cast, value))
    }

    /// An operation that panics on overflow, as in Rust's debug builds.
    pub fn checked(
        &mut self,
        op: BinaryOp,
        signed: bool,
        left: ValueId,
        right: ValueId,
    ) -> ValueId {
        let overflows = self.add(1, Op::Overflows { op, signed, left, right });
        let (panic, next) = (self.new_block(), self.new_block());
        self.leave(Terminator::Branch(overflows, panic, next), panic);
        self.add(0, Op::Opaque { operands: Vec::new(), has_effect: true });
        self.leave(Terminator::Trap, next);
        self.binary(op, left, right)
    }

    /// A loop that carries `starts`. It leaves at the top, or after `step` if it is `bottom_tested`.
    pub fn repeat(
        &mut self,
        starts: &[ValueId],
        bottom_tested: bool,
        goes_on: impl FnOnce(&mut Self, &[ValueId]) -> ValueId,
        step: impl FnOnce(&mut Self, &[ValueId]) -> Vec<ValueId>,
    ) -> Vec<ValueId> {
        let (before, header, exit) = (self.block, self.new_block(), self.new_block());
        self.leave(Terminator::Jump(header), header);
        let phi = |&start: &ValueId| self.add(self.width(start), Op::Undefined);
        let carried: Vec<ValueId> = starts.iter().map(phi).collect();
        let (next, back) = if bottom_tested {
            let next = step(self, &carried);
            let condition = goes_on(self, &next);
            (next, Terminator::Branch(condition, header, exit))
        } else {
            let (condition, body) = (goes_on(self, &carried), self.new_block());
            self.leave(Terminator::Branch(condition, body, exit), body);
            (step(self, &carried), Terminator::Jump(header))
        };
        for (index, &id) in carried.iter().enumerate() {
            let edges = vec![(before, starts[index]), (self.block, next[index])];
            self.function.values[id].op = Op::Phi(edges);
        }
        self.leave(back, exit);
        if bottom_tested { next } else { carried }
    }
}

/// `while (value TEST bound) { value STEP= amount; count += stride; }`, with the value in slot 0 and
/// the count in slot 1.
#[derive(Clone, Copy, Debug)]
pub struct CountingLoop {
    pub types: [IntType; 2],
    pub test: (Predicate, i128),
    pub step: (BinaryOp, i128),
    pub stride: i128,
    pub bottom_tested: bool,
}

impl CountingLoop {
    /// `do { value >>= shift; count++; } while (value != 0);`
    pub fn digits(width: u32, shift: i128) -> Self {
        Self {
            types: [crate::unsigned(width), crate::unsigned(32)],
            test: (Predicate::Ne, 0),
            step: (BinaryOp::LShr, shift),
            stride: 1,
            bottom_tested: true,
        }
    }

    pub fn build(self, outputs: &[usize]) -> Function {
        self.build_with(outputs, |builder, carried| {
            builder.by(BinaryOp::Add, carried[1], self.stride)
        })
    }

    /// The same with another update of the count.
    pub fn build_with(
        self,
        outputs: &[usize],
        count: impl FnOnce(&mut Builder, &[ValueId]) -> ValueId,
    ) -> Function {
        let (mut builder, inputs) = Builder::probe(&self.types);
        let ends = builder.repeat(
            &inputs,
            self.bottom_tested,
            |builder, carried| builder.test(self.test.0, carried[0], self.test.1),
            |builder, carried| {
                vec![builder.by(self.step.0, carried[0], self.step.1), count(builder, carried)]
            },
        );
        builder.finish(&outputs.iter().map(|&slot| (slot, ends[slot])).collect::<Vec<_>>())
    }
}

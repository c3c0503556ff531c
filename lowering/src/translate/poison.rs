//! The flags that the plain IR has no place for, written out as a choice of poison.

use inkwell::llvm_sys::LLVMOpcode::{LLVMICmp, LLVMOr, LLVMTrunc, LLVMZExt};
use shiftlint_recurrence::ir::{BinaryOp, Cast, Flags, Op, Predicate, ValueId};

use super::function::{Fidelity, Translator};
use super::raw::Value;

impl Translator {
    /// `op`, or poison where `nneg`, `disjoint`, `samesign` or a truncation's `nuw` or `nsw` is broken.
    pub fn unless_poison(&mut self, instruction: Value, mut op: Op) -> Op {
        if self.fidelity == Fidelity::Lenient || matches!(op, Op::Opaque { .. }) {
            return op;
        }
        let width = instruction.width();
        for holds in self.flag_conditions(instruction, &op) {
            let (value, poison) = (self.emit(width, op), self.function.push(width, Op::Undefined));
            op = Op::Select(holds, value, poison);
        }
        op
    }

    fn flag_conditions(&mut self, instruction: Value, op: &Op) -> Vec<ValueId> {
        if instruction.opcode() == Some(LLVMTrunc) {
            let Flags { no_signed_wrap, no_unsigned_wrap, .. } = instruction.flags();
            let whole = instruction.operand(0);
            let undoes = [(no_signed_wrap, Cast::SignExtend), (no_unsigned_wrap, Cast::ZeroExtend)];
            let loses_nothing = |(_, undo)| {
                let part = self.emit(instruction.width(), op.clone());
                let restored = self.emit(whole.width(), Op::Cast(undo, part));
                let whole = self.id(whole);
                self.emit(1, Op::Compare(Predicate::Eq, restored, whole))
            };
            return undoes.into_iter().filter(|undo| undo.0).map(loses_nothing).collect();
        }
        if !instruction.has_operand_flag() {
            return Vec::new();
        }
        let (width, first) = (instruction.operand(0).width(), self.id(instruction.operand(0)));
        let mut with_second = |op| {
            let second = self.id(instruction.operand(1));
            self.emit(width, Op::Binary(op, Flags::default(), first, second))
        };
        let (predicate, tested) = match instruction.opcode() {
            Some(LLVMZExt) => (Predicate::Sge, first),
            Some(LLVMOr) => (Predicate::Eq, with_second(BinaryOp::And)),
            Some(LLVMICmp) => (Predicate::Sge, with_second(BinaryOp::Xor)),
            _ => unreachable!("no other instruction has such a flag"),
        };
        let zero = self.emit(width, Op::Constant(0));
        vec![self.emit(1, Op::Compare(predicate, tested, zero))]
    }
}

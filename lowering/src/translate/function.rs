//! One function, instruction by instruction.

use std::collections::HashMap;

use inkwell::llvm_sys::LLVMIntPredicate::*;
use inkwell::llvm_sys::LLVMOpcode::{self, *};
use shiftlint_recurrence::ir::{
    BinaryOp, Block, BlockId, Cast, Function, Op, Predicate, Terminator, ValueId,
};

use super::raw::Value;
use super::shim::UNSET;

/// The longest constant array that a look-up is followed into.
const MAX_TABLE: u32 = 256;

/// How much of LLVM's meaning is kept.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Fidelity {
    /// For finding loops in an optimiser's output, where poison flags would only hinder.
    Lenient,
    /// For probes, which have markers.
    Probe,
    /// For the certificate: every effect stays, with all of its operands.
    Exact,
}

pub(super) struct Translator {
    pub fidelity: Fidelity,
    pub function: Function,
    pub values: HashMap<Value, ValueId>,
    /// Each instruction, with the one of LLVM that it is a part of.
    pub origins: Vec<(ValueId, Value)>,
    blocks: HashMap<Value, BlockId>,
    /// The instructions of the block at hand.
    instructions: Vec<ValueId>,
}

fn binary_op(opcode: LLVMOpcode) -> Option<BinaryOp> {
    Some(match opcode {
        LLVMAdd => BinaryOp::Add,
        LLVMSub => BinaryOp::Sub,
        LLVMMul => BinaryOp::Mul,
        LLVMUDiv => BinaryOp::UDiv,
        LLVMSDiv => BinaryOp::SDiv,
        LLVMURem => BinaryOp::URem,
        LLVMSRem => BinaryOp::SRem,
        LLVMShl => BinaryOp::Shl,
        LLVMLShr => BinaryOp::LShr,
        LLVMAShr => BinaryOp::AShr,
        LLVMAnd => BinaryOp::And,
        LLVMOr => BinaryOp::Or,
        LLVMXor => BinaryOp::Xor,
        _ => return None,
    })
}

impl Translator {
    pub fn run(function: Value, fidelity: Fidelity) -> Self {
        let (values, origins, instructions) = Default::default();
        let mut translator = Self {
            fidelity,
            function: Function { name: function.name(), ..Function::default() },
            values,
            origins,
            blocks: function.blocks().zip(0..).collect(),
            instructions,
        };
        function.blocks().for_each(|block| translator.block(block));
        translator
    }

    fn block(&mut self, block: Value) {
        let mut instructions = block.instructions().peekable();
        while let Some(instruction) = instructions.next() {
            let earlier = self.instructions.len();
            let terminator = instructions.peek().is_none().then(|| self.terminator(instruction));
            if terminator.is_none()
                && let Some(op) = self.op(instruction)
            {
                let op = self.unless_poison(instruction, op);
                self.define(instruction, op);
            }
            self.origins.extend(self.instructions[earlier..].iter().map(|&id| (id, instruction)));
            if let Some(terminator) = terminator {
                let instructions = std::mem::take(&mut self.instructions);
                let position = instruction.position();
                self.function.blocks.push(Block { instructions, terminator, position });
            }
        }
    }

    fn define(&mut self, instruction: Value, op: Op) {
        let id = self.id(instruction);
        self.function.values[id].op = op;
        self.instructions.push(id);
    }

    /// An instruction's op is filled in when its turn comes, because a phi looks ahead.
    pub fn id(&mut self, value: Value) -> ValueId {
        *self.values.entry(value).or_insert_with(|| {
            let op = match value.constant() {
                Some(bits) => Op::Constant(bits),
                None if value.is_undefined() || is_unset(value) => Op::Undefined,
                None => Op::UNKNOWN,
            };
            self.function.push(value.width(), op)
        })
    }

    /// Adds a step of an instruction that takes several.
    pub fn emit(&mut self, width: u32, op: Op) -> ValueId {
        let is_instruction = !matches!(op, Op::Constant(_));
        let id = self.function.push(width, op);
        self.instructions.extend(is_instruction.then_some(id));
        id
    }

    pub fn copy(&mut self, value: Value) -> Op {
        let id = self.id(value);
        self.function.copy(id)
    }

    pub fn opaque(&mut self, instruction: Value, has_effect: bool) -> Op {
        let (operands, has_effect) = match self.fidelity {
            Fidelity::Exact => {
                let is_call = instruction.callee().is_some();
                (instruction.all_operands(), has_effect || is_call || !instruction.is_pure())
            }
            Fidelity::Lenient | Fidelity::Probe => (instruction.operands(), has_effect),
        };
        let operands = operands.into_iter().map(|operand| self.id(operand)).collect();
        Op::Opaque { operands, has_effect }
    }

    /// `None` for an instruction that means nothing at run time.
    fn op(&mut self, instruction: Value) -> Option<Op> {
        let opcode = instruction.opcode()?;
        let is_exact = self.fidelity == Fidelity::Exact;
        if is_exact && (instruction.is_fixed_local() || is_unset(instruction)) {
            return None;
        }
        let operand = |index| instruction.operand(index);
        let is_integer = || instruction.width() > 0 && operand(0).width() > 0;
        if let Some(op) = binary_op(opcode).filter(|_| is_integer()) {
            return Some(Op::Binary(
                op,
                instruction.flags(),
                self.id(operand(0)),
                self.id(operand(1)),
            ));
        }
        Some(match opcode {
            LLVMICmp if is_integer() => self.comparison(instruction),
            LLVMZExt if is_integer() => Op::Cast(Cast::ZeroExtend, self.id(operand(0))),
            LLVMSExt if is_integer() => Op::Cast(Cast::SignExtend, self.id(operand(0))),
            LLVMTrunc if is_integer() => Op::Cast(Cast::Truncate, self.id(operand(0))),
            LLVMFPToSI | LLVMFPToUI => self
                .curve(instruction, opcode == LLVMFPToSI, false)
                .unwrap_or_else(|| self.opaque(instruction, false)),
            LLVMFreeze if !is_exact => self.copy(operand(0)),
            LLVMSelect if operand(0).width() == 1 => {
                Op::Select(self.id(operand(0)), self.id(operand(1)), self.id(operand(2)))
            }
            LLVMPHI => Op::Phi(
                instruction
                    .incoming()
                    .map(|(block, value)| (self.blocks[&block], self.id(value)))
                    .collect(),
            ),
            LLVMCall => return self.call(instruction),
            LLVMInsertValue if is_exact && let Some(fields) = pair_fields(instruction) => {
                Op::Opaque { operands: fields.map(|it| self.id(it)).into(), has_effect: false }
            }
            LLVMExtractValue => {
                self.field(instruction).unwrap_or_else(|| self.opaque(instruction, false))
            }
            LLVMLoad if instruction.is_plain_access() => match instruction.loaded_constant() {
                Some(constant) => self.copy(constant),
                None => self.lookup(instruction).unwrap_or_else(|| self.opaque(instruction, false)),
            },
            LLVMLoad | LLVMStore | LLVMFence | LLVMAtomicCmpXchg | LLVMAtomicRMW | LLVMVAArg => {
                self.opaque(instruction, true)
            }
            _ => self.opaque(instruction, false),
        })
    }

    fn comparison(&mut self, instruction: Value) -> Op {
        let (left, right) = (instruction.operand(0), instruction.operand(1));
        let predicate = match instruction.predicate() {
            // This is how rustc checks an unsigned addition.
            LLVMIntULT if left.opcode() == Some(LLVMAdd) && left.operands().contains(&right) => {
                let (left, right) = (self.id(left.operand(0)), self.id(left.operand(1)));
                return Op::Overflows { op: BinaryOp::Add, signed: false, left, right };
            }
            LLVMIntEQ => Predicate::Eq,
            LLVMIntNE => Predicate::Ne,
            LLVMIntUGT => Predicate::Ugt,
            LLVMIntUGE => Predicate::Uge,
            LLVMIntULT => Predicate::Ult,
            LLVMIntULE => Predicate::Ule,
            LLVMIntSGT => Predicate::Sgt,
            LLVMIntSGE => Predicate::Sge,
            LLVMIntSLT => Predicate::Slt,
            LLVMIntSLE => Predicate::Sle,
        };
        Op::Compare(predicate, self.id(left), self.id(right))
    }

    /// A field of a pair that was just built, such as an `Option` or a checked sum.
    fn field(&mut self, extract: Value) -> Option<Op> {
        let (field, mut pair) = (extract.field()?, extract.operand(0));
        while pair.opcode() == Some(LLVMInsertValue) {
            if pair.field()? == field {
                return Some(self.copy(pair.operand(1)));
            }
            pair = pair.operand(0);
        }
        match pair.element(field) {
            Some(element) => Some(self.copy(element)),
            None => self.checked_field(pair, field),
        }
    }

    fn lookup(&mut self, load: Value) -> Option<Op> {
        let address =
            Some(load.operand(0)).filter(|address| address.opcode() == Some(LLVMGetElementPtr))?;
        // rustc writes a table as bytes.
        if let [_, index] = address.operands()[..] {
            let table: Vec<_> =
                (0..MAX_TABLE).map_while(|at| load.loaded_entry(at)?.constant()).collect();
            return (!table.is_empty()).then(|| Op::Lookup { table, index: self.id(index) });
        }
        let [array, zero, index] = address.operands()[..] else { return None };
        let contents = constant_array(array).filter(|contents| address.indexes(*contents))?;
        let elements = (0..MAX_TABLE).map_while(|index| contents.element(index));
        let table =
            elements.map(|element| element.constant().filter(|_| element.width() == load.width()));
        let table = table.collect::<Option<_>>().filter(|_| zero.constant() == Some(0))?;
        Some(Op::Lookup { table, index: self.id(index) })
    }

    fn terminator(&mut self, instruction: Value) -> Terminator {
        let targets: Vec<BlockId> =
            instruction.successors().iter().map(|block| self.blocks[block]).collect();
        match (instruction.opcode(), &targets[..]) {
            (Some(LLVMRet), _) => {
                Terminator::Return(instruction.operands().first().map(|value| self.id(*value)))
            }
            (Some(LLVMUnreachable), _) => Terminator::Trap,
            (Some(LLVMBr), &[target]) => Terminator::Jump(target),
            (Some(LLVMBr), &[then, otherwise]) => {
                Terminator::Branch(self.id(instruction.operand(0)), then, otherwise)
            }
            (Some(LLVMSwitch), &[default, ..]) if instruction.operand(0).width() > 0 => {
                let case = |index| Some((instruction.case(index).constant()?, targets[index]));
                let cases = (1..targets.len()).filter_map(case).collect();
                Terminator::Switch { value: self.id(instruction.operand(0)), cases, default }
            }
            _ => {
                // The arguments of an `invoke` may be the only readers of a count.
                let reads = self.opaque(instruction, true);
                self.define(instruction, reads);
                Terminator::Other(targets)
            }
        }
    }
}

/// Both fields, if the instruction completes a pair. rustc puts a first field that is a constant,
/// such as the tag of `Some`, straight into the pair that it starts from, or else inserts it.
fn pair_fields(insert: Value) -> Option<[Value; 2]> {
    let start = Some(insert.operand(0)).filter(|_| insert.field() == Some(1))?;
    let (root, first) = match start.opcode() {
        Some(LLVMInsertValue) if start.field() == Some(0) => (start.operand(0), start.operand(1)),
        _ => (start, start.element(0)?),
    };
    (root.element(1).is_some() && root.element(2).is_none()).then_some([first, insert.operand(1)])
}

fn is_unset(value: Value) -> bool {
    value.callee().is_some_and(|callee| callee.starts_with(UNSET))
}

/// The contents of a constant global, or of a local that is filled from one and then only read.
pub(super) fn constant_array(array: Value) -> Option<Value> {
    if array.opcode() != Some(LLVMAlloca) {
        return array.initializer();
    }
    let reads = |user: &Value| {
        user.opcode() == Some(LLVMGetElementPtr)
            && user.users().all(|user| user.opcode() == Some(LLVMLoad))
    };
    let [copy] = array.users().filter(|user| !reads(user)).collect::<Vec<_>>()[..] else {
        return None;
    };
    copy.callee()?.starts_with("llvm.memcpy").then(|| copy.operand(1).initializer())?
}

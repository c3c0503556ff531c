//! The integer part of LLVM IR as plain data, so that analyses need no LLVM.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::curve::Curve;

pub type ValueId = usize;
pub type BlockId = usize;

/// A function in SSA form. Block 0 is its entry.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Function {
    pub name: String,
    pub values: Vec<Value>,
    pub blocks: Vec<Block>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Block {
    /// In execution order, phis first. Constants and arguments are in no block.
    pub instructions: Vec<ValueId>,
    pub terminator: Terminator,
    /// Where the terminator is in the source, if there is debug information.
    pub position: Option<Position>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Position {
    pub file: String,
    pub line: u32,
    pub column: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Value {
    /// 1 to 128 for an integer, 0 for anything else.
    pub width: u32,
    pub op: Op,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Op {
    /// The bits, zero-extended.
    Constant(u128),
    /// `undef` or `poison`.
    Undefined,
    Binary(BinaryOp, Flags, ValueId, ValueId),
    Compare(Predicate, ValueId, ValueId),
    Cast(Cast, ValueId),
    /// The condition, then the values if it is true and if it is false.
    Select(ValueId, ValueId, ValueId),
    Phi(Vec<(BlockId, ValueId)>),
    LeadingZeros {
        operand: ValueId,
        zero_is_poison: bool,
    },
    /// Whether `Add`, `Sub` or `Mul` leaves the signed or unsigned range.
    Overflows {
        op: BinaryOp,
        signed: bool,
        left: ValueId,
        right: ValueId,
    },
    /// A load from a constant array.
    Lookup {
        table: Vec<u128>,
        index: ValueId,
    },
    /// A passage through floating point. Only probes have these.
    Curve {
        curve: Curve,
        operand: ValueId,
    },
    /// A probe's variable as it enters the code under test: `start`, hidden from the optimiser.
    Input {
        slot: usize,
        signed: bool,
        start: ValueId,
    },
    /// A probe's variable as it leaves the code under test.
    Output {
        slot: usize,
        signed: bool,
        value: ValueId,
    },
    /// An argument, or an instruction that is not modelled.
    Opaque {
        operands: Vec<ValueId>,
        has_effect: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    UDiv,
    SDiv,
    URem,
    SRem,
    Shl,
    LShr,
    AShr,
    And,
    Or,
    Xor,
}

/// LLVM's poison-generating flags: `nsw`, `nuw` and `exact`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Flags {
    pub no_signed_wrap: bool,
    pub no_unsigned_wrap: bool,
    pub exact: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Predicate {
    Eq,
    Ne,
    Ult,
    Ule,
    Ugt,
    Uge,
    Slt,
    Sle,
    Sgt,
    Sge,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Cast {
    ZeroExtend,
    SignExtend,
    Truncate,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Terminator {
    Jump(BlockId),
    /// The condition, then the targets if it is true and if it is false.
    Branch(ValueId, BlockId, BlockId),
    Switch {
        value: ValueId,
        cases: Vec<(u128, BlockId)>,
        default: BlockId,
    },
    Return(Option<ValueId>),
    /// `unreachable`: the end of a panic or a trap.
    Trap,
    /// `invoke` and its like.
    Other(Vec<BlockId>),
}

impl Function {
    pub fn constant(&self, value: ValueId) -> Option<u128> {
        match self.values[value].op {
            Op::Constant(bits) => Some(bits),
            _ => None,
        }
    }

    /// Adds a block that nothing leads to yet.
    pub fn push_block(&mut self, instructions: Vec<ValueId>, terminator: Terminator) -> BlockId {
        self.blocks.push(Block { instructions, terminator, position: None });
        self.blocks.len() - 1
    }

    /// Adds a value that is in no block yet.
    pub fn push(&mut self, width: u32, op: Op) -> ValueId {
        self.values.push(Value { width, op });
        self.values.len() - 1
    }

    /// An operation that gives `value` unchanged.
    pub fn copy(&mut self, value: ValueId) -> Op {
        match self.values[value].width {
            0 => Op::Opaque { operands: vec![value], has_effect: false },
            width => Op::Binary(
                BinaryOp::Add,
                Flags::default(),
                value,
                self.push(width, Op::Constant(0)),
            ),
        }
    }

    pub fn successors(&self, block: BlockId) -> Vec<BlockId> {
        self.blocks[block].terminator.successors()
    }

    /// By block. Blocks that can never run are nobody's predecessors.
    pub fn predecessors(&self) -> Vec<Vec<BlockId>> {
        let mut predecessors = vec![Vec::new(); self.blocks.len()];
        let mut pending = vec![0];
        while let Some(block) = pending.pop() {
            for next in self.successors(block).into_iter().unique() {
                pending.extend(predecessors[next].is_empty().then_some(next));
                predecessors[next].push(block);
            }
        }
        predecessors
    }

    /// By value, the block that computes it.
    pub fn homes(&self) -> Vec<Option<BlockId>> {
        let mut homes = vec![None; self.values.len()];
        for (id, block) in self.blocks.iter().enumerate() {
            block.instructions.iter().for_each(|&value| homes[value] = Some(id));
        }
        homes
    }

    /// The blocks that `entry` leads to in depth-first order, and the back edges among them.
    pub fn depth_first(&self, entry: BlockId) -> (Vec<BlockId>, Vec<(BlockId, BlockId)>) {
        let (mut blocks, mut back_edges) = (vec![entry], Vec::new());
        let mut is_on_path = vec![None; self.blocks.len()];
        is_on_path[entry] = Some(true);
        let mut path = vec![(entry, self.successors(entry))];
        while let Some((block, pending)) = path.last_mut() {
            match pending.pop().map(|next| (next, is_on_path[next])) {
                Some((next, None)) => {
                    is_on_path[next] = Some(true);
                    blocks.push(next);
                    path.push((next, self.successors(next)));
                }
                Some((header, Some(true))) => back_edges.push((*block, header)),
                Some(_) => {}
                None => {
                    is_on_path[*block] = Some(false);
                    path.pop();
                }
            }
        }
        (blocks, back_edges)
    }
}

impl Predicate {
    /// The test that holds exactly when this one fails.
    pub fn inverse(self) -> Self {
        use Predicate::*;
        self.partner(&[(Eq, Ne), (Ult, Uge), (Ule, Ugt), (Slt, Sge), (Sle, Sgt)])
    }

    /// The same test with its operands exchanged.
    pub fn swapped(self) -> Self {
        use Predicate::*;
        self.partner(&[(Ult, Ugt), (Ule, Uge), (Slt, Sgt), (Sle, Sge)])
    }

    fn partner(self, pairs: &[(Self, Self)]) -> Self {
        let mut both_ways = pairs.iter().flat_map(|&(one, other)| [(one, other), (other, one)]);
        both_ways.find(|pair| pair.0 == self).map_or(self, |pair| pair.1)
    }
}

impl Op {
    /// A value of which nothing is known, such as an argument.
    pub const UNKNOWN: Self = Self::Opaque { operands: Vec::new(), has_effect: false };

    pub fn has_effect(&self) -> bool {
        matches!(self, Self::Opaque { has_effect: true, .. })
    }

    pub fn operands(&self) -> Vec<ValueId> {
        match self {
            Self::Constant(_) | Self::Undefined => Vec::new(),
            Self::Binary(_, _, left, right)
            | Self::Compare(_, left, right)
            | Self::Overflows { left, right, .. } => vec![*left, *right],
            Self::Cast(_, operand)
            | Self::LeadingZeros { operand, .. }
            | Self::Lookup { index: operand, .. }
            | Self::Input { start: operand, .. }
            | Self::Curve { operand, .. }
            | Self::Output { value: operand, .. } => vec![*operand],
            Self::Select(condition, then, otherwise) => vec![*condition, *then, *otherwise],
            Self::Phi(incoming) => incoming.iter().map(|&(_, value)| value).collect(),
            Self::Opaque { operands, .. } => operands.clone(),
        }
    }

    /// Leaves a phi alone, whose operands go with its edges.
    pub fn rename_operands(&mut self, mut rename: impl FnMut(ValueId) -> ValueId) {
        let operands: Vec<&mut ValueId> = match self {
            Self::Constant(_) | Self::Undefined | Self::Phi(_) => Vec::new(),
            Self::Binary(_, _, left, right)
            | Self::Compare(_, left, right)
            | Self::Overflows { left, right, .. } => vec![left, right],
            Self::Cast(_, operand)
            | Self::LeadingZeros { operand, .. }
            | Self::Lookup { index: operand, .. }
            | Self::Input { start: operand, .. }
            | Self::Curve { operand, .. }
            | Self::Output { value: operand, .. } => vec![operand],
            Self::Select(condition, then, otherwise) => vec![condition, then, otherwise],
            Self::Opaque { operands, .. } => operands.iter_mut().collect(),
        };
        operands.into_iter().for_each(|operand| *operand = rename(*operand));
    }

    /// IR's integers have no sign, but what is done with them has.
    pub fn reads_as_signed(&self, value: ValueId) -> bool {
        use Predicate::*;
        match *self {
            Self::Binary(BinaryOp::AShr | BinaryOp::SDiv, _, operand, _)
            | Self::Overflows { signed: true, left: operand, .. }
            | Self::Cast(Cast::SignExtend, operand) => operand == value,
            Self::Compare(Slt | Sle | Sgt | Sge, left, right) => left == value || right == value,
            _ => false,
        }
    }
}

impl Terminator {
    pub fn successors(&self) -> Vec<BlockId> {
        match self {
            Self::Jump(target) => vec![*target],
            Self::Branch(_, then, otherwise) => vec![*then, *otherwise],
            Self::Switch { cases, default, .. } => {
                cases.iter().map(|&(_, target)| target).chain([*default]).collect()
            }
            Self::Return(_) | Self::Trap => Vec::new(),
            Self::Other(targets) => targets.clone(),
        }
    }

    /// The value that is tested or returned.
    pub fn operand(&self) -> Option<ValueId> {
        match *self {
            Self::Branch(value, ..) | Self::Switch { value, .. } => Some(value),
            Self::Return(value) => value,
            Self::Jump(_) | Self::Trap | Self::Other(_) => None,
        }
    }

    pub fn rename(
        &mut self,
        value: impl FnOnce(ValueId) -> ValueId,
        block: impl Fn(BlockId) -> BlockId,
    ) {
        let (operand, targets): (Option<&mut ValueId>, Vec<&mut BlockId>) = match self {
            Self::Jump(target) => (None, vec![target]),
            Self::Branch(condition, then, otherwise) => (Some(condition), vec![then, otherwise]),
            Self::Switch { value, cases, default } => {
                (Some(value), cases.iter_mut().map(|case| &mut case.1).chain([default]).collect())
            }
            Self::Return(value) => (value.as_mut(), Vec::new()),
            Self::Trap => (None, Vec::new()),
            Self::Other(targets) => (None, targets.iter_mut().collect()),
        };
        if let Some(operand) = operand {
            *operand = value(*operand);
        }
        targets.into_iter().for_each(|target| *target = block(*target));
    }
}

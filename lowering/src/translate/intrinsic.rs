//! Calls: the probes' markers, and the intrinsics that have an integer meaning.

use shiftlint_recurrence::ir::{BinaryOp, Flags, Op, Predicate, ValueId};

use super::curve::LIBRARY_PREFIX;
use super::function::{Fidelity, Translator, constant_array};
use super::raw::Value;

/// The operation and signedness in a name such as `sadd`.
fn arithmetic(name: &str) -> Option<(BinaryOp, bool)> {
    let op = match name.get(1..)? {
        "add" => BinaryOp::Add,
        "sub" => BinaryOp::Sub,
        "mul" => BinaryOp::Mul,
        _ => return None,
    };
    Some((op, name.starts_with('s')))
}

impl Translator {
    pub fn call(&mut self, call: Value) -> Option<Op> {
        let (callee, arguments) = (call.callee()?, call.operands());
        let Some(intrinsic) = callee.strip_prefix("llvm.") else {
            let marker = self.marker(&callee, &arguments);
            let is_model = self.fidelity == Fidelity::Probe && callee.contains(LIBRARY_PREFIX);
            return Some(marker.unwrap_or_else(|| self.opaque(call, !is_model)));
        };
        let words: Vec<&str> = intrinsic.split('.').collect();
        let known = match (&words[..], &arguments[..]) {
            (["dbg", ..] | ["experimental", "noalias", ..], _) => return None,
            (["assume" | "lifetime", ..], _) if self.fidelity != Fidelity::Exact => return None,
            (["memcpy", ..], &[array, ..]) if constant_array(array).is_some() => return None,
            // Its two fields get their meaning where they are taken out.
            ([_, "with", "overflow", ..], _) => {
                let operands = call.all_operands().into_iter().map(|it| self.id(it)).collect();
                Some(Op::Opaque { operands, has_effect: false })
            }
            _ if call.width() == 0 => None,
            // Rust's `pow` asks this only to choose between equal loops.
            (["is", "constant", ..], _) => Some(Op::Constant(0)),
            (["expect", ..], &[value, ..]) => Some(self.copy(value)),
            ([name @ ("fptosi" | "fptoui"), "sat", ..], _) => {
                self.curve(call, *name == "fptosi", true)
            }
            (["ctlz", ..], &[operand, flag]) => Some(Op::LeadingZeros {
                operand: self.id(operand),
                zero_is_poison: flag.constant() != Some(0),
            }),
            (&[name, ..], &[left, right]) => {
                self.selection(name, words.get(1) == Some(&"sat"), left, right)
            }
            _ => None,
        };
        Some(known.unwrap_or_else(|| self.opaque(call, !call.is_pure())))
    }

    fn marker(&mut self, callee: &str, arguments: &[Value]) -> Option<Op> {
        let (&[slot, signed, value], Fidelity::Probe) = (arguments, self.fidelity) else {
            return None;
        };
        let (slot, signed) = (slot.constant()? as usize, signed.constant()? != 0);
        if callee.contains("shiftlint_in") {
            Some(Op::Input { slot, signed, start: self.id(value) })
        } else {
            callee.contains("shiftlint_out").then(|| Op::Output {
                slot,
                signed,
                value: self.id(value),
            })
        }
    }

    /// Minimum, maximum, magnitude and unsigned saturation.
    fn selection(&mut self, name: &str, saturates: bool, left: Value, right: Value) -> Option<Op> {
        let (width, left, right) = (left.width(), self.id(left), self.id(right));
        let mut pick = |predicate| {
            Some(Op::Select(self.emit(1, Op::Compare(predicate, left, right)), left, right))
        };
        match name {
            "umin" => pick(Predicate::Ult),
            "umax" => pick(Predicate::Ugt),
            "smin" => pick(Predicate::Slt),
            "smax" => pick(Predicate::Sgt),
            "abs" => Some(self.magnitude(left)),
            "uadd" | "usub" if saturates => {
                let (op, signed) = arithmetic(name)?;
                let limit = if op == BinaryOp::Add { u128::MAX >> (128 - width) } else { 0 };
                let limit = self.emit(width, Op::Constant(limit));
                let wrapped = self.emit(width, Op::Binary(op, Flags::default(), left, right));
                Some(Op::Select(
                    self.emit(1, Op::Overflows { op, signed, left, right }),
                    limit,
                    wrapped,
                ))
            }
            _ => None,
        }
    }

    pub fn magnitude(&mut self, value: ValueId) -> Op {
        let width = self.function.values[value].width;
        let zero = self.emit(width, Op::Constant(0));
        let negated = self.emit(width, Op::Binary(BinaryOp::Sub, Flags::default(), zero, value));
        Op::Select(self.emit(1, Op::Compare(Predicate::Slt, value, zero)), negated, value)
    }

    /// The result or the flag of `llvm.sadd.with.overflow` and its like.
    pub fn checked_field(&mut self, call: Value, field: u32) -> Option<Op> {
        let callee = call.callee()?;
        let (op, signed) =
            arithmetic(callee.strip_prefix("llvm.")?.split_once(".with.overflow")?.0)?;
        let left = Some(call.operand(0)).filter(|left| left.width() > 0)?;
        let (left, right) = (self.id(left), self.id(call.operand(1)));
        Some(if field == 0 {
            Op::Binary(op, Flags::default(), left, right)
        } else {
            Op::Overflows { op, signed, left, right }
        })
    }
}

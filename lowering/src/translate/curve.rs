//! Reads a probe's floating-point instructions as one [`Curve`], from its end back to an integer.

use inkwell::llvm_sys::LLVMOpcode::*;
use shiftlint_recurrence::IntType;
use shiftlint_recurrence::curve::{Arithmetic, Curve, Operation};
use shiftlint_recurrence::ir::Op;

use super::function::{Fidelity, Translator};
use super::raw::Value;

/// In the preludes, the name of a library's function follows this, up to the next `_`.
pub(super) const LIBRARY_PREFIX: &str = "shiftlint_real_";

impl Translator {
    /// `conversion` makes an integer of its first operand.
    pub fn curve(&mut self, conversion: Value, signed: bool, saturates: bool) -> Option<Op> {
        let mut value = Some(conversion.operand(0)).filter(|_| self.fidelity == Fidelity::Probe)?;
        let (mut steps, mut is_magnitude) = (Vec::new(), false);
        while !matches!(value.opcode()?, LLVMSIToFP | LLVMUIToFP) {
            let (step, operand) = match function_name(value).as_deref() {
                Some("fabs") => (None, value.operand(0)),
                _ => step(value).map(|(step, operand)| (Some(step), operand))?,
            };
            // Only of the integer itself is a magnitude taken.
            if is_magnitude && step != Some(Operation::Convert) {
                return None;
            }
            is_magnitude |= step.is_none();
            steps.push((step.unwrap_or(Operation::Convert), value.precision()?));
            value = operand;
        }
        steps.push((Operation::Convert, value.precision()?));
        steps.reverse();
        let (integer, is_signed) = (value.operand(0), value.opcode() == Some(LLVMSIToFP));
        let mut operand = self.id(integer);
        if is_magnitude && is_signed {
            let magnitude = self.magnitude(operand);
            operand = self.emit(integer.width(), magnitude);
        }
        let curve = Curve {
            is_operand_signed: is_signed && !is_magnitude,
            steps,
            result: IntType { width: conversion.width(), signed },
            saturates,
            arithmetic: Arithmetic::Rounded,
        };
        (integer.width() > 0 && conversion.width() > 0 && only_adds_before_logarithm(&curve))
            .then_some(Op::Curve { curve, operand })
    }
}

/// Exact arithmetic follows no more than that.
fn only_adds_before_logarithm(curve: &Curve) -> bool {
    let last = curve.steps.iter().rposition(|step| step.0.is_logarithm()).unwrap_or(0);
    curve.steps[..last].iter().all(|step| matches!(step.0, Operation::Convert | Operation::Add(_)))
}

fn function_name(call: Value) -> Option<String> {
    let callee = call.callee()?;
    let (_, name) = callee.split_once(LIBRARY_PREFIX).or(callee.split_once("llvm."))?;
    name.split(['_', '.']).next().map(String::from)
}

/// What an instruction does to its one operand that is no constant, and that operand.
fn step(value: Value) -> Option<(Operation, Value)> {
    let (opcode, first) = (value.opcode()?, *value.operands().first()?);
    let bits = |index: u32| constant(value.operand(index)).map(f64::to_bits);
    let positive = |index: u32| bits(index).filter(|&it| f64::from_bits(it) > 0.0);
    Some(match opcode {
        LLVMFPExt | LLVMFPTrunc => (Operation::Convert, first),
        LLVMFAdd if let Some(bits) = bits(0) => (Operation::Add(bits), value.operand(1)),
        LLVMFMul if let Some(bits) = positive(0) => (Operation::Multiply(bits), value.operand(1)),
        LLVMFAdd => (Operation::Add(bits(1)?), first),
        LLVMFSub => (Operation::Add((-constant(value.operand(1))?).to_bits()), first),
        LLVMFMul => (Operation::Multiply(positive(1)?), first),
        LLVMFDiv => (Operation::Divide(positive(1)?), first),
        _ => match &*function_name(value)? {
            "log" => (Operation::Ln, first),
            "log2" => (Operation::Log2, first),
            "log10" => (Operation::Log10, first),
            "floor" => (Operation::Floor, first),
            "ceil" => (Operation::Ceil, first),
            "trunc" => (Operation::Truncate, first),
            _ => return None,
        },
    })
}

/// A literal, or the like of `log(2)`.
fn constant(value: Value) -> Option<f64> {
    value.real_constant().or_else(|| {
        let (step, operand) = step(value)?;
        Some(step.apply(value.precision()?, constant(operand)?))
    })
}

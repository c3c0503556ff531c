//! The questions about IR that `shim/ir.cpp` answers. The rules of [`super::raw`] hold here too.

use inkwell::llvm_sys::LLVMOpcode::{LLVMGetElementPtr, LLVMLoad, LLVMStore};
use inkwell::llvm_sys::prelude::LLVMModuleRef;
use inkwell::module::Module;
use itertools::Itertools;
use shiftlint_recurrence::certificate::Role;

use super::raw::Value;
use crate::clang::Sink;

unsafe extern "C" {
    fn shiftlint_identity(value: Value, identity: Sink);
    fn shiftlint_signature(function: Value, signature: Sink);
    fn shiftlint_outermost_line(instruction: Value) -> u32;
    fn shiftlint_variables(module: LLVMModuleRef, variables: Sink);
    fn shiftlint_is_pure(instruction: Value) -> bool;
    fn shiftlint_constant_offset(address: Value, offset: &mut i64) -> bool;
    fn shiftlint_accessed_bytes(access: Value) -> u32;
    fn shiftlint_loaded_constant(load: Value) -> Value;
    fn shiftlint_loaded_entry(load: Value, index: u32) -> Value;
    fn shiftlint_inline(call: Value) -> bool;
    fn shiftlint_unroll(call: Value, depth: u32);
    fn shiftlint_mark_unset_locals(function: Value);
}

/// The start of the name of what [`Value::mark_unset_locals`] calls.
pub const UNSET: &str = "shiftlint.unset.";

/// Its line, its name and its type.
pub type Variable = (usize, String, String);

fn text(write: impl FnOnce(Sink)) -> String {
    Sink::collect(write).escape_ascii().to_string()
}

/// The variables of the debug information.
pub(crate) fn variables(module: &Module) -> Vec<Variable> {
    let lines = Sink::collect(|sink| unsafe { shiftlint_variables(module.as_mut_ptr(), sink) });
    let variable = |line: &str| {
        let (line, name, ty) = line.split('\t').collect_tuple()?;
        Some((line.parse().ok()?, name.to_owned(), ty.to_owned()))
    };
    String::from_utf8_lossy(&lines).lines().filter_map(variable).collect()
}

impl Value {
    /// All that it is, but for an instruction's operands.
    pub fn identity(self) -> String {
        text(|sink| unsafe { shiftlint_identity(self, sink) })
    }

    pub fn signature(self) -> String {
        text(|sink| unsafe { shiftlint_signature(self, sink) })
    }

    /// The line in the function itself, also of an inlined instruction.
    pub fn outermost_line(self) -> u32 {
        unsafe { shiftlint_outermost_line(self) }
    }

    /// Whether the instruction can neither touch memory nor fault.
    pub fn is_pure(self) -> bool {
        unsafe { shiftlint_is_pure(self) }
    }

    /// Of a load from a constant: the integer that it gives.
    pub fn loaded_constant(self) -> Option<Self> {
        unsafe { shiftlint_loaded_constant(self) }.non_null()
    }

    /// Of a load from `constant + n`: the integer that it gives where `n` is `index`.
    pub fn loaded_entry(self, index: u32) -> Option<Self> {
        unsafe { shiftlint_loaded_entry(self, index) }.non_null()
    }

    /// Of a call: whether it could be replaced with its callee's body.
    pub fn inline(self) -> bool {
        unsafe { shiftlint_inline(self) }
    }

    /// Inlines a function's call of itself `depth` times. A run that goes deeper ends in a trap,
    /// and so its input is excluded from the proof. Any other call is left alone.
    pub fn unroll(self, depth: u32) {
        unsafe { shiftlint_unroll(self, depth) }
    }

    /// `sroa` would take a local without a value for one that has the value of some other path.
    pub fn mark_unset_locals(self) {
        unsafe { shiftlint_mark_unset_locals(self) }
    }

    pub fn role(self) -> Role {
        let (mut offset, bytes) = (0, || unsafe { shiftlint_accessed_bytes(self) });
        match self.opcode() {
            Some(LLVMLoad) if self.is_plain_access() => Role::Load { bytes: bytes() },
            Some(LLVMStore) if self.is_plain_access() => Role::Store { bytes: bytes() },
            Some(LLVMGetElementPtr) if unsafe { shiftlint_constant_offset(self, &mut offset) } => {
                Role::Offset(offset)
            }
            _ if self.is_fixed_local() => Role::Local,
            _ if self.is_argument() => Role::Argument,
            _ if self.is_own_global() => Role::Global,
            _ => Role::Other,
        }
    }
}

//! The parts of LLVM's C API that inkwell does not wrap.
//!
//! Every `Value` points into a module that outlives it, and each method is called only on the
//! kind of value that it names.

use std::ffi::{CStr, c_char};

use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::error::{LLVMDisposeErrorMessage, LLVMGetErrorMessage};
use inkwell::llvm_sys::prelude::{LLVMTypeRef, LLVMValueRef};
use inkwell::llvm_sys::transforms::pass_builder::*;
use inkwell::llvm_sys::{
    LLVMAtomicOrdering, LLVMIntPredicate, LLVMLinkage, LLVMOpcode, LLVMTypeKind,
};
use inkwell::module::Module;
use shiftlint_recurrence::curve::Precision;
use shiftlint_recurrence::ir::{Flags, Position};

/// Inkwell's own needs a target machine, which these passes do not.
pub fn run_passes(module: &Module, passes: &CStr) -> Result<(), String> {
    unsafe {
        let options = LLVMCreatePassBuilderOptions();
        let error =
            LLVMRunPasses(module.as_mut_ptr(), passes.as_ptr(), std::ptr::null_mut(), options);
        LLVMDisposePassBuilderOptions(options);
        if error.is_null() {
            return Ok(());
        }
        let message = LLVMGetErrorMessage(error);
        let text = CStr::from_ptr(message).to_string_lossy().into_owned();
        LLVMDisposeErrorMessage(message);
        Err(text)
    }
}

/// A function, block, instruction or constant.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Value(LLVMValueRef);

fn text(start: *const c_char, length: usize) -> String {
    if start.is_null() {
        return String::new();
    }
    String::from_utf8_lossy(unsafe { std::slice::from_raw_parts(start.cast(), length) })
        .into_owned()
}

fn chain<T>(
    first: *mut T,
    next: unsafe extern "C" fn(*mut T) -> *mut T,
) -> impl Iterator<Item = *mut T> {
    let present = |item: *mut T| (!item.is_null()).then_some(item);
    std::iter::successors(present(first), move |&item| present(unsafe { next(item) }))
}

impl Value {
    pub fn new(value: LLVMValueRef) -> Self {
        Self(value)
    }

    pub fn non_null(self) -> Option<Self> {
        (!self.0.is_null()).then_some(self)
    }

    fn is(self, test: unsafe extern "C" fn(LLVMValueRef) -> LLVMValueRef) -> bool {
        !unsafe { test(self.0) }.is_null()
    }

    pub fn name(self) -> String {
        let mut length = 0;
        let start = unsafe { LLVMGetValueName2(self.0, &mut length) };
        text(start, length)
    }

    pub fn blocks(self) -> impl Iterator<Item = Self> {
        chain(unsafe { LLVMGetFirstBasicBlock(self.0) }, LLVMGetNextBasicBlock)
            .map(|block| Self(unsafe { LLVMBasicBlockAsValue(block) }))
    }

    pub fn instructions(self) -> impl Iterator<Item = Self> {
        chain(
            unsafe { LLVMGetFirstInstruction(LLVMValueAsBasicBlock(self.0)) },
            LLVMGetNextInstruction,
        )
        .map(Self)
    }

    pub fn users(self) -> impl Iterator<Item = Self> {
        chain(unsafe { LLVMGetFirstUse(self.0) }, LLVMGetNextUse)
            .map(|usage| Self(unsafe { LLVMGetUser(usage) }))
    }

    pub fn opcode(self) -> Option<LLVMOpcode> {
        self.is(LLVMIsAInstruction).then(|| unsafe { LLVMGetInstructionOpcode(self.0) })
    }

    /// 0 unless it is an integer of at most 128 bits.
    pub fn width(self) -> u32 {
        let ty: LLVMTypeRef = unsafe { LLVMTypeOf(self.0) };
        let is_integer = unsafe { LLVMGetTypeKind(ty) } == LLVMTypeKind::LLVMIntegerTypeKind;
        if is_integer { Some(unsafe { LLVMGetIntTypeWidth(ty) }) } else { None }
            .filter(|width| *width <= 128)
            .unwrap_or(0)
    }

    /// `None` unless it is a `float` or a `double`.
    pub fn precision(self) -> Option<Precision> {
        match unsafe { LLVMGetTypeKind(LLVMTypeOf(self.0)) } {
            LLVMTypeKind::LLVMFloatTypeKind => Some(Precision::Single),
            LLVMTypeKind::LLVMDoubleTypeKind => Some(Precision::Double),
            _ => None,
        }
    }

    pub fn real_constant(self) -> Option<f64> {
        self.is(LLVMIsAConstantFP).then(|| unsafe { LLVMConstRealGetDouble(self.0, &mut 0) })
    }

    /// Of an instruction that nothing uses. It must not be used again.
    pub fn erase(self) {
        unsafe { LLVMInstructionEraseFromParent(self.0) }
    }

    pub fn is_argument(self) -> bool {
        self.is(LLVMIsAArgument)
    }

    /// An `alloca` that runs once, with a known size.
    pub fn is_fixed_local(self) -> bool {
        self.is(LLVMIsAAllocaInst)
            && self.operand(0).constant().is_some()
            && unsafe { LLVMGetPreviousBasicBlock(LLVMGetInstructionParent(self.0)) }.is_null()
    }

    /// A variable that is defined here for good. A declaration may be another name for anything.
    pub fn is_own_global(self) -> bool {
        use LLVMLinkage::*;
        self.is(LLVMIsAGlobalVariable)
            && unsafe { LLVMIsDeclaration(self.0) } == 0
            && !matches!(
                unsafe { LLVMGetLinkage(self.0) },
                LLVMWeakAnyLinkage | LLVMLinkOnceAnyLinkage | LLVMCommonLinkage
            )
    }

    pub fn is_undefined(self) -> bool {
        self.is(LLVMIsAUndefValue)
    }

    pub fn constant(self) -> Option<u128> {
        let width = self.width();
        if width == 0 || !self.is(LLVMIsAConstantInt) {
            return None;
        }
        if width <= 64 {
            return Some(unsafe { LLVMConstIntGetZExtValue(self.0) }.into());
        }
        // The C API hands out no wider integer.
        let printed = unsafe { LLVMPrintValueToString(self.0) };
        let signed = unsafe { CStr::from_ptr(printed) }
            .to_str()
            .ok()
            .and_then(|text| text.rsplit(' ').next()?.parse::<i128>().ok());
        unsafe { LLVMDisposeMessage(printed) };
        Some(signed?.cast_unsigned() & (u128::MAX >> (128 - width)))
    }

    pub fn operand(self, index: u32) -> Self {
        Self(unsafe { LLVMGetOperand(self.0, index) })
    }

    /// Of a call, its arguments.
    pub fn operands(self) -> Vec<Self> {
        let is_call = self.is(LLVMIsACallInst);
        let count = unsafe {
            if is_call { LLVMGetNumArgOperands(self.0) } else { LLVMGetNumOperands(self.0) as u32 }
        };
        (0..count).map(|index| self.operand(index)).collect()
    }

    /// A callee too, but no blocks.
    pub fn all_operands(self) -> Vec<Self> {
        let all = (0..unsafe { LLVMGetNumOperands(self.0) } as u32).map(|it| self.operand(it));
        all.filter(|operand| !operand.is(LLVMIsABasicBlock)).collect()
    }

    pub fn callee(self) -> Option<String> {
        (self.is(LLVMIsACallInst) || self.is(LLVMIsAInvokeInst))
            .then(|| Self(unsafe { LLVMGetCalledValue(self.0) }).name())
    }

    pub fn predicate(self) -> LLVMIntPredicate {
        unsafe { LLVMGetICmpPredicate(self.0) }
    }

    pub fn flags(self) -> Flags {
        use LLVMOpcode::*;
        let wraps =
            matches!(self.opcode(), Some(LLVMAdd | LLVMSub | LLVMMul | LLVMShl | LLVMTrunc));
        let divides = matches!(self.opcode(), Some(LLVMUDiv | LLVMSDiv | LLVMLShr | LLVMAShr));
        Flags {
            no_signed_wrap: wraps && unsafe { LLVMGetNSW(self.0) } != 0,
            no_unsigned_wrap: wraps && unsafe { LLVMGetNUW(self.0) } != 0,
            exact: divides && unsafe { LLVMGetExact(self.0) } != 0,
        }
    }

    /// Whether it has `nneg`, `disjoint` or `samesign`.
    pub fn has_operand_flag(self) -> bool {
        use LLVMOpcode::*;
        0 != match self.opcode() {
            Some(LLVMZExt) => unsafe { LLVMGetNNeg(self.0) },
            Some(LLVMOr) => unsafe { LLVMGetIsDisjoint(self.0) },
            Some(LLVMICmp) => unsafe { LLVMGetICmpSameSign(self.0) },
            _ => 0,
        }
    }

    /// Of a load or a store: neither volatile nor atomic.
    pub fn is_plain_access(self) -> bool {
        unsafe {
            LLVMGetVolatile(self.0) == 0
                && LLVMGetOrdering(self.0) == LLVMAtomicOrdering::LLVMAtomicOrderingNotAtomic
        }
    }

    /// Of a phi: block and value.
    pub fn incoming(self) -> impl Iterator<Item = (Self, Self)> {
        (0..unsafe { LLVMCountIncoming(self.0) }).map(move |index| unsafe {
            (
                Self(LLVMBasicBlockAsValue(LLVMGetIncomingBlock(self.0, index))),
                Self(LLVMGetIncomingValue(self.0, index)),
            )
        })
    }

    pub fn successors(self) -> Vec<Self> {
        let successor =
            |index| Self(unsafe { LLVMBasicBlockAsValue(LLVMGetSuccessor(self.0, index)) });
        (0..unsafe { LLVMGetNumSuccessors(self.0) }).map(successor).collect()
    }

    /// Of a switch: the value that leads to this successor, which is not the first.
    pub fn case(self, successor: usize) -> Self {
        Self(unsafe { LLVMGetSwitchCaseValue(self.0, successor as u32) })
    }

    /// Of `extractvalue` and `insertvalue`.
    pub fn field(self) -> Option<u32> {
        unsafe { (LLVMGetNumIndices(self.0) == 1).then(|| *LLVMGetIndices(self.0)) }
    }

    /// Of a constant aggregate.
    pub fn element(self, index: u32) -> Option<Self> {
        let element =
            self.is(LLVMIsAConstant).then(|| unsafe { LLVMGetAggregateElement(self.0, index) });
        element.filter(|element| !element.is_null()).map(Self)
    }

    /// Of a global that never changes.
    pub fn initializer(self) -> Option<Self> {
        let is_constant = self.is_own_global() && unsafe { LLVMIsGlobalConstant(self.0) } != 0;
        is_constant
            .then(|| unsafe { LLVMGetInitializer(self.0) })
            .filter(|value| !value.is_null())
            .map(Self)
    }

    /// Of a `getelementptr`: whether it indexes an array of just the type of `array`.
    pub fn indexes(self, array: Self) -> bool {
        unsafe { LLVMGetGEPSourceElementType(self.0) == LLVMTypeOf(array.0) }
    }

    pub fn position(self) -> Option<Position> {
        let line = unsafe { LLVMGetDebugLocLine(self.0) };
        (line > 0).then(|| {
            let mut length = 0;
            let start = unsafe { LLVMGetDebugLocFilename(self.0, &mut length) };
            Position {
                file: text(start, length as usize),
                line,
                column: unsafe { LLVMGetDebugLocColumn(self.0) },
            }
        })
    }
}

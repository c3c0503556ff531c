//! LLVM IR to the plain data of `shiftlint_recurrence::ir`.

mod function;
mod intrinsic;
mod raw;

use inkwell::attributes::{Attribute, AttributeLoc};
use inkwell::context::Context;
use inkwell::memory_buffer::MemoryBuffer;
use inkwell::module::Module;
use inkwell::values::{AnyValue, AsValueRef, FunctionValue};
use shiftlint_recurrence::folds::fold_shifted_comparisons;
use shiftlint_recurrence::ir::Function;

use crate::Error;
use crate::probe::NAME_PREFIX;
use crate::worker::Origin;

/// No `instcombine`: it deletes narrow loops and accumulators that the source still has.
const PROBE_PASSES: &std::ffi::CStr = c"always-inline,globaldce,function(sroa,simplifycfg,sroa)";
/// Changes nothing in optimised IR, and gives unoptimised IR its phis.
const FILE_PASSES: &std::ffi::CStr = c"function(sroa)";

pub(crate) fn read(ir: &[u8], origin: Origin) -> Result<Vec<Function>, Error> {
    each_function(ir, origin, |function| {
        let mut function = function::translate(raw::Value::new(function.as_value_ref()));
        fold_shifted_comparisons(&mut function);
        function
    })
}

pub(crate) fn print(ir: &[u8]) -> Result<String, Error> {
    let text = |function: FunctionValue| function.print_to_string().to_string_lossy().into_owned();
    Ok(each_function::<String>(ir, Origin::Probes, text)?.concat())
}

fn each_function<T>(
    ir: &[u8],
    origin: Origin,
    convert: fn(FunctionValue) -> T,
) -> Result<Vec<T>, Error> {
    let context = Context::create();
    let buffer = MemoryBuffer::create_from_memory_range_copy(ir, "input");
    let unreadable =
        |message: &str| Error::UnreadableIr(message.lines().next().unwrap_or("").into());
    let module = context
        .create_module_from_ir(buffer)
        .map_err(|error| unreadable(&error.to_string_lossy()))?;
    if origin == Origin::File {
        module.verify().map_err(|error| unreadable(&error.to_string_lossy()))?;
    }
    let is_wanted = |function: &FunctionValue| {
        origin == Origin::File || function.get_name().to_bytes().starts_with(NAME_PREFIX.as_bytes())
    };
    for function in defined_functions(&module) {
        let kind = Attribute::get_named_enum_kind_id;
        function.remove_enum_attribute(AttributeLoc::Function, kind("optnone"));
        if !is_wanted(&function) {
            // A probe is proved with the real bodies of `leading_zeros`, `ilog10` and their like.
            function.remove_enum_attribute(AttributeLoc::Function, kind("noinline"));
            function.add_attribute(
                AttributeLoc::Function,
                context.create_enum_attribute(kind("alwaysinline"), 0),
            );
        }
    }
    let passes = if origin == Origin::File { FILE_PASSES } else { PROBE_PASSES };
    raw::run_passes(&module, passes).map_err(|error| unreadable(&error))?;
    Ok(defined_functions(&module).filter(is_wanted).map(convert).collect())
}

fn defined_functions<'c>(module: &Module<'c>) -> impl Iterator<Item = FunctionValue<'c>> {
    module.get_functions().filter(|function| function.get_first_basic_block().is_some())
}

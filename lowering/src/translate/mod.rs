//! LLVM IR to the plain data of `shiftlint_recurrence::ir`.

mod annotate;
mod curve;
mod function;
mod intrinsic;
mod newer;
mod poison;
mod raw;
mod shim;
#[cfg(test)]
mod tests;

use inkwell::attributes::{Attribute, AttributeLoc};
use inkwell::context::Context;
use inkwell::memory_buffer::MemoryBuffer;
use inkwell::module::Module;
use inkwell::values::{AnyValue, AsValueRef, FunctionValue};
use serde::{Deserialize, Serialize};
use shiftlint_recurrence::certificate::Annotated;
use shiftlint_recurrence::ir::Function;

use crate::Error;
use annotate::SiteAt;
use function::{Fidelity, Translator};
pub use shim::Variable;
pub(crate) use shim::variables;

/// What the name of each probe starts with in the IR.
pub(crate) const NAME_PREFIX: &str = "shiftlint_probe_";
/// No `instcombine`: it deletes narrow loops and accumulators that the source still has.
const PROBE_PASSES: &std::ffi::CStr = c"always-inline,globaldce,function(sroa,simplifycfg,sroa)";
/// Changes nothing in optimised IR, and gives unoptimised IR its phis.
const FILE_PASSES: &std::ffi::CStr = c"function(sroa)";
/// rustc may enter a loop from several blocks, and `loop-simplify` joins them.
const CERTIFICATE_PASSES: &std::ffi::CStr = c"function(sroa,loop-simplify)";

/// Where IR comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Origin {
    /// Our own probes: unoptimised, with markers.
    Probes,
    /// A user's `.ll` or `.bc` file.
    File,
}

fn unreadable(message: &str) -> Error {
    Error::UnreadableIr(message.lines().next().unwrap_or("").into())
}

/// Bitcode or text. Text may come from an LLVM that is newer than ours.
pub(crate) fn parse<'c>(ir: &[u8], context: &'c Context) -> Result<Module<'c>, Error> {
    let parse = |ir: &[u8]| {
        let buffer = MemoryBuffer::create_from_memory_range_copy(ir, "input");
        context.create_module_from_ir(buffer).map_err(|error| error.to_string_lossy().into_owned())
    };
    let repaired = |error: String| match std::str::from_utf8(ir) {
        Ok(text) => newer::parse_without_the_unknown(text, error, |it| parse(it.as_bytes())),
        Err(_) => Err(error),
    };
    parse(ir).or_else(repaired).map_err(|error| unreadable(&error))
}

pub(crate) fn read(module: &Module, origin: Origin) -> Result<Vec<Function>, Error> {
    let fidelity = if origin == Origin::File { Fidelity::Lenient } else { Fidelity::Probe };
    each_function(module, origin, |it| Translator::run(raw_value(it), fidelity).function)
}

pub(crate) fn print(module: &Module) -> Result<String, Error> {
    let text = |function: FunctionValue| function.print_to_string().to_string_lossy().into_owned();
    Ok(each_function(module, Origin::Probes, text)?.concat())
}

/// Real functions, for the certificate. No optimisation runs, since one could hide a difference.
pub(crate) fn annotated(module: &Module, site_at: SiteAt) -> Result<Vec<Annotated>, Error> {
    module.verify().map_err(|error| unreadable(&error.to_string_lossy()))?;
    let functions: Vec<FunctionValue> = defined_functions(module).collect();
    for &function in &functions {
        allow_passes(function);
        annotate::inline_calls(raw_value(function), site_at);
    }
    functions.iter().for_each(|&function| raw_value(function).mark_unset_locals());
    raw::run_passes(module, CERTIFICATE_PASSES).map_err(|error| unreadable(&error))?;
    Ok(functions.into_iter().map(|it| annotate::annotate(raw_value(it), site_at)).collect())
}

fn raw_value(function: FunctionValue) -> raw::Value {
    raw::Value::new(function.as_value_ref())
}

fn allow_passes(function: FunctionValue) {
    let optnone = Attribute::get_named_enum_kind_id("optnone");
    function.remove_enum_attribute(AttributeLoc::Function, optnone);
}

fn each_function<T>(
    module: &Module,
    origin: Origin,
    convert: impl Fn(FunctionValue) -> T,
) -> Result<Vec<T>, Error> {
    let context = module.get_context();
    if origin == Origin::File {
        module.verify().map_err(|error| unreadable(&error.to_string_lossy()))?;
    }
    let is_wanted = |function: &FunctionValue| {
        origin == Origin::File || function.get_name().to_bytes().starts_with(NAME_PREFIX.as_bytes())
    };
    for function in defined_functions(module) {
        let kind = Attribute::get_named_enum_kind_id;
        allow_passes(function);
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
    raw::run_passes(module, passes).map_err(|error| unreadable(&error))?;
    Ok(defined_functions(module).filter(is_wanted).map(convert).collect())
}

fn defined_functions<'c>(module: &Module<'c>) -> impl Iterator<Item = FunctionValue<'c>> {
    module.get_functions().filter(|function| function.get_first_basic_block().is_some())
}

//! Compiles samples to a target's assembly, and counts what comes out.

use std::collections::BTreeMap;
use std::sync::{Mutex, Once, PoisonError};

use inkwell::OptimizationLevel;
use inkwell::attributes::AttributeLoc;
use inkwell::context::Context;
use inkwell::module::Module;
use inkwell::passes::PassBuilderOptions;
use inkwell::targets::{
    self, CodeModel, FileType, InitializationConfig, RelocMode, TargetMachine, TargetTriple,
};

use crate::clang::{self, Job};
use crate::compiler::failed;
use crate::report::first_message;
use crate::{Error, Target, stderr};

/// What `-O2` does to straight-line code. The loop passes would unroll or remove the sample loop.
const PASSES: &str = "sroa,early-cse,simplifycfg,instcombine<no-verify-fixpoint>,\
    correlated-propagation,simplifycfg,instcombine<no-verify-fixpoint>";
/// Samples are compiled for one data model whatever the target, so that every width has a type.
const CLANG: &str = "/clang --target=x86_64-unknown-none-elf -x c -nostdinc -w -fomit-frame-pointer \
    -fno-asynchronous-unwind-tables -Xclang -disable-O0-optnone";
const SAMPLE_PREFIX: &str = "sample_";
/// The operations in the names of runtime helpers: `__clzsi2`, `__aeabi_uidiv`, `__lshrti3`.
const HELPER_STEMS: [&str; 8] = ["clz", "popcount", "mul", "div", "mod", "shl", "shr", "eabi"];

pub(super) struct BackEnd<'a> {
    target: &'a Target,
    machine: TargetMachine,
}

/// The machine code of one sample.
#[derive(Clone, Default)]
pub(super) struct Code {
    pub(super) instructions: u32,
    pub(super) multiplies: u32,
    /// The first function of the runtime library that it calls.
    pub(super) helper: Option<String>,
}

impl<'a> BackEnd<'a> {
    pub(super) fn new(target: &'a Target) -> Result<Self, Error> {
        static INITIALIZE: Once = Once::new();
        INITIALIZE.call_once(|| targets::Target::initialize_all(&InitializationConfig::default()));

        let Target { triple, cpu, mut features } = target.for_back_end();
        let triple = TargetMachine::normalize_triple(&TargetTriple::create(&triple));
        let unknown_triple = || {
            Error::UnknownTarget(format!(
                "unknown target triple `{}`; `clang --print-targets` lists the architectures",
                target.triple
            ))
        };
        let architecture = targets::Target::from_triple(&triple).map_err(|_| unknown_triple())?;
        let mut cpu = cpu.unwrap_or_default();
        if cpu == "native" {
            cpu = TargetMachine::get_host_cpu_name().to_string();
            features.insert(0, TargetMachine::get_host_cpu_features().to_string());
        }

        let (machine, warnings) = stderr::capturing(|| {
            let (level, features) = (OptimizationLevel::Default, features.join(","));
            let (relocation, model) = (RelocMode::Default, CodeModel::Default);
            architecture.create_target_machine(&triple, &cpu, &features, level, relocation, model)
        })
        .map_err(|error| Error::Worker(format!("cannot check a target: {error}")))?;
        match unknown_name(&warnings, &target.triple) {
            Some(error) => Err(error),
            None => Ok(Self { target, machine: machine.ok_or_else(unknown_triple)? }),
        }
    }

    /// The widest native integer, which a data layout lists as in `n8:16:32:64`.
    pub(super) fn register_width(&self) -> u32 {
        let data = self.machine.get_target_data();
        let layout = data.get_data_layout();
        let layout = layout.as_str().to_string_lossy();
        let natives = layout.split('-').filter_map(|part| part.strip_prefix('n'));
        let widest =
            natives.filter_map(|list| list.split(':').map_while(|width| width.parse().ok()).max());
        widest.max().unwrap_or(data.get_pointer_byte_size(None) * 8)
    }

    /// Queries share most of their samples, so each is compiled once for a target.
    pub(super) fn compile<const N: usize>(&self, samples: [&str; N]) -> Result<[Code; N], Error> {
        static KNOWN: Mutex<BTreeMap<(Target, String), Code>> = Mutex::new(BTreeMap::new());
        let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
        let key = |sample: &str| (self.target.clone(), sample.to_owned());
        let new: Vec<&str> =
            samples.into_iter().filter(|it| !known.contains_key(&key(it))).collect();
        if !new.is_empty() {
            known.extend(new.iter().map(|it| key(it)).zip(self.compile_anew(&new)?));
        }
        Ok(samples.map(|sample| known[&key(sample)].clone()))
    }

    fn compile_anew(&self, samples: &[&str]) -> Result<Vec<Code>, Error> {
        let named = samples.iter().enumerate().map(|(index, sample)| {
            sample.replace("SAMPLE", &format!("{SAMPLE_PREFIX}{index}")) + "\n"
        });
        let context = Context::create();
        let job = Job::of_text(CLANG.split(' '), named.collect());
        let module = clang::module(&job, &context).map_err(|diagnostics| {
            failed("clang", format!("rejects a sample: {}", first_message(&diagnostics)))
        })?;
        let assembly = self.assembly(&module).map_err(|reason| {
            Error::UnknownTarget(format!("LLVM cannot compile for `{}`: {reason}", self.target))
        })?;

        let mut code = vec![Code::default(); samples.len()];
        let mut current = None;
        for line in assembly.lines() {
            // Formats differ, but all name a function before its code and not within another's.
            if let Some((_, rest)) = line.split_once(SAMPLE_PREFIX) {
                current = rest.chars().next().and_then(|digit| digit.to_digit(10));
            } else if let Some(code) = current.and_then(|index| code.get_mut(index as usize)) {
                code.count(line);
            }
        }
        Ok(code)
    }

    fn assembly(&self, module: &Module) -> Result<String, inkwell::support::LLVMString> {
        for function in module.get_functions() {
            for name in ["target-cpu", "target-features", "tune-cpu"] {
                function.remove_string_attribute(AttributeLoc::Function, name);
            }
        }
        module.set_triple(&self.machine.get_triple());
        module.set_data_layout(&self.machine.get_target_data().get_data_layout());
        module.run_passes(PASSES, &self.machine, PassBuilderOptions::create())?;
        let assembly = self.machine.write_to_memory_buffer(module, FileType::Assembly)?;
        Ok(String::from_utf8_lossy(assembly.as_slice()).into_owned())
    }
}

impl Code {
    /// Labels are not indented; directives and comments start with a sign.
    fn count(&mut self, line: &str) {
        let instruction = line.trim_start();
        if instruction == line
            || !instruction.starts_with(|first: char| first.is_ascii_alphabetic())
        {
            return;
        }
        self.instructions += 1;
        let mut words =
            instruction.split(|c: char| !c.is_ascii_alphanumeric() && !"_.".contains(c));
        let mnemonic = words.next().unwrap_or_default();
        self.multiplies += u32::from(
            ["mul", "madd", "msub", "mla", "mls"].iter().any(|stem| mnemonic.contains(stem)),
        );
        let is_helper = |word: &&str| {
            word.contains("__") && HELPER_STEMS.iter().any(|stem| word.contains(stem))
        };
        self.helper = self.helper.take().or_else(|| words.find(is_helper).map(Into::into));
    }
}

/// LLVM only warns of a CPU or feature that it does not know, and its C interface lists neither.
fn unknown_name(warnings: &str, triple: &str) -> Option<Error> {
    let (name, kind) =
        warnings.lines().find_map(|line| line.split_once("' is not a recognized "))?;
    let name = name.trim_start_matches('\'');
    Some(Error::UnknownTarget(if kind.starts_with("feature") {
        format!(
            "unknown feature `{name}` for `{triple}`; `llc -mtriple={triple} -mattr=help` lists them"
        )
    } else {
        format!(
            "unknown CPU `{name}` for `{triple}`; a feature is written with its sign, as in `+zbb`"
        )
    }))
}

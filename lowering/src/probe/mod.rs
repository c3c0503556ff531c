//! Compiles many probes in one compiler run.

use std::collections::HashMap;
use std::ffi::OsString;

use serde::{Deserialize, Serialize};
use shiftlint_recurrence::ir::Function;

use crate::clang::{Job, VIRTUAL_FOLDER};
use crate::report::{Diagnostic, SOURCE, Severity};
use crate::rustc;
use crate::worker::{Compiled, Probes};
use crate::{Compilers, Error, Language, Worker};

/// A probe's text names its function so.
pub const NAME: &str = "SHIFTLINT_PROBE";
pub(crate) const NAME_PREFIX: &str = "shiftlint_probe_";

/// The sizes and checks that a probe is compiled with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Model {
    /// 32-bit `int`, 64-bit `long` and a signed `char`.
    Lp64,
    /// 32-bit `long` and 64-bit pointers, as on Windows.
    Llp64,
    /// 32-bit `long` and pointers, 16-bit `wchar_t` and an unsigned `char`.
    Ilp32,
    /// 16-bit `int` and pointers.
    Int16,
    OverflowChecks,
    NoOverflowChecks,
}

/// What the probes of one compiler run share.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ProbeSetup {
    pub language: Language,
    pub model: Model,
    /// A project's header, with its quotes or brackets, and the flags that find it.
    pub header: Option<(String, Vec<String>)>,
}

/// The definitions that a probe's text relies on.
pub fn prelude(language: Language) -> &'static str {
    match language {
        Language::Rust => include_str!("prelude.rs.in"),
        Language::C | Language::Cpp => include_str!("prelude.h"),
    }
}

impl ProbeSetup {
    /// The build that a finding describes.
    pub fn main(language: Language) -> Self {
        let model = if language == Language::Rust { Model::OverflowChecks } else { Model::Lp64 };
        Self { language, model, header: None }
    }

    /// One probe's IR as LLVM prints it; `None` if it does not compile.
    pub fn print(
        &self,
        compilers: &Compilers,
        worker: &Worker,
        probe: &str,
    ) -> Result<Option<String>, Error> {
        let (text, _) = self.text(&[probe], &[0]);
        Ok(self.compile(compilers, text, |probes| worker.print(probes))?.ok())
    }

    /// rustc is a process of its own, and clang is in the worker.
    fn compile<T>(
        &self,
        compilers: &Compilers,
        text: String,
        in_worker: impl FnOnce(Probes) -> Result<Compiled<T>, Error>,
    ) -> Result<Compiled<T>, Error> {
        if self.language == Language::Rust {
            let lowered = rustc::lower(compilers, &self.arguments(), &text, rustc::Input::Probes)?;
            return lowered.ir.map_or(Ok(Err(lowered.diagnostics)), |ir| in_worker(Probes::Ir(ir)));
        }
        let path = OsString::from(format!("{VIRTUAL_FOLDER}/probes"));
        let flags = self.arguments().into_iter().map(OsString::from);
        let arguments = [compilers.clang_driver()?.into()].into_iter().chain(flags);
        in_worker(Probes::Source(Job {
            arguments: arguments.chain([path.clone()]).collect(),
            files: vec![(path, text.into_bytes())],
            ..Job::default()
        }))
    }

    fn arguments(&self) -> Vec<String> {
        let language = match self.language {
            Language::Rust => "--crate-type=lib --edition=2021 --cap-lints=allow",
            Language::C => {
                "-x c -std=gnu17 -Werror=implicit-function-declaration -Werror=implicit-int"
            }
            Language::Cpp => "-x c++ -std=gnu++20 -fno-exceptions -Wno-register",
        };
        let model = match self.model {
            Model::Lp64 if self.header.is_some() => "",
            Model::Lp64 => "--target=x86_64-unknown-none-elf",
            // On x86-64, Windows would pass the markers a 128-bit integer through memory.
            Model::Llp64 => "--target=aarch64-w64-mingw32",
            Model::Ilp32 => "--target=i686-unknown-none-elf -funsigned-char -fshort-wchar",
            Model::Int16 => "--target=msp430",
            Model::OverflowChecks => "-Coverflow-checks=on",
            Model::NoOverflowChecks => "-Coverflow-checks=off",
        };
        let compiler = match (self.language, &self.header) {
            (Language::Rust, _) => "",
            (_, Some(_)) => "-O0 -w -ferror-limit=0 -DNDEBUG",
            (_, None) => "-O0 -w -ferror-limit=0 -ffreestanding -nostdlibinc",
        };
        let own = [language, model, compiler].into_iter().flat_map(str::split_whitespace);
        self.header
            .iter()
            .flat_map(|header| header.1.clone())
            .chain(own.map(String::from))
            .collect()
    }

    /// The unit's text, and the line on which each probe starts.
    fn text(&self, probes: &[&str], wanted: &[usize]) -> (String, Vec<usize>) {
        let include =
            |(name, _): &(String, _)| format!("#define SHIFTLINT_REAL_HEADERS\n#include {name}\n");
        let mut text =
            self.header.as_ref().map(include).unwrap_or_default() + prelude(self.language);
        let mut line = text.lines().count() + 1;
        let mut first_lines = Vec::new();
        for &index in wanted {
            let probe = probes[index].replace(NAME, &format!("{NAME_PREFIX}{index}")) + "\n";
            first_lines.push(line);
            line += probe.matches('\n').count();
            text += &probe;
        }
        (text, first_lines)
    }

    /// Each probe's IR, or the compiler's complaint. One bad probe does not sink the rest.
    pub fn lower(
        &self,
        compilers: &Compilers,
        worker: &Worker,
        probes: &[&str],
    ) -> Result<Vec<Result<Function, String>>, Error> {
        let mut results = vec![Err("the compiler emitted no code for it".to_owned()); probes.len()];
        let mut batch: Vec<usize> = (0..probes.len()).collect();
        while !batch.is_empty() {
            let (text, first_lines) = self.text(probes, &batch);
            let diagnostics = match self.compile(compilers, text, |probes| worker.lower(probes))? {
                Err(diagnostics) => diagnostics,
                Ok(functions) => {
                    for function in functions {
                        if let Some(Ok(index)) =
                            function.name.strip_prefix(NAME_PREFIX).map(str::parse::<usize>)
                        {
                            results[index] = Ok(function);
                        }
                    }
                    break;
                }
            };
            let blamed = blame(&diagnostics, &first_lines);
            if blamed.is_empty() {
                let reason = diagnostics.first().map_or("it gave no reason", |it| &it.message);
                let problem = format!("rejects the probes: {reason}");
                if self.header.is_some() {
                    return Ok(vec![Err(problem); probes.len()]);
                }
                let program = if self.language == Language::Rust { "rustc" } else { "clang" };
                return Err(Error::CompilerFailed { program: program.into(), problem });
            }
            for (&position, message) in &blamed {
                results[batch[position]] = Err(message.clone());
            }
            let mut positions = 0..;
            batch.retain(|_| {
                positions.next().is_some_and(|position| !blamed.contains_key(&position))
            });
        }
        Ok(results)
    }
}

/// The first error of each probe, by its position in the batch.
fn blame(diagnostics: &[Diagnostic], first_lines: &[usize]) -> HashMap<usize, String> {
    let mut blamed = HashMap::new();
    // An error in the prelude's templates belongs to the probe that a later note names.
    let mut unplaced = None;
    for diagnostic in diagnostics.iter().filter(|it| it.file == Some(SOURCE)) {
        if diagnostic.severity == Severity::Error {
            unplaced = Some(diagnostic.message.clone());
        }
        let position = first_lines.partition_point(|&first| first <= diagnostic.line);
        if let Some(position) = position.checked_sub(1)
            && let Some(message) = unplaced.take()
        {
            blamed.entry(position).or_insert(message);
        }
    }
    blamed
}

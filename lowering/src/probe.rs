//! Compiles many probes in one compiler run.

use std::collections::BTreeMap;

use shiftlint_recurrence::ir::Function;

use crate::compiler::failed;
use crate::languages::texts;
pub use crate::languages::{Model, ProbeSetup};
use crate::report::{Compiled, Diagnostic, SOURCE, Severity, first_message};
use crate::translate::NAME_PREFIX;
use crate::worker::Probes;
use crate::{Compilers, Error, Language, Worker};

/// A probe's text names its function so.
pub const NAME: &str = "SHIFTLINT_PROBE";

/// The definitions that a probe's text relies on.
pub fn prelude(language: Language) -> &'static str {
    texts(language).prelude
}

impl ProbeSetup {
    /// The build that a finding describes.
    pub fn main(language: Language) -> Self {
        Self { language, model: texts(language).main_model }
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

    fn compile<T>(
        &self,
        compilers: &Compilers,
        text: String,
        in_worker: impl FnOnce(Probes) -> Result<Compiled<T>, Error>,
    ) -> Result<Compiled<T>, Error> {
        let probes = compilers.of(self.language).prepare(self, text)?;
        probes.map_or_else(|diagnostics| Ok(Err(diagnostics)), in_worker)
    }

    /// The unit's text, and the line on which each probe starts.
    fn text(&self, probes: &[&str], wanted: &[usize]) -> (String, Vec<usize>) {
        let mut text = prelude(self.language).to_owned();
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
                let problem = format!("rejects the probes: {}", first_message(&diagnostics));

                return Err(failed(texts(self.language).compiler, problem));
            }
            for (position, message) in blamed.into_iter().rev() {
                results[batch.remove(position)] = Err(message);
            }
        }
        Ok(results)
    }
}

/// The first error of each probe, by its position in the batch.
fn blame(diagnostics: &[Diagnostic], first_lines: &[usize]) -> BTreeMap<usize, String> {
    let mut blamed = BTreeMap::new();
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

//! Checks that a fix adds no error or warning to the real translation unit.

use std::collections::{HashMap, HashSet};

use shiftlint_lowering::Compilers;

use super::includes::Includes;
use super::unit::{Compilation, Diagnostic, Severity, Unit};
use super::{Build, Projects};
use crate::{Error, Language, Source};

const STRICT: &str = "-Wall -Wextra -Wpedantic -Wconversion -Wsign-conversion -Wshadow \
    -Wold-style-cast -Wno-invalid-utf8 -fmacro-backtrace-limit=0";

enum Outcome {
    Compared(Option<String>),
    /// The original does not compile this way.
    Broken,
    /// Nor will it any other way.
    LacksHeader,
}

impl Projects {
    /// The first error or warning that `fixed` has and `source` has not, if `source` compiles here.
    /// A header that both languages use is checked in both.
    pub fn new_diagnostic(
        &self,
        compilers: &Compilers,
        source: &Source,
        build: &Build,
        fixed: &[u8],
    ) -> Result<Option<String>, Error> {
        let includes = Includes::new(self, &source.path, &build.flags);
        // The fix may include one more of the project's headers, whose folder clang must know.
        let mut build = build.clone();
        let fixed_source = Source::new(source.path.clone(), fixed.into());
        build.flags.extend(includes.closure(&fixed_source, &[]).inferred_flags());

        let also_cpp = self.is_also_cpp(source, &build).then_some(Language::Cpp);
        for language in [build.language].into_iter().chain(also_cpp) {
            for unit in self.units(compilers, source, &build, language, &includes) {
                match compare_in(&unit?, &source.text, fixed)? {
                    Outcome::Compared(Some(new)) => return Ok(Some(new)),
                    Outcome::Compared(None) | Outcome::LacksHeader => break,
                    Outcome::Broken => {}
                }
            }
        }
        Ok(None)
    }
}

fn compare_in(unit: &Unit, original: &[u8], fixed: &[u8]) -> Result<Outcome, Error> {
    for standard in &unit.standards {
        let flags: Vec<_> = STRICT.split(' ').map(str::to_owned).chain(standard.clone()).collect();
        let after = unit.compile(fixed, &flags)?;
        if after.first_error().is_none() && !after.diagnostics.iter().any(|it| it.in_source) {
            return Ok(Outcome::Compared(None));
        }
        let before = unit.compile(original, &flags)?;
        // With one header missing here, the one that the fix includes may well be too.
        let lacks_header = before.missing_header.is_some();
        match (before.first_error(), after.first_error()) {
            (Some(error), _) if lacks_header || is_not_found(error) => {
                return Ok(Outcome::LacksHeader);
            }
            (Some(_), _) => {}
            (None, Some(error)) if lacks_header && is_not_found(error) => {
                return Ok(Outcome::LacksHeader);
            }
            (None, error) => {
                let new = error.or_else(|| new_warning(&before, &after));
                return Ok(Outcome::Compared(new.map(describe)));
            }
        }
    }
    Ok(Outcome::Broken)
}

fn is_not_found(error: &Diagnostic) -> bool {
    error.message.contains("' file not found")
}

/// Lines move, so warnings are counted by file and name.
fn new_warning<'a>(before: &Compilation, after: &'a Compilation) -> Option<&'a Diagnostic> {
    let mut surplus = HashMap::<_, isize>::new();
    for (compilation, step) in [(after, 1), (before, -1)] {
        for warning in warnings(compilation) {
            *surplus.entry((&warning.file, &warning.option)).or_default() += step;
        }
    }
    let old_messages: HashSet<_> = warnings(before).map(|old| &old.message).collect();
    let more_frequent = warnings(after).filter(|it| surplus[&(&it.file, &it.option)] > 0);
    more_frequent.min_by_key(|warning| old_messages.contains(&warning.message))
}

fn warnings(compilation: &Compilation) -> impl Iterator<Item = &Diagnostic> {
    compilation.diagnostics.iter().filter(|it| it.severity == Severity::Warning)
}

fn describe(diagnostic: &Diagnostic) -> String {
    match diagnostic.severity {
        Severity::Warning => format!("warning: {} [{}]", diagnostic.message, diagnostic.option),
        _ => format!("error: {}", diagnostic.message),
    }
}

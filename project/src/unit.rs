//! The ways to have clang read a buffer as part of a real translation unit.

use std::iter;
use std::path::PathBuf;

use itertools::Itertools;
use shiftlint_syntax::{FileKind, Language, Source, is_unit};

use crate::build::{last_standard, suits};
use crate::build_files::COMPILER_DEFAULT;
use crate::configuration::Build;
use crate::includes::Includes;
use crate::projects::Projects;

const NEWEST_STANDARD: u16 = 2023;

/// One way to get clang to read a source: alone, or through a file that includes it.
pub struct TranslationUnit<'a> {
    pub source: &'a Source,
    pub includer: Option<PathBuf>,
    pub language: Language,
    pub flags: Vec<String>,
    /// The flags that select each standard worth trying, lowest first.
    pub standards: Vec<Vec<String>>,
}

impl Projects {
    /// The source alone, then the units of `language` that include it, nearest first.
    pub fn units<'a>(
        &'a self,
        source: &'a Source,
        build: &'a Build,
        language: Language,
        includes: &'a Includes,
    ) -> impl Iterator<Item = TranslationUnit<'a>> {
        let is_of_language = move |unit: &PathBuf| {
            (FileKind::of(unit) == Some(FileKind::C)) == (language == Language::C)
        };
        let includers = includes.including_units().filter(is_of_language);
        let includers = includers.take(if is_unit(&source.path) { 0 } else { usize::MAX });
        iter::once(None).chain(includers.map(Some)).map(move |includer| {
            let closure = includes.closure(source, includer.as_slice());
            let own = build.flags.iter().filter(|flag| suits(flag, language) && *flag != "-ansi");
            let flags = own.cloned().chain(closure.inferred_flags()).collect();
            let lowest = self.lowest_standard(&source.path, build, language);
            let standards = standards_to_try(lowest, &build.flags, language);
            TranslationUnit { source, includer, language, flags, standards }
        })
    }

    /// Calls `visit` with the units of each language that compiles the source. A header for both
    /// languages has its own first. `fixed` may include more than the source does.
    pub fn for_each_language(
        &self,
        source: &Source,
        fixed: &Source,
        build: &Build,
        mut visit: impl FnMut(&mut dyn Iterator<Item = TranslationUnit>),
    ) {
        let includes = Includes::new(self, &source.path, &build.flags);
        let also_cpp = self.is_also_cpp(source, build).then_some(Language::Cpp);
        for language in iter::once(build.language).chain(also_cpp) {
            visit(&mut self.units(fixed, build, language, &includes));
        }
    }
}

fn standards_to_try(lowest: Option<u16>, flags: &[String], language: Language) -> Vec<Vec<String>> {
    let in_flags = last_standard(flags, language);
    let first = lowest.or(in_flags).unwrap_or(COMPILER_DEFAULT);
    let years = [first, in_flags.unwrap_or(COMPILER_DEFAULT), NEWEST_STANDARD];
    let dialect = if language == Language::C { "gnu" } else { "gnu++" };
    let is_spelt = flags.iter().any(|flag| flag.starts_with("-std=") && suits(flag, language));
    let selecting = |year: u16| {
        let is_selected = is_spelt && Some(year) == in_flags;
        Vec::from_iter((!is_selected).then(|| format!("-std={dialect}{:02}", year % 100)))
    };
    years.into_iter().filter(|year| *year >= first).unique().map(selecting).collect()
}

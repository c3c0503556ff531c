//! The ways to have clang read a buffer as part of a real translation unit.

use std::ffi::OsString;
use std::iter;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use shiftlint_lowering::clang::{Job, VIRTUAL_FOLDER};

use super::build::{last_standard, suits};
use super::includes::Includes;
use super::standards::COMPILER_DEFAULT;
use super::{Build, Projects, is_unit};
use crate::source::FileKind;
use crate::{Language, Source};

const NEWEST_STANDARD: u16 = 2023;

/// Without the last two, old C would take the name of a missing macro for a function or a type.
const ALWAYS: &str = "-ferror-limit=0 -fno-spell-checking -ftemplate-backtrace-limit=1 \
    -Werror=implicit-function-declaration -Werror=implicit-int";

/// One way to get clang to read a source: alone, or through a file that includes it.
pub struct Unit<'a> {
    source: &'a Source,
    pub includer: Option<PathBuf>,
    language: Language,
    flags: Vec<String>,
    /// The flags that select each standard worth trying, lowest first.
    pub standards: Vec<Vec<String>>,
}

impl Projects {
    /// The source alone, then the units of `language` that include it, nearest first.
    pub(super) fn units<'a>(
        &'a self,
        source: &'a Source,
        build: &'a Build,
        language: Language,
        includes: &'a Includes,
    ) -> impl Iterator<Item = Unit<'a>> {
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
            Unit { source, includer, language, flags, standards }
        })
    }

    /// Calls `visit` with the units of each language that compiles the source. A header for both
    /// languages has its own first. `fixed` may include more than the source does.
    pub fn for_each_language(
        &self,
        source: &Source,
        fixed: &Source,
        build: &Build,
        mut visit: impl FnMut(&mut dyn Iterator<Item = Unit>),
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

impl Unit<'_> {
    /// The unit with `text` in place of the source.
    pub fn job(&self, driver: &Path, text: Vec<u8>, extra_flags: &[String]) -> Job {
        let path = &self.source.path;
        let mut arguments = vec![OsString::from(driver)];
        arguments.extend(ALWAYS.split(' ').map(OsString::from));
        arguments.extend(self.flags.iter().chain(extra_flags).map(OsString::from));
        arguments.push(if self.language == Language::C { "-xc" } else { "-xc++" }.into());
        let mut files = vec![(path.into(), text)];
        match self.includer.as_ref().or(is_unit(path).then_some(path)) {
            Some(main) => arguments.push(main.into()),
            // As the main file, a header would be warned of for `#pragma once` and unused functions.
            None => {
                let main = OsString::from(format!("{VIRTUAL_FOLDER}/unit"));
                let name = path.as_os_str().as_encoded_bytes();
                let [open, close] =
                    if name.contains(&b'"') { [b"<", b">"] } else { [b"\"", b"\""] };
                arguments.push(main.clone());
                files.push((main, [&b"#include "[..], open, name, close, b"\n"].concat()));
            }
        }
        Job { arguments, files, ..Job::default() }
    }
}

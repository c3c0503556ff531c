//! Compiles a buffer as part of a real translation unit.

use std::collections::HashSet;
use std::path::{Component, Path, PathBuf};
use std::sync::LazyLock;
use std::{fs, io, iter};

use itertools::Itertools;
use regex::Regex;
use shiftlint_lowering::Compilers;
use tempfile::TempDir;

use super::build::{last_standard, suits};
use super::includes::{Closure, Includes};
use super::layout::folder_of;
use super::standards::COMPILER_DEFAULT;
use super::{Build, Projects, is_unit, scan};
use crate::files::{absolute, real_path};
use crate::source::FileKind;
use crate::{Error, Language, Source};

/// How many of the units that include a header are tried after the header alone.
const INCLUDERS_TRIED: usize = 2;
const NEWEST_STANDARD: u16 = 2023;

const ALWAYS: &str = "-fsyntax-only -ferror-limit=0 -fno-spell-checking -fno-caret-diagnostics \
    -fno-color-diagnostics -fmessage-length=0 -ftemplate-backtrace-limit=1 \
    -Xclang -fno-diagnostics-use-presumed-location -Xclang -sys-header-deps";

/// One way to get clang to read a source: alone, or through a file that includes it.
pub struct Unit<'a> {
    compilers: &'a Compilers,
    source: &'a Source,
    includer: Option<PathBuf>,
    language: Language,
    flags: Vec<String>,
    /// The flags that select each standard worth trying, lowest first.
    pub standards: Vec<Vec<String>>,
    scratch: TempDir,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Note,
    Warning,
    Error,
}

#[derive(Debug)]
pub struct Diagnostic {
    pub severity: Severity,
    /// Empty if it is about the flags.
    pub file: PathBuf,
    pub line: usize,
    /// Whether `file` is the source.
    pub in_source: bool,
    pub message: String,
    /// Such as `-Wshadow`, or empty.
    pub option: String,
}

pub struct Compilation {
    pub diagnostics: Vec<Diagnostic>,
    /// The other files that clang read.
    pub read: Vec<PathBuf>,
    /// The first header that an empty file stood in for.
    pub missing_header: Option<String>,
}

impl Compilation {
    pub fn first_error(&self) -> Option<&Diagnostic> {
        self.diagnostics.iter().find(|diagnostic| diagnostic.severity == Severity::Error)
    }
}

impl Projects {
    /// The source alone, then the nearest units of `language` that include it.
    pub(super) fn units<'a>(
        &'a self,
        compilers: &'a Compilers,
        source: &'a Source,
        build: &'a Build,
        language: Language,
        includes: &'a Includes,
    ) -> impl Iterator<Item = Result<Unit<'a>, Error>> {
        let is_of_language = move |unit: &PathBuf| {
            (FileKind::of(unit) == Some(FileKind::C)) == (language == Language::C)
        };
        let includers = includes.including_units().filter(is_of_language).take(INCLUDERS_TRIED);
        let includers = includers.take(if is_unit(&source.path) { 0 } else { usize::MAX });
        iter::once(None).chain(includers.map(Some)).map(move |includer| {
            let closure = includes.closure(source, includer.as_slice());
            let scratch = tempfile::tempdir().map_err(scratch_error)?;
            write_stand_ins(&scratch.path().join("missing"), source, &closure);
            let own = build.flags.iter().filter(|flag| suits(flag, language) && *flag != "-ansi");
            let flags = own.cloned().chain(closure.inferred_flags()).collect();
            let lowest = self.lowest_standard(&source.path, build, language);
            let standards = standards_to_try(lowest, &build.flags, language);
            Ok(Unit { compilers, source, includer, language, flags, standards, scratch })
        })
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

/// A missing header would end the compilation. These come last in the search, after the system's.
fn write_stand_ins(folder: &Path, source: &Source, closure: &Closure) {
    let texts = closure.headers.iter().map(|header| &header.source).chain([source]);
    let optional: HashSet<_> =
        texts.flat_map(|it| scan::optional_includes(&it.text)).map(|it| it.name).collect();
    for name in closure.unresolved().filter(|name| !optional.contains(*name)) {
        if Path::new(name).components().all(|part| matches!(part, Component::Normal(_))) {
            let path = folder.join(name);
            // Without its stand-in, clang names the header as missing.
            let _ = fs::create_dir_all(folder_of(&path)).and_then(|()| fs::write(&path, ""));
        }
    }
}

fn scratch_error(cause: io::Error) -> Error {
    let message = format!("cannot hold temporary files: {cause}. Set TMPDIR to a folder that can");
    Error::File { path: std::env::temp_dir(), message }
}

impl Unit<'_> {
    /// Writes a temporary file and returns its path.
    pub fn write(&self, name: &str, text: &[u8]) -> Result<String, Error> {
        let path = self.scratch.path().join(name);
        fs::write(&path, text).map_err(scratch_error)?;
        Ok(path.display().to_string())
    }

    /// Checks the unit with `text` in place of the source.
    pub fn compile(&self, text: &[u8], extra_flags: &[String]) -> Result<Compilation, Error> {
        let stand_ins = self.scratch.path().join("missing");
        let list = self.write("read", b"")?;
        let mut arguments: Vec<_> = ALWAYS.split(' ').map(str::to_owned).collect();
        arguments.extend(["-Xclang", "-header-include-file", "-Xclang", &list].map(str::to_owned));
        arguments.extend(self.flags.iter().chain(extra_flags).cloned());
        arguments.push(format!("-idirafter{}", stand_ins.display()));
        arguments.push(if self.language == Language::C { "-xc" } else { "-xc++" }.into());
        let stdin = self.add_input(text, &mut arguments)?;
        let output = self.compilers.run_in_context(self.language, &arguments, &stdin)?;

        let list = fs::read(&list).map_err(scratch_error)?;
        let list = String::from_utf8_lossy(&list).replace("\\\"", "\"").replace("\\\\", "\\");
        let mut read: Vec<_> = list.lines().unique().map(|path| absolute(path.as_ref())).collect();
        let missing_header = read.iter().find_map(|path| path.strip_prefix(&stand_ins).ok());
        let missing_header = missing_header.map(|name| name.display().to_string());
        read.retain(|path| !path.starts_with(&self.scratch) && *path != self.source.path);
        read.extend(self.includer.clone());
        Ok(Compilation { diagnostics: self.parse(&output.stderr), read, missing_header })
    }

    /// Names the main file, and returns the standard input.
    fn add_input(&self, text: &[u8], arguments: &mut Vec<String>) -> Result<Vec<u8>, Error> {
        let path = &self.source.path;
        let Some(name) =
            path.to_str().filter(|it| !it.contains([';', '"', '\n']) && path.is_file())
        else {
            // clang cannot remap this path, so it reads the text as a file of the same folder.
            arguments.extend([format!("-iquote{}", folder_of(path).display()), "-".into()]);
            return Ok(text.into());
        };
        let remap = format!("{name};{}", self.write("buffer", text)?);
        arguments.extend(["-Xclang", "-remap-file", "-Xclang", &remap].map(str::to_owned));
        // As the main file, a header would be warned of for `#pragma once` and unused functions.
        let main = self.includer.as_deref().or(is_unit(path).then_some(path));
        arguments.push(main.map_or("-".into(), |main| main.display().to_string()));
        Ok(if main.is_none() { format!("#include \"{name}\"\n").into() } else { Vec::new() })
    }

    fn parse(&self, stderr: &str) -> Vec<Diagnostic> {
        static LINE: LazyLock<Regex> = LazyLock::new(|| {
            let place = r"(?:(.+?):([0-9]+):[0-9]+: |[^ :]+: )?";
            Regex::new(&format!(
                r"^{place}(?:fatal )?(error|warning|note): (.*?)(?: \[(-W[^ ]+)\])?$"
            ))
            .expect("a valid pattern")
        });
        let real_source = real_path(&self.source.path);
        let mut is_source = std::collections::HashMap::new();
        let diagnostic = |captures: regex::Captures| {
            let part = |index| captures.get(index).map_or("", |found| found.as_str());
            let file = PathBuf::from(part(1));
            Diagnostic {
                severity: match part(3) {
                    "note" => Severity::Note,
                    "warning" => Severity::Warning,
                    _ => Severity::Error,
                },
                line: part(2).parse().unwrap_or(0),
                in_source: *is_source
                    .entry(file.clone())
                    .or_insert_with(|| part(1) == "<stdin>" || real_path(&file) == real_source),
                file,
                message: part(4).into(),
                option: part(5).into(),
            }
        };
        stderr.lines().filter_map(|line| LINE.captures(line)).map(diagnostic).collect()
    }
}

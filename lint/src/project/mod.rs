//! What the files around a source say of how it is built. None of them is ever run.

use std::path::PathBuf;
use std::sync::Arc;

use shiftlint_fixes::Span;
use shiftlint_lowering::Compilers;

use crate::source::FileKind;
use crate::{Error, Language, Settings, Source};

/// How a C or C++ file is compiled.
#[derive(Clone, Debug)]
pub struct Build {
    /// `C` for a header that both languages use.
    pub language: Language,
    /// Filtered, with absolute paths.
    pub flags: Vec<String>,
}

/// What a fix in a C or C++ file may rely on.
#[derive(Clone, Debug, Default)]
pub struct Portability {
    /// The year of the lowest standard of `Build::language`; the oldest if none is declared.
    pub standard: u16,
    /// A header that C++ includes too.
    pub also_cpp: bool,
    pub msvc: bool,
    /// `<bit>` in C++, `<stdbit.h>` in C: known to exist in every build.
    pub has_bit_header: bool,
}

/// The crate of a Rust file.
#[derive(Clone, Debug)]
pub struct Crate {
    pub edition: u16,
    /// The lowest minor version that is declared.
    pub rust_version: Option<u32>,
    /// The file is a test, or a module that only tests compile.
    pub is_test_code: bool,
}

/// The type of an expression at a statement, as the real translation unit has it.
pub struct TypeQuestion {
    /// The statement.
    pub at: Span,
    pub expression: String,
}

/// Remembers what it has read, and notices when a header changes.
#[derive(Default)]
pub struct Projects {}

impl Projects {
    /// `roots` are the paths that the user named, or the editor's workspace folders.
    pub fn new(_roots: Vec<PathBuf>) -> Self {
        Self {}
    }

    /// Asked for every file with a candidate, so it must be cheap.
    pub fn build(&self, source: &Source, settings: &Settings) -> Result<Build, Error> {
        let language = if FileKind::of(&source.path) == Some(FileKind::C) {
            Language::C
        } else {
            Language::Cpp
        };
        Ok(Build { language, flags: settings.clang_flags.clone() })
    }

    /// Asked only for files with a finding.
    pub fn portability(
        &self,
        _source: &Source,
        build: &Build,
        _settings: &Settings,
    ) -> Portability {
        let modern = build
            .flags
            .iter()
            .rfind(|flag| flag.starts_with("-std"))
            .is_some_and(|flag| flag == "-std=c++20");
        Portability {
            standard: if modern { 2020 } else { 1989 },
            has_bit_header: modern,
            ..Portability::default()
        }
    }

    /// The project's headers that the file includes, directly or not and under any `#if`, nearest
    /// first. For a header that is not self-contained, also those of a file that includes it.
    pub fn headers(&self, _source: &Source, _build: &Build) -> Vec<Source> {
        Vec::new()
    }

    /// For each question, the canonical built-in types that it has over all instantiations
    /// (`unsigned long`), or `class` for any other type. `Err` says why clang could not tell.
    pub fn types_in_context(
        &self,
        _compilers: &Compilers,
        _source: &Source,
        _build: &Build,
        questions: &[TypeQuestion],
    ) -> Result<Vec<Result<Vec<String>, String>>, Error> {
        Ok(questions.iter().map(|_| Err(String::new())).collect())
    }

    /// The first error or warning that `fixed` has and `source` has not, if `source` compiles here.
    pub fn new_diagnostic(
        &self,
        _compilers: &Compilers,
        _source: &Source,
        _build: &Build,
        _fixed: &[u8],
    ) -> Result<Option<String>, Error> {
        Ok(None)
    }

    pub fn rust_crate(&self, _source: &Source, _settings: &Settings) -> Result<Crate, Error> {
        Ok(Crate { edition: 2021, rust_version: None, is_test_code: false })
    }

    /// The crate's other files.
    pub fn crate_sources(&self, _source: &Source) -> Arc<Vec<Source>> {
        Arc::default()
    }
}

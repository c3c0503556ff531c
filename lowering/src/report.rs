//! What a compiler has said of a source, and what it has read in it.

use std::ops::Range;
use std::path::Path;

use bstr::ByteSlice;
use serde::{Deserialize, Serialize};

/// An index into [`Report::files`].
pub type FileId = usize;
/// An index into [`Report::definitions`].
pub type DefinitionId = usize;

pub const SOURCE: FileId = 0;
/// Holds the built-in headers, and the files of jobs that are on no disk.
pub const VIRTUAL_FOLDER: &str = if cfg!(windows) { "C:/<shiftlint>" } else { "/<shiftlint>" };

/// What a text compiles to, or else what the compiler says of it.
pub type Compiled<T> = Result<T, Vec<Diagnostic>>;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Report {
    pub diagnostics: Vec<Diagnostic>,
    /// All that were read.
    pub files: Vec<ReadFile>,
    pub missing_headers: Vec<String>,
    /// The outermost functions around the sites.
    pub functions: Vec<SourceFunction>,
    /// All that those functions use, directly or not.
    pub definitions: Vec<Definition>,
    /// For each site, the canonical types of its expression over all instantiations: `class`
    /// stands for any that is volatile or no built-in integer.
    pub types: Vec<Result<Vec<String>, UnknownType>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
pub enum UnknownType {
    /// It has fewer values than its type.
    #[error("it is a bit-field")]
    BitField,
    /// Also if it rests on a declaration that has an error.
    #[error("no unit that was tried compiles or instantiates this code")]
    NotCompiled,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Severity {
    Note,
    Warning,
    Error,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Diagnostic {
    pub severity: Severity,
    /// `None` if it is about the flags.
    pub file: Option<FileId>,
    pub line: usize,
    pub offset: usize,
    pub message: String,
    /// Such as `-Wshadow` or `E0308`, or empty.
    pub option: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ReadFile {
    path: Vec<u8>,
    pub is_system: bool,
    /// Each `#include` of it that the preprocessor has met. One without a file is a flag.
    pub included_at: Vec<(Option<FileId>, usize)>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct SourceFunction {
    pub span: Range<usize>,
    /// Why it cannot be compiled.
    pub fault: Option<String>,
    /// Each name and macro in it, by its offset.
    pub uses: Vec<(usize, DefinitionId)>,
    /// For each instance and lambda: its name, a variable's name or none, and the type.
    pub types: Vec<(String, String, String)>,
    /// It is a template, and was instantiated with each built-in integer type that it takes.
    pub has_every_type: bool,
    /// The starts of the sites that are compiled if a template gets a class.
    pub reached_by_class: Vec<usize>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Definition {
    pub name: String,
    pub kind: DefinitionKind,
    /// `None` for what the compiler or a flag defines.
    pub file: Option<FileId>,
    /// That of its name.
    pub offset: usize,
    /// What its type, or a constant's value, is made of.
    pub uses: Vec<DefinitionId>,
    /// A macro's tokens, less its parameters.
    pub words: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum DefinitionKind {
    Macro,
    FunctionMacro,
    /// A local variable or a function's parameter.
    Local,
    Constant,
    /// A global or a field.
    Variable,
    Alias,
    /// Also an enum.
    Class,
    /// A class template, as its own members see it.
    DependentClass,
    TypeParameter,
    ValueParameter,
    Other,
}

impl ReadFile {
    pub fn path(&self) -> &Path {
        self.path.to_path().unwrap_or(Path::new(""))
    }
}

impl Report {
    pub fn errors(&self) -> impl Iterator<Item = &Diagnostic> {
        self.diagnostics.iter().filter(|diagnostic| diagnostic.severity == Severity::Error)
    }

    /// Whether it has errors that no missing header explains.
    pub fn may_need_newer_standard(&self) -> bool {
        self.errors().next().is_some() && self.missing_headers.is_empty()
    }

    pub fn function_at(&self, offset: usize) -> Option<&SourceFunction> {
        let later = self.functions.partition_point(|function| function.span.start <= offset);
        self.functions[..later].last().filter(|function| function.span.contains(&offset))
    }

    /// The files on disk that were read, but for the source.
    pub fn headers(&self) -> impl Iterator<Item = &Path> {
        let others = self.files.iter().skip(1).map(ReadFile::path);
        others.filter(|path| !path.starts_with(VIRTUAL_FOLDER))
    }
}

pub(crate) fn first_message(diagnostics: &[Diagnostic]) -> &str {
    diagnostics.first().map_or("it gave no reason", |first| &first.message)
}

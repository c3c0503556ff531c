//! Jobs for the clang that is linked in. They run in the worker.

mod ffi;

use std::ffi::OsString;
use std::ops::Range;

use serde::{Deserialize, Serialize};

pub use crate::report::VIRTUAL_FOLDER;
pub(crate) use ffi::{Product, Sink, compile, format, module};

/// One translation unit.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Job {
    /// A driver's command line. Its first word decides where system headers are sought.
    pub arguments: Vec<OsString>,
    /// Read in place of the disk. The first is the source: the file that the job is about.
    pub files: Vec<(OsString, Vec<u8>)>,
    /// The spans of the source whose types, or whose enclosing functions, are wanted.
    pub sites: Vec<Range<usize>>,
    /// Sorted. From each offset of the source on, lines are numbered from the given one.
    pub line_marks: Vec<(usize, u32)>,
    /// Outside the source, function bodies are read only in the project's files that hold one of
    /// these words. The empty one stands for every file but the C++ library's.
    pub body_words: Vec<String>,
}

/// Some spans of a text, for clang-format to lay out.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FormatJob {
    /// The file's, which says what language it is.
    pub name: String,
    pub text: Vec<u8>,
    /// The texts of the `.clang-format` files, each after the one that it inherits from.
    pub settings: Vec<String>,
    pub spans: Vec<Range<usize>>,
}

impl Job {
    /// For a text that is on no disk.
    pub(crate) fn of_text(arguments: impl Iterator<Item: Into<OsString>>, text: String) -> Self {
        let path = OsString::from(format!("{VIRTUAL_FOLDER}/text"));
        let arguments = arguments.map(Into::into).chain([path.clone()]).collect();
        Self { arguments, files: vec![(path, text.into_bytes())], ..Self::default() }
    }
}

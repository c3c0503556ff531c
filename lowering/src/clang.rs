//! Jobs for the clang that is linked in. They run in the worker.

mod ffi;

use std::ffi::OsString;
use std::ops::Range;

use serde::{Deserialize, Serialize};

pub(crate) use ffi::{Product, Sink, compile};

/// One translation unit.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Job {
    /// A driver's command line. Its first word decides where system headers are sought.
    pub arguments: Vec<OsString>,
    /// Read in place of the disk. The first is the source: the file that the job is about.
    pub files: Vec<(OsString, Vec<u8>)>,
    /// The functions around these spans of the source are compiled.
    pub sites: Vec<Range<usize>>,
    /// Sorted. From each offset of the source on, lines are numbered from the given one.
    pub line_marks: Vec<(usize, u32)>,
    /// Outside the source, function bodies are read only in the project's files that hold one of
    /// these words. Every file holds the empty one.
    pub body_words: Vec<String>,
}

/// Holds the built-in headers, and the files of jobs that are on no disk.
pub const VIRTUAL_FOLDER: &str = "/<shiftlint>";

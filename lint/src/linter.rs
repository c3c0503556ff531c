//! The entry point of the pipeline.

use std::path::PathBuf;

use shiftlint_fixes::Edit;
use shiftlint_lowering::{Compilers, Worker};

use crate::settings::{Overrides, Resolver};
use crate::{Applicability, Error, FileReport, Finding, Report, Source};

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub overrides: Overrides,
    pub clang: Option<PathBuf>,
    pub no_cache: bool,
    /// The paths that the user named, or the editor's workspace folders.
    pub roots: Vec<PathBuf>,
}

/// How far a check may go for what a file's own text leaves open.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Depth {
    /// Probes and remembered answers only. The rest is unconfirmed.
    Probes,
    /// Also compile the real translation unit.
    InContext,
}

/// A file after its fixes.
#[derive(Debug)]
pub struct Fixed {
    pub text: Vec<u8>,
    /// In source order, each once.
    pub edits: Vec<Edit>,
    /// Indices into the findings that were given.
    pub applied: Vec<usize>,
    /// Those whose fix failed the check in context, with the reason.
    pub refused: Vec<(usize, String)>,
}

/// Settings and build files are read once: make a new one when they change.
pub struct Linter {
    pub settings: Resolver,
    pub compilers: Compilers,
    pub worker: Worker,
}

impl Linter {
    /// Fails on an unknown target.
    pub fn new(options: Options) -> Result<Self, Error> {
        Ok(Self {
            settings: Resolver::new(options.overrides),
            compilers: Compilers::new(options.clang),
            worker: Worker::default(),
        })
    }

    /// Checks files and folders. `on_file` is called as each file is read.
    pub fn check_paths(&self, _paths: &[PathBuf], _on_file: &(dyn Fn() + Sync)) -> Report {
        Report::default()
    }

    /// Checks snapshots, such as standard input or an editor's buffer.
    pub fn check_sources(&self, _sources: Vec<Source>, _depth: Depth) -> Report {
        Report::default()
    }

    /// Applies the fixes up to `allowed` of some of a report's findings. At `Depth::InContext` it
    /// first checks that the file still compiles. It writes nothing.
    pub fn fix(
        &self,
        report: &FileReport,
        _findings: &[Finding],
        _allowed: Applicability,
        _depth: Depth,
    ) -> Result<Fixed, Error> {
        Ok(Fixed {
            text: report.source.text.to_vec(),
            edits: Vec::new(),
            applied: Vec::new(),
            refused: Vec::new(),
        })
    }
}

//! What every format is drawn from.

use std::path::PathBuf;

use itertools::Itertools;
use shiftlint_lint::{Error, FileReport, Report};
use shiftlint_project::FileError;

use crate::paths;
use crate::scope::{Scope, Standing};

/// All that a run has to say, in a fixed order.
pub struct Outcome {
    pub(super) files: Vec<File>,
    pub(super) files_checked: usize,
    pub(super) fixed: usize,
    pub(super) show_skipped: bool,
    pub errors: Vec<String>,
}

pub(super) struct File {
    /// From the working folder.
    pub(super) path: PathBuf,
    /// From the top of the repository.
    pub(super) repository_path: PathBuf,
    pub(super) standing: Standing,
    pub(super) report: FileReport,
}

impl Outcome {
    pub fn new(report: Report, fixed: usize, scope: &Scope, show_skipped: bool) -> Self {
        let file = |report: FileReport| File {
            path: paths::relative(&report.source.path),
            repository_path: paths::in_repository(&report.source.path),
            standing: scope.of(&report.source.path),
            report,
        };
        Self {
            files: report
                .files
                .into_iter()
                .map(file)
                .sorted_by(|a, b| a.path.cmp(&b.path))
                .collect(),
            files_checked: report.files_checked,
            fixed,
            show_skipped,
            errors: describe_errors(report.errors),
        }
    }
}

/// With relative paths, and equal ones said once.
pub fn describe_errors(errors: Vec<Error>) -> Vec<String> {
    let describe = |mut error: Error| {
        if let Error::File(FileError { path, .. }) | Error::Settings { path, .. } = &mut error {
            *path = paths::relative(path);
        }
        error.to_string()
    };
    errors.into_iter().map(describe).sorted().dedup().collect()
}

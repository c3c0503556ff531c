//! The reports: one file for each format, all drawn from one [`Outcome`].

mod concise;
mod entry;
pub mod excerpt;
mod github;
mod gitlab;
mod human;
mod json;
pub mod patch;
mod sarif;
mod summary;

use std::path::PathBuf;

use itertools::Itertools;
use shiftlint_lint::{Error, FileReport, Report};
use shiftlint_project::FileError;

use crate::paths;
use crate::vendored::Vendored;
pub use entry::Item;
pub use summary::counted;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    #[value(alias = "full")]
    Human,
    Concise,
    Json,
    Sarif,
    Github,
    Gitlab,
}

impl Format {
    pub fn render(self, outcome: &Outcome, colour: bool) -> String {
        match self {
            Self::Human => human::render(outcome, colour),
            Self::Concise => concise::render(outcome),
            Self::Json => format!("{:#}\n", json::render(outcome)),
            Self::Sarif => format!("{:#}\n", sarif::render(outcome)),
            Self::Github => github::render(outcome),
            Self::Gitlab => format!("{:#}\n", gitlab::render(outcome)),
        }
    }
}

/// All that a run has to say, in a fixed order.
pub struct Outcome {
    files: Vec<File>,
    files_checked: usize,
    fixed: usize,
    show_skipped: bool,
    pub errors: Vec<String>,
}

struct File {
    /// From the working folder.
    path: PathBuf,
    is_vendored: bool,
    /// `--fix` leaves it alone.
    is_protected: bool,
    report: FileReport,
}

impl Outcome {
    pub fn new(report: Report, fixed: usize, vendored: &Vendored, show_skipped: bool) -> Self {
        let file = |report: FileReport| File {
            path: paths::relative(&report.source.path),
            is_vendored: vendored.contains(&report.source.path),
            is_protected: vendored.protects(&report.source.path),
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

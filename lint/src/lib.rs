//! The one pipeline from text snapshots to findings, shared by the command line and the server.

pub mod cache;
pub mod files;
pub mod finding;
pub mod linter;
pub mod project;
pub mod rule;
pub mod settings;
pub mod source;
pub mod suppression;

mod apply;
mod certify;
mod crate_copy;
mod names;
mod other_builds;
mod pipeline;
mod repair;
mod site;
mod syntax;
mod text;

pub use finding::{
    Applicability, FileReport, Finding, Fix, Location, Notice, Probe, Report, Skipped, Unconfirmed,
};
pub use linter::{Depth, Fixed, Linter, Options, Progress};
pub use rule::Rule;
pub use settings::Settings;
pub use shiftlint_fixes::{Edit, Span};
pub use shiftlint_lowering::{Cost, Language, Target, Verdict};
pub use source::Source;

/// The tool could not do its job.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Tool(#[from] shiftlint_lowering::Error),
    #[error("{}: {message}", path.display())]
    File { path: std::path::PathBuf, message: String },
    #[error("{}:{line}:{column}: {message}", path.display())]
    Settings { path: std::path::PathBuf, line: usize, column: usize, message: String },
}

//! Failures of the tool, as opposed to verdicts on code.

use shiftlint_project::FileError;

/// The tool could not do its job.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Tool(#[from] shiftlint_lowering::Error),
    #[error(transparent)]
    File(#[from] FileError),
    #[error("{}:{line}:{column}: {message}", path.display())]
    Settings { path: std::path::PathBuf, line: usize, column: usize, message: String },
}

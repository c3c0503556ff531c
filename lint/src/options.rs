//! What a caller chooses for a check, and hears while it runs.

use std::path::PathBuf;

use crate::config::Overrides;

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub overrides: Overrides,
    pub clang: Option<PathBuf>,
    pub no_cache: bool,
    /// The paths that the user named, or the editor's workspace folders.
    pub roots: Vec<PathBuf>,
}

/// How far a check goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Depth {
    /// Probes and remembered answers only. No finding has a fix, and a loop whose types only the
    /// real translation unit can tell may be unconfirmed.
    Findings,
    /// Also compile the real translation units, and certify the fixes.
    Fixes,
}

/// What a long check has just done.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    /// It is done with one more file.
    File,
    /// It has found fixes to certify in this many more files.
    ToCertify(usize),
    /// It has certified those of one file.
    Certified,
}

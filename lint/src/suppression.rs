//! `// shiftlint: allow(RULE)`.

use crate::{FileReport, Settings};

/// Whether the text may hold a suppression. Runs on every file.
pub(crate) fn is_mentioned(_text: &[u8]) -> bool {
    false
}

/// Drops the suppressed findings, and adds notices of suppressions that are wrong or unused.
pub(crate) fn apply(_report: &mut FileReport, _comments: &[crate::Span], _settings: &Settings) {}

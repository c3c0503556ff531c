//! What the pipeline says of a file.

use serde::Serialize;
use shiftlint_lowering::{Cost, Language};
use shiftlint_recurrence::Recurrence;
use shiftlint_syntax::{Edit, Location, Source};

use crate::change::Change;
use crate::error::Error;
use crate::rule::Rule;

#[derive(Debug, Default)]
pub struct Report {
    /// The files with something to say, by path.
    pub files: Vec<FileReport>,
    pub files_checked: usize,
    /// Files or tools that failed. The rest was still checked.
    pub errors: Vec<Error>,
}

/// Each list is in source order.
#[derive(Clone, Debug)]
pub struct FileReport {
    pub source: Source,
    pub findings: Vec<Finding>,
    pub unconfirmed: Vec<Unconfirmed>,
    pub skipped: Vec<Skipped>,
    pub notices: Vec<Notice>,
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub rule: Rule,
    pub location: Location,
    /// One line: "this loop computes `ceil(bits / 7)` of `v`".
    pub message: String,
    /// The enclosing function's name, or empty.
    pub function: String,
    /// The input, as the source spells it.
    pub value: String,
    /// For the main build and, in a template, the 64-bit instance.
    pub recurrence: Recurrence,
    /// One for each target.
    pub costs: Vec<Cost>,
    /// The fix, or why there is none.
    pub fix: Result<Fix, String>,
    pub probe: Probe,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Applicability {
    Safe,
    Unsafe,
}

#[derive(Clone, Debug)]
pub struct Fix {
    /// Why the fix is unsafe, each as a clause. A safe fix has none.
    pub assumptions: Vec<String>,
    pub(crate) change: Change,
    /// Its real function was compiled and compared.
    pub is_certified: bool,
    /// What was proved, as a sentence.
    pub proof: String,
    pub probe: Probe,
    /// What `probe` was proved equal to: the loop, with any statement that the fix takes in.
    pub original: Probe,
}

impl Fix {
    /// In source order; they do not overlap.
    pub fn edits(&self) -> &[Edit] {
        &self.change.edits
    }

    pub fn applicability(&self) -> Applicability {
        if self.assumptions.is_empty() { Applicability::Safe } else { Applicability::Unsafe }
    }
}

/// The loop or its fix as a header-free function.
#[derive(Clone, Debug)]
pub struct Probe {
    pub language: Language,
    pub text: String,
}

/// A candidate for which there is no IR.
#[derive(Clone, Debug)]
pub struct Unconfirmed {
    pub location: Location,
    pub cause: String,
    pub remedy: String,
}

/// A candidate that is not the idiom, is there on purpose, or would not pay.
#[derive(Clone, Debug)]
pub struct Skipped {
    pub location: Location,
    pub reason: String,
    /// Present if it is the idiom.
    pub recurrence: Option<Recurrence>,
    pub costs: Vec<Cost>,
    pub probe: Option<Probe>,
}

/// A mistake in a suppression comment.
#[derive(Clone, Debug)]
pub struct Notice {
    pub location: Location,
    /// `unknown-rule` or `unused-suppression`.
    pub code: &'static str,
    pub message: String,
}

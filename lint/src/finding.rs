//! What the pipeline says of a file.

use itertools::Itertools;
use serde::Serialize;
use shiftlint_lowering::{Cost, Language};
use shiftlint_recurrence::Recurrence;
use shiftlint_syntax::{Edit, Location, Source};

use crate::change::Change;
use crate::error::Error;
use crate::reasons::{Advice, Assumption, Cause, NoFix, SkipReason};
use crate::rules::Rule;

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

impl FileReport {
    pub fn empty(source: Source) -> Self {
        let (findings, unconfirmed, skipped, notices) = Default::default();
        Self { source, findings, unconfirmed, skipped, notices }
    }

    pub(crate) fn entries(&self) -> usize {
        self.findings.len() + self.unconfirmed.len() + self.skipped.len() + self.notices.len()
    }
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub rule: Rule,
    pub location: Location,
    /// One line: "this loop computes `ceil(bits / 7)` of `v`".
    pub message: String,
    /// The enclosing function's name, or empty.
    pub function: String,
    /// The offset at which that function begins.
    pub function_start: usize,
    pub is_in_test: bool,
    pub fix: Result<Fix, NoFix>,
    /// Present if the code counts the stairs of a value, as a loop or a ladder does.
    pub staircase: Option<Staircase>,
}

impl Finding {
    /// Its fix, if that is safe or `allowed` is `Unsafe`.
    pub fn fix_up_to(&self, allowed: Applicability) -> Option<&Fix> {
        let own = self.fix.as_ref().ok()?;
        own.without_loop
            .as_deref()
            .into_iter()
            .chain([own])
            .find(|fix| fix.applicability() <= allowed)
    }
}

/// What is known of a loop or ladder that the matcher accepts.
#[derive(Clone, Debug)]
pub struct Staircase {
    /// The input, as the source spells it.
    pub value: String,
    /// For the main build and, in a template, the 64-bit instance.
    pub recurrence: Recurrence,
    /// One for each target.
    pub costs: Vec<Cost>,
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
    /// Why the fix is unsafe. A safe fix has none.
    pub assumptions: Vec<Assumption>,
    pub advice: Vec<Advice>,
    /// For a template that keeps its loop for other types: the unsafe fix that removes it.
    pub(crate) without_loop: Option<Box<Fix>>,
    pub(crate) change: Change,
    /// It keeps the loop, and still counts in halves for the sake of 128-bit types.
    pub(crate) is_clumsy: bool,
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

    /// Whether its probe and the original are both real code, and give the same results.
    pub fn can_be_timed(&self) -> bool {
        !self.change.differs
    }

    /// All assumptions on one line.
    pub fn assumed(&self) -> String {
        self.assumptions.iter().join("; ")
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
    pub cause: Cause,
}

/// A candidate that is not the idiom, is there on purpose, or would not pay.
#[derive(Clone, Debug)]
pub struct Skipped {
    pub location: Location,
    pub reason: SkipReason,
    /// Present if it would be a finding, but for its cost or a comment.
    pub staircase: Option<Staircase>,
    /// Of any other candidate that was compiled.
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

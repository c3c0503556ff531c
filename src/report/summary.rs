//! The counts at the end of a report.

use serde::Serialize;
use shiftlint_lint::{Applicability, FileReport};

use super::Outcome;

#[derive(Debug, Default, Serialize)]
pub struct Summary {
    pub files_checked: usize,
    pub fixed: usize,
    pub findings: usize,
    /// Fixes that `--fix` would apply.
    pub safe_fixes: usize,
    /// Those that `--unsafe-fixes` would add.
    pub unsafe_fixes: usize,
    /// Those held back because their folder was not named.
    pub vendored_fixes: usize,
    pub unconfirmed: usize,
    pub skipped: usize,
    pub notices: usize,
    pub errors: usize,
}

impl Outcome {
    pub fn summary(&self) -> Summary {
        let mut summary = Summary {
            files_checked: self.files_checked,
            fixed: self.fixed,
            errors: self.errors.len(),
            ..Summary::default()
        };
        for file in &self.files {
            let FileReport { findings, unconfirmed, skipped, notices, .. } = &file.report;
            summary.findings += findings.len();
            summary.unconfirmed += unconfirmed.len();
            summary.skipped += skipped.len();
            summary.notices += notices.len();
            for fix in findings.iter().filter_map(|finding| finding.fix.as_ref().ok()) {
                match fix.applicability() {
                    _ if file.is_protected => summary.vendored_fixes += 1,
                    Applicability::Safe => summary.safe_fixes += 1,
                    Applicability::Unsafe => summary.unsafe_fixes += 1,
                }
            }
        }
        summary
    }
}

impl Summary {
    pub fn of_report(&self) -> String {
        let files = counted(self.files_checked, "file");
        let findings = counted(self.findings, "finding");
        let is_complete = self.unconfirmed + self.errors == 0;
        let headline = match (self.fixed, self.findings) {
            (0, 0) if !is_complete => format!("No confirmed findings in {files}."),
            (0, 0) if self.files_checked == 0 => "No C, C++ or Rust files to check.".into(),
            (0, 0) => format!("No findings in {files}."),
            (0, _) => format!("{findings} in {files} checked."),
            (fixed, _) => format!("Fixed {}; {findings} left.", counted(fixed, "finding")),
        };
        self.with_details(headline)
    }

    pub fn of_patch(&self) -> String {
        let fixed = counted(self.fixed, "finding");
        self.with_details(format!("Would fix {fixed} and leave {}.", self.findings))
    }

    fn with_details(&self, headline: String) -> String {
        let details = [
            (self.safe_fixes, "finding", "can be fixed with --fix"),
            (self.unsafe_fixes, "finding", "can be fixed with --fix --unsafe-fixes"),
            (self.vendored_fixes, "finding", "in vendored code can be fixed by naming its folder"),
            (self.notices, "suppression", "should be corrected or removed"),
            (self.unconfirmed, "unconfirmed candidate", "could not be checked"),
            (self.errors, "error", "left the run incomplete"),
        ];
        let details = details.into_iter().filter(|(count, ..)| *count > 0);
        details.fold(headline + "\n", |text, (count, noun, rest)| {
            format!("{text}{} {rest}.\n", counted(count, noun))
        })
    }
}

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

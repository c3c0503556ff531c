//! The counts at the end of a report.

use serde::Serialize;
use shiftlint_lint::Applicability;

use super::{Item, Outcome};
use crate::scope::Aside;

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
    /// Findings that fail no run, because their vendored folder was not named.
    pub set_aside_vendored: usize,
    /// The same in tests.
    pub set_aside_tests: usize,
    pub unconfirmed: usize,
    pub skipped: usize,
    pub notices: usize,
    pub errors: usize,
}

impl Outcome {
    pub fn summary(&self) -> Summary {
        self.count(true)
    }

    /// What is set aside counts only as that.
    pub fn own_summary(&self) -> Summary {
        self.count(false)
    }

    fn count(&self, with_aside: bool) -> Summary {
        let mut summary = Summary {
            files_checked: self.files_checked,
            fixed: self.fixed,
            errors: self.errors.len(),
            ..Summary::default()
        };
        for file in &self.files {
            for item in Item::all_in(&file.report) {
                let aside = file.aside(item);
                if let Item::Finding(_) = item {
                    summary.set_aside_vendored += usize::from(aside == Some(Aside::Vendored));
                    summary.set_aside_tests += usize::from(aside == Some(Aside::Test));
                }
                if with_aside || aside.is_none() {
                    summary.add(item, file.standing.is_protected);
                }
            }
        }
        summary
    }
}

impl Summary {
    fn add(&mut self, item: Item, is_protected: bool) {
        match item {
            Item::Finding(_) => self.findings += 1,
            Item::Unconfirmed(_) => self.unconfirmed += 1,
            Item::Skipped(_) => self.skipped += 1,
            Item::Notice(_) => self.notices += 1,
        }
        match item.fix().map(|fix| fix.applicability()) {
            None => {}
            Some(_) if is_protected => self.vendored_fixes += 1,
            Some(Applicability::Safe) => self.safe_fixes += 1,
            Some(Applicability::Unsafe) => self.unsafe_fixes += 1,
        }
    }

    pub fn of_report(&self) -> String {
        let files = counted(self.files_checked, "file");
        let findings = counted(self.findings, "finding");
        let is_complete = self.unconfirmed + self.errors == 0;
        let headline = match (self.fixed, self.findings) {
            (0, 0) if !is_complete => format!("No confirmed findings in {files}."),
            (0, 0) if self.files_checked == 0 => "No C, C++ or Rust files to check.".into(),
            (0, 0) if self.set_aside().is_some() => format!("Nothing to act on in {files}."),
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
        const UNSAFE: &str =
            "can be fixed with --fix --unsafe-fixes; --diff --unsafe-fixes shows the code";
        let details = [
            (self.safe_fixes, "finding", "can be fixed with --fix"),
            (self.unsafe_fixes, "finding", UNSAFE),
            (self.notices, "suppression", "should be corrected or removed"),
            (self.unconfirmed, "unconfirmed candidate", "could not be checked"),
            (self.errors, "error", "left the run incomplete"),
        ];
        let details = details.into_iter().filter(|(count, ..)| *count > 0);
        let details =
            details.map(|(count, noun, rest)| format!("{} {rest}.", counted(count, noun)));
        [headline].into_iter().chain(details).chain(self.set_aside()).map(|it| it + "\n").collect()
    }

    fn set_aside(&self) -> Option<String> {
        let kinds = [(self.set_aside_vendored, "vendored code"), (self.set_aside_tests, "tests")];
        let kinds = kinds.into_iter().filter(|(count, _)| *count > 0);
        let parts = kinds.map(|(count, place)| format!("{} in {place}", counted(count, "finding")));
        let parts = parts.reduce(|first, second| format!("{first} and {second}"))?;
        Some(format!("Set aside: {parts}. Name a folder or file to include it."))
    }
}

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

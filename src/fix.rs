//! Applies fixes in memory, and finds out what remains in the new text.

use std::collections::HashMap;
use std::path::PathBuf;

use rayon::prelude::*;
use shiftlint_lint::Depth;
use shiftlint_lint::{
    Applicability, Edit, Error, FileReport, Finding, Fixed, Linter, Progress, Source,
};

/// A file on its way from the text that was read to the text that will be written.
pub struct Rewrite {
    pub before: FileReport,
    pub after: FileReport,
    pub applied: usize,
    /// Why a fix was refused in context, by the offset of its loop in `after`.
    refusals: HashMap<usize, String>,
}

pub struct Fixer<'a> {
    pub linter: &'a Linter,
    pub allowed: Applicability,
    /// Drops from a fresh report what the user did not ask about.
    pub narrow: &'a (dyn Fn(&mut FileReport) -> Result<(), Error> + Sync),
}

impl Fixer<'_> {
    /// Fixes that overlap take a round each.
    const MAX_ROUNDS: usize = 10;

    pub fn offers(&self, file: &FileReport) -> bool {
        let mut fixes = file.findings.iter().filter_map(|finding| finding.fix.as_ref().ok());
        fixes.any(|fix| fix.applicability() <= self.allowed)
    }

    pub fn rewrite(
        &self,
        files: Vec<FileReport>,
        progress: &(dyn Fn(Progress) + Sync),
        errors: &mut Vec<Error>,
    ) -> Vec<Rewrite> {
        let mut rewrites: Vec<_> = files.into_iter().map(Rewrite::new).collect();
        let mut open: Vec<_> = rewrites.iter_mut().collect();
        for round in 0..Self::MAX_ROUNDS {
            let fix = |file: &FileReport| {
                let fixed = self.linter.fix(file, &file.findings, self.allowed);
                if round == 0 {
                    progress(Progress::File);
                }
                fixed
            };
            let results: Vec<_> = open.par_iter().map(|rewrite| fix(&rewrite.after)).collect();
            let mut results = results.into_iter();
            open.retain_mut(|rewrite| {
                let fixed = results.next().expect("one result a file");
                fixed.map_err(|error| errors.push(error)).is_ok_and(|fixed| rewrite.advance(fixed))
            });
            self.check_again(&mut open, errors);
            open.retain(|rewrite| self.offers(&rewrite.after));
        }
        rewrites
    }

    /// Positions and edits must be those of the new text.
    fn check_again(&self, rewrites: &mut [&mut Rewrite], errors: &mut Vec<Error>) {
        if rewrites.is_empty() {
            return;
        }
        let sources = rewrites.iter().map(|rewrite| rewrite.after.source.clone()).collect();
        let report = self.linter.check_sources(sources, Depth::Fixes);
        errors.extend(report.errors);
        let mut files: HashMap<PathBuf, FileReport> =
            report.files.into_iter().map(|file| (file.source.path.clone(), file)).collect();
        for rewrite in rewrites {
            if let Some(mut file) = files.remove(&rewrite.after.source.path) {
                errors.extend((self.narrow)(&mut file).err());
                rewrite.after = file;
                rewrite.withdraw_refused_fixes();
            }
        }
    }
}

impl Rewrite {
    fn new(before: FileReport) -> Self {
        Self { after: before.clone(), before, applied: 0, refusals: HashMap::new() }
    }

    /// Takes the new text, and tells whether it must be checked again.
    fn advance(&mut self, fixed: Fixed) -> bool {
        let FileReport { source, findings, unconfirmed, skipped, notices } = &self.after;
        for (index, reason) in fixed.refused.iter().filter(|_| self.applied == 0) {
            self.before.findings[*index].fix = Err(reason.clone());
        }
        let refused = fixed.refused.into_iter();
        self.refusals.extend(refused.map(|(at, why)| (findings[at].location.span.start, why)));
        if fixed.applied.is_empty() {
            self.withdraw_refused_fixes();
            return false;
        }
        let listed = findings.len() + unconfirmed.len() + skipped.len() + notices.len();
        let refusals = self.refusals.drain();
        self.refusals = refusals.map(|(at, why)| (moved(at, &fixed.edits), why)).collect();
        self.applied += fixed.applied.len();
        self.after = FileReport {
            source: Source::new(source.path.clone(), fixed.text),
            findings: Vec::new(),
            unconfirmed: Vec::new(),
            skipped: Vec::new(),
            notices: Vec::new(),
        };
        listed > fixed.applied.len()
    }

    fn withdraw_refused_fixes(&mut self) {
        for Finding { location, fix, .. } in &mut self.after.findings {
            if let Some(reason) = self.refusals.get(&location.span.start) {
                *fix = Err(reason.clone());
            }
        }
    }
}

/// Where the byte at `offset` is after the edits.
fn moved(offset: usize, edits: &[Edit]) -> usize {
    let earlier = edits.iter().take_while(|edit| edit.span.end <= offset);
    earlier.fold(offset, |offset, edit| offset + edit.text.len() - edit.span.len())
}

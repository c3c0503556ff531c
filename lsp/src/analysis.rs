//! What the pipeline says of one revision, steadied by what it said of the one before.

use shiftlint_lint::{Depth, Error, FileReport, Linter, Source};

use crate::held_over::{self, Balance};
use crate::revision::{Revision, Stage};

pub struct Analysis {
    pub revision: Revision,
    /// With the findings that are held over.
    pub report: FileReport,
    pub stage: Stage,
    /// The epoch of the newest analysis that was settled.
    settled_epoch: u64,
    /// Of the text that the first such analysis saw.
    saved_balance: Balance,
}

impl Analysis {
    pub fn empty(revision: Revision, source: Source) -> Self {
        Self {
            settled_epoch: revision.epoch,
            revision,
            report: FileReport::empty(source),
            stage: Stage::Settled,
            saved_balance: Balance::default(),
        }
    }

    /// Blocks while the pipeline runs.
    pub fn run(
        linter: &Linter,
        revision: Revision,
        source: Source,
        depth: Depth,
        earlier: Option<&Self>,
    ) -> (Self, Vec<Error>) {
        if linter.settings.is_within_excluded(&source.path) {
            return (Self::empty(revision, source), Vec::new());
        }
        let epoch = revision.epoch;
        let mut checked = linter.check_sources(vec![source.clone()], depth);
        let mut analysis = Self::empty(revision, source);
        if let Some(report) = checked.files.pop() {
            analysis.report = report;
        }
        let FileReport { findings, unconfirmed, .. } = &analysis.report;
        if depth == Depth::Findings && !(findings.is_empty() && unconfirmed.is_empty()) {
            analysis.stage = Stage::Found;
        }
        // A finding is held over only until the first full check after a save or a reload.
        let holds =
            |earlier: &&Self| earlier.settled_epoch == epoch || analysis.stage < Stage::Settled;
        match earlier.filter(holds) {
            Some(earlier) => analysis.hold_over_findings(earlier),
            None => analysis.saved_balance = Balance::of(&analysis.report.source.text),
        }
        (analysis, checked.errors)
    }

    fn hold_over_findings(&mut self, earlier: &Self) {
        (self.settled_epoch, self.saved_balance) = (earlier.settled_epoch, earlier.saved_balance);
        let held = held_over::findings(&self.report, &earlier.report, self.saved_balance);
        self.report.findings.extend(held);
        self.report.findings.sort_by_key(|finding| finding.location.span.start);
    }
}

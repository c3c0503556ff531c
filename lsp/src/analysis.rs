//! What the pipeline says of one revision, steadied by what it said of the one before.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use shiftlint_lint::{Applicability, Depth, Error, FileReport, Finding, Linter, Source};

use crate::document::{Revision, Stage};
use crate::held_over::{self, Balance};

pub struct Analysis {
    pub revision: Revision,
    /// With refused fixes withdrawn, and with the findings that are held over.
    pub report: FileReport,
    pub stage: Stage,
    /// The epoch of the newest analysis that was settled.
    settled_epoch: u64,
    /// Of the text that the first such analysis saw.
    saved_balance: Balance,
    /// For each fix that was tried in context, why it was refused, if it was. Remembering this
    /// keeps an edit elsewhere from running a compiler.
    trials: HashMap<FixId, Option<String>>,
}

/// Names a loop and its fix wherever they stand in the file.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct FixId(u64);

impl Analysis {
    pub fn empty(revision: Revision, source: Source) -> Self {
        let report = FileReport {
            source,
            findings: Vec::new(),
            unconfirmed: Vec::new(),
            skipped: Vec::new(),
            notices: Vec::new(),
        };
        Self {
            settled_epoch: revision.epoch,
            revision,
            report,
            stage: Stage::Settled,
            saved_balance: Balance::default(),
            trials: HashMap::new(),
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
        if let Some(earlier) = earlier.filter(|earlier| earlier.revision.epoch == epoch) {
            analysis.trials = earlier.trials.clone();
        }
        let is_confirmed = analysis.report.unconfirmed.is_empty();
        analysis.stage = match depth {
            Depth::Findings if !is_confirmed || !analysis.report.findings.is_empty() => {
                Stage::Found
            }
            Depth::Probes if !is_confirmed || analysis.untried().next().is_some() => Stage::Proved,
            _ => Stage::Settled,
        };
        if depth == Depth::InContext {
            checked.errors.extend(analysis.try_new_fixes(linter).err());
        }
        if depth != Depth::Findings {
            analysis.forget_old_trials();
            analysis.withdraw_refused_fixes();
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

    fn fix_id(&self, finding: &Finding) -> Option<FixId> {
        let mut hasher = DefaultHasher::new();
        (&finding.function, &self.report.source.text[finding.location.span.clone()])
            .hash(&mut hasher);
        finding.fix.as_ref().ok()?.edits.iter().for_each(|edit| edit.text.hash(&mut hasher));
        Some(FixId(hasher.finish()))
    }

    fn forget_old_trials(&mut self) {
        let ids = self.report.findings.iter().filter_map(|finding| self.fix_id(finding));
        self.trials = ids.filter_map(|id| Some((id, self.trials.get(&id)?.clone()))).collect();
    }

    fn untried(&self) -> impl Iterator<Item = (FixId, Finding)> {
        self.report.findings.iter().filter_map(|finding| {
            let id = self.fix_id(finding).filter(|id| !self.trials.contains_key(id))?;
            Some((id, finding.clone()))
        })
    }

    /// Fixes that overlap take a round each.
    fn try_new_fixes(&mut self, linter: &Linter) -> Result<(), Error> {
        loop {
            let (ids, findings): (Vec<_>, Vec<_>) = self.untried().unzip();
            let fixed =
                linter.fix(&self.report, &findings, Applicability::Unsafe, Depth::InContext)?;
            if fixed.applied.is_empty() && fixed.refused.is_empty() {
                return Ok(());
            }
            self.trials.extend(fixed.applied.into_iter().map(|index| (ids[index], None)));
            self.trials
                .extend(fixed.refused.into_iter().map(|(index, why)| (ids[index], Some(why))));
        }
    }

    fn withdraw_refused_fixes(&mut self) {
        for index in 0..self.report.findings.len() {
            let id = self.fix_id(&self.report.findings[index]);
            if let Some(Some(reason)) = id.and_then(|id| self.trials.get(&id)) {
                self.report.findings[index].fix = Err(reason.clone());
            }
        }
    }

    fn hold_over_findings(&mut self, earlier: &Self) {
        (self.settled_epoch, self.saved_balance) = (earlier.settled_epoch, earlier.saved_balance);
        let held = held_over::findings(&self.report, &earlier.report, self.saved_balance);
        self.report.findings.extend(held);
        self.report.findings.sort_by_key(|finding| finding.location.span.start);
    }
}

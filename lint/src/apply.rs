//! Applies a file's fixes to its text, once the compiler has certified them together.

use itertools::Itertools;
use shiftlint_syntax::{Edit, apply};

use crate::certify::Certification;
use crate::change::{compatible, edits_of};
use crate::error::Error;
use crate::finding::{Applicability, FileReport, Finding, Fix};
use crate::linter::Linter;
use crate::open_file::BuildContext;

/// A file after its fixes.
#[derive(Debug)]
pub struct Fixed {
    pub text: Vec<u8>,
    /// In source order, each once.
    pub edits: Vec<Edit>,
    /// Indices into the findings that were given.
    pub applied: Vec<usize>,
    /// Those whose fix no longer holds, with the reason. Any other fix waits for the next round.
    pub refused: Vec<(usize, String)>,
}

/// Why the verdict does not bear out what the finding says of the fix.
fn objection(fix: &Fix, verdict: &Certification) -> Option<String> {
    match verdict {
        Certification::Refused { refusal, .. } => Some(refusal.to_string()),
        Certification::NotCompiled(reason) if fix.is_certified => {
            Some(format!("its function no longer compiles: {reason}"))
        }
        Certification::Certified(certificate)
            if fix.applicability() == Applicability::Safe && !certificate.excluded.is_empty() =>
        {
            Some("it is no longer proved for every input".to_owned())
        }
        Certification::NotCompiled(_) | Certification::Certified(_) => None,
    }
}

impl Linter {
    /// Applies the fixes up to `allowed` of some of a report's findings: as many as the compiler
    /// accepts together, in the very text that is returned. It writes nothing.
    pub fn fix(
        &self,
        report: &FileReport,
        findings: &[Finding],
        allowed: Applicability,
    ) -> Result<Fixed, Error> {
        let source = &report.source;
        let context =
            BuildContext::of(&self.tools, source, &*self.settings.for_file(&source.path)?)?;
        let offered = findings.iter().enumerate().filter_map(|(index, finding)| {
            Some((index, finding.fix.as_ref().ok().filter(|fix| fix.applicability() <= allowed)?))
        });
        let offered = offered.collect_vec();
        let fitting = compatible(offered.iter().map(|(_, fix)| &fix.change));
        let mut fixes = fitting.into_iter().map(|position| offered[position]).collect_vec();
        let mut refused = Vec::new();
        while !fixes.is_empty() {
            let changes = fixes.iter().map(|(_, fix)| &fix.change).collect_vec();
            let trial = self.tools.try_together(source, &context, &changes)?;
            let mut verdicts = trial.verdicts.iter().enumerate();
            fixes.retain(|&(index, fix)| {
                let (own, verdict) = verdicts.next().expect("one verdict a fix");
                match (verdict.half_of_suspects(own), objection(fix, verdict)) {
                    (Some(half), _) => half == 0,
                    (None, Some(reason)) => {
                        refused.push((index, reason));
                        false
                    }
                    (None, None) => true,
                }
            });
            if fixes.len() == changes.len() {
                break;
            }
        }
        let changes = fixes.iter().map(|(_, fix)| &fix.change).collect_vec();
        let edits = edits_of(&changes).into_iter().cloned().collect_vec();
        Ok(Fixed {
            text: apply(&source.text, &edits),
            edits,
            applied: fixes.iter().map(|fix| fix.0).collect(),
            refused,
        })
    }
}

//! One round: the fixes of a file that fit together and that the compiler certifies together.

use itertools::Itertools;
use shiftlint_syntax::Edit;

use crate::certify::{Certification, Refusal};
use crate::change::{compatible, edits_of};
use crate::error::Error;
use crate::finding::{Applicability, FileReport, Fix};
use crate::linter::Linter;
use crate::open_file::BuildContext;
use crate::reasons::NoFix;

pub struct Round {
    /// In source order, each once.
    pub edits: Vec<Edit>,
    pub applied: usize,
    /// The start of each finding whose fix no longer holds. Any other fix waits for the next round.
    pub refused: Vec<(usize, NoFix)>,
}

/// Why the verdict does not bear out what the finding says of the fix.
fn objection(fix: &Fix, verdict: &Certification) -> Option<NoFix> {
    match verdict {
        Certification::Refused { refusal, .. } => Some(NoFix::Refused(refusal.clone())),
        Certification::NotCompiled(reason) if fix.is_certified => {
            Some(NoFix::NoLongerCompiles(reason.clone()))
        }
        Certification::Certified(certificate)
            if fix.applicability() == Applicability::Safe && !certificate.excluded.is_empty() =>
        {
            Some(NoFix::NoLongerTotal)
        }
        Certification::Certified(certificate) if fix.applicability() == Applicability::Safe => {
            certificate.complaint.clone().map(|it| NoFix::Refused(Refusal::Diagnostic(it)))
        }
        Certification::NotCompiled(_) | Certification::Certified(_) => None,
    }
}

/// Takes as many of the fixes up to `allowed` as the compiler accepts together, in the very text
/// that they make.
pub fn certify(
    linter: &Linter,
    report: &FileReport,
    allowed: Applicability,
) -> Result<Round, Error> {
    let (tools, source) = (&linter.tools, &report.source);
    let context =
        BuildContext::of(tools, source, &linter.settings.for_file(&source.path)?.settings)?;
    let findings = report.findings.iter();
    let offered = findings.filter_map(|it| Some((it.location.span.start, it.fix_up_to(allowed)?)));
    let offered = offered.collect_vec();
    let fitting = compatible(offered.iter().map(|(_, fix)| &fix.change));
    let mut fixes = fitting.into_iter().map(|position| offered[position]).collect_vec();
    let mut refused = Vec::new();
    loop {
        let changes = fixes.iter().map(|(_, fix)| &fix.change).collect_vec();
        if !changes.is_empty() {
            let trial = tools.try_together(source, &context, &changes)?;
            let mut verdicts = trial.verdicts.iter().enumerate();
            fixes.retain(|&(start, fix)| {
                let (own, verdict) = verdicts.next().expect("one verdict a fix");
                match verdict.half_of_suspects(own) {
                    Some(half) => half == 0,
                    None => objection(fix, verdict).map(|it| refused.push((start, it))).is_none(),
                }
            });
        }
        if fixes.len() == changes.len() {
            let edits = edits_of(&changes).into_iter().cloned().collect();
            return Ok(Round { edits, applied: fixes.len(), refused });
        }
    }
}

//! Sorts what became of the candidates by file, and applies the suppression comments.

use itertools::Itertools;
use shiftlint_syntax::{Form, Oracle};

use super::batch::{Batch, Exit, File, Resolved};
use super::certify::Offer;
use super::headline::headline;
use super::weigh::Weighed;
use crate::finding::{FileReport, Finding, Report};
use crate::reasons::{NoFix, SkipReason};
use crate::suppression;

pub fn report(files: &[File], offers: Batch<Offer>) -> Report {
    let empty = |file: &File| FileReport::empty(file.open.source().clone());
    let (mut reports, mut errors) = (files.iter().map(empty).collect_vec(), Vec::new());
    for offer in offers {
        match offer.and_then(unless_namesake) {
            Ok(it) => {
                reports[it.weighed.matched.resolved.function.file.index].findings.push(finding(it))
            }
            Err(Exit::Skipped(file, it)) => reports[file].skipped.push(*it),
            Err(Exit::Unconfirmed(file, it)) => reports[file].unconfirmed.push(*it),
            Err(Exit::Failed(error)) => errors.push(error),
        }
    }
    let finish = |(file, mut report): (&File, FileReport)| {
        suppression::suppress(&mut report, &file.open.symbols.own.text().comments, &file.rules);
        report.findings.sort_by_key(|it| it.location.span.start);
        report.unconfirmed.sort_by_key(|it| it.location.span.start);
        report.skipped.sort_by_key(|it| it.location.span.start);
        report.notices.sort_by_key(|it| it.location.span.start);
        (report.entries() > 0).then_some(report)
    };
    let files = files.iter().zip(reports).filter_map(finish).collect();
    Report { files, files_checked: 0, errors }
}

/// Only the compiler knows whether a call by the function's name is a call of itself.
fn unless_namesake(offer: Offer) -> Result<Offer, Exit> {
    let Resolved { function, site } = &offer.weighed.matched.resolved;
    match (&site.candidate.form, &offer.fix) {
        (Form::Recursion { .. }, Err(NoFix::Refused(_))) => Err(function.file.skipped(
            &site.candidate.shown,
            SkipReason::MayCallNamesake,
            None,
            None,
        )),
        _ => Ok(offer),
    }
}

fn finding(Offer { weighed: Weighed { matched, costs, .. }, fix, .. }: Offer) -> Finding {
    let Resolved { function, site } = &matched.resolved;
    Finding {
        rule: matched.rule,
        location: function.file.locate(&site.candidate.shown),
        message: headline(&matched),
        function: site.body.shown_name(),
        function_start: site
            .body
            .header
            .first()
            .map_or(site.body.function.body.start, |it| it.start),
        is_in_test: site.body.oracle_assumption(function.file.open.is_test())
            == Some(Oracle::InTest),
        fix,
        staircase: Some(matched.staircase(costs)),
    }
}

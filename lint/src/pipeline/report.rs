//! Sorts what became of the candidates by file, and applies the suppression comments.

use std::collections::BTreeMap;

use itertools::Itertools;
use shiftlint_recurrence::Shape;
use shiftlint_site::Variation;

use super::batch::{Batch, Exit, File, Resolved};
use super::certify::Offer;
use super::weigh::Weighed;
use crate::finding::{FileReport, Finding, Report};
use crate::suppression;

pub fn report(files: &[File], offers: Batch<Offer>) -> Report {
    let empty = |file: &File| (file.index, FileReport::empty(file.open.source().clone()));
    let mut reports: BTreeMap<_, _> = files.iter().map(empty).collect();
    let mut errors = Vec::new();
    for offer in offers {
        match offer {
            Ok(offer) => {
                let entry = reports.entry(offer.weighed.matched.resolved.function.file.index);
                entry.and_modify(|it| it.findings.push(finding(offer)));
            }
            Err(Exit::Skipped(file, skipped)) => {
                reports.entry(file).and_modify(|it| it.skipped.push(*skipped));
            }
            Err(Exit::Unconfirmed(file, unconfirmed)) => {
                reports.entry(file).and_modify(|it| it.unconfirmed.push(*unconfirmed));
            }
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
    let files = files.iter().zip(reports.into_values()).filter_map(finish).collect();
    Report { files, files_checked: 0, errors }
}

fn finding(Offer { weighed: Weighed { matched, costs, .. }, fix, .. }: Offer) -> Finding {
    let (Resolved { function, site }, recurrence) = (&matched.resolved, &matched.recurrences[0]);
    let kind = match recurrence.shape {
        Shape::Loop => format!("{} loop", recurrence.convention),
        Shape::Ladder => "ladder".to_owned(),
    };
    let (count, value) = (recurrence.count(), matched.value());
    let steps = site.environment.names.iter().filter(|name| name.variation == Variation::Step);
    let instance =
        steps.map(|name| format!(", where `{}` is {}", name.name, recurrence.levels.step)).join("");
    Finding {
        rule: matched.rule,
        location: function.file.locate(&site.candidate.shown),
        message: format!("this {kind} computes `{count}` of `{value}`{instance}"),
        function: site.body.name().to_owned(),
        fix,
        staircase: Some(matched.staircase(costs)),
    }
}

//! The audit for programs.

use itertools::Itertools;
use serde_json::{Value, json};

use super::site::{Site, Status};
use super::survey::{Axis, Survey};

pub fn render(survey: &Survey, summary_only: bool) -> Value {
    let project = |(name, files): &(String, usize)| {
        let mut counts = json!(survey.of_project(name));
        (counts["name"], counts["files"]) = (json!(name), json!(files));
        counts
    };
    let reason =
        |(status, reason, sites)| json!({ "status": status, "reason": reason, "sites": sites });
    let mut report = json!({
        "summary": survey.totals(),
        "projects": survey.projects.iter().map(project).collect_vec(),
        "reasons": survey.reasons().into_iter().map(reason).collect_vec(),
        "errors": survey.errors,
    });
    report["summary"]["files"] = json!(survey.files());
    report["summary"]["distinct"] = json!(survey.distinct_findings());
    for axis in Axis::ALL {
        let classes = survey.along(axis).into_iter().map(|(name, counts)| (name, json!(counts)));
        report[format!("by_{}", axis.name().to_lowercase())] = classes.collect();
    }
    if !summary_only {
        let list = |statuses: &[Status]| {
            json!(survey.sites.iter().filter(|site| statuses.contains(&site.status)).collect_vec())
        };
        report["findings"] = list(&Status::FINDINGS);
        report["skipped"] = list(&[Status::Skipped]);
        report["unconfirmed"] = list(&[Status::Unconfirmed]);
        let copies = survey.groups().into_iter().filter(|group| group.len() > 1);
        report["copies"] = copies.map(|it| it.into_iter().map(Site::place).collect_vec()).collect();
    }
    report
}

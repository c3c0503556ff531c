//! The ranking of the projects, and the chart.

use std::cmp::Reverse;

use itertools::Itertools;
use maud::{Markup, html};

use super::parts::{address, badge, class, meaning};
use crate::audit::site::Status;
use crate::audit::survey::{Axis, Counts, Survey};

pub fn projects(survey: &Survey) -> Markup {
    let counted =
        survey.projects.iter().map(|(name, files)| (name, files, survey.of_project(name)));
    let ranked = counted.sorted_by_key(|(.., it)| Reverse((it.findings, it.safe, it.r#unsafe)));
    html! {
        section {
            h2 { "Projects, by their findings" }
            div.scroll { table #projects {
                thead { tr {
                    th { "Project" }
                    th.number { "Findings" small { "code that counts digits, bits or bytes" } }
                    @for status in Status::ALL {
                        th.number.wide[!status.is_finding()] { (badge(status)) small { (meaning(status)) } }
                    }
                    th.number.wide { "Vendored" small { "findings in other people's code" } }
                    th.number.wide { "Files" small { "that were checked" } }
                } }
                tbody { @for (name, files, counts) in ranked {
                    tr { td { (name) } (cells(name, counts, *files)) }
                } }
                @if survey.projects.len() > 1 {
                    tfoot { tr { td { "All" } (cells("", survey.totals(), survey.files())) } }
                }
            } }
        }
    }
}

/// Each count links to the list of what it counts.
fn cells(project: &str, counts: Counts, files: usize) -> Markup {
    let link = |count: usize, status: &str| {
        let href = address(&[("project", project), ("status", status)]);
        html! { @if count > 0 { a href=(href) { (count) } } @else { span.quiet { "0" } } }
    };
    html! {
        td.number { (link(counts.findings, "")) }
        @for status in Status::ALL {
            td.number.wide[!status.is_finding()] { (link(counts.with(status), &class(status))) }
        }
        td.number.wide { (counts.vendored) }
        td.number.wide { (files) }
    }
}

pub fn chart(survey: &Survey) -> Markup {
    let bars = survey.along(Axis::Shift);
    let Some(tallest) = bars.iter().map(|bar| bar.1.findings).max() else { return html! {} };
    html! {
        section {
            h2 { "Findings by shift" }
            p.legend.quiet {
                "The shift is the number of bits that each round drops: 7 in a varint, 4 in hex. "
                "÷10 counts decimal digits. " @for status in Status::FINDINGS { (badge(status)) " " }
            }
            div #chart {
                @for (shift, counts) in &bars {
                    div.bar role="img" aria-label={ "Shift " (shift) ": " (counts.findings) } {
                        b { (counts.findings) }
                        @for status in Status::FINDINGS.into_iter().rev() {
                            @let count = counts.with(status);
                            div class=(class(status)) title={ (count) " " (status) }
                                style={ "height:" (100.0 * count as f64 / tallest as f64) "px" } {}
                        }
                        span { (shift) }
                    }
                }
            }
        }
    }
}

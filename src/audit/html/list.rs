//! The list of sites, with its filters. Each copy has a row of its own, since its fix may differ.

use std::collections::HashMap;

use itertools::Itertools;
use maud::{Markup, html};

use super::evidence::evidence;
use super::parts::{badge, change, class};
use crate::audit::matrix;
use crate::audit::site::{Site, Status};
use crate::audit::survey::{Axis, Survey};
use crate::terminal::printable;

/// With so few findings, their code is shown from the start.
const FEW: usize = 5;
/// The first two timings: where a fix gains most, and where it may lose.
const TIMED: [&str; 2] = ["Mixed inputs", "One digit"];

pub fn list(survey: &Survey) -> Markup {
    let is_measured = survey.sites.iter().any(|site| !site.timings.is_empty());
    let mut columns = vec!["Place", "Status"];
    columns.extend(Axis::ALL.map(Axis::name));
    columns.extend(matrix::TARGETS.map(|target| target.0));
    columns.extend(TIMED.into_iter().filter(|_| is_measured));
    let twins: HashMap<_, _> = survey.sites.iter().into_group_map_by(|site| &site.identity);
    let are_few = survey.totals().findings <= FEW;
    html! {
        section #list {
            h2 { "Findings" }
            (filters(survey))
            (legend())
            div.scroll { table #sites {
                thead { tr { @for column in &columns { th { button { (column) } } } } }
                @for site in survey.sites.iter().sorted_by_key(|site| (site.status, site.vendored)) {
                    @let copies = twins[&site.identity].iter().filter(|it| !std::ptr::eq(**it, site));
                    @let copies = copies.copied().collect_vec();
                    @let is_open = are_few && site.status.is_finding();
                    tbody data-at=(site.anchor()) data-project=(site.project) data-rule=[site.rule]
                        data-status=(class(site.status)) data-finding[site.status.is_finding()]
                        data-function=[&site.function] {
                        (row(site, !copies.is_empty(), is_measured, is_open))
                        tr.evidence hidden[!is_open] { td colspan=(columns.len()) { (evidence(site, &copies)) } }
                    }
                }
            } }
        }
    }
}

fn filters(survey: &Survey) -> Markup {
    let rules = survey.sites.iter().filter_map(|site| Axis::Rule.class(site)).sorted().dedup();
    // The address holds the state, so the browser must restore none of its own.
    html! {
        form.filters autocomplete="off" {
            input #search type="search" placeholder="Search paths, functions and code" aria-label="Search";
            select #project aria-label="Project" {
                option value="" { "All projects" }
                @for (name, _) in &survey.projects { option value=(name) { (name) } }
            }
            select #status aria-label="Status" {
                option value="" { "All findings" }
                @for status in Status::ALL { option value=(class(status)) { (status) } }
                option value="any" { "Every candidate" }
            }
            select #rule aria-label="Rule" {
                option value="" { "All rules" }
                @for (_, name) in rules { option value=(name) { (name) } }
            }
            output #shown {}
        }
    }
}

fn legend() -> Markup {
    html! {
        p.legend.quiet.wide {
            b { "Shift" } ": the bits that each round drops. " b { "Width" } ": the bits of the value. "
            b { "Convention" } ": zero takes one round (do-while) or none (prechecked); a ladder is a chain of tests. "
            "On each processor the rewrite " b.favourable { "✓" } " pays, " b.mixed { "~" } " may pay, or "
            b.unfavourable { "✗" } " does not pay. Select a heading to sort, or a row for its code."
        }
    }
}

fn row(site: &Site, has_copies: bool, is_measured: bool, is_open: bool) -> Markup {
    html! {
        tr.site {
            td {
                button.place aria-expanded=(is_open) {
                    @for part in printable(&site.place_in_project).split_inclusive('/') { (part) wbr; }
                }
                @if site.vendored { span.tag title="other people's code, copied into the project" { "vendored" } }
                @if has_copies { span.tag title="the same code is in another file" { "has copies" } }
            }
            td data-order=(site.status as u8) { (badge(site.status)) }
            @for axis in Axis::ALL {
                @let ((is_last, order), name) = axis.class(site).unwrap_or_default();
                td data-order=[(!name.is_empty()).then(|| format!("{is_last} {order} {name}"))] { (name) }
            }
            @for index in 0..matrix::TARGETS.len() {
                @if let Some(it) = site.targets.get(index) {
                    td class={ "verdict " (it.verdict) } data-order=(it.verdict as u8)
                        title={ (it.verdict) ": " (it.reason) } {
                        (["✓", "~", "✗"][it.verdict as usize])
                    }
                } @else { td {} }
            }
            @for timing in (0..TIMED.len()).filter(|_| is_measured).map(|at| site.timings.get(at)) {
                td data-order=[timing.map(|it| (1000.0 * it.loop_ns / it.fix_ns).round())] {
                    @if let Some(timing) = timing { (change(timing)) }
                }
            }
        }
    }
}

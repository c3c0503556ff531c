//! The audit as one page that needs nothing else. The templates escape every value.

use itertools::Itertools;
use maud::{DOCTYPE, Markup, PreEscaped, html};
use shiftlint_lint::message::code_spans;
use shiftlint_lowering::timing::Timing;
use similar::ChangeTag;

use super::matrix;
use super::site::{Site, Status};
use super::survey::{Axis, Survey};
use super::table::Table;
use crate::measure::{self, Change};
use crate::report::counted;
use crate::terminal::printable;

/// The browser itself then refuses any request.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'";
/// A list this short starts with its code shown.
const FEW: usize = 5;
/// The first two timings: where a fix gains most, and where it may lose.
const TIMED: [&str; 2] = ["Mixed inputs", "One digit"];

pub fn render(survey: &Survey) -> String {
    let subject = match &survey.projects[..] {
        [(name, _)] => name.clone(),
        projects => counted(projects.len(), "project"),
    };
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                title { "shiftlint audit of " (subject) }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body {
                header {
                    h1 { "Counting loops in " (subject) }
                    p { (survey.headline()) }
                }
                main {
                    @if !survey.errors.is_empty() {
                        section.errors {
                            h2 { "The audit is incomplete" }
                            ul { @for error in &survey.errors { li { (error) } } }
                        }
                    }
                    div.overview { (totals(survey)) (chart(survey)) }
                    (list(survey))
                    div.counts {
                        @for counts in survey.count_tables().iter().filter(|it| !it.rows.is_empty()) {
                            section { h2 { (counts.title) } (table(counts)) }
                        }
                    }
                }
                footer { "Made by shiftlint " (env!("CARGO_PKG_VERSION")) }
                script { (PreEscaped(include_str!("page.js"))) }
            }
        }
    };
    page.into_string()
}

fn class(status: Status) -> String {
    status.to_string().replace(' ', "-")
}

fn prose(text: &str) -> Markup {
    html! {
        @for (part, is_code) in code_spans(&printable(text)) {
            @if is_code { code { (part) } } @else { (part) }
        }
    }
}

fn table(table: &Table) -> Markup {
    let numeric = (0..table.header.len()).map(|column| table.is_numeric(column)).collect_vec();
    html! {
        div.scroll { table {
            tr { @for (name, &is) in table.header.iter().zip(&numeric) { th.number[is] { (name) } } }
            @for row in &table.rows {
                tr { @for (cell, &is) in row.iter().zip(&numeric) { td.number[is] { (prose(cell)) } } }
            }
        } }
    }
}

fn totals(survey: &Survey) -> Markup {
    let meanings = [
        "proved for every input",
        "proved under an assumption",
        "the idiom, with an obstacle",
        "another loop, or no gain",
        "could not be checked",
    ];
    let counts = survey.totals();
    html! {
        section {
            h2 { "Outcome" }
            div.totals {
                @for (status, meaning) in Status::ALL.into_iter().zip(meanings) {
                    b { (counts.with(status)) }
                    span class={ "badge " (class(status)) } { (status) }
                    span.quiet { (meaning) }
                }
            }
        }
    }
}

fn chart(survey: &Survey) -> Markup {
    let bars = survey.along(Axis::Shift);
    let tallest = bars.iter().map(|bar| bar.1.findings).max().unwrap_or(1);
    html! {
        section {
            h2 { "Findings by shift" }
            @if bars.is_empty() { p.quiet { "There are no findings." } }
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

fn list(survey: &Survey) -> Markup {
    let groups = survey.groups().into_iter().sorted_by_key(|group| group[0].status).collect_vec();
    let is_measured = survey.sites.iter().any(|site| !site.timings.is_empty());
    let mut columns = vec!["Place", "Status", "Rule", "Shift", "Width", "Convention"];
    columns.extend(matrix::TARGETS.map(|target| target.0));
    columns.extend(TIMED.into_iter().filter(|_| is_measured));
    let select = |name: &str, all: &str, options: Vec<String>| {
        html! {
            select id=(name) aria-label=(name) {
                option value="" { (all) }
                @for option in options { option value=(option) { (option) } }
            }
        }
    };
    let rules = survey.sites.iter().filter_map(|site| Axis::Rule.class(site));
    html! {
        section {
            h2 { "Loops" }
            div.filters {
                input #search type="search" placeholder="Filter by path, function or code" aria-label="Filter";
                (select("project", "All projects", survey.projects.iter().map(|it| it.0.clone()).collect()))
                (select("status", "Any status", Status::ALL.map(|it| it.to_string()).into()))
                (select("rule", "All rules", rules.sorted().dedup().map(|(_, name)| name).collect()))
                output #shown {}
            }
            div.scroll { table #sites {
                thead { tr { @for column in &columns { th { button { (column) } } } } }
                @for group in &groups {
                    (rows(group, is_measured, columns.len(), groups.len() <= FEW))
                }
            } }
            p.legend.quiet {
                "On each target, the rewrite "
                b.favourable { "✓" } " pays, " b.mixed { "~" } " may pay, or "
                b.unfavourable { "✗" } " does not pay. Select a heading to sort, or a row for its code."
            }
        }
    }
}

/// A site's line in the list, and its evidence below that.
fn rows(group: &[&Site], is_measured: bool, columns: usize, is_open: bool) -> Markup {
    let site = group[0];
    let projects = serde_json::json!(group.iter().map(|site| &site.project).collect_vec());
    let statuses = serde_json::json!(group.iter().map(|it| it.status.to_string()).collect_vec());
    html! {
        tbody data-projects=(projects) data-statuses=(statuses)
            data-rule=[site.rule] {
            tr.site {
                td {
                    button.place aria-expanded=(is_open) { (printable(&site.place())) }
                    @if site.vendored { span.tag { "vendored" } }
                    @if group.len() > 1 { span.tag { (group.len()) " copies" } }
                }
                td data-order=(site.status as u8) {
                    span class={ "badge " (class(site.status)) } { (site.status) }
                }
                @for axis in Axis::ALL {
                    @let ((is_last, order), name) =
                        axis.class(site).unwrap_or_default();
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
            tr.evidence hidden[!is_open] { td colspan=(columns) { (evidence(site, &group[1..])) } }
        }
    }
}

fn change(timing: &Timing) -> Markup {
    let change = Change::of(timing);
    html! {
        span.favourable[change == Change::Faster].unfavourable[change == Change::Slower] {
            (measure::in_words(timing))
        }
    }
}

fn evidence(site: &Site, copies: &[&Site]) -> Markup {
    let code = |title: &str, left_out: ChangeTag| {
        html! {
            figure {
                figcaption { (title) }
                pre { code {
                    @for (tag, line) in site.diff.iter().filter(|line| line.0 != left_out) {
                        @match tag {
                            ChangeTag::Delete => del { (line) "\n" },
                            ChangeTag::Insert => ins { (line) "\n" },
                            ChangeTag::Equal => span { (line) "\n" },
                        }
                    }
                } }
            }
        }
    };
    html! {
        p {
            @if let Some(form) = &site.form {
                @if let Some(function) = &site.function { code { (function) } } @else { "It" }
                " computes " code { (form.count) } ". "
            }
            @if let Some(proof) = &site.proof { (prose(proof)) }
        }
        @for reason in &site.reasons { p { b.capital { (site.status) ": " } (prose(reason)) "." } }
        div.pair {
            @if site.fix.is_some() {
                (code("Before", ChangeTag::Insert)) (code("After", ChangeTag::Delete))
            } @else { (code("Code", ChangeTag::Insert)) }
        }
        @if !site.timings.is_empty() {
            p.timings {
                @for timing in &site.timings {
                    span {
                        span.capital { (timing.inputs) } " inputs: " (change(timing)) " "
                        span.quiet { (format!("{:.2} → {:.2} ns", timing.loop_ns, timing.fix_ns)) }
                    }
                }
            }
        }
        @if let Some(reason) = &site.not_measured { p.quiet { "Speed " (reason) "." } }
        @if !site.targets.is_empty() {
            @let targets = matrix::table(&site.targets);
            details { summary { (targets.title) } (table(&targets)) }
        }
        @for copy in copies {
            p.quiet { "Also at " code { (printable(&copy.place())) } " (" (copy.status) ")" }
        }
    }
}

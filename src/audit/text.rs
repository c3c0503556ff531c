//! The audit for a terminal, and as Markdown for a pull request.

use itertools::Itertools;
use shiftlint_lowering::timing::Lengths;

use super::site::Site;
use super::survey::Survey;
use super::table::{Table, markdown_text};
use crate::measure;

pub fn for_terminal(survey: &Survey, summary_only: bool) -> String {
    let tables = tables(survey, summary_only);
    tables.iter().map(Table::for_terminal).join("") + &survey.headline() + "\n"
}

pub fn for_markdown(survey: &Survey, summary_only: bool) -> String {
    let section = |table: &Table| format!("### {}\n\n{}", table.title, table.for_markdown());
    let tables = tables(survey, summary_only);
    let mut text = format!("{}\n\n", survey.headline());
    text.extend(tables.iter().filter(|table| !table.rows.is_empty()).map(section));
    let fixed = findings(survey).filter(|group| group[0].fix.is_some() && !summary_only);
    let fixes = fixed.map(|group| fix(group[0])).join("");
    if !fixes.is_empty() {
        text += &format!("### Fixes\n\n{fixes}");
    }
    format!("{}\n", text.trim_end())
}

fn findings(survey: &Survey) -> impl Iterator<Item = Vec<&Site>> {
    survey.groups().into_iter().filter(|group| group[0].status.is_finding())
}

fn tables(survey: &Survey, summary_only: bool) -> Vec<Table> {
    let mut tables = survey.count_tables();
    if !summary_only {
        tables.extend([findings_table(survey), copies_table(survey), timings_table(survey)]);
    }
    tables
}

fn marked_place(site: &Site) -> String {
    site.place() + if site.vendored { " (vendored)" } else { "" }
}

fn findings_table(survey: &Survey) -> Table {
    let row = |group: Vec<&Site>| {
        let site = group[0];
        let count = site.form.iter().map(|form| format!("`{}`", form.count)).collect();
        Some(vec![site.status.to_string(), site.rule?.to_owned(), count, marked_place(site)])
    };
    Table::new("Findings", &["Fix", "Rule", "Computes", "Place"], findings(survey).filter_map(row))
}

fn copies_table(survey: &Survey) -> Table {
    let rows = |group: Vec<&Site>| {
        let firsts = [group[0].place()].into_iter().chain(std::iter::repeat(String::new()));
        firsts.zip(&group[1..]).map(|(first, copy)| vec![first, marked_place(copy)]).collect_vec()
    };
    Table::new("Copies", &["Finding", "Copy"], findings(survey).flat_map(rows))
}

fn timings_table(survey: &Survey) -> Table {
    let row = |group: Vec<&Site>| {
        let site = group[0];
        let mut cells = site.timings.iter().map(measure::in_words).collect_vec();
        cells.extend(site.not_measured.clone());
        cells.first()?;
        cells.resize(Lengths::ALL.len(), String::new());
        Some([vec![site.place()], cells].concat())
    };
    let header = ["Place", "Mixed", "One-digit", "Full-width"];
    Table::new("Speed of the fix on this machine", &header, findings(survey).filter_map(row))
}

fn fix(site: &Site) -> String {
    let diff = site.diff.iter().map(|(tag, line)| format!("{tag}{line}\n")).join("");
    let longest_run = diff.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    let reasons = site.reasons.iter().map(|reason| format!(" Unsafe: {reason}.")).join("");
    let verdicts = site.targets.iter().map(|it| format!("{}: {}", it.name, it.verdict)).join(", ");
    let notes = format!("{}{reasons} {verdicts}.", site.proof.as_deref().unwrap_or_default());
    let [place, notes] = [site.place(), notes].map(|text| markdown_text(&text));
    format!("#### {place}\n\n{notes}\n\n{fence}diff\n{diff}{fence}\n\n")
}

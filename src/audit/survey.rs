//! The sites of all projects, and the counts that every format shows.

use std::cmp::Reverse;

use itertools::Itertools;
use serde::Serialize;
use shiftlint_lint::Rule;
use shiftlint_lint::message::code_spans;

use super::site::{Site, Status};
use super::table::Table;
use crate::report::counted;

#[derive(Default)]
pub struct Survey {
    /// Each with the number of its files.
    pub projects: Vec<(String, usize)>,
    /// By project, path and position.
    pub sites: Vec<Site>,
    pub errors: Vec<String>,
}

#[derive(Clone, Copy, Default, Serialize)]
pub struct Counts {
    pub findings: usize,
    pub safe: usize,
    pub r#unsafe: usize,
    pub no_fix: usize,
    pub skipped: usize,
    pub unconfirmed: usize,
    /// Of the findings.
    pub vendored: usize,
}

impl Counts {
    pub fn of<'a>(sites: impl IntoIterator<Item = &'a Site>) -> Self {
        let mut counts = Self::default();
        for site in sites {
            counts.findings += usize::from(site.status.is_finding());
            counts.vendored += usize::from(site.status.is_finding() && site.vendored);
            *counts.slot(site.status) += 1;
        }
        counts
    }

    fn slot(&mut self, status: Status) -> &mut usize {
        match status {
            Status::Safe => &mut self.safe,
            Status::Unsafe => &mut self.r#unsafe,
            Status::NoFix => &mut self.no_fix,
            Status::Skipped => &mut self.skipped,
            Status::Unconfirmed => &mut self.unconfirmed,
        }
    }

    pub fn with(mut self, status: Status) -> usize {
        *self.slot(status)
    }
}

/// A way to sort the findings into classes.
#[derive(Clone, Copy)]
pub enum Axis {
    Rule,
    Shift,
    Width,
    Convention,
}

impl Axis {
    pub const ALL: [Self; 4] = [Self::Rule, Self::Shift, Self::Width, Self::Convention];

    pub fn name(self) -> &'static str {
        ["Rule", "Shift", "Width", "Convention"][self as usize]
    }

    /// The class's place in the order, and its name.
    pub fn class(self, site: &Site) -> Option<((bool, u64), String)> {
        Some(match (self, &site.form) {
            (Self::Rule, _) => {
                let (place, rule) =
                    Rule::ALL.iter().find_position(|it| Some(it.name) == site.rule)?;
                ((false, place as u64), rule.name.into())
            }
            (Self::Shift, Some(form)) => form.by_step(),
            (Self::Width, Some(form)) => ((false, form.width.into()), form.width.to_string()),
            (Self::Convention, Some(it)) => ((it.convention == "ladder", 0), it.convention.clone()),
            (_, None) => return None,
        })
    }
}

impl Survey {
    pub fn totals(&self) -> Counts {
        Counts::of(&self.sites)
    }

    pub fn files(&self) -> usize {
        self.projects.iter().map(|project| project.1).sum()
    }

    pub fn of_project(&self, name: &str) -> Counts {
        Counts::of(self.sites.iter().filter(|site| site.project == name))
    }

    pub fn along(&self, axis: Axis) -> Vec<(String, Counts)> {
        let findings = self.sites.iter().filter(|site| site.status.is_finding());
        let classed = findings.filter_map(|site| Some((axis.class(site)?, site)));
        let classes = classed.into_group_map().into_iter().sorted_by(|a, b| a.0.cmp(&b.0));
        classes.map(|((_, name), sites)| (name, Counts::of(sites))).collect()
    }

    /// The sites with their copies. Each group begins with one that is not vendored, if it has one.
    pub fn groups(&self) -> Vec<Vec<&Site>> {
        let indices = (0..self.sites.len()).sorted_by_key(|&index| self.sites[index].vendored);
        let groups = indices.into_group_map_by(|&index| &self.sites[index].identity);
        let sites = |group: Vec<usize>| group.into_iter().map(|index| &self.sites[index]).collect();
        groups.into_values().sorted().map(sites).collect()
    }

    pub fn distinct_findings(&self) -> usize {
        self.groups().iter().filter(|group| group[0].status.is_finding()).count()
    }

    /// The commonest first within each status.
    pub fn reasons(&self) -> Vec<(Status, String, usize)> {
        let own = |site: &Site| {
            site.reasons.iter().map(|reason| (site.status, kind_of(reason))).unique().collect_vec()
        };
        let counts = self.sites.iter().flat_map(own).counts().into_iter();
        let ordered = counts.map(|((status, reason), count)| (status, Reverse(count), reason));
        ordered.sorted().map(|(status, count, reason)| (status, reason, count.0)).collect()
    }

    pub fn headline(&self) -> String {
        let counts = self.totals();
        let statuses = Status::ALL.map(|status| format!("{} {status}", counts.with(status)));
        format!(
            "{} ({} distinct) in {} of {}: {}. Other candidates: {}.",
            counted(counts.findings, "finding"),
            self.distinct_findings(),
            counted(self.files(), "file"),
            counted(self.projects.len(), "project"),
            statuses[..3].join(", "),
            statuses[3..].join(", "),
        )
    }

    pub fn projects_table(&self) -> Table {
        let row = |(name, files): &(String, usize)| {
            let it = self.of_project(name);
            let numbers = [*files, it.findings].into_iter().chain(Status::ALL.map(|s| it.with(s)));
            labelled(name, numbers.chain([it.vendored]))
        };
        let header = "Project,Files,Findings,Safe,Unsafe,No fix,Skipped,Unconfirmed,Vendored";
        Table::new("By project", &header.split(',').collect_vec(), self.projects.iter().map(row))
    }

    pub fn axis_table(&self, axis: Axis) -> Table {
        let row = |(name, it): (String, Counts)| {
            labelled(&name, [it.findings, it.safe, it.r#unsafe, it.no_fix])
        };
        let title = format!("By {}", axis.name().to_lowercase());
        let header = [axis.name(), "Findings", "Safe", "Unsafe", "No fix"];
        Table::new(&title, &header, self.along(axis).into_iter().map(row))
    }

    pub fn reasons_table(&self) -> Table {
        let row = |(status, reason, count): (Status, String, usize)| {
            vec![status.to_string(), count.to_string(), reason]
        };
        Table::new("Reasons", &["Status", "Sites", "Reason"], self.reasons().into_iter().map(row))
    }

    /// The tables that hold only counts.
    pub fn count_tables(&self) -> Vec<Table> {
        [self.projects_table()].into_iter().chain(self.class_tables()).collect()
    }

    /// Those that count across the projects.
    pub fn class_tables(&self) -> impl Iterator<Item = Table> {
        Axis::ALL.map(|axis| self.axis_table(axis)).into_iter().chain([self.reasons_table()])
    }
}

fn labelled(label: &str, numbers: impl IntoIterator<Item = usize>) -> Vec<String> {
    [label.to_owned()].into_iter().chain(numbers.into_iter().map(|n| n.to_string())).collect()
}

/// A reason without its site's own names, values and details, so that like ones add up.
fn kind_of(reason: &str) -> String {
    let nameless = code_spans(reason).map(|(part, is_code)| if is_code { "…" } else { part });
    let nameless = nameless.collect::<String>();
    let general = nameless.split(": ").next().unwrap_or_default();
    match (general.split_once(" is never "), general.split_once(" for which ")) {
        (Some((subject, _)), Some((_, fault))) => {
            format!("{subject} has no value for which {fault}")
        }
        _ => general.to_owned(),
    }
}

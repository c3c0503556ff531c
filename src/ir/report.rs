//! What a scan of IR found.

use std::cmp::Reverse;

use itertools::Itertools;
use serde::Serialize;
use serde_json::{Value, json};
use shiftlint_recurrence::ir::Position;

use crate::audit::form::Form;
use crate::audit::table::Table;
use crate::report::counted;
use crate::terminal::printable;

const TOP_PROJECTS: usize = 10;

#[derive(Serialize)]
pub struct Hit {
    pub project: String,
    pub path: String,
    pub function: String,
    pub rule: &'static str,
    #[serde(flatten)]
    pub form: Form,
    pub source: Option<Position>,
}

#[derive(Default)]
pub struct Scan {
    /// By file, in the order of its functions.
    pub hits: Vec<Hit>,
    pub files_read: usize,
    pub errors: Vec<String>,
}

impl Scan {
    fn files_with_hits(&self) -> usize {
        self.hits.iter().map(|hit| &hit.path).dedup().count()
    }

    fn shifts_above_one(&self) -> usize {
        self.hits.iter().filter(|hit| hit.form.shift > 1).count()
    }

    fn shifts(&self) -> Vec<(String, usize)> {
        let counts = self.hits.iter().map(|hit| hit.form.by_step()).counts();
        counts.into_iter().sorted().map(|((_, shift), hits)| (shift, hits)).collect()
    }

    /// Those with the most hits first.
    fn projects(&self) -> Vec<(String, usize)> {
        let counts = self.hits.iter().map(|hit| hit.project.clone()).counts();
        counts.into_iter().sorted_by_key(|(name, hits)| (Reverse(*hits), name.clone())).collect()
    }
}

pub fn for_terminal(scan: &Scan, summary_only: bool) -> String {
    let mut text = scan.hits.iter().filter(|_| !summary_only).map(describe).join("");
    if !text.is_empty() {
        text.push('\n');
    }
    let row = |(name, hits): (String, usize)| vec![name, hits.to_string()];
    let shifts = scan.shifts().into_iter().map(row);
    text += &Table::new("Shift distribution", &["Shift", "Hits"], shifts).for_terminal();
    let projects = scan.projects().into_iter().take(TOP_PROJECTS).map(row);
    text += &Table::new("Top projects", &["Project", "Hits"], projects).for_terminal();
    text += &format!(
        "{} in {} of {}; {} with a shift above one.\n",
        counted(scan.hits.len(), "hit"),
        scan.files_with_hits(),
        counted(scan.files_read, "IR file"),
        scan.shifts_above_one(),
    );
    if !scan.errors.is_empty() {
        text += &format!("{} could not be read.\n", counted(scan.errors.len(), "file"));
    }
    text
}

fn describe(Hit { path, function, form, source, .. }: &Hit) -> String {
    let step = if form.shift > 0 { format!("shift {}", form.shift) } else { form.step() };
    let source =
        source.iter().map(|it| format!(" at {}:{}:{}", it.file, it.line, it.column)).join("");
    let (count, width, convention) = (&form.count, form.width, &form.convention);
    let line = format!("{path}: {count}, {step}, i{width}, {convention}{source} in {function}");
    format!("{}\n", printable(&line))
}

pub fn json(scan: &Scan, summary_only: bool) -> Value {
    let project = |(name, hits)| json!({ "name": name, "hits": hits });
    let mut report = json!({
        "summary": {
            "hits": scan.hits.len(),
            "shifts_above_one": scan.shifts_above_one(),
            "files": scan.files_read,
            "files_with_hits": scan.files_with_hits(),
        },
        "shifts": scan.shifts().into_iter().collect::<Value>(),
        "projects": scan.projects().into_iter().map(project).collect_vec(),
        "errors": scan.errors,
    });
    if !summary_only {
        report["recurrences"] = json!(scan.hits);
    }
    report
}

//! One loop or ladder, with all that an audit says of it.

use std::collections::HashMap;
use std::fmt;
use std::path::PathBuf;

use itertools::Itertools;
use miette::SourceCode;
use serde::Serialize;
use shiftlint_lint::{Applicability, FileReport, Fix, Location, Rule, Source};
use shiftlint_lowering::CostQuery;
use shiftlint_lowering::timing::Timing;
use shiftlint_project::git::tops;
use similar::ChangeTag;

use super::context;
use super::form::Form;
use super::matrix::Judged;
use crate::paths;
use crate::report::excerpt::{self, Excerpt};
use crate::report::{Item, patch};
use crate::scope::Scope;

pub struct Project<'a> {
    pub name: &'a str,
    /// Without symlinks.
    pub root: PathBuf,
    pub scope: Scope,
}

impl Project<'_> {
    /// The path begins with the project's name, and so shows nothing of the auditor's folders.
    fn path_of(&self, source: &Source) -> String {
        match self.root.is_dir() {
            true => format!("{}/{}", self.name, paths::below(&self.root, &source.path).display()),
            false => self.name.into(),
        }
    }

    /// Its paths are from the top of the repository, or else from the project's folder.
    fn patch(&self, source: &Source, fix: &Fix) -> Vec<u8> {
        let top = tops(&self.root).next().or(self.root.ancestors().find(|it| it.is_dir()));
        let path = paths::below(top.unwrap_or(&self.root), &paths::resolved(&source.path));
        patch::of_file(&path, &source.text, &shiftlint_syntax::apply(&source.text, fix.edits()))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    Safe,
    Unsafe,
    NoFix,
    Skipped,
    Unconfirmed,
}

impl Status {
    pub const ALL: [Self; 5] =
        [Self::Safe, Self::Unsafe, Self::NoFix, Self::Skipped, Self::Unconfirmed];
    pub const FINDINGS: [Self; 3] = [Self::Safe, Self::Unsafe, Self::NoFix];

    /// Of a finding.
    pub fn of(fix: Option<&Fix>) -> Self {
        match fix.map(Fix::applicability) {
            Some(Applicability::Safe) => Self::Safe,
            Some(Applicability::Unsafe) => Self::Unsafe,
            None => Self::NoFix,
        }
    }

    pub fn is_finding(self) -> bool {
        Self::FINDINGS.contains(&self)
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Safe => "safe",
            Self::Unsafe => "unsafe",
            Self::NoFix => "no fix",
            Self::Skipped => "skipped",
            Self::Unconfirmed => "unconfirmed",
        })
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Site {
    pub project: String,
    pub path: String,
    pub line: usize,
    pub column: usize,
    pub status: Status,
    pub vendored: bool,
    pub function: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rule: Option<&'static str>,
    /// Absent where the code is no staircase.
    #[serde(flatten)]
    pub form: Option<Form>,
    /// Why it is not safe to fix.
    pub reasons: Vec<String>,
    pub proof: Option<String>,
    pub before: String,
    pub after: Option<String>,
    pub targets: Vec<Judged>,
    pub timings: Vec<Timing>,
    pub not_measured: Option<String>,
    #[serde(skip)]
    pub diff: Vec<(ChangeTag, String)>,
    /// The same, after the lines of the function that lead up to it.
    #[serde(skip)]
    pub diff_in_context: Vec<(ChangeTag, String)>,
    #[serde(skip)]
    pub patch: Option<Vec<u8>>,
    #[serde(skip)]
    pub place_in_project: String,
    #[serde(skip)]
    pub message: Option<String>,
    #[serde(skip)]
    pub guard: Option<String>,
    #[serde(skip)]
    pub fix: Option<Fix>,
    #[serde(skip)]
    pub query: Option<CostQuery>,
    /// The same in each copy of the code.
    #[serde(skip)]
    pub identity: (String, usize),
}

impl Site {
    /// In source order.
    pub fn all_in(project: &Project, file: &FileReport) -> Vec<Self> {
        let sites = Item::all_in(file).filter_map(|item| Self::new(project, file, item));
        let mut sites = sites.sorted_by_key(|site| (site.line, site.column)).collect_vec();

        // Overloads in one file are no copies of each other.
        let mut earlier: HashMap<String, usize> = HashMap::new();
        let file_name = file.source.path.file_name().unwrap_or_default().to_string_lossy();
        for site in &mut sites {
            let name = site.function.as_deref().unwrap_or(&file_name);
            let code = format!("{name} {} {}", site.status.is_finding(), site.identity.0);
            let occurrence = earlier.entry(code.clone()).or_default();
            site.identity = (code, *occurrence);
            *occurrence += 1;
        }
        sites
    }

    fn new(project: &Project, file: &FileReport, item: Item) -> Option<Self> {
        let (text, location, fix) = (&file.source.text, item.location(), item.fix());
        let recurrence = item.staircase().map(|it| &it.recurrence);
        let (mut rule, mut function) = (recurrence.map(Rule::of), None);
        let (status, reasons) = match item {
            Item::Finding(finding) => {
                (rule, function) = (Some(finding.rule), Some(finding.function.clone()));
                let reasons = match &finding.fix {
                    Ok(fix) => {
                        fix.assumptions.iter().map(|it| format!("it assumes that {it}")).collect()
                    }
                    Err(reason) => vec![reason.to_string()],
                };
                (Status::of(fix), reasons)
            }
            Item::Skipped(_) => (Status::Skipped, vec![item.headline()]),
            Item::Unconfirmed(_) => (Status::Unconfirmed, vec![item.headline()]),
            Item::Notice(_) => return None,
        };
        let unchanged = |line: &str| (ChangeTag::Equal, line.to_owned());
        let diff = match fix {
            Some(fix) => excerpt::rewrite(text, fix.edits()).join(&unchanged("⋮")),
            None => source_lines(text, location).lines().map(unchanged).collect(),
        };
        let without = |tag| diff.iter().filter(|it| it.0 != tag).map(|it| &it.1).join("\n");
        let code = String::from_utf8_lossy(&text[location.span.clone()]);
        Some(Self {
            project: project.name.into(),
            path: paths::relative(&file.source.path).to_string_lossy().into(),
            line: location.line,
            column: location.column,
            status,
            vendored: project.scope.of(&file.source.path).is_vendored,
            function: function.filter(|name| !name.is_empty()),
            rule: rule.map(|rule| rule.name),
            form: recurrence.map(Form::of),
            reasons,
            proof: fix.map(|fix| fix.proof.clone()),
            before: fix
                .map_or_else(|| source_lines(text, location), |_| without(ChangeTag::Insert)),
            after: fix.map(|_| without(ChangeTag::Delete)),
            diff_in_context: match (item, fix) {
                (Item::Finding(finding), Some(fix)) => context::diff(text, finding, fix),
                _ => diff.clone(),
            },
            diff,
            patch: fix.map(|fix| project.patch(&file.source, fix)),
            place_in_project: format!("{}:{}", project.path_of(&file.source), location.line),
            message: match item {
                Item::Finding(_) => Some(item.headline()),
                _ => item.staircase().map(|it| {
                    format!("This code computes `{}` of `{}`", it.recurrence.count(), it.value)
                }),
            },
            guard: fix.and(item.staircase()).and_then(context::guard),
            targets: Vec::new(),
            timings: Vec::new(),
            not_measured: None,
            fix: fix.cloned(),
            query: item.costs().first().map(|cost| cost.query.clone()),
            identity: (code.split_whitespace().collect(), 0),
        })
    }

    pub fn place(&self) -> String {
        format!("{}:{}", self.path, self.line)
    }

    /// What a link to it names.
    pub fn anchor(&self) -> String {
        format!("{}:{}", self.place_in_project, self.column)
    }
}

/// The whole lines of a location, safe to print.
pub fn source_lines(text: &[u8], location: &Location) -> String {
    let excerpt = Excerpt::new("", text, location);
    let contents = excerpt.read_span(&excerpt.span, 0, 0).expect("an excerpt has its own span");
    String::from_utf8_lossy(contents.data()).trim_end().to_owned()
}

//! One loop or ladder, with all that an audit says of it.

use std::collections::HashMap;
use std::fmt;

use itertools::Itertools;
use miette::SourceCode;
use serde::Serialize;
use shiftlint_lint::{Applicability, FileReport, Finding, Fix, Location};
use shiftlint_lowering::CostQuery;
use shiftlint_lowering::timing::Timing;
use similar::ChangeTag;

use super::form::Form;
use super::matrix::Judged;
use crate::paths;
use crate::report::excerpt::{self, Excerpt};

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

    pub fn of(finding: &Finding) -> Self {
        match finding.fix.as_ref().map(Fix::applicability) {
            Ok(Applicability::Safe) => Self::Safe,
            Ok(Applicability::Unsafe) => Self::Unsafe,
            Err(_) => Self::NoFix,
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
    /// Absent where the code is not the idiom.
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
    pub fn all_in(project: &str, file: &FileReport, vendored: bool) -> Vec<Self> {
        let new = |location, status| Self::new(project, file, location, status, vendored);
        let findings = file.findings.iter().map(|finding| {
            new(&finding.location, Status::of(finding)).with_finding(finding, &file.source.text)
        });
        let skipped = file.skipped.iter().map(|skipped| Self {
            form: skipped.recurrence.as_ref().map(Form::of),
            reasons: vec![skipped.reason.clone()],
            query: skipped.costs.first().map(|cost| cost.query.clone()),
            ..new(&skipped.location, Status::Skipped)
        });
        let unconfirmed = file.unconfirmed.iter().map(|unconfirmed| Self {
            reasons: vec![unconfirmed.cause.clone()],
            ..new(&unconfirmed.location, Status::Unconfirmed)
        });
        let sites = findings.chain(skipped).chain(unconfirmed);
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

    fn new(
        project: &str,
        file: &FileReport,
        location: &Location,
        status: Status,
        vendored: bool,
    ) -> Self {
        let code = String::from_utf8_lossy(&file.source.text[location.span.clone()]);
        let before = source_lines(&file.source.text, location);
        Self {
            project: project.into(),
            path: paths::relative(&file.source.path).to_string_lossy().into(),
            line: location.line,
            column: location.column,
            status,
            vendored,
            function: None,
            form: None,
            reasons: Vec::new(),
            proof: None,
            diff: before.lines().map(|line| (ChangeTag::Equal, line.into())).collect(),
            before,
            after: None,
            targets: Vec::new(),
            timings: Vec::new(),
            not_measured: None,
            fix: None,
            query: None,
            identity: (code.split_whitespace().collect(), 0),
        }
    }

    fn with_finding(mut self, finding: &Finding, text: &[u8]) -> Self {
        self.function = Some(finding.function.clone()).filter(|name| !name.is_empty());
        self.form = Some(Form::of(&finding.recurrence));
        self.query = finding.costs.first().map(|cost| cost.query.clone());
        let fix = match &finding.fix {
            Ok(fix) => fix,
            Err(reason) => return Self { reasons: vec![reason.clone()], ..self },
        };
        let gap = vec![(ChangeTag::Equal, "⋮".to_owned())];
        let runs = excerpt::rewrite(text, fix.edits()).into_iter();
        self.diff = Itertools::intersperse(runs, gap).concat();
        let without = |tag| self.diff.iter().filter(|it| it.0 != tag).map(|it| &it.1).join("\n");
        (self.before, self.after) = (without(ChangeTag::Insert), Some(without(ChangeTag::Delete)));
        self.reasons = fix.assumptions.iter().map(|it| format!("it assumes that {it}")).collect();
        self.proof = Some(fix.proof.clone());
        self.fix = Some(fix.clone());
        self
    }

    pub fn place(&self) -> String {
        format!("{}:{}", self.path, self.line)
    }
}

/// The whole lines of a location, safe to print.
pub fn source_lines(text: &[u8], location: &Location) -> String {
    let excerpt = Excerpt::new("", text, location);
    let contents = excerpt.read_span(&excerpt.span, 0, 0).expect("an excerpt has its own span");
    String::from_utf8_lossy(contents.data()).trim_end().to_owned()
}

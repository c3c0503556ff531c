//! Findings, unconfirmed and skipped loops and notices, as the formats see them.

use std::borrow::Cow;
use std::collections::HashMap;
use std::path::Path;

use shiftlint_lint::{
    Applicability, Cost, FileReport, Finding, Fix, Location, Notice, Skipped, Span, Staircase,
    Unconfirmed,
};
use shiftlint_syntax::LineIndex;

use super::outcome::{File, Outcome};
use crate::scope::Aside;

#[derive(Clone, Copy)]
pub enum Item<'a> {
    Finding(&'a Finding),
    Unconfirmed(&'a Unconfirmed),
    Skipped(&'a Skipped),
    Notice(&'a Notice),
}

pub struct Entry<'a> {
    pub(super) file: &'a File,
    pub item: Item<'a>,
    pub region: Region,
    /// Stays the same when the code moves or is laid out anew.
    pub fingerprint: String,
    /// The same with the path from the top of the repository.
    pub repository_fingerprint: String,
    /// Those of the edits of the fix.
    pub edit_regions: Vec<Region>,
}

/// From 1, in characters. The end is exclusive.
#[derive(Clone, Copy, serde::Serialize)]
pub struct Region {
    pub line: usize,
    pub column: usize,
    pub end_line: usize,
    pub end_column: usize,
}

impl Region {
    fn new(text: &[u8], lines: &LineIndex, span: &Span) -> Self {
        let [start, end] = [span.start, span.end].map(|offset| lines.locate(text, offset..offset));
        Self { line: start.line, column: start.column, end_line: end.line, end_column: end.column }
    }
}

impl Outcome {
    /// By path, then position.
    pub(super) fn entries(&self, with_skipped: bool) -> Vec<Entry<'_>> {
        self.files.iter().flat_map(|file| file.entries(with_skipped)).collect()
    }

    /// Those that a terminal lists. Its summary counts what is set aside.
    pub(super) fn listed(&self) -> Vec<Entry<'_>> {
        let mut entries = self.entries(self.show_skipped);
        entries.retain(|entry| self.show_skipped || entry.aside().is_none());
        entries
    }
}

impl File {
    /// An unconfirmed candidate fails no run, and is listed wherever it is.
    pub(super) fn aside(&self, item: Item) -> Option<Aside> {
        match item {
            Item::Finding(finding) => self.standing.aside(finding.is_in_test),
            Item::Notice(_) => self.standing.aside(false),
            Item::Unconfirmed(_) | Item::Skipped(_) => None,
        }
    }

    fn entries(&self, with_skipped: bool) -> Vec<Entry<'_>> {
        let report = &self.report;
        let is_shown = |item: &Item| with_skipped || !matches!(item, Item::Skipped(_));
        let mut items: Vec<_> = Item::all_in(report).filter(is_shown).collect();
        items.sort_by_key(|item| item.location().span.start);

        let lines = LineIndex::new(&report.source.text);
        let mut twins: HashMap<blake3::Hash, u64> = HashMap::new();
        let entry = |item| {
            let identities = [&self.path, &self.repository_path].map(|it| self.identity(item, it));
            let occurrence = twins.entry(identities[0].finalize()).or_default();
            *occurrence += 1;
            let [fingerprint, repository_fingerprint] = identities.map(|mut it| {
                it.update(&occurrence.to_le_bytes()).finalize().to_hex()[..32].to_owned()
            });
            let edits = item.fix().into_iter().flat_map(|fix| fix.edits());
            Entry {
                file: self,
                item,
                region: Region::new(&report.source.text, &lines, &item.location().span),
                fingerprint,
                repository_fingerprint,
                edit_regions: edits
                    .map(|edit| Region::new(&report.source.text, &lines, &edit.span))
                    .collect(),
            }
        };
        items.into_iter().map(entry).collect()
    }

    fn identity(&self, item: Item, path: &Path) -> blake3::Hasher {
        let mut code = self.report.source.text[item.location().span.clone()].to_vec();
        code.retain(|byte| !byte.is_ascii_whitespace());
        let function = if let Item::Finding(finding) = item { &*finding.function } else { "" };
        // Released fingerprints have only the last token of a name such as `FN(Name)`.
        let function = if function.ends_with(')') { ")" } else { function };
        let path = path.as_os_str().as_encoded_bytes();
        let mut hasher = blake3::Hasher::new();
        hasher.update(&[item.code().as_bytes(), path, function.as_bytes(), &code].join(&0));
        hasher
    }
}

impl<'a> Item<'a> {
    pub fn all_in(report: &'a FileReport) -> impl Iterator<Item = Self> {
        (report.findings.iter().map(Self::Finding))
            .chain(report.unconfirmed.iter().map(Self::Unconfirmed))
            .chain(report.skipped.iter().map(Self::Skipped))
            .chain(report.notices.iter().map(Self::Notice))
    }

    pub fn headline(self) -> String {
        match self {
            Self::Finding(Finding { message, .. }) | Self::Notice(Notice { message, .. }) => {
                message.clone()
            }
            Self::Unconfirmed(unconfirmed) => unconfirmed.cause.to_string(),
            Self::Skipped(skipped) => skipped.reason.to_string(),
        }
    }

    pub fn staircase(self) -> Option<&'a Staircase> {
        match self {
            Self::Finding(Finding { staircase, .. }) | Self::Skipped(Skipped { staircase, .. }) => {
                staircase.as_ref()
            }
            Self::Unconfirmed(_) | Self::Notice(_) => None,
        }
    }

    pub fn costs(self) -> &'a [Cost] {
        self.staircase().map_or(&[], |staircase| &staircase.costs)
    }

    pub fn location(self) -> &'a Location {
        match self {
            Self::Finding(Finding { location, .. })
            | Self::Unconfirmed(Unconfirmed { location, .. })
            | Self::Skipped(Skipped { location, .. })
            | Self::Notice(Notice { location, .. }) => location,
        }
    }

    pub fn code(self) -> &'static str {
        match self {
            Self::Finding(finding) => finding.rule.name,
            Self::Unconfirmed(_) => "unconfirmed",
            Self::Skipped(_) => "skipped",
            Self::Notice(notice) => notice.code,
        }
    }

    pub fn is_problem(self) -> bool {
        matches!(self, Self::Finding(_) | Self::Notice(_))
    }

    pub fn fix(self) -> Option<&'a Fix> {
        if let Self::Finding(finding) = self { finding.fix.as_ref().ok() } else { None }
    }
}

impl Entry<'_> {
    pub fn path(&self) -> Cow<'_, str> {
        self.file.path.to_string_lossy()
    }

    pub fn repository_path(&self) -> Cow<'_, str> {
        self.file.repository_path.to_string_lossy()
    }

    pub fn aside(&self) -> Option<Aside> {
        self.file.aside(self.item)
    }

    /// Whether it makes the run exit 1.
    pub fn fails(&self) -> bool {
        self.item.is_problem() && self.aside().is_none()
    }

    /// What follows its message.
    pub fn mark(&self) -> &'static str {
        match self.aside() {
            _ if self.file.standing.is_vendored => " [vendored]",
            Some(_) => " [test]",
            None => "",
        }
    }

    /// All there is to say, in one sentence.
    pub fn message(&self) -> String {
        let message = match self.item {
            Item::Finding(Finding { message, fix, .. }) => match fix {
                Ok(fix) if fix.applicability() == Applicability::Safe => {
                    format!("{message} (safe fix)")
                }
                Ok(fix) => {
                    format!("{message} (unsafe fix, assumes: {})", fix.assumed())
                }
                Err(reason) => format!("{message} (no fix: {reason})"),
            },
            Item::Unconfirmed(it) => format!("{} ({})", it.cause, it.cause.remedy()),
            item => item.headline(),
        };
        message + self.mark()
    }
}

//! Files to candidates, to sites, to recurrences, to certified fixes. Each step takes a whole batch,
//! so that a compiler starts once for all of it.

mod assumptions;
mod compile;
mod confirm;
mod fixes;
mod proof;
mod sites;
mod weigh;

use itertools::Itertools;
use rayon::prelude::*;
use shiftlint_syntax::{LineIndex, Location, Span};

use crate::error::Error;
use crate::finding::{FileReport, Finding, Probe, Skipped, Unconfirmed};
use crate::open_file::{Flagged, OpenFile};
use crate::options::{Depth, Progress};
use crate::suppression;
use crate::tools::Tools;

/// What is to be said of a candidate.
enum Judgement {
    Finding(Box<Finding>),
    Skipped(Box<Skipped>),
    Unconfirmed(Unconfirmed),
}

/// The place of a candidate, until its line is known.
fn at(span: &Span) -> Location {
    Location { span: span.clone(), line: 0, column: 0 }
}

impl Judgement {
    fn skipped(span: &Span, reason: impl ToString, probe: Option<Probe>) -> Self {
        Self::Skipped(Box::new(Skipped {
            location: at(span),
            reason: reason.to_string(),
            recurrence: None,
            costs: Vec::new(),
            probe,
        }))
    }

    fn unconfirmed(span: &Span, cause: impl ToString, remedy: &str) -> Self {
        Self::Unconfirmed(Unconfirmed {
            location: at(span),
            cause: cause.to_string(),
            remedy: remedy.to_owned(),
        })
    }

    fn location(&mut self) -> &mut Location {
        match self {
            Self::Finding(finding) => &mut finding.location,
            Self::Skipped(skipped) => &mut skipped.location,
            Self::Unconfirmed(unconfirmed) => &mut unconfirmed.location,
        }
    }
}

/// One run over a batch of files.
struct Run<'l> {
    tools: &'l Tools,
    depth: Depth,
    progress: &'l (dyn Fn(Progress) + Sync),
    errors: std::sync::Mutex<Vec<Error>>,
    /// With the index of the file.
    judgements: std::sync::Mutex<Vec<(usize, Judgement)>>,
}

impl Run<'_> {
    /// A run like this one, whose judgements and errors are its own.
    fn aside(&self) -> Self {
        Self { errors: Default::default(), judgements: Default::default(), ..*self }
    }

    fn judge(&self, file: usize, judgement: Judgement) {
        self.judgements.lock().unwrap().push((file, judgement));
    }

    fn fail(&self, error: impl Into<Error>) {
        self.errors.lock().unwrap().push(error.into());
    }
}

pub fn check(
    tools: &Tools,
    flagged: Vec<Flagged>,
    depth: Depth,
    progress: &(dyn Fn(Progress) + Sync),
) -> (Vec<FileReport>, Vec<Error>) {
    let run =
        Run { tools, depth, progress, errors: Default::default(), judgements: Default::default() };
    let open = |flagged| OpenFile::open(tools, flagged).map_err(|error| run.fail(error)).ok();
    let files: Vec<OpenFile> = flagged.into_par_iter().filter_map(open).collect();
    let functions: Vec<sites::ParsedFunction> = files
        .par_iter()
        .enumerate()
        .flat_map(|(index, file)| sites::parse(&run, index, file))
        .collect();
    let confirmed = run.confirm(&functions);
    run.fix(confirmed);
    let mut judgements = run.judgements.into_inner().unwrap().into_iter().into_group_map();
    let reports = files
        .iter()
        .enumerate()
        .map(|(index, file)| report(file, judgements.remove(&index).unwrap_or_default()));
    let has_news = |report: &FileReport| {
        !(report.findings.is_empty()
            && report.unconfirmed.is_empty()
            && report.skipped.is_empty()
            && report.notices.is_empty())
    };
    (reports.filter(has_news).collect(), run.errors.into_inner().unwrap())
}

fn report(file: &OpenFile, mut judgements: Vec<Judgement>) -> FileReport {
    let source = file.source().clone();
    let lines = LineIndex::new(&file.source().text);
    let mut report = FileReport {
        source,
        findings: Vec::new(),
        unconfirmed: Vec::new(),
        skipped: Vec::new(),
        notices: Vec::new(),
    };
    for judgement in &mut judgements {
        *judgement.location() =
            lines.locate(&file.source().text, judgement.location().span.clone());
    }
    let keyed =
        judgements.into_iter().map(|mut judgement| (judgement.location().span.start, judgement));
    for (_, judgement) in keyed.sorted_by_key(|keyed| keyed.0) {
        match judgement {
            Judgement::Finding(finding) => report.findings.push(*finding),
            Judgement::Skipped(skipped) => report.skipped.push(*skipped),
            Judgement::Unconfirmed(unconfirmed) => report.unconfirmed.push(unconfirmed),
        }
    }
    if suppression::is_mentioned(&file.source().text) {
        suppression::suppress(&mut report, &file.symbols.own.text().comments, &file.settings);
    }
    report
}

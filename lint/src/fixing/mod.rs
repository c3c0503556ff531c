//! The rounds of fixing, for the command line and the server: apply the fixes in memory, check the
//! new text, and go on while fixes remain. Nothing is written.

mod round;

use std::collections::HashMap;
use std::path::PathBuf;

use rayon::prelude::*;
use shiftlint_syntax::{Edit, Source, apply};

use crate::error::Error;
use crate::finding::{Applicability, FileReport};
use crate::linter::Linter;
use crate::options::{Depth, Progress};
use crate::reasons::NoFix;
use round::Round;

/// A file on its way from the text that was read to the text that will be written.
pub struct Rewrite {
    pub before: FileReport,
    pub after: FileReport,
    pub applied: usize,
    /// The edits of each round, in the text that the round before has left.
    pub rounds: Vec<Vec<Edit>>,
    /// Why a fix was refused beside the others, by the start of its finding in `after`.
    refusals: HashMap<usize, NoFix>,
}

pub struct Fixer<'a> {
    pub linter: &'a Linter,
    pub allowed: Applicability,
    /// Drops from a fresh report what the user did not ask about.
    pub narrow: &'a (dyn Fn(&mut FileReport) -> Result<(), Error> + Sync),
}

impl Fixer<'_> {
    /// Fixes that overlap take a round each.
    const MAX_ROUNDS: usize = 10;

    pub fn offers(&self, file: &FileReport) -> bool {
        file.findings.iter().any(|finding| finding.fix_up_to(self.allowed).is_some())
    }

    pub fn rewrite(
        &self,
        files: Vec<FileReport>,
        progress: &(dyn Fn(Progress) + Sync),
        errors: &mut Vec<Error>,
    ) -> Vec<Rewrite> {
        let mut rewrites: Vec<_> = files.into_iter().map(Rewrite::new).collect();
        let mut open: Vec<_> = rewrites.iter_mut().collect();
        for round in 0..Self::MAX_ROUNDS {
            let fix = |file: &FileReport| {
                let fixed = round::certify(self.linter, file, self.allowed);
                if round == 0 {
                    progress(Progress::File);
                }
                fixed
            };
            let results: Vec<_> = open.par_iter().map(|rewrite| fix(&rewrite.after)).collect();
            let mut results = results.into_iter();
            open.retain_mut(|rewrite| {
                let fixed = results.next().expect("one result a file");
                fixed.map_err(|error| errors.push(error)).is_ok_and(|fixed| rewrite.advance(fixed))
            });
            self.check_again(&mut open, errors);
            open.retain(|rewrite| self.offers(&rewrite.after));
        }
        rewrites
    }

    /// Positions and edits must be those of the new text.
    fn check_again(&self, rewrites: &mut [&mut Rewrite], errors: &mut Vec<Error>) {
        if rewrites.is_empty() {
            return;
        }
        let sources = rewrites.iter().map(|rewrite| rewrite.after.source.clone()).collect();
        let report = self.linter.check_sources(sources, Depth::Fixes);
        errors.extend(report.errors);
        let mut files: HashMap<PathBuf, FileReport> =
            report.files.into_iter().map(|file| (file.source.path.clone(), file)).collect();
        for rewrite in rewrites {
            if let Some(mut file) = files.remove(&rewrite.after.source.path) {
                errors.extend((self.narrow)(&mut file).err());
                rewrite.after = file;
                withdraw(&mut rewrite.after, &rewrite.refusals);
            }
        }
    }
}

impl Rewrite {
    fn new(before: FileReport) -> Self {
        Self {
            after: before.clone(),
            before,
            applied: 0,
            rounds: Vec::new(),
            refusals: HashMap::new(),
        }
    }

    /// Takes the new text, and tells whether it must be checked again.
    fn advance(&mut self, Round { edits, applied, refused }: Round) -> bool {
        self.refusals.extend(refused);
        if self.rounds.is_empty() {
            withdraw(&mut self.before, &self.refusals);
        }
        if applied == 0 {
            withdraw(&mut self.after, &self.refusals);
            return false;
        }
        let (has_more, Source { path, text, .. }) =
            (self.after.entries() > applied, &self.after.source);
        self.after = FileReport::empty(Source::new(path.clone(), apply(text, &edits)));
        self.refusals = self.refusals.drain().map(|(at, why)| (moved(at, &edits), why)).collect();
        self.applied += applied;
        self.rounds.push(edits);
        has_more
    }
}

fn withdraw(report: &mut FileReport, refusals: &HashMap<usize, NoFix>) {
    for finding in &mut report.findings {
        if let Some(reason) = refusals.get(&finding.location.span.start) {
            finding.fix = Err(reason.clone());
        }
    }
}

/// Where the byte at `offset` is after the edits.
fn moved(offset: usize, edits: &[Edit]) -> usize {
    let earlier = edits.iter().take_while(|edit| edit.span.end <= offset);
    earlier.fold(offset, |offset, edit| offset + edit.text.len() - edit.span.len())
}

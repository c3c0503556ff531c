//! The entry point of the pipeline.

use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use itertools::Itertools;
use shiftlint_lowering::{Compilers, Worker};
use shiftlint_project::{FileError, Projects, files};
use shiftlint_syntax::Source;

use crate::cache::Cache;
use crate::error::Error;
use crate::finding::Report;
use crate::open_file::Flagged;
use crate::options::{Depth, Options, Progress};
use crate::pipeline;
use crate::settings::Resolver;
use crate::tools::Tools;

/// Files are checked in batches of about this many bytes, which bounds the memory in use.
const BATCH_BYTES: usize = 24 << 20;

/// Settings and build files are read once: make a new one when they change.
pub struct Linter {
    pub settings: Resolver,
    pub tools: Tools,
}

impl Linter {
    /// Fails on an unknown target.
    pub fn new(options: Options) -> Result<Self, Error> {
        Self::with_worker(options, Worker::default())
    }

    pub fn with_worker(options: Options, worker: Worker) -> Result<Self, Error> {
        options.overrides.targets.iter().try_for_each(|target| worker.validate(target))?;
        Ok(Self {
            settings: Resolver::new(options.overrides),
            tools: Tools {
                compilers: Compilers::new(options.clang),
                worker,
                projects: Projects::new(options.roots),
                cache: Cache::new(!options.no_cache),
            },
        })
    }

    /// Checks files and folders.
    pub fn check_paths(&self, paths: &[PathBuf], progress: &(dyn Fn(Progress) + Sync)) -> Report {
        let (flagged, errors, count) =
            (Mutex::new(Vec::new()), Mutex::new(Vec::new()), AtomicUsize::new(0));
        let visit = |path: &Path, text: &[u8]| {
            progress(Progress::File);
            match self.flag(path, text, || Source::new(path.to_owned(), text.to_vec())) {
                Ok(found) => {
                    count.fetch_add(1, Ordering::Relaxed);
                    found.into_iter().for_each(|found| flagged.lock().unwrap().push(found));
                }
                Err(error) => errors.lock().unwrap().push(error),
            }
        };
        let is_excluded = |path: &Path, is_dir| self.settings.is_excluded(path, is_dir);
        let mut all_errors =
            files::walk(paths, &is_excluded, &visit).into_iter().map(Error::from).collect_vec();
        all_errors.extend(errors.into_inner().unwrap().into_iter().chain(self.settings.errors()));
        let report =
            Report { files: Vec::new(), files_checked: count.into_inner(), errors: all_errors };
        self.check(flagged.into_inner().unwrap(), Depth::Fixes, report, progress)
    }

    /// Checks snapshots, such as standard input or an editor's buffer.
    pub fn check_sources(&self, sources: Vec<Source>, depth: Depth) -> Report {
        let mut report = Report::default();
        let mut flagged = Vec::new();
        for source in sources {
            let refusal = files::refusal(&source.text)
                .map(|message| Error::File(FileError { path: source.path.clone(), message }));
            match refusal
                .map_or_else(|| self.flag(&source.path, &source.text, || source.clone()), Err)
            {
                Ok(found) => {
                    report.files_checked += 1;
                    flagged.extend(found);
                }
                Err(error) => report.errors.push(error),
            }
        }
        self.check(flagged, depth, report, &|_| ())
    }

    fn flag(
        &self,
        path: &Path,
        text: &[u8],
        source: impl FnOnce() -> Source,
    ) -> Result<Option<Flagged>, Error> {
        let flagged = Flagged::of(path, text, self.settings.for_file(path)?, source);
        if flagged.is_some() && text.contains(&b'\r') && !text.contains(&b'\n') {
            let message = "ends its lines with CR alone. Save it with LF or CRLF".to_owned();
            return Err(Error::File(FileError { path: path.to_owned(), message }));
        }
        Ok(flagged)
    }

    fn check(
        &self,
        mut flagged: Vec<Flagged>,
        depth: Depth,
        mut report: Report,
        progress: &(dyn Fn(Progress) + Sync),
    ) -> Report {
        flagged.sort_by(|left, right| left.source.path.cmp(&right.source.path));
        while !flagged.is_empty() {
            let totals = flagged.iter().scan(0, |bytes, next| {
                *bytes += next.source.text.len();
                Some(*bytes)
            });
            let size = totals.take_while(|bytes| *bytes < BATCH_BYTES).count().max(1);
            let (files, errors) =
                pipeline::check(&self.tools, flagged.drain(..size).collect(), depth, progress);
            report.files.extend(files);
            report.errors.extend(errors);
            if !flagged.is_empty() {
                self.tools.projects.indexes.clear();
            }
        }
        report.errors = report.errors.into_iter().unique_by(Error::to_string).collect();
        report
    }
}

//! The entry point of the pipeline.

use std::path::{Path, PathBuf};
use std::sync::Mutex;

use itertools::Itertools;
use shiftlint_lowering::{Compilers, Worker};
use shiftlint_project::{FileError, Projects, files};
use shiftlint_syntax::Source;

use crate::cache::Cache;
use crate::config::Resolver;
use crate::error::Error;
use crate::finding::Report;
use crate::options::{Depth, Options, Progress};
use crate::pipeline;
use crate::pipeline::{Flagged, Run};
use crate::settings::Spelling;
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
        let flagged = Mutex::new(Vec::new());
        let visit = |path: &Path, text: &[u8]| {
            progress(Progress::File);
            let result = self.flag(path, text, None);
            flagged.lock().unwrap().push(result);
        };
        let is_excluded = |path: &Path, is_dir| self.settings.is_excluded(path, is_dir);
        let unread = files::walk(paths, &is_excluded, &visit).into_iter().map(Error::from);
        let mut results = flagged.into_inner().unwrap();
        results.extend(unread.chain(self.settings.errors()).map(Err));
        self.check(results, Depth::Fixes, progress)
    }

    /// Checks snapshots, such as standard input or an editor's buffer.
    pub fn check_sources(&self, sources: Vec<Source>, depth: Depth) -> Report {
        self.check_spelt(sources, depth, None)
    }

    /// The same, with another spelling than that of the settings.
    pub fn check_spelt(
        &self,
        sources: Vec<Source>,
        depth: Depth,
        spelling: Option<Spelling>,
    ) -> Report {
        let flag = |Source { path, text, .. }: &Source| match files::refusal(text) {
            Some(message) => Err(Error::File(FileError { path: path.clone(), message })),
            None => self.flag(path, text, spelling),
        };
        self.check(sources.iter().map(flag).collect(), depth, &|_| ())
    }

    fn flag(
        &self,
        path: &Path,
        text: &[u8],
        spelling: Option<Spelling>,
    ) -> Result<Option<Flagged>, Error> {
        let config = self.settings.for_file(path)?;
        let flagged =
            Flagged::of(path, text, spelling.map_or(config.clone(), |it| config.spelt(it)));
        if flagged.is_some() && text.contains(&b'\r') && !text.contains(&b'\n') {
            let message = "ends its lines with CR alone. Save it with LF or CRLF".to_owned();
            return Err(Error::File(FileError { path: path.to_owned(), message }));
        }
        Ok(flagged)
    }

    fn check(
        &self,
        files: Vec<Result<Option<Flagged>, Error>>,
        depth: Depth,
        progress: &(dyn Fn(Progress) + Sync),
    ) -> Report {
        let (read, errors): (Vec<_>, _) = files.into_iter().partition_result();
        let mut report = Report { files: Vec::new(), files_checked: read.len(), errors };
        let mut flagged = read.into_iter().flatten().collect_vec();
        flagged.sort_by(|left, right| left.source.path.cmp(&right.source.path));
        while !flagged.is_empty() {
            let totals = flagged.iter().scan(0, |bytes, next| {
                *bytes += next.source.text.len();
                Some(*bytes)
            });
            let size = totals.take_while(|bytes| *bytes < BATCH_BYTES).count().max(1);
            let run = Run { tools: &self.tools, depth, progress };
            let Report { files, errors, .. } =
                pipeline::check(run, flagged.drain(..size).collect());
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

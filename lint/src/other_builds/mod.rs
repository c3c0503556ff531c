//! What the builds that were not compiled could read differently.
//!
//! The certificate covers the build at hand, and probes cover the alternatives that our own reading
//! knows of. Here clang's reading is held against that one, so that what neither covers is in doubt.

mod closed;
mod context;
mod names;

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use shiftlint_lowering::report::{
    Definition, DefinitionId, FileId, Report, SOURCE, SourceFunction,
};

use crate::Linter;
use crate::files::absolute;
use crate::names::{Indexed, Meaning, is_standard};
use crate::repair::Attempt;
use crate::site::Site;
use crate::text::Branch;
pub use closed::is_closed;

/// Each is an assumption, as a clause.
#[derive(Default)]
pub struct Doubts {
    /// About the names in the loop, which every rewrite relies on.
    pub names: Vec<String>,
    /// About the code around the loop, which a self-contained rewrite does not rely on.
    pub context: Vec<String>,
}

/// What clang has read of one translation unit, with the texts of its files.
pub struct Reading<'a> {
    linter: &'a Linter,
    report: &'a Report,
    paths: Vec<OnceLock<PathBuf>>,
    texts: Vec<OnceLock<Option<Arc<Indexed>>>>,
}

/// One loop in one translation unit.
struct Inquiry<'a> {
    reading: &'a Reading<'a>,
    report: &'a Report,
    site: &'a Site<'a>,
    attempt: &'a Attempt,
    function: &'a SourceFunction,
}

impl<'a> Reading<'a> {
    pub fn new(linter: &'a Linter, report: &'a Report) -> Self {
        let count = report.files.len();
        Self {
            linter,
            report,
            paths: vec![OnceLock::new(); count],
            texts: vec![OnceLock::new(); count],
        }
    }

    pub fn add_doubts(&self, site: &Site, attempt: &Attempt, doubts: &mut Doubts) {
        let Some(function) = self.report.function_at(site.candidate.region.start) else {
            return doubts.names.push("its function is the one that clang has compiled".to_owned());
        };
        let inquiry = Inquiry { reading: self, report: self.report, site, attempt, function };
        let own = inquiry.closure(inquiry.uses_in_loop().map(|used| used.1));
        doubts.names.extend(inquiry.doubts_about_names(&own));
        if !site.is_self_contained {
            doubts.context.extend(inquiry.doubt_about_context(&own));
        }
    }

    fn path(&self, file: FileId) -> &PathBuf {
        self.paths[file].get_or_init(|| absolute(&self.report.files[file].path))
    }
}

/// Names that the compiler and the standard library keep to themselves, or that every build has.
fn is_portable(name: &str) -> bool {
    name.starts_with("__")
        || is_standard(name)
        || matches!(name, "bool" | "true" | "false" | "NULL")
}

impl<'a> Inquiry<'a> {
    fn loop_start(&self) -> usize {
        self.site.candidate.region.start
    }

    fn uses_in_loop(&self) -> impl Iterator<Item = (usize, DefinitionId)> {
        let region = &self.site.candidate.region;
        self.function.uses.iter().copied().filter(|used| region.contains(&used.0))
    }

    /// These definitions, and all that they are made of.
    fn closure(&self, start: impl IntoIterator<Item = DefinitionId>) -> BTreeSet<DefinitionId> {
        let (mut found, mut pending) = (BTreeSet::new(), Vec::from_iter(start));
        while let Some(id) = pending.pop() {
            if found.insert(id) {
                pending.extend(&self.report.definitions[id].uses);
            }
        }
        found
    }

    fn indexed(&self, file: FileId) -> Option<&'a Indexed> {
        if file == SOURCE {
            return Some(&self.site.library.own);
        }
        let Reading { linter, texts, .. } = self.reading;
        let read =
            || linter.shelf.index(&[linter.projects.read(self.reading.path(file))?], false).pop();
        texts[file].get_or_init(read).as_deref()
    }

    /// The project's file that holds it.
    fn home(&self, definition: &Definition) -> Option<FileId> {
        definition.file.filter(|&file| file == SOURCE || !self.report.files[file].is_system)
    }

    /// The sides of `#if`s that hold this place, but not the loop.
    fn conditions(&self, file: &'a Indexed, offset: usize) -> impl Iterator<Item = &'a Branch> {
        let loop_start = std::ptr::eq(file, &self.site.library.own).then(|| self.loop_start());
        let branches = file.text().branches_around(offset);
        branches.filter(move |branch| loop_start.is_none_or(|start| !branch.span.contains(&start)))
    }

    /// Whether every build that has the loop has this place too.
    fn is_certain(&self, file: FileId, offset: usize) -> bool {
        self.is_unconditional(file, offset) && self.is_always_included(file)
    }

    fn is_unconditional(&self, file: FileId, offset: usize) -> bool {
        self.indexed(file).is_some_and(|it| self.conditions(it, offset).next().is_none())
    }

    fn is_always_included(&self, file: FileId) -> bool {
        let (mut seen, mut pending) = (HashSet::from([file]), vec![file]);
        while let Some(file) = pending.pop() {
            let includes = &self.report.files[file].included_at;
            if file == SOURCE || includes.is_empty() || includes.iter().any(|it| it.0.is_none()) {
                return true;
            }
            let certain = includes.iter().filter_map(|&(from, offset)| {
                from.filter(|&from| !seen.contains(&from) && self.is_unconditional(from, offset))
            });
            let certain: Vec<FileId> = certain.collect();
            pending.extend(certain.into_iter().filter(|&from| seen.insert(from)));
        }
        false
    }

    /// The other definitions of a name that some build may take in its place: those under an `#if`,
    /// and those in headers that clang has not read.
    fn rivals(&self, name: &str, chosen: Option<&Definition>) -> Vec<Meaning> {
        let own = chosen.and_then(|it| Some((self.reading.path(it.file?), it.offset)));
        let mut rivals = Vec::new();
        for (file, meaning) in self.site.library.all_meanings(name, self.loop_start()) {
            let is_read =
                || (0..self.report.files.len()).any(|it| *self.reading.path(it) == meaning.file);
            if own != Some((&meaning.file, meaning.offset))
                && (self.conditions(file, meaning.offset).next().is_some() || !is_read())
            {
                rivals.push(meaning);
            }
        }
        rivals
    }
}

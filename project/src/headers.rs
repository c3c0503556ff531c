//! The files that a source includes, and those that include it.

use std::path::PathBuf;

use shiftlint_syntax::{Source, is_unit};

use crate::configuration::Build;
use crate::includes::Includes;
use crate::projects::Projects;
use crate::{scan, tree};

const MAX_READ_INCLUDERS: usize = 4000;
/// How many of the files that include a fragment are taken as its context.
const MAX_INCLUDERS: usize = 16;

impl Projects {
    /// The project's headers that the file includes, directly or not and under any `#if`, nearest
    /// first. For a header that is not self-contained, also the files that include it and theirs.
    pub fn headers(&self, source: &Source, build: &Build) -> Vec<Source> {
        let includes = Includes::new(self, &source.path, &build.flags);
        let mut includers = Vec::new();
        if is_fragment(source) {
            includers = includes.direct_includers(&source.path);
            includers.truncate(MAX_INCLUDERS);
            includers.extend(includes.including_units().next());
        }
        let headers = includes.closure(source, &includers).headers;
        headers.iter().map(|header| header.source.clone()).collect()
    }

    /// The files that include the source, directly or not. `None` if there are too many to read.
    pub fn includers(&self, source: &Source) -> Option<Vec<Source>> {
        let includes = Includes::new(self, &source.path, &[]);
        let paths: Vec<PathBuf> = includes.includers().take(MAX_READ_INCLUDERS + 1).collect();
        (paths.len() <= MAX_READ_INCLUDERS)
            .then(|| paths.iter().filter_map(|it| self.read(it)).collect())
    }

    /// The includers of the source, and all else that they include.
    pub fn surroundings(
        &self,
        source: &Source,
        build: &Build,
        includers: &[PathBuf],
    ) -> Vec<Source> {
        let closure = Includes::new(self, &source.path, &build.flags).closure(source, includers);
        closure.headers.iter().map(|header| header.source.clone()).collect()
    }
}

/// Whether a header seems to rely on what its includer has declared.
fn is_fragment(source: &Source) -> bool {
    let name = tree::file_name(&source.path).to_string_lossy();
    let endings = [".inc", ".inl", ".ipp", ".tcc", ".tpp", "inl.h", "_inc.h", "impl.h"];
    !is_unit(&source.path)
        && (endings.iter().any(|ending| name.ends_with(ending))
            || scan::includes(&source.text).is_empty())
}

//! Vendored code and tests, whose findings fail a run only if they are named.

use std::path::{Path, PathBuf};

use serde::Serialize;
use shiftlint_project::files::is_vendored_folder;
use shiftlint_project::git::tops;
use shiftlint_syntax::is_test_path;

use crate::paths::{absolute, relative, resolved, working_folder};

pub struct Scope {
    named: Vec<PathBuf>,
    /// The named paths that are files, or folders of tests.
    named_tests: Vec<PathBuf>,
    /// A hook names every changed file, and means nothing by it.
    naming_counts: bool,
}

/// How a run treats one file.
#[derive(Clone, Copy)]
pub struct Standing {
    pub is_vendored: bool,
    /// It is vendored and not named, so `--fix` leaves it alone.
    pub is_protected: bool,
    are_tests_named: bool,
}

/// Why something fails no run.
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Aside {
    Vendored,
    Test,
}

impl Scope {
    pub fn new(named: &[PathBuf], naming_counts: bool) -> Self {
        let named: Vec<_> = named.iter().map(|path| resolved(path)).collect();
        let named_tests = named.iter().filter(|path| !path.is_dir() || holds_tests(path));
        Self { named_tests: named_tests.cloned().collect(), named, naming_counts }
    }

    pub fn of(&self, file: &Path) -> Standing {
        let (walked, file) = (absolute(file), resolved(file));
        // A link may lead out of the tree.
        let below = |base: &Path| file.strip_prefix(base).or(walked.strip_prefix(base)).ok();
        let mut below_named = self.named.iter().filter_map(|base| below(base));
        // Folders above the repository, the working folder and the named paths say nothing of the project.
        let top = tops(working_folder()).find(|top| below(top).is_some());
        let below_here = below(top.unwrap_or(working_folder()));
        let is_vendored = below_named.clone().chain(below_here).any(passes_vendored_folder);
        let is_named = self.naming_counts && below_named.any(|rest| !passes_vendored_folder(rest));
        let are_tests_named =
            self.naming_counts && self.named_tests.iter().any(|base| file.starts_with(base));
        Standing { is_vendored, is_protected: is_vendored && !is_named, are_tests_named }
    }
}

impl Standing {
    pub fn aside(self, is_in_test: bool) -> Option<Aside> {
        match self.is_protected {
            true => Some(Aside::Vendored),
            false => (is_in_test && !self.are_tests_named).then_some(Aside::Test),
        }
    }
}

fn passes_vendored_folder(file: &Path) -> bool {
    file.parent().into_iter().flatten().any(|folder| is_vendored_folder(&folder.to_string_lossy()))
}

/// Folders above its repository say nothing of it.
fn holds_tests(folder: &Path) -> bool {
    let in_repository = tops(folder).next().and_then(|top| folder.strip_prefix(top).ok());
    is_test_path(&in_repository.map_or_else(|| relative(folder), Path::to_owned).join("*"))
}

//! Other people's code, copied into the project.

use std::path::{Path, PathBuf};

use shiftlint_project::files::is_vendored_folder;

use crate::paths::{resolved, working_folder};

pub struct Vendored {
    named: Vec<PathBuf>,
    /// Whether naming a vendored path asks for it to be fixed.
    naming_counts: bool,
}

impl Vendored {
    pub fn new(named: &[PathBuf], naming_counts: bool) -> Self {
        Self { named: named.iter().map(|path| resolved(path)).collect(), naming_counts }
    }

    /// Folders above both the working folder and the named paths say nothing of the project.
    pub fn contains(&self, file: &Path) -> bool {
        let file = resolved(file);
        let bases = self.named.iter().map(PathBuf::as_path).chain([working_folder()]);
        bases.filter_map(|base| file.strip_prefix(base).ok()).any(passes_vendored_folder)
    }

    /// Whether `--fix` must leave the file alone.
    pub fn protects(&self, file: &Path) -> bool {
        let real = resolved(file);
        let mut below_named = self.named.iter().filter_map(|base| real.strip_prefix(base).ok());
        let is_named = self.naming_counts && below_named.any(|rest| !passes_vendored_folder(rest));
        !is_named && self.contains(file)
    }
}

fn passes_vendored_folder(file: &Path) -> bool {
    file.parent().into_iter().flatten().any(|folder| is_vendored_folder(&folder.to_string_lossy()))
}

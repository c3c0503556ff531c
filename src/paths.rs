//! Paths as the user knows them.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::bail;
use itertools::Itertools;
pub use shiftlint_project::files::absolute;
use shiftlint_project::git::tops;

static WORKING_FOLDER: LazyLock<PathBuf> =
    LazyLock::new(|| std::env::current_dir().unwrap_or_default());

pub fn working_folder() -> &'static Path {
    &WORKING_FOLDER
}

/// Without symlinks and `..`, as far as the path exists.
pub fn resolved(path: &Path) -> PathBuf {
    dunce::canonicalize(path).unwrap_or_else(|_| in_resolved_folder(path))
}

fn in_resolved_folder(path: &Path) -> PathBuf {
    match (path.parent(), path.file_name()) {
        (Some(folder), Some(name)) => resolved(folder).join(name),
        _ => path.into(),
    }
}

/// From the working folder.
pub fn relative(path: &Path) -> PathBuf {
    let path = absolute(path);
    with_slashes(match path.strip_prefix(working_folder()) {
        Ok(below) if below.as_os_str().is_empty() => ".".into(),
        Ok(below) => below.into(),
        _ => pathdiff::diff_paths(in_resolved_folder(&path), working_folder()).unwrap_or(path),
    })
}

/// Patches, SARIF and fingerprints need the same separator on every system.
fn with_slashes(path: PathBuf) -> PathBuf {
    match path.to_str() {
        Some(text) if cfg!(windows) => text.replace('\\', "/").into(),
        _ => path,
    }
}

/// A mistyped path stops the run before any file is changed.
pub fn existing(named: &[PathBuf]) -> anyhow::Result<Vec<PathBuf>> {
    let here = [PathBuf::from(".")];
    let named = if named.is_empty() { &here } else { named };
    let existing = |path: &PathBuf| match path.metadata() {
        Ok(_) => Ok(absolute(path)),
        Err(error) => bail!("{}: {error}. Name a file or folder that exists", path.display()),
    };
    named.iter().map(existing).collect()
}

/// The last part of each path, or all of it where two end alike.
pub fn project_names(roots: &[PathBuf]) -> Vec<String> {
    let uses = roots.iter().map(|root| root.file_name()).counts();
    let name = |root: &PathBuf| match root.file_name() {
        Some(name) if uses[&Some(name)] == 1 => name.to_string_lossy().into_owned(),
        _ => relative(root).to_string_lossy().into_owned(),
    };
    roots.iter().map(name).collect()
}

/// The top of the innermost repository that holds both the working folder and the path.
pub fn shared_top(path: &Path) -> Option<&'static Path> {
    let real = in_resolved_folder(path);
    tops(working_folder()).find(|top| real.starts_with(top))
}

/// As git and code hosts name a file: from that top, or else from the working folder.
pub fn in_repository(path: &Path) -> PathBuf {
    shared_top(path).map_or_else(|| relative(path), |top| below(top, path))
}

/// From `folder`, which has no symlinks.
pub fn below(folder: &Path, path: &Path) -> PathBuf {
    let real = in_resolved_folder(path);
    with_slashes(pathdiff::diff_paths(&real, folder).unwrap_or(real))
}

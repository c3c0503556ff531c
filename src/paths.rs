//! Paths as the user knows them.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

pub use shiftlint_project::files::absolute;

static WORKING_FOLDER: LazyLock<PathBuf> =
    LazyLock::new(|| std::env::current_dir().unwrap_or_default());

pub fn working_folder() -> &'static Path {
    &WORKING_FOLDER
}

/// Without symlinks and `..`, as far as the path exists.
pub fn resolved(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| in_resolved_folder(path))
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
    match path.strip_prefix(working_folder()) {
        Ok(below) if below.as_os_str().is_empty() => ".".into(),
        Ok(below) => below.into(),
        _ => pathdiff::diff_paths(in_resolved_folder(&path), working_folder()).unwrap_or(path),
    }
}

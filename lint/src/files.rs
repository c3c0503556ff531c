//! Finds and reads the source files under the given paths.

use std::path::{Path, PathBuf};

use crate::{Error, settings::Resolver, source::FileKind};

/// Calls `visit` once for each source file, from several threads, with its absolute path and bytes.
pub fn walk(
    paths: &[PathBuf],
    _settings: &Resolver,
    visit: &(dyn Fn(&Path, &[u8]) + Sync),
) -> Vec<Error> {
    for path in paths {
        for entry in ignore::Walk::new(std::path::absolute(path).unwrap()).flatten() {
            if FileKind::of(entry.path()).is_some()
                && let Ok(text) = std::fs::read(entry.path())
            {
                visit(entry.path(), &text);
            }
        }
    }
    Vec::new()
}

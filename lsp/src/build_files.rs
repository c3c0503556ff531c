//! The settings and build files whose change calls for a new `Linter`.
//!
//! Not every editor watches files, and none watches outside its workspace, so the ones around
//! the open documents are also polled.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use shiftlint_project::Stamp;
use tower_lsp_server::ls_types::{
    DidChangeWatchedFilesRegistrationOptions, FileSystemWatcher, GlobPattern, Registration,
};

const COMPILE_DATABASE: &str = "compile_commands.json";

const NAMES: [&str; 14] = [
    "shiftlint.toml",
    COMPILE_DATABASE,
    "compile_flags.txt",
    "CMakeLists.txt",
    "meson.build",
    "Makefile",
    "configure.ac",
    "Cargo.toml",
    "clippy.toml",
    ".clippy.toml",
    "rust-toolchain.toml",
    "rust-toolchain",
    ".cargo/config.toml",
    ".bazelrc",
];

pub fn is_build_file(path: &Path) -> bool {
    NAMES.iter().any(|name| path.ends_with(name))
}

pub fn watchers() -> Registration {
    let watchers = NAMES.map(|name| FileSystemWatcher {
        glob_pattern: GlobPattern::String(format!("**/{name}")),
        kind: None,
    });
    let options = DidChangeWatchedFilesRegistrationOptions { watchers: watchers.into() };
    Registration {
        id: "shiftlint/build-files".into(),
        method: "workspace/didChangeWatchedFiles".into(),
        register_options: serde_json::to_value(options).ok(),
    }
}

/// Each file as it was when last looked at, or `None` if it was absent.
#[derive(Default)]
pub struct Stamps(BTreeMap<PathBuf, Option<Stamp>>);

impl Stamps {
    pub fn watch_around(&mut self, source: &Path) {
        for folder in source.ancestors().skip(1) {
            NAMES.iter().for_each(|name| self.watch(folder.join(name)));
            self.watch_build_directory(&folder.join("build"));
        }
    }

    pub fn watch_build_directory(&mut self, folder: &Path) {
        self.watch(folder.join(COMPILE_DATABASE));
    }

    fn watch(&mut self, path: PathBuf) {
        self.0.entry(path).or_insert_with_key(|path| Stamp::of(path));
    }

    /// Looks again, and returns whether any file changed.
    pub fn refresh(&mut self) -> bool {
        let mut any_changed = false;
        for (path, known) in &mut self.0 {
            let now = Stamp::of(path);
            any_changed |= std::mem::replace(known, now) != now;
        }
        any_changed
    }
}

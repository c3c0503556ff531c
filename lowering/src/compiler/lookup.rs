//! Decides which program is the compiler, starting none where a path or a file can tell.

use std::ffi::{OsStr, OsString};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::{env, fs, path};

use super::RustcVersion;

/// The versions that a name such as `clang-22` is tried with.
const CLANG_VERSIONS: std::ops::Range<u32> = 11..32;

/// `PATH` without its relative entries, which may point into the checked tree.
pub(super) struct SearchPath(OsString);

impl SearchPath {
    pub(super) fn new(path: &OsStr) -> Self {
        let absolute = env::split_paths(path).filter(|folder| folder.is_absolute());
        let joined = env::join_paths(absolute).ok().filter(|joined| !joined.is_empty());
        // An empty `PATH` would mean the working folder.
        Self(joined.unwrap_or_else(|| "/usr/bin:/bin".into()))
    }

    pub(super) fn as_os_str(&self) -> &OsStr {
        &self.0
    }

    /// A bare name is searched for; anything else is taken as a path.
    pub(super) fn find(&self, program: impl AsRef<Path>) -> Option<PathBuf> {
        let program = program.as_ref();
        if program.components().count() > 1 {
            return path::absolute(program).ok().filter(|path| path.is_file());
        }
        which::which_in_global(program, Some(&self.0)).ok()?.next()
    }

    /// The plain name, or else the newest.
    pub(super) fn find_clang(&self) -> Option<PathBuf> {
        let numbered = CLANG_VERSIONS.rev().map(|version| format!("clang-{version}"));
        std::iter::once("clang".to_owned()).chain(numbered).find_map(|name| self.find(name))
    }
}

/// Reads the output of `rustc -vV`.
pub(super) fn rustc_version(banner: &str) -> Option<RustcVersion> {
    let number = |label, index| banner.split_once(label)?.1.split('.').nth(index)?.parse().ok();
    Some(RustcVersion { minor: number("release: ", 1)?, llvm: number("LLVM version: ", 0)? })
}

/// Whether `rustc` is a link to rustup, which lets the working folder pick the toolchain.
pub(super) fn is_rustup_proxy(rustc: &Path) -> bool {
    let inode = |path: &Path| fs::metadata(path).map(|file| (file.dev(), file.ino())).ok();
    rustc.canonicalize().is_ok_and(|real| inode(&real.with_file_name("rustup")) == inode(&real))
}

/// The rustc of the default toolchain in rustup's settings.
pub(super) fn rustup_default(rustup_home: &Path) -> Option<PathBuf> {
    let settings = fs::read_to_string(rustup_home.join("settings.toml")).ok()?;
    let settings: toml::Table = settings.parse().ok()?;
    let toolchain = settings.get("default_toolchain")?.as_str()?;
    let rustc = rustup_home.join("toolchains").join(toolchain).join("bin/rustc");
    rustc.is_file().then_some(rustc)
}

pub(super) fn rustup_home() -> Option<PathBuf> {
    let configured = env::var_os("RUSTUP_HOME").map(PathBuf::from);
    configured.or_else(|| Some(env::home_dir()?.join(".rustup"))).filter(|home| home.is_absolute())
}

//! Decides which program is the compiler, starting none where a path or a file can tell.

use std::ffi::{OsStr, OsString};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::{env, fs, path};

/// The LLVM that reads the IR. It reads that of older compilers too, but not of newer ones.
pub(super) const LLVM_VERSION: u32 = 22;
const OLDEST_CLANG: u32 = 11;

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

    /// The newest clang that is not too new; failing that, any, so that the error can name it.
    pub(super) fn find_clang(&self) -> Option<PathBuf> {
        let numbered = |version| self.find(format!("clang-{version}"));
        numbered(LLVM_VERSION).or_else(|| {
            let others = (OLDEST_CLANG..LLVM_VERSION).chain(LLVM_VERSION + 1..LLVM_VERSION + 9);
            self.find("clang").into_iter().chain(others.filter_map(numbered)).max_by_key(|path| {
                match clang_version_in_path(path) {
                    Some(version) if version > LLVM_VERSION => 0,
                    Some(version) => version,
                    None => 1,
                }
            })
        })
    }
}

/// The major version in a name such as `clang-22`, or in the `llvm-22/bin/clang` it links to.
pub(super) fn clang_version_in_path(path: &Path) -> Option<u32> {
    let version_after = |prefix: &str, path: &Path| -> Option<u32> {
        let (name, version) = path.file_name()?.to_str()?.rsplit_once('-')?;
        name.starts_with(prefix).then(|| version.split('.').next()?.parse().ok())?
    };
    let real = path.canonicalize().ok()?;
    version_after("clang", &real)
        .or_else(|| version_after("llvm", real.parent()?.parent()?))
        .or_else(|| version_after("clang", path))
}

/// The numbers after `prefix` in the output of `--version`: major and minor.
pub(super) fn version_in_banner(banner: &str, prefix: &str) -> Option<(u32, u32)> {
    let mut numbers = banner.split_once(prefix)?.1.split('.');
    Some((numbers.next()?.parse().ok()?, numbers.next()?.parse().ok()?))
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

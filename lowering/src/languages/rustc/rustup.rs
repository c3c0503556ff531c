//! Finds rustup's default toolchain, so that the checked project cannot choose one.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::{env, fs};

/// Whether `rustc` is a link to rustup, which lets the working folder pick the toolchain.
pub fn is_proxy(rustc: &Path) -> bool {
    let inode = |path: &Path| fs::metadata(path).map(|file| (file.dev(), file.ino())).ok();
    rustc.canonicalize().is_ok_and(|real| inode(&real.with_file_name("rustup")) == inode(&real))
}

/// The rustc of the default toolchain in rustup's settings.
pub fn default_rustc(rustup_home: &Path) -> Option<PathBuf> {
    let settings = fs::read_to_string(rustup_home.join("settings.toml")).ok()?;
    let settings: toml::Table = settings.parse().ok()?;
    let toolchain = settings.get("default_toolchain")?.as_str()?;
    let rustc = rustup_home.join("toolchains").join(toolchain).join("bin/rustc");
    rustc.is_file().then_some(rustc)
}

pub fn home() -> Option<PathBuf> {
    let configured = env::var_os("RUSTUP_HOME").map(PathBuf::from);
    configured.or_else(|| Some(env::home_dir()?.join(".rustup"))).filter(|home| home.is_absolute())
}

//! Finds rustup's default toolchain, so that the checked project cannot choose one.

use std::env::consts::EXE_EXTENSION;
use std::path::{Path, PathBuf};
use std::{env, fs};

/// Whether `rustc` is a link to rustup, which lets the working folder pick the toolchain.
pub fn is_proxy(rustc: &Path) -> bool {
    let is_rustup = |real: PathBuf| {
        same_file::is_same_file(real.with_file_name("rustup").with_extension(EXE_EXTENSION), real)
    };
    rustc.canonicalize().and_then(is_rustup).unwrap_or(false)
}

pub fn rustc_in(toolchain: &Path) -> PathBuf {
    toolchain.join("bin/rustc").with_extension(EXE_EXTENSION)
}

/// The rustc of the default toolchain in rustup's settings.
pub fn default_rustc(rustup_home: &Path) -> Option<PathBuf> {
    let settings = fs::read_to_string(rustup_home.join("settings.toml")).ok()?;
    let settings: toml::Table = settings.parse().ok()?;
    let toolchain = settings.get("default_toolchain")?.as_str()?;
    let rustc = rustc_in(&rustup_home.join("toolchains").join(toolchain));
    rustc.is_file().then_some(rustc)
}

pub fn home() -> Option<PathBuf> {
    let configured = env::var_os("RUSTUP_HOME").map(PathBuf::from);
    configured.or_else(|| Some(env::home_dir()?.join(".rustup"))).filter(|home| home.is_absolute())
}

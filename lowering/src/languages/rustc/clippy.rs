//! Runs the clippy that lies beside rustc, if there is one.

use std::env::consts::EXE_SUFFIX;
use std::fs;
use std::path::PathBuf;

use serde::Serialize;

use super::{Rustc, messages};
use crate::Error;
use crate::compiler::{Input, failed};
use crate::report::Diagnostic;

/// What cargo would tell clippy of a package.
#[derive(Serialize)]
pub struct Setup {
    /// The text of its `clippy.toml`.
    pub settings: String,
    /// The minor version of its `rust-version`.
    pub rust_version: Option<u32>,
}

pub fn driver(compilers: &impl AsRef<Rustc>) -> Option<PathBuf> {
    let path = compilers.as_ref().path().ok()?.with_file_name(format!("clippy-driver{EXE_SUFFIX}"));
    path.is_file().then_some(path)
}

/// What clippy says of a crate. Nothing, if it is not installed.
pub fn lint(
    compilers: &impl AsRef<Rustc>,
    setup: &Setup,
    flags: &[String],
    text: &str,
) -> Result<Vec<Diagnostic>, Error> {
    let Some(path) = driver(compilers) else { return Ok(Vec::new()) };
    let scratch = tempfile::tempdir()
        .and_then(|it| fs::write(it.path().join("clippy.toml"), &setup.settings).map(|()| it))
        .map_err(|error| failed(&path, format!("has no temporary folder: {error}")))?;
    let compiler = &compilers.as_ref().compiler;
    let mut command = compiler.command(&path);
    let version = setup.rust_version.map(|minor| format!("1.{minor}")).unwrap_or_default();
    command.current_dir(&scratch).env("CLIPPY_CONF_DIR", scratch.path());
    command.env("CARGO_PKG_RUST_VERSION", version).args(flags);
    command.args(["--crate-name=shiftlint", "--emit=metadata", "--error-format=json", "-"]);
    Ok(messages::read(&compiler.run(&mut command, text.as_bytes(), Input::Crate)?.stderr))
}

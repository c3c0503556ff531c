//! Runs shiftlint and the real compilers on a file, and judges what became of it.

// Each test binary uses its own part of this.
#![allow(dead_code)]

pub mod compilers;
pub mod snapshot;
pub mod subject;
pub mod verify;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::str::FromStr;

/// The value of the environment variable `SHIFTLINT_TEST_<name>`.
pub fn setting<T: FromStr>(name: &str) -> Option<T> {
    let name = format!("SHIFTLINT_TEST_{name}");
    let text = std::env::var(&name).ok()?;
    Some(text.parse().unwrap_or_else(|_| panic!("{name} cannot be {text:?}")))
}

pub fn binary() -> PathBuf {
    let path = setting("BINARY").unwrap_or_else(|| PathBuf::from(env!("CARGO_BIN_EXE_shiftlint")));
    std::path::absolute(path).unwrap()
}

/// A command in `folder`, which is stopped with status 124 if it hangs.
pub fn command(program: impl AsRef<OsStr>, folder: &Path) -> Command {
    let mut command = Command::new("timeout");
    command.arg("300").arg(program).current_dir(folder);
    command.env("XDG_CACHE_HOME", folder.join(".cache"));
    // clippy would take cargo's word on this package for the file under test.
    command.env_remove("CARGO_MANIFEST_DIR").env_remove("CARGO_PKG_RUST_VERSION");
    command
}

pub fn run(command: &mut Command) -> Output {
    command.output().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"))
}

pub fn words(text: &str) -> Vec<String> {
    shlex::split(text).unwrap_or_else(|| panic!("bad quoting in {text:?}"))
}

/// The fixtures, in the order of their paths.
pub fn cases() -> Vec<PathBuf> {
    cases_in("tests/fixtures/cases")
}

/// The files of each group in a folder of this package, in the order of their paths.
pub fn cases_in(folder: &str) -> Vec<PathBuf> {
    let list = |folder: PathBuf| folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let groups = list(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder));
    let mut cases: Vec<PathBuf> = groups.flat_map(list).collect();
    cases.sort();
    cases
}

pub fn require(holds: bool, fault: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(fault.to_owned()) }
}

pub fn patch(before: &[u8], after: &[u8]) -> String {
    let [before, after] = [before, after].map(String::from_utf8_lossy);
    if before == after {
        return before.into_owned();
    }
    similar::TextDiff::from_lines(&*before, &*after).unified_diff().context_radius(99).to_string()
}

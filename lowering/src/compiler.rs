//! Runs an installed compiler, with a time limit and a clean environment.

use std::env;
use std::ffi::{OsStr, OsString};
use std::path::{self, Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use crate::{Error, process};

/// A probe takes a twentieth of a second, so only a compiler that hangs gets here.
const PROBE_LIMIT: Duration = Duration::from_secs(10);
const PROGRAM_LIMIT: Duration = Duration::from_secs(20);
/// For this long after two time-outs in a row, a compiler is not tried again. One may be a probe's fault.
const PAUSE: Duration = Duration::from_secs(60);

/// Prefixes of the variables through which the environment adds flags, plugins or log files.
const IGNORED_VARIABLES: [&str; 7] =
    ["CCC_", "CLIPPY_", "CC_PRINT_", "CC_LOG_", "FORCE_CLANG_", "RUSTC_", "RUSTUP_TOOLCHAIN"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Input {
    Probes,
    /// A program or a part of one, which may be slow through no fault of the compiler: it gets
    /// longer, and a time-out is not held against the next run.
    Crate,
}

#[derive(Debug)]
pub(crate) struct Output {
    pub success: bool,
    pub stdout: Vec<u8>,
    pub stderr: String,
}

pub(crate) struct Compiler {
    /// What the user can do if it is missing.
    remedy: &'static str,
    /// `PATH` without its relative entries, which may point into the checked tree.
    pub search_path: OsString,
    pub probe_limit: Duration,
    /// Those since its last answer.
    time_outs: Mutex<Vec<Instant>>,
}

impl Compiler {
    pub fn new(search_path: &OsStr, remedy: &'static str) -> Self {
        let absolute = env::split_paths(search_path).filter(|folder| folder.is_absolute());
        let joined = env::join_paths(absolute).ok().filter(|joined| !joined.is_empty());
        // An empty `PATH` would mean the working folder.
        let search_path = joined.unwrap_or_else(|| "/usr/bin:/bin".into());
        Self { remedy, search_path, probe_limit: PROBE_LIMIT, time_outs: Mutex::default() }
    }

    /// A bare name is searched for; anything else is taken as a path.
    pub fn find(&self, program: impl AsRef<Path>) -> Option<PathBuf> {
        let program = program.as_ref();
        if program.components().count() > 1 {
            return path::absolute(program).ok().filter(|path| path.is_file());
        }
        which::which_in_global(program, Some(&self.search_path)).ok()?.next()
    }

    pub fn command(&self, path: &Path) -> Command {
        let mut command = Command::new(path);
        for (name, _) in env::vars_os() {
            if IGNORED_VARIABLES.iter().any(|prefix| name.to_string_lossy().starts_with(prefix)) {
                command.env_remove(name);
            }
        }
        command.env("PATH", &self.search_path).envs([
            ("RUSTUP_AUTO_INSTALL", "0"),
            ("RUSTC_ICE", "0"),
            ("LLVM_DISABLE_SYMBOLIZATION", "1"),
        ]);
        command
    }

    /// A rejected input is no `Err`; a crash is.
    pub fn run(&self, command: &mut Command, stdin: &[u8], input: Input) -> Result<Output, Error> {
        let limit = if input == Input::Probes { self.probe_limit } else { PROGRAM_LIMIT };
        let path = PathBuf::from(command.get_program());
        let time_outs = || self.time_outs.lock().expect("no holder panics");
        let time_out = |limit: Duration| {
            failed(&path, format!("timed out: it did not finish within {} s", limit.as_secs()))
        };
        if matches!(time_outs()[..], [.., _, last] if last.elapsed() < PAUSE) {
            return Err(time_out(self.probe_limit));
        }
        let output = process::run(command, stdin, limit);
        let Some(output) = output.map_err(|error| self.missing(&path, error))? else {
            if input == Input::Probes {
                time_outs().push(Instant::now());
            }
            return Err(time_out(limit));
        };
        time_outs().clear();
        let stderr = String::from_utf8_lossy(&output.stderr).into_owned();
        // Both compilers reject an input with status 1 and a message. clang may also catch its
        // own crash and leave with that status.
        let bug_report = "PLEASE submit a bug report";
        let rejected = output.status.code() == Some(1)
            && !stderr.trim().is_empty()
            && !stderr.lines().any(|line| line.starts_with(bug_report));
        if output.status.success() || rejected {
            return Ok(Output { success: !rejected, stdout: output.stdout, stderr });
        }
        let last_words = stderr.lines().find(|line| line.to_lowercase().contains("error"));
        Err(failed(&path, process::describe_crash(output.status, last_words)))
    }

    pub fn missing(&self, program: impl AsRef<Path>, cause: impl ToString) -> Error {
        let program = program.as_ref().display().to_string();
        Error::MissingCompiler { program, cause: cause.to_string(), remedy: self.remedy.to_owned() }
    }
}

/// A value that is computed once. A failure is not kept, so that a server notices a compiler that
/// is installed later.
pub(crate) fn remember<T: Clone>(
    slot: &Mutex<Option<T>>,
    compute: impl FnOnce() -> Result<T, Error>,
) -> Result<T, Error> {
    let mut slot = slot.lock().unwrap_or_else(PoisonError::into_inner);
    match &*slot {
        Some(value) => Ok(value.clone()),
        None => Ok(slot.insert(compute()?).clone()),
    }
}

pub(crate) fn failed(program: impl AsRef<Path>, problem: String) -> Error {
    Error::CompilerFailed { program: program.as_ref().display().to_string(), problem }
}

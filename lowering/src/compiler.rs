//! Finds and runs rustc, and the installed clang, which only links timing programs.

mod lookup;
#[cfg(test)]
mod tests;

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};
use std::{env, fs};

use shiftlint_syntax::Language;

use crate::{Error, process};
use lookup::SearchPath;

/// A probe takes a twentieth of a second, so only a compiler that hangs gets here.
const PROBE_LIMIT: Duration = Duration::from_secs(10);
const CONTEXT_LIMIT: Duration = Duration::from_secs(20);
/// For this long after a probe has timed out, its compiler is not tried again.
const PAUSE: Duration = Duration::from_secs(60);

/// Debian 12 has this one.
const OLDEST_RUST: u32 = 63;
/// The file that rustc is to write. Up to 1.70 it takes `-` for a file's name.
pub(crate) const RUSTC_OUTPUT: &str = "output";

/// Where the linked-in clang takes itself to be if none is installed.
const DEFAULT_DRIVER: &str = "/usr/bin/clang";

/// Prefixes of the variables through which the environment adds flags, plugins or log files.
const IGNORED_VARIABLES: [&str; 6] =
    ["CCC_", "CC_PRINT_", "CC_LOG_", "FORCE_CLANG_", "RUSTC_", "RUSTUP_TOOLCHAIN"];

#[derive(Debug)]
pub struct Output {
    pub success: bool,
    /// Of rustc, the file [`RUSTC_OUTPUT`].
    pub stdout: Vec<u8>,
    pub stderr: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RustcVersion {
    /// 95 for 1.95.
    pub minor: u32,
    pub llvm: u32,
}

/// Looks each compiler up on first use, so that a project needs only its own.
pub struct Compilers {
    chosen_clang: Option<PathBuf>,
    search_path: SearchPath,
    probe_limit: Duration,
    driver: Mutex<Option<PathBuf>>,
    clang: Compiler,
    rustc: Compiler,
    rustc_version: Mutex<Option<RustcVersion>>,
}

/// What is known of one compiler so far.
#[derive(Default)]
struct Compiler {
    path: Mutex<Option<PathBuf>>,
    timed_out: Mutex<Option<Instant>>,
}

impl Compilers {
    pub fn new(clang: Option<PathBuf>) -> Self {
        Self {
            chosen_clang: clang,
            search_path: SearchPath::new(&env::var_os("PATH").unwrap_or_default()),
            probe_limit: PROBE_LIMIT,
            driver: Mutex::default(),
            clang: Compiler::default(),
            rustc: Compiler::default(),
            rustc_version: Mutex::default(),
        }
    }

    /// Changes when the compiler does. Cheap: for cache keys.
    pub fn identity(&self, language: Language) -> Result<String, Error> {
        if language != Language::Rust {
            return Ok(self.clang_driver()?.display().to_string());
        }
        let path = self.path(language)?;
        let file = fs::metadata(&path).map_err(|error| missing(language, &path, error))?;
        Ok(format!("{} {} {}.{}", path.display(), file.len(), file.mtime(), file.mtime_nsec()))
    }

    /// The first word of the linked-in clang's command line, near which it seeks system headers.
    /// It is never run, and need not exist unless the user has named it.
    pub fn clang_driver(&self) -> Result<PathBuf, Error> {
        remember(&self.driver, || match self.path(Language::C) {
            Ok(path) => Ok(path.canonicalize().unwrap_or(path)),
            Err(error) if self.chosen_clang.is_some() => Err(error),
            Err(_) => Ok(DEFAULT_DRIVER.into()),
        })
    }

    /// Fails if it is too old to serve.
    pub fn rustc_version(&self) -> Result<RustcVersion, Error> {
        let path = self.path(Language::Rust)?;
        remember(&self.rustc_version, || {
            let cause = match lookup::rustc_version(&self.ask(Language::Rust, &path, "-vV")?) {
                Some(version) if version.minor >= OLDEST_RUST => return Ok(version),
                Some(old) => format!("it is Rust 1.{}, and 1.{OLDEST_RUST} is needed", old.minor),
                None => "its -vV names no version of Rust and of LLVM".to_owned(),
            };
            Err(missing(Language::Rust, &path, cause))
        })
    }

    /// Runs the language's compiler on a probe. A rejected input is no `Err`; a crash is.
    ///
    /// clang runs in the working folder, and rustc in an empty one that is removed afterwards.
    pub fn run(
        &self,
        language: Language,
        arguments: &[String],
        stdin: &[u8],
    ) -> Result<Output, Error> {
        self.compile(language, arguments, stdin, self.probe_limit)
    }

    /// Like [`Self::run`] for a whole program, which may be slow through no fault of the
    /// compiler: it gets longer, and a time-out is not held against the next one.
    pub fn run_in_context(
        &self,
        language: Language,
        arguments: &[String],
        stdin: &[u8],
    ) -> Result<Output, Error> {
        self.compile(language, arguments, stdin, CONTEXT_LIMIT)
    }

    fn compile(
        &self,
        language: Language,
        arguments: &[String],
        stdin: &[u8],
        limit: Duration,
    ) -> Result<Output, Error> {
        let path = self.path(language)?;
        let mut command = self.command(&path);
        if language == Language::Rust {
            // rustc writes intermediate files to its working folder too.
            let scratch = tempfile::tempdir()
                .map_err(|error| failed(&path, format!("has no temporary folder: {error}")))?;
            command.current_dir(&scratch).args(arguments);
            let output = self.execute(language, &mut command, stdin, limit)?;
            let stdout = fs::read(scratch.path().join(RUSTC_OUTPUT)).unwrap_or_default();
            return Ok(Output { stdout, ..output });
        }
        self.execute(language, command.arg("-fno-crash-diagnostics").args(arguments), stdin, limit)
    }

    fn compiler(&self, language: Language) -> &Compiler {
        if language == Language::Rust { &self.rustc } else { &self.clang }
    }

    fn path(&self, language: Language) -> Result<PathBuf, Error> {
        remember(&self.compiler(language).path, || match language {
            Language::Rust => self.find_rustc(),
            Language::C | Language::Cpp => self.find_clang(),
        })
    }

    fn find_clang(&self) -> Result<PathBuf, Error> {
        match &self.chosen_clang {
            Some(chosen) => self
                .search_path
                .find(chosen)
                .ok_or_else(|| missing(Language::C, chosen, "there is no such program")),
            None => self
                .search_path
                .find_clang()
                .ok_or_else(|| missing(Language::C, Path::new("clang"), "it is not on the PATH")),
        }
    }

    fn find_rustc(&self) -> Result<PathBuf, Error> {
        let not_found = || missing(Language::Rust, Path::new("rustc"), "it is not on the PATH");
        let path = self.search_path.find("rustc").ok_or_else(not_found)?;
        if !lookup::is_rustup_proxy(&path) {
            return Ok(path);
        }
        if let Some(rustc) = lookup::rustup_home().and_then(|home| lookup::rustup_default(&home)) {
            return Ok(rustc);
        }
        let sysroot = self.ask(Language::Rust, &path, "--print=sysroot")?;
        Ok(Path::new(sysroot.trim_end()).join("bin/rustc"))
    }

    /// Asks from the root folder, where no project has a say in the toolchain.
    fn ask(&self, language: Language, path: &Path, option: &str) -> Result<String, Error> {
        let mut command = self.command(path);
        let output =
            self.execute(language, command.current_dir("/").arg(option), b"", self.probe_limit)?;
        if !output.success {
            let complaint = output.stderr.lines().next().unwrap_or_default();
            return Err(missing(language, path, complaint.trim_end_matches('.')));
        }
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }

    fn command(&self, path: &Path) -> Command {
        let mut command = Command::new(path);
        for (name, _) in env::vars_os() {
            if IGNORED_VARIABLES.iter().any(|prefix| name.to_string_lossy().starts_with(prefix)) {
                command.env_remove(name);
            }
        }
        command.env("PATH", self.search_path.as_os_str()).envs([
            ("RUSTUP_AUTO_INSTALL", "0"),
            ("RUSTC_ICE", "0"),
            ("LLVM_DISABLE_SYMBOLIZATION", "1"),
        ]);
        command
    }

    fn execute(
        &self,
        language: Language,
        command: &mut Command,
        stdin: &[u8],
        limit: Duration,
    ) -> Result<Output, Error> {
        let path = PathBuf::from(command.get_program());
        let timed_out = || self.compiler(language).timed_out.lock().expect("no holder panics");
        let time_out = |limit: Duration| {
            failed(&path, format!("timed out: it did not finish within {} s", limit.as_secs()))
        };
        if timed_out().is_some_and(|when| when.elapsed() < PAUSE) {
            return Err(time_out(self.probe_limit));
        }
        let output = process::run(command, stdin, limit);
        let Some(output) = output.map_err(|error| missing(language, &path, error))? else {
            if limit == self.probe_limit {
                *timed_out() = Some(Instant::now());
            }
            return Err(time_out(limit));
        };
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
}

/// Computes a value once. A failure is not kept, so a server notices a compiler installed later.
fn remember<T: Clone>(
    slot: &Mutex<Option<T>>,
    compute: impl FnOnce() -> Result<T, Error>,
) -> Result<T, Error> {
    let mut slot = slot.lock().unwrap_or_else(PoisonError::into_inner);
    match &*slot {
        Some(value) => Ok(value.clone()),
        None => Ok(slot.insert(compute()?).clone()),
    }
}

fn missing(language: Language, program: &Path, cause: impl ToString) -> Error {
    let remedy = match language {
        Language::Rust => {
            "Install a current Rust (https://rustup.rs), or choose one with `rustup default stable`"
                .to_owned()
        }
        Language::C | Language::Cpp => {
            "Install clang (`apt install clang`), or name one with --clang PATH".to_owned()
        }
    };
    Error::MissingCompiler {
        program: program.display().to_string(),
        cause: cause.to_string(),
        remedy,
    }
}

fn failed(program: &Path, problem: String) -> Error {
    Error::CompilerFailed { program: program.display().to_string(), problem }
}

//! Rust. The installed rustc turns a text into IR that our LLVM can read.

pub mod clippy;
mod messages;
pub(super) mod rustup;

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use serde::{Deserialize, Serialize};

use super::front_end::{FrontEnd, Model, ProbeSetup, Texts};
pub use crate::compiler::Input;
use crate::compiler::{Compiler, Output, failed, remember};
use crate::report::{Compiled, Diagnostic, Severity};
use crate::worker::Probes;
use crate::{Error, Language};

/// Debian 12 has this one.
const OLDEST_RUST: u32 = 63;
/// The file that rustc is to write. Up to 1.70 it takes `-` for a file's name.
const OUTPUT: &str = "output";
/// It reads the bitcode of every older LLVM. A newer one's it rejects for one unknown attribute.
const OWN_LLVM: u32 = 22;

/// For a text that we have written ourselves.
const OWN_CODE: &str = "--edition=2021 --cap-lints=allow";
const ALWAYS: &str = "--crate-name=shiftlint -Copt-level=0 -Cdebug-assertions=off -Cpanic=abort \
    -Ccodegen-units=1 --error-format=json";

const REMEDY: &str =
    "Install a current Rust (https://rustup.rs), or choose one with `rustup default stable`";

pub(super) const TEXTS: Texts = Texts {
    compiler: "rustc",
    prelude: include_str!("prelude.rs.in"),
    declaration: ">::any();",
    input_marker: ".enter(",
    driver: &[include_str!("driver.rs.in")],
    start: |slot, constant, column| match constant {
        Some(bits) => format!("{slot} => {bits},"),
        None => format!("{slot} => shiftlint_column({column}),"),
    },
    main_model: Model::OverflowChecks,
};

pub struct Rustc {
    pub(super) compiler: Compiler,
    path: Mutex<Option<PathBuf>>,
    version: Mutex<Option<RustcVersion>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RustcVersion {
    /// 95 for 1.95.
    pub minor: u32,
    pub llvm: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Lowered {
    /// Their `offset` is their line too.
    pub diagnostics: Vec<Diagnostic>,
    /// `None` if the text does not compile.
    pub ir: Option<Vec<u8>>,
}

impl Rustc {
    pub(super) fn new(search_path: &OsStr) -> Self {
        let compiler = Compiler::new(search_path, REMEDY);
        Self { compiler, path: Mutex::default(), version: Mutex::default() }
    }

    pub(super) fn path(&self) -> Result<PathBuf, Error> {
        remember(&self.path, || {
            let path = self.compiler.find("rustc");
            let path =
                path.ok_or_else(|| self.compiler.missing("rustc", "it is not on the PATH"))?;
            if !rustup::is_proxy(&path) {
                return Ok(path);
            }
            if let Some(rustc) = rustup::home().and_then(|home| rustup::default_rustc(&home)) {
                return Ok(rustc);
            }
            Ok(rustup::rustc_in(Path::new(self.ask(&path, "--print=sysroot")?.trim_end())))
        })
    }

    pub(super) fn version(&self) -> Result<RustcVersion, Error> {
        let path = self.path()?;
        remember(&self.version, || {
            let banner = self.ask(&path, "-vV")?;
            let number = |label, at| banner.split_once(label)?.1.split('.').nth(at)?.parse().ok();
            let cause = match number("release: ", 1).zip(number("LLVM version: ", 0)) {
                Some((minor @ OLDEST_RUST.., llvm)) => return Ok(RustcVersion { minor, llvm }),
                Some((minor, _)) => format!("it is Rust 1.{minor}, and 1.{OLDEST_RUST} is needed"),
                None => "its -vV names no version of Rust and of LLVM".to_owned(),
            };
            Err(self.compiler.missing(&path, cause))
        })
    }

    /// Asks from the root folder, where no project has a say in the toolchain.
    fn ask(&self, path: &Path, option: &str) -> Result<String, Error> {
        let mut command = self.compiler.command(path);
        let output = self.compiler.run(command.current_dir("/").arg(option), b"", Input::Probes)?;
        if !output.success {
            let complaint = output.stderr.lines().next().unwrap_or_default();
            return Err(self.compiler.missing(path, complaint.trim_end_matches('.')));
        }
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }

    /// Runs in an empty folder, because rustc writes intermediate files to its working folder. The
    /// `stdout` that it gives is the file [`OUTPUT`].
    fn run(
        &self,
        arguments: impl Iterator<Item: AsRef<OsStr>>,
        text: &str,
        input: Input,
    ) -> Result<Output, Error> {
        let path = self.path()?;
        let scratch = tempfile::tempdir()
            .map_err(|error| failed(&path, format!("has no temporary folder: {error}")))?;
        let mut command = self.compiler.command(&path);
        command.current_dir(&scratch).args(arguments).arg("-");
        let output = self.compiler.run(&mut command, text.as_bytes(), input)?;
        Ok(Output { stdout: fs::read(scratch.path().join(OUTPUT)).unwrap_or_default(), ..output })
    }

    fn lower<'a>(
        &self,
        flags: impl Iterator<Item = &'a str>,
        text: &str,
        input: Input,
    ) -> Result<Lowered, Error> {
        let emit =
            if self.version()?.llvm > OWN_LLVM { "--emit=llvm-ir" } else { "--emit=llvm-bc" };
        let arguments = flags.chain(ALWAYS.split(' ')).chain([emit, "-o", OUTPUT]);
        let output = self.run(arguments, text, input)?;
        let diagnostics = messages::read(&output.stderr);
        let has_errors = diagnostics.iter().any(|it| it.severity == Severity::Error);
        let problem = match output.success {
            true if output.stdout.is_empty() => "wrote no IR".to_owned(),
            false if !has_errors => {
                format!("failed: {}", output.stderr.lines().next().unwrap_or(""))
            }
            _ => return Ok(Lowered { diagnostics, ir: output.success.then_some(output.stdout) }),
        };
        Err(failed("rustc", problem))
    }
}

impl FrontEnd for Rustc {
    fn identity(&self) -> Result<String, Error> {
        let path = self.path()?;
        let file = fs::metadata(&path).map_err(|error| self.compiler.missing(&path, error))?;
        Ok(format!("{} {} {:?}", path.display(), file.len(), file.modified().ok()))
    }

    fn prepare(&self, setup: &ProbeSetup, text: String) -> Result<Compiled<Probes>, Error> {
        let checks = if setup.model == Model::NoOverflowChecks { "off" } else { "on" };
        let flags = format!("--crate-type=lib {OWN_CODE} -Coverflow-checks={checks}");
        let Lowered { diagnostics, ir } = self.lower(flags.split(' '), &text, Input::Probes)?;
        Ok(ir.map(Probes::Ir).ok_or(diagnostics))
    }

    fn build(&self, _: Language, text: &str, program: &Path) -> Result<Output, Error> {
        let flags = format!(
            "--crate-name=timing {OWN_CODE} -Copt-level=2 -Cpanic=abort --error-format=short \
             -Cllvm-args=-align-all-functions=6 -o"
        );
        self.run(flags.split(' ').map(OsStr::new).chain([program.as_os_str()]), text, Input::Crate)
    }
}

pub fn lower(
    compilers: &impl AsRef<Rustc>,
    flags: &[String],
    text: &str,
    input: Input,
) -> Result<Lowered, Error> {
    compilers.as_ref().lower(flags.iter().map(String::as_str), text, input)
}

/// The errors in a text, one to a line.
pub fn type_check(compilers: &impl AsRef<Rustc>, text: &str) -> Result<String, Error> {
    let flags = format!("--crate-type=lib {OWN_CODE} --emit=metadata --error-format=short");
    Ok(compilers.as_ref().run(flags.split(' '), text, Input::Probes)?.stderr)
}

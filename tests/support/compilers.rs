//! Builds a subject as a shared library, with sanitizers and strict warnings.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;
use shiftlint_lint::Language;

use super::subject::Subject;
use super::{command, run, words};

pub const CLANG: &str = "clang-22";

/// Undefined behaviour traps, and every block calls back so that `compare.c` can stop an endless loop.
const NATIVE: &str = "-shared -fPIC -Wl,-Bsymbolic -fsanitize=undefined \
    -fsanitize-undefined-trap-on-error -fsanitize-coverage=trace-pc \
    -Wall -Wextra -Wpedantic -Wconversion -Wsign-conversion -Wshadow";
const RUST: &str = "clippy-driver --crate-type=cdylib --crate-name=subject --error-format=json \
    --cap-lints=warn -Cpasses=sancov-module -Cllvm-args=-sanitizer-coverage-level=3 \
    -Cllvm-args=-sanitizer-coverage-trace-pc";

/// A compiler and its arguments.
pub type Build = Vec<String>;

/// clang and gcc, or rustc with overflow checks on and off.
pub fn builds(subject: &Subject) -> [Build; 2] {
    let commands = match subject.language() {
        Language::C => [format!("{CLANG} {NATIVE}"), format!("gcc {NATIVE}")],
        Language::Cpp => [
            format!("{CLANG} --driver-mode=g++ {NATIVE} -Wold-style-cast"),
            format!("g++ -fno-gnu-unique {NATIVE} -Wold-style-cast"),
        ],
        Language::Rust => ["on", "off"].map(|checks| format!("{RUST} -Coverflow-checks={checks}")),
    };
    commands.map(|command| [words(&command), subject.flags.clone()].concat())
}

pub struct Diagnostic {
    pub line: usize,
    /// The name of a warning. An error has none.
    pub warning: Option<String>,
    pub message: String,
}

/// Compiles `source` to `library`. It has failed if a diagnostic is an error.
pub fn compile(build: &Build, source: &Path, library: &Path) -> Vec<Diagnostic> {
    let mut compiler = command(&build[0], source.parent().unwrap());
    let output = run(compiler.args(&build[1..]).arg(source).arg("-o").arg(library));
    let stderr = String::from_utf8_lossy(&output.stderr);
    let read = |line| from_rustc(line).or_else(|| from_c_compiler(line));
    let mut diagnostics: Vec<Diagnostic> = stderr.lines().filter_map(read).collect();
    if !output.status.success() && diagnostics.iter().all(|it| it.warning.is_some()) {
        let message = format!("{}: {stderr}", output.status);
        diagnostics.push(Diagnostic { line: 0, warning: None, message });
    }
    diagnostics
}

fn from_rustc(line: &str) -> Option<Diagnostic> {
    let json: Value = serde_json::from_str(line).ok()?;
    let span = json["spans"].as_array()?.iter().find(|span| span["is_primary"] == true)?;
    Some(Diagnostic {
        line: span["line_start"].as_u64()? as usize,
        warning: (json["level"] == "warning").then(|| json["code"]["code"].to_string()),
        message: json["message"].as_str()?.to_owned(),
    })
}

fn from_c_compiler(line: &str) -> Option<Diagnostic> {
    static LOCATED: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^[^:]+:(\d+):\d+: (warning|error): (.*?(?:\[-W([^\]]+)\])?)$").unwrap()
    });
    let found = LOCATED.captures(line)?;
    let name = found.get(4).map_or(&found[3], |name| name.as_str());
    Some(Diagnostic {
        line: found[1].parse().ok()?,
        warning: (&found[2] == "warning").then(|| name.to_owned()),
        message: found[3].to_owned(),
    })
}

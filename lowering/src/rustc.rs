//! Has the installed rustc turn one text into IR that our LLVM can read.

use serde::{Deserialize, Serialize};

use crate::compiler::RUSTC_OUTPUT;
use crate::report::{Diagnostic, SOURCE, Severity};
use crate::{Compilers, Error, Language};

/// It reads the bitcode of every older LLVM. A newer one's it rejects for one unknown attribute.
const OWN_LLVM: u32 = 22;

const ALWAYS: &str = "--crate-name=shiftlint -Copt-level=0 -Cdebug-assertions=off -Cpanic=abort \
    -Ccodegen-units=1 --error-format=json";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Input {
    Probes,
    /// A part of a real crate, which may be slow through no fault of rustc.
    Crate,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Lowered {
    /// Their `offset` is their line too.
    pub diagnostics: Vec<Diagnostic>,
    /// `None` if the text does not compile.
    pub ir: Option<Vec<u8>>,
}

#[derive(Deserialize)]
struct Message {
    message: String,
    level: String,
    code: Option<Code>,
    spans: Vec<Place>,
}

#[derive(Deserialize)]
struct Code {
    code: String,
}

#[derive(Deserialize)]
struct Place {
    line_start: usize,
    is_primary: bool,
    expansion: Option<Box<Expansion>>,
}

#[derive(Deserialize)]
struct Expansion {
    span: Place,
}

pub fn lower(
    compilers: &Compilers,
    flags: &[String],
    text: &str,
    input: Input,
) -> Result<Lowered, Error> {
    let is_newer = compilers.rustc_version()?.llvm > OWN_LLVM;
    let emit = if is_newer { "--emit=llvm-ir" } else { "--emit=llvm-bc" };
    let own = ALWAYS.split(' ').chain([emit, "-o", RUSTC_OUTPUT, "-"]).map(String::from);
    let arguments: Vec<String> = flags.iter().cloned().chain(own).collect();
    let run = if input == Input::Probes { Compilers::run } else { Compilers::run_in_context };
    let output = run(compilers, Language::Rust, &arguments, text.as_bytes())?;
    let messages = output.stderr.lines().filter_map(|line| serde_json::from_str(line).ok());
    let diagnostics: Vec<Diagnostic> = messages.filter_map(diagnostic).collect();
    let has_errors = diagnostics.iter().any(|it| it.severity == Severity::Error);
    let problem = match output.success {
        true if output.stdout.is_empty() => "wrote no IR".to_owned(),
        false if !has_errors => format!("failed: {}", output.stderr.lines().next().unwrap_or("")),
        _ => return Ok(Lowered { diagnostics, ir: output.success.then_some(output.stdout) }),
    };
    Err(Error::CompilerFailed { program: "rustc".into(), problem })
}

fn diagnostic(Message { message, level, code, spans }: Message) -> Option<Diagnostic> {
    let primary = spans.iter().find(|place| place.is_primary);
    let outermost = std::iter::successors(primary, |it| Some(&it.expansion.as_ref()?.span)).last();
    let severity = match &*level {
        "error" if !message.starts_with("aborting due to") => Severity::Error,
        // The count of warnings is one too, and has no place.
        "warning" if outermost.is_some() => Severity::Warning,
        _ => return None,
    };
    let line = outermost.map_or(0, |place| place.line_start);
    let option = code.map(|code| code.code).unwrap_or_default();
    Some(Diagnostic {
        severity,
        file: outermost.map(|_| SOURCE),
        line,
        offset: line,
        message,
        option,
    })
}

/// The errors in a text, one to a line.
pub fn type_check(compilers: &Compilers, text: &str) -> Result<String, Error> {
    let arguments =
        "--crate-type=lib --edition=2021 --emit=metadata --cap-lints=allow --error-format=short -";
    let arguments = arguments.split(' ').map(String::from).collect::<Vec<_>>();
    Ok(compilers.run(Language::Rust, &arguments, text.as_bytes())?.stderr)
}

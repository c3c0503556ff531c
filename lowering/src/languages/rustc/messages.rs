//! Reads rustc's diagnostics from their JSON.

use serde::Deserialize;

use crate::report::{Diagnostic, SOURCE, Severity};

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

pub(super) fn read(stderr: &str) -> Vec<Diagnostic> {
    stderr.lines().filter_map(|line| diagnostic(serde_json::from_str(line).ok()?)).collect()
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

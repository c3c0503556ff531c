//! Workflow commands, which GitHub Actions turns into annotations.

use super::Outcome;
use super::entry::{Entry, Region};
use crate::terminal::printable;

pub fn render(outcome: &Outcome) -> String {
    outcome.entries(outcome.show_skipped).iter().map(annotation).collect()
}

fn annotation(entry: &Entry) -> String {
    let level = if entry.fails() { "error" } else { "notice" };
    let Region { line, column, end_line, end_column } = entry.region;
    let (path, code) = (entry.repository_path(), entry.item.code());
    // GitHub takes columns only within one line.
    let columns =
        if line == end_line { format!(",col={column},endColumn={end_column}") } else { "".into() };
    let file = escaped(&path).replace(':', "%3A").replace(',', "%2C");
    // The log shows the message alone, so it repeats the place.
    let message = escaped(&format!("{path}:{line}:{column}: {code}: {}", entry.message()));
    format!(
        "::{level} title=shiftlint ({code}),file={file},line={line},endLine={end_line}{columns}\
         ::{message}\n"
    )
}

fn escaped(text: &str) -> String {
    printable(&text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")).into()
}

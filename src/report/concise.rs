//! One line an entry, as compilers print them.

use super::Outcome;
use super::entry::{Entry, Region};
use crate::terminal::printable;

pub fn render(outcome: &Outcome) -> String {
    let lines: String = outcome.entries(outcome.show_skipped).iter().map(line).collect();
    lines + &outcome.summary().of_report()
}

pub fn line(entry: &Entry) -> String {
    let Region { line, column, .. } = entry.region;
    let (path, code, message) = (entry.path(), entry.item.code(), entry.message());
    format!("{}\n", printable(&format!("{path}:{line}:{column}: {code}: {message}")))
}

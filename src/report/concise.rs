//! One line an entry, as compilers print them.

use super::Outcome;
use super::entry::{Entry, Item, Region};
use crate::terminal::printable;

pub fn render(outcome: &Outcome) -> String {
    let lines: String = outcome.entries(outcome.show_skipped).iter().map(line).collect();
    lines + &outcome.summary().of_report()
}

impl Outcome {
    /// A line for each finding that has no fix, with the reason.
    pub fn refusals(&self) -> String {
        let lacks_fix = |it: &&Entry| matches!(it.item, Item::Finding(own) if own.fix.is_err());
        self.entries(false).iter().filter(lacks_fix).map(line).collect()
    }
}

pub fn line(entry: &Entry) -> String {
    let Region { line, column, .. } = entry.region;
    let (path, code, message) = (entry.path(), entry.item.code(), entry.message());
    format!("{}\n", printable(&format!("{path}:{line}:{column}: {code}: {message}")))
}

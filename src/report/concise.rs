//! One line an entry, as compilers print them.

use shiftlint_lint::Applicability;

use super::Outcome;
use super::entry::{Entry, Item, Region};
use crate::terminal::printable;

pub fn render(outcome: &Outcome) -> String {
    let lines: String = outcome.listed().iter().map(line).collect();
    lines + &outcome.own_summary().of_report()
}

impl Outcome {
    /// A line for each finding that has no fix or an unsafe one, with the reason or the assumption.
    pub fn not_safely_fixed(&self) -> String {
        let is_shown = |entry: &&Entry| match entry.item {
            Item::Finding(finding) => finding.fix_up_to(Applicability::Safe).is_none(),
            _ => false,
        };
        self.listed().iter().filter(is_shown).map(line).collect()
    }
}

pub fn line(entry: &Entry) -> String {
    let Region { line, column, .. } = entry.region;
    let (path, code, message) = (entry.path(), entry.item.code(), entry.message());
    format!("{}\n", printable(&format!("{path}:{line}:{column}: {code}: {message}")))
}

//! GitLab's code quality report.

use serde_json::{Value, json};

use super::Outcome;
use super::entry::Entry;

pub fn render(outcome: &Outcome) -> Value {
    outcome.entries(outcome.show_skipped).iter().map(issue).collect()
}

fn issue(entry: &Entry) -> Value {
    json!({
        "check_name": entry.item.code(),
        "description": entry.message(),
        "severity": if entry.fails() { "minor" } else { "info" },
        "fingerprint": entry.repository_fingerprint,
        "location": {
            "path": entry.repository_path(),
            "lines": { "begin": entry.region.line, "end": entry.region.end_line },
        },
    })
}

//! SARIF 2.1.0, for code scanning services.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use serde_json::{Value, json};
use shiftlint_lint::suppression::NOTICES;
use shiftlint_lint::{Applicability, Edit, Fix, Rule};

use super::entry::{Entry, Item, Region};
use super::line_hash::line_hashes;
use super::{Outcome, json::content};

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const URI_ESCAPES: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

pub fn render(outcome: &Outcome) -> Value {
    let entries = outcome.entries(outcome.show_skipped);
    let (problems, others): (Vec<_>, Vec<_>) = entries.iter().partition(|it| it.item.is_problem());
    let errors =
        outcome.errors.iter().map(|it| json!({ "level": "error", "message": message(it) }));
    let notifications: Value = others.into_iter().map(notification).chain(errors).collect();
    let by_file = problems.chunk_by(|a, b| std::ptr::eq(a.file, b.file));
    let results = by_file.flat_map(|entries| {
        let hashes = line_hashes(&entries[0].file.report.source.text);
        entries.iter().map(move |entry| result(entry, &hashes[entry.region.line - 1]))
    });
    json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": {
                "name": "shiftlint",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": rules(),
            } },
            "columnKind": "unicodeCodePoints",
            "invocations": [{
                "executionSuccessful": outcome.errors.is_empty(),
                "toolExecutionNotifications": notifications,
            }],
            "results": results.collect::<Value>(),
        }],
    })
}

fn rules() -> Value {
    let rules = Rule::ALL.iter().map(|rule| {
        json!({
            "id": rule.name,
            "shortDescription": { "text": rule.summary() },
            "fullDescription": { "text": rule.summary() },
            // It takes no arguments, and viewers show it as it is, so its braces stay single.
            "help": { "text": rule.documentation, "markdown": rule.documentation },
            "defaultConfiguration": { "enabled": rule.is_default },
            "properties": { "tags": ["performance"] },
        })
    });
    let notices = NOTICES
        .map(|(code, summary)| json!({ "id": code, "shortDescription": { "text": summary } }));
    rules.chain(notices).collect()
}

fn result(entry: &Entry, line_hash: &str) -> Value {
    let mut result = json!({
        "ruleId": entry.item.code(),
        "level": if entry.fails() { "warning" } else { "note" },
        "message": message(&entry.message()),
        "locations": locations(entry),
        "partialFingerprints": {
            "primaryLocationLineHash": line_hash,
            "shiftlint/v1": entry.repository_fingerprint,
        },
        "properties": { "vendored": entry.file.standing.is_vendored },
    });
    if let Some(it) = entry.item.fix() {
        result["fixes"] = json!([fix(it, entry)]);
    }
    result
}

fn notification(entry: &Entry) -> Value {
    json!({
        "level": if matches!(entry.item, Item::Unconfirmed(_)) { "warning" } else { "note" },
        "message": message(&format!("{}: {}", entry.item.code(), entry.message())),
        "locations": locations(entry),
    })
}

fn fix(fix: &Fix, entry: &Entry) -> Value {
    let replacement = |(edit, place): (&Edit, &Region)| {
        let mut deleted = region(place);
        deleted["byteOffset"] = edit.span.start.into();
        deleted["byteLength"] = edit.span.len().into();
        json!({ "deletedRegion": deleted, "insertedContent": content(&edit.text) })
    };
    let description = match fix.applicability() {
        Applicability::Safe => "Use the closed form".into(),
        Applicability::Unsafe => {
            format!("Use the closed form (unsafe, assumes: {})", fix.assumed())
        }
    };
    let replacements: Value =
        fix.edits().iter().zip(&entry.edit_regions).map(replacement).collect();
    json!({
        "description": message(&description),
        "artifactChanges": [{ "artifactLocation": artifact(entry), "replacements": replacements }],
        "properties": { "applicability": fix.applicability() },
    })
}

fn locations(entry: &Entry) -> Value {
    let place = json!({ "artifactLocation": artifact(entry), "region": region(&entry.region) });
    json!([{ "physicalLocation": place }])
}

fn artifact(entry: &Entry) -> Value {
    let path = entry.file.repository_path.as_os_str().as_encoded_bytes();
    json!({ "uri": percent_encode(path, URI_ESCAPES).to_string() })
}

fn region(region: &Region) -> Value {
    json!({
        "startLine": region.line,
        "startColumn": region.column,
        "endLine": region.end_line,
        "endColumn": region.end_column,
    })
}

/// In a message, `[text](target)` is a link, and `a[i](x)` is not meant as one.
fn message(text: &str) -> Value {
    let is_link = text.contains("](");
    let text = if is_link { text.replace('[', "\\[").replace(']', "\\]") } else { text.into() };
    // Single braces would mark a placeholder.
    json!({ "text": text.replace('{', "{{").replace('}', "}}") })
}

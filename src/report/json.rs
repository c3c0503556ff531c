//! The report for programs.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use shiftlint_lint::{Cost, Edit, Fix};

use super::Outcome;
use super::entry::{Entry, Item, Region};

pub fn render(outcome: &Outcome) -> Value {
    let [mut findings, mut unconfirmed, mut skipped, mut notices] = [const { Vec::new() }; 4];
    for entry in outcome.entries(true) {
        let (staircase, costs) = (entry.item.staircase(), costs(entry.item.costs()));
        let recurrence = staircase.map(|it| &it.recurrence);
        let (list, details) = match entry.item {
            Item::Finding(finding) => (
                &mut findings,
                json!({
                    "rule": finding.rule.name,
                    "message": finding.message,
                    "function": finding.function,
                    "value": staircase.map(|it| &it.value),
                    "convention": recurrence.map(|it| it.convention),
                    "width": recurrence.map(|it| it.input_type.width),
                    "max_trips": recurrence.map(|it| it.max_trips()),
                    "costs": costs,
                    "fingerprint": entry.fingerprint,
                    "fix": finding.fix.as_ref().ok().map(|it| fix(it, &entry)),
                    "no_fix_reason": finding.fix.as_ref().err().map(ToString::to_string),
                }),
            ),
            Item::Unconfirmed(it) => (
                &mut unconfirmed,
                json!({ "cause": it.cause.to_string(), "remedy": it.cause.remedy() }),
            ),
            Item::Skipped(it) => {
                (&mut skipped, json!({ "reason": it.reason.to_string(), "costs": costs }))
            }
            Item::Notice(it) => (&mut notices, json!({ "code": it.code, "message": it.message })),
        };
        let file = json!({
            "path": entry.path(),
            "vendored": entry.file.standing.is_vendored,
            "set_aside": entry.aside(),
        });
        list.push(merged([file, json!(entry.region), details]));
    }
    json!({
        "findings": findings,
        "unconfirmed": unconfirmed,
        "skipped": skipped,
        "notices": notices,
        "errors": outcome.errors,
        "summary": outcome.summary(),
    })
}

fn costs(costs: &[Cost]) -> Value {
    let cost = |cost: &Cost| {
        let target = cost.target.to_string();
        json!({ "target": target, "verdict": cost.verdict, "reason": cost.reason })
    };
    costs.iter().map(cost).collect()
}

fn fix(fix: &Fix, entry: &Entry) -> Value {
    let edit = |(edit, region): (&Edit, &Region)| {
        let bytes = json!({ "start": edit.span.start, "end": edit.span.end });
        merged([bytes, json!(region), content(&edit.text)])
    };
    json!({
        "applicability": fix.applicability(),
        "assumptions": fix.assumptions.iter().map(ToString::to_string).collect::<Value>(),
        "proof": fix.proof,
        "advice": fix.advice.iter().map(ToString::to_string).collect::<Value>(),
        "edits": fix.edits().iter().zip(&entry.edit_regions).map(edit).collect::<Value>(),
    })
}

/// The text of an edit, as SARIF has it too. A comment that it carries over need not be UTF-8.
pub fn content(bytes: &[u8]) -> Value {
    match str::from_utf8(bytes) {
        Ok(text) => json!({ "text": text }),
        Err(_) => json!({ "binary": BASE64_STANDARD.encode(bytes) }),
    }
}

fn merged(objects: [Value; 3]) -> Value {
    let fields = |object| if let Value::Object(fields) = object { Some(fields) } else { None };
    objects.into_iter().filter_map(fields).flatten().collect()
}

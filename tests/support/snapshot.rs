//! Pins what shiftlint says of each case: the patch of every fix, and the reason for all else.
//!
//! To write the snapshots anew:
//!
//!     UPDATE_EXPECT=1 cargo test --test fixtures --test programs every_case

use std::path::Path;
use std::sync::LazyLock;

use base64::prelude::{BASE64_STANDARD, Engine};
use itertools::Itertools;
use rayon::prelude::*;
use regex::Regex;
use serde_json::Value;
use shiftlint_lint::Rule;
use shiftlint_syntax::{Edit, FileKind, Language, apply, prefilter};
use similar::TextDiff;

/// `judge` describes a case and then tries it, so that both share a cache. Each group in
/// `suite/cases` is compared with its file in `suite/snapshots`, unless only some cases are wanted.
pub fn check(suite: &str, judge: impl Fn(&Path) -> (String, Result<(), String>) + Sync) {
    let wanted: String = super::setting("CASE").unwrap_or_default();
    let mut cases = super::cases_in(&format!("{suite}/cases"));
    cases.retain(|case| case.to_string_lossy().contains(&wanted));
    assert!(!cases.is_empty(), "no case is named {wanted:?}");
    let judged: Vec<_> = cases.par_iter().with_max_len(1).map(|case| (case, judge(case))).collect();
    let name = |case: &Path| case.file_name().unwrap().display().to_string();
    let failures = judged.iter().filter_map(|(case, (_, verdict))| {
        verdict.as_ref().err().map(|fault| format!("{}: {fault}", name(case)))
    });
    let failures = failures.collect_vec();
    assert!(
        failures.is_empty(),
        "{} of {} failed:\n{}",
        failures.len(),
        cases.len(),
        failures.join("\n")
    );
    if !wanted.is_empty() {
        return;
    }
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join(suite).join("snapshots");
    for group in judged.chunk_by(|left, right| left.0.parent() == right.0.parent()) {
        let mut sections =
            group.iter().map(|(case, (said, _))| format!("== {}\n{said}", name(case)));
        let snapshot = folder.join(name(group[0].0.parent().unwrap())).with_extension("txt");
        expect_test::expect_file![snapshot].assert_eq(&sections.join("\n"));
    }
}

/// The option that takes the host's place, unless the case's text chooses a target itself.
pub fn fixed_target(case: &str) -> Option<&'static str> {
    static CHOICE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"-target\b|targets *=|-m(arch|cpu|mcu)=|-m(32|thumb|lzcnt)").unwrap()
    });
    (!CHOICE.is_match(case)).then_some("--target=x86_64-unknown-linux-gnu")
}

/// `report` is the JSON of a run in `folder`, which changed no file.
pub fn describe(report: &Value, folder: &Path) -> String {
    let kinds = ["findings", "unconfirmed", "skipped", "notices"];
    let entries = kinds.iter().flat_map(|&kind| list(&report[kind]).map(move |it| (kind, it)));
    let entries = entries.sorted_by_key(|(_, it)| (text(&it["path"]), it["line"].as_u64()));
    let line = |(kind, it): (&str, &Value)| {
        let said = match kind {
            "findings" => finding(it, folder),
            "unconfirmed" => {
                format!("unconfirmed: {} ({})", text(&it["cause"]), text(&it["remedy"]))
            }
            "skipped" => format!("skipped: {}", text(&it["reason"])),
            _ => format!("{}: {}", text(&it["code"]), text(&it["message"])),
        };
        format!("{}:{}: {said}\n", text(&it["path"]), it["line"])
    };
    let said = entries.map(line).join("");
    if said.is_empty() {
        return format!("{}\n", why_nothing(folder));
    }
    // The vendor in a triple is that of the LLVM at hand.
    said.replace(folder.to_str().unwrap(), "@DIR").replace("-pc-linux", "-unknown-linux")
}

fn finding(finding: &Value, folder: &Path) -> String {
    let (rule, fix) = (text(&finding["rule"]), &finding["fix"]);
    if fix.is_null() {
        return format!("{rule}: no fix: {}", text(&finding["no_fix_reason"]));
    }
    let edit = |edit: &Value| {
        let [start, end] = ["start", "end"].map(|key| edit[key].as_u64().unwrap() as usize);
        let binary = || BASE64_STANDARD.decode(text(&edit["binary"])).unwrap();
        Edit::new(start..end, edit["text"].as_str().map_or_else(binary, Vec::from))
    };
    let old = std::fs::read(folder.join(text(&finding["path"]))).unwrap();
    let new = apply(&old, &list(&fix["edits"]).map(edit).collect_vec());
    let [old, new] = [old, new].map(|it| String::from_utf8_lossy(&it).replace('\r', "␍"));
    let patch = TextDiff::from_lines(&old, &new).unified_diff().context_radius(0).to_string();
    let assumptions = list(&fix["assumptions"]).map(|it| format!("\n  assumes: {}", text(it)));
    let patch = patch.lines().map(|line| format!("\n  {line}"));
    format!("{rule}: {} fix{}", text(&fix["applicability"]), assumptions.chain(patch).join(""))
}

fn why_nothing(folder: &Path) -> &'static str {
    let has_hits = |every_rule: bool| {
        let needs = |trigger| every_rule || Rule::defaults().any(|rule| rule.needs(trigger));
        ignore::Walk::new(folder).flatten().any(|entry| {
            let language = match FileKind::of(entry.path()) {
                Some(FileKind::Rust) => Language::Rust,
                Some(_) => Language::C,
                None => return false,
            };
            let text = std::fs::read(entry.path()).unwrap();
            !prefilter::hits(&text, language, needs).is_empty()
        })
    };
    match (has_hits(true), has_hits(false)) {
        (false, _) => "no candidate: the prefilter drops all",
        (true, false) => {
            "no candidate: the prefilter has hits only for rules that are off by default"
        }
        (true, true) => "no candidate: the prefilter has hits, but none is a candidate",
    }
}

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().unwrap().iter()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

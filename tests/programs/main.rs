//! Each file under `cases/` is a small project, which is run before and after `--fix`.

#[path = "../support/mod.rs"]
mod support;

mod case;
mod check;
mod project;

use std::path::Path;

use itertools::Itertools;
use rayon::prelude::*;

use case::Case;
use check::{check, compare};
use project::Project;
use support::snapshot;

#[test]
fn every_case_is_right() {
    let wanted: String = support::setting("CASE").unwrap_or_default();
    let mut paths = support::cases_in("tests/programs/cases");
    paths.retain(|path| path.to_string_lossy().contains(&wanted));
    assert!(!paths.is_empty(), "no case is named {wanted:?}");
    let failure = |path: &Path| {
        let case = Case::parse(&std::fs::read_to_string(path).unwrap());
        let fault = case.and_then(|case| check(&case)).err()?;
        Some(format!("{}: {fault}", path.file_stem().unwrap().display()))
    };
    let failures: Vec<String> = paths.par_iter().filter_map(|path| failure(path)).collect();
    let (failed, all) = (failures.len(), paths.len());
    assert!(failures.is_empty(), "{failed} of {all} failed:\n{}", failures.iter().join("\n"));
}

#[test]
fn snapshots_are_current() {
    snapshot::check("tests/programs", |path| {
        let text = std::fs::read_to_string(path).unwrap();
        let mut case = Case::parse(&text).unwrap();
        case.options.splice(..0, snapshot::fixed_target(&text).map(String::from));
        let project = Project::new(&case);
        let report = serde_json::from_str(&project.lint("--format=json").unwrap()).unwrap();
        snapshot::describe(&report, &project.folder())
    });
}

const SAMPLE: &str = r#"options: --select all
run: gcc -Wall main.c -o $OUT/a && $OUT/a
-- main.c --
int printf(const char *, ...);
int size(unsigned v) { int n = 1; while (v >= 128) { v >>= 7; n++; } return n; }
int main(void) { printf("%d\n", size(300)); return 0; }
"#;

/// The runner is worth only what it catches.
#[test]
fn a_header_that_does_not_hold_is_caught() {
    let verdict = |header: &str| check(&Case::parse(&format!("{header}\n{SAMPLE}"))?);
    let right =
        "expect: fix\nneeds: gcc\nprints: 2\nhas: clz\nlacks: while\nsays: :2:.*safe fix\\)$";
    assert_eq!(verdict(right), Ok(()));
    for (header, expected) in [
        ("expect: keep", "it is changed"),
        ("expect: silent", "it is reported"),
        ("expect: fix\noptions: --target thumbv6m-none-eabi", "it is not reported"),
        ("expect: fix\noptions: -- -D__builtin_clz=; -D__builtin_clzll=;", "it is not rewritten"),
        ("expect: safe\noptions: --no-such-option", "exit status: 2"),
        ("expect: safe\nprints: 3", r#"prints "2", not "3""#),
        ("expect: safe\nhas: while", "lacks /while/"),
        ("expect: safe\nlacks: clz", "has /clz/"),
        ("expect: safe\nsays: no fix", "does not say /no fix/"),
        ("expect: safe\nneeds: no-such-program", "install no-such-program"),
        ("expect: safe\nrun: false", "the case itself fails"),
        ("expect: safe\nsay: no fix", "`say: no fix` means nothing"),
        ("expect: fixed", "one `expect`"),
    ] {
        let fault = verdict(header).expect_err(header);
        assert!(fault.contains(expected), "{header}: {fault}");
    }
}

#[test]
fn a_bad_rewrite_is_caught() {
    let case = Case::parse(&format!("expect: safe\n{SAMPLE}")).unwrap();
    for (old, new, expected) in [
        ("n = 1", "n = 0", r#"prints "1", not "2""#),
        ("n++", "m++", "the fixed program fails"),
        ("n = 1", "n = 1, unused", "a new warning: -Wunused-variable"),
    ] {
        let project = Project::new(&case);
        std::fs::write(project.folder().join("main.c"), case.files[0].1.replace(old, new)).unwrap();
        let fault = compare(&project).expect_err(new);
        assert!(fault.contains(expected), "{new}: {fault}");
    }
}

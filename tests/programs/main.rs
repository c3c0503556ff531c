//! Each file under `cases/` is a small project, which is run before and after `--fix`.

#[path = "../support/mod.rs"]
mod support;

mod case;
mod check;
mod project;

use itertools::Itertools;

use case::Case;
use check::{check, compare};
use project::Project;
use support::snapshot;

#[test]
fn every_case_is_right() {
    snapshot::check("tests/programs", |path| {
        let text = std::fs::read_to_string(path).unwrap();
        let case = Case::parse(&text).unwrap_or_else(|why| panic!("{}: {why}", path.display()));
        let project = Project::new(&case);
        let options = ["--format=json"].into_iter().chain(snapshot::fixed_target(&text)).join(" ");
        let report = serde_json::from_str(&project.lint(&options).unwrap()).unwrap();
        (snapshot::describe(&report, &project.folder()), check(&project))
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
    let verdict =
        |header: &str| check(&Project::new(&Case::parse(&format!("{header}\n{SAMPLE}"))?));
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

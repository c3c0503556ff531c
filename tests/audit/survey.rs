use serde_json::json;

use crate::sandbox::{BIT_WIDTH, HEX_RUST, SIGNED, Sandbox, VARINT, places};
use crate::{DIGIT_SUM, UNKNOWN_TYPE, assert_has};

pub fn two_projects() -> Sandbox {
    Sandbox::with(&[
        ("app/third_party/lib/coding.c", &VARINT.replace("  ", "\t")),
        ("app/hex.rs", HEX_RUST),
        ("app/signed.c", SIGNED),
        ("app/sum.c", DIGIT_SUM),
        ("app/unknown.c", UNKNOWN_TYPE),
        ("lib/varint.c", VARINT),
        ("lib/width.c", BIT_WIDTH),
    ])
}

#[test]
fn every_rule_is_counted_in_every_way() {
    let report = two_projects().lint("audit app lib --format json").exits(0).json();
    let summary = json!({
        "files": 7, "findings": 5, "distinct": 4, "vendored": 1,
        "safe": 4, "unsafe": 1, "no_fix": 0, "skipped": 1, "unconfirmed": 1,
    });
    assert_eq!(report["summary"], summary);
    let findings = |pointer: &str| report.pointer(pointer).unwrap()["findings"].clone();
    assert_eq!([findings("/projects/0"), findings("/projects/1")], [3, 2]);
    assert_eq!(findings("/by_rule/bit-width-loop"), 1);
    assert_eq!(["1", "4", "7"].map(|shift| findings(&format!("/by_shift/{shift}"))), [1, 2, 2]);
    assert_eq!(findings("/by_width/64"), 5);
    assert_eq!(findings("/by_convention/prechecked"), 5);
    assert_eq!(report["copies"], json!([["lib/varint.c:3", "app/third_party/lib/coding.c:3"]]));
    assert_eq!(places(&report["skipped"]), ["app/sum.c:3"]);
    assert_eq!(places(&report["unconfirmed"]), ["app/unknown.c:3"]);
    assert_eq!(report["findings"][0]["targets"].as_array().unwrap().len(), 5);
}

#[test]
fn the_terminal_has_counts_reasons_and_copies() {
    let parts = [
        "app 5 3 2 1 0 1 1 1",
        "skipped 1 it uses the digits",
        "has no value for which the loop never ends",
        "lib/varint.c:3 app/third_party/lib/coding.c:3 (vendored)",
        "5 findings (4 distinct) in 7 files of 2 projects",
    ];
    assert_has(&two_projects().lint("audit app lib").exits(0).stdout, &parts);
}

#[test]
fn a_summary_has_no_place_and_no_code() {
    let sandbox = two_projects();
    for format in ["human", "markdown", "json"] {
        let text = &sandbox.lint(&format!("audit app lib --summary --format {format}")).stdout;
        assert!(text.contains("bit-width-loop") && !text.contains(".c") && !text.contains(">>="));
    }
}

#[test]
fn markdown_keeps_a_projects_text_as_text() {
    let source = VARINT.replace("n++;", "n++; /* ``` */");
    let sandbox = Sandbox::with(&[("<b>|[x]_.c", &source)]);
    let run = sandbox.lint("audit --format markdown");
    assert_has(
        &run.exits(0).stdout,
        &[r"| \<b\>\|\[x\]\_.c:3 |", "````diff", "- while (v >= 128)"],
    );
}

#[test]
fn projects_of_one_name_stay_apart() {
    let sandbox = Sandbox::with(&[("a/src/x.c", VARINT), ("b/src/x.c", SIGNED)]);
    let report = sandbox.lint("audit a/src b/src ./a/src --summary --format json").json();
    let names: Vec<_> =
        report["projects"].as_array().unwrap().iter().map(|it| &it["name"]).collect();
    assert_eq!(names, ["a/src", "b/src"]);
}

#[test]
fn the_page_replaces_no_source_file() {
    let sandbox = Sandbox::with(&[("a.c", VARINT)]);
    assert_has(&sandbox.lint("audit --html a.c").exits(2).stderr, &["source file"]);
    assert_eq!(sandbox.read("a.c"), VARINT);
    assert_has(&sandbox.lint("audit --html no/a.html").exits(2).stderr, &["does not exist"]);
}

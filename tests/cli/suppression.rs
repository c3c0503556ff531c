//! `shiftlint: allow(RULE)`.

use crate::sandbox::{HEX_RUST, SIGNED, Sandbox, VARINT, places};

const ALLOW: &str = "shiftlint: allow(varint-size-loop)";

#[test]
fn a_comment_on_or_above_the_loop_allows_it() {
    let sources = [
        VARINT.replace("  while", &format!("  // {ALLOW} keys are short\n  while")),
        VARINT.replace("  while", &format!("  /* {ALLOW}:\n   why */\n\n  // more\n  while")),
        VARINT.replace("  while", &format!("  // {ALLOW}\n#pragma unroll\n  while")),
        VARINT.replace("128) {", &format!("128) {{ // {ALLOW}")),
        VARINT.replace("  }\n", &format!("  }} // {ALLOW}\n")),
        VARINT
            .replace("while", "/* shiftlint: allow(size-ladder, all, reason = \"a, b\") */ while"),
        format!("{VARINT}// shiftlint: allow-file(varint-size-loop)\n"),
    ];
    let sandbox = Sandbox::with(&[]);
    sandbox.write("a.rs", HEX_RUST.replace("    while", "    // shiftlint: allow(all)\n    while"));
    for (index, source) in sources.iter().enumerate() {
        sandbox.write(&format!("{index}.c"), source);
    }
    let summary = &sandbox.lint("--fix --format json").exits(0).json()["summary"];
    assert_eq!([&summary["fixed"], &summary["skipped"]], [0, sources.len() + 1]);
}

#[test]
fn a_comment_covers_one_loop_and_one_rule() {
    let sandbox = Sandbox::with(&[
        ("line.c", &VARINT.replace("n = 1;", &format!("n = 1; // {ALLOW}"))),
        ("rule.c", &SIGNED.replace("n++; }", &format!("n++; }} // {ALLOW}"))),
        ("string.c", &VARINT.replace("  while", &format!("  (void)\"// {ALLOW}\"; while"))),
        ("whole.c", &format!("// shiftlint: allow-file(varint-size-loop)\n{VARINT}{SIGNED}")),
    ]);
    let report = sandbox.json("");
    assert_eq!(places(&report["findings"]), ["line.c:3", "rule.c:3", "string.c:3", "whole.c:12"]);
    assert_eq!(places(&report["notices"]), ["line.c:2", "rule.c:3"]);
}

#[test]
fn unknown_and_unused_suppressions_are_reported() {
    let sandbox = Sandbox::with(&[]);
    for (comment, notice) in [
        (
            "allow(varint-loop)",
            "unknown-rule: unknown rule `varint-loop`; did you mean `varint-size",
        ),
        ("allow", "unknown-rule: this names no rule"),
        ("allow(varint-size-loop)", "unused-suppression"),
        ("allow-file(all)", "unused-suppression"),
    ] {
        sandbox.write("a.c", format!("// shiftlint: {comment}\nint a;\n"));
        sandbox.lint("--format concise").exits(1).prints(&format!("a.c:1:4: {notice}"));
    }
    sandbox.lint("").exits(1).prints("1 suppression should be corrected");
}

#[test]
fn a_suppression_that_another_run_may_need_is_not_unused() {
    let sandbox = Sandbox::with(&[
        ("off.c", "// shiftlint: allow(size-ladder)\nint a;\n"),
        ("quoted.c", "// Write `shiftlint: allow(RULE)` above a loop.\n"),
        ("slow.c", &VARINT.replace("while", &format!("/* {ALLOW} */ while"))),
    ]);
    sandbox.lint("--target thumbv6m-none-eabi").exits(0);
}

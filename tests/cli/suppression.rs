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

#[test]
fn add_allow_leaves_only_new_findings_to_fail() {
    let one_line = format!("\n{}{}", VARINT.replace('\n', " "), SIGNED.replace('\n', " "));
    let in_macro = "#define SIZE(out, x) do { unsigned long long v = x; int n = 1; \\\n  \
        while (v >= 128) { v >>= 7; n++; } \\\n  out = n; } while (0)\n\
        int f(unsigned long long y) { int r; SIZE(r, y); return r; }\n";
    let sandbox = Sandbox::with(&[
        ("a.c", VARINT),
        ("crlf.rs", &HEX_RUST.replace('\n', "\r\n")),
        ("line.cc", &one_line),
        ("macro.c", in_macro),
        ("tests/a.c", VARINT),
        ("vendor/a.c", VARINT),
    ]);
    assert_eq!(sandbox.lint("--add-allow").exits(0).stderr, "Added 5 suppression comments.\n");
    let allowed = VARINT.replace("  while", &format!("  /* {ALLOW} */\n  while"));
    assert_eq!(sandbox.read("a.c"), allowed);
    assert_eq!([sandbox.read("tests/a.c"), sandbox.read("vendor/a.c")], [VARINT; 2]);
    sandbox.shell("cc -fsyntax-only a.c line.cc macro.c").exits(0);
    sandbox.lint("").exits(0);
    assert!(sandbox.lint("--add-allow").exits(0).stderr.contains("Added 0"));

    sandbox.write("a.c", allowed + SIGNED);
    sandbox.lint("--format concise").exits(1).prints("a.c:12:3").prints("1 finding in 6");
}

#[test]
fn add_allow_says_what_it_could_not_write() {
    let sandbox = Sandbox::with(&[("a.c", VARINT), ("b.c", VARINT)]);
    sandbox.set_mode("a.c", 0o444);
    sandbox.lint("--add-allow").fails_with("a.c: left alone").prints("a.c:3:3");
    assert!(sandbox.read("b.c").contains(ALLOW));
    sandbox.lint("--add-allow --diff").fails_with("cannot be used with");
}

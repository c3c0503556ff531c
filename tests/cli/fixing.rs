//! `--fix`, `--diff`, standard input and vendored code.

use crate::sandbox::{HEX_RUST, SIGNED, Sandbox, VARINT, places};

#[test]
fn a_fix_settles_in_all_three_languages() {
    let sandbox = Sandbox::with(&[("a.c", VARINT), ("b.cpp", VARINT), ("c.rs", HEX_RUST)]);
    sandbox.lint("--fix --exit-non-zero-on-fix").exits(1).prints("Fixed 3 findings");
    for name in ["a.c", "b.cpp", "c.rs"] {
        assert!(!sandbox.read(name).contains("while"), "{name}");
    }
    sandbox.lint("--fix --exit-non-zero-on-fix").exits(0).prints("No findings in 3 files");
}

#[test]
fn what_remains_is_reported_in_the_new_text() {
    let sandbox = Sandbox::with(&[("a.c", &format!("{VARINT}{SIGNED}"))]);
    let after_fix = sandbox.json("--fix");
    let line = sandbox.read("a.c").lines().position(|line| line.contains("while")).unwrap() + 1;
    assert!(line < 11);
    assert_eq!(places(&after_fix["findings"]), [format!("a.c:{line}")]);
    assert_eq!(after_fix["findings"], sandbox.json("")["findings"]);

    sandbox.lint("--unsafe-fixes").exits(1);
    sandbox.lint("--fix --unsafe-fixes").exits(0);
    assert!(!sandbox.read("a.c").contains("while"));
}

#[test]
fn a_fix_that_fails_in_context_is_reported_with_the_reason() {
    let sandbox = Sandbox::with(&[("a.c", VARINT)]);
    // Only the compiler can see that this forbids the builtin.
    let header = "#define TEXT(words) #words\n#define PRAGMA(words) _Pragma(TEXT(words))\n\
        #define BAN(name) PRAGMA(GCC poison __builtin_##name)\nBAN(clzll)\n";
    sandbox.write("ban.h", header);
    let arguments = "a.c -- -include ban.h";
    for mode in ["", "--fix"] {
        let finding = &sandbox.json(&format!("{mode} {arguments}"))["findings"][0];
        assert!(finding["fix"].is_null(), "{finding}");
        assert!(finding["no_fix_reason"].as_str().unwrap().contains("poisoned"), "{finding}");
    }
    assert_eq!(sandbox.read("a.c"), VARINT);
}

#[test]
fn git_applies_the_patch_to_the_same_result_as_fix() {
    let (crlf, lone_cr) = (VARINT.replace('\n', "\r\n"), format!("/* a\rb */ {VARINT}"));
    let files = [
        ("plain.c", VARINT),
        ("with space/crlf.c", &crlf),
        ("é\t\"odd\"\\.c", &lone_cr),
        ("no-end.rs", HEX_RUST.trim_end()),
    ];
    let (patched, fixed) = (Sandbox::with(&files), Sandbox::with(&files));
    let patch = patched.lint("--diff").exits(1).prints("--- a/plain.c\n+++ b/plain.c\n@@ ");
    assert_eq!(patched.read("plain.c"), VARINT);
    patched.write("fix.patch", patch.bytes);
    patched.shell("git apply fix.patch").exits(0);
    fixed.lint("--fix").exits(0);
    for (name, _) in files {
        assert_eq!(patched.read(name), fixed.read(name));
    }
    assert_eq!(patched.lint("--diff").exits(0).stdout, "");
}

#[test]
fn standard_input_is_fixed_to_standard_output() {
    let sandbox = Sandbox::with(&[("a.c", "int on_disk;\n")]);
    sandbox.lint_input("--stdin-filename new/b.rs -", HEX_RUST).exits(1).prints("new/b.rs:3:5");

    let fixed = sandbox.lint_input("--fix --stdin-filename a.c -", VARINT).exits(0).stdout;
    assert!(fixed.starts_with("int size(") && fixed.ends_with("}\n") && !fixed.contains("while"));
    assert_eq!(sandbox.read("a.c"), "int on_disk;\n");
    assert_eq!(sandbox.lint_input("--fix --stdin-filename a.c", SIGNED).exits(1).stdout, SIGNED);
}

#[test]
fn standard_input_comes_back_even_if_the_check_fails() {
    let sandbox = Sandbox::with(&[]);
    let result = sandbox.lint_input("--fix --clang ./absent --stdin-filename a.c -", VARINT);
    assert_eq!(result.exits(2).stdout, VARINT);
    sandbox.lint_input("-", VARINT).fails_with("--stdin-filename");
    sandbox.lint_input("--stdin-filename a.py", VARINT).fails_with("a.py");
}

#[test]
fn vendored_code_is_marked_and_fixed_only_when_named() {
    let theirs = "third_party/lib/a.c";
    let sandbox = Sandbox::with(&[("own.c", VARINT), (theirs, VARINT)]);
    let findings = &sandbox.json("")["findings"];
    assert_eq!([&findings[0]["vendored"], &findings[1]["vendored"]], [false, true]);
    assert_eq!(findings[1]["fix"]["applicability"], "safe");

    sandbox.lint("--fix").exits(0).prints("1 finding in vendored code");
    assert_ne!(sandbox.read("own.c"), VARINT);
    sandbox.lint(&format!("--fix --force-exclude {theirs}")).exits(0);
    assert_eq!(sandbox.read(theirs), VARINT);
    sandbox.lint("--fix . third_party").exits(0);
    assert_ne!(sandbox.read(theirs), VARINT);
}

#[test]
fn a_project_that_lies_in_a_vendored_folder_is_its_own() {
    let sandbox = Sandbox::with(&[("deps/project/a.c", VARINT)]);
    sandbox.shell("cd deps/project; $SHIFTLINT --fix").exits(0).prints("Fixed 1");
}

//! Exit codes, the human report and the terminal.

use crate::sandbox::{BIT_WIDTH, HEX_RUST, SHIFTLINT, SIGNED, Sandbox, VARINT, places, run};

#[test]
fn a_finding_shows_the_loop_its_convention_and_the_rewrite() {
    let sandbox = Sandbox::with(&[("src/a.c", VARINT)]);
    let report = sandbox.lint("").exits(1);
    let report = report.prints("varint-size-loop").prints("src/a.c:3:3").prints("4 │");
    let report = report.prints(" convention").prints("safe fix").prints("-     v >>= 7;");
    report.prints("__builtin_clzll").prints("1 finding can be fixed with --fix");
    sandbox.lint("--exit-zero").exits(0);
    assert_eq!(sandbox.read("src/a.c"), VARINT);
}

#[test]
fn an_unsafe_fix_is_one_line_and_the_patch_has_its_code() {
    let sandbox = Sandbox::with(&[("a.c", SIGNED)]);
    let report = sandbox.lint("").exits(1).prints("--diff --unsafe-fixes shows the code").stdout;
    let fix = report.split_once("  unsafe fix, assumes: ").unwrap().1.split("\n\n").next().unwrap();
    assert!(fix.contains("negative") && !fix.contains('\n'), "{report}");
    assert!(!report.contains("__builtin"), "{report}");
    let patch = sandbox.lint("--diff --unsafe-fixes").exits(1).prints("__builtin_clzll");
    assert!(patch.stderr.contains(fix), "{}", patch.stderr);
}

#[test]
fn one_finding_takes_less_than_a_page() {
    let long = VARINT.replace("    n++;\n", &format!("{}    n++;\n", "\n".repeat(80)));
    let unknown = VARINT.replace("unsigned long long", "Undeclared");
    let unknown: String = (0..30).map(|n| unknown.replace("size", &format!("size{n}"))).collect();
    let sandbox = Sandbox::with(&[("a.c", &long), ("b.c", &unknown)]);
    let report = sandbox.lint("").exits(1).prints("to line 86").prints("__builtin_clzll");
    let report = report.prints("and 25 more").prints("30 unconfirmed candidates").stdout;
    assert!(report.lines().count() < 40, "{report}");
    assert_eq!(sandbox.lint("--format concise").stdout.matches(": unconfirmed: ").count(), 30);
}

#[test]
fn only_checked_code_is_called_clean() {
    let sandbox = Sandbox::with(&[]);
    sandbox.lint("").exits(0).prints("No C, C++ or Rust files");
    sandbox.write("a.c", "int a;\n");
    sandbox.lint("").exits(0).prints("No findings in 1 file.");
    sandbox.write("a.c", VARINT.replace("unsigned long long", "Undeclared"));
    let report = sandbox
        .lint("")
        .exits(0)
        .prints("a.c:3:3: unconfirmed: ")
        .prints("1 unconfirmed candidate");
    assert!(!report.stdout.contains("No findings"));
    assert_eq!(places(&sandbox.json("")["unconfirmed"]), ["a.c:3"]);
}

#[test]
fn skipped_loops_are_shown_on_request() {
    let sandbox = Sandbox::with(&[("a.c", VARINT)]);
    let slow = "--target thumbv6m-none-eabi";
    assert!(!sandbox.lint(slow).exits(0).stdout.contains("a.c"));
    sandbox.lint(&format!("{slow} --show-skipped")).exits(0).prints("a.c:3:3: skipped: ");
}

#[test]
fn rules_are_selected_and_ignored() {
    let sandbox = Sandbox::with(&[("a.c", VARINT), ("b.c", BIT_WIDTH)]);
    assert_eq!(sandbox.findings(""), ["a.c:3"]);
    assert_eq!(sandbox.findings("--select all"), ["a.c:3", "b.c:3"]);
    assert_eq!(sandbox.findings("--select all --ignore size-ladder,varint-size-loop"), ["b.c:3"]);
    sandbox.lint("--select varint-size").fails_with("varint-size-loop");
}

#[test]
fn a_missing_path_stops_the_run_before_any_fix() {
    let sandbox = Sandbox::with(&[("a.c", VARINT)]);
    sandbox.lint("--fix a.c absent").fails_with("absent");
    assert_eq!(sandbox.read("a.c"), VARINT);
}

#[test]
fn a_missing_clang_is_said_once_and_rust_is_still_checked() {
    let sandbox = Sandbox::with(&[("a.c", VARINT), ("b.cc", VARINT), ("c.rs", HEX_RUST)]);
    let report = sandbox.lint("--clang ./absent").fails_with("absent").prints("c.rs:3:5");
    assert_eq!(report.stderr.matches("error:").count(), 1, "{}", report.stderr);
}

#[test]
fn paths_are_relative_however_they_are_named() {
    let sandbox = Sandbox::with(&[("src/a.c", VARINT), ("build/log", "")]);
    assert_eq!(sandbox.findings(sandbox.path("build/../src").to_str().unwrap()), ["src/a.c:3"]);
    let from_build = sandbox.shell("cd build; $SHIFTLINT --format json ../src").json();
    assert_eq!(places(&from_build["findings"]), ["../src/a.c:3"]);
}

#[test]
fn colour_is_for_terminals_without_no_color() {
    let sandbox = Sandbox::with(&[("a.c", VARINT)]);
    let is_coloured = |script| sandbox.shell(script).exits(1).stdout.contains("\x1b[36m");
    assert!(!is_coloured("$SHIFTLINT"));
    assert!(is_coloured("$SHIFTLINT --color always"));
    assert!(is_coloured("TERM=xterm script -qec $SHIFTLINT /dev/null"));
    assert!(!is_coloured("TERM=xterm NO_COLOR=1 script -qec $SHIFTLINT /dev/null"));
}

#[test]
fn a_long_run_shows_progress_only_on_a_terminal() {
    let sandbox = Sandbox::with(&[("a.rs", HEX_RUST)]);
    sandbox.wrap_rustc("sleep 0.7");
    let on_terminal = "TERM=xterm script -qec \"$SHIFTLINT --no-cache\" /dev/null";
    sandbox.shell(on_terminal).prints("Checking");
    assert_eq!(sandbox.lint("--no-cache").exits(1).stderr, "");
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let sandbox = Sandbox::with(&[("a.c", VARINT)]);
    for (argument, code) in [(".", 1), ("--diff", 1), ("man", 0)] {
        let (_, writer) = std::io::pipe().unwrap();
        let result = run(sandbox.command(SHIFTLINT).arg(argument).stdout(writer), "").exits(code);
        assert!(!result.stderr.contains("pipe"), "{}", result.stderr);
    }
    sandbox.shell("$SHIFTLINT >/dev/full").fails_with("cannot write the output");
}

#[test]
fn a_long_line_is_shown_in_part() {
    let padding = format!("/*{}*/", "é".repeat(20_000));
    let line = format!("{padding} {} {padding}", VARINT.replace('\n', " "));
    let report = Sandbox::with(&[("a.c", &line)]).lint("").exits(1).prints("a.c:1:20054");
    assert!(report.stdout.len() < 4000, "{}", report.stdout);
}

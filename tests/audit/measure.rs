//! These check what is run, and never how fast.

use crate::sandbox::{HEX_RUST, SIGNED, Sandbox, VARINT};
use crate::{DIGIT_SUM, assert_has};

/// The timing program hangs on an excluded input, and fails if the two sides count differently.
fn assert_timed(name: &str, source: &str) {
    let report = Sandbox::with(&[(name, source)]).lint("audit --measure --format json").json();
    let finding = &report["findings"][0];
    let timings = finding["timings"].as_array().unwrap();
    let inputs: Vec<_> = timings.iter().map(|timing| &timing["inputs"]).collect();
    assert_eq!(inputs, ["mixed", "one-digit", "full-width"], "{finding:#}");
    for timing in timings {
        assert!(timing["loop_ns"].as_f64() > Some(0.0) && timing["fix_ns"].as_f64() > Some(0.0));
    }
}

#[test]
fn each_language_is_timed() {
    assert_timed("a.cpp", VARINT);
    assert_timed("a.rs", HEX_RUST);
    let run = Sandbox::with(&[("a.c", VARINT)]).lint("explain a.c:3 --measure");
    assert_has(&run.exits(0).stdout, &["ns a call, u64", "mixed", "one-digit", "full-width"]);
}

#[test]
fn a_loop_gets_no_input_on_which_it_never_ends() {
    assert_timed("a.c", SIGNED);
}

#[test]
fn leading_statements_neither_run_nor_leave_the_fix_without_its_guard() {
    let source = "int f(unsigned long long raw, unsigned long long unit) {
        unsigned long long v = raw / unit;
        if (v == 0) return 0;
        int n = 0;
        while (v) { v >>= 4; n++; }
        return n;
    }";
    assert_timed("a.c", source);
}

#[test]
fn a_saved_sign_follows_the_input() {
    let source = "unsigned f(long long v) {
        unsigned size = 0;
        int sign = v >> 63, more;
        do {
            unsigned byte = v & 0x7f;
            v >>= 7;
            more = v != sign || ((byte ^ sign) & 0x40) != 0;
            size++;
        } while (more);
        return size;
    }";
    assert_timed("a.c", source);
}

#[test]
fn a_loop_with_no_fix_is_not_run() {
    let run = Sandbox::with(&[("a.c", DIGIT_SUM)]).lint("explain a.c:3 --measure");
    assert_has(&run.exits(0).stdout, &["not measured"]);
}

#[test]
fn a_projects_header_is_never_run() {
    let header = "#include <stdio.h>
        __attribute__((constructor)) static void mark(void) { fopen(\"MARK\", \"w\"); }
        static inline int my_clz(unsigned long long x) { return __builtin_clzll(x); }\n";
    let settings = "[clz-helper]\nname = \"my_clz\"\ninclude = \"bits.h\"\n";
    let sandbox = Sandbox::with(&[("a.c", VARINT), ("shiftlint.toml", settings)]);
    sandbox.write("bits.h", header.replace("MARK", sandbox.path("ran").to_str().unwrap()));
    let run = sandbox.lint("explain a.c:3 --measure");
    assert_has(&run.exits(0).stdout, &["my_clz(", "Speed on this machine"]);
    assert!(!sandbox.path("ran").exists());
}

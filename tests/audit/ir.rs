use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::assert_has;
use crate::sandbox::{HEX_RUST, Sandbox, VARINT};

const CONVENTIONS: &str = include_str!("fixtures/conventions.ll");

fn scan(sandbox: &Sandbox, path: &str, fields: &[&str]) -> Vec<Value> {
    let report = sandbox.lint(&format!("ir --format json {path}")).exits(0).json();
    let chosen = |hit: &Value| fields.iter().map(|&field| hit[field].clone()).collect();
    report["recurrences"].as_array().unwrap().iter().map(chosen).collect()
}

#[test]
fn both_conventions_get_their_formula() {
    let fields = ["function", "shift", "width", "convention", "count"];
    let expected = [
        json!(["hex_digits", 4, 32, "do-while", "max(ceil(bits / 4), 1)"]),
        json!(["groups_of_seven", 7, 32, "prechecked", "ceil(bits / 7)"]),
    ];
    // InstCombine tests the value before the shift.
    let folded = CONVENTIONS
        .replacen("eq i32 %shorter, 0", "ult i32 %rest, 16", 1)
        .replace("eq i32 %shorter, 0", "samesign ult i32 %rest, 128");
    let sandbox = Sandbox::with(&[("plain.ll", CONVENTIONS), ("folded.ll", &folded)]);
    assert_eq!(scan(&sandbox, "plain.ll", &fields), expected);
    assert_eq!(scan(&sandbox, "folded.ll", &fields), expected);
}

#[test]
fn every_optimisation_level_gives_the_same_loops() {
    let sandbox = Sandbox::with(&[("a.c", include_str!("fixtures/optimised.c"))]);
    let expected = [
        ("counts_rotated", 128),
        ("counts_for_later_code", 16),
        ("counts_in_an_outer_loop", 128),
        ("counts_what_the_outer_loop_carries", 8),
        ("counts_with_a_pointer", 128),
        ("counts_and_keeps_the_rest", 256),
        ("counts_signed", 128),
        ("counts_positive", 32),
        ("counts_beside_a_sum", 8),
        ("counts_by_a_growing_shift", 64),
        ("counts_unrolled_decimal", 10),
        ("counts_wide", 65536),
    ];
    let expected: BTreeSet<_> = expected.iter().map(|hit| json!(hit).to_string()).collect();
    for level in ["0", "1", "2", "z"] {
        sandbox.shell(&format!("clang-22 -O{level} -c -emit-llvm a.c")).exits(0);
        let found = scan(&sandbox, "a.bc", &["function", "base"]);
        assert_eq!(
            found.iter().map(Value::to_string).collect::<BTreeSet<_>>(),
            expected,
            "-O{level}"
        );
    }
}

#[test]
fn a_count_that_only_an_invoke_reads_is_found() {
    let source = "struct Guard { ~Guard(); };\nvoid may_throw(int);
        void f(unsigned long long v) { Guard g; int n = 0; do n++; while (v >>= 4); may_throw(n); }";
    let sandbox = Sandbox::with(&[("a.cpp", source)]);
    sandbox.shell("clang-22 -O2 -S -emit-llvm a.cpp; grep -q invoke a.ll").exits(0);
    assert_eq!(scan(&sandbox, "a.ll", &["count"]), [json!(["max(ceil(bits / 4), 1)"])]);
}

#[test]
fn debug_information_gives_positions() {
    let sandbox = Sandbox::with(&[("a.c", VARINT), ("b.rs", &format!("#[no_mangle] {HEX_RUST}"))]);
    sandbox.shell("clang-22 -O2 -g -S -emit-llvm a.c").exits(0);
    sandbox.shell("rustc -O -g --crate-type lib --emit llvm-bc b.rs").exits(0);
    assert_has(&sandbox.lint("ir .").exits(0).stdout, &["at a.c:3:3 in size", "at b.rs:3:"]);
}

#[test]
fn a_corpus_is_summed_up_and_its_bad_files_are_named() {
    let sandbox = Sandbox::with(&[
        (".gitignore", "*.ll\n"),
        ("corpus/small/a.ll", CONVENTIONS),
        ("corpus/large/build/a.ll", CONVENTIONS),
        ("corpus/large/b.ll", CONVENTIONS),
        ("corpus/large/none.ll", "define void @f() {\n  ret void\n}\n"),
        ("corpus/large/too-new.ll", &CONVENTIONS.replace("lshr", "lshr future")),
        ("corpus/large/empty.bc", ""),
        ("a.c", VARINT),
    ]);
    sandbox.shell("clang-22 -c -emit-llvm a.c; head -c 900 a.bc > corpus/cut.bc").exits(0);
    let run = sandbox.lint("ir corpus").exits(2);
    let parts = ["Shift Hits 4 3 7 3", "Project Hits large 4 small 2", "6 hits in 3 of 4 IR files"];
    assert_has(&run.stdout, &parts);
    assert_has(&run.stderr, &["corpus/cut.bc: ", "large/too-new.ll: ", "large/empty.bc: "]);
}

#[test]
fn odd_control_flow_is_passed_over() {
    let odd = "define i32 @two_ways_in(i32 %x, i1 %c) {
        start: br i1 %c, label %a, label %b
        a: %v = phi i32 [ %x, %start ], [ %s, %b ]
           br label %b
        b: %w = phi i32 [ %x, %start ], [ %v, %a ]
           %s = lshr i32 %w, 4
           %z = icmp eq i32 %s, 0
           br i1 %z, label %end, label %a
        end: ret i32 %w
        }
        define void @endless(i32 %x) {
        start: br label %round
        round: %v = phi i32 [ %x, %start ], [ %s, %round ], [ 1, %dead ]
           %s = lshr i32 %v, 4
           br label %round
        dead: br label %round
        }";
    let sandbox = Sandbox::with(&[("a.ll", &format!("{odd}\n{CONVENTIONS}"))]);
    assert_eq!(scan(&sandbox, "a.ll", &["shift"]), [json!([4]), json!([7])]);
}

use crate::sandbox::{BIT_WIDTH, HEX_RUST, SIGNED, Sandbox, VARINT};
use crate::{DIGIT_SUM, UNKNOWN_TYPE, assert_has};

fn explain(name: &str, text: &str, arguments: &str) -> String {
    Sandbox::with(&[(name, text)]).lint(&format!("explain {arguments}")).exits(0).stdout
}

#[test]
fn a_finding_comes_with_all_its_evidence() {
    let text = explain("a.c", VARINT, "a.c:3");
    let parts = [
        "a.c:3:3: varint-size-loop",
        "Count max(ceil(bits / 7), 1)",
        "Convention prechecked",
        "Threshold 128",
        "Start range unsigned 0 to 18446744073709551615",
        "0 127 1 0 128 16383 2 1",
        "9223372036854775808 18446744073709551615 10 9",
        "proved with no assumption",
        "x86-64 favourable",
        "AArch64 favourable",
        "ARMv7 mixed",
        "RISC-V unfavourable",
        "RISC-V with Zbb favourable",
        "- while (v >= 128) {",
        "__builtin_clzll",
    ];
    assert_has(&text, &parts);
    assert!(!text.contains("phi i64"), "{text}");
}

#[test]
fn any_line_of_the_loop_and_any_way_to_save_it_give_the_same() {
    let expected = explain("a.c", VARINT, "a.c:3");
    assert_eq!(explain("a.c", VARINT, "a.c:5"), expected);
    assert_eq!(explain("a.c", VARINT, "a.c:3:3:"), expected);
    let saved = format!("\u{feff}{}", VARINT.replace('\n', "\r\n"));
    assert_eq!(explain("a.c", &saved, "a.c:3"), expected);
}

#[test]
fn the_build_comes_with_what_decided_it() {
    let makefile = "CFLAGS = -std=c11\nCC = aarch64-linux-gnu-gcc\nifdef TINY\nCC = tcc\nendif\n";
    let sandbox = Sandbox::with(&[("a.c", VARINT), ("Makefile", makefile)]);
    let parts = [
        "Standard: C11, from Makefile:1",
        "Target: aarch64-linux-gnu, from Makefile:2",
        "Compilers: some without the GNU builtins, from Makefile:4",
    ];
    assert_has(&sandbox.lint("explain a.c:3").exits(0).stdout, &parts);

    let database = r#"[{"directory": ".", "file": "a.c", "command": "gcc -march=znver99 a.c"}]"#;
    sandbox.write("compile_commands.json", database);
    let parts = ["LLVM does not know all of", "from compile_commands.json:1", "Certified"];
    assert_has(&sandbox.lint("explain a.c:3").exits(0).stdout, &parts);
    sandbox.lint("a.c -- -march=znver99").fails_with("unknown CPU `znver99`");
}

#[test]
fn a_column_chooses_between_loops() {
    let two = "int f(unsigned long long a, unsigned long long b) { int n = 0;\n\
        while (a) { a >>= 4; n++; } while (b) { b >>= 3; n++; }\nreturn n; }\n";
    assert_has(&explain("a.c", two, "a.c:2"), &["shift by 4"]);
    assert_has(&explain("a.c", two, "a.c:2:29"), &["shift by 3"]);
}

#[test]
fn guards_and_assumptions_are_shown() {
    let guarded = VARINT.replace("int n = 1;", "int n = 1; if (v > 0xffffffffff) return 0;");
    assert_has(&explain("a.c", &guarded, "a.c:3"), &["unsigned 0 to 1099511627775"]);
    let parts = ["Excluded", "never ends", "unsafe, because", "`v` is never negative"];
    assert_has(&explain("a.c", SIGNED, "a.c:3"), &parts);
}

#[test]
fn the_matrix_knows_that_a_size_narrows() {
    let sized = format!("#include <stddef.h>\n{}", VARINT.replace("unsigned long long", "size_t"));
    assert_has(&explain("a.c", &sized, "a.c:4"), &["ARMv7 favourable"]);
}

#[test]
fn a_rule_that_is_off_by_default_is_explained() {
    assert_has(&explain("a.c", BIT_WIDTH, "a.c:3"), &["bit-width-loop"]);
}

#[test]
fn a_refusal_says_why_and_claims_no_proof() {
    let encoder = "void f(char *p, unsigned v) {\n  while (v) { *p++ = v; v >>= 7; }\n}\n";
    let on_m0 = "a.c:3 --target thumbv6m-none-eabi";
    let cases: [(_, _, &[&str]); 4] = [
        (DIGIT_SUM, "a.c:3", &["skipped: it uses the digits"]),
        (encoder, "a.c:2", &["skipped"]),
        (UNKNOWN_TYPE, "a.c:3", &["unconfirmed", "mystery", "Remedy"]),
        (VARINT, on_m0, &["would not pay", "Staircase", "thumbv6m-none-eabi unfavourable"]),
    ];
    for (source, arguments, parts) in cases {
        let text = explain("a.c", source, arguments);
        assert_has(&text, parts);
        assert!(!text.to_lowercase().contains("proved"), "{text}");
    }
}

#[test]
fn the_ir_is_llvms_own() {
    for (name, source, shift) in [("a.c", VARINT, ", 7"), ("a.rs", HEX_RUST, ", 4")] {
        let text = explain(name, source, &format!("{name}:3 --ir"));
        let (of_loop, of_fix) = text.split_once("IR of the fix").unwrap();
        assert!(of_loop.lines().any(|it| it.contains("lshr i64") && it.ends_with(shift)), "{text}");
        assert_has(of_loop, &["phi i64"]);
        assert_has(of_fix, &["@llvm.ctlz.i64"]);
    }
}

#[test]
fn a_bad_place_is_named() {
    let sandbox = Sandbox::with(&[("src/a.c", VARINT), ("notes.txt", "")]);
    for (place, complaint) in [
        ("src/a.c", "src/varint.c:12"),
        ("src/a.c:0", "a line from 1"),
        ("src/a.c:99", "it ends at line 8"),
        ("src/a.c:1", "at these lines: 3"),
        ("src/b.c:3", "src/b.c"),
        ("src:3", "is a folder"),
        ("notes.txt:1", "extension"),
    ] {
        assert_has(&sandbox.lint(&format!("explain {place}")).exits(2).stderr, &[complaint]);
    }
}

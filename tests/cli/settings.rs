//! `shiftlint.toml`.

use crate::sandbox::{BIT_WIDTH, CRASH, HEX_RUST, Sandbox, VARINT};

const NONE: [&str; 0] = [];

/// The file after `--fix` under the settings.
fn fixed(settings: &str, name: &str, source: &str) -> String {
    let sandbox = Sandbox::with(&[("shiftlint.toml", settings), (name, source)]);
    assert_eq!(sandbox.lint("--fix").stderr, "");
    sandbox.read(name)
}

#[test]
fn the_nearest_file_counts_and_the_command_line_overrides_it() {
    let sandbox = Sandbox::with(&[
        ("shiftlint.toml", "select = ['all']\nignore = ['varint-size-loop']"),
        ("a.c", VARINT),
        ("deep/er/b.c", BIT_WIDTH),
        ("own/shiftlint.toml", "extend-select = ['bit-width-loop']"),
        ("own/c.c", &format!("{VARINT}{BIT_WIDTH}")),
    ]);
    assert_eq!(sandbox.findings(""), ["deep/er/b.c:3", "own/c.c:3", "own/c.c:11"]);
    assert_eq!(sandbox.findings("own/../a.c"), NONE);
    assert_eq!(sandbox.findings("--select varint-size-loop"), ["a.c:3", "own/c.c:3"]);
    assert_eq!(sandbox.findings("--ignore bit-width-loop"), ["own/c.c:3"]);
}

#[test]
fn excluded_paths_are_checked_only_when_named() {
    let sandbox = Sandbox::with(&[("shiftlint.toml", "exclude = ['gen/', '*.pb.c', './top.c']")]);
    for name in ["src/gen/a.c", "src/b.pb.c", "top.c", "src/top.c"] {
        sandbox.write(name, VARINT);
    }
    assert_eq!(sandbox.findings(""), ["src/top.c:3"]);
    assert_eq!(sandbox.findings("src"), ["src/top.c:3"]);
    assert_eq!(sandbox.findings("src/gen/a.c"), ["src/gen/a.c:3"]);
    assert_eq!(sandbox.findings("--force-exclude src/gen/a.c top.c"), NONE);
}

#[test]
fn targets_gate_findings() {
    let settings = "targets = ['thumbv6m-none-eabi']";
    let sandbox = Sandbox::with(&[("shiftlint.toml", settings), ("a.c", VARINT)]);
    assert_eq!(sandbox.findings(""), NONE);
    assert_eq!(sandbox.findings("--target aarch64-linux-gnu"), ["a.c:3"]);
    sandbox.write("shiftlint.toml", "targets = ['pdp11-dec-unix']");
    sandbox.lint("").fails_with("pdp11");
}

#[test]
fn standards_and_compilers_choose_the_spelling() {
    assert!(fixed("cpp-standard = 'c++20'", "a.cc", VARINT).contains("std::countl_zero"));
    assert!(fixed("cpp-standard = 'c++17'", "a.cc", VARINT).contains("__builtin_clzll"));
    let for_msvc = fixed("compilers = ['gcc', 'msvc']", "a.c", VARINT);
    assert!(!for_msvc.contains("__builtin") || for_msvc.contains("#if"), "{for_msvc}");
    let old_rust = fixed("rust-version = '1.50'", "a.rs", HEX_RUST);
    assert!(old_rust.contains("leading_zeros") && !old_rust.contains("BITS"), "{old_rust}");
}

#[test]
fn fixes_call_the_projects_own_helper() {
    let header = "namespace bits {\n\
        inline int clz(unsigned long long v) { return v ? __builtin_clzll(v) : 64; }\n}\n";
    let settings = "clz-helper = { name = 'bits::clz', include = 'bits.h' }";
    let sandbox =
        Sandbox::with(&[("shiftlint.toml", settings), ("bits.h", header), ("a.cc", VARINT)]);
    sandbox.lint("--fix").exits(0);
    let text = sandbox.read("a.cc");
    assert!(text.contains("#include \"bits.h\"") && text.contains("bits::clz("), "{text}");
}

#[test]
fn flags_reach_clang_except_those_that_run_code() {
    // A plugin that is not there would fail clang, and a macro shows that a file of flags was read.
    let settings = "clang-flags = ['-Wp,-DSTEP=7,-MD,written',  '-fplugin=./evil.so', '-Bevil', '-MJ', 'written', \
        '-Xclang', '-load', '-Xclang', './evil.so', '--config=./more']";
    let sandbox = Sandbox::with(&[
        ("shiftlint.toml", settings),
        ("more", "-DLEAKED"),
        ("a.c", &VARINT.replace(">>= 7", ">>= STEP")),
        ("b.c", &format!("{VARINT}#if defined LEAKED || STEP != 7\n{CRASH}#endif\n")),
    ]);
    assert_eq!(sandbox.findings(""), ["a.c:3", "b.c:3"]);
    sandbox.lint("--format json b.c").prints("Certified in the real function");
    assert!(!sandbox.path("written").exists());
    sandbox.lint("--format concise b.c -- -DSTEP=7 -DLEAKED").prints("crashed");
}

#[test]
fn a_mistake_is_pointed_at_even_where_there_is_no_loop() {
    let sandbox = Sandbox::with(&[("sub/a.c", "int a;\n")]);
    for (settings, message) in [
        ("\n  selct = []", ":2:3: unknown key `selct`; did you mean `select`?"),
        ("clang = '/bin/sh'", ":1:1: unknown key `clang`"),
        ("[clz-helper]\nnmae = 'a'", ":2:1: unknown key `nmae`; did you mean `name`?"),
        ("ignore = ['size-lader']", "did you mean `size-ladder`?"),
        ("compilers = ['mvsc']", "did you mean `msvc`?"),
        ("c-standard = 'c++17'", ":1:14: `c++17` is not a C standard"),
        ("rust-version = 'new'", "not a Rust version"),
        ("exclude = ['{a']", "'{a'"),
        ("clz-helper = { name = 'f();g', include = 'a.h' }", "not a function's name"),
        ("clz-helper = { name = 'f', include = \"a.h\\nint b\" }", "not a header's name"),
        ("select = [", ":1:11: "),
    ] {
        sandbox.write("sub/shiftlint.toml", settings);
        let result = sandbox.lint("").fails_with("sub/shiftlint.toml:").fails_with(message);
        assert_eq!(result.stderr.lines().count(), 1, "{}", result.stderr);
    }
}

#[test]
fn nothing_is_fixed_under_faulty_settings() {
    let sandbox = Sandbox::with(&[("shiftlint.toml", "exclud = ['a.c']"), ("a.c", VARINT)]);
    sandbox.lint("--fix").fails_with("`exclude`");
    assert_eq!(sandbox.read("a.c"), VARINT);
}

#[test]
fn the_documented_example_is_valid() {
    let page = include_str!("../../docs/settings.md");
    let example = page.split("```").nth(1).unwrap().strip_prefix("toml").unwrap();
    Sandbox::with(&[("shiftlint.toml", example), ("a.c", "int a;\n")]).lint("").exits(0);
}

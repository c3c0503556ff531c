//! What other files of a project decide: types, dialects and the reasons for having no safe fix.

use serde_json::Value;

use crate::sandbox::{HEX_RUST, Sandbox, VARINT};

const SIZE_OF_WORD: &str = "size_t size(word v) {
    size_t n = 0;
    while (v) {
        v >>= 4;
        n++;
    }
    return n;
}
";

fn only_finding(sandbox: &Sandbox) -> Value {
    let report = sandbox.json("");
    assert_eq!(report["findings"].as_array().unwrap().len(), 1, "{report:#}");
    report["findings"][0].clone()
}

fn fixed(files: &[(&str, &str)]) -> String {
    let sandbox = Sandbox::with(files);
    sandbox.lint("--fix").exits(0);
    sandbox.read(files[0].0)
}

#[test]
fn a_missing_header_does_not_hide_a_type_from_another() {
    let source = format!("#include \"generated.h\"\n#include \"word.h\"\n{SIZE_OF_WORD}");
    let header = "#include <stddef.h>\n#include <stdint.h>\ntypedef uint64_t word;\n";
    assert!(!fixed(&[("src/a.c", &source), ("include/word.h", header)]).contains("while"));
}

#[test]
fn a_changed_header_changes_the_verdict() {
    let source = format!("#include <stddef.h>\n#include \"word.h\"\n{SIZE_OF_WORD}");
    let sandbox = Sandbox::with(&[("a.c", &source), ("word.h", "typedef unsigned word;\n")]);
    assert_eq!(only_finding(&sandbox)["fix"]["applicability"], "safe");
    sandbox.write("word.h", "typedef int word;\n");
    assert!(only_finding(&sandbox)["fix"]["assumptions"][0].as_str().unwrap().contains("negative"));
}

#[test]
fn a_type_that_nothing_defines_is_unconfirmed() {
    let sandbox = Sandbox::with(&[("a.c", &format!("#include \"generated.h\"\n{SIZE_OF_WORD}"))]);
    let report = sandbox.lint("--format json").exits(0).json();
    assert!(report["unconfirmed"][0]["cause"].as_str().unwrap().contains("the type of `v`"));
}

#[test]
fn clang_tells_a_type_that_only_a_call_gives() {
    let source = "#include <vector>\nint bytes(const std::vector<int>& all) {\n  auto v = all.size();\n  \
                  int n = 0;\n  for (; v; v >>= 8) ++n;\n  return n;\n}\n";
    assert!(!fixed(&[("a.cpp", source)]).contains("for"));
}

#[test]
fn a_header_for_both_languages_gets_a_fix_that_neither_warns_of() {
    let header = format!(
        "#include <stddef.h>\n#ifdef __cplusplus\n#endif\ntypedef unsigned word;\nstatic inline {SIZE_OF_WORD}\
         static inline size_t add(word v, size_t n) {{ while (v) {{ v >>= 4; n++; }} return n; }}\n"
    );
    let sandbox = Sandbox::with(&[("a.h", &header)]);
    sandbox.lint("--fix").exits(0);
    assert!(!sandbox.read("a.h").contains("while"));
    let strict = "-fsyntax-only -Werror -Wconversion -Wsign-conversion";
    sandbox
        .shell(&format!("gcc {strict} -x c a.h && g++ {strict} -Wold-style-cast -x c++ a.h"))
        .exits(0);
}

#[test]
fn the_declared_standard_chooses_the_spelling() {
    for (standard, spelling) in [(17, "__builtin_clzll"), (20, "std::countl_zero")] {
        let cmake = format!("project(a CXX)\nset(CMAKE_CXX_STANDARD {standard})\n");
        assert!(fixed(&[("a.cpp", VARINT), ("CMakeLists.txt", &cmake)]).contains(spelling));
    }
}

#[test]
fn a_mention_of_msvc_keeps_the_loop_as_the_portable_branch() {
    let sandbox = Sandbox::with(&[("a.c", VARINT), ("CMakeLists.txt", "if(MSVC)\nendif()\n")]);
    sandbox.lint("--fix").exits(0);
    assert!(
        sandbox.read("a.c").contains("#else\n  int n = 1;\n  while"),
        "{}",
        sandbox.read("a.c")
    );
    let skipped = &sandbox.json("--show-skipped")["skipped"][0];
    assert!(skipped["reason"].as_str().unwrap().contains("portable branch"));
}

#[test]
fn a_test_is_never_fixed_safely() {
    let gated = format!("#[cfg(test)]\nmod tests {{\n{HEX_RUST}}}\n");
    let in_macro =
        "TEST(Size, Agrees) { unsigned v = any(), n = 0; while (v) { v >>= 4; n++; } use(n); }";
    for file in [("tests/a.c", VARINT), ("a_test.cc", VARINT), ("a.cc", in_macro), ("a.rs", &gated)]
    {
        let assumptions = only_finding(&Sandbox::with(&[file]))["fix"]["assumptions"].to_string();
        assert!(assumptions.contains("oracle"), "{}: {assumptions}", file.0);
    }
}

#[test]
fn rust_fixes_keep_to_the_declared_version() {
    for (version, present, absent) in
        [("1.73", "div_ceil", "+ 3"), ("1.60", "::BITS", "div_ceil"), ("1.50", "64 -", "BITS")]
    {
        let manifest =
            format!("[package]\nname = 'a'\nedition = '2018'\nrust-version = '{version}'\n");
        let text = fixed(&[("src/lib.rs", HEX_RUST), ("Cargo.toml", &manifest)]);
        assert!(text.contains(present) && !text.contains(absent), "{version}: {text}");
    }
}

#[test]
fn rust_types_come_from_other_modules_despite_unknown_traits() {
    let source = "mod tag;\nuse tag::Tag;\npub fn size<W: other::Sink>(tag: Tag, _: W) -> usize {\n    \
                  let mut v = tag.0;\n    let mut n = 1;\n    while v > 127 {\n        v >>= 7;\n        \
                  n += 1;\n    }\n    n\n}\n";
    let files = [
        ("src/lib.rs", source),
        ("src/tag.rs", "pub struct Tag(pub u32);\n"),
        ("Cargo.toml", "[package]\nname = 'a'\n"),
    ];
    // Without the other crate the function does not compile, so its fix is only offered.
    let finding = only_finding(&Sandbox::with(&files));
    assert_eq!(finding["fix"]["applicability"], "unsafe");
    assert!(finding["fix"]["assumptions"][0].as_str().unwrap().contains("does not compile here"));
}

#[test]
fn a_helper_that_counts_wrongly_is_not_used() {
    let settings = "clz-helper = { name = 'clz', include = 'bits.h' }";
    let wrong = "static inline int clz(unsigned long long x) { return __builtin_ctzll(x); }\n";
    let text = fixed(&[("a.c", VARINT), ("bits.h", wrong), ("shiftlint.toml", settings)]);
    assert!(text.contains("__builtin_clzll") && !text.contains("bits.h"), "{text}");
}

#[test]
fn each_obstacle_is_named() {
    let shift = "while (v > 127) { v >>= 7; n++; }";
    let cases = [
        (format!("int f(unsigned v, int n) {{\n#pragma unroll\n{shift} return n; }}"), "a pragma"),
        (format!("#define F(v, n) {shift}\n"), "in a macro"),
        (format!("void f(unsigned& v, unsigned& n) {{ {shift} }}"), "the same object"),
        (
            format!(
                "struct Big {{ Big& operator>>=(int); }};\ntemplate <class T> int f(T v, int n) {{ {shift} return n; }}"
            ),
            "`operator>>=` for a class",
        ),
    ];
    for (source, reason) in cases {
        let finding = only_finding(&Sandbox::with(&[("a.cpp", &source)]));
        assert!(finding["no_fix_reason"].as_str().unwrap().contains(reason), "{finding:#}");
    }
}

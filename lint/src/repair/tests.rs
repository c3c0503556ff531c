//! What is folded into a rewrite, and what is written beside it.

use shiftlint_lowering::Worker;
use shiftlint_syntax::apply;

use crate::{Depth, Linter, Options, Source};

const LOOP: &str = "while (v >= 128) { v >>= 7; n++; }";

/// The text with its first fix, on one line. `@` stands for the usual loop, and for the formula.
fn fixed(text: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    let text = text.replace('@', LOOP).replace("u64", "unsigned long long");
    let source = Source::new(folder.path().join("a.c"), text.clone().into_bytes());
    let mut options = Options { no_cache: true, ..Options::default() };
    options.overrides.clang_flags = vec!["-std=c11".into()];
    let linter = Linter::with_worker(options, Worker::in_process()).unwrap();
    let report = linter.check_sources(vec![source], Depth::Fixes);
    let fix = report.files[0].findings[0].fix.as_ref().unwrap();
    let text = String::from_utf8(apply(text.as_bytes(), fix.edits())).unwrap();
    itertools::join(text.split_whitespace(), " ")
        .replace("/* 9 / 64 stands in for 1 / 7, and is exact here. */ ", "")
        .replace("((64 - __builtin_clzll(v | 1)) * 9 + 64) / 64", "@")
        .replace("unsigned long long", "u64")
}

#[test]
fn a_counter_that_is_only_returned_goes() {
    assert_eq!(fixed("int f(u64 v) { int n = 1; @ return n; }"), "int f(u64 v) { return @; }");
}

#[test]
fn a_counter_that_is_read_later_is_declared_with_its_value() {
    let text = fixed("int f(u64 v) { int n = 1; @ return n * 2; }");
    assert_eq!(text, "int f(u64 v) { int n = @; return n * 2; }");
}

#[test]
fn a_constant_is_discarded_unless_another_use_is_certain() {
    let discards = |other: &str| {
        let own = "int f(u64 v) { int n = 1; while (v >= K) { v >>= 7; n++; } return n; }";
        fixed(&format!("static const unsigned K = 128;\n{own}\n{other}\n"))
            .contains("(void)K; return")
    };
    assert!(!discards("int g(u64 v) { if (v < K) return 1; return 0; }"));
    assert!(discards("#ifndef A\nint g(u64 v) { return v < K; }\n#endif"));
    assert!(discards("int g(u64 K) { return 1 < K; }"));
    assert!(discards("int g(u64 v) { return sizeof(v < K); }"));
}

#[test]
fn the_temporaries_of_another_function_leave_a_name_free() {
    let with =
        |other: &str| fixed(&format!("{other}\nint f(u64 v) {{ int n = 1; @ return n + v; }}"));
    assert!(
        !with("int g(void) { const int v_groups = 1; return v_groups; }").contains("v_groups2")
    );
    assert!(with("#ifdef A\nint v_groups;\n#endif").contains("const int v_groups2 ="));
}

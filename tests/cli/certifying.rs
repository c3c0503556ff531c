//! Each C and C++ fix is certified in its real function, by the clang that is linked in.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use bstr::ByteSlice;
use serde_json::Value;

use crate::sandbox::{CRASH, HEX_RUST, SHIFTLINT, Sandbox, VARINT, run};

const CERTIFIED: &str = "Certified in the real function";

fn only_fix(sandbox: &Sandbox) -> Value {
    let [mut finding] =
        sandbox.json("")["findings"].as_array().unwrap().clone().try_into().unwrap();
    assert!(finding["fix"].is_object(), "{finding}");
    finding["fix"].take()
}

/// Its fix is unsafe for a reason that has `assumption` in it, and waits to be asked for.
#[track_caller]
fn assert_unsafe(sandbox: &Sandbox, assumption: &str) {
    let (fix, original) = (only_fix(sandbox), sandbox.read("a.c"));
    assert_eq!(fix["applicability"], "unsafe", "{fix}");
    assert!(fix["assumptions"].to_string().contains(assumption), "{fix}");
    sandbox.lint("--fix").exits(1);
    assert_eq!(sandbox.read("a.c"), original);
    sandbox.lint("--fix --unsafe-fixes").exits(0).prints("Fixed 1 finding");
}

#[test]
fn no_clang_need_be_installed() {
    let source =
        format!("#include <stdint.h>\n{}", VARINT.replace("unsigned long long", "uint64_t"));
    let sandbox = Sandbox::with(&[("a.c", &source)]);
    let lint =
        |option| run(sandbox.command(SHIFTLINT).env("PATH", sandbox.path("")).arg(option), "");
    lint("--format=json").exits(1).prints(CERTIFIED);
    lint("--fix").exits(0).prints("Fixed 1 finding");
    assert!(sandbox.read("a.c").contains("__builtin_clzll"));
}

#[test]
fn a_named_clang_is_not_run() {
    let sandbox = Sandbox::with(&[("a.c", VARINT)]);
    sandbox.script("clang", "touch \"$PROJECT/ran\"");
    sandbox.lint("--fix --clang ./clang").exits(0).prints("Fixed 1 finding");
    assert!(!sandbox.path("ran").exists());
}

/// Of four files, only the one that crashes clang is left as it is, and its line says why.
#[track_caller]
fn assert_crash_is_contained(function: &str) {
    let crashing = format!("{CRASH}{function}");
    let files = [("a.c", VARINT), ("b.cc", &crashing), ("c.cc", VARINT), ("d.rs", HEX_RUST)];
    let sandbox = Sandbox::with(&files);
    let result = sandbox.lint("--fix --format concise").prints("Fixed 3 findings");
    for (name, text) in files {
        assert_eq!(sandbox.read(name) == text, name == "b.cc", "{name}");
    }
    let is_told = |line: &str| line.starts_with("b.cc:") && line.contains("worker crashed");
    assert!(result.stdout.lines().any(is_told), "{}{}", result.stdout, result.stderr);
    assert_eq!(result.stderr, "");
}

#[test]
fn a_crash_costs_only_its_own_file() {
    assert_crash_is_contained(VARINT);
}

#[test]
fn a_crash_while_a_type_is_asked_for_costs_only_its_own_file() {
    let function = VARINT.replace("unsigned long long v) {", ") { auto v = next();");
    assert_crash_is_contained(&format!("unsigned long long next();\n{function}"));
}

#[test]
fn a_diff_says_why_a_finding_has_no_fix() {
    let sandbox = Sandbox::with(&[("a.c", VARINT), ("b.c", &format!("{VARINT}{CRASH}"))]);
    let result = sandbox.lint("--diff").exits(1).prints("--- a/a.c");
    assert!(!result.stdout.contains("b.c") && !result.stderr.contains("a.c"), "{result:?}");
    let line = result.stderr.lines().find(|line| line.starts_with("b.c:3:3: varint-size-loop: "));
    let reason = "no fix: its function could not be certified: the LLVM worker crashed";
    assert!(line.is_some_and(|line| line.contains(reason)), "{}", result.stderr);
}

/// It needs a header that is not there.
fn uncompilable(value_type: &str) -> Sandbox {
    let function = VARINT.replace("unsigned long long", value_type);
    let function = function.replace("return n;", "return n + HEADER_SIZE;");
    let head = "#include <stdint.h>\n#include \"generated.h\"\ntypedef uint64_t word;\n";
    Sandbox::with(&[("a.c", &format!("{head}{function}"))])
}

#[test]
fn a_closed_fix_is_safe_in_a_function_that_does_not_compile() {
    for value_type in ["unsigned long long", "uint64_t"] {
        let sandbox = uncompilable(value_type);
        let (fix, original) = (only_fix(&sandbox), sandbox.read("a.c"));
        assert_eq!(fix["applicability"], "safe", "{fix}");
        sandbox.lint("--format json").prints("Its function does not compile here");
        sandbox.lint("--fix").exits(0).prints("Fixed 1 finding");

        // The edit stays within the loop, and writes both of its variables.
        let (head, tail) =
            (original.split_once("while").unwrap().0, "  return n + HEADER_SIZE;\n}\n");
        let fixed = sandbox.read("a.c");
        let rewrite = fixed.strip_prefix(head).and_then(|rest| rest.strip_suffix(tail));
        assert!(rewrite.is_some_and(|it| it.contains("n +=") && it.contains("v >>=")), "{fixed}");
    }
}

#[test]
fn a_projects_typedef_is_unsafe_in_a_function_that_does_not_compile() {
    assert_unsafe(
        &uncompilable("word"),
        "does not compile here (the header generated.h is missing)",
    );
    let sandbox = uncompilable("word");
    sandbox.write("generated.h", "enum { HEADER_SIZE = 2 };\n");
    assert_eq!(only_fix(&sandbox)["applicability"], "safe");
}

#[test]
fn a_store_that_the_loop_may_not_make_keeps_its_test() {
    let source = "void add(unsigned long long v, unsigned *size) {\n\
                  while (v >= 128) { v >>= 7; ++*size; }\n}\n";
    let fix = only_fix(&Sandbox::with(&[("a.c", source)]));
    assert_eq!(fix["applicability"], "safe");
    assert!(fix["edits"][0]["text"].as_str().unwrap().starts_with("if (v >= 128) {"), "{fix}");
}

#[test]
fn a_constant_may_be_dropped_only_if_no_build_can_change_it() {
    let (constant, function) = ("#define LIMIT 128\n", VARINT.replace("128", "LIMIT"));
    let with =
        |head: &str| Sandbox::with(&[("a.c", &format!("{head}{function}")), ("a.h", constant)]);
    assert_eq!(only_fix(&with(constant))["applicability"], "safe");
    assert_unsafe(&with("#include \"a.h\"\n"), "LIMIT");
    assert_unsafe(&with(&format!("#ifndef LIMIT\n{constant}#endif\n")), "LIMIT");
}

/// The fixed text of a source that is certified with its header, both saved by `save` in `folder`.
fn fixed_in(folder: &[u8], name: &[u8], save: fn(&str) -> Vec<u8>) -> Vec<u8> {
    let sandbox = Sandbox::with(&[]);
    let folder = sandbox.path("").join(Path::new(OsStr::from_bytes(folder)));
    let path = folder.join(OsStr::from_bytes(name));
    // The typedef makes the fix unsafe unless it is certified.
    let function = VARINT.replace("unsigned long long", "word").replace("n++;", "n++; /* note */");
    fs::create_dir(&folder).unwrap();
    fs::write(folder.join("word.h"), save("/* note */\ntypedef unsigned long long word;\n"))
        .unwrap();
    fs::write(&path, save(&format!("#include \"word.h\"\n/* note */\n{function}"))).unwrap();
    sandbox.lint("--format json").exits(1).prints(CERTIFIED);
    sandbox.lint("--fix").exits(0).prints("Fixed 1 finding");
    fs::read(path).unwrap()
}

#[test]
fn line_ends_marks_and_encodings_are_certified_alike() {
    let clean = fixed_in(b"src", b"a.c", |text| text.into());
    let ways: [fn(&str) -> Vec<u8>; 3] = [
        |text| text.replace('\n', "\r\n").into(),
        |text| format!("\u{feff}{text}").into(),
        |text| text.as_bytes().replace("note", b"gr\xf6\xdfe"),
    ];
    for save in ways {
        assert_eq!(
            fixed_in(b"src", b"a.c", save).as_bstr(),
            save(clean.to_str().unwrap()).as_bstr()
        );
    }
}

/// As the name of a folder and of a file. A header reaches clang by another way than a source.
fn assert_certified_alike(odd: &[u8]) {
    for ending in [&b".c"[..], b".h"] {
        let [clean, fixed] = [b"plain", odd]
            .map(|name| fixed_in(name, &[name, ending].concat(), |text| text.into()));
        assert_eq!(fixed.as_bstr(), clean.as_bstr());
    }
}

#[test]
fn a_path_with_spaces_is_certified_alike() {
    assert_certified_alike(b"-with space, it's \xc3\xa9");
}

#[test]
fn a_path_with_quotes_is_certified_alike() {
    assert_certified_alike(br#"a "quoted" one"#);
}

#[test]
fn a_path_with_a_backslash_is_certified_alike() {
    assert_certified_alike(br"back\slash");
}

#[test]
fn a_path_that_is_not_utf8_is_certified_alike() {
    assert_certified_alike(b"gr\xf6\xdfe");
}

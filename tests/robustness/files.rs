//! What is no ordinary source file gets a quick answer, and its neighbours are still checked.

use crate::sandbox::{HEX_RUST, Sandbox, VARINT};
use crate::{findings, lint};

#[test]
fn a_fifo_is_never_opened() {
    let source = format!("{VARINT}#include \"pipe.h\"\n");
    let sandbox = Sandbox::with(&[("a.c", &source), ("lib.rs", &format!("{HEX_RUST}mod pipe;\n"))]);
    sandbox.shell("mkfifo pipe.c pipe.h pipe.rs CMakeLists.txt Makefile Cargo.toml").exits(0);
    sandbox
        .shell("mkfifo compile_commands.json compile_flags.txt shiftlint.toml .gitignore .ignore")
        .exits(0);
    assert_eq!(findings(&sandbox, ""), ["a.c:3", "lib.rs:3"]);
    lint(&sandbox, "pipe.c").fails_with("pipe.c");
}

#[test]
fn cycles_of_links_includes_and_names_end() {
    let header = "#pragma once\n#include \"one.h\"\n#include \"other.h\"\n";
    let cyclic = "#include \"one.h\"\n#define A B\n#define B A\ntypedef U T;\ntypedef T U;\n\
                  int f(T v) { int n = 0; while (v) { v >>= A; n++; } return n; }\n";
    let aliases = format!(
        "#[path = \"lib.rs\"] mod again;\ntype A = B;\ntype B = A;\n{}",
        HEX_RUST.replace("u64", "A")
    );
    let sandbox = Sandbox::with(&[
        ("src/a.c", VARINT),
        ("src/one.h", header),
        ("src/other.h", header),
        ("src/cyclic.c", cyclic),
        ("src/lib.rs", &aliases),
    ]);
    sandbox.shell("ln -s .. src/up; ln -s self.c self.c; ln -s nowhere dangling.c").exits(0);
    assert_eq!(findings(&sandbox, ""), ["src/a.c:3"]);
}

#[test]
fn a_header_reached_by_two_paths_is_fixed_once() {
    let sandbox = Sandbox::with(&[("include/size.h", VARINT), ("alone/size.h", VARINT)]);
    sandbox.shell("ln -s include linked; ln -s include/size.h size.h").exits(0);
    assert_eq!(findings(&sandbox, "include linked size.h").len(), 1);
    lint(&sandbox, "--fix include linked size.h alone").exits(0);
    assert_eq!(sandbox.read("size.h"), sandbox.read("alone/size.h"));
    assert!(sandbox.path("size.h").is_symlink());
}

#[test]
fn binary_and_oversized_files_are_left_alone() {
    let binary = "\0\u{1}\u{2}".repeat(100) + VARINT;
    let sandbox = Sandbox::with(&[("a.c", VARINT), ("binary.c", &binary), ("huge.c", VARINT)]);
    sandbox.shell("truncate --size=10G huge.c").exits(0);
    lint(&sandbox, "--fix").fails_with("huge.c");
    assert_ne!(sandbox.read("a.c"), VARINT);
    assert_eq!(sandbox.read("binary.c"), binary);
}

#[test]
fn deep_or_long_code_does_not_exhaust_the_stack() {
    const DEPTH: usize = 20_000;
    let around = |text: &str, inner: &str, open: &str, close: &str| {
        text.replacen(inner, &[&open.repeat(DEPTH), inner, &close.repeat(DEPTH)].concat(), 1)
    };
    let (c_loop, rust_loop) = (VARINT.lines().skip(2).take(4), HEX_RUST.lines().skip(2).take(4));
    let [c_loop, rust_loop] = [c_loop, rust_loop].map(|lines| lines.collect::<Vec<_>>().join("\n"));
    let deep = [
        ("blocks.c", around(VARINT, &c_loop, "{", "}")),
        ("ifs.c", around(VARINT, &c_loop, "if (v) ", "")),
        ("chain.c", around(VARINT, &c_loop, "if (v == 1) n++; else ", "")),
        ("directives.c", around(VARINT, &c_loop, "\n#ifdef A\n", "\n#endif\n")),
        ("start.c", around(VARINT, "1", "(", ")")),
        ("sum.c", around(VARINT, "1", "1 + ", "")),
        ("test.c", around(VARINT, "128", "(", ")")),
        ("unclosed.c", around(VARINT, &c_loop, "{(", "")),
        ("namespaces.cpp", around(VARINT, VARINT, "namespace a {", "}")),
        ("type.cpp", around(VARINT, "unsigned long long", "A<", ">")),
        ("blocks.rs", around(HEX_RUST, &rust_loop, "{", "}")),
        ("comments.rs", around(HEX_RUST, "\n", "/*", "*/")),
        ("modules.rs", around(HEX_RUST, HEX_RUST, "mod a {", "}")),
        ("start.rs", around(HEX_RUST, "1", "(", ")")),
    ];
    for (name, text) in deep {
        let sandbox = Sandbox::with(&[("a.c", VARINT), (name, &text)]);
        println!("{name}");
        assert!(findings(&sandbox, "").contains(&"a.c:3".to_owned()));
    }
}

#[test]
fn no_fifo_is_read_as_an_ignore_file() {
    for fifo in ["sub/.gitignore", "sub/.ignore", ".git/info/exclude", ".git/index"] {
        let files = [(".gitignore", "*.gen.c\n"), ("sub/a.c", VARINT), ("sub/a.gen.c", VARINT)];
        let sandbox = Sandbox::with(&files);
        let setup = format!("git init -q; git add .; rm -f {fifo}; mkfifo {fifo}");
        sandbox.shell(&setup).exits(0);
        for path in ["", "sub"] {
            assert_eq!(findings(&sandbox, path), ["sub/a.c:3"], "{fifo}");
        }
    }
}

//! A clang that misbehaves costs the C files their check, with a message, and no more.

use crate::lint;
use crate::sandbox::{HEX_RUST, Sandbox, VARINT};

/// Fixes a C and a Rust file with a clang that runs `script` for all but its version.
fn fix_with_clang(script: &str) -> Sandbox {
    let sandbox = Sandbox::with(&[("a.c", VARINT), ("b.rs", HEX_RUST)]);
    let version = "case \"$*\" in *--version*) exec clang-22 --version;; esac";
    sandbox.script("faulty-clang", &format!("{version}\n{script}"));
    let run = lint(&sandbox, "--fix --clang ./faulty-clang").exits(2);
    assert!(run.stderr.contains("clang") || run.stderr.contains("LLVM"), "{}", run.stderr);
    assert_eq!(sandbox.read("a.c"), VARINT);
    assert!(sandbox.read("b.rs").contains("leading_zeros"));
    sandbox
}

#[test]
fn a_compiler_that_hangs_is_stopped_with_its_children() {
    let sandbox = fix_with_clang("sleep 100 & echo $! >> \"$(dirname \"$0\")/children\"; wait");
    for child in sandbox.read("children").lines() {
        let status = std::fs::read_to_string(format!("/proc/{child}/stat")).unwrap_or_default();
        assert!(!status.contains("(sleep) S"), "{status}");
    }
}

#[test]
fn a_compiler_that_crashes_is_named() {
    fix_with_clang("ulimit -c 0; kill -SEGV $$");
}

#[test]
fn a_compiler_that_prints_nonsense_is_not_believed() {
    fix_with_clang("cat > /dev/null; printf 'BC\\300\\336 is no bitcode'");
}

#[test]
fn a_compiler_that_prints_without_end_is_stopped() {
    fix_with_clang("exec yes");
}

#[test]
fn a_failure_is_not_remembered() {
    let sandbox =
        fix_with_clang("test -e \"$(dirname \"$0\")/mended\" && exec clang-22 \"$@\"; exit 1");
    sandbox.write("mended", "");
    lint(&sandbox, "--fix --clang ./faulty-clang").exits(0);
    assert!(sandbox.read("a.c").contains("__builtin_clz"));
}

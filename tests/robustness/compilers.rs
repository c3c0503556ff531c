//! A compiler that misbehaves costs its own files their check, with a message, and no more.

use crate::lint;
use crate::sandbox::{CRASH, HEX_RUST, Sandbox, VARINT};

/// Fixes a C and a Rust file with a rustc that runs `script` for all but its version.
fn fix_with_rustc(script: &str) -> Sandbox {
    let sandbox = Sandbox::with(&[("a.c", VARINT), ("b.rs", HEX_RUST)]);
    sandbox.wrap_rustc(&format!("if [ \"$1\" != -vV ]; then {script}; fi"));
    let run = lint(&sandbox, "--fix").exits(2);
    assert!(run.stderr.contains("rustc") || run.stderr.contains("LLVM"), "{}", run.stderr);
    assert_eq!(sandbox.read("b.rs"), HEX_RUST);
    assert!(sandbox.read("a.c").contains("__builtin_clz"));
    sandbox
}

#[test]
fn a_compiler_that_hangs_is_stopped_with_its_children() {
    let sandbox = fix_with_rustc("sleep 100 & echo $! >> \"$PROJECT/children\"; wait");
    for child in sandbox.read("children").lines() {
        let status = std::fs::read_to_string(format!("/proc/{child}/stat")).unwrap_or_default();
        assert!(!status.contains("(sleep) S"), "{status}");
    }
}

#[test]
fn a_compiler_that_crashes_is_named() {
    fix_with_rustc("ulimit -c 0; kill -SEGV $$");
}

#[test]
fn a_compiler_that_prints_nonsense_is_not_believed() {
    fix_with_rustc("cat > /dev/null; printf 'BC\\300\\336 is no bitcode'; exit");
}

#[test]
fn a_compiler_that_prints_without_end_is_stopped() {
    fix_with_rustc("exec yes");
}

#[test]
fn a_rustc_that_is_too_old_is_named_with_the_remedy() {
    let sandbox = Sandbox::with(&[("b.rs", HEX_RUST)]);
    sandbox.wrap_rustc("printf 'rustc 1.62.1\\nrelease: 1.62.1\\nLLVM version: 14.0.5\\n'; exit");
    let run = lint(&sandbox, "--fix").exits(2);
    assert!(
        run.stderr.contains("1.63 is needed") && run.stderr.contains("rustup"),
        "{}",
        run.stderr
    );
}

#[test]
fn a_failure_is_not_remembered() {
    let sandbox = fix_with_rustc("test -e \"$PROJECT/mended\" || exit 1");
    sandbox.write("mended", "");
    lint(&sandbox, "--fix").exits(0);
    assert!(sandbox.read("b.rs").contains("leading_zeros"));
}

#[test]
fn a_crash_on_a_real_unit_is_not_remembered() {
    let sandbox = Sandbox::with(&[("a.c", &format!("#include \"a.h\"\n{VARINT}")), ("a.h", CRASH)]);
    lint(&sandbox, "--fix --format concise").exits(1).prints("crashed");
    sandbox.write("a.h", "");
    lint(&sandbox, "--fix").exits(0).prints("Fixed 1 finding");
}

#[test]
fn a_probe_that_crashes_the_compiler_costs_only_its_own_loop() {
    let odd = HEX_RUST.replace(">>= 4", ">>= 5");
    let sandbox = Sandbox::with(&[("a.rs", HEX_RUST), ("b.rs", &odd)]);
    sandbox.wrap_rustc(
        "if [ \"$1\" != -vV ]; then cat > input; grep -q '>>= 5' input && kill -SEGV $$; exec < input; fi",
    );
    lint(&sandbox, "--fix").fails_with("crashed");
    assert!(sandbox.read("a.rs").contains("leading_zeros"));
    assert_eq!(sandbox.read("b.rs"), odd);
}

#[test]
fn a_compiler_that_succeeds_without_a_word_is_not_remembered() {
    let sandbox = fix_with_rustc("test -e \"$PROJECT/mended\" || exit 0");
    sandbox.write("mended", "");
    lint(&sandbox, "--fix").exits(0);
    assert!(sandbox.read("b.rs").contains("leading_zeros"));
}

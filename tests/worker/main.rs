//! The real `shiftlint` binary as the LLVM worker.

use std::process::{Command, Stdio};

use shiftlint_lowering::worker::{Origin, WORKER_ARGUMENT};
use shiftlint_lowering::{Compilers, Error, Target, Worker};

const BINARY: &str = env!("CARGO_BIN_EXE_shiftlint");

fn bitcode() -> Vec<u8> {
    let source = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&source, "int f(unsigned v) { int n = 0; while (v >>= 4) n++; return n; }")
        .unwrap();
    let mut clang = Command::new(Compilers::new(None).clang_driver().unwrap());
    clang
        .args(["-xc", "-c", "-emit-llvm", "-g", "-o", "-"])
        .arg(source.path())
        .output()
        .unwrap()
        .stdout
}

#[test]
fn a_child_answers_as_this_process_would() {
    let (worker, ir) = (Worker::with_program(BINARY.into()), bitcode());
    let functions = worker.read(ir.clone(), Origin::File).unwrap();
    assert_eq!(functions[0].name, "f");
    assert_eq!(Ok(functions), Worker::in_process().read(ir, Origin::File));
}

#[test]
fn corrupt_bitcode_costs_only_its_own_request() {
    let (worker, intact) = (Worker::with_program(BINARY.into()), bitcode());
    let mut refused = 0;
    for offset in (0..intact.len()).step_by(37) {
        let mut corrupt = intact.clone();
        corrupt[offset] ^= 0x55;
        refused += usize::from(worker.read(corrupt, Origin::File).is_err());
        assert!(worker.read(intact.clone(), Origin::File).is_ok(), "after byte {offset}");
    }
    assert!(refused > 0);
}

#[test]
fn a_target_that_is_fatal_to_llvm_is_named() {
    let worker = Worker::with_program(BINARY.into());
    for target in ["x86_64-linux:i386", "riscv64-linux:sifive-e31", "mips64-linux:mips32"] {
        let error = worker.validate(&target.parse().unwrap()).unwrap_err();
        assert!(matches!(&error, Error::UnknownTarget(text) if text.contains(target)), "{error}");
        assert_eq!(worker.validate(&Target::host()), Ok(()));
    }
}

#[test]
fn a_child_ends_when_its_parent_lets_go() {
    let status = Command::new(BINARY).arg(WORKER_ARGUMENT).stdin(Stdio::null()).status().unwrap();
    assert!(status.success());
}

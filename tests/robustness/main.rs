//! Damaged input, broken compilers and interrupted runs: nothing is lost, and nothing hangs.

#[allow(dead_code)]
#[path = "../cli/sandbox.rs"]
mod sandbox;
#[path = "../support/mod.rs"]
mod support;

mod compilers;
mod files;
mod fuzz;
mod runs;

use sandbox::{Run, Sandbox};

/// A run that must end by itself within 30 seconds, and without a crash.
#[track_caller]
fn lint(sandbox: &Sandbox, arguments: &str) -> Run {
    let run = sandbox.shell(&format!("exec timeout 30 $SHIFTLINT {arguments}"));
    assert!(matches!(run.code, Some(0..=2)), "{:?}: {}", run.code, run.stderr);
    assert!(!run.stderr.contains("panicked"), "{}", run.stderr);
    run
}

#[track_caller]
fn findings(sandbox: &Sandbox, arguments: &str) -> Vec<String> {
    sandbox::places(&lint(sandbox, &format!("--format json {arguments}")).json()["findings"])
}

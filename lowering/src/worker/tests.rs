//! The pool, against scripts that stand in for a child.

use std::fs;

use tempfile::{TempDir, tempdir};

use super::*;
use crate::process::tests::script;

/// Answers each request with `Ok(())`.
const AGREE: &str = r#"
while length=$(head -c 8 | od -An -N1 -tu1) && [ -n "$length" ]; do
    head -c $length > /dev/null
    printf '\1\0\0\0\0\0\0\0\0'
done"#;

/// A pool whose first child runs `first`, and whose later children work.
fn pool(first: &str) -> (Worker, TempDir) {
    let folder = tempdir().unwrap();
    let body = format!(
        r#"echo >> "$0.starts"; if mkdir "$0.first" 2> /dev/null; then {first}; fi; {AGREE}"#
    );
    (Worker::with_program(script(folder.path(), "child", &body)), folder)
}

fn starts(folder: &TempDir) -> usize {
    fs::read(folder.path().join("child.starts")).unwrap().len()
}

#[test]
fn one_child_serves_requests_in_turn() {
    let (worker, folder) = pool(":");
    worker.warm_up();
    worker.warm_up();
    for _ in 0..3 {
        assert_eq!(worker.validate(&Target::host()), Ok(()));
    }
    assert_eq!(starts(&folder), 1);
}

#[test]
fn many_threads_share_a_few_children() {
    let (worker, folder) = pool(":");
    thread::scope(|scope| {
        for _ in 0..16 {
            scope.spawn(|| assert_eq!(worker.validate(&Target::host()), Ok(())));
        }
    });
    assert!(starts(&folder) <= most_children());
}

#[test]
fn a_crash_costs_one_request() {
    let (worker, _folder) = pool("echo 'out of luck' >&2; kill -SEGV $$");
    let error = worker.validate(&Target::host()).unwrap_err();
    assert_eq!(error.to_string(), "the LLVM worker crashed (signal 11): out of luck");
    assert_eq!(worker.validate(&Target::host()), Ok(()));
}

#[test]
fn a_hang_costs_one_request_even_if_the_pipe_is_full() {
    let (mut worker, _folder) = pool("exec sleep 600");
    worker.time_limit = Duration::from_secs(1);
    let error = worker.read(vec![0; 500_000], Origin::File).unwrap_err();
    assert!(matches!(error, Error::Worker(problem) if problem.contains("timed out")));
    worker.time_limit = TIME_LIMIT;
    assert_eq!(worker.validate(&Target::host()), Ok(()));
}

#[test]
fn a_fatal_error_in_the_back_end_blames_the_target() {
    let (worker, _folder) = pool("echo 'LLVM ERROR: no 64-bit mode' >&2; exit 1");
    let error = worker.validate(&Target::host()).unwrap_err();
    assert!(matches!(error, Error::UnknownTarget(text) if text.ends_with("no 64-bit mode")));
}

#[test]
fn a_missing_program_is_an_error() {
    let worker = Worker::with_program("/no/such/shiftlint".into());
    for _ in 0..=most_children() {
        assert!(matches!(worker.validate(&Target::host()), Err(Error::Worker(_))));
    }
}

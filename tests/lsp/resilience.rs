use std::fs;
use std::process::Command;

use serde_json::{Value, json};

use crate::diagnostics::RUST;
use crate::session::{LOOP, NO_CODES, NOTHING, Project, Session, VARINT, codes, eventually};

const REQUEST_CANCELLED: i64 = -32800;

fn exit_code(session: &mut Session) -> Option<i32> {
    eventually(|| session.client.process.try_wait().unwrap()).code()
}

/// Signals the server's own LLVM workers.
fn signal_workers(session: &Session, signal: &str) {
    let threads = fs::read_dir(format!("/proc/{}/task", session.client.process.id())).unwrap();
    let lists = threads.filter_map(|it| fs::read_to_string(it.ok()?.path().join("children")).ok());
    let children: String = lists.collect();
    let is_worker = |pid: &&str| {
        let command = fs::read_to_string(format!("/proc/{pid}/cmdline")).unwrap_or_default();
        command.contains(shiftlint_lowering::worker::WORKER_ARGUMENT)
    };
    let workers: Vec<_> = children.split_whitespace().filter(is_worker).collect();
    let kill = format!("kill -s {signal} {}", workers.join(" "));
    assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    // A signal takes a moment, and a worker that dies with a request in hand is rightly reported.
    for pid in workers {
        let status = || fs::read_to_string(format!("/proc/{pid}/status"));
        let is_dead =
            |status: &str| status.contains("(zombie)") && status.contains("Threads:\t1\n");
        let has_felt_it = |status: String| is_dead(&status) || status.contains("(stopped)");
        eventually(|| status().map_or(true, has_felt_it).then_some(()));
    }
}

#[test]
fn exit_ends_the_process_while_stdin_is_open_and_a_compiler_runs() {
    let project = Project::new();
    let mut session = project.serve_with_watched_rustc(json!({}));
    fs::write(project.aside("hold"), "").unwrap();
    let buffer = session.open("a.rs", RUST);
    session.client.ask("textDocument/codeAction", buffer.action_params(LOOP, &[]));
    eventually(|| (project.rustc_runs() > 0).then_some(()));
    session.client.request("shutdown", Value::Null);
    session.client.notify("exit", Value::Null);
    assert_eq!(exit_code(&mut session), Some(0));
}

#[test]
fn leaving_without_a_shutdown_is_a_failure() {
    let project = Project::new();
    let mut session = project.serve(json!({}));
    session.client.notify("exit", Value::Null);
    assert_eq!(exit_code(&mut session), Some(1));
    let mut session = project.serve(json!({}));
    session.client.process.stdin = None;
    assert_eq!(exit_code(&mut session), Some(1));
}

#[test]
fn slow_work_shows_progress_holds_up_nothing_else_and_can_be_cancelled() {
    let project = Project::new();
    let mut session =
        project.serve_with_watched_rustc(json!({"window": {"workDoneProgress": true}}));
    fs::write(project.aside("hold"), "").unwrap();
    let buffer = session.open("a.rs", RUST);
    let waiting = [(); 8].map(|()| session.client.ask("textDocument/diagnostic", buffer.params()));
    let begun = session.client.wait_for(|it| it["params"]["value"]["kind"] == "begin");
    assert_eq!(begun["params"]["value"]["message"], "checking a.rs");

    let other = session.open("a.cpp", VARINT);
    assert_eq!(codes(&session.diagnostics(&other)), ["varint-size-loop"]);
    session.client.notify("$/cancelRequest", json!({"id": waiting[0]}));
    assert_eq!(session.client.response(waiting[0])["error"]["code"], REQUEST_CANCELLED);

    fs::remove_file(project.aside("hold")).unwrap();
    assert_eq!(
        session.client.response(waiting[1])["result"]["items"][0]["code"],
        "varint-size-loop"
    );
    session.client.wait_for(|it| {
        it["params"]["token"] == begun["params"]["token"] && it["params"]["value"]["kind"] == "end"
    });
}

#[test]
fn a_missing_compiler_gives_one_message_and_other_languages_go_on() {
    let project = Project::new();
    let missing = project.aside("no-such-clang");
    let flags = ["--clang", missing.to_str().unwrap()];
    let mut session = project.serve_with(&flags, json!({"capabilities": {}}));
    let mut buffer = session.open("a.cpp", VARINT);
    assert!(session.next_message().contains("no-such-clang"));
    for (old, new) in [(">>= 7", ">>= 6"), (">>= 6", ">>= 5")] {
        session.replace(&mut buffer, old, new);
        assert_eq!(codes(&session.diagnostics(&buffer)), NO_CODES);
        session.settle(&buffer, LOOP);
    }
    let other = session.open("a.rs", RUST);
    assert_eq!(codes(&session.diagnostics(&other)), ["varint-size-loop"]);
    session.assert_no_message();
}

#[test]
fn a_worker_that_dies_or_hangs_is_replaced() {
    for signal in ["KILL", "STOP"] {
        let project = Project::new();
        let mut session = project.serve(json!({}));
        let mut buffer = session.open("a.cpp", VARINT);
        session.settle(&buffer, LOOP);
        signal_workers(&session, signal);
        session.replace(&mut buffer, "128) { v >>= 7", "16) { v >>= 4");
        session.wait_for_codes(&buffer, &["digit-count-loop"]);
        if signal == "STOP" {
            assert!(session.next_message().contains("LLVM worker"));
        }
        session.assert_no_message();
    }
}

#[test]
fn malformed_requests_are_survived() {
    let project = Project::new();
    let mut session = project.serve(json!({}));
    let mut buffer = session.open("a.cpp", VARINT);
    let id = session.client.ask("codeAction/resolve", json!({"title": "", "data": 7}));
    assert!(session.client.response(id)["error"].is_object());
    assert!(session.hover(&buffer, (99_999, 99_999)).is_null());
    assert_eq!(codes(&session.pull(&buffer)), ["varint-size-loop"]);

    buffer.uri += ".never-opened";
    session.replace(&mut buffer, "int", "long");
    assert_eq!(session.actions(&buffer, LOOP, &[]), NOTHING);
}

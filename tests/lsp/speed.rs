//! What keeps the server fast, counted rather than timed.

use serde_json::json;

use crate::session::{LOOP, PAUSE, Project, Session, VARINT, codes};

#[test]
fn an_edit_outside_the_loop_runs_no_compiler_even_after_a_pause() {
    let project = Project::new();
    let mut session = project.serve_with_watched_clang(json!({}));
    let mut buffer = session.open("a.cpp", VARINT);
    session.settle(&buffer, LOOP);
    let runs = project.clang_runs();
    for (old, new) in [
        ("n;\n}\n", "n;\n}\nint after() { return 1; }\n"),
        ("int size", "// Moves the loop.\nint size"),
        ("return 1", "return 1 + "),
    ] {
        session.replace(&mut buffer, old, new);
        assert_eq!(codes(&session.diagnostics(&buffer)), ["varint-size-loop"]);
    }
    std::thread::sleep(PAUSE);
    assert_eq!(session.actions(&buffer, (LOOP.0 + 1, 2), &[])[0]["isPreferred"], true);
    assert_eq!(project.clang_runs(), runs);

    session.replace(&mut buffer, "128) { v >>= 7", "16) { v >>= 4");
    assert_eq!(codes(&session.diagnostics(&buffer)), ["digit-count-loop"]);
    assert_eq!(project.clang_runs(), runs + 1, "a diagnostic waits for no proof");
}

fn resident_kilobytes(session: &Session) -> u64 {
    let status = std::fs::read_to_string(format!("/proc/{}/status", session.client.process.id()));
    let status = status.unwrap();
    let field = status.lines().find_map(|line| line.strip_prefix("RssAnon:")).unwrap();
    field.trim_end_matches("kB").trim().parse().unwrap()
}

#[test]
fn memory_is_flat_over_ten_thousand_edits() {
    let project = Project::new();
    let mut session = project.serve(json!({}));
    let mut buffer = session.open("a.cpp", &format!("{VARINT}int other = 0;\n"));
    session.settle(&buffer, LOOP);
    let mut warm = 0;
    for edit in 0..10_000 {
        session.replace(&mut buffer, &format!("other = {edit}"), &format!("other = {}", edit + 1));
        // In bursts, so that checks are both finished and superseded.
        if edit % 5 == 4 {
            assert_eq!(session.diagnostics(&buffer).len(), 1);
        }
        if edit == 1_000 {
            warm = resident_kilobytes(&session);
        }
    }
    // Keeping as little as each version's text would add more than this.
    let grown = resident_kilobytes(&session).saturating_sub(warm);
    assert!(grown < 1024, "grew by {grown} kB from {warm} kB");
}

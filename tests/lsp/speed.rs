//! What keeps the server fast, counted rather than timed.

use std::fs;

use serde_json::json;

use crate::diagnostics::RUST;
use crate::session::{LOOP, PAUSE, Project, Session, VARINT, codes, eventually};

#[test]
fn an_edit_outside_the_loop_runs_no_probe_even_after_a_pause() {
    let project = Project::new();
    let mut session = project.serve_with_watched_rustc(json!({}));
    // With each type written out, rustc is asked for nothing but probes.
    let mut buffer = session.open("a.rs", &RUST.replace("n = 1", "n: usize = 1"));
    session.settle(&buffer, LOOP);
    let runs = project.rustc_runs();
    for (old, new) in [
        ("n\n}\n", "n\n}\nfn after() -> u8 { return 1; }\n"),
        ("pub fn", "// Moves the loop.\npub fn"),
        ("return 1", "return 1 + "),
    ] {
        session.replace(&mut buffer, old, new);
        assert_eq!(codes(&session.diagnostics(&buffer)), ["varint-size-loop"]);
    }
    std::thread::sleep(PAUSE);
    assert_eq!(session.actions(&buffer, (LOOP.0 + 1, 4), &[])[0]["isPreferred"], true);
    assert_eq!(project.rustc_runs(), runs);

    let hexadecimal = buffer.text.replace("128", "16").replace(">>= 7", ">>= 4");
    let whole = buffer.text.clone();
    session.replace(&mut buffer, &whole, &hexadecimal);
    assert_eq!(codes(&session.diagnostics(&buffer)), ["digit-count-loop"]);
    assert_eq!(project.rustc_runs(), runs + 1, "a diagnostic waits for no proof");
}

#[test]
fn a_diagnostic_waits_for_no_certificate() {
    let project = Project::new();
    fs::write(project.aside("hold-crates"), "").unwrap();
    let mut session = project.serve_with_watched_rustc(json!({}));
    let mut buffer = session.open("a.rs", RUST);
    eventually(|| project.aside("held").exists().then_some(()));

    let start = std::time::Instant::now();
    assert_eq!(codes(&session.diagnostics(&buffer)), ["varint-size-loop"]);
    let whole = buffer.text.clone();
    session.replace(&mut buffer, &whole, &whole.replace("128", "16").replace(">>= 7", ">>= 4"));
    assert_eq!(codes(&session.diagnostics(&buffer)), ["digit-count-loop"]);
    assert!(start.elapsed().as_secs() < 20, "it has waited for the compiler to time out");

    fs::remove_file(project.aside("hold-crates")).unwrap();
    assert_eq!(session.actions(&buffer, LOOP, &[])[0]["isPreferred"], true);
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

use serde_json::json;

use crate::client::uri;
use crate::session::{LOOP, NO_CODES, Project, Session, VARINT, codes};

const IGNORE: &str = "ignore = [\"varint-size-loop\"]\n";

fn announce(session: &mut Session, path: &std::path::Path) {
    let changes = json!({"changes": [{"uri": uri(path), "type": 2}]});
    session.client.notify("workspace/didChangeWatchedFiles", changes);
}

#[test]
fn a_settings_file_is_read_again_without_a_word_from_the_editor() {
    let project = Project::new();
    let mut session = project.serve(json!({}));
    let buffer = session.open("src/a.cpp", VARINT);
    session.wait_for_codes(&buffer, &["varint-size-loop"]);
    let settings = project.write("shiftlint.toml", IGNORE);
    session.wait_for_codes(&buffer, &[]);
    std::fs::remove_file(settings).unwrap();
    session.wait_for_codes(&buffer, &["varint-size-loop"]);
}

#[test]
fn an_excluded_file_gets_no_diagnostics() {
    let project = Project::new();
    project.write("shiftlint.toml", "exclude = [\"generated\"]\n");
    let mut session = project.serve(json!({}));
    let buffer = session.open("generated/a.cpp", VARINT);
    assert_eq!(codes(&session.diagnostics(&buffer)), NO_CODES);
}

#[test]
fn a_broken_settings_file_is_reported_once_each_time_that_it_breaks() {
    let project = Project::new();
    let mut session = project.serve(json!({}));
    let mut buffer = session.open("a.cpp", VARINT);
    for _ in 0..2 {
        announce(&mut session, &project.write("shiftlint.toml", "selct = []\n"));
        let message = session.next_message();
        assert!(message.contains("shiftlint.toml") && message.contains("selct"), "{message}");
        session.replace(&mut buffer, "int size", "\nint size");
        session.diagnostics(&buffer);
        announce(&mut session, &project.write("shiftlint.toml", ""));
        session.wait_for_codes(&buffer, &["varint-size-loop"]);
        session.assert_no_message();
    }
}

#[test]
fn fixes_follow_the_compile_database_and_the_manifest() {
    let project = Project::new();
    std::fs::remove_file(project.root.join("compile_flags.txt")).unwrap();
    let database = |standard: &str| {
        let arguments = json!(["c++", format!("-std={standard}"), "-c", "a.cpp"]);
        json!([{"directory": project.root, "file": "a.cpp", "arguments": arguments}]).to_string()
    };
    let manifest = |version: &str| {
        format!("[package]\nname = \"a\"\nedition = \"2018\"\nrust-version = \"{version}\"\n")
    };
    let watching = json!({"workspace": {"didChangeWatchedFiles": {"dynamicRegistration": true}}});
    let mut session = project.serve(watching);
    let watchers = session.client.wait_for(|it| it["method"] == "client/registerCapability");
    let cases = [
        ("a.cpp", VARINT, "compile_commands.json", [database("c++20"), database("c++11")]),
        ("src/lib.rs", crate::diagnostics::RUST, "Cargo.toml", ["1.80", "1.40"].map(manifest)),
    ];
    for (name, text, build_file, builds) in cases {
        assert!(watchers.to_string().contains(&format!("**/{build_file}")));
        let buffer = session.open(name, text);
        let fixes = builds.map(|build| {
            announce(&mut session, &project.write(build_file, &build));
            let fixed = buffer.after(&session.actions(&buffer, LOOP, &[])[0]);
            assert_eq!(fixed, project.fixed_by_command(name, text, &[]));
            fixed
        });
        assert_ne!(fixes[0], fixes[1]);
    }
}

#[test]
fn the_editors_settings_override_the_projects() {
    let project = Project::new();
    project.write("shiftlint.toml", "select = [\"size-ladder\"]\n");
    let params = json!({"capabilities": {}, "initializationOptions": {"select": ["all"]}});
    let mut session = project.serve_with(&[], params);
    let buffer = session.open("a.cpp", VARINT);
    assert_eq!(codes(&session.diagnostics(&buffer)), ["varint-size-loop"]);

    let mut configure = |settings| {
        let params = json!({"settings": {"shiftlint": settings}});
        session.client.notify("workspace/didChangeConfiguration", params);
        codes(&session.pull(&buffer)).len()
    };
    assert_eq!(configure(json!({"select": []})), 0);
    assert_eq!(configure(json!({"select": ["all"], "targets": ["aarch64-linux-gnu"]})), 1);
    assert_eq!(configure(json!({"select": ["all"], "targets": ["thumbv6m-none-eabi"]})), 0);
    assert_eq!(configure(json!({"targets": ["no-such-target"]})), 0);
    assert_eq!(configure(json!({"ignore": ["no-such-rule"]})), 0);
    assert_eq!(configure(json!({"select": ["varint-size-loop"]})), 1);
    assert!(session.next_message().contains("no-such-target"));
    assert!(session.next_message().contains("no-such-rule"));
}

#[test]
fn each_workspace_folder_has_its_own_settings() {
    let project = Project::new();
    project.write("quiet/shiftlint.toml", IGNORE);
    let folder = |name| json!({"name": name, "uri": uri(&project.root.join(name))});
    let folders = [folder("plain"), folder("quiet")];
    let mut session =
        project.serve_with(&[], json!({"capabilities": {}, "workspaceFolders": folders}));
    let [plain, quiet] = ["plain/a.cpp", "quiet/a.cpp"].map(|name| session.open(name, VARINT));
    assert_eq!(codes(&session.diagnostics(&plain)), ["varint-size-loop"]);
    assert_eq!(codes(&session.diagnostics(&quiet)), NO_CODES);

    let event = json!({"event": {"added": [folder("late")], "removed": [folder("quiet")]}});
    session.client.notify("workspace/didChangeWorkspaceFolders", event);
    for buffer in [session.open("late/a.cpp", VARINT), plain] {
        assert_eq!(codes(&session.diagnostics(&buffer)), ["varint-size-loop"]);
    }
}

#[test]
fn saving_a_header_checks_its_includers_again() {
    let project = Project::new();
    let mut session = project.serve(json!({}));
    let mut header = session.open("word.h", "typedef unsigned long long word;\n");
    let text = VARINT.replace("<cstdint>", "\"word.h\"").replace("std::uint64_t", "word");
    let buffer = session.open("a.cpp", &text);
    session.wait_for_codes(&buffer, &["varint-size-loop"]);

    session.replace(&mut header, "unsigned long long", "volatile unsigned");
    project.write("word.h", &header.text);
    session.client.notify("textDocument/didSave", header.params());
    session.wait_for_codes(&buffer, &[]);
}

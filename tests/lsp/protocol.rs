//! What LSP 3.17 asks of a server, and input that breaks its rules.

use serde_json::{Value, json};

use crate::session::{LOOP, NO_CODES, Project, VARINT, codes};

const PARSE_ERROR: i64 = -32700;
const INVALID_REQUEST: i64 = -32600;
const METHOD_NOT_FOUND: i64 = -32601;
const CONTENT_MODIFIED: i64 = -32801;

#[test]
fn the_editors_settings_are_fetched_at_the_start() {
    let project = Project::new();
    let ignore = json!({"ignore": ["varint-size-loop"]});
    for (options, section) in [(&Value::Null, &ignore), (&ignore, &json!({}))] {
        let capabilities = json!({"workspace": {"configuration": true}});
        let params = json!({"capabilities": capabilities, "initializationOptions": options});
        let mut session = project.serve_with(&[], params);
        session.client.answers["workspace/configuration"] = json!([section]);
        let buffer = session.open("a.cpp", VARINT);
        let asked = session.client.wait_for(|it| it["method"] == "workspace/configuration");
        assert_eq!(asked["params"]["items"], json!([{"section": "shiftlint"}]));
        assert_eq!(codes(&session.pull(&buffer)), NO_CODES);
    }
}

#[test]
fn unknown_enum_values_and_the_clients_process_id_are_accepted() {
    let project = Project::new();
    let capabilities = json!({
        "textDocument": {"hover": {"contentFormat": ["asciidoc", "markdown"]}},
        "workspace": {"workspaceEdit": {"resourceOperations": ["copy"], "failureHandling": "retry"}},
    });
    let id = std::process::id().to_string();
    for flags in [&["--clientProcessId", &id][..], &["--stdio", &format!("--clientProcessId={id}")]]
    {
        let mut session =
            project.serve_with(flags, json!({"capabilities": capabilities, "trace": "compact"}));
        let buffer = session.open("a.cpp", VARINT);
        assert_eq!(session.hover(&buffer, LOOP)["kind"], "markdown");
    }
}

#[test]
fn an_unknown_dollar_request_is_answered_and_a_notification_is_not() {
    let project = Project::new();
    let mut session = project.serve(json!({}));
    session.client.notify("$/unknown", json!({}));
    let id = session.client.ask("$/unknown", json!({}));
    assert_eq!(session.client.response(id)["error"]["code"], METHOD_NOT_FOUND);
    assert!(session.client.unclaimed.is_empty());
}

#[test]
fn an_editor_without_action_literals_gets_commands() {
    let project = Project::new();
    let capabilities = json!({"workspace": {"applyEdit": true}});
    let mut session = project.serve_exactly(&[], json!({"capabilities": capabilities}));
    session.client.answers["workspace/applyEdit"] = json!({"applied": true});
    let mut buffer = session.open("a.cpp", VARINT);
    let actions = session.actions(&buffer, LOOP, &[]);
    let [fix, .., allow, _] = &actions[..] else { panic!("{actions:?}") };
    assert_eq!(session.offer["codeActionProvider"], true);
    assert_eq!(session.offer["executeCommandProvider"]["commands"], json!([fix["command"]]));

    session.client.request("workspace/executeCommand", fix.clone());
    let applied = session.client.wait_for(|it| it["method"] == "workspace/applyEdit");
    assert_eq!(buffer.after(&applied["params"]), project.fixed_by_command("a.cpp", VARINT, &[]));

    session.replace(&mut buffer, "int size", "\nint size");
    let stale = session.client.ask("workspace/executeCommand", allow.clone());
    assert_eq!(session.client.response(stale)["error"]["code"], CONTENT_MODIFIED);
}

#[test]
fn an_editor_that_keeps_no_data_gets_its_edits_at_once() {
    let project = Project::new();
    let actions = json!({"resolveSupport": {"properties": ["edit"]}});
    let mut session = project.serve(json!({"textDocument": {"codeAction": actions}}));
    let buffer = session.open("a.cpp", VARINT);
    let fix = &session.actions(&buffer, LOOP, &[])[0];
    assert!(fix["data"].is_null() && !buffer.after(fix).contains("while"), "{fix}");
}

#[test]
fn a_lone_surrogate_moves_no_position() {
    let project = Project::new();
    for encoding in ["utf-8", "utf-16"] {
        let mut session = project.serve(json!({"general": {"positionEncodings": [encoding]}}));
        let mut buffer = session.open("a.cpp", VARINT);
        (buffer.text, buffer.version) = (VARINT.replace("while", "/* \u{fffd} */ while"), 2);
        let params = json!({
            "textDocument": {"uri": buffer.uri, "version": 2},
            "contentChanges": [{"text": buffer.text}],
        });
        let change =
            json!({"jsonrpc": "2.0", "method": "textDocument/didChange", "params": params});
        let body = change.to_string().replace('\u{fffd}', r"\ud83d");
        session.client.send_text(body.len(), &body);
        assert_eq!(session.diagnostics(&buffer)[0]["range"]["start"], buffer.position_of("while"));
    }
}

#[test]
fn a_faulty_message_costs_only_itself() {
    let project = Project::new();
    let mut session = project.serve(json!({}));
    let buffer = session.open("a.cpp", VARINT);
    for (length, body, code) in [
        ("1", "{", PARSE_ERROR),
        ("0", "", PARSE_ERROR),
        ("2", "{\"a\": 1}", PARSE_ERROR),
        ("2", "[]", INVALID_REQUEST),
        ("100000000", "{}", INVALID_REQUEST),
        ("99999999999", "{}", PARSE_ERROR),
        ("99999999999999999999999", "{}", PARSE_ERROR),
        ("-1", "{}", PARSE_ERROR),
    ] {
        session.client.send_text(length, body);
        assert_eq!(codes(&session.pull(&buffer)), ["varint-size-loop"]);
        let answer = session.client.wait_for(|it| it["error"].is_object());
        assert_eq!([&answer["id"], &answer["error"]["code"]], [&Value::Null, &json!(code)]);
    }
}

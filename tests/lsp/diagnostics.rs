use serde_json::json;

use crate::client::uri;
use crate::session::{LOOP, NO_CODES, NOTHING, PAUSE, Project, VARINT, codes, position};

pub const RUST: &str = "\
pub fn size(mut v: u64) -> usize {
    let mut n = 1;
    while v >= 128 {
        v >>= 7;
        n += 1;
    }
    n
}
";

#[test]
fn unsaved_text_is_checked_and_every_version_is_answered() {
    let project = Project::new();
    let mut session = project.serve(json!({}));
    let mut buffer = session.open("a.cpp", "\n");
    assert_eq!(codes(&session.diagnostics(&buffer)), NO_CODES);

    session.replace(&mut buffer, "\n", VARINT);
    let found = session.diagnostics(&buffer);
    assert_eq!(codes(&found), ["varint-size-loop"]);
    assert_eq!(found[0]["range"]["start"], position(LOOP));

    session.replace(&mut buffer, "n;\n}\n", "n;\n}\n// More.\n");
    assert_eq!(session.diagnostics(&buffer), found);

    session.client.notify("textDocument/didClose", buffer.params());
    session.client.wait_for(|it| it["params"] == json!({"uri": buffer.uri, "diagnostics": []}));
    assert_eq!(std::fs::read_to_string(project.root.join("a.cpp")).unwrap(), "\n");
}

#[test]
fn a_burst_of_edits_ends_with_the_right_range_and_edit() {
    let project = Project::new();
    let mut session = project.serve(json!({}));
    let mut buffer = session.open("a.cpp", VARINT);
    for round in 0..100 {
        session.replace(&mut buffer, "int size", &format!("// {round}\nint size"));
        let (old, new) = if round % 2 == 0 { (">>= 7", ">>= 6") } else { (">>= 6", ">>= 7") };
        session.replace(&mut buffer, old, new);
    }
    assert_eq!(session.diagnostics(&buffer)[0]["range"]["start"], buffer.position_of("while"));
    let fix = &session.actions(&buffer, (LOOP.0 + 100, 2), &[])[0];
    assert_eq!(buffer.after(fix), project.fixed_by_command("a.cpp", &buffer.text, &[]));
    let versions: Vec<_> =
        session.other_pushes(&buffer).iter().map(|it| it["version"].as_i64()).collect();
    assert!(versions.is_sorted() && versions.len() < 200, "{versions:?}");
}

#[test]
fn crlf_and_an_emoji_give_the_right_range_and_edit_in_both_encodings() {
    let project = Project::new();
    let text = VARINT.replace("  while", "  /* 😀 */ while").replace('\n', "\r\n");
    for (encoding, column) in [("utf-16", 13), ("utf-8", 16)] {
        let mut session = project.serve(json!({"general": {"positionEncodings": [encoding]}}));
        assert_eq!(session.offer["positionEncoding"], encoding);
        let mut buffer = session.open("a.cpp", &text);
        session.replace(&mut buffer, " */ while", " é */ while");
        assert_eq!(session.diagnostics(&buffer)[0]["range"]["start"], position((LOOP.0, column)));
        let fixed = buffer.after(&session.actions(&buffer, LOOP, &[])[0]);
        assert_eq!(fixed, project.fixed_by_command("a.cpp", &buffer.text, &[]));
    }
}

#[test]
fn a_uri_may_hold_raw_brackets_and_be_spelt_in_two_ways() {
    let project = Project::new();
    let mut session = project.serve(json!({}));
    let escaped = uri(&project.write("a.cpp", VARINT));
    let mut buffer = session.open_uri(&escaped.replace("%5Bid%5D", "[id]"), "cpp", VARINT);
    assert_eq!(codes(&session.client.diagnostics(&escaped, 1)), ["varint-size-loop"]);
    buffer.uri = escaped.replace("%C3%A9", "%c3%a9");
    let fix = session.actions(&buffer, LOOP, &[]).remove(0);
    buffer.uri = escaped;
    assert_eq!(buffer.after(&fix), project.fixed_by_command("a.cpp", VARINT, &[]));
}

#[test]
fn a_buffer_without_a_file_is_checked_by_its_language() {
    let project = Project::new();
    let mut session = project.serve(json!({}));
    for (name, language, text) in [("untitled:1", "cpp", VARINT), ("untitled:2", "rust", RUST)] {
        let buffer = session.open_uri(name, language, text);
        assert_eq!(codes(&session.diagnostics(&buffer)), ["varint-size-loop"]);
        session.settle(&buffer, LOOP);
    }
    let notes = session.open_uri("untitled:3", "markdown", VARINT);
    assert_eq!(codes(&session.pull(&notes)), NO_CODES);
    session.assert_no_message();
}

#[test]
fn an_editor_that_pulls_is_not_also_pushed_to() {
    let project = Project::new();
    let mut session = project.serve(json!({"textDocument": {"diagnostic": {}}}));
    assert!(session.offer["diagnosticProvider"].is_object());
    let mut buffer = session.open("a.cpp", VARINT);
    let pushed = session.diagnostics(&buffer);
    assert_eq!(session.pull(&buffer), pushed);
    session.client.wait_for(|it| it["params"]["diagnostics"] == json!([]));

    session.replace(&mut buffer, "int size", "\nint size");
    assert_eq!(session.pull(&buffer)[0]["range"]["start"], buffer.position_of("while"));
    session.settle(&buffer, (LOOP.0 + 1, 2));
    assert_eq!(session.other_pushes(&buffer), NOTHING);
}

/// Only the translation unit knows the type of `v`.
const NEEDS_CONTEXT: &str = "\
#include <type_traits>

int size(std::make_unsigned_t<long long> v) {
  int n = 1;
  while (v >= 128) { v >>= 7; ++n; }
  return n;
}
";

#[test]
fn what_a_probe_leaves_open_is_settled_in_the_background_and_then_holds_still() {
    let project = Project::new();
    let mut session = project.serve(json!({}));
    let mut buffer = session.open("a.cpp", NEEDS_CONTEXT);
    session.wait_for_codes(&buffer, &["varint-size-loop"]);
    session.replace(&mut buffer, "int size", "int other;\nint size");
    assert_eq!(session.diagnostics(&buffer)[0]["range"]["start"], buffer.position_of("while"));

    session.replace(&mut buffer, "std::make_unsigned_t<long long>", "std::true_type::value_type");
    session.wait_for_codes(&buffer, &[]);
}

#[test]
fn a_pull_gets_the_answer_from_context_with_or_without_a_refresh() {
    for refreshes in [true, false] {
        let project = Project::new();
        let mut session = project.serve(json!({
            "textDocument": {"diagnostic": {}},
            "workspace": {"diagnostics": {"refreshSupport": refreshes}},
        }));
        let buffer = session.open("a.cpp", NEEDS_CONTEXT);
        let mut pulled = session.pull(&buffer);
        if refreshes && pulled.is_empty() {
            session.client.wait_for(|it| it["method"] == "workspace/diagnostic/refresh");
            pulled = session.pull(&buffer);
        }
        assert_eq!(codes(&pulled), ["varint-size-loop"]);
    }
}

#[test]
fn half_typed_code_causes_no_flicker_and_no_message() {
    let cpp = ("a.cpp", VARINT, "int size", "int f(char c) { if (c == 'x') { g(\"y\"); } }");
    let statement = ("b.cpp", VARINT, "  int n", "int k = g(v);");
    let rust = ("a.rs", RUST, "pub fn size", "fn f(c: &[u8]) { if c[0] == 1 { g(); } }");
    let swallowed =
        VARINT.replace("int size(std::uint64_t", "template <int BITS, class T> int size(T");
    let swallowed =
        swallowed.replace("while (v >= 128) { v >>= 7; ++n; }", "while (v >>= BITS) ++n;");
    let template = ("c.cpp", &*swallowed, "template", "int f(char c) { if (c) g(); /* h */ }");
    let project = Project::new();
    let mut session = project.serve(json!({}));
    for (name, text, anchor, typed) in [cpp, statement, template, rust] {
        let anchor = format!("\n{anchor}");
        let mut buffer = session.open(name, &text.replace(&anchor[1..], &anchor));
        let found = session.diagnostics(&buffer);
        assert_eq!(found.len(), 1);
        for (index, key) in typed.char_indices() {
            session.replace(&mut buffer, &anchor, &format!("{key}{anchor}"));
            assert_eq!(codes(&session.diagnostics(&buffer)), codes(&found), "{}", buffer.text);
            if index == typed.len() / 2 {
                std::thread::sleep(PAUSE);
            }
        }
        assert_eq!(session.other_pushes(&buffer), NOTHING);
    }
    session.assert_no_message();
}

#[test]
fn a_loop_in_an_open_comment_keeps_its_finding_without_a_fix_until_the_comment_closes() {
    let project = Project::new();
    let mut session = project.serve(json!({}));
    let mut buffer = session.open("a.cpp", VARINT);
    session.settle(&buffer, LOOP);
    session.replace(&mut buffer, "int size", "/* int size");
    assert_eq!(codes(&session.diagnostics(&buffer)), ["varint-size-loop"]);
    let [allow] = session.actions(&buffer, LOOP, &[]).try_into().unwrap();
    assert_eq!(allow["title"], "Allow varint-size-loop here");
    session.replace(&mut buffer, "n;\n}\n", "n;\n} */\n");
    assert_eq!(codes(&session.diagnostics(&buffer)), NO_CODES);
}

#[test]
fn hover_explains_a_finding_and_a_loop_that_is_none() {
    let project = Project::new();
    let mut session =
        project.serve(json!({"textDocument": {"hover": {"contentFormat": ["markdown"]}}}));
    let mut buffer = session.open("a.cpp", VARINT);
    let hover = session.hover(&buffer, LOOP);
    assert_eq!(hover["kind"], "markdown");
    for fact in
        ["ceil(bits / 7)", "**Convention:** prechecked", "**Proof:**", "**Cost:** favourable"]
    {
        assert!(hover["value"].as_str().unwrap().contains(fact), "{fact} in {hover}");
    }
    assert!(session.hover(&buffer, (0, 3)).is_null());

    session.replace(&mut buffer, "std::uint64_t", "Undeclared");
    session.client.notify("textDocument/didSave", buffer.params());
    session.wait_for_codes(&buffer, &[]);
    let hover = session.hover(&buffer, LOOP);
    assert!(hover["value"].as_str().unwrap().contains("unconfirmed"), "{hover}");
}

use serde_json::{Value, json};

use crate::diagnostics::RUST;
use crate::session::{LOOP, NO_CODES, NOTHING, Project, VARINT, codes};

const CONTENT_MODIFIED: i64 = -32801;

/// Never ends for a negative `v`, so its fix is unsafe.
const SIGNED: &str = "\
int nibbles(long long v) {
  int n = 0;
  while (v) { v >>= 4; ++n; }
  return n;
}
";

fn resolving() -> Value {
    json!({
        "textDocument": {"codeAction": {"dataSupport": true, "resolveSupport": {"properties": ["edit"]}}},
        "workspace": {"workspaceEdit": {"documentChanges": true}},
    })
}

#[test]
fn the_safe_fix_is_preferred_and_is_what_the_command_writes() {
    let project = Project::new();
    project.write("c/compile_flags.txt", "-std=c11\n");
    let c = VARINT.replace("cstdint", "stdint.h").replace("std::", "");
    let mut session = project.serve(json!({}));
    for (name, text) in [("a.cpp", VARINT), ("c/a.c", &c), ("a.rs", RUST)] {
        let buffer = session.open(name, text);
        let fix = &session.actions(&buffer, LOOP, &[])[0];
        assert_eq!((&fix["kind"], &fix["isPreferred"]), (&json!("quickfix"), &json!(true)));
        assert_eq!(fix["diagnostics"], json!(session.diagnostics(&buffer)));
        assert_eq!(buffer.after(fix), project.fixed_by_command(name, text, &[]));
        assert!(!buffer.after(fix).contains("while"));
        assert_eq!(session.actions(&buffer, (0, 0), &["quickfix"]), NOTHING);
    }
}

#[test]
fn an_unsafe_fix_names_its_assumption_and_is_left_out_of_fix_all() {
    let project = Project::new();
    let mut session = project.serve(json!({}));
    let buffer = session.open("a.cpp", SIGNED);
    let fix = &session.actions(&buffer, (2, 2), &[])[0];
    let title = fix["title"].as_str().unwrap();
    assert!(title.contains("unsafe: ") && title.contains("`v"), "{title}");
    assert_eq!(fix["isPreferred"], false);
    assert_eq!(buffer.after(fix), project.fixed_by_command("a.cpp", SIGNED, &["--unsafe-fixes"]));
    assert_eq!(session.actions(&buffer, (0, 0), &["source.fixAll"]), NOTHING);
}

#[test]
fn fix_all_applies_every_safe_fix_inline_or_on_resolve() {
    let project = Project::new();
    let second = VARINT.replace("size(", "groups(").replace("#include <cstdint>", "");
    let text = [VARINT, SIGNED, &second].concat();
    let expected = project.fixed_by_command("a.cpp", &text, &[]);
    assert_eq!(expected.matches("while").count(), 1);
    for capabilities in [json!({}), resolving()] {
        let mut session = project.serve(capabilities);
        let buffer = session.open("a.cpp", &text);
        let [action] = session.actions(&buffer, (0, 0), &["source.fixAll"]).try_into().unwrap();
        assert_eq!(action["kind"], "source.fixAll.shiftlint");
        assert_eq!(buffer.after(&session.client.request("codeAction/resolve", action)), expected);
    }
}

#[test]
fn an_action_resolves_only_for_the_text_that_it_was_offered_for() {
    let project = Project::new();
    let mut session = project.serve(resolving());
    let mut buffer = session.open("a.cpp", VARINT);
    let action = session.actions(&buffer, LOOP, &[]).remove(0);
    assert!(action["edit"].is_null());
    let resolved = session.client.request("codeAction/resolve", action.clone());
    assert_eq!(buffer.after(&resolved), project.fixed_by_command("a.cpp", VARINT, &[]));

    session.replace(&mut buffer, "n;\n}\n", "n;\n}\n\n");
    let after_edit = session.client.ask("codeAction/resolve", action.clone());
    session.client.notify("textDocument/didClose", buffer.params());
    session.open("a.cpp", VARINT);
    let after_reopening = session.client.ask("codeAction/resolve", action);
    for id in [after_edit, after_reopening] {
        assert_eq!(session.client.response(id)["error"]["code"], CONTENT_MODIFIED);
    }
}

#[test]
fn a_request_that_an_edit_overtakes_gets_no_edit() {
    let project = Project::new();
    let mut session = project.serve_with_watched_rustc(json!({}));
    std::fs::write(project.aside("hold"), "").unwrap();
    let mut buffer = session.open("a.rs", RUST);
    let id = session.client.ask("textDocument/codeAction", buffer.action_params(LOOP, &[]));
    session.replace(&mut buffer, "pub fn", "\npub fn");
    assert_eq!(session.client.response(id)["result"], json!([]));
    std::fs::remove_file(project.aside("hold")).unwrap();
    assert_eq!(session.diagnostics(&buffer)[0]["range"]["start"], buffer.position_of("while"));
    assert_eq!(session.other_pushes(&buffer), NOTHING);
}

#[test]
fn a_fix_that_the_command_refuses_is_withdrawn() {
    let project = Project::new();
    // Only a compiler that reads the whole unit sees that the fix cannot be spelt here.
    project.write("compile_flags.txt", "-std=c++20\n-nostdinc++\n");
    let text = VARINT.replace("#include <cstdint>", "").replace("std::uint64_t", "unsigned");
    let text = format!(
        "_Pragma(\"GCC poison countl_zero bit_width __builtin_clz __builtin_clzll\"){text}"
    );
    assert_eq!(project.fixed_by_command("a.cpp", &text, &[]), text);
    let mut session = project.serve(json!({}));
    let buffer = session.open("a.cpp", &text);
    let [allow] = session.actions(&buffer, LOOP, &[]).try_into().unwrap();
    assert_eq!(allow["title"], "Allow varint-size-loop here");
    assert!(session.hover(&buffer, LOOP)["value"].as_str().unwrap().contains("No fix: "));
}

#[test]
fn an_edit_outside_the_function_has_its_fix_certified_again() {
    let project = Project::new();
    let mut session = project.serve(json!({}));
    let mut buffer = session.open("a.cpp", VARINT);
    assert_eq!(session.actions(&buffer, LOOP, &[])[0]["isPreferred"], true);
    session.replace(&mut buffer, "n;\n}\n", "n;\n}\n#pragma clang __debug crash\n");
    let [allow] = session.actions(&buffer, LOOP, &[]).try_into().unwrap();
    assert_eq!(allow["title"], "Allow varint-size-loop here");
    assert!(session.hover(&buffer, LOOP)["value"].as_str().unwrap().contains("crashed"));
}

#[test]
fn the_suppression_action_silences_the_finding_until_it_is_unused() {
    let project = Project::new();
    let mut session = project.serve(json!({}));
    let original = VARINT.replace('\n', "\r\n");
    let mut buffer = session.open("a.cpp", &original);
    let allowed = buffer.after(&session.actions(&buffer, LOOP, &["quickfix"])[1]);
    let comment = "  // shiftlint: allow(varint-size-loop)\r\n  while";
    assert_eq!(allowed, original.replace("  while", comment));

    session.replace(&mut buffer, &original, &allowed);
    assert_eq!(codes(&session.diagnostics(&buffer)), NO_CODES);
    session.replace(&mut buffer, "while (v >= 128) { v >>= 7; ++n; }", "n += v;");
    assert_eq!(codes(&session.diagnostics(&buffer)), ["unused-suppression"]);
}

#[test]
fn the_other_spellings_are_further_actions() {
    let project = Project::new();
    let mut session = project.serve(json!({}));
    let buffer = session.open("a.cpp", VARINT);
    let actions = session.actions(&buffer, LOOP, &["quickfix"]);
    for spelling in ["plain", "small-values"] {
        let is_it = |it: &&Value| it["title"].as_str().unwrap().ends_with(&format!("`{spelling}`"));
        let action = actions.iter().find(is_it).unwrap();
        assert_eq!(action["isPreferred"], false);
        project.write("shiftlint.toml", &format!("spelling = '{spelling}'"));
        assert_eq!(buffer.after(action), project.fixed_by_command("a.cpp", VARINT, &[]));
    }
}

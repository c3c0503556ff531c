//! Sources, settings and compile databases, as editors really save them.

use bstr::ByteSlice;
use serde_json::json;

use crate::sandbox::{HEX_RUST, SIGNED, Sandbox, VARINT};

/// The places of the findings and the fixed sources, with every file saved by `save`.
fn results(folder: &str, save: fn(String) -> Vec<u8>) -> (Vec<String>, Vec<Vec<u8>>) {
    let sandbox = Sandbox::with(&[]);
    let write = |name: &str, text: String| sandbox.write(&format!("{folder}/{name}"), save(text));
    let command = json!({
        "directory": sandbox.path(folder),
        "file": "a.cc",
        "arguments": ["c++", "-std=c++20", "-c", "a.cc"],
    });
    let allowed =
        SIGNED.replace("  while", "  // shiftlint: allow(digit-count-loop) note\n  while");
    write("compile_commands.json", format!("{:#}\n", json!([command])));
    write("shiftlint.toml", "# note\nexclude = [\n  'out.c',\n]\n".into());
    write("out.c", VARINT.into());
    write("a.cc", format!("// note\n{}{allowed}", VARINT.replace("n++;", "n++; // note")));
    write("b.rs", HEX_RUST.into());

    let findings = sandbox.findings("").iter().map(|place| place.replace(folder, "")).collect();
    sandbox.lint("").exits(1).prints("a.cc:4:3");
    sandbox.lint("--fix").exits(0);
    let read = |name| std::fs::read(sandbox.path(folder).join(name)).unwrap();
    (findings, ["a.cc", "b.rs"].map(read).into())
}

#[test]
fn line_ends_marks_and_encodings_change_nothing() {
    let (findings, fixed) = results("plain", String::into_bytes);
    assert_eq!(findings, ["/a.cc:4", "/b.rs:3"]);
    assert!(fixed[0].contains_str("std::countl_zero"));

    let ways: [fn(String) -> Vec<u8>; 4] = [
        |text| text.replace('\n', "\r\n").into(),
        |text| format!("\u{feff}{text}").into(),
        |text| text.replace("note", "größe 大小 🦀").into(),
        |text| text.as_bytes().replace("note", b"gr\xf6\xdfe"),
    ];
    for save in ways {
        let expected = fixed.iter().map(|text| save(text.to_str().unwrap().into())).collect();
        assert_eq!(results("größe 大", save), (findings.clone(), expected));
    }
}

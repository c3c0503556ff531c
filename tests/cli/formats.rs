//! The reports for programs.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use shiftlint_syntax::Edit;

use crate::sandbox::{SIGNED, Sandbox, VARINT};

fn edit(start: &Value, length: u64, content: &Value) -> Edit {
    let start = start.as_u64().unwrap() as usize;
    let binary = || BASE64_STANDARD.decode(content["binary"].as_str().unwrap()).unwrap();
    let text = content["text"].as_str().map_or_else(binary, Vec::from);
    Edit::new(start..start + length as usize, text)
}

#[test]
fn the_edits_in_json_and_sarif_give_what_fix_writes() {
    let sandbox = Sandbox::with(&[]);
    let latin1 = bstr::ByteSlice::replace(VARINT.as_bytes(), "n++;", b"n++; // caf\xe9");
    sandbox.write("a.c", &latin1);
    let fixed = sandbox.lint_input("--fix --stdin-filename a.c", &latin1).exits(0).bytes;

    let report = sandbox.json("");
    let from_json = report["findings"][0]["fix"]["edits"].as_array().unwrap().iter().map(|it| {
        edit(&it["start"], it["end"].as_u64().unwrap() - it["start"].as_u64().unwrap(), it)
    });
    assert_eq!(shiftlint_syntax::apply(&latin1, &from_json.collect::<Vec<_>>()), fixed);

    let log = sandbox.lint("--format sarif").exits(1).json();
    let change = &log["runs"][0]["results"][0]["fixes"][0]["artifactChanges"][0];
    let from_sarif = change["replacements"].as_array().unwrap().iter().map(|it| {
        let region = &it["deletedRegion"];
        edit(&region["byteOffset"], region["byteLength"].as_u64().unwrap(), &it["insertedContent"])
    });
    assert_eq!(shiftlint_syntax::apply(&latin1, &from_sarif.collect::<Vec<_>>()), fixed);
}

#[test]
fn each_format_names_the_rule_and_the_place() {
    let sandbox = Sandbox::with(&[("src/a b.c", VARINT)]);
    let report = |format: &str| sandbox.lint(&format!("--format {format}")).exits(1);
    report("concise").prints("src/a b.c:3:3: varint-size-loop: ");
    report("github")
        .prints("::error title=shiftlint (varint-size-loop),file=src/a b.c,line=3,endLine=6::");

    let finding = &report("json").json()["findings"][0];
    assert_eq!(finding["rule"], "varint-size-loop");
    assert_eq!([&finding["line"], &finding["column"], &finding["end_line"]], [3, 3, 6]);
    assert_eq!(finding["fix"]["applicability"], "safe");

    let issue = &report("gitlab").json()[0];
    assert_eq!(issue["check_name"], "varint-size-loop");
    assert_eq!(issue["location"], json!({"path": "src/a b.c", "lines": {"begin": 3, "end": 6}}));

    let log = report("sarif").json();
    let result = &log["runs"][0]["results"][0];
    let place = &result["locations"][0]["physicalLocation"];
    assert_eq!([&log["version"], &result["ruleId"]], ["2.1.0", "varint-size-loop"]);
    assert_eq!(place["artifactLocation"]["uri"], "src/a%20b.c");
    assert_eq!(place["region"]["startLine"], 3);
}

#[test]
fn fingerprints_are_distinct_and_survive_moved_code() {
    let twins = format!("#ifdef A\n{VARINT}#else\n{VARINT}#endif\n");
    let sandbox = Sandbox::with(&[("a.c", &twins)]);
    let fingerprints = || {
        let issues = sandbox.lint("--format gitlab").json();
        [0, 1].map(|index| issues[index]["fingerprint"].as_str().unwrap().to_owned())
    };
    let before = fingerprints();
    assert_ne!(before[0], before[1]);
    sandbox.write("a.c", format!("int a;\n\n{twins}").replace("  ", "\t").replace('\n', "\r\n"));
    assert_eq!(fingerprints(), before);
}

#[test]
fn the_order_is_by_path_then_position() {
    let both = format!("{SIGNED}{VARINT}");
    let sandbox = Sandbox::with(&[("z.c", VARINT), ("m/a.c", &both), ("a.c", VARINT)]);
    assert_eq!(sandbox.findings("z.c m a.c"), ["a.c:3", "m/a.c:3", "m/a.c:8", "z.c:3"]);
    assert_eq!(sandbox.lint("z.c m a.c").stdout, sandbox.lint("--no-cache").stdout);
}

#[test]
fn names_and_source_text_stay_text() {
    let name = "a\n::warning,100%\x1b[2J.c";
    let source = VARINT.replace("n++;", "n++; /* \x1b[2J \x07 \u{202e} */");
    let sandbox = Sandbox::with(&[(name, &source)]);
    for format in ["human", "concise", "json", "sarif", "github", "gitlab"] {
        let text = sandbox.lint(&format!("--format {format}")).exits(1).stdout;
        assert!(!text.contains(['\x1b', '\x07']) && !text.contains("\n::warning"), "{text}");
    }
    sandbox.lint("").prints("\\u{1b}[2J \\u{7} \\u{202e}");
    sandbox.lint("--format github").prints("file=a%0A%3A%3Awarning%2C100%25");
    assert_eq!(sandbox.json("")["findings"][0]["path"], name);
}

#[test]
fn sarif_has_githubs_fingerprint_and_readable_help() {
    let sandbox = Sandbox::with(&[]);
    let run_on = |text: &str| {
        sandbox.write("a.c", text);
        sandbox.lint("--format sarif").json()["runs"][0].take()
    };
    let hashes = |run: &Value| {
        let hash =
            |at: usize| &run["results"][at]["partialFingerprints"]["primaryLocationLineHash"];
        [0, 1].map(|at| hash(at).as_str().unwrap().to_owned())
    };
    let run = run_on(&format!("{VARINT}{SIGNED}"));
    assert_ne!(hashes(&run)[0], hashes(&run)[1]);
    assert_eq!(hashes(&run), hashes(&run_on(&format!("int a;\n{VARINT}{SIGNED}"))));
    for (index, rule) in shiftlint_lint::Rule::ALL.iter().enumerate() {
        assert_eq!(run["tool"]["driver"]["rules"][index]["help"]["markdown"], rule.documentation);
    }
}

#[test]
fn a_name_that_ends_in_a_parenthesis_is_whole() {
    let pasted = format!("#define FN(x) x##_32\n{}", VARINT.replace("size", "FN(Size)"));
    let functor = format!("struct S {{ {} }};", VARINT.replace("size", "operator()"));
    let findings = &Sandbox::with(&[("a.c", &pasted), ("b.cc", &functor)]).json("")["findings"];
    assert_eq!([0, 1].map(|at| &findings[at]["function"]), ["FN(Size)", "operator()"]);
}

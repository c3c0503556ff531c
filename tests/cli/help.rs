//! What shiftlint says of itself.

use std::fs;
use std::path::Path;

use shiftlint_lint::Rule;

use crate::sandbox::Sandbox;

#[test]
fn the_generated_pages_are_current() {
    for (command, page) in [("rule --all", "rules.md"), ("schema", "shiftlint.schema.json")] {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs").join(page);
        let printed = Sandbox::with(&[]).lint(command).exits(0).stdout;
        assert!(printed == fs::read_to_string(path).unwrap(), "shiftlint {command} > docs/{page}");
    }
}

#[test]
fn each_rule_is_listed_and_finds_its_own_example() {
    let sandbox = Sandbox::with(&[]);
    for name in Rule::ALL.iter().map(|rule| rule.name) {
        sandbox.lint("rule").exits(0).prints(name);
        let page = sandbox.lint(&format!("rule {name}")).exits(0).prints("## Fix safety").stdout;
        let (language, code) = page.split("```").nth(1).unwrap().split_once('\n').unwrap();
        let first_variable =
            code.split_whitespace().find(|word| !["int", "let", "mut"].contains(word));
        let result = first_variable.filter(|word| *word != "if").unwrap_or("0");
        let (file, source) = match language {
            "rust" => ("a.rs", format!("fn f(mut v: u64) -> u32 {{\n{code}{result} }}")),
            _ => ("a.cpp", format!("int f(unsigned v) {{\n{code}return {result}; }}")),
        };
        let arguments = format!("--select all --format json --stdin-filename {file}");
        assert_eq!(sandbox.lint_input(&arguments, source).json()["findings"][0]["rule"], name);
    }
    sandbox.lint("rule size-lader").fails_with("size-ladder");
}

#[test]
fn help_the_manual_and_completions_know_the_options() {
    let sandbox = Sandbox::with(&[]);
    sandbox.lint("--help").exits(0).prints("Examples:").prints("--changed-since");
    sandbox.lint("man").exits(0).prints(".TH shiftlint 1").prints("unsafe\\-fixes");
    for shell in ["bash", "zsh", "fish"] {
        sandbox.lint(&format!("completions {shell}")).exits(0).prints("varint-size-loop");
    }
    sandbox.shell("source <($SHIFTLINT completions bash); complete -p shiftlint").exits(0);
}

#[test]
fn the_demo_has_a_safe_fix_in_each_language_and_a_wrong_count() {
    let report = Sandbox::with(&[]).json(concat!(env!("CARGO_MANIFEST_DIR"), "/demo"));
    assert_eq!([&report["summary"]["findings"], &report["summary"]["safe_fixes"]], [4, 3]);
    assert!(report["findings"].to_string().contains("gives 7, not 8, for 72057594037927936"));
}

//! Findings in vendored code and in tests fail a run only if they are named.

use serde_json::json;

use crate::repository::repository;
use crate::sandbox::{HEX_RUST, Sandbox, VARINT};

fn old_project() -> Sandbox {
    repository(&[
        ("src/a_test.cc", VARINT),
        ("src/lib.rs", &format!("#[cfg(test)]\nmod tests {{\n{HEX_RUST}}}\n")),
        ("tests/unit/oracle.c", VARINT),
        ("third_party/z/a.c", &format!("{VARINT}// shiftlint: allow(unknown)\n")),
    ])
}

#[test]
fn the_terminal_counts_them_in_one_line() {
    let sandbox = old_project();
    for format in ["human", "concise"] {
        let expected = "Nothing to act on in 4 files.\nSet aside: 1 finding in vendored code \
            and 3 findings in tests. Name a folder or file to include it.\n";
        assert_eq!(sandbox.lint(&format!("--format {format}")).exits(0).stdout, expected);
    }
    sandbox.lint("--show-skipped").exits(0).prints("[vendored]").prints("[test]");
    sandbox.write("src/new.c", VARINT);
    sandbox.lint("").exits(1).prints("1 finding in 5 files").prints("3 findings in tests");
}

#[test]
fn reports_for_programs_list_them_as_harmless() {
    let sandbox = old_project();
    let report = |format: &str| sandbox.lint(&format!("--format {format}")).exits(0);
    let json = report("json").json();
    let reasons = [0, 1, 2, 3].map(|at| &json["findings"][at]["set_aside"]);
    assert_eq!(json!(reasons), json!(["test", "test", "test", "vendored"]));
    assert_eq!([&json["summary"]["findings"], &json["summary"]["set_aside_tests"]], [4, 3]);
    assert!(!report("github").prints("::notice ").stdout.contains("::error"));
    assert_eq!(report("gitlab").json()[0]["severity"], "info");
    assert_eq!(report("sarif").json()["runs"][0]["results"][0]["level"], "note");
}

#[test]
fn naming_their_folder_or_file_makes_them_count() {
    let sandbox = old_project();
    for path in ["src/a_test.cc", "src/lib.rs", "tests", "tests/unit", "third_party/z"] {
        sandbox.lint(&format!(". {path}")).exits(1).prints("1 finding in 4 files");
        sandbox.lint(&format!("--force-exclude {path}")).exits(0);
    }
    sandbox.lint("src").exits(0);
    sandbox.shell("cd tests; $SHIFTLINT").exits(1);
}

#[test]
fn a_project_that_lies_in_a_folder_of_tests_is_its_own() {
    let sandbox = Sandbox::with(&[("tests/app/a.c", VARINT), ("tests/app/test/b.c", VARINT)]);
    sandbox.shell("git init -q tests/app").exits(0);
    sandbox.lint("tests/app").exits(1).prints("1 finding in 2 files").prints("1 finding in tests");
}

#[test]
fn vendored_code_is_known_from_a_neighbouring_folder() {
    let sandbox = old_project();
    sandbox.shell("cd src; $SHIFTLINT --force-exclude ../third_party/z/a.c").exits(0);
}

#[test]
fn a_vendored_link_that_leaves_the_tree_is_vendored() {
    let sandbox = Sandbox::with(&[("store/a.c", VARINT)]);
    let link = "mkdir -p app/vendor; cd app; ln -s ../../store/a.c vendor/a.c";
    sandbox.shell(&format!("{link}; $SHIFTLINT --fix; grep -q while vendor/a.c")).exits(0);
}

use super::Fixture;
use crate::configuration::Crate;

const PACKAGE: (&str, &str) = ("Cargo.toml", "[package]\nname = \"a\"");

fn crate_of(fixture: &Fixture, name: &str) -> Crate {
    fixture.projects.rust_crate(&fixture.source(name), &fixture.settings).unwrap()
}

fn versions(fixture: &Fixture, name: &str) -> (u16, Option<u32>) {
    let found = crate_of(fixture, name);
    (found.edition, found.rust_version)
}

fn others(fixture: &Fixture, name: &str) -> Vec<String> {
    fixture.names(&fixture.projects.crate_sources(&fixture.source(name)))
}

#[test]
fn versions_come_from_the_package_or_its_workspace() {
    let mut fixture = Fixture::new(&[
        (
            "Cargo.toml",
            "\u{feff}[workspace.package]\r\nedition = \"2018\"\r\nrust-version = \"1.60.0\"",
        ),
        ("a/Cargo.toml", "[package]\nedition.workspace = true\nrust-version.workspace = true"),
        ("a/src/lib.rs", ""),
        ("b/Cargo.toml", "[package]\nname = \"b\""),
        ("b/src/lib.rs", ""),
        ("c/Cargo.toml", "[package]\nedition = \"2024\"\nrust-version = \"1.90\""),
        ("c/clippy.toml", "msrv = \"1.85\""),
        ("c/src/lib.rs", ""),
        ("lone.rs", ""),
    ]);
    assert_eq!(versions(&fixture, "a/src/lib.rs"), (2018, Some(60)));
    assert_eq!(versions(&fixture, "b/src/lib.rs"), (2015, Some(60)));
    assert_eq!(versions(&fixture, "c/src/lib.rs"), (2024, Some(85)));
    assert_eq!(versions(&fixture, "lone.rs"), (2021, None));
    fixture.settings.rust_version = Some(70);
    assert_eq!(versions(&fixture, "a/src/lib.rs"), (2018, Some(70)));
}

#[test]
fn an_attribute_or_a_toolchain_file_lowers_the_version() {
    let fixture = Fixture::new(&[
        ("a/Cargo.toml", "[package]\nrust-version = \"1.80\""),
        ("a/src/lib.rs", "#![clippy::msrv = \"1.60\"]\nmod x;"),
        ("a/src/x/mod.rs", ""),
        ("b/Cargo.toml", "[package]"),
        ("b/rust-toolchain", "1.63.0\n"),
        ("b/src/lib.rs", ""),
    ]);
    assert_eq!(versions(&fixture, "a/src/x/mod.rs").1, Some(60));
    assert_eq!(versions(&fixture, "b/src/lib.rs").1, Some(63));
}

#[test]
fn every_crate_that_leads_to_a_file_owns_it() {
    let fixture = Fixture::new(&[
        PACKAGE,
        ("src/lib.rs", "mod codec; mod other;"),
        ("src/codec/mod.rs", "mod wire;"),
        ("src/codec/wire.rs", ""),
        ("src/other.rs", "mod wire;"),
        ("src/other/wire.rs", ""),
        ("build.rs", "#[path = \"src/codec/wire.rs\"] mod w;"),
        ("tool/src/main.rs", "mod glue;"),
        ("tool/src/glue.rs", "#[path = \"../../src/codec/mod.rs\"] mod c;"),
        ("tests/t.rs", "// #[path = \"../src/codec/wire.rs\"] mod w;"),
    ]);
    let roots = fixture.projects.owners_of(&fixture.path("src/codec/wire.rs")).roots;
    let names: Vec<String> = roots.iter().map(|root| fixture.relative(root)).collect();
    assert_eq!(names, ["build.rs", "src/lib.rs", "tool/src/main.rs"]);
}

#[test]
fn a_bad_manifest_is_an_error() {
    for (text, cause) in
        [("[package", "not valid"), ("package.edition.workspace = true", "inherits")]
    {
        let fixture = Fixture::new(&[("Cargo.toml", text), ("a.rs", "")]);
        let error = fixture.projects.rust_crate(&fixture.source("a.rs"), &fixture.settings);
        assert!(error.unwrap_err().to_string().contains(cause));
    }
}

#[test]
fn test_code_is_told_by_folder_and_by_cfg() {
    let root = "pub mod codec;\n#[cfg(not(test))] mod real;\n#[cfg(feature = \"test\")] mod extra;\n\
                #[cfg(all(test, unix))]\n/// Slow.\n#[allow(unused)]\npub(crate) mod oracle;\n\
                #[cfg(test)] mod inline { mod part; }\n#[cfg(test)] #[path = \"odd.rs\"] mod named;";
    let codec = "#[cfg(test)]\r\nmod checks;\n#[cfg(test)] #[path = \"codec_tests.rs\"] mod t;";
    let fixture = Fixture::new(&[
        PACKAGE,
        ("src/lib.rs", root),
        ("src/codec.rs", codec),
        ("src/oracle/mod.rs", "mod deep;"),
        ("src/gated.rs", "//! A.\n#![cfg(test)]"),
    ]);
    let tests = "tests/a.rs src/codec/checks.rs src/codec_tests.rs src/oracle/mod.rs \
                 src/oracle/deep.rs src/inline/part.rs src/odd.rs src/gated.rs";
    let others = "src/lib.rs src/codec.rs src/real.rs src/extra.rs";
    for (names, is_test) in [(tests, true), (others, false)] {
        for name in names.split(' ') {
            if !fixture.path(name).exists() {
                fixture.write(name, "");
            }
            assert_eq!(crate_of(&fixture, name).is_test_code, is_test, "{name}");
        }
    }
}

#[test]
fn a_crate_has_its_own_files_only() {
    let fixture = Fixture::new(&[
        PACKAGE,
        ("src/lib.rs", ""),
        ("src/x/a.rs", ""),
        ("src/x/b.rs", "old"),
        ("build.rs", ""),
        ("tests/t.rs", ""),
        ("nested/Cargo.toml", ""),
        ("nested/src/lib.rs", ""),
        ("target/CACHEDIR.TAG", ""),
        ("target/generated.rs", ""),
    ]);
    super::let_clock_tick();
    assert_eq!(others(&fixture, "src/x/a.rs"), ["src/x/b.rs", "src/lib.rs"]);
    fixture.write("src/x/b.rs", "new");
    assert_eq!(*fixture.projects.crate_sources(&fixture.source("src/x/a.rs"))[0].text, b"new");
}

#[test]
fn a_lone_file_has_the_modules_that_it_declares() {
    let files = [("a.rs", "mod b;"), ("b.rs", "mod c;"), ("b/c/mod.rs", ""), ("other.rs", "")];
    assert_eq!(others(&Fixture::new(&files), "a.rs"), ["b.rs", "b/c/mod.rs"]);
}

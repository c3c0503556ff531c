use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::time::Duration;

use tempfile::tempdir;

use super::c_family::DEFAULT_DRIVER;
use super::rustc::{Input, rustup};
use super::*;
use crate::compiler::Output;
use crate::process::tests::script;

fn searching(path: impl AsRef<Path>) -> Compilers {
    let path = path.as_ref().as_os_str();
    Compilers { clang: Clang::new(path, None), rustc: Rustc::new(path) }
}

fn compile_c(compilers: &Compilers, source: &str) -> Result<Output, Error> {
    let folder = tempdir().unwrap();
    compilers.clang.build(Language::C, source, &folder.path().join("program"))
}

#[test]
fn clang_accepts_rejects_and_crashes() {
    let compilers = Compilers::new(None);
    assert!(compile_c(&compilers, "int main(void) { return 1; }").unwrap().success);

    let rejected = compile_c(&compilers, "#error PLEASE submit a bug report").unwrap();
    assert!(!rejected.success && rejected.stderr.contains("error"));

    let crash = compile_c(&compilers, "#pragma clang __debug crash").unwrap_err();
    assert!(matches!(&crash, Error::CompilerFailed { problem, .. } if problem.contains("crashed")));
}

#[test]
fn rustc_accepts_and_rejects() {
    let compilers = Compilers::new(None);
    let lower = |text| rustc::lower(&compilers, &["--crate-type=lib".into()], text, Input::Probes);
    assert!(lower("pub fn f() {}").unwrap().ir.is_some());
    assert!(lower("pub fn").unwrap().ir.is_none());
    assert!(compilers.rustc_version().unwrap().minor >= 95);
    assert!(!rustup::is_proxy(&compilers.rustc.path().unwrap()));
}

#[test]
fn a_missing_compiler_gives_the_remedy_and_is_noticed_once_installed() {
    let folder = tempdir().unwrap();
    let compilers = searching(folder.path());
    let message = |language| compilers.identity(language).unwrap_err().to_string();
    assert!(message(Language::Rust).contains("rustup"));
    assert!(compile_c(&compilers, "").unwrap_err().to_string().contains("apt install clang"));

    script(folder.path(), "rustc", "");
    let before = compilers.identity(Language::Rust).unwrap();
    script(folder.path(), "rustc", "# upgraded");
    assert_ne!(compilers.identity(Language::Rust).unwrap(), before);
    script(folder.path(), "clang-19", "");
    assert!(compile_c(&compilers, "").unwrap().success);
}

#[test]
fn the_plain_clang_wins_or_else_the_newest() {
    let folder = tempdir().unwrap();
    let found = || searching(folder.path()).clang.find().unwrap();
    let old = script(folder.path(), "clang-14", "");
    assert_eq!(found(), old);
    let newest = script(folder.path(), "clang-23", "");
    assert_eq!(found(), newest);
    let plain = script(folder.path(), "clang", "");
    assert_eq!(found(), plain);
}

#[test]
fn the_driver_names_an_installation_and_is_never_run() {
    let folder = tempdir().unwrap();
    assert_eq!(searching(folder.path()).clang_driver().unwrap(), Path::new(DEFAULT_DRIVER));

    let (real, link) = ("llvm-20/bin/clang", folder.path().join("clang"));
    let real = script(folder.path(), real, r#": > "$0.ran""#).canonicalize().unwrap();
    let chosen = Compilers::new(Some(link.clone()));
    assert!(matches!(chosen.clang_driver(), Err(Error::MissingCompiler { .. })));
    symlink(&real, &link).unwrap();
    for compilers in [chosen, searching(folder.path())] {
        assert_eq!(compilers.clang_driver().unwrap(), real);
        assert_ne!(compilers.identity(Language::C).unwrap(), DEFAULT_DRIVER);
    }
    assert!(!real.with_extension("ran").exists() && !link.with_extension("ran").exists());
}

#[test]
fn relative_path_entries_are_dropped() {
    assert_eq!(searching(".:/a::bin:/b").clang.compiler.search_path, "/a:/b");
    assert_eq!(searching(".").rustc.compiler.search_path, "/usr/bin:/bin");
}

#[test]
fn a_compiler_that_hangs_twice_is_not_started_again() {
    let folder = tempdir().unwrap();
    script(folder.path(), "rustc", r#"echo >> "$0.starts"; /bin/sleep 600"#);
    let mut compilers = searching(folder.path());
    compilers.rustc.compiler.probe_limit = Duration::from_secs(1);
    for _ in 0..3 {
        assert!(rustc::type_check(&compilers, "").unwrap_err().to_string().contains("timed out"));
    }
    assert_eq!(fs::read(folder.path().join("rustc.starts")).unwrap(), b"\n\n");
}

#[test]
fn rustups_default_wins_over_its_overrides() {
    let home = tempdir().unwrap();
    let rustc = script(home.path(), "toolchains/stable/bin/rustc", "");
    let settings = "default_toolchain = 'stable'\n[overrides]\n'/' = 'other'\n";
    fs::write(home.path().join("settings.toml"), settings).unwrap();
    assert_eq!(rustup::default_rustc(home.path()), Some(rustc));
}

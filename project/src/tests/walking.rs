use std::fs::File;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;
use std::sync::Mutex;

use itertools::Itertools;

use super::Fixture;
use crate::files::{MAX_FILE_BYTES, walk};

/// The files visited and the errors.
fn walked(fixture: &Fixture, paths: &[&str]) -> (Vec<String>, Vec<String>) {
    let paths = paths.iter().map(|path| fixture.path(path)).collect_vec();
    let visited = Mutex::new(Vec::new());
    let is_excluded = |path: &Path, _| path.ends_with("old") || path.ends_with("a.gen.c");
    let errors = walk(&paths, &is_excluded, &|path, text| {
        assert_eq!(text, std::fs::read(path).unwrap());
        visited.lock().unwrap().push(fixture.relative(path));
    });
    let errors = errors.iter().map(|error| fixture.relative(error.to_string())).collect();
    (visited.into_inner().unwrap().into_iter().sorted().collect(), errors)
}

#[test]
fn ignored_files_are_checked_only_when_named() {
    let fixture = Fixture::new(&[
        (".gitignore", "gen/\r\n*.pb.cc\n[bad\n"),
        ("src/a.c", "long text"),
        ("src/b.rs", "b"),
        ("src/a.pb.cc", ""),
        ("src/notes.txt", ""),
        ("gen/c.c", ""),
    ]);
    assert_eq!(walked(&fixture, &["."]), (vec!["src/a.c".into(), "src/b.rs".into()], vec![]));
    assert_eq!(walked(&fixture, &["src"]).0, ["src/a.c", "src/b.rs"]);
    assert_eq!(walked(&fixture, &["src/a.pb.cc", "gen"]).0, ["gen/c.c", "src/a.pb.cc"]);
}

#[test]
fn excluded_files_are_checked_only_when_named() {
    let fixture = Fixture::new(&[("a.c", ""), ("a.gen.c", ""), ("old/b.c", "")]);
    assert_eq!(walked(&fixture, &["."]).0, ["a.c"]);
    assert_eq!(walked(&fixture, &["a.gen.c", "old"]).0, ["a.gen.c", "old/b.c"]);
}

#[test]
fn a_gitignore_above_the_repository_does_not_apply() {
    let fixture = Fixture::new(&[(".gitignore", "*"), ("repo/.git/HEAD", ""), ("repo/a.c", "")]);
    assert_eq!(walked(&fixture, &["repo"]).0, ["repo/a.c"]);
}

#[test]
fn only_a_repository_can_ignore_everything() {
    let fixture = Fixture::new(&[(".gitignore", "/*\n!/b/\n"), ("a/a.c", ""), ("b/b.c", "")]);
    assert_eq!(walked(&fixture, &["."]).0, ["a/a.c", "b/b.c"]);
    fixture.write(".git/HEAD", "");
    assert_eq!(walked(&fixture, &["."]).0, ["b/b.c"]);
}

#[test]
fn each_real_file_is_visited_once() {
    let fixture = Fixture::new(&[("tree/src/z.h", ""), ("outside/b.h", "")]);
    for (target, link) in [
        ("src/z.h", "tree/a.h"),
        ("../outside/b.h", "tree/b.h"),
        ("..", "tree/src/cycle"),
        ("nowhere.c", "tree/dangling.c"),
        ("self.c", "tree/self.c"),
        ("tree", "alias"),
    ] {
        symlink(target, fixture.path(link)).unwrap();
    }
    let (files, errors) = walked(&fixture, &["tree", "tree/src", "alias", "outside/../tree"]);
    assert_eq!(files, ["tree/b.h", "tree/src/z.h"]);
    assert_eq!(errors, [""; 0]);
    assert_eq!(walked(&fixture, &["alias"]).0, ["alias/b.h", "alias/src/z.h"]);
}

#[test]
fn what_is_not_source_is_passed_over_unless_named() {
    let fixture = Fixture::new(&[("a.c", &format!("/* \0 */{:99}", "")), ("notes.txt", "")]);
    fixture.write("blob.inc", (0..=255).collect_vec());
    fixture.write("resource.h", b"\xff\xfe#\0d\0");
    assert!(Command::new("mkfifo").arg(fixture.path("pipe.c")).status().unwrap().success());
    assert_eq!(walked(&fixture, &["."]), (vec!["a.c".into()], vec![]));
    for (name, cause) in [
        ("blob.inc", "binary"),
        ("resource.h", "UTF-16"),
        ("pipe.c", "not a regular file"),
        ("notes.txt", "extension"),
        ("absent.c", "does not exist"),
    ] {
        let (files, errors) = walked(&fixture, &[name, "a.c"]);
        assert_eq!(files, ["a.c"]);
        assert!(errors.len() == 1 && errors[0].starts_with(name) && errors[0].contains(cause));
    }
}

#[test]
fn source_that_cannot_be_checked_is_an_error() {
    let fixture = Fixture::new(&[("a.c", "")]);
    fixture.write("wide.c", "void f() {}".bytes().flat_map(|byte| [byte, 0]).collect_vec());
    File::create(fixture.path("huge.c")).unwrap().set_len(MAX_FILE_BYTES + 1).unwrap();
    let (files, errors) = walked(&fixture, &["."]);
    assert_eq!(files, ["a.c"]);
    assert!(errors[0].contains("64 MiB") && errors[1].contains("UTF-16"), "{errors:?}");
}

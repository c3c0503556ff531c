//! In a git repository: which files are checked, and how reports and patches name them.

use crate::sandbox::{Sandbox, VARINT};

pub const COMMIT: &str =
    "git init -q; git add .; git -c user.name=t -c user.email=t@t commit -qm t";

pub fn repository(files: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::with(files);
    sandbox.shell(COMMIT).exits(0);
    sandbox
}

#[test]
fn a_tracked_file_is_checked_even_if_git_would_ignore_it() {
    let tracked = ["a.gen.c", "lib.c", "lib/deep/a.c", "own/a.c"];
    let sandbox = repository(&tracked.map(|name| (name, VARINT)));
    for untracked in ["b.gen.c", "lib/b.c", "lib/deep/b.c", "lib/other/a.c", "li/a.c", "local.c"] {
        sandbox.write(untracked, VARINT);
    }
    sandbox.write(".gitignore", "*.gen.c\nli*\n");
    sandbox.write("lib/.gitignore", "!b.c\n");
    sandbox.write(".git/info/exclude", "local.c\n");
    sandbox.write(".ignore", "own/\n");
    assert_eq!(sandbox.findings(""), ["a.gen.c:3", "lib/deep/a.c:3", "lib.c:3"]);

    sandbox.shell("git worktree add -q ../tree; cp .gitignore local.c ../tree").exits(0);
    assert_eq!(sandbox.findings("../tree").len(), tracked.len());
}

#[test]
fn a_patch_applies_at_the_top_and_where_it_was_made() {
    let sandbox = repository(&[("a/x y.c", VARINT), ("build/log", "")]);
    for script in [
        "cd build; $SHIFTLINT --diff ../a | git -C .. apply",
        "cd build; $SHIFTLINT --diff ../a | patch -d .. -p1",
        "cd a; $SHIFTLINT --diff | git apply",
        "cd a; $SHIFTLINT --diff | git -C .. apply",
        "cd a; $SHIFTLINT --diff | patch -d .. -p1",
    ] {
        sandbox.shell(&format!("git checkout -q .; {script}")).exits(0);
        assert!(!sandbox.read("a/x y.c").contains("while"), "{script}");
    }
    // git changes nothing outside its folder, which must not pass for success.
    let astray = sandbox.shell("git checkout -q .; cd build; $SHIFTLINT --diff ../a | git apply");
    assert!(astray.exits(1).stderr.contains("git -C .. apply"));
}

#[test]
fn reports_for_code_hosts_are_the_same_from_any_folder() {
    let sandbox = repository(&[("src/a.c", VARINT), ("build/log", "")]);
    for (format, path) in [
        ("sarif", r#""uri": "src/a.c""#),
        ("github", ",file=src/a.c,"),
        ("gitlab", r#": "src/a.c""#),
    ] {
        let at_top = sandbox.lint(&format!("--format {format}")).prints(path).stdout;
        for (folder, path) in [("build", "../src/a.c"), ("src", ".")] {
            let script = format!("cd {folder}; $SHIFTLINT --format {format} {path}");
            assert_eq!(sandbox.shell(&script).stdout, at_top);
        }
    }
}

//! `--changed-since`.

use crate::repository::{COMMIT, repository};
use crate::sandbox::{SIGNED, Sandbox, VARINT};

#[test]
fn only_loops_with_a_changed_line_count() {
    let longer = VARINT.replace("    n++;\n", "    n++;\n    /* gone */\n");
    let beside = VARINT.replace("  while", "  /* gone */\n  while").replace("  ret", "\n  ret");
    let sandbox = repository(&[
        ("beside.c", &beside),
        ("crlf.c", VARINT),
        ("edited.c", &format!("{VARINT}{SIGNED}")),
        ("old.c", &format!("{SIGNED}\n\n")),
        ("shorter.c", &longer),
    ]);
    assert_eq!(sandbox.findings("--changed-since HEAD").len(), 0);

    sandbox.write("beside.c", VARINT);
    sandbox.write("crlf.c", VARINT.replace('\n', "\r\n"));
    sandbox.write("edited.c", format!("\n{}{SIGNED}", VARINT.replace("n++", "++n")));
    sandbox.write("new/untracked.c", VARINT);
    sandbox.write("shorter.c", VARINT);
    sandbox.shell("git mv old.c renamed.c").exits(0);
    let changed = ["edited.c:4", "new/untracked.c:3", "shorter.c:3"];
    assert_eq!(sandbox.findings("--changed-since HEAD"), changed);

    sandbox.lint("--changed-since HEAD --fix --unsafe-fixes").exits(0).prints("Fixed 3 findings");
    assert!(sandbox.read("edited.c").ends_with(SIGNED));
}

#[test]
fn a_submodule_is_compared_with_its_recorded_commit() {
    let sandbox = Sandbox::with(&[("sub/same.c", VARINT), ("sub/edited.c", VARINT)]);
    sandbox.shell(&format!("(cd sub; {COMMIT}); {COMMIT}")).exits(0);
    sandbox.write("sub/edited.c", VARINT.replace("n++", "++n"));
    assert_eq!(sandbox.findings("--changed-since HEAD"), ["sub/edited.c:3"]);
}

#[test]
fn no_program_of_the_repository_runs() {
    let sandbox = repository(&[("a.c", VARINT), (".gitattributes", "* filter=x diff=x\n")]);
    sandbox.write(".gitignore", "a.c\n");
    sandbox.script("spy", &format!("touch '{}'", sandbox.path("ran").display()));
    let keys = "core.fsmonitor core.pager diff.external diff.x.textconv diff.x.command \
        filter.x.clean filter.x.smudge";
    let configure = format!("for key in {keys}; do git config $key $PWD/spy; done");
    sandbox.shell(&format!("{configure}; cp spy .git/hooks/post-index-change")).exits(0);
    sandbox.write("a.c", VARINT.replace("n++", "++n"));

    assert_eq!(sandbox.findings("--changed-since HEAD"), ["a.c:3"]);
    assert!(!sandbox.path("ran").exists());
    sandbox.shell("git diff HEAD; test -e ran").exits(0);
}

#[test]
fn a_bad_revision_or_no_repository_is_an_error() {
    let sandbox = repository(&[("a.c", VARINT)]);
    sandbox.lint("--changed-since absent").fails_with("`absent`");
    sandbox.lint("--changed-since=--output=a.c").fails_with("--output");
    assert_eq!(sandbox.read("a.c"), VARINT);
    Sandbox::with(&[]).lint("--changed-since HEAD").fails_with("not in a git repository");
}

#[test]
fn a_blobless_clone_works_or_names_the_remedy() {
    let sandbox = repository(&[("same.c", SIGNED), ("edited.c", VARINT), ("gone.txt", "gone")]);
    sandbox.write("edited.c", VARINT.replace("n++", "++n"));
    let clone = "git config uploadpack.allowFilter true; \
        git clone -q --filter=blob:none file://$PWD ../clone";
    sandbox.shell(&format!("mv gone.txt new.txt; echo >> new.txt; {COMMIT}; {clone}")).exits(0);
    let lint = "cd ../clone; $SHIFTLINT --format concise --changed-since HEAD~";
    sandbox.shell(&format!("{lint} same.c")).exits(0);

    let refusal = sandbox.shell(lint).fails_with("partial clone").stderr;
    let remedy = refusal.split('`').nth(1).unwrap();
    let report = sandbox.shell(&format!("(cd ../clone; {remedy}); {lint}")).exits(1);
    report.prints("edited.c:3:3").prints("1 finding in");
}

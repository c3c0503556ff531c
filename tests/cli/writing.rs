//! Nothing is lost when a file is replaced, or cannot be.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use crate::sandbox::{HEX_RUST, Sandbox, VARINT, places};

#[test]
fn modes_and_symlinks_stay() {
    let sandbox = Sandbox::with(&[("real/a.c", VARINT)]);
    sandbox.set_mode("real/a.c", 0o751);
    symlink("real/a.c", sandbox.path("link.c")).unwrap();
    sandbox.lint("--diff link.c").prints("--- a/real/a.c\n");
    sandbox.lint("--fix link.c real").exits(0).prints("Fixed 1 finding");
    assert!(sandbox.path("link.c").is_symlink());
    assert_ne!(sandbox.read("real/a.c"), VARINT);
    assert_eq!(sandbox.path("real/a.c").metadata().unwrap().permissions().mode() & 0o777, 0o751);
    assert_eq!(fs::read_dir(sandbox.path("real")).unwrap().count(), 1);
}

#[test]
fn a_read_only_file_keeps_its_finding_and_the_others_are_fixed() {
    let sandbox = Sandbox::with(&[("a.c", VARINT), ("b.c", VARINT)]);
    sandbox.set_mode("a.c", 0o444);
    let result = sandbox.lint("--fix --format json").fails_with("a.c: left alone: it is read-only");
    assert_eq!(places(&result.json()["findings"]), ["a.c:3"]);
    assert_eq!(result.json()["summary"]["fixed"], 1);
    assert_eq!(sandbox.read("a.c"), VARINT);
    assert_ne!(sandbox.read("b.c"), VARINT);
}

#[test]
fn hard_links_are_not_parted() {
    let sandbox = Sandbox::with(&[("a.c", VARINT)]);
    fs::hard_link(sandbox.path("a.c"), sandbox.path("b.c")).unwrap();
    sandbox.lint("--fix a.c").fails_with("2 hard links");
    assert_eq!([sandbox.read("a.c"), sandbox.read("b.c")], [VARINT; 2]);
}

#[test]
fn a_file_that_changed_since_it_was_read_is_left_alone() {
    let sandbox = Sandbox::with(&[("a.rs", HEX_RUST)]);
    sandbox.wrap_rustc(r#"echo '// saved' >> "$PROJECT/a.rs""#);
    sandbox.lint("--fix").fails_with("changed since it was read");
    assert!(sandbox.read("a.rs").starts_with(&format!("{HEX_RUST}// saved\n")));
}

#[test]
fn a_write_that_fails_or_is_killed_leaves_the_old_file() {
    let large = format!("{HEX_RUST}// {}\n", "x".repeat(2 << 20));
    let sandbox = Sandbox::with(&[("a.rs", &large)]);
    let limited = "ulimit -c 0 -f 1024; exec $SHIFTLINT --fix --no-cache";

    sandbox.shell(&format!("trap '' XFSZ; {limited}")).fails_with("a.rs: left alone: cannot write");
    assert!(sandbox.read("a.rs") == large);
    assert_eq!(fs::read_dir(sandbox.path("")).unwrap().count(), 1);

    assert_eq!(sandbox.shell(limited).code, None);
    assert!(sandbox.read("a.rs") == large);
    assert_eq!(fs::read_dir(sandbox.path("")).unwrap().count(), 1);
}

#[test]
#[cfg(target_os = "linux")]
fn a_signal_ends_the_run_and_leaves_no_temporary_file() {
    // The signal comes at the worst moment: the new text has a name, and is not yet in place.
    let interrupter = "#include <signal.h>\n#include <stdio.h>\n#include <unistd.h>\n\
        int renameat(int a, const char *from, int b, const char *to) {\n\
            kill(getpid(), SIGNAL);\n\
            usleep(100000);\n\
            return renameat2(a, from, b, to, 0);\n\
        }";
    for (signal, handling, ending) in
        [("INT", "default", 130), ("TERM", "default", 143), ("HUP", "ignore", 0)]
    {
        let sandbox = Sandbox::with(&[("a.c", VARINT), ("../interrupter.c", interrupter)]);
        let script = format!(
            "gcc -shared -fPIC -D_GNU_SOURCE -DSIGNAL=SIG{signal} ../interrupter.c -o ../it.so
             env --{handling}-signal={signal} LD_PRELOAD=../it.so $SHIFTLINT --fix --no-cache &
             wait $!"
        );
        sandbox.shell(&script).exits(ending);
        assert_eq!(fs::read_dir(sandbox.path("")).unwrap().count(), 1, "after SIG{signal}");
        assert_ne!(sandbox.read("a.c"), VARINT);
    }
}

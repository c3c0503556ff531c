//! Child processes that cannot outstay a time limit or leave anything behind.

#[cfg_attr(unix, path = "process/unix.rs")]
#[cfg_attr(windows, path = "process/windows.rs")]
mod system;

use std::io::{self, Write};
use std::process::{Command, ExitStatus, Output, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

pub(crate) use system::{crash_quietly, into_descriptor};

/// Runs `command` to its end, or kills it and all that it started after `limit` and gives `None`.
pub(crate) fn run(
    command: &mut Command,
    input: &[u8],
    limit: Duration,
) -> io::Result<Option<Output>> {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let (mut child, group) = system::Group::spawn(command)?;

    let (mut stdin, input) = (child.stdin.take().expect("stdin is piped"), input.to_vec());
    // A child that stops reading explains itself by its exit status.
    thread::spawn(move || stdin.write_all(&input));
    let (sender, finished) = mpsc::channel();
    thread::spawn(move || sender.send(child.wait_with_output()));

    let output = finished.recv_timeout(limit).ok();
    if output.is_none() {
        group.kill();
    }
    output.transpose()
}

/// A clause such as "crashed (signal 11): its last words".
pub(crate) fn describe_crash(status: ExitStatus, last_words: Option<&str>) -> String {
    let ending = system::ending(status);
    match last_words {
        Some(words) => format!("crashed ({ending}): {words}"),
        None => format!("crashed ({ending})"),
    }
}

#[cfg(test)]
pub(crate) mod tests {
    use std::fs;
    use std::path::{Path, PathBuf};
    use std::time::Instant;

    use super::*;

    /// Writes an executable shell script.
    pub(crate) fn script(folder: &Path, name: &str, body: &str) -> PathBuf {
        let path = folder.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        // Written by a child: were it open here, another test's fork could keep it "busy".
        let mut write = Command::new("sh");
        write.args(["-c", r#"cat > "$0" && chmod +x "$0""#]).arg(&path);
        let text = format!("#!/bin/sh\n{body}\n");
        assert!(run(&mut write, text.as_bytes(), LONG).unwrap().unwrap().status.success());
        path
    }

    const LONG: Duration = Duration::from_secs(60);

    fn shell(script: &str, input: &[u8], limit: Duration) -> Option<Output> {
        run(Command::new("sh").args(["-c", script]), input, limit).unwrap()
    }

    #[test]
    fn full_pipes_do_not_deadlock() {
        let input = vec![b'x'; 1 << 20];
        let output = shell("head -c 300000 /dev/zero >&2; cat", &input, LONG).unwrap();
        assert_eq!((output.stdout.len(), output.stderr.len()), (1 << 20, 300_000));
        assert!(shell("exit 0", &input, LONG).unwrap().status.success());
    }

    #[test]
    fn children_cannot_dump_core() {
        assert_eq!(shell("ulimit -Hc", b"", LONG).unwrap().stdout, b"0\n");
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn a_time_out_kills_grandchildren_too() {
        let pid_file = tempfile::NamedTempFile::new().unwrap();
        let script = format!("sleep 600 & echo $! > '{}'; wait", pid_file.path().display());
        assert!(shell(&script, b"", Duration::from_secs(1)).is_none());

        let stat = format!("/proc/{}/stat", fs::read_to_string(&pid_file).unwrap().trim());
        let started = Instant::now();
        while fs::read_to_string(&stat).is_ok_and(|stat| !stat.contains(") Z")) {
            assert!(started.elapsed() < LONG, "the grandchild lives on");
            thread::sleep(Duration::from_millis(10));
        }
    }
}

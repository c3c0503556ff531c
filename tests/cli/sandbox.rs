//! A scratch project to run shiftlint in.

use std::fs;
use std::io::{Seek, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

pub const SHIFTLINT: &str = env!("CARGO_BIN_EXE_shiftlint");

/// In each sample the loop is on line 3.
pub const VARINT: &str = "\
int size(unsigned long long v) {
  int n = 1;
  while (v >= 128) {
    v >>= 7;
    n++;
  }
  return n;
}
";

pub const HEX_RUST: &str = "\
pub fn digits(mut v: u64) -> u32 {
    let mut n = 1;
    while v >= 16 {
        v >>= 4;
        n += 1;
    }
    n
}
";

/// It never ends for a negative value, so its fix is unsafe.
pub const SIGNED: &str = "\
int nibbles(long long v) {
  int n = 0;
  while (v) { v >>= 4; n++; }
  return n;
}
";

pub const BIT_WIDTH: &str = "\
int width(unsigned long long v) {
  int n = 0;
  while (v) { v >>= 1; n++; }
  return n;
}
";

/// It ends the worker that compiles it.
pub const CRASH: &str = "#pragma clang __debug crash\n";

pub struct Sandbox {
    home: TempDir,
}

#[derive(Debug)]
pub struct Run {
    pub code: Option<i32>,
    pub bytes: Vec<u8>,
    pub stdout: String,
    pub stderr: String,
}

impl Sandbox {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let sandbox = Self { home: TempDir::new().unwrap() };
        fs::create_dir(sandbox.path("")).unwrap();
        files.iter().for_each(|(name, text)| sandbox.write(name, text));
        sandbox
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.home.path().join("project").join(name)
    }

    pub fn write(&self, name: &str, text: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn set_mode(&self, name: &str, mode: u32) {
        fs::set_permissions(self.path(name), fs::Permissions::from_mode(mode)).unwrap();
    }

    /// Another process writes it: a file that this one has open while it forks cannot be run.
    pub fn script(&self, name: &str, body: &str) {
        let mut install = self.command("install");
        run(install.args(["/dev/stdin", name]), format!("#!/bin/sh\n{body}\n")).exits(0);
    }

    /// Puts a rustc first on the `PATH` that runs `script` before the real one.
    pub fn wrap_rustc(&self, script: &str) {
        fs::create_dir(self.path("../bin")).unwrap();
        self.script("../bin/rustc", &format!("{script}\nPATH=${{PATH#*:}} exec rustc \"$@\""));
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.path("")).env("XDG_CACHE_HOME", self.home.path().join("cache"));
        command.envs([("GIT_CONFIG_GLOBAL", "/dev/null"), ("GIT_CONFIG_NOSYSTEM", "1")]);
        let path = format!("{}:{}", self.path("../bin").display(), std::env::var("PATH").unwrap());
        command.env("PATH", path).env("PROJECT", self.path(""));
        command.env("SHIFTLINT", SHIFTLINT).env_remove("NO_COLOR").env_remove("CLICOLOR_FORCE");
        command
    }

    /// The arguments are separated by spaces.
    pub fn lint(&self, arguments: &str) -> Run {
        self.lint_input(arguments, "")
    }

    pub fn lint_input(&self, arguments: &str, input: impl AsRef<[u8]>) -> Run {
        run(self.command(SHIFTLINT).args(arguments.split_whitespace()), input)
    }

    pub fn json(&self, arguments: &str) -> Value {
        self.lint(&format!("--format json {arguments}")).json()
    }

    /// Each finding as `path:line`.
    pub fn findings(&self, arguments: &str) -> Vec<String> {
        let report = self.json(arguments);
        assert_eq!(report["errors"], serde_json::json!([]));
        places(&report["findings"])
    }

    pub fn shell(&self, script: &str) -> Run {
        run(self.command("bash").args(["-ec", script]), "")
    }
}

pub fn places(list: &Value) -> Vec<String> {
    let place = |entry: &Value| format!("{}:{}", entry["path"].as_str().unwrap(), entry["line"]);
    list.as_array().unwrap().iter().map(place).collect()
}

pub fn run(command: &mut Command, input: impl AsRef<[u8]>) -> Run {
    let mut stdin = tempfile::tempfile().unwrap();
    stdin.write_all(input.as_ref()).and_then(|()| stdin.rewind()).unwrap();
    let output = command.stdin(stdin).output().unwrap();
    Run {
        code: output.status.code(),
        stdout: String::from_utf8_lossy(&output.stdout).into(),
        stderr: String::from_utf8_lossy(&output.stderr).into(),
        bytes: output.stdout,
    }
}

impl Run {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn prints(self, text: &str) -> Self {
        assert!(self.stdout.contains(text), "no {text:?} in:\n{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn fails_with(self, text: &str) -> Self {
        assert!(self.stderr.contains(text), "no {text:?} in:\n{}", self.stderr);
        self.exits(2)
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }
}

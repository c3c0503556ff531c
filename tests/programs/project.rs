//! A case, unpacked into a repository of its own.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use bstr::ByteSlice;
use tempfile::TempDir;

use crate::case::Case;
use crate::support::{binary, command, run};

pub struct Project<'a> {
    pub case: &'a Case,
    scratch: TempDir,
}

impl<'a> Project<'a> {
    pub fn new(case: &'a Case) -> Self {
        let project = Self { case, scratch: TempDir::new().unwrap() };
        project.unpack();
        project
    }

    pub fn folder(&self) -> PathBuf {
        self.scratch.path().join("project")
    }

    /// Leaves just the case's own files.
    pub fn unpack(&self) {
        let folder = self.folder();
        empty(&folder);
        for (name, text) in &self.case.files {
            let path = folder.join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text.replace("@DIR", folder.to_str().unwrap())).unwrap();
        }
        assert!(run(self.command("git").args(["init", "-q"])).status.success());
    }

    /// The text of each file.
    pub fn snapshot(&self) -> BTreeMap<PathBuf, String> {
        let (mut texts, mut pending) = (BTreeMap::new(), vec![self.folder()]);
        while let Some(path) = pending.pop() {
            if path.is_file() {
                let text = fs::read_to_string(&path).unwrap();
                texts.insert(path, text);
            } else if !path.ends_with(".git") {
                pending.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
            }
        }
        texts
    }

    /// What shiftlint prints, or why it could not do its job.
    pub fn lint(&self, options: &str) -> Result<String, String> {
        let output = run(self.command(binary()).args(options.split(' ')).args(&self.case.options));
        match output.status.code() {
            Some(0 | 1) => Ok(output.stdout.to_str_lossy().into()),
            _ => Err(format!("shiftlint: {}: {}", output.status, output.stderr.as_bstr())),
        }
    }

    pub fn shell(&self, script: &str) -> Output {
        let out = self.scratch.path().join("out");
        empty(&out);
        run(self.command("sh").args(["-c", script]).env("OUT", out))
    }

    fn command(&self, program: impl AsRef<OsStr>) -> Command {
        // The cache lies beside the project, where no snapshot sees it.
        let mut command = command(program, self.scratch.path());
        command.current_dir(self.folder()).env("LC_ALL", "C");
        command
    }
}

fn empty(folder: &Path) {
    if folder.exists() {
        fs::remove_dir_all(folder).unwrap();
    }
    fs::create_dir(folder).unwrap();
}

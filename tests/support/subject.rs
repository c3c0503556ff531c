//! A source file alone in a folder, with the way to lint it.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;
use shiftlint_lint::Language;
use tempfile::TempDir;

use super::{binary, command, run};

pub struct Subject {
    folder: TempDir,
    pub name: String,
    pub original: Vec<u8>,
    /// For the compiler. shiftlint is told those of C and C++.
    pub flags: Vec<String>,
    /// For shiftlint.
    pub options: Vec<String>,
}

impl Subject {
    pub fn new(name: &str, original: Vec<u8>) -> Self {
        let folder = tempfile::Builder::new().prefix("subject").tempdir().unwrap();
        fs::write(folder.path().join(name), &original).unwrap();
        Self { folder, name: name.to_owned(), original, flags: Vec::new(), options: Vec::new() }
    }

    pub fn language(&self) -> Language {
        match self.name.rsplit('.').next() {
            Some("c") => Language::C,
            Some("rs") => Language::Rust,
            _ => Language::Cpp,
        }
    }

    pub fn takes_unsafe_fixes(&self) -> bool {
        self.options.iter().any(|option| option == "--unsafe-fixes")
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub fn path(&self) -> PathBuf {
        self.folder().join(&self.name)
    }

    pub fn text(&self) -> Vec<u8> {
        fs::read(self.path()).unwrap()
    }

    /// The JSON report, or why shiftlint could not do its job.
    pub fn lint(&self, more_options: &[&str]) -> Result<Value, String> {
        let mut shiftlint = command(binary(), self.folder());
        shiftlint.arg("--format=json").args(&self.options).args(more_options).arg(&self.name);
        if self.language() != Language::Rust {
            shiftlint.arg("--").args(&self.flags);
        }
        let output = run(&mut shiftlint);
        let report = serde_json::from_slice(&output.stdout).ok();
        report.filter(|_| matches!(output.status.code(), Some(0 | 1))).ok_or_else(|| {
            format!("shiftlint: {}: {}", output.status, String::from_utf8_lossy(&output.stderr))
        })
    }
}

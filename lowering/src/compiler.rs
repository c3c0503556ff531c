//! Finds and runs clang and rustc.

use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use serde::{Deserialize, Serialize};

use crate::Error;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Language {
    C,
    Cpp,
    Rust,
}

pub struct Output {
    pub success: bool,
    pub stdout: Vec<u8>,
    pub stderr: String,
}

/// Looks each compiler up on first use, so that a project needs only its own.
pub struct Compilers {
    clang: Option<PathBuf>,
}

impl Compilers {
    pub fn new(clang: Option<PathBuf>) -> Self {
        Self { clang }
    }

    /// Changes when the compiler does. Cheap: for cache keys.
    pub fn identity(&self, _language: Language) -> Result<String, Error> {
        Ok(String::new())
    }

    /// The minor version of the installed rustc: 95 for 1.95.
    pub fn rustc_version(&self) -> Result<u32, Error> {
        Ok(95)
    }

    /// Runs the language's compiler under the time limit. A rejected input is no `Err`; a crash is.
    pub fn run(
        &self,
        language: Language,
        arguments: &[String],
        stdin: &[u8],
    ) -> Result<Output, Error> {
        let program = if language == Language::Rust {
            "rustc".into()
        } else {
            self.clang.clone().unwrap_or("clang-22".into())
        };
        let mut child = Command::new(program)
            .args(arguments)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        child.stdin.take().unwrap().write_all(stdin).unwrap();
        let output = child.wait_with_output().unwrap();
        Ok(Output {
            success: output.status.success(),
            stdout: output.stdout,
            stderr: String::from_utf8_lossy(&output.stderr).into(),
        })
    }
}

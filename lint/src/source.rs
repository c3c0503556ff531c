//! A snapshot of a file or an editor buffer.

use std::path::{Path, PathBuf};
use std::sync::Arc;

#[derive(Clone, Debug)]
pub struct Source {
    /// Absolute.
    pub path: PathBuf,
    pub text: Arc<Vec<u8>>,
}

impl Source {
    pub fn new(path: PathBuf, text: Vec<u8>) -> Self {
        Self { path, text: Arc::new(text) }
    }
}

/// What a file's name says of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    C,
    Cpp,
    /// `.h` or `.inc`: C, C++ or both.
    Header,
    CppHeader,
    Rust,
}

impl FileKind {
    pub fn of(path: &Path) -> Option<Self> {
        Some(match path.extension()?.to_str()? {
            "c" => Self::C,
            "cc" | "cpp" | "cxx" | "c++" | "C" | "cppm" | "ixx" => Self::Cpp,
            "h" | "inc" => Self::Header,
            "hh" | "hpp" | "hxx" | "h++" | "H" | "inl" | "ipp" | "tcc" | "tpp" => Self::CppHeader,
            "rs" => Self::Rust,
            _ => return None,
        })
    }
}

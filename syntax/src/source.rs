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
        let extension = path.extension()?.to_str()?;
        Some(match &*extension.to_ascii_lowercase() {
            // `.C` is C++ on Unix and C on Windows, so its text must tell.
            "c" if extension == "C" => Self::Header,
            "c" => Self::C,
            "cc" | "cpp" | "cxx" | "c++" | "cppm" | "ixx" => Self::Cpp,
            "h" | "inc" => Self::Header,
            "hh" | "hpp" | "hxx" | "h++" | "inl" | "ipp" | "tcc" | "tpp" => Self::CppHeader,
            "rs" => Self::Rust,
            _ => return None,
        })
    }
}

/// Whether a compiler is run on the file itself.
pub fn is_unit(file: &Path) -> bool {
    matches!(FileKind::of(file), Some(FileKind::C | FileKind::Cpp))
}

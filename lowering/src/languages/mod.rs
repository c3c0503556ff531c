//! All that differs by language. Only this file tells them apart.

mod c_family;
mod front_end;
pub mod rustc;
#[cfg(test)]
mod tests;

use std::env;
use std::path::PathBuf;

use crate::{Error, Language};
use c_family::Clang;
use front_end::{FrontEnd, Texts};
pub use front_end::{Model, ProbeSetup};
use rustc::{Rustc, RustcVersion};

pub(crate) fn texts(language: Language) -> &'static Texts {
    match language {
        Language::Rust => &rustc::TEXTS,
        Language::C | Language::Cpp => &c_family::TEXTS,
    }
}

/// Looks each compiler up on first use, so that a project needs only its own.
pub struct Compilers {
    clang: Clang,
    rustc: Rustc,
}

impl Compilers {
    pub fn new(clang: Option<PathBuf>) -> Self {
        let search_path = env::var_os("PATH").unwrap_or_default();
        Self { clang: Clang::new(&search_path, clang), rustc: Rustc::new(&search_path) }
    }

    pub(crate) fn of(&self, language: Language) -> &dyn FrontEnd {
        match language {
            Language::Rust => &self.rustc,
            Language::C | Language::Cpp => &self.clang,
        }
    }

    /// Changes when the compiler does. Cheap: for cache keys.
    pub fn identity(&self, language: Language) -> Result<String, Error> {
        self.of(language).identity()
    }

    /// The first word of the linked-in clang's command line, near which it seeks system headers.
    /// It is never run, and need not exist unless the user has named it.
    pub fn clang_driver(&self) -> Result<PathBuf, Error> {
        self.clang.driver()
    }

    /// Fails if it is too old to serve.
    pub fn rustc_version(&self) -> Result<RustcVersion, Error> {
        self.rustc.version()
    }
}

impl AsRef<Rustc> for Compilers {
    fn as_ref(&self) -> &Rustc {
        &self.rustc
    }
}

//! What one build file says.

use std::ffi::OsString;

use shiftlint_syntax::Language;

use super::machines::MachineLine;

/// What compilers assume unasked. Anything newer brings a header that a fix would rely on, so it
/// counts only if every build is known to ask for it.
pub const COMPILER_DEFAULT: u16 = 2017;

#[derive(Debug, Default)]
pub struct Declarations {
    pub standards: Vec<Standard>,
    pub machines: Vec<MachineLine>,
    /// The stems of the CMake files that it always includes, before it makes any target.
    pub includes: Vec<OsString>,
    pub is_freestanding: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Standard {
    pub language: Language,
    pub year: u16,
    pub reach: Reach,
    pub offset: usize,
}

/// The code that a standard holds for under no condition.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    Unsure,
    /// All that is compiled in the file's folder and below.
    Folder,
    /// That of the file's own targets: their sources, or their headers whoever includes them.
    Targets {
        sources: bool,
        headers: bool,
    },
}

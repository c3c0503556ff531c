//! What one build file says.

use shiftlint_syntax::Language;

use super::machines::MachineLine;

/// What compilers assume unasked. Anything newer brings a header that a fix would rely on, so it
/// counts only if every build is known to ask for it.
pub const COMPILER_DEFAULT: u16 = 2017;

#[derive(Debug, Default)]
pub struct Declarations {
    pub standards: Vec<Standard>,
    pub machines: Vec<MachineLine>,
    /// Those before its first command that may make a target.
    pub includes: Vec<CmakeInclude>,
    /// It has no such command.
    pub is_inert: bool,
    /// It may drop a `-std=` from the flags, or have CMake add one of its own.
    pub may_override_flags: bool,
    pub targets: Vec<CmakeTarget>,
    /// It may make targets in a way that is not read.
    pub has_unseen_targets: bool,

    /// It may be configured without the lists above it.
    pub is_project: bool,
    pub is_freestanding: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Standard {
    pub language: Language,
    pub year: u16,
    /// It holds under no condition for all that is compiled in the file's folder and below.
    pub is_global: bool,
    /// It is a compiler's flag, which the build system does not know of.
    pub is_flag: bool,
    pub offset: usize,
}

#[derive(Debug)]
pub struct CmakeInclude {
    pub stem: String,
    /// It is under no condition.
    pub is_plain: bool,
    pub offset: usize,
}

#[derive(Debug)]
pub struct CmakeTarget {
    /// Its own, and its aliases.
    pub names: Vec<String>,
    pub is_compiled: bool,
    pub is_library: bool,
    /// It plainly asks for C++20 or newer, for its sources.
    pub has_cpp20: bool,
    /// The same for whatever links it.
    pub passes_on_cpp20: bool,
    pub links: Vec<String>,
}

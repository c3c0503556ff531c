//! What is known of how a file is built.

use std::path::PathBuf;

use shiftlint_syntax::Language;

use crate::origin::Origin;

/// What the user has said of it.
#[derive(Clone, Debug, Default)]
pub struct BuildSettings {
    /// The year of the lowest C standard: 1989, 1999, 2011...
    pub c_standard: Option<u16>,
    /// The year of the lowest C++ standard: 1998, 2011, 2014...
    pub cpp_standard: Option<u16>,
    /// The lowest minor version of Rust.
    pub rust_version: Option<u32>,
    /// Whether a compiler without the GNU builtins must build the code; `None` if the settings do not say.
    pub lacks_builtins: Option<bool>,
    /// Those of the settings file, filtered, then those after `--`.
    pub clang_flags: Vec<String>,
    pub build_dir: Option<PathBuf>,
}

/// How a C or C++ file is compiled.
#[derive(Clone, Debug)]
pub struct Build {
    /// `C` for a header that both languages use.
    pub language: Language,
    /// Filtered, with absolute paths, one argument each. It has no `-x`, and no `-std` of the
    /// other language.
    pub flags: Vec<String>,
    pub(crate) c: Standards,
    pub(crate) cpp: Standards,
    pub(crate) built_as_cpp: bool,
    /// The database runs a compiler that is not known to have the GNU builtins.
    pub(crate) has_other_compiler: bool,
    /// Some command is freestanding, or has `-std=c++2a`, which compilers took years before they had `<bit>`.
    pub(crate) may_lack_library: bool,
    /// The database's entry.
    pub(crate) database: Origin,
    /// What the database and the user say of each machine that the file is compiled for.
    pub(crate) machines: Vec<Machine>,
}

/// What flags and settings say of the standard of one language.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Standards {
    /// By the user, which overrides all that is discovered.
    pub(crate) chosen: Option<u16>,
    pub(crate) in_database: Option<u16>,
    /// A command of the database leaves the standard to the compiler.
    pub(crate) uses_default: bool,
}

/// What a fix in a C or C++ file may rely on.
#[derive(Clone, Debug, Default)]
pub struct Portability {
    /// The year of the lowest standard of `Build::language`; the oldest if none is declared.
    pub standard: u16,
    pub standard_origin: Origin,
    /// That origin names a newer standard, which not every build is known to have.
    pub is_standard_capped: bool,
    /// A header that C++ includes too.
    pub also_cpp: bool,
    /// Some compiler, such as MSVC, has no `__builtin_clzll`.
    pub lacks_builtins: bool,
    pub compilers_origin: Origin,
    /// A file in CUDA, OpenCL or the like that includes this one.
    pub device_includer: Option<Origin>,
    /// `<bit>` in C++, `<stdbit.h>` in C: known to exist in every build.
    pub has_bit_header: bool,
}

/// What some build of a file is compiled for.
#[derive(Clone, Debug, Default)]
pub struct Machine {
    /// As a compiler takes them. None select the host.
    pub flags: Vec<String>,
    pub origin: Origin,
    /// Only a build that somebody must ask for has it.
    pub is_optional: bool,
}

/// The crate of a Rust file.
#[derive(Clone, Debug)]
pub struct Crate {
    pub edition: u16,
    /// The lowest minor version that is declared.
    pub rust_version: Option<u32>,
    pub version_origin: Origin,
    /// The lowest that clippy is told of, or runs as.
    pub clippy_version: Option<u32>,
    /// The file is a test, or a module that only tests compile.
    pub is_test_code: bool,
}

/// A standard that a script or the like mentions.
pub(crate) struct NamedStandard {
    pub language: Language,
    pub year: u16,
    pub origin: Origin,
}

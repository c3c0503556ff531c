//! Reads standards and machines off CMake files, Meson files and makefiles, without evaluating them.

mod cmake;
mod declarations;
mod machines;
mod words;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use itertools::Itertools;
use shiftlint_syntax::Language;

use crate::flags;
use crate::memo::read_text;
use crate::origin::Origin;
use crate::tree::file_name;
pub use declarations::{COMPILER_DEFAULT, CmakeTarget};
use declarations::{Declarations, Standard};
pub use machines::{MachineLine, links_bare};
use words::{calls, flag_standard, lex, offset_in, words};

/// The build files of a project, of any build system.
pub type BuildFiles = Arc<Vec<BuildFile>>;

pub struct BuildFile {
    pub path: PathBuf,
    pub text: String,
    pub declarations: Declarations,
}

impl BuildFile {
    /// `None` if it cannot be read, or is only named like one.
    pub fn read(path: &Path) -> Option<Self> {
        let text = read_text(path).ok()?;
        let mentions = |hints: &[&str]| hints.iter().any(|hint| text.contains(hint));
        if is_meson_cross_file(path)
            && !is_cmake_or_meson(path)
            && !mentions(&["[binaries]", "_machine]", "options]"])
        {
            return None;
        }
        let mut found = match file_name(path) {
            name if name == "meson.build" => Declarations {
                standards: meson(&text),
                has_unseen_targets: true,
                ..Default::default()
            },
            _ if is_cmake_or_meson(path) => cmake::read(&text),
            _ if mentions(&["std=", "std:"]) => {
                Declarations { standards: in_flags(&text, lex(&text)), ..Default::default() }
            }
            _ => Declarations::default(),
        };
        found.is_freestanding = mentions(&["-nostd", "-ffreestanding"])
            && lex(&text).flat_map(words).any(is_freestanding_flag);
        if path.ends_with("platformio.ini") {
            found.machines = machines::of_platformio(&text);
        } else if let Some(offset) = text.find("pico_sdk_init") {
            // The kit's own toolchain file has a Cortex-M0+ unless the board says otherwise.
            let flags = vec!["--target=thumbv6m-none-eabi".to_owned()];
            found.machines = vec![MachineLine { flags, is_plain: false, offset }];
        } else if mentions(&[
            "-march",
            "-mcpu",
            "-mmcu",
            "-mthumb",
            "-target",
            "_TARGET",
            "gcc",
            "g++",
            "CROSS",
            "PREFIX",
            "-elf",
            "eabi",
            "-unknown-",
        ]) {
            found.machines = machines::read(&text);
        }
        Some(Self { path: path.into(), text, declarations: found })
    }

    /// Without comments, and with a line for each call.
    pub fn code(&self) -> String {
        lex(&self.text).join(" ").replace(" )", "\n")
    }

    pub fn origin(&self, offset: usize) -> Origin {
        Origin::at(&self.path, self.text.as_bytes(), offset)
    }
}

/// The year of the language's first standard.
pub fn oldest(language: Language) -> u16 {
    if language == Language::C { 1989 } else { 1998 }
}

pub fn is_cmake_or_meson(path: &Path) -> bool {
    let name = file_name(path).as_encoded_bytes();
    name == b"CMakeLists.txt" || name == b"meson.build" || name.ends_with(b".cmake")
}

pub fn is_makefile(path: &Path) -> bool {
    let name = file_name(path).as_encoded_bytes();
    matches!(name, b"Makefile" | b"makefile" | b"GNUmakefile" | b"Makefile.am" | b"configure.ac")
}

/// Whether its flags are read, as a makefile's are.
pub fn is_read(path: &Path) -> bool {
    let name = file_name(path).to_string_lossy();
    is_cmake_or_meson(path)
        || is_makefile(path)
        || name.ends_with(".ini")
        || is_meson_cross_file(path)
        || [".mk", ".mak", ".bazelrc"].iter().any(|end| name.ends_with(end))
        || name.starts_with("Make")
        || (name.ends_with(".inc") && (name.starts_with("make") || name.starts_with("config")))
        || (name.ends_with(".sh")
            && ["build", "make", "compile"].iter().any(|it| name.starts_with(it)))
}

fn is_meson_cross_file(path: &Path) -> bool {
    let mut names = path.iter().rev().take(2).map(|it| it.to_string_lossy());
    path.extension().is_some_and(|it| it == "txt" || it == "cross" || it == "build")
        && names.any(|it| it.contains("cross"))
}

/// Of any build system, also one whose files are not understood.
pub fn is_build_file(path: &Path) -> bool {
    const NAMES: &str = "BUILD BUCK CMakePresets.json SConstruct SConscript setup.py wscript Package.swift premake5.lua xmake.lua conanfile.py build.rs build.zig";
    const EXTENSIONS: &str = "bazel bzl bp gn gni gyp gypi pro pri podspec vcxproj props bat cmd";
    let is_in = |list: &str, name: &OsStr| list.split(' ').any(|listed| name == listed);
    is_read(path)
        || is_in(NAMES, file_name(path))
        || path.extension().is_some_and(|it| is_in(EXTENSIONS, it))
}

/// Not a build file, but one that may run a build or choose its compiler.
pub fn is_tool_file(path: &Path) -> bool {
    const EXTENSIONS: &str =
        "yml yaml sh bash ps1 ninja pbxproj xcconfig go nix py rb pl jam gradle m4 tup dockerfile";
    const PROSE: [&str; 9] =
        ["read", "change", "news", "install", "licen", "copy", "todo", "author", "history"];
    let name = file_name(path).to_string_lossy().to_lowercase();
    let is_script = || !name.starts_with('.') && !PROSE.iter().any(|it| name.starts_with(it));
    name.starts_with("dockerfile")
        || name == ".tool-versions"
        || path.extension().map_or_else(is_script, |own| EXTENSIONS.split(' ').any(|it| own == it))
}

pub fn is_freestanding_flag(flag: &str) -> bool {
    matches!(flag, "-ffreestanding" | "-nostdinc" | "-nostdinc++" | "-nostdlibinc")
}

/// The `-std=` flags among the tokens of `text`.
fn in_flags<'a>(text: &str, tokens: impl Iterator<Item = &'a str>) -> Vec<Standard> {
    let standard = |token| {
        let (language, year) = flag_standard(token)?;
        Some(Standard {
            language,
            year,
            is_global: false,
            is_flag: true,
            offset: offset_in(text, token),
        })
    };
    tokens.filter_map(standard).collect()
}

fn meson(text: &str) -> Vec<Standard> {
    let mut found = Vec::new();
    for call in calls(text) {
        let words: Vec<_> = call.arguments.iter().flat_map(|token| words(token)).collect();
        for at in words.iter().positions(|word| matches!(*word, "c_std" | "cpp_std")) {
            // A list names fallbacks: `cpp_std=c++20,vc++17,none`.
            found.extend(words[at + 1..].iter().map_while(|word| {
                let (language, year) = match *word {
                    "none" if words[at] == "c_std" => (Language::C, oldest(Language::C)),
                    "none" => (Language::Cpp, oldest(Language::Cpp)),
                    _ => flags::standard(word.trim_start_matches('v'))?,
                };
                let is_global = call.name == "project" && !flags::names_draft(word);
                Some(Standard {
                    language,
                    year,
                    is_global,
                    is_flag: false,
                    offset: offset_in(text, word),
                })
            }));
        }
        found.extend(in_flags(text, call.arguments.into_iter()));
    }
    found
}

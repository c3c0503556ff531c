//! Reads language standards off CMake files, Meson files and makefiles, without evaluating them.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use itertools::Itertools;
use shiftlint_syntax::Language;

use crate::flags;
use crate::memo::read_text;
use crate::tree::file_name;

/// The CMake and Meson files and the makefiles of a project that declare something.
pub type BuildFiles = Arc<Vec<(PathBuf, Declarations)>>;

#[derive(Debug, Default)]
pub struct Declarations {
    pub standards: Vec<Standard>,
    pub is_freestanding: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Standard {
    pub language: Language,
    pub year: u16,
    /// It holds under no condition, and for all the code that the file builds.
    pub is_firm: bool,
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

/// Of any build system, also one whose files are not understood.
pub fn is_build_file(path: &Path) -> bool {
    const NAMES: &str = "BUILD BUCK CMakePresets.json SConstruct SConscript setup.py wscript Package.swift premake5.lua xmake.lua conanfile.py";
    const EXTENSIONS: &str = "mk mak bazel bzl bp gn gni gyp gypi pro pri podspec vcxproj props";
    let is_in = |list: &str, name: &OsStr| list.split(' ').any(|listed| name == listed);
    is_cmake_or_meson(path)
        || is_makefile(path)
        || is_in(NAMES, file_name(path))
        || path.extension().is_some_and(|it| is_in(EXTENSIONS, it))
}

/// `None` if the file declares nothing.
pub fn read(path: &Path) -> Option<Declarations> {
    let text = read_text(path).ok()?;
    let hints = ["STANDARD", "_std", "std=", "std:", "-nostd", "-ffreestanding"];
    if !hints.iter().any(|hint| text.contains(hint)) {
        return None;
    }
    let standards = if is_makefile(path) {
        lex(&text).filter_map(flag_standard).map(|found| declared(found, false)).collect()
    } else if path.ends_with("meson.build") {
        meson(&text)
    } else {
        cmake(&text)
    };
    let is_freestanding = lex(&text).flat_map(words).any(is_freestanding_flag);
    Some(Declarations { standards, is_freestanding })
}

pub fn is_freestanding_flag(flag: &str) -> bool {
    matches!(flag, "-ffreestanding" | "-nostdinc" | "-nostdinc++" | "-nostdlibinc")
}

fn declared((language, year): (Language, u16), is_firm: bool) -> Standard {
    Standard { language, year, is_firm }
}

/// Parentheses, quoted strings and other words, without comments.
fn lex(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        text = text.trim_start();
        let through = |end: &str| text.find(end).map_or(text.len(), |at| at + end.len());
        let length = match text.chars().next()? {
            '#' if text.starts_with("#[[") => through("]]"),
            '#' if text.starts_with("#[=") => through("=]"),
            '#' => through("\n"),
            '(' | ')' => 1,
            '"' => {
                let mut escaped = false;
                let closes = |c| {
                    !std::mem::replace(&mut escaped, false) && {
                        escaped = c == '\\';
                        c == '"'
                    }
                };
                text[1..].find(closes).map_or(text.len(), |at| at + 2)
            }
            _ => text.find(|c: char| c.is_whitespace() || "()\"".contains(c)).unwrap_or(text.len()),
        };
        let token;
        (token, text) = text.split_at(length);
        Some(token)
    })
    .filter(|token| !token.starts_with('#'))
}

/// The names, numbers and flags within a token.
fn words(token: &str) -> impl Iterator<Item = &str> {
    token
        .split(|c: char| !c.is_alphanumeric() && !"_+-".contains(c))
        .filter(|word| !word.is_empty())
}

/// The lowest of the `-std=` and `/std:` flags within a token.
fn flag_standard(token: &str) -> Option<(Language, u16)> {
    let values = ["-std=", "/std:", "-std:"].into_iter().flat_map(|flag| token.split(flag).skip(1));
    values.filter_map(|value| flags::standard(words(value).next()?)).min_by_key(|(_, year)| *year)
}

/// Each `name(arguments)` at the top level, in order.
fn calls(text: &str) -> Vec<(String, Vec<&str>)> {
    let (mut calls, mut depth, mut name) = (Vec::<(String, Vec<&str>)>::new(), 0, "");
    for token in lex(text) {
        match (token, depth) {
            ("(", 0) => calls.push((name.to_lowercase(), Vec::new())),
            ("(" | ")", _) => {}
            (_, 0) => name = token,
            _ => calls.last_mut().into_iter().for_each(|call| call.1.push(token.trim_matches('"'))),
        }
        depth = 0.max(depth + i32::from(token == "(") - i32::from(token == ")"));
    }
    calls
}

fn meson(text: &str) -> Vec<Standard> {
    let mut found = Vec::new();
    for (name, arguments) in calls(text) {
        let words: Vec<_> = arguments.iter().flat_map(|token| words(token)).collect();
        for at in words.iter().positions(|word| matches!(*word, "c_std" | "cpp_std")) {
            // A list names fallbacks: `cpp_std=c++20,vc++17,none`.
            let standards = words[at + 1..].iter().map_while(|word| match *word {
                "none" if words[at] == "c_std" => Some((Language::C, oldest(Language::C))),
                "none" => Some((Language::Cpp, oldest(Language::Cpp))),
                _ => flags::standard(word.trim_start_matches('v')),
            });
            found.extend(standards.map(|standard| declared(standard, name == "project")));
        }
        let in_flags = arguments.iter().filter_map(|token| flag_standard(token));
        found.extend(in_flags.map(|standard| declared(standard, false)));
    }
    found
}

fn cmake(text: &str) -> Vec<Standard> {
    let calls = calls(text);
    let mut found = Vec::new();
    let mut of_targets = Vec::new();
    // Even `if(NOT CMAKE_CXX_STANDARD)` counts: it lets a build choose an older one.
    let mut open_ifs = 0usize;
    for (name, arguments) in &calls {
        let standards = standards_in(arguments, &calls);
        let is_firm = open_ifs == 0;
        let first = arguments.first().copied().unwrap_or_default();
        match name.as_str() {
            "if" => open_ifs += 1,
            "endif" => open_ifs = open_ifs.saturating_sub(1),
            "elseif" | "message" => {}
            "target_compile_features"
            | "target_compile_options"
            | "set_target_properties"
            | "set_property" => {
                of_targets
                    .extend(standards.map(|standard| (arguments, declared(standard, is_firm))));
            }
            _ => {
                let is_global = matches!(name.as_str(), "add_compile_options" | "add_definitions")
                    || (name == "set" && is_global_variable(first));
                found.extend(standards.map(|standard| declared(standard, is_firm && is_global)));
            }
        }
    }
    let targets = main_targets(&calls);
    for language in [Language::C, Language::Cpp] {
        let own = || of_targets.iter().filter(|(_, standard)| standard.language == language);
        let covers_all = targets.iter().all(|target| {
            own().any(|(arguments, standard)| standard.is_firm && arguments.contains(target))
        });
        found.extend(own().map(|(_, it)| declared((language, it.year), it.is_firm && covers_all)));
    }
    found
}

fn is_global_variable(name: &str) -> bool {
    matches!(name, "CMAKE_C_STANDARD" | "CMAKE_CXX_STANDARD" | "CMAKE_C_FLAGS" | "CMAKE_CXX_FLAGS")
}

/// The libraries that a file adds, or its programs if it adds no library.
fn main_targets<'a>(calls: &[(String, Vec<&'a str>)]) -> Vec<&'a str> {
    let added_by = |command: &str| -> Vec<&str> {
        let additions = calls.iter().filter(|(name, _)| name == command).map(|call| &call.1);
        let built =
            additions.filter(|words| !words.contains(&"ALIAS") && !words.contains(&"IMPORTED"));
        built.filter_map(|words| words.first().copied()).collect()
    };
    let libraries = added_by("add_library");
    if libraries.is_empty() { added_by("add_executable") } else { libraries }
}

/// The standards that a command's arguments name: `cxx_std_17`, `CXX_STANDARD 17` or `-std=c++17`.
fn standards_in(
    arguments: &[&str],
    calls: &[(String, Vec<&str>)],
) -> impl Iterator<Item = (Language, u16)> + use<> {
    let mut found: Vec<_> = arguments.iter().filter_map(|token| flag_standard(token)).collect();
    for (at, argument) in arguments.iter().enumerate() {
        for (prefix, feature, property) in
            [("c", "c_std_", "C_STANDARD"), ("c++", "cxx_std_", "CXX_STANDARD")]
        {
            let is_property = argument
                .strip_suffix(property)
                .is_some_and(|it| it.is_empty() || it.ends_with('_'));
            let next = arguments.get(at + 1).copied().filter(|_| is_property);
            let values = argument.strip_prefix(feature).or(next).map(|it| values_of(it, calls));
            let names = values.into_iter().flatten().map(|value| format!("{prefix}{value}"));
            found.extend(names.filter_map(|name| flags::standard(&name)));
        }
    }
    found.into_iter()
}

/// The argument itself, or for `${NAME}` each value that the file gives to that variable.
fn values_of<'a>(argument: &'a str, calls: &[(String, Vec<&'a str>)]) -> Vec<&'a str> {
    let Some(variable) = argument.strip_prefix("${").and_then(|rest| rest.strip_suffix('}')) else {
        return vec![argument];
    };
    let settings =
        calls.iter().filter(|(name, words)| name == "set" && words.first() == Some(&variable));
    settings.filter_map(|(_, words)| words.get(1).copied()).collect()
}

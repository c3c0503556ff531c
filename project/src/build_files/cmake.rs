//! The standards of a CMake file. A few plain forms bind code, and any other can only lower.

use std::path::Path;

use shiftlint_syntax::{Language, is_unit};

use super::declarations::{COMPILER_DEFAULT, CmakeTarget, Declarations, Standard};
use super::words::{Call, calls, flag_standard};
use crate::flags;

const BLOCKS: [&str; 6] = ["if", "function", "macro", "foreach", "while", "block"];
const OF_TARGETS: [&str; 4] =
    ["target_compile_features", "target_compile_options", "set_target_properties", "set_property"];
const MAKE_TARGETS: [&str; 2] = ["add_library", "add_executable"];
/// They may name a source without compiling it for a target of their own.
const LIST_SOURCES: [&str; 7] = [
    "set",
    "list",
    "file",
    "install",
    "configure_file",
    "target_sources",
    "set_source_files_properties",
];
const ADD_FLAGS: [&str; 2] = ["add_compile_options", "add_definitions"];

struct Command<'a> {
    call: Call<'a>,
    /// It always runs, and no option or generator expression can change what it says.
    is_plain: bool,
}

impl<'a> Command<'a> {
    fn first(&self) -> &'a str {
        self.call.arguments.first().copied().unwrap_or_default()
    }

    fn has(&self, word: &str) -> bool {
        self.call.arguments.contains(&word)
    }

    /// A project's own functions for that are mostly named as CMake's are.
    fn may_add_target(&self) -> bool {
        let name = self.call.name.as_str();
        ["library", "executable", "subdir", "module", "binary"].iter().any(|it| name.contains(it))
            && !name.contains("find_")
            && !name.contains("check_")
    }

    fn may_hide_target(&self) -> bool {
        let name = self.call.name.as_str();
        let is_source = |it: &&str| is_unit(Path::new(it));
        match name {
            "include" => self.first().ends_with(".cmake"),
            "add_subdirectory" => false,
            _ if MAKE_TARGETS.contains(&name) || LIST_SOURCES.contains(&name) => false,
            _ => self.may_add_target() || self.call.arguments.iter().any(is_source),
        }
    }

    /// The language whose global setting it changes.
    fn sets_variable(&self) -> Option<Language> {
        match (self.call.name.as_str(), self.first()) {
            ("set" | "unset", "CMAKE_C_STANDARD" | "CMAKE_C_FLAGS") => Some(Language::C),
            ("set" | "unset", "CMAKE_CXX_STANDARD" | "CMAKE_CXX_FLAGS") => Some(Language::Cpp),
            _ => None,
        }
    }

    /// The last of `PUBLIC`, `PRIVATE` and `INTERFACE` before an argument.
    fn visibility(&self, index: usize) -> &'a str {
        let mut earlier = self.call.arguments[..index].iter().rev().copied();
        earlier.find(|it| matches!(*it, "PUBLIC" | "PRIVATE" | "INTERFACE")).unwrap_or("PRIVATE")
    }
}

/// A standard that a command names.
struct Mention<'c, 'a> {
    command: &'c Command<'a>,
    language: Language,
    year: u16,
    is_plain: bool,
    visibility: &'a str,
}

pub(super) fn read(text: &str) -> Declarations {
    let commands = commands(text);
    // A variable only reaches the targets that are made after it is set.
    let early = commands.iter().take_while(|it| !it.may_add_target()).count();
    let mut standards = Vec::new();
    let mut of_targets = Vec::new();
    for (index, command) in commands.iter().enumerate() {
        let (name, offset) = (command.call.name.as_str(), command.call.offset);
        let mentions = mentions(command, &commands);
        if matches!(name, "if" | "elseif" | "message") {
            continue;
        } else if OF_TARGETS.contains(&name) {
            of_targets.extend(mentions);
            continue;
        }
        let undoes = |it: &Command| it.first() == command.first() && it.sets_variable().is_some();
        if let Some(language) = command.sets_variable()
            && mentions.is_empty()
            && !command.call.arguments[1..].iter().any(|it| it.contains(command.first()))
            && commands[..index]
                .iter()
                .any(|it| undoes(it) && !self::mentions(it, &commands).is_empty())
        {
            standards.push(Standard { language, year: COMPILER_DEFAULT, is_global: false, offset });
        }
        let is_global =
            index < early && (ADD_FLAGS.contains(&name) || command.sets_variable().is_some());
        standards.extend(mentions.iter().map(|it| Standard {
            language: it.language,
            year: it.year,
            is_global: is_global && it.is_plain,
            offset,
        }));
    }
    standards.extend(of_targets.iter().map(|it| Standard {
        language: it.language,
        year: it.year,
        is_global: false,
        offset: it.command.call.offset,
    }));
    let includes = commands[..early].iter().filter(|it| it.is_plain && it.call.name == "include");
    let stem = |it: &Command| Some(Path::new(it.first()).file_stem()?.to_owned());
    let targets = targets(&of_targets, &commands);
    let is_own = |name: &str| targets.iter().any(|it| it.names.iter().any(|own| own == name));
    Declarations {
        standards,
        includes: includes.filter_map(stem).collect(),
        has_unseen_targets: commands.iter().any(Command::may_hide_target),
        lends_sources: commands
            .iter()
            .any(|it| it.call.name == "target_sources" && !is_own(it.first())),
        is_project: commands.iter().any(|it| it.call.name == "project"),
        targets,
        ..Default::default()
    }
}

fn commands(text: &str) -> Vec<Command<'_>> {
    let mut depth = 0usize;
    let command = |call| {
        let Call { name, arguments, .. }: &Call = &call;
        // Even `if(NOT CMAKE_CXX_STANDARD)` counts: it lets a build choose an older one.
        depth += usize::from(BLOCKS.contains(&name.as_str()));
        let ends = name.strip_prefix("end").is_some_and(|it| BLOCKS.contains(&it));
        depth = depth.saturating_sub(ends.into());
        let varies = |it: &&str| it.contains("$<") || matches!(*it, "CACHE" | "PARENT_SCOPE");
        Command { is_plain: depth == 0 && !arguments.iter().any(varies), call }
    };
    calls(text).into_iter().map(command).collect()
}

/// `cxx_std_17`, `CXX_STANDARD 17` or `-std=c++17`.
fn mentions<'c, 'a>(command: &'c Command<'a>, all: &[Command<'a>]) -> Vec<Mention<'c, 'a>> {
    let (arguments, mut found) = (&command.call.arguments, Vec::new());
    for (at, argument) in arguments.iter().enumerate() {
        let mut add = |(language, year), is_plain| {
            let (is_plain, visibility) = (is_plain && command.is_plain, command.visibility(at));
            found.push(Mention { command, language, year, is_plain, visibility })
        };
        if let Some(standard) = flag_standard(argument) {
            add(standard, !flags::names_draft(argument));
        }
        for (language, prefix, feature, property) in [
            (Language::C, "c", "c_std_", "C_STANDARD"),
            (Language::Cpp, "c++", "cxx_std_", "CXX_STANDARD"),
        ] {
            let is_property = argument
                .strip_suffix(property)
                .is_some_and(|it| it.is_empty() || it.ends_with('_'));
            let next = arguments.get(at + 1).copied().filter(|_| is_property);
            let Some(value) = argument.strip_prefix(feature).or(next) else { continue };
            for (value, is_plain) in values_of(value, command, all) {
                match flags::standard(&format!("{prefix}{value}")) {
                    Some(standard) => add(standard, is_plain),
                    None if value.contains('$') => add((language, COMPILER_DEFAULT), false),
                    None => {}
                }
            }
        }
    }
    found
}

/// The argument itself, or for `${NAME}` each value that the file gives to that variable. Each comes
/// with whether `user` is certain to see it or another of them.
fn values_of<'a>(argument: &'a str, user: &Command, all: &[Command<'a>]) -> Vec<(&'a str, bool)> {
    let Some(variable) = argument.strip_prefix("${").and_then(|rest| rest.strip_suffix('}')) else {
        return vec![(argument, true)];
    };
    let settings = all.iter().filter(|it| it.call.name == "set" && it.first() == variable);
    let value = |it: &Command<'a>| {
        Some((*it.call.arguments.get(1)?, it.is_plain && it.call.offset < user.call.offset))
    };
    let values: Vec<_> = settings.filter_map(value).collect();
    if values.is_empty() { vec![(argument, false)] } else { values }
}

fn targets(mentions: &[Mention], commands: &[Command]) -> Vec<CmakeTarget> {
    let has_own = |target: &str, unless: &str| {
        let mut firm = mentions.iter().filter(|it| it.is_plain && it.language == Language::Cpp);
        firm.any(|it| {
            it.year > COMPILER_DEFAULT && it.command.has(target) && it.visibility != unless
        })
    };
    let target = |maker: &Command| {
        let name = maker.first();
        let aliases =
            commands.iter().filter(|it| it.has("ALIAS") && it.call.arguments.last() == Some(&name));
        let links = commands.iter().filter(|it| {
            it.call.name == "target_link_libraries" && it.is_plain && it.first() == name
        });
        let libraries = links.flat_map(|link| {
            let own = link.call.arguments.iter().enumerate().skip(1);
            own.filter(|it| link.visibility(it.0) != "INTERFACE").map(|it| it.1.to_string())
        });
        CmakeTarget {
            names: aliases.map(Command::first).chain([name]).map(String::from).collect(),
            is_compiled: !maker.has("INTERFACE"),
            is_library: maker.call.name == "add_library",
            has_cpp20: has_own(name, "INTERFACE"),
            passes_on_cpp20: has_own(name, "PRIVATE"),
            links: libraries.collect(),
        }
    };
    let makers = commands.iter().filter(|it| MAKE_TARGETS.contains(&&*it.call.name));
    makers.filter(|it| !it.has("ALIAS") && !it.has("IMPORTED")).map(target).collect()
}

//! The standards of a CMake file. A few plain forms bind code, and any other can only lower.

use std::path::Path;

use shiftlint_syntax::Language;

use super::declarations::{COMPILER_DEFAULT, CmakeInclude, CmakeTarget, Declarations, Standard};
use super::words::{Call, calls, flag_standard};
use crate::flags;

const BLOCKS: [&str; 6] = ["if", "function", "macro", "foreach", "while", "block"];
const OF_TARGETS: [&str; 4] =
    ["target_compile_features", "target_compile_options", "set_target_properties", "set_property"];
const MAKE_TARGETS: [&str; 2] = ["add_library", "add_executable"];
/// CMake's own commands that compile nothing of the project. A last `_` stands for any ending.
const INERT: &str = "cmake_ project set set_ unset option list string math message if else elseif foreach \
    while block function macro find_ check_ get_ file include include_ configure_file enable_ add_compile_ \
    add_definitions add_link_options link_ mark_as_advanced target_ install export add_test \
    add_dependencies add_custom_ source_group execute_process configure_package_config_file \
    write_basic_package_version_file gtest_discover_tests";
const ADD_FLAGS: [&str; 2] = ["add_compile_options", "add_definitions"];

struct Command<'a> {
    call: Call<'a>,
    /// It always runs, and no option or generator expression can change what it says.
    is_plain: bool,
    /// It runs only if the function or macro around it is called.
    is_in_function: bool,
}

impl<'a> Command<'a> {
    fn first(&self) -> &'a str {
        self.call.arguments.first().copied().unwrap_or_default()
    }

    fn has(&self, word: &str) -> bool {
        self.call.arguments.contains(&word)
    }

    /// A property's value may be spelt like a target.
    fn is_about(&self, target: &str) -> bool {
        self.call
            .arguments
            .iter()
            .take_while(|it| !it.starts_with("PROPERT"))
            .any(|it| *it == target)
    }

    /// A command that is not known may be a function that makes a target.
    fn is_inert(&self) -> bool {
        let name = self.call.name.as_str();
        let is_known = |it: &str| {
            if it.ends_with('_') {
                name.starts_with(it)
            } else {
                name == it || name.strip_prefix("end") == Some(it)
            }
        };
        self.is_in_function || INERT.split(' ').any(is_known)
    }

    fn may_hide_target(&self) -> bool {
        let name = self.call.name.as_str();
        match name {
            // A folder outside this one may be read as a part of another project.
            "add_subdirectory" => self.first().contains("..") || self.first().contains('$'),
            "fetchcontent_declare" | "fetchcontent_makeavailable" | "return" => false,
            _ => !MAKE_TARGETS.contains(&name) && !self.is_inert(),
        }
    }

    fn may_override_flags(&self) -> bool {
        let names = |word: &str| self.call.arguments.iter().any(|it| it.contains(word));
        let replaces = match self.call.name.as_str() {
            "set" | "unset" => {
                self.first().ends_with("_FLAGS")
                    && self.sets_variable().is_some()
                    && !names(&format!("${{{}}}", self.first()))
                    && !names("-std=")
            }
            "string" => self.first() != "APPEND" && names("_FLAGS"),
            name => name == "target_compile_features",
        };
        replaces || names("_EXTENSIONS")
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
    let early = commands.iter().take_while(|it| it.is_inert()).count();
    let (mut standards, mut of_targets) = (Vec::new(), Vec::new());
    for (index, command) in commands.iter().enumerate() {
        let (name, offset) = (command.call.name.as_str(), command.call.offset);
        let mentions = mentions(command, &commands);
        if matches!(name, "if" | "elseif" | "message") {
            continue;
        }
        let is_flag = !command.first().ends_with("_STANDARD");
        if let Some(language) = command.sets_variable().filter(|_| !is_flag && mentions.is_empty())
        {
            standards.push(Standard {
                language,
                year: COMPILER_DEFAULT,
                is_global: false,
                is_flag,
                offset,
            });
        }
        let is_global =
            index < early && (ADD_FLAGS.contains(&name) || command.sets_variable().is_some());
        standards.extend(mentions.iter().map(|it| Standard {
            language: it.language,
            year: it.year,
            is_global: is_global && it.is_plain,
            is_flag,
            offset,
        }));
        of_targets.extend(mentions.into_iter().filter(|_| OF_TARGETS.contains(&name)));
    }
    let include = |it: &Command| {
        let stem = Path::new(it.first()).file_stem().filter(|_| it.call.name == "include")?;
        Some(CmakeInclude {
            stem: stem.to_string_lossy().into(),
            is_plain: it.is_plain,
            offset: it.call.offset,
        })
    };
    Declarations {
        standards,
        includes: commands[..early].iter().filter_map(include).collect(),
        is_inert: early == commands.len(),
        may_override_flags: commands.iter().any(Command::may_override_flags),
        has_unseen_targets: commands.iter().any(Command::may_hide_target),
        is_project: commands.iter().any(|it| it.call.name == "project"),
        targets: targets(&of_targets, &commands),
        ..Default::default()
    }
}

fn commands(text: &str) -> Vec<Command<'_>> {
    let (mut open, mut may_have_left) = (Vec::new(), false);
    let command = |call| {
        let Call { name, arguments, .. }: &Call = &call;
        // Even `if(NOT CMAKE_CXX_STANDARD)` counts: it lets a build choose an older one.
        open.extend(BLOCKS.iter().find(|it| **it == name));
        open.pop_if(|it: &mut &str| name.strip_prefix("end") == Some(it));
        let is_in_function = open.iter().any(|it| matches!(*it, "function" | "macro"));
        may_have_left |= name == "return" && !is_in_function;
        let varies = |it: &&str| {
            it.contains("$<") || matches!(*it, "CACHE" | "PARENT_SCOPE" | "debug" | "optimized")
        };
        let is_plain = open.is_empty() && !may_have_left && !arguments.iter().any(varies);
        Command { is_plain, is_in_function, call }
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
        let between = it.call.offset..user.call.offset;
        let may_change =
            all.iter().any(|it| it.call.name == "include" && between.contains(&it.call.offset));
        Some((*it.call.arguments.get(1)?, it.is_plain && !between.is_empty() && !may_change))
    };
    let values: Vec<_> = settings.filter_map(value).collect();
    if values.is_empty() { vec![(argument, false)] } else { values }
}

fn targets(mentions: &[Mention], commands: &[Command]) -> Vec<CmakeTarget> {
    let has_own = |target: &str, unless: &str| {
        let mut firm = mentions.iter().filter(|it| it.is_plain && it.language == Language::Cpp);
        firm.any(|it| {
            it.year > COMPILER_DEFAULT && it.command.is_about(target) && it.visibility != unless
        })
    };
    let target = |maker: &Command| {
        let name = maker.first();
        // A variable may name one target after another.
        let is_unique = commands
            .iter()
            .filter(|it| MAKE_TARGETS.contains(&&*it.call.name) && it.first() == name)
            .count()
            == 1;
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
            has_cpp20: is_unique && has_own(name, "INTERFACE"),
            passes_on_cpp20: is_unique && has_own(name, "PRIVATE"),
            links: libraries.collect(),
        }
    };
    let makers = commands.iter().filter(|it| MAKE_TARGETS.contains(&&*it.call.name));
    makers.filter(|it| !it.has("ALIAS") && !it.has("IMPORTED")).map(target).collect()
}

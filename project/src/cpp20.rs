//! Whether a whole project plainly has C++20, and so `<bit>`.
//!
//! Which target compiles which file cannot be read off the text, given globs and variables. So every
//! target must have the standard, and no file of any tool may speak against it.

use std::path::Path;
use std::sync::LazyLock;

use itertools::Itertools;
use regex::bytes::Regex;
use shiftlint_syntax::Language;

use crate::build_files::{
    BuildFile, COMPILER_DEFAULT, CmakeTarget, is_cmake_or_meson, is_makefile, is_tool_file,
};
use crate::includes::Includes;
use crate::layout::{folder_of, is_side_project, is_vendored_apart};
use crate::projects::Projects;
use crate::tree::{any_text, file_name};

/// How deep the files that a CMake list includes are followed.
const MAX_DEPTH: usize = 3;

fn pattern(text: &str) -> Regex {
    Regex::new(&format!("(?-u){text}")).expect("a valid pattern")
}

/// An older standard, one that is put together, or a compiler that is run by hand.
static DISSENT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r#"(?i)(c|gnu)\+\+((98|03|0x|1[147yz]|2a)\b|\$)|stdcpp1|cpp_std=['"]"#,
        r#"|((cxx|cpp)_?(std|standard)_?["': =]*|STDCXX[(_]\[?)((98|1[147])\b|\$)"#,
        r"|(\b(c|g|clang)\+\+|CXX_COMPILER\}|\$\{?\w*CXX\b)(.|\\\r?\n)*(\.c(c|pp|xx)\b| -[co] )",
        r#"|try_(run|compile) .*\.c(c|pp|xx)\b|include \( \S*CMakeLists|PROPERTY CXX_STANDARD\n|import "C""#
    ))
});

impl Projects {
    /// Whether CMake and Meson ask for a standard newer than the default wherever they compile.
    /// It also holds for a project that uses neither.
    pub(crate) fn are_lists_new(&self, file: &Path, language: Language, is_header: bool) -> bool {
        let all = self.build_files(file);
        let own = all
            .iter()
            .filter(|it| is_cmake_or_meson(&it.path) && !is_vendored_apart(&it.path, file));
        let lists = Lists { all: own.collect(), language };
        let asks = |it: &&BuildFile| {
            it.declarations.targets.iter().any(|it| is_header || it.is_compiled)
                || (!is_module(it) && lists.sets_folder(it))
        };
        (lists.all.iter().all(|it| is_module(it)) || lists.all.iter().any(asks))
            && lists.all.iter().all(|it| lists.is_new(it, is_header))
            && !(is_header && self.has_includer_outside(file, &lists))
    }

    /// Something else builds such a file, to a standard that is not known.
    fn has_includer_outside(&self, header: &Path, lists: &Lists) -> bool {
        let folders = lists.all.iter().filter(|it| !is_module(it)).map(|it| folder_of(&it.path));
        let is_listed = |path: &Path| folders.clone().any(|it| path.starts_with(it));
        folders.clone().next().is_some()
            && !self.root_of(header).is_some_and(|root| is_listed(&root))
            && Includes::new(self, header, &[]).including_units().any(|it| !is_listed(&it))
    }

    /// Whether some build may lack `<bit>` although the standard that is declared has it.
    /// `database` is the one that has been read.
    pub(crate) fn speaks_against_cpp20(&self, file: &Path, database: Option<&Path>) -> bool {
        let Some(root) = self.root_of(file) else { return false };
        let all = self.build_files(file);
        let own = all.iter().filter(|it| !is_vendored_apart(&it.path, file)).collect_vec();
        let has_new_bazel =
            own.iter().any(|it| it.path.ends_with(".bazelrc") && always_has_cpp20(it));
        let dissents = |it: &&BuildFile| match is_cmake_or_meson(&it.path) {
            true => {
                let may_be_skipped = it.text.contains("include_guard(GLOBAL")
                    && !it.declarations.standards.is_empty();
                DISSENT.is_match(it.code().as_bytes())
                    || it.text.contains("UNITY_BUILD")
                    || may_be_skipped
            }
            false => {
                let name = file_name(&it.path).to_string_lossy();
                let is_bazel = name == "BUILD" || name.contains(".bazel") || name.ends_with(".bzl");
                let is_excused = always_has_cpp20(it) || (has_new_bazel && is_bazel);
                DISSENT.is_match(it.text.as_bytes()) || (!is_excused && may_compile(it, file))
            }
        };
        let in_tools = || {
            let tree = self.trees.get(&root);
            let is_other_database =
                |it: &Path| it.ends_with("compile_commands.json") && Some(it) != database;
            let tools = tree
                .files
                .iter()
                .map(|it| &**it)
                .filter(|it| is_tool_file(it) || is_other_database(it));
            let tools = tools.filter(|it| !is_vendored_apart(it, &root.join("file"))).collect_vec();
            any_text(&tools, |_, text| DISSENT.is_match(text))
        };
        own.iter().any(|it| it.declarations.is_freestanding || dissents(it))
            || self.dissenting_tools.get(&root, in_tools)
    }
}

/// For a file of another build system. A makefile needs no rule to compile, so it must show that it
/// only runs CMake or Meson.
fn may_compile(other: &BuildFile, file: &Path) -> bool {
    static COMPILES: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"\bCXX|\+\+|\.(c(c|pp|xx)|o)\b|cc_(library|binary)"));
    let is_foreign =
        |line: &&str| ["cmake", "meson", "-format", "-tidy"].iter().any(|it| line.contains(it));
    let is_for_docs =
        is_side_project(&other.path, file) && other.path.to_string_lossy().contains("doc");
    let (foreign, own): (Vec<_>, Vec<_>) = other.text.lines().partition(is_foreign);
    own.iter().any(|line| COMPILES.is_match(line.as_bytes()))
        || (is_makefile(&other.path) && foreign.is_empty() && !is_for_docs)
}

/// Whether a makefile or a `.bazelrc` asks for it before its first condition, and no line goes round that.
fn always_has_cpp20(other: &BuildFile) -> bool {
    static ASKS: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"^(CXXFLAGS\s*[+:]?=|(build|common) )[^#]*-std=(c|gnu)\+\+2[036bc]")
    });
    static EVADES: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"\bCXXFLAGS\s*:?=|^\t@?\$[({]\w*CXX\w*[)}].*(\.c(c|pp|xx)\b| -c |\$<)")
    });
    let evades = |line: &str| {
        EVADES.is_match(line.as_bytes()) && !line.contains("-std=") && !line.contains("(CXXFLAGS)")
    };
    let mut plain = other.text.lines().take_while(|it| !it.starts_with("if"));
    plain.any(|it| ASKS.is_match(it.as_bytes()))
        && !other
            .text
            .lines()
            .skip_while(|it| !ASKS.is_match(it.as_bytes()) && !it.starts_with('\t'))
            .any(evades)
}

/// The CMake and Meson files of a project.
struct Lists<'a> {
    all: Vec<&'a BuildFile>,
    language: Language,
}

fn is_module(file: &BuildFile) -> bool {
    file.path.extension().is_some_and(|it| it == "cmake")
}

impl Lists<'_> {
    fn is_new(&self, file: &BuildFile, is_header: bool) -> bool {
        let own = &file.declarations;
        // Code outside the project may include a library's header too.
        let is_new = |it: &CmakeTarget| {
            self.language == Language::Cpp
                && (!it.is_compiled
                    || it.has_cpp20
                    || it.links.iter().any(|name| self.passes_on(file, name)))
                && (!is_header || !it.is_library || it.passes_on_cpp20)
        };
        let has_new_folder = match is_module(file) {
            true => self.all.iter().all(|it| is_module(it) || self.has_new_folder(it)),
            false => self.has_new_folder(file),
        };
        own.standards.iter().all(|it| it.language != self.language || it.year > COMPILER_DEFAULT)
            && (has_new_folder || (!own.has_unseen_targets && own.targets.iter().all(is_new)))
    }

    /// Whether each target that `user` may mean by the name gives C++20 to what links it.
    fn passes_on(&self, user: &BuildFile, name: &String) -> bool {
        let files = self.all.iter().filter(|it| !name.contains('$') || it.path == user.path);
        let mut meant = files
            .flat_map(|it| &it.declarations.targets)
            .filter(|it| it.names.contains(name))
            .peekable();
        meant.peek().is_some() && meant.all(|it| it.passes_on_cpp20)
    }

    /// A list with a `project()` may be configured without those above it.
    fn has_new_folder(&self, list: &BuildFile) -> bool {
        let is_above = |it: &&&BuildFile| {
            file_name(&it.path) == file_name(&list.path)
                && list.path.starts_with(folder_of(&it.path))
        };
        let above =
            self.all.iter().filter(is_above).sorted_by_key(|it| it.path.iter().count()).rev();
        above.take_while_inclusive(|it| !it.declarations.is_project).any(|it| self.sets_folder(it))
    }

    fn sets_folder(&self, list: &BuildFile) -> bool {
        let in_module = list.declarations.includes.iter().find(|include| {
            let only = self.modules(&include.stem).exactly_one().ok();
            include.is_plain && only.is_some_and(|it| self.has_setting(it, 1))
        });
        self.has_setting(list, 0)
            || in_module.is_some_and(|it| self.is_inert_before(list, it.offset, 0))
    }

    /// Whether the file sets the standard for all that follows, before anything can make a target.
    fn has_setting(&self, file: &BuildFile, depth: usize) -> bool {
        let keeps_flags = || self.all.iter().all(|it| !it.declarations.may_override_flags);
        let mut standards = file.declarations.standards.iter();
        let setting = standards.find(|it| {
            it.is_global && it.language == self.language && (!it.is_flag || keeps_flags())
        });
        setting.is_some_and(|it| self.is_inert_before(file, it.offset, depth))
    }

    fn is_inert_before(&self, file: &BuildFile, offset: usize, depth: usize) -> bool {
        let includes = file.declarations.includes.iter().filter(|it| it.offset < offset);
        includes.flat_map(|it| self.modules(&it.stem)).all(|it| {
            depth < MAX_DEPTH
                && it.declarations.is_inert
                && self.is_inert_before(it, usize::MAX, depth + 1)
        })
    }

    /// None for one of CMake's own.
    fn modules(&self, stem: &str) -> impl Iterator<Item = &BuildFile> {
        let is_named = move |it: &&BuildFile| it.path.file_stem().is_some_and(|it| it == stem);
        self.all.iter().copied().filter(|it| is_module(it)).filter(is_named)
    }
}

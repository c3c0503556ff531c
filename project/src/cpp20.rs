//! Whether every build that may compile a file plainly has C++20, and so `<bit>`.

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use itertools::Itertools;
use regex::Regex;
use shiftlint_syntax::{Language, find_word, is_unit};

use crate::build_files::{BuildFile, COMPILER_DEFAULT, is_cmake_or_meson};
use crate::layout::{folder_of, is_vendored_apart};
use crate::tree::file_name;

/// The build files of a project, as far as they bear on one source or header.
pub(crate) struct Builds<'a> {
    all: Vec<&'a BuildFile>,
    file: &'a Path,
    /// The file, or the translation units that include it.
    units: Arc<[PathBuf]>,
}

fn names(build: &BuildFile, unit: &Path) -> bool {
    find_word(build.text.as_bytes(), &file_name(unit).to_string_lossy()).next().is_some()
}

fn is_list(build: &BuildFile) -> bool {
    is_cmake_or_meson(&build.path) && build.path.extension().is_some_and(|it| it != "cmake")
}

impl<'a> Builds<'a> {
    pub(crate) fn new(all: &'a [BuildFile], file: &'a Path, units: Arc<[PathBuf]>) -> Self {
        Self {
            all: all.iter().filter(|it| !is_vendored_apart(&it.path, file)).collect(),
            file,
            units,
        }
    }

    /// Whether CMake or Meson asks for a standard newer than the default wherever they compile the file.
    pub(crate) fn are_new(&self, language: Language) -> bool {
        let is_new = |unit: &PathBuf| {
            let mut naming =
                self.all.iter().filter(|it| is_cmake_or_meson(&it.path) && names(it, unit));
            self.owner(unit, language).is_some_and(|it| self.has_new_sources(it, language))
                && naming
                    .all(|it| it.declarations.lends_sources || self.has_new_sources(it, language))
        };
        // Code outside the project may include a library's header too.
        let serves_users = |list: &BuildFile| {
            let targets = &list.declarations.targets;
            self.has_new_folder(list, language)
                || (language == Language::Cpp
                    && targets.iter().all(|it| !it.is_library || it.passes_on_cpp20))
        };
        self.units.iter().all(is_new)
            && (is_unit(self.file)
                || self
                    .owner(self.file, language)
                    .is_some_and(|it| serves_users(it) && self.has_new_sources(it, language)))
    }

    /// Whether another build system may compile the file, and does not plainly ask for C++20.
    pub(crate) fn may_be_older_elsewhere(&self) -> bool {
        static PATTERNS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
            let lead = r#"((c|gnu)\+\+|stdcpp|cxx_std_|CXX_STANDARD["': =]+|STDCXX[(_]\[?)"#;
            [
                format!(r"{lead}((98|03|0x|1[147yz]|2a)(?-u:\b)|\$)"),
                format!("{lead}2[036bc]"),
                r"(?-u:\b)CXX|(g|clang)\+\+|\.c(c|pp|xx)(?-u:\b)|cc_(library|binary)".to_owned(),
            ]
            .map(|text| Regex::new(&text).expect("a valid pattern"))
        });
        let [older, newer, compiles] = &*PATTERNS;
        self.all.iter().filter(|it| !is_cmake_or_meson(&it.path)).any(|other| {
            let may_compile = || {
                (self.file.starts_with(folder_of(&other.path)) && compiles.is_match(&other.text))
                    || self.units.iter().any(|unit| names(other, unit))
            };
            older.is_match(&other.text) || (may_compile() && !newer.is_match(&other.text))
        })
    }

    /// The lists in the folders above a path, nearest first.
    fn lists_above(&self, path: &Path) -> impl Iterator<Item = &'a BuildFile> + use<'a> {
        let above =
            self.all.iter().filter(|it| is_list(it) && path.starts_with(folder_of(&it.path)));
        above.copied().sorted_by_key(|it| it.path.iter().count()).rev()
    }

    /// The list whose targets have the file.
    fn owner(&self, file: &Path, language: Language) -> Option<&'a BuildFile> {
        self.lists_above(file).find(|list| {
            let own = &list.declarations;
            !own.lends_sources
                && (!own.targets.is_empty()
                    || own.has_unseen_targets
                    || self.sets_folder(list, language))
        })
    }

    fn sets_folder(&self, list: &BuildFile, language: Language) -> bool {
        let is_included = |it: &&BuildFile| {
            !is_list(it)
                && list.declarations.includes.iter().any(|stem| it.path.file_stem() == Some(stem))
        };
        let files = self.all.iter().copied().filter(is_included).chain([list]);
        let mut standards = files.flat_map(|it| &it.declarations.standards);
        standards.any(|it| it.is_global && it.language == language && it.year > COMPILER_DEFAULT)
    }

    fn has_new_folder(&self, list: &BuildFile, language: Language) -> bool {
        let above = self
            .lists_above(&list.path)
            .filter(|it| !is_list(list) || file_name(&it.path) == file_name(&list.path));
        above
            .take_while_inclusive(|it| !it.declarations.is_project)
            .any(|it| self.sets_folder(it, language))
    }

    fn has_new_sources(&self, list: &BuildFile, language: Language) -> bool {
        let own = &list.declarations;
        let passes_on = |name: &String| {
            let mut targets = self.all.iter().flat_map(|it| &it.declarations.targets);
            targets.any(|it| it.passes_on_cpp20 && it.names.contains(name))
        };
        let has_new_targets = || {
            let mut compiled = own.targets.iter().filter(|it| it.is_compiled).peekable();
            language == Language::Cpp
                && !own.has_unseen_targets
                && (compiled.peek().is_some() || !is_unit(self.file))
                && compiled.all(|it| it.has_cpp20 || it.links.iter().any(passes_on))
        };
        own.standards.iter().all(|it| it.language != language || it.year > COMPILER_DEFAULT)
            && (self.has_new_folder(list, language) || has_new_targets())
    }
}

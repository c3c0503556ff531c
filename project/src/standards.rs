//! The lowest language standard that a project declares.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use regex::bytes::Regex;
use shiftlint_syntax::{Language, Source, is_unit};

use crate::build_files;
use crate::build_files::{BuildFiles, is_build_file, is_cmake_or_meson, is_makefile};
use crate::configuration::Build;
use crate::layout::{folder_of, is_side_project, is_source_folder, is_vendored_apart};
use crate::projects::Projects;
use crate::tree::{FileTree, any_text, file_name};

/// What compilers assume unasked. Anything newer brings a header that a fix would rely on, so it
/// counts only if every build is known to ask for it.
pub const COMPILER_DEFAULT: u16 = 2017;

impl Projects {
    /// `None` if nothing is declared for the file.
    pub fn lowest_standard(&self, file: &Path, build: &Build, language: Language) -> Option<u16> {
        let given = if language == Language::C { build.c } else { build.cpp };
        if given.chosen.is_some() {
            return given.chosen;
        }
        let mut years = Vec::from_iter(given.in_database);
        let mut is_declared = given.in_database.is_some() && !given.uses_default;
        let mut is_firm = is_declared;
        for (path, declarations) in self.build_files(file).iter() {
            let governs = governs(path, file);
            if is_side_project(path, file) || (is_makefile(path) && !governs) {
                continue;
            }
            for standard in declarations.standards.iter().filter(|it| it.language == language) {
                years.push(standard.year);
                is_declared |= governs;
                is_firm |= governs && standard.is_firm;
            }
        }
        if !is_firm || given.uses_default {
            years.push(COMPILER_DEFAULT);
        }
        years.into_iter().min().filter(|_| is_declared)
    }

    /// Whether anything hints at a build with an older C++, in the files that are not read for more.
    /// A header is built by tests and examples too.
    pub(crate) fn may_be_built_before_cpp20(&self, source: &Source, build: &Build) -> bool {
        static TESTS_VERSION: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"(?-u)__cplusplus\s*[<>]").expect("a valid pattern"));
        static OLDER: LazyLock<Regex> = LazyLock::new(|| {
            let lead = r#"(c|gnu)\+\+|stdcpp|cxx_std_|CXX_STANDARD["': =]+|STDCXX[(_]\[?"#;
            Regex::new(&format!(r"(?-u)({lead})(98|03|0x|1[147yz])\b")).expect("a valid pattern")
        });
        let file = &source.path;
        let hints_at_older = |tree: Arc<FileTree>| {
            let bears = |path: &&Path| match is_side_project(path, file) {
                true => !is_unit(file) && !is_vendored_apart(path, file),
                false => !is_cmake_or_meson(path) && governs(path, file),
            };
            let files = tree.files.iter().map(|path| &**path).filter(|path| is_build_file(path));
            any_text(&files.filter(bears).collect::<Vec<_>>(), |_, text| OLDER.is_match(text))
        };
        build.cpp.chosen.is_none()
            && (TESTS_VERSION.is_match(&source.text)
                || self.tree_of(file).is_some_and(hints_at_older))
    }

    /// Whether a build file of `file` takes the standard library away.
    pub(crate) fn is_declared_freestanding(&self, file: &Path) -> bool {
        self.build_files(file).iter().any(|(path, declarations)| {
            declarations.is_freestanding && governs(path, file) && !is_side_project(path, file)
        })
    }

    fn build_files(&self, file: &Path) -> BuildFiles {
        let Some(root) = self.root_of(file) else { return Arc::default() };
        self.build_files.get(&root, || {
            let tree = self.trees.get(&root);
            let paths =
                tree.files.iter().filter(|path| is_cmake_or_meson(path) || is_makefile(path));
            Arc::new(
                paths.filter_map(|path| Some((path.clone(), build_files::read(path)?))).collect(),
            )
        })
    }
}

/// Whether a build file speaks for `file`. One that does not can lower its standard, not set it.
fn governs(build_file: &Path, file: &Path) -> bool {
    let is_build_support = |folder: &&Path| {
        let name = file_name(folder).to_string_lossy().to_lowercase();
        (name.contains("cmake") || name.starts_with("build") || name == "meson")
            && !file.starts_with(folder)
    };
    let folder = folder_of(build_file);
    let scope =
        folder.ancestors().take(3).filter(is_build_support).last().map_or(folder, folder_of);
    let holds_its_headers = !is_unit(file)
        && is_source_folder(scope)
        && file.starts_with(scope.with_file_name("include"));
    file.starts_with(scope) || holds_its_headers
}

//! The lowest language standard that a project declares.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use regex::bytes::Regex;
use shiftlint_syntax::{Language, Source, is_unit};

use crate::build_files::{
    BuildFile, BuildFiles, COMPILER_DEFAULT, Reach, is_build_file, is_cmake_or_meson, is_read,
};
use crate::configuration::Build;
use crate::includes::Includes;
use crate::layout::{folder_of, is_side_project, is_source_folder, is_vendored_apart};
use crate::origin::Origin;
use crate::projects::Projects;
use crate::tree::{FileTree, any_text, file_name};

const CMAKE_LISTS: &str = "CMakeLists.txt";
/// How many of the files that include a header are asked for their standard.
const MAX_UNITS: usize = 500;

impl Projects {
    /// `None` if nothing is declared for the file.
    pub fn lowest_standard(&self, file: &Path, build: &Build, language: Language) -> Option<u16> {
        self.declared_standard(file, build, language).map(|found| found.0)
    }

    pub(crate) fn declared_standard(
        &self,
        file: &Path,
        build: &Build,
        language: Language,
    ) -> Option<(u16, Origin)> {
        let given = if language == Language::C { build.c } else { build.cpp };
        if let Some(year) = given.chosen {
            return Some((year, Origin::User));
        }
        let mut years =
            Vec::from_iter(given.in_database.map(|year| (year, build.database.clone())));
        let mut is_declared = given.in_database.is_some() && !given.uses_default;
        let mut is_firm = is_declared;
        for declaring in self.build_files(file).iter() {
            let (path, governs) = (&declaring.path, governs(&declaring.path, file));
            if is_side_project(path, file) || !(governs || is_cmake_or_meson(path)) {
                continue;
            }
            for standard in
                declaring.declarations.standards.iter().filter(|it| it.language == language)
            {
                years.push((standard.year, declaring.origin(standard.offset)));
                is_declared |= governs;
                is_firm = is_firm
                    || (standard.year > COMPILER_DEFAULT
                        && self.binds(declaring, standard.reach, file));
            }
        }
        let (year, origin) = years.into_iter().min_by_key(|it| it.0).filter(|_| is_declared)?;
        Some((
            if is_firm && !given.uses_default { year } else { year.min(COMPILER_DEFAULT) },
            origin,
        ))
    }

    /// Whether every compilation of `file` has a standard of that reach.
    fn binds(&self, declaring: &BuildFile, reach: Reach, file: &Path) -> bool {
        let all = self.build_files(file);
        let includes_it = |list: &&BuildFile| {
            let is_named = |stem| declaring.path.file_stem() == Some(stem);
            list.path.ends_with(CMAKE_LISTS)
                && list.declarations.includes.iter().any(|it| is_named(it.as_os_str()))
        };
        let is_module = declaring.path.extension().is_some_and(|it| it == "cmake");
        let lists = all
            .iter()
            .filter(|it| if is_module { includes_it(it) } else { it.path == declaring.path });
        lists.filter(|list| governs(&list.path, file)).any(|list| match reach {
            Reach::Unsure => false,
            Reach::Folder
                if is_unit(file) || self.root_of(file).as_deref() == list.path.parent() =>
            {
                true
            }
            Reach::Folder => {
                let includes = Includes::new(self, file, &[]);
                includes.including_units().take(MAX_UNITS).all(|unit| governs(&list.path, &unit))
            }
            Reach::Targets { sources, headers } => {
                // A folder with a list of its own may make targets of its own.
                let mut between =
                    folder_of(file).ancestors().take_while(|it| !list.path.starts_with(it));
                !is_module
                    && if is_unit(file) { sources } else { headers }
                    && !between.any(|it| it.join(CMAKE_LISTS).is_file())
            }
        })
    }

    /// Whether anything hints at a build with an older C++, in the files that are not read for more.
    /// A header is built by tests and examples too.
    pub(crate) fn may_be_built_before_cpp20(&self, source: &Source, build: &Build) -> bool {
        static TESTS_VERSION: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"(?-u)__cplusplus\s*[<>]").expect("a valid pattern"));
        static OLDER: LazyLock<Regex> = LazyLock::new(|| {
            let lead = r#"(c|gnu)\+\+|stdcpp|cxx_std_|CXX_STANDARD["': =]+|STDCXX[(_]\[?"#;
            Regex::new(&format!(r"(?-u)({lead})(98|03|0x|1[147yz]|2a)\b")).expect("a valid pattern")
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
        self.build_files(file).iter().any(|BuildFile { path, declarations, .. }| {
            declarations.is_freestanding && governs(path, file) && !is_side_project(path, file)
        })
    }

    pub(crate) fn build_files(&self, file: &Path) -> BuildFiles {
        let Some(root) = self.root_of(file) else { return Arc::default() };
        self.build_files.get(&root, || {
            let tree = self.trees.get(&root);
            let paths = tree.files.iter().filter(|path| is_read(path));
            Arc::new(paths.filter_map(|path| BuildFile::read(path)).collect())
        })
    }
}

/// Whether a build file speaks for `file`. One that does not can lower its standard, not set it.

pub(crate) fn governs(build_file: &Path, file: &Path) -> bool {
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

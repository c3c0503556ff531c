//! The lowest language standard that a project declares.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use regex::bytes::Regex;
use shiftlint_syntax::{Language, Source, is_unit};

use crate::build_files::{
    BuildFile, BuildFiles, COMPILER_DEFAULT, is_build_file, is_cmake_or_meson,
};
use crate::configuration::Build;

use crate::layout::{folder_of, is_side_project, is_source_folder, is_vendored_apart};
use crate::origin::Origin;
use crate::projects::Projects;
use crate::tree::file_name;

pub(crate) struct DeclaredStandard {
    pub year: u16,
    /// The origin names a newer one, which not every build is known to have.
    pub is_capped: bool,
    pub origin: Origin,
}

impl Projects {
    /// `None` if nothing is declared for the file.
    pub fn lowest_standard(&self, file: &Path, build: &Build, language: Language) -> Option<u16> {
        self.declared_standard(file, build, language).map(|found| found.year)
    }

    pub(crate) fn declared_standard(
        &self,
        file: &Path,
        build: &Build,
        language: Language,
    ) -> Option<DeclaredStandard> {
        let given = if language == Language::C { build.c } else { build.cpp };
        if let Some(year) = given.chosen {
            return Some(DeclaredStandard { year, is_capped: false, origin: Origin::User });
        }
        let mut years =
            Vec::from_iter(given.in_database.map(|year| (year, build.database.clone())));
        let mut is_declared = given.in_database.is_some() && !given.uses_default;
        let is_in_database = is_declared;
        let all = self.build_files(file);
        for declaring in all.iter() {
            let (path, governs) = (&declaring.path, governs(&declaring.path, file));
            let is_side = is_side_project(path, file);
            // Tests and examples include the project's headers.
            let is_apart = if is_unit(file) { is_side } else { is_vendored_apart(path, file) };
            if is_apart || !(governs || is_cmake_or_meson(path)) {
                continue;
            }
            for standard in
                declaring.declarations.standards.iter().filter(|it| it.language == language)
            {
                years.push((standard.year, declaring.origin(standard.offset)));
                is_declared |= governs && !is_side;
            }
        }
        let named = is_declared.then(|| self.older_standard(file, language))?;
        let (year, origin) = years.into_iter().chain(named).min_by_key(|it| it.0)?;
        let is_capped = year > COMPILER_DEFAULT
            && (given.uses_default
                || !(is_in_database
                    || all.iter().any(|it| {
                        is_cmake_or_meson(&it.path)
                            && !it.path.to_string_lossy().ends_with(".cmake")
                    }))
                || !self.are_lists_new(file, language, !is_unit(file)));
        Some(DeclaredStandard {
            year: if is_capped { COMPILER_DEFAULT } else { year },
            is_capped,
            origin,
        })
    }

    /// Whether the source, or a file of another build system, hints at an older C++.
    pub(crate) fn may_be_built_before_cpp20(&self, source: &Source, build: &Build) -> bool {
        static TESTS_VERSION: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"(?-u)__cplusplus\s*[<>]").expect("a valid pattern"));
        build.cpp.chosen.is_none()
            && (TESTS_VERSION.is_match(&source.text)
                || self.speaks_against_cpp20(&source.path, build.database.path()))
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
            let paths = tree.files.iter().filter(|path| is_build_file(path));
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

//! The other builds that a fix must hold in.

use bstr::ByteSlice;
use itertools::Itertools;
use shiftlint_syntax::{Language, Source, is_unit};

use crate::build_files::oldest;
use crate::configuration::{Build, BuildSettings, Portability};
use crate::layout::is_side_project;
use crate::projects::Projects;
use crate::scan;
use crate::tree::any_text;

impl Projects {
    /// Asked only for files with a finding. `triples` are those of its targets.
    pub fn portability(
        &self,
        source: &Source,
        build: &Build,
        settings: &BuildSettings,
        triples: &[&str],
    ) -> Portability {
        let declared = self.declared_standard(&source.path, build, build.language);
        let standard = declared.as_ref().map_or(oldest(build.language), |it| it.year);
        let also_cpp = self.is_also_cpp(source, build);
        let has_bit_header = if build.language == Language::C {
            standard >= 2023 && !also_cpp && self.always_includes_stdbit(source)
        } else {
            standard >= 2020
                && !self.may_lack_library(source, build, triples)
                && !self.may_be_built_before_cpp20(source, build)
        };
        let (lacks_builtins, compilers_origin) = self.lacks_builtins(source, build, settings);
        Portability {
            standard,
            is_standard_capped: declared.as_ref().is_some_and(|it| it.is_capped),
            standard_origin: declared.map(|it| it.origin).unwrap_or_default(),
            also_cpp,
            lacks_builtins,
            compilers_origin,
            device_includer: self.device_includer(&source.path),
            has_bit_header,
        }
    }

    /// In doubt it is: only a header of a project with no C++, outside `include`, is C alone.
    pub fn is_also_cpp(&self, source: &Source, build: &Build) -> bool {
        let may_serve_cpp = || {
            source.text.contains_str("__cplusplus")
                || source.path.iter().any(|folder| folder == "include")
                || self.tree_of(&source.path).is_none_or(|it| it.cpp_units > 0 || it.c_units == 0)
        };
        build.language == Language::C
            && (build.built_as_cpp || (!is_unit(&source.path) && may_serve_cpp()))
    }

    fn may_lack_library(&self, source: &Source, build: &Build, triples: &[&str]) -> bool {
        // The usual toolchains of these ship no C++ library.
        triples.iter().any(|triple| triple.starts_with("avr") || triple.starts_with("bpf"))
            || build.may_lack_library
            || self.is_declared_freestanding(&source.path)
    }

    fn always_includes_stdbit(&self, source: &Source) -> bool {
        const NAME: &str = "stdbit.h";
        let in_project = || {
            let tree = self.tree_of(&source.path)?;
            let includers = tree.includes_named_like(NAME.as_ref()).map(|(file, _)| file);
            let own = includers.filter(|file| !is_side_project(file, &source.path));
            Some(any_text(&own.collect_vec(), |_, text| scan::always_includes(text, NAME)))
        };
        scan::always_includes(&source.text, NAME) || in_project().unwrap_or(false)
    }
}

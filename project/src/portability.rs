//! The other builds that a fix must hold in.

use std::path::Path;
use std::sync::LazyLock;

use bstr::ByteSlice;
use itertools::Itertools;
use regex::bytes::Regex;
use shiftlint_syntax::{Language, Source, is_unit};

use crate::build_files::{is_cmake_or_meson, is_freestanding_flag, is_makefile, oldest};
use crate::configuration::{Build, BuildSettings, Portability};
use crate::files::is_vendored_folder;
use crate::layout::{folder_of, is_side_project, is_vendored_apart};
use crate::projects::Projects;
use crate::scan;
use crate::tree::{any_text, file_name, is_c_family};

impl Projects {
    /// Asked only for files with a finding. `triples` are the targets that the user has named.
    pub fn portability(
        &self,
        source: &Source,
        build: &Build,
        settings: &BuildSettings,
        triples: &[&str],
    ) -> Portability {
        let declared = self.lowest_standard(&source.path, build, build.language);
        let standard = declared.unwrap_or(oldest(build.language));
        let also_cpp = self.is_also_cpp(source, build);
        let has_bit_header = if build.language == Language::C {
            standard >= 2023 && !also_cpp && self.always_includes_stdbit(source)
        } else {
            standard >= 2020
                && !self.may_lack_library(source, build, triples)
                && !self.may_be_built_before_cpp20(source, build)
        };
        let msvc = settings.msvc.unwrap_or_else(|| {
            build.built_by_msvc || mentions_msvc(&source.text) || self.supports_msvc(&source.path)
        });
        Portability { standard, also_cpp, msvc, has_bit_header }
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
        let in_flags = build.flags.iter().filter_map(|flag| flag.strip_prefix("--target="));
        let mut triples = in_flags.chain(triples.iter().copied());
        // The usual toolchains of these ship no C++ library.
        triples.any(|triple| triple.starts_with("avr") || triple.starts_with("bpf"))
            || build.flags.iter().any(|flag| is_freestanding_flag(flag))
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

    /// Whether the project, or a vendored part that holds `file`, mentions MSVC.
    fn supports_msvc(&self, file: &Path) -> bool {
        let Some(root) = self.root_of(file) else { return false };
        // Files see the same evidence if the same vendored folders hold them.
        let below_root = folder_of(file).ancestors().take_while(|folder| *folder != root);
        let is_vendor = |folder: &Path| file_name(folder).to_str().is_some_and(is_vendored_folder);
        let mut parts = below_root.filter(|it| is_vendor(it) || is_vendor(folder_of(it)));
        let part = parts.next().unwrap_or(&root);
        self.msvc.get(part, || {
            let tree = self.trees.get(&root);
            let own = |wanted: fn(&Path) -> bool| {
                let files = tree.files.iter().map(|path| &**path);
                files.filter(|path| wanted(path) && !is_vendored_apart(path, part)).collect_vec()
            };
            let mention_in = |paths: Vec<&Path>| any_text(&paths, |_, text| mentions_msvc(text));
            !own(is_visual_studio_file).is_empty()
                || mention_in(own(|path| is_cmake_or_meson(path) || is_makefile(path)))
                || mention_in(own(is_c_family))
        })
    }
}

fn is_visual_studio_file(path: &Path) -> bool {
    path.extension().is_some_and(|it| it == "vcxproj" || it == "vcproj" || it == "sln")
}

/// Other compilers that lack the GNU builtins count as MSVC does.
fn mentions_msvc(text: &[u8]) -> bool {
    static SIGNS: LazyLock<Regex> = LazyLock::new(|| {
        let macros = "__(TINYC|SDCC|WATCOMC|BORLANDC|IAR_SYSTEMS_ICC|SUNPRO_C)";
        Regex::new(&format!("(?-u)_MSC_(FULL_)?VER|MSVC|'msvc'|{macros}|CC *[:?]?= *(tcc|sdcc)"))
            .expect("a valid pattern")
    });
    SIGNS.is_match(text)
}

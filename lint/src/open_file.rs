//! A file that may hold a candidate, and how it is built.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;
use std::sync::{Arc, OnceLock};

use shiftlint_project::{Build, CertainIncludes, Crate, IndexedFile, Portability, SymbolTable};
use shiftlint_syntax::{Body, FileKind, Hit, Language, Source, is_test_path};

use crate::error::Error;
use crate::reach::Reach;
use crate::settings::Settings;
use crate::targets::FileTarget;
use crate::tools::Tools;

#[derive(Clone)]
pub enum BuildContext {
    C(Build),
    Rust(Crate),
}

impl BuildContext {
    pub fn of(tools: &Tools, source: &Source, settings: &Settings) -> Result<Self, Error> {
        Ok(match FileKind::of(&source.path) {
            Some(FileKind::Rust) => Self::Rust(tools.projects.rust_crate(source, &settings.build)?),
            _ => {
                let mut build = tools.projects.build(source, &settings.build)?;
                tools.adapt_machine(&mut build, &settings.build.clang_flags);
                Self::C(build)
            }
        })
    }
}

pub struct OpenFile<'l> {
    tools: &'l Tools,
    pub symbols: SymbolTable<'l>,
    pub settings: Arc<Settings>,
    pub context: BuildContext,
    pub hits: Vec<Hit>,
    targets: OnceLock<Vec<FileTarget>>,
    portability: OnceLock<Portability>,
    includers: OnceLock<Option<Vec<Arc<IndexedFile>>>>,
    siblings: OnceLock<Vec<Arc<IndexedFile>>>,
    certain_includes: OnceLock<CertainIncludes>,
    raised_lints: OnceLock<BTreeSet<String>>,
    // Later steps fill these in, once for all fixes in the file.
    pub reach: OnceLock<Reach>,
    pub line_limit: OnceLock<usize>,
    pub has_standard_names: OnceLock<bool>,
    pub takes_library_header: OnceLock<bool>,
    pub poisons_builtin: OnceLock<bool>,
    pub has_odd_spelling: OnceLock<bool>,
    pub runtime_helper: OnceLock<Option<String>>,
}

impl<'l> OpenFile<'l> {
    pub fn open(
        tools: &'l Tools,
        source: Source,
        settings: Arc<Settings>,
        hits: Vec<Hit>,
    ) -> Result<Self, Error> {
        let (projects, context) = (&tools.projects, BuildContext::of(tools, &source, &settings)?);
        let (language, flags) = match &context {
            BuildContext::C(build) => (build.language, &build.flags[..]),
            BuildContext::Rust(_) => (Language::Rust, &[][..]),
        };
        let (own, built) = (source.clone(), context.clone());
        let load = move || match &built {
            BuildContext::C(build) => {
                projects.indexes.index(&projects.headers(&own, build), Language::C)
            }
            BuildContext::Rust(_) => {
                projects.indexes.index(&projects.crate_sources(&own), language)
            }
        };
        let symbols = SymbolTable::new(IndexedFile::new(source, language), flags, Box::new(load));
        Ok(Self {
            tools,
            symbols,
            settings,
            context,
            hits,
            targets: OnceLock::new(),
            portability: OnceLock::new(),
            includers: OnceLock::new(),
            siblings: OnceLock::new(),
            certain_includes: OnceLock::new(),
            raised_lints: OnceLock::new(),
            reach: OnceLock::new(),
            line_limit: OnceLock::new(),
            has_standard_names: OnceLock::new(),
            takes_library_header: OnceLock::new(),
            poisons_builtin: OnceLock::new(),
            has_odd_spelling: OnceLock::new(),
            runtime_helper: OnceLock::new(),
        })
    }

    pub fn source(&self) -> &Source {
        &self.symbols.own.source
    }

    pub fn language(&self) -> Language {
        self.symbols.own.text().language
    }

    pub fn portability(&self) -> &Portability {
        self.portability.get_or_init(|| match &self.context {
            BuildContext::C(build) => {
                let triples = self.targets().iter().map(|it| &*it.named.triple).collect::<Vec<_>>();
                self.tools.projects.portability(
                    self.source(),
                    build,
                    &self.settings.build,
                    &triples,
                )
            }
            BuildContext::Rust(_) => Portability::default(),
        })
    }

    /// The files that include this one, directly or not. `None` if there are too many to read.
    pub fn includers(&self) -> Option<&[Arc<IndexedFile>]> {
        let projects = &self.tools.projects;
        let read =
            || Some(projects.indexes.index(&projects.includers(self.source())?, Language::C));
        self.includers.get_or_init(read).as_deref()
    }

    /// What a build may read before this file, and the file itself does not ask for: its includers, and
    /// their other headers.
    pub fn siblings(&self) -> &[Arc<IndexedFile>] {
        self.siblings.get_or_init(|| {
            let (BuildContext::C(build), Some(includers @ [_, ..])) =
                (&self.context, self.includers())
            else {
                return Vec::new();
            };
            let paths: Vec<_> = includers.iter().map(|it| it.source.path.clone()).collect();
            let own: HashSet<_> = self.symbols.files().map(|it| &it.source.path).collect();
            let mut found = self.tools.projects.surroundings(self.source(), build, &paths);
            found.retain(|it| !own.contains(&it.path));
            self.tools.projects.indexes.index(&found, Language::C)
        })
    }

    /// Every file at hand that may be in one translation unit with this one.
    pub fn neighbours(&self) -> impl Iterator<Item = &IndexedFile> {
        self.symbols.files().chain(self.siblings().iter().map(|it| &**it))
    }

    /// The offset from which every build of this file has the header.
    pub fn certainly_includes(&self, header: &Path) -> Option<usize> {
        let all = self
            .certain_includes
            .get_or_init(|| self.tools.projects.certain_includes(&self.symbols));
        all.get(header).copied()
    }

    pub fn raised_lints(&self) -> &BTreeSet<String> {
        self.raised_lints.get_or_init(|| self.tools.projects.raised_lints(self.source()))
    }

    pub fn clippy_settings(&self) -> Option<String> {
        self.tools.projects.clippy_settings(&self.source().path)
    }

    pub fn may_have_macro(&self, name: &str) -> bool {
        self.symbols.is_macro(name) || self.siblings().iter().any(|it| it.defines_macro(name))
    }

    /// Whether CUDA, OpenCL or the like may compile the function.
    pub fn may_run_on_device(&self, body: &Body) -> bool {
        const MARKS: [&str; 5] =
            ["__device__", "__global__", "__kernel", "__OPENCL_VERSION__", "__METAL_VERSION__"];
        let words = body.text.tokens(&body.text.lead_up_to(body.function.body.start));
        let names =
            words.iter().chain(&body.header).filter(|it| it.is_name()).map(|it| it.text.to_owned());
        let behind = self.symbols.names_behind_macros(names.clone());
        // Libraries for such code hide the marks behind macros, in headers that are not at hand.
        let is_mark = |name: String| {
            let is_macro = !name.contains(char::is_lowercase) && !self.symbols.is_macro(&name);
            MARKS.contains(&name.as_str())
                || (is_macro
                    && ["KOKKOS_", "RAJA_", "ALPAKA_", "DEVICE", "CUDA", "GPU"]
                        .iter()
                        .any(|it| name.contains(it)))
        };
        self.portability().device_includer.is_some()
            || names.chain(behind).any(is_mark)
            || body
                .text
                .directives
                .iter()
                .any(|it| MARKS[3..].iter().any(|mark| it.code.contains(mark)))
    }

    pub fn targets(&self) -> &[FileTarget] {
        let (projects, path) = (&self.tools.projects, &self.source().path);
        self.targets.get_or_init(|| match &self.context {
            _ if !self.settings.targets.is_empty() => {
                self.settings.targets.iter().map(FileTarget::typed).collect()
            }
            BuildContext::C(build) => self.tools.targets_of(projects.machines(path, build)),
            BuildContext::Rust(_) => self.tools.targets_of(projects.rust_machines(path)),
        })
    }

    /// The minor version of the rustc at hand, or 0 for a file that rustc does not build.
    pub fn rustc_version(&self) -> Result<u32, Error> {
        match self.context {
            BuildContext::C(_) => Ok(0),
            BuildContext::Rust(_) => Ok(self.tools.compilers.rustc_version()?.minor),
        }
    }

    pub fn is_test(&self) -> bool {
        matches!(&self.context, BuildContext::Rust(package) if package.is_test_code)
            || is_test_path(&self.tools.projects.path_in_project(&self.source().path))
    }

    pub fn unique_name(&self) -> Option<String> {
        self.tools.projects.unique_name(&self.source().path)
    }

    pub fn project_has(&self, name: &str) -> bool {
        !self.tools.projects.files_ending_with(name.as_ref(), &self.source().path).is_empty()
    }

    /// What this file would read for including `header`, which has its quotes or brackets.
    pub fn headers_behind(&self, header: &str) -> Vec<Source> {
        let BuildContext::C(build) = &self.context else { return Vec::new() };
        let include = format!("#include {header}\n").into_bytes();
        self.tools.projects.headers(&Source::new(self.source().path.clone(), include), build)
    }
}

//! What the files around a source say of how it is built. None of them is ever run.
//!
//! | Method of [`Projects`] | Answers | Cost |
//! |---|---|---|
//! | `build(source, settings)` | Language and flags | Lookups |
//! | `portability(source, build, settings)` | Standard, MSVC | May read the tree, once |
//! | `headers(source, build)` | Included texts | A `stat` an include |
//! | `rust_crate(source, settings)`, `crate_sources(source)` | The same for Rust | A `stat` a file |
//! | `for_each_language(source, fixed, build, visit)` | The translation units to compile | May read the tree, once |
//! | `slot(cache, source, build, question)` | What clang has said before | A `stat` a header |

mod build;
mod build_files;
mod database;
mod includes;
mod layout;
mod lints;
mod memo;
mod portability;
mod remembered;
mod rust;
mod rust_modules;
mod scan;
mod standards;
#[cfg(test)]
mod tests;
mod tree;
mod type_probe;
mod types;
mod unit;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use shiftlint_fixes::Span;

use self::includes::Includes;
pub use self::includes::is_system_header;
use self::memo::{Memo, Snapshots};
pub use self::scan::includes;
use self::tree::{Tree, Trees};
pub use self::unit::Unit;
use crate::source::FileKind;
use crate::{Language, Source, files};

/// How a C or C++ file is compiled.
#[derive(Clone, Debug)]
pub struct Build {
    /// `C` for a header that both languages use.
    pub language: Language,
    /// Filtered, with absolute paths, one argument each. It has no `-x`, and no `-std` of the
    /// other language.
    pub flags: Vec<String>,
    c: Standards,
    cpp: Standards,
    built_as_cpp: bool,
    built_by_msvc: bool,
}

/// What flags and settings say of the standard of one language.
#[derive(Clone, Copy, Debug)]
struct Standards {
    /// By the user, which overrides all that is discovered.
    chosen: Option<u16>,
    in_database: Option<u16>,
    /// A command of the database leaves the standard to the compiler.
    uses_default: bool,
}

/// What a fix in a C or C++ file may rely on.
#[derive(Clone, Debug, Default)]
pub struct Portability {
    /// The year of the lowest standard of `Build::language`; the oldest if none is declared.
    pub standard: u16,
    /// A header that C++ includes too.
    pub also_cpp: bool,
    pub msvc: bool,
    /// `<bit>` in C++, `<stdbit.h>` in C: known to exist in every build.
    pub has_bit_header: bool,
}

/// The crate of a Rust file.
#[derive(Clone, Debug)]
pub struct Crate {
    pub edition: u16,
    /// The lowest minor version that is declared.
    pub rust_version: Option<u32>,
    /// The file is a test, or a module that only tests compile.
    pub is_test_code: bool,
}

/// The type of an expression at a statement, as the real translation unit has it.
pub struct TypeQuestion {
    /// The statement.
    pub at: Span,
    pub expression: String,
}

/// The types that an expression has, or why clang could not tell.
pub type TypeAnswer = Result<Vec<String>, String>;

/// What is added to the name of a generated header to give that of its template.
const TEMPLATE_ENDINGS: [&str; 5] = ["in", "cmake", "cmake.in", "meson", "template"];
const MAX_READ_INCLUDERS: usize = 4000;
/// How many of the files that include a fragment are taken as its context.
const MAX_INCLUDERS: usize = 16;

/// Remembers what it has read, and notices when a header changes. Build files are read once.
#[derive(Default)]
pub struct Projects {
    named: Vec<PathBuf>,
    roots: Memo<Option<PathBuf>>,
    trees: Trees,
    snapshots: Snapshots,
    databases: database::Databases,
    build_files: Memo<standards::BuildFiles>,
    msvc: Memo<bool>,
    documents: Memo<rust::Document>,
}

impl Projects {
    /// `roots` are the paths that the user named, or the editor's workspace folders.
    pub fn new(roots: Vec<PathBuf>) -> Self {
        Self { named: roots.iter().map(|root| files::absolute(root)).collect(), ..Self::default() }
    }

    /// The project's headers that the file includes, directly or not and under any `#if`, nearest
    /// first. For a header that is not self-contained, also the files that include it and theirs.
    pub fn headers(&self, source: &Source, build: &Build) -> Vec<Source> {
        let includes = Includes::new(self, &source.path, &build.flags);
        let mut includers = Vec::new();
        if is_fragment(source) {
            includers = includes.direct_includers(&source.path);
            includers.truncate(MAX_INCLUDERS);
            includers.extend(includes.including_units().next());
        }
        let headers = includes.closure(source, &includers).headers;
        headers.iter().map(|header| header.source.clone()).collect()
    }

    pub fn read(&self, path: &Path) -> Option<Source> {
        self.snapshots.read(path).map(|snapshot| snapshot.source.clone())
    }

    /// The files of `user`'s project that an include of this name may mean.
    pub fn files_ending_with(&self, name: &Path, user: &Path) -> Vec<PathBuf> {
        let (tree, suffix) = (self.tree_of(user), includes::plain_suffix(name));
        tree.iter().flat_map(|tree| tree.ending_with(&suffix)).map(Path::to_owned).collect()
    }

    /// Whether the header is outside `user`'s project, in a build folder, or made from a template.
    pub fn may_be_generated(&self, header: &Path, user: &Path) -> bool {
        let Some(root) = self.root_of(user) else { return false };
        let is_build_folder = |folder: &Path| {
            let name = tree::file_name(folder).to_string_lossy().to_lowercase();
            (name.contains("build") || name.starts_with("gen") || name == "out")
                || folder.join("CMakeCache.txt").is_file()
        };
        let mut apart = header.ancestors().skip(1).take_while(|folder| !user.starts_with(folder));
        let name = Path::new(tree::file_name(header));
        let added = TEMPLATE_ENDINGS.map(|ending| name.with_added_extension(ending));
        let mut templates = added.into_iter().chain([name.with_extension("in.h")]);
        !header.starts_with(root)
            || apart.any(is_build_folder)
            || templates.any(|template| !self.files_ending_with(&template, user).is_empty())
    }

    /// The files that include the source, directly or not. `None` if there are too many to read.
    pub fn includers(&self, source: &Source) -> Option<Vec<Source>> {
        let includes = Includes::new(self, &source.path, &[]);
        let paths: Vec<PathBuf> = includes.includers().take(MAX_READ_INCLUDERS + 1).collect();
        (paths.len() <= MAX_READ_INCLUDERS)
            .then(|| paths.iter().filter_map(|it| self.read(it)).collect())
    }

    /// The includers of the source, and all else that they include.
    pub fn surroundings(
        &self,
        source: &Source,
        build: &Build,
        includers: &[PathBuf],
    ) -> Vec<Source> {
        let closure = Includes::new(self, &source.path, &build.flags).closure(source, includers);
        closure.headers.iter().map(|header| header.source.clone()).collect()
    }

    /// The file's path from the root of its project.
    pub fn path_in_project(&self, file: &Path) -> PathBuf {
        file.strip_prefix(self.root_or_folder(file)).unwrap_or(file).to_owned()
    }

    pub fn root_or_folder(&self, file: &Path) -> PathBuf {
        self.root_of(file).unwrap_or_else(|| layout::folder_of(file).to_owned())
    }

    /// `None` for a lone file.
    fn root_of(&self, file: &Path) -> Option<PathBuf> {
        let folder = layout::folder_of(file);
        self.roots.get(folder, || layout::project_root(folder, &self.named))
    }

    fn tree_of(&self, file: &Path) -> Option<Arc<Tree>> {
        Some(self.trees.get(&self.root_of(file)?))
    }
}

pub fn is_unit(file: &Path) -> bool {
    matches!(FileKind::of(file), Some(FileKind::C | FileKind::Cpp))
}

/// Whether a header seems to rely on what its includer has declared.
fn is_fragment(source: &Source) -> bool {
    let name = tree::file_name(&source.path).to_string_lossy();
    let endings = [".inc", ".inl", ".ipp", ".tcc", ".tpp", "inl.h", "_inc.h", "impl.h"];
    !is_unit(&source.path)
        && (endings.iter().any(|ending| name.ends_with(ending))
            || scan::includes(&source.text).is_empty())
}

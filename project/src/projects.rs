//! The projects that files belong to, and all that is remembered of them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use itertools::Itertools;
use shiftlint_syntax::Source;

use crate::build_files::BuildFiles;
use crate::configuration::NamedStandard;
use crate::database::Databases;
use crate::layout::plain_suffix;
use crate::memo::{Document, Memo};
use crate::origin::Origin;
use crate::snapshot::Snapshots;
use crate::symbols::IndexCache;
use crate::tree::{FileTree, FileTrees, is_c_family};
use crate::{files, layout};

/// Remembers what it has read, and notices when a header changes. Build files are read once.
#[derive(Default)]
pub struct Projects {
    pub indexes: IndexCache,
    named: Vec<PathBuf>,
    pub(crate) roots: Memo<Option<PathBuf>>,
    pub(crate) trees: FileTrees,
    pub(crate) snapshots: Snapshots,
    pub(crate) databases: Databases,
    pub(crate) build_files: Memo<BuildFiles>,
    pub(crate) named_standards: Memo<Arc<Vec<NamedStandard>>>,
    pub(crate) bare_metal_scripts: Memo<BuildFiles>,
    pub(crate) rust_versions_in_tools: Memo<Vec<(String, Origin)>>,
    pub(crate) dissenting_tools: Memo<bool>,
    pub(crate) other_compilers: Memo<Option<Origin>>,
    pub(crate) saved_headers: Memo<Option<PathBuf>>,
    pub(crate) generated: Memo<bool>,
    pub(crate) documents: Memo<Document>,
}

impl Projects {
    /// `roots` are the paths that the user named, or the editor's workspace folders.
    pub fn new(roots: Vec<PathBuf>) -> Self {
        Self { named: roots.iter().map(|root| files::absolute(root)).collect(), ..Self::default() }
    }

    pub fn read(&self, path: &Path) -> Option<Source> {
        self.snapshots.read(path).map(|snapshot| snapshot.source.clone())
    }

    /// The files of `user`'s project that an include of this name may mean.
    pub fn files_ending_with(&self, name: &Path, user: &Path) -> Vec<PathBuf> {
        let (tree, suffix) = (self.tree_of(user), plain_suffix(name));
        tree.iter().flat_map(|tree| tree.ending_with(&suffix)).map(Path::to_owned).collect()
    }

    /// The file's path from the root of its project.
    pub fn path_in_project(&self, file: &Path) -> PathBuf {
        file.strip_prefix(self.root_or_folder(file)).unwrap_or(file).to_owned()
    }

    /// Words for an identifier that no other C or C++ file of the project gets: the file's stem, or else its path.
    pub fn unique_name(&self, file: &Path) -> Option<String> {
        let (tree, root) = (self.tree_of(file), self.root_or_folder(file));
        let others =
            tree.iter().flat_map(|it| &it.files).filter(|it| is_c_family(it) && *it != file);
        let words = |path: &Path, is_whole: bool| {
            let own = if is_whole {
                path.strip_prefix(&root).ok()?.as_os_str()
            } else {
                path.file_stem()?
            };
            let own = own.to_string_lossy().to_ascii_lowercase();
            Some(
                own.split(|c: char| !c.is_ascii_alphanumeric())
                    .filter(|it| !it.is_empty())
                    .join("_"),
            )
        };
        [false, true].into_iter().find_map(|is_whole| {
            let own = words(file, is_whole).filter(|it| !it.is_empty())?;
            others.clone().all(|it| words(it, is_whole).as_ref() != Some(&own)).then_some(own)
        })
    }

    pub fn root_or_folder(&self, file: &Path) -> PathBuf {
        self.root_of(file).unwrap_or_else(|| layout::folder_of(file).to_owned())
    }

    /// `None` for a lone file.
    pub(crate) fn root_of(&self, file: &Path) -> Option<PathBuf> {
        let folder = layout::folder_of(file);
        self.roots.get(folder, || layout::project_root(folder, &self.named))
    }

    pub(crate) fn tree_of(&self, file: &Path) -> Option<Arc<FileTree>> {
        Some(self.trees.get(&self.root_of(file)?))
    }
}

//! What git and `.ignore` files leave out of a walk.
//!
//! The walker's own filters open whatever has an ignore file's name, and a FIFO never answers.
//! Nor do they know that git ignores no file that it tracks.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock, RwLock};

use bstr::ByteSlice;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::git::{git, is_top, tops};

/// The rules of each folder that a walk has reached. Paths have no symlinks.
pub struct Ignores(RwLock<HashMap<PathBuf, Arc<Rules>>>);

/// The patterns that hold within one folder. Later ones take precedence.
#[derive(Clone, Default)]
struct Rules {
    dot_ignores: Vec<Arc<Gitignore>>,
    git_ignores: Vec<Arc<Gitignore>>,
    repository: Option<Arc<Repository>>,
    /// Outside a repository, a .gitignore that ignores everything is a leftover of packaging, as
    /// in Debian's Linux source.
    is_unpacked: bool,
    /// git ignores the folder, which is walked only for its tracked files.
    is_ignored: bool,
}

struct Repository {
    top: PathBuf,
    /// Sorted. git is asked only once something is ignored.
    tracked: OnceLock<Vec<Vec<u8>>>,
}

impl Ignores {
    pub fn new(root: &Path) -> Self {
        let mut rules = Rules::default();
        if tops(root).next().is_none() {
            rules.is_unpacked = root.ancestors().any(ignores_everything);
            rules.git_ignores.push(global_patterns(root));
        }
        let folders: Vec<_> = root.ancestors().collect();
        let rules = folders.into_iter().rfold(rules, Rules::within);
        Self(RwLock::new([(root.into(), Arc::new(rules))].into()))
    }

    /// The path's folder must have been admitted before.
    pub fn admits(&self, path: &Path, is_dir: bool) -> bool {
        let rules = self.0.read().unwrap()[path.parent().unwrap_or(path)].clone();
        let verdict = |files: &[Arc<Gitignore>]| {
            let mut matches = files.iter().rev().map(|file| file.matched(path, is_dir));
            matches.find(|found| !found.is_none()).map(|found| found.is_ignore())
        };
        let is_ignored = match verdict(&rules.dot_ignores) {
            Some(true) => return false,
            Some(false) => false,
            None => rules.is_ignored || verdict(&rules.git_ignores) == Some(true),
        };
        if is_ignored && !rules.repository.as_ref().is_some_and(|it| it.tracks(path, is_dir)) {
            return false;
        }
        if is_dir {
            let inner = Rules { is_ignored, ..Rules::clone(&rules) }.within(path);
            self.0.write().unwrap().insert(path.into(), Arc::new(inner));
        }
        true
    }
}

impl Rules {
    fn within(mut self, folder: &Path) -> Self {
        if is_top(folder) {
            let exclude = git_folders(folder).1.join("info/exclude");
            self = Self {
                git_ignores: [global_patterns(folder)].into(),
                repository: Some(Arc::new(Repository::new(folder))),
                dot_ignores: self.dot_ignores,
                ..Self::default()
            };
            self.git_ignores.extend(patterns(folder, &exclude));
        }
        self.dot_ignores.extend(patterns(folder, &folder.join(".ignore")));
        if !self.is_unpacked {
            self.git_ignores.extend(patterns(folder, &folder.join(".gitignore")));
        }
        self
    }
}

impl Repository {
    fn new(top: &Path) -> Self {
        Self { top: top.into(), tracked: OnceLock::new() }
    }

    /// Whether the index has the file, the submodule, or anything in the folder.
    fn tracks(&self, path: &Path, is_dir: bool) -> bool {
        let tracked = self.tracked.get_or_init(|| self.list().unwrap_or_default());
        let parts = path.strip_prefix(&self.top).unwrap_or(path).iter();
        let name = bstr::join("/", parts.map(|part| part.as_encoded_bytes()));
        let folder = [&name[..], b"/"].concat();
        let next = || tracked.get(tracked.partition_point(|file| *file < folder));
        tracked.binary_search(&name).is_ok()
            || (is_dir && next().is_some_and(|file| file.starts_with(&folder)))
    }

    fn list(&self) -> Option<Vec<Vec<u8>>> {
        // git too would wait for ever on a FIFO.
        let (own, common) = git_folders(&self.top);
        let needed = [own.join("index"), own.join("HEAD"), common.join("config")];
        needed.iter().all(|file| file.is_file()).then_some(())?;
        let names = git(&self.top, ["ls-files", "-z"]).ok()?;
        Some(names.split_str("\0").filter(|name| !name.is_empty()).map(Vec::from).collect())
    }
}

/// The folder with a work tree's index, and the one that it shares with other work trees.
fn git_folders(top: &Path) -> (PathBuf, PathBuf) {
    let follow = |folder: &Path, file: &str, prefix: &str| {
        let text = read(&folder.join(file))?;
        Some(folder.join(text.strip_prefix(prefix.as_bytes())?.trim().to_path_lossy()))
    };
    let own = follow(top, ".git", "gitdir:").unwrap_or_else(|| top.join(".git"));
    let common = follow(&own, "commondir", "").unwrap_or_else(|| own.clone());
    (own, common)
}

fn read(file: &Path) -> Option<Vec<u8>> {
    file.is_file().then(|| fs::read(file).ok())?
}

/// Like git, it passes over a bad pattern.
fn patterns(folder: &Path, file: &Path) -> Option<Arc<Gitignore>> {
    let (text, mut builder) = (read(file)?, GitignoreBuilder::new(folder));
    for line in shiftlint_syntax::without_bom(&text).lines() {
        builder.add_line(None, &line.to_str_lossy()).ok();
    }
    builder.build().ok().map(Arc::new)
}

fn global_patterns(folder: &Path) -> Arc<Gitignore> {
    Arc::new(GitignoreBuilder::new(folder).build_global().0)
}

fn ignores_everything(folder: &Path) -> bool {
    let patterns = read(&folder.join(".gitignore")).unwrap_or_default();
    patterns.lines().any(|line| matches!(line.trim_ascii_end(), b"*" | b"/*" | b"**" | b"/**"))
}

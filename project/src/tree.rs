//! The list of a project's files, and what takes reading all of them to learn.

use std::collections::{BTreeMap, HashMap};
use std::ffi::{OsStr, OsString};
use std::fs::DirEntry;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use ignore::{WalkState, overrides::OverrideBuilder};
use itertools::Itertools;
use shiftlint_syntax::FileKind;

use crate::memo::{Memo, Stamp};
use crate::scan::Include;
use crate::{files, scan};

/// How long it may take to notice that a file has come or gone.
pub const TRUSTED_FOR: Duration = Duration::from_secs(1);

/// Folders that tools keep for themselves.
const NO_SOURCES: [&str; 7] = ["CMakeFiles", ".git", ".hg", ".svn", ".jj", ".cache", ".venv"];

/// The includes of a project by the last part of their name, each with the index of its file.
type IncludesByName = HashMap<OsString, Vec<(usize, Include)>>;

#[derive(Default)]
pub struct FileTree {
    /// Sorted.
    pub files: Vec<PathBuf>,
    pub c_units: usize,
    pub cpp_units: usize,
    /// Objective-C and Go read a header as C.
    pub has_c_users: bool,
    by_name: HashMap<OsString, Vec<usize>>,
    includes: OnceLock<IncludesByName>,
}

impl FileTree {
    fn new(files: Vec<PathBuf>) -> Self {
        let mut tree = Self::default();
        for (index, file) in files.iter().enumerate() {
            tree.by_name.entry(file_name(file).into()).or_default().push(index);
            match FileKind::of(file) {
                Some(FileKind::C) => tree.c_units += 1,
                Some(FileKind::Cpp) => tree.cpp_units += 1,
                _ => tree.has_c_users |= file.extension().is_some_and(|it| it == "m" || it == "go"),
            }
        }
        Self { files, ..tree }
    }

    /// The files whose path ends with `suffix`.
    pub fn ending_with(&self, suffix: &Path) -> impl Iterator<Item = &Path> {
        let same_name = self.by_name.get(file_name(suffix)).into_iter().flatten();
        same_name.map(|&index| &*self.files[index]).filter(move |file| file.ends_with(suffix))
    }

    /// The includes whose last part is the name of `header`, each with its file. The first call
    /// reads every C and C++ file.
    pub fn includes_named_like(&self, header: &Path) -> impl Iterator<Item = (&Path, &Include)> {
        let includes = self.includes.get_or_init(|| self.read_includes());
        let same_name = includes.get(file_name(header)).into_iter().flatten();
        same_name.map(|(index, include)| (&*self.files[*index], include))
    }

    /// A file of any other name is read too if one of these includes it.
    fn read_includes(&self) -> IncludesByName {
        let mut is_read = self.files.iter().map(|file| may_include(file)).collect_vec();
        let mut pending = is_read.iter().positions(|&it| it).collect_vec();
        let found = Mutex::new(IncludesByName::new());
        while !pending.is_empty() {
            let paths = pending.iter().map(|&index| &*self.files[index]).collect_vec();
            any_text(&paths, |position, text| {
                let includes = scan::includes(text);
                let mut found = found.lock().unwrap();
                for include in includes {
                    let name = file_name(Path::new(&include.name)).to_owned();
                    found.entry(name).or_default().push((pending[position], include));
                }
                false
            });
            let found = found.lock().unwrap();
            let named = found.keys().filter_map(|name| self.by_name.get(name)).flatten().copied();
            pending = named.filter(|&it| !std::mem::replace(&mut is_read[it], true)).collect();
        }
        let mut found = found.into_inner().unwrap();
        found.values_mut().for_each(|includes| includes.sort_by_key(|(index, _)| *index));
        found
    }
}

pub fn file_name(path: &Path) -> &OsStr {
    path.file_name().unwrap_or_default()
}

pub fn is_c_family(file: &Path) -> bool {
    FileKind::of(file).is_some_and(|kind| kind != FileKind::Rust)
}

/// Also the files of other languages that have a preprocessor, and templates such as `a.c.in`.
fn may_include(file: &Path) -> bool {
    const OTHERS: [&str; 14] =
        ["m", "mm", "cu", "cuh", "hip", "cl", "metal", "ino", "def", "y", "l", "yy", "ll", "xs"];
    is_c_family(file)
        || file.extension().is_some_and(|it| OTHERS.iter().any(|other| it == *other))
        || file.file_stem().is_some_and(|stem| is_c_family(stem.as_ref()))
}

pub fn any_text(paths: &[&Path], test: impl Fn(usize, &[u8]) -> bool + Sync) -> bool {
    first_text(paths, test).is_some()
}

/// What `find` makes of each file, in the order of the paths.
pub fn filter_texts<'a, T: Send>(
    paths: &[&'a Path],
    find: impl Fn(&Path, &[u8]) -> Option<T> + Sync,
) -> Vec<(&'a Path, T)> {
    let found = Mutex::new(BTreeMap::new());
    any_text(paths, |index, text| {
        let own = find(paths[index], text).map(|it| (index, (paths[index], it)));
        found.lock().unwrap().extend(own);
        false
    });
    found.into_inner().unwrap().into_values().collect()
}

/// Reads files on all cores until `test` holds for the index and text of one.
pub fn first_text(paths: &[&Path], test: impl Fn(usize, &[u8]) -> bool + Sync) -> Option<usize> {
    let (next, first) = (AtomicUsize::new(0), AtomicUsize::new(paths.len()));
    let work = || {
        let mut text = Vec::new();
        while let index = next.fetch_add(1, Relaxed)
            && index < first.load(Relaxed)
        {
            if files::read_into(paths[index], &mut text).is_ok() && test(index, &text) {
                first.fetch_min(index, Relaxed);
            }
        }
    };
    // Plain threads, because this runs while others wait for its result: see `Memo`.
    let threads = std::thread::available_parallelism().map_or(1, usize::from).min(paths.len() / 64);
    std::thread::scope(|scope| {
        (1..threads).for_each(|_| _ = scope.spawn(work));
        work();
    });
    Some(first.into_inner()).filter(|&index| index < paths.len())
}

struct Listing {
    tree: Arc<FileTree>,
    folders: Vec<(PathBuf, Option<Stamp>)>,
    checked: Instant,
}

/// The tree under each root, listed again when files come or go.
#[derive(Default)]
pub struct FileTrees(Memo<Arc<Mutex<Listing>>>);

impl FileTrees {
    pub fn get(&self, root: &Path) -> Arc<FileTree> {
        let listing = self.0.get(root, || Arc::new(Mutex::new(list(root, None))));
        let mut listing = listing.lock().unwrap();
        if listing.checked.elapsed() > TRUSTED_FOR {
            if listing.folders.iter().any(|(folder, stamp)| Stamp::of(folder) != *stamp) {
                *listing = list(root, Some(&listing.tree));
            }
            listing.checked = Instant::now();
        }
        listing.tree.clone()
    }
}

/// Ignored folders are left out, but not ignored files: a pattern such as `*.cmake` or `Makefile`
/// often covers files that are checked in, and a generated header is worth finding.
fn list(root: &Path, earlier: Option<&Arc<FileTree>>) -> Listing {
    let (files, folders) = (Mutex::new(Vec::new()), Mutex::new(Vec::new()));
    let visit = |folder: PathBuf| {
        let stamp = Stamp::of(&folder);
        let found = files_in(&folder);
        let is_generated = NO_SOURCES.iter().any(|name| folder.ends_with(name))
            || (folder != root && found.iter().any(|file| file_name(file) == "CACHEDIR.TAG"));
        if is_generated {
            return WalkState::Skip;
        }
        files.lock().unwrap().extend(found);
        folders.lock().unwrap().push((folder, stamp));
        WalkState::Continue
    };
    // To ask for files of an impossible name spares the walk from matching any against .gitignore.
    let no_files = OverrideBuilder::new(root).add("/\0").and_then(|globs| globs.build());
    files::walker(root)
        .hidden(false)
        .overrides(no_files.expect("a valid glob"))
        .build_parallel()
        .run(|| {
            Box::new(|entry| entry.map_or(WalkState::Continue, |folder| visit(folder.into_path())))
        });
    let mut files = files.into_inner().unwrap();
    files.sort_unstable_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
    // Saving a file often touches its folder, which should not cost what was learnt of the tree.
    let unchanged = earlier.filter(|tree| tree.files == files).cloned();
    let tree = unchanged.unwrap_or_else(|| Arc::new(FileTree::new(files)));
    Listing { tree, folders: folders.into_inner().unwrap(), checked: Instant::now() }
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let is_file = |entry: &DirEntry| {
        entry
            .file_type()
            .is_ok_and(|it| it.is_file() || (it.is_symlink() && entry.path().is_file()))
    };
    folder.read_dir().into_iter().flatten().flatten().filter(is_file).map(|it| it.path()).collect()
}

//! Follows `#include` both ways, without a compiler and under every `#if`.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet, VecDeque};
use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, OnceLock};

use itertools::Itertools;

use super::layout::{folder_of, is_side_project, nearness, own_folders};
use super::memo::Snapshot;
use super::scan::{self, Include};
use super::tree::Tree;
use super::{Projects, is_unit};
use crate::Source;
use crate::files::absolute;

const MAX_HEADERS: usize = 4000;

/// A project's file of one of these names is a stand-in for some platform, not the header itself.
const SYSTEM_HEADERS: &str = "assert ctype dirent endian errno fcntl features float getopt \
    immintrin intrin inttypes limits locale malloc math memory poll pthread sched semaphore setjmp \
    signal stdalign stdarg stdatomic stdbit stdbool stddef stdint stdio stdlib string strings time \
    unistd wchar wctype windows";

/// All that some files include.
#[derive(Default)]
pub struct Closure {
    /// Nearest first.
    pub headers: Vec<Arc<Snapshot>>,
    /// What a compiler needs, beyond the build's flags, to find them.
    pub inferred_flags: Vec<String>,
    /// The system's headers, and the generated ones that are missing.
    pub unresolved: Vec<String>,
}

/// Resolves the includes that are met while compiling one file.
pub struct Includes<'a> {
    projects: &'a Projects,
    file: &'a Path,
    /// Each with whether it serves angle brackets too.
    folders: Vec<(&'a Path, bool)>,
    forced: Vec<Include>,
    tree: OnceLock<Option<Arc<Tree>>>,
}

impl<'a> Includes<'a> {
    pub fn new(projects: &'a Projects, file: &'a Path, flags: &'a [String]) -> Self {
        let values = |option| flags.iter().filter_map(move |flag| flag.strip_prefix(option));
        let folders = ["-iquote", "-I", "-isystem", "-idirafter"]
            .into_iter()
            .flat_map(|option| values(option).map(move |dir| (Path::new(dir), option != "-iquote")))
            .collect();
        let forced = values("-imacros").chain(values("-include"));
        let forced = forced.map(|name| Include { name: name.into(), quoted: true }).collect();
        Self { projects, file, folders, forced, tree: OnceLock::new() }
    }

    fn tree(&self) -> Option<&Tree> {
        self.tree.get_or_init(|| self.projects.tree_of(self.file)).as_deref()
    }

    /// What `source` includes, and then what `includers` do, those files among it.
    pub fn closure(&self, source: &Source, includers: &[PathBuf]) -> Closure {
        let mut search = Search {
            includes: self,
            found: Closure::default(),
            seen: HashSet::from([source.path.clone()]),
            exists: HashMap::new(),
            along_path: HashMap::new(),
        };
        search.follow(&source.path, &self.forced);
        search.follow(&source.path, &scan::includes(&source.text));
        let followed = search.follow_headers_from(0);
        includers.iter().for_each(|includer| search.add(includer));
        search.follow_headers_from(followed);
        search.found
    }

    /// The files that may include `header` themselves, nearest first.
    pub fn direct_includers(&self, header: &Path) -> Vec<PathBuf> {
        let Some(tree) = self.tree() else { return Vec::new() };
        let is_only_one = tree.ending_with(super::tree::file_name(header).as_ref()).count() == 1;
        let means_header = |&(from, include): &(&Path, &Include)| {
            if is_only_one && header.ends_with(&include.name) {
                return include.quoted || !is_system_header(&include.name);
            }
            match beside(from, include) {
                Some(found) => found == header,
                None => self.by_suffix(from, include).iter().any(|found| found == header),
            }
        };
        let includers = tree.includes_named_like(header).filter(means_header).map(|(from, _)| from);
        let includers = includers.filter(|from| *from != header).dedup();
        includers.sorted_by_cached_key(|from| distance(from, header)).map(Path::to_owned).collect()
    }

    /// The translation units that include the file, directly or not, nearest first.
    pub fn including_units(&self) -> impl Iterator<Item = PathBuf> {
        let mut seen = HashSet::from([self.file.to_owned()]);
        let mut headers = VecDeque::from([self.file.to_owned()]);
        std::iter::from_fn(move || {
            let mut includers = self.direct_includers(&headers.pop_front()?);
            includers.retain(|includer| seen.insert(includer.clone()));
            headers.extend(includers.extract_if(.., |includer| !is_unit(includer)));
            Some(includers)
        })
        .flatten()
    }

    fn along_flags(&self, include: &Include) -> Option<PathBuf> {
        let folders = self.folders.iter().filter(|(_, angled)| *angled || include.quoted);
        let mut paths = folders.map(|(folder, _)| folder.join(&include.name));
        paths.find(|path| path.is_file()).map(|path| absolute(&path))
    }

    /// The nearest files whose path ends in the name. Builds may choose among them, so all count.
    fn by_suffix(&self, from: &Path, include: &Include) -> Vec<PathBuf> {
        if !include.quoted && is_system_header(&include.name) {
            return Vec::new();
        }
        let suffix = plain_suffix(&include.name);
        let Some(tree) = self.tree() else {
            let near = own_folders(folder_of(self.file)).take(2);
            let mut paths = near.map(|folder| folder.join("include").join(&suffix));
            return paths.find(|path| path.is_file()).into_iter().collect();
        };
        let others = tree.ending_with(&suffix).filter(|found| *found != from);
        let mut nearest = others.collect_vec();
        if nearest.len() > 1 {
            nearest = nearest.into_iter().min_set_by_key(|found| distance(found, from));
        }
        nearest.sort_by_key(|found| found.as_os_str().len());
        nearest.into_iter().map(Path::to_owned).collect()
    }
}

struct Search<'a> {
    includes: &'a Includes<'a>,
    found: Closure,
    seen: HashSet<PathBuf>,
    exists: HashMap<OsString, bool>,
    along_path: HashMap<(String, bool), Option<PathBuf>>,
}

impl Search<'_> {
    /// Returns how many headers have been followed.
    fn follow_headers_from(&mut self, mut next: usize) -> usize {
        while let Some(header) = self.found.headers.get(next).cloned() {
            self.follow(&header.source.path, header.includes());
            next += 1;
        }
        next
    }

    fn follow(&mut self, from: &Path, includes: &[Include]) {
        for include in includes {
            if include.quoted && self.follow_relative(from, include) {
                continue;
            }
            let along_flags = self.along_path.entry((include.name.clone(), include.quoted));
            if let Some(path) = along_flags.or_insert_with(|| self.includes.along_flags(include)) {
                let path = path.clone();
                self.add(&path);
                continue;
            }
            let paths = self.includes.by_suffix(from, include);
            match paths.first() {
                Some(path) => push_new(&mut self.found.inferred_flags, flag_for(include, path)),
                None => push_new(&mut self.found.unresolved, include.name.clone()),
            }
            paths.iter().for_each(|path| self.add(path));
        }
    }

    fn follow_relative(&mut self, from: &Path, include: &Include) -> bool {
        // One look at `project/` beside the file settles every `project/...` of its folder.
        let first = include.name.split('/').next().unwrap_or_default();
        let start = self.exists.entry(folder_of(from).join(first).into());
        let found = start.or_insert_with_key(|path| Path::new(path).exists());
        let path = found.then(|| beside(from, include)).flatten();
        path.inspect(|path| self.add(path)).is_some()
    }

    fn add(&mut self, path: &Path) {
        if self.seen.len() < MAX_HEADERS && !self.seen.contains(path) {
            self.seen.insert(path.into());
            self.found.headers.extend(self.includes.projects.snapshots.read(path));
        }
    }
}

fn push_new(list: &mut Vec<String>, item: String) {
    if !list.contains(&item) {
        list.push(item);
    }
}

fn distance(other: &Path, from: &Path) -> (bool, Reverse<usize>) {
    (is_side_project(other, from), Reverse(nearness(other, from)))
}

fn beside(from: &Path, include: &Include) -> Option<PathBuf> {
    let path = folder_of(from).join(&include.name);
    (include.quoted && path.is_file()).then(|| absolute(&path))
}

fn is_system_header(name: &str) -> bool {
    let is_listed = |stem| SYSTEM_HEADERS.split(' ').any(|system| system == stem);
    name.starts_with("sys/")
        || !name.contains(['.', '/'])
        || name.strip_suffix(".h").is_some_and(is_listed)
}

fn plain_suffix(name: &str) -> PathBuf {
    let components = Path::new(name).components();
    components.skip_while(|part| matches!(part, Component::CurDir | Component::ParentDir)).collect()
}

/// `-iquote` where it will do, because a folder under `-I` can hide the system's headers.
fn flag_for(include: &Include, found: &Path) -> String {
    let depth = plain_suffix(&include.name).components().count();
    let folder = found.ancestors().nth(depth).unwrap_or(found);
    format!("{}{}", if include.quoted { "-iquote" } else { "-I" }, folder.display())
}

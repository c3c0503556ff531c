//! Follows `#include` both ways, without a compiler and under every `#if`.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet, VecDeque};
use std::ffi::OsString;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use itertools::Itertools;
use shiftlint_syntax::{Source, is_unit};

use crate::files::absolute;
use crate::layout::{folder_of, is_side_project, nearness, own_folders, plain_suffix};
use crate::projects::Projects;
use crate::scan;
use crate::scan::Include;
use crate::snapshot::{Resolution, Snapshot};
use crate::tree::{FileTree, TRUSTED_FOR, file_name, is_c_family};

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
    resolutions: Vec<Arc<Resolution>>,
}

impl Closure {
    /// What a compiler needs, beyond the build's flags, to find the headers.
    pub fn inferred_flags(&self) -> impl Iterator<Item = String> {
        self.resolutions.iter().flat_map(|it| &it.inferred_flags).unique().cloned()
    }
}

/// Resolves the includes that are met while compiling one file.
pub struct Includes<'a> {
    projects: &'a Projects,
    file: &'a Path,
    /// Each with whether it serves angle brackets too.
    folders: Vec<(&'a Path, bool)>,
    forced: Vec<Include>,
    tree: OnceLock<Option<Arc<FileTree>>>,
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

    fn tree(&self) -> Option<&FileTree> {
        self.tree.get_or_init(|| self.projects.tree_of(self.file)).as_deref()
    }

    /// What `source` includes, and then what `includers` do, those files among it.
    pub fn closure(&self, source: &Source, includers: &[PathBuf]) -> Closure {
        let root = self.projects.root_of(self.file);
        let scope = root.as_deref().unwrap_or(folder_of(self.file));
        let folders = self.folders.iter().map(|(folder, angled)| (folder.as_os_str(), angled));
        let mut search = Search {
            includes: self,
            setting: BuildHasherDefault::<DefaultHasher>::default()
                .hash_one((scope, folders.collect_vec())),
            found: Closure::default(),
            seen: HashSet::from([source.path.clone().into()]),
            exists: HashMap::new(),
            along_path: HashMap::new(),
        };
        let own = [self.forced.clone(), scan::includes(&source.text)].concat();
        let own = search.resolve(&source.path, &own);
        search.follow(Arc::new(own));
        let followed = search.follow_headers_from(0);
        includers.iter().for_each(|includer| search.add(includer));
        search.follow_headers_from(followed);
        search.found
    }

    /// The files that may include `header` themselves, nearest first.
    pub fn direct_includers(&self, header: &Path) -> Vec<PathBuf> {
        let Some(tree) = self.tree() else { return Vec::new() };
        // A template such as `a.h.in` is included by the name of what is made of it.
        let made = header.with_extension("");
        let header = if is_c_family(&made) && !is_c_family(header) { &made } else { header };
        let is_only_one = tree.ending_with(file_name(header).as_ref()).count() <= 1;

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
        self.includers().filter(|includer| is_unit(includer))
    }

    /// The same with the headers in between.
    pub fn includers(&self) -> impl Iterator<Item = PathBuf> {
        let mut seen = HashSet::from([self.file.to_owned()]);
        let mut headers = VecDeque::from([self.file.to_owned()]);
        std::iter::from_fn(move || {
            let mut includers = self.direct_includers(&headers.pop_front()?);
            includers.retain(|includer| seen.insert(includer.clone()));
            headers.extend(includers.iter().filter(|includer| !is_unit(includer)).cloned());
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
    setting: u64,
    found: Closure,
    seen: HashSet<OsString>,
    exists: HashMap<OsString, bool>,
    along_path: HashMap<(String, bool), Option<PathBuf>>,
}

impl Search<'_> {
    /// Returns how many headers have been followed.
    fn follow_headers_from(&mut self, mut next: usize) -> usize {
        while let Some(header) = self.found.headers.get(next).cloned() {
            let known = header.resolution.lock().unwrap().clone();
            let known =
                known.filter(|it| it.setting == self.setting && it.made.elapsed() < TRUSTED_FOR);
            let resolution = known.unwrap_or_else(|| {
                let new = Arc::new(self.resolve(&header.source.path, header.includes()));
                header.resolution.lock().unwrap().insert(new).clone()
            });
            self.follow(resolution);
            next += 1;
        }
        next
    }

    fn follow(&mut self, resolution: Arc<Resolution>) {
        resolution.paths.iter().for_each(|path| self.add(path));
        self.found.resolutions.push(resolution);
    }

    fn add(&mut self, path: &Path) {
        if self.seen.len() < MAX_HEADERS && !self.seen.contains(path.as_os_str()) {
            self.seen.insert(path.into());
            self.found.headers.extend(self.includes.projects.snapshots.read(path));
        }
    }

    fn resolve(&mut self, from: &Path, includes: &[Include]) -> Resolution {
        let made = Instant::now();
        let (mut paths, mut inferred_flags) = (Vec::new(), Vec::new());
        for include in includes {
            if let Some(path) = self.beside(from, include).or_else(|| self.along_flags(include)) {
                paths.push(path);
                continue;
            }
            let found = self.includes.by_suffix(from, include);
            inferred_flags.extend(found.first().map(|path| flag_for(include, path)));
            paths.extend(found);
        }
        Resolution { setting: self.setting, made, paths, inferred_flags }
    }

    fn beside(&mut self, from: &Path, include: &Include) -> Option<PathBuf> {
        // One look at `project/` beside the file settles every `project/...` of its folder.
        let first = include.name.split('/').next().filter(|_| include.quoted)?;
        let start = self.exists.entry(folder_of(from).join(first).into());
        let may_exist = *start.or_insert_with_key(|path| Path::new(path).exists());
        may_exist.then(|| beside(from, include))?
    }

    fn along_flags(&mut self, include: &Include) -> Option<PathBuf> {
        let known = self.along_path.entry((include.name.clone(), include.quoted));
        known.or_insert_with(|| self.includes.along_flags(include)).clone()
    }
}

fn distance(other: &Path, from: &Path) -> (bool, Reverse<usize>) {
    (is_side_project(other, from), Reverse(nearness(other, from)))
}

fn beside(from: &Path, include: &Include) -> Option<PathBuf> {
    let path = folder_of(from).join(&include.name);
    (include.quoted && path.is_file()).then(|| absolute(&path))
}

pub fn is_system_header(name: &str) -> bool {
    let is_listed = |stem| SYSTEM_HEADERS.split(' ').any(|system| system == stem);
    name.starts_with("sys/")
        || !name.contains(['.', '/'])
        || name.strip_suffix(".h").is_some_and(is_listed)
}

/// `-iquote` where it will do, because a folder under `-I` can hide the system's headers.
fn flag_for(include: &Include, found: &Path) -> String {
    let depth = plain_suffix(&include.name).components().count();
    let folder = found.ancestors().nth(depth).unwrap_or(found);
    format!("{}{}", if include.quoted { "-iquote" } else { "-I" }, folder.display())
}

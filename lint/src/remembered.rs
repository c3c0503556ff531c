//! Remembers what clang has said of a real translation unit, until something that it read changes.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::SystemTime;

use itertools::Itertools;
use serde::Serialize;
use serde::de::DeserializeOwned;
use shiftlint_project::{Build, Stamp};
use shiftlint_syntax::Source;

use crate::cache::{Cache, Key};
use crate::tools::Tools;

/// A header that is installed later changes one of these.
const SYSTEM_FOLDERS: [&str; 2] = ["/usr/include", "/usr/local/include"];
const PATH_VARIABLES: [&str; 3] = ["CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"];

type Dependencies = Vec<(PathBuf, Option<Stamp>)>;

/// The place in the cache for one question about one source.
pub struct Slot<'a> {
    cache: &'a Cache,
    key: Key,
    opened: SystemTime,
}

impl Tools {
    /// `question` holds all that the answer depends on, but for the source, its build and its headers.
    pub(crate) fn slot(
        &self,
        source: &Source,
        build: &Build,
        question: &impl Serialize,
    ) -> Slot<'_> {
        let Tools { projects, cache, .. } = self;
        let (opened, headers) = (SystemTime::now(), projects.headers(source, build));
        let key = Key::of(&(
            (question, PATH_VARIABLES.map(std::env::var_os)),
            (source.path.as_os_str(), blake3::hash(&source.text).as_bytes()),
            (build.language, &build.flags, projects.is_also_cpp(source, build)),
            projects.lowest_standard(&source.path, build, build.language),
            headers.iter().map(|header| header.path.as_os_str()).collect_vec(),
        ));
        Slot { cache, key, opened }
    }
}

impl Slot<'_> {
    pub fn get<T: DeserializeOwned>(&self) -> Option<T> {
        let (answer, read) = self.cache.get::<(T, Dependencies)>(self.key)?;
        read.iter().all(|(path, stamp)| Stamp::of(path) == *stamp).then_some(answer)
    }

    /// Keeps nothing if a change to one of the files that were `read` might go unseen.
    pub fn put(&self, answer: &impl Serialize, read: BTreeSet<PathBuf>) {
        let stamped = |path: PathBuf| (path.clone(), Stamp::of(&path));
        let mut read: Dependencies = read.into_iter().map(stamped).collect();
        let are_all_there = read.iter().all(|(_, stamp)| stamp.is_some());
        read.extend(SYSTEM_FOLDERS.map(PathBuf::from).map(stamped));
        let mut stamps = read.iter().filter_map(|(_, stamp)| *stamp);
        if are_all_there && stamps.all(|stamp| stamp.was_settled_at(self.opened)) {
            self.cache.put(self.key, &(answer, &read));
        }
    }
}

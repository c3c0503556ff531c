//! Finds and reads the source files under the given paths.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};
use std::sync::Mutex;

use ignore::{DirEntry, WalkBuilder, WalkState};
use itertools::Itertools;
use rayon::prelude::*;
use shiftlint_syntax::FileKind;

use crate::ignores::Ignores;

/// A file that cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
#[error("{}: {message}", path.display())]
pub struct FileError {
    pub path: PathBuf,
    pub message: String,
}

/// Whether the settings leave a path out, given whether it is a folder.
type Exclusion<'a> = &'a (dyn Fn(&Path, bool) -> bool + Sync);

/// The size of the largest file that is checked.
pub const MAX_FILE_BYTES: u64 = 64 << 20;

/// How much of a file is looked at to tell text from binary data.
const SNIFFED_BYTES: usize = 4096;

/// Calls `visit` once for each source file, from several threads, with its absolute path and bytes.
///
/// A file that is named is checked even if it is ignored or excluded. Inside a folder, links to
/// files are followed and links to folders are not.
pub fn walk(
    paths: &[PathBuf],
    is_excluded: Exclusion,
    visit: &(dyn Fn(&Path, &[u8]) + Sync),
) -> Vec<FileError> {
    let walk = Walk { is_excluded, visit, seen: Mutex::default(), errors: Mutex::default() };
    let (mut files, mut folders) = (Vec::new(), Vec::new());
    for named in paths {
        let path = absolute(named);
        match fs::metadata(&path) {
            Ok(found) if found.is_dir() => folders.push(path),
            Ok(found) if !found.is_file() => walk.fail(named, "is not a regular file"),
            Ok(_) if FileKind::of(&path).is_some() => files.push(path),
            Ok(_) => walk.fail(named, "has no C, C++ or Rust extension, such as .c, .cpp or .rs"),
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => walk.fail(
                named,
                "does not exist. Check the spelling, or name a source file or a folder",
            ),
            Err(cause) => walk.fail(named, format!("cannot be read: {cause}")),
        }
    }
    walk.visit_files(files, true);
    // Links come last, so that a file is reported under its own name if that is in the tree.
    let links = folders.iter().flat_map(|folder| walk.visit_folder(folder)).collect();
    walk.visit_files(links, false);
    let mut errors = walk.errors.into_inner().unwrap();
    errors.sort();
    errors
}

/// The absolute form of a path, without `.` and `..`. Links stay, except where `..` leaves one.
pub fn absolute(path: &Path) -> PathBuf {
    let mut result = PathBuf::new();
    for component in std::path::absolute(path).as_deref().unwrap_or(path).components() {
        if component != Component::ParentDir {
            result.push(component);
            continue;
        }
        if result.is_symlink() {
            result = real_path(&result);
        }
        result.pop();
    }
    result
}

/// Whether a folder of this name holds other people's code.
pub fn is_vendored_folder(name: &str) -> bool {
    const NAMES: &str = "3rd 3rdparty dependencies deps extern external externals nodemodules \
        subprojects thirdparties thirdparty vendor vendored vendors";
    let name = name.replace(['-', '_'], "");
    NAMES.split(' ').any(|vendored| vendored.eq_ignore_ascii_case(&name))
}

/// Why `text` cannot be checked as source code, if it cannot.
pub fn refusal(text: &[u8]) -> Option<String> {
    if text.len() as u64 > MAX_FILE_BYTES {
        return Some(too_large());
    }
    let reason = match content_of(text) {
        Content::Text => return None,
        Content::Wide => {
            "is encoded as UTF-16 or UTF-32, which clang and rustc do not read. \
                          Save it as UTF-8, or exclude it in shiftlint.toml"
        }
        Content::Binary => "holds binary data, not source code",
    };
    Some(reason.into())
}

/// The path with its links resolved, or as it is if there is no such file.
pub(crate) fn real_path(path: &Path) -> PathBuf {
    dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned())
}

/// A walk over folders and source files that leaves out the hidden ones and what git would ignore,
/// in a repository or not.
pub(crate) fn walker(folder: &Path) -> WalkBuilder {
    let (named, real) = (folder.to_owned(), real_path(folder));
    let ignores = Ignores::new(&real);
    let mut builder = WalkBuilder::new(folder);
    builder.standard_filters(false).hidden(true).filter_entry(move |entry| {
        let (path, is_dir) = (entry.path(), is_folder(entry));
        (is_dir || FileKind::of(path).is_some())
            && ignores.admits(&real.join(path.strip_prefix(&named).unwrap_or(path)), is_dir)
    });
    builder
}

fn is_folder(entry: &DirEntry) -> bool {
    entry.file_type().is_some_and(|kind| kind.is_dir())
}

/// Replaces `buffer` with the bytes of a regular file, unless it is over the limit.
pub(crate) fn read_into(path: &Path, buffer: &mut Vec<u8>) -> io::Result<()> {
    let file = File::open(path)?;
    let size = file.metadata()?.len();
    if size > MAX_FILE_BYTES {
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, too_large()));
    }
    buffer.clear();
    buffer.reserve(size as usize + 1);
    file.take(MAX_FILE_BYTES + 1).read_to_end(buffer).map(drop)
}

fn too_large() -> String {
    let limit = MAX_FILE_BYTES >> 20;
    format!("is larger than the limit of {limit} MiB. Split it, or exclude it in shiftlint.toml")
}

enum Content {
    Text,
    Wide,
    Binary,
}

/// A stray NUL, which compilers skip, leaves a file text.
fn content_of(text: &[u8]) -> Content {
    let head = &text[..text.len().min(SNIFFED_BYTES)];
    if memchr::memchr(0, head).is_none() {
        return Content::Text;
    }
    let nuls = memchr::memchr_iter(0, head).count();
    let controls = head.iter().filter(|byte| matches!(byte, 1..=8 | 14..=31)).count();
    let has_wide_mark = head.starts_with(b"\xff\xfe") || head.starts_with(b"\xfe\xff");
    if has_wide_mark || (controls == 0 && (40..=75).contains(&(100 * nuls / head.len()))) {
        Content::Wide
    } else if 20 * (nuls + controls) > head.len() {
        Content::Binary
    } else {
        Content::Text
    }
}

struct Walk<'a> {
    is_excluded: Exclusion<'a>,
    visit: &'a (dyn Fn(&Path, &[u8]) + Sync),
    /// Real paths.
    seen: Mutex<HashSet<PathBuf>>,
    errors: Mutex<Vec<FileError>>,
}

impl Walk<'_> {
    fn fail(&self, path: &Path, message: impl Into<String>) {
        self.errors.lock().unwrap().push(FileError { path: path.into(), message: message.into() });
    }

    fn is_new(&self, real_path: PathBuf) -> bool {
        self.seen.lock().unwrap().insert(real_path)
    }

    fn visit_files(&self, mut files: Vec<PathBuf>, named: bool) {
        files.retain(|file| self.is_new(real_path(file)));
        files.par_iter().for_each_init(Vec::new, |buffer, file| self.read(file, named, buffer));
    }

    /// Returns the links to source files, unread.
    fn visit_folder(&self, folder: &Path) -> Vec<PathBuf> {
        let real_folder = &real_path(folder);
        let links = &Mutex::new(Vec::new());
        walker(folder).build_parallel().run(|| {
            let mut buffer = Vec::new();
            Box::new(move |entry| {
                let entry = match entry {
                    Ok(entry) => entry,
                    Err(error) => {
                        self.fail_to_list(folder, &error);
                        return WalkState::Continue;
                    }
                };
                let path = entry.path();
                if entry.depth() > 0 && (self.is_excluded)(path, is_folder(&entry)) {
                    return WalkState::Skip;
                }
                if entry.file_type().is_some_and(|kind| kind.is_file()) {
                    if self.is_new(real_folder.join(path.strip_prefix(folder).unwrap_or(path))) {
                        self.read(path, false, &mut buffer);
                    }
                } else if entry.path_is_symlink() && path.is_file() {
                    links.lock().unwrap().push(entry.into_path());
                }
                WalkState::Continue
            })
        });
        links.lock().unwrap().drain(..).sorted().collect()
    }

    fn fail_to_list(&self, folder: &Path, error: &ignore::Error) {
        match error {
            ignore::Error::WithDepth { err, .. } => self.fail_to_list(folder, err),
            ignore::Error::WithPath { path, err } => self.fail_to_list(path, err),
            ignore::Error::Io(cause) if cause.kind() != io::ErrorKind::NotFound => {
                self.fail(folder, format!("cannot be listed: {cause}"));
            }
            _ => {}
        }
    }

    fn read(&self, path: &Path, named: bool, buffer: &mut Vec<u8>) {
        match read_into(path, buffer) {
            Ok(()) => {}
            Err(cause) if cause.kind() == io::ErrorKind::NotFound && !named => return,
            Err(cause) if cause.kind() == io::ErrorKind::FileTooLarge => {
                return self.fail(path, too_large());
            }
            Err(cause) => return self.fail(path, format!("cannot be read: {cause}")),
        }
        let Some(reason) = refusal(buffer) else { return (self.visit)(path, buffer) };
        let may_hold_code = match content_of(buffer) {
            Content::Text => true,
            // Visual Studio saves resource.h, a list of numbers, as UTF-16.
            Content::Wide => buffer.contains(&b'{'),
            Content::Binary => false,
        };
        if named || may_hold_code {
            self.fail(path, reason);
        }
    }
}

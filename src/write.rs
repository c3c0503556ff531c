//! Replaces a source file, so that it is at all times wholly old or wholly new.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use atomic_write_file::AtomicWriteFile;
use shiftlint_lint::Source;

use crate::signals;

#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error("it changed since it was read; run shiftlint again")]
    Changed,
    #[error("it is read-only; make it writable, or use --diff")]
    ReadOnly,
    #[error("it has {0} hard links, and replacing it would part them; use --diff")]
    HardLinked(u64),
    #[error("cannot write it: {0}")]
    Failed(#[from] io::Error),
}

/// Keeps the mode, the owner where allowed, and the symlinks that lead to the file.
pub fn replace(old: &Source, new: &[u8]) -> Result<(), Refusal> {
    let path = old.path.canonicalize()?;
    require_replaceable(&path)?;
    // A signal would leave the temporary file in the user's tree.
    signals::uninterrupted(|| {
        let mut file = AtomicWriteFile::open(&path)?;
        file.write_all(new)?;
        // The slow part comes first, to leave an editor the least time to save in between.
        file.sync_all()?;
        if fs::read(&path)? != *old.text {
            return Err(Refusal::Changed);
        }
        Ok(file.commit()?)
    })
}

/// A rename asks only for the folder's permission, so the file's own is checked here.
fn require_replaceable(path: &Path) -> Result<(), Refusal> {
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(Refusal::Changed);
    }
    if metadata.permissions().readonly() {
        return Err(Refusal::ReadOnly);
    }
    let file = match File::options().write(true).open(path) {
        Err(error) if error.kind() == io::ErrorKind::PermissionDenied => Err(Refusal::ReadOnly),
        opened => Ok(opened?),
    };
    match hard_links(&file?)? {
        links @ 2.. => Err(Refusal::HardLinked(links)),
        _ => Ok(()),
    }
}

#[cfg(unix)]
fn hard_links(file: &File) -> io::Result<u64> {
    Ok(std::os::unix::fs::MetadataExt::nlink(&file.metadata()?))
}

#[cfg(windows)]
fn hard_links(file: &File) -> io::Result<u64> {
    Ok(winapi_util::file::information(file)?.number_of_links())
}

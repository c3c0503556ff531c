//! Work that is done once, and stamps that show when a file has changed.

use std::collections::HashMap;
use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};
use shiftlint_syntax::without_bom;
use toml::{Table, Value};

use crate::files::FileError;

/// A value for each path. Threads that ask for the same one wait for the first.
///
/// Making a value must not use rayon, whose waiting thread could take up a job that asks again.
pub struct Memo<T>(Mutex<HashMap<PathBuf, Arc<OnceLock<T>>>>);

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T: Clone> Memo<T> {
    pub fn get(&self, path: &Path, make: impl FnOnce() -> T) -> T {
        let cell = self.0.lock().unwrap().entry(path.into()).or_default().clone();
        cell.get_or_init(make).clone()
    }
}

/// The text of a build file, without its byte order mark.
pub fn read_text(path: &Path) -> std::io::Result<String> {
    // Opening a FIFO would block.
    if !path.metadata()?.is_file() {
        return Err(std::io::Error::other("not a regular file"));
    }
    Ok(String::from_utf8_lossy(without_bom(&std::fs::read(path)?)).into_owned())
}

/// Differs once a file or folder has changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp {
    size: u64,
    /// Since the epoch.
    changed: Duration,
}

impl Stamp {
    pub fn of(path: &Path) -> Option<Self> {
        path.metadata().ok().map(|metadata| Self::new(&metadata))
    }

    pub(crate) fn new(metadata: &Metadata) -> Self {
        // Unlike the time of modification, this one cannot be set back.
        #[cfg(unix)]
        let changed = {
            use std::os::unix::fs::MetadataExt;
            Duration::new(metadata.ctime() as u64, metadata.ctime_nsec() as u32)
        };
        #[cfg(not(unix))]
        let changed = since_epoch(metadata.modified().unwrap_or_else(|_| SystemTime::now()));
        Self { size: metadata.len(), changed }
    }

    /// Whether any change after `moment` will show: two in one tick of the clock look the same.
    pub fn was_settled_at(self, moment: SystemTime) -> bool {
        let tick = Duration::from_millis(if self.changed.subsec_nanos() == 0 { 2000 } else { 20 });
        self.changed.saturating_add(tick) < since_epoch(moment)
    }
}

fn since_epoch(moment: SystemTime) -> Duration {
    moment.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default()
}

/// A TOML file, if there is one.
pub type Document = Result<Option<Arc<Table>>, FileError>;

pub(crate) fn text_of(value: Option<Value>) -> Option<String> {
    value?.as_str().map(str::to_owned)
}

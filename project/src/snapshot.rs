//! Source files as they are on disk, read again only when they change.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Instant, SystemTime};

use shiftlint_syntax::Source;

use crate::memo::Stamp;
use crate::scan::Include;
use crate::{files, scan};

/// Where the includes of one file lead.
pub struct Resolution {
    /// A hash of the project and include folders that it holds for.
    pub setting: u64,
    pub made: Instant,
    pub paths: Vec<PathBuf>,
    pub inferred_flags: Vec<String>,
}

/// A source file as it is on disk.
pub struct Snapshot {
    pub source: Source,
    includes: OnceLock<Vec<Include>>,
    /// The latest one.
    pub resolution: Mutex<Option<Arc<Resolution>>>,
}

impl Snapshot {
    pub fn includes(&self) -> &[Include] {
        self.includes.get_or_init(|| scan::includes(&self.source.text))
    }
}

/// The latest snapshot of each file that has been asked for.
#[derive(Default)]
pub struct Snapshots(Mutex<HashMap<OsString, (Stamp, Arc<Snapshot>)>>);

impl Snapshots {
    pub fn read(&self, path: &Path) -> Option<Arc<Snapshot>> {
        let started = SystemTime::now();
        let stamp = Stamp::new(&path.metadata().ok().filter(Metadata::is_file)?);
        if let Some((known, snapshot)) = self.0.lock().unwrap().get(path.as_os_str())
            && *known == stamp
        {
            return Some(snapshot.clone());
        }
        let mut text = Vec::new();
        files::read_into(path, &mut text).ok()?;
        let source = Source::new(path.into(), text);
        let snapshot =
            Arc::new(Snapshot { source, includes: OnceLock::new(), resolution: Mutex::default() });
        if stamp.was_settled_at(started) {
            self.0.lock().unwrap().insert(path.into(), (stamp, snapshot.clone()));
        }
        Some(snapshot)
    }
}

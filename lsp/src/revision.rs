//! The versions of a buffer, and how far each is checked.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::text::Text;

/// One version of a buffer.
pub struct Snapshot {
    /// Unique in the process, unlike a version, which starts again when a file is reopened.
    pub id: u64,
    pub version: i32,
    pub text: Text,
}

impl Snapshot {
    pub fn new(version: i32, text: Text) -> Arc<Self> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        Arc::new(Self { id: NEXT_ID.fetch_add(1, Ordering::Relaxed), version, text })
    }
}

/// What is to be checked.
#[derive(Clone)]
pub struct Revision {
    pub snapshot: Arc<Snapshot>,
    /// Rises with each save and reload.
    pub epoch: u64,
}

impl PartialEq for Revision {
    fn eq(&self, other: &Self) -> bool {
        self.snapshot.id == other.snapshot.id && self.epoch == other.epoch
    }
}

/// How complete an answer must be.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    /// Enough for diagnostics.
    Found,
    /// With certified fixes, and the loops that only the real translation unit confirms.
    Settled,
}

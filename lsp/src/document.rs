//! An open buffer: its newest text and what is known of it.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use shiftlint_lint::Source;
use shiftlint_syntax::FileKind;
use tokio::sync::watch;
use tower_lsp_server::ls_types::{TextDocumentContentChangeEvent, TextDocumentItem, Uri};

use crate::analysis::Analysis;
use crate::revision::{Revision, Snapshot, Stage};
use crate::text::{Encoding, Text};

struct State {
    revision: Revision,
    /// Always of `revision`.
    analysis: Option<Arc<Analysis>>,
    /// The latest stage of `revision` that a request has asked for.
    wanted: Stage,
    is_open: bool,
}

pub struct Document {
    pub uri: Uri,
    /// Where the pipeline takes the buffer to be.
    pub path: PathBuf,
    /// The editor asks for this document's diagnostics, so pushed ones would show twice.
    pub is_pulled: AtomicBool,
    pub has_pushed: AtomicBool,
    state: watch::Sender<State>,
}

impl Document {
    /// `None` for a language that is not checked. A buffer with no file is taken to be in `root`.
    pub fn open(item: TextDocumentItem, root: &Path, encoding: Encoding) -> Option<Self> {
        let mut path = file_path(&item.uri).unwrap_or_else(|| root.join("untitled"));
        if FileKind::of(&path).is_none() {
            path.add_extension(match item.language_id.as_str() {
                "c" => "c",
                "cpp" | "c++" => "hpp",
                "rust" => "rs",
                _ => return None,
            });
        }
        let snapshot = Snapshot::new(item.version, Text::new(item.text, encoding));
        let revision = Revision { snapshot, epoch: 0 };
        let state = State { revision, analysis: None, wanted: Stage::Found, is_open: true };
        Some(Self {
            uri: item.uri,
            path,
            is_pulled: false.into(),
            has_pushed: false.into(),
            state: watch::Sender::new(state),
        })
    }

    pub fn change(&self, version: i32, changes: Vec<TextDocumentContentChangeEvent>) {
        self.revise(|revision| {
            let old = &revision.snapshot.text;
            let new = changes.into_iter().fold(None, |text: Option<Text>, change| {
                Some(text.as_ref().unwrap_or(old).changed(change))
            });
            revision.snapshot = Snapshot::new(version, new.unwrap_or_else(|| old.clone()));
        });
    }

    /// Asks for a check from scratch, because something outside the buffer changed.
    pub fn invalidate(&self) {
        self.revise(|revision| revision.epoch += 1);
    }

    fn revise(&self, revise: impl FnOnce(&mut Revision)) {
        self.state.send_modify(|state| {
            revise(&mut state.revision);
            state.analysis = None;
            state.wanted = Stage::Found;
        });
    }

    pub fn close(&self) {
        self.state.send_modify(|state| state.is_open = false);
    }

    /// `None` once the document is closed.
    pub fn revision(&self) -> Option<Revision> {
        let state = self.state.borrow();
        state.is_open.then(|| state.revision.clone())
    }

    pub fn is_current(&self, snapshot: &Snapshot) -> bool {
        self.revision().is_some_and(|revision| revision.snapshot.id == snapshot.id)
    }

    pub fn source(&self, snapshot: &Snapshot) -> Source {
        Source::new(self.path.clone(), snapshot.text.as_bytes().to_vec())
    }

    /// Keeps the analysis, and returns true, only if it is of the newest revision.
    pub fn accept(&self, analysis: &Arc<Analysis>) -> bool {
        self.state.send_if_modified(|state| {
            let is_newest = state.is_open && state.revision == analysis.revision;
            if is_newest {
                state.analysis = Some(analysis.clone());
            }
            is_newest
        })
    }

    /// The analysis of the present text, or `None` if that text changes first.
    pub async fn analysis(&self, stage: Stage) -> Option<Arc<Analysis>> {
        let asked = self.revision()?.snapshot.id;
        let mut states = self.state.subscribe();
        loop {
            self.state.send_if_modified(|state| {
                let is_news = state.wanted < stage;
                state.wanted = state.wanted.max(stage);
                is_news
            });
            {
                let state = states.borrow_and_update();
                if !state.is_open || state.revision.snapshot.id != asked {
                    return None;
                }
                if state.analysis.as_ref().is_some_and(|it| it.stage >= stage) {
                    return state.analysis.clone();
                }
            }
            states.changed().await.ok()?;
        }
    }

    pub async fn superseded(&self, revision: &Revision) {
        self.until(|state| !state.is_open || state.revision != *revision).await;
    }

    pub async fn wanted_settled(&self) {
        self.until(|state| state.wanted == Stage::Settled).await;
    }

    async fn until(&self, condition: impl FnMut(&State) -> bool) {
        self.state.subscribe().wait_for(condition).await.expect("`self` holds the sender");
    }
}

pub fn file_path(uri: &Uri) -> Option<PathBuf> {
    let is_file = uri.scheme().as_str().eq_ignore_ascii_case("file");
    uri.to_file_path().filter(|_| is_file).map(Into::into)
}

//! The open documents, and the folders and settings under which they are checked.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use serde_json::Value;
use shiftlint_lint::{Depth, Options};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tower_lsp_server::ls_types::{TextDocumentItem, Uri};

use crate::build_files::Stamps;
use crate::document::{Document, file_path};
use crate::editor::Editor;
use crate::pipeline::Pipeline;
use crate::settings::EditorSettings;

const POLL_INTERVAL: Duration = Duration::from_secs(1);

/// After a reload, every open document wants a compiler at once.
const CONCURRENT_PROBES: usize = 4;

pub struct Workspace {
    pub editor: Editor,
    state: Mutex<State>,
    finding_turns: Arc<Semaphore>,
    fixing_turns: Arc<Semaphore>,
}

struct State {
    /// The command line's, with the workspace folders as roots.
    options: Options,
    settings: EditorSettings,
    /// `None` after a reload, until the next check.
    pipeline: Option<Arc<Pipeline>>,
    documents: HashMap<PathBuf, Arc<Document>>,
    stamps: Stamps,
}

impl Workspace {
    pub fn new(editor: Editor, options: Options) -> Self {
        let state = State {
            options,
            settings: EditorSettings::default(),
            pipeline: None,
            documents: HashMap::new(),
            stamps: Stamps::default(),
        };
        Self {
            editor,
            state: Mutex::new(state),
            finding_turns: Arc::new(Semaphore::new(CONCURRENT_PROBES)),
            fixing_turns: Arc::new(Semaphore::new(1)),
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    /// `None` for a language that is not checked.
    pub fn open(&self, item: TextDocumentItem) -> Option<Arc<Document>> {
        self.close(&item.uri);
        let mut state = self.state();
        let root = state.options.roots.first().cloned().unwrap_or_else(std::env::temp_dir);
        let document = Arc::new(Document::open(item, &root, self.editor.abilities.encoding)?);
        state.stamps.watch_around(&document.path);
        state.documents.insert(key(&document.uri), document.clone());
        Some(document)
    }

    pub fn close(&self, uri: &Uri) {
        if let Some(document) = self.state().documents.remove(&key(uri)) {
            document.close();
        }
    }

    pub fn document(&self, uri: &Uri) -> Option<Arc<Document>> {
        self.state().documents.get(&key(uri)).cloned()
    }

    pub fn pipeline(&self) -> Arc<Pipeline> {
        let State { options, settings, pipeline, stamps, .. } = &mut *self.state();
        let make = || {
            let pipeline = Pipeline::new(options.clone(), settings);
            pipeline.build_directory().inspect(|folder| stamps.watch_build_directory(folder));
            pipeline
        };
        pipeline.get_or_insert_with(make).clone()
    }

    /// Waits until a check may start. A deeper check never holds up a shallower one.
    pub async fn turn(&self, depth: Depth) -> OwnedSemaphorePermit {
        let turns = match depth {
            Depth::Findings => &self.finding_turns,
            Depth::Fixes => &self.fixing_turns,
        };
        turns.clone().acquire_owned().await.expect("the semaphore is never closed")
    }

    /// No check starts until the result is dropped. `None` if one is running.
    pub fn pause_checks(&self) -> Option<OwnedSemaphorePermit> {
        self.finding_turns.clone().try_acquire_many_owned(CONCURRENT_PROBES as u32).ok()
    }

    pub fn configure(&self, settings: &Value) {
        match EditorSettings::parse(settings) {
            Ok(Some(settings)) if settings != self.state().settings => {
                self.state().settings = settings;
                self.reload();
            }
            Ok(_) => {}
            Err(error) => self.editor.show_error(error),
        }
    }

    pub fn change_folders(&self, added: Vec<PathBuf>, removed: &[PathBuf]) {
        {
            let roots = &mut self.state().options.roots;
            roots.retain(|root| !removed.contains(root));
            roots.extend(added);
        }
        self.reload();
    }

    /// Forgets the settings and build files that were read.
    pub fn reload(&self) {
        let outdated = self.state().pipeline.take();
        // Ending its LLVM workers may block.
        tokio::task::spawn_blocking(|| drop(outdated));
        self.state().stamps.refresh();
        self.editor.age_errors();
        self.check_again();
    }

    pub fn check_again(&self) {
        let documents: Vec<_> = self.state().documents.values().cloned().collect();
        documents.iter().for_each(|document| document.invalidate());
        if documents.iter().any(|document| document.is_pulled.load(Ordering::Relaxed)) {
            self.ask_for_pull();
        }
    }

    pub fn ask_for_pull(&self) {
        if self.editor.abilities.refreshes_diagnostics {
            let client = self.editor.client.clone();
            tokio::spawn(async move { client.workspace_diagnostic_refresh().await });
        }
    }

    pub async fn poll_build_files(self: Arc<Self>) {
        loop {
            tokio::time::sleep(POLL_INTERVAL).await;
            let any_changed = self.state().stamps.refresh();
            if any_changed {
                self.reload();
            }
        }
    }
}

/// Editors spell one file's URI in several ways.
fn key(uri: &Uri) -> PathBuf {
    file_path(uri).unwrap_or_else(|| uri.as_str().into())
}

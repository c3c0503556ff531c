//! The task that keeps one document's diagnostics up to date.
//!
//! ```text
//! edit → findings → publish → pause → certified fixes → publish if different
//! ```
//!
//! A newer edit ends the sequence wherever it is, and edits that arrive during a check are
//! answered together.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use shiftlint_lint::Depth;
use tokio::time::timeout;

use crate::analysis::Analysis;
use crate::diagnostics;
use crate::document::Document;
use crate::revision::{Revision, Stage};
use crate::workspace::Workspace;

/// Compiling a whole file any sooner would take a core from the next keystroke's check.
const TYPING_PAUSE: Duration = Duration::from_millis(500);

pub async fn keep_checked(workspace: Arc<Workspace>, document: Arc<Document>) {
    let mut checks = Checks { workspace, document: document.clone(), latest: None };
    while let Some(revision) = document.revision() {
        let is_typing =
            checks.latest.as_ref().is_some_and(|it| it.revision.epoch == revision.epoch);
        let fast = checks.analyse(&revision, Depth::Findings).await;
        if !document.accept(&fast) {
            continue;
        }
        checks.publish(&fast).await;
        tokio::select! {
            biased;
            () = document.superseded(&revision) => {}
            () = checks.settle(fast, is_typing) => {}
        }
        document.superseded(&revision).await;
    }
}

struct Checks {
    workspace: Arc<Workspace>,
    document: Arc<Document>,
    latest: Option<Arc<Analysis>>,
}

impl Checks {
    /// Certifies the fixes once typing has paused, or a request waits for them.
    async fn settle(&mut self, shown: Arc<Analysis>, is_typing: bool) {
        if shown.stage == Stage::Settled {
            return;
        }
        let pause = if is_typing { TYPING_PAUSE } else { Duration::ZERO };
        timeout(pause, self.document.wanted_settled()).await.ok();
        let next = self.analyse(&shown.revision, Depth::Fixes).await;
        if self.document.accept(&next) && diagnostics::of(&next) != diagnostics::of(&shown) {
            self.publish(&next).await;
            if self.document.is_pulled.load(Ordering::Relaxed) {
                self.workspace.ask_for_pull();
            }
        }
    }

    async fn analyse(&mut self, revision: &Revision, depth: Depth) -> Arc<Analysis> {
        let turn = self.workspace.turn(depth).await;
        let name = self.document.path.file_name().unwrap_or_default().display();
        let _progress = self.workspace.editor.progress(format!("checking {name}"));
        let source = self.document.source(&revision.snapshot);
        let inputs = (revision.clone(), source.clone(), self.latest.clone());
        let pipeline = self.workspace.pipeline();
        let outcome = pipeline.run(depth, move |linter| {
            // A superseded job keeps its turn until its compiler ends.
            let _turn = turn;
            let (revision, source, earlier) = inputs;
            Analysis::run(linter, revision, source, depth, earlier.as_deref())
        });
        let (analysis, errors) = match outcome.await {
            Ok((analysis, errors)) => (analysis, errors.iter().map(ToString::to_string).collect()),
            Err(error) => (Analysis::empty(revision.clone(), source), vec![error]),
        };
        errors.into_iter().for_each(|error| self.workspace.editor.show_error(error));
        self.latest.insert(Arc::new(analysis)).clone()
    }

    async fn publish(&self, analysis: &Analysis) {
        if !self.document.is_pulled.load(Ordering::Relaxed) {
            let (uri, version) = (self.document.uri.clone(), analysis.revision.snapshot.version);
            self.document.has_pushed.store(true, Ordering::Relaxed);
            let client = &self.workspace.editor.client;
            client.publish_diagnostics(uri, diagnostics::of(analysis), Some(version)).await;
        }
    }
}

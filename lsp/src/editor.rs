//! What the server tells the user: errors, each once, and progress.

use std::collections::HashSet;
use std::sync::Mutex;
use std::time::Duration;

use tokio::sync::oneshot;
use tower_lsp_server::Client;
use tower_lsp_server::ls_types::{MessageType, ProgressToken};

use crate::capabilities::Abilities;

/// Quicker work would only make the status bar blink.
const PROGRESS_DELAY: Duration = Duration::from_millis(300);

/// Bounds the pop-ups, and the memory, if a tool words its failure anew each time.
const MOST_ERRORS: usize = 32;

pub struct Editor {
    pub client: Client,
    pub abilities: Abilities,
    errors: Mutex<Errors>,
}

#[derive(Default)]
struct Errors {
    since_reload: HashSet<String>,
    before_reload: HashSet<String>,
}

/// Ends the progress report when dropped.
pub struct Progress {
    _done: oneshot::Sender<()>,
}

impl Editor {
    pub fn new(client: Client, abilities: Abilities) -> Self {
        Self { client, abilities, errors: Mutex::default() }
    }

    pub fn show_error(&self, error: String) {
        let Errors { since_reload, before_reload } = &mut *self.errors.lock().unwrap();
        let message = format!("shiftlint: {error}");
        let is_new = since_reload.len() < MOST_ERRORS
            && since_reload.insert(message.clone())
            && !before_reload.contains(&message);
        if is_new {
            let client = self.client.clone();
            tokio::spawn(async move { client.show_message(MessageType::ERROR, message).await });
        }
    }

    /// An error that outlives a reload is not repeated. One that was mended and comes back is.
    pub fn age_errors(&self) {
        let errors = &mut *self.errors.lock().unwrap();
        errors.before_reload = std::mem::take(&mut errors.since_reload);
    }

    pub fn progress(&self, message: String) -> Progress {
        let (sender, mut done) = oneshot::channel();
        let client = self.client.clone();
        if self.abilities.shows_progress {
            tokio::spawn(async move {
                if tokio::time::timeout(PROGRESS_DELAY, &mut done).await.is_ok() {
                    return;
                }
                let token =
                    ProgressToken::String(format!("shiftlint/{}", client.next_request_id()));
                if client.create_work_done_progress(token.clone()).await.is_ok() {
                    let shown =
                        client.progress(token, "shiftlint").with_message(message).begin().await;
                    done.await.ok();
                    shown.finish().await;
                }
            });
        }
        Progress { _done: sender }
    }
}

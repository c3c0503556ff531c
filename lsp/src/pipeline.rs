//! The `Linter` for one state of the settings and build files, run off the protocol's thread.

use std::path::Path;
use std::sync::{Arc, LazyLock, Mutex};

use rayon::{ThreadPool, ThreadPoolBuilder};
use shiftlint_lint::{Depth, Linter, Options};

use crate::settings::EditorSettings;

/// The pipeline recurses over syntax trees, and expects a main thread's stack.
pub const STACK_BYTES: usize = 8 << 20;

/// In the global pool, a keystroke's check could find every thread waiting for a compiler.
static BACKGROUND: LazyLock<ThreadPool> = LazyLock::new(|| {
    let builder = ThreadPoolBuilder::new().num_threads(4).stack_size(STACK_BYTES);
    builder.build().expect("threads can be started")
});

pub struct Pipeline {
    options: Result<Options, String>,
    /// Made on first use, because checking the targets starts LLVM.
    linter: Mutex<Option<Arc<Linter>>>,
}

impl Pipeline {
    pub fn new(mut options: Options, settings: &EditorSettings) -> Arc<Self> {
        let options = settings.lay_over(&mut options).map(|()| options);
        Arc::new(Self { options, linter: Mutex::default() })
    }

    pub fn build_directory(&self) -> Option<&Path> {
        self.options.as_ref().ok()?.overrides.build_dir.as_deref()
    }

    /// Dropping the future drops the answer; a job that has started runs to its end.
    pub async fn run<T: Send + 'static>(
        self: &Arc<Self>,
        depth: Depth,
        job: impl FnOnce(&Linter) -> T + Send + 'static,
    ) -> Result<T, String> {
        let this = self.clone();
        let job = tokio::task::spawn_blocking(move || {
            let linter = this.linter()?;
            Ok(match depth {
                Depth::Findings => job(&linter),
                Depth::Fixes => BACKGROUND.install(|| job(&linter)),
            })
        });
        job.await.unwrap_or_else(|_| {
            // A panic may have left the linter's locks poisoned.
            self.linter.clear_poison();
            *self.linter.lock().unwrap() = None;
            Err("a check failed with an internal error; the server's log has the details".into())
        })
    }

    fn linter(&self) -> Result<Arc<Linter>, String> {
        let mut slot = self.linter.lock().unwrap();
        if let Some(linter) = &*slot {
            return Ok(linter.clone());
        }
        let linter = Linter::new(self.options.clone()?).map_err(|error| error.to_string())?;
        Ok(slot.insert(Arc::new(linter)).clone())
    }
}

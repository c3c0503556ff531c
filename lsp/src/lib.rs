//! The language server. It never writes a source file.
//!
//! Handlers store text and wait for answers. All checking happens in one task for each open
//! document (`checks`), which runs the blocking pipeline on other threads.

mod actions;
mod analysis;
mod build_files;
mod capabilities;
mod checks;
mod commands;
mod diagnostics;
mod document;
mod editor;
mod fixing;
mod framing;
mod held_over;
mod hover;
mod pipeline;
mod revision;
mod server;
mod settings;
mod spellings;
mod text;
mod transport;
mod workspace;

use std::process::ExitCode;

use shiftlint_lint::Options;

/// Serves one client on standard input and output. The editor's settings are laid over `options`.
pub fn run(options: Options) -> ExitCode {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .thread_stack_size(pipeline::STACK_BYTES)
        .build()
        .expect("a runtime without I/O drivers needs no resources");
    let was_shut_down = runtime.block_on(transport::serve(options));
    // Dropping the runtime would wait for a running compiler and for the next byte of input.
    runtime.shutdown_background();
    if was_shut_down { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

//! The language server. It never writes a source file.

use std::process::ExitCode;

use shiftlint_lint::Options;
use tower_lsp_server::ls_types::{InitializeParams, InitializeResult};
use tower_lsp_server::{LanguageServer, LspService, jsonrpc};

/// Serves one client on standard input and output. The editor's settings are laid over `options`.
pub fn run(_options: Options) -> ExitCode {
    let runtime = tokio::runtime::Builder::new_current_thread().build().expect("a runtime");
    let (service, socket) = LspService::new(|_| Server);
    let server = tower_lsp_server::Server::new(tokio::io::stdin(), tokio::io::stdout(), socket);
    runtime.block_on(server.serve(service));
    runtime.shutdown_background();
    ExitCode::SUCCESS
}

struct Server;

impl LanguageServer for Server {
    async fn initialize(&self, _: InitializeParams) -> jsonrpc::Result<InitializeResult> {
        Ok(InitializeResult::default())
    }

    async fn shutdown(&self) -> jsonrpc::Result<()> {
        Ok(())
    }
}

//! The protocol's methods.
//!
//! Handlers run concurrently from their first `.await`, so each stores what it was told before
//! that. No notification awaits an answer from the editor, which would keep `exit` waiting.

use std::path::PathBuf;
use std::sync::atomic::Ordering;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use serde_json::{Value, json};
use shiftlint_lint::Options;
use tower_lsp_server::jsonrpc::Result;
use tower_lsp_server::ls_types::*;
use tower_lsp_server::{Client, LanguageServer};

use crate::capabilities::Abilities;
use crate::document::{Document, file_path};
use crate::editor::Editor;
use crate::revision::Stage;
use crate::workspace::Workspace;
use crate::{actions, build_files, checks, commands, diagnostics, hover, settings};

/// How long checks wait for the editor's settings.
const SETTINGS_PATIENCE: Duration = Duration::from_secs(1);

pub struct Server {
    client: Client,
    options: Options,
    workspace: OnceLock<Arc<Workspace>>,
}

impl Server {
    pub fn new(client: Client, options: Options) -> Self {
        Self { client, options, workspace: OnceLock::new() }
    }

    fn workspace(&self) -> &Arc<Workspace> {
        self.workspace.get().expect("nothing is dispatched before `initialize`")
    }

    /// `read` makes the editor's answer into what is configured.
    fn fetch_settings(&self, read: fn(Value) -> Value) {
        let workspace = self.workspace().clone();
        if !workspace.editor.abilities.answers_configuration {
            return;
        }
        let pause = workspace.pause_checks();
        let fetch = tokio::spawn(async move {
            let item =
                ConfigurationItem { scope_uri: None, section: Some(settings::SECTION.into()) };
            let answers = workspace.editor.client.configuration(vec![item]).await;
            for answer in answers.into_iter().flatten().filter(|answer| !answer.is_null()) {
                workspace.configure(&read(answer));
            }
        });
        tokio::spawn(async move {
            tokio::time::timeout(SETTINGS_PATIENCE, fetch).await.ok();
            drop(pause);
        });
    }

    async fn pull(&self, document: &Document) -> Vec<Diagnostic> {
        let abilities = self.workspace().editor.abilities;
        let must_clear_pushed = abilities.pulls_diagnostics
            && !document.is_pulled.swap(true, Ordering::Relaxed)
            && document.has_pushed.load(Ordering::Relaxed);
        if must_clear_pushed {
            self.client.publish_diagnostics(document.uri.clone(), Vec::new(), None).await;
        }
        while document.revision().is_some() {
            let mut analysis = document.analysis(Stage::Found).await;
            // This editor cannot be told of a later answer, so it gets the final one.
            let is_partial = analysis.as_ref().is_some_and(|it| !it.report.unconfirmed.is_empty());
            if is_partial && !abilities.refreshes_diagnostics {
                analysis = document.analysis(Stage::Settled).await;
            }
            if let Some(analysis) = analysis {
                return diagnostics::of(&analysis);
            }
        }
        Vec::new()
    }
}

impl LanguageServer for Server {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        // The transport has moved all capabilities here.
        let abilities = Abilities::of(&params.capabilities.experimental.unwrap_or_default());
        let mut roots = folder_paths(&params.workspace_folders.unwrap_or_default());
        if roots.is_empty() {
            #[expect(deprecated, reason = "editors with one folder send only this")]
            roots.extend(params.root_uri.as_ref().and_then(file_path));
        }
        let editor = Editor::new(self.client.clone(), abilities);
        let options = Options { roots, ..self.options.clone() };
        let workspace = self.workspace.get_or_init(|| Arc::new(Workspace::new(editor, options)));
        workspace.configure(&params.initialization_options.unwrap_or_default());
        let version = Some(env!("CARGO_PKG_VERSION").into());
        Ok(InitializeResult {
            capabilities: abilities.offer(),
            server_info: Some(ServerInfo { name: "shiftlint".into(), version }),
            ..Default::default()
        })
    }

    async fn initialized(&self, _: InitializedParams) {
        // An empty section leaves `initializationOptions` in force.
        self.fetch_settings(|section| section);
        tokio::spawn(self.workspace().clone().poll_build_files());
        if self.workspace().editor.abilities.watches_files {
            let client = self.client.clone();
            tokio::spawn(
                async move { client.register_capability(vec![build_files::watchers()]).await },
            );
        }
    }

    async fn shutdown(&self) -> Result<()> {
        Ok(())
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        if let Some(document) = self.workspace().open(params.text_document) {
            tokio::spawn(checks::keep_checked(self.workspace().clone(), document));
        }
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        if let Some(document) = self.workspace().document(&params.text_document.uri) {
            document.change(params.text_document.version, params.content_changes);
        }
    }

    /// The file may be a header, or a module, that other open documents depend on.
    async fn did_save(&self, params: DidSaveTextDocumentParams) {
        match file_path(&params.text_document.uri) {
            Some(path) if build_files::is_build_file(&path) => self.workspace().reload(),
            _ => self.workspace().check_again(),
        }
    }

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        if let Some(document) = self.workspace().document(&params.text_document.uri) {
            self.workspace().close(&document.uri);
            self.client.publish_diagnostics(document.uri.clone(), Vec::new(), None).await;
        }
    }

    async fn did_change_configuration(&self, params: DidChangeConfigurationParams) {
        if params.settings.is_null() {
            self.fetch_settings(|section| json!({ settings::SECTION: section }));
        } else if params.settings == json!({}) {
            self.fetch_settings(|section| section);
        } else {
            self.workspace().configure(&params.settings);
        }
    }

    async fn did_change_watched_files(&self, _: DidChangeWatchedFilesParams) {
        self.workspace().reload();
    }

    async fn did_change_workspace_folders(&self, params: DidChangeWorkspaceFoldersParams) {
        let WorkspaceFoldersChangeEvent { added, removed } = params.event;
        self.workspace().change_folders(folder_paths(&added), &folder_paths(&removed));
    }

    async fn diagnostic(
        &self,
        params: DocumentDiagnosticParams,
    ) -> Result<DocumentDiagnosticReportResult> {
        let items = match self.workspace().document(&params.text_document.uri) {
            Some(document) => self.pull(&document).await,
            None => Vec::new(),
        };
        let report = RelatedFullDocumentDiagnosticReport {
            related_documents: None,
            full_document_diagnostic_report: FullDocumentDiagnosticReport {
                result_id: None,
                items,
            },
        };
        Ok(DocumentDiagnosticReport::Full(report).into())
    }

    async fn hover(&self, params: HoverParams) -> Result<Option<Hover>> {
        let TextDocumentPositionParams { text_document, position } =
            params.text_document_position_params;
        let Some(document) = self.workspace().document(&text_document.uri) else { return Ok(None) };
        let as_markdown = self.workspace().editor.abilities.renders_markdown;
        Ok(document
            .analysis(Stage::Settled)
            .await
            .and_then(|it| hover::at(&it, position, as_markdown)))
    }

    async fn code_action(&self, params: CodeActionParams) -> Result<Option<CodeActionResponse>> {
        let (workspace, uri) = (self.workspace(), params.text_document.uri.clone());
        let actions = actions::list(workspace, params).await.unwrap_or_default();
        let offer = |action: CodeAction| match workspace.editor.abilities.takes_action_literals {
            true => Some(action.into()),
            false => commands::of(workspace, &uri, action).map(Into::into),
        };
        Ok(Some(actions.into_iter().filter_map(offer).collect()))
    }

    async fn execute_command(&self, params: ExecuteCommandParams) -> Result<Option<Value>> {
        commands::execute(self.workspace(), params).await.map(|()| None)
    }

    async fn code_action_resolve(&self, action: CodeAction) -> Result<CodeAction> {
        actions::resolve(self.workspace(), action).await
    }
}

fn folder_paths(folders: &[WorkspaceFolder]) -> Vec<PathBuf> {
    folders.iter().filter_map(|folder| file_path(&folder.uri)).collect()
}

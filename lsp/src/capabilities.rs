//! What the editor can do, and what the server offers it.

use serde_json::Value;
use tower_lsp_server::ls_types::*;

use crate::text::Encoding;

pub const FIX_ALL: CodeActionKind = CodeActionKind::new("source.fixAll.shiftlint");
pub const APPLY_EDIT: &str = "shiftlint.applyEdit";

#[derive(Clone, Copy, Debug, Default)]
pub struct Abilities {
    pub encoding: Encoding,
    pub pulls_diagnostics: bool,
    pub refreshes_diagnostics: bool,
    pub takes_action_literals: bool,
    pub resolves_edits: bool,
    pub takes_versioned_edits: bool,
    pub renders_markdown: bool,
    pub shows_progress: bool,
    pub watches_files: bool,
    pub answers_configuration: bool,
}

impl Abilities {
    pub fn of(all: &Value) -> Self {
        // Every level is optional, which paths express better than nested `Option`s.
        let has = |path| all.pointer(path).is_some_and(|it| !it.is_null());
        let is_set = |path| all.pointer(path) == Some(&Value::Bool(true));
        let lists = |path, item: &str| {
            all.pointer(path).and_then(Value::as_array).is_some_and(|it| it.contains(&item.into()))
        };
        let has_utf8 = lists("/general/positionEncodings", "utf-8");
        let takes_action_literals = has("/textDocument/codeAction/codeActionLiteralSupport");
        Self {
            encoding: if has_utf8 { Encoding::Utf8 } else { Encoding::Utf16 },
            pulls_diagnostics: has("/textDocument/diagnostic"),
            refreshes_diagnostics: is_set("/workspace/diagnostics/refreshSupport"),
            takes_action_literals,
            resolves_edits: takes_action_literals
                && is_set("/textDocument/codeAction/dataSupport")
                && lists("/textDocument/codeAction/resolveSupport/properties", "edit"),
            takes_versioned_edits: is_set("/workspace/workspaceEdit/documentChanges"),
            renders_markdown: lists("/textDocument/hover/contentFormat", "markdown"),
            shows_progress: is_set("/window/workDoneProgress"),
            watches_files: is_set("/workspace/didChangeWatchedFiles/dynamicRegistration"),
            answers_configuration: is_set("/workspace/configuration"),
        }
    }

    pub fn offer(&self) -> ServerCapabilities {
        let sync = TextDocumentSyncOptions {
            open_close: Some(true),
            change: Some(TextDocumentSyncKind::INCREMENTAL),
            save: Some(true.into()),
            ..Default::default()
        };
        let actions = CodeActionOptions {
            code_action_kinds: Some(vec![CodeActionKind::QUICKFIX, FIX_ALL]),
            resolve_provider: Some(true),
            ..Default::default()
        };
        let commands =
            ExecuteCommandOptions { commands: vec![APPLY_EDIT.into()], ..Default::default() };
        let diagnostics =
            DiagnosticOptions { identifier: Some("shiftlint".into()), ..Default::default() };
        let folders = WorkspaceFoldersServerCapabilities {
            supported: Some(true),
            change_notifications: Some(OneOf::Left(true)),
        };
        ServerCapabilities {
            position_encoding: Some(match self.encoding {
                Encoding::Utf8 => PositionEncodingKind::UTF8,
                Encoding::Utf16 => PositionEncodingKind::UTF16,
            }),
            text_document_sync: Some(sync.into()),
            hover_provider: Some(true.into()),
            code_action_provider: Some(if self.takes_action_literals {
                actions.into()
            } else {
                true.into()
            }),
            execute_command_provider: (!self.takes_action_literals).then_some(commands),
            diagnostic_provider: Some(DiagnosticServerCapabilities::Options(diagnostics)),
            workspace: Some(WorkspaceServerCapabilities {
                workspace_folders: Some(folders),
                ..Default::default()
            }),
            ..Default::default()
        }
    }
}

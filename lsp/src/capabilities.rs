//! What the editor can do, and what the server offers it.

use serde_json::Value;
use tower_lsp_server::ls_types::*;

use crate::text::Encoding;

pub const FIX_ALL: CodeActionKind = CodeActionKind::new("source.fixAll.shiftlint");

#[derive(Clone, Copy, Debug, Default)]
pub struct Abilities {
    pub encoding: Encoding,
    pub pulls_diagnostics: bool,
    pub refreshes_diagnostics: bool,
    pub resolves_edits: bool,
    pub takes_versioned_edits: bool,
    pub renders_markdown: bool,
    pub shows_progress: bool,
    pub watches_files: bool,
    pub answers_configuration: bool,
}

impl Abilities {
    pub fn of(capabilities: &ClientCapabilities) -> Self {
        // Every level is optional, which paths express better than nested `Option`s.
        let all = serde_json::to_value(capabilities).unwrap_or_default();
        let is_set = |path| all.pointer(path) == Some(&Value::Bool(true));
        let lists = |path, item: &str| {
            all.pointer(path).and_then(Value::as_array).is_some_and(|it| it.contains(&item.into()))
        };
        let has_utf8 = lists("/general/positionEncodings", "utf-8");
        Self {
            encoding: if has_utf8 { Encoding::Utf8 } else { Encoding::Utf16 },
            pulls_diagnostics: all.pointer("/textDocument/diagnostic").is_some(),
            refreshes_diagnostics: is_set("/workspace/diagnostics/refreshSupport"),
            resolves_edits: lists("/textDocument/codeAction/resolveSupport/properties", "edit"),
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
            code_action_provider: Some(actions.into()),
            diagnostic_provider: Some(DiagnosticServerCapabilities::Options(diagnostics)),
            workspace: Some(WorkspaceServerCapabilities {
                workspace_folders: Some(folders),
                ..Default::default()
            }),
            ..Default::default()
        }
    }
}

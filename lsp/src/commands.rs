//! Code actions as commands, for an editor that takes no `CodeAction` literals.

use serde::{Deserialize, Serialize};
use tower_lsp_server::jsonrpc::{Error, Result};
use tower_lsp_server::ls_types::*;

use crate::capabilities::APPLY_EDIT;
use crate::workspace::Workspace;

/// An edit, and the text that it is for.
#[derive(Serialize, Deserialize)]
struct Argument {
    uri: Uri,
    snapshot: u64,
    edit: WorkspaceEdit,
}

/// The action has its edit, for the document's present text.
pub fn of(workspace: &Workspace, uri: &Uri, action: CodeAction) -> Option<Command> {
    let snapshot = workspace.document(uri)?.revision()?.snapshot.id;
    let argument = Argument { uri: uri.clone(), snapshot, edit: action.edit? };
    let arguments = vec![serde_json::to_value(argument).ok()?];
    Some(Command::new(action.title, APPLY_EDIT.into(), Some(arguments)))
}

pub async fn execute(workspace: &Workspace, params: ExecuteCommandParams) -> Result<()> {
    let argument = params.arguments.first().filter(|_| params.command == APPLY_EDIT);
    let Argument { uri, snapshot, edit } = argument
        .and_then(|argument| Argument::deserialize(argument).ok())
        .ok_or_else(|| Error::invalid_params("shiftlint did not offer this command"))?;
    let revision = workspace.document(&uri).and_then(|document| document.revision());
    if revision.is_none_or(|it| it.snapshot.id != snapshot) {
        return Err(Error::content_modified());
    }
    workspace.editor.client.apply_edit(edit).await.map(drop)
}

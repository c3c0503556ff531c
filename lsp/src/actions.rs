//! Code actions: a loop's fix, its suppression, and all safe fixes.

use std::collections::HashMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use shiftlint_lint::{Applicability, Depth, Edit, Finding, Fix, Span, Spelling, suppression};
use tower_lsp_server::jsonrpc::{Error, ErrorCode, Result};
use tower_lsp_server::ls_types::*;

use crate::analysis::Analysis;
use crate::capabilities::FIX_ALL;
use crate::diagnostics;
use crate::document::Document;
use crate::fixing::{self, has_safe_fix};
use crate::revision::Stage;
use crate::spellings;
use crate::workspace::Workspace;

const REPLACE: &str = "Replace with the closed form";
/// The protocol's `RequestFailed`.
const REQUEST_FAILED: ErrorCode = ErrorCode::ServerError(-32803);

/// Travels with an action whose edit the editor will ask for later.
#[derive(Serialize, Deserialize)]
struct Ticket {
    uri: Uri,
    snapshot: u64,
    scope: Scope,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Scope {
    /// The finding that starts at this offset, perhaps in another spelling than that of the settings.
    Loop(usize, Option<Spelling>),
    AllSafe,
}

pub async fn list(workspace: &Workspace, params: CodeActionParams) -> Option<Vec<CodeAction>> {
    let CodeActionContext { only, trigger_kind, .. } = params.context;
    let wants = |kind: &CodeActionKind| {
        only.as_ref().is_none_or(|wanted| wanted.iter().any(|it| is_within(kind, it)))
    };
    let document = workspace.document(&params.text_document.uri)?;
    let mut analysis = document.analysis(Stage::Found).await?;
    let selection = analysis.revision.snapshot.text.span(params.range);

    // Editors ask whenever the cursor moves, and away from a finding that must not start a
    // compiler. No fix is offered before it is certified, so all other requests wait for that.
    let is_invoked = trigger_kind != Some(CodeActionTriggerKind::AUTOMATIC);
    let is_fix_on_save = wants(&FIX_ALL) && !wants(&CodeActionKind::QUICKFIX);
    let mut findings = analysis.report.findings.iter();
    if is_invoked
        || is_fix_on_save
        || findings.any(|it| touches(&analysis, &it.location.span, &selection))
    {
        analysis = document.analysis(Stage::Settled).await?;
    }

    let fixer = Fixer { workspace, document, analysis: analysis.clone() };
    let findings = &analysis.report.findings;
    let mut actions = Vec::new();
    if wants(&CodeActionKind::QUICKFIX) {
        for finding in
            findings.iter().filter(|it| touches(&analysis, &it.location.span, &selection))
        {
            if let Ok(fix) = &finding.fix {
                let scope = Scope::Loop(finding.location.span.start, None);
                actions.extend(fixer.offer(fixer.fix(finding, fix), scope).await);
            }
            actions.push(fixer.allow(finding));
            // Each takes a compiler, so a cursor that only passes by gets none.
            if is_invoked {
                actions.extend(fixer.other_spellings(finding).await);
            }
        }
    }
    if wants(&FIX_ALL) && findings.iter().any(has_safe_fix) {
        let action = CodeAction {
            title: "Apply all safe shiftlint fixes".into(),
            kind: Some(FIX_ALL),
            ..Default::default()
        };
        actions.extend(fixer.offer(action, Scope::AllSafe).await);
    }
    fixer.is_current().then_some(actions)
}

pub async fn resolve(workspace: &Workspace, mut action: CodeAction) -> Result<CodeAction> {
    let Some(data) = &action.data else { return Ok(action) };
    let ticket = Ticket::deserialize(data).map_err(|it| Error::invalid_params(it.to_string()))?;
    let document = workspace.document(&ticket.uri).ok_or_else(Error::content_modified)?;
    if document.revision().is_none_or(|it| it.snapshot.id != ticket.snapshot) {
        return Err(Error::content_modified());
    }
    let analysis = document.analysis(Stage::Settled).await.ok_or_else(Error::content_modified)?;
    let fixer = Fixer { workspace, document, analysis };
    let edit = fixer.edit(ticket.scope).await;
    if !fixer.is_current() {
        return Err(Error::content_modified());
    }
    action.edit = match edit {
        Ok(edit) => Some(edit),
        // The tool's failure has been shown, and must not fail a save as well.
        Err(_) if ticket.scope == Scope::AllSafe => None,
        Err(reason) => {
            let message = format!("shiftlint withdrew this fix: {reason}").into();
            return Err(Error { code: REQUEST_FAILED, message, data: None });
        }
    };
    Ok(action)
}

struct Fixer<'a> {
    workspace: &'a Workspace,
    document: Arc<Document>,
    analysis: Arc<Analysis>,
}

impl Fixer<'_> {
    fn is_current(&self) -> bool {
        self.document.is_current(&self.analysis.revision.snapshot)
    }

    fn fix(&self, finding: &Finding, fix: &Fix) -> CodeAction {
        let mut title = REPLACE.to_owned();
        if !has_safe_fix(finding) {
            title += &format!(" (unsafe: {})", fix.assumed());
        }
        CodeAction { is_preferred: Some(has_safe_fix(finding)), ..self.quick_fix(title, finding) }
    }

    async fn other_spellings(&self, finding: &Finding) -> Vec<CodeAction> {
        let (source, own) = (self.analysis.report.source.clone(), finding.clone());
        let pipeline = self.workspace.pipeline();
        let others =
            pipeline.run(Depth::Fixes, move |linter| spellings::others(linter, &source, &own));
        let (Ok(others), Ok(fix)) = (others.await, &finding.fix) else { return Vec::new() };
        let mut actions = Vec::new();
        for (spelling, name) in others {
            let mut action = CodeAction { is_preferred: Some(false), ..self.fix(finding, fix) };
            action.title.insert_str(REPLACE.len(), &format!(", spelt `{name}`"));
            actions.extend(
                self.offer(action, Scope::Loop(finding.location.span.start, Some(spelling))).await,
            );
        }
        actions
    }

    fn allow(&self, finding: &Finding) -> CodeAction {
        let edit = suppression::edit_to_allow(&self.analysis.report.source, finding);
        let title = format!("Allow {} here", finding.rule.name);
        CodeAction { edit: Some(self.workspace_edit(&[edit])), ..self.quick_fix(title, finding) }
    }

    fn quick_fix(&self, title: String, finding: &Finding) -> CodeAction {
        CodeAction {
            title,
            kind: Some(CodeActionKind::QUICKFIX),
            diagnostics: Some(vec![diagnostics::of_finding(&self.analysis, finding)]),
            ..Default::default()
        }
    }

    /// Completes an action with its edit, or with a ticket for it.
    async fn offer(&self, action: CodeAction, scope: Scope) -> Option<CodeAction> {
        if self.workspace.editor.abilities.resolves_edits {
            let (uri, snapshot) = (self.document.uri.clone(), self.analysis.revision.snapshot.id);
            let data = serde_json::to_value(Ticket { uri, snapshot, scope }).ok();
            Some(CodeAction { data, ..action })
        } else {
            Some(CodeAction { edit: Some(self.edit(scope).await.ok()?), ..action })
        }
    }

    /// The edits that `--fix` writes, or why it writes none.
    async fn edit(&self, scope: Scope) -> std::result::Result<WorkspaceEdit, String> {
        let _progress = self.workspace.editor.progress("checking the fix".into());
        let (pipeline, analysis) = (self.workspace.pipeline(), self.analysis.clone());
        let (mut findings, mut allowed) = (analysis.report.findings.clone(), Applicability::Safe);
        match scope {
            Scope::AllSafe => findings.retain(has_safe_fix),
            Scope::Loop(start, _) => {
                let finding = findings.into_iter().find(|it| it.location.span.start == start);
                findings = vec![finding.ok_or("the loop is no longer a finding")?];
                if !has_safe_fix(&findings[0]) {
                    allowed = Applicability::Unsafe;
                }
            }
        }
        let outcome = pipeline.run(Depth::Fixes, move |linter| {
            if let Scope::Loop(start, Some(spelling)) = scope {
                findings = Vec::from_iter(spellings::spelt(
                    linter,
                    &analysis.report.source,
                    start,
                    spelling,
                ));
            }
            let edits = fixing::edits(linter, &analysis.report.source, findings, allowed);
            edits.map_err(|error| error.to_string())
        });
        let show = |error: &String| self.workspace.editor.show_error(error.clone());
        let (edits, refusal) = outcome.await.flatten().inspect_err(show)?;
        if let (Scope::Loop(..), Some(refusal)) = (scope, refusal) {
            return Err(refusal.to_string());
        }
        Ok(self.workspace_edit(&edits))
    }

    fn workspace_edit(&self, edits: &[Edit]) -> WorkspaceEdit {
        let (uri, snapshot) = (self.document.uri.clone(), &self.analysis.revision.snapshot);
        let edits = edits.iter().map(|edit| snapshot.text.edit(edit));
        if !self.workspace.editor.abilities.takes_versioned_edits {
            return WorkspaceEdit::new(HashMap::from([(uri, edits.collect())]));
        }
        let edit = TextDocumentEdit {
            text_document: OptionalVersionedTextDocumentIdentifier::new(uri, snapshot.version),
            edits: edits.map(OneOf::Left).collect(),
        };
        let document_changes = Some(DocumentChanges::Edits(vec![edit]));
        WorkspaceEdit { document_changes, ..Default::default() }
    }
}

/// A cursor anywhere on a loop's lines is on the loop.
fn touches(analysis: &Analysis, the_loop: &Span, selection: &Span) -> bool {
    let lines = analysis.revision.snapshot.text.whole_lines(the_loop);
    lines.start <= selection.end && selection.start <= lines.end
}

/// Kinds form a hierarchy: `source` holds `source.fixAll`, and the empty kind holds all.
fn is_within(kind: &CodeActionKind, ancestor: &CodeActionKind) -> bool {
    let rest = kind.as_str().strip_prefix(ancestor.as_str());
    ancestor.as_str().is_empty() || rest.is_some_and(|it| it.is_empty() || it.starts_with('.'))
}

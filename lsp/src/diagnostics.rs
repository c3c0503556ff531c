//! Findings and notices as diagnostics. Unconfirmed and skipped loops appear only on hover.

use shiftlint_lint::{Finding, Location};
use tower_lsp_server::ls_types::{Diagnostic, DiagnosticSeverity, NumberOrString};

use crate::analysis::Analysis;

pub fn of(analysis: &Analysis) -> Vec<Diagnostic> {
    let findings = analysis.report.findings.iter().map(|finding| of_finding(analysis, finding));
    let notices = analysis.report.notices.iter();
    findings
        .chain(notices.map(|it| warning(analysis, &it.location, it.code, &it.message)))
        .collect()
}

pub fn of_finding(analysis: &Analysis, finding: &Finding) -> Diagnostic {
    warning(analysis, &finding.location, finding.rule.name, &finding.message)
}

fn warning(analysis: &Analysis, location: &Location, code: &str, message: &str) -> Diagnostic {
    Diagnostic {
        range: analysis.revision.snapshot.text.range(&location.span),
        severity: Some(DiagnosticSeverity::WARNING),
        code: Some(NumberOrString::String(code.into())),
        source: Some("shiftlint".into()),
        message: message.into(),
        ..Default::default()
    }
}

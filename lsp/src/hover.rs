//! What a loop computes, what was proved and what it costs; or why it is not reported.

use shiftlint_lint::{Cost, Finding, Location, Span, Staircase};
use tower_lsp_server::ls_types::{Hover, HoverContents, MarkupContent, MarkupKind, Position};

use crate::analysis::Analysis;

type Facts = Vec<(&'static str, String)>;

pub fn at(analysis: &Analysis, position: Position, as_markdown: bool) -> Option<Hover> {
    let text = &analysis.revision.snapshot.text;
    let (span, heading, facts) = describe(analysis, text.offset(position))?;
    let (kind, heading) = match as_markdown {
        true => (MarkupKind::Markdown, format!("**shiftlint**: {}", escape(&heading))),
        false => (MarkupKind::PlainText, format!("shiftlint: {heading}")),
    };
    let lines = facts.iter().map(|(label, fact)| match as_markdown {
        true => format!("- **{label}:** {}\n", escape(fact)),
        false => format!("{label}: {fact}\n"),
    });
    let value = format!("{heading}\n\n{}", lines.collect::<String>());
    let contents = HoverContents::Markup(MarkupContent { kind, value });
    Some(Hover { contents, range: Some(text.range(&span)) })
}

fn describe(analysis: &Analysis, offset: usize) -> Option<(Span, String, Facts)> {
    let report = &analysis.report;
    if let Some(finding) = report.findings.iter().rfind(|it| it.location.span.contains(&offset)) {
        return Some((finding.location.span.clone(), finding.rule.name.into(), facts(finding)));
    }
    // A loop with nothing to act on speaks only at its keyword, to keep out of other hovers.
    let keyword = |location: &Location| {
        let text = &report.source.text[location.span.clone()];
        let length = text.iter().take_while(|byte| byte.is_ascii_alphabetic()).count();
        Some(location.span.start..location.span.start + length).filter(|it| it.contains(&offset))
    };
    let unconfirmed = report.unconfirmed.iter().find_map(|it| {
        let facts = vec![("Cause", it.cause.to_string()), ("Remedy", it.cause.remedy())];
        Some((keyword(&it.location)?, "this loop is unconfirmed".into(), facts))
    });
    unconfirmed.or_else(|| {
        report.skipped.iter().find_map(|it| {
            let costs = it.staircase.iter().flat_map(|it| &it.costs).map(cost);
            let facts = [("Reason", it.reason.to_string())].into_iter().chain(costs);
            Some((keyword(&it.location)?, "this loop is not reported".into(), facts.collect()))
        })
    })
}

fn facts(finding: &Finding) -> Facts {
    let mut facts = Vec::new();
    if let Some(Staircase { recurrence, value, .. }) = &finding.staircase {
        facts.push(("Formula", format!("`{}` of `{value}`", recurrence.count())));
        facts.push(("Convention", recurrence.convention.to_string()));
    }
    match &finding.fix {
        Ok(fix) => {
            facts.push(("Proof", fix.proof.clone()));
            facts.extend(
                fix.assumptions.iter().map(|assumption| ("Unsafe", assumption.to_string())),
            );
        }
        Err(reason) => facts.push(("No fix", reason.to_string())),
    }
    facts.extend(finding.staircase.iter().flat_map(|it| &it.costs).map(cost));
    facts
}

fn cost(cost: &Cost) -> (&'static str, String) {
    let Cost { target, verdict, closed_form, per_round, reason, .. } = cost;
    let counts = format!("{closed_form} instructions, against {per_round} a round");
    ("Cost", format!("{verdict} on `{target}` ({counts}): {reason}"))
}

/// Keeps the code spans of a message and makes all else literal, since it may quote the source.
fn escape(message: &str) -> String {
    shiftlint_lint::message::as_markdown(&message.replace(['\r', '\n'], " "), "")
}

#[cfg(test)]
mod tests {
    use super::escape;

    #[test]
    fn source_text_is_never_markup() {
        assert_eq!(escape("`*p` and ![a](b)\n<i>"), r"`*p` and !\[a\](b) \<i\>");
        assert_eq!(escape("a stray ` before <b>"), r"a stray \` before \<b\>");
    }
}

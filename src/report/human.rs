//! Diagnostics for people: the loop, what it computes, and the rewrite.

use std::fmt::Write;

use anstyle::{AnsiColor, Style};
use bstr::ByteSlice;
use miette::{
    GraphicalReportHandler, GraphicalTheme, LabeledSpan, MietteDiagnostic, Severity,
    ThemeCharacters,
};
use shiftlint_lint::{Applicability, Finding, Staircase};
use shiftlint_recurrence::{Convention, Shape};
use similar::ChangeTag;

use super::entry::{Entry, Item};
use super::excerpt::{self, Excerpt};
use super::{Outcome, concise};
use crate::terminal::printable;

/// How many lines of a loop, or of the old side of its rewrite, are shown.
const MOST_LINES: usize = 10;
/// How many unconfirmed candidates are listed.
const MOST_UNCONFIRMED: usize = 5;

pub fn render(outcome: &Outcome, colour: bool) -> String {
    let mut theme =
        if colour { GraphicalTheme::unicode() } else { GraphicalTheme::unicode_nocolor() };
    theme.characters = ThemeCharacters { warning: "warning:".into(), ..theme.characters };
    let handler = GraphicalReportHandler::new_themed(theme).with_wrap_lines(false);
    let mut printer = Printer { handler, colour, text: String::new() };
    let (mut brief, full): (Vec<_>, Vec<_>) =
        outcome.listed().into_iter().partition(|entry| !entry.item.is_problem());
    brief.sort_by_key(|entry| entry.file.standing.is_protected);
    full.iter().for_each(|entry| printer.entry(entry));
    let most = if outcome.show_skipped { usize::MAX } else { MOST_UNCONFIRMED };
    printer.text.extend(brief.iter().take(most).map(concise::line));
    if brief.len() > most {
        let _ = writeln!(printer.text, "… and {} more: see --format concise.", brief.len() - most);
    }
    if !brief.is_empty() {
        printer.text.push('\n');
    }
    printer.text + &outcome.own_summary().of_report()
}

struct Printer {
    handler: GraphicalReportHandler,
    colour: bool,
    text: String,
}

impl Printer {
    fn entry(&mut self, entry: &Entry) {
        if let Item::Finding(finding) = entry.item {
            self.snippet(entry, &finding.staircase.as_ref().map(behaviour).unwrap_or_default());
            self.fix(entry, finding);
        } else {
            self.snippet(entry, "in this comment");
        }
        self.text.push('\n');
    }

    fn snippet(&mut self, entry: &Entry, label: &str) {
        let (text, mut location) = (&entry.file.report.source.text, entry.item.location().clone());
        let mut label = label.to_owned();
        if let Some(end) = text[location.span.clone()].find_iter("\n").nth(MOST_LINES - 1) {
            let shown = text[location.span.start..][..end].trim_end();
            location.span.end = location.span.start + shown.len();
            label = format!("… to line {}; {label}", entry.region.end_line);
        }
        let excerpt = Excerpt::new(&entry.path(), text, &location);
        let message = entry.item.headline();
        let title = format!("{}: {}{}", entry.item.code(), printable(&message), entry.mark());
        let diagnostic = MietteDiagnostic::new(title)
            .with_severity(Severity::Warning)
            .with_label(LabeledSpan::at(excerpt.span, label.trim_end_matches("; ")));
        let report = miette::Report::new(diagnostic).with_source_code(excerpt);
        self.handler.render_report(&mut self.text, &*report).expect("a string takes any text");
    }

    fn fix(&mut self, entry: &Entry, finding: &Finding) {
        let fix = match &finding.fix {
            Ok(fix) => fix,
            Err(reason) => return self.note("no fix", reason),
        };
        if fix.applicability() == Applicability::Unsafe {
            return self.note("unsafe fix, assumes", fix.assumed());
        }
        self.note("safe fix", &fix.proof);
        fix.advice.iter().for_each(|advice| self.note("note", advice));
        let runs = excerpt::rewrite(&entry.file.report.source.text, fix.edits());
        for (index, run) in runs.into_iter().enumerate() {
            if index > 0 {
                self.text += "    ⋮\n";
            }
            for (tag, line) in run.chunk_by(|a, b| a.0 == b.0).flat_map(folded) {
                let style = self.style(match tag {
                    ChangeTag::Delete => AnsiColor::Red.on_default(),
                    ChangeTag::Insert => AnsiColor::Green.on_default(),
                    ChangeTag::Equal => Style::new(),
                });
                let line = format!("{tag} {}", line.replace('\t', "    "));
                let _ = writeln!(self.text, "    {style}{}{style:#}", line.trim_end());
            }
        }
    }

    fn note(&mut self, label: &str, text: impl ToString) {
        let (style, text) = (self.style(AnsiColor::Cyan.on_default()), text.to_string());
        let _ = writeln!(self.text, "  {style}{label}:{style:#} {}", printable(&text));
    }

    fn style(&self, style: Style) -> Style {
        if self.colour { style } else { Style::new() }
    }
}

/// Lines of one kind. A long run of old ones keeps only its ends.
fn folded(lines: &[(ChangeTag, String)]) -> Vec<(ChangeTag, String)> {
    let (tag, mut lines) = (lines[0].0, lines.to_vec());
    if tag != ChangeTag::Insert && lines.len() > MOST_LINES {
        let hidden = 2..lines.len() - 2;
        lines.splice(hidden.clone(), [(tag, format!("⋮ {} more lines", hidden.len()))]);
    }
    lines
}

fn behaviour(Staircase { recurrence, .. }: &Staircase) -> String {
    let width = recurrence.input_type.width;
    if recurrence.shape == Shape::Ladder {
        return format!("a ladder of tests on a {width}-bit value");
    }
    if recurrence.shape != Shape::Loop {
        return format!("on a {width}-bit value");
    }
    let (convention, rounds) = (recurrence.convention, recurrence.max_trips());
    let at_zero = match convention {
        Convention::DoWhile => "zero takes one round",
        Convention::Prechecked => "zero takes no round",
    };
    format!("{convention} convention ({at_zero}), up to {rounds} rounds on {width} bits")
}

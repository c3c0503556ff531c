//! Diagnostics for people: the loop, what it computes, and the rewrite.

use std::fmt::Write;

use anstyle::{AnsiColor, Style};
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

pub fn render(outcome: &Outcome, colour: bool) -> String {
    let mut theme =
        if colour { GraphicalTheme::unicode() } else { GraphicalTheme::unicode_nocolor() };
    theme.characters = ThemeCharacters { warning: "warning:".into(), ..theme.characters };
    let handler = GraphicalReportHandler::new_themed(theme).with_wrap_lines(false);
    let mut printer = Printer { handler, colour, text: String::new() };
    for entry in outcome.entries(outcome.show_skipped) {
        printer.entry(&entry);
    }
    printer.text + &outcome.summary().of_report()
}

struct Printer {
    handler: GraphicalReportHandler,
    colour: bool,
    text: String,
}

impl Printer {
    fn entry(&mut self, entry: &Entry) {
        match entry.item {
            Item::Finding(finding) => {
                let label = finding.staircase.as_ref().map(behaviour).unwrap_or_default();
                self.snippet(entry, &finding.message, &label);
                self.fix(entry, finding);
            }
            Item::Unconfirmed(unconfirmed) => {
                self.snippet(entry, "this may be a counting loop", "not checked");
                self.note("cause", &unconfirmed.cause);
                self.note("remedy", unconfirmed.cause.remedy());
            }
            Item::Notice(notice) => self.snippet(entry, &notice.message, "in this comment"),
            Item::Skipped(_) => self.text += &concise::line(entry),
        }
        self.text.push('\n');
    }

    fn snippet(&mut self, entry: &Entry, message: &str, label: &str) {
        let source = &entry.file.report.source;
        let excerpt = Excerpt::new(&entry.path(), &source.text, entry.item.location());
        let mark = if entry.file.is_vendored { " [vendored]" } else { "" };
        let title = format!("{}: {}{mark}", entry.item.code(), printable(message));
        let diagnostic = MietteDiagnostic::new(title)
            .with_severity(Severity::Warning)
            .with_label(LabeledSpan::at(excerpt.span, label));
        let report = miette::Report::new(diagnostic).with_source_code(excerpt);
        self.handler.render_report(&mut self.text, &*report).expect("a string takes any text");
    }

    fn fix(&mut self, entry: &Entry, finding: &Finding) {
        let fix = match &finding.fix {
            Ok(fix) => fix,
            Err(reason) => return self.note("no fix", reason),
        };
        let is_safe = fix.applicability() == Applicability::Safe;
        self.note(if is_safe { "safe fix" } else { "unsafe fix" }, &fix.proof);
        for assumption in &fix.assumptions {
            self.note("assumes", assumption);
        }
        let runs = excerpt::rewrite(&entry.file.report.source.text, fix.edits());
        for (index, run) in runs.into_iter().enumerate() {
            if index > 0 {
                self.text += "    ⋮\n";
            }
            for (tag, line) in run {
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

//! `shiftlint explain`: the evidence for one finding, or for one refusal.

mod sections;

use std::path::PathBuf;

use anyhow::{Context, bail, ensure};
use bstr::ByteSlice;
use clap::Args;
use itertools::Itertools;
use shiftlint_lint::{Linter, Location, Source, Span};

use crate::audit::site::source_lines;
use crate::exit::Status;
use crate::linter_arguments::LinterArguments;
use crate::paths;
use crate::report::{Item, describe_errors};
use crate::terminal::{Stream, printable};
use sections::{Sections, section};

#[derive(Debug, Args)]
pub struct ExplainArguments {
    /// Any line of the loop; a column chooses between loops on one line
    #[arg(value_name = "FILE:LINE[:COLUMN]", value_parser = Place::parse)]
    place: Place,
    /// Also show the probes and their LLVM IR
    #[arg(long)]
    ir: bool,
    /// Time the loop beside its proved fix on this machine
    #[arg(long)]
    measure: bool,
    #[command(flatten)]
    linter: LinterArguments,
}

#[derive(Clone, Debug)]
struct Place {
    path: PathBuf,
    line: usize,
    column: Option<usize>,
}

impl Place {
    /// Takes a place as the reports print it, with or without the closing colon.
    fn parse(text: &str) -> Result<Self, &'static str> {
        fn number_at_end(text: &str) -> Option<(&str, usize)> {
            let (rest, number) = text.rsplit_once(':')?;
            Some((rest, number.parse().ok().filter(|number| *number > 0)?))
        }
        let (rest, last) = number_at_end(text.trim_end_matches(':'))
            .ok_or("write a file, a colon and a line from 1, as in src/varint.c:12")?;
        Ok(match number_at_end(rest) {
            Some((path, line)) => Self { path: path.into(), line, column: Some(last) },
            None => Self { path: rest.into(), line: last, column: None },
        })
    }
}

pub fn run(arguments: &ExplainArguments) -> anyhow::Result<Status> {
    let place = &arguments.place;
    let roots = paths::existing(std::slice::from_ref(&place.path))?;
    let name = paths::relative(&roots[0]).to_string_lossy().into_owned();
    ensure!(!roots[0].is_dir(), "{name} is a folder. Name a file and a line in it");
    let linter = arguments.linter.with_every_rule(&roots[0])?;
    let report = linter.check_paths(&roots, &|_| ());
    let status = Status::after(&describe_errors(report.errors));
    if report.files_checked == 0 {
        return Ok(Status::Failed);
    }

    let file = report.files.first();
    let text = match file {
        Some(file) => file.source.text.to_vec(),
        None => std::fs::read(&roots[0]).with_context(|| format!("cannot read {name}"))?,
    };
    let line = line_span(&text, place.line).with_context(|| {
        format!("{name} has no line {}: it ends at line {}", place.line, text.lines().count())
    })?;
    let subjects = file.into_iter().flat_map(Item::all_in);
    let subjects = subjects.filter(|item| !matches!(item, Item::Notice(_))).collect_vec();
    let explanation = match choose(&subjects, place, &line) {
        Some(subject) => {
            let source = Source::new(roots[0].clone(), text.clone());
            explain(arguments, &linter, subject, &name, &source)?
        }
        None if starts_loop(&text[line]) => not_a_candidate(&name, place.line),
        None => {
            let lines = subjects.iter().map(|it| it.location().line).sorted().dedup();
            let nearest = lines.k_smallest_by_key(5, |line| line.abs_diff(place.line));
            let hint = match nearest.sorted().join(", ") {
                none if none.is_empty() => "The file has no candidate".to_owned(),
                lines => format!("The nearest candidates are at these lines: {lines}"),
            };
            bail!("no count is at {name}:{}. {hint}", place.line);
        }
    };
    Stream::Stdout.print(explanation.trim_end().lines().map(printable).join("\n") + "\n")?;
    Ok(status)
}

fn line_span(text: &[u8], line: usize) -> Option<Span> {
    let mut lengths = text.lines_with_terminator().map(<[u8]>::len);
    let start = lengths.by_ref().take(line - 1).sum();
    Some(start..start + lengths.next()?)
}

/// Of those that touch the line, the one that starts nearest to the place.
fn choose<'a>(subjects: &[Item<'a>], place: &Place, line: &Span) -> Option<Item<'a>> {
    let touches =
        |it: &&Item| it.location().span.start < line.end && line.start < it.location().span.end;
    let distance = |it: &&Item| {
        let Location { line, column, .. } = it.location();
        (line.abs_diff(place.line), column.abs_diff(place.column.unwrap_or(0)))
    };
    subjects.iter().filter(touches).min_by_key(distance).copied()
}

fn starts_loop(line: &[u8]) -> bool {
    let code = line.split_str("//").next().unwrap_or_default();
    let mut words = code.split(|byte| !byte.is_ascii_alphanumeric() && *byte != b'_');
    words.any(|word| matches!(word, b"while" | b"for" | b"do" | b"loop"))
}

fn not_a_candidate(name: &str, line: usize) -> String {
    let why = "Its text rules it out, so it was never compiled and has no recurrence or fix.\n\
        A candidate shifts, divides or multiplies a value by a constant, and counts the rounds.\n\
        It has no other work or side effect: no store through a pointer, no call, no inner loop.";
    section(&format!("{name}:{line}: skipped: this loop is not a candidate"), why)
}

fn explain(
    arguments: &ExplainArguments,
    linter: &Linter,
    subject: Item,
    name: &str,
    source: &Source,
) -> anyhow::Result<String> {
    let text = &source.text[..];

    let location = subject.location();
    let headline = format!("{}: {}", subject.code(), subject.headline());
    let code = source_lines(text, location);
    let code = code.lines().zip(location.line..).map(|(code, line)| format!("{line:4} │ {code}"));
    let title = format!("{}:{}:{}: {headline}", printable(name), location.line, location.column);
    let mut page = Sections { linter, text: section(&title, &code.collect_vec().join("\n")) };

    let (staircase, fix) = (subject.staircase(), subject.fix());
    let mut probe = staircase.map(|it| &it.probe);
    if let Some(staircase) = staircase {
        let value = if subject.is_problem() { &staircase.value } else { "" };
        page.recurrence(&staircase.recurrence, value);
    }
    match subject {
        Item::Finding(finding) => page.proof(&finding.fix),
        Item::Skipped(skipped) => probe = probe.or(skipped.probe.as_ref()),
        Item::Unconfirmed(unconfirmed) => page.add("Remedy", &unconfirmed.cause.remedy()),
        Item::Notice(_) => {}
    }
    page.build(source)?;
    page.targets(subject.costs())?;

    if let Some(fix) = fix {
        page.diff(name, text, fix);
    }
    if arguments.measure {
        page.timings(fix);
    }
    if arguments.ir {
        page.ir("the loop", probe)?;
        fix.map(|fix| page.ir("the fix", Some(&fix.probe))).transpose()?;
    }
    Ok(page.text)
}

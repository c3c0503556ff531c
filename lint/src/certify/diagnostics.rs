//! Finds the errors and warnings that changes add, and whose they are.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use shiftlint_lowering::report::{Diagnostic, Report, SOURCE, Severity};
use shiftlint_syntax::Span;

pub(super) const STRICT: &str = "-Wall -Wextra -Wpedantic -Wconversion -Wsign-conversion -Wshadow \
    -Wold-style-cast -Wno-invalid-utf8 -fmacro-backtrace-limit=0";

/// Where a diagnostic is, in terms that no change moves.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Owner<'a> {
    /// The function whose first site is this one.
    Function(usize),
    File(Option<&'a Path>),
}

/// The sites that lie in the same outermost function as `offset`.
pub(super) fn sites_around(report: &Report, sites: &[Span], offset: usize) -> Span {
    let first_from = |offset: usize| sites.partition_point(|site| site.start < offset);
    let function = report.function_at(offset);
    function.map_or(0..0, |it| first_from(it.span.start)..first_from(it.span.end))
}

fn complaints<'a>(
    report: &'a Report,
    sites: &[Span],
) -> impl Iterator<Item = ((Owner<'a>, &'a str), &'a Diagnostic)> {
    report.diagnostics.iter().filter(|it| it.severity != Severity::Note).map(|it| {
        let own = sites_around(report, sites, it.offset);
        let owner = match it.file {
            Some(SOURCE) if !own.is_empty() => Owner::Function(own.start),
            file => Owner::File(file.map(|file| report.files[file].path())),
        };
        // A warning's message may name a type or a number that the change has altered.
        ((owner, if it.severity == Severity::Error { &*it.message } else { &*it.option }), it)
    })
}

/// Each diagnostic of a kind that has become more frequent, the most telling first.
pub(super) fn added<'a>(reports: [&'a Report; 2], sites: [&[Span]; 2]) -> Vec<(Owner<'a>, String)> {
    let mut surplus = HashMap::<_, isize>::new();
    for (side, step) in [(0, -1), (1, 1)] {
        for (kind, _) in complaints(reports[side], sites[side]) {
            *surplus.entry(kind).or_default() += step;
        }
    }
    let old: HashSet<_> = reports[0].diagnostics.iter().map(|it| &it.message).collect();
    let mut added: Vec<_> =
        complaints(reports[1], sites[1]).filter(|it| surplus[&it.0] > 0).collect();
    added.sort_by_key(|(_, it)| (it.severity != Severity::Error, old.contains(&it.message)));
    let describe = |((owner, _), it): ((Owner<'a>, _), &Diagnostic)| match it.severity {
        Severity::Warning => (owner, format!("warning: {} [{}]", it.message, it.option)),
        _ => (owner, format!("error: {}", it.message)),
    };
    added.into_iter().map(describe).collect()
}

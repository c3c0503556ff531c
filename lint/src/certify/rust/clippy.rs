//! Asks clippy what it says of a copy after the edits, and did not say before.

use itertools::Itertools;
use shiftlint_lowering::report::{ReadFile, Report, SourceFunction};
use shiftlint_lowering::rustc::clippy::{self, Setup};
use shiftlint_project::PrintedCopy;
use shiftlint_syntax::Language;

use crate::cache::Key;
use crate::certify::diagnostics::{self, Owner};
use crate::error::Error;
use crate::tools::Tools;

/// The first new complaint for each function that the copy is made for. One outside them counts for all.
pub(super) fn complaints(
    tools: &Tools,
    setup: &Setup,
    flags: &[String],
    versions: &[PrintedCopy; 2],
) -> Result<Vec<Option<String>>, Error> {
    let Tools { compilers, cache, .. } = tools;
    let texts = versions.each_ref().map(|version| String::from_utf8_lossy(&version.text));
    let functions = versions.each_ref().map(|version| &version.function_lines[..]);
    let tool = (compilers.identity(Language::Rust)?, clippy::driver(compilers).is_some());
    let key = Key::of(&("clippy", tool, setup, flags, &texts, functions));
    if let Some(known) = cache.get(key) {
        return Ok(known);
    }
    let report = |side: usize| {
        let spans = functions[side].iter().cloned();
        clippy::lint(compilers, setup, flags, &texts[side]).map(|diagnostics| Report {
            diagnostics,
            functions: spans.map(|span| SourceFunction { span, ..Default::default() }).collect(),
            files: vec![ReadFile::default()],
            ..Report::default()
        })
    };
    let after = report(1)?;
    let before = if after.diagnostics.is_empty() { Report::default() } else { report(0)? };
    let added = diagnostics::added([&before, &after], functions);
    let first = |function: usize| {
        let is_other = |owner: Owner| matches!(owner, Owner::Function(it) if it != function);
        added.iter().find(|it| !is_other(it.0)).map(|it| it.1.clone())
    };
    let found = (0..functions[0].len()).map(first).collect_vec();
    cache.put(key, &found);
    Ok(found)
}

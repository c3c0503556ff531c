//! The few lines of a file that a diagnostic shows. The work for each does not grow with the file.

use bstr::ByteSlice;
use itertools::Itertools;
use miette::{MietteError, MietteSpanContents, SourceCode, SourceSpan, SpanContents};
use shiftlint_lint::{Edit, Location, Span};
use similar::{ChangeTag, TextDiff};

use crate::terminal::printable;

/// How much of a long line is shown on either side, in bytes.
const MARGIN: usize = 200;

/// The lines of a location, safe to print, with the numbers that they have in the file.
#[derive(Debug)]
pub struct Excerpt {
    name: String,
    text: String,
    location: Location,
    /// The location within `text`.
    pub span: SourceSpan,
}

impl Excerpt {
    pub fn new(name: &str, file: &[u8], location: &Location) -> Self {
        let (inner, outer) = (&location.span, whole_lines(file, &location.span));
        let [before, marked, after] =
            [outer.start..inner.start, inner.clone(), inner.end..outer.end]
                .map(|span| shown(&file[span]));
        Self {
            name: printable(name).into(),
            span: (before.len(), marked.len()).into(),
            text: format!("{before}{marked}{after}\n"),
            location: location.clone(),
        }
    }
}

impl SourceCode for Excerpt {
    fn read_span<'a>(
        &'a self,
        _span: &SourceSpan,
        _lines_before: usize,
        _lines_after: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        Ok(Box::new(MietteSpanContents::new_named(
            self.name.clone(),
            self.text.as_bytes(),
            (0, self.text.len()).into(),
            self.location.line - 1,
            self.location.column - 1,
            self.text.lines().count(),
        )))
    }
}

/// The lines that the edits touch, before and after: one list for each run of lines.
pub fn rewrite(file: &[u8], edits: &[Edit]) -> Vec<Vec<(ChangeTag, String)>> {
    let run = |edits: &[Edit]| {
        let lines = whole_lines(file, &(edits[0].span.start..edits[edits.len() - 1].span.end));
        let shift = |edit: &Edit| {
            Edit::new(edit.span.start - lines.start..edit.span.end - lines.start, &*edit.text)
        };
        let old = &file[lines.clone()];
        let new = shiftlint_syntax::apply(old, &edits.iter().map(shift).collect_vec());
        let [old, new] = [old, &new].map(|text| shown(text) + "\n");
        let diff = TextDiff::from_lines(&old, &new);
        diff.iter_all_changes().map(|line| (line.tag(), line.value().trim_end().into())).collect()
    };
    runs(file, edits).map(run).collect()
}

/// The edits, in groups that touch adjacent lines.
pub fn runs<'a>(file: &[u8], edits: &'a [Edit]) -> impl Iterator<Item = &'a [Edit]> {
    edits.chunk_by(|a, b| {
        whole_lines(file, &b.span).start <= whole_lines(file, &a.span).end + "\r\n".len()
    })
}

/// Widens a span to the ends of its lines, within the margin.
fn whole_lines(file: &[u8], span: &Span) -> Span {
    let before = &file[span.start.saturating_sub(MARGIN)..span.start];
    let after = &file[span.end..file.len().min(span.end + MARGIN)];
    let start = span.start - before.len() + before.rfind_byte(b'\n').map_or(0, |at| at + 1);
    start..span.end + after.find_byteset(b"\r\n").unwrap_or(after.len())
}

/// Safe to print.
pub fn shown(bytes: &[u8]) -> String {
    let text = shiftlint_syntax::without_bom(bytes).to_str_lossy().replace("\r\n", "\n");
    text.split('\n').map(printable).join("\n")
}

//! Lines and columns, and the byte order mark that comes before the first.

use bstr::ByteSlice;

use crate::edit::Span;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    pub span: Span,
    /// From 1.
    pub line: usize,
    /// From 1, in characters.
    pub column: usize,
}

/// The offset of the first byte after any byte order mark.
pub fn content_start(text: &[u8]) -> usize {
    const MARK: &[u8] = "\u{feff}".as_bytes();
    if text.starts_with(MARK) { MARK.len() } else { 0 }
}

pub fn without_bom(text: &[u8]) -> &[u8] {
    &text[content_start(text)..]
}

/// The start of the line that holds `offset`.
pub fn line_start(text: &[u8], offset: usize) -> usize {
    text[..offset].rfind_byte(b'\n').map_or(content_start(text).min(offset), |end| end + 1)
}

/// Just past the line end that follows `offset`.
pub fn next_line(text: &[u8], offset: usize) -> usize {
    text[offset..].find_byte(b'\n').map_or(text.len(), |end| offset + end + 1)
}

/// Where each line of a text starts. Lines are numbered from 0.
#[derive(Clone, Debug)]
pub struct LineIndex(Vec<usize>);

impl LineIndex {
    pub fn new(text: &[u8]) -> Self {
        Self::from_ends(memchr::memchr_iter(b'\n', text))
    }

    /// Editors also end a line at a CR that no LF follows.
    pub fn with_lone_cr(text: &[u8]) -> Self {
        let ends = memchr::memchr2_iter(b'\n', b'\r', text);
        Self::from_ends(ends.filter(|&at| !text[at..].starts_with(b"\r\n")))
    }

    fn from_ends(ends: impl Iterator<Item = usize>) -> Self {
        Self([0].into_iter().chain(ends.map(|end| end + 1)).collect())
    }

    pub fn line_of(&self, offset: usize) -> usize {
        self.0.partition_point(|&start| start <= offset) - 1
    }

    pub fn start_of(&self, line: usize) -> Option<usize> {
        self.0.get(line).copied()
    }

    /// `text` is the one that was indexed.
    pub fn locate(&self, text: &[u8], span: Span) -> Location {
        let line = self.line_of(span.start);
        let before = &text[self.0[line].max(content_start(text)).min(span.start)..span.start];
        Location { line: line + 1, column: before.chars().count() + 1, span }
    }
}

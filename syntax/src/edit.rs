//! Replacements of bytes in a file.

use serde::{Deserialize, Serialize};

/// Byte offsets in a file.
pub type Span = std::ops::Range<usize>;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Edit {
    pub span: Span,
    /// Bytes, because a comment that is carried over need not be UTF-8.
    pub text: Vec<u8>,
}

impl Edit {
    pub fn new(span: Span, text: impl Into<Vec<u8>>) -> Self {
        Self { span, text: text.into() }
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.span.start < other.span.end && other.span.start < self.span.end
    }
}

/// Applies edits that do not overlap. Equal edits, such as one `#include`, count once.
pub fn apply<'a>(source: &[u8], edits: impl IntoIterator<Item = &'a Edit>) -> Vec<u8> {
    let mut edits: Vec<&Edit> = edits.into_iter().collect();
    edits.sort_by_key(|edit| (edit.span.start, edit.span.end, &edit.text));
    edits.dedup();
    let mut result = Vec::with_capacity(source.len());
    let mut copied = 0;
    for edit in edits {
        result.extend_from_slice(&source[copied..edit.span.start]);
        result.extend_from_slice(&edit.text);
        copied = edit.span.end;
    }
    result.extend_from_slice(&source[copied..]);
    result
}

pub fn covers(outer: &Span, inner: &Span) -> bool {
    outer.start <= inner.start && inner.end <= outer.end
}

//! A buffer's text, and the protocol's positions in it.

use shiftlint_lint::{Edit, Span};
use shiftlint_syntax::LineIndex;
use tower_lsp_server::ls_types::{Position, Range, TextDocumentContentChangeEvent, TextEdit};

/// What a column counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    #[default]
    Utf16,
}

impl Encoding {
    fn width(self, character: char) -> usize {
        match self {
            Self::Utf8 => character.len_utf8(),
            Self::Utf16 => character.len_utf16(),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Text {
    content: String,
    lines: LineIndex,
    encoding: Encoding,
}

impl Text {
    pub fn new(content: String, encoding: Encoding) -> Self {
        Self { lines: LineIndex::with_lone_cr(content.as_bytes()), content, encoding }
    }

    pub fn as_bytes(&self) -> &[u8] {
        self.content.as_bytes()
    }

    pub fn changed(&self, change: TextDocumentContentChangeEvent) -> Self {
        let content = match change.range.map(|range| self.span(range)) {
            Some(Span { start, end }) => {
                [&self.content[..start], &change.text, &self.content[end..]].concat()
            }
            None => change.text,
        };
        Self::new(content, self.encoding)
    }

    /// A position past the end of its line, or of the text, means that end.
    pub fn offset(&self, position: Position) -> usize {
        let Some(start) = self.lines.start_of(position.line as usize) else {
            return self.content.len();
        };
        let mut column = 0;
        self.content[start..]
            .char_indices()
            .find(|&(_, character)| {
                column += self.encoding.width(character);
                matches!(character, '\r' | '\n') || column > position.character as usize
            })
            .map_or(self.content.len(), |(at, _)| start + at)
    }

    pub fn span(&self, range: Range) -> Span {
        let (start, end) = (self.offset(range.start), self.offset(range.end));
        start.min(end)..start.max(end)
    }

    pub fn range(&self, span: &Span) -> Range {
        Range::new(self.position(span.start), self.position(span.end))
    }

    pub fn edit(&self, edit: &Edit) -> TextEdit {
        TextEdit::new(self.range(&edit.span), String::from_utf8_lossy(&edit.text).into_owned())
    }

    /// From the start of the span's first line to the end of its last.
    pub fn whole_lines(&self, span: &Span) -> Span {
        let Range { start, end } = self.range(span);
        self.span(Range::new(Position::new(start.line, 0), Position::new(end.line, u32::MAX)))
    }

    fn position(&self, offset: usize) -> Position {
        let line = self.lines.line_of(offset);
        let start = self.lines.start_of(line).expect("each offset has a line");
        let before = &self.content[start..self.content.floor_char_boundary(offset)];
        let column: usize = before.chars().map(|character| self.encoding.width(character)).sum();
        Position::new(line as u32, column as u32)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SAMPLE: &str = "a\r\né😀x\rb\n";

    #[test]
    fn columns_count_in_the_agreed_encoding() {
        let x = SAMPLE.find('x').unwrap();
        for (encoding, column) in [(Encoding::Utf8, 6), (Encoding::Utf16, 3)] {
            let text = Text::new(SAMPLE.into(), encoding);
            assert_eq!(text.position(x), Position::new(1, column));
            assert_eq!(text.offset(Position::new(1, column)), x);
            assert_eq!(text.position(x + 2), Position::new(2, 0));
        }
    }

    #[test]
    fn impossible_positions_are_clamped() {
        let text = Text::new(SAMPLE.into(), Encoding::Utf16);
        assert_eq!(text.offset(Position::new(0, 99)), 1);
        assert_eq!(text.offset(Position::new(99, 0)), SAMPLE.len());
        let between_surrogates = Position::new(1, 2);
        assert_eq!(text.offset(between_surrogates), SAMPLE.find('😀').unwrap());
    }

    #[test]
    fn a_change_replaces_its_range_or_everything() {
        let change = |range| TextDocumentContentChangeEvent {
            range,
            range_length: None,
            text: "-".to_owned(),
        };
        let text = Text::new(SAMPLE.into(), Encoding::Utf16);
        let range = Range::new(Position::new(0, 1), Position::new(1, 3));
        assert_eq!(text.changed(change(Some(range))).content, "a-x\rb\n");
        assert_eq!(text.changed(change(None)).content, "-");
    }
}

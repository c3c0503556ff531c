//! Fits new lines into a file's own indentation and line ends.

use shiftlint_syntax::{Edit, Span, line_start, next_line};

/// Where the builtin exists. clang-cl defines only the second.
const HAS_BUILTIN: &str = "#if defined(__GNUC__) || defined(__clang__)";

pub struct Layout<'a> {
    source: &'a [u8],
    span: Span,
}

fn is_blank(byte: &u8) -> bool {
    matches!(byte, b' ' | b'\t')
}

fn indentation(source: &[u8], offset: usize) -> &[u8] {
    let line = &source[line_start(source, offset)..];
    &line[..line.iter().take_while(|byte| is_blank(byte)).count()]
}

impl<'a> Layout<'a> {
    pub fn new(source: &'a [u8], span: Span) -> Self {
        Self { source, span }
    }

    fn line_end(&self) -> &'static [u8] {
        let is_crlf = |end: usize| self.source[..end].ends_with(b"\r\n");
        let (start, end) =
            (line_start(self.source, self.span.start), next_line(self.source, self.span.start));
        if is_crlf(end) || (!self.source[..end].ends_with(b"\n") && is_crlf(start)) {
            b"\r\n"
        } else {
            b"\n"
        }
    }

    pub fn indentation(&self) -> &'a [u8] {
        indentation(self.source, self.span.start)
    }

    /// One level of indentation, as the span's own second line shows it.
    fn unit(&self) -> &'a [u8] {
        let (own, second) = (self.indentation(), next_line(self.source, self.span.start));
        let deeper = (second < self.span.end)
            .then(|| indentation(self.source, second).strip_prefix(own))
            .flatten();
        match deeper {
            Some(unit) if !unit.is_empty() => unit,
            _ if own.contains(&b'\t') => b"\t",
            _ if own.len() % 4 == 2 => b"  ",
            _ => b"    ",
        }
    }

    fn starts_line(&self) -> bool {
        self.source[line_start(self.source, self.span.start)..self.span.start].iter().all(is_blank)
    }

    fn ends_line(&self) -> bool {
        self.source[self.span.end..next_line(self.source, self.span.end)]
            .iter()
            .all(u8::is_ascii_whitespace)
    }

    fn joined(&self, lines: &[Vec<u8>]) -> Vec<u8> {
        let indented =
            lines.iter().map(|line| match line.iter().take_while(|&&byte| byte == b'\t').count() {
                0 => line.clone(),
                depth => [&self.unit().repeat(depth), &line[depth..]].concat(),
            });
        indented.collect::<Vec<_>>().join(&[self.line_end(), self.indentation()].concat()[..])
    }

    /// Replaces the span. The last line must not be a `//` comment.
    pub fn replace(&self, lines: &[Vec<u8>]) -> Edit {
        Edit::new(self.span.clone(), self.joined(lines))
    }

    /// Uses `lines` where the compiler has the builtin, and keeps the span for other compilers.
    pub fn guard(&self, lines: &[Vec<u8>]) -> Edit {
        let (newline, indent) = (self.line_end(), self.indentation());
        let before = &self.source[line_start(self.source, self.span.start)..self.span.start];
        let start = self.span.start - before.iter().rev().take_while(|byte| is_blank(byte)).count();
        let original = &self.source[self.span.clone()];
        let opening: &[u8] = if self.starts_line() { b"" } else { newline };
        let closing = if self.ends_line() { Vec::new() } else { [newline, indent].concat() };
        let fast = [opening, HAS_BUILTIN.as_bytes(), newline, indent, &self.joined(lines), newline];
        let portable = [b"#else", newline, indent, original, newline, b"#endif", &closing];
        Edit::new(start..self.span.end, [fast.concat(), portable.concat()].concat())
    }

    /// Removes the span with its line, or else with the blanks after it. A blank
    /// line that would be left at the top of a block, or next to another, goes too.
    pub fn delete(&self) -> Edit {
        if !(self.starts_line() && self.ends_line()) {
            let blanks =
                self.source[self.span.end..].iter().take_while(|byte| is_blank(byte)).count();
            return Edit::new(self.span.start..self.span.end + blanks, "");
        }
        let (start, end) =
            (line_start(self.source, self.span.start), next_line(self.source, self.span.end));
        let above =
            self.source[line_start(self.source, start.saturating_sub(1))..start].trim_ascii();
        let below = end..next_line(self.source, end);
        let is_stray = self.source[below.clone()].trim_ascii().is_empty()
            && matches!(above.last(), None | Some(b'{'));
        Edit::new(start..if is_stray { below.end } else { end }, "")
    }

    /// Adds a line where the span, the start of a line, is.
    pub fn insert_line(&self, line: &str) -> Edit {
        Edit::new(self.span.start..self.span.start, [line.as_bytes(), self.line_end()].concat())
    }
}

/// `lines` as one statement.
pub fn in_block(lines: Vec<Vec<u8>>) -> Vec<Vec<u8>> {
    let inner = lines.into_iter().map(|line| [b"\t", &line[..]].concat());
    [b"{".to_vec()].into_iter().chain(inner).chain([b"}".to_vec()]).collect()
}

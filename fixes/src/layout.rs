//! Fits new lines into a file's own indentation and line ends.

use shiftlint_syntax::{Edit, Span, line_start, next_line};

/// Where the builtin exists. clang-cl defines only the second.
pub const HAS_BUILTIN: &str = "#if defined(__GNUC__) || defined(__clang__)";

/// A printed line, before it has the file's indentation.
#[derive(Clone, Debug, PartialEq)]
pub struct Line {
    pub(crate) depth: usize,
    pub(crate) text: Vec<u8>,
    /// It is the first clause of a `for`.
    pub(crate) is_init: bool,
}

impl Line {
    pub(crate) fn new(text: impl Into<Vec<u8>>) -> Self {
        Self { depth: 0, text: text.into(), is_init: false }
    }

    /// Each leading tab stands for one level.
    pub(crate) fn all_of(text: &str) -> Vec<Self> {
        let line = |line: &str| {
            let rest = line.trim_start_matches('\t');
            Self { depth: line.len() - rest.len(), ..Self::new(rest) }
        };
        text.lines().map(line).collect()
    }

    /// The lines as code that belongs to no file.
    pub fn joined(lines: &[Self]) -> String {
        let text = |line: &Self| "\t".repeat(line.depth) + &String::from_utf8_lossy(&line.text);
        itertools::join(lines.iter().map(text), "\n")
    }
}

/// Lines in their place.
pub struct Placed {
    pub edit: Edit,
    /// Where in the edit's text the first clause of a `for` starts.
    pub init: Option<usize>,
}

/// Where a rewrite serves. Elsewhere the loop stays.
#[derive(Default)]
pub struct Guard<'a> {
    pub needs_builtin: bool,
    /// Such as `if constexpr (sizeof(T) <= 8)`.
    pub type_test: Option<&'a str>,
    /// The declarations that only the loop needs, and that go with it.
    pub moved: Vec<Span>,
}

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

    pub fn line_end(&self) -> &'static [u8] {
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
    pub fn unit(&self) -> &'a [u8] {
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

    /// Replaces the span. The last line must not be a `//` comment.
    pub fn replace(&self, lines: &[Line]) -> Placed {
        self.place(self.span.start, Vec::new(), lines)
    }

    /// Writes `text` and then the lines, from `start` to the span's end.
    fn place(&self, start: usize, mut text: Vec<u8>, lines: &[Line]) -> Placed {
        let mut init = None;
        for (index, line) in lines.iter().enumerate() {
            if index > 0 {
                text.extend([self.line_end(), self.indentation()].concat());
            }
            text.extend(self.unit().repeat(line.depth));
            init = init.or(line.is_init.then_some(text.len()));
            text.extend(&line.text);
        }
        Placed { edit: Edit::new(start..self.span.end, text), init }
    }

    /// Uses `lines` where the guard allows, and keeps the span for the rest.
    pub fn guard(&self, lines: &[Line], guard: &Guard) -> Placed {
        let (newline, indent) = (self.line_end(), self.indentation());
        let next = &[newline, indent].concat()[..];
        let kept = guard.moved.iter().chain([&self.span]).map(|it| &self.source[it.clone()]);
        let kept = kept.collect::<Vec<_>>().join(next);
        let (lines, otherwise) = match guard.type_test {
            None => (lines.to_vec(), [newline, b"#else", next, &kept, newline, b"#endif"].concat()),
            Some(test) => {
                let inner = lines.iter().map(|it| Line { depth: it.depth + 1, ..it.clone() });
                let lines = [Line::new(format!("{test} {{"))].into_iter().chain(inner);
                let gap = match guard.needs_builtin {
                    true => [newline, b"#endif", next].concat(),
                    false => b" ".to_vec(),
                };
                let block = [next, b"} else", &gap, b"{", next, &self.indented(&kept), next, b"}"];
                (lines.collect(), block.concat())
            }
        };
        let mut placed = self.replace(&lines);
        if guard.needs_builtin {
            let before = &self.source[line_start(self.source, self.span.start)..self.span.start];
            let start = self.span.start - before.iter().rev().take_while(|it| is_blank(it)).count();
            let opening: &[u8] = if self.starts_line() { b"" } else { newline };
            placed = self.place(start, [opening, HAS_BUILTIN.as_bytes(), next].concat(), &lines);
        }
        placed.edit.text.extend(otherwise);
        if guard.type_test.is_none() && !self.ends_line() {
            placed.edit.text.extend(next);
        }
        placed
    }

    /// One level deeper. The lines stay as they are if one may start within a comment or a word.
    fn indented(&self, code: &[u8]) -> Vec<u8> {
        let lines = code.split_inclusive(|&byte| byte == b'\n');
        let runs_on = |line: &[u8]| {
            let has = |mark: &[u8]| line.windows(2).any(|it| it == mark);
            line.trim_ascii_end().ends_with(b"\\") || (has(b"/*") && !has(b"*/"))
        };
        let is_fixed = lines.clone().any(runs_on);
        let line = |(index, line): (usize, &[u8])| {
            let stays = line.trim_ascii().is_empty() || (is_fixed && index > 0);
            [if stays { b"" } else { self.unit() }, line].concat()
        };
        lines.enumerate().flat_map(line).collect()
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

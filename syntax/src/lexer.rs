//! Splits bytes into lexemes, without preprocessing and from any starting point.

use crate::edit::Span;
use crate::language::Language;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lexeme {
    Name,
    Number,
    Punctuation,
    /// A string or a character.
    Literal,
    Comment,
    /// Rust's `'a`.
    Label,
}

/// What the lexemes of a language are like.
struct Lexicon {
    /// Directives, and a backslash that joins two lines. A literal ends with its line.
    has_preprocessor: bool,
    nests_comments: bool,
    /// `'a` is a label, and `'` does not separate digits.
    has_labels: bool,
    /// `1..2` and `a.0.1` are no floating-point numbers.
    has_ranges: bool,
    has_increments: bool,
    /// What closes a raw string, given its prefix and the bytes after that, and where its text starts.
    raw_string: fn(&[u8], &[u8]) -> Option<RawString>,
}

type RawString = (Vec<u8>, usize);

const C_FAMILY: Lexicon = Lexicon {
    has_preprocessor: true,
    nests_comments: false,
    has_labels: false,
    has_ranges: false,
    has_increments: true,
    raw_string: |prefix, rest| {
        let is_raw =
            rest.starts_with(b"\"") && matches!(prefix, b"R" | b"LR" | b"uR" | b"UR" | b"u8R");
        let open = is_raw.then(|| rest.iter().take(18).position(|&byte| byte == b'('))??;
        Some(([b")", &rest[1..open], b"\""].concat(), open))
    },
};

const RUST: Lexicon = Lexicon {
    has_preprocessor: false,
    nests_comments: true,
    has_labels: true,
    has_ranges: true,
    has_increments: false,
    raw_string: |prefix, rest| {
        let hashes = rest.iter().take_while(|&&byte| byte == b'#').count();
        (matches!(prefix, b"r" | b"br" | b"cr") && rest.get(hashes) == Some(&b'"'))
            .then(|| ([b"\"", &rest[..hashes]].concat(), hashes + 1))
    },
};

impl Language {
    pub fn has_preprocessor(self) -> bool {
        self.lexicon().has_preprocessor
    }

    fn lexicon(self) -> &'static Lexicon {
        match self {
            Self::C | Self::Cpp => &C_FAMILY,
            Self::Rust => &RUST,
        }
    }
}

pub struct Lexer<'a> {
    bytes: &'a [u8],
    position: usize,
    lexicon: &'static Lexicon,
}

pub fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..)
}

impl<'a> Lexer<'a> {
    pub fn new(bytes: &'a [u8], position: usize, language: Language) -> Self {
        Self { bytes, position, lexicon: language.lexicon() }
    }

    fn at(&self, position: usize) -> u8 {
        self.bytes.get(position).copied().unwrap_or(0)
    }

    fn after(&self, needle: &[u8], from: usize) -> usize {
        let rest = self.bytes.get(from..).unwrap_or_default();
        memchr::memmem::find(rest, needle)
            .map_or(self.bytes.len(), |found| from + found + needle.len())
    }

    fn name_end(&self, from: usize) -> usize {
        from + self.bytes[from..].iter().take_while(|&&byte| is_name_byte(byte)).count()
    }

    fn line_comment_end(&self, start: usize) -> usize {
        for newline in memchr::memchr_iter(b'\n', &self.bytes[start..]) {
            let end = start + newline - usize::from(self.bytes[start + newline - 1] == b'\r');
            if !self.lexicon.has_preprocessor || self.bytes[end - 1] != b'\\' {
                return end;
            }
        }
        self.bytes.len()
    }

    fn block_comment_end(&self, start: usize) -> usize {
        let (mut depth, mut position) = (1, start + 2);
        while depth > 0 {
            let Some(star) = memchr::memchr(b'*', &self.bytes[position..]) else {
                return self.bytes.len();
            };
            let star = position + star;
            let opens = self.lexicon.nests_comments && star > position && self.at(star - 1) == b'/';
            let closes = !opens && self.at(star + 1) == b'/';
            depth += i32::from(opens) - i32::from(closes);
            position = star + 1 + usize::from(closes);
        }
        position
    }

    fn quoted_end(&self, start: usize) -> usize {
        let mut position = start + 1;
        while position < self.bytes.len() {
            match self.bytes[position] {
                b'\\' => position += 1 + usize::from(self.at(position + 1) == b'\r'),
                // A stray apostrophe, as in `#error`, ends with its line.
                b'\n' if self.lexicon.has_preprocessor => return position,
                byte if byte == self.bytes[start] => return position + 1,
                _ => {}
            }
            position += 1;
        }
        self.bytes.len()
    }

    fn raw_string_end(&self, prefix: Span) -> Option<usize> {
        let rest =
            self.bytes.get(prefix.end..).filter(|_| matches!(self.at(prefix.end), b'"' | b'#'))?;
        let (closing, start) = (self.lexicon.raw_string)(&self.bytes[prefix.clone()], rest)?;
        Some(self.after(&closing, prefix.end + start))
    }

    fn number_end(&self, start: usize) -> usize {
        let mut end = self.name_end(start);
        loop {
            let is_field = start > 0 && self.at(start - 1) == b'.';
            let continues = match self.at(end) {
                b'.' if self.lexicon.has_ranges => !is_field && self.at(end + 1).is_ascii_digit(),
                b'.' => true,
                b'\'' => !self.lexicon.has_labels && self.at(end + 1).is_ascii_alphanumeric(),
                _ => false,
            };
            if !continues {
                return end;
            }
            end = self.name_end(end + 1);
        }
    }

    fn punctuation_length(&self, start: usize) -> usize {
        match [self.at(start), self.at(start + 1), self.at(start + 2)] {
            [b'<', b'<', b'='] | [b'>', b'>', b'='] | [b'.', b'.', b'.' | b'='] => 3,
            [
                b'+' | b'-' | b'*' | b'/' | b'%' | b'&' | b'|' | b'^' | b'<' | b'>' | b'=' | b'!',
                b'=',
                _,
            ]
            | [b'-' | b'=', b'>', _] => 2,
            [b'+' | b'-', ..] if !self.lexicon.has_increments => 1,
            [first @ (b'+' | b'-' | b'&' | b'|' | b'<' | b'>' | b':' | b'.' | b'#'), second, _]
                if first == second =>
            {
                2
            }
            _ => 1,
        }
    }
}

impl Iterator for Lexer<'_> {
    type Item = (Lexeme, Span);

    fn next(&mut self) -> Option<Self::Item> {
        let start = self.position
            + self.bytes[self.position..].iter().position(|&byte| byte > b' ' && byte != b'\\')?;
        let (lexeme, end) = match (self.bytes[start], self.at(start + 1)) {
            (b'/', b'/') => (Lexeme::Comment, self.line_comment_end(start)),
            (b'/', b'*') => (Lexeme::Comment, self.block_comment_end(start)),
            (b'\'', next)
                if self.lexicon.has_labels
                    && is_name_byte(next)
                    && self.at(self.name_end(start + 1)) != b'\'' =>
            {
                (Lexeme::Label, self.name_end(start + 1))
            }
            (b'"' | b'\'', _) => (Lexeme::Literal, self.quoted_end(start)),
            (b'0'..=b'9', _) => (Lexeme::Number, self.number_end(start)),
            (byte, _) if is_name_byte(byte) => {
                let end = self.name_end(start);
                self.raw_string_end(start..end)
                    .map_or((Lexeme::Name, end), |end| (Lexeme::Literal, end))
            }
            _ => (Lexeme::Punctuation, start + self.punctuation_length(start)),
        };
        self.position = end;
        Some((lexeme, start..end))
    }
}

//! Tokens of masked code, and small questions about runs of them.

use crate::edit::Span;
use crate::language::Language;
use crate::lexer::{Lexeme, Lexer};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Token<'a> {
    pub text: &'a str,
    pub start: usize,
    pub lexeme: Lexeme,
}

impl Token<'_> {
    pub fn span(&self) -> Span {
        self.start..self.start + self.text.len()
    }

    pub fn is_name(&self) -> bool {
        self.lexeme == Lexeme::Name
    }

    pub fn is_number(&self) -> bool {
        self.lexeme == Lexeme::Number
    }

    /// How it changes the depth of `()`, `[]` and `{}`.
    pub fn nesting(&self) -> i32 {
        match self.text {
            "(" | "[" | "{" => 1,
            ")" | "]" | "}" => -1,
            _ => 0,
        }
    }

    /// How it changes the depth of `<>`, in a type.
    pub fn angles(&self) -> i32 {
        match self.text {
            "<" => 1,
            ">" => -1,
            ">>" => -2,
            _ => 0,
        }
    }

    /// The value of an integer literal. A leading zero makes it octal, as in C.
    pub fn integer(&self) -> Option<u128> {
        let digits = self.text.replace(['_', '\''], "").to_ascii_lowercase();
        let (radix, digits) = match digits.split_at_checked(2) {
            Some(("0x", rest)) => (16, rest),
            Some(("0b", rest)) => (2, rest),
            Some(("0o", rest)) => (8, rest),
            Some((start, _)) if matches!(start.as_bytes(), [b'0', b'0'..=b'7']) => (8, &digits[..]),
            _ => (10, &digits[..]),
        };
        let end = digits.find(['u', 'l', 'i', 'z']).unwrap_or(digits.len());
        u128::from_str_radix(&digits[..end], radix).ok().filter(|_| self.is_number())
    }
}

/// `code` starts at `offset` in its file.
pub fn tokenize(code: &str, offset: usize, language: Language) -> Vec<Token<'_>> {
    let token = |(lexeme, span): (Lexeme, Span)| Token {
        start: offset + span.start,
        text: &code[span],
        lexeme,
    };
    Lexer::new(code.as_bytes(), 0, language).map(token).collect()
}

pub trait Tokens<'a> {
    /// The text at `index`, or nothing if that is outside.
    fn text(&self, index: usize) -> &'a str;
    /// The text before `index`, or nothing.
    fn before(&self, index: usize) -> &'a str;
    fn has(&self, text: &str) -> bool;
    /// Whether an operator at `index` has a left operand.
    fn follows_operand(&self, index: usize) -> bool;
    fn span(&self) -> Span;
    /// The bracket that closes the one at `open`, or the last token.
    fn closing(&self, open: usize) -> usize;
    /// The bracket that holds the token at `index`.
    fn enclosing(&self, index: usize) -> Option<usize>;
    /// The `>` that closes the `<` at `open`, or the last token.
    fn closing_angle(&self, open: usize) -> usize;
    /// The indices that are outside all brackets; opening ones count as outside.
    fn outermost(&self) -> impl Iterator<Item = usize>;
    /// The runs between outermost separators.
    fn split_at_each(&self, separator: &str) -> Vec<&[Token<'a>]>;
    /// The runs between the commas of a list of types or parameters, where `<>` are brackets too.
    fn split_types<'t>(&'t self) -> impl Iterator<Item = &'t [Token<'a>]>
    where
        'a: 't;
    fn within(&self, span: &Span) -> &[Token<'a>];
    /// Written out, with a space only between words.
    fn joined(&self) -> String;
}

impl<'a> Tokens<'a> for [Token<'a>] {
    fn text(&self, index: usize) -> &'a str {
        self.get(index).map_or("", |token| token.text)
    }

    fn before(&self, index: usize) -> &'a str {
        self.text(index.wrapping_sub(1))
    }

    fn has(&self, text: &str) -> bool {
        self.iter().any(|token| token.text == text)
    }

    fn follows_operand(&self, index: usize) -> bool {
        index.checked_sub(1).map(|before| self[before]).is_some_and(|token| {
            let is_keyword = matches!(
                token.text,
                "return" | "else" | "do" | "if" | "while" | "match" | "in" | "break" | "mut"
            );
            // A string stands before each operand of `asm`.
            let is_literal = token.is_number() || token.lexeme == Lexeme::Literal;
            (token.is_name() && !is_keyword) || is_literal || matches!(token.text, ")" | "]")
        })
    }

    fn span(&self) -> Span {
        self.first().zip(self.last()).map_or(0..0, |(first, last)| first.start..last.span().end)
    }

    fn closing(&self, open: usize) -> usize {
        first_balanced(self, open, Token::nesting)
    }

    fn enclosing(&self, index: usize) -> Option<usize> {
        let mut depth = 0;
        (0..index).rev().find(|&earlier| {
            depth += self[earlier].nesting();
            depth > 0
        })
    }

    fn closing_angle(&self, open: usize) -> usize {
        first_balanced(self, open, |token| token.angles() + 64 * token.nesting())
    }

    fn outermost(&self) -> impl Iterator<Item = usize> {
        let mut depth = 0;
        (0..self.len()).filter(move |&index| {
            let was_outside = depth <= 0;
            depth += self[index].nesting();
            was_outside
        })
    }

    fn split_at_each(&self, separator: &str) -> Vec<&[Token<'a>]> {
        let ends =
            self.outermost().filter(|&index| self[index].text == separator).chain([self.len()]);
        let mut start = 0;
        ends.map(|end| &self[std::mem::replace(&mut start, end + 1)..end]).collect()
    }

    fn split_types<'t>(&'t self) -> impl Iterator<Item = &'t [Token<'a>]>
    where
        'a: 't,
    {
        let mut depth = 0;
        self.split(move |token| {
            depth += token.nesting() + token.angles();
            depth == 0 && token.text == ","
        })
    }

    fn within(&self, span: &Span) -> &[Token<'a>] {
        let position = |offset| self.partition_point(|token| token.start < offset);
        &self[position(span.start)..position(span.end.max(span.start))]
    }

    fn joined(&self) -> String {
        let mut text = String::new();
        for (index, token) in self.iter().enumerate() {
            let is_word = |token: &Token| token.lexeme != Lexeme::Punctuation;
            let apart = index > 0 && self[index - 1].span().end < token.start;
            if apart && is_word(&self[index - 1]) == is_word(token) {
                text.push(' ');
            }
            text += token.text;
        }
        text
    }
}

fn first_balanced<'a>(
    tokens: &[Token<'a>],
    open: usize,
    change: impl Fn(&Token<'a>) -> i32,
) -> usize {
    let mut depth = 0;
    let balances = |&index: &usize| {
        depth += change(&tokens[index]);
        depth <= 0
    };
    (open..tokens.len()).find(balances).unwrap_or(tokens.len().saturating_sub(1))
}

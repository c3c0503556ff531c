//! Finds the few places in a file that are worth parsing.

use std::sync::LazyLock;

use regex::bytes::Regex;

use crate::edit::Span;
use crate::language::Language;
use crate::lexer::{Lexeme, Lexer, is_name_byte};
use crate::steps::may_count;
use crate::text::Text;

/// An unrolled decimal count has about 120.
const MAX_LOOP_TOKENS: usize = 320;
/// The most bytes from one rung of a ladder to the next.
const MAX_RUNG_GAP: usize = 240;

#[derive(Clone, Debug)]
pub enum Hit {
    /// From the keyword to about the end.
    Loop(Span),
    /// The name, or the first range, in the first test.
    Ladder(usize),
}

impl Hit {
    pub fn start(&self) -> usize {
        match self {
            Self::Loop(span) => span.start,
            Self::Ladder(start) => *start,
        }
    }
}

/// In source order. Some are in comments or strings.
pub fn hits(bytes: &[u8], language: Language, one_bit: bool, with_ladders: bool) -> Vec<Hit> {
    static C_KEYWORD: LazyLock<Regex> = LazyLock::new(|| pattern(r"while\s*[(/]|for\s*\(|do[\s{]"));
    static RUST_KEYWORD: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"while[\s(]|for\s+\w+\s+in\s+[\w(: ]+\.\.|loop\s*[{/]"));

    let keywords = if language == Language::Rust { &RUST_KEYWORD } else { &C_KEYWORD }
        .find_iter(bytes)
        .map(|found| found.start());
    let mut hits: Vec<Hit> = keywords
        .filter(|&start| start == 0 || !is_name_byte(bytes[start - 1]))
        .filter_map(|start| counting_loop(bytes, start, language, one_bit))
        .map(Hit::Loop)
        .collect();
    if with_ladders {
        hits.extend(ladders(bytes, language).into_iter().map(Hit::Ladder));
        hits.sort_by_key(Hit::start);
    }
    hits
}

fn pattern(text: &str) -> Regex {
    regex::bytes::RegexBuilder::new(text).unicode(false).build().expect("a valid pattern")
}

/// The extent of the loop at `start`, unless it plainly does something other than count.
fn counting_loop(bytes: &[u8], start: usize, language: Language, one_bit: bool) -> Option<Span> {
    let mut lexer =
        Lexer::new(bytes, start, language).filter(|token| token.0 != Lexeme::Comment).peekable();
    let mut awaits_while = &bytes[lexer.next()?.1] == b"do";
    let (mut depth, mut has_step, mut is_conditional) = (0, false, false);
    let (mut has_choice, mut has_body) = (false, bytes[start] != b'f');
    let mut recent: [&[u8]; 2] = [b"", b""];
    for _ in 0..MAX_LOOP_TOKENS {
        let (lexeme, span) = lexer.next()?;
        let token = &bytes[span.clone()];
        // What follows a directive or an attribute may not be compiled.
        is_conditional |= token == b"#";
        if !is_conditional && (lexeme == Lexeme::Literal || is_other_work(recent, token, language))
        {
            return None;
        }
        match token {
            b"(" | b"[" | b"{" => depth += 1,
            b")" | b"]" | b"}" => depth -= 1,
            b"while" if awaits_while && depth == 0 => awaits_while = false,
            b"while" | b"for" | b"do" | b"loop" | b"switch" => return None,
            b"?" => has_choice = true,
            // A loop over a container.
            b":" if language != Language::Rust && depth == 1 && !has_choice && !has_body => {
                return None;
            }
            b";" => has_body = true,
            b">>" | b">>=" | b"<<" | b"<<=" | b"/" | b"/=" | b"*" | b"*=" => has_step = true,
            _ => has_step |= language == Language::Rust && token.len() > 8 && token.contains(&b'_'),
        }
        let ends = depth == 0 && !awaits_while && (token == b"}" || token == b";");
        let goes_on = |next: &(Lexeme, Span)| {
            matches!(&bytes[next.1.clone()], b"else" | b"!=" | b"==" | b">" | b"{")
        };
        if depth < 0 || (ends && !lexer.peek().is_some_and(goes_on)) {
            let extent = start..span.end;
            let counts = || {
                let text = Text::new(&bytes[extent.clone()], language);
                may_count(&text.tokens(&(0..extent.len())), one_bit)
            };
            return (has_step
                && (counts() || (is_conditional && has_own_step(&bytes[extent.clone()]))))
            .then_some(extent);
        }
        recent = [recent[1], token];
    }
    None
}

fn has_own_step(bytes: &[u8]) -> bool {
    memchr::memmem::find(bytes, b">>=").is_some()
}

/// A call as a statement, a call of a member in C++, or a Rust macro.
fn is_other_work([before, name]: [&[u8]; 2], token: &[u8], language: Language) -> bool {
    let is_name = name.first().is_some_and(|&first| is_name_byte(first));
    match token {
        b"(" if is_name
            && !matches!(name, b"if" | b"while" | b"return" | b"break" | b"sizeof" | b"match") =>
        {
            let is_macro = !name.iter().any(u8::is_ascii_lowercase);
            let is_statement = matches!(before, b";" | b"{" | b"}" | b")");
            (is_statement && !is_macro)
                || (language != Language::Rust && matches!(before, b"." | b"->"))
        }
        b"!" => {
            language == Language::Rust && is_name && !matches!(name, b"if" | b"while" | b"return")
        }
        b"?" => language == Language::Rust,
        // A member template, or one that is called as a statement.
        b"<" if language != Language::Rust
            && is_name
            && name.len() > 4
            && name[0].is_ascii_uppercase() =>
        {
            matches!(before, b"." | b"->" | b"{")
        }
        _ => false,
    }
}

/// The first of three or more nearby comparisons of one name with constants, or of range patterns.
fn ladders(bytes: &[u8], language: Language) -> Vec<usize> {
    static TEST: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?:[<>][<>=]?|&|\.\.=?)[ (~!]*(?:[0-9]|[A-Z][A-Z0-9_]|k[A-Z]|static_cast|\(?u?int)|\b[0-9]\w*\)? [<>]=? [a-z_]\w*",
        )
    });
    let (mut firsts, mut run) = (Vec::new(), Vec::<(&[u8], usize)>::new());
    for found in TEST.find_iter(bytes) {
        let operator = found.as_bytes();
        let before = bytes[..found.start()].trim_ascii_end();
        let start =
            before.len() - before.iter().rev().take_while(|&&byte| is_name_byte(byte)).count();
        let reversed =
            found.end() - operator.iter().rev().take_while(|&&byte| is_name_byte(byte)).count();
        let is_reversed = is_name_byte(operator[0]);
        let start = if is_reversed { reversed } else { start };
        let name = match (
            &bytes[start..if is_reversed { found.end() } else { before.len() }],
            operator[0],
        ) {
            (_, b'.') if language == Language::Rust => &b".."[..],
            (name @ [first, ..], _) if !first.is_ascii_digit() && !operator.starts_with(b"<<") => {
                name
            }
            _ => continue,
        };
        if run.last().is_some_and(|last| last.0 != name || start - last.1 > MAX_RUNG_GAP) {
            run.clear();
        }
        run.push((name, start));
        // Each test may start a ladder, because a function may follow one that tests the same name.
        firsts.extend(run.len().checked_sub(3).map(|first| run[first].1));
    }
    firsts
}

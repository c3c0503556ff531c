//! Finds the few places in a file that are worth parsing.

use std::sync::LazyLock;

use regex::bytes::Regex;

use crate::edit::Span;
use crate::language::Language;
use crate::lexer::{Lexeme, Lexer, is_name_byte};
use crate::steps::{may_count, stepping_method};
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

/// What the prefilter knows of a language.
struct Signs {
    /// The start of a loop that may count.
    keyword: Regex,
    /// After an operand, these start a macro's call or a jump.
    leaving: &'static [&'static [u8]],
    /// Integers have methods, so a method's call may be arithmetic.
    has_integer_methods: bool,
}

impl Signs {
    fn of(language: Language) -> &'static Self {
        static C_FAMILY: LazyLock<Signs> = LazyLock::new(|| Signs {
            keyword: pattern(r"while\s*[(/]|for\s*\(|do[\s{]"),
            leaving: &[],
            has_integer_methods: false,
        });
        static RUST: LazyLock<Signs> = LazyLock::new(|| Signs {
            keyword: pattern(r"while[\s(]|for\s+\w+\s+in\s+[\w(: ]+\.\.|loop\s*[{/]"),
            leaving: &[b"!", b"?"],
            has_integer_methods: true,
        });
        match language {
            Language::C | Language::Cpp => &C_FAMILY,
            Language::Rust => &RUST,
        }
    }
}

/// In source order. `one_bit` lets through the loops that step by one bit. Some are in comments or strings.
pub fn hits(bytes: &[u8], language: Language, one_bit: bool, with_ladders: bool) -> Vec<Hit> {
    let keywords = Signs::of(language).keyword.find_iter(bytes).map(|found| found.start());
    let mut hits: Vec<Hit> = keywords
        .filter(|&start| start == 0 || !is_name_byte(bytes[start - 1]))
        .filter_map(|start| counting_loop(bytes, start, language, one_bit))
        .map(Hit::Loop)
        .collect();
    if with_ladders {
        hits.extend(ladders(bytes).into_iter().map(Hit::Ladder));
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
    let signs = Signs::of(language);
    let mut recent: [&[u8]; 2] = [b"", b""];
    for _ in 0..MAX_LOOP_TOKENS {
        let (lexeme, span) = lexer.next()?;
        let token = &bytes[span.clone()];
        // What follows a directive or an attribute may not be compiled.
        is_conditional |= token == b"#";
        if !is_conditional && (lexeme == Lexeme::Literal || is_other_work(recent, token, signs)) {
            return None;
        }
        match token {
            b"(" | b"[" | b"{" => depth += 1,
            b")" | b"]" | b"}" => depth -= 1,
            b"while" if awaits_while && depth == 0 => awaits_while = false,
            b"while" | b"for" | b"do" | b"loop" | b"switch" => return None,
            b"?" => has_choice = true,
            // A loop over a container.
            b":" if depth == 1 && !has_choice && !has_body => {
                return None;
            }
            b";" => has_body = true,
            b">>" | b">>=" | b"<<" | b"<<=" | b"/" | b"/=" | b"*" | b"*=" => has_step = true,
            _ => has_step |= recent[1] == b"." && stepping_method(token).is_some(),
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

/// A call as a statement, a call of a member in C++, or a Rust macro or `?`.
fn is_other_work([before, last]: [&[u8]; 2], token: &[u8], signs: &Signs) -> bool {
    let is_name = last.first().is_some_and(|&first| is_name_byte(first))
        && !matches!(last, b"if" | b"while" | b"return" | b"break" | b"sizeof" | b"match");
    if token != b"(" {
        return signs.leaving.contains(&token) && (is_name || last == b")");
    }
    let is_macro = !last.iter().any(u8::is_ascii_lowercase);
    let is_statement = matches!(before, b";" | b"{" | b"}" | b")");
    let is_member = matches!(before, b"." | b"->");
    is_name && ((is_statement && !is_macro) || (is_member && !signs.has_integer_methods))
}

/// The first of three or more nearby comparisons of one name with constants, or of range patterns.
fn ladders(bytes: &[u8]) -> Vec<usize> {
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
            (_, b'.') => &b".."[..],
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

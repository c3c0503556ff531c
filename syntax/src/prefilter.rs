//! Finds the few places in a file that are worth parsing.

use std::sync::LazyLock;

use regex::bytes::Regex;

use crate::edit::Span;
use crate::language::Language;
use crate::lexer::{Lexeme, Lexer, is_name_byte};
use crate::sightings::{self, pattern, words};
use crate::steps::{may_count, stepping_method};
use crate::text::Text;

/// An unrolled decimal count has about 120.
const MAX_LOOP_TOKENS: usize = 320;

/// What a rule needs the prefilter to look for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Trigger {
    /// A loop, a recursion or an iterator that steps by more than one bit. These are always sought.
    Loop,
    OneBitLoop,
    Ladder,
    /// A ladder of five rungs or more.
    LongLadder,
    Smear,
    Logarithm,
    Formatting,
}

#[derive(Clone, Debug)]
pub enum Hit {
    /// From the keyword to about the end.
    Loop(Span),
    /// The name, or the first range, in the first test.
    Ladder(usize),
    /// The `>>` of one step.
    Smear(usize),
    /// This and the rest are at the name of what is called.
    Recursion(usize),
    Successors(usize),
    Logarithm(usize),
    Formatting(usize),
}

impl Hit {
    pub fn start(&self) -> usize {
        match self {
            Self::Loop(span) => span.start,
            Self::Ladder(start)
            | Self::Smear(start)
            | Self::Recursion(start)
            | Self::Successors(start)
            | Self::Logarithm(start)
            | Self::Formatting(start) => *start,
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
            keyword: pattern(r"while\s*[(/]|for\s*\(|do[\s{(+/]"),
            leaving: &[],
            has_integer_methods: false,
        });
        static RUST: LazyLock<Signs> = LazyLock::new(|| Signs {
            keyword: pattern(r"while[\s(!*/]|for\s+\w+\s+in\s+[\w(:\- ]+\.\.|loop\s*[{/]"),
            leaving: &[b"!", b"?"],
            has_integer_methods: true,
        });
        match language {
            Language::C | Language::Cpp => &C_FAMILY,
            Language::Rust => &RUST,
        }
    }
}

/// In source order. Some are in comments or strings.
pub fn hits(bytes: &[u8], language: Language, needs: impl Fn(Trigger) -> bool) -> Vec<Hit> {
    let counts = |start| counting_loop(bytes, start, language, needs(Trigger::OneBitLoop));
    let loops = words(&Signs::of(language).keyword, bytes).filter_map(counts).map(Hit::Loop);
    let mut hits: Vec<Hit> =
        loops.chain(sightings::recursions(bytes).map(Hit::Recursion)).collect();
    if language == Language::Rust {
        hits.extend(sightings::successors(bytes).map(Hit::Successors));
    }
    if needs(Trigger::Ladder) {
        hits.extend(sightings::ladders(bytes, 3).into_iter().map(Hit::Ladder));
    } else if needs(Trigger::LongLadder) {
        hits.extend(sightings::long_ladders(bytes, language).map(Hit::Ladder));
    }
    if needs(Trigger::Smear) {
        hits.extend(sightings::smears(bytes).map(Hit::Smear));
    }
    if needs(Trigger::Logarithm) {
        hits.extend(sightings::logarithms(bytes).map(Hit::Logarithm));
    }
    if needs(Trigger::Formatting) {
        hits.extend(sightings::formattings(bytes).map(Hit::Formatting));
    }
    hits.sort_by_key(Hit::start);
    hits
}

/// The extent of the loop at `start`, unless it plainly does something other than count.
fn counting_loop(bytes: &[u8], start: usize, language: Language, one_bit: bool) -> Option<Span> {
    let mut lexer =
        Lexer::new(bytes, start, language).filter(|token| token.0 != Lexeme::Comment).peekable();
    let keyword = &bytes[lexer.next()?.1];
    let mut awaits_while = keyword == b"do";
    // The first clause of a `for` runs before the loop, and may do anything.
    let mut is_in_init = keyword == b"for" && language.has_preprocessor();
    let (mut depth, mut has_step, mut is_conditional) = (0, false, false);
    let signs = Signs::of(language);
    let mut recent: [&[u8]; 2] = [b"", b""];
    for _ in 0..MAX_LOOP_TOKENS {
        let (lexeme, span) = lexer.next()?;
        let token = &bytes[span.clone()];
        // What follows a directive or an attribute may not be compiled.
        is_conditional |= token == b"#";
        let is_string = lexeme == Lexeme::Literal && token[0] != b'\'';
        if !is_conditional && !is_in_init && (is_string || is_other_work(recent, token, signs)) {
            return None;
        }
        match token {
            b"(" | b"[" | b"{" => depth += 1,
            // A loop over a container.
            b")" if depth == 1 && is_in_init => return None,
            b")" | b"]" | b"}" => depth -= 1,
            b"while" if awaits_while && depth == 0 => awaits_while = false,
            b"while" | b"for" | b"do" | b"loop" | b"switch" => return None,
            b";" => is_in_init = false,
            b">>" | b">>=" | b"<<" | b"<<=" | b"/" | b"/=" | b"*" | b"*=" => has_step = true,
            _ if recent == [token, b"+="] => has_step = true,
            _ => has_step |= recent[1] == b"." && stepping_method(token).is_some(),
        }
        if depth < 0 || (depth == 0 && !awaits_while && (token == b"}" || token == b";")) {
            let extent = start..span.end;
            let counts = || {
                let text = Text::new(&bytes[extent.clone()], language);
                may_count(&text.tokens(&(0..extent.len())), one_bit)
            };
            if has_step && (counts() || (is_conditional && has_own_step(&bytes[extent.clone()]))) {
                return Some(extent);
            }
            // An `else` may belong to the body, and in Rust a block to the test.
            let goes_on = |next: &(Lexeme, Span)| {
                matches!(&bytes[next.1.clone()], b"else" | b"!=" | b"==" | b">" | b">=" | b"{")
            };
            if depth < 0 || !lexer.peek().is_some_and(goes_on) {
                return None;
            }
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

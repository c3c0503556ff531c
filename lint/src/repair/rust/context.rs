//! What encloses a place in a Rust function: attributes, macros and inner items.

use std::sync::LazyLock;

use itertools::Itertools;
use regex::bytes::Regex;

use shiftlint_site::Site;
use shiftlint_syntax::{Body, Text, Token, Tokens, find_word, is_in_foreign_macro};

/// For each bracket around the token at `index`, innermost first: its index, and what stands in it
/// from the start of the statement up to the token, or up to the next bracket that holds that.
fn leads<'b>(body: &'b Body, index: usize) -> impl Iterator<Item = (usize, &'b [Token<'b>])> {
    let inner = [index].into_iter().chain(body.brackets_around(index));
    inner.zip(body.brackets_around(index)).map(|(inner, open)| {
        let tokens = &body.tokens[open + 1..=inner];
        let starts_statement = |&at: &usize| {
            let may_follow_block =
                tokens[at].is_name() && !matches!(tokens.text(at), "else" | "as");
            tokens.before(at) == ";" || (tokens.before(at) == "}" && may_follow_block)
        };
        let start = tokens.outermost().filter(starts_statement).last().unwrap_or(0);
        (open, &tokens[start..tokens.len() - 1])
    })
}

/// Whether one of the keywords stands before the token at `index` in a statement around it.
pub(super) fn follows_keyword(body: &Body, index: usize, keywords: &[&str]) -> bool {
    leads(body, index).any(|(_, lead)| {
        lead.outermost().any(|at| keywords.contains(&lead.text(at)) && lead.before(at) != "*")
    })
}

/// Whether the code at `offset` may be evaluated at compile time.
pub(super) fn may_be_const(body: &Body, offset: usize) -> bool {
    const KEYWORDS: [&str; 3] = ["const", "static", "enum"];
    let (tokens, index) = (&body.tokens, body.index_at(offset));
    // An array's length, or a generic argument.
    let is_in_type = |open: usize| match tokens.text(open) {
        "[" => tokens[open + 1..index].split_at_each(";").len() > 1,
        "{" => tokens.before(open) == "<" || tokens.text(tokens.closing(open) + 1).starts_with('>'),
        _ => false,
    };
    body.header.iter().take_while(|it| it.text != "fn").any(|it| KEYWORDS.contains(&it.text))
        || follows_keyword(body, index, &KEYWORDS)
        || body.brackets_around(index).any(is_in_type)
}

/// Whether a `cfg` may remove the code at `offset` and leave the loop.
pub(super) fn is_gated(site: &Site, offset: usize) -> bool {
    let (body, start) = (site.body, site.candidate.region.start);
    let holds_loop = |open: usize| {
        (body.tokens[open].start..body.tokens[body.tokens.closing(open)].start).contains(&start)
    };
    // Of the brackets that hold the loop too, only the innermost can tell the two apart.
    let mut own = leads(body, body.index_at(offset)).take_while_inclusive(|it| !holds_loop(it.0));
    own.any(|(_, lead)| {
        lead.windows(2).any(|it| it[0].text == "[" && it[1].text.starts_with("cfg"))
    })
}

/// The names of the macros in whose arguments `offset` stands.
pub(super) fn macros_around<'b>(body: &'b Body, offset: usize) -> impl Iterator<Item = &'b str> {
    let is_call = |&open: &usize| body.tokens.before(open) == "!" && body.ends_operand(open - 1);
    body.brackets_around(body.index_at(offset)).filter(is_call).map(|it| body.tokens.before(it - 1))
}

/// A standard macro keeps its arguments, unless the crate has another of its name.
pub(super) fn may_be_dropped_by_macro(site: &Site, offset: usize) -> bool {
    let is_redefined = |name: &str| {
        let defines = |bytes: &[u8]| {
            find_word(bytes, name).any(|at| bytes[..at].trim_ascii_end().ends_with(b"macro_rules!"))
        };
        is_imported(site.body.text, name) || site.symbols.files().any(|it| defines(&it.source.text))
    };
    is_in_foreign_macro(&site.body.tokens, site.body.index_at(offset))
        || macros_around(site.body, offset).any(is_redefined)
}

/// `min` and `max` come from a trait, so another trait can make a call of them ambiguous.
pub(super) fn may_hide_extremes(site: &Site) -> bool {
    static RIVAL: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?-u)\bfn\s+(min|max)\b|no_implicit_prelude").expect("a valid pattern")
    });
    let may_import_trait = |tokens: Vec<Token>| {
        let is_type = |it: &Token| it.text == "*" || it.text.starts_with(char::is_uppercase);
        !matches!(tokens.text(1), "std" | "core" | "alloc") && tokens.iter().any(is_type)
    };
    imports(site.body.text).any(may_import_trait)
        || site.symbols.files().any(|file| RIVAL.is_match(&file.source.text))
}

/// The tokens of each `use` in the file.
fn imports(text: &Text) -> impl Iterator<Item = Vec<Token<'_>>> {
    find_word(text.code.as_bytes(), "use").map(|start| {
        let end = text.code[start..].find(';').map_or(start, |length| start + length);
        text.tokens(&(start..end))
    })
}

/// Whether a `use` in the file binds the name.
pub(super) fn is_imported(text: &Text, name: &str) -> bool {
    imports(text).any(|tokens| {
        let is_last = |at: usize| tokens.text(at + 1) != "::" || tokens.text(at + 3) == "self";
        tokens.iter().positions(|token| token.text == name).any(is_last)
    })
}

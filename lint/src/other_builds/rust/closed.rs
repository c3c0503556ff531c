//! The closed fix in Rust.

use std::sync::LazyLock;

use regex::bytes::Regex;
use shiftlint_site::Site;
use shiftlint_syntax::{BindingId, Brace, PRIMITIVES, Token, Tokens, Use, is_in_foreign_macro};

use crate::other_builds::closed::{has_only_plain_locals, is_plain_word};

pub fn is_closed_in_rust(site: &Site) -> bool {
    has_only_plain_locals(site, |site, binding, declaration, rest| {
        has_rust_type(site, &declaration[..declaration.len() - 1], rest)
            && !may_be_declared_by_macro(site, binding)
    }) && !may_be_rewritten_in_rust(site)
}

/// Hygiene lets a macro declare only the names that it is given.
fn may_be_declared_by_macro(site: &Site, binding: BindingId) -> bool {
    let body = site.body;
    let is_macro = |open: usize| body.tokens.before(open) == "!" && body.ends_operand(open - 1);
    let mut earlier = body.mentions_in(binding, &(0..site.candidate.region.start)).iter();
    earlier.any(|&index| body.brackets_around(index).any(is_macro))
}

/// A macro or a `cfg` may make the function `const`, or leave a store unread, and no compiler has looked.
fn may_be_rewritten_in_rust(site: &Site) -> bool {
    let (body, tokens) = (site.body, &site.body.tokens[..]);
    let leading = body.text.tokens(&(0..site.candidate.region.start));
    let is_hidden_use = |index: usize| {
        site.variables.iter().any(|variable| variable.text == tokens.text(index))
            && is_in_foreign_macro(tokens, index)
    };
    // A constant captures a `let` of its name, and a module takes the place of a primitive.
    static CAPTURES_NAME: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?-u)\b(const|static)\s+(mut\s+)?[a-z]\w*\s*:[^:]|\bmod\s+(core|[ui](8|16|32|64|128|size))\b").expect("a valid pattern")
    });
    site.symbols.files().any(|file| CAPTURES_NAME.is_match(&file.source.text))
        || !is_plain_statement(site)
        || site
            .variables
            .iter()
            .any(|it| it.is_written && it.is_live && !is_read_next(site, &it.text))
        || is_in_foreign_macro(&leading, leading.len())
        || (0..tokens.len())
            .any(|index| tokens.text(index).starts_with("cfg") || is_hidden_use(index))
}

/// Whether the loop stands alone between other statements, in blocks that run when the function does.
/// The value of a constant, say, can call only a `const fn`.
fn is_plain_statement(site: &Site) -> bool {
    let (body, region) = (site.body, &site.candidate.region);
    let is_plain_block = |brace: &Brace| {
        let header = body.text.header_of(brace);
        let last = header.before(header.len());
        let is_statement = ["", "if", "else", "while", "for", "loop", "match", "unsafe", "let"]
            .contains(&header.text(0));
        last == "=>" || (is_statement && !matches!(last, "const" | "<" | ","))
    };
    let braces = body.text.braces_around(region.start);
    braces.take_while(|it| it.span.start > body.function.body.start).all(is_plain_block)
        && matches!(body.tokens.before(body.index_at(region.start)), "{" | "}" | ";")
}

/// Whether the first thing that happens to a Rust local after the loop is plainly a read. Any macro
/// may drop its arguments, since a crate can define a `println!` of its own.
fn is_read_next(site: &Site, name: &str) -> bool {
    let (body, tokens) = (site.body, &site.body.tokens[..]);
    let first = body.index_at(site.candidate.region.end);
    let mut later = first..tokens.len();
    // A call in a block that the read is outside of may never return.
    let leaves_block = |close: usize| {
        body.brackets_around(first - 1).any(|open| open < first && tokens.closing(open) == close)
            && tokens[first..close].iter().any(|it| matches!(it.text, "(" | "!" | "loop"))
    };

    let ends_search = |&index: &usize| match tokens.text(index) {
        "break" | "continue" => true,
        "}" => leaves_block(index),

        "return" => !tokens[index..].split_at_each(";")[0].has(name),
        word => word == name,
    };
    let is_read = |index: usize| {
        let hides_read = |open: usize| {
            tokens.text(tokens.closing(open) + 1) == "=" || tokens.before(open) == "!"
        };
        tokens.text(index) == name
            && body.binding_at(tokens[index].start).is_some()
            && body.use_at(index) == Use::Read
            && !body.brackets_around(index).any(hides_read)
    };
    body.tokens_in(&site.candidate.region).has("return")
        || later.find(ends_search).is_some_and(is_read)
}

/// `v: u64`, or `let n = 0usize;`.
fn has_rust_type(site: &Site, before: &[Token], after: &[Token]) -> bool {
    let written = match (after.text(0), after.text(2)) {
        (":", "=" | "," | ";" | ")") => PRIMITIVES.iter().find(|it| **it == after.text(1)),
        ("=", ";") if after[1].is_number() => {
            PRIMITIVES[..12].iter().find(|it| after.text(1).ends_with(**it))
        }
        _ => None,
    };
    written.is_some_and(|name| is_plain_word(site, name))
        && before.iter().all(|token| matches!(token.text, "let" | "mut"))
}

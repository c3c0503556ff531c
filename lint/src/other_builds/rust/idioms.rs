//! Default lints that fire on the code around a rewrite, once the loop is gone from it.

use shiftlint_site::Site;
use shiftlint_syntax::{Tokens, find_word};

use crate::open_file::OpenFile;
use crate::other_builds::doubt::Doubt;

const OPERATORS: [&str; 10] =
    ["add", "sub", "mul", "div", "rem", "bitand", "bitor", "bitxor", "shl", "shr"];

pub(super) fn doubt(file: &OpenFile, site: &Site, written: &str) -> Option<Doubt> {
    let lint = match () {
        () if is_rebound(site) => "clippy::redundant_locals",
        () if is_operator(site) => "clippy::suspicious_arithmetic_impl",
        () if is_in_one_line_operand(site) => "unused_braces",
        () if is_in_arm(site) && written.contains("Some(") => "clippy::manual_map",
        () if is_disallowed(file, written) => "clippy::disallowed_methods",
        () => return None,
    };
    Some(Doubt::Lint(lint))
}

/// `let n = n;` says nothing once `n` has lost its `mut`.
fn is_rebound(site: &Site) -> bool {
    let later = site.body.tokens_in(&(site.candidate.region.end..site.body.function.body.end));
    later.windows(5).any(|it| {
        (it.text(0), it.text(2), it.text(3), it.text(4)) == ("let", "=", it.text(1), ";")
            && site.variables.iter().any(|variable| variable.text == it.text(1))
    })
}

/// Clippy takes a lone `-` in the method of another operator for a slip.
fn is_operator(site: &Site) -> bool {
    let (text, start) = (site.body.text, site.candidate.region.start);
    let is_named_so = |name: &str| OPERATORS.contains(&name.trim_end_matches("_assign"));
    site.body.header.windows(2).any(|it| it.text(0) == "fn" && is_named_so(it.text(1)))
        && text.braces_around(start).any(|it| text.header_of(it).has("impl"))
}

/// The copy has each edit on lines of its own, where rustc says nothing of braces.
fn is_in_one_line_operand(site: &Site) -> bool {
    let body = site.body;
    body.text.braces_around(site.candidate.region.start).next().is_some_and(|brace| {
        !body.source[brace.span.clone()].contains(&b'\n')
            && matches!(body.tokens.before(body.index_at(brace.span.start)), "(" | "," | "<" | "=")
    })
}

fn is_in_arm(site: &Site) -> bool {
    let body = site.body;
    let mut braces = body.text.braces_around(site.candidate.region.start);
    braces.next().is_some_and(|it| body.tokens.before(body.index_at(it.span.start)) == "=>")
}

/// Whether clippy's settings ban anything, and name a word of the rewrite.
fn is_disallowed(file: &OpenFile, written: &str) -> bool {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let words = written.split(|c| !is_word(c)).filter(|it| it.starts_with(char::is_alphabetic));
    let settings = file.clippy_settings();
    settings.filter(|it| it.contains("disallowed")).is_some_and(|settings| {
        words.clone().any(|word| find_word(settings.as_bytes(), word).next().is_some())
    })
}

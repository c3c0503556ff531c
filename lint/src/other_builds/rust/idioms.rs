//! Default lints that fire on the code around a rewrite, once the loop is gone from it.

use std::sync::LazyLock;

use regex::Regex;
use shiftlint_project::{Crate, SymbolKind};
use shiftlint_site::Site;
use shiftlint_syntax::{Brace, Edit, NodeKind, PRIMITIVES, Tokens, find_word};

use crate::open_file::{BuildContext, OpenFile};
use crate::other_builds::doubt::Doubt;

const OPERATORS: [&str; 10] =
    ["add", "sub", "mul", "div", "rem", "bitand", "bitor", "bitxor", "shl", "shr"];

pub(super) fn doubt(file: &OpenFile, site: &Site, edits: &[Edit], written: &str) -> Option<Doubt> {
    let lint = match () {
        () if is_rebound(site) => "clippy::redundant_locals",
        () if is_operator(site) => "clippy::suspicious_arithmetic_impl",
        () if is_in_one_line_operand(site) => "unused_braces",
        () if loses_return(site, written) => "clippy::manual_map",
        () if ends_in_return(site, written) => "clippy::needless_return",
        () if may_cast_in_vain(site, written) => "clippy::unnecessary_cast",
        () if is_block_in_condition(site, written) => "clippy::blocks_in_conditions",
        () if completes_clamp(site, written) => "clippy::manual_clamp",
        () if nests_deeper(file, written) => "clippy::excessive_nesting",
        () if edits.iter().any(|it| bares_test(site, it)) => "clippy::collapsible_if",
        () if is_disallowed(file, written) => "clippy::disallowed_methods",
        () if rounds_up_by_hand(file, written) => "clippy::manual_div_ceil",
        () => return None,
    };
    Some(Doubt::Lint(lint.to_owned()))
}

/// Whether it spells `div_ceil` out for a version of Rust that clippy is not told of.
fn rounds_up_by_hand(file: &OpenFile, written: &str) -> bool {
    static ROUNDS_UP: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\+ (\d\) / \d|\d\d\) / [1-3]\d\b|.* - 1\) / )").expect("a valid pattern")
    });
    let is_untold = |it: &Crate| {
        it.rust_version.is_some_and(|it| it < 73) && it.clippy_version.is_none_or(|it| it >= 73)
    };
    matches!(&file.context, BuildContext::Rust(package) if is_untold(package))
        && ROUNDS_UP.is_match(written)
}

/// `let n = n;` says nothing once `n` has lost its `mut`.
fn is_rebound(site: &Site) -> bool {
    site.body.tokens.windows(5).any(|it| {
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
        let before = body.tokens.before(body.index_at(brace.span.start));
        !body.source[brace.span.clone()].contains(&b'\n')
            && (before.ends_with('=')
                || matches!(
                    before,
                    "(" | "," | "<" | "[" | "return" | "break" | "in" | "if" | "while" | "match"
                ))
    })
}

/// A `return` keeps clippy from suggesting a combinator for an arm, an `if let` or a closure.
fn loses_return(site: &Site, written: &str) -> bool {
    let (body, region) = (site.body, &site.candidate.region);
    let is_inner = |brace: &Brace| brace.span.start > body.function.body.start;
    let mut closures = body.nodes_around(region.start).map(|id| &body.nodes[id]);
    let is_called_at_once = closures.any(|it| {
        let after = body.index_at(it.span.end);
        it.kind == NodeKind::Lambda
            && (body.tokens.text(after), body.tokens.text(after + 1)) == (")", "(")
    });
    let wraps = ["Some(", "Ok("].iter().any(|it| written.contains(it));
    body.tokens_in(region).has("return")
        && (is_called_at_once || (wraps && body.text.braces_around(region.start).any(is_inner)))
}

fn ends_in_return(site: &Site, written: &str) -> bool {
    let later = site.body.tokens_in(&(site.candidate.region.end..site.body.function.body.end));
    written.contains("return ") && later.iter().all(|it| matches!(it.text, "}" | ";"))
}

/// Whether a shift amount is cast to `u32`, and no name in it is plainly of another type.
fn may_cast_in_vain(site: &Site, written: &str) -> bool {
    let Some(step) = site.step_operand() else { return false };
    let is_other = |ty: &str| ty != "u32" && PRIMITIVES.contains(&ty);
    let has_other_type = |name: &str| {
        let mut symbols = site.symbols.own_symbols(name, site.candidate.region.start);
        symbols.extend(site.symbols.foreign_symbols(name).iter().cloned());
        let of_constants = symbols.iter().filter_map(|it| match &it.kind {
            SymbolKind::Constant { type_name, .. } => Some(type_name.as_str()),
            _ => None,
        });
        let declarations = site.body.header.windows(3).chain(site.body.tokens.windows(3));
        let of_locals =
            declarations.filter(|it| it.text(0) == name && it.text(1) == ":").map(|it| it.text(2));
        let mut types = of_constants.chain(of_locals).peekable();
        types.peek().is_some() && types.all(is_other)
    };
    [format!("{step} as u32"), format!("({step}) as u32")].iter().any(|it| written.contains(it))
        && !step.split(|c| !is_word(c)).any(has_other_type)
}

fn is_block_in_condition(site: &Site, written: &str) -> bool {
    let text = site.body.text;
    let lead = text.tokens(&text.lead_up_to(site.candidate.region.start));
    written.trim_start_matches('(').starts_with('{')
        && ["match", "if", "while"].iter().any(|it| lead.has(it))
}

/// Whether a `max` stands beside the rewrite's own `min`.
fn completes_clamp(site: &Site, written: &str) -> bool {
    let (body, region) = (site.body, &site.candidate.region);
    let later = body.tokens_in(&(region.end..body.function.body.end));
    let lead = body.text.tokens(&body.text.lead_up_to(region.start));
    written.contains(".min(")
        && (lead.has("max") || later.split_at_each(";").first().is_some_and(|it| it.has("max")))
}

/// Whether the edit deletes the statement that kept a test from being the first thing in an inner block.
fn bares_test(site: &Site, edit: &Edit) -> bool {
    let (body, tokens) = (site.body, &site.body.tokens);
    let (first, next) = (body.index_at(edit.span.start), body.index_at(edit.span.end));
    let is_first = tokens.before(first) == "{" && body.brackets_around(first).count() > 1;
    let leaves = || tokens[next..].split_at_each(";").first().is_some_and(|it| it.has("break"));
    edit.text.is_empty()
        && is_first
        && (tokens.text(next) == "if" || (tokens.text(next) == "let" && leaves()))
}

fn nests_deeper(file: &OpenFile, written: &str) -> bool {
    written.contains('{')
        && file.clippy_settings().is_some_and(|it| it.contains("excessive-nesting"))
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// Whether clippy's settings ban anything, and name a word of the rewrite.
fn is_disallowed(file: &OpenFile, written: &str) -> bool {
    let words = written.split(|c| !is_word(c)).filter(|it| it.starts_with(char::is_alphabetic));
    let settings = file.clippy_settings();
    settings.filter(|it| it.contains("disallowed")).is_some_and(|settings| {
        words.clone().any(|word| find_word(settings.as_bytes(), word).next().is_some())
    })
}

//! The one kind of fix that is safe where its function cannot be compiled.

use shiftlint_site::Site;
use shiftlint_syntax::{BindingId, NodeKind, PRIMITIVES, TYPE_WORDS, Token, Tokens, is_standard};

/// Whether a local has a plain type written out, and nothing may declare it again before the loop.
/// It gets the tokens of the declaration up to and with the name, and those after the name.
type PlainlyDeclared = fn(&Site, BindingId, &[Token], &[Token]) -> bool;

/// Whether the site is self-contained, and every name in its loop is a local that is declared once,
/// with a built-in or standard integer type written out.
pub fn has_only_plain_locals(site: &Site, is_plainly_declared: PlainlyDeclared) -> bool {
    let (body, region) = (site.body, &site.candidate.region);
    let is_plain_name = |token: &Token| {
        let is_declared_here = || body.bindings.iter().position(|local| local.name == *token);
        match body.binding_at(token.start).or_else(is_declared_here) {
            Some(binding) => is_plain_local(site, binding, is_plainly_declared),
            None => is_plain_word(site, token.text),
        }
    };
    let tokens = body.tokens_in(region);
    // A result would take the function's return type, which is no part of the loop.
    let leaves_plainly = site.yields.is_none() && (!tokens.has("return") || has_plain_result(site));
    site.is_self_contained
        && site.open.is_empty()
        && leaves_plainly
        && body.brackets_around(body.index_at(region.start)).all(|it| body.tokens.text(it) == "{")
        && site.variables.iter().all(|variable| variable.binding.is_some())
        && tokens.iter().filter(|token| token.is_name()).all(is_plain_name)
}

/// Any other type's name is a keyword.
fn names_type(word: &str) -> bool {
    is_standard(word) || PRIMITIVES.contains(&word)
}

/// A keyword or a standard name that nothing at hand redefines.
pub fn is_plain_word(site: &Site, word: &str) -> bool {
    let offset = site.candidate.region.start;
    let is_redefined =
        site.symbols.is_macro(word) || (names_type(word) && site.symbols.defines(word, offset));
    let is_computed = matches!(word, "auto" | "decltype" | "__typeof__" | "likely" | "unlikely")
        || word.starts_with("size_of");
    (site.environment.is_built_in(word) || word == "std") && !is_computed && !is_redefined
}

pub fn is_plain_type(site: &Site, tokens: &[Token]) -> bool {
    let is_type = |token: &Token| TYPE_WORDS.contains(&token.text) || names_type(token.text);
    let is_plain = |(index, token): (usize, &Token)| match token.text {
        "::" => tokens.before(index) == "std",
        // A base class that is not at hand may have a `size_t` of its own.
        word if is_standard(word)
            && !word.contains(char::is_numeric)
            && tokens.before(index) != "::" =>
        {
            site.environment.classes.is_empty() && is_plain_word(site, word)
        }
        word => is_plain_word(site, word),
    };
    tokens.iter().any(is_type) && tokens.iter().enumerate().all(is_plain)
}

fn has_plain_result(site: &Site) -> bool {
    let body = site.body;
    let is_in_lambda =
        body.ancestors(site.candidate.first).any(|it| body.nodes[it].kind == NodeKind::Lambda);
    let is_specifier = |token: &&Token| matches!(token.text, "static" | "inline" | "extern");
    let words: Vec<Token> = match body.header.iter().rposition(|token| token.text == "->") {
        Some(arrow) => {
            body.header[arrow + 1..].iter().take_while(|it| it.text != "where").copied().collect()
        }
        None => {
            let before_name = body.header.iter().take_while(|token| token.text != body.name());
            before_name.filter(|token| !is_specifier(token)).copied().collect()
        }
    };
    !is_in_lambda && is_plain_type(site, &words)
}

fn is_plain_local(site: &Site, binding: BindingId, is_plainly_declared: PlainlyDeclared) -> bool {
    let (body, local) = (site.body, &site.body.bindings[binding]);
    let is_parameter = local.name.start < body.function.body.start;
    let all = if is_parameter { &body.header[..] } else { &body.tokens[..] };
    let Some(index) = all.iter().position(|token| *token == local.name) else { return false };
    let is_start =
        |word: &str| matches!(word, ";" | "{" | "}" | "(") || (is_parameter && word == ",");
    let start = (0..index).rfind(|&it| is_start(all.text(it))).map_or(0, |found| found + 1);

    let has_known_value = !local.declared.is_const
        || local.init.iter().flat_map(|init| body.tokens_in(init)).all(|token| {
            !token.is_name()
                || body.binding_at(token.start).is_some()
                || is_plain_word(site, token.text)
        });
    is_plainly_declared(site, binding, &all[start..=index], &all[index + 1..])
        && has_known_value
        && (!is_parameter || body.text.directives_in(&body.header.span()).is_empty())
        && !local.declared.is_shared
        && !body.is_conditional(&all[start..=index].span(), site.candidate.region.start)
        && !site.symbols.is_macro(local.name.text)
        && body.bindings.iter().filter(|other| other.name.text == local.name.text).count() == 1
}

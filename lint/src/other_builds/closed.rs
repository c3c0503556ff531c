//! The one kind of fix that is safe where its function cannot be compiled.

use std::sync::LazyLock;

use regex::bytes::Regex;
use shiftlint_site::Site;
use shiftlint_syntax::{
    BindingId, Brace, NodeKind, PRIMITIVES, TYPE_WORDS, Token, Tokens, Use, is_in_foreign_macro,
    is_standard,
};

/// Whether the site is self-contained, and every name in its loop is a local that is declared once,
/// with a built-in or standard integer type written out.
pub fn is_closed(site: &Site) -> bool {
    let (body, region) = (site.body, &site.candidate.region);
    let is_plain_name = |token: &Token| {
        let is_declared_here = || body.bindings.iter().position(|local| local.name == *token);
        match body.binding_at(token.start).or_else(is_declared_here) {
            Some(binding) => is_plain_local(site, binding),
            None => is_plain_word(site, token.text),
        }
    };
    let tokens = body.tokens_in(region);
    // A result would take the function's return type, which is no part of the loop.
    let leaves_plainly = site.yields.is_none() && (!tokens.has("return") || has_plain_result(site));
    site.is_self_contained
        && site.open.is_empty()
        && leaves_plainly
        && !(if body.is_rust() {
            may_be_rewritten_in_rust(site)
        } else {
            may_be_in_block_of_macros(site)
        })
        && body.brackets_around(body.index_at(region.start)).all(|it| body.tokens.text(it) == "{")
        && site.variables.iter().all(|variable| variable.binding.is_some())
        && tokens.iter().filter(|token| token.is_name()).all(is_plain_name)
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
        && body.tokens.text(body.index_at(region.end)) != ";"
}

/// Whether the first thing that happens to a Rust local after the loop is plainly a read. Any macro
/// may drop its arguments, since a crate can define a `println!` of its own.
fn is_read_next(site: &Site, name: &str) -> bool {
    let (body, tokens) = (site.body, &site.body.tokens[..]);
    let mut later = body.index_at(site.candidate.region.end)..tokens.len();
    let ends_search = |&index: &usize| match tokens.text(index) {
        "break" | "continue" => true,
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

/// One macro may open a block that declares any name again, and another close it.
fn may_be_in_block_of_macros(site: &Site) -> bool {
    let (tokens, region) = (&site.body.tokens, &site.candidate.region);
    // A name alone does nothing, and a call ends with a `;`.
    let is_no_statement = |index: usize| {
        let end = if tokens.text(index + 1) == "(" { tokens.closing(index + 1) } else { index };
        let next = tokens.get(end + 1);
        !site.environment.is_built_in(tokens.text(index))
            && !["switch", "goto", "try", "throw"].contains(&tokens.text(index))
            && next.is_some_and(|it| match it.text {
                ";" => end == index,
                word => {
                    word == "}"
                        || ["while", "for", "do", "if", "return"].contains(&word)
                        || (end > index && it.is_name())
                }
            })
    };
    let is_macro_statement = |&index: &usize| {
        tokens[index].is_name()
            && (!tokens.text(index).contains(char::is_lowercase) || is_no_statement(index))
            && matches!(tokens.before(index), ";" | "{" | "}")
    };
    let mut starts = (0..tokens.len()).filter(is_macro_statement).map(|index| tokens[index].start);
    starts.next().is_some_and(|first| first < region.start)
        && starts.any(|start| start >= region.end)
}

/// Any other type's name is a keyword.
fn names_type(word: &str) -> bool {
    is_standard(word) || PRIMITIVES.contains(&word)
}

/// A keyword or a standard name that nothing at hand redefines.
fn is_plain_word(site: &Site, word: &str) -> bool {
    let offset = site.candidate.region.start;
    let is_redefined =
        site.symbols.is_macro(word) || (names_type(word) && site.symbols.defines(word, offset));
    let is_computed = matches!(word, "auto" | "decltype" | "__typeof__" | "likely" | "unlikely")
        || word.starts_with("size_of");
    (site.environment.is_built_in(word) || word == "std") && !is_computed && !is_redefined
}

fn is_plain_type(site: &Site, tokens: &[Token]) -> bool {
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

fn is_plain_local(site: &Site, binding: BindingId) -> bool {
    let (body, local) = (site.body, &site.body.bindings[binding]);
    let is_parameter = local.name.start < body.function.body.start;
    let all = if is_parameter { &body.header[..] } else { &body.tokens[..] };
    let Some(index) = all.iter().position(|token| *token == local.name) else { return false };
    let is_start =
        |word: &str| matches!(word, ";" | "{" | "}" | "(") || (is_parameter && word == ",");
    let start = (0..index).rfind(|&it| is_start(all.text(it))).map_or(0, |found| found + 1);
    let is_written_out = match body.is_rust() {
        true => has_rust_type(site, &all[start..index], &all[index + 1..]),
        false => has_c_type(site, &all[start..=index], all.text(index + 1)),
    };
    let has_known_value = !local.declared.is_const
        || local.init.iter().flat_map(|init| body.tokens_in(init)).all(|token| {
            !token.is_name()
                || body.binding_at(token.start).is_some()
                || is_plain_word(site, token.text)
        });
    is_written_out
        && has_known_value
        && (!is_parameter || body.text.directives_in(&body.header.span()).is_empty())
        && !local.declared.is_shared
        && !body.is_conditional(&all[start..=index].span(), site.candidate.region.start)
        && !site.symbols.is_macro(local.name.text)
        && body.bindings.iter().filter(|other| other.name.text == local.name.text).count() == 1
        && !may_be_declared_again(site, binding, &|_| true)
}

/// `declaration` ends with the name.
fn has_c_type(site: &Site, declaration: &[Token], next: &str) -> bool {
    // In `int a = 0, n = 0;` the type ends before the first name.
    let is_name = |token: &Token| site.body.bindings.iter().any(|other| other.name == *token);
    let written = declaration.split(is_name).next().unwrap_or_default();
    is_plain_type(site, written)
        && (declaration.before(declaration.len() - 1) == ","
            || written.len() + 1 == declaration.len())
        && matches!(next, "=" | "," | ";" | ")" | "{" | "(")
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

/// Whether something between a local and the loop may declare its name in an inner scope, where our
/// reading would not see it. Only the places that `is_unsure` accepts count.
pub(super) fn may_be_declared_again(
    site: &Site,
    binding: BindingId,
    is_unsure: &dyn Fn(usize) -> bool,
) -> bool {
    let (body, start) = (site.body, site.candidate.region.start);
    let (tokens, name) = (&body.tokens[..], body.bindings[binding].name);
    if body.is_rust() {
        // Hygiene lets a macro declare only the names that it is given.
        let is_macro = |open: usize| tokens.before(open) == "!" && body.ends_operand(open - 1);
        let mut between = body.index_at(name.span().end)..body.index_at(start);
        return between
            .any(|it| tokens.text(it) == name.text && body.brackets_around(it).any(is_macro));
    }
    let home = name.start.max(body.function.body.start + 1);
    let inner_blocks = body.text.braces_around(start).take_while(|it| it.span.start >= home);
    let outermost = inner_blocks.last().map_or(start, |brace| brace.span.start);
    // In the local's own block a second declaration would not compile.
    let first = body.text.lead_up_to(outermost).start.max(name.span().end);
    let may_declare = |index: usize| {
        let (token, before) = (tokens[index], tokens.before(index));
        if token.text != name.text {
            let is_known =
                body.binding_at(token.start).is_some() || site.environment.is_built_in(token.text);
            // A statement that starts with an unknown name may be a macro that declares anything.
            if token.is_name() && !is_known && matches!(before, ";" | "{" | "}") {
                return true;
            }
            let behind = || site.symbols.names_behind_macros([token.text.to_owned()].into_iter());
            return token.is_name()
                && site.symbols.is_macro(token.text)
                && behind().contains(name.text);
        }
        let is_call = |open: usize| {
            tokens.text(open) == "("
                && body.ends_operand(open)
                && !matches!(tokens.before(open), "for" | "switch" | "sizeof")
        };
        body.brackets_around(index).any(is_call)
            || (index > 0 && tokens[index - 1].is_name() && body.ends_operand(index))
            || matches!(before, "*" | "&" | "&&" | "," | "[" | "::")
            || (before == ">" && matches!(tokens.text(index + 1), "=" | ";" | "{" | "(" | ":"))
    };
    let mut between = body.index_at(first)..body.index_at(start);
    between.any(|index| may_declare(index) && is_unsure(tokens[index].start))
}

//! What keeps a loop from being rewritten, whatever it computes.

use itertools::Itertools;
use shiftlint_syntax::{Body, Language, NodeId, NodeKind, Tokens, find_word};

use crate::site::{Site, Variable};

/// Whether a statement comes straight after something that is none, such as `FOR_EACH(x)`.
pub(crate) fn follows_macro(body: &Body, id: NodeId) -> bool {
    let before = body.tokens.before(body.index_at(body.nodes[id].span.start));
    !body.is_rust() && body.is_in_block(id) && !matches!(before, "" | ";" | "{" | "}" | ":")
}

pub(crate) fn find(site: &Site) -> Option<String> {
    let (body, region, first) = (site.body, &site.candidate.region, site.candidate.first);
    let (tokens, index) = (body.tokens_in(region), body.index_at(region.start));
    let previous_end =
        index.checked_sub(1).map_or(region.start, |previous| body.tokens[previous].span().end);
    let has_pragma = body
        .text
        .directives_in(&(previous_end..region.start))
        .iter()
        .any(|directive| directive.name() == "pragma");
    let mut brackets = body.brackets_around(index);
    let is_macro_argument = brackets.any(|open| {
        body.tokens.text(open) == "("
            && !body.is_rust()
            && site.symbols.is_macro(body.tokens.before(open))
    });
    let next_macros = site.symbols.macro_texts(body.tokens.text(body.index_at(region.end)));
    let is_before_hidden_else =
        next_macros.iter().any(|text| find_word(text.as_bytes(), "else").next().is_some());
    let has_typed_rungs = body.nodes_in(region).any(|node| node.kind == NodeKind::Ternary)
        && site.yields.is_some()
        && (0..tokens.len())
            .any(|index| tokens.before(index) == "?" && tokens.text(index).parse::<i16>().is_err());
    let reason = match () {
        () if body.function.is_macro
            || tokens.iter().any(|token| token.text.starts_with('$'))
            || site.variables.iter().any(|variable| variable.ty.in_source.starts_with('$')) =>
        {
            "it is in a macro, whose arguments may be any expression or type"
        }
        () if is_before_hidden_else => "a macro after it holds an `else`",
        () if is_macro_argument => "it is an argument of a macro",
        () if !body.text.directives_in(region).is_empty() => {
            "a preprocessor directive stands inside it"
        }
        () if has_pragma => "a pragma applies to it",
        () if body.is_rust() && (tokens.has("#") || body.tokens.before(index) == "]") => {
            "an attribute stands on it or inside it"
        }
        () if follows_macro(body, first)
            || body.nodes[first]
                .parent
                .is_some_and(|parent| body.nodes[parent].kind == NodeKind::Attribute) =>
        {
            "a macro or an attribute stands just before it"
        }
        () if body.nodes_in(region).any(|node| node.kind == NodeKind::Label) => {
            "a jump can land inside it"
        }
        () if has_typed_rungs => "its rungs have a type of their own",
        () => return aliasing(site).or_else(|| foreign_macro(site)),
    };
    Some(reason.to_owned())
}

/// A Rust function inside the arguments of a macro may be read as anything.
fn foreign_macro(site: &Site) -> Option<String> {
    let text = site.body.text;
    let headers =
        text.braces_around(site.body.function.body.start).map(|brace| text.header_of(brace));
    headers.filter(|_| text.language == Language::Rust).find_map(|header| {
        let name = header.before(header.len().checked_sub(1)?);
        (header.before(header.len()) == "!" && name.starts_with("quote"))
            .then(|| format!("it is an argument of `{name}!`"))
    })
}

fn aliasing(site: &Site) -> Option<String> {
    let body = site.body;
    let is_reference = |variable: &Variable| {
        variable.binding.is_some_and(|id| body.bindings[id].declared.is_shared)
    };
    let is_indirect = |variable: &Variable| variable.binding.is_none() || is_reference(variable);
    // `a.x` and `a.y` are apart, and so are two plain names of members or globals.
    let object = |variable: &Variable| {
        let tokens = body.tokens_in(&variable.span);
        let is_field = !variable.is_in_union
            && !is_reference(variable)
            && tokens.text(0) != "*"
            && tokens[tokens.len() - 1].is_name();
        is_field.then(|| tokens[..tokens.len() - 1].joined().replace("this->", ""))
    };
    let may_overlap = |left: &Variable, right: &Variable| match (
        body.is_rust(),
        is_indirect(left),
        is_indirect(right),
    ) {
        (true, ..) => {
            left.text.contains('[') && left.text.split('[').next() == right.text.split('[').next()
        }
        (_, true, true) => object(left).is_none() || object(left) != object(right),
        (_, true, false) | (_, false, true) => left.escapes && right.escapes,
        _ => false,
    };
    let (left, right) =
        site.variables.iter().tuple_combinations().find(|(left, right)| {
            (left.is_written || right.is_written) && may_overlap(left, right)
        })?;
    Some(format!("`{}` and `{}` may be the same object", left.text, right.text))
}

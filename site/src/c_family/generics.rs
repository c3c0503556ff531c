//! C++ template parameters, and what confines them to built-in integers.

use shiftlint_syntax::{Body, NodeId, NodeKind, TYPE_WORDS, Token, Tokens, find_word};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TemplateParameter {
    /// A type, with the signs that are left to it if it must be a built-in integer.
    Type(Option<Signs>),
    Value {
        is_int: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Signs {
    Unsigned,
    Signed,
    Both,
}

fn signs_of(word: &str) -> Option<Signs> {
    match word.trim_end_matches("_v") {
        "unsigned_integral" | "is_unsigned" => Some(Signs::Unsigned),
        "signed_integral" => Some(Signs::Signed),
        "integral" | "is_integral" => Some(Signs::Both),
        _ => None,
    }
}

/// What a concept written before a parameter or before `auto` allows.
pub fn concept_signs(tokens: &[Token]) -> Option<Signs> {
    let concept = tokens.iter().position(|token| signs_of(token.text).is_some())?;
    signs_of(tokens.text(concept))
        // A project's own trait of that name may let a class through.
        .filter(|_| tokens.before(concept) == "::" && tokens.before(concept - 1) == "std")
}

/// What a condition that holds says of the type `name`.
fn confinement(condition: &[Token], name: &str) -> Vec<Signs> {
    let weakens = |token: &Token| {
        matches!(token.text, "||" | "|" | "^" | "+" | "or" | "!" | "not" | "?" | "==" | "!=")
            || ["conditional", "disjunction", "negation"]
                .iter()
                .any(|word| token.text.starts_with(word))
    };
    if condition.iter().any(weakens) {
        return Vec::new();
    }
    let is_about_it = |&index: &usize| {
        condition.text(index + 1) == "<"
            && condition.text(index + 2) == name
            && condition.text(index + 3).starts_with('>')
    };
    // As an argument of another template, a test may count for anything.
    let is_required = |&index: &usize| {
        let start = index.saturating_sub(2);
        match condition.before(start) {
            "<" => ["enable_if", "conjunction", "template"]
                .iter()
                .any(|it| condition.before(start - 1).contains(it)),
            "," => condition.iter().any(|token| token.text.starts_with("conjunction")),
            _ => true,
        }
    };
    let tests = (0..condition.len()).filter(is_about_it).filter(is_required);
    tests.filter_map(|index| concept_signs(&condition[index.saturating_sub(2)..=index])).collect()
}

/// The template parameter `name`, as it stands at the node `at`.
pub fn template_parameter(
    body: &Body,
    at: NodeId,
    name: &str,
    is_type: impl Fn(&str) -> bool,
) -> Option<TemplateParameter> {
    let text = body.text;
    let lambdas =
        body.ancestors(at).map(|id| &body.nodes[id]).filter(|node| node.kind == NodeKind::Lambda);
    let lambdas = lambdas.filter_map(|node| {
        Some(body.tokens_in(&(node.span.start..body.nodes[node.then?].span.start)).to_vec())
    });
    let mut headers = lambdas
        .chain(text.braces_around(body.function.body.start + 1).map(|brace| text.header_of(brace)));
    let (header, declaration) =
        headers.find_map(|header| declaration_of(&header, name).map(|found| (header, found)))?;
    let first = declaration
        .iter()
        .find(|token| !matches!(token.text, "std" | "::" | "const"))
        .map_or("", |token| token.text);
    // Any other word is a concept, unless it is known to name a type.
    if TYPE_WORDS.contains(&first)
        || first.ends_with("_t")
        || first == "auto"
        || is_type(declaration.before(declaration.len()))
    {
        return Some(TemplateParameter::Value { is_int: declaration.joined() == "int" });
    }
    let mut limits: Vec<Signs> = concept_signs(&declaration).into_iter().collect();
    for header in [&header, &body.header] {
        let constrains = header.iter().any(|token| {
            token.text == "requires" || token.text.to_lowercase().contains("enable_if")
        });
        limits.extend(confinement(header, name).into_iter().filter(|_| constrains));
    }
    for (child, parent) in body.steps_up(at) {
        let outer = &body.nodes[parent];
        if let Some(condition) = outer
            .condition
            .as_ref()
            .filter(|_| outer.kind == NodeKind::If && outer.then == Some(child))
            && body.tokens_in(&outer.span).text(1) == "constexpr"
        {
            limits.extend(confinement(body.tokens_in(condition), name));
        }
        let statements = outer
            .children
            .iter()
            .take(64)
            .map(|&id| &body.nodes[id].span)
            .filter(|_| outer.kind == NodeKind::Block);
        for span in statements.filter(|span| {
            body.code(span).starts_with("static_assert")
                && !body.is_conditional(span, body.nodes[at].span.start)
        }) {
            limits.extend(confinement(body.tokens_in(span), name));
        }
    }
    for class in text.braces_around(body.function.body.start) {
        let assertions = find_word(text.code[class.span.clone()].as_bytes(), "static_assert")
            .map(|start| class.span.start + start);
        let is_own = |&start: &usize| {
            text.braces_around(start).next().is_some_and(|brace| brace.span == class.span)
                && text.branches_around(start).all(|branch| branch.span.contains(&class.span.start))
        };
        for start in assertions.take(32).filter(is_own) {
            let end = text.code[start..].find(';').map_or(start, |length| start + length);
            limits.extend(
                confinement(&text.tokens(&(start..end)), name)
                    .into_iter()
                    .filter(|_| declaration_of(&body.header, name).is_none()),
            );
        }
    }
    let strictest = [Signs::Unsigned, Signs::Signed, Signs::Both]
        .into_iter()
        .find(|signs| limits.contains(signs));
    Some(TemplateParameter::Type(strictest))
}

/// What stands before `name` in a `template <...>` or `[]<...>` of the header.
fn declaration_of<'a>(header: &[Token<'a>], name: &str) -> Option<Vec<Token<'a>>> {
    let mut lists = (0..header.len()).filter(|&index| {
        header.text(index) == "<" && matches!(header.before(index), "template" | "]")
    });
    lists.find_map(|open| {
        header[open + 1..header.closing_angle(open).max(open + 1)].split_types().find_map(|entry| {
            let (last, before) = entry.split_at_each("=")[0].split_last()?;
            (last.text == name && !before.is_empty()).then(|| before.to_vec())
        })
    })
}

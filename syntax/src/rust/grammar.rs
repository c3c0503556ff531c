//! The functions, statements, expressions and patterns of Rust.

use super::macros::is_standard_macro;
use super::uses::use_in_rust;
use crate::body::{Body, Grammar, is_in_path};
use crate::concrete::Concrete;
use crate::declaration::Declared;
use crate::edit::Span;
use crate::scope::rust_owners;
use crate::text::{Brace, Text};
use crate::tokens::{Token, Tokens};
use crate::tree::{Binding, ExprId, ExprKind, Node, NodeId, NodeKind, Use};

pub struct Rust;

/// Each variable of a pattern. Only one that is the whole pattern has the type that is written.
fn pattern_bindings<'a>(
    pattern: &[Token<'a>],
    annotation: &[Token],
    scope: Span,
) -> Vec<Binding<'a>> {
    let is_variable = |&index: &usize| {
        let name = pattern[index];
        name.is_name()
            && !name.text.starts_with(char::is_uppercase)
            && !matches!(name.text, "mut" | "ref" | "_")
            && !matches!(pattern.text(index + 1), "(" | "{" | "::" | ":" | "!")
            && pattern.before(index) != "::"
    };
    let is_referent =
        |token: &Token| !matches!(token.text, "&" | "mut") && !token.text.starts_with('\'');
    let referent = annotation.iter().position(is_referent).filter(|_| is_lone_name(pattern));
    let binding = |index: usize| {
        let mutability = (pattern.before(index) == "mut" && pattern.before(index - 1) != "ref")
            .then(|| pattern[index - 1].start..pattern[index].start);
        let declared = Declared {
            type_name: referent.map(|start| annotation[start..].joined()).unwrap_or_default(),
            is_const: mutability.is_none(),
            indirections: usize::from(referent > Some(0)),
            ..Declared::default()
        };
        Binding { mutability, ..Binding::new(pattern[index], scope.clone(), declared) }
    };
    (0..pattern.len()).filter(is_variable).map(binding).collect()
}

fn is_lone_name(pattern: &[Token]) -> bool {
    pattern.len() == 1 + usize::from(pattern.text(0) == "mut")
}

impl Grammar for Rust {
    fn function_braces<'t>(&self, text: &'t Text, offset: usize) -> Option<&'t Brace> {
        let is_function = |brace: &&Brace| {
            let header = text.header_of(brace);
            header.outermost().any(|it| header.text(it) == "fn" && header.text(it + 1) != "(")
        };
        let is_code = |brace: &&Brace| {
            !["mod", "macro_rules"].iter().any(|word| text.header_of(brace).has(word))
        };
        // Else it is the initialiser of a constant, or the body of a macro.
        text.braces_around(offset)
            .find(is_function)
            .or_else(|| text.braces_around(offset).take_while(is_code).last())
    }

    fn parameter_list(&self, header: &[Token]) -> Option<usize> {
        let next = header.iter().position(|token| token.text == "fn")? + 2;
        let open = if header.text(next) == "<" { header.closing_angle(next) + 1 } else { next };
        (header.text(open) == "(").then_some(open)
    }

    fn name<'a>(&self, body: &Body<'a>) -> &'a str {
        body.header
            .iter()
            .position(|it| it.text == "fn")
            .map_or("", |keyword| body.header.text(keyword + 1))
    }

    fn own_classes(&self, body: &Body) -> Vec<String> {
        let outer = body.text.braces_around(body.function.body.start).take(1);
        outer.flat_map(|brace| rust_owners(&body.text.header_of(brace))).collect()
    }

    fn parser_input(&self, body: &Body) -> (tree_sitter::Language, String, usize) {
        const OPENING: &str = "fn f(){";
        let span = &body.function.body;
        let mut code = body.code(span).replace('$', "_");
        // The parser leaves a macro's arguments unread, but reads those of `println & (...)`.
        // Those of `matches!` hold a pattern, which is no expression.
        for call in body.tokens.windows(2).filter(|it| {
            it[1].text == "!" && it[0].text != "matches" && is_standard_macro(it[0].text)
        }) {
            code.replace_range(call[1].start - span.start..=call[1].start - span.start, "&");
        }
        (tree_sitter_rust::LANGUAGE.into(), format!("{OPENING}{code}}}"), OPENING.len())
    }

    fn readable<'t>(&self, _: &Body, syntax: Concrete<'t>) -> Option<Concrete<'t>> {
        match syntax.kind() {
            "label" | "token_tree" | "function_item" => None,
            // The grammar wraps `if`, `loop` and their like in a statement.
            "expression_statement" => {
                let inner = syntax.children().into_iter().next();
                Some(inner.filter(|inner| statement_kind(inner.kind()).is_some()).unwrap_or(syntax))
            }
            _ => Some(syntax),
        }
    }

    fn statement(&self, body: &Body, syntax: Concrete, is_statement: bool) -> Option<NodeKind> {
        let tokens = body.tokens_in(&syntax.span());
        match (statement_kind(syntax.kind()), tokens.text(0), tokens.text(1)) {
            (_, "panic" | "unreachable", "!") if is_statement => Some(NodeKind::Jump),
            // A `break` can leave a block that has a label.
            (Some(NodeKind::Block), _, ":") => Some(NodeKind::Other),
            (kind, ..) => kind,
        }
    }

    fn expression<'a>(&self, body: &Body<'a>, syntax: Concrete) -> Option<ExprKind<'a>> {
        let code = |field: &str| syntax.field_span(field).map_or("", |span| body.code(&span));
        let tokens = || body.tokens_in(&syntax.span());
        Some(match syntax.kind() {
            "identifier" | "scoped_identifier" | "self" | "boolean_literal" => ExprKind::Name,
            "integer_literal" | "float_literal" => ExprKind::Number,
            "string_literal" | "char_literal" => ExprKind::Text,
            "parenthesized_expression" => ExprKind::Parenthesized,
            "unary_expression" if tokens().text(0) == "*" => ExprKind::Dereference,
            "unary_expression" => ExprKind::Unary,
            "reference_expression" => {
                ExprKind::Borrow { is_mutable: matches!(tokens().text(1), "mut" | "raw") }
            }
            "binary_expression" => ExprKind::Binary(code("operator")),
            "assignment_expression" => ExprKind::Assign("="),
            "compound_assignment_expr" => ExprKind::Assign(code("operator")),
            "type_cast_expression" => ExprKind::Cast(syntax.field_span("type")?),
            "call_expression" => ExprKind::Call,
            "field_expression" => ExprKind::Member(code("field")),
            "index_expression" => ExprKind::Index,
            "tuple_expression" | "array_expression" | "struct_expression" | "range_expression"
            | "unit_expression" => ExprKind::List,
            kind if statement_kind(kind).is_some() => return None,
            kind if kind.ends_with("_expression") || kind == "macro_invocation" => {
                ExprKind::Unknown
            }
            _ => return None,
        })
    }

    fn parameters<'a>(&self, list: &[Token<'a>], scope: Span) -> Vec<Binding<'a>> {
        let bind = |parameter: &[Token<'a>]| {
            let pattern = parameter.split_at_each(":")[0];
            pattern_bindings(
                pattern,
                parameter.get(pattern.len() + 1..).unwrap_or_default(),
                scope.clone(),
            )
        };
        list.split_types().flat_map(bind).collect()
    }

    fn bindings<'a>(&self, body: &Body<'a>, syntax: Concrete, id: NodeId) -> Vec<Binding<'a>> {
        let Node { kind, span, condition, then, .. } = &body.nodes[id];
        let tokens_of =
            |field: &str| syntax.field_span(field).map_or(&[][..], |it| body.tokens_in(&it));
        match (kind, syntax.field_span("pattern")) {
            (NodeKind::Declaration, Some(pattern)) => {
                let pattern = body.tokens_in(&(span.start + "let".len()..pattern.end));
                let mut found =
                    pattern_bindings(pattern, tokens_of("type"), span.end..body.scope_end(id));
                for local in &mut found {
                    // Without a value, it is assigned later.
                    local.declared.is_const &= syntax.field("value").is_some();
                    if is_lone_name(pattern) {
                        (local.init, local.sole_statement) = (syntax.field_span("value"), Some(id));
                    }
                }
                found
            }
            (NodeKind::Arm | NodeKind::Loop, Some(_)) => {
                let pattern = tokens_of("pattern").split_at_each("if")[0];
                let start = syntax.field_span("body").map_or(pattern.span().end, |body| body.start);
                pattern_bindings(pattern, &[], start..span.end)
            }
            (NodeKind::Lambda, _) => match tokens_of("parameters") {
                [_, list @ .., last] => self.parameters(list, last.span().end..span.end),
                _ => Vec::new(),
            },
            (NodeKind::If | NodeKind::Loop, None) => {
                let Some((condition, then)) = condition.as_ref().zip(*then) else {
                    return Vec::new();
                };
                let tests = body.tokens_in(condition).split_at_each("&&").into_iter();
                let bind = |test: &[Token<'a>]| {
                    pattern_bindings(
                        test[1..].split_at_each("=")[0],
                        &[],
                        test.span().end..body.nodes[then].span.end,
                    )
                };
                tests.filter(|test| test.text(0) == "let").flat_map(bind).collect()
            }
            _ => Vec::new(),
        }
    }

    fn is_member(&self, tokens: &[Token], index: usize) -> bool {
        let is_field = tokens.text(index + 1) == ":" && matches!(tokens.before(index), "{" | ",");
        is_field || is_in_path(tokens, index)
    }

    fn is_conditional(&self, body: &Body, span: &Span, user: usize) -> bool {
        let index = body.index_at(span.start);
        let is_cfg =
            |open: usize| body.tokens.before(open) == "#" && body.tokens.text(open + 1) == "cfg";
        body.tokens.before(index) == "]"
            && body.brackets_around(index - 1).next().is_some_and(is_cfg)
            && !span.contains(&user)
    }

    fn may_hide_a_jump(&self, body: &Body, span: &Span) -> bool {
        let mut pairs = body.tokens_in(span).windows(2);
        pairs.any(|it| it[0].is_name() && it[1].text == "!" && !is_standard_macro(it[0].text))
    }

    fn use_of(&self, body: &Body, id: ExprId) -> Use {
        use_in_rust(body, id)
    }

    fn is_named_in_text(&self, text: &[u8], name: &str) -> bool {
        // `{name}`, `{name:x}` and `{:name$}` in a format string.
        memchr::memmem::find_iter(text, name).any(|start| {
            let next = text.get(start + name.len());
            next == Some(&b'$')
                || (text[..start].ends_with(b"{") && matches!(next, Some(b'}' | b':')))
        })
    }

    fn has_block_values(&self) -> bool {
        true
    }

    fn checks_borrows(&self) -> bool {
        true
    }
}

fn statement_kind(kind: &str) -> Option<NodeKind> {
    Some(match kind {
        "block" => NodeKind::Block,
        "let_declaration" => NodeKind::Declaration,
        "expression_statement" => NodeKind::Simple,
        "if_expression" => NodeKind::If,
        "while_expression" | "loop_expression" | "for_expression" => NodeKind::Loop,
        "match_expression" => NodeKind::Match,
        "match_arm" => NodeKind::Arm,
        "closure_expression" | "async_block" => NodeKind::Lambda,
        "return_expression" => NodeKind::Return,
        "break_expression" | "continue_expression" => NodeKind::Jump,
        "attribute_item" => NodeKind::Attribute,
        "ERROR" => NodeKind::Unknown,
        kind if kind.ends_with("_statement") || kind.ends_with("_item") => NodeKind::Other,
        _ => return None,
    })
}

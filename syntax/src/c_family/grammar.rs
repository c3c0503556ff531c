//! The functions, statements, expressions and declarations of C and C++.

use super::uses::{use_in_c, use_in_cpp};
use crate::body::{Body, Grammar};
use crate::concrete::Concrete;
use crate::declaration::{Declarator, Declared, declarators, parameters};
use crate::edit::Span;
use crate::scope::{Scope, scope_of, without_templates};
use crate::text::{Brace, Text};
use crate::tokens::{Token, Tokens};
use crate::tree::{Binding, ExprId, ExprKind, Node, NodeId, NodeKind, Use};

pub struct CFamily {
    pub is_cpp: bool,
}

fn is_static_cast(body: &Body, callee: Concrete) -> bool {
    callee.kind() == "template_function" && body.tokens_in(&callee.span()).text(0) == "static_cast"
}

fn binding<'a>(found: Declarator<'_, 'a>, scope: Span) -> Binding<'a> {
    let Declarator { name, mut declared, init, .. } = found;
    if declared.type_name == "auto" && init.is_some() {
        declared.type_name.clear();
    }
    let init = init.map(|init| if init.is_empty() { name.start..name.start } else { init.span() });
    Binding { init, ..Binding::new(name, scope, declared) }
}

impl Grammar for CFamily {
    fn function_braces<'t>(&self, text: &'t Text, offset: usize) -> Option<&'t Brace> {
        text.braces_around(offset).take_while(|brace| scope_of(text, brace) == Scope::Code).last()
    }

    fn parameter_list(&self, header: &[Token]) -> Option<usize> {
        const NO_FUNCTIONS: &str =
            "__attribute__ __declspec noexcept throw decltype alignas requires sizeof";
        let skipped = header.len() - without_templates(header).len();
        let is_list = |&open: &usize| {
            let before = header.before(open);
            open >= skipped
                && header.text(open) == "("
                && !NO_FUNCTIONS.split(' ').any(|word| word == before)
                && !(before == "operator" && header.text(open + 2) == "(")
        };
        let mut lists: Vec<usize> = header.outermost().filter(is_list).collect();
        let initializers = lists
            .iter()
            .position(|&open| matches!(header.text(header.closing(open) + 1), ":" | "->"));
        lists.truncate(initializers.map_or(usize::MAX, |last| last + 1));
        // Macros before and after the name are in capitals.
        let is_named = |&&open: &&usize| header.before(open).contains(char::is_lowercase);
        lists.iter().rfind(is_named).or(lists.last()).copied()
    }

    fn name<'a>(&self, body: &Body<'a>) -> &'a str {
        match body.function.is_macro {
            true => body.header.text(1),
            false => body.parameter_list().map_or("", |open| body.header.before(open)),
        }
    }

    fn own_classes(&self, body: &Body) -> Vec<String> {
        let before_name = &body.header[..body.parameter_list().unwrap_or(0)];
        let colons = before_name.len().saturating_sub(2);
        let qualifier = match (before_name.text(colons), before_name.before(colons)) {
            ("::", ">") => before_name
                .iter()
                .rposition(|it| it.text == "<")
                .map(|open| before_name.before(open)),
            ("::", name) => Some(name),
            _ => None,
        };
        let outer = body.text.braces_around(body.function.body.start);
        let classes = outer.flat_map(|brace| scope_of(body.text, brace).names().to_vec());
        classes.chain(qualifier.map(String::from)).collect()
    }

    fn parser_input(&self, body: &Body) -> (tree_sitter::Language, String, usize) {
        // A plain signature keeps the real one's macros from the parser. A macro's body lacks its `;`.
        const OPENING: &str = "void f(){";
        let grammar = if self.is_cpp { tree_sitter_cpp::LANGUAGE } else { tree_sitter_c::LANGUAGE };
        (grammar.into(), format!("{OPENING}{};}}", body.code(&body.function.body)), OPENING.len())
    }

    fn readable<'t>(&self, body: &Body, syntax: Concrete<'t>) -> Option<Concrete<'t>> {
        // The callee of a `static_cast` is no operand.
        (!is_static_cast(body, syntax)).then_some(syntax)
    }

    fn statement(&self, _: &Body, syntax: Concrete, _: bool) -> Option<NodeKind> {
        Some(match syntax.kind() {
            "compound_statement" => NodeKind::Block,
            "declaration" => NodeKind::Declaration,
            "expression_statement" => NodeKind::Simple,
            "if_statement" => NodeKind::If,
            "conditional_expression" => NodeKind::Ternary,
            "while_statement" | "do_statement" | "for_statement" | "for_range_loop" => {
                NodeKind::Loop
            }
            "lambda_expression" => NodeKind::Lambda,
            "case_statement" | "labeled_statement" => NodeKind::Label,
            "return_statement" => NodeKind::Return,
            "break_statement" | "continue_statement" | "goto_statement" | "throw_statement" => {
                NodeKind::Jump
            }
            "attributed_statement" => NodeKind::Attribute,
            // A macro that opens a block, such as `for_each(x) {`, reads as a function.
            "ERROR" | "function_definition" => NodeKind::Unknown,
            kind if kind.ends_with("_statement") || kind == "catch_clause" => NodeKind::Other,
            _ => return None,
        })
    }

    fn expression<'a>(&self, body: &Body<'a>, syntax: Concrete) -> Option<ExprKind<'a>> {
        let code = |field: &str| syntax.field_span(field).map_or("", |span| body.code(&span));
        Some(match syntax.kind() {
            "identifier"
            | "qualified_identifier"
            | "template_function"
            | "this"
            | "true"
            | "false" => ExprKind::Name,
            "number_literal" => ExprKind::Number,
            "string_literal" | "char_literal" | "concatenated_string" => ExprKind::Text,
            "parenthesized_expression" => ExprKind::Parenthesized,
            "unary_expression" | "sizeof_expression" => ExprKind::Unary,
            "pointer_expression" if code("operator") == "*" => ExprKind::Dereference,
            "pointer_expression" => ExprKind::Borrow { is_mutable: true },
            "update_expression" => ExprKind::Increment,
            "binary_expression" => ExprKind::Binary(code("operator")),
            "comma_expression" => ExprKind::Binary(","),
            "assignment_expression" => ExprKind::Assign(code("operator")),
            "conditional_expression" => ExprKind::Choice,
            "cast_expression" => ExprKind::Cast(syntax.field_span("type")?),
            "call_expression" if is_static_cast(body, syntax.field("function")?) => {
                let angles = syntax.field("function")?.field_span("arguments")?;
                ExprKind::Cast(angles.start + 1..angles.end.max(angles.start + 2) - 1)
            }
            // `int(v)`.
            "call_expression" if syntax.field("function")?.kind() == "primitive_type" => {
                ExprKind::Cast(syntax.field_span("function")?)
            }
            "call_expression" => ExprKind::Call,
            "field_expression" => ExprKind::Member(code("field")),
            "subscript_expression" => ExprKind::Index,
            "initializer_list" | "compound_literal_expression" => ExprKind::List,
            "lambda_expression" => return None,
            kind if kind.ends_with("_expression") || kind.ends_with("_literal") => {
                ExprKind::Unknown
            }
            _ => return None,
        })
    }

    fn parameters<'a>(&self, list: &[Token<'a>], scope: Span) -> Vec<Binding<'a>> {
        parameters(list).into_iter().map(|found| binding(found, scope.clone())).collect()
    }

    fn bindings<'a>(&self, body: &Body<'a>, syntax: Concrete, id: NodeId) -> Vec<Binding<'a>> {
        let Node { kind, span, .. } = &body.nodes[id];
        let header_end = match kind {
            NodeKind::Declaration => {
                let (found, end) = (declarators(body.tokens_in(span)), body.scope_end(id));
                let sole_statement = (found.len() == 1).then_some(id);
                let local = |found: Declarator<'_, 'a>| {
                    let scope = found.end..end;
                    Binding { sole_statement, ..binding(found, scope) }
                };
                return found.into_iter().map(local).collect();
            }
            NodeKind::Lambda | NodeKind::Other => syntax.field_span("body"),
            NodeKind::Loop => syntax.field_span("right"),
            _ => None,
        };
        let header =
            body.tokens_in(&(span.start..header_end.map_or(span.start, |next| next.start)));
        let scope = header.span().end..span.end;
        // A capture with an initialiser is a new variable of a type that is not written.
        let is_capture = |run: &&[Token]| {
            *kind == NodeKind::Lambda
                && matches!(run[0].text, "[" | "," | "&")
                && run[2].text == "="
        };
        let shared = Declared { is_shared: true, ..Declared::default() };
        let captures = header.windows(3).filter(is_capture);
        let captures = captures.map(|run| Binding::new(run[1], scope.clone(), shared.clone()));
        let open =
            header.outermost().find(|&it| header.text(it) == "(" && header.text(0) != "switch");
        let list =
            open.map_or(&[][..], |open| &header[open + 1..header.closing(open).max(open + 1)]);
        captures.chain(self.parameters(list, scope.clone())).collect()
    }

    fn is_conditional(&self, body: &Body, span: &Span, user: usize) -> bool {
        let mut branches = body.text.branches_in(&(body.function.header.start..span.end)).iter();
        !body.text.directives_in(span).is_empty()
            || branches
                .any(|branch| branch.span.contains(&span.start) && !branch.span.contains(&user))
    }

    fn may_hide_a_jump(&self, body: &Body, span: &Span) -> bool {
        let is_macro = |token: &Token| token.is_name() && !token.text.contains(char::is_lowercase);
        body.tokens_in(span).iter().any(is_macro) || (self.is_cpp && body.tokens.has("try"))
    }

    fn use_of(&self, body: &Body, id: ExprId) -> Use {
        if self.is_cpp { use_in_cpp(body, id) } else { use_in_c(body, id) }
    }
}

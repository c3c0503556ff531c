//! Fills a `Body` from tree-sitter's reading of that one function.

use std::cell::RefCell;

use tree_sitter::{Node as Syntax, Parser};

use crate::body::{Binding, Body, Node, NodeId, NodeKind};
use crate::declaration::{Declarator, Declared, declarators, parameters};
use crate::edit::Span;
use crate::function::parameter_list;
use crate::language::Language;
use crate::tokens::{Token, Tokens};

/// Deeper code is left unread, so that the stack holds.
pub const MAX_NESTING: usize = 1000;

thread_local! {
    static PARSER: RefCell<Parser> = RefCell::new(Parser::new());
}

pub(crate) fn fill(body: &mut Body) {
    let grammar = match body.language {
        Language::C => tree_sitter_c::LANGUAGE,
        Language::Cpp => tree_sitter_cpp::LANGUAGE,
        Language::Rust => tree_sitter_rust::LANGUAGE,
    };
    let span = body.function.body.clone();
    // A plain signature keeps the real one's macros from the parser. A macro's body lacks its `;`.
    let (opening, closing) = if body.is_rust() { ("fn f(){", "}") } else { ("void f(){", ";}") };
    let code = format!("{opening}{}{closing}", body.code(&span).replace('$', "_"));
    let tree = PARSER.with_borrow_mut(|parser| {
        parser.set_language(&grammar.into()).expect("the grammars match the library");
        parser.parse(&code, None).expect("parsing is not cancelled")
    });
    let mut reader = Reader { body, span: span.clone(), opening: opening.len() };
    let root = reader.add(NodeKind::Block, span.clone(), None, false);
    let function =
        tree.root_node().child(0).and_then(|function| function.child_by_field_name("body"));
    let whole =
        function.filter(|_| tree.root_node().child_count() == 1).unwrap_or(tree.root_node());
    reader.children(whole, root, true, 0);
    if !reader.body.function.is_macro {
        let header = reader.body.header.clone();
        if let Some(open) = parameter_list(&header, reader.body.language) {
            reader.bind_parameters(&header[open + 1..header.closing(open).max(open + 1)], span);
        }
    }
}

struct Reader<'b, 'a> {
    body: &'b mut Body<'a>,
    span: Span,
    opening: usize,
}

fn kind_of(syntax: Syntax) -> Option<NodeKind> {
    Some(match syntax.kind() {
        "compound_statement" | "block" => NodeKind::Block,
        "declaration" | "let_declaration" => NodeKind::Declaration,
        "if_statement" | "if_expression" => NodeKind::If,
        "conditional_expression" => NodeKind::Ternary,
        "while_statement" | "do_statement" | "for_statement" | "for_range_loop" => NodeKind::Loop,
        "while_expression" | "loop_expression" | "for_expression" => NodeKind::Loop,
        "match_expression" => NodeKind::Match,
        "match_arm" => NodeKind::Arm,
        "lambda_expression" | "closure_expression" | "async_block" => NodeKind::Lambda,
        "case_statement" | "labeled_statement" => NodeKind::Label,
        "return_statement" | "return_expression" => NodeKind::Return,
        "break_statement" | "continue_statement" | "goto_statement" | "throw_statement" => {
            NodeKind::Jump
        }
        "break_expression" | "continue_expression" => NodeKind::Jump,
        "attribute_item" | "attributed_statement" => NodeKind::Attribute,
        "expression_statement" => NodeKind::Simple,
        // A macro that opens a block, such as `for_each(x) {`, reads as a function.
        "ERROR" | "function_definition" => NodeKind::Broken,
        kind if kind.ends_with("_statement")
            || kind.ends_with("_item")
            || kind == "catch_clause" =>
        {
            NodeKind::Other
        }
        _ => return None,
    })
}

impl<'a> Reader<'_, 'a> {
    fn span_of(&self, syntax: Syntax) -> Span {
        let place = |offset: usize| {
            (offset.saturating_sub(self.opening) + self.span.start).min(self.span.end)
        };
        place(syntax.start_byte())..place(syntax.end_byte())
    }

    fn field(&self, syntax: Syntax, name: &str) -> Option<Span> {
        syntax.child_by_field_name(name).map(|field| self.span_of(field))
    }

    fn tokens(&self, span: &Span) -> Vec<Token<'a>> {
        self.body.tokens_in(span).to_vec()
    }

    fn add(
        &mut self,
        kind: NodeKind,
        span: Span,
        parent: Option<NodeId>,
        has_error: bool,
    ) -> NodeId {
        let id = self.body.nodes.len();
        let (children, condition, then, otherwise, init) = Default::default();
        self.body.nodes.push(Node {
            kind,
            span,
            parent,
            children,
            condition,
            then,
            otherwise,
            init,
            has_error,
        });
        if let Some(parent) = parent {
            self.body.nodes[parent].children.push(id);
        }
        id
    }

    fn children(&mut self, syntax: Syntax, parent: NodeId, are_statements: bool, depth: usize) {
        for child in syntax.named_children(&mut syntax.walk()) {
            self.read(child, parent, are_statements, depth + 1);
        }
    }

    fn read(&mut self, mut syntax: Syntax, parent: NodeId, is_statement: bool, depth: usize) {
        let span = self.span_of(syntax);
        if span.is_empty() || matches!(syntax.kind(), "label" | "token_tree" | "function_item") {
            return;
        }
        if depth > MAX_NESTING {
            self.add(NodeKind::Broken, span, Some(parent), true);
            return;
        }
        // Rust wraps `if`, `loop` and their like in a statement.
        if self.body.is_rust() && syntax.kind() == "expression_statement" {
            syntax =
                syntax.named_child(0).filter(|inner| kind_of(*inner).is_some()).unwrap_or(syntax);
        }
        let first = self.body.tokens_in(&span);
        let kind = match kind_of(syntax) {
            _ if first.text(1) == "!"
                && matches!(first.text(0), "panic" | "unreachable")
                && is_statement =>
            {
                NodeKind::Jump
            }
            Some(NodeKind::Block) if first.text(1) == ":" => NodeKind::Other,
            Some(kind) => kind,
            None if is_statement => NodeKind::Simple,
            None => return self.children(syntax, parent, false, depth),
        };
        let id = self.add(kind, span, Some(parent), syntax.has_error());
        self.children(syntax, id, kind == NodeKind::Block, depth);
        self.link(syntax, id);
        if self.body.is_rust() { self.bind_rust(syntax, id) } else { self.bind_c(syntax, id) }
    }

    fn link(&mut self, syntax: Syntax, id: NodeId) {
        let child_in = |span: Span| {
            let children = &self.body.nodes[id].children;
            children.iter().copied().find(|&child| {
                self.body.nodes[child].span.end == span.end
                    && self.body.nodes[child].span.start >= span.start
            })
        };
        let body = if syntax.kind() == "match_arm" { "value" } else { "body" };
        let then = self
            .field(syntax, "consequence")
            .or_else(|| self.field(syntax, body))
            .and_then(child_in);
        let otherwise = self.field(syntax, "alternative").and_then(child_in);
        let condition = self.field(syntax, "condition");
        let init = self
            .field(syntax, "initializer")
            .filter(|_| syntax.kind() == "for_statement")
            .map(|init| {
                let tokens = self.body.tokens_in(&init);
                tokens[..tokens.len() - usize::from(tokens.before(tokens.len()) == ";")].span()
            });
        let node = &mut self.body.nodes[id];
        (node.then, node.otherwise, node.condition, node.init) = (then, otherwise, condition, init);
    }

    /// The end of the scope of what the statement declares.
    fn scope_end(&self, id: NodeId) -> usize {
        let scope = self.body.ancestors(id).find(|&outer| {
            !matches!(self.body.nodes[outer].kind, NodeKind::Label | NodeKind::Attribute)
        });
        scope.map_or(self.span.end, |scope| self.body.nodes[scope].span.end)
    }

    fn bind_declarator(
        &mut self,
        found: Declarator<'_, 'a>,
        scope: Span,
        sole_statement: Option<NodeId>,
    ) {
        let Declarator { name, mut declared, init, .. } = found;
        if declared.type_name == "auto" && init.is_some() {
            declared.type_name.clear();
        }
        let init =
            init.map(|init| if init.is_empty() { name.start..name.start } else { init.span() });
        self.body.bindings.push(Binding {
            name,
            scope,
            declared,
            init,
            sole_statement,
            mutability: None,
            mentions: Vec::new(),
        });
    }

    fn bind_parameters(&mut self, tokens: &[Token<'a>], scope: Span) {
        if !self.body.is_rust() {
            return parameters(tokens)
                .into_iter()
                .for_each(|found| self.bind_declarator(found, scope.clone(), None));
        }
        let mut depth = 0;
        let is_separator = |token: &Token| {
            depth += token.nesting() + token.angles();
            depth == 0 && token.text == ","
        };
        for parameter in tokens.split(is_separator) {
            let colon = parameter.outermost().find(|&index| parameter.text(index) == ":");
            let (pattern, annotation) = colon.map_or((parameter, &[][..]), |colon| {
                (&parameter[..colon], &parameter[colon + 1..])
            });
            self.bind_pattern(pattern, annotation, None, scope.clone(), None);
        }
    }

    fn bind_c(&mut self, syntax: Syntax, id: NodeId) {
        let Node { kind, span, .. } = self.body.nodes[id].clone();
        let tokens = match kind {
            NodeKind::Declaration => self.tokens(&span),
            NodeKind::Lambda | NodeKind::Other => self.tokens(
                &(span.start..self.field(syntax, "body").map_or(span.start, |body| body.start)),
            ),
            NodeKind::Loop if syntax.kind() == "for_range_loop" => self.tokens(
                &(span.start..self.field(syntax, "right").map_or(span.start, |right| right.start)),
            ),
            _ => return,
        };
        if kind == NodeKind::Declaration {
            let (found, end) = (declarators(&tokens), self.scope_end(id));
            let sole = (found.len() == 1).then_some(id);
            return found.into_iter().for_each(|found| self.bind_declarator_to(found, end, sole));
        }
        // A capture with an initialiser is a new variable of a type that is not written.
        for capture in tokens.windows(3).filter(|run| {
            kind == NodeKind::Lambda && matches!(run[0].text, "[" | "," | "&") && run[2].text == "="
        }) {
            let declared = Declared { is_shared: true, ..Declared::default() };
            self.bind_declarator(
                Declarator { name: capture[1], declared, init: None, end: 0 },
                tokens.span().end..span.end,
                None,
            );
        }
        let open = tokens
            .outermost()
            .find(|&index| tokens.text(index) == "(")
            .filter(|_| tokens.text(0) != "switch");
        if let Some(open) = open {
            self.bind_parameters(
                &tokens[open + 1..tokens.closing(open).max(open + 1)],
                tokens.span().end..span.end,
            );
        }
    }

    fn bind_declarator_to(&mut self, found: Declarator<'_, 'a>, end: usize, sole: Option<NodeId>) {
        let scope = found.end..end;
        self.bind_declarator(found, scope, sole);
    }

    fn bind_rust(&mut self, syntax: Syntax, id: NodeId) {
        let Node { kind, span, condition, then, .. } = self.body.nodes[id].clone();
        let pattern = self.field(syntax, "pattern");
        match (kind, pattern) {
            (NodeKind::Declaration, Some(pattern)) => {
                let pattern = self.tokens(&(span.start + "let".len()..pattern.end));
                let annotation =
                    self.field(syntax, "type").map(|span| self.tokens(&span)).unwrap_or_default();
                self.bind_pattern(
                    &pattern,
                    &annotation,
                    self.field(syntax, "value"),
                    span.end..self.scope_end(id),
                    Some(id),
                );
            }
            (NodeKind::Arm | NodeKind::Loop, Some(pattern)) => {
                let tokens = self.tokens(&pattern);
                let pattern = tokens.split_at_each("if")[0];
                let start =
                    self.field(syntax, "body").map_or(pattern.span().end, |body| body.start);
                self.bind_pattern(pattern, &[], None, start..span.end, None);
            }
            (NodeKind::Lambda, _) => {
                let tokens = self
                    .field(syntax, "parameters")
                    .map(|span| self.tokens(&span))
                    .unwrap_or_default();
                self.bind_parameters(
                    tokens.get(1..tokens.len().max(1) - 1).unwrap_or_default(),
                    tokens.span().end..span.end,
                );
            }
            (NodeKind::If | NodeKind::Loop, None) => {
                let (Some(condition), Some(then)) = (condition, then) else { return };
                let tokens = self.tokens(&condition);
                for test in
                    tokens.split_at_each("&&").into_iter().filter(|test| test.text(0) == "let")
                {
                    let scope = test.span().end..self.body.nodes[then].span.end;
                    self.bind_pattern(test[1..].split_at_each("=")[0], &[], None, scope, None);
                }
            }
            _ => {}
        }
    }

    fn bind_pattern(
        &mut self,
        pattern: &[Token<'a>],
        annotation: &[Token<'a>],
        init: Option<Span>,
        scope: Span,
        statement: Option<NodeId>,
    ) {
        let is_whole = pattern.len() == 1 + usize::from(pattern.text(0) == "mut");
        for (index, &name) in pattern.iter().enumerate() {
            let is_variable = name.is_name()
                && !name.text.starts_with(char::is_uppercase)
                && !matches!(name.text, "mut" | "ref" | "_");
            if !is_variable
                || matches!(pattern.text(index + 1), "(" | "{" | "::" | ":" | "!")
                || pattern.before(index) == "::"
            {
                continue;
            }
            let mutability = (pattern.before(index) == "mut" && pattern.before(index - 1) != "ref")
                .then(|| pattern[index - 1].start..name.start);
            let referent = annotation.iter().position(|token| {
                token.text != "&" && token.text != "mut" && !token.text.starts_with('\'')
            });
            let referent = referent.filter(|_| is_whole);
            let declared = Declared {
                type_name: referent.map(|start| annotation[start..].joined()).unwrap_or_default(),
                is_const: mutability.is_none() && (init.is_some() || statement.is_none()),
                indirections: usize::from(referent > Some(0)),
                ..Declared::default()
            };
            let (init, sole_statement) =
                (init.clone().filter(|_| is_whole), statement.filter(|_| is_whole));
            self.body.bindings.push(Binding {
                name,
                scope: scope.clone(),
                declared,
                init,
                sole_statement,
                mutability,
                mentions: Vec::new(),
            });
        }
    }
}

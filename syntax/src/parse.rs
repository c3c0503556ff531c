//! Lowers tree-sitter's reading of one function to a [`Body`].

use std::cell::RefCell;
use std::collections::HashMap;

use tree_sitter::Parser;

use crate::body::{Body, Function, Grammar};
use crate::c_family::CFamily;
use crate::concrete::Concrete;
use crate::edit::Span;
use crate::language::Language;
use crate::rust::Rust;
use crate::text::Text;
use crate::tokens::{Token, Tokens};
use crate::tree::{BindingId, Expr, ExprId, ExprKind, Node, NodeId, NodeKind};

/// Deeper code is left unread, so that the stack holds.
pub const MAX_NESTING: usize = 1000;

thread_local! {
    static PARSER: RefCell<Parser> = RefCell::new(Parser::new());
}

impl Language {
    /// The index of the parenthesis in a function's header that opens the parameters.
    pub fn parameter_list(self, header: &[Token]) -> Option<usize> {
        self.grammar().parameter_list(header)
    }

    fn grammar(self) -> &'static dyn Grammar {
        match self {
            Self::C => &CFamily { is_cpp: false },
            Self::Cpp => &CFamily { is_cpp: true },
            Self::Rust => &Rust,
        }
    }
}

/// It is found from braces alone, because whole files often do not parse.
pub fn function_around(text: &Text, offset: usize) -> Option<Function> {
    if let Some(directive) = text.directive_at(offset) {
        let body = directive.as_macro()?.body.first()?.start..directive.span.end;
        let header = directive.span.start + 1..body.start;
        return body.contains(&offset).then_some(Function { header, body, is_macro: true });
    }
    let body = text.language.grammar().function_braces(text, offset)?.span.clone();
    Some(Function { header: text.lead_up_to(body.start), body, is_macro: false })
}

impl<'a> Body<'a> {
    pub fn new(text: &'a Text, source: &'a [u8], language: Language, function: Function) -> Self {
        let mut body = Self::unparsed(text, source, language, language.grammar(), function);
        body.lower();
        if let Some(open) = body.parameter_list().filter(|_| !body.function.is_macro) {
            let list = &body.header[open + 1..body.header.closing(open).max(open + 1)];
            body.bindings.extend(body.grammar.parameters(list, body.function.body.clone()));
        }
        let labels = body.nodes.iter().filter(|node| node.kind == NodeKind::Label);
        body.labels = labels.map(|node| node.span.start).collect();
        body.resolve_names();
        body
    }

    fn lower(&mut self) {
        let parsed = self.function.body.clone();
        let (grammar, code, padding) = self.grammar.parser_input(self);
        let tree = PARSER.with_borrow_mut(|parser| {
            parser.set_language(&grammar).expect("the grammars match the library");
            parser.parse(&code, None).expect("parsing is not cancelled")
        });
        let file = Concrete { node: tree.root_node(), parsed: &parsed, padding };
        let function = file.children().into_iter().next().filter(|_| file.node.child_count() == 1);
        let root = self.add_node(NodeKind::Block, parsed.clone(), None, false);
        for statement in function.and_then(|it| it.field("body")).unwrap_or(file).children() {
            self.read(statement, Place { node: root, expr: None, is_statement: true, depth: 0 });
        }
    }

    fn add_node(
        &mut self,
        kind: NodeKind,
        span: Span,
        parent: Option<NodeId>,
        has_error: bool,
    ) -> NodeId {
        let (children, condition, then, otherwise, init) = Default::default();
        let id = self.nodes.len();
        self.nodes.push(Node {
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
        parent.into_iter().for_each(|parent| self.nodes[parent].children.push(id));
        id
    }

    fn add_expr(
        &mut self,
        kind: ExprKind<'a>,
        span: Span,
        node: NodeId,
        parent: Option<ExprId>,
    ) -> ExprId {
        let id = self.exprs.len();
        self.exprs.push(Expr { kind, span, parent, operands: Vec::new(), node });
        parent.into_iter().for_each(|parent| self.exprs[parent].operands.push(id));
        id
    }

    fn read(&mut self, syntax: Concrete, place: Place) {
        let span = syntax.span();
        let Some(syntax) = self.grammar.readable(self, syntax).filter(|_| !span.is_empty()) else {
            return;
        };
        let is_too_deep = place.depth > MAX_NESTING;
        let expression = self.grammar.expression(self, syntax).filter(|_| !is_too_deep);
        let kind = match self.grammar.statement(self, syntax, place.is_statement) {
            _ if is_too_deep => Some(NodeKind::Unknown),
            kind => kind.or(place.is_statement.then_some(NodeKind::Simple)),
        };
        let has_error = is_too_deep || syntax.node.has_error();
        let node = kind.map(|kind| self.add_node(kind, span.clone(), Some(place.node), has_error));
        let is_leaf = is_too_deep || matches!(expression, Some(ExprKind::Name | ExprKind::Text));
        let expr = match (expression, kind) {
            (Some(expression), _) => {
                // A `?:` belongs to the statement around it, and not to its own node.
                let holder = node.filter(|_| kind != Some(NodeKind::Ternary)).unwrap_or(place.node);
                Some(self.add_expr(expression, syntax.span(), holder, place.expr))
            }
            (None, Some(kind)) => {
                let operand =
                    if kind == NodeKind::Unknown { ExprKind::Unknown } else { ExprKind::Nested };
                let is_value =
                    place.expr.is_some() || self.nodes[place.node].kind == NodeKind::Declaration;
                if is_value {
                    self.add_expr(operand, span, place.node, place.expr);
                }
                None
            }
            (None, None) => place.expr,
        };
        let is_statement = kind == Some(NodeKind::Block);
        let inside =
            Place { node: node.unwrap_or(place.node), expr, is_statement, depth: place.depth + 1 };
        if !is_leaf {
            syntax.children().into_iter().for_each(|part| self.read(part, inside));
        }
        if let Some(id) = node {
            self.link(syntax, id);
            let declared = self.grammar.bindings(self, syntax, id);
            self.bindings.extend(declared);
        }
    }

    fn link(&mut self, syntax: Concrete, id: NodeId) {
        let child_in = |field: &str| {
            let span = syntax.field_span(field)?;
            let mut children = self.nodes[id].children.iter().copied();
            children.find(|&it| {
                self.nodes[it].span.end == span.end && self.nodes[it].span.start >= span.start
            })
        };
        let (test, body) = match self.nodes[id].kind {
            NodeKind::Match => ("value", "body"),
            NodeKind::Arm => ("condition", "value"),
            _ => ("condition", "body"),
        };
        let (then, otherwise) =
            (child_in("consequence").or_else(|| child_in(body)), child_in("alternative"));
        let init = syntax.field_span("initializer").filter(|_| syntax.kind() == "for_statement");
        let init = init.map(|init| self.tokens_in(&init).split_at_each(";")[0].span());
        let node = &mut self.nodes[id];
        (node.then, node.otherwise, node.condition, node.init) =
            (then, otherwise, syntax.field_span(test), init);
    }

    /// It goes by tokens, so that a mention counts in what the parser has not read too.
    fn resolve_names(&mut self) {
        self.bindings.sort_by_key(|binding| binding.scope.start);
        let declarations: HashMap<usize, BindingId> =
            self.bindings.iter().map(|binding| binding.name.start).zip(0..).collect();
        let mut visible: HashMap<&str, Vec<BindingId>> = HashMap::new();
        let mut entered = 0;
        for (index, token) in self.tokens.iter().enumerate() {
            while let Some(binding) =
                self.bindings.get(entered).filter(|it| it.scope.start <= token.start)
            {
                visible.entry(binding.name.text).or_default().push(entered);
                entered += 1;
            }
            let is_local = || {
                !declarations.contains_key(&token.start)
                    && !self.grammar.is_member(&self.tokens, index)
            };
            let resolved = visible.get_mut(token.text).filter(|_| is_local()).and_then(|stack| {
                while stack.pop_if(|&mut id| self.bindings[id].scope.end <= token.start).is_some() {
                }
                stack.last().copied()
            });
            resolved.into_iter().for_each(|id| self.bindings[id].mentions.push(index));
            self.resolutions.push(resolved);
        }
    }
}

/// Where in the tree the next part goes.
#[derive(Clone, Copy)]
struct Place {
    node: NodeId,
    expr: Option<ExprId>,
    is_statement: bool,
    depth: usize,
}

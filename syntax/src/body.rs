//! One function: its tokens, its tree, and the ways to walk them.

use std::sync::OnceLock;

use crate::concrete::Concrete;
use crate::edit::{Span, covers};
use crate::language::Language;
use crate::text::{Brace, Text};
use crate::tokens::{Token, Tokens, tokenize};
use crate::tree::{Binding, BindingId, Expr, ExprId, ExprKind, Node, NodeId, NodeKind, Use};

#[derive(Clone, Debug, PartialEq)]
pub struct Function {
    pub header: Span,
    /// With its braces. Of a `#define`, all that follows the name.
    pub body: Span,
    pub is_macro: bool,
}

/// What differs between the languages in reading a function.
pub(crate) trait Grammar: Sync {
    /// Those of the function around `offset`.
    fn function_braces<'t>(&self, text: &'t Text, offset: usize) -> Option<&'t Brace>;
    /// The index of the parenthesis that opens the parameters.
    fn parameter_list(&self, header: &[Token]) -> Option<usize>;
    fn name<'a>(&self, body: &Body<'a>) -> &'a str;
    fn own_classes(&self, body: &Body) -> Vec<String>;

    /// The grammar, the body as a whole function, and how many bytes come before the body in that.
    fn parser_input(&self, body: &Body) -> (tree_sitter::Language, String, usize);
    /// What is to be read in the place of `syntax`, if anything.
    fn readable<'t>(&self, body: &Body, syntax: Concrete<'t>) -> Option<Concrete<'t>>;
    fn statement(&self, body: &Body, syntax: Concrete, is_statement: bool) -> Option<NodeKind>;
    fn expression<'a>(&self, body: &Body<'a>, syntax: Concrete) -> Option<ExprKind<'a>>;
    fn parameters<'a>(&self, list: &[Token<'a>], scope: Span) -> Vec<Binding<'a>>;
    /// The variables that the node declares.
    fn bindings<'a>(&self, body: &Body<'a>, syntax: Concrete, id: NodeId) -> Vec<Binding<'a>>;
    /// Whether the name at `index` cannot be a local.
    fn is_member(&self, tokens: &[Token], index: usize) -> bool {
        is_in_path(tokens, index)
    }

    fn is_conditional(&self, body: &Body, span: &Span, user: usize) -> bool;
    /// Whether a macro or an exception may take control out of the span.
    fn may_hide_a_jump(&self, body: &Body, span: &Span) -> bool;
    /// What is done with an object that is not plainly assigned.
    fn use_of(&self, body: &Body, id: ExprId) -> Use;
    /// Whether a string in the text reads the variable.
    fn is_named_in_text(&self, _text: &[u8], _name: &str) -> bool {
        false
    }
    /// Whether a block's last expression is its value.
    fn has_block_values(&self) -> bool {
        false
    }
    /// Whether the compiler keeps a closure from using a variable while other code does.
    fn checks_borrows(&self) -> bool {
        false
    }
}

pub(crate) fn is_in_path(tokens: &[Token], index: usize) -> bool {
    matches!(tokens.before(index), "." | "->" | "::") || tokens.text(index + 1) == "::"
}

pub struct Body<'a> {
    pub text: &'a Text,
    pub source: &'a [u8],
    pub language: Language,
    pub(crate) grammar: &'static dyn Grammar,
    pub function: Function,
    /// Masked, from the start of the header.
    code: &'a str,
    pub header: Vec<Token<'a>>,
    pub tokens: Vec<Token<'a>>,
    /// In the order of their starts. The first is the root.
    pub nodes: Vec<Node>,
    /// In the order of their starts, each before its operands.
    pub exprs: Vec<Expr<'a>>,
    pub bindings: Vec<Binding<'a>>,
    /// For each token, the binding that it mentions.
    pub(crate) resolutions: Vec<Option<BindingId>>,
    /// Where a `goto` or a `switch` can arrive.
    pub labels: Vec<usize>,
    /// For each token, the bracket that holds it.
    openers: Vec<Option<usize>>,
    /// For each token that is a mention, what it does, once that has been asked.
    pub(crate) uses: Vec<OnceLock<Use>>,
}

fn openers(tokens: &[Token]) -> Vec<Option<usize>> {
    let mut open = Vec::new();
    let opener = |(index, token): (usize, &Token)| match token.nesting() {
        ..0 => open.pop(),
        0 => open.last().copied(),
        _ => {
            open.push(index);
            open.iter().nth_back(1).copied()
        }
    };
    tokens.iter().enumerate().map(opener).collect()
}

impl<'a> Body<'a> {
    /// With its tokens, and no tree yet.
    pub(crate) fn unparsed(
        text: &'a Text,
        source: &'a [u8],
        language: Language,
        grammar: &'static dyn Grammar,
        function: Function,
    ) -> Self {
        let whole = function.header.start..function.body.end;
        let code = match text.directive_at(function.body.start) {
            Some(directive) if function.is_macro => &directive.code[1..],
            _ => &text.code[whole.clone()],
        };
        let (header, tokens) = code.split_at(function.header.len());
        let header = tokenize(header, whole.start, text.language);
        let tokens = tokenize(tokens, function.body.start, text.language);
        let (openers, uses) = (openers(&tokens), vec![OnceLock::new(); tokens.len()]);
        let (nodes, exprs, bindings, resolutions, labels) = Default::default();
        Self {
            grammar,
            exprs,
            text,
            source,
            language,
            function,
            code,
            header,
            tokens,
            nodes,
            bindings,
            resolutions,
            labels,
            openers,
            uses,
        }
    }

    pub fn code(&self, span: &Span) -> &'a str {
        &self.code[span.start - self.function.header.start..span.end - self.function.header.start]
    }

    /// As the file spells it.
    pub fn spelling(&self, span: &Span) -> String {
        String::from_utf8_lossy(&self.source[span.clone()]).into_owned()
    }

    pub fn tokens_in(&self, span: &Span) -> &[Token<'a>] {
        self.tokens.within(span)
    }

    pub fn index_at(&self, offset: usize) -> usize {
        self.tokens.partition_point(|token| token.start < offset)
    }

    /// The brackets that hold the token at `index`, innermost first.
    pub fn brackets_around(&self, index: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.openers.get(index).copied().flatten(), |&open| {
            self.openers[open]
        })
    }

    /// The variable that the token at `offset` mentions.
    pub fn binding_at(&self, offset: usize) -> Option<BindingId> {
        self.resolutions.get(self.index_at(offset)).copied().flatten()
    }

    pub fn mentions_in(&self, binding: BindingId, span: &Span) -> &[usize] {
        let mentions = &self.bindings[binding].mentions;
        let position =
            |offset| mentions.partition_point(|&index| self.tokens[index].start < offset);
        &mentions[position(span.start)..position(span.end.max(span.start))]
    }

    /// From the parent to the root.
    pub fn ancestors(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(self.nodes[node].parent, |&id| self.nodes[id].parent)
    }

    /// Each child and its parent, from `node` up to the root.
    pub fn steps_up(&self, node: NodeId) -> impl Iterator<Item = (NodeId, NodeId)> {
        std::iter::once(node).chain(self.ancestors(node)).zip(self.ancestors(node))
    }

    /// The nodes around `offset`, innermost first.
    pub fn nodes_around(&self, offset: usize) -> impl Iterator<Item = NodeId> {
        let last = self.nodes.partition_point(|node| node.span.start <= offset).saturating_sub(1);
        std::iter::once(last)
            .chain(self.ancestors(last))
            .filter(move |&id| self.nodes[id].span.contains(&offset))
    }

    pub fn nodes_in(&self, span: &Span) -> impl Iterator<Item = &Node> {
        let first = self.nodes.partition_point(|node| node.span.start < span.start);
        self.nodes[first..]
            .iter()
            .take_while(move |node| node.span.start < span.end)
            .filter(move |node| covers(span, &node.span))
    }

    /// The other children of its parent, before it and after it.
    pub fn siblings(&self, node: NodeId) -> (&[NodeId], &[NodeId]) {
        let Some(parent) = self.nodes[node].parent else { return (&[], &[]) };
        let children = &self.nodes[parent].children;
        let position = children.partition_point(|&child| child < node);
        (&children[..position], &children[position + 1..])
    }

    /// Whether it stands in a list of statements.
    pub fn is_in_block(&self, node: NodeId) -> bool {
        self.nodes[node].parent.is_some_and(|parent| {
            matches!(self.nodes[parent].kind, NodeKind::Block | NodeKind::Label)
        })
    }

    /// Whether a statement comes straight after something that is none, such as `FOR_EACH(x)`.
    pub fn follows_macro(&self, node: NodeId) -> bool {
        let before = self.tokens.before(self.index_at(self.nodes[node].span.start));
        self.is_in_block(node) && !matches!(before, "" | ";" | "{" | "}" | ":" | "]")
    }

    /// Whether a macro may open a loop around the node, which the tree would not show.
    pub fn has_hidden_structure(&self, node: NodeId) -> bool {
        self.ancestors(node)
            .any(|id| self.nodes[id].kind == NodeKind::Unknown || self.follows_macro(id))
    }

    /// Where the scope of what a statement declares ends.
    pub(crate) fn scope_end(&self, statement: NodeId) -> usize {
        let mut outer = self.ancestors(statement).map(|id| &self.nodes[id]);
        let scope = outer.find(|node| !matches!(node.kind, NodeKind::Label | NodeKind::Attribute));
        scope.map_or(self.function.body.end, |scope| scope.span.end)
    }

    /// Whether some build has `user` but not `span`: under an `#if` or a `cfg`.
    pub fn is_conditional(&self, span: &Span, user: usize) -> bool {
        self.grammar.is_conditional(self, span, user)
    }

    /// The names of the classes, or of the Rust types, that the function is a member of.
    pub fn own_classes(&self) -> Vec<String> {
        self.grammar.own_classes(self)
    }

    /// The index of the parenthesis in the header that opens the parameters.
    pub fn parameter_list(&self) -> Option<usize> {
        self.grammar.parameter_list(&self.header)
    }

    /// Whether a block's last expression is its value.
    pub fn has_block_values(&self) -> bool {
        self.grammar.has_block_values()
    }

    pub fn name(&self) -> &'a str {
        self.grammar.name(self)
    }

    /// As `name`, but whole where it ends in a parenthesis, as `FN(Name)` and `operator()` do.
    pub fn shown_name(&self) -> String {
        let whole = self.parameter_list().filter(|_| self.name() == ")").and_then(|end| {
            let open = self.header.enclosing(end - 1)?;
            Some(self.header[open.saturating_sub(1)..end].joined())
        });
        whole.unwrap_or_else(|| self.name().to_owned())
    }
}

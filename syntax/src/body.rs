//! One function's statements and variables, in the same form for all languages.

use std::collections::HashMap;
use std::sync::OnceLock;

use crate::declaration::Declared;
use crate::edit::{Span, covers};
use crate::function::{Function, parameter_list, rust_owners, scope_of};
use crate::language::Language;
use crate::parse;
use crate::text::Text;
use crate::tokens::{Token, Tokens, tokenize};
use crate::usage::Use;

pub type NodeId = usize;
pub type BindingId = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NodeKind {
    Block,
    Declaration,
    /// An expression as a statement.
    Simple,
    If,
    /// `a ? b : c`.
    Ternary,
    Loop,
    /// Rust's `match`, and an arm of it.
    Match,
    Arm,
    Lambda,
    /// A `case` or a label, with the statements under it.
    Label,
    Return,
    /// `break`, `continue`, `goto`, `throw` or a panic.
    Jump,
    Attribute,
    /// What the parser could not read.
    Broken,
    Other,
}

#[derive(Clone, Debug)]
pub struct Node {
    pub kind: NodeKind,
    /// With the semicolon that ends it.
    pub span: Span,
    pub parent: Option<NodeId>,
    /// In source order.
    pub children: Vec<NodeId>,
    pub condition: Option<Span>,
    /// The branches of an `if`; `then` is also the body of a loop, an arm or a lambda.
    pub then: Option<NodeId>,
    pub otherwise: Option<NodeId>,
    /// The first clause of a `for`, without its semicolon.
    pub init: Option<Span>,
    pub has_error: bool,
}

/// A local variable or a parameter.
#[derive(Clone, Debug)]
pub struct Binding<'a> {
    pub name: Token<'a>,
    pub scope: Span,
    /// The type's name is empty if it is left to inference.
    pub declared: Declared,
    pub init: Option<Span>,
    /// The statement that declares it and nothing else.
    pub sole_statement: Option<NodeId>,
    /// Rust's `mut`, up to the name.
    pub mutability: Option<Span>,
    /// Indices into the body's tokens, but for the declaration.
    pub mentions: Vec<usize>,
}

pub struct Body<'a> {
    pub text: &'a Text,
    pub source: &'a [u8],
    pub language: Language,
    pub function: Function,
    /// Masked, from the start of the header.
    code: &'a str,
    pub header: Vec<Token<'a>>,
    pub tokens: Vec<Token<'a>>,
    /// In the order of their starts. The first is the root.
    pub nodes: Vec<Node>,
    pub bindings: Vec<Binding<'a>>,
    /// For each token, the binding that it mentions.
    pub meanings: Vec<Option<BindingId>>,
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
    pub fn new(text: &'a Text, source: &'a [u8], language: Language, function: Function) -> Self {
        let whole = function.header.start..function.body.end;
        let code = match text.directive_at(function.body.start) {
            Some(directive) if function.is_macro => &directive.code[1..],
            _ => &text.code[whole.clone()],
        };
        let (header, tokens) = code.split_at(function.header.len());
        let header = tokenize(header, whole.start, text.language);
        let tokens = tokenize(tokens, function.body.start, text.language);
        let (openers, uses) = (openers(&tokens), vec![OnceLock::new(); tokens.len()]);
        let (nodes, bindings, meanings, labels) = Default::default();
        let mut body = Self {
            text,
            source,
            language,
            function,
            code,
            header,
            tokens,
            nodes,
            bindings,
            meanings,
            labels,
            openers,
            uses,
        };
        parse::fill(&mut body);
        body.labels = body
            .nodes
            .iter()
            .filter(|node| node.kind == NodeKind::Label)
            .map(|node| node.span.start)
            .collect();
        body.resolve_names();
        body
    }

    fn resolve_names(&mut self) {
        self.bindings.sort_by_key(|binding| binding.scope.start);
        let declarations: HashMap<usize, BindingId> =
            self.bindings.iter().map(|binding| binding.name.start).zip(0..).collect();
        let mut visible: HashMap<&str, Vec<BindingId>> = HashMap::new();
        let mut entered = 0;
        for (index, token) in self.tokens.iter().enumerate() {
            while let Some(binding) =
                self.bindings.get(entered).filter(|binding| binding.scope.start <= token.start)
            {
                visible.entry(binding.name.text).or_default().push(entered);
                entered += 1;
            }
            let (before, after) = (self.tokens.before(index), self.tokens.text(index + 1));
            let is_field =
                self.text.language == Language::Rust && after == ":" && matches!(before, "{" | ",");
            let is_member = matches!(before, "." | "->" | "::") || after == "::" || is_field;
            let meaning = visible
                .get_mut(token.text)
                .filter(|_| !is_member && !declarations.contains_key(&token.start))
                .and_then(|stack| {
                    while stack
                        .pop_if(|&mut id| self.bindings[id].scope.end <= token.start)
                        .is_some()
                    {}
                    stack.last().copied()
                });
            if let Some(id) = meaning {
                self.bindings[id].mentions.push(index);
            }
            self.meanings.push(meaning);
        }
    }

    pub fn is_rust(&self) -> bool {
        self.text.language == Language::Rust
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
        self.meanings.get(self.index_at(offset)).copied().flatten()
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

    /// Whether some build has `user` but not `span`: under an `#if` or a `cfg`.
    pub fn is_conditional(&self, span: &Span, user: usize) -> bool {
        if self.is_rust() {
            let index = self.index_at(span.start);
            let open = (self.tokens.before(index) == "]")
                .then(|| self.brackets_around(index - 1).next())
                .flatten();
            return open.is_some_and(|open| {
                self.tokens.before(open) == "#" && self.tokens.text(open + 1) == "cfg"
            }) && !span.contains(&user);
        }
        let branches = self.text.branches_in(&(self.function.header.start..span.end));
        !self.text.directives_in(span).is_empty()
            || branches
                .iter()
                .any(|branch| branch.span.contains(&span.start) && !branch.span.contains(&user))
    }

    /// The names of the classes, or of the Rust types, that the function is a member of.
    pub fn own_classes(&self) -> Vec<String> {
        let outer = self.text.braces_around(self.function.body.start);
        if self.is_rust() {
            return outer
                .take(1)
                .flat_map(|brace| rust_owners(&self.text.header_of(brace)))
                .collect();
        }
        let before_name = &self.header[..parameter_list(&self.header, Language::C).unwrap_or(0)];
        let colons = before_name.len().saturating_sub(2);
        let qualifier = match (before_name.text(colons), before_name.before(colons)) {
            ("::", ">") => before_name
                .iter()
                .rposition(|token| token.text == "<")
                .map(|open| before_name.before(open)),
            ("::", name) => Some(name),
            _ => None,
        };
        outer
            .flat_map(|brace| scope_of(self.text, brace).names().to_vec())
            .chain(qualifier.map(String::from))
            .collect()
    }

    pub fn name(&self) -> &'a str {
        let keyword = self
            .header
            .iter()
            .position(|token| token.text == if self.is_rust() { "fn" } else { "define" });
        match keyword {
            Some(keyword) => self.header.text(keyword + 1),
            None => parameter_list(&self.header, self.language)
                .map_or("", |open| self.header.before(open)),
        }
    }
}

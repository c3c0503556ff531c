//! From a hit to the statements that a rewrite would replace.

use crate::body::Body;
use crate::declaration::names_integer;
use crate::edit::Span;
use crate::lexer::Lexeme;
use crate::prefilter::Hit;
use crate::tokens::{Token, Tokens};
use crate::tree::{ExprId, ExprKind, NodeId, NodeKind};

/// A ladder of twenty decimal rungs has about 250.
const MAX_LADDER_TOKENS: usize = 600;

#[derive(Clone, Debug)]
pub struct Candidate {
    pub is_ladder: bool,
    /// Neighbours in one block, or the same node.
    pub first: NodeId,
    pub last: NodeId,
    pub region: Span,
    /// From the keyword, or from the first test.
    pub shown: Span,
}

pub enum Found {
    Candidate(Candidate),
    /// A loop that the parser could not read.
    Unreadable(Span),
}

impl Body<'_> {
    pub fn candidate_at(&self, hit: &Hit) -> Option<Found> {
        let start = hit.start();
        let token = self
            .tokens
            .get(self.index_at(start))
            .filter(|token| token.start == start && token.lexeme != Lexeme::Literal)?;
        let Hit::Loop(extent) = hit else { return self.ladder_at(token).map(Found::Candidate) };
        let innermost = self.nodes_around(start).next()?;
        let node = &self.nodes[innermost];
        let keyword = self.tokens_in(&node.span).iter().find(|token| token.is_name());
        if node.kind == NodeKind::Loop && keyword != Some(token) {
            // The tail of a do-while.
            return None;
        }
        if node.kind != NodeKind::Loop
            || (node.has_error && self.text.directives_in(&node.span).is_empty())
        {
            let mut brackets = self.brackets_around(self.index_at(start));
            let is_quoted = brackets.any(|open| {
                matches!(
                    self.tokens.before(open.max(1) - 1),
                    "stringify" | "quote" | "quote_spanned"
                )
            });
            let is_tail = token.text == "while"
                && self.tokens.before(self.index_at(start)) == "}"
                && self.source[extent.end - 1] == b';';
            return (!is_quoted && !is_tail)
                .then(|| Found::Unreadable(start..extent.end.min(self.function.body.end)));
        }
        // A loop that returns is one staircase with the return that follows it.
        let next = self
            .siblings(innermost)
            .1
            .first()
            .filter(|_| self.is_in_block(innermost) && self.returns_in(&node.span));
        let last = next.copied().filter(|&next| self.is_plain_result(next)).unwrap_or(innermost);
        let region = node.span.start..self.nodes[last].span.end;
        Some(Found::Candidate(Candidate {
            is_ladder: false,
            first: innermost,
            last,
            region,
            shown: start..node.span.end,
        }))
    }

    pub fn returns_in(&self, span: &Span) -> bool {
        self.nodes_in(span).any(|node| node.kind == NodeKind::Return)
    }

    /// `return` of a short expression, or Rust's last expression of a function.
    fn is_plain_result(&self, id: NodeId) -> bool {
        let tokens = self.tokens_in(&self.nodes[id].span);
        (self.nodes[id].kind == NodeKind::Return
            || (self.nodes[id].kind == NodeKind::Simple && self.is_function_result(id)))
            && tokens.len() <= 8
    }

    /// Whether it is Rust's last expression in a block, an arm or a branch.
    pub fn is_tail(&self, id: NodeId) -> bool {
        let is_last = !self.is_in_block(id) || self.siblings(id).1.is_empty();
        self.grammar.has_block_values()
            && is_last
            && !self.code(&self.nodes[id].span).ends_with(';')
    }

    /// Whether its value is what the Rust function returns.
    pub fn is_function_result(&self, id: NodeId) -> bool {
        let passes_up = |(child, parent): (NodeId, NodeId)| match self.nodes[parent].kind {
            NodeKind::Block => self.is_tail(child),
            NodeKind::If | NodeKind::Arm => {
                [self.nodes[parent].then, self.nodes[parent].otherwise].contains(&Some(child))
            }
            NodeKind::Match => self.nodes[child].kind == NodeKind::Arm,
            _ => false,
        };
        let mut path = self.steps_up(id);
        match path.find(|&step| !passes_up(step)) {
            _ if !self.grammar.has_block_values() => false,
            None => self.header.has("->"),
            // A closure has no signature to tell that it has a result.
            Some((_, outer)) => {
                self.nodes[outer].kind == NodeKind::Lambda
                    && self.code(&self.nodes[id].span).starts_with("loop")
                    && self.returns_in(&self.nodes[id].span)
            }
        }
    }

    fn ladder_at(&self, token: &Token) -> Option<Candidate> {
        let first =
            self.nodes_around(token.start).find(|&id| self.nodes[id].kind != NodeKind::Arm)?;
        let node = &self.nodes[first];
        let tests = |id: NodeId| {
            self.nodes[id]
                .condition
                .as_ref()
                .is_some_and(|condition| self.tokens_in(condition).has(token.text))
        };
        let (mut first, mut last) = (first, first);
        match node.kind {
            NodeKind::Match => {}
            NodeKind::Ternary if tests(first) => {
                let whole =
                    node.parent.filter(|&parent| self.nodes[parent].kind == NodeKind::Return);
                let is_whole = |&parent: &NodeId| {
                    self.tokens_in(&self.nodes[parent].span).len()
                        == self.tokens_in(&node.span).len() + 2
                };
                first = whole.filter(is_whole).unwrap_or(first);
                last = first;
            }
            NodeKind::If if tests(first) => {
                let is_rung = |id: NodeId| {
                    self.nodes[id].kind == NodeKind::If
                        && tests(id)
                        && self.returns_in(&self.nodes[id].span)
                };
                let later = if self.is_in_block(first) && is_rung(first) {
                    self.siblings(first).1
                } else {
                    &[]
                };
                let rungs = later.iter().take(40).take_while(|&&id| is_rung(id)).count();
                let ends = later.get(rungs).is_some_and(|&id| {
                    self.is_plain_result(id) || (tests(id) && self.is_function_result(id))
                });
                last = later[..rungs + usize::from(ends)].last().copied().unwrap_or(first);
            }
            _ => return None,
        }
        let region = self.nodes[first].span.start..self.nodes[last].span.end;
        let tokens = self.tokens_in(&region);
        // A macro, a cast, a hint and Rust's `Ok` or `len()` all look like calls.
        let is_function_call = |id: ExprId| {
            let name = self.last_name(id).unwrap_or_default();
            self.exprs[id].kind == ExprKind::Name
                && self.call_of(id).is_some()
                && name.contains(char::is_lowercase)
                && !names_integer(name)
                && !matches!(
                    name,
                    "likely" | "unlikely" | "__builtin_expect" | "Ok" | "Some" | "size_of"
                )
        };
        let is_small = tokens.len() < MAX_LADDER_TOKENS
            && !self
                .exprs_in(&region)
                .any(|id| self.exprs[id].kind == ExprKind::Text || is_function_call(id));
        let is_plain = !self.nodes_in(&region).any(|inner| {
            inner.has_error
                || matches!(inner.kind, NodeKind::Loop | NodeKind::Declaration | NodeKind::Lambda)
        });
        let rungs = self
            .nodes_in(&region)
            .filter(|inner| matches!(inner.kind, NodeKind::If | NodeKind::Ternary | NodeKind::Arm))
            .count();
        let candidate = Candidate {
            is_ladder: true,
            first,
            last,
            shown: node.span.start..region.end,
            region: region.clone(),
        };
        (is_small && is_plain && rungs >= 3).then_some(candidate)
    }
}

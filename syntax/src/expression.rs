//! Finds expressions, and takes them apart.

use crate::body::Body;
use crate::edit::Span;
use crate::tokens::Token;
use crate::tree::{BindingId, ExprId, ExprKind, NodeId, NodeKind};

impl<'a> Body<'a> {
    /// Each before its operands.
    pub fn exprs_in(&self, span: &Span) -> impl Iterator<Item = ExprId> + Clone + use<'_, 'a> {
        let position = |offset: usize| self.exprs.partition_point(|it| it.span.start < offset);
        let end = span.end;
        (position(span.start)..position(end)).filter(move |&id| self.exprs[id].span.end <= end)
    }

    /// The expression that fills the span but for parentheses and a final `;`, without its own
    /// parentheses.
    pub fn sole_expr(&self, span: &Span) -> Option<ExprId> {
        let id = self.exprs_in(span).next()?;
        let own = &self.exprs[id].span;
        let is_around = |span: Span, words: &[&str]| {
            self.tokens_in(&span).iter().all(|token| words.contains(&token.text))
        };
        (is_around(span.start..own.start, &["("]) && is_around(own.end..span.end, &[")", ";"]))
            .then(|| self.unparenthesized(id))
    }

    /// What a `return` gives, or the expression that is the statement.
    pub fn value_of(&self, node: NodeId) -> Option<ExprId> {
        let span = &self.nodes[node].span;
        let keyword = if self.nodes[node].kind == NodeKind::Return { "return".len() } else { 0 };
        self.sole_expr(&(span.start + keyword..span.end))
    }

    pub fn unparenthesized(&self, id: ExprId) -> ExprId {
        match self.parts(id) {
            (ExprKind::Parenthesized, &[inner]) => self.unparenthesized(inner),
            _ => id,
        }
    }

    /// Its kind and its operands, to match on.
    pub fn parts(&self, id: ExprId) -> (&ExprKind<'a>, &[ExprId]) {
        (&self.exprs[id].kind, &self.exprs[id].operands)
    }

    pub fn tokens_of(&self, id: ExprId) -> &[Token<'a>] {
        self.tokens_in(&self.exprs[id].span)
    }

    /// The local that the expression is.
    pub fn local(&self, id: ExprId) -> Option<BindingId> {
        let expr = &self.exprs[self.unparenthesized(id)];
        self.binding_at(expr.span.start).filter(|_| expr.kind == ExprKind::Name)
    }

    /// The last word of a name, or a member's name.
    pub fn last_name(&self, id: ExprId) -> Option<&'a str> {
        match self.exprs[id].kind {
            ExprKind::Name => self.tokens_of(id).last().map(|token| token.text),
            ExprKind::Member(name) => Some(name),
            _ => None,
        }
    }

    /// The call whose callee it is.
    pub fn call_of(&self, id: ExprId) -> Option<ExprId> {
        let is_call = |&parent: &ExprId| matches!(self.parts(parent), (ExprKind::Call, [first, ..]) if *first == id);
        self.exprs[id].parent.filter(is_call)
    }

    /// The name of the method that is called on it, and that call.
    pub fn method_on(&self, receiver: ExprId) -> Option<(&'a str, ExprId)> {
        let method = self.exprs[receiver].parent?;
        let ExprKind::Member(name) = self.exprs[method].kind else { return None };
        Some((name, self.call_of(method)?))
    }

    /// What is assigned, incremented or decremented.
    pub fn target(&self, id: ExprId) -> Option<ExprId> {
        match self.parts(id) {
            (ExprKind::Assign(_) | ExprKind::Increment, &[target, ..]) => {
                Some(self.unparenthesized(target))
            }
            _ => None,
        }
    }

    /// If the expression names an object, as `p->a[i]` does, the name that it starts from.
    pub fn root_of_place(&self, id: ExprId) -> Option<ExprId> {
        match self.parts(id) {
            _ if self.call_of(id).is_some() => None,
            (ExprKind::Name, _) => Some(id),
            (ExprKind::Member(_) | ExprKind::Index | ExprKind::Dereference, &[object, ..]) => {
                self.root_of_place(self.unparenthesized(object))
            }
            _ => None,
        }
    }
}

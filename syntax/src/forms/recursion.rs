//! Loops in other words: `v < 128 ? 1 : 1 + size(v >> 7)`, and Rust's `successors(..).count()`.

use crate::body::Body;
use crate::candidate::{Candidate, Form};
use crate::tokens::Tokens;
use crate::tree::{Binding, ExprId, ExprKind, NodeKind};

impl<'a> Body<'a> {
    /// A function that only chooses, and adds to what its one call of itself gives.
    pub(crate) fn recursion_at(&self, offset: usize) -> Option<Candidate> {
        let callee = self.name_at(offset).filter(|&it| self.last_name(it) == Some(self.name()))?;
        let call = self.call_of(callee)?;
        let is_own_object =
            |&object: &ExprId| matches!(self.last_name(object), Some("self" | "this"));
        let mut outer = std::iter::successors(self.exprs[call].parent, |&id| self.exprs[id].parent);
        let is_added = outer.all(|id| {
            matches!(
                self.exprs[id].kind,
                ExprKind::Parenthesized
                    | ExprKind::Binary("+")
                    | ExprKind::Choice
                    | ExprKind::Cast(_)
            )
        });
        let statements = &self.nodes[*self.nodes[0].children.first()?].children;
        let (first, last) = (*statements.first()?, *statements.last()?);
        let candidate = self.of_statements(Form::Recursion { call }, first, last);
        let only_chooses = self.nodes_in(&candidate.region).all(|node| {
            use NodeKind::*;
            !node.has_error
                && matches!(node.kind, Block | If | Ternary | Match | Arm | Return | Simple)
        });
        let is_other_work = |id: ExprId| {
            self.target(id).is_some() || (id != callee && self.last_name(id) == Some(self.name()))
        };
        // Another qualifier may lead to a namesake.
        let path = self.tokens_of(callee);
        let is_own_path = !path.has("::") || (path.len() == 3 && path.has("Self"));
        // An inherent method of that name, anywhere in the crate, would be called instead.
        let is_of_trait = self.text.braces_around(self.function.body.start).any(|it| {
            let header = self.text.header_of(it);
            header.has("impl") && header.has("for")
        });
        let is_count = is_added
            && !is_of_trait
            && is_own_path
            && only_chooses
            && !self.function.is_macro
            && self.exprs[callee].operands.iter().all(is_own_object)
            && self.exprs[call].operands.len() == 1 + self.parameters().count()
            && !self.exprs_in(&candidate.region).any(is_other_work);
        is_count.then_some(candidate)
    }

    /// Those that a call passes as arguments.
    pub fn parameters(&self) -> impl Iterator<Item = &Binding<'a>> {
        let in_header = self.bindings.iter().filter(|it| it.name.start < self.function.body.start);
        in_header.filter(|it| it.name.text != "self")
    }

    pub(crate) fn successors_at(&self, offset: usize) -> Option<Candidate> {
        let callee = self.name_at(offset)?;
        let mut chain = self.call_of(callee)?;
        loop {
            let (method, call) = self.method_on(chain)?;
            chain = call;
            match method {
                "take_while" => {}
                "count" => break,
                _ => return None,
            }
        }
        let region = self.exprs[chain].span.clone();
        let candidate = self.in_expression(Form::Successors { callee }, chain, region)?;
        (!self.returns_in(&candidate.region)).then_some(candidate)
    }
}

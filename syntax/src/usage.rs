//! How a variable is used: where it may change, and whether it is read again.

use std::collections::HashSet;

use crate::body::Body;
use crate::edit::{Span, covers};

use crate::tokens::Tokens;
use crate::tree::{BindingId, ExprId, ExprKind, NodeId, NodeKind, Use};

impl Body<'_> {
    /// What the mention at this token index does.
    pub fn use_at(&self, index: usize) -> Use {
        *self.uses[index].get_or_init(|| {
            let name = self.exprs_in(&self.tokens[index].span()).last();
            name.filter(|&id| self.is_understood(id)).map_or(Use::Lent, |id| self.use_of(id))
        })
    }

    /// An error further down in a compound statement leaves its own test readable.
    pub(crate) fn is_understood(&self, id: ExprId) -> bool {
        let node = &self.nodes[self.exprs[id].node];
        node.kind != NodeKind::Unknown && (!node.has_error || node.then.is_some())
    }

    /// What is done with the object that the expression stands for.
    pub(crate) fn use_of(&self, id: ExprId) -> Use {
        let Some(parent) = self.exprs[id].parent else { return self.grammar.use_of(self, id) };
        match self.parts(parent) {
            (ExprKind::Parenthesized, _) => self.use_of(parent),
            (ExprKind::Unknown, _) => Use::Lent,
            (kind @ (ExprKind::Assign(_) | ExprKind::Increment), &[target, ..]) if target == id => {
                // In C++ the result is the variable again, but for that of `v++`.
                let is_postfix = *kind == ExprKind::Increment
                    && self.exprs[id].span.start == self.exprs[parent].span.start;
                match kind {
                    _ if !is_postfix && self.use_of(parent) == Use::Lent => Use::Lent,
                    ExprKind::Assign("=") => Use::Overwritten,
                    _ => Use::Modified,
                }
            }
            _ => self.grammar.use_of(self, id),
        }
    }

    /// Whether the token before `index` ends an operand.
    pub fn ends_operand(&self, index: usize) -> bool {
        self.tokens.follows_operand(index)
    }

    /// The names in the Rust macros that the function defines for itself.
    pub fn local_macro_names(&self) -> HashSet<String> {
        let definitions = (0..self.tokens.len()).filter(|&index| {
            self.tokens.text(index) == "macro_rules" && index + 3 < self.tokens.len()
        });
        let tokens =
            definitions.flat_map(|index| &self.tokens[index..=self.tokens.closing(index + 3)]);
        tokens.filter(|token| token.is_name()).map(|token| token.text.to_owned()).collect()
    }

    pub fn may_change(&self, binding: BindingId, span: &Span) -> bool {
        !self.bindings[binding].declared.is_const
            && self.mentions_in(binding, span).iter().any(|&index| self.use_at(index) != Use::Read)
    }

    fn lambda_around(&self, offset: usize) -> Option<NodeId> {
        self.nodes_around(offset).find(|&id| self.nodes[id].kind == NodeKind::Lambda)
    }

    /// Whether code that does not name the variable may read or change it while `region` is near.
    pub fn escapes(&self, binding: BindingId, region: &Span) -> bool {
        let variable = &self.bindings[binding];
        if variable.declared.is_const {
            return false;
        }
        let home = self.lambda_around(variable.name.start);
        let outer_loops = self.nodes_around(region.start).map(|id| &self.nodes[id]);
        let outer_loops = outer_loops.filter(|node| {
            node.kind == NodeKind::Loop
                && node.span.start < region.start
                && covers(&variable.scope, &node.span)
        });
        let reach = outer_loops.last().map_or(region.start, |node| node.span.end);
        let earlier = self
            .mentions_in(binding, &(0..if self.labels.is_empty() { reach } else { usize::MAX }));
        variable.declared.is_shared
            || home != self.lambda_around(region.start)
            || earlier.iter().filter(|&&index| !region.contains(&self.tokens[index].start)).any(
                |&index| {
                    self.use_at(index) == Use::Lent
                        || (!self.grammar.checks_borrows()
                            && self.lambda_around(self.tokens[index].start) != home)
                },
            )
    }

    /// Whether `span` names the variable, in a format string too.
    pub fn is_named_in(&self, binding: BindingId, span: &Span) -> bool {
        let variable = &self.bindings[binding];
        let span = span.start.max(variable.scope.start)..span.end.min(variable.scope.end);
        !span.is_empty()
            && (!self.mentions_in(binding, &span).is_empty()
                || self
                    .grammar
                    .is_named_in_text(&self.source[span], &self.spelling(&variable.name.span())))
    }

    /// Whether the statement gives the variable a new value in every build, without reading it.
    fn overwrites(&self, binding: BindingId, statement: NodeId, user: usize) -> bool {
        let node = &self.nodes[statement];
        let first = self.index_at(node.span.start);
        node.kind == NodeKind::Simple
            && self.mentions_in(binding, &node.span) == [first]
            && self.use_at(first) == Use::Overwritten
            && !self.is_conditional(&node.span, user)
    }

    /// Whether control may leave `span` for another place in the function: by a jump, by a macro
    /// that holds one, or by an exception.
    fn may_jump(&self, span: &Span) -> bool {
        self.nodes_in(span).any(|inner| matches!(inner.kind, NodeKind::Jump | NodeKind::Unknown))
            || self.grammar.may_hide_a_jump(self, span)
    }

    /// Whether the value that the variable has after `last`, a statement, may be read.
    pub fn is_live_after(&self, binding: BindingId, last: NodeId) -> bool {
        let (scope, user) = (&self.bindings[binding].scope, self.nodes[last].span.start);
        // The `goto` itself may be in a macro.
        let is_case =
            |&label: &usize| matches!(self.tokens.text(self.index_at(label)), "case" | "default");
        if !self.labels.iter().all(is_case) {
            return scope.end > self.nodes[last].span.end;
        }
        // Past a jump or a throw, a later overwrite or return may be bypassed.
        let mut is_certain = !self.may_jump(&(user..user));
        let mut is_reset = false;
        for (child, parent) in self.steps_up(last) {
            let (inner, outer) = (&self.nodes[child], &self.nodes[parent]);
            if scope.end <= inner.span.end {
                return false;
            }
            let (earlier, later) = self.siblings(child);
            match outer.kind {
                NodeKind::Block | NodeKind::Label
                    if is_certain && self.is_named_in(binding, &(inner.span.end..scope.end)) =>
                {
                    for &next in later {
                        let node = &self.nodes[next];
                        if is_certain && self.overwrites(binding, next, user) {
                            return false;
                        }
                        if self.is_named_in(binding, &node.span) {
                            return true;
                        }
                        is_certain &= !self.may_jump(&node.span);
                        if is_certain
                            && node.kind == NodeKind::Return
                            && !self.is_conditional(&node.span, user)
                        {
                            return false;
                        }
                    }
                }
                NodeKind::If if outer.then == Some(child) || outer.otherwise == Some(child) => {}
                NodeKind::Match if inner.kind == NodeKind::Arm => {}
                NodeKind::Loop if !is_reset || outer.then != Some(child) => return true,
                NodeKind::Loop => {
                    let header =
                        [outer.span.start..inner.span.start, inner.span.end..outer.span.end];
                    if header.iter().any(|span| self.is_named_in(binding, span)) {
                        return true;
                    }
                }
                _ if self.is_named_in(binding, &(inner.span.end..outer.span.end)) => return true,
                _ => {}
            }
            // The next turn of an outer loop reads nothing old if it starts by overwriting.
            let first_use = earlier
                .iter()
                .find(|&&statement| self.is_named_in(binding, &self.nodes[statement].span));
            if outer.kind == NodeKind::Block && scope.start < outer.span.start {
                is_reset = first_use
                    .map_or(is_reset, |&statement| self.overwrites(binding, statement, user));
            } else if outer.kind != NodeKind::Loop
                && [outer.span.start..inner.span.start, inner.span.end..outer.span.end]
                    .iter()
                    .any(|span| self.is_named_in(binding, span))
            {
                is_reset = false;
            }
        }
        false
    }
}

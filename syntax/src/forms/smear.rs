//! `v |= v >> 1; v |= v >> 2; v |= v >> 4; ...`

use crate::body::Body;
use crate::candidate::{Candidate, Form};
use crate::tokens::{Token, Tokens};
use crate::tree::{ExprId, ExprKind, NodeId, NodeKind};

impl Body<'_> {
    pub(crate) fn smear_at(&self, offset: usize) -> Option<Candidate> {
        let own = self.nodes_around(offset).next().filter(|&it| self.is_in_block(it))?;
        let value = self.smeared_by(own)?;
        let (earlier, later) = self.siblings(own);
        let is_step = |id: &&NodeId| self.smeared_by(**id).as_ref() == Some(&value);
        let (earlier, before) =
            earlier.split_at(earlier.len() - earlier.iter().rev().take_while(is_step).count());
        let (after, later) = later.split_at(later.iter().take_while(is_step).count());
        let candidate = self.of_statements(
            Form::Smear,
            *before.first().unwrap_or(&own),
            *after.last().unwrap_or(&own),
        );

        let name = self.tokens_of(self.target(self.value_of(own)?)?).last()?.text;
        let mentions =
            |id: &NodeId| Some(self.tokens_in(&self.nodes[*id].span)).filter(|it| it.has(name));
        let (previous, next) =
            (earlier.iter().rev().find_map(mentions), later.iter().find_map(mentions));
        // The other bits may be set nearby: under a test, an `#if` or a `cfg`, or all at once.
        let sets_bits = |tokens: &[Token]| tokens.has("|=") || tokens.has("|");
        let is_whole = self.text.directives_in(&candidate.region).is_empty()
            && !previous.is_some_and(|it| sets_bits(it) && it.has(">>"))
            && !later.iter().filter_map(mentions).take(2).any(sets_bits);
        let is_fold = next.is_some_and(|tokens| masks(tokens, name));
        (before.len() + after.len() >= 2 && is_whole && !is_fold).then_some(candidate)
    }

    /// The `v` of `v |= v >> 4` or `v = v | v >> 4`, as it is spelt.
    fn smeared_by(&self, statement: NodeId) -> Option<String> {
        let step =
            self.value_of(statement).filter(|_| self.nodes[statement].kind == NodeKind::Simple)?;
        let value = self.tokens_of(self.target(step)?).joined();
        let is_value = |id: ExprId| self.tokens_of(self.uncast(id)).joined() == value;
        let is_shifted = |id: ExprId| {
            matches!(self.parts(self.uncast(id)), (ExprKind::Binary(">>"), &[left, right])
                if is_value(left) && self.exprs[self.uncast(right)].kind == ExprKind::Number)
        };
        let is_step = match self.parts(step) {
            (ExprKind::Assign("|="), &[_, shifted]) => is_shifted(shifted),
            (ExprKind::Assign("="), &[_, union]) => {
                matches!(self.parts(self.uncast(union)), (ExprKind::Binary("|"), &[left, right])
                    if (is_value(left) && is_shifted(right)) || (is_shifted(left) && is_value(right)))
            }
            _ => false,
        };
        is_step.then_some(value)
    }

    fn uncast(&self, id: ExprId) -> ExprId {
        match self.parts(id) {
            (ExprKind::Parenthesized | ExprKind::Cast(_), &[inner]) => self.uncast(inner),
            _ => id,
        }
    }
}

/// The same steps also fold groups of bits into their lowest, which a mask then picks out.
fn masks(tokens: &[Token], name: &str) -> bool {
    let is_mask = |token: &Token| token.text != name && (token.is_number() || token.is_name());
    let operators = (0..tokens.len())
        .filter(|&it| matches!(tokens.text(it), "&" | "&=") && tokens.follows_operand(it));
    operators
        .into_iter()
        .any(|it| tokens.get(it + 1).is_some_and(is_mask) || is_mask(&tokens[it - 1]))
}

//! What a fix takes out of the source, and what it must add so that no compiler warns of that.

use itertools::Itertools;
use shiftlint_fixes::{Expression, Plan, Statement};
use shiftlint_site::Site;
use shiftlint_syntax::{BindingId, Edit, Found, Hit, Span, Token, Tokens};

use super::attempt::Caveat;
use crate::change::JointEdit;

pub(super) struct Removal<'r> {
    pub site: &'r Site<'r>,
    pub hits: &'r [Hit],
    pub plan: &'r Plan,
    /// The code that the rewrite replaces.
    pub span: Span,
    /// The locals whose declarations go too.
    pub undeclared: Vec<BindingId>,
    /// The names that the rewrite uses, once for each use.
    pub written: &'r [String],
}

#[derive(Default)]
pub(super) struct Leftovers {
    pub edits: Vec<Edit>,
    /// The declarations that those delete, in source order.
    pub deleted: Vec<Span>,
    pub joint_edits: Vec<JointEdit>,
    /// Statements that keep a name in use, to come before the rewrite's stores.
    pub before_stores: Vec<Statement>,
    /// Statements that read what the rewrite has stored.
    pub after_stores: Vec<Statement>,
    pub assumptions: Vec<Caveat>,
}

pub(super) fn discard(text: &str) -> Statement {
    Statement::Discard(Expression::quoted(text))
}

impl<'r> Removal<'r> {
    pub fn writes(&self, name: &str) -> bool {
        self.written.iter().any(|written| written == name)
    }

    fn spans(&self) -> impl Iterator<Item = &Span> {
        let body = self.site.body;
        let declarations =
            self.undeclared.iter().filter_map(|&id| body.bindings[id].sole_statement);
        [&self.span].into_iter().chain(declarations.map(|id| &body.nodes[id].span))
    }

    /// The token index of each name that goes, and that is neither a local nor a member.
    pub fn dropped_names(&self) -> Vec<usize> {
        let body = self.site.body;
        let indices = self.spans().flat_map(|it| body.index_at(it.start)..body.index_at(it.end));
        let is_dropped = |&index: &usize| {
            let token = &body.tokens[index];
            token.is_name()
                && !self.writes(token.text)
                && body.binding_at(token.start).is_none()
                && !matches!(body.tokens.before(index), "." | "->")
                && body.bindings.iter().all(|local| local.name.start != token.start)
        };
        indices.filter(is_dropped).collect_vec()
    }

    /// The name at this token index, with the `a::b::` before it.
    pub fn path_to(&self, last: usize) -> &'r [Token<'r>] {
        let tokens = &self.site.body.tokens;
        let is_segment = |run: &&[Token]| run.text(1) == "::" && run[0].is_name();
        &tokens[last - 2 * tokens[..last].rchunks(2).take_while(is_segment).count()..=last]
    }

    /// Whether this fix or another may remove the code at `offset`, in the loop's function.
    pub fn may_remove(&self, offset: usize) -> bool {
        // A ladder's hit may come after the first names of its test.
        let next = self.hits.partition_point(|hit| hit.start() <= offset);
        let holds = |hit: &Hit| match self.site.body.candidate_at(hit) {
            Some(Found::Candidate(other)) => {
                other.first != self.site.candidate.first && other.region.contains(&offset)
            }
            _ => false,
        };
        self.spans().any(|span| span.contains(&offset))
            || self.hits[next.saturating_sub(1)..].iter().take(2).any(holds)
    }
}

//! Rewrites whose value goes into code that stays: the statement around an expression, or the last
//! rung of a ladder that ends in an error. What else they need comes before that code.

use itertools::Itertools;
use shiftlint_fixes::{Expression, Layout, Line, Placed, Plan, Statement, Update};
use shiftlint_recurrence::{Outcome, Recurrence};
use shiftlint_site::Site;
use shiftlint_syntax::{ExprId, ExprKind, LastRung, NodeKind, Span, Tokens};

use super::attempt::NoRewrite;
use super::placement::Place;

/// Adds one for a minus sign to a length.
pub(super) fn with_sign(mut update: Update, site: &Site, recurrence: &Recurrence) -> Update {
    if let (true, Outcome::Counter { of, .. }) = (recurrence.counts_sign, &mut update.outcome) {
        let value = &site.variables[recurrence.input].text;
        let conversion = if site.body.has_block_values() { "usize::from" } else { "" };
        (*of, update.source) = (Some(recurrence.input), Some(format!("{conversion}({value} < 0)")));
    }
    update
}

/// The names in the part of a ladder that stays.
pub(super) fn kept_names(site: &Site) -> Vec<String> {
    let lead = site.candidate.form.last_rung().into_iter().flat_map(|rung| &rung.lead);
    let tokens = lead.flat_map(|span| site.body.tokens_in(span));
    tokens.filter(|it| it.is_name()).map(|it| it.text.to_owned()).collect()
}

impl Place<'_> {
    /// `None` if the statements can simply take the region's place.
    pub fn embed(
        &self,
        plan: &Plan,
        statements: &[Statement],
    ) -> Result<Option<Placed>, NoRewrite> {
        let (body, candidate) = (self.site.body, &self.site.candidate);
        let holder = &body.nodes[candidate.first];
        let Some((Statement::Tail(value) | Statement::Return(value), earlier)) =
            statements.split_last()
        else {
            return Ok(None);
        };
        let print = |value: Expression| Line::joined(&plan.print(&[Statement::Tail(value)]));
        if let Some(LastRung { lead, result, .. }) = candidate.form.last_rung() {
            if self.style.is_guarded && holder.kind != NodeKind::If {
                return Err(NoRewrite::NeedsStatements);
            }
            let kept = self.around(lead, &print(value.clone()), result.end..self.span.end)?;
            let is_whole = body.nodes[candidate.last].span.end == self.span.end;
            let is_in_block = body.is_in_block(candidate.first) && holder.kind != NodeKind::Ternary;
            return self
                .before(plan, earlier, kept, self.span.clone(), is_in_block, is_whole)
                .map(Some);
        }
        let is_part = candidate.form.is_expression() && holder.span != self.span;
        let needs_room = !self.language.has_block_expressions()
            && (self.style.keeps_loop() || !earlier.is_empty());
        if !(is_part || (holder.kind == NodeKind::Ternary && needs_room)) {
            return Ok(None);
        }
        let value = if self.stands_alone() { value.clone() } else { value.passed_to("") };
        let has_only_comments = earlier.iter().all(|it| matches!(it, Statement::Comment(_)));
        if !needs_room {
            let own = match earlier {
                [] => Statement::Tail(value),
                // A block that starts a statement is no operand.
                _ if has_only_comments && !self.stands_alone() => {
                    return Err(NoRewrite::NeedsStatements);
                }
                _ => Statement::Block(statements.to_vec()),
            };
            return Ok(Some(self.place(self.span.clone(), &plan.print(&[own]))));
        }
        let statement =
            body.nodes_around(self.span.start).find(|&it| body.nodes[it].kind != NodeKind::Ternary);
        // Another spelling needs no comment.
        let is_needed = self.style.keeps_loop() || !has_only_comments;
        let statement = statement
            .filter(|&it| is_needed && self.may_run_before(it))
            .ok_or(NoRewrite::NeedsStatements)?;
        let node = &body.nodes[statement];
        let kept = self.around(
            std::slice::from_ref(&(node.span.start..self.span.start)),
            &print(value),
            self.span.end..node.span.end,
        )?;
        self.before(
            plan,
            earlier,
            kept,
            node.span.clone(),
            body.is_in_block(statement),
            node.kind != NodeKind::Declaration,
        )
        .map(Some)
    }

    fn stands_alone(&self) -> bool {
        let body = self.site.body;
        let before = body.tokens.before(body.index_at(self.span.start));
        let after = body.tokens.text(body.index_at(self.span.end));
        matches!(before, "=" | "+=" | "-=" | "(" | "[" | "{" | "," | ";" | ":" | "=>" | "return")
            && matches!(after, ";" | ")" | "]" | "}" | ",")
    }

    /// Whether the counted value can be read at the start of the statement, and is the same there.
    fn may_run_before(&self, statement: usize) -> bool {
        let (body, node) = (self.site.body, &self.site.body.nodes[statement]);
        let lead = node.span.start..self.span.start;
        let changes = |id| body.target(id).is_some() || body.exprs[id].kind == ExprKind::Call;
        let is_conditional = ["?", "&&", "||"].iter().any(|it| body.tokens_in(&lead).has(it));
        let is_ready = |binding: Option<usize>| {
            binding.map_or(!is_conditional, |id| body.bindings[id].name.start < lead.start)
        };
        // The certificate takes the whole statement for the rewrite, so it may only name a local.
        let is_certifiable = |id: ExprId| {
            self.span.contains(&body.exprs[id].span.start)
                || body.local(id).is_some()
                || body.exprs[id].kind == ExprKind::Assign("=")
        };
        let is_ladder = self.site.candidate.form.is_ladder();
        (!is_ladder || body.exprs_in(&node.span).all(is_certifiable))
            && matches!(node.kind, NodeKind::Return | NodeKind::Simple | NodeKind::Declaration)
            && body.text.directives_in(&node.span).is_empty()
            && !body.exprs_in(&lead).any(changes)
            && self.site.variables.iter().all(|it| is_ready(it.binding))
    }

    /// `value` between these parts of the source, less the indentation of their first line.
    fn around(&self, lead: &[Span], value: &str, rest: Span) -> Result<Statement, NoRewrite> {
        let source = self.site.body.source;
        let mut text = lead.iter().flat_map(|it| &source[it.clone()]).copied().collect_vec();
        text.extend(value.as_bytes().iter().chain(&source[rest]));
        let text = String::from_utf8(text).map_err(|_| NoRewrite::DoesNotFit)?;
        let indentation =
            String::from_utf8_lossy(Layout::new(source, lead[0].clone()).indentation());
        let lines =
            text.lines().map(|line| line.strip_prefix(&*indentation).unwrap_or(line)).join("\n");
        Ok(Statement::Tail(Expression::quoted(&lines)))
    }

    /// Replaces `span` with `earlier` and then `kept`, in braces if they need them and `may_enclose`.
    fn before(
        &self,
        plan: &Plan,
        earlier: &[Statement],
        kept: Statement,
        span: Span,
        is_in_block: bool,
        may_enclose: bool,
    ) -> Result<Placed, NoRewrite> {
        if self.style.type_test.is_some() {
            return Err(NoRewrite::DoesNotFit);
        }
        let mut statements = [earlier, &[kept]].concat();
        let needs_block = !is_in_block && !earlier.is_empty();
        if may_enclose && (needs_block || self.language.needs_scope(&statements, None, self.style))
        {
            statements = vec![Statement::Block(statements)];
        } else if needs_block {
            return Err(NoRewrite::NeedsStatements);
        }
        Ok(self.place(span, &plan.print(&statements)))
    }
}

//! What happens on the way from a function's start to a region.

use itertools::Itertools;
use shiftlint_syntax::{Body, Candidate, ExprId, ExprKind, NodeId, NodeKind, Span, Tokens, covers};

use crate::types::is_int_literal;

/// Earlier statements of a block are forgotten, which keeps a long function linear.
const MAX_EARLIER_STATEMENTS: usize = 200;

/// One thing that happens on the way to the region.
pub(crate) enum Event {
    Run(NodeId),
    /// The condition has this value.
    Test(Span, bool),
    /// Something in the span may have run, any number of times.
    Forget(Span),
    /// The counter of an outer `for`, which only goes up from a literal.
    NotNegative(ExprId),
}

pub(crate) fn events_up_to(body: &Body, candidate: &Candidate) -> Vec<Event> {
    let mut events = events_in_statement(body, candidate);
    for (child, parent) in body.steps_up(candidate.first) {
        let (inner, outer) = (&body.nodes[child], &body.nodes[parent]);
        match (outer.kind, &outer.condition) {
            (NodeKind::Block | NodeKind::Label, _) => {
                let earlier = body.siblings(child).0;
                events.extend(
                    earlier.iter().rev().take(MAX_EARLIER_STATEMENTS).map(|&id| Event::Run(id)),
                );
                if earlier.len() > MAX_EARLIER_STATEMENTS || outer.kind == NodeKind::Label {
                    break;
                }
            }
            (NodeKind::If, Some(condition))
                if [outer.then, outer.otherwise].contains(&Some(child))
                    && body
                        .text
                        .directives_in(&(outer.span.start..inner.span.start))
                        .is_empty() =>
            {
                let is_certain = !body.is_conditional(condition, inner.span.start);
                events.push(if is_certain {
                    Event::Test(condition.clone(), outer.then == Some(child))
                } else {
                    Event::Forget(condition.clone())
                });
            }
            (NodeKind::Arm | NodeKind::Match | NodeKind::Declaration | NodeKind::Return, _) => {
                events.push(Event::Forget(outer.span.start..inner.span.start))
            }
            (NodeKind::Loop, condition) if outer.then == Some(child) => {
                let is_tested_first = condition.as_ref().filter(|condition| {
                    condition.end <= inner.span.start
                        && body.text.directives_in(&(outer.span.start..inner.span.start)).is_empty()
                });
                events.extend(rising_counter(body, parent).map(Event::NotNegative));
                events
                    .extend(is_tested_first.map(|condition| Event::Test(condition.clone(), true)));
                events.push(Event::Forget(outer.span.clone()));
            }
            _ => events.push(Event::Forget(outer.span.clone())),
        }
    }
    events.reverse();
    events
}

/// Those between the start of an expression's statement and the expression, the last one first.
fn events_in_statement(body: &Body, candidate: &Candidate) -> Vec<Event> {
    let (region, holder) = (&candidate.region, &body.nodes[candidate.first]);
    let Some(own) = body.exprs_in(region).next().filter(|_| candidate.form.is_expression()) else {
        return Vec::new();
    };
    let mut events = Vec::new();
    let outwards = std::iter::successors(Some(own), |&id| body.exprs[id].parent);
    let mut start = region.start;
    for (inner, outer) in outwards.tuple_windows() {
        let span_of = |id: ExprId| body.exprs[id].span.clone();
        match body.parts(outer) {
            (ExprKind::Choice, &[test, then, _]) if test != inner => {
                events.push(Event::Test(span_of(test), then == inner))
            }
            // The target changes only afterwards.
            (ExprKind::Assign(_), &[target, _]) if body.local(target).is_some() => {}
            _ => events
                .push(Event::Forget(body.exprs[outer].span.start..body.exprs[inner].span.start)),
        }
        start = start.min(body.exprs[outer].span.start);
    }
    let end = if holder.kind == NodeKind::Loop { holder.span.end } else { start };
    events.push(Event::Forget(holder.span.start..end));
    events
}

/// The `i` of the test in `for (int i = 0; i < n; i++)`, if nothing else changes it.
fn rising_counter(body: &Body, outer: NodeId) -> Option<ExprId> {
    let node = &body.nodes[outer];
    let (init, test, inside) =
        (node.init.as_ref()?, node.condition.as_ref()?, &body.nodes[node.then?].span);
    let (ExprKind::Binary("<"), &[counter, _]) = body.parts(body.sole_expr(test)?) else {
        return None;
    };
    let binding = body.local(counter)?;
    let local = &body.bindings[binding];
    let is_counter = |id: ExprId| body.target(id).and_then(|it| body.local(it)) == Some(binding);
    let start = match body.sole_expr(init).filter(|&it| is_counter(it)).map(|it| body.parts(it)) {
        Some((ExprKind::Assign("="), &[_, start])) => start,
        _ => body.sole_expr(local.init.as_ref().filter(|it| covers(init, it))?)?,
    };
    let step = body.sole_expr(&(test.end + 1..inside.start))?;
    // A narrower counter would wrap without undefined behaviour.
    let is_wide = ["int", "long", "long long", "int32_t", "int64_t", "ssize_t", "ptrdiff_t"]
        .contains(&local.declared.type_name.trim_start_matches("std::"));
    let rises = is_counter(step) && body.tokens_of(step).has("++");
    let is_own = !body.may_change(binding, inside) && !body.may_change(binding, test);
    (is_wide && rises && is_int_literal(body, start) && is_own && body.labels.is_empty())
        .then_some(counter)
}

//! Whether code that catches a panic can tell a rewrite from its loop. Both overflow on the same
//! inputs, but the loop has run some rounds by then, and the certificate does not compare unwinding.

use itertools::Itertools;
use shiftlint_syntax::{BindingId, Body, ExprId, ExprKind, NodeKind, Span, Tokens, Use};

use crate::other_builds::doubt::Doubt;

/// No loop has enough rounds to make a counter overflow that starts this low.
const LOW_START: u128 = 8;

pub(super) fn doubt(body: &Body, region: &Span) -> Option<Doubt> {
    let is_lasting_store = |id: ExprId| {
        body.target(id).is_some_and(|target| {
            body.local(target).is_none_or(|it| outlasts_panic(body, it, region))
        })
    };
    let may_overflow = |id: ExprId| match body.parts(id) {
        (ExprKind::Assign("+="), &[counter, step]) => {
            body.code(&body.exprs[step].span) != "1"
                || !body.local(counter).is_some_and(|it| starts_low(body, it, region))
        }
        (kind, _) => {
            matches!(kind, ExprKind::Assign("-=" | "*=") | ExprKind::Binary("+" | "-" | "*"))
        }
    };
    // The panic names the operator, and the rewrite may reach another counter's overflow first.
    let operators =
        body.exprs_in(region).filter(|&id| may_overflow(id)).filter_map(|id| {
            match body.parts(id) {
                (ExprKind::Assign(operator), _) => Some(*operator),
                _ => None,
            }
        });
    if !operators.into_iter().all_equal() {
        return Some(Doubt::OverflowOrder);
    }
    (body.exprs_in(region).any(may_overflow) && body.exprs_in(region).any(is_lasting_store))
        .then_some(Doubt::Unwinding)
}

/// Whether a closure or an `async` block captures the local, or a pointer to it may be kept.
fn outlasts_panic(body: &Body, binding: BindingId, region: &Span) -> bool {
    let declared = body.bindings[binding].name.start;
    let mut closures = body.nodes_around(region.start).map(|id| &body.nodes[id]);
    let mut blocks =
        body.text.braces_around(region.start).take_while(|it| it.span.start > declared);
    let earlier = body.mentions_in(binding, &(0..region.start));
    closures.any(|it| it.kind == NodeKind::Lambda && it.span.start > declared)
        || blocks.any(|brace| body.text.header_of(brace).has("async"))
        || earlier.iter().any(|&index| body.use_at(index) == Use::Lent)
}

/// Whether the local starts from a low literal each time that the loop is reached.
fn starts_low(body: &Body, binding: BindingId, region: &Span) -> bool {
    let local = &body.bindings[binding];
    let start = local.init.as_ref().map_or(&[][..], |init| body.tokens_in(init));
    let mut around = body.nodes_around(region.start).map(|id| &body.nodes[id]);
    matches!(start, [literal] if literal.integer().is_some_and(|it| it <= LOW_START))
        && !body.may_change(binding, &(0..region.start))
        && !around.any(|it| {
            matches!(it.kind, NodeKind::Loop | NodeKind::Lambda)
                && (local.name.start..region.start).contains(&it.span.start)
        })
}

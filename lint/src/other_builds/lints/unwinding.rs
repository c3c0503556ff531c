//! Whether code that catches a panic can tell a rewrite from its loop. Both overflow on the same
//! inputs, but the loop has run some rounds by then, and the certificate does not compare unwinding.

use shiftlint_syntax::{ASSIGNMENTS, BindingId, Body, NodeKind, Span, Tokens, Use};

/// No loop has enough rounds to make a counter overflow that starts this low.
const LOW_START: u128 = 8;

pub(super) fn doubt(body: &Body, region: &Span) -> Option<String> {
    let tokens = &body.tokens[..];
    let mut operators = body.index_at(region.start)..body.index_at(region.end);
    let is_lasting_store = |&index: &usize| {
        ASSIGNMENTS.contains(&tokens.text(index))
            && !is_initialiser(body, index)
            && assigned_local(body, index).is_none_or(|it| outlasts_panic(body, it, region))
    };
    let may_overflow = |index: usize| match tokens.text(index) {
        "+=" => !is_low_counter(body, index, region),
        "+" | "-" | "*" => body.ends_operand(index) && tokens.before(index) != "}",
        operator => matches!(operator, "-=" | "*="),
    };
    (operators.clone().any(may_overflow) && operators.any(|index| is_lasting_store(&index)))
        .then(|| "nothing reads what the loop has stored after an overflow panics in it".to_owned())
}

/// Whether the `=` at `index` is that of a `let`.
fn is_initialiser(body: &Body, index: usize) -> bool {
    body.tokens_in(&body.text.lead_up_to(body.tokens[index].start)).text(0) == "let"
}

/// The local that is the whole left side of the assignment at `index`.
fn assigned_local(body: &Body, index: usize) -> Option<BindingId> {
    let is_whole = matches!(body.tokens.before(index - 1), ";" | "{" | "}" | "=>");
    body.binding_at(body.tokens[index - 1].start).filter(|_| is_whole)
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

/// `n += 1`, where `n` starts from a low literal each time that the loop is reached.
fn is_low_counter(body: &Body, index: usize, region: &Span) -> bool {
    let Some(binding) = assigned_local(body, index) else { return false };
    let local = &body.bindings[binding];
    let start = local.init.as_ref().map_or(&[][..], |init| body.tokens_in(init));
    let mut around = body.nodes_around(region.start).map(|id| &body.nodes[id]);
    matches!(start, [literal] if literal.integer().is_some_and(|it| it <= LOW_START))
        && body.tokens.text(index + 1) == "1"
        && matches!(body.tokens.text(index + 2), ";" | "}")
        && !body.may_change(binding, &(0..region.start))
        && !around.any(|it| {
            matches!(it.kind, NodeKind::Loop | NodeKind::Lambda)
                && (local.name.start..region.start).contains(&it.span.start)
        })
}

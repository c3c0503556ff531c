//! What happens on the way from a function's start to a region.

use shiftlint_syntax::{Body, NodeId, NodeKind, Span, Tokens};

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
    NotNegative(Span),
}

pub(crate) fn events_up_to(body: &Body, region: NodeId) -> Vec<Event> {
    let mut events = Vec::new();
    for (child, parent) in body.steps_up(region) {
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
            (NodeKind::Arm | NodeKind::Match | NodeKind::Declaration | NodeKind::Return, _)
                if body.is_rust() =>
            {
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

/// The `i` of the test in `for (int i = 0; i < n; i++)`, if nothing else changes it.
fn rising_counter(body: &Body, outer: NodeId) -> Option<Span> {
    let node = &body.nodes[outer];
    let (init, test) =
        (body.tokens_in(node.init.as_ref()?), body.tokens_in(node.condition.as_ref()?));
    let inside = &body.nodes[node.then?].span;
    let step = body.tokens_in(&(test.span().end..inside.start)).joined();
    let [.., name, equals, start] = init else { return None };
    let binding = body.binding_at(test.first()?.start)?;
    // A narrower counter would wrap without undefined behaviour.
    let is_wide = ["int", "long", "long long", "int32_t", "int64_t", "ssize_t", "ptrdiff_t"]
        .contains(&body.bindings[binding].declared.type_name.trim_start_matches("std::"));
    let rises = [format!(";{}++)", name.text), format!(";++{})", name.text)]
        .contains(&step.replace(' ', ""));
    let is_plain = equals.text == "="
        && start.text.parse::<u16>().is_ok()
        && test.text(0) == name.text
        && test.text(1) == "<";
    let is_own = !body.may_change(binding, inside) && !body.may_change(binding, &test.span());
    (is_wide && rises && is_plain && is_own && body.labels.is_empty()).then(|| test[0].span())
}

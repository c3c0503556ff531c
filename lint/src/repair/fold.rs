//! Decides whether a counter's declaration and its return become part of the rewrite.

use itertools::Itertools;
use shiftlint_recurrence::{Effect, Int, Outcome};
use shiftlint_site::{Site, Type, Variable};
use shiftlint_syntax::{BindingId, NodeId, NodeKind, Tokens};

use super::declarations::{can_move, is_trivial_declaration};
use super::language::{Repairer, Style};
use super::locals::has_mention;

/// What becomes of the loop's only result, if its start value is a literal or absent.
#[derive(Clone, Debug)]
pub(super) enum Fold {
    None,
    /// `for (n = 0; ...)` becomes `n = count`.
    Init,
    /// Its declaration moves to the loop's place. `head` is that, up to the `=`.
    Declaration {
        binding: BindingId,
        head: String,
    },
    /// It goes, and the `return n` after the loop returns the count.
    Return {
        binding: BindingId,
        statement: NodeId,
        ty: Type,
    },
    /// It goes, and the count ends the Rust block.
    Tail {
        binding: BindingId,
        statement: NodeId,
    },
}

pub(super) fn of(
    site: &Site,
    language: &dyn Repairer,
    style: &Style,
    effect: &Effect,
) -> Option<Fold> {
    let (body, candidate) = (site.body, &site.candidate);
    let variable = site.variables.get(effect.slot).filter(|variable| !variable.escapes)?;
    let binding = variable.binding?;
    let local = &body.bindings[binding];
    // A count that wraps below zero would be written as a literal that fits only this build.
    let is_count = matches!(effect.outcome, Outcome::Counter { of: None, start: Some(_), amount }
        if Int::from(amount.base) >> (effect.ty.width - 1).max(15) <= 0);
    // gcc takes `n++` for a use, and a start value for none, so every build needs another.
    let later = candidate.region.end..usize::MAX;
    if !(is_count || language.moves_declaration(local, effect))
        || !has_mention(body, binding, &later, |offset, _| language.is_in_every_build(offset))
    {
        return None;
    }
    let init =
        body.nodes[candidate.first].init.as_ref().map_or(&[][..], |init| body.tokens_in(init));
    if matches!(init, [name, equals, value] if name.text == local.name.text && equals.text == "=" && value.is_number())
    {
        return Some(Fold::Init);
    }
    let declaration = local.sole_statement.filter(|&it| {
        is_trivial_declaration(body, binding) && (!style.keeps_loop() || can_move(site, style, it))
    })?;
    let earlier = body.siblings(candidate.first).0;
    let between = &earlier[earlier.binary_search(&declaration).ok()? + 1..];
    let gap = body.nodes[declaration].span.end..init.span().end.max(candidate.region.start);
    // A jump to a later label would pass the moved declaration by.
    let is_straight = !body.labels.iter().any(|label| local.scope.contains(label))
        && body.text.directives_in(&(local.name.start..gap.end)).is_empty();
    if body.is_named_in(binding, &gap)
        || !is_straight
        || !body.is_in_block(candidate.first)
        || candidate.first != candidate.last
        || variable.ty.in_source.starts_with("decltype")
    {
        return None;
    }
    // Behind a test of the type, the variable would end with its braces.
    let may_move = style.type_test.is_none()
        && (style.mixes_declarations
            || (init.is_empty()
                && between.iter().all(|&id| body.nodes[id].kind == NodeKind::Declaration)));
    into_result(site, language, variable, binding).or_else(|| {
        let head = head(site, binding, declaration).filter(|it| may_move && !it.contains('\n'))?;
        Some(Fold::Declaration { binding, head })
    })
}

/// If all that reads the variable is a `return` or a tail right after the loop.
fn into_result(
    site: &Site,
    language: &dyn Repairer,
    variable: &Variable,
    binding: BindingId,
) -> Option<Fold> {
    let (body, mut later) = (site.body, site.body.siblings(site.candidate.first).1.iter().copied());
    let statement = later.find(|&id| body.nodes[id].span.start >= language.region_end())?;
    let span = &body.nodes[statement].span;
    if !body.text.directives_in(&(site.candidate.region.start..span.end)).is_empty()
        || body.is_named_in(binding, &(span.end..usize::MAX))
    {
        return None;
    }
    let own = body.bindings[binding].name.text;
    match body.tokens_in(span).iter().map(|token| token.text).collect_vec()[..] {
        ["return", name, ";"] | ["return", "(", name, ")", ";"] if name == own => {
            let own_type = Some(&variable.ty).filter(|ty| language.may_return_as(ty));
            let ty = site.return_type.as_ref().or(own_type)?.clone();
            Some(Fold::Return { binding, statement, ty })
        }
        [name] if name == own && body.is_tail(statement) => Some(Fold::Tail { binding, statement }),
        _ => None,
    }
}

/// The declaration without its value, and without a `mut` that only the loop needed.
fn head(site: &Site, binding: BindingId, declaration: NodeId) -> Option<String> {
    let (body, local) = (site.body, &site.body.bindings[binding]);
    let tokens = body.tokens_in(&body.nodes[declaration].span);
    let last = if local.init.is_some() { "=" } else { ";" };
    let head = tokens[..tokens.outermost().find(|&index| tokens.text(index) == last)?].span();
    let is_changed_later = body.may_change(binding, &(site.candidate.region.end..usize::MAX));
    let cut = local.mutability.clone().filter(|_| !is_changed_later).unwrap_or(head.end..head.end);
    Some(body.spelling(&(head.start..cut.start)) + &body.spelling(&(cut.end..head.end)))
}

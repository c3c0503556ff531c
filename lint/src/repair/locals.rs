//! Deletes the locals that only the loop used, or keeps them in use.

use itertools::Itertools;
use shiftlint_fixes::Layout;
use shiftlint_site::Variable;
use shiftlint_syntax::{BindingId, Body, Span, Use, covers, find_word};

use super::declarations;
use super::language::{Repairer, Style};
use super::removal::{Leftovers, Removal, discard};

/// Whether `span` has a mention of the local that `counts` accepts, given its offset and its use.
pub(super) fn has_mention(
    body: &Body,
    binding: BindingId,
    span: &Span,
    counts: impl Fn(usize, Use) -> bool,
) -> bool {
    let local = &body.bindings[binding];
    match body.mentions_in(binding, span) {
        // Any of the name's occurrences may be the one in a format string.
        [] if body.is_named_in(binding, span) => {
            let span = span.start.max(local.scope.start)..span.end.min(local.scope.end);
            let name = body.spelling(&local.name.span());
            find_word(&body.source[span.clone()], &name)
                .all(|at| counts(span.start + at, Use::Read))
        }
        mentions => mentions.iter().any(|&it| counts(body.tokens[it].start, body.use_at(it))),
    }
}

pub(super) fn tidy(language: &dyn Repairer, style: &Style, mut removal: Removal) -> Leftovers {
    let (site, removed) = (removal.site, removal.span.clone());
    let (body, mut leftovers) = (site.body, Leftovers::default());
    let mentioned = body.tokens_in(&removed).iter().filter_map(|it| body.binding_at(it.start));
    for binding in mentioned.unique() {
        let local = &body.bindings[binding];
        let outside = [local.scope.start..removed.start, removed.end..local.scope.end];
        let is_certain_use = |offset, mention| {
            language.counts_as_use(mention)
                && language.is_in_every_build(offset)
                && !removal.may_remove(offset)
        };
        let ends_unread = body.mentions_in(binding, &outside[1]).is_empty()
            && language.may_end_unread(binding, &removal);
        if removal.writes(local.name.text)
            || local.name.text == "self"
            || removed.contains(&local.name.start)
            || removal.undeclared.contains(&binding)
            || (!ends_unread
                && outside.iter().any(|it| has_mention(body, binding, it, is_certain_use)))
        {
            continue;
        }
        let is_private = |it: &Variable| it.binding == Some(binding) && !it.escapes;
        let can_go = !site.is_self_contained
            && site.variables.iter().any(is_private)
            && !outside.iter().any(|span| body.is_named_in(binding, span))
            && declarations::is_needless(site, binding, removal.written);
        let statement = local.sole_statement.filter(|&id| {
            can_go
                && body.is_in_block(id)
                && (!style.keeps_loop() || declarations::can_move(site, style, id))
        });
        match statement.map(|id| &body.nodes[id].span) {
            Some(span) if !body.is_conditional(span, removed.start) && !covers(&removed, span) => {
                removal.undeclared.push(binding)
            }
            _ => leftovers.before_stores.push(discard(&body.spelling(&local.name.span()))),
        }
    }
    let declarations = removal.undeclared.iter().filter_map(|&id| body.bindings[id].sole_statement);
    leftovers.deleted = declarations.sorted().map(|id| body.nodes[id].span.clone()).collect();
    leftovers
        .edits
        .extend(leftovers.deleted.iter().map(|it| Layout::new(body.source, it.clone()).delete()));
    language.tidy(&removal, &mut leftovers);
    leftovers
}

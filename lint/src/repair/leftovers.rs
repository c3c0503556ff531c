//! Tidies what a removed loop leaves behind, so that the fix adds no warning.

use shiftlint_fixes::layout::Layout;
use shiftlint_fixes::{Destination, Plan, Update};
use shiftlint_recurrence::Outcome;
use shiftlint_site::{Name, Site, Variable};
use shiftlint_syntax::{
    BindingId, Body, Brace, Edit, Hit, Language, Span, Text, Token, Tokens, Use, covers, find_word,
};

use crate::change::JointEdit;

#[derive(Default)]
pub(super) struct Leftovers {
    pub edits: Vec<Edit>,
    pub joint_edits: Vec<JointEdit>,
    /// Statements that keep a name in use.
    pub lines: Vec<String>,
}

/// Whether the local starts as a literal, or with no value, in a statement of its own.
pub(super) fn has_trivial_declaration(body: &Body, binding: BindingId) -> bool {
    let local = &body.bindings[binding];
    let is_trivial = |token: &Token| {
        token.is_number() || matches!(token.text, "-" | "<<" | "(" | ")" | "true" | "false")
    };
    local.sole_statement.is_some_and(|statement| {
        let span = &body.nodes[statement].span;
        let before = body.tokens.before(body.index_at(span.start));
        let is_bare = matches!(before, "{" | "}" | ";" | "(") && !body.nodes[statement].has_error;
        is_bare
            && body.text.comments_in(span).is_empty()
            && local.init.as_ref().is_none_or(|init| body.tokens_in(init).iter().all(is_trivial))
    })
}

/// Whether every build has the code at `offset`: it is under no `#if` of its own, and in no macro's
/// arguments, which `assert` and its like may drop.
fn is_in_every_build(site: &Site, offset: usize) -> bool {
    let (text, start) = (site.body.text, site.candidate.region.start);
    if text.language == Language::Rust {
        let is_gated = |lead: Span| {
            text.tokens(&lead).windows(2).any(|it| it[0].text == "[" && it[1].text == "cfg")
        };
        let outer = text.braces_around(offset).filter(|brace| !brace.span.contains(&start));
        let mut leads = outer.map(|brace| brace.span.start).chain([offset]);
        return !leads.any(|end| is_gated(text.lead_up_to(end)));
    }
    let lead = text.tokens(&text.lead_up_to(offset));
    let is_macro = |name: &str| {
        name.contains("assert")
            || site.symbols.is_macro(name)
            || (name.len() > 1 && name.chars().all(|c| c.is_ascii_uppercase() || c == '_'))
    };
    let mut brackets =
        std::iter::successors(lead.enclosing(lead.len()), |&open| lead.enclosing(open));
    text.branches_around(offset).all(|branch| branch.span.contains(&start))
        && !brackets.any(|open| lead.text(open) == "(" && is_macro(lead.before(open)))
}

/// Whether every build names the local in this span.
pub(super) fn is_always_named(site: &Site, binding: BindingId, span: &Span) -> bool {
    let (body, mentions) = (site.body, site.body.mentions_in(binding, span));
    match mentions {
        // In a format string.
        [] => body.is_named_in(binding, span),
        _ => mentions.iter().any(|&index| is_in_every_build(site, body.tokens[index].start)),
    }
}

/// The innermost Rust module around `offset`.
fn module_around(text: &Text, offset: usize) -> Option<usize> {
    let is_module = |brace: &&Brace| {
        text.language == Language::Rust
            && text.header_of(brace).iter().rev().nth(1).is_some_and(|it| it.text == "mod")
    };
    text.braces_around(offset).find(is_module).map(|brace| brace.span.start)
}

/// Whether code outside `removed` changes the local.
pub(super) fn is_changed_elsewhere(body: &Body, binding: BindingId, removed: &Span) -> bool {
    body.may_change(binding, &(0..removed.start))
        || body.may_change(binding, &(removed.end..usize::MAX))
}

/// The Rust locals that the rewrite stores only because a pointer, a macro or another `cfg` might
/// read them.
pub(super) fn unread_stores<'s>(site: &'s Site, plan: &Plan) -> impl Iterator<Item = &'s str> {
    let (body, last) = (site.body, site.candidate.last);
    let end = site.candidate.region.end;
    let is_overwritten_in_a_build = |binding| {
        body.mentions_in(binding, &(end..usize::MAX)).first().is_some_and(|&next| {
            let mut around = body.nodes_around(body.tokens[next].start);
            body.use_at(next) == Use::Overwritten
                && around.any(|id| body.is_conditional(&body.nodes[id].span, end))
        })
    };
    let is_unread = |variable: &&Variable| {
        let is_dead = |binding| {
            (variable.escapes && !body.is_live_after(binding, last))
                || is_overwritten_in_a_build(binding)
        };
        body.is_rust() && is_stored(plan, variable) && variable.binding.is_some_and(is_dead)
    };
    let unread: Vec<&Variable> = site.variables.iter().filter(is_unread).collect();
    unread.into_iter().map(|variable| &*variable.text)
}

fn is_stored(plan: &Plan, variable: &Variable) -> bool {
    plan.updates.iter().any(|update| match &update.destination {
        Destination::Modified(text) | Destination::Assigned(text) => *text == variable.text,
        Destination::Returned | Destination::Yielded => false,
    })
}

/// `removed` goes, and `written` takes its place. `folded` is a local whose declaration goes too.
pub(super) fn tidy(
    site: &Site,
    hits: &[Hit],
    plan: &Plan,
    removed: &Span,
    written: &[Token],
    folded: Option<BindingId>,
    may_delete: bool,
) -> Leftovers {
    let body = site.body;
    let mut leftovers = Leftovers::default();
    let keep = |name: &str| {
        if body.is_rust() { format!("let _ = {name};") } else { format!("(void){name};") }
    };
    for variable in &site.variables {
        let Some(binding) = variable.binding.or_else(|| {
            body.binding_at(
                body.tokens_in(&variable.span).iter().find(|token| token.is_name())?.start,
            )
        }) else {
            continue;
        };
        let local = &body.bindings[binding];
        if Some(binding) == folded
            || local.name.text == "self"
            || (removed.contains(&local.name.start) && !written.has(local.name.text))
        {
            continue;
        }
        let outside = [local.scope.start..removed.start, removed.end..local.scope.end];
        let is_named = outside.iter().any(|span| body.is_named_in(binding, span));
        let is_overwritten = |span: &Span| {
            body.mentions_in(binding, span).iter().all(|&index| match body.use_at(index) {
                Use::Overwritten => true,
                // A macro may do nothing but set its argument.
                Use::Modified | Use::Lent => !body.is_rust(),
                Use::Read => false,
            })
        };
        let is_only_set = outside.iter().all(is_overwritten)
            && outside.iter().any(|span| !body.mentions_in(binding, span).is_empty());
        let last = body.mentions_in(binding, &outside[0]).last();
        let ends_unread = body.mentions_in(binding, &outside[1]).is_empty()
            && match variable.binding {
                Some(_) => {
                    body.is_rust()
                        && last.is_some_and(|&index| body.use_at(index) == Use::Overwritten)
                }
                // What looks like a read of an array or a struct may only set a part of it.
                None => !body.is_rust(),
            };
        let is_always_used = outside.iter().any(|span| is_always_named(site, binding, span));
        let is_unused =
            !written.has(local.name.text) && (!is_always_used || is_only_set || ends_unread);
        let statement = local.sole_statement.map(|statement| body.nodes[statement].span.clone());
        let can_go =
            may_delete && !is_named && !variable.escapes && has_trivial_declaration(body, binding);
        match statement.clone().filter(|span| {
            can_go
                && body.is_in_block(local.sole_statement.unwrap_or(0))
                && !body.is_conditional(span, removed.start)
                && !covers(removed, span)
        }) {
            Some(span) if is_unused => {
                leftovers.edits.push(Layout::new(body.source, span).delete());
                continue;
            }
            _ if is_unused => leftovers.lines.push(keep(&body.spelling(&local.name.span()))),
            _ => {}
        }
        // rustc warns of a start value that the rewrite only overwrites.
        let is_reset = |update: &Update| {
            matches!(update.outcome, Outcome::Constant(_))
                && update.destination == Destination::Modified(variable.text.clone())
        };
        let mentions = written.iter().filter(|token| token.text == local.name.text).count();
        if body.is_rust()
            && variable.binding.is_some()
            && mentions == 1
            && plan.updates.iter().any(is_reset)
        {
            leftovers.lines.push(keep(&variable.text));
        }
        if let Some(span) = local.mutability.clone().filter(|_| {
            variable.binding.is_some() && !variable.escapes && !is_stored(plan, variable)
        }) {
            let changing = local.mentions.iter().filter(|&&index| body.use_at(index) != Use::Read);
            let changes: Vec<usize> = changing
                .map(|&index| body.tokens[index].start)
                .filter(|start| !removed.contains(start))
                .collect();
            let is_rebinding =
                local.init.as_ref().is_some_and(|init| body.code(init) == local.name.text);
            // Without its `mut`, `let mut v = v;` would say nothing.
            let edit =
                match statement.filter(|_| is_rebinding && local.declared.type_name.is_empty()) {
                    Some(statement) => Layout::new(body.source, statement).delete(),
                    None => Edit::new(span, ""),
                };
            if changes.is_empty() {
                leftovers.edits.push(edit)
            } else {
                leftovers.joint_edits.push(JointEdit { edit, stores: changes })
            }
        }
    }
    let region = body.tokens_in(removed);
    for name in
        site.environment.names.iter().filter(|name| {
            name.warns_if_unused && region.has(&name.name) && !written.has(&name.name)
        })
    {
        // Other fixes may remove the other uses.
        let may_go = |start: usize| {
            let earlier = &hits[..hits.partition_point(|hit| hit.start() <= start)];
            matches!(earlier.last(), Some(Hit::Loop(span)) if span.contains(&start))
        };
        let code = body.text.code.as_bytes();
        let is_own = !site.symbols.own_symbols(&name.name, removed.start).is_empty();
        // Another function's namesake is no use of a local constant or import.
        let is_local = body.is_rust()
            && body.tokens.iter().any(|it| {
                let lead = || body.tokens_in(&body.text.lead_up_to(it.start));
                it.text == name.name
                    && (lead().has("use") || body.tokens.before(body.index_at(it.start)) == "const")
            });
        let others = find_word(code, &name.name)
            .filter(|start| !is_local || body.function.body.contains(start))
            .filter(|&start| !removed.contains(&start) && !may_go(start))
            .filter(|&start| is_in_every_build(site, start))
            .filter(|&it| module_around(body.text, it) == module_around(body.text, removed.start))
            .take(2)
            .count();
        if others <= usize::from(is_own || body.is_rust()) && (is_own || body.is_rust()) {
            let last = region.iter().position(|token| token.text == name.name).unwrap_or(0);
            let first = last
                - region[..last]
                    .rchunks(2)
                    .take_while(|run| run.text(1) == "::" && run[0].is_name())
                    .count()
                    * 2;
            leftovers.lines.push(keep(&body.spelling(&region[first..=last].span())));
        }
    }
    // A typedef in a function is warned of too.
    let is_local_alias = |name: &&Name| {
        let mut uses =
            body.tokens.iter().filter(|it| it.text == name.name && !removed.contains(&it.start));
        name.aliased.is_some()
            && region.has(&name.name)
            && !written.has(&name.name)
            && uses.next().is_some_and(|first| {
                name.origins.iter().any(|it| it.1 == first.start)
                    || body.tokens.before(body.index_at(first.start)) == "type"
            })
            && !uses.any(|token| is_in_every_build(site, token.start))
    };
    let aliases = site.environment.names.iter().filter(is_local_alias);
    leftovers.lines.extend(aliases.map(|Name { name, .. }| {
        if body.is_rust() { format!("let _: {name};") } else { format!("(void)sizeof({name});") }
    }));
    leftovers
}

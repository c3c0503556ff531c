//! Prevents the warnings of rustc and clippy about what the removed code leaves behind.

use itertools::Itertools;
use shiftlint_fixes::{Destination, Expression, Layout, Statement};
use shiftlint_recurrence::Outcome;
use shiftlint_site::Site;
use shiftlint_syntax::{BindingId, Body, Edit, Token, Tokens, Use};

use super::context;
use crate::change::JointEdit;
use crate::repair::attempt::Caveat;
use crate::repair::removal::{Leftovers, Removal, discard};

const ITEM_KEYWORDS: [&str; 9] =
    ["use", "const", "static", "type", "fn", "struct", "enum", "impl", "mod"];

pub(super) fn tidy_variables(removal: &Removal, leftovers: &mut Leftovers) {
    let (site, body) = (removal.site, removal.site.body);
    for variable in &site.variables {
        let Some(binding) = variable.binding.filter(|it| !removal.undeclared.contains(it)) else {
            continue;
        };
        let local = &body.bindings[binding];
        let store = removal.plan.updates.iter().find(|update| {
            matches!(&update.destination, Destination::Modified(it) | Destination::Assigned(it) if *it == variable.text)
        });
        let Some(store) = store else {
            if !variable.escapes
                && local.name.text != "self"
                && !removal.span.contains(&local.name.start)
            {
                remove_mut(removal, binding, leftovers);
            }
            continue;
        };
        // rustc warns of a start value that the rewrite only overwrites, and of a store that nothing reads.
        if matches!(store.outcome, Outcome::Constant(_))
            && removal.written.iter().filter(|name| *name == local.name.text).count() == 1
            && (local.init.is_some() || local.sole_statement.is_none())
        {
            leftovers.before_stores.push(discard(&variable.text));
        }
        if (variable.escapes && !body.is_live_after(binding, site.candidate.last))
            || is_overwritten_in_a_build(body, binding, site.candidate.region.end)
        {
            leftovers.after_stores.push(discard(&variable.text));
        }
        if is_first_assigned_by_loop(site, binding) {
            leftovers.assumptions.push(Caveat::LateInit(variable.text.clone()));
        }
    }
}

fn is_overwritten_in_a_build(body: &Body, binding: BindingId, after: usize) -> bool {
    body.mentions_in(binding, &(after..usize::MAX)).first().is_some_and(|&next| {
        let mut around = body.nodes_around(body.tokens[next].start);
        body.use_at(next) == Use::Overwritten
            && around.any(|id| body.is_conditional(&body.nodes[id].span, after))
    })
}

/// Whether the local is declared without a value, and the first statement to mention it holds the loop.
fn is_first_assigned_by_loop(site: &Site, binding: BindingId) -> bool {
    let (body, local) = (site.body, &site.body.bindings[binding]);
    local.sole_statement.filter(|_| local.init.is_none()).is_some_and(|declaration| {
        let mut later = body.siblings(declaration).1.iter().map(|&id| &body.nodes[id].span);
        let first = later.find(|span| body.is_named_in(binding, span));
        first.is_some_and(|span| span.contains(&site.candidate.region.start))
    })
}

/// For a local that the rewrite does not change.
fn remove_mut(removal: &Removal, binding: BindingId, leftovers: &mut Leftovers) {
    let (body, local) = (removal.site.body, &removal.site.body.bindings[binding]);
    let Some(keyword) = local.mutability.clone() else { return };
    let changing = local.mentions.iter().filter(|&&index| body.use_at(index) != Use::Read);
    let starts = changing.map(|&index| body.tokens[index].start);
    let stores = starts.filter(|start| !removal.span.contains(start)).collect_vec();
    // Without its `mut`, `let mut v = v;` would say nothing.
    let is_rebinding = local.declared.type_name.is_empty()
        && local.init.as_ref().is_some_and(|init| body.code(init) == local.name.text);
    let edit = match local.sole_statement.filter(|_| is_rebinding) {
        Some(statement) => Layout::new(body.source, body.nodes[statement].span.clone()).delete(),
        None => Edit::new(keyword, ""),
    };
    if stores.is_empty() {
        leftovers.edits.push(edit)
    } else {
        leftovers.joint_edits.push(JointEdit { edit, stores })
    }
}

/// Keeps the constants, aliases and imports in use that the rewrite no longer names.
pub(super) fn keep_items(removal: &Removal, leftovers: &mut Leftovers) {
    let (site, body) = (removal.site, removal.site.body);
    let paths = removal.dropped_names().into_iter().map(|index| removal.path_to(index));
    // A whole path comes before its beginnings, which it keeps in use.
    let mut kept: Vec<&str> = Vec::new();
    let mut statements = Vec::new();
    for path in paths.unique_by(|path| path.joined()).collect_vec().into_iter().rev() {
        let (name, text) = (path.text(path.len() - 1), body.spelling(&path.span()));
        match site.environment.get(name).filter(|it| !it.origins.is_empty()) {
            _ if kept.contains(&name) || is_used_elsewhere(removal, path) => {}
            Some(item) if item.warns_if_unused => statements.push(discard(&text)),
            Some(_) => statements.push(Statement::DiscardType(Expression::quoted(&text))),
            None if path.len() == 1 && context::is_imported(body.text, name) => {
                leftovers.assumptions.push(Caveat::LeftUnused(text))
            }
            None => continue,
        }
        kept.extend(path.split_last().into_iter().flat_map(|it| it.1).map(|token| token.text));
    }
    leftovers.before_stores.extend(statements.into_iter().rev());
}

/// Only the loop's own function counts: any other may be dead code, or absent from a build.
fn is_used_elsewhere(removal: &Removal, path: &[Token]) -> bool {
    let (body, tokens) = (removal.site.body, &removal.site.body.tokens);
    let name = path.text(path.len() - 1);
    let is_use = |tokens: &[Token], at: usize| {
        tokens.text(at) == name && tokens.before(at) != "." && tokens.text(at + 1) != ":"
    };
    let in_signature =
        |at: usize| path.len() == 1 && is_use(&body.header, at) && body.header.before(at) != "::";
    let is_certain = |&at: &usize| {
        let start = tokens[at].start;
        is_use(tokens, at)
            && removal.path_to(at).joined() == path.joined()
            && !removal.may_remove(start)
            && !context::is_gated(removal.site, start)
            && context::macros_around(body, start).next().is_none()
    };
    // An inner item may be dead code too, or give the name another meaning.
    let all = tokens.iter().positions(|token| token.text == name).collect_vec();
    !all.iter().any(|&at| context::follows_keyword(body, at, &ITEM_KEYWORDS))
        && ((0..body.header.len()).any(in_signature) || all.iter().any(is_certain))
}

//! Which declarations of locals can go with the loop.

use shiftlint_site::{Site, Variable};
use shiftlint_syntax::{BindingId, Body, ExprKind, NodeId, NodeKind, Span, Token, Tokens};

use super::language::Style;

/// Whether the local has a statement of its own, and `allows` each token of its start value.
fn is_declared_with(body: &Body, binding: BindingId, allows: impl Fn(&Token) -> bool) -> bool {
    let local = &body.bindings[binding];
    local.sole_statement.is_some_and(|statement| {
        let span = &body.nodes[statement].span;
        let before = body.tokens.before(body.index_at(span.start));
        let is_bare = matches!(before, "{" | "}" | ";" | "(") && !body.nodes[statement].has_error;
        is_bare
            && body.text.comments_in(span).is_empty()
            && local.init.as_ref().is_none_or(|init| body.tokens_in(init).iter().all(allows))
    })
}

fn is_trivial(token: &Token) -> bool {
    token.is_number() || matches!(token.text, "-" | "<<" | "(" | ")" | "true" | "false")
}

/// Whether the local starts as a literal, or with no value, in a statement of its own.
pub(super) fn is_trivial_declaration(body: &Body, binding: BindingId) -> bool {
    is_declared_with(body, binding, is_trivial)
}

/// The same, but its value may also be computed from locals that the rewrite has `written` too.
pub(super) fn is_needless(site: &Site, binding: BindingId, written: &[String]) -> bool {
    let (body, local) = (site.body, &site.body.bindings[binding]);
    let is_pure = |token: &Token| {
        let operand = body.binding_at(token.start).map(|id| &body.bindings[id].declared);
        is_trivial(token)
            || matches!(token.text, ">>" | "+" | "*" | "sizeof")
            || (operand.is_some_and(|it| it.indirections == 0)
                && written.iter().any(|it| it == token.text))
    };
    is_trivial_declaration(body, binding)
        || (is_declared_with(body, binding, is_pure)
            && local.sole_statement.is_some_and(|it| is_quiet_after(site, it)))
}

/// The statements from one that stands beside the loop, or in its first clause, up to the loop.
fn between<'s>(site: &'s Site, declaration: NodeId) -> Option<&'s [NodeId]> {
    let (body, first) = (site.body, site.candidate.first);
    let earlier = body.siblings(first).0;
    match earlier.binary_search(&declaration) {
        Ok(position) => Some(&earlier[position + 1..]),
        Err(_) => body.nodes[first]
            .init
            .as_ref()
            .filter(|it| it.start == body.nodes[declaration].span.start)
            .map(|_| &[][..]),
    }
}

/// Whether nothing from the declaration up to the loop can change a variable, in any build.
fn is_quiet_after(site: &Site, declaration: NodeId) -> bool {
    let (body, start) = (site.body, site.body.nodes[declaration].span.start);
    let init = body.nodes[site.candidate.first].init.as_ref();
    let gap: Span = start..init.map_or(site.candidate.region.start, |it| it.end);
    let acts = |id: usize| {
        matches!(
            body.exprs[id].kind,
            ExprKind::Call
                | ExprKind::Increment
                | ExprKind::Assign(_)
                | ExprKind::Borrow { .. }
                | ExprKind::Nested
                | ExprKind::Unknown
        )
    };
    between(site, declaration)
        .is_some_and(|all| all.iter().all(|&id| body.nodes[id].kind == NodeKind::Declaration))
        && !body.exprs_in(&gap).any(acts)
        && body.text.directives_in(&gap).is_empty()
        && !body.tokens_in(&gap).iter().any(|it| it.is_name() && site.symbols.is_macro(it.text))
}

/// Whether the declaration can stand just before the loop, on the side of a guard that no compiler here reads.
pub(super) fn can_move(site: &Site, style: &Style, declaration: NodeId) -> bool {
    let body = site.body;
    let are_declarations =
        |all: &[NodeId]| all.iter().all(|&id| body.nodes[id].kind == NodeKind::Declaration);
    body.labels.is_empty()
        && body
            .text
            .directives_in(&(body.nodes[declaration].span.start..site.candidate.region.start))
            .is_empty()
        && between(site, declaration)
            .is_some_and(|it| style.mixes_declarations || are_declarations(it))
}

/// The local that the variable is only a copy of, made for the loop to use up.
pub(super) fn original_of<'a>(
    site: &Site<'a>,
    style: &Style,
    variable: &Variable,
) -> Option<&'a str> {
    let (body, region) = (site.body, &site.candidate.region);
    let binding = variable.binding.filter(|_| !variable.is_live && !variable.escapes)?;
    let (copy, declaration) = (&body.bindings[binding], body.bindings[binding].sole_statement?);
    let [name]: &[Token<'a>] = body.tokens_in(copy.init.as_ref()?) else { return None };
    let source = body.binding_at(name.start)?;
    let (own, other) = (&copy.declared, &body.bindings[source].declared);
    let span = name.span().end..region.end;
    let is_same = (own.type_name.is_empty() || own.type_name == other.type_name)
        && !(own.is_shared || other.is_shared)
        && !body.may_change(source, &span)
        && !body
            .bindings
            .iter()
            .any(|it| it.name.text == name.text && span.contains(&it.name.start));
    let is_private = [0..region.start, region.end..usize::MAX]
        .iter()
        .all(|it| body.mentions_in(binding, it).is_empty());
    (is_same
        && is_private
        && name.text != copy.name.text
        && is_needless(site, binding, &[name.text.to_owned()])
        && (!style.keeps_loop() || can_move(site, style, declaration)))
    .then_some(name.text)
}

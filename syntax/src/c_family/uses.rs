//! What C and C++ may do to a variable that is not plainly assigned.

use crate::body::Body;
use crate::declaration::names_integer;
use crate::edit::covers;
use crate::tokens::Tokens;
use crate::tree::{Binding, Expr, ExprId, ExprKind, NodeKind, Use};

/// Whether the callee takes its arguments by value or by constant reference, and is no macro that
/// does more.
fn only_reads(body: &Body, callee: ExprId) -> bool {
    let name = body.tokens_of(body.unparenthesized(callee));
    matches!(&*name.joined(), "assert" | "std::min" | "std::max")
        || names_integer(name.before(name.len()))
}

pub fn use_in_c(body: &Body, id: ExprId) -> Use {
    match body.exprs[id].parent.map(|parent| body.parts(parent)) {
        Some((ExprKind::Borrow { .. }, _)) => Use::Lent,
        // The callee may be a macro that is not at hand.
        Some((ExprKind::Call, &[callee, ..])) if !only_reads(body, callee) => Use::Modified,
        _ => Use::Read,
    }
}

/// A reference may bind wherever the variable stands as itself and not for its value.
pub fn use_in_cpp(body: &Body, id: ExprId) -> Use {
    let lent_if = |may_bind: bool| if may_bind { Use::Lent } else { Use::Read };
    let Some(parent) = body.exprs[id].parent else {
        return lent_if(may_bind_in_statement(body, id));
    };
    match body.parts(parent) {
        (ExprKind::Borrow { .. } | ExprKind::List, _) => Use::Lent,
        (ExprKind::Call, &[callee, ..]) => lent_if(!only_reads(body, callee)),
        (ExprKind::Cast(to), _) => lent_if(body.code(to).contains('&')),
        (ExprKind::Choice | ExprKind::Binary(","), &[first, ..]) if first != id => {
            body.use_of(parent)
        }
        // `stream >> v`.
        (ExprKind::Binary(">>"), &[left, _]) if left != id && !is_integer(body, left) => {
            Use::Modified
        }
        _ => Use::Read,
    }
}

fn has_integer_type(local: &Binding) -> bool {
    local.declared.type_name.split(' ').all(names_integer)
}

fn is_integer(body: &Body, id: ExprId) -> bool {
    body.exprs[id].kind == ExprKind::Number
        || body.local(id).is_some_and(|local| has_integer_type(&body.bindings[local]))
}

/// Whether it is captured, or initialises a variable that may be a reference.
fn may_bind_in_statement(body: &Body, id: ExprId) -> bool {
    let Expr { span, node, .. } = &body.exprs[id];
    let is_copy = |local: &Binding| {
        let type_name = &local.declared.type_name;
        let source = body.local(id).map(|source| &body.bindings[source].declared.type_name);
        local.init.as_ref().is_some_and(|init| covers(init, span))
            && !local.declared.is_shared
            && (type_name.is_empty() || has_integer_type(local) || Some(type_name) == source)
    };
    match body.nodes[*node].kind {
        NodeKind::Declaration => !body.bindings.iter().any(is_copy),
        kind => kind == NodeKind::Lambda,
    }
}

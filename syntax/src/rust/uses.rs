//! What Rust may do to a variable that is not plainly assigned.

use crate::body::Body;
use crate::edit::covers;
use crate::text::find_word;
use crate::tokens::Tokens;
use crate::tree::{ExprId, ExprKind, Use};

pub fn use_in_rust(body: &Body, id: ExprId) -> Use {
    let modified_if = |may_change: bool| if may_change { Use::Modified } else { Use::Read };
    let Some(parent) = body.exprs[id].parent else {
        let statement = body.tokens_in(&body.nodes[body.exprs[id].node].span);
        return modified_if(
            statement.windows(2).any(|it| it[0].text == "ref" && it[1].text == "mut"),
        );
    };
    match body.exprs[parent].kind {
        ExprKind::Borrow { .. } if may_become_pointer(body, parent) => Use::Lent,
        ExprKind::Borrow { is_mutable } => modified_if(is_mutable),
        ExprKind::Member(method) => {
            modified_if(body.call_of(parent).is_some() && takes_mut_self(body, method))
        }
        // `(a, v) = ...`.
        ExprKind::List => modified_if(is_in_target(body, parent)),
        _ => Use::Read,
    }
}

fn is_in_target(body: &Body, list: ExprId) -> bool {
    let mut outer = std::iter::successors(body.exprs[list].parent, |&id| body.exprs[id].parent);
    outer.any(|id| {
        body.target(id).is_some_and(|it| {
            body.exprs[it].kind == ExprKind::List
                && covers(&body.exprs[it].span, &body.exprs[list].span)
        })
    })
}

/// The borrow checker does not follow a pointer.
fn may_become_pointer(body: &Body, borrow: ExprId) -> bool {
    let is_cast = |parent: ExprId| matches!(body.exprs[parent].kind, ExprKind::Cast(_));
    body.exprs[borrow].parent.is_some_and(is_cast)
        || body.tokens_of(borrow).text(1) == "raw"
        || body.header.has("unsafe")
        || body.tokens.has("unsafe")
}

/// Of the standard library's, or by a definition in this file.
fn takes_mut_self(body: &Body, method: &str) -> bool {
    let code = body.text.code.as_bytes();
    method.ends_with("_assign")
        || method == "clone_from"
        || find_word(code, method)
            .any(|start| code[start + method.len()..].starts_with(b"(&mut self"))
}

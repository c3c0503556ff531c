//! Two loops that count alike get the same rewrite, and clippy warns of an `if` with equal branches.

use itertools::Itertools;
use shiftlint_syntax::{Edit, Language, Span, Text, Token, Tokens, apply, covers};

pub(super) const WARNING: &str =
    "warning: this `if` has identical blocks [clippy::if_same_then_else]";

/// Whether the edits that lie in `function` make a branch equal to the next.
pub(super) fn makes_equal_branches(source: &[u8], function: &Span, edits: &[&Edit]) -> bool {
    let own = edits.iter().filter(|edit| covers(function, &edit.span));
    let moved = |edit: &&Edit| Edit {
        span: edit.span.start - function.start..edit.span.end - function.start,
        text: edit.text.clone(),
    };
    let before = &source[function.clone()];
    equal_branches(&apply(before, &own.map(moved).collect::<Vec<_>>())) > equal_branches(before)
}

fn equal_branches(code: &[u8]) -> usize {
    let text = Text::new(code, Language::Rust);
    let tokens = text.tokens(&(0..code.len()));
    let equals_next = |&index: &usize| {
        let rest = &tokens[index + 1..];
        let next = rest.outermost().find(|&it| {
            rest.text(it) == "{" && !matches!(rest.before(it), "unsafe" | "const" | "if")
        });
        tokens.enclosing(index - 1).zip(next).is_some_and(|(open, next)| {
            shape(&tokens[open..index]) == shape(&rest[next..=rest.closing(next)])
        })
    };
    (1..tokens.len()).filter(|&index| tokens.text(index) == "else").filter(equals_next).count()
}

/// The words of a block, with a number for each of its own locals, whose names clippy ignores, as it
/// does parentheses and how a constant is spelt.
fn shape(block: &[Token]) -> String {
    let is_declared = |&index: &usize| matches!(block.before(index), "let" | "mut");
    let locals: Vec<&str> = (0..block.len()).filter(is_declared).map(|it| block.text(it)).collect();
    let word = |token: &Token| match locals.iter().position(|local| *local == token.text) {
        Some(number) => format!("${number}"),
        None => token.integer().map_or(token.text.to_owned(), |value| value.to_string()),
    };
    let words = block.iter().filter(|it| !matches!(it.text, "(" | ")")).map(word).join(" ");
    let widths = [8, 16, 32, 64, 128].into_iter().cartesian_product(['u', 'i']);
    widths.fold(words, |all, (width, sign)| {
        all.replace(&format!("{sign}{width} :: BITS"), &width.to_string())
    })
}

//! What a rewrite may say where no compiler has read it: only what means the same in any scope.

use shiftlint_syntax::{Language, PRIMITIVES, Span, Text, Token, Tokens, is_in_foreign_macro};

use crate::other_builds::doubt::Doubt;

const KEYWORDS: [&str; 7] = ["let", "mut", "if", "else", "as", "return", "_"];
/// An inherent member comes before any trait's. `min`, `max` and `from` are not inherent.
const INHERENT: [&str; 10] = [
    "BITS",
    "MAX",
    "leading_zeros",
    "ilog2",
    "ilog10",
    "div_ceil",
    "pow",
    "unsigned_abs",
    "map_or",
    "unwrap_or",
];
const INHERENT_PREFIXES: [&str; 3] = ["checked_", "saturating_", "wrapping_"];

/// `written` takes the place of `region`.
pub(super) fn doubt(text: &Text, region: &Span, written: &[u8]) -> Option<Doubt> {
    let written = Text::new(written, Language::Rust);
    let (old, new) = (text.tokens(region), written.tokens(&(0..written.code.len())));
    let is_temporary = |name: &str| {
        let declares = |it: &[Token]| it[0].text == "let" || (it[0].text, it[2].text) == ("|", "|");
        new.windows(3).any(|it| it[1].text == name && declares(it))
    };
    let is_sure = |index: usize| match (new.before(index), new.text(index)) {
        ("." | "::", name) => {
            INHERENT.contains(&name)
                || INHERENT_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
                || old.has(name)
        }
        (_, name) if KEYWORDS.contains(&name) || PRIMITIVES.contains(&name) || old.has(name) => {
            true
        }
        (_, name) => is_temporary(name) && !may_be_an_item(text, region.start, name),
    };
    let unsure = (0..new.len()).find(|&index| new[index].is_name() && !is_sure(index))?;
    Some(Doubt::Captured(new.text(unsure).to_owned()))
}

/// A `let` cannot bind the name of a constant, a static, a tuple struct or a variant. Any glob
/// import or macro in a scope around `offset` may bring one in.
fn may_be_an_item(text: &Text, offset: usize, name: &str) -> bool {
    let tokens = text.tokens(&(0..text.code.len()));
    let is_in_scope = |&index: &usize| {
        text.braces_around(tokens[index].start).all(|brace| {
            let header = || text.header_of(brace);
            brace.span.contains(&offset)
                || header().last().is_some_and(|it| matches!(it.text, "::" | "use" | "extern"))
                || header().last().is_some_and(|it| it.text.starts_with('"'))
        })
    };
    let is_imported = |index: usize| {
        let earlier = tokens[..index].iter().rev();
        earlier.take_while(|it| it.text != ";").any(|it| it.text == "use")
    };
    let may_bind = |&index: &usize| match tokens.text(index) {
        "*" => is_imported(index),
        "!" => {
            tokens.get(index + 1).is_some_and(|next| next.nesting() > 0)
                && is_in_foreign_macro(
                    &tokens[index.saturating_sub(1)..=index + 1],
                    3.min(index + 2),
                )
        }
        word => {
            let keyword = if tokens.before(index) == "mut" { index - 1 } else { index };
            let is_declared = || matches!(tokens.before(keyword), "const" | "static" | "struct");
            word.trim_start_matches("r#") == name && (is_declared() || is_imported(index))
        }
    };
    (0..tokens.len()).filter(may_bind).any(|index| is_in_scope(&index))
}

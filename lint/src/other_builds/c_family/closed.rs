//! The closed fix in C and C++.

use shiftlint_site::Site;
use shiftlint_syntax::{BindingId, Token, Tokens};

use crate::other_builds::closed::{has_only_plain_locals, is_plain_type};

pub fn is_closed_in_c(site: &Site) -> bool {
    !may_be_in_block_of_macros(site)
        && has_only_plain_locals(site, |site, binding, declaration, rest| {
            has_c_type(site, declaration, rest.text(0))
                && !may_be_declared_again(site, binding, &|_| true)
        })
}

/// One macro may open a block that declares any name again, and another close it.
fn may_be_in_block_of_macros(site: &Site) -> bool {
    let (tokens, region) = (&site.body.tokens, &site.candidate.region);
    // A name alone does nothing, and a call ends with a `;`.
    let is_no_statement = |index: usize| {
        let end = if tokens.text(index + 1) == "(" { tokens.closing(index + 1) } else { index };
        let next = tokens.get(end + 1);
        !site.environment.is_built_in(tokens.text(index))
            && !["switch", "goto", "try", "throw"].contains(&tokens.text(index))
            && next.is_some_and(|it| match it.text {
                ";" => end == index,
                word => {
                    word == "}"
                        || ["while", "for", "do", "if", "return"].contains(&word)
                        || (end > index && it.is_name())
                }
            })
    };
    let is_macro_statement = |&index: &usize| {
        tokens[index].is_name()
            && (!tokens.text(index).contains(char::is_lowercase) || is_no_statement(index))
            && matches!(tokens.before(index), ";" | "{" | "}")
    };
    let mut starts = (0..tokens.len()).filter(is_macro_statement).map(|index| tokens[index].start);
    starts.next().is_some_and(|first| first < region.start)
        && starts.any(|start| start >= region.end)
}

/// `declaration` ends with the name.
fn has_c_type(site: &Site, declaration: &[Token], next: &str) -> bool {
    // In `int a = 0, n = 0;` the type ends before the first name.
    let is_name = |token: &Token| site.body.bindings.iter().any(|other| other.name == *token);
    let written = declaration.split(is_name).next().unwrap_or_default();
    is_plain_type(site, written)
        && (declaration.before(declaration.len() - 1) == ","
            || written.len() + 1 == declaration.len())
        && matches!(next, "=" | "," | ";" | ")" | "{" | "(")
}

/// Whether something between a local and the loop may declare its name in an inner scope, where our
/// reading would not see it. Only the places that `is_unsure` accepts count.
pub(super) fn may_be_declared_again(
    site: &Site,
    binding: BindingId,
    is_unsure: &dyn Fn(usize) -> bool,
) -> bool {
    let (body, start) = (site.body, site.candidate.region.start);
    let (tokens, name) = (&body.tokens[..], body.bindings[binding].name);
    let home = name.start.max(body.function.body.start + 1);
    let inner_blocks = body.text.braces_around(start).take_while(|it| it.span.start >= home);
    let outermost = inner_blocks.last().map_or(start, |brace| brace.span.start);
    // In the local's own block a second declaration would not compile.
    let first = body.text.lead_up_to(outermost).start.max(name.span().end);
    let may_declare = |index: usize| {
        let (token, before) = (tokens[index], tokens.before(index));
        if token.text != name.text {
            let is_known =
                body.binding_at(token.start).is_some() || site.environment.is_built_in(token.text);
            // A statement that starts with an unknown name may be a macro that declares anything.
            if token.is_name() && !is_known && matches!(before, ";" | "{" | "}") {
                return true;
            }
            let behind = || site.symbols.names_behind_macros([token.text.to_owned()].into_iter());
            return token.is_name()
                && site.symbols.is_macro(token.text)
                && behind().contains(name.text);
        }
        let is_call = |open: usize| {
            tokens.text(open) == "("
                && body.ends_operand(open)
                && !matches!(tokens.before(open), "for" | "switch" | "sizeof")
        };
        body.brackets_around(index).any(is_call)
            || (index > 0 && tokens[index - 1].is_name() && body.ends_operand(index))
            || matches!(before, "*" | "&" | "&&" | "," | "[" | "::")
            || (before == ">" && matches!(tokens.text(index + 1), "=" | ";" | "{" | "(" | ":"))
    };
    let mut between = body.index_at(first)..body.index_at(start);
    body.text.directives_in(&(home.min(start)..start)).iter().any(|it| it.name() == "include")
        || between.any(|index| may_declare(index) && is_unsure(tokens[index].start))
}

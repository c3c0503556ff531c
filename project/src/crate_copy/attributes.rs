//! Decides the `cfg`s of a copy, and takes out the attributes that only other crates understand.

use std::collections::BTreeSet;

use shiftlint_syntax::{Edit, Span, Token, Tokens};

const OWN_DERIVES: [&str; 9] =
    ["Clone", "Copy", "Debug", "Default", "Eq", "Hash", "Ord", "PartialEq", "PartialOrd"];
/// These mean something on a type, a field or a variant. Any other there may be a derive's.
const OWN_ATTRIBUTES: [&str; 6] = ["cfg", "derive", "repr", "default", "allow", "non_exhaustive"];
/// They say nothing of what code does, or would keep it from being compiled as a function of its own.
const IDLE_ATTRIBUTES: [&str; 7] =
    ["doc", "cfg_attr", "test", "bench", "should_panic", "ignore", "inline"];

/// Predicates of `cfg`s, without their spaces, each with the value that it is known to have.
pub(crate) type Premises = BTreeSet<(String, bool)>;

fn spelling(span: &Span, source: &[u8]) -> String {
    String::from_utf8_lossy(&source[span.clone()]).replace(char::is_whitespace, "")
}

/// What holds wherever the item with this attribute exists.
pub(crate) fn premises(attribute: &[Token], source: &[u8]) -> Premises {
    let name = if attribute.text(1) == "!" { 3 } else { 2 };
    let predicate = attribute.get(name..attribute.len() - 1).filter(|it| it.text(0) == "cfg");
    predicate.map(|it| consequences(it, true, source)).unwrap_or_default()
}

fn consequences(predicate: &[Token], value: bool, source: &[u8]) -> Premises {
    let of_operands = |value: bool| {
        let operands = predicate.get(2..predicate.len() - 1).unwrap_or_default().split_at_each(",");
        let operands = operands.into_iter().filter(|it| !it.is_empty());
        operands.flat_map(|it| consequences(it, value, source)).collect()
    };
    match (predicate.text(0), predicate.text(1), value) {
        ("not", "(", _) => of_operands(!value),
        ("cfg" | "all", "(", true) | ("any", "(", false) => of_operands(value),
        _ => Premises::from([(spelling(&predicate.span(), source), value)]),
    }
}

/// Each part of the `cfg`s among the tokens, such as `any(unix, windows)` and then `unix`.
pub(crate) fn predicates<'t>(
    tokens: &'t [Token],
    source: &'t [u8],
) -> impl Iterator<Item = (Span, String)> + 't {
    let opening = (0..tokens.len()).filter_map(|index| match tokens.text(index + 1) {
        "(" if tokens.text(index) == "cfg"
            && !matches!(tokens.before(index), "." | "::" | "fn") =>
        {
            Some(index + 1)
        }
        "!" if tokens.text(index) == "cfg" => Some(index + 2),
        _ => None,
    });
    let inside = opening.flat_map(|open| open + 1..tokens.closing(open));
    inside.filter(|&it| tokens[it].is_name()).map(move |index| {
        let last = match tokens.text(index + 1) {
            "=" => index + 2,
            "(" => tokens.closing(index + 1),
            _ => index,
        };
        let span = tokens[index..=last.min(tokens.len() - 1)].span();
        (span.clone(), spelling(&span, source))
    })
}

fn attributes<'t, 'a>(tokens: &'t [Token<'a>]) -> impl Iterator<Item = &'t [Token<'a>]> {
    let starts =
        (0..tokens.len()).filter(|&it| tokens.text(it) == "#" && tokens.text(it + 1) == "[");
    starts.map(|start| &tokens[start..=tokens.closing(start + 1)])
}

/// What is derived, by the last name of each path.
fn derived<'a>(attribute: &[Token<'a>]) -> Vec<&'a str> {
    let is_last = |&index: &usize| matches!(attribute.text(index + 1), "," | ")");
    let names = (4..attribute.len()).filter(|&index| attribute[index].is_name()).filter(is_last);
    names.filter(|_| attribute.text(2) == "derive").map(|index| attribute.text(index)).collect()
}

/// An attribute that turns on the lints that a `cfg_attr` raises in some build. Empty for any other.
pub(crate) fn raising(attribute: &[Token]) -> String {
    let is_level = |&index: &usize| {
        matches!(attribute.text(index), "warn" | "deny" | "forbid")
            && attribute.text(index + 1) == "("
    };
    let lists = (0..attribute.len()).filter(is_level).filter(|_| attribute.has("cfg_attr"));
    let lints = lists.filter_map(|it| attribute.get(it + 2..attribute.closing(it + 1)));
    let lints =
        lints.flat_map(|list| list.split_at_each(",")).filter(|it| !it.is_empty() && !it.has("="));
    let start = if attribute.text(1) == "!" { "#!" } else { "#" };
    lints.map(|lint| format!("{start}[warn({})]", lint.joined())).collect()
}

/// A derive only adds items, so the copy can do without it. An attribute macro stays, and fails it.
pub(crate) fn removals(tokens: &[Token]) -> Vec<Edit> {
    let has_foreign_derive = attributes(tokens).any(|attribute| {
        (attribute.text(2) == "cfg_attr" && attribute.has("derive"))
            || derived(attribute).iter().any(|name| !OWN_DERIVES.contains(name))
    });
    let mut is_after_derive = false;
    let edit = |attribute: &[Token]| {
        let name = attribute.text(2);
        is_after_derive |= attribute.has("derive");
        let is_helper = has_foreign_derive && is_after_derive && !OWN_ATTRIBUTES.contains(&name);
        if name == "derive" {
            let mut own = derived(attribute);
            own.retain(|name| OWN_DERIVES.contains(name));
            return Some(Edit::new(attribute.span(), format!("#[derive({})]", own.join(", "))));
        }
        // A `cfg_attr` that holds a `cfg` decides whether the code exists.
        (!attribute.has("cfg") && (is_helper || IDLE_ATTRIBUTES.contains(&name)))
            .then(|| Edit::new(attribute.span(), raising(attribute)))
    };
    attributes(tokens).filter_map(edit).collect()
}

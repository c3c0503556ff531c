//! Reads a C or C++ declaration from its tokens: a local, a parameter, a field or a typedef.

use crate::tokens::{Token, Tokens};

pub const TYPE_WORDS: [&str; 20] = [
    "unsigned",
    "signed",
    "char",
    "short",
    "int",
    "long",
    "bool",
    "_Bool",
    "float",
    "double",
    "__int128",
    "__int128_t",
    "__uint128_t",
    "__int8",
    "__int16",
    "__int32",
    "__int64",
    "char8_t",
    "char16_t",
    "char32_t",
];

pub fn names_integer(word: &str) -> bool {
    TYPE_WORDS.contains(&word) || word.ends_with("_t")
}

const QUALIFIERS: [&str; 17] = [
    "const",
    "constexpr",
    "constinit",
    "consteval",
    "static",
    "extern",
    "register",
    "inline",
    "mutable",
    "typedef",
    "typename",
    "thread_local",
    "_Thread_local",
    "__extension__",
    "__inline",
    "virtual",
    "friend",
];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Declared {
    /// Without qualifiers, pointers or references.
    pub type_name: String,
    pub is_const: bool,
    pub is_constexpr: bool,
    /// Static, external or a reference: something else may name it too.
    pub is_shared: bool,
    pub is_typedef: bool,
    pub is_bit_field: bool,
    pub is_function: bool,
    /// How many `*` and `[]` lead to the type.
    pub indirections: usize,
}

pub struct Declarator<'t, 'a> {
    pub name: Token<'a>,
    pub declared: Declared,
    pub init: Option<&'t [Token<'a>]>,
    /// Where its part of the declaration ends.
    pub end: usize,
}

/// The tokens less attributes and qualifiers.
pub fn type_tokens<'a>(tokens: &[Token<'a>]) -> Vec<Token<'a>> {
    let (mut kept, mut index) = (Vec::new(), 0);
    while let Some(token) = tokens.get(index) {
        index = 1 + match (token.text, tokens.text(index + 1)) {
            ("[", "[") => tokens.closing(index),
            ("__attribute__" | "__declspec" | "alignas" | "_Alignas", "(") => {
                tokens.closing(index + 1)
            }
            ("public" | "private" | "protected", ":") => index + 1,
            (word, _) if QUALIFIERS.contains(&word) => index,
            _ => {
                kept.push(*token);
                index
            }
        };
    }
    kept
}

/// The index at which the name of the declarator at `start` is over.
fn name_end(tokens: &[Token], start: usize) -> usize {
    let mut index = start;
    while index < tokens.len() {
        index = 1 + match (tokens.text(index), tokens.before(index)) {
            ("<", _) => tokens.closing_angle(index),
            ("[", _) if tokens.text(index + 1) == "[" => tokens.closing(index),
            (
                "(",
                "decltype" | "typeof" | "__typeof__" | "__attribute__" | "__declspec" | "alignas"
                | "_Alignas" | "_Atomic",
            ) => tokens.closing(index),
            (":", "public" | "private" | "protected") => index,
            ("=" | "(" | "{" | "[" | ":" | "," | ";", _) => break,
            _ => index,
        };
    }
    index.min(tokens.len())
}

/// One declarator from `start`, and the index after its comma. Later ones share the first's type.
fn declarator<'t, 'a>(
    tokens: &'t [Token<'a>],
    start: usize,
    first: Option<&Declared>,
) -> (Option<Declarator<'t, 'a>>, usize) {
    let after = name_end(tokens, start);
    let rest = &tokens[after..];
    let end = after
        + rest
            .outermost()
            .find(|&index| matches!(rest.text(index), "," | ";"))
            .unwrap_or(rest.len());
    let (head, tail) = (&tokens[start..after], &tokens[after..end]);
    let words = type_tokens(head);
    let Some((name, before)) =
        words.split_last().filter(|(name, _)| name.is_name() && !TYPE_WORDS.contains(&name.text))
    else {
        return (None, end + 1);
    };
    let owner = before.len() - before.rchunks(2).take_while(|run| run.text(1) == "::").count() * 2;
    let sigils = before[..owner]
        .iter()
        .rev()
        .take_while(|token| matches!(token.text, "*" | "&" | "&&" | "restrict" | "__restrict"));
    let (type_words, sigils) = before[..owner].split_at(owner - sigils.count());
    let is_expression = type_words.iter().any(|token| {
        matches!(
            token.text,
            "return"
                | "else"
                | "case"
                | "goto"
                | "throw"
                | "delete"
                | "new"
                | "using"
                | "."
                | "->"
                | "+"
                | "-"
                | "<<"
        )
    });
    if is_expression
        || (first.is_none()
            && !type_words
                .last()
                .is_some_and(|last| last.is_name() || matches!(last.text, ">" | ">>" | ")")))
    {
        return (None, end + 1);
    }
    let base = first.cloned().unwrap_or_else(|| Declared {
        type_name: type_words.joined(),
        is_const: head.has("const") || head.has("constexpr"),
        is_shared: ["static", "extern", "thread_local", "_Thread_local"]
            .iter()
            .any(|word| head.has(word)),
        is_constexpr: head.has("constexpr"),
        is_typedef: head.has("typedef"),
        ..Declared::default()
    });
    let is_reference = sigils.has("&") || sigils.has("&&");
    let dimensions = tail.outermost().take_while(|&index| tail.text(index) == "[").count();
    let declared = Declared {
        is_const: base.is_const && !is_reference && !sigils.has("*"),
        is_shared: base.is_shared || is_reference,
        is_bit_field: tail.text(0) == ":",
        is_function: tail.text(0) == "(",
        indirections: sigils.iter().filter(|token| token.text == "*").count() + dimensions,
        ..base
    };
    let init = match (tail.text(0), tail.text(1)) {
        ("=", "{") => tail.get(2..tail.len() - 1),
        ("=", _) => Some(&tail[1..]),
        ("(" | "{", _) => tail.get(1..tail.len() - 1),
        _ => None,
    };
    (Some(Declarator { name: *name, declared, init, end: tokens[start..end].span().end }), end + 1)
}

pub fn declarators<'t, 'a>(tokens: &'t [Token<'a>]) -> Vec<Declarator<'t, 'a>> {
    let (mut found, mut start) = (Vec::<Declarator>::new(), 0);
    while start < tokens.len() && tokens.before(start) != ";" {
        let (Some(next), after) =
            declarator(tokens, start, found.first().map(|first| &first.declared))
        else {
            break;
        };
        found.push(next);
        start = after;
    }
    found
}

pub fn parameters<'t, 'a>(tokens: &'t [Token<'a>]) -> Vec<Declarator<'t, 'a>> {
    let (mut found, mut start) = (Vec::new(), 0);
    while start < tokens.len() {
        let (next, after) = declarator(tokens, start, None);
        found.extend(next.map(|parameter| Declarator { init: None, ..parameter }));
        start = after;
    }
    found
}

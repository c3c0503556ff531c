//! What a pair of braces holds, judged by the tokens before it.

use crate::text::{Brace, Text};
use crate::tokens::{Token, Tokens};

/// What the braces after a C or C++ header hold.
#[derive(Clone, Debug, PartialEq)]
pub enum Scope {
    Namespace,
    /// A class, struct or union, with the words that may be its name.
    Class {
        names: Vec<String>,
        is_union: bool,
    },
    Enum,
    Code,
}

impl Scope {
    pub fn names(&self) -> &[String] {
        match self {
            Self::Class { names, .. } => names,
            _ => &[],
        }
    }
}

/// The type that an `impl` is for, or the name of a `trait`.
pub fn rust_owners(header: &[Token]) -> Option<String> {
    let keyword =
        header.outermost().find(|&index| matches!(header.text(index), "impl" | "trait" | "fn"))?;
    let after_generics =
        if header.text(keyword + 1) == "<" { header.closing_angle(keyword + 1) } else { keyword };
    let start = header.iter().position(|token| token.text == "for").unwrap_or(after_generics) + 1;
    let path = header[start..]
        .iter()
        .take_while(|token| (token.is_name() && token.text != "where") || token.text == "::");
    path.last().filter(|_| header.text(keyword) != "fn").map(|name| name.text.to_owned())
}

/// A header less its `template <...>` clauses.
pub fn without_templates<'t, 'a>(mut header: &'t [Token<'a>]) -> &'t [Token<'a>] {
    while let Some(keyword) =
        header.windows(2).position(|run| run[0].text == "template" && run[1].text == "<")
    {
        header = &header[header.closing_angle(keyword + 1) + 1..];
    }
    header
}

/// The names of the namespaces around `offset`, outermost first.
pub fn namespaces_around(text: &Text, offset: usize) -> Vec<String> {
    let innermost_first = text.braces_around(offset).flat_map(|brace| {
        let header = text.header_of(brace);
        let keyword = header.iter().rposition(|it| it.text == "namespace");
        let names = header.into_iter().skip(keyword.map_or(usize::MAX, |it| it + 1));
        names.filter(|it| it.is_name() && it.text != "inline").rev()
    });
    let mut names: Vec<_> = innermost_first.map(|it| it.text.to_owned()).collect();
    names.reverse();
    names
}

pub fn scope_of(text: &Text, brace: &Brace) -> Scope {
    let whole = text.header_of(brace);
    let header = without_templates(&whole);
    let outermost: Vec<usize> = header.outermost().collect();
    let keyword = outermost.iter().rfind(|&&index| {
        matches!(header.text(index), "namespace" | "class" | "struct" | "union" | "enum")
    });
    let is_linkage = header.len() >= 2
        && header.text(header.len() - 2) == "extern"
        && !header[header.len() - 1].is_name();
    let Some(&keyword) = keyword else {
        return if is_linkage { Scope::Namespace } else { Scope::Code };
    };
    // `struct s *make(void)` is a function; `struct ALIGN(8) s` and `struct s : base<f(1)>` are not.
    let head = outermost
        .iter()
        .skip_while(|&&index| index <= keyword)
        .take_while(|&&index| header.text(index) != ":");
    let is_code = head.clone().any(|&index| {
        header.text(index) == "="
            || (header.text(index) == "("
                && index > keyword + 2
                && header.before(index).contains(char::is_lowercase))
    });
    match header.text(keyword) {
        "namespace" => Scope::Namespace,
        _ if is_code => Scope::Code,
        word if word == "enum" || header.before(keyword) == "enum" => Scope::Enum,
        word => {
            let after = text.tokens(&(brace.span.end..(brace.span.end + 80).min(text.code.len())));
            let alias = after.first().filter(|_| header.has("typedef"));
            let names =
                head.map(|&index| &header[index]).chain(alias).filter(|token| token.is_name());
            Scope::Class {
                names: names.map(|token| token.text.to_owned()).collect(),
                is_union: word == "union",
            }
        }
    }
}

//! Finds the function around an offset from braces alone, because whole files often do not parse.

use crate::edit::Span;
use crate::language::Language;
use crate::text::{Brace, Text};
use crate::tokens::{Token, Tokens};

#[derive(Clone, Debug, PartialEq)]
pub struct Function {
    pub header: Span,
    /// With its braces. Of a `#define`, all that follows the name.
    pub body: Span,
    pub is_macro: bool,
}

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

pub fn function_around(text: &Text, offset: usize) -> Option<Function> {
    if let Some(directive) = text.directive_at(offset) {
        let body = directive.as_macro()?.body.first()?.start..directive.span.end;
        return body.contains(&offset).then(|| Function {
            header: directive.span.start + 1..body.start,
            body,
            is_macro: true,
        });
    }
    let brace = if text.language == Language::Rust {
        text.braces_around(offset)
            .find(|brace| {
                let header = text.header_of(brace);
                header
                    .outermost()
                    .any(|index| header.text(index) == "fn" && header.text(index + 1) != "(")
            })
            // The initialiser of a constant, or the body of a macro.
            .or_else(|| {
                let is_code = |brace: &&Brace| {
                    !["mod", "macro_rules"].iter().any(|word| text.header_of(brace).has(word))
                };
                text.braces_around(offset).take_while(is_code).last()
            })?
    } else {
        text.braces_around(offset)
            .take_while(|brace| scope_of(text, brace) == Scope::Code)
            .last()?
    };
    Some(Function {
        header: text.lead_up_to(brace.span.start),
        body: brace.span.clone(),
        is_macro: false,
    })
}

/// The index of the parenthesis that opens the parameters.
pub fn parameter_list(header: &[Token], language: Language) -> Option<usize> {
    if language == Language::Rust {
        let name = header.iter().position(|token| token.text == "fn")? + 1;
        let open = if header.text(name + 1) == "<" {
            header.closing_angle(name + 1) + 1
        } else {
            name + 1
        };
        return (header.text(open) == "(").then_some(open);
    }
    let skipped = header.len() - without_templates(header).len();
    let calls = header.outermost().filter(|&index| index >= skipped && header.text(index) == "(");
    let is_not_parameters = |&open: &usize| {
        let words = [
            "__attribute__",
            "__declspec",
            "noexcept",
            "throw",
            "decltype",
            "alignas",
            "requires",
            "sizeof",
        ];
        words.contains(&header.before(open))
            || (header.before(open) == "operator" && header.text(open + 2) == "(")
    };
    let mut lists: Vec<usize> = calls.filter(|open| !is_not_parameters(open)).collect();
    let initializers =
        lists.iter().position(|&open| matches!(header.text(header.closing(open) + 1), ":" | "->"));
    lists.truncate(initializers.map_or(usize::MAX, |last| last + 1));
    // Macros before and after the name are in capitals.
    lists
        .iter()
        .rfind(|&&open| header.before(open).contains(char::is_lowercase))
        .or(lists.last())
        .copied()
}

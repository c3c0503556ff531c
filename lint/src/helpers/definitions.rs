//! The functions and macros of one parameter that a file defines.

use itertools::Itertools;
use shiftlint_project::IndexedFile;
use shiftlint_syntax::{
    Brace, Directive, Scope, Span, Text, Token, Tokens, namespaces_around, scope_of,
    without_templates,
};

pub(super) struct Definition<'a> {
    pub file: &'a IndexedFile,
    pub name: &'a str,
    /// A function's signature and body, or a macro's directive.
    pub span: Span,
    /// A function's signature, or a macro's parameter.
    pub header: Vec<Token<'a>>,
    pub body: Vec<Token<'a>>,
    /// `None` for a macro.
    pub signature: Option<Signature>,
}

pub(super) struct Signature {
    /// The namespaces and classes around it, outermost first.
    pub scopes: Vec<String>,
    /// `None` if it is the template's parameter.
    pub parameter: Option<String>,
    pub returns_int: bool,
    pub is_constexpr: bool,
}

pub(super) fn all(file: &IndexedFile) -> Vec<Definition<'_>> {
    let text = file.text();
    let macros = text.directives.iter().filter_map(|it| of_macro(file, it));
    macros.chain(text.braces.iter().filter_map(|it| of_function(file, it))).collect()
}

fn of_macro<'a>(file: &'a IndexedFile, directive: &'a Directive) -> Option<Definition<'a>> {
    let found = directive.as_macro().filter(|it| it.parameters.len() == 3)?;
    let (name, span) = (found.name.text, directive.span.clone());
    Some(Definition {
        file,
        name,
        span,
        header: found.parameters,
        body: found.body,
        signature: None,
    })
}

fn of_function<'a>(file: &'a IndexedFile, brace: &Brace) -> Option<Definition<'a>> {
    let text = file.text();
    let whole = text.header_of(brace);
    let header = without_templates(&whole);
    let open = text.language.parameter_list(header).filter(|&it| it >= 2)?;
    let (name, list) = (header.before(open), header.get(open + 1..header.closing(open))?);
    let (_, declared) = list.split_last().filter(|_| !list.has(",") && !list.has("="))?;
    let parameter = declared.iter().filter(|it| it.text != "const").copied().collect_vec().joined();
    if parameter.is_empty() || scope_of(text, brace) != Scope::Code {
        return None;
    }
    let is_generic = whole[..whole.len() - header.len()].has(&parameter);
    let qualifiers =
        header[..open - 1].rchunks(2).take_while(|it| it.text(1) == "::" && it[0].is_name());
    let qualifiers = qualifiers.map(|it| it[0].text.to_owned()).collect_vec();
    let result = &header[..open - 1 - 2 * qualifiers.len()];
    let signature = Signature {
        scopes: scopes(text, brace, header.has("static"))?
            .into_iter()
            .chain(qualifiers.into_iter().rev())
            .collect(),
        parameter: (!is_generic).then_some(parameter),
        returns_int: result.before(result.len()) == "int"
            && !result.has("unsigned")
            && !result.has("long"),
        is_constexpr: result.has("constexpr"),
    };
    let span = header[open - 1].start..brace.span.end;
    Some(Definition {
        file,
        name,
        span,
        header: own_part(text, &whole),
        body: text.tokens(&brace.span),
        signature: Some(signature),
    })
}

/// Without the macros that stand in a paragraph of their own above it, such as one that opens a namespace.
fn own_part<'a>(text: &Text, header: &[Token<'a>]) -> Vec<Token<'a>> {
    let is_apart = |run: &[Token]| {
        text.code[run[0].span().end..run[1].start].matches('\n').count() > 1
            && text.directives_in(&run.span()).is_empty()
    };
    header[header.windows(2).rposition(is_apart).map_or(0, |it| it + 1)..].to_vec()
}

/// `None` if a call needs an object, or a class template's arguments.
fn scopes(text: &Text, function: &Brace, is_static: bool) -> Option<Vec<String>> {
    let mut scopes = namespaces_around(text, function.span.start);
    let around = text.braces_around(function.span.start).collect_vec();
    for brace in around.into_iter().rev() {
        match scope_of(text, brace) {
            Scope::Namespace => {}
            Scope::Class { names, .. } if is_static && !text.header_of(brace).has("template") => {
                scopes.push(names.into_iter().rfind(|it| it != "final")?)
            }
            _ => return None,
        }
    }
    Some(scopes)
}

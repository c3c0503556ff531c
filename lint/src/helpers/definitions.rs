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
    Some(Definition { file, name, span, body: found.body, signature: None })
}

fn of_function<'a>(file: &'a IndexedFile, brace: &Brace) -> Option<Definition<'a>> {
    let text = file.text();
    let whole = text.header_of(brace);
    let header = without_templates(&whole);
    let open = text.language.parameter_list(header).filter(|&it| it >= 2)?;
    let (name, list) = (header.before(open), header.get(open + 1..header.closing(open))?);
    let (_, declared) = list.split_last().filter(|_| !list.has(",") && !list.has("="))?;
    let parameter = declared.iter().filter(|it| it.text != "const").copied().collect_vec().joined();
    if parameter.is_empty()
        || header.before(open - 1) == "::"
        || scope_of(text, brace) != Scope::Code
    {
        return None;
    }
    let is_generic = whole[..whole.len() - header.len()].has(&parameter);
    let result = &header[..open - 1];
    let signature = Signature {
        scopes: scopes(text, brace, header.has("static"))?,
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
        body: text.tokens(&brace.span),
        signature: Some(signature),
    })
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

//! Splits the tokens of a module, an `impl` or a trait into items.

use std::collections::HashSet;

use shiftlint_syntax::{Span, Token, Tokens};

#[derive(Clone, Debug, PartialEq)]
pub enum ItemKind {
    Module,
    Function,
    Trait,
    /// The last names of the type and of the trait.
    Impl {
        owner: String,
        of_trait: Option<String>,
    },
    /// One leaf of a `use`. Its name is the one that it binds, or `*`.
    Use {
        path: Vec<String>,
    },
    MacroRules,
    /// A macro's call or an `extern` block, either of which may declare any name in it.
    Opaque,
    /// A struct, an enum, a union or an alias.
    Type,
    /// A constant, a static or an `extern crate`.
    Other,
}

#[derive(Clone, Debug)]
pub struct ItemSyntax {
    pub kind: ItemKind,
    pub name: String,
    /// Outer ones.
    pub attributes: Vec<Span>,
    /// From the visibility on. Of a `use`, just up to the end of that keyword.
    pub span: Span,
    /// Its braces, if they end it.
    pub body: Option<Span>,
}

/// What a macro's call or an `extern` block may declare. Each set covers every macro that it leads to.
#[derive(Default)]
pub struct MacroItems {
    /// The names that follow a word such as `struct`, or that a `use` binds.
    pub plainly: HashSet<String>,
    /// The arguments that might be made items of.
    pub perhaps: HashSet<String>,
    /// It includes a file, imports with a glob, or pastes names together.
    pub is_any_name: bool,
    pub may_be_public: bool,
    /// If it makes or imports a trait, or makes an `impl`, every word in it: any may name a member.
    pub member_words: HashSet<String>,
}

const MODIFIERS: [&str; 6] = ["pub", "unsafe", "safe", "async", "default", "auto"];

/// The items, and the inner attributes.
pub fn split(tokens: &[Token]) -> (Vec<ItemSyntax>, Vec<Span>) {
    let (mut items, mut inner, mut attributes) = (Vec::new(), Vec::new(), Vec::new());
    let mut rest = tokens;
    while !rest.is_empty() {
        let end = match (rest.text(0), rest.text(1)) {
            ("#", "!") => {
                inner.push(rest[..=rest.closing(2)].span());
                rest.closing(2)
            }
            ("#", "[") => {
                attributes.push(rest[..=rest.closing(1)].span());
                rest.closing(1)
            }
            (";", _) => 0,
            _ => item(rest, std::mem::take(&mut attributes), &mut items),
        };
        rest = &rest[end + 1..];
    }
    (items, inner)
}

fn keyword_index(tokens: &[Token]) -> usize {
    let mut index = 0;
    loop {
        let next = tokens.text(index + 1);
        index = match tokens.text(index) {
            "pub" if next == "(" => tokens.closing(index + 1) + 1,
            "const" if matches!(next, "fn" | "unsafe" | "async" | "extern") => index + 1,
            "extern" if next != "crate" => index + 1 + usize::from(next.starts_with('"')),
            word if MODIFIERS.contains(&word) && !matches!(next, "!" | "::") => index + 1,
            _ => return index.min(tokens.len() - 1),
        };
    }
}

/// Adds the item that the tokens start with, and gives the index of its last token.
fn item(tokens: &[Token], attributes: Vec<Span>, items: &mut Vec<ItemSyntax>) -> usize {
    let at = keyword_index(tokens);
    let keyword = tokens.text(at);
    let takes_semicolon = matches!(keyword, "use" | "const" | "static" | "type");
    let mut ends = tokens.outermost().filter(|&index| {
        tokens.text(index) == ";" || (tokens.text(index) == "{" && !takes_semicolon)
    });
    let head_end = ends.next().unwrap_or(tokens.len() - 1);
    let end = tokens.closing(head_end);
    let body = (tokens.text(head_end) == "{").then(|| tokens[head_end..=end].span());
    let named = |offset: usize| tokens.text(at + offset).trim_start_matches("r#").to_owned();
    let (kind, name) = match keyword {
        "use" if at < head_end => {
            let span = tokens[..=at].span();
            items.extend(leaves(&tokens[at + 1..head_end]).into_iter().map(|(path, name)| {
                let (attributes, span) = (attributes.clone(), span.clone());
                ItemSyntax { kind: ItemKind::Use { path }, name, attributes, span, body: None }
            }));
            return end;
        }
        "mod" => (ItemKind::Module, named(1)),
        "fn" => (ItemKind::Function, named(1)),
        "trait" => (ItemKind::Trait, named(1)),
        "impl" if at < head_end => (impl_of(&tokens[at..head_end]), String::new()),
        "macro_rules" => (ItemKind::MacroRules, named(2)),
        "struct" | "enum" | "union" | "type" => (ItemKind::Type, named(1)),
        "const" | "static" => {
            (ItemKind::Other, named(1 + usize::from(tokens.text(at + 1) == "mut")))
        }
        "extern" => (ItemKind::Other, tokens.before(head_end).to_owned()),
        _ => (ItemKind::Opaque, String::new()),
    };
    items.push(ItemSyntax { kind, name, attributes, span: tokens[..=end].span(), body });
    end
}

fn impl_of(header: &[Token]) -> ItemKind {
    let start = if header.text(1) == "<" { header.closing_angle(1) + 1 } else { 1 };
    let (mut depth, mut names) = (0, vec![String::new()]);
    for token in header[start.min(header.len())..].iter().take_while(|it| it.text != "where") {
        depth += token.angles() + token.nesting();
        match token.text {
            "for" if depth == 0 => names.push(String::new()),
            name if depth == 0 && token.is_name() => {
                *names.last_mut().expect("not empty") = name.into()
            }
            _ => {}
        }
    }
    ItemKind::Impl { owner: names.pop().expect("not empty"), of_trait: names.pop() }
}

/// Each path of a `use` tree, with the name that it binds. A leading `::` is an empty segment.
pub fn leaves(tree: &[Token]) -> Vec<(Vec<String>, String)> {
    let end = tree.iter().position(|it| matches!(it.text, "{" | "*" | "as")).unwrap_or(tree.len());
    let names = tree[..end].iter().filter(|token| token.is_name()).map(|token| token.text);
    let root = (tree.text(0) == "::").then_some("");
    let path: Vec<String> = root.into_iter().chain(names).map(String::from).collect();
    let name = match tree.text(end) {
        "{" => {
            let inside = &tree[end + 1..tree.closing(end).max(end + 1)];
            let inner = inside.split_at_each(",").into_iter().filter(|it| !it.is_empty());
            let joined = |(own, name): (Vec<String>, String)| match (own == ["self"], path.last()) {
                (true, Some(last)) if name == "self" => (path.clone(), last.clone()),
                (true, _) => (path.clone(), name),
                (false, _) => ([path.clone(), own].concat(), name),
            };
            return inner.flat_map(leaves).map(joined).collect();
        }
        "*" => "*",
        "as" => tree.text(end + 1),
        _ => tree.before(end),
    };
    vec![(path, name.trim_start_matches("r#").to_owned())]
}

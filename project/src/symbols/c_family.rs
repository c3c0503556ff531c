//! Finds the definitions of a name in C or C++ text, without preprocessing it.

use shiftlint_syntax::{
    Brace, Branch, Directive, Scope, Text, Token, Tokens, declarators, find_word, scope_of,
    type_tokens,
};

use super::symbol::{Symbol, SymbolKind};

/// The most bytes from a name to the end of its declaration.
const MAX_DECLARATION: usize = 600;

/// `text` masks the file, which is seldom needed.
pub(crate) fn symbols<'a>(
    bytes: &[u8],
    text: &dyn Fn() -> &'a Text,
    name: &str,
    may_be_macro: bool,
) -> Vec<Symbol> {
    // Most mentions can be told from a definition without masking the file.
    let may_define = |&start: &usize| {
        let (before, after) =
            (bytes[..start].trim_ascii_end(), bytes[start + name.len()..].trim_ascii_start());
        let ends_declarator = matches!(
            after.first(),
            Some(b';' | b'=' | b',' | b'{' | b'}' | b'[' | b':' | b'/' | b'_')
        );
        ends_declarator
            && !after.starts_with(b"==")
            && !after.starts_with(b"::")
            && !before.ends_with(b"->")
            && !before.ends_with(b"(")
    };
    let starts: Vec<usize> = find_word(bytes, name).filter(may_define).collect();
    let mut found = if may_be_macro { macros_named(bytes, text(), name) } else { Vec::new() };
    found.extend(starts.into_iter().filter_map(|start| symbol_at(text(), name, start)));
    found
}

fn macros_named(bytes: &[u8], text: &Text, name: &str) -> Vec<Symbol> {
    let starts = find_word(bytes, name)
        .filter(|&start| bytes[..start].trim_ascii_end().ends_with(b"define"));
    let defines = starts
        .filter_map(|start| text.directive_at(start))
        .filter(|directive| directive.name() == "define");
    let symbol = |directive: &Directive| {
        let own = *directive.tokens().get(1).filter(|token| token.text == name)?;
        let tests_itself = |branch: &Branch| {
            text.directives[text.branches[branch.group].directive].tokens().has(name)
        };
        let definition = SymbolKind::Macro {
            text: directive.code[own.span().end - directive.span.start..].replace('\n', " "),
            is_default: text.branches_around(directive.span.start).take(3).any(tests_itself),
        };
        let (owner, (block, item, file)) = (Scope::Namespace, Default::default());
        Some(Symbol { kind: definition, owner, block, item, file, offset: own.start })
    };
    defines.filter_map(symbol).collect()
}

/// The indices of the names in a macro's text that are neither its parameters nor members.
pub fn free_names<'t>(text: &str, tokens: &'t [Token]) -> impl Iterator<Item = usize> + 't {
    let parameters = &tokens[..if text.starts_with('(') { tokens.closing(0) + 1 } else { 0 }];
    (parameters.len()..tokens.len()).filter(move |&index| {
        tokens[index].is_name()
            && !parameters.has(tokens.text(index))
            && !matches!(tokens.before(index), "." | "->")
    })
}

fn symbol_at(text: &Text, name: &str, start: usize) -> Option<Symbol> {
    if !text.code[start..].starts_with(name) {
        return None;
    }
    let brace = text.braces_around(start).next();
    let owner = brace.map_or(Scope::Namespace, |brace| scope_of(text, brace));
    let block = text
        .braces_around(start)
        .find(|brace| scope_of(text, brace) == Scope::Code)
        .map(|brace| brace.span.clone());
    let definition = match brace {
        Some(brace) if owner == Scope::Enum => enumerator(text, brace, start)?,
        _ => declared(text, start, &owner)?,
    };
    // An enumerator is a member of what holds its enum.
    let outer = text.braces_around(start).nth(1).filter(|_| owner == Scope::Enum);
    let owner = outer.map_or(owner, |brace| scope_of(text, brace));
    let is_local_variable =
        block.is_some() && matches!(definition, SymbolKind::Variable(_)) && owner == Scope::Code;
    let (item, file) = Default::default();
    (!is_local_variable).then_some(Symbol {
        kind: definition,
        owner,
        block,
        item,
        file,
        offset: start,
    })
}

fn declared(text: &Text, start: usize, owner: &Scope) -> Option<SymbolKind> {
    let lead = text.lead_up_to(start);
    let rest = &text.code[start..(start + MAX_DECLARATION).min(text.code.len())];
    let tokens = text.tokens(&(lead.start..start + rest.find(';').unwrap_or(rest.len())));
    let index = tokens.iter().position(|token| token.start == start)?;
    let closes_a_type = index == 0
        && !tokens.get(1).is_some_and(Token::is_name)
        && text.code[..lead.start].ends_with('}')
        && *owner != Scope::Code;
    match tokens.before(index) {
        "using" if tokens.text(index + 1) == "=" && !tokens.has("template") => {
            return Some(SymbolKind::Type(type_tokens(&tokens[index + 2..]).joined()));
        }
        "class" | "struct" | "union" | "enum" if !tokens.has("template") => {
            return Some(SymbolKind::Other);
        }
        _ if closes_a_type => return Some(SymbolKind::Other),
        _ => {}
    }
    // Macros that open a namespace, and the like, may stand on the lines before a declaration.
    let first = tokens[..index].iter().position(|token| {
        matches!(token.text, "typedef" | "static" | "constexpr" | "inline" | "const" | "volatile")
    });
    let is_macro = |token: &Token| !token.text.contains(char::is_lowercase);
    let first = first
        .filter(|&first| {
            tokens[..first].iter().all(is_macro)
                && !matches!(tokens.text(first), "const" | "volatile")
        })
        .unwrap_or(0);
    let found =
        declarators(&tokens[first..]).into_iter().find(|found| found.name.start == start)?;
    let declared = found.declared;
    Some(match found.init {
        _ if tokens.has("template") => SymbolKind::Other,
        _ if declared.is_typedef && declared.indirections > 0 => SymbolKind::Other,
        _ if declared.is_typedef => SymbolKind::Type(declared.type_name),
        // A constant member that is not static may differ from object to object.
        Some(value)
            if declared.is_const
                && declared.indirections == 0
                && (declared.is_shared || !matches!(owner, Scope::Class { .. })) =>
        {
            SymbolKind::Constant { type_name: declared.type_name, value: value.joined() }
        }
        _ => SymbolKind::Variable(declared),
    })
}

fn enumerator(text: &Text, brace: &Brace, start: usize) -> Option<SymbolKind> {
    let inside = brace.span.start + 1..brace.span.end - 1;
    let tokens = text.tokens(&inside);
    let entries = tokens.split_at_each(",");
    let position =
        entries.iter().position(|entry| entry.first().is_some_and(|first| first.start == start))?;
    let given = entries[..=position].iter().rposition(|entry| entry.text(1) == "=");
    let value = match given {
        Some(given) if given == position => entries[given][2..].joined(),
        _ if !text.directives_in(&inside).is_empty() => return Some(SymbolKind::Other),
        Some(given) => format!("({}) + {}", entries[given][2..].joined(), position - given),
        None => position.to_string(),
    };
    let header = text.header_of(brace);
    let underlying = header
        .iter()
        .rposition(|token| token.text == ":")
        .filter(|&colon| header[..colon].has("enum"));
    Some(SymbolKind::Enumerator {
        underlying: underlying.map(|colon| header[colon + 1..].joined()).unwrap_or_default(),
        value,
    })
}

//! Finds the items of a name in Rust text.

use shiftlint_syntax::{Scope, Text, Tokens, find_word, rust_owners};

use super::symbol::{Symbol, SymbolKind};

const KEYWORDS: [&str; 7] = ["type", "const", "static", "struct", "enum", "fn", "as"];
/// The most bytes in an item that is copied.
const MAX_ITEM: usize = 16 << 10;

pub(crate) fn symbols<'a>(bytes: &[u8], text: &dyn Fn() -> &'a Text, name: &str) -> Vec<Symbol> {
    let keyword_before = |start: usize| {
        let before = bytes[..start].trim_ascii_end();
        let keyword = KEYWORDS.into_iter().find(|keyword| before.ends_with(keyword.as_bytes()))?;
        // `x as u64` is a cast; `use x as u64;` is not.
        let line = &before[before.iter().rposition(|&byte| byte == b'\n').unwrap_or(0)..];
        (keyword != "as" || find_word(line, "use").next().is_some())
            .then_some((keyword, before.len() - keyword.len()))
    };
    let found = find_word(bytes, name).filter_map(keyword_before);
    found.filter_map(|(keyword, start)| symbol_at(text(), keyword, start)).collect()
}

fn symbol_at(text: &Text, keyword: &str, start: usize) -> Option<Symbol> {
    let tokens = text.tokens(
        &(start..(start + if keyword == "fn" { 1024 } else { MAX_ITEM }).min(text.code.len())),
    );
    let is_value = matches!(keyword, "const" | "static");
    let is_end =
        |&index: &usize| tokens.text(index) == ";" || (tokens.text(index) == "{" && !is_value);
    let end = tokens.outermost().find(is_end).filter(|_| tokens.text(0) == keyword)?;
    let is_generic_parameter =
        keyword == "const" && text.code[..start].trim_end().ends_with(['<', ',', '*']);
    if is_generic_parameter {
        return None;
    }
    let sides = tokens[..end].split_at_each("=");
    let definition = match (keyword, &sides[..]) {
        ("type", [[_, _], aliased]) => SymbolKind::Type(aliased.joined()),
        ("const", [[_, _, _, type_name @ ..], value]) => {
            SymbolKind::Constant { type_name: type_name.joined(), value: value.joined() }
        }
        _ => SymbolKind::Other,
    };
    let mut item = match keyword {
        "fn" => format!("pub {} {{ loop {{}} }}", &text.code[tokens[..end].span()]),
        "as" => String::new(),
        _ => format!(
            "pub {}",
            &text.code[start
                ..tokens[if tokens.text(end) == "{" { tokens.closing(end) } else { end }]
                    .span()
                    .end]
        ),
    };
    let (mut owner, mut block) = (Scope::Namespace, None);
    if let Some(brace) = text.braces_around(start).next() {
        let header = text.header_of(brace);
        let first = header
            .outermost()
            .find(|&index| matches!(header.text(index), "impl" | "trait" | "mod" | "fn"));
        match first.map(|first| &header[first..]) {
            Some(header) if matches!(header.text(0), "impl" | "trait") => {
                // An associated type is no alias that a plain name could mean.
                if keyword == "type" {
                    return None;
                }
                item = format!("{} {{ {} }}", header.joined(), item.trim_start_matches("pub "));
                owner = Scope::Class {
                    names: rust_owners(header).into_iter().collect(),
                    is_union: false,
                };
            }
            Some(header) if header.text(0) == "fn" => block = Some(brace.span.clone()),
            _ => {}
        }
    }
    Some(Symbol { kind: definition, owner, block, item, file: Default::default(), offset: start })
}

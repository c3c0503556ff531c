//! The words and calls of a build file.

use shiftlint_syntax::Language;

use crate::flags;

/// `name(arguments)`.
pub(super) struct Call<'a> {
    /// In lower case.
    pub name: String,
    pub arguments: Vec<&'a str>,
    pub offset: usize,
}

/// Parentheses, quoted strings and other words, without comments.
pub(super) fn lex(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        text = text.trim_start();
        let through = |end: &str| text.find(end).map_or(text.len(), |at| at + end.len());
        let length = match text.chars().next()? {
            '#' if text.starts_with("#[[") => through("]]"),
            '#' if text.starts_with("#[=") => through("=]"),
            '#' => through("\n"),
            '(' | ')' => 1,
            '"' => {
                let mut escaped = false;
                let closes = |c| {
                    !std::mem::replace(&mut escaped, false) && {
                        escaped = c == '\\';
                        c == '"'
                    }
                };
                text[1..].find(closes).map_or(text.len(), |at| at + 2)
            }
            _ => text.find(|c: char| c.is_whitespace() || "()\"".contains(c)).unwrap_or(text.len()),
        };
        let token;
        (token, text) = text.split_at(length);
        Some(token)
    })
    .filter(|token| !token.starts_with('#'))
}

/// The names, numbers and flags within a token.
pub(super) fn words(token: &str) -> impl Iterator<Item = &str> {
    token
        .split(|c: char| !c.is_alphanumeric() && !"_+-".contains(c))
        .filter(|word| !word.is_empty())
}

/// The lowest of the `-std=` and `/std:` flags within a token.
pub(super) fn flag_standard(token: &str) -> Option<(Language, u16)> {
    let values = ["-std=", "/std:", "-std:"].into_iter().flat_map(|flag| token.split(flag).skip(1));
    values.filter_map(|value| flags::standard(words(value).next()?)).min_by_key(|(_, year)| *year)
}

/// `token` is a part of `text`.
pub(super) fn offset_in(text: &str, token: &str) -> usize {
    token.as_ptr().addr() - text.as_ptr().addr()
}

/// Each call at the top level, in order.
pub(super) fn calls(text: &str) -> Vec<Call<'_>> {
    let (mut calls, mut depth, mut name) = (Vec::<Call>::new(), 0, &text[..0]);
    for token in lex(text) {
        match (token, depth) {
            ("(", 0) => {
                let offset = offset_in(text, name);
                calls.push(Call { name: name.to_lowercase(), arguments: Vec::new(), offset })
            }
            ("(" | ")", _) => {}
            (_, 0) => name = token,
            _ => calls
                .last_mut()
                .into_iter()
                .for_each(|it| it.arguments.push(token.trim_matches('"'))),
        }
        depth = 0.max(depth + i32::from(token == "(") - i32::from(token == ")"));
    }
    calls
}

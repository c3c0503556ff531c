//! Whether the loop may be all that fulfils an `#[expect]`, which warns once its lint is silent.

use shiftlint_project::IndexedFile;
use shiftlint_syntax::{Span, Token, Tokens, find_word};

use crate::open_file::OpenFile;
use crate::other_builds::doubt::Doubt;

/// They speak of declarations, and never of the code in a function.
const UNAFFECTED: [&str; 12] = [
    "internal_features",
    "incomplete_features",
    "dead_code",
    "missing_docs",
    "missing_debug_implementations",
    "non_camel_case_types",
    "non_upper_case_globals",
    "unreachable_pub",
    "missing_errors_doc",
    "module_name_repetitions",
    "must_use_candidate",
    "too_many_arguments",
];

/// `function` is where the loop's function lies in the file.
pub(super) fn doubt(file: &OpenFile, function: &Span) -> Option<Doubt> {
    let own = &file.symbols.own;
    let covers_function = |other: &IndexedFile, scope: &Span| match std::ptr::eq(other, own) {
        true => scope.start < function.end && function.start < scope.end,
        // Any module that has a file of its own may be the function's.
        false => {
            let tokens = other.text().tokens(scope);
            tokens.windows(3).any(|it| it[0].text == "mod" && it[2].text == ";")
        }
    };
    let lint = file.symbols.files().find_map(|other| {
        expectations(other).into_iter().find(|(_, scope)| covers_function(other, scope))
    })?;
    Some(Doubt::Expectation(lint.0))
}

/// Each lint that the file expects and that a rewrite may silence, with the attribute's scope.
fn expectations(file: &IndexedFile) -> Vec<(String, Span)> {
    let source = &file.source.text;
    let is_method = |start: usize| source[..start].ends_with(b".");
    if find_word(source, "expect").all(is_method) {
        return Vec::new();
    }
    let tokens = file.text().tokens(&(0..source.len()));
    let expectation = |hash: usize| {
        let is_inner = tokens.text(hash + 1) == "!";
        let end = tokens.closing(hash + 1 + usize::from(is_inner));
        let lint = expected_lint(tokens.get(hash..=end)?)?;
        let scope = match is_inner {
            true => {
                tokens.enclosing(hash).map_or(&tokens[..], |it| &tokens[it..=tokens.closing(it)])
            }
            false => &tokens[hash..=end_of_item(&tokens, hash)],
        };
        Some((lint, scope.span()))
    };
    (0..tokens.len()).filter(|&index| tokens.text(index) == "#").filter_map(expectation).collect()
}

fn expected_lint(attribute: &[Token]) -> Option<String> {
    let opens = (0..attribute.len()).filter(|&index| attribute.before(index) == "expect");
    let lists = opens.filter_map(|open| attribute.get(open + 1..attribute.closing(open)));
    let mut lints = lists.flat_map(|list| list.split_at_each(","));
    let may_go = |lint: &&[Token]| {
        lint.last().is_some_and(|last| last.is_name() && !UNAFFECTED.contains(&last.text))
    };
    lints.find(may_go).map(Tokens::joined)
}

fn end_of_item(tokens: &[Token], start: usize) -> usize {
    let rest = &tokens[start..];
    let end = rest.outermost().find(|&index| matches!(rest.text(index), ";" | "{" | "}"));
    start + end.map_or(rest.len() - 1, |end| rest.closing(end))
}

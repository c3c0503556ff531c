//! Whether the words in a helper mean the same in every build.

use itertools::Itertools;
use shiftlint_project::{Symbol, SymbolKind};
use shiftlint_syntax::{C_WORDS, Language, TYPE_WORDS, Token, Tokens, is_standard, tokenize};

use super::definitions::Definition;
use crate::open_file::OpenFile;

/// How many definitions may lie between a word and its meaning.
const MAX_DEPTH: usize = 3;

/// A macro that has only these can neither compute nor warn.
const IDLE_WORDS: &str = "static inline extern constexpr void __inline __inline__ __forceinline \
    __attribute__ unused __unused__ always_inline __always_inline__ maybe_unused";
const KEYWORDS: &str = "public template class noexcept static_assert assert std nodiscard";

fn is_in(list: &str, word: &str) -> bool {
    list.split(' ').any(|it| it == word)
}

/// `tokens` are a part of the definition. `helpers` are judged on their own.
pub(super) fn are_settled(
    file: &OpenFile,
    definition: &Definition,
    tokens: &[Token],
    helpers: &[&str],
) -> bool {
    let is_declared = |word: &str| {
        let declares = |run: &[Token]| {
            let lead = run.text(0);
            run.text(1) == word
                && (lead == "," || (run[0].is_name() && !is_in("return else case do", lead)))
        };
        definition.header.windows(2).chain(definition.body.windows(2)).any(declares)
            || (definition.signature.is_none() && definition.header.has(word))
    };
    let is_own = |word: &str| {
        helpers.contains(&word)
            || (is_declared(word) && !file.may_have_macro(word) && !is_type(file, word))
    };
    names(tokens).all(|word| is_own(word) || is_settled(file, word, 0))
}

fn is_type(file: &OpenFile, word: &str) -> bool {
    file.symbols.lookup(word, 0).iter().any(|it| matches!(it.kind, SymbolKind::Type(_)))
}

/// But for those of the standard library.
fn names<'a>(tokens: &[Token<'a>]) -> impl Iterator<Item = &'a str> {
    let is_standard_member = |at: usize| {
        tokens.before(at) == "::"
            && (tokens.before(at - 1) == "std" || tokens.before(at - 1).ends_with('>'))
    };
    (0..tokens.len())
        .filter(move |&at| tokens[at].is_name() && !is_standard_member(at))
        .map(|at| tokens.text(at))
        .unique()
}

fn is_settled(file: &OpenFile, word: &str, depth: usize) -> bool {
    let symbols = file.symbols.lookup(word, 0);
    let is_idle = |symbol: &Symbol| {
        let SymbolKind::Macro { text, is_default: false } = &symbol.kind else { return false };
        let tokens = tokenize(text, 0, Language::C);
        let body = &tokens[if text.starts_with('(') { tokens.closing(0) + 1 } else { 0 }..];
        let is_idle_word = |it: &Token| match it.is_name() {
            true => {
                is_in(IDLE_WORDS, it.text)
                    || (file.symbols.is_macro(it.text)
                        && depth < MAX_DEPTH
                        && is_settled(file, it.text, depth + 1))
            }
            false => is_in("( ) [ ]", it.text) || (it.text == "0" && body.has("void")),
        };
        body.iter().all(is_idle_word)
    };
    match &symbols[..] {
        [] => {
            let is_known = C_WORDS.contains(&word)
                || TYPE_WORDS.contains(&word)
                || is_in(KEYWORDS, word)
                || is_in(IDLE_WORDS, word);
            (is_known || is_standard(word) || word.starts_with('_')) && !file.may_have_macro(word)
        }
        all if all.iter().all(is_idle) || width_of(file, word, 0).is_some() => true,
        [only] => depth < MAX_DEPTH && is_plain(file, word, only, depth),
        _ => false,
    }
}

/// Whether a name's one definition is under no `#if`, holds none, and is made of settled words.
fn is_plain(file: &OpenFile, word: &str, symbol: &Symbol, depth: usize) -> bool {
    let Some(home) = file.symbols.files().find(|it| it.source.path == symbol.file) else {
        return false;
    };
    let text = home.text();
    let tokens = match &symbol.kind {
        SymbolKind::Other => return false,
        SymbolKind::Variable(declared) if !declared.is_const => return false,
        SymbolKind::Macro { text, .. } => tokenize(text, 0, Language::C),
        _ => {
            let end =
                text.code[symbol.offset..].find(';').map_or(symbol.offset, |it| symbol.offset + it);
            let tokens = text.tokens(&(text.lead_up_to(symbol.offset).start..end));
            if !text.directives_in(&tokens.span()).is_empty() {
                return false;
            }
            tokens
        }
    };
    text.branches_around(symbol.offset).next().is_none()
        && names(&tokens).all(|it| it == word || it == "typedef" || is_settled(file, it, depth + 1))
}

/// That of an unsigned type, if each definition at hand gives it the same and no data model changes it.
pub(super) fn width_of(file: &OpenFile, type_name: &str, depth: usize) -> Option<u32> {
    let tokens = tokenize(type_name, 0, Language::C);
    let words = tokens.iter().map(|it| it.text).filter(|it| !matches!(*it, "std" | "::" | "int"));
    match words.collect_vec()[..] {
        ["uint32_t" | "unsigned"] => Some(32),
        ["uint64_t"] | ["unsigned", "long", "long"] | ["unsigned", "__int64"] => Some(64),
        [alias] if depth < MAX_DEPTH && !is_standard(alias) => {
            let widths = file.symbols.lookup(alias, 0).into_iter().map(|it| match it.kind {
                SymbolKind::Type(aliased) => width_of(file, &aliased, depth + 1),
                _ => None,
            });
            { widths }.all_equal_value().ok()?
        }
        _ => None,
    }
}

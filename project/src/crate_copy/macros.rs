//! What a macro's call or an `extern` block may declare, judged without expanding it.

use std::collections::HashSet;

use itertools::Itertools;
use shiftlint_syntax::{PRIMITIVES, RUST_WORDS, Token, Tokens};

use super::items::{ItemKind, MacroItems, leaves};
use super::tree::{CrateTree, Item, ItemId};

pub(crate) const DECLARING_WORDS: [&str; 9] =
    ["fn", "struct", "enum", "union", "trait", "type", "const", "static", "mod"];
/// With those and [`RUST_WORDS`], the keywords that a function or an item may hold.
const OTHER_KEYWORDS: [&str; 14] = [
    "async", "await", "crate", "dyn", "extern", "impl", "move", "pub", "ref", "self", "super",
    "unsafe", "use", "where",
];

impl Item {
    /// The tokens that stand in no function, `impl` or trait that the macro makes, by their indices.
    fn module_level(&self, tokens: &[Token]) -> Vec<usize> {
        let text = self.file.text();
        let is_outermost = |token: &Token| {
            let braces = text.braces_around(token.start);
            braces.take_while(|it| it.span.start > self.syntax.span.start).all(|brace| {
                !["fn", "impl", "trait"].iter().any(|word| text.header_of(brace).has(word))
            })
        };
        tokens.iter().positions(is_outermost).collect()
    }
}

impl CrateTree {
    pub(crate) fn declared(&self, id: ItemId) -> Option<&MacroItems> {
        let item = &self.items[id];
        let declared = || item.declared.get_or_init(|| self.declared_by(id));
        (item.syntax.kind == ItemKind::Opaque).then(declared)
    }

    pub(crate) fn may_declare(&self, id: ItemId, name: &str, must_be_public: bool) -> bool {
        self.declared(id).is_some_and(|it| {
            (it.may_be_public || !must_be_public)
                && (it.is_any_name || it.plainly.contains(name) || it.perhaps.contains(name))
        })
    }

    fn declared_by(&self, call: ItemId) -> MacroItems {
        let (mut found, mut words) = (MacroItems::default(), HashSet::new());
        let (mut has_unknown_macro, mut may_hide_primitive) = (false, false);
        let (mut pending, mut seen) = (vec![call], HashSet::from([call]));
        while let Some(id) = pending.pop() {
            let item = &self.items[id];
            let tokens = item.tokens(&item.syntax.span);
            words.extend(tokens.iter().map(|token| token.text.to_owned()));
            for index in item.module_level(&tokens) {
                let (before, next) = (tokens.before(index), tokens.text(index + 1));
                let word = tokens.text(index).trim_start_matches("r#");
                found.may_be_public |= word == "pub";
                found.is_any_name |= word == "[" && next == "<";
                may_hide_primitive |= matches!(before, "mod" | "type") && word.starts_with('$');
                if is_declared(&tokens, index) {
                    found.plainly.insert(word.to_owned());
                } else if word == "use" {
                    let imported = leaves(tokens[index + 1..].split_at_each(";")[0]);
                    found.plainly.extend(imported.into_iter().map(|leaf| leaf.1));
                } else if next == "!" && tokens[index].is_name() && word != "macro_rules" {
                    found.is_any_name |= word == "include";
                    has_unknown_macro |= self.macros_named(word).next().is_none();
                    pending.extend(self.macros_named(word).filter(|&rules| seen.insert(rules)));
                } else if may_name_item(&tokens, index) {
                    found.perhaps.insert(word.to_owned());
                }
            }
        }
        let takes_names = has_unknown_macro || found.plainly.iter().any(|it| it.starts_with('$'));
        found
            .perhaps
            .retain(|it| takes_names && (may_hide_primitive || !PRIMITIVES.contains(&&**it)));
        found.is_any_name |= found.plainly.contains("*");
        found.may_be_public |= has_unknown_macro;
        if ["trait", "impl", "use", "const"].iter().any(|it| words.contains(*it)) {
            found.member_words = words;
        }
        found
    }
}

/// `struct A`, `static mut A`, or `$keyword $name`.
fn is_declared(tokens: &[Token], index: usize) -> bool {
    let before = tokens.before(index);
    let keyword = if matches!(before, "mut" | "ref") { tokens.before(index - 1) } else { before };
    let is_parameter = |word: &str| word.len() > 1 && word.starts_with('$');
    DECLARING_WORDS.contains(&keyword) || (is_parameter(before) && is_parameter(tokens.text(index)))
}

/// Whether the token is a name among a macro's arguments, and no part of a path or an attribute.
fn may_name_item(tokens: &[Token], index: usize) -> bool {
    let mut keywords = DECLARING_WORDS.iter().chain(&RUST_WORDS).chain(&OTHER_KEYWORDS);
    let brackets = || std::iter::successors(tokens.enclosing(index), |&it| tokens.enclosing(it));
    tokens[index].is_name()
        && tokens.text(index + 1) != "::"
        && !matches!(tokens.before(index), "." | "::" | "let" | "mut")
        && !keywords.any(|keyword| *keyword == tokens.text(index))
        && brackets().any(|open| tokens.before(open) == "!")
        && !brackets().any(|open| tokens.before(open) == "#")
}

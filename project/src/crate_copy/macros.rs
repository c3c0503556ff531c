//! What a macro's call or an `extern` block may declare, judged without expanding it.

use std::collections::HashSet;

use itertools::Itertools;
use shiftlint_syntax::{Token, Tokens};

use super::items::{ItemKind, leaves};
use super::tree::{CrateTree, Item, ItemId};

pub(crate) const DECLARING_WORDS: [&str; 9] =
    ["fn", "struct", "enum", "union", "trait", "type", "const", "static", "mod"];

/// Each set covers the call and every macro that it leads to.
pub(crate) struct MacroItems {
    /// The names that follow a word such as `struct`, or that a `use` binds.
    pub plainly: HashSet<String>,
    /// The arguments that might be made items of.
    perhaps: HashSet<String>,
    /// It includes a file, or imports with a glob.
    is_any_name: bool,
    may_be_public: bool,
    /// If it makes or imports a trait, or makes an `impl`, every word in it: any may name a member.
    pub member_words: HashSet<String>,
}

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
        let (mut plainly, mut perhaps, mut words) =
            <(HashSet<_>, HashSet<_>, HashSet<_>)>::default();
        let (mut is_any_name, mut may_be_public, mut has_unknown_macro) = (false, false, false);
        let (mut pending, mut seen) = (vec![call], HashSet::from([call]));
        while let Some(id) = pending.pop() {
            let item = &self.items[id];
            let tokens = item.tokens(&item.syntax.span);
            words.extend(tokens.iter().map(|token| token.text.to_owned()));
            let outermost = item.module_level(&tokens);
            for &index in &outermost {
                let word = tokens.text(index);
                may_be_public |= word == "pub";
                if DECLARING_WORDS.contains(&tokens.before(index)) {
                    plainly.insert(word.to_owned());
                } else if word == "use" {
                    let imported = leaves(tokens[index + 1..].split_at_each(";")[0]);
                    plainly.extend(imported.into_iter().map(|leaf| leaf.1));
                } else if tokens.text(index + 1) == "!"
                    && tokens[index].is_name()
                    && word != "macro_rules"
                {
                    is_any_name |= word == "include";
                    has_unknown_macro |= self.macros_named(word).next().is_none();
                    pending.extend(self.macros_named(word).filter(|&rules| seen.insert(rules)));
                }
            }
            // A primitive or a local among the arguments is no new item's name.
            let may_name_item = |&index: &usize| {
                tokens.text(index).starts_with(char::is_uppercase) && tokens.text(index + 1) != "::"
            };
            let arguments = if id == call { (0..tokens.len()).collect() } else { outermost };
            perhaps.extend(
                arguments.into_iter().filter(may_name_item).map(|it| tokens.text(it).to_owned()),
            );
        }
        if !has_unknown_macro && !plainly.iter().any(|name| name.starts_with('$')) {
            perhaps.clear();
        }
        MacroItems {
            is_any_name: is_any_name || plainly.contains("*"),
            may_be_public: may_be_public || has_unknown_macro,
            member_words: if ["trait", "impl", "use", "const"].iter().any(|it| words.contains(*it))
            {
                words
            } else {
                HashSet::new()
            },
            plainly,
            perhaps,
        }
    }
}

//! Whether an item stays in use outside the copy, as rustc's `dead_code` and `unused_imports` see it.
//! Only a mention that can mean nothing else counts, in code that every build has.

use shiftlint_syntax::{Token, Tokens, find_word, is_in_foreign_macro};

use super::items::ItemKind;
use super::macros::DECLARING_WORDS;
use super::select::Selection;
use super::tree::{CrateTree, ItemId, ROOT};

/// How many callers are followed from a use to `main` or an exported item.
const MAX_CHAIN: usize = 4;

impl Selection<'_> {
    pub(crate) fn is_used_outside(&self, id: ItemId) -> bool {
        let item = &self.tree.items[id];
        match item.syntax.kind {
            // Dead code keeps an import in use, but nothing else.
            ItemKind::Use { .. } => self.users(id).next().is_some(),
            _ => item.children.is_none() && self.has_live_user(id, MAX_CHAIN),
        }
    }

    fn has_live_user(&self, id: ItemId, chain: usize) -> bool {
        self.users(id).any(|user| {
            self.tree.is_entry_point(user) || (chain > 1 && self.has_live_user(user, chain - 1))
        })
    }

    fn users(&self, id: ItemId) -> impl Iterator<Item = ItemId> {
        (0..self.tree.items.len()).filter(move |&user| user != id && self.uses(user, id))
    }

    fn uses(&self, user: ItemId, id: ItemId) -> bool {
        let (tree, other) = (self.tree, &self.tree.items[user]);
        let (name, whole) = (&*tree.items[id].syntax.name, &other.syntax.span);
        if !matches!(other.syntax.kind, ItemKind::Function | ItemKind::Other | ItemKind::Type)
            || find_word(&other.file.source.text[whole.clone()], name).next().is_none()
        {
            return false;
        }
        let is_optional =
            |it: ItemId| tree.items[it].is_optional() && !tree.ancestors(id).any(|own| own == it);
        let tokens = other.tokens(whole);
        let mentions = || (0..tokens.len()).filter(|&index| tokens.text(index) == name);
        let may_bind = |index: usize| {
            let before = tokens.before(index);
            DECLARING_WORDS.contains(&before) || matches!(before, "let" | "mut" | "ref" | "|")
        };
        // An item inside it may be dead, or give the name another meaning.
        let body = other.syntax.body.as_ref().map_or(&[][..], |body| tokens.within(body));
        let holds_items = DECLARING_WORDS.iter().chain(&["use", "impl"]).any(|it| body.has(it));
        let left_out_from = if self.kept.contains(&user) { self.own_span(user).end } else { 0 };
        !tree.ancestors(user).chain([user]).any(is_optional)
            && !tree.parameters(user).contains(&name)
            && !holds_items
            && !tokens.has("cfg")
            && !mentions().any(|index| may_bind(index) || tokens.text(index + 1) == ":")
            && mentions().any(|index| {
                tokens[index].start >= left_out_from
                    && tree.means(user, &tokens, index, id)
                    && !tree.may_be_dropped(&tokens, index)
            })
    }
}

impl CrateTree {
    /// Whether rustc takes the item to be live although nothing in the crate uses it.
    fn is_entry_point(&self, id: ItemId) -> bool {
        let item = &self.items[id];
        match self.is_binary {
            true => item.parent == ROOT && item.syntax.name == "main",
            false => self.is_exported(id),
        }
    }

    /// Whether other crates can name it in every build.
    fn is_exported(&self, id: ItemId) -> bool {
        let (item, parent) = (&self.items[id], &self.items[self.items[id].parent]);
        if let ItemKind::Impl { owner, of_trait } = &parent.syntax.kind {
            let has_owner = self.children(parent.parent).any(|it| {
                let syntax = &self.items[it].syntax;
                syntax.kind == ItemKind::Type && syntax.name == *owner && self.is_exported(it)
            });
            let is_own = |name: &str| self.items.iter().any(|it| it.declares_trait(name));
            return has_owner && of_trait.as_ref().map_or(item.is_exportable(), |it| !is_own(it));
        }
        let is_reexport = |it: ItemId| {
            let ItemKind::Use { path } = &self.items[it].syntax.kind else { return false };
            let is_here =
                |first: &String| first == "self" || (first == "crate" && parent.parent == ROOT);
            let names_it = match &path[usize::from(path.first().is_some_and(is_here))..] {
                [module] => *module == parent.syntax.name && self.items[it].syntax.name == "*",
                [module, name] => *module == parent.syntax.name && *name == item.syntax.name,
                _ => false,
            };
            names_it && !self.items[it].is_optional() && self.is_exported(it)
        };
        id == ROOT
            || (item.is_exportable()
                && (self.is_exported(item.parent) || self.children(parent.parent).any(is_reexport)))
    }

    /// Whether the name at `index` in the tokens of `user` is that of the item.
    fn means(&self, user: ItemId, tokens: &[Token], index: usize, id: ItemId) -> bool {
        let (item, other) = (&self.items[id], &self.items[user]);
        let (parent, before) = (&self.items[item.parent].syntax, tokens.before(index));
        let qualifier = matches!(before, "::" | ".").then(|| tokens.before(index - 1));
        let is_unique = |name: &str| {
            let is_import = |kind: &ItemKind| matches!(kind, ItemKind::Use { path } if path.last().is_some_and(|it| it == name));
            self.items
                .iter()
                .filter(|it| it.syntax.name == name && !is_import(&it.syntax.kind))
                .count()
                == 1
        };
        let is_variant = other.syntax.kind == ItemKind::Type && matches!(before, "{" | "," | "]");
        // Without a call, a function's name may be a local's or a field's.
        let is_called = matches!(tokens.text(index + 1), "(" | "::");
        (is_called || item.syntax.kind != ItemKind::Function)
            && match (&parent.kind, before, qualifier) {
                (ItemKind::Module, _, None) => !is_variant && self.module_of(user) == item.parent,
                (ItemKind::Module, "::", Some(module)) => {
                    let is_import = matches!(item.syntax.kind, ItemKind::Use { .. });
                    !is_import && parent.name == module && is_unique(module)
                }
                (ItemKind::Impl { of_trait: None, .. }, "::", Some("Self")) => {
                    other.parent == item.parent
                }
                (ItemKind::Impl { of_trait: None, .. }, ".", Some("self")) => {
                    other.parent == item.parent && item.syntax.kind == ItemKind::Function
                }
                (ItemKind::Impl { owner, of_trait: None }, "::", Some(named)) => {
                    owner == named && is_unique(owner)
                }
                _ => false,
            }
    }

    /// Whether the token is an argument of any macro but a standard one that the crate leaves alone.
    fn may_be_dropped(&self, tokens: &[Token], index: usize) -> bool {
        let brackets = std::iter::successors(tokens.enclosing(index), |&it| tokens.enclosing(it));
        let is_redefined = |name: &str| {
            self.items.iter().any(|item| match item.syntax.kind {
                ItemKind::MacroRules | ItemKind::Use { .. } => item.syntax.name == name,
                ItemKind::Opaque => item
                    .tokens(&item.syntax.span)
                    .windows(3)
                    .any(|it| it[0].text == "macro_rules" && it[2].text == name),
                _ => false,
            })
        };
        let mut calls = brackets.filter(|&open| tokens.before(open) == "!").map(|open| open - 1);
        is_in_foreign_macro(tokens, index)
            || calls.any(|bang| {
                tokens.before(bang.saturating_sub(1)) == "::" || is_redefined(tokens.before(bang))
            })
    }
}

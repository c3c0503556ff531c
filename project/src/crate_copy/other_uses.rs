//! Whether an item stays in use outside the copy. A mention that may mean something else is no use.

use shiftlint_syntax::{Tokens, find_word, is_in_foreign_macro};

use super::items::ItemKind;
use super::macros::DECLARING_WORDS;
use super::select::Selection;
use super::tree::ItemId;

/// How many callers are followed from a use to `main` or a public item.
const MAX_CHAIN: usize = 4;

impl Selection<'_> {
    /// Whether code that the copy leaves out, and that every build has, uses the item.
    pub(crate) fn is_used_outside(&self, id: ItemId) -> bool {
        self.tree.items[id].children.is_none() && self.has_live_user(id, MAX_CHAIN)
    }

    /// What only dead code uses is warned of too.
    fn has_live_user(&self, id: ItemId, chain: usize) -> bool {
        let tree = self.tree;
        let is_root = |user: ItemId| {
            let item = &tree.items[user];
            let is_in_trait = matches!(
                tree.items[item.parent].syntax.kind,
                ItemKind::Trait | ItemKind::Impl { of_trait: Some(_), .. }
            );
            item.syntax.name == "main" || (!tree.is_binary() && (item.is_public() || is_in_trait))
        };
        let mut users = (0..tree.items.len()).filter(|&user| user != id && self.uses(user, id));
        users.any(|user| is_root(user) || (chain > 1 && self.has_live_user(user, chain - 1)))
    }

    fn uses(&self, user: ItemId, id: ItemId) -> bool {
        let tree = self.tree;
        let (item, other) = (&tree.items[id], &tree.items[user]);
        let (name, whole) = (&*item.syntax.name, &other.syntax.span);
        if !matches!(other.syntax.kind, ItemKind::Function | ItemKind::Other | ItemKind::Type)
            || find_word(&other.file.source.text[whole.clone()], name).next().is_none()
        {
            return false;
        }
        let is_optional = |it: ItemId| {
            let mut attributes = tree.items[it].syntax.attributes.iter();
            !tree.ancestors(id).any(|outer| outer == it)
                && attributes.any(|span| {
                    ["cfg", "test", "bench"]
                        .iter()
                        .any(|word| tree.items[it].tokens(span).has(word))
                })
        };
        let tokens = other.tokens(whole);
        let mentions = || (0..tokens.len()).filter(|&index| tokens.text(index) == name);
        let left_out_from = if self.kept.contains(&user) { self.own_span(user).end } else { 0 };
        let means_it = |index: usize| {
            let owner = (tokens.before(index) == "::").then(|| tokens.before(index - 1));
            match (&tree.items[item.parent].syntax, owner) {
                (parent, Some("Self")) => {
                    parent.kind != ItemKind::Module && other.parent == item.parent
                }
                (parent, Some(owner)) => match &parent.kind {
                    ItemKind::Impl { owner: own, .. } => own == owner,
                    _ => parent.name == owner && !matches!(item.syntax.kind, ItemKind::Use { .. }),
                },
                (parent, None) if parent.kind != ItemKind::Module => {
                    item.syntax.kind == ItemKind::Function && tokens.before(index) == "."
                }
                (_, None) => {
                    let is_member = tokens.before(index) == "."
                        || (other.syntax.kind == ItemKind::Type
                            && matches!(tokens.before(index), "{" | "," | "]"));
                    !is_member && tree.module_of(user) == item.parent
                }
            }
        };
        !tree.ancestors(user).chain([user]).any(is_optional)
            && !tree.parameters(user).contains(&name)
            && !["use", "cfg"].iter().any(|word| tokens.has(word))
            && !mentions().any(|index| DECLARING_WORDS.contains(&tokens.before(index)))
            && mentions().any(|index| {
                tokens[index].start >= left_out_from
                    && means_it(index)
                    && !is_in_foreign_macro(&tokens, index)
            })
    }
}

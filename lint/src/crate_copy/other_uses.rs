//! Whether an item stays in use outside the copy. A mention that may mean something else is no use.

use super::items::Kind;
use super::macros::DECLARING_WORDS;
use super::select::Selection;
use super::tree::ItemId;
use crate::text::{Tokens, find_word, is_in_foreign_macro};

/// How many callers are followed from a use to `main` or a public item.
const MAX_CHAIN: usize = 4;

impl Selection<'_> {
    /// Whether code that the copy leaves out, and that every build has, uses the item.
    pub(super) fn is_used_outside(&self, id: ItemId) -> bool {
        self.tree.items[id].children.is_none() && self.has_live_user(id, MAX_CHAIN)
    }

    /// What only dead code uses is warned of too.
    fn has_live_user(&self, id: ItemId, chain: usize) -> bool {
        let tree = self.tree;
        let is_root = |user: ItemId| {
            let item = &tree.items[user];
            let is_in_trait = matches!(
                tree.items[item.parent].parsed.kind,
                Kind::Trait | Kind::Impl { of_trait: Some(_), .. }
            );
            item.parsed.name == "main" || (!tree.is_binary() && (item.is_public() || is_in_trait))
        };
        let mut users = (0..tree.items.len()).filter(|&user| user != id && self.uses(user, id));
        users.any(|user| is_root(user) || (chain > 1 && self.has_live_user(user, chain - 1)))
    }

    fn uses(&self, user: ItemId, id: ItemId) -> bool {
        let tree = self.tree;
        let (item, other) = (&tree.items[id], &tree.items[user]);
        let (name, whole) = (&*item.parsed.name, &other.parsed.span);
        if !matches!(other.parsed.kind, Kind::Function | Kind::Other | Kind::Type)
            || find_word(&other.file.source.text[whole.clone()], name).next().is_none()
        {
            return false;
        }
        let is_optional = |it: ItemId| {
            let mut attributes = tree.items[it].parsed.attributes.iter();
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
            match (&tree.items[item.parent].parsed, owner) {
                (parent, Some("Self")) => {
                    parent.kind != Kind::Module && other.parent == item.parent
                }
                (parent, Some(owner)) => match &parent.kind {
                    Kind::Impl { owner: own, .. } => own == owner,
                    _ => parent.name == owner && !matches!(item.parsed.kind, Kind::Use { .. }),
                },
                (parent, None) if parent.kind != Kind::Module => {
                    item.parsed.kind == Kind::Function && tokens.before(index) == "."
                }
                (_, None) => {
                    let is_member = tokens.before(index) == "."
                        || (other.parsed.kind == Kind::Type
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

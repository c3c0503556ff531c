//! What instantiates a generic function, and whether one instance speaks for all.

use shiftlint_syntax::{PRIMITIVES, Tokens, find_word};

use super::items::ItemKind;
use super::tree::{CrateTree, ItemId};

impl CrateTree {
    /// The type and constant parameters of a function and of its `impl`, and perhaps some more names.
    pub(crate) fn parameters(&self, function: ItemId) -> Vec<&str> {
        let mut names = Vec::new();
        for item in [function, self.items[function].parent].map(|id| &self.items[id]) {
            if item.syntax.kind == ItemKind::Module {
                continue;
            }
            let header = item.tokens(&item.header());
            let keyword = header.iter().position(|it| matches!(it.text, "fn" | "impl"));
            let open = keyword.map_or(0, |it| it + if header.text(it) == "fn" { 2 } else { 1 });
            let mut depth = 0;
            for index in open..header.len() {
                let word = header.text(index);
                if word != "->" {
                    depth += word.matches('<').count();
                    depth = depth.saturating_sub(word.matches('>').count());
                }
                if depth == 0 {
                    break;
                }
                let is_declared = matches!(header.before(index), "<" | "," | "const")
                    && word.starts_with(|first: char| first.is_alphabetic() || first == '_');
                if depth == 1 && is_declared && word != "const" && !PRIMITIVES.contains(&word) {
                    names.push(word);
                }
            }
        }
        names
    }

    /// rustc leaves out of an instance the branches that its parameters decide. A trait's own method
    /// serves types that are not at hand.
    pub fn differs_by_instance(&self, function: ItemId) -> bool {
        let item = &self.items[function];
        let body = item.tokens(item.syntax.body.as_ref().unwrap_or(&item.syntax.span));
        let parameters = self.parameters(function);
        let may_name_parameter = |index: usize| match body.text(index) {
            "Self" => true,
            word => parameters.contains(&word) || self.macros_named(word).next().is_some(),
        };
        self.items[item.parent].syntax.kind == ItemKind::Trait
            || (!parameters.is_empty() && (0..body.len()).any(may_name_parameter))
    }

    /// The functions that name this one, are not generic themselves, and are in every build.
    pub(crate) fn plain_callers(&self, function: ItemId) -> impl Iterator<Item = ItemId> + use<'_> {
        let name = &self.items[function].syntax.name;
        (0..self.items.len()).filter(move |&id| {
            let item = &self.items[id];
            let is_optional = |it: ItemId| self.items[it].is_optional();
            item.syntax.kind == ItemKind::Function
                && id != function
                && find_word(&item.file.source.text[item.syntax.span.clone()], name)
                    .next()
                    .is_some()
                && self.parameters(id).is_empty()
                && !self.ancestors(id).chain([id]).any(is_optional)
        })
    }
}

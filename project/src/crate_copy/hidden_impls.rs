//! Impls that belong to a type without standing beside it under its name.

use std::collections::HashSet;

use itertools::Itertools;
use shiftlint_syntax::{Tokens, find_word};

use super::items::ItemKind;
use super::tree::{CrateTree, Item, ItemId};

pub(super) struct HiddenImpls<'a> {
    types: HashSet<&'a str>,
    /// Those that aliases and renaming imports give.
    other_names: HashSet<&'a str>,
    /// Each function or constant that holds an inherent impl, with the names of its members.
    pub nested: Vec<(ItemId, Vec<&'a str>)>,
}

impl<'a> HiddenImpls<'a> {
    pub fn new(tree: &'a CrateTree) -> Self {
        let is_other_name = |item: &&Item| match &item.syntax.kind {
            ItemKind::Use { path } => path.last() != Some(&item.syntax.name),
            ItemKind::Type => item.tokens(&item.header()).has("type"),
            _ => false,
        };
        let name = |item: &'a Item| &*item.syntax.name;
        let types: HashSet<_> =
            tree.items.iter().filter(|it| it.syntax.kind == ItemKind::Type).map(name).collect();
        let other_names = tree.items.iter().filter(is_other_name).map(name).collect();
        let nested = tree.items.iter().map(nested_members).enumerate();
        Self { types, other_names, nested: nested.filter(|it| !it.1.is_empty()).collect() }
    }

    /// Whether an impl for this name may be for a type of another.
    pub fn may_rename(&self, owner: &str) -> bool {
        !self.types.contains(owner) || self.is_other_name(owner)
    }

    pub fn is_other_name(&self, name: &str) -> bool {
        self.other_names.contains(name)
    }
}

fn nested_members(item: &Item) -> Vec<&str> {
    let code = item.file.text().code[item.syntax.span.clone()].as_bytes();
    let may_hold = matches!(item.syntax.kind, ItemKind::Function | ItemKind::Other);
    if !may_hold || find_word(code, "impl").next().is_none() {
        return Vec::new();
    }
    let tokens = item.tokens(&item.syntax.span);
    let starts = tokens.iter().positions(|it| it.text == "impl");
    let starts = starts.filter(|&it| matches!(tokens.before(it), "{" | "}" | ";" | "]"));
    let members = |start: usize| {
        let open = start + tokens[start..].iter().position(|it| it.text == "{")?;
        let inside = tokens.get(open..tokens.closing(open))?;
        let names = inside.iter().filter(|it| it.is_name()).map(|it| it.text);
        let declared = names.tuple_windows().filter(|it: &(_, _)| matches!(it.0, "fn" | "const"));
        (!tokens[start..open].has("for")).then(|| declared.map(|it| it.1))
    };
    starts.filter_map(members).flatten().collect()
}

//! Chooses the items that some functions need, by following their names from module to module.

use std::collections::{BTreeSet, HashMap, HashSet};

use itertools::Itertools;
use shiftlint_syntax::{Edit, Language, Span, Text, Token, Tokens};

use super::attributes::Premises;
use super::hidden_impls::HiddenImpls;
use super::items::{ItemKind, MacroItems, leaves};
use super::tree::{CrateTree, ItemId, ROOT};

/// Without these a function would still compile, and do something else.
const SILENT_TRAITS: [&str; 5] = ["Drop", "Deref", "DerefMut", "Copy", "Clone"];
pub(crate) const STANDARD_CRATES: [&str; 3] = ["std", "core", "alloc"];

const MAX_CALLERS: usize = 2;

/// Which of a type's impls of other crates' traits are taken.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Breadth {
    /// Those that the functions name, or name a member of.
    Narrow,
    /// All, for operators, `?` and formatting. More can then fail to compile.
    Wide,
    /// As `Narrow`, with the bodies of some callers, which give a generic function its instances.
    WithCallers,
}

/// A glob takes a module's private names only from within that module.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Sight {
    All,
    Public,
}

pub struct Selection<'a> {
    pub(crate) tree: &'a CrateTree,
    pub(crate) targets: Vec<ItemId>,
    /// What holds in every build that has one of the targets.
    pub(crate) premises: Premises,
    callers: Vec<ItemId>,
    hidden: HiddenImpls<'a>,

    pub(crate) kept: BTreeSet<ItemId>,
    /// For a module and a name, the modules that it may mean.
    resolved: HashMap<(ItemId, String, Sight), Vec<ItemId>>,
    /// The same for the names that functions import for themselves.
    imported: HashMap<(ItemId, String), Vec<ItemId>>,
    /// What stands after a `.` or a `::`.
    members: HashSet<String>,
    /// Items whose names are still to be followed, each with the module that they are read in.
    pending: Vec<(ItemId, ItemId)>,
    followed: HashSet<(ItemId, ItemId)>,
}

impl<'a> Selection<'a> {
    /// What `edits` write may use names that the functions do not use yet.
    pub fn new(tree: &'a CrateTree, targets: &[ItemId], edits: &[&Edit], breadth: Breadth) -> Self {
        let (kept, resolved, imported, members, pending, followed) = Default::default();
        let called = targets.iter().filter(|_| breadth == Breadth::WithCallers);
        let callers = called.flat_map(|&it| tree.plain_callers(it).take(MAX_CALLERS)).collect_vec();
        let (whole, targets) = ([targets, &callers].concat(), targets.to_vec());
        let premises = targets.iter().map(|&it| tree.premises(it)).reduce(|all, own| &all & &own);
        let premises = premises.unwrap_or_default();
        let mut selection = Self {
            tree,
            targets,
            premises,
            callers,
            hidden: HiddenImpls::new(tree),
            kept,
            resolved,
            imported,
            members,
            pending,
            followed,
        };
        let modules = whole.iter().map(|&it| tree.module_of(it)).unique().collect_vec();
        whole.into_iter().for_each(|function| selection.keep(function));
        for &target in &selection.targets.clone() {
            let item = &tree.items[target];
            let own = edits.iter().filter(|edit| item.syntax.span.contains(&edit.span.start));
            let written = Text::new(
                &own.map(|edit| &edit.text[..]).collect_vec().join(&b' '),
                Language::Rust,
            );
            let tokens = [item.tokens(&item.syntax.span), written.tokens(&(0..written.code.len()))];
            selection.follow_tokens(&tokens.concat(), tree.module_of(target));
        }
        let own_members = selection.members.clone();
        while !selection.pending.is_empty() {
            while let Some((item, module)) = selection.pending.pop() {
                selection.follow(item, module);
            }
            selection.keep_impls(breadth);
            selection.keep_members_of_macros(&own_members);
            selection.keep_nested_impls();
            modules.iter().for_each(|&module| selection.keep_traits_in_scope(module));
        }
        selection
    }

    /// Other functions are there for their signatures alone.
    pub(crate) fn needs_body(&self, id: ItemId) -> bool {
        let item = &self.tree.items[id];
        let header = item.tokens(&item.header());
        let result = header.iter().position(|token| token.text == "->").unwrap_or(header.len());
        item.syntax.kind != ItemKind::Function
            || self.targets.contains(&id)
            || self.callers.contains(&id)
            || self.holds_named_impl(id)
            || header.iter().take_while(|it| it.text != "fn").any(|it| it.text == "const")
            || header[result..].has("impl")
    }

    /// The part of an item that is copied as it stands.
    pub(crate) fn own_span(&self, id: ItemId) -> Span {
        let item = &self.tree.items[id];
        let is_whole = item.children.is_none() && self.needs_body(id);
        if is_whole { item.syntax.span.clone() } else { item.header() }
    }

    fn keep(&mut self, id: ItemId) {
        let tree = self.tree;
        self.follow_later(id, tree.module_of(id));
        if self.kept.insert(id) && id != ROOT {
            self.keep(tree.items[id].parent);
            if matches!(
                tree.items[id].syntax.kind,
                ItemKind::Trait | ItemKind::Impl { of_trait: Some(_), .. }
            ) {
                tree.children(id).for_each(|member| self.keep(member));
            }
        }
    }

    fn follow_later(&mut self, id: ItemId, module: ItemId) {
        if self.followed.insert((id, module)) {
            self.pending.push((id, module));
        }
    }

    fn follow(&mut self, id: ItemId, module: ItemId) {
        let item = &self.tree.items[id];
        match &item.syntax.kind {
            ItemKind::Use { path } => {
                // A glob's path names a module, never a macro.
                if let Some(last) = path.last().filter(|_| item.syntax.name != "*") {
                    self.keep_macros(last, module);
                }
                self.import(module, path);
            }
            ItemKind::Module => {}
            _ => self.follow_tokens(&item.tokens(&self.own_span(id)), module),
        }
    }

    fn follow_tokens(&mut self, tokens: &[Token], module: ItemId) {
        let mut scopes = vec![module];
        for keyword in tokens.iter().positions(|token| token.text == "use") {
            for (path, name) in leaves(tokens[keyword + 1..].split_at_each(";")[0]) {
                let found = self.import(module, &path);
                // A path may go on from what it imports, and any name may come from a glob.
                scopes.extend(if name == "*" { found.clone() } else { Vec::new() });
                self.imported.entry((module, name)).or_default().extend(found);
            }
        }
        let mut owners = Vec::new();
        for (index, token) in tokens.iter().enumerate().filter(|(_, token)| token.is_name()) {
            let name = token.text.trim_start_matches("r#").trim_start_matches('$');
            let before = tokens.before(index);
            if matches!(before, "." | "::") {
                self.members.insert(name.to_owned());
            }
            if tokens.text(index + 1) == "!" {
                self.keep_macros(name, module);
            }
            let sought_in = match before {
                "." | "fn" => Vec::new(),
                "::" if index >= 2 && tokens[index - 2].is_name() => owners,
                "::" => vec![ROOT],
                _ => scopes.clone(),
            };
            owners = sought_in.into_iter().flat_map(|owner| self.resolve(owner, name)).collect();
        }
    }

    /// A macro's names are read where it is called.
    fn keep_macros(&mut self, name: &str, caller: ItemId) {
        let tree = self.tree;
        for id in tree.macros_named(name) {
            self.keep(id);
            self.follow_later(id, caller);
        }
    }

    fn import(&mut self, module: ItemId, path: &[String]) -> Vec<ItemId> {
        let is_relative = path.first().is_some_and(|first| matches!(&**first, "self" | "super"));
        let start = if self.tree.edition > 2015 || is_relative { module } else { ROOT };
        path.iter().fold(vec![start], |owners, segment| match segment.trim_start_matches("r#") {
            "" => vec![ROOT],
            name => owners.into_iter().flat_map(|owner| self.resolve(owner, name)).collect(),
        })
    }

    /// Keeps all that may bind the name in the module.
    fn resolve(&mut self, module: ItemId, name: &str) -> Vec<ItemId> {
        let mut found = match name {
            "crate" => return vec![ROOT],
            "self" => return vec![module],
            "super" => return vec![self.tree.module_of(module)],
            _ => self.bindings(module, name, Sight::All),
        };
        found.extend(self.imported.get(&(module, name.to_owned())).into_iter().flatten());
        found
    }

    fn bindings(&mut self, module: ItemId, name: &str, sight: Sight) -> Vec<ItemId> {
        let (tree, key) = (self.tree, (module, name.to_owned(), sight));
        if let Some(known) = self.resolved.get(&key) {
            return known.clone();
        }
        let is_seen = |&id: &ItemId| {
            let item = &tree.items[id];
            item.syntax.kind != ItemKind::MacroRules
                && (sight == Sight::All || item.syntax.kind == ItemKind::Opaque || item.is_public())
        };
        let seen = tree.children(module).filter(is_seen).collect_vec();
        let named = |name: &'a str| {
            seen.iter().copied().filter(move |&id| tree.items[id].syntax.name == name)
        };
        let own =
            seen.iter().copied().filter(|&id| tree.items[id].syntax.name == name).collect_vec();
        let is_bound = own.iter().any(|&id| !tree.items[id].is_optional());
        // A glob's own path may lead back here, and must find these.
        let modules =
            own.iter().copied().filter(|&id| tree.items[id].syntax.kind == ItemKind::Module);
        let mut found = modules.collect_vec();
        self.resolved.insert(key.clone(), found.clone());
        for id in own {
            self.keep(id);
            if let ItemKind::Use { path } = &tree.items[id].syntax.kind {
                found.extend(self.import(module, path));
            }
        }
        self.resolved.insert(key.clone(), found.clone());
        let mut is_in_glob = false;
        for id in named("*") {
            let ItemKind::Use { path } = &tree.items[id].syntax.kind else { continue };
            let sources = self.import(module, path);
            for &source in &sources {
                let is_outer = source == module || tree.ancestors(module).contains(&source);
                found.extend(self.bindings(
                    source,
                    name,
                    if is_outer { Sight::All } else { Sight::Public },
                ));
            }
            // One from another crate does not compile, so it fails the copy, as it must.
            let may_export = sources.iter().any(|&it| self.may_export(it, name));
            if may_export || (sources.is_empty() && !is_bound) {
                self.keep(id);
            }
            is_in_glob |= may_export;
        }
        // The name may be bound as a type, and a macro's function still hide that of a glob.
        if !is_bound || is_in_glob {
            let macros = named("").filter(|&id| tree.may_declare(id, name, sight == Sight::Public));
            macros.for_each(|id| self.keep(id));
        }
        let found = found.into_iter().unique().collect_vec();
        self.resolved.insert(key, found.clone());
        found
    }

    fn may_export(&self, module: ItemId, name: &str) -> bool {
        let mut kept = self.tree.children(module).filter(|id| self.kept.contains(id));
        kept.any(|id| ["*", "", name].contains(&&*self.tree.items[id].syntax.name))
    }

    fn keep_impls(&mut self, breadth: Breadth) {
        let tree = self.tree;
        let names = |ids: &mut dyn Iterator<Item = ItemId>| -> HashSet<&str> {
            let items = ids.map(|id| &tree.items[id].syntax);
            items
                .filter(|it| matches!(it.kind, ItemKind::Type | ItemKind::Trait))
                .map(|it| &*it.name)
                .collect()
        };
        let (all, kept) =
            (names(&mut (0..tree.items.len())), names(&mut self.kept.iter().copied()));
        let is_test = |id: ItemId| {
            tree.items[id].syntax.name.starts_with("test") && tree.items[id].is_optional()
        };
        for (id, item) in tree.items.iter().enumerate() {
            let ItemKind::Impl { owner, of_trait } = &item.syntax.kind else { continue };
            let is_named = |&it: &ItemId| self.members.contains(&tree.items[it].syntax.name);
            let named = tree.children(id).filter(is_named).collect_vec();
            let is_own = kept.contains(&**owner);
            let wanted = match of_trait.as_deref() {
                None if is_own || self.hidden.may_rename(owner) => named,
                None => continue,
                Some(name) if all.contains(name) => {
                    let is_wanted = kept.contains(name) && (is_own || !all.contains(&**owner));
                    Vec::from_iter(is_wanted.then_some(id))
                }
                Some(name) => {
                    let matters = SILENT_TRAITS.contains(&name)
                        || !named.is_empty()
                        || breadth == Breadth::Wide;
                    Vec::from_iter((is_own && matters).then_some(id))
                }
            };
            if of_trait.is_none()
                || !tree.ancestors(id).any(is_test)
                || self.kept.contains(&tree.module_of(id))
            {
                wanted.into_iter().for_each(|id| self.keep(id));
            }
        }
    }

    /// An impl counts everywhere, even if it stands in a function or a constant.
    fn keep_nested_impls(&mut self) {
        for id in self.hidden.nested.iter().map(|it| it.0).collect_vec() {
            if self.holds_named_impl(id) {
                self.keep(id);
                // Its body may not have been needed when it was first followed.
                let item = &self.tree.items[id];
                self.follow_tokens(&item.tokens(&item.syntax.span), self.tree.module_of(id));
            }
        }
    }

    fn holds_named_impl(&self, id: ItemId) -> bool {
        let own = self.hidden.nested.iter().filter(|it| it.0 == id);
        own.flat_map(|it| &it.1).any(|name| self.members.contains(*name))
    }

    /// A member that a macro makes may hide a trait's. Those count that the functions name
    /// themselves, and constants.
    fn keep_members_of_macros(&mut self, own_members: &HashSet<String>) {
        let tree = self.tree;
        let is_constant = |name: &&String| !name.contains(char::is_lowercase);
        let names =
            self.members.iter().filter(is_constant).chain(own_members).cloned().collect_vec();
        let owners = self
            .kept
            .iter()
            .map(|&id| &tree.items[id].syntax)
            .filter(|it| matches!(it.kind, ItemKind::Type | ItemKind::Trait));
        let owners = owners.map(|it| &it.name).collect_vec();
        for (id, item) in tree.items.iter().enumerate() {
            let Some(MacroItems { member_words: words, .. }) = tree.declared(id) else { continue };
            let has_owner = match &tree.items[item.parent].syntax.kind {
                ItemKind::Impl { owner, .. } => {
                    owners.contains(&owner) || self.hidden.may_rename(owner)
                }
                _ => {
                    let is_owner = |word| owners.contains(&word) || self.hidden.is_other_name(word);
                    words.contains("impl") && words.iter().any(is_owner)
                }
            };
            if has_owner && names.iter().any(|name| words.contains(name)) {
                self.keep(id);
            }
        }
    }

    /// A method's trait is imported by a name that the function does not mention.
    fn keep_traits_in_scope(&mut self, module: ItemId) {
        let tree = self.tree;
        let has_called_member = |&id: &ItemId| {
            tree.items[id].syntax.kind == ItemKind::Trait
                && tree.children(id).any(|it| self.members.contains(&tree.items[it].syntax.name))
        };
        let traits = (0..tree.items.len()).filter(has_called_member);
        let traits = traits.map(|id| &tree.items[id].syntax.name).collect_vec();
        let in_macros = (0..tree.items.len()).filter_map(|id| tree.declared(id));
        let in_macros = in_macros.filter(|it| {
            it.member_words.contains("trait") && !it.member_words.is_disjoint(&self.members)
        });
        let traits = traits.into_iter().chain(in_macros.flat_map(|it| &it.plainly)).collect_vec();
        traits.iter().for_each(|name| _ = self.resolve(module, name));
        for (id, item) in tree.items.iter().enumerate() {
            let names_trait = |words: &HashSet<String>| traits.iter().any(|it| words.contains(*it));
            match (&item.syntax.kind, tree.declared(id)) {
                // It may come under another name, or under none.
                (ItemKind::Use { path }, _)
                    if path.last().is_some_and(|last| traits.contains(&last)) =>
                {
                    self.resolve(module, &item.syntax.name);
                }
                (_, Some(MacroItems { member_words: words, .. }))
                    if words.contains("use") && names_trait(words) =>
                {
                    self.keep(id)
                }
                _ => {}
            }
        }
        for id in tree.children(module) {
            let ItemKind::Use { path } = &tree.items[id].syntax.kind else { continue };
            let is_standard = path.first().is_some_and(|it| STANDARD_CRATES.contains(&&**it))
                && path.last().is_some_and(|last| last.starts_with(char::is_uppercase))
                && !path.iter().any(|segment| segment == "os" || segment == "arch")
                && !tree.items[id].is_optional();
            if is_standard || path.last().is_some_and(|last| traits.contains(&last)) {
                self.keep(id);
            }
        }
    }
}

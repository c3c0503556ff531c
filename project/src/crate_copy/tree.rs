//! The items of the crate that a file belongs to, read from the crate's root.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use shiftlint_syntax::{Language, Source, Span, Token, Tokens};

use super::items;
use super::items::{ItemKind, ItemSyntax};
use super::macros::MacroItems;
use crate::files::absolute;
use crate::projects::Projects;
use crate::symbols::IndexedFile;

/// An index into [`CrateTree::items`].
pub type ItemId = usize;

pub(crate) const ROOT: ItemId = 0;
/// Deeper modules are a cycle of `#[path]`s.
const MAX_DEPTH: usize = 32;

pub(crate) struct Item {
    pub syntax: ItemSyntax,
    pub file: Arc<IndexedFile>,
    pub parent: ItemId,
    /// `None` for a module whose file is not at hand, and for what holds no items.
    pub children: Option<Vec<ItemId>>,
    /// With their file.
    pub inner_attributes: Vec<(Arc<IndexedFile>, Span)>,
    /// Of a macro's call or an `extern` block.
    pub declared: OnceLock<MacroItems>,
}

pub struct CrateTree {
    pub(crate) items: Vec<Item>,
    pub(crate) source: Arc<IndexedFile>,
    pub(crate) edition: u16,
    macros: HashMap<String, Vec<ItemId>>,
}

impl Item {
    pub fn tokens(&self, span: &Span) -> Vec<Token<'_>> {
        self.file.text().tokens(span)
    }

    /// All of it that comes before its braces.
    pub fn header(&self) -> Span {
        let span = &self.syntax.span;
        span.start..self.syntax.body.as_ref().map_or(span.end, |body| body.start)
    }

    pub fn is_public(&self) -> bool {
        self.file.text().code[self.syntax.span.clone()].starts_with("pub")
    }

    pub fn has_attribute(&self, name: &str) -> bool {
        self.syntax.attributes.iter().any(|span| self.tokens(span).text(2) == name)
    }
}

impl CrateTree {
    /// One for each crate that has the file. A file that no root leads to is a module of an empty crate, unless it can be a root itself.
    pub fn all_of(projects: &Projects, source: &Source, edition: u16) -> Vec<Self> {
        let source = Arc::new(IndexedFile::new(source.clone(), Language::Rust));
        let from = |root: Option<Arc<IndexedFile>>| {
            let mut tree =
                Self { items: Vec::new(), source: source.clone(), edition, macros: HashMap::new() };
            let module = |name: &str| ItemSyntax {
                kind: ItemKind::Module,
                name: name.to_owned(),
                attributes: Vec::new(),
                span: 0..0,
                body: None,
            };
            let mut top = tree.push(module("crate"), source.clone(), ROOT);
            if root.is_none() {
                top = tree.push(module("orphan"), source.clone(), ROOT);
                tree.items[ROOT].children = Some(vec![top]);
            }
            let file = root.unwrap_or(source.clone());
            let folder = file.source.path.parent().unwrap_or(Path::new("")).to_owned();
            tree.fill(projects, top, &file, &(0..file.source.text.len()), &folder, 0);
            tree
        };
        let roots = projects.crate_roots(&source.source.path);
        let trees =
            roots.iter().filter_map(|root| Some(from(Some(read(projects, &source, root)?))));
        let holds_source =
            |tree: &Self| tree.items[1..].iter().any(|it| Arc::ptr_eq(&it.file, &source));
        let found: Vec<Self> = trees.filter(holds_source).collect();
        if found.is_empty() { vec![from(None)] } else { found }
    }

    fn push(&mut self, syntax: ItemSyntax, file: Arc<IndexedFile>, parent: ItemId) -> ItemId {
        if syntax.kind == ItemKind::MacroRules {
            self.macros.entry(syntax.name.clone()).or_default().push(self.items.len());
        }
        let (children, inner_attributes, declared) = Default::default();
        self.items.push(Item { syntax, file, parent, children, inner_attributes, declared });
        self.items.len() - 1
    }

    /// `folder` holds the files of the modules that `inside` declares.
    fn fill(
        &mut self,
        projects: &Projects,
        parent: ItemId,
        file: &Arc<IndexedFile>,
        inside: &Span,
        folder: &Path,
        depth: usize,
    ) {
        let (found, inner) = items::split(&file.text().tokens(inside));
        self.items[parent].inner_attributes =
            inner.into_iter().map(|it| (file.clone(), it)).collect();
        let children: Vec<ItemId> =
            found.into_iter().map(|it| self.push(it, file.clone(), parent)).collect();
        self.items[parent].children = Some(children.clone());
        for id in children.into_iter().filter(|_| depth < MAX_DEPTH) {
            let ItemSyntax { kind, name, body, .. } = self.items[id].syntax.clone();
            match (kind, body) {
                (ItemKind::Module | ItemKind::Trait | ItemKind::Impl { .. }, Some(body))
                    if body.len() > 1 =>
                {
                    let inside = body.start + 1..body.end - 1;
                    self.fill(projects, id, file, &inside, &folder.join(name), depth + 1);
                }
                (ItemKind::Module, _) => {
                    let is_inline = inside.len() < file.source.text.len();
                    let beside = if is_inline { Some(folder) } else { file.source.path.parent() };
                    let mut places =
                        self.places_of(id, folder, beside.unwrap_or(folder)).into_iter();
                    let open = |(path, folder): (PathBuf, _)| {
                        Some((read(projects, &self.source, &path)?, folder))
                    };
                    if let Some((own, folder)) = places.find_map(open) {
                        self.fill(
                            projects,
                            id,
                            &own,
                            &(0..own.source.text.len()),
                            &folder,
                            depth + 1,
                        );
                    }
                }
                _ => {}
            }
        }
    }

    /// The files that `mod name;` may mean, each with the folder of its own modules.
    fn places_of(&self, module: ItemId, folder: &Path, beside: &Path) -> Vec<(PathBuf, PathBuf)> {
        let item = &self.items[module];
        let (name, attributes) = (&item.syntax.name, &item.syntax.attributes);
        let Some(span) = attributes.iter().find(|span| item.tokens(span).has("path")) else {
            let paths = [folder.join(format!("{name}.rs")), folder.join(name).join("mod.rs")];
            return paths.map(|path| (path, folder.join(name))).into();
        };
        // Under `cfg_attr`, builds choose among files.
        let text = String::from_utf8_lossy(&item.file.source.text[span.clone()]);
        let named = text.split('"').nth(1).filter(|_| item.tokens(span).text(2) == "path");
        let path = named.map(|named| absolute(&beside.join(named)));
        Vec::from_iter(path.and_then(|path| Some((path.clone(), path.parent()?.to_owned()))))
    }

    pub(crate) fn children(&self, id: ItemId) -> impl Iterator<Item = ItemId> + use<'_> {
        self.items[id].children.iter().flatten().copied()
    }

    /// From the parent to the root.
    pub(crate) fn ancestors(&self, id: ItemId) -> impl Iterator<Item = ItemId> + use<'_> {
        std::iter::successors(Some(id), |&id| (id != ROOT).then(|| self.items[id].parent)).skip(1)
    }

    pub(crate) fn module_of(&self, id: ItemId) -> ItemId {
        let is_module = |&id: &ItemId| self.items[id].syntax.kind == ItemKind::Module;
        self.ancestors(id).find(is_module).unwrap_or(ROOT)
    }

    pub(crate) fn macros_named(&self, name: &str) -> impl Iterator<Item = ItemId> + use<'_> {
        self.macros.get(name).into_iter().flatten().copied()
    }

    /// The function of the source that holds this place. One in a macro is no item.
    pub fn function_at(&self, offset: usize) -> Option<ItemId> {
        self.items.iter().position(|item| {
            item.syntax.kind == ItemKind::Function
                && item.syntax.span.contains(&offset)
                && Arc::ptr_eq(&item.file, &self.source)
        })
    }

    pub fn is_binary(&self) -> bool {
        self.children(ROOT).any(|id| self.items[id].syntax.name == "main")
    }
}

/// The buffer counts for the source, and the disk for the rest.
fn read(projects: &Projects, source: &Arc<IndexedFile>, path: &Path) -> Option<Arc<IndexedFile>> {
    match path == source.source.path {
        true => Some(source.clone()),
        false => projects.indexes.index(&[projects.read(path)?], Language::Rust).pop(),
    }
}

//! The items of the crate that a file belongs to, read from the crate's root.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use shiftlint_syntax::{Language, Source, Span, Token, Tokens};

use super::attributes::Premises;
use super::items::{ItemKind, ItemSyntax, MacroItems};
use super::owners::{Link, LinkKind};
use super::{attributes, items};
use crate::files::{absolute, real_path};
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
    /// The crate's root file, or the source if no root is known to lead there.
    pub root: Source,
    pub edition: u16,
    pub is_binary: bool,
    /// How often the source has been met as a module, and which of those meetings the tree is for.
    occurrences: usize,
    chosen_occurrence: usize,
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

    /// With `pub`, and no `(crate)` or the like.
    pub fn is_exportable(&self) -> bool {
        self.is_public() && self.tokens(&self.header()).text(1) != "("
    }

    pub fn declares_trait(&self, name: &str) -> bool {
        self.syntax.kind == ItemKind::Trait && self.syntax.name == name
    }

    /// Whether some build may leave it out.
    pub fn is_optional(&self) -> bool {
        let has_condition =
            |tokens: &[Token]| ["cfg", "test", "bench"].iter().any(|it| tokens.has(it));
        self.attributes().any(|(file, span)| {
            let tokens = file.text().tokens(span);
            // Under `cfg_attr`, only what follows the condition is an attribute.
            let start =
                tokens.iter().position(|it| it.text == ",").filter(|_| tokens.has("cfg_attr"));
            has_condition(&tokens[start.unwrap_or(0)..])
        })
    }

    /// Outer and inner ones.
    fn attributes(&self) -> impl Iterator<Item = (&IndexedFile, &Span)> {
        let outer = self.syntax.attributes.iter().map(|span| (&*self.file, span));
        outer.chain(self.inner_attributes.iter().map(|(file, span)| (&**file, span)))
    }
}

impl CrateTree {
    /// One for each time that a crate has the file as a module. Where the way from a root cannot be
    /// followed, the file is a private module of an empty crate. `None` if `include!` leads to it.
    pub fn all_of(projects: &Projects, source: &Source) -> Option<Vec<Self>> {
        let owners = projects.owners_of(&source.path);
        if owners.links.iter().any(|link| link.kind == LinkKind::Include) {
            return None;
        }
        let source = Arc::new(IndexedFile::new(source.clone(), Language::Rust));
        let mut trees = Vec::new();
        for root in &owners.roots {
            let first = Self::new(projects, &source, Some(root), 1);
            let later =
                (2..=first.occurrences).map(|it| Self::new(projects, &source, Some(root), it));
            trees.extend([first].into_iter().chain(later));
        }
        let is_complete = owners.links.iter().all(|link| trees.iter().any(|it| it.follows(link)));
        trees.retain(|tree| tree.occurrences > 0);
        if trees.is_empty() || !is_complete {
            trees.push(Self::new(projects, &source, None, 1));
        }
        Some(trees)
    }

    fn new(
        projects: &Projects,
        source: &Arc<IndexedFile>,
        root: Option<&Path>,
        chosen_occurrence: usize,
    ) -> Self {
        let mut tree = Self {
            items: Vec::new(),
            source: source.clone(),
            root: source.source.clone(),
            edition: projects.edition_of(root.unwrap_or(&source.source.path)),
            is_binary: false,
            occurrences: 0,
            chosen_occurrence,
            macros: HashMap::new(),
        };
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
        if let Some(file) = tree.read(projects, root.unwrap_or(&source.source.path)) {
            let folder = root.unwrap_or(&source.source.path).parent().unwrap_or(Path::new(""));
            tree.fill(projects, top, &file, &(0..file.source.text.len()), folder, 0);
            tree.root = file.source.clone();
        }
        let has_main = tree.children(ROOT).any(|id| tree.items[id].syntax.name == "main");
        tree.is_binary = root.is_some_and(|it| projects.is_binary_root(it).unwrap_or(has_main));
        tree
    }

    /// The buffer counts for the source, and the disk for the rest.
    fn read(&mut self, projects: &Projects, path: &Path) -> Option<Arc<IndexedFile>> {
        let source = &self.source.source;
        if path != source.path && real_path(path) != real_path(&source.path) {
            return projects.indexes.index(&[projects.read(path)?], Language::Rust).pop();
        }
        self.occurrences += 1;
        Some(match self.occurrences == self.chosen_occurrence {
            true => self.source.clone(),
            false => Arc::new(IndexedFile::new(source.clone(), Language::Rust)),
        })
    }

    /// Whether the link is a `mod` declaration whose file the tree has read.
    fn follows(&self, link: &Link) -> bool {
        self.items.iter().any(|Item { syntax, file, children, .. }| {
            let start = syntax.attributes.first().unwrap_or(&syntax.span).start;
            children.is_some()
                && syntax.body.is_none()
                && (start..syntax.span.end).contains(&link.offset)
                && file.source.path == link.from
        })
    }

    /// What holds in every build that has the item.
    pub(crate) fn premises(&self, id: ItemId) -> Premises {
        let all = self.ancestors(id).chain([id]).flat_map(|it| self.items[it].attributes());
        all.flat_map(|(file, span)| {
            attributes::premises(&file.text().tokens(span), &file.source.text)
        })
        .collect()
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
                    let open =
                        |(path, folder): (PathBuf, _)| Some((self.read(projects, &path)?, folder));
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

    /// Whether the source's module, or one above it, has an `#[expect]`.
    pub fn expects_lints(&self) -> bool {
        let own = (1..self.items.len()).find(|&id| Arc::ptr_eq(&self.items[id].file, &self.source));
        let modules = own.into_iter().flat_map(|id| self.ancestors(id));
        let mut attributes = modules.flat_map(|id| self.items[id].attributes());
        attributes.any(|(file, span)| file.text().tokens(span).has("expect"))
    }

    pub fn span_of(&self, id: ItemId) -> &Span {
        &self.items[id].syntax.span
    }

    /// The function of the source that holds this place. One in a macro is no item.
    pub fn function_at(&self, offset: usize) -> Option<ItemId> {
        self.items.iter().position(|item| {
            item.syntax.kind == ItemKind::Function
                && item.syntax.span.contains(&offset)
                && Arc::ptr_eq(&item.file, &self.source)
        })
    }
}

//! No modules of a crate import each other in a circle.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use itertools::Itertools;
use syn::visit::Visit;
use syn::{Item, UseTree};

const CRATES: &str = ". fixes lint lowering lsp project recurrence site syntax";

type ModulePath = Vec<String>;

/// The paths in one file, its tests apart.
#[derive(Default)]
struct Module {
    mentioned: Vec<ModulePath>,
    exported: Vec<ModulePath>,
}

fn leaves(tree: &UseTree) -> Vec<ModulePath> {
    match tree {
        UseTree::Path(path) => {
            let head = [path.ident.to_string()];
            leaves(&path.tree).into_iter().map(|rest| [&head, &rest[..]].concat()).collect()
        }
        UseTree::Name(name) => vec![vec![name.ident.to_string()]],
        UseTree::Rename(name) => vec![vec![name.ident.to_string()]],
        UseTree::Glob(_) => vec![Vec::new()],
        UseTree::Group(group) => group.items.iter().flat_map(leaves).collect(),
    }
}

impl Visit<'_> for Module {
    fn visit_item(&mut self, item: &Item) {
        match item {
            Item::Mod(module) if module.ident == "tests" => {}
            Item::Use(import) if matches!(import.vis, syn::Visibility::Inherited) => {
                self.mentioned.extend(leaves(&import.tree))
            }
            Item::Use(export) => self.exported.extend(leaves(&export.tree)),
            _ => syn::visit::visit_item(self, item),
        }
    }

    fn visit_path(&mut self, path: &syn::Path) {
        if path.segments.len() > 1 {
            self.mentioned.push(path.segments.iter().map(|it| it.ident.to_string()).collect());
        }
        syn::visit::visit_path(self, path);
    }
}

fn modules(folder: &Path) -> BTreeMap<ModulePath, Module> {
    let files = ignore::Walk::new(folder).flatten().map(|entry| entry.into_path());
    let read = |file: std::path::PathBuf| {
        let names = file.strip_prefix(folder).unwrap().with_extension("");
        let mut path = names.iter().map(|name| name.to_str().unwrap().to_owned()).collect_vec();
        path.pop_if(|last| ["mod", "lib", "main"].contains(&&**last));
        let mut module = Module::default();
        module.visit_file(&syn::parse_file(&std::fs::read_to_string(&file).unwrap()).unwrap());
        (path, module)
    };
    let all = files.filter(|file| file.extension().is_some_and(|it| it == "rs")).map(read);
    all.filter(|(path, _)| path.iter().all(|name| name != "tests")).collect()
}

/// The module that defines what `path` names in `from`, through any `pub use`.
fn home(all: &BTreeMap<ModulePath, Module>, from: &[String], path: &[String]) -> ModulePath {
    let Some((first, rest)) = path.split_first() else { return from.to_vec() };
    let child = [from, &path[..1]].concat();
    match &**first {
        "crate" => home(all, &[], rest),
        "self" => home(all, from, rest),
        "super" => home(all, &from[..from.len() - 1], rest),
        _ if all.contains_key(&child) => home(all, &child, rest),
        _ => {
            let export = all[from].exported.iter().find(|it| it.last() == Some(first));
            export.map_or(from.to_vec(), |export| home(all, from, export))
        }
    }
}

/// Each group of modules, or of folders side by side, that import each other.
fn circles(mut imports: BTreeSet<(ModulePath, ModulePath)>) -> BTreeSet<Vec<String>> {
    for middle in imports.iter().map(|edge| edge.0.clone()).dedup().collect_vec() {
        let into = imports.iter().filter(|edge| edge.1 == middle).map(|edge| edge.0.clone());
        let out = imports.iter().filter(|edge| edge.0 == middle).map(|edge| edge.1.clone());
        imports.extend(into.cartesian_product(out).collect_vec());
    }
    let mutual = imports.iter().filter(|(from, to)| imports.contains(&(to.clone(), from.clone())));
    mutual.map(|(from, to)| (from, to.join("::"))).into_group_map().into_values().collect()
}

#[test]
fn no_modules_import_each_other_in_a_circle() {
    let circles_of = |name: &'static str| {
        let all = modules(&Path::new(env!("CARGO_MANIFEST_DIR")).join(name).join("src"));
        let edges = all.iter().flat_map(|(from, module)| {
            module.mentioned.iter().map(|path| (from.clone(), home(&all, from, path)))
        });
        let files: BTreeSet<_> = edges.filter(|(from, to)| from != to).collect();
        let folders = files.iter().filter_map(|(from, to)| {
            let fork = from.iter().zip(to).position(|(left, right)| left != right)?;
            Some((from[..=fork].to_vec(), to[..=fork].to_vec()))
        });
        let found = &circles(folders.collect()) | &circles(files);
        found.into_iter().map(move |circle| format!("{name}: {circle:?}"))
    };
    let found = CRATES.split(' ').flat_map(circles_of).join("\n");
    assert!(found.is_empty(), "{found}");
}

//! Finds the crates that may compile a file, by searching its project for what declares the file,
//! and for what declares those files in turn.

use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex};

use bstr::ByteSlice;
use itertools::Itertools;
use regex::bytes::Regex;
use shiftlint_syntax::Language;

use crate::files::real_path;
use crate::layout::{folder_of, own_folders, plain_suffix};
use crate::projects::Projects;
use crate::tree::any_text;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum LinkKind {
    /// `mod name;`
    Module,
    /// `#[path = "name"]`, also under `cfg_attr`.
    Path,
    /// `include!("name")`
    Include,
}

/// A place where one file makes another a part of its crate.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Link {
    pub from: PathBuf,
    pub offset: usize,
    pub kind: LinkKind,
    name: String,
}

pub(crate) struct Owners {
    pub roots: Vec<PathBuf>,
    /// All that may lie on a way from a root to the file.
    pub links: Vec<Link>,
}

impl Projects {
    pub(crate) fn owners_of(&self, file: &Path) -> Owners {
        let files = self.rust_files_around(file);
        let (mut unused, mut links) = (links_in(&files), Vec::new());
        let (mut reached, mut roots) = (vec![file.to_owned()], Vec::new());
        let symlinks = files.iter().filter(|it| it.is_symlink()).collect_vec();
        let mut next = 0;
        while let Some(target) = reached.get(next).cloned() {
            let declaring = links.len();
            let is_declared = links.iter().chain(&unused).any(|it| self.may_lead(it, &target));
            links.extend(unused.extract_if(.., |link| self.may_lead(link, &target)));
            // Cargo is not the only one that builds crates.
            let may_be_root = next > 0 || self.package_of(file).is_ok_and(|it| it.is_none());
            if self.is_binary_root(&target).is_some() || (may_be_root && !is_declared) {
                roots.push(target.clone());
            }
            let aliases = symlinks.iter().copied().filter(|it| real_path(it) == real_path(&target));
            let more = links[declaring..].iter().map(|link| &link.from).chain(aliases);
            reached = reached.iter().chain(more).unique().cloned().collect();
            next += 1;
        }
        Owners { roots, links }
    }

    fn rust_files_around(&self, file: &Path) -> Vec<PathBuf> {
        // The project's list leaves out a package in an ignored folder.
        let package = self.package_of(file).ok().flatten().map(|it| self.trees.get(it));
        let trees = self.tree_of(file).into_iter().chain(package).collect_vec();
        let above = own_folders(folder_of(file)).filter(|_| trees.is_empty());
        let beside = above.flat_map(std::fs::read_dir).flatten().flatten().map(|it| it.path());
        let is_rust = |path: &&PathBuf| path.extension().is_some_and(|it| it == "rs");
        let beside = beside.filter(|path| is_rust(&path) && path.is_file());
        let listed = trees.iter().flat_map(|tree| &tree.files).filter(is_rust).cloned();
        listed.chain(beside).unique().collect()
    }

    /// It errs towards yes.
    fn may_lead(&self, link: &Link, target: &Path) -> bool {
        let (folder, name) = (folder_of(&link.from), &link.name);
        let (fits, usual) = if link.kind == LinkKind::Module {
            let endings = [PathBuf::from(format!("{name}.rs")), Path::new(name).join("mod.rs")];
            let fits = target.starts_with(folder) && endings.iter().any(|it| target.ends_with(it));
            let homes = [folder.to_owned(), link.from.with_extension("")];
            let usual = homes.iter().cartesian_product(&endings).map(|(home, it)| home.join(it));
            (fits, usual.collect_vec())
        } else {
            let (suffix, usual) = (plain_suffix(name.trim_start_matches('/')), folder.join(name));
            let names_folder = !name.ends_with(".rs") && target.starts_with(real_path(&usual));
            (
                names_folder || (suffix.file_name().is_some() && target.ends_with(suffix)),
                vec![usual],
            )
        };
        let Some(source) = fits.then(|| self.read(&link.from)).flatten() else { return false };
        let indexed = &self.indexes.index(&[source], Language::Rust)[0];
        let text = indexed.text();
        let is_code = text.code.as_bytes().get(link.offset).is_some_and(u8::is_ascii_alphabetic);
        // In an inline module, a name is sought in another folder.
        let is_outermost = text.braces_around(link.offset).next().is_none();
        let usual = usual.iter().filter(|it| it.is_file()).map(|it| real_path(it)).collect_vec();
        is_code && (!is_outermost || usual.is_empty() || usual.contains(&real_path(target)))
    }
}

/// Comments and strings are searched too.
fn links_in(files: &[PathBuf]) -> Vec<Link> {
    static PATTERNS: LazyLock<[(LinkKind, Regex); 3]> = LazyLock::new(|| {
        let patterns = [
            (LinkKind::Module, r"(?-u)\b(mod)\s+(?:r#)?([\w\x80-\xff]+)\s*;"),
            (LinkKind::Path, r#"(?-u)[\[,]\s*(path)\s*=\s*r?#*"([^"]*)""#),
            (LinkKind::Include, r#"(?-u)\b(include)\s*![^;]*?"([^"]*\.rs)""#),
        ];
        patterns.map(|(kind, pattern)| (kind, Regex::new(pattern).expect("a valid pattern")))
    });
    let (paths, links) = (files.iter().map(PathBuf::as_path).collect_vec(), Mutex::new(Vec::new()));
    any_text(&paths, |index, text| {
        for (kind, pattern) in &*PATTERNS {
            // What a build script writes is not a file of the project.
            let found = pattern.captures_iter(text).filter(|it| !it[0].contains_str("OUT_DIR"));
            let found = found.map(|found| Link {
                from: files[index].clone(),
                offset: found.get(1).map_or(0, |keyword| keyword.start()),
                kind: *kind,
                name: found[2].to_str_lossy().replace('\\', "/"),
            });
            let found = found.collect_vec();
            links.lock().unwrap().extend(found);
        }
        false
    });
    links.into_inner().unwrap().into_iter().sorted().collect()
}

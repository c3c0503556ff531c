//! The versions of Rust that a project names outside its package's `rust-version`.

use std::path::Path;
use std::sync::LazyLock;

use bstr::ByteSlice;
use itertools::Itertools;
use regex::bytes::{Match, Regex};
use shiftlint_syntax::Source;

use crate::build_files::is_tool_file;
use crate::layout::{MANIFEST, folder_of, is_side_project, is_vendored_apart, own_folders};
use crate::memo::{read_text, text_of};
use crate::origin::Origin;
use crate::projects::Projects;
use crate::tree::{FileTree, file_name, filter_texts};

impl Projects {
    /// Versions that other tools' files promise or pin. Those files are theirs to find fault with.
    pub(crate) fn pinned_versions(&self, package: &Path) -> Vec<(String, Origin)> {
        let places: [(&str, &[&str]); 3] = [
            ("clippy.toml", &["msrv"]),
            (".clippy.toml", &["msrv"]),
            ("rust-toolchain.toml", &["toolchain", "channel"]),
        ];
        let paths = |name: &'static str| own_folders(package).map(move |it| it.join(name));
        let nearest = |(name, keys): (&'static str, &[&str])| {
            paths(name).find_map(|path| Some((text_of(self.value(&path, keys).ok()?)?, path)))
        };
        // This one holds either TOML or the bare version.
        let bare = paths("rust-toolchain").find_map(|path| Some((read_text(&path).ok()?, path)));
        let words = bare.iter().flat_map(|(text, path)| {
            text.split(['"', '\r', '\n']).map(|word| (word.to_owned(), path.clone()))
        });
        let found = places.into_iter().filter_map(nearest).chain(words);
        found.map(|(version, path)| (version.clone(), Origin::Text(path, version))).collect()
    }

    /// Each `#[clippy::msrv]` in the file, or in that of a module above it.
    pub(crate) fn versions_in_attributes(&self, source: &Source) -> Vec<(String, Origin)> {
        static MSRV: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r#"(?-u)clippy\s*::\s*msrv\s*=\s*"([^"]*)""#).expect("a valid pattern")
        });
        let folders = own_folders(folder_of(&source.path));
        let folders = folders.take_while_inclusive(|it| !it.join(MANIFEST).is_file());
        let roots = ["lib.rs", "main.rs"].map(|name| Path::new("src").join(name));
        let files = folders.flat_map(|folder| {
            // A `#[path]` may lead to the file from beside the usual roots.
            let roots = roots.iter().filter_map(move |root| self.read(&folder.join(root)));
            self.files_of_module(folder).into_iter().chain(roots)
        });
        let files = files.chain([source.clone()]);
        let versions = |file: Source| {
            let found = MSRV.captures_iter(&file.text);
            let origin = |offset| Origin::at(&file.path, &file.text, offset);
            found
                .map(|it| {
                    (String::from_utf8_lossy(&it[1]).into_owned(), origin(it.get_match().start()))
                })
                .collect_vec()
        };
        files.flat_map(versions).collect()
    }

    /// Those that CI builds with, and those of the packages that may depend on this one.
    pub(crate) fn promised_versions(&self, package: &Path) -> Vec<(String, Origin)> {
        let root = self.root_or_folder(&package.join(MANIFEST));
        let tree = self.trees.get(&root);
        let name = file_name(package).to_string_lossy();
        let users = tree.ending_with(Path::new(MANIFEST)).filter(|it| {
            !is_side_project(it, &package.join(MANIFEST))
                && read_text(it).is_ok_and(|text| text.contains(&format!("/{name}\"")))
        });
        let manifests = own_folders(package).map(|it| it.join(MANIFEST));
        let keys = [
            &["package", "rust-version"][..],
            &["package", "metadata", "msrv"],
            &["workspace", "package", "rust-version"],
        ];
        // A package that names its own version has left the workspace's.
        let own = self.value(&package.join(MANIFEST), keys[0]).ok().and_then(text_of);
        let keys = keys.into_iter().filter(|it| own.is_none() || it[0] != "workspace");
        let manifests = manifests.chain(users.map(Path::to_owned)).cartesian_product(keys);
        let in_manifests = manifests.filter_map(|(path, keys)| {
            let version = text_of(self.value(&path, keys).ok()?)?;
            Some((version.clone(), Origin::Text(path, version)))
        });
        let in_tools = self.rust_versions_in_tools.get(&root, || versions_in_tools(&root, &tree));
        in_manifests.chain(in_tools).collect()
    }
}

fn versions_in_tools(root: &Path, tree: &FileTree) -> Vec<(String, Origin)> {
    static VERSION: LazyLock<Regex> = LazyLock::new(|| {
        let lead = r#"(toolchain|rust|msrv|channel|stable|cargo \+)[^\n]*?|^\s*-\s*["']?"#;
        Regex::new(&format!(r"(?mi-u)(?:{lead})\b(?<version>1\.\d\d)\b")).expect("a valid pattern")
    });
    let is_own = |it: &&Path| is_tool_file(it) && !is_vendored_apart(it, &root.join(MANIFEST));
    let tools = tree.files.iter().map(|it| &**it).filter(is_own).collect_vec();
    let in_file = |path: &Path, text: &[u8]| {
        let is_for_rust = ["rust", "RUST", "cargo"].iter().any(|it| text.contains_str(it));
        (is_for_rust && !text.contains(&0)).then(|| {
            let found = VERSION.captures_iter(text).filter_map(|it| it.name("version"));
            let version = |it: Match| {
                (it.as_bytes().to_str_lossy().into_owned(), Origin::at(path, text, it.start()))
            };
            found.map(version).collect_vec()
        })
    };
    filter_texts(&tools, in_file).into_iter().flat_map(|it| it.1).collect()
}

/// A dated toolchain counts as the stable release of its day. One has come every six weeks since 1.0.
pub(crate) fn minor_version(version: &str) -> Option<u32> {
    if let Some(date) = version.strip_prefix("nightly-").or(version.strip_prefix("beta-")) {
        let (year, month): (u32, u32) =
            date.split('-').map_while(|it| it.parse().ok()).next_tuple()?;
        let months = year.checked_mul(12)?.checked_add(month)?.checked_sub(2015 * 12 + 6)?;
        return Some(months.checked_mul(3044)? / 4200);
    }
    version.strip_prefix("1.")?.split(['.', '-']).next()?.parse().ok()
}

//! Follows `mod` declarations between Rust files.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::Regex;
use shiftlint_syntax::Source;

use crate::files::{absolute, real_path};
use crate::layout::{folder_of, own_folders};
use crate::projects::Projects;

/// The files that own their folder: their modules lie beside them.
const FOLDER_OWNERS: [&str; 3] = ["mod.rs", "lib.rs", "main.rs"];

struct Module<'a> {
    name: &'a str,
    attributes: &'a [u8],
}

impl Projects {
    /// Whether `#[cfg(test)]` is on the file, its `mod` declaration or that of a module above it.
    pub(crate) fn is_test_module(&self, source: &Source) -> bool {
        let gates_itself = |text: &[u8]| {
            let inner = text.find_iter("#![cfg(").filter(|&at| at == 0 || text[at - 1] == b'\n');
            inner.filter_map(|at| text[at..].split_str("]").next()).any(requires_test)
        };
        if gates_itself(&source.text) {
            return true;
        }
        // A module's place is its path without `.rs` or `/mod.rs`.
        let own_place = source.path.with_extension("");
        for place in own_folders(&own_place).take_while(|it| !it.join("Cargo.toml").is_file()) {
            let folder = folder_of(place);
            // An inline module has a folder but no file, so its parent's file declares for it.
            let parents = folder.ancestors().take(2).map(|folder| self.files_of_module(folder));
            for parent in parents.into_iter().find(|files| !files.is_empty()).unwrap_or_default() {
                let declares = |module: &Module| match module.path_attribute() {
                    Some(path) => absolute(&folder_of(&parent.path).join(path)) == source.path,
                    None => place.ends_with(module.name),
                };
                let mut modules = modules(&parent.text).filter(declares).peekable();
                if modules.peek().is_some()
                    && (modules.all(|it| requires_test(it.attributes))
                        || gates_itself(&parent.text))
                {
                    return true;
                }
            }
        }
        self.is_test_module_of_sibling(source)
    }

    /// `#[cfg(test)] #[path = "codec_tests.rs"] mod tests;` in `codec.rs`.
    fn is_test_module_of_sibling(&self, source: &Source) -> bool {
        let stem = source.path.file_stem().unwrap_or_default().to_string_lossy();
        let Some((tested, _)) = stem.rsplit_once(['_', '.']) else { return false };
        self.snapshots.read(&source.path.with_file_name(format!("{tested}.rs"))).is_some_and(|it| {
            let mut tests = modules(&it.source.text).filter(|it| requires_test(it.attributes));
            tests.any(|module| module.path_attribute().is_some_and(|it| source.path.ends_with(it)))
        })
    }

    pub(crate) fn files_of_module(&self, folder: &Path) -> Vec<Source> {
        let paths = FOLDER_OWNERS.map(|name| folder.join(name)).into_iter();
        let paths = paths.chain([folder.with_extension("rs")]);
        paths.filter_map(|path| Some(self.snapshots.read(&path)?.source.clone())).collect()
    }

    /// The files of the modules that a crate root declares, and of theirs.
    pub(crate) fn declared_modules(&self, root: &Source) -> Vec<Source> {
        let mut seen = HashSet::from([root.path.clone()]);
        let mut found = vec![root.clone()];
        let mut next = 0;
        while let Some(parent) = found.get(next).cloned() {
            let owns_folder = next == 0 || parent.path.ends_with("mod.rs");
            for module in modules(&parent.text) {
                let paths = module.files(&parent.path, owns_folder).into_iter();
                let new = paths.filter(|path| seen.insert(real_path(path)));
                found.extend(new.filter_map(|it| Some(self.snapshots.read(&it)?.source.clone())));
            }
            next += 1;
        }
        found.split_off(1)
    }
}

impl Module<'_> {
    fn path_attribute(&self) -> Option<&str> {
        let (_, rest) = self.attributes.split_once_str("[path")?;
        rest.split_str("\"").nth(1)?.to_str().ok()
    }

    fn files(&self, parent: &Path, owns_folder: bool) -> Vec<PathBuf> {
        if let Some(path) = self.path_attribute() {
            return vec![absolute(&folder_of(parent).join(path))];
        }
        let folder = if owns_folder { folder_of(parent).into() } else { parent.with_extension("") };
        vec![folder.join(format!("{}.rs", self.name)), folder.join(self.name).join("mod.rs")]
    }
}

fn modules(text: &[u8]) -> impl Iterator<Item = Module<'_>> {
    static DECLARATION: LazyLock<Regex> = LazyLock::new(|| {
        let attributes = r"((?:#\[[^\]]*\](?:\s|//[^\n]*\n)*)*)";
        Regex::new(&format!(
            r"(?-u){attributes}(?:pub(?:\([^)]*\))?\s+)?\bmod\s+(?:r#)?(\w+)\s*[;{{]"
        ))
        .expect("a valid pattern")
    });
    DECLARATION.captures_iter(text).filter_map(|captures| {
        let (_, [attributes, name]) = captures.extract();
        Some(Module { name: name.to_str().ok()?, attributes })
    })
}

/// Whether a `cfg` among the attributes names `test` other than under `not`.
fn requires_test(attributes: &[u8]) -> bool {
    attributes.split_str("[cfg(").skip(1).any(|rest| {
        let condition = rest.split_str("]").next().unwrap_or(rest).replace("not(test)", "");
        condition.split(|byte| b"(), \t\r\n".contains(byte)).any(|word| word == b"test")
    })
}

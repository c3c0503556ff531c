//! The crate of a Rust file, read off its manifests. Cargo is never run.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use shiftlint_syntax::Source;
use toml::Value;

use crate::configuration::{BuildSettings, Crate};
use crate::files::{FileError, absolute};
use crate::layout::{folder_of, nearness, own_folders};
use crate::memo::{Document, read_text};
use crate::projects::Projects;

const MANIFEST: &str = "Cargo.toml";
const LONE_FILE_EDITION: u16 = 2021;
const CARGO_DEFAULT_EDITION: u16 = 2015;
/// The folders of a package that hold crates of their own.
const SIDE_CRATES: [&str; 3] = ["tests", "benches", "examples"];

impl Projects {
    pub fn rust_crate(
        &self,
        source: &Source,
        settings: &BuildSettings,
    ) -> Result<Crate, FileError> {
        let package = self.package_of(&source.path)?;
        let (mut edition, mut declared) = (LONE_FILE_EDITION, None);
        if let Some(package) = package {
            let year = self.package_field(package, "edition")?.and_then(|it| it.parse().ok());
            edition = year.unwrap_or(CARGO_DEFAULT_EDITION);
            let version = self.package_field(package, "rust-version")?;
            let versions = version.into_iter().chain(self.pinned_versions(package));
            declared = versions.filter_map(|version| minor_version(&version)).min();
        }
        let in_tests = package.is_some_and(|package| {
            ["tests", "benches"].iter().any(|name| source.path.starts_with(package.join(name)))
        });
        Ok(Crate {
            edition,
            rust_version: settings.rust_version.or(declared),
            is_test_code: in_tests || self.is_test_module(source),
        })
    }

    /// The crate's other files, nearest first. A lone file has only the modules that it declares.
    pub fn crate_sources(&self, source: &Source) -> Arc<Vec<Source>> {
        let Ok(Some(package)) = self.package_of(&source.path) else {
            return Arc::new(self.declared_modules(source));
        };
        let tree = self.trees.get(package);
        let nested = tree.ending_with(MANIFEST.as_ref()).map(folder_of).filter(|it| *it != package);
        let mut foreign: Vec<PathBuf> = nested.map(Path::to_owned).collect();
        foreign.extend(SIDE_CRATES.iter().chain(&["build.rs"]).map(|name| package.join(name)));
        foreign.retain(|folder| !source.path.starts_with(folder));
        let mut paths: Vec<_> = (tree.files.iter())
            .filter(|path| path.extension().is_some_and(|it| it == "rs") && **path != source.path)
            .filter(|path| !foreign.iter().any(|folder| path.starts_with(folder)))
            .collect();
        paths.sort_by_cached_key(|path| Reverse(nearness(path, &source.path)));
        let snapshots = paths.into_iter().filter_map(|path| self.snapshots.read(path));
        Arc::new(snapshots.map(|snapshot| snapshot.source.clone()).collect())
    }

    /// The files that may be the root of a crate that holds `file`, the likeliest first.
    pub fn crate_roots(&self, file: &Path) -> Vec<PathBuf> {
        let package = self.package_of(file).ok().flatten();
        let is_inside = |folder: &&Path| package.is_none_or(|package| folder.starts_with(package));
        let folders = own_folders(folder_of(file)).take_while(is_inside);
        let mut roots: Vec<PathBuf> = folders
            .flat_map(|folder| ["lib.rs", "main.rs"].map(|name| folder.join(name)))
            .collect();
        let Some(package) = package else { return [roots, vec![file.to_owned()]].concat() };
        for table in ["lib", "bin", "test", "bench", "example"] {
            let targets = match self.value(&package.join(MANIFEST), &[table]) {
                Ok(Some(Value::Array(all))) => all,
                one => Vec::from_iter(one.ok().flatten()),
            };
            let paths = targets.iter().filter_map(|target| target.get("path")?.as_str());
            roots.extend(paths.map(|path| absolute(&package.join(path))));
        }
        let holds_crates = SIDE_CRATES.iter().chain(&["src/bin"]).map(|name| package.join(name));
        let is_root = file == package.join("build.rs")
            || holds_crates.clone().any(|it| it == folder_of(file));
        roots.extend(is_root.then(|| file.to_owned()));
        // `#[path]` lets any of the package's crates share a module.
        let others =
            holds_crates.flat_map(std::fs::read_dir).flatten().flatten().map(|it| it.path());
        let may_share = |path: &PathBuf| {
            path != file
                && path.extension().is_some_and(|it| it == "rs")
                && self
                    .read(path)
                    .is_some_and(|it| memchr::memmem::find(&it.text, b"#[path").is_some())
        };
        roots.extend(others.filter(may_share));
        roots
    }

    /// The folder of the nearest manifest with a `[package]`.
    fn package_of<'a>(&self, file: &'a Path) -> Result<Option<&'a Path>, FileError> {
        self.nearest_manifest_with("package", folder_of(file))
    }

    fn nearest_manifest_with<'a>(
        &self,
        table: &str,
        folder: &'a Path,
    ) -> Result<Option<&'a Path>, FileError> {
        for above in own_folders(folder) {
            if self.document(&above.join(MANIFEST))?.is_some_and(|it| it.contains_key(table)) {
                return Ok(Some(above));
            }
        }
        Ok(None)
    }

    fn workspace_of(&self, package: &Path) -> Result<Option<PathBuf>, FileError> {
        Ok(match text_of(self.value(&package.join(MANIFEST), &["package", "workspace"])?) {
            Some(named) => Some(absolute(&package.join(named))),
            None => self.nearest_manifest_with("workspace", package)?.map(Path::to_owned),
        })
    }

    /// The `[lints]` of the file's package, and those that it inherits.
    pub(crate) fn lint_tables(&self, file: &Path) -> Vec<Value> {
        let table = |folder: &Path, keys: &[&str]| self.value(&folder.join(MANIFEST), keys).ok()?;
        let Ok(Some(package)) = self.package_of(file) else { return Vec::new() };
        let inherited = table(package, &["lints", "workspace"])
            .and_then(|_| table(&self.workspace_of(package).ok()??, &["workspace", "lints"]));
        table(package, &["lints"]).into_iter().chain(inherited).collect()
    }

    /// A field of `[package]`, which may be inherited from the workspace.
    fn package_field(&self, package: &Path, key: &str) -> Result<Option<String>, FileError> {
        let manifest = package.join(MANIFEST);
        let value = self.value(&manifest, &["package", key])?;
        if !value.as_ref().is_some_and(Value::is_table) {
            return Ok(text_of(value));
        }
        let workspace = self.workspace_of(package)?;
        let inherited =
            |root: PathBuf| self.value(&root.join(MANIFEST), &["workspace", "package", key]);
        let inherited = text_of(workspace.map(inherited).transpose()?.flatten());
        inherited.map(Some).ok_or_else(|| FileError {
            path: manifest,
            message: format!(
                "inherits `{key}`, but no workspace above it sets `workspace.package.{key}`"
            ),
        })
    }

    /// Versions that other tools' files promise or pin. Those files are theirs to find fault with.
    fn pinned_versions(&self, package: &Path) -> Vec<String> {
        let places: [(&str, &[&str]); 3] = [
            ("clippy.toml", &["msrv"]),
            (".clippy.toml", &["msrv"]),
            ("rust-toolchain.toml", &["toolchain", "channel"]),
        ];
        let nearest = |(name, keys): (&str, &[&str])| {
            own_folders(package).find_map(|it| text_of(self.value(&it.join(name), keys).ok()?))
        };
        places.into_iter().filter_map(nearest).collect()
    }

    fn value(&self, path: &Path, keys: &[&str]) -> Result<Option<Value>, FileError> {
        let Some(document) = self.document(path)? else { return Ok(None) };
        let top = document.get(keys[0]);
        Ok(keys[1..].iter().fold(top, |value, key| value?.get(key)).cloned())
    }

    fn document(&self, path: &Path) -> Document {
        self.documents.get(path, || {
            if !path.is_file() {
                return Ok(None);
            }
            let bad = |message| FileError { path: path.into(), message };
            let text = read_text(path).map_err(|cause| bad(format!("cannot be read: {cause}")))?;
            let table = text.parse().map_err(|cause| bad(format!("is not valid: {cause}")))?;
            Ok(Some(Arc::new(table)))
        })
    }
}

fn text_of(value: Option<Value>) -> Option<String> {
    value?.as_str().map(str::to_owned)
}

fn minor_version(version: &str) -> Option<u32> {
    version.strip_prefix("1.")?.split(['.', '-']).next()?.parse().ok()
}

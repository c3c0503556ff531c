//! The crate of a Rust file, read off its manifests. Cargo is never run.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use shiftlint_syntax::Source;
use toml::Value;

use crate::configuration::{BuildSettings, Crate};
use crate::files::{FileError, absolute};
use crate::layout::{MANIFEST, folder_of, nearness, own_folders};
use crate::memo::{Document, read_text, text_of};
use crate::origin::Origin;
use crate::projects::Projects;
use crate::rust_versions::minor_version;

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
        let edition = package.map(|it| self.package_edition(it)).transpose()?;
        let manifest = package.map(|it| self.package_field(it, "rust-version")).transpose()?;
        let pinned = self.pinned_versions(package.unwrap_or(folder_of(&source.path)));
        let in_manifest =
            |package: &Path| Origin::Text(package.join(MANIFEST), "rust-version".into());
        let versions = manifest.flatten().zip(package.map(in_manifest)).into_iter().chain(pinned);

        let clippy_version = versions.clone().filter_map(|it| minor_version(&it.0)).min();
        let promised = package.into_iter().flat_map(|it| self.promised_versions(it));
        let versions = versions.chain(self.versions_in_attributes(source)).chain(promised);
        let declared = versions.filter_map(|(text, origin)| Some((minor_version(&text)?, origin)));
        let chosen = settings.rust_version.map(|version| (version, Origin::User));
        let (rust_version, origin) = chosen.or(declared.min_by_key(|it| it.0)).unzip();

        let in_tests = package.is_some_and(|package| {
            ["tests", "benches"].iter().any(|name| source.path.starts_with(package.join(name)))
        });
        Ok(Crate {
            edition: edition.unwrap_or(LONE_FILE_EDITION),
            rust_version,
            clippy_version,
            version_origin: origin.unwrap_or_default(),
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

    /// Whether the crate of this root is a program, which exports nothing. `None` if the file is
    /// not named or placed as a root.
    pub(crate) fn is_binary_root(&self, file: &Path) -> Option<bool> {
        let by_name = [("lib.rs", false), ("main.rs", true)];
        let by_name = by_name.iter().find(|it| file.ends_with(it.0)).map(|it| it.1);
        let Ok(Some(package)) = self.package_of(file) else { return by_name };
        let is_file =
            |path: Option<&str>| path.is_some_and(|it| absolute(&package.join(it)) == file);
        let value = |keys: &[&str]| self.value(&package.join(MANIFEST), keys).ok().flatten();
        let is_listed = |table: &str| {
            let targets = value(&[table]).and_then(|it| it.as_array().cloned()).unwrap_or_default();
            targets.iter().any(|target| is_file(target.get("path").and_then(Value::as_str)))
        };
        let mut folders = SIDE_CRATES.iter().chain(&["src/bin"]).map(|name| package.join(name));
        let is_program = ["bin", "test", "bench", "example"].into_iter().any(is_listed)
            || is_file(text_of(value(&["package", "build"])).as_deref().or(Some("build.rs")))
            || folders.any(|it| it == folder_of(file));
        let is_library = is_file(text_of(value(&["lib", "path"])).as_deref());
        (is_program || is_library).then_some(is_program).or(by_name)
    }

    /// A manifest that cannot be read is reported with its own package's files.
    pub(crate) fn edition_of(&self, file: &Path) -> u16 {
        let package = self.package_of(file).ok().flatten();
        package.and_then(|it| self.package_edition(it).ok()).unwrap_or(LONE_FILE_EDITION)
    }

    fn package_edition(&self, package: &Path) -> Result<u16, FileError> {
        let year = self.package_field(package, "edition")?.and_then(|it| it.parse().ok());
        Ok(year.unwrap_or(CARGO_DEFAULT_EDITION))
    }

    /// The folder of the nearest manifest with a `[package]`.
    pub(crate) fn package_of<'a>(&self, file: &'a Path) -> Result<Option<&'a Path>, FileError> {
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

    /// The text of the nearest `clippy.toml`.
    pub fn clippy_settings(&self, file: &Path) -> Option<String> {
        let in_folder = |it: &Path| ["clippy.toml", ".clippy.toml"].map(|name| it.join(name));
        own_folders(folder_of(file)).flat_map(in_folder).find_map(|it| read_text(&it).ok())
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

    pub(crate) fn value(&self, path: &Path, keys: &[&str]) -> Result<Option<Value>, FileError> {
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

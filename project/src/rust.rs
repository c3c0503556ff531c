//! The crate of a Rust file, read off its manifests. Cargo is never run.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use itertools::Itertools;
use regex::bytes::Regex;
use shiftlint_syntax::Source;
use toml::Value;

use crate::configuration::{BuildSettings, Crate};
use crate::files::{FileError, absolute};
use crate::layout::{folder_of, nearness, own_folders};
use crate::memo::{Document, read_text};
use crate::origin::Origin;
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
        let edition = package.map(|it| self.package_edition(it)).transpose()?;
        let manifest = package.map(|it| self.package_field(it, "rust-version")).transpose()?;
        let pinned = self.pinned_versions(package.unwrap_or(folder_of(&source.path)));
        let in_manifest =
            |package: &Path| Origin::Text(package.join(MANIFEST), "rust-version".into());
        let versions = manifest.flatten().zip(package.map(in_manifest)).into_iter().chain(pinned);

        let versions = versions.chain(self.versions_in_attributes(source));
        let declared = versions.filter_map(|(text, origin)| Some((minor_version(&text)?, origin)));
        let chosen = settings.rust_version.map(|version| (version, Origin::User));
        let (rust_version, origin) = chosen.or(declared.min_by_key(|it| it.0)).unzip();

        let in_tests = package.is_some_and(|package| {
            ["tests", "benches"].iter().any(|name| source.path.starts_with(package.join(name)))
        });
        Ok(Crate {
            edition: edition.unwrap_or(LONE_FILE_EDITION),
            rust_version,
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

    /// Each `#[clippy::msrv]` in the file, or in that of a module above it.
    fn versions_in_attributes(&self, source: &Source) -> Vec<(String, Origin)> {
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

    /// Versions that other tools' files promise or pin. Those files are theirs to find fault with.
    fn pinned_versions(&self, package: &Path) -> Vec<(String, Origin)> {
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

fn text_of(value: Option<Value>) -> Option<String> {
    value?.as_str().map(str::to_owned)
}

/// A dated toolchain counts as the stable release of its day. One has come every six weeks since 1.0.
fn minor_version(version: &str) -> Option<u32> {
    if let Some(date) = version.strip_prefix("nightly-").or(version.strip_prefix("beta-")) {
        let (year, month): (u32, u32) =
            date.split('-').map_while(|it| it.parse().ok()).next_tuple()?;
        let months = year.checked_mul(12)?.checked_add(month)?.checked_sub(2015 * 12 + 6)?;
        return Some(months.checked_mul(3044)? / 4200);
    }
    version.strip_prefix("1.")?.split(['.', '-']).next()?.parse().ok()
}
